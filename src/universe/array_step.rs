//! [`ArrayStep`]: the caller's own array, under any rule and edges, for any number of generations.

use super::{Options, Universe};
use crate::array::{self, ArrayValue, FlatRows, NestedRows};
use crate::count::Count;
use crate::engine::Engine;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::{ArrayRows, InstructionSet, LEAF_SIDE};
use crate::pattern::Pattern;
use crate::pattern::tree::{Builder, Strip, Tree};
use crate::rule::{Edges, Grid, Rule};

/// Advances an array of 0 and 1 in place. By default that is [`step_in_place`](crate::step_in_place): one
/// generation of Life, with dead cells beyond the edges. Anything else runs on a packed copy.
///
/// Under a rule with B0, the array holds the cells that differ from the background. Without S8 the background
/// alternates between dead and alive, so give the [`start_generation`](Self::start_generation) of an array
/// that has been stepped before.
///
/// ```
/// use lifeplane::{ArrayStep, Edges};
///
/// let mut board = [[0.0; 6]; 6];
/// for (x, y) in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] {
///     board[y][x] = 1.0;
/// }
/// let glider = board;
/// ArrayStep::new().rule("HighLife".parse()?).edges(Edges::Wrap).generations(24_000_000).apply(&mut board)?;
/// assert_eq!(board, glider);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ArrayStep {
    rule: Rule,
    edges: Option<Edges>,
    start_generation: Count,
    generations: Count,
    options: Options,
}

impl ArrayStep {
    /// One generation of Life, with dead edges.
    pub fn new() -> Self {
        Self {
            rule: Rule::LIFE,
            edges: None,
            start_generation: 0.into(),
            generations: 1.into(),
            options: Options::new(),
        }
    }

    /// Sets the rule. Unless [`edges`](Self::edges) is set, a bounded grid in the rule gives the edges, and
    /// must have the array's size.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Sets the edges, whatever the rule's grid. With [`Edges::Grow`] the array is a window on the infinite
    /// plane: cells may leave it and come back during the run, and those outside at the end are dropped.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// Sets the number of generations.
    pub fn generations(self, generations: impl Into<Count>) -> Self {
        Self { generations: generations.into(), ..self }
    }

    /// Says which generation the array holds, if it is not 0. That matters only if the rule
    /// [`alternates`](Rule::alternates).
    ///
    /// ```
    /// use lifeplane::ArrayStep;
    ///
    /// let step = ArrayStep::new().rule("B03/S23".parse()?);
    /// let mut stepped_twice = [[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0]];
    /// let mut stepped_once = stepped_twice;
    /// for generation in 0..2 {
    ///     step.clone().start_generation(generation).apply(&mut stepped_twice)?;
    /// }
    /// step.generations(2).apply(&mut stepped_once)?;
    /// assert_eq!(stepped_twice, stepped_once);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn start_generation(self, generation: impl Into<Count>) -> Self {
        Self { start_generation: generation.into(), ..self }
    }

    /// Sets the limits, the cancel token and the progress report.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Advances rows that are `Vec`s, arrays or slices.
    ///
    /// # Errors
    /// If the rows differ in length, a value is neither 0 nor 1, the grid does not suit the array, or the run
    /// is stopped. The board is then untouched.
    pub fn apply<T: ArrayValue, R: AsMut<[T]>>(&self, board: &mut [R]) -> Result<()> {
        self.advance(&mut NestedRows(board))
    }

    /// As [`apply`](Self::apply), for rows of `width` cells that follow one another in one buffer.
    ///
    /// # Errors
    /// As [`apply`](Self::apply). A buffer that ends in the middle of a row is a ragged board.
    pub fn apply_flat<T: ArrayValue>(&self, cells: &mut [T], width: usize) -> Result<()> {
        self.advance(&mut FlatRows::new(cells, width))
    }

    fn advance<T: ArrayValue>(&self, rows: &mut impl ArrayRows<T>) -> Result<()> {
        let instruction_set = InstructionSet::chosen();
        let (width, height) = rows.size();
        if width == 0 || height == 0 {
            return array::check(instruction_set, rows);
        }
        let grid = self.grid(width as u64, height as u64)?;
        let is_classic = self.rule.is_life() && grid.edges() == Edges::Dead && self.generations == 1;
        if is_classic && self.options.engine == Engine::Auto {
            return array::step(instruction_set, rows);
        }
        array::check(instruction_set, rows)?;
        let (x, y) = grid.corner();
        let tree = read_tree(instruction_set, rows).shifted(&Point::new(x, y));
        let start = Pattern::from_tree(tree)
            .with_rule(self.rule.on_grid(grid))
            .with_generation(&self.start_generation);
        let mut life = Universe::with_options(start, self.options.clone())?;
        life.advance(&self.generations)?;
        let frame = Rect::new(x, y, width as u64, height as u64);
        write_tree(instruction_set, &life.to_pattern().tree, &frame, rows)
    }

    /// The grid on which an array of this size runs.
    fn grid(&self, width: u64, height: u64) -> Result<Grid> {
        let rule_grid = self.rule.grid();
        if self.edges.is_none() && rule_grid.is_bounded() {
            rule_grid.require_size(width, height)?;
            return Ok(rule_grid);
        }
        Grid::new(self.edges.unwrap_or(Edges::Dead), width, height)
    }
}

impl Default for ArrayStep {
    fn default() -> Self {
        Self::new()
    }
}

/// Builds a tree of the array's cells, with the first at (0, 0).
fn read_tree<T: ArrayValue>(instruction_set: InstructionSet, rows: &mut impl ArrayRows<T>) -> Tree {
    let (width, height) = rows.size();
    let mut builder = Builder::default();
    let words = width.div_ceil(64);
    // The rows are packed one leaf's height at a time, and handed over in columns of one word.
    let mut band = vec![0; words * LEAF_SIDE.min(height)];
    for top in (0..height).step_by(LEAF_SIDE) {
        let band = &mut band[..words * LEAF_SIDE.min(height - top)];
        for (y, row) in (top..).zip(band.chunks_mut(words)) {
            instruction_set.pack_lines(rows.row(y), width, row);
        }
        for word in 0..words {
            let column: [u64; LEAF_SIDE] =
                std::array::from_fn(|y| band.get(y * words + word).copied().unwrap_or(0));
            builder.rows(64 * word as i64, top as i64, &column);
        }
    }
    builder.finish()
}

/// Fills the array with the cells of `tree` that lie in `frame`.
fn write_tree<T: ArrayValue>(
    instruction_set: InstructionSet,
    tree: &Tree,
    frame: &Rect,
    rows: &mut impl ArrayRows<T>,
) -> Result<()> {
    let (width, height) = rows.size();
    // The tree is realigned to the array's corner, so that each row of a leaf is exactly half of a packed
    // word.
    let level = width.max(height).max(LEAF_SIDE).next_power_of_two().ilog2();
    let inside = tree.cropped(frame).square_at(&frame.corner(), level);
    let words = width.div_ceil(64);
    let mut bits = vec![0; words * height];
    for Strip { y: top, nodes, .. } in inside.strips(&frame.corner())? {
        for (x, node) in nodes {
            let first_word = top as usize * words + x as usize / 64;
            let column = bits[first_word..].iter_mut().step_by(words);
            for (word, row) in column.zip(node.leaf().0) {
                *word |= u64::from(row) << (x % 64);
            }
        }
    }
    for (y, row) in bits.chunks(words).enumerate() {
        instruction_set.unpack_lines(row, width, rows.row(y));
    }
    Ok(())
}
