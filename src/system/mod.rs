//! What the engines ask of the machine: memory, large pages and threads.

mod pages;
mod workers;

use std::sync::OnceLock;

pub(crate) use pages::Pages;
pub(crate) use workers::Workers;

/// Half of what the machine, or its container, has.
pub(crate) fn default_memory_limit() -> usize {
    const IF_UNKNOWN: u64 = 4 << 30;
    static LIMIT: OnceLock<usize> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let total = match system.total_memory() {
            0 => IF_UNKNOWN,
            machine => system.cgroup_limits().map_or(machine, |group| group.total_memory.min(machine)),
        };
        usize::try_from(total / 2).unwrap_or(usize::MAX / 2)
    })
}
