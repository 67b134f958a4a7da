//! Still lifes, oscillators and spaceships as lists of cells: what they are, where they go, and whether they
//! meet. The analyses, the soup search, `find`, the pictures and the flight engine ask these
//! questions here.
//!
//! Nothing here runs an engine. The cells are few, so they are stepped as lists.

// A map of the files. Each file that proves something opens with the argument.
//
// One object
//   orbit           A part of a board is periodic
//   motion, kind    How it repeats
//   code            Its apgcode
//   numbering       A ship's lane and timing, as users see them
//
// Several objects
//   separate        Parts of a board are independent
//   signal_paths    Parts that pass a signal along are one object
//   parts           The objects among such parts
//   hull            Two moving objects never meet
//   collisions      The same for many objects at once
//   interaction     Whether parts affect one another, cell for cell
//   impacts         Every way in which a ship can hit a target
//   object_model    A whole board is objects that never interact again
//   disturbance     Since when that has been so
//   census          Counting them
//
// Small ships in free flight
//   ship            A ship as a record, with its lane and timing
//   ship_contact    When two of them first come within reach
//   ship_catalogue  Learning a rule's ships, and recognising them
//   ship_search     Taking a board apart into ships and the rest
//   ship_sample     How much of a board is ships
//
// Foundations
//   cell_list       Live cells as a sorted list
//   list_stepper    Stepping such a list
//   topology        Tori and the other bounded grids
//   symmetry        Rotations and reflections
//   memory          What all this may take

pub(crate) mod cell_list;
pub(crate) mod census;
pub(crate) mod code;
pub(crate) mod collisions;
pub(crate) mod disturbance;
pub(crate) mod hull;
pub(crate) mod impacts;
pub(crate) mod interaction;
mod kind;
pub(crate) mod list_stepper;
pub(crate) mod memory;
mod motion;
pub(crate) mod numbering;
pub(crate) mod object_model;
pub(crate) mod orbit;
pub(crate) mod parts;
pub(crate) mod separate;
pub(crate) mod ship;
pub(crate) mod ship_catalogue;
pub(crate) mod ship_contact;
pub(crate) mod ship_sample;
pub(crate) mod ship_search;
mod signal_paths;
pub(crate) mod symmetry;
pub(crate) mod topology;

pub use census::CensusEntry;
pub use kind::Kind;
pub use motion::Motion;
