//! [`Pattern`]: the value that engines and formats exchange.

mod cells;
mod combine;
mod notes;
mod orientation;
mod soup;
mod transform;
pub(crate) mod tree;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::LEAF_LEVEL;
use crate::limits;
use crate::rule::{Edges, Grid, Rule};
use notes::Notes;
#[cfg(feature = "render")]
pub(crate) use notes::one_line;
pub use orientation::Orientation;
pub(crate) use transform::require_position;
use tree::Tree;

/// Live cells at their positions, with a rule, a generation and notes.
///
/// A pattern is a shared tree, so a clone is cheap and 2^60 cells may take a few hundred bytes. It
/// parses from every text format that lifeplane reads, and displays as RLE.
///
/// Two patterns are equal if they have the same cells in the same places, whatever else they carry.
///
/// ```
/// use lifeplane::Pattern;
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let pair = glider.union(&glider.flip_horizontal().shift(20, 0));
/// assert_eq!(pair.population(), 10);
/// assert!(pair.get(19, 0));
/// assert_eq!(glider.to_string(), "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Pattern {
    pub(crate) tree: Tree,
    rule: Rule,
    generation: Count,
    /// The rectangle that the source gave, dead margins included.
    frame: Option<Box<Rect>>,
    /// Whether arrays cover the frame too.
    is_window: bool,
    notes: Arc<Notes>,
}

