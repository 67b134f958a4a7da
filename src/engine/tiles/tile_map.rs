//! Which tiles exist, where they are, and which are neighbours.
//!
//! A tile is known by its number, which indexes flat arrays here and in the engine. Each tile keeps its
//! neighbours' numbers, so the hash map from positions is needed only to add or remove a tile, or to find a
//! given cell.

use hashbrown::HashMap;

/// A tile's column and row among the tiles.
pub(super) type TilePosition = (i64, i64);

/// The number that stands for any missing tile. Its cells are always dead, so visits need no special case.
pub(super) const NO_TILE: u32 = 0;

/// For each phase, the offsets of the horizontal, vertical and diagonal neighbour that a visit reads.
const NEIGHBOUR_OFFSETS: [[TilePosition; 3]; 2] = [[(1, 0), (0, 1), (1, 1)], [(-1, 0), (0, -1), (-1, -1)]];

/// What a round needs to know of a tile besides its cells. Each field is indexed by phase.
///
/// The alignment keeps a record within one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct TileRecord {
    /// The tiles at [`NEIGHBOUR_OFFSETS`], or [`NO_TILE`].
    pub(super) neighbours: [[u32; 3]; 2],
    /// The live cells in the tile's square when it was last counted.
    pub(super) population: [u16; 2],
}

/// The tiles that exist, by number and by position.
pub(super) struct TileMap {
    pub(super) records: Vec<TileRecord>,
    positions: Vec<TilePosition>,
    numbers: HashMap<TilePosition, u32>,
    /// The numbers of removed tiles, to be used again.
    free_numbers: Vec<u32>,
}

impl TileMap {
    /// An empty map, with only the entry for [`NO_TILE`].
    pub(super) fn new() -> Self {
        Self {
            records: vec![TileRecord::default()],
            positions: vec![(0, 0)],
            numbers: HashMap::new(),
            free_numbers: Vec::new(),
        }
    }

    /// One more than the highest tile number so far. It does not fall when tiles are removed.
    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn position(&self, tile: u32) -> TilePosition {
        self.positions[tile as usize]
    }

    /// The tile at `position`, or [`NO_TILE`].
    pub(super) fn find(&self, position: TilePosition) -> u32 {
        self.numbers.get(&position).copied().unwrap_or(NO_TILE)
    }

    pub(super) fn find_or_add(&mut self, position: TilePosition) -> u32 {
        match self.find(position) {
            NO_TILE => self.add(position),
            tile => tile,
        }
    }

    /// One of the three neighbours that `tile` reads in `phase`, which is added if it is missing.
    #[inline]
    pub(super) fn neighbour_or_add(&mut self, tile: u32, phase: usize, side: usize) -> u32 {
        match self.records[tile as usize].neighbours[phase][side] {
            NO_TILE => {
                let (x, y) = self.position(tile);
                let (dx, dy) = NEIGHBOUR_OFFSETS[phase][side];
                self.add((x + dx, y + dy))
            }
            neighbour => neighbour,
        }
    }

    /// Adds a tile where there is none, and returns its number.
    #[cold]
    fn add(&mut self, position: TilePosition) -> u32 {
        let tile = self.free_numbers.pop().unwrap_or_else(|| {
            self.records.push(TileRecord::default());
            self.positions.push(position);
            self.records.len() as u32 - 1
        });
        let neighbours = NEIGHBOUR_OFFSETS
            .map(|sides| sides.map(|(dx, dy)| self.find((position.0 + dx, position.1 + dy))));
        self.records[tile as usize] = TileRecord { neighbours, ..TileRecord::default() };
        self.positions[tile as usize] = position;
        self.numbers.insert(position, tile);
        self.link_neighbours(tile, tile);
        tile
    }

    /// Removes a tile. Both of its squares must be dead, since the next tile with its number inherits them.
    #[cold]
    pub(super) fn remove(&mut self, tile: u32) {
        self.link_neighbours(tile, NO_TILE);
        self.numbers.remove(&self.positions[tile as usize]);
        self.free_numbers.push(tile);
    }

    /// Sets every link that leads back from a neighbour of `tile` to `number`.
    fn link_neighbours(&mut self, tile: u32, number: u32) {
        for (phase, sides) in self.records[tile as usize].neighbours.into_iter().enumerate() {
            for (side, neighbour) in sides.into_iter().enumerate() {
                if neighbour != NO_TILE {
                    // The other phase's offsets are the opposites of this phase's.
                    self.records[neighbour as usize].neighbours[1 - phase][side] = number;
                }
            }
        }
    }
}
