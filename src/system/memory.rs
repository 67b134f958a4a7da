//! How much memory there is, and how much of it a job has left.

use std::sync::OnceLock;

use bytemuck::Zeroable;

use super::cgroup::cgroup_limit;
use crate::error::{Error, ErrorKind, Result};

/// A request for this many bytes is granted however low the limit is. The value is an estimate of what the
/// program itself takes at the least, so refusing less would save nothing.
const ALWAYS_ALLOWED: f64 = (2 << 20) as f64;

/// A memory limit, and what already counts against it.
///
/// A job estimates its bytes before it allocates them, so that it is refused instead of aborted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    limit: usize,
    /// Bytes are counted as floats, since an estimate for a vast pattern can overflow any integer.
    spent: f64,
}

impl Budget {
    pub(crate) const UNLIMITED: Budget = Budget { limit: usize::MAX, spent: 0.0 };

    /// A budget of [`memory_limit`] bytes, of which none are spent.
    pub(crate) fn new(asked: Option<usize>) -> Self {
        Self { limit: memory_limit(asked), spent: 0.0 }
    }

    /// The budget that remains once `bytes` more are spent.
    pub(crate) fn minus(self, bytes: f64) -> Self {
        Self { spent: self.spent + bytes, ..self }
    }

    /// The bytes that may still be allocated, which are never fewer than [`ALWAYS_ALLOWED`].
    pub(crate) fn left(self) -> f64 {
        (self.limit as f64 - self.spent).max(ALWAYS_ALLOWED)
    }

    /// Fails unless `bytes` are left. `what` names their purpose in the error: "the census", for example.
    pub(crate) fn require(self, bytes: f64, what: &str) -> Result<()> {
        if bytes <= self.left() { Ok(()) } else { Err(self.exceeded_by(what)) }
    }

    /// As [`Self::require`], for a job that grows in small steps.
    ///
    /// Each step alone would always be allowed, so this also fails if the total spent is already over the
    /// limit.
    pub(crate) fn require_more(self, bytes: f64, what: &str) -> Result<()> {
        if self.spent > self.limit as f64 + ALWAYS_ALLOWED {
            return Err(self.exceeded_by(what));
        }
        self.require(bytes, what)
    }

    /// The error that says that `what` does not fit within the limit.
    pub(crate) fn exceeded_by(self, what: &str) -> Error {
        Error::no_room_for(what, self.limit)
    }
}

/// Allocates `len` zeros for `what`. It fails instead of aborting, since the system may have less than the
/// limit allows.
pub(crate) fn zeroed_vec<T: Zeroable>(len: usize, what: &str) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::new(ErrorKind::OutOfMemory, format!("the system has no memory for {what}")))
}

/// The limit that was asked for, or else the default. Either is capped at half of the usable address space.
pub(crate) fn memory_limit(asked: Option<usize>) -> usize {
    asked.map_or_else(default_memory_limit, |asked| asked.min(half_of(address_space())))
}

/// Half of the least of the machine's memory, the limit of the process's cgroup and its usable address space.
pub(crate) fn default_memory_limit() -> usize {
    /// The memory that is assumed if the system reports none: an estimate for a modest machine.
    const IF_UNKNOWN: u64 = 4 << 30;
    static LIMIT: OnceLock<usize> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let reported = system.total_memory();
        let machine = if reported > 0 { reported } else { IF_UNKNOWN };
        let cgroup = cgroup_limit(|path| std::fs::read_to_string(path).ok()).unwrap_or(u64::MAX);
        half_of(machine.min(cgroup).min(address_space()))
    })
}

fn half_of(bytes: u64) -> usize {
    usize::try_from(bytes / 2).unwrap_or(usize::MAX / 2)
}

/// The bytes of address space that `ulimit -v` and `ulimit -d` leave for data, as of the first call.
#[cfg(unix)]
fn address_space() -> u64 {
    use rustix::process::{Resource, getrlimit};
    /// The address space that glibc's allocator reserves for each thread, provided that twice as much is
    /// free.
    const THREAD_ARENA: u64 = 64 << 20;
    /// The size of the stack that Rust gives a new thread.
    const THREAD_STACK: u64 = 2 << 20;
    /// An estimate for the buffers and tables that no budget counts.
    const BUFFERS: u64 = 8 << 20;
    static SPACE: OnceLock<u64> = OnceLock::new();
    *SPACE.get_or_init(|| {
        let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        let Some(limit) = limits.into_iter().flatten().min() else { return u64::MAX };
        let free = limit.saturating_sub(mapped_bytes().unwrap_or(0));
        // There is a worker for each core, and the calling thread.
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64) + 1;
        let arenas = threads.min((free / THREAD_ARENA).saturating_sub(1));
        let overhead = arenas * THREAD_ARENA + threads * THREAD_STACK + BUFFERS;
        free - overhead.min(free / 2)
    })
}

/// The address space that the process already uses, on systems that report it in `/proc`.
#[cfg(unix)]
fn mapped_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB"))?;
    let kibibytes: u64 = size.trim().parse().ok()?;
    Some(1024 * kibibytes)
}

#[cfg(not(unix))]
fn address_space() -> u64 {
    u64::MAX
}
