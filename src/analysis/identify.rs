//! Says what a whole pattern is.
//!
//! The pattern is first run in single steps, which find any [`Cycle`] that closes. At growing intervals it is
//! also checked for the two fates that rule a cycle out: [`Growth`], and settling into objects that fly
//! apart. If the single steps end without an answer, a [`GiantStepSearch`] looks for a longer or later cycle.

use super::cycle::{Cycle, CycleSearch};
use super::giant_steps::{GiantStepOutcome, GiantStepSearch};
use super::growth::{Emitter, Growth, PopulationSample, Trend, regular_from, regular_period, steady_period};
use super::snapshot::{MAX_AGE, SideRun, origin_of};
use super::statistics::{Figures, PeriodicSummary};
use super::{CensusEntry, Kind, Motion, RuleRange, Snapshot, name_of};
use crate::count::Count;
use crate::error::Result;
use crate::objects::object_model::watch_for;
use crate::objects::orbit::OrbitCache;
use crate::universe::Universe;

// The limits below are judgements. Higher ones identify more patterns, and take longer to give up on the
// rest.

/// Single steps end after this many generations.
const MAX_SINGLE_STEPS: u64 = 100_000;
/// Single steps end sooner if they have taken this many live cells, summed over the generations.
const MAX_SINGLE_STEP_EFFORT: f64 = 1e9;
/// However large the pattern, it gets this many single steps, which find the commonest periods.
const MIN_SINGLE_STEPS: u64 = 4;
/// If the user's limit allows it, a population that keeps rising gets this many single steps instead.
const MAX_STEPS_WHILE_RISING: u64 = 1 << 22;
/// The first check for growth, and for ash that flies apart, is made at this age.
const FIRST_CHECK: u64 = 256;
/// The population's period is taken from this many generations. That covers twice the 120 that common ash may
/// need.
const RECENT_GENERATIONS: usize = 256;
/// A check of the ash may watch this share of the cells that have been stepped. It is small because watching
/// a cell is estimated to cost a hundred single steps of it.
const WATCHED_SHARE: f64 = 0.05;
/// The last check of the ash may watch this many cells, which is estimated to take a second or two.
const LAST_WATCHED_CELLS: f64 = 2e7;
/// The populations for a trend are sampled at ages that grow by about one part in this many.
const TREND_SAMPLE_DIVISOR: usize = 32;

/// The answer of [`Universe::identify`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// What it is, or becomes.
    pub kind: Kind,
    /// The first generation at which it is periodic or empty. If it grows, one from which its population
    /// is regular. If it is unknown, the last one searched.
    pub generation: Count,
    /// The period and displacement, if it is periodic, or those of the engine of a gun, a rake or a puffer.
    pub motion: Option<Motion>,
    /// Its code as Catagolue defines it. That of a huge object starts with `ov_`, and that of growth with
    /// `yl`.
    pub apgcode: Option<String>,
    /// Its common name, if it is a well-known object.
    pub name: Option<&'static str>,
    /// Its statistics, if it is periodic and its phases are not too large to list.
    pub figures: Option<Figures>,
    /// What each period of a gun, a rake or a puffer adds, commonest first.
    pub emits: Vec<CensusEntry>,
    /// Each independent gun, rake or puffer in it.
    pub emitters: Vec<Emitter>,
    /// How its population was seen to grow, if it is unknown and did.
    pub trend: Option<Trend>,
    /// Whether it is unknown because it settles into objects that move apart. It then never repeats as a
    /// whole, and [`Universe::settle`] says what it leaves.
    pub settles: bool,
    /// The rules in which it evolves the same for ever, from the board that was given. There are none if it
    /// is unknown, its run is too long to list, or its own rule has B0 or is not isotropic.
    pub rule_range: Option<RuleRange>,
}

