//! A branch-free filter for the items of a batch.
//!
//! An outcome such as whether a look-up misses is too irregular for the processor to predict. So the batch is
//! first reduced, without a branch, to the positions of its misses, and those are then handled in a loop of
//! their own.

/// A reusable buffer for the positions that pass a filter.
#[derive(Default)]
pub(super) struct PositionFilter(Vec<u32>);

impl PositionFilter {
    /// The positions at which `are_wanted` yields true.
    #[inline(always)]
    pub(super) fn positions(&mut self, are_wanted: impl ExactSizeIterator<Item = bool>) -> &[u32] {
        self.0.resize(self.0.len().max(are_wanted.len()), 0);
        let positions = &mut self.0[..];
        let mut count = 0;
        for (i, is_wanted) in are_wanted.enumerate() {
            // Every position is written, and one that is not wanted is overwritten by the next.
            positions[count] = i as u32;
            count += usize::from(is_wanted);
        }
        &positions[..count]
    }
}
