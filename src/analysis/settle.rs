//! Runs a board until it is only objects that never interact again, and counts them.
//!
//! The run stops at growing intervals. A periodic population suggests a [`Survey`], which is the proof.
//! Boards whose population has too long a period to notice get a survey now and then regardless.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::lifespan::lifespan;
use super::names::name_of;
use super::survey::{Orbits, Outlook, Survey};
use super::{Kind, Motion, Snapshot};
use crate::count::Count;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::universe::Universe;

/// The default limit on the plane, in generations during which something may happen.
const DEFAULT_GENERATIONS: u64 = 1_000_000;
/// By default a run also ends above this population, or four times the first if that is more.
const DEFAULT_POPULATION: f64 = 150_000.0;
/// The default limit on a finite board, in cell updates.
const DEFAULT_UPDATES: f64 = 2e12;
/// Ages and distances stay below this, so that sums of them fit in `i64`.
const HORIZON: u64 = 1 << 60;
/// Snapshots kept for finding the lifespan, besides the first.
const HISTORY: usize = 16;

/// The answer of [`Universe::settle`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settlement {
    /// The first generation from which the board is only still lifes, oscillators and spaceships that
    /// never interact again.
    pub lifespan: Count,
    /// The population of that generation.
    pub population: Count,
    /// The objects, commonest first.
    pub census: Vec<CensusEntry>,
}

/// All the objects of one kind on a settled board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CensusEntry {
    /// Their code as Catagolue defines it.
    pub apgcode: String,
    /// Their common name, if they are well known.
    pub name: Option<&'static str>,
    /// Still life, oscillator or spaceship.
    pub kind: Kind,
    /// How many there are.
    pub count: u64,
    /// Their live cells in all, at the generation of the lifespan.
    pub population: u64,
    /// How many move in each way. Only spaceships have more than one.
    pub motions: Vec<(Motion, u64)>,
}

impl Universe {
    /// Runs until the board is only still lifes, oscillators and spaceships that never interact again,
    /// and leaves it at the first such generation. Gives `None` if the limit comes first.
    ///
    /// `limit` is in generations. The default ends a gun or a puffer within seconds: on the plane it is
    /// 10^6 generations, not counting those in which ships only cruise towards a meeting, and a
    /// population of 150,000 or four times the first. On a finite board it is 2 x 10^12 cell updates.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let mut life = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
    /// let ash = life.settle(None)?.expect("the R-pentomino settles");
    /// assert_eq!(ash.lifespan, 1103);
    /// assert_eq!((ash.census[0].name, ash.census[0].count), (Some("block"), 8));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn settle(&mut self, limit: Option<u64>) -> Result<Option<Settlement>> {
        let mut settler = Settler::new(self, limit);
        let Some((survey, first)) = settler.run()? else { return Ok(None) };
        let (census, board) = (census(&survey, first.age), first.pattern.shifted_by(&settler.origin));
        *self = self.restarted_at(board);
        Ok(Some(Settlement { lifespan: self.generation(), population: self.population(), census }))
    }
}

struct Settler<'a> {
    life: &'a mut Universe,
    /// Snapshots are taken relative to this, so that a pattern far from (0, 0) fits in `i64`.
    origin: Point,
    age: u64,
    /// The age at which to give up. By default it moves on while ships only cruise.
    limit: u64,
    is_default_limit: bool,
    first_population: f64,
    history: Vec<Snapshot>,
    orbits: Orbits,
}

