//! [`Pattern`], the value that engines and formats exchange: a [`tree`] of cells, and what a file
//! says about them.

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

/// A set of live cells on the plane, with a rule, a generation and notes (a name, an author and comments).
///
/// The cells are kept in a quadtree with shared nodes, so a clone is cheap, and a regular pattern of 2^60
/// cells can fit in a few kilobytes. A pattern parses from every text format that lifeplane reads, and
/// displays as RLE.
///
/// Two patterns are equal if they have the same live cells at the same positions. Their rules, generations
/// and notes are not compared.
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
    /// The rectangle that the pattern's source gave it, dead margins included.
    frame: Option<Box<Rect>>,
    /// Whether the pattern came from [`Self::window`], so that its arrays cover all of the frame.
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

    /// The cells of `tree`, with this pattern's rule, generation and notes, but without its frame.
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

    /// The rectangle that the pattern was made with, dead margins included: the size of its array, its soup
    /// or its RLE header. [`with_edges`](Self::with_edges) turns the frame into a bounded grid.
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

    /// The same cells with another [`frame`](Self::frame). `None` or an empty rectangle removes the frame.
    #[must_use]
    pub fn with_frame(self, frame: Option<Rect>) -> Self {
        Self { frame: frame.filter(|frame| frame.area() > 0).map(Box::new), ..self }
    }

    /// The number of live cells.
    pub fn population(&self) -> Count {
        self.tree.population()
    }

    /// Whether the pattern has no live cells.
    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    /// The bounding box of the live cells, or `None` if there are none.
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

    /// The same cells under another rule.
    ///
    /// If the rule has a bounded grid, running or saving the pattern fails while any live cell
    /// lies outside it.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// The pattern on a bounded grid with these edges, or on the infinite plane for [`Edges::Grow`].
    ///
    /// - A pattern that already has these edges is returned unchanged, with any shift or twist of its grid.
    /// - A pattern on another bounded grid keeps that grid's size.
    /// - A pattern on the infinite plane gets a grid that just holds its [`frame`](Self::frame), if it has one,
    ///   and its live cells. For a sphere the grid is widened to a square. Grids are centred on the origin, so
    ///   the cells are moved there.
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
    /// If the pattern has no grid, frame or live cell to give the size, or [`Rule::with_grid`]
    /// refuses the size.
    pub fn with_edges(self, edges: Edges) -> Result<Self> {
        if edges == self.rule.edges() {
            return Ok(self);
        }
        if edges == Edges::Grow || self.rule.grid().is_bounded() {
            let (width, height) = self.rule.grid().size();
            return Ok(Self { rule: self.rule.with_grid(edges, width, height)?, ..self });
        }
        let frame =
            self.framed_bounds().ok_or_else(|| Error::invalid("an empty board of no size has no edges"))?;
        let width = frame.width.to_u64().unwrap_or(u64::MAX);
        let height = frame.height.to_u64().unwrap_or(u64::MAX);
        let grid = match edges {
            Edges::Sphere => Grid::new(edges, width.max(height), width.max(height))?,
            _ => Grid::new(edges, width, height)?,
        };
        let (x, y) = frame.center();
        Ok(self.shifted_by(&Point::new(-x.0, -y.0)).with_rule(self.rule.on_grid(grid)))
    }

    /// The part of the frame that is on the grid, widened to hold every live cell. An RLE header
    /// gives this size.
    pub(crate) fn framed_bounds(&self) -> Option<Rect> {
        let on_grid =
            self.frame.as_deref().and_then(|frame| frame.intersection(&self.rule.grid().frame(frame)));
        match (on_grid, self.bounds()) {
            (Some(frame), Some(bounds)) => Some(frame.union(&bounds)),
            (frame, bounds) => frame.or(bounds),
        }
    }

    /// The rectangle that an array of the pattern covers: its window, else its bounded grid, else its bounds.
    pub(crate) fn shown_rectangle(&self) -> Rect {
        match self.frame.as_deref().filter(|_| self.is_window) {
            Some(window) => self.bounds().map_or(window.clone(), |bounds| bounds.union(window)),
            None => self.rule.grid().frame(&self.bounds().unwrap_or_default()),
        }
    }

    /// Fails if a live cell lies outside a bounded grid.
    pub(crate) fn require_on_grid(&self) -> Result<()> {
        let grid = self.rule.grid();
        if grid.is_bounded()
            && let Some(bounds) = self.bounds()
        {
            grid.require_inside(&bounds)?;
        }
        Ok(())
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

    /// Whether this pattern and `other` have the same background, under this pattern's rule.
    ///
    /// That is always so unless the rule [alternates](Rule::alternates). Then it is so if their generations
    /// are both even or both odd.
    ///
    /// ```
    /// let even = "3o!".parse::<lifeplane::Pattern>()?.with_rule("B03/S23".parse()?);
    /// assert!(even.is_in_step_with(&even.advance(2)?) && !even.is_in_step_with(&even.advance(1)?));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn is_in_step_with(&self, other: &Pattern) -> bool {
        !self.rule.alternates() || self.generation.is_odd() == other.generation.is_odd()
    }
}

/// Fails if `generation` is above 2^[`GENERATION_BITS`](limits::GENERATION_BITS).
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

/// Hashes only the bounding box, the population and the 32 x 32 cells in the box's top-left corner, so that a
/// large pattern costs little to hash.
impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bounds = self.bounds().unwrap_or_default();
        self.tree.square_at(&bounds.corner(), LEAF_LEVEL).root.leaf().hash(state);
        (bounds, self.population()).hash(state);
    }
}
