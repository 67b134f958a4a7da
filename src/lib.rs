//! A fast, exact engine for Conway's Game of Life, with no algorithm to choose.
//!
//! One generation of your own array, in place:
//!
//! ```
//! let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
//! lifeplane::step_in_place(&mut board)?;
//! assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
//! # Ok::<(), lifeplane::Error>(())
//! ```
//!
//! The infinite board, at any distance and duration:
//!
//! ```
//! use lifeplane::{Pattern, Universe};
//!
//! let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
//! let mut life = Universe::new(r_pentomino);
//! life.advance(1_000_000_000_000)?;
//! assert_eq!(life.population(), 116);
//! # Ok::<(), lifeplane::Error>(())
//! ```
//!
//! A [`Pattern`] is a value: read it, combine it, save it. A [`Universe`] runs one, and answers the
//! questions in [`analysis`]. x grows rightwards and y downwards. The library never prints or exits,
//! and bad input gives an [`Error`], not a panic.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `render` | The `render` module: PNG, SVG, GIF and plots |
//! | `cli` (default) | The `lifeplane` command, and `render` |

pub mod analysis;
mod array;
mod count;
pub mod engine;
mod error;
pub mod format;
mod geometry;
mod kernel;
pub mod limits;
mod objects;
mod pattern;
mod player;
#[cfg(feature = "render")]
pub mod render;
mod rule;
pub mod search;
mod system;
mod universe;
mod workbench;

pub use array::{ArrayValue, CellValue, step_flat_in_place, step_in_place};
pub use count::{Coord, Count};
pub use engine::Engine;
pub use error::{Error, ErrorKind, Result};
pub use geometry::Rect;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::tree::Operation;
pub use pattern::{Orientation, Pattern};
pub use player::Player;
pub use rule::{Edges, Neighbourhood, Rule};
pub use system::CancelToken;
pub use universe::{ArrayStep, GrownArray, Options, Universe, step_growing};
pub use workbench::{Match, Matches, Ship, Surroundings};

/// Runs the examples in the manual as tests.
#[cfg(all(doctest, feature = "render"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/library.md"), include_str!("../docs/search.md"))]
struct Manual;
