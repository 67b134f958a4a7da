//! lifeplane

pub mod analysis;
mod array;
mod count;
pub mod engine;
mod error;
pub mod format;
mod geometry;
mod kernel;
pub mod limits;
mod pattern;
#[cfg(feature = "render")]
pub mod render;
mod rule;
mod system;
mod universe;

pub use array::{CellValue, step_flat_in_place, step_in_place};
pub use count::{Coord, Count};
pub use engine::Engine;
pub use error::{Error, ErrorKind, Result};
pub use geometry::Rect;
pub use pattern::Pattern;
pub use rule::{Edges, Rule};
pub use universe::{CancelToken, Options, Universe};
