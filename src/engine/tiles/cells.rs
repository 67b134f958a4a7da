//! Loading, reading and editing the cells of the tile engine.

use super::tile_map::{TileMap, TilePosition};
use super::tuner::RoundTuner;
use super::{BYTES_PER_TILE, MAX_TREE_LEVEL, Tiles};
use crate::count::Count;
use crate::engine::{Board, Setup};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::LEAF_SIDE;
use crate::kernel::tile::{ALL_STRIPES, HALO_MASK, TILE_HALO, TILE_ROW_MASK, TILE_SIDE, TILE_STEP};
use crate::pattern::tree::{Builder, Tree};
use crate::rule::Cell;
use crate::system::Pages;

const SIDE: i64 = TILE_SIDE as i64;
/// The tiles that a new engine has room for. The arrays grow as needed, so any small number will do.
const INITIAL_CAPACITY: usize = 64;

fn too_wide() -> Error {
    Error::out_of_range(format!("the tiles engine holds cells only within 2^{MAX_TREE_LEVEL} of one another"))
}

/// A cell's place among the tiles.
struct CellInTile {
    position: TilePosition,
    column: usize,
    row: usize,
}

impl CellInTile {
    /// The cell at an offset from the corner of tile (0, 0) in the current phase.
    fn at((x, y): Cell) -> Self {
        Self {
            position: (x.div_euclid(SIDE), y.div_euclid(SIDE)),
            column: x.rem_euclid(SIDE) as usize,
            row: y.rem_euclid(SIDE) as usize,
        }
    }
}

impl Tiles {
    pub(crate) fn from_tree(tree: &Tree, setup: &Setup) -> Result<Self> {
        let tree = tree.trimmed();
        if tree.level > MAX_TREE_LEVEL {
            return Err(too_wide());
        }
        // Refuse at once if even the tightest packing of leaves into tiles would not fit.
        let leaves_per_tile = (TILE_SIDE * TILE_SIDE) as f64 / (LEAF_SIDE * LEAF_SIDE) as f64;
        setup.require_memory(tree.root.leaf_count() / leaves_per_tile * BYTES_PER_TILE)?;
        let mut tiles = Self {
            map: TileMap::new(),
            squares: [Pages::zeroed(INITIAL_CAPACITY)?, Pages::zeroed(INITIAL_CAPACITY)?],
            phase: 0,
            origin: tree.origin.clone(),
            population: [0; 2],
            uncounted: Default::default(),
            awake: Default::default(),
            maybe_oscillating: Default::default(),
            had_live_input: Default::default(),
            tuner: RoundTuner::new(),
            round_length: TILE_STEP,
            stillness_checks_left: 0,
            visited: Vec::new(),
            reports: Vec::new(),
            setup: setup.clone(),
        };
        // Even an empty board needs room for `NO_TILE`.
        tiles.reserve(0)?;
        for strip in tree.strips(&tree.origin)? {
            for (x, node) in &strip.nodes {
                tiles.add_leaf((*x as i64, strip.y as i64), &node.leaf().0)?;
            }
        }
        tiles.recount();
        Ok(tiles)
    }

    /// Adds the cells of a leaf, which may straddle two rows and two columns of tiles.
    fn add_leaf(&mut self, corner: Cell, rows: &[u32; LEAF_SIDE]) -> Result<()> {
        let CellInTile { position: (x, y), column, row } = CellInTile::at(corner);
        let (upper, lower) = rows.split_at((TILE_SIDE - row).min(LEAF_SIDE));
        for (y, first_row, rows) in [(y, row, upper), (y + 1, 0, lower)] {
            for dx in 0..2 {
                let part = |&bits: &u32| ((u64::from(bits) << column) >> (TILE_SIDE * dx)) & TILE_ROW_MASK;
                self.toggle((x + dx as i64, y), first_row, rows.iter().map(part))?;
            }
        }
        Ok(())
    }

