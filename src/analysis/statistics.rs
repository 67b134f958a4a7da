//! The statistics of a periodic object, such as its heat, mod and symmetry, and its apgcode. One pass through
//! its phases gives them all.

use hashbrown::HashSet;

use super::{Motion, Snapshot};
use crate::error::Result;
use crate::objects::cell_list::{CellList, extent, reading_order};
use crate::objects::code::{ApgcodeBuilder, can_be_spelled, prefix};
use crate::objects::list_stepper::{ListStepper, background_period};
use crate::objects::orbit::OrbitCache;
use crate::objects::symmetry::Isometry;
use crate::objects::topology::{in_one_piece, turns_ships};
use crate::rule::{Cell, Grid, Neighbourhood};
use crate::universe::Universe;

/// The pass is made only if the population times the period is at most this. It is a judgement that keeps the
/// statistics from taking far longer than finding the period did.
const MAX_LISTED_CELLS: f64 = (1 << 24) as f64;
/// The limit for an object that is small enough to be spelled. It is higher, as the apgcode needs the pass
/// too.
const MAX_LISTED_CELLS_WITH_CODE: f64 = (1 << 27) as f64;

/// The statistics that LifeWiki gives for a still life, an oscillator or a spaceship.
///
/// ```
/// use lifeplane::{Pattern, Universe};
///
/// let found = Universe::new("3o!".parse::<Pattern>()?).identify(None)?;
/// let blinker = found.figures.expect("a blinker is small");
/// assert_eq!((blinker.width, blinker.height, blinker.modulus), (3, 3, 1));
/// assert_eq!((blinker.heat(), blinker.volatility()), (4.0, Some(0.8)));
/// assert_eq!(blinker.symmetry, "D4_+1");
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figures {
    /// The population of the smallest phase.
    pub least_population: u64,
    /// The population of the largest phase.
    pub greatest_population: u64,
    /// The width of the box around all phases. A spaceship's box moves along to fit each.
    pub width: u64,
    /// The height of that box.
    pub height: u64,
    /// Its mod: the generations until it first comes back, turned or reflected as the rule allows.
    pub modulus: u64,
    /// The symmetry of each phase as Catagolue writes it, such as `C1` or `D4_+2`. Under a hexagonal rule it
    /// is just the group, from `C1` to `D12`.
    pub symmetry: String,
    /// Births and deaths in one period.
    changes: u64,
    period: u64,
    /// The number of cells that change, and of all that are ever alive. A spaceship has neither.
    rotor_and_envelope: Option<(u64, u64)>,
}

impl Figures {
    /// The mean number of cells that change from one generation to the next.
    pub fn heat(&self) -> f64 {
        self.changes as f64 / self.period as f64
    }

    /// Of the cells that are ever alive, the share that change. A spaceship has none.
    pub fn volatility(&self) -> Option<f64> {
        self.rotor_and_envelope.map(|(rotor, envelope)| rotor as f64 / envelope as f64)
    }

    /// Widens the box, if need be, so that these cells would fit in it.
    fn widen_to_fit(&mut self, cells: &[Cell]) {
        let [width, height] = sides(cells);
        self.width = self.width.max(width);
        self.height = self.height.max(height);
    }
}

/// The description of a board that repeats. A very large one may lack a code or statistics.
pub(super) struct PeriodicSummary {
    pub(super) motion: Motion,
    pub(super) apgcode: Option<String>,
    pub(super) figures: Option<Figures>,
}

impl PeriodicSummary {
    /// Describes a board that repeats with `motion`. On the plane, the board should have been moved near (0,
    /// 0).
    pub(super) fn of(board: &Snapshot, motion: Motion, life: &Universe) -> Result<Self> {
        let size =
            board.pattern.bounds().and_then(|bounds| bounds.width.to_u64().zip(bounds.height.to_u64()));
        let is_small = size.is_some_and(|(width, height)| can_be_spelled(width, height));
        let max_cells = if is_small { MAX_LISTED_CELLS_WITH_CODE } else { MAX_LISTED_CELLS };
        if board.population() * motion.period as f64 <= max_cells && board.require_in_range().is_ok() {
            return Self::from_phases(board, motion, life);
        }
        // Without the other phases, the first decides whether the object is oversized.
        let apgcode = (!is_small).then(|| format!("ov_{}", prefix(motion, board.pattern.population())));
        Ok(Self { motion, apgcode, figures: None })
    }

    fn from_phases(board: &Snapshot, motion: Motion, life: &Universe) -> Result<Self> {
        let rule = board.pattern.rule();
        let first = board.cell_list(life)?;
        let mut orbits = OrbitCache::new(rule);
        // A ship that the grid brings back to its place is described as the ship that it is on the plane.
        if turns_ships(rule.grid())
            && let Some((phase, ship)) = orbits.lapping_ship(&first, motion.period, life.control())?
        {
            return measure(&orbits.stepper, Grid::PLANE, &phase, ship.motion(), life);
        }
        measure(&orbits.stepper, rule.grid(), &first, motion, life)
    }
}

