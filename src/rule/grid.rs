//! The shape of the board: the plane, or one of Golly's bounded grids.

use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::geometry::Rect;
use crate::limits;

/// A cell's x and y.
pub(crate) type Cell = (i64, i64);

/// What happens at the edge of a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// There is no edge: the board is the infinite plane.
    #[default]
    Grow,
    /// Cells beyond the edge are always dead.
    Dead,
    /// Opposite edges are joined, which makes a torus. A rule's suffix may add a shift.
    Wrap,
    /// As a torus, but one pair of edges is joined in reverse: left and right, unless a rule's suffix says otherwise.
    KleinBottle,
    /// Both pairs of opposite edges are joined in reverse.
    CrossSurface,
    /// The top edge is joined to the left one, and the bottom to the right. The board must be square.
    Sphere,
}

impl Edges {
    /// Every kind.
    pub const ALL: &'static [Edges] =
        &[Self::Dead, Self::Wrap, Self::KleinBottle, Self::CrossSurface, Self::Sphere, Self::Grow];

    /// The names that it parses from, the usual one first.
    ///
    /// ```
    /// use lifeplane::Edges;
    ///
    /// assert_eq!(Edges::KleinBottle.names(), ["klein-bottle", "klein"]);
    /// assert_eq!("wrap".parse::<Edges>()?, Edges::Wrap);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Grow => &["grow"],
            Self::Dead => &["dead"],
            Self::Wrap => &["wrap"],
            Self::KleinBottle => &["klein-bottle", "klein"],
            Self::CrossSurface => &["cross-surface", "cross"],
            Self::Sphere => &["sphere"],
        }
    }
}

impl FromStr for Edges {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|edges| edges.names().contains(&name)).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|edges| edges.names()[0]).collect();
            Error::invalid(format!("edges must be one of {}, not {}", names.join(", "), quoted(name)))
        })
    }
}

/// Exactly how the edges are joined. Arrays are indexed by axis: 0 is x, and 1 is y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Plane,
    Bounded,
    /// Crossing the bottom adds `shift[0]` to x, and crossing the right side adds `shift[1]` to y. One of them is 0.
    Torus {
        shift: [i32; 2],
    },
    /// Crossing the other axis's ends reverses the `mirrored` axis, and then subtracts 1 if `is_shifted`.
    KleinBottle {
        mirrored: usize,
        is_shifted: bool,
    },
    CrossSurface,
    Sphere,
}

/// A topology and its sides. A side of 0 is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    topology: Topology,
    width: u32,
    height: u32,
}

impl Grid {
    pub(crate) const PLANE: Grid = Grid { topology: Topology::Plane, width: 0, height: 0 };

    pub(crate) fn new(edges: Edges, width: u64, height: u64) -> Result<Grid> {
        let topology = match edges {
            Edges::Grow => Topology::Plane,
            Edges::Dead => Topology::Bounded,
            Edges::Wrap => Topology::Torus { shift: [0; 2] },
            Edges::KleinBottle => Topology::KleinBottle { mirrored: 1, is_shifted: false },
            Edges::CrossSurface => Topology::CrossSurface,
            Edges::Sphere => Topology::Sphere,
        };
        Self::with_topology(topology, width, height)
    }

    pub(super) fn with_topology(topology: Topology, width: u64, height: u64) -> Result<Grid> {
        if topology == Topology::Plane || (width, height) == (0, 0) {
            return Ok(Grid::PLANE);
        }
        if width.max(height) > limits::GRID_SIDE.into() {
            let limit = limits::GRID_SIDE;
            return Err(Error::too_large(format!("a bounded grid's side is limited to {limit} cells")));
        }
        let grid = Grid { topology, width: width as u32, height: height as u32 };
        if topology == Topology::Sphere && width != height {
            return Err(Error::invalid(format!("a sphere must be square, not {width} x {height}")));
        }
        if grid.is_twisted() && width.min(height) == 0 {
            return Err(Error::invalid(format!("the grid {grid} needs two finite sides")));
        }
        Ok(grid)
    }

    pub(crate) fn topology(self) -> Topology {
        self.topology
    }

    pub(crate) fn edges(self) -> Edges {
        match self.topology {
            Topology::Plane => Edges::Grow,
            Topology::Bounded => Edges::Dead,
            Topology::Torus { .. } => Edges::Wrap,
            Topology::KleinBottle { .. } => Edges::KleinBottle,
            Topology::CrossSurface => Edges::CrossSurface,
            Topology::Sphere => Edges::Sphere,
        }
    }

