//! The memory that a picture takes.

use crate::error::{Error, ErrorKind, Result};
use crate::pattern::Pattern;
use crate::system::{Budget, Control};

/// The memory limit, in bytes.
pub(super) fn memory_for(control: &Control) -> usize {
    Budget::new(control.memory).left() as usize
}

/// Fails unless `bytes` fit beside the pattern that is drawn.
pub(super) fn require_memory(control: &Control, bytes: usize, pattern: &Pattern) -> Result<()> {
    control.budget().minus(pattern.tree.bytes()).require(bytes as f64, "the picture")
}

/// Allocates a buffer of zeros. It fails instead of aborting, since the system may have less than the limit
/// allows.
pub(super) fn zeroed_buffer(bytes: usize) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    let refusal = |_| Error::new(ErrorKind::OutOfMemory, "the system has no memory for the picture");
    buffer.try_reserve_exact(bytes).map_err(refusal)?;
    buffer.resize(bytes, 0);
    Ok(buffer)
}
