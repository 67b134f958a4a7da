//! The `lifeplane` command, run as a user would run it.

mod answers;
mod call;
#[path = "../common/mod.rs"]
mod common;
mod each;
#[cfg(unix)]
mod outputs;
mod scripts;
mod search;
mod ships;
#[cfg(unix)]
mod viewer;
mod workbench;
