//! What a job may ask of the machine: time, memory, huge pages and threads.

mod cgroup;
mod control;
mod memory;
mod ordered;
mod pages;
mod workers;

pub use control::CancelToken;
pub(crate) use control::{Control, Reservation};
pub(crate) use memory::*;
pub use ordered::Each;
pub(crate) use pages::Pages;
pub(crate) use workers::{DEEP_STACK_BYTES, Workers, with_deep_stack};
