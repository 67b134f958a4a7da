//! The flight engine: ships in free flight are calculated, and only the rest of the board is stepped.
//!
//! A self-constructing machine keeps its recipe in a tape of up to 10^5 gliders, of which a few dozen meet
//! anything at a time. The gaps are irregular, so HashLife pays for every glider in every step. This engine
//! pays for the meetings.
//!
//! # The idea
//!
//! The board is the union of two parts:
//!
//! - The **fleet** has the ships in free flight. Each is a record of its kind and its place at time 0, so its
//!   flight costs nothing.
//! - The **ground** is every other cell. It lies in squares of 32 x 32, which advance 16 generations in a
//!   *step*. Their results are memoised, and a square sleeps while nothing changes near it.
//!
//! A ship **lands**, which makes it cells of the ground, just before it meets anything. It is **lifted** into
//! the fleet when it is recognised alone in a square.
//!
//! ```text
//!                                         +--------+
//!     >  >    > >     >   >      >      > | > #  # |  lands, reacts,      > a ship of the fleet
//!                                         |  #   v |  and is lifted       # cells of the ground
//!                                         +--------+
//!    <-------- calculated -------------->  stepped v
//! ```
//!
//! # Why it is exact
//!
//! Two cells can affect the same cell only if they are *within reach*, that is, at most two cells apart. So
//! the parts evolve independently for as long as this holds:
//!
//! **Invariant.** In no generation that is stepped is a ship of the fleet within reach of a cell of the
//! ground, or of another ship of the fleet.
//!
//! - **The ground** is computed first, as if there were no fleet. Each ship near it is then compared with
//!   what it did in each of the 16 generations. A ship that it touched lands at the start of the step, and
//!   the squares that this changes are computed again, until no more ships are touched. A reaction that
//!   spreads into a lane is thus caught like anything else.
//! - **Meetings between ships** are predicted. One of the two lands just before, and it is then ground that
//!   the other is tested against. So meetings of three or more ships need no case of their own.
//!
//! The ship is tested against the cells themselves and not a margin around them, so it can pass between the
//! parts of a circuit without landing, and the ship that follows one that has landed stays in flight. What is
//! lifted, and when, affects only the speed.
//!
//! # The parts
//!
//! | Module | Job |
//! |---|---|
//! | [`step`] | One step, with its landing and lifting |
//! | [`ground`], [`squares`] | Which squares to compute, and how they are laid out |
//! | [`memo`], [`results`], [`leaves`] | What four squares become, and each distinct square's cells |
//! | [`envelope`] | The quick test of a ship against a square |
//! | [`schedule`] | Which ships need attention now. The others wait in a priority queue |
//! | [`obstacles`] | The first square in a ship's way |
//! | [`fleet`], [`crossing`], [`meetings`] | The ships by lane, and the first ship in a ship's way |
//! | [`repeat`] | Skipping the time in which nothing meets |
//! | [`subdomain`], [`cells`] | A ground with its fleet, and reading and editing its cells |
//! | [`halves`], [`transfer`], [`area`] | Cutting a long machine into two subdomains, for two threads |
//! | [`upkeep`] | Learning ships, and keeping within the memory limit |
//! | [`board`], [`suitability`] | Loading and reading a board, and whether this engine suits it |
//!
//! The ships of a rule are learned by [`ship_catalogue`](crate::objects::ship_catalogue), not built in.
//!
//! # Prior art
//!
//! The ground is the base case of HashLife on a flat list of squares. The fleet is an event-driven
//! simulation, as used for hard spheres since Alder and Wainwright (1959). Adam P. Goucher's StreamLife, in
//! lifelib, was the first to treat streams of gliders apart from the rest.

mod area;
mod board;
mod cells;
mod crossing;
mod envelope;
mod fleet;
mod ground;
mod halves;
mod leaves;
mod meetings;
mod memo;
mod obstacles;
mod repeat;
mod results;
mod schedule;
mod squares;
mod step;
mod subdomain;
mod suitability;
#[cfg(test)]
mod tests;
mod transfer;
mod upkeep;

