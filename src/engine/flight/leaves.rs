//! Each distinct square of cells, stored once, with the ships that were recognised in it.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use smallvec::SmallVec;

use crate::kernel::Leaf;
use crate::objects::ship::Ship;
use crate::objects::ship_catalogue::ShipCatalogue;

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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
    /// The ships in each leaf that has any.
    ships: HashMap<LeafId, SmallVec<[PackedShip; 4]>>,
    /// What a leaf becomes when a ship is lifted from it or lands on it.
    toggles: HashMap<(LeafId, PackedShip), LeafId>,
}

impl LeafStore {
    pub(super) fn new() -> Self {
        Self {
            cells: vec![Leaf::EMPTY],
            ids: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            ships: HashMap::new(),
            toggles: HashMap::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let tables =
            self.ids.allocation_size() + self.ships.allocation_size() + self.toggles.allocation_size();
        size_of_val(&self.cells[..]) + tables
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
        let ships: SmallVec<_> = catalogue.ships_in(leaf).map(PackedShip::new).collect();
        let id = LeafId((self.cells.len() as u32) << 1 | u32::from(!ships.is_empty()));
        if id.has_ship() {
            self.ships.insert(id, ships);
        }
        self.cells.push(*leaf);
        self.ids.insert_unique(hash, id, |id| self.hasher.hash_one(self.cells[id.index()]));
        id
    }

    /// The ships that were recognised in a leaf, with their positions counted from its corner.
    pub(super) fn ships_in(&self, leaf: LeafId) -> impl Iterator<Item = Ship> + use<> {
        self.ships.get(&leaf).cloned().unwrap_or_default().into_iter().map(PackedShip::unpack)
    }

    /// The leaf with the cells of `ship` flipped. The ship's position counts from the leaf's corner.
    pub(super) fn toggled(&mut self, leaf: LeafId, ship: Ship, catalogue: &ShipCatalogue) -> LeafId {
        let key = (leaf, PackedShip::new(ship));
        if let Some(&known) = self.toggles.get(&key) {
            return known;
        }
        let toggled = self.intern(&catalogue.kinds()[ship.kind].toggled(ship, self.cells(leaf)), catalogue);
        self.toggles.insert(key, toggled);
        toggled
    }
}
