//! Shares a range of soups out among threads, and adds up their results in order.
//!
//! Threads take batches off the front of the range. The caller's thread merges a batch only after all
//! before it, so that wherever a search stops, it has covered an unbroken start of the range.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::event::{is_explosive, sample_explodes};
use super::pace::{Pace, TICK};
use super::worker::SearchWorker;
use super::{Census, Event};
use crate::error::{Error, ErrorKind, Result};
use crate::system::{CancelToken, Each, Workers};
use crate::universe::{MemoryShares, Options};

/// Batches grow from one soup until they take about this long. This is a judgement: shorter batches spend
/// more time on merging, and longer ones delay results and cancellation.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// A bound on a batch in case the clock reports almost no time. It is far above what fits in [`BATCH_TIME`].
const MAX_BATCH_SOUPS: u64 = 1 << 20;
/// How many batches for each thread may wait to be merged. This is a judgement: at [`BATCH_TIME`] each, the
/// other threads go on for most of a minute behind a slow soup.
const LOOK_AHEAD: usize = 1024;
/// If a search has counted fewer than [`SLOW_START_SOUPS`] after this long, a few soups are run to see
/// whether the rule is explosive. Both numbers are judgements: in Life, one thread counts thousands of soups
/// in that time.
const SLOW_START_TIME: Duration = Duration::from_millis(500);
const SLOW_START_SOUPS: u64 = 100;

/// The settings of a search: its threads, its memory and a way to stop it. None of them changes the result.
///
/// ```
/// use lifeplane::search::{Census, Event, Search, Soups};
/// use lifeplane::{CancelToken, ErrorKind};
///
/// let mut census = Census::new(Soups::new("k_abc")?);
/// let stop = CancelToken::new();
/// let search = Search::new().threads(2).cancel_token(stop.clone());
/// let ending = search.run_with(&mut census, 0..u64::MAX, |_, census| {
///     if census.soup_count() >= 20 {
///         stop.cancel();
///     }
/// });
/// assert_eq!(ending.unwrap_err().kind(), ErrorKind::Cancelled);
/// assert_eq!(census.ranges(), [0..census.soup_count()]);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Search {
    options: Options,
}

impl Search {
    /// A search on every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads, or one for each core if it is 0.
    pub fn threads(self, threads: usize) -> Self {
        Self { options: self.options.threads(threads) }
    }

    /// Limits the memory of all the threads together, in bytes. The default is the same as for a
    /// [`Universe`](crate::Universe).
    pub fn memory(self, bytes: usize) -> Self {
        Self { options: self.options.memory(bytes) }
    }

    /// Lets `token` stop the search.
    pub fn cancel_token(self, token: CancelToken) -> Self {
        Self { options: self.options.cancel_token(token) }
    }

    /// Stops the search at this time, just as a cancel token does.
    pub fn deadline(self, deadline: Instant) -> Self {
        Self { options: self.options.deadline(deadline) }
    }

    /// Adds to `census` those of the soups `numbers` that it does not cover yet. So a search resumes by
    /// being run again.
    ///
    /// # Errors
    /// If the search is cancelled, a soup does not fit on the rule's grid or in memory, or no thread can be
    /// started. The census is then exact for the soups that it covers.
    pub fn run(&self, census: &mut Census, numbers: Range<u64>) -> Result<()> {
        self.run_with(census, numbers, |_, _| {})
    }

