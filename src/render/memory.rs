//! The memory that a picture takes.

use crate::error::Result;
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