    /// Flips cells in a tile's rows from `first_row` on, and wakes the tiles whose blocks include them.
    fn toggle(
        &mut self,
        position: TilePosition,
        first_row: usize,
        flips: impl Iterator<Item = u64> + Clone,
    ) -> Result<()> {
        let flipped_columns = flips.clone().fold(0, |any, bits| any | bits);
        if flipped_columns == 0 {
            return Ok(());
        }
        // The tile and three neighbours may be new.
        self.reserve(4)?;
        let phase = self.phase;
        let tile = self.map.find_or_add(position);

        // Neighbours' halos take the square's first rows and columns in phase 0, and its last in phase 1.
        let halo_start = phase * (TILE_SIDE - TILE_HALO);
        let halo_rows = halo_start..halo_start + TILE_HALO;
        let halo_columns = HALO_MASK << halo_start;

        let square = &mut self.squares[phase][tile as usize];
        let mut flipped_in_halo_rows = 0;
        for (y, bits) in (first_row..).zip(flips) {
            square.rows_mut()[y] ^= bits;
            if halo_rows.contains(&y) {
                flipped_in_halo_rows |= bits;
            }
        }
        self.uncounted[phase].insert(tile, ALL_STRIPES);

        let horizontal = flipped_columns & halo_columns;
        let vertical = flipped_in_halo_rows;
        let diagonal = flipped_in_halo_rows & halo_columns;
        for (side, flipped) in [horizontal, vertical, diagonal].into_iter().enumerate() {
            if flipped != 0 {
                // The tiles that read this one in this phase are those that it reads in the other.
                let neighbour = self.map.neighbour_or_add(tile, 1 - phase, side);
                self.awake[phase].insert(neighbour, ALL_STRIPES);
            }
        }
        // The edited square is the input of a visit in this phase, and the stored result of one in the other.
        for awake in &mut self.awake {
            awake.insert(tile, ALL_STRIPES);
        }
        Ok(())
    }

    /// How far the current phase's squares lie to the south-east of phase 0's.
    fn stagger(&self) -> i64 {
        self.phase as i64 * i64::from(TILE_STEP)
    }

    /// Where a cell of the plane lies in the current phase, or `None` if it is too far from the origin.
    fn locate(&self, (x, y): Cell) -> Option<CellInTile> {
        let (x, y) = (&Point::new(x, y) - &self.origin).to_i64()?;
        let distance = x.unsigned_abs().max(y.unsigned_abs());
        (distance < 2 << MAX_TREE_LEVEL).then(|| CellInTile::at((x - self.stagger(), y - self.stagger())))
    }

    /// The corner, as an offset from the origin, and the rows of each tile that has a live cell.
    fn occupied(&self) -> impl Iterator<Item = (Cell, &[u64; TILE_SIDE])> {
        let records = self.map.records.iter().enumerate();
        records.filter(|(_, record)| record.population[self.phase] > 0).map(|(tile, _)| {
            let (x, y) = self.map.position(tile as u32);
            let corner = (x * SIDE + self.stagger(), y * SIDE + self.stagger());
            (corner, self.squares[self.phase][tile].rows())
        })
    }
}

impl Board for Tiles {
    fn tree(&self) -> Tree {
        let mut builder = Builder::default();
        for ((x, y), rows) in self.occupied() {
            builder.rows(x, y, rows);
        }
        builder.finish().shifted(&self.origin)
    }

    fn live_cells(&self) -> Count {
        self.population[self.phase].into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let mut left = i64::MAX;
        let mut top = i64::MAX;
        let mut right = i64::MIN;
        let mut bottom = i64::MIN;
        for ((x, y), rows) in self.occupied() {
            // A tile that lies wholly inside the box so far cannot enlarge it, so its cells are not read.
            if x < left || y < top || x + SIDE > right || y + SIDE > bottom {
                let columns = rows.iter().fold(0, |any, row| any | row);
                left = left.min(x + i64::from(columns.trailing_zeros()));
                right = right.max(x + i64::from(columns.ilog2()) + 1);
                top = top.min(y + rows.iter().position(|&row| row != 0)? as i64);
                bottom = bottom.max(y + rows.iter().rposition(|&row| row != 0)? as i64 + 1);
            }
        }
        (left < right)
            .then(|| Rect::between(Point::new(left, top), Point::new(right, bottom)).shifted(&self.origin))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        let Some(CellInTile { position, column, row }) = self.locate(cell) else { return false };
        let square = &self.squares[self.phase][self.map.find(position) as usize];
        (square.rows()[row] >> column) & 1 == 1
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        let CellInTile { position, column, row } = self.locate(cell).ok_or_else(too_wide)?;
        let flip = u64::from(self.is_alive(cell) != alive) << column;
        self.toggle(position, row, std::iter::once(flip))?;
        self.recount();
        Ok(())
    }
}
