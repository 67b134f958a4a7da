//! What a whole pattern is. It is run in single steps until it repeats or its growth is confirmed, and
//! then in leaps.

use std::fmt;

use super::cycle::{Cycle, Walk, test_period};
use super::figures::{Figures, Portrait};
use super::growth::{Emitter, Growth, Trend, regular_from, regular_period};
use super::leap::Leaps;
use super::snapshot::{HORIZON, origin_of};
use super::{CensusEntry, Motion, Snapshot, name_of};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::universe::Universe;

/// Single steps end after this many generations, or this many live cells summed over them.
const WALKED_GENERATIONS: u64 = 100_000;
const WALKED_EFFORT: f64 = 1e9;
/// With a higher limit, a population that keeps rising is followed for up to this many.
const FOLLOWED_GENERATIONS: u64 = 1 << 22;
/// Growth is first looked for at this age. With a stated period, it is looked for up to that one.
const FIRST_GROWTH: u64 = 256;
const LAST_STATED_GROWTH: u64 = 1 << 15;
/// That ends sooner if the board has gained this many cells for each generation, as an explosion does.
const STEEPEST_STATED_GROWTH: f64 = 32.0;

/// What a pattern is, or becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It does not change.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// It repeats in another place.
    Spaceship,
    /// No cell is left.
    Dies,
    /// It did not repeat within the limit.
    Unknown,
    /// It stays in place and sends out spaceships.
    Gun,
    /// It moves and sends out only spaceships.
    Rake,
    /// It moves and leaves something that stays.
    Puffer,
    /// It is several guns, rakes or puffers that move apart.
    Emitters,
}

impl Kind {
    pub(super) fn of(motion: Motion) -> Self {
        match motion.period {
            _ if motion.is_moving() => Self::Spaceship,
            1 => Self::StillLife,
            _ => Self::Oscillator,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Dies => "dies",
            Self::Unknown => "unknown",
            Self::Gun => "gun",
            Self::Rake => "rake",
            Self::Puffer => "puffer",
            Self::Emitters => "emitters",
        })
    }
}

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
    /// Its code as Catagolue defines it. That of a huge object starts with `ov_`, and that of growth with `yl`.
    pub apgcode: Option<String>,
    /// Its common name, if it is a well-known object.
    pub name: Option<&'static str>,
    /// Its figures, if it is periodic and its phases are not too large to list.
    pub figures: Option<Figures>,
    /// What each period of a gun, a rake or a puffer adds, commonest first.
    pub emits: Vec<CensusEntry>,
    /// Each independent gun, rake or puffer in it.
    pub emitters: Vec<Emitter>,
    /// How its population was seen to grow, if it is unknown and did.
    pub trend: Option<Trend>,
}

impl Identity {
    pub(super) fn bare(kind: Kind, generation: Count) -> Self {
        let (emits, emitters) = (Vec::new(), Vec::new());
        Self {
            kind,
            generation,
            motion: None,
            apgcode: None,
            name: None,
            figures: None,
            emits,
            emitters,
            trend: None,
        }
    }
}

