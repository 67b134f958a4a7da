//! What one thread does with a range of soups.

use std::ops::Range;

use super::ledger::Ledger;
use super::quick::Quick;
use super::{Census, LongLived, Soups, oracle};
use crate::error::Result;
use crate::kernel::Vectors;
use crate::universe::Options;

pub(super) struct Worker {
    soups: Soups,
    options: Options,
    ledger: Ledger,
    quick: Option<Quick>,
}

impl Worker {
    pub(super) fn new(soups: Soups, record: Option<LongLived>, options: Options) -> Self {
        let quick = Quick::new(&soups, Vectors::chosen());
        Self { ledger: Ledger::new(soups.clone(), record), quick, soups, options }
    }

    /// After an error the worker is of no more use.
    pub(super) fn count(&mut self, numbers: Range<u64>) -> Result<Census> {
        let settle = |number, settled_by, ledger: &mut Ledger| {
            oracle::count(number, &self.soups.pattern(number)?, settled_by, &self.options, ledger)
        };
        match &mut self.quick {
            Some(quick) => quick.count(numbers.clone(), &mut self.ledger, settle)?,
            None => numbers.clone().try_for_each(|number| settle(number, None, &mut self.ledger))?,
        }
        Ok(self.ledger.take(numbers))
    }
}