use std::iter::Sum;
use std::time::Instant;

use super::{Countdown, Engine, Setup, Stepper};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::objects::ship_catalogue::ShipCatalogue;
use crate::system::Workers;
use halves::Halves;
use subdomain::{Run, Subdomain};
use upkeep::Upkeep;

/// The most generations in a step: as far as four squares determine their centre.
const STEP: i64 = squares::STAGGER;
/// A board may be 2 to this power cells wide, and run for as many generations. Positions and times then fit
/// in `i64` even when they are multiplied by the speeds and periods of two ships.
const RANGE_BITS: u32 = 46;
/// The [work](Subdomain::work) between two readings of the clock and the memory. It is a judgement: enough
/// that they cost nothing, and little enough that no limit is overrun by much.
const WORK_PER_POLL: u64 = 1 << 11;

/// The flight engine.
pub(crate) struct Flight {
    /// The whole board, or its two halves while it is cut.
    subdomains: Vec<Subdomain>,
    halves: Option<Halves>,
    catalogue: ShipCatalogue,
    /// The cell of the plane from which positions count.
    origin: Point,
    /// The ships that the board had when it was loaded.
    loaded_ships: usize,
    upkeep: Upkeep,
    setup: Setup,
}

fn out_of_range() -> Error {
    Error::out_of_range(format!("the flight engine covers only 2^{RANGE_BITS} cells and generations"))
}

impl Flight {
    /// The generations since the board was loaded.
    fn now(&self) -> i64 {
        self.subdomains[0].now
    }

    /// The sum of a measure over the subdomains.
    fn total<T: Sum>(&self, measure: impl Fn(&Subdomain) -> T) -> T {
        self.subdomains.iter().map(measure).sum()
    }

    fn work(&self) -> u64 {
        self.total(|subdomain| subdomain.work)
    }

    fn ships(&self) -> usize {
        self.total(|subdomain| subdomain.schedule.fleet.len())
    }

    fn squares(&self) -> usize {
        self.total(|subdomain| subdomain.ground.squares.len())
    }

    fn board_bytes(&self) -> usize {
        self.total(|subdomain| subdomain.ground.bytes() + subdomain.schedule.bytes())
    }

    fn memo_bytes(&self) -> usize {
        self.total(|subdomain| subdomain.ground.memo.bytes())
    }

    /// Takes steps for a short while, or to the end of the countdown.
    fn run_briefly(&mut self, countdown: &mut Countdown) -> Result<()> {
        let start = self.now();
        let generations_in_range = (1 << RANGE_BITS) - start as u64;
        if generations_in_range == 0 {
            return Err(out_of_range());
        }
        let alternates = self.setup.rule.alternates();
        let starts_odd = alternates && countdown.is_odd();
        self.keep_up(starts_odd)?;

        // In a B0 rule, ships are recognised only in even generations. So an odd one takes a single step.
        let end = start + countdown.up_to(if starts_odd { 1 } else { generations_in_range }) as i64;
        let most_work = WORK_PER_POLL.min(self.upkeep.next_lesson - self.work());
        let run = Run { end, most_work, alternates, starts_odd };
        match self.halves {
            Some(halves) => self.run_halves(halves, run),
            None => self.subdomains[0].run(run, &self.catalogue),
        }
        countdown.remaining -= (self.now() - start) as u64;
        Ok(())
    }
}

impl Stepper for Flight {
    fn engine(&self) -> Engine {
        Engine::Flight
    }

    fn bytes(&self) -> f64 {
        (self.board_bytes() + self.memo_bytes()) as f64
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        // From inside the pool, each run of the halves starts without waking a thread for the first of them.
        let uses_threads = self.halves.is_some_and(|halves| halves.are_both_busy);
        let workers = if uses_threads { self.setup.workers } else { Workers::up_to(1) };
        workers.enter(|| countdown.run_until(deadline, |countdown| self.run_briefly(countdown)))
    }
}
