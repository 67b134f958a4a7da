//! How threads that work on separate patterns share one memory limit.

use std::sync::{PoisonError, RwLock};

use super::Options;
use crate::error::{ErrorKind, Result};
use crate::system::{Control, Workers, memory_limit};

/// A further thread is started only if every thread then has this much memory. This is a judgement: with
/// smaller shares, more patterns would have to be run twice.
const MIN_SHARE: usize = 8 << 20;
/// A thread's cache of shapes gets its share divided by this, up to [`MAX_CACHE_BYTES`]. This is a judgement that
/// leaves most of a small share to `settle`.
const CACHE_FRACTION: usize = 8;
/// This is a judgement too: a smaller cache is emptied sooner, and the common shapes must be learned again.
const MAX_CACHE_BYTES: usize = 12 << 20;

/// The bytes that a cache of shapes may take of a thread's `share` of memory.
pub(crate) fn cache_bytes_within(share: usize) -> usize {
    (share / CACHE_FRACTION).min(MAX_CACHE_BYTES)
}

/// A memory limit, divided among threads that each work on a pattern of their own.
///
/// Each thread has an equal share. A pattern that needs more is run again with all the memory, while the
/// other threads wait. So the number of threads does not decide which patterns fit.
#[derive(Debug)]
pub struct MemoryShares {
    /// How many threads to start.
    pub(crate) threads: usize,
    /// The bytes that each thread's cache of shapes may take.
    pub(crate) cache_bytes: usize,
    /// The options for a job within one thread's share.
    one_share: Options,
    /// The options for a job with all the memory that the caches leave, if there are several
    /// shares.
    all_shares: Option<Options>,
    /// Held for reading by each thread that uses its own share, and for writing by one that uses them all.
    lock: RwLock<()>,
}

impl MemoryShares {
    /// Divides the memory limit of `options`, which is that of all the work, among at most `workers`
    /// threads. Each job runs on one thread, and stops if the results are dropped.
    pub(crate) fn new(options: Options, workers: Workers) -> Self {
        let options = Options { control: options.control.abandonable(), ..options }.threads(1);
        let limit = memory_limit(options.control.memory);
        let threads = workers.limited_by_work(limit, MIN_SHARE).count();
        // The default limit is the machine's, whose other cores may well be running searches of their own.
        let shares =
            if options.control.memory.is_some() { threads } else { threads.max(Workers::up_to(0).count()) };
        let cache_bytes = cache_bytes_within(limit / shares);
        let one_share = options.clone().memory(limit / shares - cache_bytes);
        let all_shares = (shares > 1).then(|| options.memory(limit - threads * cache_bytes));
        Self { threads, cache_bytes, one_share, all_shares, lock: RwLock::new(()) }
    }

    /// What stops the jobs.
    pub(crate) fn control(&self) -> &Control {
        &self.one_share.control
    }

    /// Runs `job` within one thread's share, and again with all the shares if it ran out of memory. The job
    /// must not call this itself, as it would wait for its own share.
    ///
    /// # Errors
    /// If the job's last run fails.
    pub fn run<T>(&self, mut job: impl FnMut(&Options) -> Result<T>) -> Result<T> {
        let outcome = {
            let _guard = self.lock.read().unwrap_or_else(PoisonError::into_inner);
            job(&self.one_share)
        };
        match (outcome, &self.all_shares) {
            (Err(error), Some(all_shares)) if error.kind() == ErrorKind::OutOfMemory => {
                let _guard = self.lock.write().unwrap_or_else(PoisonError::into_inner);
                job(all_shares)
            }
            (outcome, _) => outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use crate::system::default_memory_limit;

    #[test]
    fn the_shares_fit_in_the_limit_and_a_large_job_gets_it_all() {
        for (asked, limit) in [(None, default_memory_limit()), (Some(160 << 20), 160 << 20)] {
            let mut options = Options::new();
            options.control.memory = asked;
            let memory = MemoryShares::new(options, Workers::exactly(4));
            let mut offered = Vec::new();
            let outcome = memory.run(|options| {
                offered.extend(options.control.memory);
                if offered.len() == 1 { Err(Error::out_of_memory(0)) } else { Ok(()) }
            });
            assert!(outcome.is_ok() && 4 * (offered[0] + memory.cache_bytes) <= limit);
            assert_eq!(offered[1] + 4 * memory.cache_bytes, limit);
        }
    }
}