impl Pattern {
    /// An empty board under Conway's Life.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn from_tree(tree: Tree) -> Self {
        Self { tree, ..Self::default() }
    }

    /// Other cells, with this pattern's rule, generation and notes.
    pub(crate) fn with_tree(&self, tree: Tree) -> Self {
        Self {
            tree,
            rule: self.rule,
            generation: self.generation.clone(),
            frame: None,
            is_window: false,
            notes: self.notes.clone(),
        }
    }

    /// The rectangle that it came with, dead margins included: an array's, a soup's or an RLE header's.
    /// [`with_edges`](Self::with_edges) makes a grid of it.
    ///
    /// ```
    /// use lifeplane::{Edges, Pattern, Rect};
    ///
    /// assert_eq!(Pattern::from_rows(&[[0, 1, 0]])?.frame(), Some(&Rect::new(0, 0, 3, 1)));
    /// let framed = Pattern::from_cells([(1, 1)]).with_frame(Some(Rect::new(0, 0, 8, 6)));
    /// assert_eq!(framed.with_edges(Edges::Wrap)?.rule().grid_size(), Some((8, 6)));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn frame(&self) -> Option<&Rect> {
        self.frame.as_deref()
    }

    /// The same cells with another [`frame`](Self::frame), or none.
    #[must_use]
    pub fn with_frame(self, frame: Option<Rect>) -> Self {
        Self { frame: frame.filter(|frame| frame.area() > 0).map(Box::new), ..self }
    }

    /// The number of live cells.
    pub fn population(&self) -> Count {
        self.tree.population()
    }

    /// Whether there is no live cell.
    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.tree.bounds()
    }

    /// Whether the cell (`x`, `y`) is alive.
    pub fn get(&self, x: i64, y: i64) -> bool {
        self.tree.get(&Point::new(x, y))
    }

    /// Makes the cell (`x`, `y`) alive or dead. Clones of the pattern are not affected.
    pub fn set(&mut self, x: i64, y: i64, alive: bool) {
        self.tree.set(&Point::new(x, y), alive);
    }

    /// The rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The same cells under another rule. They must lie on its grid before they can be run or saved.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Bounds the board, or unbounds it with [`Edges::Grow`].
    ///
    /// A pattern that already has a grid keeps its size, and if the edges stay the same, its shift and
    /// twist. Any other gets the rectangle that it came with (an array's size, an RLE header's), or else its
    /// bounding box, made square for a sphere. Grids are centred on the origin, so the cells move with that
    /// rectangle.
    ///
    /// ```
    /// use lifeplane::{Edges, Pattern};
    ///
    /// let torus = Pattern::from_rows(&[[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0]])?.with_edges(Edges::Wrap)?;
    /// assert_eq!(torus.rule().to_string(), "B3/S23:T4,3");
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no rectangle, or as [`Rule::with_grid`].
    pub fn with_edges(self, edges: Edges) -> Result<Self> {
        if edges == self.rule.edges() {
            return Ok(self);
        } else if edges == Edges::Grow || self.rule.grid().is_bounded() {
            let (width, height) = self.rule.grid().size();
            return Ok(Self { rule: self.rule.with_grid(edges, width, height)?, ..self });
        }
        let frame =
            self.own_rectangle().ok_or_else(|| Error::invalid("an empty board of no size has no edges"))?;
        let [width, height] = [&frame.width, &frame.height].map(|side| side.to_u64().unwrap_or(u64::MAX));
        let grid = match edges {
            Edges::Sphere => Grid::new(edges, width.max(height), width.max(height))?,
            _ => Grid::new(edges, width, height)?,
        };
        let (x, y) = frame.center();
        Ok(self.shifted_by(&Point::new(-x.0, -y.0)).with_rule(self.rule.on(grid)))
    }

    /// The part of the source's rectangle that is on the grid, widened to hold every live cell.
    pub(crate) fn own_rectangle(&self) -> Option<Rect> {
        let on_grid =
            self.frame.as_deref().and_then(|frame| frame.intersection(&self.rule.grid().frame(frame)));
        on_grid.into_iter().chain(self.bounds()).reduce(|a, b| a.union(&b))
    }

    /// What an array covers: the window, or the board if it is bounded, or else the bounding box.
    pub(crate) fn shown_rectangle(&self) -> Rect {
        match self.frame.as_deref().filter(|_| self.is_window) {
            Some(window) => self.bounds().map_or(window.clone(), |bounds| bounds.union(window)),
            None => self.rule.grid().frame(&self.bounds().unwrap_or_default()),
        }
    }

    /// Fails if a live cell lies outside a bounded grid.
    pub(crate) fn require_on_grid(&self) -> Result<()> {
        let grid = self.rule.grid();
        grid.is_bounded()
            .then(|| self.bounds())
            .flatten()
            .map_or(Ok(()), |bounds| grid.require_inside(&bounds))
    }

    /// The generation that these cells belong to.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// The same cells, labelled with another generation.
    #[must_use]
    pub fn with_generation(self, generation: impl Into<Count>) -> Self {
        Self { generation: generation.into(), ..self }
    }

    /// Whether both have the same background under this one's rule. Only a rule with B0 and without S8
    /// has two: one in even generations, and one in odd.
    ///
    /// ```
    /// let even = "3o!".parse::<lifeplane::Pattern>()?.with_rule("B03/S23".parse()?);
    /// assert!(even.is_in_step_with(&even.advance(2)?) && !even.is_in_step_with(&even.advance(1)?));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn is_in_step_with(&self, other: &Pattern) -> bool {
        !self.rule.alternates() || self.generation.0.bit(0) == other.generation.0.bit(0)
    }
}

/// Fails past the last generation.
pub(crate) fn require_generation(generation: &Count) -> Result<()> {
    let bits = limits::GENERATION_BITS;
    if generation.0.bits() <= u64::from(bits) || *generation == Count::power_of_two(bits) {
        return Ok(());
    }
    Err(Error::out_of_range(format!("the generation is limited to 2^{bits}")))
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.tree.same_cells(&other.tree)
    }
}

impl Eq for Pattern {}

/// Looks at the bounds, the population and one corner, so it costs little however large the pattern is.
impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bounds = self.bounds().unwrap_or_default();
        self.tree.square_at(&bounds.corner(), LEAF_LEVEL).root.leaf().hash(state);
        (bounds, self.population()).hash(state);
    }
}
