//! What one thread does with a range of soups.

use std::ops::Range;

use super::allowance::Allowance;
use super::ledger::Ledger;
use super::quick::Quick;
use super::{Census, LongLived, Soups, oracle};
use crate::error::Result;
use crate::kernel::Vectors;

pub(super) struct Worker<'a> {
    soups: Soups,
    allowance: &'a Allowance,
    ledger: Ledger,
    quick: Option<Quick>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(soups: Soups, record: Option<LongLived>, allowance: &'a Allowance) -> Self {
        let quick = Quick::new(&soups, Vectors::chosen(), allowance.cache_bytes);
        Self { ledger: Ledger::new(soups.clone(), record), quick, soups, allowance }
    }

    /// After an error the worker is of no more use.
    pub(super) fn count(&mut self, numbers: Range<u64>) -> Result<Census> {
        let settle = |number, settled_by, ledger: &mut Ledger| {
            let soup = self.soups.pattern(number)?;
            self.allowance.run(|options| oracle::count(number, &soup, settled_by, options, ledger))
        };
        match &mut self.quick {
            Some(quick) => quick.count(numbers.clone(), &mut self.ledger, settle)?,
            None => numbers.clone().try_for_each(|number| settle(number, None, &mut self.ledger))?,
        }
        Ok(self.ledger.take(numbers))
    }
}
