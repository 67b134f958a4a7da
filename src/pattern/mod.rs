//! [`Pattern`]: the value that engines and formats exchange.

mod cells;
mod soup;
mod transform;
pub(crate) mod tree;

use std::sync::Arc;

use crate::count::Count;
use crate::error::{Error, Result, is_control};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::rule::{Edges, Grid, Rule};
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
    notes: Arc<Notes>,
}

#[derive(Clone, Default)]
struct Notes {
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

/// One line that is safe to print and to store in any format.
pub(crate) fn one_line(text: &str) -> String {
    let visible = |c: char| match c {
        '\u{feff}' => ' ',
        _ if c.is_whitespace() => ' ',
        _ if is_control(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(visible).collect::<String>().trim_end().to_owned()
}

fn label(text: &str) -> Option<String> {
    Some(one_line(text).trim_start().to_owned()).filter(|label| !label.is_empty())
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
            notes: self.notes.clone(),
        }
    }

    pub(crate) fn with_frame(self, frame: Option<Rect>) -> Self {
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
    /// A pattern that already has a grid keeps its size. Any other gets the rectangle that it came with
    /// (an array's size, an RLE header's), or else its bounding box. Grids are centred on the origin,
    /// so the cells move with that rectangle.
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
    /// If there is no rectangle, or a side is above [`GRID_SIDE`](limits::GRID_SIDE).
    pub fn with_edges(self, edges: Edges) -> Result<Self> {
        if edges == Edges::Grow || self.rule.grid().is_bounded() {
            let (width, height) = self.rule.grid().size();
            return Ok(Self { rule: self.rule.with_grid(edges, width, height)?, ..self });
        }
        let frame =
            self.own_rectangle().ok_or_else(|| Error::invalid("an empty board of no size has no edges"))?;
        let side = |length: &Count| length.to_u64().unwrap_or(u64::MAX);
        let grid = Grid::new(edges, side(&frame.width), side(&frame.height))?;
        let (x, y) = grid.corner();
        Ok(self.shifted_by(&(&Point::new(x, y) - &frame.corner())).with_rule(self.rule.on(grid)))
    }

    /// The source's rectangle, widened to hold every live cell.
    pub(crate) fn own_rectangle(&self) -> Option<Rect> {
        self.frame.as_deref().cloned().into_iter().chain(self.bounds()).reduce(|a, b| a.union(&b))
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

    /// The name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.notes.name.as_deref()
    }

    /// Sets the name, or removes it if `name` is blank. Control characters are replaced.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        Arc::make_mut(&mut self.notes).name = label(name);
        self
    }

    /// The author, if it has one.
    pub fn author(&self) -> Option<&str> {
        self.notes.author.as_deref()
    }

    /// Sets the author, or removes it if `author` is blank. Control characters are replaced.
    #[must_use]
    pub fn with_author(mut self, author: &str) -> Self {
        Arc::make_mut(&mut self.notes).author = label(author);
        self
    }

    /// The lines of comment.
    pub fn comments(&self) -> &[String] {
        &self.notes.comments
    }

    /// Adds each line of `comment` to the comments. Control characters are replaced.
    #[must_use]
    pub fn with_comment(mut self, comment: &str) -> Self {
        Arc::make_mut(&mut self.notes).comments.extend(comment.split('\n').map(one_line));
        self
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
