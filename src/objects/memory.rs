//! The share of a job's memory that lists of cells and objects may take.

use crate::error::Result;
use crate::system::{Control, Reservation};

/// An estimate of what a live cell needs while a board is separated: three lists of cells, their parts, and
/// room to grow.
pub(crate) const BYTES_PER_CELL: f64 = 96.0;

/// The bytes that a census may take. That is half of what the memory limit leaves, as the runs that confirm
/// the census need the rest.
pub(crate) fn room(control: &Control) -> f64 {
    control.budget().left() / 2.0
}

/// Fails unless `bytes` fit in the [`room`] for a census.
pub(crate) fn require_room(control: &Control, bytes: f64) -> Result<()> {
    control.budget().require_more(2.0 * bytes, "the census")
}

/// As [`require_room`], and counts the bytes against the memory limit for as long as the result lives.
pub(crate) fn reserve_room(control: &Control, bytes: f64) -> Result<Reservation> {
    require_room(control, bytes)?;
    Ok(control.reserve(bytes))
}
