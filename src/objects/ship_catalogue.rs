//! Learns the small spaceships of a rule, and recognises them among the cells of a leaf.
//!
//! A *cluster* is a box of cells with nothing alive within reach of the box. No ship is built in: a cluster
//! is run alone, and if it comes back displaced, all its phases and their images under the rule's symmetries
//! go into a hash map. Recognising a ship is then one look-up.

use hashbrown::{HashMap, HashSet};

use super::cell_list::{CellList, Extent, extent, in_reading_order};
use super::hull::REACH;
use super::list_stepper::{ListStepper, background_period};
use super::orbit::{Object, OrbitCache};
use super::ship::{Ship, ShipKind, ShipPhase};
use crate::kernel::{LEAF_SIDE, Leaf, set_bits};
use crate::rule::{Cell, Rule};
use crate::system::Control;

// These limits are judgements. Higher ones admit rarer ships, and waste more time on what is not one.

/// The greatest width and height of any phase of a ship. With its reach on both sides, it is half a leaf.
pub(crate) const MAX_SHIP_SIDE: usize = LEAF_SIDE / 2 - 2 * REACH as usize;
/// The greatest width and height of the path that a ship covers in so many generations. It rules out only
/// ships that are both large and fast.
pub(crate) const MAX_PATH_SIDE: i64 = 25;
pub(crate) const PATH_GENERATIONS: i64 = 16;
/// The longest period of a ship.
const MAX_PERIOD: u64 = 32;
/// No ship is learned once there are this many kinds.
const MAX_KINDS: usize = 128;
/// The shapes that proved not to be ships are forgotten once they are this many.
const MAX_REJECTED: usize = 1 << 12;

/// The rows of a cluster, with its bounding box at (0, 0).
type ClusterShape = [u16; MAX_SHIP_SIDE];

/// The ships that have been learned in one rule.
pub(crate) struct ShipCatalogue {
    kinds: Vec<ShipKind>,
    /// The kind and the phase that each shape is. In a B0 rule, only even generations are here.
    known: HashMap<ClusterShape, (usize, usize)>,
    rejected: HashSet<ClusterShape>,
    orbits: OrbitCache,
}

impl ShipCatalogue {
    pub(crate) fn new(rule: Rule) -> Self {
        Self {
            kinds: Vec::new(),
            known: HashMap::new(),
            rejected: HashSet::new(),
            orbits: OrbitCache::new(rule),
        }
    }

    pub(crate) fn kinds(&self) -> &[ShipKind] {
        &self.kinds
    }

    pub(super) fn stepper(&self) -> &ListStepper {
        &self.orbits.stepper
    }

    /// `leaf`, whose corner is at (0, 0), with the cells of the ship at time 0 flipped.
    pub(crate) fn toggled(&self, ship: Ship, leaf: &Leaf) -> Leaf {
        self.kinds[ship.kind].toggled(ship, leaf)
    }

    /// The known ships among the clusters of `leaf`, which is at time 0 and has its corner at (0, 0).
    ///
    /// In a B0 rule the generation must be even.
    #[inline]
    pub(crate) fn ships_in(&self, leaf: &Leaf) -> impl Iterator<Item = Ship> {
        clusters(leaf).filter_map(move |(shape, (x, y))| {
            let &(kind, phase) = self.known.get(&shape)?;
            let (dx, dy) = self.kinds[kind].phases[phase].corner((0, 0));
            Some(Ship { kind, phase, origin: (x - dx, y - dy) })
        })
    }

    /// Tests the clusters of `leaf` that have not been seen before. Returns whether any is a ship.
    ///
    /// In a B0 rule the generation must be even.
    pub(crate) fn learn_from(&mut self, leaf: &Leaf) -> bool {
        let kinds_before = self.kinds.len();
        for (shape, _) in clusters(leaf) {
            if self.known.contains_key(&shape)
                || self.rejected.contains(&shape)
                || self.kinds.len() >= MAX_KINDS
            {
                continue;
            }
            let rows = (0..).zip(shape);
            let cells: Vec<Cell> =
                rows.flat_map(|(y, row)| set_bits(row.into()).map(move |x| (x as i64, y))).collect();
            if self.learn(cells.clone()) {
                for symmetry in self.stepper().symmetries().to_vec() {
                    self.learn(symmetry.image(&cells));
                }
            } else {
                if self.rejected.len() >= MAX_REJECTED {
                    self.rejected.clear();
                }
                self.rejected.insert(shape);
            }
            self.orbits.trim();
        }
        self.kinds.len() > kinds_before
    }

