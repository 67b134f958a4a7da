//! The engines. [`Universe`](crate::Universe) chooses among them, and is what most programs want.
//!
//! Every engine computes exactly the same generations. They differ in how they store the cells, and so in
//! what they pay for:
//!
//! | [`Engine`] | Stores | Its time grows with | Runs on |
//! |---|---|---|---|
//! | `Sparse` | A hash set of live cells | The population | Any grid |
//! | `Dense` | Every cell of the board, as one bit | The area of the board | A finite grid |
//! | `Window` | A dense board around the live cells, or else the hash set | The area of the bounding box, or else the population | Any grid |
//! | `Tiles` | A hash map of 48 x 48 tiles | The area that is still changing | The plane |
//! | `HashLife` | A hash-consed quadtree that memoises the future of each node | The number of distinct nodes | The plane |
//! | `Flight` | A record for each ship in free flight, and memoised squares of the other cells | The reactions | The plane |
//!
//! Three can also be used on their own: [`Sparse`], [`Dense`] and [`Window`].

// How the parts fit together:
//
//     sparse ─────────────────────────────┐
//                                         ├──> window
//     kernel::{slab, columns} ──> dense ──┘
//     kernel::tile ─────────────> tiles
//     kernel::leaf ─────────────> hashlife
//     kernel::leaf, objects ────> flight
//
// Each engine is built from a `Tree` and a `Setup`, and implements `Stepper`: it works off a `Countdown` of
// generations until a deadline. It gives its cells back as a `Tree`, which is how a run moves from one engine
// to another. `sparse` is the place to start reading, and the oracle for the tests of the others. Its own
// oracle is `textbook`, which only the tests use.

mod choice;
mod countdown;
mod dense;
mod filter;
mod flight;
mod hashing;
mod hashlife;
mod index;
mod public;
mod setup;
mod sparse;
mod stepper;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(test)]
pub(crate) mod textbook;
mod tiles;
mod window;

pub use choice::Engine;
pub(crate) use countdown::Countdown;
pub use dense::Dense;
pub(crate) use dense::DenseRegion;
pub(crate) use flight::Flight;
pub(crate) use hashlife::HashLife;
use public::{PatternMetadata, public_engine};
pub(crate) use setup::Setup;
pub use setup::instruction_set;
pub use sparse::Sparse;
pub(crate) use stepper::{Board, BoardWrapper, Fingerprinted, Stepper};
pub(crate) use tiles::Tiles;
pub(crate) use window::AREA_PER_LIVE_CELL;
pub use window::Window;
