//! Says when a board settles and what is left, or why it does not.
//!
//! Every pattern takes one route, whether it comes alone, in a file of millions or from a soup search:
//!
//! ```text
//!            a small pattern                   a larger one
//!                  |                                |
//!   fast/ on the plane, or finite.rs                |
//!          |               \                        v
//!     it settles            a Handover ------->  prover/
//!          |                                        |
//!          v                                        v
//!      Settlement                         Settlement or Unsettled
//! ```
//!
//! The prover takes any board, and defines the right answer. The fast path gives the same answer in a small
//! part of the time, or hands over what it has run. It is used only with the automatic engine, so any other
//! engine gives the prover alone, which is how the tests compare the two.

mod fast;
mod fate;
mod finite;
mod limit;
mod prover;
mod soup;

pub(crate) use fast::{EndedRun, FastPath};
pub use fate::{Fate, Obstacle, Settlement, Unsettled};
pub(crate) use limit::{DEFAULT_GENERATIONS, DEFAULT_POPULATION, SettleLimit};
pub(crate) use prover::HeadStart;
pub(crate) use soup::SoupCensus;

use crate::engine::Engine;
use crate::error::Result;
use crate::limits;
use crate::universe::Universe;
use prover::{Ending, Prover};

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
        let limit = SettleLimit::of(self, limit);
        let head_start = self.head_start(limit)?;
        Ok(match Prover::new(self, limit).run(&head_start)? {
            Ending::Settles(settlement) => Some(*settlement),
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
        let limit = SettleLimit::of(self, limit);
        let head_start = self.head_start(limit)?;
        let mut prover = Prover::new(self, limit);
        let ending = prover.run(&head_start)?;
        prover.fate(ending)
    }

    /// Takes the board as far as a fast path can.
    fn head_start(&self, limit: SettleLimit) -> Result<HeadStart> {
        self.require_not_cancelled()?;
        // Only a universe reports the error of passing the last generation.
        let is_near_last_generation = self.generation().0.bits() >= u64::from(limits::GENERATION_BITS);
        if self.options().engine != Engine::Auto || is_near_last_generation {
            Ok(HeadStart::NONE)
        } else if self.rule().grid().is_bounded() {
            finite::head_start(self, limit)
        } else {
            fast::head_start(self, limit)
        }
    }
}