impl Universe {
    /// Says whether the board is or becomes a still life, an oscillator, a spaceship, a gun, a rake or a
    /// puffer, or dies. Each answer is confirmed cell for cell.
    ///
    /// It searches a copy for at most `limit` generations. A pattern that is periodic from generation n
    /// with period p is found within 2n + p, if that is at most 2^32. By default it takes 100,000 single
    /// steps, or fewer for a large pattern, and then on the plane leaps towards 2^40 for about 20 seconds
    /// at most.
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
        let (mut walk, mut populations, mut next_growth) = (Walk::new(self), Vec::new(), FIRST_GROWTH);
        let mut is_rising = false;
        let mut populations_reservation = self.reserve(0.0);
        loop {
            if let Some(cycle) = walk.cycle() {
                return self.describe(cycle);
            }
            populations.push(walk.population.to_f64() as i64);
            populations_reservation.resize(size_of_val(&populations[..]) as f64);
            let age = walk.run.age;
            let is_tired = match limit {
                Some(_) if is_rising => age >= FOLLOWED_GENERATIONS,
                _ => age >= WALKED_GENERATIONS || walk.effort > WALKED_EFFORT && age >= 4,
            };
            let is_last = is_tired || limit == Some(age);
            if age == next_growth || is_last && age > FIRST_GROWTH {
                if let Some(identity) = self.describe_growth(&walk.run.life, &populations)? {
                    return Ok(identity);
                }
                (next_growth, is_rising) = (age + age / 2, trend_of(&populations).is_some());
            }
            if is_last {
                break;
            }
            walk.step()?;
        }
        let walked = walk.run.snapshot();
        drop(walk);
        let goes_on = limit.map_or(!self.rule().grid().is_bounded(), |limit| limit > walked.age);
        let reached = match goes_on.then(|| Leaps::new(self, limit).search(&walked)).transpose()? {
            Some(Ok(cycle)) => return self.describe(cycle),
            Some(Err(age)) => age.max(walked.age),
            None => walked.age,
        };
        Ok(Identity {
            trend: trend_of(&populations),
            ..Identity::bare(Kind::Unknown, self.generation() + reached)
        })
    }

    /// As [`identify`](Self::identify), but tests only `period` and its divisors, at the full speed of
    /// [`advance`](Self::advance). The board must have begun to repeat by the end of the first period.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe, analysis::Kind};
    ///
    /// let glider = Universe::new("bo$2bo$3o!".parse::<Pattern>()?);
    /// assert_eq!(glider.identify_period(1 << 40)?.motion.map(|motion| motion.period), Some(4));
    /// assert_eq!(glider.identify_period(6)?.kind, Kind::Unknown);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance), and if `period` is 0 or above 2^60.
    pub fn identify_period(&self, period: u64) -> Result<Identity> {
        if !(1..=HORIZON).contains(&period) {
            return Err(Error::invalid("a period must be from 1 to 2^60"));
        }
        let since = Snapshot::of(self, 0);
        let mut board = since.clone();
        for _ in 0..2 {
            match test_period(&board, period, self)? {
                Ok(motion) => return self.describe(Cycle { board, motion, since }),
                Err(board) if board.pattern.is_empty() => {
                    return self.describe(Cycle { board, motion: Motion::REST, since });
                }
                Err(later) => board = later,
            }
        }
        let unknown = Identity::bare(Kind::Unknown, board.pattern.generation());
        let may_grow = !self.rule().grid().is_bounded()
            && (period <= LAST_STATED_GROWTH || board.population() > since.population());
        let found = if may_grow { self.growth_with_period(period, &board)? } else { None };
        Ok(found.unwrap_or(unknown))
    }

    fn growth_with_period(&self, period: u64, board: &Snapshot) -> Result<Option<Identity>> {
        // What a puffer starts with may take far longer than a period to die down.
        let ages = std::iter::successors(Some(board.age), |&age| (age < LAST_STATED_GROWTH).then(|| 4 * age));
        let mut run = board.run(self);
        for age in ages {
            let now = &run.to(age)?.life;
            let prove = |start: &Snapshot| Growth::with_any_of(&[period], start, self);
            if let Some(identity) = self.confirm_growth(now, now.generation(), prove)? {
                let divides = |emitter: &Emitter| period.is_multiple_of(emitter.motion.period);
                return Ok(identity.emitters.iter().all(divides).then_some(identity));
            }
            if now.population().to_f64() > board.population() + STEEPEST_STATED_GROWTH * age as f64 {
                break;
            }
        }
        Ok(None)
    }

    fn describe(&self, cycle: Cycle) -> Result<Identity> {
        let motion = cycle.motion;
        let first = self.restarted_at(cycle.first(self)?.pattern);
        if first.population() == 0 {
            return Ok(Identity::bare(Kind::Dies, first.generation()));
        }
        let Portrait { motion, apgcode, figures } =
            Portrait::of(&Snapshot::of(&first, 0).relative_to(&origin_of(&first)), motion, self)?;
        let name = apgcode.as_deref().and_then(name_of);
        Ok(Identity {
            motion: Some(motion),
            apgcode,
            name,
            figures,
            ..Identity::bare(Kind::of(motion), first.generation())
        })
    }

    /// The growth of `now`, if the populations up to it have become regular and it can be confirmed.
    fn describe_growth(&self, now: &Universe, populations: &[i64]) -> Result<Option<Identity>> {
        let Some(period) = regular_period(populations) else { return Ok(None) };
        let generation = self.generation() + regular_from(populations, period);
        self.confirm_growth(now, generation, |start| Growth::prove(start, period, self))
    }

    fn confirm_growth(
        &self,
        now: &Universe,
        regular_from: Count,
        prove: impl FnOnce(&Snapshot) -> Result<Option<Growth>>,
    ) -> Result<Option<Identity>> {
        let origin = origin_of(now);
        let growth = prove(&Snapshot::of(now, 0).relative_to(&origin))?;
        growth.map(|growth| growth.identity(regular_from, &origin, self)).transpose()
    }
}

/// The trend of the population of each generation.
fn trend_of(populations: &[i64]) -> Option<Trend> {
    let ages = std::iter::successors(Some(0), |age| Some(age + 1 + age / 32));
    let samples: Vec<_> =
        ages.map_while(|age: usize| Some((age as u64, *populations.get(age)? as f64))).collect();
    Trend::of(&samples)
}
