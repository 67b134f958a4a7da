//! Keeps the flag that signals raise and the deadline of the time limit, which the rest of the command polls.
//!
//! A first signal does not end the process. It raises a flag, so that the work stops at a whole generation
//! and can still save its checkpoint.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lifeplane::CancelToken;
use signal_hook::{consts, flag};

use crate::Status;

/// Set by a signal, and never cleared.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The end of the latest time limit. The library has its own copy, so this serves only the command's writes.
static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);

/// Whether a signal has asked the program to stop.
pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Whether a signal has come or the time limit has passed.
pub(crate) fn must_end() -> bool {
    let deadline = *DEADLINE.lock().unwrap_or_else(PoisonError::into_inner);
    is_interrupted() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// A token that a signal cancels.
pub(crate) fn cancel_token() -> CancelToken {
    CancelToken::from(INTERRUPTED.clone())
}

/// Replaces any earlier time limit, and returns the new deadline. A limit beyond the clock's range has none.
pub(crate) fn start_clock(limit: Option<Duration>) -> Option<Instant> {
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    *DEADLINE.lock().unwrap_or_else(PoisonError::into_inner) = deadline;
    deadline
}

/// Returns SIGHUP if the process is known not to ignore it. `nohup` has it ignored, and catching it would
/// undo that.
fn catchable_sighup() -> Option<i32> {
    const SIGHUP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    // The line is a hexadecimal mask, in which bit n - 1 stands for signal n.
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u64::from_str_radix(mask.trim(), 16).ok()?;
    let is_ignored = ignored & (1 << (SIGHUP - 1)) != 0;
    (!is_ignored).then_some(SIGHUP)
}

/// Makes SIGINT, SIGTERM and SIGHUP raise the flag instead of ending the program. A second Ctrl-C still ends
/// it at once. Calls after the first do nothing.
pub(crate) fn catch_signals() -> Result<()> {
    static ONCE: Once = Once::new();
    let register = || {
        // Handlers run in the order of registration, so this one sees only the flag of an earlier signal.
        flag::register_conditional_shutdown(consts::SIGINT, Status::Interrupted as i32, INTERRUPTED.clone())?;
        for signal in [consts::SIGINT, consts::SIGTERM].into_iter().chain(catchable_sighup()) {
            flag::register(signal, INTERRUPTED.clone())?;
        }
        // With SIGXFSZ caught, exceeding `ulimit -f` is a failed write, whose temporary file is removed.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::default())?;
        std::io::Result::Ok(())
    };
    let mut outcome = Ok(());
    ONCE.call_once(|| outcome = register());
    outcome.context("cannot catch signals")
}