/// Steps through one period from the phase `first`, and gathers the statistics and the code.
fn measure(
    stepper: &ListStepper,
    grid: Grid,
    first: &CellList,
    motion: Motion,
    life: &Universe,
) -> Result<PeriodicSummary> {
    let whole = in_one_piece(grid, &first.cells);
    let images: Vec<Vec<Cell>> = stepper.symmetries().iter().map(|symmetry| symmetry.image(&whole)).collect();
    let mut figures = Figures {
        least_population: u64::MAX,
        greatest_population: 0,
        width: 0,
        height: 0,
        modulus: motion.period,
        symmetry: symmetry_name(stepper, &images),
        changes: 0,
        period: motion.period,
        rotor_and_envelope: None,
    };
    let mut code = ApgcodeBuilder::new(stepper, grid);
    let mut rotor = HashSet::new();
    let mut previous = first.cells.clone();
    for (age, phase) in (1..=motion.period).zip(stepper.phases(grid, &first.cells, first.is_odd).skip(1)) {
        life.require_not_cancelled()?;
        code.add(&phase);
        figures.least_population = figures.least_population.min(phase.cells.len() as u64);
        figures.greatest_population = figures.greatest_population.max(phase.cells.len() as u64);
        let could_be_mod = age < figures.modulus
            && motion.period.is_multiple_of(age)
            && age.is_multiple_of(background_period(stepper.rule));
        if could_be_mod && images.contains(&Isometry::IDENTITY.image(&in_one_piece(grid, &phase.cells))) {
            figures.modulus = age;
        }
        let changed = symmetric_difference(&previous, &phase.cells);
        figures.changes += changed.len() as u64;
        if motion.is_moving() {
            figures.widen_to_fit(&in_one_piece(grid, &phase.cells));
        } else {
            rotor.extend(changed);
        }
        previous = phase.cells;
    }
    if !motion.is_moving() {
        let stator = first.cells.iter().filter(|cell| !rotor.contains(*cell));
        let envelope: Vec<Cell> = stator.chain(&rotor).copied().collect();
        figures.rotor_and_envelope = Some((rotor.len() as u64, envelope.len() as u64));
        figures.widen_to_fit(&in_one_piece(grid, &envelope));
    }
    let apgcode = code.finish(motion, first.cells.len());
    Ok(PeriodicSummary { motion, apgcode: Some(apgcode), figures: Some(figures) })
}

/// The width and height of the cells' bounding box.
fn sides(cells: &[Cell]) -> [u64; 2] {
    extent(cells).map(|(least, most)| most.abs_diff(least) + 1)
}

/// The cells that are in just one of two lists.
fn symmetric_difference(a: &[Cell], b: &[Cell]) -> Vec<Cell> {
    // Both lists are in reading order, and the stable sort makes use of sorted runs.
    let mut both = [a, b].concat();
    both.sort_by_key(reading_order);
    both.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|single| single[0]).collect()
}

/// Names the symmetry of a phase as Catagolue does. `images` are the phase's images under each of the rule's
/// symmetries.
///
/// The name starts with the group: `C` without mirrors or `D` with them, and its order. Then `+` stands for
/// orthogonal mirrors and `x` for diagonal ones. The last digit says whether the centre is on a cell (1), an
/// edge (2) or a vertex (4).
fn symmetry_name(stepper: &ListStepper, images: &[Vec<Cell>]) -> String {
    let phase = &images[0];
    let own_symmetries = stepper.symmetries().iter().zip(images).filter(|(_, image)| *image == phase);
    let order = own_symmetries.clone().count();
    let mirror = own_symmetries.map(|(&symmetry, _)| symmetry).find(|symmetry| symmetry.is_reflection());
    let group = format!("{}{order}", if mirror.is_none() { 'C' } else { 'D' });
    if order == 1 || stepper.rule.neighbourhood() == Neighbourhood::Hexagonal {
        return group;
    }
    // The middle of an odd side is one cell, and that of an even side lies between two.
    let [across, down] = sides(phase).map(|side| 2 - side % 2);
    let centre = across * down;
    // A diagonal mirror takes the x axis to the y axis, and one between left and right reverses it.
    match (order, mirror.map(|mirror| mirror.apply((1, 0)))) {
        (8, _) | (_, None) => format!("{group}_{centre}"),
        (2, Some((0, _))) => format!("{group}_x"),
        (2, Some((x, _))) => format!("{group}_+{}", if x < 0 { across } else { down }),
        (_, Some((0, _))) => format!("{group}_x{centre}"),
        (_, Some(_)) => format!("{group}_+{centre}"),
    }
}
