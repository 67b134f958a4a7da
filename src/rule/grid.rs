//! The shape of the board: the plane, or Golly's `:P` and `:T` grids.

use std::fmt;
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
    /// Opposite edges are joined, which makes a torus.
    Wrap,
}

/// Edges and sides. A side of 0 is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    edges: Edges,
    width: u32,
    height: u32,
}

impl Grid {
    pub(crate) const PLANE: Grid = Grid { edges: Edges::Grow, width: 0, height: 0 };

    pub(crate) fn new(edges: Edges, width: u64, height: u64) -> Result<Grid> {
        if edges == Edges::Grow || (width, height) == (0, 0) {
            return Ok(Grid::PLANE);
        }
        if width.max(height) > limits::GRID_SIDE.into() {
            let limit = limits::GRID_SIDE;
            return Err(Error::too_large(format!("a bounded grid's side is limited to {limit} cells")));
        }
        Ok(Grid { edges, width: width as u32, height: height as u32 })
    }

    pub(crate) fn edges(self) -> Edges {
        self.edges
    }

    pub(crate) fn size(self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub(crate) fn is_bounded(self) -> bool {
        self.edges != Edges::Grow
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

    /// Fails if `cell` lies past an edge.
    pub(crate) fn require_cell(self, cell: Cell) -> Result<()> {
        if self.locate(cell) == Some(cell) {
            return Ok(());
        }
        Err(Error::invalid(format!("the cell {cell:?} lies outside the grid {self}")))
    }

    /// The cell of the board that a position stands for, or `None` beyond a dead edge.
    #[inline]
    pub(crate) fn locate(self, (x, y): Cell) -> Option<Cell> {
        let along = |position: i64, side: u32| {
            let (first, side) = (-i64::from(side / 2), i64::from(side));
            if side == 0 || (first..first + side).contains(&position) {
                Some(position)
            } else if self.edges == Edges::Wrap {
                Some((position.rem_euclid(side) - first) % side + first)
            } else {
                None
            }
        };
        along(x, self.width).zip(along(y, self.height))
    }

    /// The eight neighbours of a cell that is not at the end of `i64`. On a tiny torus some coincide.
    #[inline]
    pub(crate) fn neighbours(self, (x, y): Cell) -> impl Iterator<Item = Cell> {
        const AROUND: [Cell; 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        AROUND.iter().filter_map(move |(dx, dy)| self.locate((x + dx, y + dy)))
    }
}

/// The rule's suffix, with its colon.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.edges {
            Edges::Grow => Ok(()),
            Edges::Dead => write!(f, ":P{},{}", self.width, self.height),
            Edges::Wrap => write!(f, ":T{},{}", self.width, self.height),
        }
    }
}

/// Parses what follows the colon.
impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Grid> {
        let unsupported = |name| {
            let grid = quoted(text);
            Err(Error::unsupported(format!("the rule's grid {grid} is a {name}, which is not supported")))
        };
        let malformed = || Error::invalid(format!("the rule's grid {} is not like T20,12", quoted(text)));
        let edges = match text.chars().next().map(|c| c.to_ascii_uppercase()) {
            None => return Ok(Grid::PLANE),
            Some('T') if text.contains(['+', '-']) => return unsupported("shifted torus"),
            Some('T') => Edges::Wrap,
            Some('P') => Edges::Dead,
            Some('K') => return unsupported("Klein bottle"),
            Some('C') => return unsupported("cross-surface"),
            Some('S') => return unsupported("sphere"),
            Some(_) => return Err(malformed()),
        };
        let sides = &text[1..];
        let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
        let side = |digits: &str| digits.parse::<u64>().map_err(|_| malformed());
        Grid::new(edges, side(width)?, side(height)?)
    }
}
