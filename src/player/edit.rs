//! Changes to the cells of a [`Player`]'s board, and their undoing. Each of them pauses the player.

use super::Player;
use crate::count::Coord;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::tree::Operation;
use crate::pattern::{Pattern, require_position};

impl Player {
    /// Flips the cell (x, y), and returns whether it is now alive.
    ///
    /// # Errors
    /// If the cell is beyond the edge of a bounded grid, or beyond the reach of any pattern.
    pub fn flip(&mut self, (x, y): (Coord, Coord)) -> Result<bool> {
        let cell = Point::new(x.0, y.0);
        self.require_on_board(&cell)?;
        let alive = !self.pattern.tree.get(&cell);
        self.push_undo();
        self.set_cells([cell], alive);
        Ok(alive)
    }

    /// Makes cells alive or dead, as the rest of a stroke that [`flip`](Self::flip) began: one undo takes
    /// back the whole stroke. Cells that `flip` would refuse are left out.
    pub fn paint(&mut self, cells: impl IntoIterator<Item = (Coord, Coord)>, alive: bool) {
        let cells = cells.into_iter().map(|(x, y)| Point::new(x.0, y.0));
        let on_board: Vec<Point> = cells.filter(|cell| self.require_on_board(cell).is_ok()).collect();
        self.set_cells(on_board, alive);
    }

    /// Adds the live cells of `cells` to the board, where they stand.
    ///
    /// # Errors
    /// If they cross the edge of a bounded grid, and as [`Pattern::try_combine`].
    pub fn stamp(&mut self, cells: &Pattern) -> Result<()> {
        if let Some(bounds) = cells.bounds() {
            self.require_on_grid(&bounds, "it would cross the edge of the grid")?;
        }
        let board = self.pattern.try_combine(Operation::Union, cells, &self.options)?;
        self.push_undo();
        self.edit(board);
        Ok(())
    }

    /// Kills every cell.
    pub fn clear(&mut self) {
        self.push_undo();
        self.edit(self.pattern.with_tree(Default::default()));
    }

    /// Takes back the latest edit, jump or stretch of playing.
    ///
    /// # Errors
    /// If there is nothing to undo.
    pub fn undo(&mut self) -> Result<()> {
        let board = self.history.undo(&self.pattern).ok_or_else(|| Error::invalid("nothing to undo"))?;
        self.replace(board);
        Ok(())
    }

    /// Takes back the latest undo.
    ///
    /// # Errors
    /// If there is nothing to redo.
    pub fn redo(&mut self) -> Result<()> {
        let board = self.history.redo(&self.pattern).ok_or_else(|| Error::invalid("nothing to redo"))?;
        self.replace(board);
        Ok(())
    }

    fn require_on_board(&self, cell: &Point) -> Result<()> {
        require_position(cell)?;
        let square = Rect::between(cell.clone(), cell + &Point::new(1, 1));
        self.require_on_grid(&square, "that cell is beyond the edge of the grid")
    }

    /// The `refusal` is short enough for a viewer's status line.
    fn require_on_grid(&self, cells: &Rect, refusal: &str) -> Result<()> {
        self.pattern.rule().grid().require_inside(cells).map_err(|_| Error::invalid(refusal))
    }

    fn set_cells(&mut self, cells: impl IntoIterator<Item = Point>, alive: bool) {
        let mut board = self.pattern.clone();
        for cell in cells {
            board.tree.set(&cell, alive);
        }
        self.edit(board);
    }

    fn edit(&mut self, board: Pattern) {
        self.history.record_edit(&board);
        self.replace(board);
    }
}
