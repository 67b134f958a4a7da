//! Two-state rules on the 3 x 3 neighbourhood, and the grids that they run on.

mod counts;
mod fault;
mod grid;
mod letters;
mod map;
mod names;
mod parse;
mod suffix;
mod table;
mod wolfram;

use std::fmt;

pub use grid::Edges;
pub(crate) use grid::{Cell, Grid, Topology};
pub(crate) use parse::has_marked_states;
pub use table::Neighbourhood;
pub(crate) use table::Table;

use crate::error::Result;

/// A two-state rule on the 3 x 3 neighbourhood, and its grid.
///
/// It parses from all common spellings of counting, isotropic, hexagonal, von Neumann, Wolfram and MAP rules,
/// and displays in the canonical one. Under a rule with B0, a pattern's cells are those that differ from the
/// background, as in Golly.
///
/// ```
/// use lifeplane::{Edges, Rule};
///
/// let highlife: Rule = "23/36".parse()?;
/// assert_eq!(highlife.to_string(), "B36/S23");
/// assert_eq!("tlife:K40*,20".parse::<Rule>()?.to_string(), "B3/S2-i34q:K40*,20");
/// assert_eq!(Rule::LIFE.with_grid(Edges::Wrap, 20, 12)?.to_string(), "B3/S23:T20,12");
/// assert!("345/2/4".parse::<Rule>().is_err());
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// As it is spelled, B0 and all.
    table: Table,
    neighbourhood: Neighbourhood,
    grid: Grid,
}

impl Rule {
    /// Conway's Life, B3/S23, on the infinite plane.
    pub const LIFE: Rule =
        Rule { table: Table::LIFE, neighbourhood: Neighbourhood::Moore, grid: Grid::PLANE };

    /// The cells that count as neighbours.
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// What happens at the grid's edges.
    pub fn edges(&self) -> Edges {
        self.grid.edges()
    }

    /// The width and height of a bounded grid. A side of 0 is infinite.
    pub fn grid_size(&self) -> Option<(u32, u32)> {
        self.grid.is_bounded().then(|| self.grid.size())
    }

    /// The same rule on another grid. As in Golly, x runs from `-(width / 2)`, and y likewise.
    ///
    /// A side of 0 is infinite, and [`Edges::Grow`] ignores both sides.
    ///
    /// # Errors
    /// If a side is above [`GRID_SIDE`](crate::limits::GRID_SIDE), or the sides do not suit the edges.
    pub fn with_grid(self, edges: Edges, width: u32, height: u32) -> Result<Rule> {
        Ok(Rule { grid: Grid::new(edges, width.into(), height.into())?, ..self })
    }

    /// The same rule on the infinite plane.
    #[must_use]
    pub fn unbounded(self) -> Rule {
        self.on(Grid::PLANE)
    }

    pub(crate) fn on(self, grid: Grid) -> Rule {
        Rule { grid, ..self }
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    /// Whether this is B3/S23, on any grid.
    pub(crate) fn is_life(&self) -> bool {
        self.unbounded() == Rule::LIFE
    }

    /// Whether the background is dead in even generations and alive in odd ones, as under B0 without S8.
    /// How cells evolve then depends on their generation.
    pub fn alternates(&self) -> bool {
        self.table.next(0) && !self.table.next(Table::SQUARES - 1)
    }

    /// What takes an even or an odd generation to the next, on the cells that differ from the background.
    pub(crate) fn table(&self, generation_is_odd: bool) -> Table {
        if !self.table.next(0) {
            return self.table;
        }
        let is_lit = generation_is_odd || !self.alternates();
        let background = if is_lit { Table::SQUARES - 1 } else { 0 };
        Table::from_fn(|square| self.table.next(square ^ background) != self.table.next(background))
    }

    /// Whether a pattern that is moved by the linear `map` evolves as the moved pattern.
    pub(crate) fn is_symmetric_under(&self, map: impl Fn(Cell) -> Cell) -> bool {
        let mut felt = Table::OFFSETS.into_iter().filter(|&offset| self.table.reacts_to(offset));
        felt.all(|offset| Table::OFFSETS.contains(&map(offset)))
            && (0..Table::SQUARES)
                .all(|square| self.table.next(square) == self.table.next(table::moved(square, &map)))
    }
}

/// The spellings that other programs want.
impl Rule {
    /// Such as `W30`, if it is one of Wolfram's rules.
    pub(crate) fn wolfram_spelling(&self) -> Option<String> {
        wolfram::spell(&self.table).filter(|_| self.neighbourhood == Neighbourhood::Moore)
    }

    /// As it displays, except that hexagonal letters become a MAP, because Golly does not read them.
    pub(crate) fn spelling_for_files(&self) -> String {
        let only_counts = || {
            let class = |square| {
                2 * self.neighbourhood.count(square) as usize + usize::from(square & Table::CENTRE != 0)
            };
            self.table.depends_only_on(class)
        };
        if self.neighbourhood == Neighbourhood::Hexagonal && !only_counts() {
            return format!("{}{}", map::spell(&self.table, self.neighbourhood), self.grid);
        }
        self.to_string()
    }

    /// Catagolue's name for it, such as `b3s23`. It has none for a bounded grid, or a rule that is not isotropic.
    pub(crate) fn catagolue_spelling(&self) -> Option<String> {
        // It has no suffix V, but Hensel's letters can express every such rule.
        let neighbourhood = match self.neighbourhood {
            Neighbourhood::Hexagonal => Neighbourhood::Hexagonal,
            Neighbourhood::Moore | Neighbourhood::VonNeumann => Neighbourhood::Moore,
        };
        let lists = counts::spell(&self.table, neighbourhood).filter(|_| !self.grid.is_bounded())?;
        Some(lists.replace('/', "").to_ascii_lowercase())
    }
}

impl Default for Rule {
    fn default() -> Self {
        Rule::LIFE
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = counts::spell(&self.table, self.neighbourhood)
            .or_else(|| self.wolfram_spelling())
            .unwrap_or_else(|| map::spell(&self.table, self.neighbourhood));
        f.pad(&format!("{name}{}", self.grid))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
