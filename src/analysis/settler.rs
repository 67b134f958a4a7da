//! Runs a board until a [`Survey`] proves that it has settled.
//!
//! The run stops at growing intervals. Watching is far slower than running, so a survey is taken only
//! on a hint: a periodic population, or a repeat of the whole board. A board that gives no hint and is
//! not plainly growing gets a short survey now and then regardless.

use num_integer::Integer;

use super::Snapshot;
use super::lifespan::lifespan;
use super::survey::{Orbits, Outlook, Survey};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::universe::Universe;

/// The default limit on the plane, in generations during which something may happen.
const DEFAULT_GENERATIONS: u64 = 1_000_000;
/// By default a run also ends above this population, or four times the first if that is more.
const DEFAULT_POPULATION: f64 = 150_000.0;
/// The default limit on a finite board, in cell updates.
const DEFAULT_UPDATES: f64 = 2e12;
/// A whole board's period is watched only if its cells in all phases are at most this many times the limit.
const WATCHED_CELLS_PER_GENERATION: f64 = 16.0;
/// Ages and distances stay below this, so that sums of them fit in `i64`.
const HORIZON: u64 = 1 << 60;
/// Snapshots kept for finding the lifespan, besides the first.
const HISTORY: usize = 16;

pub(super) struct Settler<'a> {
    life: &'a mut Universe,
    /// Snapshots are taken relative to this, so that a pattern far from (0, 0) fits in `i64`.
    pub(super) origin: Point,
    age: u64,
    /// The age at which to give up. By default it moves on while ships only cruise.
    limit: u64,
    is_default_limit: bool,
    first_population: f64,
    history: Vec<Snapshot>,
    orbits: Orbits,
    /// The age at the start, or when ships last stopped cruising. Intervals grow from there.
    stirred_at: u64,
    next_search: u64,
    /// Surveys in a row that found a part that did not repeat.
    failures: u32,
}

impl<'a> Settler<'a> {
    pub(super) fn new(life: &'a mut Universe, limit: Option<u64>) -> Self {
        let (grid, first_population) = (life.rule().grid(), life.population().to_f64());
        // A nearly empty board costs what its cells do, not what its area does.
        let updates = grid.rect().map(|rect| rect.area().to_f64().min(4096.0 * first_population));
        let on_board = updates.map(|updates| ((DEFAULT_UPDATES / updates) as u64).clamp(1 << 15, 1 << 24));
        Self {
            origin: life.bounds().filter(|_| !grid.is_bounded()).unwrap_or_default().corner(),
            age: 0,
            limit: limit.or(on_board).unwrap_or(DEFAULT_GENERATIONS).min(HORIZON),
            is_default_limit: limit.is_none(),
            first_population,
            history: Vec::new(),
            orbits: Orbits::new(),
            stirred_at: 0,
            next_search: 1 << 12,
            failures: 0,
            life,
        }
    }

