//! Operations on a [`Pattern`] that need a [`Universe`] or its limits: advancing it, combining and
//! transforming it within a memory limit, finding one pattern in another, and reading one from what a user
//! has typed.

mod find;
mod limited;
mod matches;
mod resolve;
mod torus;

pub use find::Surroundings;
pub use matches::{Match, Matches};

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
