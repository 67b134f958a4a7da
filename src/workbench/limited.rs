//! Combining, turning and cropping patterns, within a memory limit and until a cancel token is set.

use std::cell::LazyCell;

use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::tree::{Meter, Operation};
use crate::pattern::{Orientation, Pattern};
use crate::system::Control;
use crate::universe::Options;

impl Pattern {
    /// As [`union`](Self::union) and the other set operations, within the memory limit of `options` and until
    /// its token is set. The limit covers both patterns and the result.
    ///
    /// ```
    /// use lifeplane::{ErrorKind, Operation, Options, Pattern};
    ///
    /// let a = Pattern::soup(4000, 4000, 0.5, 1)?;
    /// let b = Pattern::soup(4000, 4000, 0.5, 2)?;
    /// assert_eq!(a.try_combine(Operation::Xor, &b, &Options::new())?, &a ^ &b);
    /// let refusal = a.try_combine(Operation::Xor, &b, &Options::new().memory(8 << 20)).unwrap_err();
    /// assert_eq!(refusal.kind(), ErrorKind::OutOfMemory);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it is cancelled, or the result does not fit.
    pub fn try_combine(&self, operation: Operation, other: &Pattern, options: &Options) -> Result<Self> {
        let combine = |meter: &mut Meter| self.with_tree(self.tree.combined(operation, &other.tree, meter));
        run_metered(&options.control.for_new_job(), || self.tree.bytes() + other.tree.bytes(), combine)
    }

    /// As [`orient`](Self::orient), within limits as for [`try_combine`](Self::try_combine).
    ///
    /// # Errors
    /// If it is cancelled, or the result does not fit.
    pub fn try_orient(&self, orientation: Orientation, options: &Options) -> Result<Self> {
        run_metered(
            &options.control.for_new_job(),
            || self.tree.bytes(),
            |meter| self.oriented_metered(orientation, meter),
        )
    }

    /// As [`crop`](Self::crop), within limits as for [`try_combine`](Self::try_combine).
    ///
    /// # Errors
    /// If it is cancelled, or the result does not fit.
    pub fn try_crop(&self, rect: &Rect, options: &Options) -> Result<Self> {
        run_metered(
            &options.control.for_new_job(),
            || self.tree.bytes(),
            |meter| self.with_tree(self.tree.cropped_metered(rect, meter)),
        )
    }
}

/// Runs an operation on trees, stopping it if it passes the memory limit or is cancelled.
///
/// `held` gives the bytes in use that no reservation counts. Counting them walks whole trees, so it is
/// called only if the operation grows large enough to ask for permission.
pub(super) fn run_metered<T>(
    control: &Control,
    held: impl FnOnce() -> f64,
    operation: impl FnOnce(&mut Meter) -> T,
) -> Result<T> {
    let budget = LazyCell::new(|| control.budget().minus(held()));
    let permission = |bytes: f64| {
        control.require_not_cancelled()?;
        budget.require_more(bytes, "the result")
    };
    Meter::run(&permission, operation)
}
