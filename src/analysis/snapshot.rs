//! Snapshots of a board during an analysis, runs from them, and a binary search over time.
//!
//! An *age* is a number of generations since the start of the analysis. Ages fit in `u64`, which a universe's
//! own generation need not.

use std::rc::Rc;

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::objects::cell_list::CellList;
use crate::objects::memory::{BYTES_PER_CELL, require_room};
use crate::objects::object_model::ObjectModel;
use crate::objects::orbit::OrbitCache;
use crate::pattern::Pattern;
use crate::system::Reservation;
use crate::universe::Universe;

/// Ages go up to this, and positions up to twice this, so that sums of them fit in `i64`.
pub(super) const MAX_AGE: u64 = 1 << 60;

/// The board at some age. Its memory counts against the universe's limit for as long as it or a clone lives.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) age: u64,
    pub(super) pattern: Pattern,
    reservation: Rc<Reservation>,
}

/// The point from which an analysis counts positions, so that a pattern far from (0, 0) fits in `i64`. It is
/// the pattern's corner on the plane, and (0, 0) on a grid with edges.
pub(super) fn origin_of(life: &Universe) -> Point {
    life.bounds().filter(|_| !life.rule().grid().is_bounded()).unwrap_or_default().corner()
}

impl Snapshot {
    /// The current board of `life`, in the universe's own coordinates.
    pub(super) fn of(life: &Universe, age: u64) -> Self {
        let pattern = life.to_pattern();
        Self { age, reservation: life.control().reserve(pattern.tree.bytes()).into(), pattern }
    }

    /// The same board, with positions counted from `origin`.
    pub(super) fn relative_to(self, origin: &Point) -> Self {
        Self { pattern: self.pattern.shifted_by(&(&Point::default() - origin)), ..self }
    }

    /// Whether the board's generation is odd. Its age may be even all the same.
    pub(super) fn is_odd(&self) -> bool {
        self.pattern.generation().is_odd()
    }

    pub(super) fn population(&self) -> f64 {
        self.pattern.tree.root.approx_population()
    }

    /// The width plus the height of the bounding box.
    pub(super) fn half_perimeter(&self) -> f64 {
        self.pattern.bounds().map_or(0.0, |bounds| (bounds.width + bounds.height).to_f64())
    }

    /// Fails if the cells lie too far from the origin for arithmetic in `i64`.
    pub(super) fn require_in_range(&self) -> Result<()> {
        let range = Rect::new(-2 * MAX_AGE as i64, -2 * MAX_AGE as i64, 4 * MAX_AGE, 4 * MAX_AGE);
        if range.encloses(&self.pattern.bounds().unwrap_or_default()) {
            return Ok(());
        }
        Err(Error::out_of_range("a census needs the cells to lie within 2^61 of one another"))
    }

    /// Lists the live cells. Fails if there is not enough memory to work on them.
    pub(super) fn cell_list(&self, life: &Universe) -> Result<CellList> {
        require_room(life.control(), BYTES_PER_CELL * self.population())?;
        let mut cells = Vec::with_capacity(self.population() as usize);
        cells.extend(self.pattern.cells()?);
        Ok(CellList { cells, is_odd: self.is_odd() })
    }

    /// Watches the board for `watch` generations, and models it if it is only periodic objects.
    pub(super) fn model(
        &self,
        watch: u64,
        orbits: &mut OrbitCache,
        life: &Universe,
    ) -> Result<Option<ObjectModel>> {
        ObjectModel::build(&self.cell_list(life)?, self.age, watch, orbits, life.control())
    }

    /// Whether the board is exactly what `model` gives for its age.
    pub(super) fn matches(&self, model: &ObjectModel) -> bool {
        self.pattern.population() == model.population_at(self.age)
            && self.pattern == model.cells_at(self.age).collect::<Pattern>()
    }

    /// The board that `model` gives for this or a later age.
    pub(super) fn modelled_at(&self, age: u64, model: &ObjectModel) -> Self {
        self.with_cells_at(age, &model.cells_at(age).collect())
    }

    /// A snapshot of other cells under the same rule, at this or a later age.
    pub(super) fn with_cells_at(&self, age: u64, cells: &Pattern) -> Self {
        let generation = self.pattern.generation() + (age - self.age);
        let pattern = self.pattern.with_tree(cells.tree.clone()).with_generation(generation);
        Self { age, reservation: self.reservation.in_same_job(pattern.tree.bytes()).into(), pattern }
    }

    /// Starts a run from this board, with the options and the memory limit of `life`.
    pub(super) fn run(&self, life: &Universe) -> SideRun {
        SideRun { life: life.restarted_at(self.pattern.clone()), age: self.age }
    }

    /// The board that this one becomes at `age`.
    pub(super) fn later(&self, age: u64, life: &Universe) -> Result<Self> {
        Ok(self.run(life).advance_to(age)?.snapshot())
    }
}

/// A run of an analysis in a universe of its own, which leaves the user's universe as it is.
pub(super) struct SideRun {
    pub(super) life: Universe,
    pub(super) age: u64,
}

impl SideRun {
    /// Starts a run at age 0 from the current board of `life`.
    pub(super) fn copy_of(life: &Universe) -> Self {
        Self { life: life.restarted_at(life.to_pattern()), age: 0 }
    }

    pub(super) fn advance_to(&mut self, age: u64) -> Result<&Self> {
        self.life.advance(age - self.age)?;
        self.age = age;
        Ok(self)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.life, self.age)
    }

    /// Takes `steps` single steps, and returns the population at the start and after each.
    pub(super) fn populations(&mut self, steps: u64) -> Result<Vec<i64>> {
        let ages = self.age..=self.age + steps;
        ages.map(|age| Ok(self.advance_to(age)?.life.population().to_f64() as i64)).collect()
    }
}

/// Finds by binary search the first board after `before` for which `holds` is true.
///
/// The condition must be true at the age `by`, and stay true from the first such board until then. Each probe
/// is run from the latest board that failed, so the whole search runs about as many generations as lie
/// between the two ends.
pub(super) fn first_board_where(
    mut before: Snapshot,
    mut by: u64,
    life: &Universe,
    mut holds: impl FnMut(&Snapshot) -> Result<bool>,
) -> Result<Snapshot> {
    loop {
        let halfway = before.age + (by - before.age).div_ceil(2);
        let probe = before.later(halfway, life)?;
        if probe.age == by {
            return Ok(probe);
        } else if holds(&probe)? {
            by = probe.age;
        } else {
            before = probe;
        }
    }
}
