//! Loading, reading and editing the board. Reading calculates the ships' cells, and lands none.

use super::fleet::ShipId;
use super::ground::Ground;
use super::schedule::Schedule;
use super::{Flight, RANGE_BITS, out_of_range};
use crate::count::Count;
use crate::engine::{Board, Setup};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::Leaf;
use crate::objects::cell_list::{Extent, shifted};
use crate::objects::ship::dot;
use crate::objects::ship_catalogue::{MAX_SHIP_SIDE, ShipCatalogue};
use crate::objects::ship_search::ShipsAndRest;
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;

/// Estimates of what a ship takes in the fleet, and what a leaf of other cells takes after the first step: a square
/// on each lattice, with their cells and results.
const BYTES_PER_SHIP: f64 = 150.0;
const BYTES_PER_GROUND_LEAF: f64 = 700.0;
/// The ships around this many cells are learned before a board is loaded. It is a judgement: a ship that they miss is
/// too rare to matter much, and is learned during the run.
const CELLS_SAMPLED_ON_LOADING: u32 = 64;
/// A box of just the cell (0, 0).
const ONE_CELL: Extent = [(0, 0); 2];

impl Flight {
    /// Loads a board. `is_odd` says whether its generation is, which matters in a B0 rule.
    pub(crate) fn from_tree(tree: &Tree, is_odd: bool, setup: &Setup) -> Result<Self> {
        let tree = tree.trimmed();
        if tree.level > RANGE_BITS {
            return Err(out_of_range());
        }
        Self::require_room_for(&tree, setup)?;
        let mut flight = Self {
            ground: Ground::new(setup.kernel.clone())?,
            schedule: Schedule::default(),
            catalogue: ShipCatalogue::new(setup.rule),
            sweeps: Vec::new(),
            now: 0,
            origin: tree.origin.clone(),
            work: 0,
            loaded_ships: 0,
            repeats: Default::default(),
            upkeep: Default::default(),
            overflights: Vec::new(),
            close_passes: Vec::new(),
            filter: Default::default(),
            setup: setup.clone(),
        };
        if !(is_odd && setup.rule.alternates()) {
            flight.catalogue.learn_from_sample(&tree, CELLS_SAMPLED_ON_LOADING);
            flight.add_kinds();
        }
        let ShipsAndRest { ships, rest } = flight.catalogue.split(&tree);
        setup.require_memory(
            ships.len() as f64 * BYTES_PER_SHIP + rest.len() as f64 * BYTES_PER_GROUND_LEAF,
        )?;
        for (corner, leaf) in rest {
            flight.ground.edit(shifted(ONE_CELL, corner), |leaves, _, _| {
                leaves.intern(leaf.leaf(), &flight.catalogue)
            });
        }
        flight.loaded_ships = ships.len();
        for ship in ships {
            flight.schedule.load(ship, flight.catalogue.kinds());
        }
        flight.put_landed_on_ground();
        Ok(flight)
    }

    /// Fails if the board would not fit even if each leaf were one ship.
    pub(super) fn require_room_for(tree: &Tree, setup: &Setup) -> Result<()> {
        setup.require_memory(tree.root.leaf_count() * BYTES_PER_SHIP)
    }

    /// The position of a cell of the plane, or `None` if it is out of range.
    fn locate(&self, (x, y): Cell) -> Option<Cell> {
        let (x, y) = (&Point::new(x, y) - &self.origin).to_i64()?;
        (x.unsigned_abs().max(y.unsigned_abs()) <= 4 << RANGE_BITS).then_some((x, y))
    }

    /// The ship in flight that has this live cell, if any has.
    fn ship_with(&self, cell: Cell) -> Option<ShipId> {
        let kinds = self.catalogue.kinds();
        let fleet = &self.schedule.fleet;
        let lanes = fleet.approaching(|axis| (dot(axis, cell), dot(axis, cell)), self.now, kinds);
        let within_reach = lanes.flat_map(|ships| ships.take_while(|&(_, arrival)| arrival <= self.now));
        within_reach.map(|(id, _)| id).find(|&id| {
            let ship = fleet.ship(id);
            let (cells, (x, y)) = kinds[ship.kind].cells_at(ship, self.now);
            let [column, row] = [cell.0 - x, cell.1 - y].map(|offset| offset as u64);
            column.max(row) < MAX_SHIP_SIDE as u64 && cells.get(column as usize, row as usize)
        })
    }

    /// The bounding box of each ship, and of the cells in each square.
    fn boxes(&self) -> impl Iterator<Item = Extent> {
        let squares = self.ground.leaves().map(|(corner, leaf)| {
            let span = |bits: u32| (bits.trailing_zeros().into(), bits.ilog2().into());
            shifted([span(leaf.columns()), span(leaf.rows())], corner)
        });
        squares.chain(self.schedule.fleet.ships().map(|ship| {
            let kind = &self.catalogue.kinds()[ship.kind];
            kind.extent(kind.at(ship, self.now))
        }))
    }
}

impl Board for Flight {
    fn tree(&self) -> Tree {
        let kinds = self.catalogue.kinds();
        let ships = self.schedule.fleet.ships().map(|ship| kinds[ship.kind].cells_at(ship, self.now));
        let mut parts: Vec<(&Leaf, Cell)> =
            self.ground.leaves().map(|(corner, leaf)| (leaf, corner)).chain(ships).collect();
        // In this order the builder's batches hardly overlap, so uniting them costs little. Each lane is in order
        // already, which the stable sort gains from.
        parts.sort_by_key(|&(_, (_, y))| y);
        let mut builder = Builder::default();
        for (cells, (x, y)) in parts {
            let height = cells.0.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
            builder.rows(x, y, &cells.0.map(u64::from)[..height]);
        }
        builder.finish().shifted(&self.origin)
    }

    fn live_cells(&self) -> Count {
        let on_ground: u64 = self.ground.leaves().map(|(_, leaf)| u64::from(leaf.population())).sum();
        (on_ground + self.schedule.fleet.population_at(self.now, self.catalogue.kinds())).into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let union = |a: Extent, b: Extent| [0, 1].map(|i| (a[i].0.min(b[i].0), a[i].1.max(b[i].1)));
        let [(left, right), (top, bottom)] = self.boxes().reduce(union)?;
        Some(Rect::between(Point::new(left, top), Point::new(right + 1, bottom + 1)).shifted(&self.origin))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.locate(cell).is_some_and(|cell| self.ground.is_alive(cell) || self.ship_with(cell).is_some())
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        let position = self.locate(cell).ok_or_else(out_of_range)?;
        if self.is_alive(cell) == alive {
            return Ok(());
        }
        if let Some(id) = self.ship_with(position) {
            self.schedule.make_near(id, self.now, self.catalogue.kinds());
            self.schedule.land(id, self.catalogue.kinds());
            self.put_landed_on_ground();
        }
        self.ground.edit(shifted(ONE_CELL, position), |leaves, leaf, (x, y)| {
            let mut cells = *leaves.cells(leaf);
            cells.set((position.0 - x) as usize, (position.1 - y) as usize, alive);
            leaves.intern(&cells, &self.catalogue)
        });
        self.repeats.reset();
        Ok(())
    }
}
