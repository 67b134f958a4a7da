//! The engines. [`Universe`](crate::Universe) chooses among them, and is what most programs want.
//!
//! Three can also be used on their own: [`Sparse`], a hash set of live cells; [`Dense`], a packed
//! board with edges; and [`Window`], which moves a dense board over the infinite plane.

mod choice;
mod dense;
mod hashlife;
mod public;
mod setup;
mod sparse;
mod stepper;
#[cfg(test)]
mod tests;
mod tiles;
mod window;

pub use choice::Engine;
pub use dense::Dense;
pub(crate) use dense::Shape;
pub(crate) use hashlife::HashLife;
use public::{Label, public_engine};
pub(crate) use setup::Setup;
pub use setup::instruction_set;
pub use sparse::Sparse;
pub(crate) use sparse::next_generation;
use stepper::in_strides;
pub(crate) use stepper::{Board, Fingerprinted, Stepper, Wrapper, run_span};
pub(crate) use tiles::Tiles;
pub use window::Window;