    fn advance_to(&mut self, age: u64) -> Result<()> {
        let generations = age.min(self.limit).saturating_sub(self.age);
        self.age += generations;
        self.life.advance(generations)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            age: self.age,
            pattern: self.life.to_pattern().shifted_by(&(&Point::default() - &self.origin)),
        }
    }

    /// The survey that proves the board settled, and the board at its lifespan.
    pub(super) fn run(&mut self) -> Result<Option<(Survey, Snapshot)>> {
        loop {
            let start = self.snapshot();
            require_within_reach(&start)?;
            if self.history.len() > HISTORY {
                self.history.remove(1);
            }
            self.history.push(start.clone());
            let population = start.pattern.population().to_f64();
            let is_last = self.age >= self.limit || self.has_outgrown(population);
            let mut next = self.age + ((self.age - self.stirred_at) / 4).max(64);

            let watch =
                self.watch_time(population, is_last)?.filter(|_| population <= limits::SURVEYED_CELLS as f64);
            let survey =
                watch.map(|watch| Survey::take(&start, watch, &mut self.orbits, self.life)).transpose()?;
            self.failures = if matches!(survey, Some(None)) { self.failures + 1 } else { 0 };
            match survey.flatten().map(|survey| (survey.outlook(), survey)) {
                Some((Outlook::QuietUntil(age), _)) if age > next && age < HORIZON => {
                    self.limit =
                        (self.limit + if self.is_default_limit { age - next } else { 0 }).min(HORIZON);
                    (next, self.stirred_at) = (age, age.min(self.limit));
                }
                Some((outlook, survey)) if self.is_clear(outlook, &survey)? => {
                    let first = lifespan(&survey, &self.history, self.life)?;
                    // Objects that parted while they were watched count as one, so look again.
                    if first.age <= start.age {
                        return Ok(Some((survey, first)));
                    }
                }
                _ => {}
            }
            if is_last {
                return Ok(None);
            }
            self.advance_to(next)?;
        }
    }

    /// For how many generations to watch the latest snapshot, if it is worth a survey.
    fn watch_time(&mut self, population: f64, is_last: bool) -> Result<Option<u64>> {
        let (busy, is_growing) = (self.age - self.stirred_at, self.is_growing());
        let budget = 16_384.0 + 2.0 * busy as f64 + 256.0 * self.first_population.min(4096.0);
        let affordable = (budget / population.max(1.0)) as u64;
        let steps =
            if is_growing { 32 } else { (32 + busy / 32).min((2e7 / population) as u64).clamp(32, 1 << 12) };
        if let Some(period) = self.population_period(steps)? {
            return Ok(Some((2 * period.lcm(&4)).max((8u64 << self.failures.min(20)).min(affordable))));
        }
        if is_growing || self.age < self.next_search && !is_last {
            return Ok(None);
        }
        self.next_search = 4 * self.age;
        if self.stays_in_place() {
            let longest = (WATCHED_CELLS_PER_GENERATION * self.limit as f64 / population) as u64;
            if let Some(motion) = self.life.identify(Some(longest.min(busy)))?.motion {
                return Ok(Some(2 * motion.period));
            }
        }
        Ok(Some(affordable.min(64 + busy / 8)).filter(|&watch| watch >= 16))
    }

    /// Whether the population has risen at each of the last few stops, as a gun's does.
    fn is_growing(&self) -> bool {
        let recent = self.history.last_chunk::<5>();
        recent.is_some_and(|recent| {
            recent.iter().map(|board| board.pattern.population()).is_sorted_by(|a, b| a < b)
        })
    }

    /// Whether the cells on the plane have hardly spread since the stop before.
    fn stays_in_place(&self) -> bool {
        let girth = |board: &Snapshot| board.pattern.bounds().map_or(0.0, |b| (b.width + b.height).to_f64());
        let is_steady =
            |[before, now]: &[Snapshot; 2]| girth(now) - girth(before) < (now.age - before.age) as f64 / 16.0;
        !self.life.rule().grid().is_bounded() && self.history.last_chunk().is_some_and(is_steady)
    }

    /// Takes single `steps`, and gives the period of the population if it showed one.
    fn population_period(&mut self, steps: u64) -> Result<Option<u64>> {
        let mut populations = vec![self.life.population()];
        for _ in 0..steps.min(self.limit - self.age) {
            self.advance_to(self.age + 1)?;
            populations.push(self.life.population());
        }
        let repeats = |&period: &usize| populations[period..] == populations[..populations.len() - period];
        Ok((1..=populations.len() / 2).find(repeats).map(|period| period as u64))
    }

    fn has_outgrown(&self, population: f64) -> bool {
        let is_finite = self.life.rule().grid().rect().is_some();
        self.is_default_limit
            && !is_finite
            && population > DEFAULT_POPULATION.max(4.0 * self.first_population)
    }

    /// Whether the objects never meet again. On a torus, that takes running them for a lap.
    fn is_clear(&mut self, outlook: Outlook, survey: &Survey) -> Result<bool> {
        match outlook {
            Outlook::Clear => Ok(true),
            Outlook::QuietUntil(_) => Ok(false),
            Outlook::ClearAfterLap(end) => {
                while self.age < end.min(self.limit) {
                    self.advance_to(end.min(self.age + self.age.saturating_sub(survey.age).max(64)))?;
                    if !survey.matches(&self.snapshot()) {
                        return Ok(false);
                    }
                }
                Ok(self.age >= end && survey.matches(&self.snapshot()))
            }
        }
    }
}

fn require_within_reach(board: &Snapshot) -> Result<()> {
    let reach = Rect::new(-2 * HORIZON as i64, -2 * HORIZON as i64, 4 * HORIZON, 4 * HORIZON);
    match reach.encloses(&board.pattern.bounds().unwrap_or_default()) {
        true => Ok(()),
        false => Err(Error::out_of_range("a census needs the cells to lie within 2^61 of one another")),
    }
}
