//! An ordered parallel map: threads work on the items of an iterator, and the caller gets the results in the
//! order of the items.
//!
//! A free thread takes the next item, and appends an empty slot to a queue. When it is done it fills the
//! slot. The caller takes filled slots off the front.
//!
//! ```text
//! caller <-  [ done | done | running | done | done | running ]  <- threads <- items
//! ```
//!
//! Threads pause while the queue is full, so a slow item or a slow caller does not make it grow. Items are
//! taken one at a time, so none waits behind a slow one, and none is held back while the iterator blocks.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use super::Control;
use crate::error::{ErrorKind, Result};

/// A caller that finds no result lets results gather for this long before it asks to be woken. Waking it for
/// each would cost a system call an item. The value is a judgement.
const GATHERING_TIME: Duration = Duration::from_millis(2);
/// How often a waiting caller checks for cancellation, which the threads cannot do while the items block.
const CANCEL_INTERVAL: Duration = Duration::from_millis(20);

/// The results of work on many items, in the order of the items.
///
/// An error concerns only its own item, and the others follow. The exception is [`ErrorKind::Cancelled`],
/// which comes last. Dropping this stops the work. A panic on one of its threads is passed on to the caller.
#[must_use]
pub struct Each<R> {
    queue: Arc<Queue<R>>,
    /// Results that have been taken off the queue.
    ready: VecDeque<Result<R>>,
    /// Whether nothing follows `ready`.
    has_ended: bool,
    control: Control,
}

struct Queue<R> {
    state: Mutex<State<R>>,
    /// Threads pause at this many slots.
    capacity: usize,
    /// Wakes the caller.
    has_news: Condvar,
    /// Wakes the threads.
    has_room: Condvar,
}

struct State<R> {
    slots: VecDeque<Option<Result<R>>>,
    /// The index of the item in the first slot.
    first_index: u64,
    /// Whether no more slots will be added.
    is_closed: bool,
    /// Whether the caller wants to be woken by the next result.
    is_awaited: bool,
    has_panicked: bool,
    /// The first panic, until it is passed on.
    panic: Option<Box<dyn Any + Send>>,
}

/// The threads' side of the map: the items, and the queue for their results.
pub(crate) struct Tasks<I, R> {
    /// This has a lock of its own, as the iterator may block.
    items: Mutex<I>,
    queue: Arc<Queue<R>>,
    control: Control,
}

impl<R: Send + 'static> Each<R> {
    /// Starts `threads` threads, each of which runs `body`. That sets up whatever the thread keeps from one
    /// item to the next, and calls [`Tasks::serve`]. They pause once there are `look_ahead` slots for each
    /// thread.
    ///
    /// `control` should come from [`Control::abandonable`], so that dropping the results stops running items.
    ///
    /// # Errors
    /// If no thread can be started.
    pub(crate) fn start<I: Iterator + Send + 'static>(
        items: I,
        threads: usize,
        look_ahead: usize,
        control: Control,
        body: impl Fn(&Tasks<I, R>) + Send + Sync + 'static,
    ) -> Result<Self> {
        let state = State {
            slots: VecDeque::new(),
            first_index: 0,
            is_closed: false,
            is_awaited: false,
            has_panicked: false,
            panic: None,
        };
        let queue = Arc::new(Queue {
            state: Mutex::new(state),
            capacity: threads * look_ahead,
            has_news: Condvar::new(),
            has_room: Condvar::new(),
        });
        let tasks = Tasks { items: Mutex::new(items), queue: queue.clone(), control: control.clone() };
        let work = Arc::new(move || {
            if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| body(&tasks))) {
                let mut state = tasks.queue.lock();
                state.has_panicked = true;
                state.panic.get_or_insert(panic);
                tasks.queue.close(&mut state);
            }
        });
        for started in 0..threads {
            let work = work.clone();
            match thread::Builder::new().spawn(move || work()) {
                Err(refusal) if started == 0 => return Err(refusal.into()),
                // The threads that did start can do all the work.
                Err(_) => break,
                Ok(_) => {}
            }
        }
        Ok(Self { queue, ready: VecDeque::new(), has_ended: false, control })
    }
}

impl<R> Each<R> {
    /// Waits at most `timeout` for the next result or the end, and says whether [`next`](Iterator::next)
    /// would return at once. This lets a caller flush its output or show progress while it waits.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        if !self.ready.is_empty() || self.has_ended {
            return true;
        }
        let started = Instant::now();
        let mut state = self.queue.lock();
        loop {
            let was_full = state.slots.len() >= self.queue.capacity;
            let filled = state.slots.iter().take_while(|slot| slot.is_some()).count();
            if filled > 0 {
                self.ready.extend(state.slots.drain(..filled).flatten());
                state.first_index += filled as u64;
                if was_full {
                    self.queue.has_room.notify_all();
                }
                return true;
            }
            if let Some(panic) = state.panic.take() {
                self.has_ended = true;
                drop(state);
                panic::resume_unwind(panic);
            }
            if state.slots.is_empty() {
                if state.is_closed {
                    self.has_ended = true;
                    return true;
                }
                if let Err(cancelled) = self.control.require_not_cancelled() {
                    self.ready.push_back(Err(cancelled));
                    return true;
                }
            }
            let waited = started.elapsed();
            if waited >= timeout {
                return false;
            }
            state.is_awaited = waited >= GATHERING_TIME;
            let pause = if state.is_awaited { CANCEL_INTERVAL } else { GATHERING_TIME };
            let woken = self.queue.has_news.wait_timeout(state, pause.min(timeout - waited));
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Ends the results here, and tells the threads to stop.
    fn abandon(&mut self) {
        self.has_ended = true;
        self.ready.clear();
        let mut state = self.queue.lock();
        self.queue.close(&mut state);
        if let Some(token) = &self.control.abandoned
            && state.is_running()
        {
            token.cancel();
        }
    }
}

