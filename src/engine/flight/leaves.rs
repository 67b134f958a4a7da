//! Each distinct square of cells, stored once, with a ship that was recognised in it.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::kernel::{Leaf, prefetch};
use crate::objects::ship::Ship;
use crate::objects::ship_catalogue::ShipCatalogue;

/// A ship is not lifted if it would be touching the rest of its leaf after any of these generations. Many
/// gliders are eaten as soon as they are made, and so short a flight saves less than it costs to lift and
/// land them.
const TOO_SHORT_FLIGHTS: [i64; 4] = [8, 16, 24, 32];

/// The name of a leaf: its index, shifted left past a bit that says whether a ship was recognised in it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct LeafId(u32);

impl LeafId {
    pub(super) const EMPTY: Self = Self(0);

    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn has_ship(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A ship in or beside a leaf, in one word. Its position counts from the leaf's corner.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct PackedShip(u32);

impl PackedShip {
    pub(super) fn new(ship: Ship) -> Self {
        let (x, y) = ship.origin;
        let packed = Self(u32::from_le_bytes([ship.kind as u8, ship.phase as u8, x as u8, y as u8]));
        debug_assert_eq!(packed.unpack(), ship);
        packed
    }

    fn unpack(self) -> Ship {
        let [kind, phase, x, y] = self.0.to_le_bytes();
        Ship { kind: kind.into(), phase: phase.into(), origin: ((x as i8).into(), (y as i8).into()) }
    }
}

pub(super) struct LeafStore {
    cells: Vec<Leaf>,
    ids: HashTable<LeafId>,
    hasher: DefaultHashBuilder,
    /// For each leaf that has a ship, the first of them, and the leaf that is left without it.
    ships: Vec<(PackedShip, LeafId)>,
    /// What a leaf becomes when a ship lands on it.
    landings: HashMap<(LeafId, PackedShip), LeafId>,
}

impl LeafStore {
    pub(super) fn new() -> Self {
        Self {
            cells: vec![Leaf::EMPTY],
            ids: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            ships: vec![Default::default()],
            landings: HashMap::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = size_of_val(&self.cells[..]) + size_of_val(&self.ships[..]);
        lists + self.ids.allocation_size() + self.landings.allocation_size()
    }

    #[inline]
    pub(super) fn cells(&self, id: LeafId) -> &Leaf {
        &self.cells[id.index()]
    }

    /// The id of `leaf`, which is stored and searched for ships if it is new.
    pub(super) fn intern(&mut self, leaf: &Leaf, catalogue: &ShipCatalogue) -> LeafId {
        if leaf.is_empty() {
            return LeafId::EMPTY;
        }
        let hash = self.hasher.hash_one(leaf);
        if let Some(&id) = self.ids.find(hash, |&id| self.cells(id) == leaf) {
            return id;
        }
        let with_rest = ship_to_lift(leaf, catalogue)
            .map(|(ship, rest)| (PackedShip::new(ship), self.intern(&rest, catalogue)));
        let id = LeafId((self.cells.len() as u32) << 1 | u32::from(with_rest.is_some()));
        self.cells.push(*leaf);
        self.ships.push(with_rest.unwrap_or_default());
        self.ids.insert_unique(hash, id, |id| self.hasher.hash_one(self.cells[id.index()]));
        id
    }

    #[inline]
    pub(super) fn prefetch_ship(&self, leaf: LeafId) {
        prefetch(&self.ships[leaf.index()]);
    }

    /// A ship in the leaf, and what is left without it. The ship's position counts from the leaf's corner.
    #[inline]
    pub(super) fn ship_in(&self, leaf: LeafId) -> Option<(Ship, LeafId)> {
        let (ship, rest) = self.ships[leaf.index()];
        leaf.has_ship().then(|| (ship.unpack(), rest))
    }

    /// The leaf with the cells of `ship` added. The ship's position counts from the leaf's corner.
    pub(super) fn with_ship(&mut self, leaf: LeafId, ship: Ship, catalogue: &ShipCatalogue) -> LeafId {
        let key = (leaf, PackedShip::new(ship));
        if let Some(&known) = self.landings.get(&key) {
            return known;
        }
        // The two have no cell in common, so flipping the ship's cells adds them.
        let with_ship = self.intern(&catalogue.toggled(ship, self.cells(leaf)), catalogue);
        self.landings.insert(key, with_ship);
        with_ship
    }
}

/// The first ship in a leaf that is worth lifting, and the cells that are left without it.
fn ship_to_lift(leaf: &Leaf, catalogue: &ShipCatalogue) -> Option<(Ship, Leaf)> {
    let mut ships = catalogue.ships_in(leaf).map(|ship| (ship, catalogue.toggled(ship, leaf)));
    ships.find(|(ship, rest)| {
        let kind = &catalogue.kinds()[ship.kind];
        !TOO_SHORT_FLIGHTS.iter().any(|&time| kind.touches(*ship, time, rest))
    })
}
