//! `lifeplane._native`: the library, with Python's numbers, errors and signals.
//!
//! It is private to the package. The classes in `lifeplane/` give it names, defaults and docstrings.

mod answers;
mod array;
mod census;
mod convert;
mod each;
mod explorer;
mod pattern;
mod pictures;
mod supervise;
mod universe;
mod workbench;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        answers::{identify, settle},
        array::Stepper,
        census::{Census, Checkpoint},
        each::Settler,
        explorer::Explorer,
        pattern::Pattern,
        pictures::{Renderer, save_bytes},
        universe::Universe,
        workbench::{MatchSet, collisions, rewind, ships, stream},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
