//! The shapes that a fast path has met: which are ships, and which objects the others hold. The cache outlives
//! each pattern. It affects the speed of a run, but never its result.

use std::sync::Arc;

use hashbrown::HashMap;

use super::scratch::run_alone;
use super::ship::ShipType;
use crate::kernel::soup::{Area, BoardBatch, Phases, Shape, SoupBoard};
use crate::objects::cell_list::{CellList, in_reading_order};
use crate::objects::list_stepper::background_period;
use crate::objects::orbit::{Object, OrbitCache};
use crate::objects::parts::objects_of_periodic;
use crate::rule::{Cell, Rule};
use crate::system::{Control, Reservation};

/// An estimate of what an entry takes besides its cells and objects: its slot in a table that may be half
/// empty, and two allocations.
const BYTES_PER_ENTRY: usize = 160;

/// A type of ship, and the index of one of its phases.
pub(super) type ShipPhase = (Arc<ShipType>, usize);

/// A key is a single even generation. That is enough, because it determines all the other phases.
pub(super) struct ShapeCache {
    /// Each phase of each known ship, and as `None` each shape that was tested and is no ship.
    ships: HashMap<Shape, Option<ShipPhase>>,
    /// The objects in each cluster of ash, with positions counted from its corner.
    ash: HashMap<Shape, Box<[Object]>>,
    pub(super) orbits: OrbitCache,
    /// The memory limit for taking clusters apart. The orbits outlive any caller's job, so they have their own.
    pub(super) control: Control,
    /// The memory of the two tables. The orbits in them have reservations of their own.
    reservation: Reservation,
    table_bytes: usize,
    max_bytes: usize,
    /// The cluster that was read last.
    shape: Shape,
}

impl ShapeCache {
    pub(super) fn new(rule: Rule, max_bytes: usize) -> Self {
        let mut control = Control::default();
        // A full cache must leave room to take one more cluster apart.
        control.memory = Some(2 * max_bytes);
        Self {
            ships: HashMap::new(),
            ash: HashMap::new(),
            orbits: OrbitCache::new(rule),
            reservation: control.reserve(0.0),
            control,
            table_bytes: 0,
            max_bytes,
            shape: Shape::default(),
        }
    }

    /// The ship that a cluster is. An unknown shape is run alone if there are `scratch` boards to run it on.
    pub(super) fn ship(
        &mut self,
        board: &SoupBoard,
        cluster: Area,
        scratch: Option<&mut BoardBatch>,
    ) -> Option<ShipPhase> {
        board.read(cluster, &mut self.shape);
        if let Some(known) = self.ships.get(&self.shape) {
            return known.clone();
        }
        let ship_type = run_alone(&self.shape, scratch?).and_then(|(phases, motion)| {
            let objects = self.objects_in(board, cluster, motion.period)?;
            Some(Arc::new(ShipType::new(phases, motion, objects)))
        });
        let Some(ship_type) = ship_type else {
            self.make_room(self.shape.heap_bytes());
            self.ships.insert(self.shape.clone(), None);
            return None;
        };
        for (index, (shape, _)) in ship_type.phases.iter().enumerate() {
            self.make_room(2 * shape.heap_bytes());
            self.ships.insert(shape.clone(), Some((ship_type.clone(), index)));
        }
        Some((ship_type, 0))
    }

    /// Adds the objects on `board` to `found`, with positions counted from `origin`. Returns whether every
    /// cluster could be taken apart.
    ///
    /// The board must repeat after `period` generations, and its buffers must hold the cells of all its
    /// phases. It must be cleared afterwards.
    pub(super) fn list_ash(
        &mut self,
        board: &mut SoupBoard,
        period: u64,
        origin: (i32, i32),
        found: &mut Vec<Object>,
    ) -> bool {
        let mut is_complete = true;
        board.drain_clusters(|board, cluster| {
            let corner: Cell = ((cluster.left - origin.0).into(), (cluster.top - origin.1).into());
            let mut add =
                |objects: &[Object]| found.extend(objects.iter().map(|object| object.shifted(corner)));
            board.read(cluster, &mut self.shape);
            if let Some(objects) = self.ash.get(&self.shape) {
                add(objects);
            } else if let Some(objects) =
                self.objects_in(board, cluster, self.period_of(board, cluster, period))
            {
                add(&objects);
                self.make_room(self.shape.heap_bytes() + size_of_val(&objects[..]));
                self.ash.insert(self.shape.clone(), objects.into());
            } else {
                is_complete = false;
            }
        });
        is_complete
    }

    /// A period of one cluster on a board that has `period`. Most clusters are still, and need less watching.
    fn period_of(&self, board: &SoupBoard, cluster: Area, period: u64) -> u64 {
        let is_still = period == 2 && board.cells(cluster, Phases::Even) == board.cells(cluster, Phases::Odd);
        if is_still { background_period(self.orbits.stepper.rule) } else { period }
    }

    /// Takes apart a cluster that repeats after `period` generations, in place or displaced.
    #[cold]
    fn objects_in(&mut self, board: &SoupBoard, cluster: Area, period: u64) -> Option<Vec<Object>> {
        let cells = in_reading_order(board.cells(cluster, Phases::Even).into_iter());
        let whole = CellList { cells, is_odd: false };
        // A cluster that is too large for this memory limit is left to the prover, which has the caller's.
        objects_of_periodic(&whole, period, &mut self.orbits, &self.control).ok().flatten()
    }

    /// Counts a new entry that holds `bytes`. A full cache is first emptied. That is cruder than evicting
    /// single entries, but a hit costs no bookkeeping, and the common shapes are soon learned again.
    fn make_room(&mut self, bytes: usize) {
        if self.table_bytes + self.reservation.others() > self.max_bytes {
            self.ships.clear();
            self.ash.clear();
            self.orbits = OrbitCache::new(self.orbits.stepper.rule);
            self.table_bytes = 0;
        }
        self.table_bytes += BYTES_PER_ENTRY + bytes;
        self.reservation.resize(self.table_bytes as f64);
    }
}
