//! The jobs of building with patterns, which need a [`Universe`] or its limits.

// A map of the files.
//
// Cells
//   limited    Combining and transforming within a memory limit
//   find       Finding one pattern in another
//   matches    What was found, and replacing it
//   resolve    Reading a pattern from what a user has typed
//
// Ships
//   ships      Listing them, with their lanes and timings
//   rewind     Taking them and other objects back in time
//   stream     Making a tape from its gaps
//   collide    Every way in which one hits a target
//
// Foundations, besides `crate::objects`
//   regions    A board as lists of cells, at any distance
//   decompose  The objects on a board that has not settled
//   periodic   Whether a pattern repeats, and the object that it is
//   torus      Cells that cross the edges of a torus

mod collide;
mod decompose;
mod find;
mod limited;
mod matches;
mod periodic;
mod regions;
mod resolve;
mod rewind;
mod ships;
mod stream;
mod torus;

pub use find::Surroundings;
pub use matches::{Match, Matches};
pub use ships::Ship;

use crate::count::Count;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::universe::Universe;

impl Pattern {
    /// The pattern some `generations` later: a `u64`, or a [`Count`] of any size.
    ///
    /// Each call starts afresh. For many steps in a row, or for limits, use a [`Universe`].
    ///
    /// ```
    /// let glider: lifeplane::Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.advance(4_000_000_000)?, glider.shift(1_000_000_000, 1_000_000_000));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Universe::advance`].
    pub fn advance(&self, generations: impl Into<Count>) -> Result<Pattern> {
        let mut life = Universe::new(self.clone());
        life.advance(generations)?;
        Ok(life.to_pattern())
    }
}
