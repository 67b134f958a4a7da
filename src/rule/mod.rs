//! Two-state rules on the 3 x 3 neighbourhood, and the grids that they run on.
//!
//! # From text to a table
//!
//! However a rule is spelled, it becomes one [`Table`]: the next state of the centre cell for each of the
//! 512 ways to fill a 3 x 3 square. The engines see only the table and the [`Grid`].
//!
//! ```text
//! "HighLifeHistory : T20,12"
//!     |   parse      drops the spaces, splits at the colon, and drops History or Super
//!     +-----------------------------------------------+
//!     v                                               v
//! "HighLife"                                      "T20,12"
//!     |   names      looks up a common name           |   suffix
//!     v                                               v
//! "B36/S23"                                       Grid (a torus of 20 x 12)
//!     |   map        MAP, then the table in base64
//!     |   wolfram    W30
//!     |   counts     B36/S23, or with the letters in `letters`, B3/S2-i34q
//!     v
//! Table and Neighbourhood
//! ```
//!
//! The text is not kept. A rule is displayed by spelling its table again: as counts if they can express it,
//! else as a Wolfram rule, else as a MAP. So all spellings of a rule on one neighbourhood display alike.
//!
//! # B0
//!
//! Under B0 a dead cell with no live neighbours is born, so the whole empty plane comes to life. As in Golly,
//! a pattern then stores the cells that *differ from the background*, which are finite in number. Those
//! cells evolve by tables without B0, which [`Rule::table`] derives from the spelled table `T`:
//!
//! ```text
//! rule            generation   background      stored cells evolve by
//! without B0      any          dead -> dead     T(square)
//! B0 without S8   even         dead -> alive   !T(square)
//!                 odd          alive -> dead    T(!square)
//! B0 with S8      any          alive -> alive  !T(!square)
//! ```
//!
//! The square is inverted where the background is alive before the step, and the result where it is alive
//! after. A rule with B0 but without S8 therefore *alternates* between two tables.

mod counts;
mod grid;
mod letters;
mod map;
mod names;
mod parse;
mod range;
mod spelling_error;
mod suffix;
mod table;
mod wolfram;

use std::cell::RefCell;
use std::fmt;

pub use grid::Edges;
pub(crate) use grid::{Cell, Grid, Topology};
pub(crate) use parse::has_marked_states;
pub use range::RuleRange;
pub use table::Neighbourhood;
pub(crate) use table::Table;

use crate::error::Result;

/// A two-state rule on the 3 x 3 neighbourhood, together with the grid that it runs on.
///
/// A rule parses from any common spelling of a Life-like, isotropic, hexagonal, von Neumann, Wolfram or MAP
/// rule, or from a name such as `HighLife`. It displays in one canonical spelling.
///
/// Under a rule with B0, a pattern's cells are those that differ from the background, as in Golly.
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
    /// The table as the rule spells it, which may have B0. The engines use [`Rule::table`] instead.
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

    /// The width and height of the grid, or `None` on the infinite plane. A side of 0 is infinite.
    pub fn grid_size(&self) -> Option<(u32, u32)> {
        self.grid.is_bounded().then(|| self.grid.size())
    }

    /// The same rule on a grid with these edges and this size.
    ///
    /// As in Golly, the grid is centred on the origin: its top-left cell is (`-(width / 2)`,
    /// `-(height / 2)`). A side of 0 is infinite. With [`Edges::Grow`] the size is ignored.
    ///
    /// # Errors
    /// If a side is above [`GRID_SIDE`](crate::limits::GRID_SIDE), a sphere is not square, or a Klein bottle
    /// or a cross-surface has one infinite side.
    pub fn with_grid(self, edges: Edges, width: u32, height: u32) -> Result<Rule> {
        Ok(Rule { grid: Grid::new(edges, width.into(), height.into())?, ..self })
    }

    /// The same rule on the infinite plane.
    #[must_use]
    pub fn unbounded(self) -> Rule {
        self.on_grid(Grid::PLANE)
    }

    /// The same rule on `grid`.
    pub(crate) fn on_grid(self, grid: Grid) -> Rule {
        Rule { grid, ..self }
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    /// Whether this is B3/S23, on any grid.
    pub(crate) fn is_life(&self) -> bool {
        self.unbounded() == Rule::LIFE
    }

    /// Whether the background is dead in even generations and alive in odd ones.
    ///
    /// That is so under a rule with B0 but without S8. The same cells then evolve differently from an even
    /// generation than from an odd one.
    pub fn alternates(&self) -> bool {
        self.table.has_b0() && !self.table.next(Table::ALL_ALIVE)
    }

    /// The table that steps the stored cells from an even or an odd generation. It never has B0.
    pub(crate) fn table(&self, generation_is_odd: bool) -> Table {
        if !self.table.has_b0() {
            return self.table;
        }
        let background_is_alive = generation_is_odd || !self.alternates();
        let background = if background_is_alive { Table::ALL_ALIVE } else { Table::ALL_DEAD };
        // XOR with the background turns stored cells into true ones, and `!=` turns the result back.
        Table::from_fn(|square| self.table.next(square ^ background) != self.table.next(background))
    }

    /// Whether applying the linear `map` to a pattern commutes with stepping it.
    pub(crate) fn is_symmetric_under(&self, map: impl Fn(Cell) -> Cell) -> bool {
        // A shear can move a neighbour out of the 3 x 3 square, which is harmless only if the
        // rule ignores it.
        let mut relevant = Table::OFFSETS.into_iter().filter(|&offset| self.table.reacts_to(offset));
        let keeps_neighbours = relevant.all(|offset| Table::OFFSETS.contains(&map(offset)));
        let keeps_outcome = |square| self.table.next(square) == self.table.next(table::mapped(square, &map));
        keeps_neighbours && (0..Table::SQUARES).all(keeps_outcome)
    }
}

