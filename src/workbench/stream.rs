//! Makes a stream of ships on one path from the gaps between them.
//!
//! Each ship is the first one at an earlier time, which its orbit gives without a run. Only ships that are
//! within reach of one another need a test. They keep their distances, so one period of it is enough.

use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::objects::cell_list::rect_of;
use crate::objects::hull::ALL_AXES;
use crate::objects::interaction::interact;
use crate::objects::list_stepper::{ListStepper, background_period};
use crate::objects::memory::{BYTES_PER_CELL, require_room};
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::topology::has_joined_edges;
use crate::pattern::Pattern;
use crate::pattern::tree::Builder;
use crate::rule::Grid;
use crate::system::Control;
use crate::universe::Universe;

/// The gaps may add up to 2 to this power, which keeps sums of positions within `i64`.
const DELAY_BITS: u32 = 60;

impl Pattern {
    /// This ship, and behind it one more for each of `gaps`, that many generations after the one before.
    ///
    /// The ship may be several that fly together. [`read_gaps`](crate::format::Reader::read_gaps) reads the
    /// gaps from a text.
    ///
    /// ```
    /// let glider: lifeplane::Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.stream(&[40, 80])?, &glider | glider.shift(-10, -10) | glider.shift(-30, -30));
    /// assert!(glider.stream(&[13]).is_err());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this pattern is not a ship within [`OBJECT_PERIOD`](crate::limits::OBJECT_PERIOD), or a gap is so
    /// short that ships would interact. If a gap is odd under a rule that
    /// [alternates](crate::Rule::alternates), the gaps add up to more than 2^60, or the stream does not fit
    /// in memory or on the grid.
    pub fn stream(&self, gaps: &[u64]) -> Result<Pattern> {
        Universe::new(self.clone()).stream(gaps)
    }
}

impl Universe {
    /// As [`Pattern::stream`], with the board as the ship and under this universe's limits.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::stream`].
    pub fn stream(&self, gaps: &[u64]) -> Result<Pattern> {
        let board = self.to_pattern();
        let control = self.control();
        let mut orbits = OrbitCache::new(self.rule().unbounded());
        let (ship, origin) = self.require_ship(&board, &mut orbits)?;
        let stream = Stream { ship, is_odd: self.generation().is_odd(), stepper: &orbits.stepper, control };
        let delays = stream.delays(gaps)?;
        stream.require_apart(&delays)?;
        if has_joined_edges(self.rule().grid()) {
            // Its two ends could otherwise meet across an edge.
            let swept = stream.bounds_with_margin(delays[delays.len() - 1]);
            self.rule().grid().require_inside(&swept.shifted(&origin))?;
        }

        let mut builder = Builder::within(control.budget());
        for &delay in &delays {
            control.require_not_cancelled()?;
            stream.ship.cells_at(-delay, Grid::PLANE).for_each(|(x, y)| builder.word(x, y, 1));
        }
        let tape = board.with_tree(builder.try_finish()?.shifted(&origin));
        tape.require_on_grid()?;
        Ok(tape)
    }
}

/// Copies of a ship, each known by its *delay*: the generations by which it follows the first.
struct Stream<'a> {
    ship: Object,
    /// Whether the ship's time 0 is an odd generation.
    is_odd: bool,
    stepper: &'a ListStepper,
    control: &'a Control,
}

impl Stream<'_> {
    fn delays(&self, gaps: &[u64]) -> Result<Vec<i64>> {
        let rule = self.stepper.rule;
        let mut delays = vec![0];
        let mut total = 0u64;
        for (number, &gap) in (1..).zip(gaps) {
            if !gap.is_multiple_of(background_period(rule)) {
                let why = format!("the background of {rule} blinks, so gaps must be even");
                return Err(Error::invalid(format!("gap {number} is {gap}, but {why}")));
            }
            total = total.saturating_add(gap);
            if total > 1 << DELAY_BITS {
                return Err(Error::too_large(format!("the gaps may add up to 2^{DELAY_BITS} at most")));
            }
            delays.push(total as i64);
        }
        Ok(delays)
    }

    /// Fails, naming the first gap at fault, if any of the ships would interact.
    fn require_apart(&self, delays: &[i64]) -> Result<()> {
        let mut ships_before = 0;
        for close in delays.chunk_by(|first, second| self.is_within_reach(second - first)) {
            if self.would_interact(close)? {
                let last = self.first_at_fault(close)?;
                return Err(self.too_short(ships_before + last, close[last] - close[last - 1])?);
            }
            ships_before += close.len();
        }
        Ok(())
    }

    /// Finds by binary search a ship that interacts with those before it, which leave one another alone.
    fn first_at_fault(&self, delays: &[i64]) -> Result<usize> {
        let mut sound = 0;
        let mut faulty = delays.len() - 1;
        while faulty - sound > 1 {
            let middle = sound.midpoint(faulty);
            if self.would_interact(&delays[..=middle])? {
                faulty = middle;
            } else {
                sound = middle;
            }
        }
        Ok(faulty)
    }

    /// The error for the gap with this number, counted from 1.
    fn too_short(&self, number: usize, gap: i64) -> Result<Error> {
        let mut wider = gap;
        while self.would_interact(&[0, wider])? {
            wider += background_period(self.stepper.rule) as i64;
        }
        let advice = if wider > gap {
            format!("the next gap that works is {wider}")
        } else {
            "it works alone, but not after the gaps before it".into()
        };
        let ship = self.ship.orbit.label();
        Ok(Error::invalid(format!("gap {number} is {gap}, which is too short for {ship}: {advice}")))
    }

    /// The box around every phase of the ships up to this delay, and one more cell on each side.
    fn bounds_with_margin(&self, last_delay: i64) -> Rect {
        let first = self.ship.hull();
        let all = first.union(first.rewound(self.ship.motion(), last_delay));
        rect_of(all.widened(1).extent())
    }

    fn is_within_reach(&self, gap: i64) -> bool {
        let leader = self.ship.hull();
        leader.is_within_reach_of(&leader.rewound(self.ship.motion(), gap), &ALL_AXES)
    }

    fn would_interact(&self, delays: &[i64]) -> Result<bool> {
        if delays.len() == 1 {
            return Ok(false);
        }
        require_room(self.control, BYTES_PER_CELL * self.ship.population_at(0) as f64 * delays.len() as f64)?;
        for time in 0..self.ship.motion().period as i64 {
            self.control.require_not_cancelled()?;
            let cells = |delay: &i64| self.ship.cells_at(time - delay, Grid::PLANE).collect();
            let ships = Vec::from_iter(delays.iter().map(cells));
            if interact(&ships, self.is_odd != (time % 2 == 1), self.stepper) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
