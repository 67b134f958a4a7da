//! Finds the range of rules in which a pattern evolves the same, by noting each 3 x 3 square of its run.

use super::snapshot::{Snapshot, origin_of};
use crate::count::Count;
use crate::error::Result;
use crate::objects::list_stepper::ListStepper;
use crate::rule::{RuleRange, Table};
use crate::universe::Universe;

/// There is no range if the run has more live cells than this, summed over the generations. It is a judgement
/// that keeps the range from taking far longer than identifying the pattern did.
const MAX_LISTED_CELLS: f64 = (1 << 22) as f64;
/// Nor is there one if any generation has more live cells than this. Two such lists take 2 MiB, which every
/// memory limit allows.
const MAX_POPULATION: usize = 1 << 16;
/// The generations between tests of whether the range is down to one rule. It is a judgement that spares
/// short runs the test.
const CHECK_INTERVAL: u64 = 64;

impl Universe {
    /// The range of rules in which the board evolves the same up to generation `last`. By then it must have
    /// shown every square that it ever will.
    pub(super) fn rule_range_until(&self, last: &Count) -> Result<Option<RuleRange>> {
        let rule = self.rule();
        let generations = last.checked_sub(self.generation()).unwrap_or_default().to_f64();
        // These tests come before the board is exported, which is slow for a large one. Most runs that are too
        // long are known to be from their first population.
        let population = self.population().to_f64();
        let is_too_long = population * generations > MAX_LISTED_CELLS;
        if is_too_long || population > MAX_POPULATION as f64 || !rule.has_range() {
            return Ok(None);
        }
        let board = Snapshot::of(self, 0).relative_to(&origin_of(self));
        if board.require_in_range().is_err() {
            return Ok(None);
        }
        let stepper = ListStepper::new(rule);
        let mut is_used = [false; Table::SQUARES];
        let mut cells = Vec::from_iter(board.pattern.cells()?);
        let mut listed_cells = 0.0;
        for age in 0..generations as u64 {
            self.require_not_cancelled()?;
            // Chaos soon uses every transition, after which nothing can narrow the range.
            if age % CHECK_INTERVAL == CHECK_INTERVAL - 1 && rule.range_agreeing_on(&is_used).is_one_rule() {
                break;
            }
            listed_cells += cells.len() as f64;
            if listed_cells > MAX_LISTED_CELLS || cells.len() > MAX_POPULATION {
                return Ok(None);
            }
            cells = stepper.next_observed(rule.grid(), &cells, false, |square| is_used[square] = true);
        }
        Ok(Some(rule.range_agreeing_on(&is_used)))
    }
}