/// The spellings that other programs want.
impl Rule {
    /// The spelling such as `W30`, if this is one of Wolfram's one-dimensional rules.
    pub(crate) fn wolfram_spelling(&self) -> Option<String> {
        wolfram::spell(&self.table).filter(|_| self.neighbourhood == Neighbourhood::Moore)
    }

    /// The spelling to write in a file. It is the canonical one, except that a hexagonal rule with letters
    /// becomes a MAP, because Golly does not read those letters.
    pub(crate) fn spelling_for_files(&self) -> String {
        if self.neighbourhood == Neighbourhood::Hexagonal && !self.is_outer_totalistic() {
            return format!("{}{}", map::spell(&self.table, self.neighbourhood), self.grid);
        }
        self.to_string()
    }

    /// Whether a cell's next state depends only on its own state and its number of live neighbours.
    fn is_outer_totalistic(&self) -> bool {
        self.table.depends_only_on(|square| {
            let is_alive = square & Table::CENTRE != 0;
            2 * self.neighbourhood.count(square) as usize + usize::from(is_alive)
        })
    }

    /// Catagolue's name for the rule, such as `b3s23`. A rule that is bounded, or not isotropic, has none.
    pub(crate) fn catagolue_spelling(&self) -> Option<String> {
        // Catagolue has no suffix V.
        let lists = counts::spell(&self.table, self.lettered_neighbourhood())?;
        (!self.grid.is_bounded()).then(|| lists.replace('/', "").to_ascii_lowercase())
    }

    /// The neighbourhood whose letters spell the rule if it is isotropic. The von Neumann one has none, but
    /// Hensel's can express its rules.
    fn lettered_neighbourhood(&self) -> Neighbourhood {
        match self.neighbourhood {
            Neighbourhood::Hexagonal => Neighbourhood::Hexagonal,
            Neighbourhood::Moore | Neighbourhood::VonNeumann => Neighbourhood::Moore,
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Rule::LIFE
    }
}

impl Rule {
    fn spelling(&self) -> String {
        let name = counts::spell(&self.table, self.neighbourhood)
            .or_else(|| self.wolfram_spelling())
            .unwrap_or_else(|| map::spell(&self.table, self.neighbourhood));
        format!("{name}{}", self.grid)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        thread_local! {
            /// Spelling takes longer than reading a small pattern, and one rule is often spelled for each of many.
            static LAST_SPELLED: RefCell<Option<(Rule, String)>> = const { RefCell::new(None) };
        }
        let spelling = LAST_SPELLED.with_borrow_mut(|last| {
            last.take_if(|(rule, _)| rule != self);
            last.get_or_insert_with(|| (*self, self.spelling())).1.clone()
        });
        f.pad(&spelling)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
