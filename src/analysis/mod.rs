//! The questions that people run Life for: what is it, when does it settle, and what is left.
//!
//! They are asked of a universe: [`Universe::identify`], [`Universe::settle`], [`Universe::fate`] and
//! [`Universe::series`]. [`Pattern::apgcode`] and [`Pattern::objects`] need none.

// A map of the files. Cheap signs, such as a periodic population, only suggest an answer. Each answer is then
// confirmed cell for cell, and the file that does so opens with the argument.
//
// The questions
//   identify        What is this pattern?
//   stated_period   The same, when the user gives the period
//   settle/         When does it settle, and what is left?
//   objects         What is its apgcode, and what are its parts?
//   each            Any of these, for many patterns at once
//   series          How do its population and bounds change?
//
// The whole board repeats
//   cycle           Brent's cycle detection, in single steps
//   giant_steps     Baby-step giant-step, for long periods
//
// The board grows for ever
//   growth/         Guns, rakes and puffers
//
// Foundations, besides `crate::objects`
//   snapshot        Boards at earlier ages, and runs from them
//   statistics      The figures of a periodic pattern
//   rule_range      The rules in which a pattern evolves the same

mod cycle;
mod each;
mod giant_steps;
mod growth;
mod identify;
mod objects;
mod rule_range;
mod series;
mod settle;
mod snapshot;
mod stated_period;
mod statistics;

pub use each::{map_each, settle_each};
pub use growth::{Emitter, Trend};
pub use identify::Identity;
pub use series::{Sample, Series};
pub(crate) use settle::{
    DEFAULT_GENERATIONS, DEFAULT_POPULATION, EndedRun, FastPath, HeadStart, SettleLimit, SoupCensus,
};
pub use settle::{Fate, Obstacle, Settlement, Unsettled};
pub use statistics::Figures;

pub(crate) use crate::format::catalogue::name_of;
pub use crate::objects::{CensusEntry, Kind, Motion};
#[cfg(doc)]
use crate::pattern::Pattern;
pub use crate::rule::RuleRange;
pub use crate::system::Each;
pub use crate::universe::MemoryShares;
#[cfg(doc)]
use crate::universe::Universe;
use snapshot::{Snapshot, first_board_where};

/// A nearly empty finite board costs what its live cells do, not what its area does. So estimates of work
/// count at most this much area for each live cell, which is a judgement.
const MAX_AREA_PER_CELL: f64 = 4096.0;
