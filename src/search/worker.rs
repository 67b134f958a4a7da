//! One thread of a search: it settles soups, and counts what they leave.

use std::fmt::Write;
use std::ops::Range;

use super::codes::{codes_of, may_earn_code};
use super::counts::WorkerCounts;

use super::{Census, LongLived, Soups};
use crate::analysis::{EndedRun, FastPath, HeadStart, SettleLimit, SoupCensus};
use crate::error::Result;
use crate::kernel::InstructionSet;
use crate::kernel::soup::{Area, SoupBoard};
use crate::objects::orbit::population_range;
use crate::universe::{MemoryShares, Universe};

/// The state that a thread keeps from one batch of soups to the next.
pub(super) struct SearchWorker<'a> {
    soups: Soups,
    limit: SettleLimit,
    memory: &'a MemoryShares,
    counts: WorkerCounts,
    fast: Option<FastPath>,
}

impl<'a> SearchWorker<'a> {
    /// `record` is the longest-lived soup of the census that the search adds to.
    pub(super) fn new(soups: Soups, record: Option<LongLived>, memory: &'a MemoryShares) -> Self {
        let limit = SettleLimit::for_soup(soups.rule().grid(), soups.max_generations, soups.max_population);
        Self { counts: WorkerCounts::new(soups.clone(), record), fast: None, soups, limit, memory }
    }

    /// Returns the census of the soups `numbers`. An error leaves a part of them counted, so the worker must
    /// not be used again.
    pub(super) fn count(&mut self, numbers: Range<u64>) -> Result<Census> {
        let rule = self.soups.rule();
        let bounds = self.soups.symmetry().bounds();
        let instruction_set = InstructionSet::chosen();
        if FastPath::takes(rule, bounds.width() as u64, bounds.height() as u64, instruction_set) {
            let mut fast = match self.fast.take() {
                Some(fast) => fast,
                None => FastPath::new(rule, instruction_set, self.memory.cache_bytes)?,
            };
            let soups = self.soups.clone();
            let mut seed = String::new();
            let draw = |&number: &u64, board: &mut SoupBoard| draw(&soups, number, &mut seed, board);
            fast.run(numbers.clone(), self.limit, draw, |number, ended| self.count_ended(number, ended))?;
            self.fast = Some(fast);
        } else {
            numbers.clone().try_for_each(|number| self.count_exactly(number, None))?;
        }
        Ok(self.counts.take_census(numbers))
    }

    /// Counts a soup that the fast path has finished with. Nearly all need only their objects. Only a record
    /// or a code for the whole soup needs the exact lifespan.
    fn count_ended(&mut self, number: u64, ended: EndedRun) -> Result<()> {
        if let Some((objects, max_lifespan)) = ended.objects()
            && !self.counts.could_be_record(max_lifespan)
            && !may_earn_code(max_lifespan, *population_range(objects).end())
        {
            for object in objects {
                self.counts.add(&object.orbit.apgcode, number, 1);
            }
            return Ok(());
        }
        self.count_exactly(number, Some(&ended.head_start()))
    }

    /// Settles a soup in a universe of its own, and counts it.
    fn count_exactly(&mut self, number: u64, head_start: Option<&HeadStart>) -> Result<()> {
        let soup = self.soups.pattern(number)?;
        self.memory.run(|options| {
            let census =
                Universe::with_options(soup.clone(), options.clone())?.soup_census(self.limit, head_start)?;
            let codes = match census {
                SoupCensus::Settled(ash, history) => {
                    self.counts.note_lifespan(number, ash.lifespan.to_u64().unwrap_or(u64::MAX));
                    codes_of(&ash, &history, options)?
                }
                SoupCensus::Growing(codes) => codes,
                SoupCensus::Unfinished => {
                    self.counts.add_unfinished(number);
                    Vec::new()
                }
            };
            for (code, count) in codes {
                self.counts.add(&code, number, count);
            }
            Ok(())
        })
    }
}

/// Draws soup `number` in the middle of a board, and returns its area. `seed` is scratch space.
fn draw(soups: &Soups, number: u64, seed: &mut String, board: &mut SoupBoard) -> Area {
    seed.clear();
    write!(seed, "{}{number}", soups.root()).expect("a string takes any text");
    let bounds = soups.symmetry().bounds();
    let area = board.middle(bounds.width(), bounds.height());
    soups.symmetry().draw(seed, soups.is_flipped, |segment| {
        let x = area.left + segment.x - bounds.left;
        let y = area.top + segment.y - bounds.top;
        board.set_row((x, y), segment.cells.into(), true);
    });
    area
}