impl Identity {
    /// An identity with only a kind and a generation.
    pub(super) fn bare(kind: Kind, generation: Count) -> Self {
        Self {
            kind,
            generation,
            motion: None,
            apgcode: None,
            name: None,
            figures: None,
            emits: Vec::new(),
            emitters: Vec::new(),
            trend: None,
            settles: false,
            rule_range: None,
        }
    }
}

impl Universe {
    /// Says whether the board is or becomes a still life, an oscillator, a spaceship, a gun, a rake or a
    /// puffer, or dies. Each answer is confirmed cell for cell.
    ///
    /// It searches a copy for at most `limit` generations. A pattern that is periodic from generation n
    /// with period p is found within 2n + p, if that is at most 2^32. By default it takes 100,000 single
    /// steps, or fewer for a large pattern, and then on the plane takes long strides towards 2^40 for about
    /// 20 seconds at most.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe, analysis::Kind};
    ///
    /// let found = Universe::new("2o$o!".parse::<Pattern>()?).identify(None)?;
    /// assert_eq!((found.kind, found.name), (Kind::StillLife, Some("block")));
    /// assert_eq!(found.generation, 1);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn identify(&self, limit: Option<u64>) -> Result<Identity> {
        let mut search = CycleSearch::new(self);
        let mut populations = Vec::new();
        let mut populations_reservation = self.control().reserve(0.0);
        let mut next_check = FIRST_CHECK;
        let mut is_rising = false;
        loop {
            if let Some(cycle) = search.cycle() {
                return self.describe_cycle(cycle);
            }
            populations.push(search.population.to_f64() as i64);
            populations_reservation.resize(size_of_val(&populations[..]) as f64);
            let age = search.run.age;
            let is_out_of_steps = if limit.is_some() && is_rising {
                age >= MAX_STEPS_WHILE_RISING
            } else {
                age >= MAX_SINGLE_STEPS || (search.effort > MAX_SINGLE_STEP_EFFORT && age >= MIN_SINGLE_STEPS)
            };
            let is_last = is_out_of_steps || limit == Some(age);
            let is_check_due = age == next_check || is_last;
            if is_check_due && age >= FIRST_CHECK {
                if let Some(identity) = self.identify_growth(&search.run.life, &populations)? {
                    return Ok(identity);
                }
                next_check = age + age / 2;
                is_rising = trend_of(&populations).is_some();
            }
            let watch_budget = if is_last { LAST_WATCHED_CELLS } else { search.effort * WATCHED_SHARE };
            if is_check_due && flies_apart(&search.run, &populations, watch_budget)? {
                // No later generation could end the search, so all of them count as searched.
                return Ok(self.describe_flying_apart(limit.unwrap_or(age).min(MAX_AGE)));
            }
            if is_last {
                break;
            }
            search.step()?;
        }
        let stepped = search.run.snapshot();
        // The giant steps need the memory that the single steps hold.
        drop(search);
        self.identify_by_giant_steps(stepped, &populations, limit)
    }

    /// Goes on from single steps that reached the board `stepped`, with these populations, and found no
    /// answer.
    fn identify_by_giant_steps(
        &self,
        stepped: Snapshot,
        populations: &[i64],
        limit: Option<u64>,
    ) -> Result<Identity> {
        let goes_on = match limit {
            Some(limit) => limit > stepped.age,
            None => !self.rule().grid().is_bounded(),
        };
        let reached = if goes_on {
            match GiantStepSearch::new(self, limit).search(&stepped)? {
                GiantStepOutcome::Found(cycle) => return self.describe_cycle(cycle),
                GiantStepOutcome::Reached(board) if board.age > stepped.age => board,
                GiantStepOutcome::Reached(_) => stepped,
            }
        } else {
            stepped
        };

        // The board may have settled during the giant steps, so its ash gets one more check.
        let trend = trend_of(populations);
        let has_gone_further = reached.age >= populations.len() as u64;
        let can_afford_shortest_watch = reached.population() * watch_for(1) as f64 <= LAST_WATCHED_CELLS;
        if has_gone_further && trend.is_none() && can_afford_shortest_watch {
            let mut run = reached.run(self);
            let populations = run.populations(RECENT_GENERATIONS as u64)?;
            if flies_apart(&run, &populations, LAST_WATCHED_CELLS)? {
                return Ok(self.describe_flying_apart(reached.age));
            }
        }
        Ok(Identity { trend, ..Identity::bare(Kind::Unknown, self.generation() + reached.age) })
    }

    /// The identity of a board that settles into objects that move apart, after `searched` generations.
    fn describe_flying_apart(&self, searched: u64) -> Identity {
        Identity { settles: true, ..Identity::bare(Kind::Unknown, self.generation() + searched) }
    }

    /// The identity of a board that enters this cycle.
    pub(super) fn describe_cycle(&self, cycle: Cycle) -> Result<Identity> {
        let motion = cycle.motion;
        let first = self.restarted_at(cycle.first_board(self)?.pattern);
        let rule_range = self.rule_range_until(&(first.generation() + motion.period))?;
        if first.population() == 0 {
            return Ok(Identity { rule_range, ..Identity::bare(Kind::Dies, first.generation()) });
        }
        let board = Snapshot::of(&first, 0).relative_to(&origin_of(&first));
        let PeriodicSummary { motion, apgcode, figures } = PeriodicSummary::of(&board, motion, self)?;
        let name = apgcode.as_deref().and_then(name_of);
        Ok(Identity {
            motion: Some(motion),
            apgcode,
            name,
            figures,
            rule_range,
            ..Identity::bare(Kind::of(motion), first.generation())
        })
    }

    /// The identity of the board in `now`, if the populations that lead up to it are regular and its growth
    /// is proved.
    fn identify_growth(&self, now: &Universe, populations: &[i64]) -> Result<Option<Identity>> {
        let Some(period) = regular_period(populations) else { return Ok(None) };
        let generation = self.generation() + regular_from(populations, period);
        self.describe_growth(now, generation, |start| Growth::prove(start, period, self))
    }

    /// The identity of the board in `now`, if `prove` succeeds on a snapshot of it.
    pub(super) fn describe_growth(
        &self,
        now: &Universe,
        regular_from: Count,
        prove: impl FnOnce(&Snapshot) -> Result<Option<Growth>>,
    ) -> Result<Option<Identity>> {
        let origin = origin_of(now);
        let Some(growth) = prove(&Snapshot::of(now, 0).relative_to(&origin))? else { return Ok(None) };
        let rule_range = self.rule_range_until(&(now.generation() + growth.confirmed_generations()))?;
        Ok(Some(Identity { rule_range, ..growth.identity(regular_from, &origin, self)? }))
    }
}