    /// Adds the kind of ship that `cells` are, unless it is known. Returns whether they are a small ship.
    fn learn(&mut self, cells: Vec<Cell>) -> bool {
        let first = CellList { cells: in_reading_order(cells.into_iter()), is_odd: false };
        // With no limits but the default memory, a failure means only that no ship is learned.
        let object = self.orbits.object(&first, MAX_PERIOD, &Control::default()).ok().flatten();
        let Some(ship) = object.filter(is_small_ship) else { return false };
        let kind = ShipKind::of(&ship);
        if !self.known.contains_key(&shape_of(&kind.phases[0])) {
            let spacing = background_period(self.stepper().rule) as usize;
            let phases = kind.phases.iter().enumerate().step_by(spacing);
            self.known.extend(phases.map(|(index, phase)| (shape_of(phase), (self.kinds.len(), index))));
            self.kinds.push(kind);
        }
        true
    }
}

fn is_small_ship(object: &Object) -> bool {
    let motion = object.motion();
    let fits = |area: Extent, side: i64| area.iter().all(|(least, most)| most - least < side);
    let is_small_at = |time: i64| fits(extent(object.placed_phase(time).0), MAX_SHIP_SIDE as i64);
    let path = object.hull().union(object.hull().rewound(motion, PATH_GENERATIONS));
    motion.is_moving() && (0..motion.period as i64).all(is_small_at) && fits(path.extent(), MAX_PATH_SIDE)
}

fn shape_of(phase: &ShipPhase) -> ClusterShape {
    std::array::from_fn(|y| phase.cells.0[y] as u16)
}

/// The shape and the top-left cell of each cluster that is small enough to be a ship, and is not within reach
/// of any cell outside the leaf. No two of them share a cell.
#[inline]
fn clusters(leaf: &Leaf) -> impl Iterator<Item = (ClusterShape, Cell)> {
    let mut unseen = *leaf;
    let mut row = 0;
    std::iter::from_fn(move || {
        loop {
            row += unseen.0[row..].iter().position(|&cells| cells != 0)?;
            let cluster = ClusterBox::around(leaf, unseen.0[row].trailing_zeros() as usize, row);
            // A box may grow around an earlier cluster, and is then passed over.
            let shape = cluster.may_be_ship().then(|| cluster.shape_in(&unseen));
            for cells in &mut unseen.0[cluster.top..=cluster.bottom] {
                *cells &= !cluster.columns(0);
            }
            if let Some(shape) = shape.filter(|shape| *shape == cluster.shape_in(leaf)) {
                return Some((shape, (cluster.left as i64, cluster.top as i64)));
            }
        }
    })
}

/// The bounding box of a cluster in a leaf. All four sides are inclusive.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ClusterBox {
    left: usize,
    right: usize,
    top: usize,
    bottom: usize,
}

impl ClusterBox {
    const MARGIN: usize = REACH as usize;

    /// Grows a box from the live cell (`x`, `y`) until no other is within reach of it.
    #[inline]
    fn around(leaf: &Leaf, x: usize, y: usize) -> Self {
        let mut cluster = Self { left: x, right: x, top: y, bottom: y };
        loop {
            let within_reach = cluster.columns(Self::MARGIN);
            let mut columns = 0;
            let mut rows = 0u32;
            for y in
                cluster.top.saturating_sub(Self::MARGIN)..LEAF_SIDE.min(cluster.bottom + Self::MARGIN + 1)
            {
                let cells = leaf.0[y] & within_reach;
                columns |= cells;
                rows |= u32::from(cells != 0) << y;
            }
            let grown = Self {
                left: columns.trailing_zeros() as usize,
                right: columns.ilog2() as usize,
                top: rows.trailing_zeros() as usize,
                bottom: rows.ilog2() as usize,
            };
            if grown == cluster {
                return cluster;
            }
            cluster = grown;
        }
    }

    /// A mask of its columns, and of `margin` more on each side.
    #[inline]
    fn columns(&self, margin: usize) -> u32 {
        ((2u64 << (self.right + margin)) - (1 << self.left.saturating_sub(margin))) as u32
    }

    /// The cells of `leaf` in the box, which must be small enough for a ship.
    #[inline]
    fn shape_in(&self, leaf: &Leaf) -> ClusterShape {
        let mut shape = ClusterShape::default();
        for (row, cells) in shape.iter_mut().zip(&leaf.0[self.top..=self.bottom]) {
            *row = ((cells & self.columns(0)) >> self.left) as u16;
        }
        shape
    }

    #[inline]
    fn may_be_ship(&self) -> bool {
        let is_inside =
            self.left.min(self.top) >= Self::MARGIN && self.right.max(self.bottom) + Self::MARGIN < LEAF_SIDE;
        is_inside && (self.right - self.left).max(self.bottom - self.top) < MAX_SHIP_SIDE
    }
}