impl<'a> Settler<'a> {
    fn new(life: &'a mut Universe, limit: Option<u64>) -> Self {
        let grid = life.rule().grid();
        let origin = life.bounds().filter(|_| !grid.is_bounded()).unwrap_or_default().corner();
        let on_board =
            grid.rect().map(|rect| ((DEFAULT_UPDATES / rect.area().to_f64()) as u64).clamp(1 << 15, 1 << 24));
        Self {
            origin,
            age: 0,
            limit: limit.or(on_board).unwrap_or(DEFAULT_GENERATIONS).min(HORIZON),
            is_default_limit: limit.is_none(),
            first_population: life.population().to_f64(),
            history: Vec::new(),
            orbits: Orbits::new(),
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
    fn run(&mut self) -> Result<Option<(Survey, Snapshot)>> {
        // Intervals grow with the generations since the start, or since ships last cruised.
        let (mut stirred_at, mut next_blind_survey, mut failures) = (0, 1 << 12, 0);
        loop {
            let start = self.snapshot();
            if self.history.len() > HISTORY {
                self.history.remove(1);
            }
            self.history.push(start.clone());
            let (busy, population) = (self.age - stirred_at, start.pattern.population().to_f64());
            let is_last = self.age >= self.limit || self.has_outgrown(population);
            let mut next = self.age + (busy / 4).max(64);

            // Watching is far slower than running, so it is kept to a share of the work.
            let affordable = ((16_384.0 + 2.0 * busy as f64 + 256.0 * self.first_population.min(4096.0))
                / population.max(1.0)) as u64;
            let watch = match self.population_period(busy, population)? {
                Some(period) => Some((2 * period.lcm(&4)).max((8u64 << failures.min(20)).min(affordable))),
                None if self.age >= next_blind_survey || is_last => {
                    next_blind_survey = 4 * self.age;
                    Some(affordable.min(64 + busy / 8)).filter(|&watch| watch >= 16)
                }
                None => None,
            };
            if let Some(watch) = watch.filter(|_| is_surveyable(&start)) {
                let survey = Survey::take(&start, watch, &mut self.orbits, self.life)?;
                failures = if survey.is_some() { 0 } else { failures + 1 };
                match survey.map(|survey| (survey.outlook(), survey)) {
                    Some((Outlook::QuietUntil(age), _)) if age > next && age < HORIZON => {
                        self.limit =
                            (self.limit + if self.is_default_limit { age - next } else { 0 }).min(HORIZON);
                        (next, stirred_at) = (age, age.min(self.limit));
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
            } else {
                failures = 0;
            }
            if is_last {
                return Ok(None);
            }
            self.advance_to(next)?;
        }
    }

    fn has_outgrown(&self, population: f64) -> bool {
        let is_finite = self.life.rule().grid().rect().is_some();
        self.is_default_limit
            && !is_finite
            && population > DEFAULT_POPULATION.max(4.0 * self.first_population)
    }

    /// Takes some single steps, and gives the period of the population if it showed one.
    fn population_period(&mut self, busy: u64, population: f64) -> Result<Option<u64>> {
        let steps = (32 + busy / 32).min((1e8 / population) as u64).clamp(32, 1 << 13);
        let mut populations = vec![self.life.population()];
        for _ in 0..steps.min(self.limit - self.age) {
            self.advance_to(self.age + 1)?;
            populations.push(self.life.population());
        }
        let repeats = |&period: &usize| {
            populations.iter().eq(populations[..period].iter().cycle().take(populations.len()))
        };
        Ok((1..=populations.len() / 2).find(repeats).map(|period| period as u64))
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

fn is_surveyable(board: &Snapshot) -> bool {
    let reach = Rect::new(-2 * HORIZON as i64, -2 * HORIZON as i64, 4 * HORIZON, 4 * HORIZON);
    board.pattern.population() <= limits::SURVEYED_CELLS
        && reach.encloses(&board.pattern.bounds().unwrap_or_default())
}

fn census(survey: &Survey, age: u64) -> Vec<CensusEntry> {
    let mut kinds: BTreeMap<&str, (u64, BTreeMap<Motion, u64>)> = BTreeMap::new();
    for object in &survey.objects {
        let (population, motions) = kinds.entry(&object.orbit.apgcode).or_default();
        *population += object.population_at(survey.time_at(age));
        *motions.entry(object.motion()).or_default() += 1;
    }
    let entry = |(apgcode, (population, motions)): (&str, (u64, BTreeMap<Motion, u64>))| {
        let (kind, count) = (Kind::of(*motions.keys().next()?), motions.values().sum());
        let motions = motions.into_iter().collect();
        Some(CensusEntry {
            apgcode: apgcode.into(),
            name: name_of(apgcode),
            kind,
            count,
            population,
            motions,
        })
    };
    let mut census: Vec<CensusEntry> = kinds.into_iter().filter_map(entry).collect();
    census.sort_by_key(|entry| std::cmp::Reverse(entry.count));
    census
}
