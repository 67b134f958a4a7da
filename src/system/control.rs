//! What limits a job from outside: a cancel token, a deadline and a memory limit.
//!
//! A *job* is one call of the user's with all that it starts. An analysis, for example, keeps several boards
//! and runs several engines. Each has a [`Reservation`] for its own bytes, and all add to one total. So each
//! part can stay within what the others leave of the limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use super::Budget;
use crate::error::{Error, ErrorKind, Result};

/// The limits of a job, and the memory that it holds. A clone belongs to the same job.
#[derive(Clone, Debug, Default)]
pub(crate) struct Control {
    pub(crate) cancel: Option<CancelToken>,
    /// A second token, which the library sets when the caller drops the results.
    pub(super) abandoned: Option<CancelToken>,
    pub(crate) deadline: Option<Instant>,
    /// The memory limit in bytes, if it is not the default.
    pub(crate) memory: Option<usize>,
    /// The bytes of all the job's reservations.
    reserved: Arc<AtomicUsize>,
}

impl Control {
    /// The same limits, for a job that holds no memory yet.
    pub(crate) fn for_new_job(&self) -> Self {
        Self { reserved: Arc::default(), ..self.clone() }
    }

    /// The same limits, for work that also stops when its [`Each`](super::Each) is dropped.
    pub(crate) fn abandonable(&self) -> Self {
        Self { abandoned: Some(CancelToken::new()), ..self.clone() }
    }

    /// Whether a token is set or the deadline has passed.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.iter().chain(&self.abandoned).any(CancelToken::is_cancelled)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(crate) fn require_not_cancelled(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(ErrorKind::Cancelled, "stopped before the result was whole"));
        }
        Ok(())
    }

    /// What the job leaves of the memory limit.
    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.memory).minus(self.reserved.load(Ordering::Relaxed) as f64)
    }

    /// Counts `bytes` against the memory limit for as long as the result lives.
    pub(crate) fn reserve(&self, bytes: f64) -> Reservation {
        Reservation::new(&self.reserved, bytes)
    }
}

/// Bytes that count towards a job's total until this is dropped.
#[derive(Debug)]
pub(crate) struct Reservation {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl Reservation {
    fn new(total: &Arc<AtomicUsize>, bytes: f64) -> Self {
        let mut reservation = Self { total: total.clone(), bytes: 0 };
        reservation.resize(bytes);
        reservation
    }

    /// Makes a new reservation of `bytes` in the same job.
    pub(crate) fn in_same_job(&self, bytes: f64) -> Self {
        Self::new(&self.total, bytes)
    }

    /// Changes this reservation to `bytes`, and the job's total with it.
    pub(crate) fn resize(&mut self, bytes: f64) {
        let before = std::mem::replace(&mut self.bytes, bytes as usize);
        // Both operations wrap, so this subtracts when the reservation shrinks.
        self.total.fetch_add(self.bytes.wrapping_sub(before), Ordering::Relaxed);
    }

    /// The bytes that the job holds outside this reservation.
    pub(crate) fn others(&self) -> usize {
        self.total.load(Ordering::Relaxed) - self.bytes
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0.0);
    }
}

/// Stops a run from another thread, keeping the generations gained so far.
///
/// Clones share one flag. It stays set until [`reset`](Self::reset).
///
/// ```
/// use lifeplane::{CancelToken, ErrorKind, Options, Pattern, Universe};
///
/// let token = CancelToken::new();
/// let explosion: Pattern = "x = 2, y = 2, rule = B2/S\n2o$2o!".parse()?;
/// let mut life = Universe::with_options(explosion, Options::new().cancel_token(token.clone()))?;
/// std::thread::spawn(move || token.cancel());
/// assert_eq!(life.advance(1 << 60).unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the flag.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Clears the flag, so that runs can go on.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether the flag is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Shares a flag that something else sets, such as a signal handler.
impl From<Arc<AtomicBool>> for CancelToken {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