    /// As [`run`](Self::run), and calls `observe` on this thread with each [`Event`] and the census so far.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_with(
        &self,
        census: &mut Census,
        numbers: Range<u64>,
        observe: impl FnMut(Event<'_>, &Census),
    ) -> Result<()> {
        let wanted = usize::try_from(numbers.end.saturating_sub(numbers.start)).unwrap_or(usize::MAX);
        // Start no more threads than there are soups.
        let workers = Workers::up_to(self.options.threads).limited_by_work(wanted, 1);
        let memory = MemoryShares::new(self.options.clone(), workers);
        if wanted > 0 {
            census.begin_at(numbers.start);
        }
        let backlog = Backlog::new(census.missing(numbers.clone()), memory.threads);
        let batches = std::iter::from_fn({
            let backlog = backlog.clone();
            move || backlog.take()
        });
        let parts = Each::start(batches, memory.threads, LOOK_AHEAD, memory.control().clone(), {
            let backlog = backlog.clone();
            let soups = census.soups.clone();
            let record = census.longest_lived;
            move |tasks| {
                let new_worker = || SearchWorker::new(soups.clone(), record, &memory);
                let mut worker = new_worker();
                tasks.serve(|numbers| {
                    // A worker that has failed must not be used again.
                    backlog
                        .timed(numbers, |numbers| worker.count(numbers))
                        .inspect_err(|_| worker = new_worker())
                });
            }
        })?;
        match merge(census, parts, &backlog, observe) {
            // A cancellation that comes after the last soup has stopped nothing.
            Err(_) if census.missing(numbers).is_empty() => Ok(()),
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                Err(Error::new(ErrorKind::Cancelled, "the search was stopped"))
            }
            ending => ending,
        }
    }
}

/// Merges the censuses of the batches, until they end or one has failed.
fn merge(
    census: &mut Census,
    mut parts: Each<Census>,
    backlog: &Backlog,
    mut observe: impl FnMut(Event<'_>, &Census),
) -> Result<()> {
    let mut last_tick = Instant::now();
    let mut has_warned = false;
    let soups_at_start = census.soup_count();
    // This becomes `None` once the speed of the start has been checked.
    let mut started = Some(Instant::now());
    loop {
        if parts.wait(TICK.saturating_sub(last_tick.elapsed())) {
            let Some(part) = parts.next().transpose()? else { return Ok(()) };
            census.merge_with(&part, &mut observe)?;
        }
        let is_tick = last_tick.elapsed() >= TICK;
        let is_held_up = is_tick && backlog.state().pace.tick();
        let is_time_to_check = started.take_if(|time| time.elapsed() >= SLOW_START_TIME).is_some();
        let starts_slowly = is_time_to_check && census.soup_count() - soups_at_start < SLOW_START_SOUPS;
        if !has_warned {
            let explodes =
                is_explosive(census) || ((starts_slowly || is_held_up) && sample_explodes(census.soups()));
            has_warned = explodes || is_held_up;
            if has_warned {
                observe(if explodes { Event::Explosive } else { Event::Slow }, census);
            }
        }
        if is_tick {
            observe(Event::Progress, census);
            last_tick = Instant::now();
        }
    }
}

/// The soups that no thread has taken yet, and the timings that decide how many make a batch.
struct Backlog {
    threads: u64,
    state: Mutex<BacklogState>,
}

struct BacklogState {
    ranges: VecDeque<Range<u64>>,
    batch_size: u64,
    pace: Pace,
}

impl Backlog {
    fn new(ranges: Vec<Range<u64>>, threads: usize) -> Arc<Self> {
        let state = BacklogState { ranges: ranges.into(), batch_size: 1, pace: Pace::default() };
        Arc::new(Self { threads: threads as u64, state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, BacklogState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the numbers of the next batch.
    fn take(&self) -> Option<Range<u64>> {
        let mut state = self.state();
        let Range { start, end } = state.ranges.pop_front()?;
        // The last batches of a range are smaller, so that the threads end together.
        let cut = start + state.batch_size.min((end - start).div_ceil(self.threads));
        if cut < end {
            state.ranges.push_front(cut..end);
        }
        Some(start..cut)
    }

    /// Runs `count` on a batch, and sizes the next batches by the time that it takes.
    fn timed<T>(&self, numbers: Range<u64>, count: impl FnOnce(Range<u64>) -> T) -> T {
        let Range { start, end } = numbers;
        self.state().pace.begin_batch(start);
        let started = Instant::now();
        let counted = count(numbers);
        let elapsed = started.elapsed();

        let mut state = self.state();
        state.pace.end_batch(start, end - start, elapsed);
        // The size at most halves or doubles, so that one unusual soup does not throw it off.
        let size = state.batch_size;
        let fitting = (end - start) as f64 * BATCH_TIME.div_duration_f64(elapsed);
        state.batch_size = (fitting as u64).clamp(size.div_ceil(2), 2 * size).min(MAX_BATCH_SOUPS);
        counted
    }
}
