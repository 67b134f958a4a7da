//! Says when a board settles and what is left, or why it does not. A [`Prover`] does the work.

mod lifespan;
mod prover;
mod soup;

use std::fmt;

pub(crate) use soup::{SoupCensus, apgcodes_of_parts};

use crate::analysis::Snapshot;
use crate::analysis::growth::{Emitter, Trend, periodic_parts};
use crate::count::Count;
use crate::error::Result;
use crate::limits;
use crate::objects::census::{CensusEntry, census};
use crate::objects::object_model::ObjectModel;
use crate::pattern::Pattern;
use crate::universe::Universe;
use prover::{Ending, Prover, SettleLimit};

/// The answer of [`Universe::settle`].
///
/// Two are equal if their lifespans, populations and censuses are, wherever the ash lies.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Settlement {
    /// The first generation from which the board is only still lifes, oscillators and spaceships that
    /// never interact again.
    pub lifespan: Count,
    /// The population of that generation.
    pub population: Count,
    /// The objects, commonest first.
    pub census: Vec<CensusEntry>,
    /// That generation without its spaceships.
    pub ash: Pattern,
}

impl PartialEq for Settlement {
    fn eq(&self, other: &Self) -> bool {
        (&self.lifespan, &self.population, &self.census)
            == (&other.lifespan, &other.population, &other.census)
    }
}

/// The answer of [`Universe::fate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "there is one for each run, and a box would be in the way")]
pub enum Fate {
    /// It settled.
    Settled(Settlement),
    /// It never will, or had not when the run ended.
    Unsettled(Unsettled),
}

/// What is known of a board that did not settle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsettled {
    /// What stood in the way.
    pub obstacle: Obstacle,
    /// The guns, rakes and puffers, if they are the obstacle.
    pub emitters: Vec<Emitter>,
    /// How the population was seen to grow, if it did and no emitters account for that.
    pub trend: Option<Trend>,
    /// Beside emitters, all that is there but them and their regular output. Beside a trend, the
    /// objects that were there when the run ended. Otherwise it is empty.
    pub census: Vec<CensusEntry>,
}

/// Why a board is [`Unsettled`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// It grows for ever, which was confirmed cell for cell.
    Growth,
    /// The limit came first. A higher one goes further.
    Limit,
    /// It has more than [`SURVEYED_CELLS`](limits::SURVEYED_CELLS) live cells.
    Population,
    /// It may still change after 2^60 generations, which is as far as a census goes.
    Distance,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Growth => "growth",
            Self::Limit => "limit",
            Self::Population => "population",
            Self::Distance => "distance",
        })
    }
}

impl Universe {
    /// Runs until the board is only still lifes, oscillators and spaceships that never interact again,
    /// and leaves it at the first such generation. Gives `None` if that does not happen, and
    /// [`fate`](Self::fate) says why.
    ///
    /// `limit` is in generations. By default the run ends once a gun or a puffer is confirmed, and
    /// otherwise within seconds: on the plane after 10^6 generations, not counting those in which ships
    /// only travel towards a meeting, or above a population of 150,000 or four times the first. On a
    /// finite board it ends after 2 x 10^12 cell updates.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let mut life = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
    /// let settled = life.settle(None)?.expect("the R-pentomino settles");
    /// assert_eq!(settled.lifespan, 1103);
    /// assert_eq!((settled.census[0].name, settled.census[0].count), (Some("block"), 8));
    /// assert_eq!(settled.ash.population(), 116 - 6 * 5);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance), if the census does not fit in memory, and if the cells lie more than
    /// 2^61 apart.
    pub fn settle(&mut self, limit: Option<u64>) -> Result<Option<Settlement>> {
        let mut prover = Prover::new(self, limit.map_or(SettleLimit::Default, SettleLimit::Exactly));
        Ok(match prover.run()? {
            Ending::Settles(model, first) => Some(settlement(prover, &model, &first)),
            Ending::Grows(_) | Ending::Stops(_) => None,
        })
    }

    /// As [`settle`](Self::settle), but a board that does not settle gets an answer too.
    ///
    /// ```
    /// use lifeplane::analysis::{Fate, Kind, Obstacle};
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let (gun, block) = (Pattern::named("gosper-gun").unwrap(), Pattern::named("block").unwrap());
    /// let Fate::Unsettled(found) = Universe::new(gun.union(&block.shift(0, 50))).fate(None)? else { panic!() };
    /// assert_eq!((found.obstacle, found.emitters[0].kind), (Obstacle::Growth, Kind::Gun));
    /// assert_eq!((found.census[0].name, found.census[0].count), (Some("block"), 1));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`settle`](Self::settle).
    pub fn fate(&mut self, limit: Option<u64>) -> Result<Fate> {
        let (fate, _history) = self.fate_within(limit.map_or(SettleLimit::Default, SettleLimit::Exactly))?;
        Ok(fate)
    }

    /// As [`fate`](Self::fate). If the board settles, this also returns some of its generations in order,
    /// from the first.
    fn fate_within(&mut self, limit: SettleLimit) -> Result<(Fate, Vec<Pattern>)> {
        let mut prover = Prover::new(self, limit);
        let unsettled = match prover.run()? {
            Ending::Settles(model, first) => {
                let history = prover.history.iter().map(|board| board.pattern.clone()).collect();
                return Ok((Fate::Settled(settlement(prover, &model, &first)), history));
            }
            Ending::Grows(growth) => {
                let census = growth.census_at(prover.age);
                let origin = prover.origin;
                Unsettled {
                    obstacle: Obstacle::Growth,
                    emitters: growth.emitters(&origin, self)?,
                    trend: None,
                    census,
                }
            }
            Ending::Stops(obstacle) => {
                let trend = prover.trend();
                let last = prover.snapshot();
                let has_census = trend.is_some() && last.population() <= limits::SURVEYED_CELLS as f64;
                let objects = if has_census { periodic_parts(&last, self)? } else { Vec::new() };
                Unsettled { obstacle, emitters: Vec::new(), trend, census: census(&objects, 0) }
            }
        };
        Ok((Fate::Unsettled(unsettled), Vec::new()))
    }
}

/// Describes a settled board, and takes the universe back to `first`, the board at its lifespan.
fn settlement(mut prover: Prover, model: &ObjectModel, first: &Snapshot) -> Settlement {
    prover.restart_at(first);
    let time = model.time_at(first.age);
    let resting = model.objects.iter().filter(|object| !object.orbit.census_motion.is_moving());
    let ash: Pattern = resting.flat_map(|object| object.cells_at(time, model.grid)).collect();
    Settlement {
        lifespan: first.pattern.generation(),
        population: first.pattern.population(),
        census: census(&model.objects, time),
        ash: first.with_cells_at(first.age, &ash).pattern.shifted_by(&prover.origin),
    }
}
