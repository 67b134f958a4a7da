//! A limited number of threads, started only when there is work for them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads an engine may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workers(usize);

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// `None` if the system refuses to start threads; the work is then done on the caller's.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    POOL.get_or_init(|| ThreadPoolBuilder::new().num_threads(cores()).build().ok()).as_ref()
}

impl Workers {
    /// At most `limit` threads, and no more than there are cores. 0 means no limit.
    pub(crate) fn up_to(limit: usize) -> Self {
        Self(if limit == 0 { cores() } else { limit.min(cores()) })
    }

    /// Splits work this many ways whatever the machine has.
    #[cfg(test)]
    pub(crate) fn exactly(count: usize) -> Self {
        Self(count)
    }

    /// Fewer threads, so that each gets at least `least` of the `work`.
    pub(crate) fn sharing(self, work: usize, least: usize) -> Self {
        Self(self.0.min(work / least).max(1))
    }

    pub(crate) fn count(self) -> usize {
        self.0
    }

    /// Runs `job` on one of the threads, from where each [`Self::for_each`] starts without a wake-up.
    pub(crate) fn enter<R: Send>(self, job: impl FnOnce() -> R + Send) -> R {
        match (self.0 > 1).then(pool).flatten() {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Gives each part a thread of its own.
    pub(crate) fn for_each<T: Send>(parts: &mut [T], job: &(impl Fn(&mut T) + Sync)) {
        match (parts.len() > 1).then(pool).flatten() {
            Some(pool) => {
                let (first, second) = parts.split_at_mut(parts.len() / 2);
                pool.join(|| Self::for_each(first, job), || Self::for_each(second, job));
            }
            None => parts.iter_mut().for_each(job),
        }
    }
}
