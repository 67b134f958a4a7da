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
//   settle          When does it settle, and what is left?
//   objects         What is its apgcode, and what are its parts?
//   soup            What does a soup search count for it?
//   series          How do its population and bounds change?
//
// The whole board repeats
//   cycle           Brent's cycle detection, in single steps
//   giant_steps     Baby-step giant-step, for long periods
//
// The board has settled into objects
//   settler/        The run, and when it attempts each proof
//   object_model    The proof as a whole
//   separate        Parts are independent
//   signal_paths    Parts that pass a signal along are one object
//   orbit           A part is periodic
//   hull            Two moving objects never meet
//   collisions      The same for many objects at once
//   lifespan        The generation at which the board settled
//
// The board grows for ever
//   growth/         Guns, rakes and puffers
//   parts           The objects on a board that is still active
//
// Describing what was found
//   motion, code, statistics, census
//
// Foundations
//   snapshot        Boards at earlier ages, and runs from them
//   cell_list       Live cells as a sorted list
//   list_stepper    Stepping such a list
//   topology        Tori and the other bounded grids
//   symmetry        Rotations and reflections

mod cell_list;
mod census;
mod code;
mod collisions;
mod cycle;
mod giant_steps;
mod growth;
mod hull;
mod identify;
mod lifespan;
mod list_stepper;
mod motion;
mod object_model;
mod objects;
mod orbit;
mod parts;
mod separate;
mod series;
mod settle;
mod settler;
mod signal_paths;
mod snapshot;
mod soup;
mod stated_period;
mod statistics;
mod symmetry;
mod topology;

pub use census::CensusEntry;
pub use growth::{Emitter, Trend};
pub use identify::{Identity, Kind};
pub use motion::Motion;
pub use series::{Sample, Series};
pub use settle::{Fate, Obstacle, Settlement, Unsettled};
pub(crate) use soup::{SoupCensus, apgcodes_of_parts};
pub use statistics::Figures;

use crate::error::Result;
pub(crate) use crate::format::catalogue::name_of;
#[cfg(doc)]
use crate::pattern::Pattern;
use crate::system::Reservation;
use crate::universe::Universe;
use snapshot::{Snapshot, first_board_where};

/// An estimate of what a live cell needs while a board is separated: three lists of cells, their parts, and
/// room to grow.
const BYTES_PER_CELL: f64 = 96.0;

/// A nearly empty finite board costs what its live cells do, not what its area does. So estimates of work
/// count at most this much area for each live cell, which is a judgement.
const MAX_AREA_PER_CELL: f64 = 4096.0;

/// The bytes that a census may take. That is half of what the memory limit leaves, as the runs that confirm
/// the census need the rest.
fn room(life: &Universe) -> f64 {
    life.control().budget().left() / 2.0
}

/// Fails unless `bytes` fit in the [`room`] for a census.
fn require_room(life: &Universe, bytes: f64) -> Result<()> {
    life.control().budget().require_more(2.0 * bytes, "the census")
}

/// As [`require_room`], and counts the bytes against the memory limit for as long as the result lives.
fn reserve_room(life: &Universe, bytes: f64) -> Result<Reservation> {
    require_room(life, bytes)?;
    Ok(life.control().reserve(bytes))
}
