//! The questions that people run Life for: what is it, when does it settle, and what is left.
//!
//! They are asked of a universe: [`Universe::identify`], [`Universe::settle`] and [`Universe::series`].

mod encounter;
mod identify;
mod lifespan;
mod motion;
mod names;
mod orbit;
mod separate;
mod series;
mod settle;
mod settler;
mod shapes;
mod survey;

pub use identify::{Identity, Kind};
pub use motion::Motion;
pub use series::{Sample, Series};
pub use settle::{CensusEntry, Settlement};

use crate::error::Result;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The board at an age, which is counted from the start of an analysis.
#[derive(Clone)]
struct Snapshot {
    age: u64,
    pattern: Pattern,
}

impl Snapshot {
    /// A universe with the options of `life`, run from here to `age`.
    fn run_to(&self, age: u64, life: &Universe) -> Result<Universe> {
        let mut later = life.restarted_at(self.pattern.clone());
        later.advance(age - self.age)?;
        Ok(later)
    }
}

/// The first age after `before` at which `holds`, given that it then holds up to and including `by`.
fn first_age_where(
    mut before: Snapshot,
    mut by: u64,
    life: &Universe,
    mut holds: impl FnMut(&Snapshot) -> Result<bool>,
) -> Result<Snapshot> {
    loop {
        let age = before.age + (by - before.age).div_ceil(2);
        let probe = Snapshot { age, pattern: before.run_to(age, life)?.to_pattern() };
        if age == by {
            return Ok(probe);
        } else if holds(&probe)? {
            by = age;
        } else {
            before = probe;
        }
    }
}
