//! The rectangle of the plane that a dense board covers, and the memory that such a board needs.

use super::address::{GhostCell, LANES};
use crate::kernel::Lanes;
use crate::rule::{Cell, Grid, Topology};

/// A rough allowance for halo rows, in rows of vectors. It matters only for a board of few rows.
const ESTIMATED_HALO_ROWS: usize = 4;
/// An estimate of the bits for each cell in the tree that a full board is converted to: one in a leaf, and
/// the rest in branches and overhead.
const TREE_BITS_PER_CELL: f64 = 2.5;

/// A dense board's place on the plane, and what lies beyond its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DenseRegion {
    /// The top-left cell.
    pub(crate) corner: Cell,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Whether the x axis and the y axis wrap around. The cells beyond any other edge are dead.
    pub(crate) wraps: [bool; 2],
    /// The grid, if it is twisted. The region then includes a one-cell border of ghost cells around it.
    pub(crate) twisted: Option<Grid>,
}

impl DenseRegion {
    /// The whole of a grid whose sides are finite.
    pub(crate) fn of(grid: Grid) -> Self {
        let (left, top) = grid.corner();
        let (width, height) = grid.size();
        let twisted = grid.is_twisted().then_some(grid);
        let border = usize::from(twisted.is_some());
        let is_plain_torus = grid.topology() == Topology::Torus { shift: [0; 2] };
        Self {
            corner: (left - border as i64, top - border as i64),
            width: width as usize + 2 * border,
            height: height as usize + 2 * border,
            wraps: [is_plain_torus; 2],
            twisted,
        }
    }

    /// The region of a twisted grid's own cells.
    pub(super) fn without_border(self) -> Self {
        debug_assert!(self.twisted.is_some());
        let (left, top) = self.corner;
        Self {
            corner: (left + 1, top + 1),
            width: self.width - 2,
            height: self.height - 2,
            twisted: None,
            ..self
        }
    }

    /// An estimate of the memory that the board needs, including the tree that it is converted to.
    pub(crate) fn bytes(&self) -> f64 {
        // A row has a ghost vector at each end.
        let vectors_per_row = (self.width.div_ceil(64) + 2) as f64;
        let rows = (self.height.div_ceil(LANES) + ESTIMATED_HALO_ROWS) as f64;
        let slab_bytes = vectors_per_row * rows * size_of::<Lanes>() as f64;
        let ghost_cells = if self.twisted.is_some() { 2.0 * (self.width + self.height) as f64 } else { 0.0 };
        let border_bytes = ghost_cells * size_of::<GhostCell>() as f64;
        let tree_bytes = self.area() * TREE_BITS_PER_CELL / 8.0;
        slab_bytes + border_bytes + tree_bytes
    }

    pub(crate) fn area(&self) -> f64 {
        self.width as f64 * self.height as f64
    }
}