/// Whether the run is shown to have settled into objects that move apart.
///
/// The board is watched only if the `populations` that lead up to it have become periodic, and if that takes
/// at most `watch_budget` live cells, summed over the generations.
fn flies_apart(run: &SideRun, populations: &[i64], watch_budget: f64) -> Result<bool> {
    let life = &run.life;
    let recent = &populations[populations.len().saturating_sub(RECENT_GENERATIONS)..];
    let Some(watch) = steady_period(recent).map(watch_for) else { return Ok(false) };
    if life.rule().grid().rect().is_some() || watch as f64 * life.population().to_f64() > watch_budget {
        return Ok(false);
    }
    let board = Snapshot::of(life, 0).relative_to(&origin_of(life));
    if board.require_in_range().is_err() {
        return Ok(false);
    }
    let model = board.model(watch, &mut OrbitCache::new(life.rule()), life)?;
    Ok(model.is_some_and(|model| model.flies_apart()))
}

/// The trend of a run, given the population of each of its generations.
fn trend_of(populations: &[i64]) -> Option<Trend> {
    let mut samples = Vec::new();
    let mut age = 0;
    while let Some(&population) = populations.get(age) {
        samples.push(PopulationSample { age: age as u64, population: population as f64 });
        age += 1 + age / TREND_SAMPLE_DIVISOR;
    }
    Trend::of(&samples)
}
