//! The answers of `settle` and `fate`.

use std::fmt;

use crate::analysis::growth::{Emitter, Trend};
use crate::count::Count;
use crate::objects::CensusEntry;
use crate::pattern::Pattern;
#[cfg(doc)]
use crate::{Universe, limits};

/// The answer of [`Universe::settle`].
///
/// Two are equal if their lifespans, populations and censuses are, wherever the ash lies.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Settlement {
    /// The first generation from which the board is only still lifes, oscillators and spaceships that
    /// never interact again.
    pub lifespan: Count,
    /// The population of that generation.
    pub population: Count,
    /// The objects, commonest first.
    pub census: Vec<CensusEntry>,
    /// That generation without its spaceships.
    pub ash: Pattern,
}

impl PartialEq for Settlement {
    fn eq(&self, other: &Self) -> bool {
        (&self.lifespan, &self.population, &self.census)
            == (&other.lifespan, &other.population, &other.census)
    }
}

/// The answer of [`Universe::fate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "there is one for each run, and a box would be in the way")]
pub enum Fate {
    /// It settled.
    Settled(Settlement),
    /// It never will, or had not when the run ended.
    Unsettled(Unsettled),
}

/// What is known of a board that did not settle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsettled {
    /// What stood in the way.
    pub obstacle: Obstacle,
    /// The guns, rakes and puffers, if they are the obstacle.
    pub emitters: Vec<Emitter>,
    /// How the population was seen to grow, if it did and no emitters account for that.
    pub trend: Option<Trend>,
    /// Beside emitters, all that is there but them and their regular output. Beside a trend, the
    /// objects that were there when the run ended. Otherwise it is empty.
    pub census: Vec<CensusEntry>,
}

/// Why a board is [`Unsettled`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// It grows for ever, which was confirmed cell for cell.
    Growth,
    /// The limit came first. A higher one goes further.
    Limit,
    /// It has more than [`SURVEYED_CELLS`](limits::SURVEYED_CELLS) live cells.
    Population,
    /// It may still change after 2^60 generations, which is as far as a census goes.
    Distance,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Growth => "growth",
            Self::Limit => "limit",
            Self::Population => "population",
            Self::Distance => "distance",
        })
    }
}