impl<R> Iterator for Each<R> {
    type Item = Result<R>;

    fn next(&mut self) -> Option<Result<R>> {
        self.wait(Duration::MAX);
        let result = self.ready.pop_front()?;
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            self.abandon();
        }
        Some(result)
    }
}

/// Waits for the running items, so that their memory is free. The threads are not joined, because one may be
/// blocked in the iterator for ever.
impl<R> Drop for Each<R> {
    fn drop(&mut self) {
        self.abandon();
        drop(
            self.queue
                .has_news
                .wait_while(self.queue.lock(), |state| state.is_running() && !state.has_panicked),
        );
    }
}

impl<R> fmt::Debug for Each<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Each").finish_non_exhaustive()
    }
}

impl<R> State<R> {
    fn is_running(&self) -> bool {
        self.slots.iter().any(Option::is_none)
    }
}

impl<R> Queue<R> {
    fn lock(&self) -> MutexGuard<'_, State<R>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self, state: &mut State<R>) {
        state.is_closed = true;
        self.has_news.notify_one();
        self.has_room.notify_all();
    }
}

impl<I: Iterator, R> Tasks<I, R> {
    /// Runs `job` on one item after another, until none is left or the caller drops the results.
    pub(crate) fn serve(&self, mut job: impl FnMut(I::Item) -> Result<R>) {
        while let Some((index, item)) = self.take() {
            let result = self.control.require_not_cancelled().and_then(|()| job(item));
            let mut state = self.queue.lock();
            let place = (index - state.first_index) as usize;
            state.slots[place] = Some(result);
            let is_full = |state: &mut State<R>| state.slots.len() >= self.queue.capacity && !state.is_closed;
            let is_awaited = place == 0 && std::mem::take(&mut state.is_awaited);
            if is_awaited || state.is_closed || is_full(&mut state) {
                self.queue.has_news.notify_one();
            }
            drop(self.queue.has_room.wait_while(state, is_full));
        }
    }

    /// Takes the next item, and gives it a slot. Returns it with its index.
    fn take(&self) -> Option<(u64, I::Item)> {
        // The lock is poisoned if the iterator has panicked.
        let mut items = self.items.lock().ok()?;
        if self.queue.lock().is_closed {
            return None;
        }
        let item = items.next();
        let mut state = self.queue.lock();
        let Some(item) = item.filter(|_| !state.is_closed) else {
            self.queue.close(&mut state);
            return None;
        };
        let index = state.first_index + state.slots.len() as u64;
        state.slots.push_back(None);
        // Closing with the last item means that no cancellation is reported after its result.
        if items.size_hint().1 == Some(0) {
            self.queue.close(&mut state);
        }
        Some((index, item))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::mpsc;

    use super::*;
    use crate::error::Error;
    use crate::system::CancelToken;

    const THREADS: usize = 4;
    const LOOK_AHEAD: usize = 5;

    fn map(
        items: impl Iterator<Item = usize> + Send + 'static,
        control: &Control,
        job: impl Fn(usize) -> Result<usize> + Send + Sync + 'static,
    ) -> Each<usize> {
        Each::start(items, THREADS, LOOK_AHEAD, control.clone(), move |tasks| tasks.serve(&job)).unwrap()
    }

    #[test]
    fn results_come_in_order_and_an_error_spoils_only_its_own() {
        let job = |item| if item % 7 == 0 { Err(Error::invalid("no")) } else { Ok(item) };
        let results = map(0..5000, &Control::default(), job).map(Result::ok);
        assert!(results.eq((0..5000).map(|item| job(item).ok())));
    }

    #[test]
    fn threads_stay_near_a_slow_item_which_stops_when_the_results_are_dropped() {
        let control = Control::default().abandonable();
        let taken = Arc::new(AtomicUsize::new(0));
        let counter = taken.clone();
        let in_job = control.clone();
        let items = (0..).inspect(move |_| _ = counter.fetch_add(1, Ordering::SeqCst));
        let mut results = map(items, &control, move |item| {
            while item == 0 && !in_job.is_cancelled() {
                thread::yield_now();
            }
            Ok(item)
        });
        while taken.load(Ordering::SeqCst) < THREADS * LOOK_AHEAD {
            thread::yield_now();
        }
        assert!(!results.wait(CANCEL_INTERVAL));
        drop(results);
        assert!(taken.load(Ordering::SeqCst) <= THREADS * (LOOK_AHEAD + 1));
    }

    #[test]
    fn items_that_block_hold_up_neither_a_result_nor_a_cancellation() {
        let token = CancelToken::new();
        let control = crate::Options::new().cancel_token(token.clone()).control;
        let (sender, receiver) = mpsc::channel();
        let mut results = map(receiver.into_iter(), &control, Ok);
        for item in 0..3 {
            sender.send(item).unwrap();
            assert_eq!(results.next().unwrap().unwrap(), item);
        }
        token.cancel();
        assert_eq!(results.next().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(results.next().is_none());
    }

    #[test]
    fn a_panic_in_a_job_or_in_the_items_reaches_the_caller() {
        let check = |item: usize| if item == 30 { panic!("thirty") } else { item };
        let control = Control::default();
        for results in [map(0.., &control, move |item| Ok(check(item))), map((0..).map(check), &control, Ok)]
        {
            let panic = panic::catch_unwind(AssertUnwindSafe(|| results.count())).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&"thirty"));
        }
    }
}
