//! The proof that a whole board repeats, with its least period and the generation at which it began.
//!
//! **Claim.** If the board at one age is the board at an earlier age, moved, then it repeats in that way for
//! ever, because the rule is deterministic and the same everywhere. On a grid with edges, the move must be
//! one that the grid lets go on. In a B0 rule, the two ages must have the same background.
//!
//! **Search.** As in Brent's cycle detection, the board is saved at age 0 and at each power of two, and every
//! generation is compared with what was saved. Brent keeps only the latest value. Here all are kept, so the
//! cycle is found one period after the first saved board that is in it. A board with period p from age n is
//! thus found by age 2n + p.
//!
//! ```text
//! age     0 1 2   4       8               16
//! saved   * * *   *       *               *
//!                     |-- the cycle begins at 6, with period 11
//!                         |---------------------|  age 19 equals age 8
//!                 |-------|  a binary search between 4 and 8 finds 6
//! ```
//!
//! **Invariants.** Populations and bounding boxes only rule boards out: a repeat is always confirmed cell for
//! cell. No generation is skipped, so the first repeat has the least period.
//!
//! [`giant_steps`](super::giant_steps) searches for the cycles that are too long for single steps.

use super::snapshot::SideRun;
use super::{MAX_AREA_PER_CELL, Motion, Snapshot, first_board_where};
use crate::count::Count;
use crate::error::Result;
use crate::geometry::Rect;
use crate::objects::list_stepper::background_period;
use crate::objects::topology::{can_travel, displacement, is_torus};
use crate::pattern::Pattern;
use crate::rule::Cell;
use crate::universe::Universe;

/// Comparing a live cell on a torus, where many moves must be tried, is estimated to cost as much as stepping
/// this many.
const TORUS_COMPARISON_EFFORT: f64 = 30.0;
/// Stepping this much of a finite board's area is estimated to cost as much as stepping one live cell.
const AREA_PER_EFFORT: f64 = 256.0;

/// A cycle that a run has entered. An empty board counts as one.
pub(super) struct Cycle {
    /// A board in the cycle.
    pub(super) board: Snapshot,
    pub(super) motion: Motion,
    /// A board of the same run, no later than the first of the cycle.
    pub(super) not_before: Snapshot,
}

impl Cycle {
    /// Finds the first board of the cycle.
    pub(super) fn first_board(self, life: &Universe) -> Result<Snapshot> {
        let dies = self.board.pattern.is_empty();
        let is_in_cycle = |board: &Snapshot| {
            if dies {
                return Ok(board.pattern.is_empty());
            }
            let one_period_later = board.later(board.age + self.motion.period, life)?;
            Ok(motion_between(board, &one_period_later) == Some(self.motion))
        };
        if self.not_before.age == self.board.age || is_in_cycle(&self.not_before)? {
            return Ok(self.not_before);
        }
        first_board_where(self.not_before, self.board.age, life, is_in_cycle)
    }
}

/// A search for a cycle in single steps.
pub(super) struct CycleSearch {
    pub(super) run: SideRun,
    /// The population of the run's current generation.
    pub(super) population: Count,
    /// An estimate of the work so far, in live cells stepped.
    pub(super) effort: f64,
    saved: Vec<SavedGeneration>,
}

/// An earlier board, with the measures that are compared before its cells are.
struct SavedGeneration {
    snapshot: Snapshot,
    population: Count,
    box_size: (Count, Count),
}

impl CycleSearch {
    pub(super) fn new(life: &Universe) -> Self {
        Self { run: SideRun::copy_of(life), population: life.population(), effort: 0.0, saved: Vec::new() }
    }

    /// The cycle that the current generation closes, if it is empty or repeats a saved board.
    pub(super) fn cycle(&mut self) -> Option<Cycle> {
        if self.population == 0 {
            let board = self.run.snapshot();
            return Some(Cycle { board, motion: Motion::REST, not_before: self.run.snapshot() });
        }
        let mut current_size = None;
        for (i, saved) in self.saved.iter().enumerate() {
            if saved.population != self.population {
                continue;
            }
            // On a torus the bounding box rules nothing out, as it changes when a ship crosses an edge.
            if is_torus(self.run.life.rule().grid()) {
                self.effort += TORUS_COMPARISON_EFFORT * self.population.to_f64();
            } else if *current_size.get_or_insert_with(|| box_size(self.run.life.bounds())) != saved.box_size
            {
                continue;
            }
            if let Some(motion) = motion_between(&saved.snapshot, &self.run.snapshot()) {
                // Had the previous saved board been in the cycle, it would have been repeated first.
                let not_before = self.saved[i.saturating_sub(1)].snapshot.clone();
                return Some(Cycle { board: saved.snapshot.clone(), motion, not_before });
            }
        }
        None
    }

    /// Advances one generation, after saving the board if its age is 0 or a power of two.
    pub(super) fn step(&mut self) -> Result<()> {
        let SideRun { life, age } = &self.run;
        let population = self.population.to_f64();
        let area = life.rule().grid().rect().map_or(0.0, |rect| rect.area().to_f64());
        let stepped_area = area.min(MAX_AREA_PER_CELL * population);
        self.effort += population + stepped_area / AREA_PER_EFFORT;
        if *age == 0 || age.is_power_of_two() {
            self.saved.push(SavedGeneration {
                population: self.population.clone(),
                box_size: box_size(life.bounds()),
                snapshot: self.run.snapshot(),
            });
        }
        self.population = self.run.advance_to(age + 1)?.life.population();
        Ok(())
    }

