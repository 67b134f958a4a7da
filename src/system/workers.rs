//! A limited number of threads, started only when there is work for them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads an engine may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workers(usize);

/// Tests get more threads than the machine may have cores.
const LEAST_THREADS: usize = if cfg!(test) { 8 } else { 1 };

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The pool of one process. A child of `fork` inherits its parent's without the threads, so it starts its own.
/// The chain is never locked for long, and so is not found locked by a thread that has ceased to exist.
struct Pools {
    process: u32,
    /// `None` if the system refuses to start threads; the work is then done on the caller's.
    pool: Option<ThreadPool>,
    of_child: OnceLock<Box<Pools>>,
}

fn pool() -> Option<&'static ThreadPool> {
    static FIRST: OnceLock<Box<Pools>> = OnceLock::new();
    let (process, mut link) = (std::process::id(), &FIRST);
    loop {
        if link.get().is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(cores().max(LEAST_THREADS)).build().ok();
            // If another thread was first, its pool serves.
            let _ = link.set(Box::new(Pools { process, pool, of_child: OnceLock::new() }));
        }
        match link.get()? {
            pools if pools.process == process => return pools.pool.as_ref(),
            inherited => link = &inherited.of_child,
        }
    }
}

/// Runs a deep recursion on a stack of its own, or on the caller's if no thread can be had.
pub(crate) fn with_deep_stack(mut job: impl FnMut() + Send) {
    let builder = std::thread::Builder::new().stack_size(32 << 20);
    if !std::thread::scope(|scope| builder.spawn_scoped(scope, &mut job).is_ok()) {
        job();
    }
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

    /// How many parts to cut work into, up to `most`. Where all cores may be used, a few more than there are
    /// threads let a quick one take over from a slow one.
    pub(crate) fn pieces(self, most: usize) -> usize {
        if self.0 == cores() && self.0 > 1 { most.clamp(self.0, 4 * self.0) } else { self.0 }
    }

    /// Runs `job` on one of the threads, from where each [`Self::for_each`] starts without a wake-up.
    pub(crate) fn enter<R: Send>(self, job: impl FnOnce() -> R + Send) -> R {
        match (self.0 > 1).then(pool).flatten() {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Gives each part a thread of its own, as far as there are threads.
    pub(crate) fn for_each<T: Send>(parts: &mut [T], job: &(impl Fn(&mut T) + Sync)) {
        match (parts.len() > 1).then(pool).flatten() {
            Some(pool) => pool.install(|| split(parts, job)),
            None => parts.iter_mut().for_each(job),
        }
    }
}

fn split<T: Send>(parts: &mut [T], job: &(impl Fn(&mut T) + Sync)) {
    if let [only] = parts {
        return job(only);
    }
    let (first, second) = parts.split_at_mut(parts.len() / 2);
    rayon::join(|| split(first, job), || split(second, job));
}
