//! The repeating part of a gun, a rake or a puffer, and the check that some cells are one.
//!
//! The cells are run alone for a period. They must all be there again, moved, and whatever else is there must
//! be periodic objects: the core's products.

use crate::analysis::{Motion, Snapshot};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::objects::cell_list::{CellList, in_reading_order, position_in};
use crate::objects::hull::Hull;
use crate::objects::list_stepper::ListStepper;
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::parts_of;
use crate::objects::separate::Separation;
use crate::pattern::Pattern;
use crate::rule::{Cell, Grid};
use crate::universe::Universe;

/// Parts are first told apart by watching them for this long, a multiple of the commonest periods: 1, 2, 3
/// and 4.
pub(super) const SHORT_WATCH: u64 = 12;
/// Products that need longer are watched for this long, which is also a multiple of 5, 8, 15 and 30.
const LONG_WATCH: u64 = 120;
/// Cells are watched only up to this many, summed over the generations. It is a judgement that bounds the
/// time that a large engine with a long period takes.
pub(super) const MAX_WATCHED_CELLS: f64 = 3e7;
/// A core's hull is measured in at most this many generations of its period. It is a judgement: fewer are
/// faster, but give a looser hull.
const MAX_MEASURED_GENERATIONS: u64 = 1 << 14;

/// An engine, together with as much of its latest output as it needs in order to repeat.
pub(super) struct Core {
    /// The core's cells at the start.
    pub(super) first: CellList,
    pub(super) motion: Motion,
    /// The objects that the first period adds. Their times are counted from its end.
    pub(super) products: Vec<Object>,
    /// The hull of the first period, in a frame that moves with the core. It is empty until
    /// [`Core::measure`].
    pub(super) hull: Hull,
    /// The population in each generation of the first period. [`Core::measure`] fills it, unless the period
    /// is very long.
    pub(super) populations: Vec<i64>,
}

impl Core {
    /// Makes a core of some cells of `board`, if on their own they repeat with `motion` and add only periodic
    /// objects.
    pub(super) fn of(
        first: CellList,
        motion: Motion,
        board: &Snapshot,
        orbits: &mut OrbitCache,
        life: &Universe,
    ) -> Result<Option<Self>> {
        let mut added = alone(&first.cells, board).later(board.age + motion.period, life)?.cell_list(life)?;
        let later_population = added.cells.len();
        added.cells.retain(|&(x, y)| position_in(&first.cells, (x - motion.dx, y - motion.dy)).is_none());
        let recurring_cells = later_population - added.cells.len();
        if recurring_cells != first.cells.len() {
            return Ok(None);
        }
        let watches = [SHORT_WATCH, LONG_WATCH, 2 * motion.period].into_iter();
        for watch in watches.filter(|&watch| watch as f64 * added.cells.len() as f64 <= MAX_WATCHED_CELLS) {
            let parts = parts_of(&added, watch, orbits, life.control())?;
            let products: Option<Vec<Object>> = parts.into_iter().map(|part| part.object).collect();
            if let Some(products) = products {
                return Ok(Some(Self {
                    first,
                    motion,
                    products,
                    hull: Hull::EMPTY,
                    populations: Vec::new(),
                }));
            }
        }
        Ok(None)
    }

    /// Whether the products of two successive periods are all separate objects, unlike the links of a wick.
    pub(super) fn leaves_separate_objects(&self, stepper: &ListStepper, life: &Universe) -> Result<bool> {
        let time = 2 * self.motion.period as i64;
        let copies =
            self.products.iter().flat_map(|product| (0..2).flat_map(move |k| self.copy_of(product, k, time)));
        let both = CellList { cells: in_reading_order(copies), is_odd: self.first.is_odd };
        let parts = Separation::of(&both, SHORT_WATCH, stepper, life.control())?.first_parts(&both);
        Ok(parts.len() >= 2 * self.products.len())
    }

    /// Runs the core alone for a period to find its hull and its populations.
    pub(super) fn measure(&mut self, board: &Snapshot, life: &Universe) -> Result<()> {
        let stride = self.motion.period.div_ceil(MAX_MEASURED_GENERATIONS);
        // In each generation between samples, the cells spread by at most one cell, and the frame moves by at
        // most one.
        let margin = 2 * (stride as i64 - 1);
        let mut run = alone(&self.first.cells, board).run(life);
        for time in (0..self.motion.period).step_by(stride as usize) {
            let now = &run.advance_to(board.age + time)?.life;
            let corners = corners(&now.bounds().unwrap_or_default(), margin);
            self.hull = self.hull.union(Hull::of(&corners).rewound(self.motion, time as i64));
            if stride == 1 {
                self.populations.push(now.population().to_f64() as i64);
            }
        }
        Ok(())
    }

    /// The cells at `time` of the copy of a product that period `k` adds. The first period is 0, so a
    /// negative `k` gives a copy from before the start.
    pub(super) fn copy_of(&self, product: &Object, k: i64, time: i64) -> impl Iterator<Item = Cell> {
        let Motion { period, dx, dy } = self.motion;
        let added_at = (k + 1) * period as i64;
        product.cells_at(time - added_at, Grid::PLANE).map(move |(x, y)| (x + k * dx, y + k * dy))
    }

    /// The core's own cells after some periods, and those of all the copies that these periods have added.
    pub(super) fn cells_after(&self, periods: u64) -> impl Iterator<Item = Cell> {
        let Motion { period, dx, dy } = self.motion;
        let n = periods as i64;
        let own = self.first.cells.iter().map(move |&(x, y)| (x + n * dx, y + n * dy));
        let added_by = move |k| {
            self.products.iter().flat_map(move |product| self.copy_of(product, k, n * period as i64))
        };
        own.chain((0..n).flat_map(added_by))
    }
}

/// A snapshot of `board` with only these of its cells.
fn alone(cells: &[Cell], board: &Snapshot) -> Snapshot {
    board.with_cells_at(board.age, &Pattern::from_cells(cells.iter().copied()))
}

/// The corner cells of a rectangle that is widened by `margin` on every side.
fn corners(rect: &Rect, margin: i64) -> [Cell; 4] {
    let top_left = &rect.corner() - &Point::new(margin, margin);
    let bottom_right = &rect.end() + &Point::new(margin - 1, margin - 1);
    let (left, top) = top_left.to_i64().unwrap_or_default();
    let (right, bottom) = bottom_right.to_i64().unwrap_or_default();
    [(left, top), (right, top), (left, bottom), (right, bottom)]
}