    /// The board's period, if a cycle is found within `generations`.
    pub(super) fn period_within(self, generations: u64) -> Result<Option<u64>> {
        let cycle = self.cycle_while(|search| search.run.age < generations)?;
        Ok(cycle.map(|cycle| cycle.motion.period))
    }

    /// Takes steps until a cycle closes, for as long as `goes_on` holds.
    fn cycle_while(mut self, goes_on: impl Fn(&Self) -> bool) -> Result<Option<Cycle>> {
        while goes_on(&self) {
            self.step()?;
            if let Some(cycle) = self.cycle() {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }
}

impl Universe {
    /// The least period after which the present board comes back, at most moved. Gives `None` if that takes
    /// more than `generations`, or the population passes `max_population` first.
    pub(crate) fn own_period(&self, generations: u64, max_population: &Count) -> Result<Option<u64>> {
        let goes_on =
            |search: &CycleSearch| search.run.age < generations && search.population <= *max_population;
        let cycle = CycleSearch::new(self).cycle_while(goes_on)?;
        Ok(cycle.filter(|cycle| cycle.board.age == 0).map(|cycle| cycle.motion.period))
    }
}

fn box_size(bounds: Option<Rect>) -> (Count, Count) {
    bounds.map(|bounds| (bounds.width, bounds.height)).unwrap_or_default()
}

/// The motion that takes `before` to `after`, if `after` is the same board, at most moved.
pub(super) fn motion_between(before: &Snapshot, after: &Snapshot) -> Option<Motion> {
    let period = after.age - before.age;
    if !period.is_multiple_of(background_period(before.pattern.rule())) {
        return None;
    }
    let (dx, dy) = shift_between(&before.pattern, &after.pattern, period)?;
    Some(Motion { period, dx, dy })
}

fn shift_between(before: &Pattern, after: &Pattern, generations: u64) -> Option<Cell> {
    let grid = before.rule().grid();
    if is_torus(grid) {
        if before == after {
            return Some((0, 0));
        }
        let cells = |pattern: &Pattern| pattern.cells().ok().map(Vec::from_iter);
        return displacement(grid, &cells(before)?, &cells(after)?, generations);
    }
    let (dx, dy) = (&after.bounds()?.corner() - &before.bounds()?.corner()).to_i64()?;
    (can_travel(grid, (dx, dy)) && before.shift(dx, dy) == *after).then_some((dx, dy))
}

/// The outcome of [`test_period`].
#[expect(clippy::large_enum_variant, reason = "the caller takes it apart at once")]
pub(super) enum PeriodTest {
    /// The board repeats with this motion, whose period is the least.
    Repeats(Motion),
    /// The board does not repeat, and becomes this one after the period.
    Becomes(Snapshot),
}

/// Tests whether `board` repeats after `period` generations.
pub(super) fn test_period(board: &Snapshot, period: u64, life: &Universe) -> Result<PeriodTest> {
    // The divisors lie on the way to the whole period, so one run tests them all.
    let mut run = board.run(life);
    if let Some(motion) = shorter_period(board, period, &mut run)? {
        return Ok(PeriodTest::Repeats(least_motion(board, motion, life)?));
    }
    let later = run.advance_to(board.age + period)?.snapshot();
    Ok(match motion_between(board, &later) {
        Some(motion) => PeriodTest::Repeats(motion),
        None => PeriodTest::Becomes(later),
    })
}

/// Reduces `motion`, with which `board` is known to repeat, to the least period.
pub(super) fn least_motion(board: &Snapshot, mut motion: Motion, life: &Universe) -> Result<Motion> {
    while let Some(shorter) = shorter_period(board, motion.period, &mut board.run(life))? {
        motion = shorter;
    }
    Ok(motion)
}

/// Looks for a proper divisor of `period` after which `board` repeats. `run` must start at `board`.
///
/// Every proper divisor divides `period / prime` for some prime, so only those need a test.
fn shorter_period(board: &Snapshot, period: u64, run: &mut SideRun) -> Result<Option<Motion>> {
    // The largest prime comes first, so that the run only goes forwards.
    for prime in prime_factors(period, &run.life)?.into_iter().rev() {
        let later = run.advance_to(board.age + period / prime)?.snapshot();
        if let Some(motion) = motion_between(board, &later) {
            return Ok(Some(motion));
        }
    }
    Ok(None)
}

/// The distinct prime factors of `number` in rising order, by trial division.
fn prime_factors(mut number: u64, life: &Universe) -> Result<Vec<u64>> {
    let mut primes = Vec::new();
    let mut divisor = 2;
    while divisor <= number / divisor {
        life.require_not_cancelled()?;
        if number.is_multiple_of(divisor) {
            primes.push(divisor);
        }
        while number.is_multiple_of(divisor) {
            number /= divisor;
        }
        // After 2, only odd numbers are tried.
        divisor += 1 + divisor % 2;
    }
    if number > 1 {
        primes.push(number);
    }
    Ok(primes)
}
