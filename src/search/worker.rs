//! One thread of a search. It counts each soup by the shortcuts if it can, and with `settle` otherwise.

use std::ops::Range;

use super::counts::WorkerCounts;
use super::quick::QuickCounter;
use super::{Census, LongLived, Soups, fallback};
use crate::error::Result;
use crate::kernel::InstructionSet;
use crate::universe::MemoryShares;

/// The state that a thread keeps from one batch of soups to the next.
pub(super) struct SearchWorker<'a> {
    soups: Soups,
    memory: &'a MemoryShares,
    counts: WorkerCounts,
    /// `None` if the shortcuts do not apply to these soups at all.
    quick: Option<QuickCounter>,
}

impl<'a> SearchWorker<'a> {
    /// `record` is the longest-lived soup of the census that the search adds to.
    pub(super) fn new(soups: Soups, record: Option<LongLived>, memory: &'a MemoryShares) -> Self {
        let quick = QuickCounter::new(&soups, InstructionSet::chosen(), memory.cache_bytes);
        Self { counts: WorkerCounts::new(soups.clone(), record), quick, soups, memory }
    }

    /// Returns the census of the soups `numbers`. An error leaves a part of them counted, so the worker must
    /// not be used again.
    pub(super) fn count(&mut self, numbers: Range<u64>) -> Result<Census> {
        let settle = |number, settled_by, counts: &mut WorkerCounts| {
            let soup = self.soups.pattern(number)?;
            self.memory.run(|options| fallback::count(number, &soup, settled_by, options, counts))
        };
        match &mut self.quick {
            Some(quick) => quick.count(numbers.clone(), &mut self.counts, settle)?,
            None => numbers.clone().try_for_each(|number| settle(number, None, &mut self.counts))?,
        }
        Ok(self.counts.take_census(numbers))
    }
}