    pub(crate) fn size(self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub(crate) fn is_bounded(self) -> bool {
        self.topology != Topology::Plane
    }

    /// Whether crossing an edge can take a cell to another row and column both.
    pub(crate) fn is_twisted(self) -> bool {
        match self.topology {
            Topology::Plane | Topology::Bounded => false,
            Topology::Torus { shift } => shift != [0; 2],
            Topology::KleinBottle { .. } | Topology::CrossSurface | Topology::Sphere => true,
        }
    }

    /// The top-left cell, with 0 along an infinite side.
    pub(crate) fn corner(self) -> Cell {
        (-i64::from(self.width / 2), -i64::from(self.height / 2))
    }

    /// The whole board, if both sides are finite.
    pub(crate) fn rect(self) -> Option<Rect> {
        let (x, y) = self.corner();
        (self.width > 0 && self.height > 0)
            .then(|| Rect::new(x, y, u64::from(self.width), u64::from(self.height)))
    }

    /// The board's extent along its finite sides, and that of `bounds` along infinite ones.
    pub(crate) fn frame(self, bounds: &Rect) -> Rect {
        let (x, y) = self.corner();
        let mut frame = bounds.clone();
        if self.width > 0 {
            (frame.x, frame.width) = (x.into(), u64::from(self.width).into());
        }
        if self.height > 0 {
            (frame.y, frame.height) = (y.into(), u64::from(self.height).into());
        }
        frame
    }

    /// Fails if `bounds` reach past an edge.
    pub(crate) fn require_inside(self, bounds: &Rect) -> Result<()> {
        let frame = self.frame(bounds);
        if frame.encloses(bounds) {
            return Ok(());
        }
        Err(Error::invalid(format!("the cells span {bounds}, which does not fit the grid of {frame}")))
    }

    /// Fails unless the board is an array's.
    pub(crate) fn require_size(self, width: u64, height: u64) -> Result<()> {
        if (width, height) == (self.width.into(), self.height.into()) {
            return Ok(());
        }
        Err(Error::invalid(format!("the rule's grid {self} does not suit an array of {width} x {height}")))
    }

    /// Fails if `cell` lies past an edge.
    pub(crate) fn require_cell(self, cell: Cell) -> Result<()> {
        if self.contains(cell) {
            return Ok(());
        }
        Err(Error::invalid(format!("the cell {cell:?} lies outside the grid {self}")))
    }

    /// Whether a position is on the board itself.
    #[inline]
    pub(crate) fn contains(self, (x, y): Cell) -> bool {
        let (left, top) = self.corner();
        let within =
            |position, first, side: u32| side == 0 || (first..first + i64::from(side)).contains(&position);
        within(x, left, self.width) && within(y, top, self.height)
    }

    /// The cell of the board that a position stands for, or `None` beyond a dead edge.
    ///
    /// A sphere tiles no plane, so there only the positions that touch the board stand for anything.
    #[inline]
    pub(crate) fn locate(self, position: Cell) -> Option<Cell> {
        if self.contains(position) { Some(position) } else { self.locate_outside(position) }
    }

    fn locate_outside(self, (x, y): Cell) -> Option<Cell> {
        let (left, top) = self.corner();
        let at = [i128::from(x) - i128::from(left), i128::from(y) - i128::from(top)];
        let sides = [self.width, self.height].map(i128::from);
        // How often the ends of each axis have been crossed.
        let laps = [0, 1].map(|axis| at[axis].checked_div_euclid(sides[axis]).unwrap_or(0));
        let reversed = |axis: usize, less: bool| match laps[1 - axis] % 2 {
            0 => at[axis],
            _ => -1 - i128::from(less) - at[axis],
        };
        let unrolled = match self.topology {
            Topology::Plane | Topology::Bounded => return None,
            Topology::Torus { shift } => {
                [0, 1].map(|axis| at[axis] + laps[1 - axis] * i128::from(shift[axis]))
            }
            Topology::KleinBottle { mirrored, is_shifted } => {
                [0, 1].map(|axis| if axis == mirrored { reversed(axis, is_shifted) } else { at[axis] })
            }
            Topology::CrossSurface => [0, 1].map(|axis| reversed(axis, false)),
            Topology::Sphere => {
                let nearest = at.map(|along| along.clamp(0, sides[0] - 1));
                if (0..2).any(|axis| at[axis].abs_diff(nearest[axis]) > 1) {
                    return None;
                }
                let is_corner = laps[0] != 0 && laps[1] != 0;
                if is_corner { nearest } else { [nearest[1], nearest[0]] }
            }
        };
        let [x, y] =
            [0, 1].map(|axis| unrolled[axis].checked_rem_euclid(sides[axis]).unwrap_or(unrolled[axis]));
        Some((x as i64 + left, y as i64 + top))
    }
}
