//! The worker threads: one Rayon pool for the process, which is started only when there is work for it.
//!
//! An engine keeps to its limit on threads by cutting its work into that many parts.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads an engine may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workers(usize);

/// The fewest threads in the pool. Unit tests get several on any machine, so that their parts do run
/// concurrently.
const MIN_POOL_THREADS: usize = if cfg!(test) { 8 } else { 1 };

/// The most parts that work is cut into for each thread. The value is a judgement: more parts balance the
/// load better, but each has a cost to hand out.
const MAX_PARTS_PER_THREAD: usize = 4;

/// The stack for a recursion through a very deep tree. The value is a generous estimate, which costs only
/// address space until it is used.
pub(crate) const DEEP_STACK_BYTES: usize = 32 << 20;

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The thread pool of one process, as a link in a list.
///
/// A child of `fork` inherits its parent's pool without the threads, so it appends a pool of its own. The
/// list has no mutex, which a child could find held by a thread that does not exist there.
struct ProcessPool {
    process: u32,
    /// `None` if the system refuses to start threads; the work is then done on the caller's.
    pool: Option<ThreadPool>,
    of_child: OnceLock<Box<ProcessPool>>,
}

/// This process's pool, which is started on the first call.
fn pool() -> Option<&'static ThreadPool> {
    static FIRST: OnceLock<Box<ProcessPool>> = OnceLock::new();
    let process = std::process::id();
    let mut link = &FIRST;
    loop {
        if link.get().is_none() {
            // `get_or_init` would hold a lock while the threads start, and a `fork` then would leave it held
            // for good.
            let pool = ThreadPoolBuilder::new().num_threads(cores().max(MIN_POOL_THREADS)).build().ok();
            // If another thread set the link first, its pool is used and this one is dropped.
            let _ = link.set(Box::new(ProcessPool { process, pool, of_child: OnceLock::new() }));
        }
        let entry = link.get()?;
        if entry.process == process {
            return entry.pool.as_ref();
        }
        link = &entry.of_child;
    }
}

/// Runs a deep recursion on a stack of its own, or on the caller's if no thread can be started.
pub(crate) fn with_deep_stack(mut job: impl FnMut() + Send) {
    let builder = std::thread::Builder::new().stack_size(DEEP_STACK_BYTES);
    let has_run = std::thread::scope(|scope| builder.spawn_scoped(scope, &mut job).is_ok());
    if !has_run {
        job();
    }
}

impl Workers {
    /// At most `limit` threads, and no more than there are cores. 0 means no limit.
    pub(crate) fn up_to(limit: usize) -> Self {
        Self(if limit == 0 { cores() } else { limit.min(cores()) })
    }

    /// Exactly `count` threads, however many cores the machine has.
    #[cfg(test)]
    pub(crate) fn exactly(count: usize) -> Self {
        Self(count)
    }

    /// Lowers the number of threads until each gets at least `least` units of the `work`, but not below one
    /// thread.
    pub(crate) fn limited_by_work(self, work: usize, least: usize) -> Self {
        Self(self.0.min(work / least).max(1))
    }

    pub(crate) fn count(self) -> usize {
        self.0
    }

    /// How many parts to cut work into: one for each thread, or more, up to `most`, if every core may be
    /// used.
    ///
    /// Extra parts let a thread that finishes early steal work. Under a lower limit they would bring in too
    /// many of the pool's threads.
    pub(crate) fn part_count(self, most: usize) -> usize {
        let threads = self.0;
        if threads == cores() && threads > 1 {
            most.clamp(threads, MAX_PARTS_PER_THREAD * threads)
        } else {
            threads
        }
    }

    /// Runs `job` inside the pool, if more than one thread may be used. Each [`Self::for_each`] in the job
    /// then starts at once, without first handing over to a pool thread.
    pub(crate) fn enter<R: Send>(self, job: impl FnOnce() -> R + Send) -> R {
        match (self.0 > 1).then(pool).flatten() {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Whether `job` returns true for every item. Each thread takes an equal share of consecutive items.
    pub(crate) fn all<T: Send>(
        self,
        mut items: impl Iterator<Item = T>,
        job: impl Fn(&mut T) -> bool + Sync,
    ) -> bool {
        if self.0 == 1 {
            return items.all(|mut item| job(&mut item));
        }
        let mut items: Vec<T> = items.collect();
        let per_share = items.len().div_ceil(self.0).max(1);
        let mut shares: Vec<_> = items.chunks_mut(per_share).map(|share| (share, true)).collect();
        Self::for_each(&mut shares, &|(share, passes)| *passes = share.iter_mut().all(&job));
        shares.iter().all(|&(_, passes)| passes)
    }

    /// Runs `job` on every part, in parallel as far as the pool has threads.
    pub(crate) fn for_each<T: Send>(parts: &mut [T], job: &(impl Fn(&mut T) + Sync)) {
        match (parts.len() > 1).then(pool).flatten() {
            Some(pool) => pool.install(|| fork_join(parts, job)),
            None => parts.iter_mut().for_each(job),
        }
    }
}

/// Runs `job` on every part by halving the list, so that idle threads can steal the halves.
fn fork_join<T: Send>(parts: &mut [T], job: &(impl Fn(&mut T) + Sync)) {
    if let [only] = parts {
        return job(only);
    }
    let (first, second) = parts.split_at_mut(parts.len() / 2);
    rayon::join(|| fork_join(first, job), || fork_join(second, job));
}
