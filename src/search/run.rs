//! Shares a range of soups out among threads, and adds up their results in order.
//!
//! Threads take batches off the front of the range. The caller's thread merges a batch only after all
//! before it, so that wherever a search stops, it has covered an unbroken start of the range.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::event::{events_on_merging, is_explosive, sample_explodes};
use super::memory::MemoryShares;
use super::worker::SearchWorker;
use super::{Census, Event};
use crate::error::{Error, ErrorKind, Result};
use crate::system::{CancelToken, Workers};
use crate::universe::Options;

/// Batches grow from one soup until they take about this long. This is a judgement: shorter batches spend
/// more time on merging, and longer ones delay results and cancellation.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// A bound on a batch in case the clock reports almost no time. It is far above what fits in [`BATCH_TIME`].
const MAX_BATCH_SOUPS: u64 = 1 << 20;
/// The time between [`Event::Progress`] events, whose documentation promises about ten a second.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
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

/// What a thread sends back for one batch of soups.
struct BatchResult {
    /// The batch's position in the order in which the batches were taken.
    index: u64,
    census: Result<Census>,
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
        let memory = MemoryShares::new(self.options.clone().threads(1), workers);
        let threads = memory.threads;
        if wanted > 0 {
            census.begin_at(numbers.start);
        }
        let backlog = Backlog::new(census.missing(numbers), threads);
        let soups = census.soups.clone();
        let record = census.longest_lived;
        let work = |sender| self.work(SearchWorker::new(soups.clone(), record, &memory), &backlog, sender);
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for started in 0..threads {
                let sender = sender.clone();
                let work = &work;
                match thread::Builder::new().spawn_scoped(scope, move || work(sender)) {
                    Err(refusal) if started == 0 => return Err(refusal.into()),
                    // The threads that did start can do all the work.
                    Err(_) => break,
                    Ok(_) => {}
                }
            }
            // With this sender gone, the channel closes when the last thread ends.
            drop(sender);
            merge_in_order(census, receiver, observe)
        })
    }

    /// The loop of one thread: takes batches and counts them until none is left or one fails.
    fn work(&self, mut worker: SearchWorker, backlog: &Backlog, sender: Sender<BatchResult>) {
        // If this thread fails or panics, no later batch can be merged, so the other threads must stop too.
        let _guard = ClearOnDrop(backlog);
        let mut size = 1;
        while let Some((index, numbers)) = backlog.take(size) {
            let started = Instant::now();
            let taken = numbers.end - numbers.start;
            let census = if self.options.control.is_cancelled() {
                Err(Error::new(ErrorKind::Cancelled, "the search was stopped"))
            } else {
                worker.count(numbers)
            };
            let has_failed = census.is_err();
            if sender.send(BatchResult { index, census }).is_err() || has_failed {
                return;
            }
            // The size at most halves or doubles, so that one unusual soup does not throw it off.
            let fitting = taken as f64 * BATCH_TIME.div_duration_f64(started.elapsed());
            size = (fitting as u64).clamp(size.div_ceil(2), 2 * size).min(MAX_BATCH_SOUPS);
        }
    }
}

/// Merges the batches in order, until the threads have ended or a batch has failed.
fn merge_in_order(
    census: &mut Census,
    receiver: Receiver<BatchResult>,
    mut observe: impl FnMut(Event<'_>, &Census),
) -> Result<()> {
    // The batches that have arrived before their turn, by index.
    let mut waiting = BTreeMap::new();
    let mut next_index = 0;
    let mut last_progress = Instant::now();
    let mut has_warned = false;
    let soups_at_start = census.soup_count();
    // This becomes `None` once the speed of the start has been checked.
    let mut started = Some(Instant::now());
    loop {
        match receiver.recv_timeout(PROGRESS_INTERVAL.saturating_sub(last_progress.elapsed())) {
            Ok(batch) => {
                waiting.insert(batch.index, batch.census);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        while let Some(part) = waiting.remove(&next_index).transpose()? {
            let events = events_on_merging(census, &part);
            census.merge(&part)?;
            for event in events {
                observe(event, census);
            }
            next_index += 1;
        }
        let is_time_to_check = started.take_if(|time| time.elapsed() >= SLOW_START_TIME).is_some();
        let is_slow = is_time_to_check && census.soup_count() - soups_at_start < SLOW_START_SOUPS;
        if !has_warned && (is_explosive(census) || (is_slow && sample_explodes(census.soups()))) {
            has_warned = true;
            observe(Event::Explosive, census);
        }
        if last_progress.elapsed() >= PROGRESS_INTERVAL {
            observe(Event::Progress, census);
            last_progress = Instant::now();
        }
    }
}

/// The soups that no thread has taken yet.
struct Backlog {
    threads: u64,
    state: Mutex<BacklogState>,
}

struct BacklogState {
    batches_taken: u64,
    ranges: VecDeque<Range<u64>>,
}

impl Backlog {
    fn new(ranges: Vec<Range<u64>>, threads: usize) -> Self {
        Self {
            threads: threads as u64,
            state: Mutex::new(BacklogState { batches_taken: 0, ranges: ranges.into() }),
        }
    }

    fn state(&self) -> MutexGuard<'_, BacklogState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a batch of at most `size` soups, and returns its index and its numbers.
    fn take(&self, size: u64) -> Option<(u64, Range<u64>)> {
        let mut state = self.state();
        let Range { start, end } = state.ranges.pop_front()?;
        // The last batches of a range are smaller, so that the threads end together.
        let cut = start + size.min((end - start).div_ceil(self.threads));
        if cut < end {
            state.ranges.push_front(cut..end);
        }
        let index = state.batches_taken;
        state.batches_taken += 1;
        Some((index, start..cut))
    }
}

/// Empties the backlog when it is dropped.
struct ClearOnDrop<'a>(&'a Backlog);

impl Drop for ClearOnDrop<'_> {
    fn drop(&mut self) {
        self.0.state().ranges.clear();
    }
}
