//! Soup search: runs random soups, and counts what they leave.
//!
//! [`Soups`] names an endless series of soups as Catagolue does. A [`Search`] adds a range of them to a
//! [`Census`], which can be saved, resumed and merged. Each soup is counted as [`Universe::settle`] counts
//! it, so a census depends only on which soups it covers.
//!
//! ```
//! use lifeplane::search::Soups;
//!
//! let census = Soups::new("k_abc")?.census(0..100)?;
//! let commonest = &census.objects()[0];
//! assert_eq!((commonest.apgcode, commonest.name), ("xs4_33", Some("block")));
//! # Ok::<(), lifeplane::Error>(())
//! ```
//!
//! [`Universe::settle`]: crate::Universe::settle

// `run` hands batches of soups to one `worker` for each thread. A worker settles each soup, nearly always
// on the fast path of `settle`, and adds its `codes` to its `counts`, which become part of a `census`.

mod census;
mod checkpoint;
mod codes;
mod counts;
mod event;
mod html;
mod message;
mod pace;
mod ranges;
mod run;
mod saved;
mod soups;
mod symmetry;
mod tables;
mod worker;

pub use census::{Census, Entry, LongLived};
pub use checkpoint::Checkpoint;
pub use event::Event;
pub use run::Search;
pub use soups::Soups;
pub use symmetry::Symmetry;
