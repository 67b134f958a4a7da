//! The engines. [`Universe`](crate::Universe) chooses among them, and is what most programs want.
//!
//! Three can also be used on their own: [`Sparse`], a hash set of live cells; [`Dense`], a packed
//! board with edges; and [`Window`], which moves a dense board over the infinite plane.

mod dense;
mod hashlife;
mod sparse;
#[cfg(test)]
mod tests;
mod tiles;
mod window;

use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

pub use dense::Dense;
pub(crate) use dense::Shape;
pub(crate) use hashlife::HashLife;
pub use sparse::Sparse;
pub(crate) use sparse::next_generation;
pub(crate) use tiles::Tiles;
pub use window::Window;

use crate::count::Count;
use crate::error::{Error, Result, quoted};
use crate::geometry::{Point, Rect};
use crate::kernel::{Kernel, Vectors};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Cell, Rule};
use crate::system::{Workers, default_memory_limit};

/// A way to compute generations. The choice changes speed and memory, never a result.
///
/// ```
/// use lifeplane::Engine;
///
/// assert_eq!("hashlife".parse::<Engine>()?, Engine::HashLife);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Measures the others as the pattern changes, and runs the fastest.
    #[default]
    Auto,
    /// A hash set of live cells. See [`Sparse`].
    Sparse,
    /// A dense window that follows the cells. See [`Window`].
    Window,
    /// A packed array, for bounded boards only. See [`Dense`].
    Dense,
    /// Small dense tiles that sleep when nothing happens, for the infinite plane only.
    Tiles,
    /// A memoised quadtree that leaps over regular patterns, for the infinite plane only.
    HashLife,
}

impl Engine {
    /// Every engine.
    pub const ALL: &'static [Engine] =
        &[Self::Auto, Self::Sparse, Self::Window, Self::Dense, Self::Tiles, Self::HashLife];

    /// The name that it displays as and parses from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Sparse => "sparse",
            Self::Window => "window",
            Self::Dense => "dense",
            Self::Tiles => "tiles",
            Self::HashLife => "hashlife",
        }
    }

    /// Fails if this engine cannot run on the rule's grid.
    pub(crate) fn require_grid_of(self, rule: Rule) -> Result<()> {
        let needed = match self {
            Self::Dense if rule.grid().rect().is_none() => "a board with two finite sides",
            Self::Tiles | Self::HashLife if rule.grid().is_bounded() => "the infinite plane",
            _ => return Ok(()),
        };
        Err(Error::unsupported(format!("the {self} engine needs {needed}, but the rule is {rule}")))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().find(|engine| engine.name().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| Error::invalid(format!("there is no engine called {}", quoted(name))))
    }
}

/// The instruction set that the engines run on: `"avx512"`, `"avx2"` or `"portable"`.
///
/// It is the widest that the processor has, unless the environment variable `LIFEPLANE_VECTORS` names
/// a narrower one.
pub fn instruction_set() -> &'static str {
    Vectors::chosen().name()
}

/// The rule that an engine runs, and what it may use.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) rule: Rule,
    pub(crate) kernel: Kernel,
    pub(crate) workers: Workers,
    /// In bytes.
    pub(crate) memory: usize,
}

impl Setup {
    /// `threads` may be 0 and `memory` absent, for what suits the machine.
    pub(crate) fn new(rule: Rule, threads: usize, memory: Option<usize>) -> Self {
        let (kernel, workers) = (Kernel::new(rule, Vectors::chosen()), Workers::up_to(threads));
        Self { rule, kernel, workers, memory: memory.unwrap_or_else(default_memory_limit) }
    }

    /// For an engine that is used on its own. Fails if the cells are not on the pattern's grid.
    fn standalone(pattern: &Pattern) -> Result<Self> {
        pattern.require_on_grid()?;
        Ok(Self::new(pattern.rule(), 0, None))
    }

    fn require_memory(&self, bytes: f64) -> Result<()> {
        if bytes <= self.memory as f64 { Ok(()) } else { Err(Error::out_of_memory(self.memory)) }
    }
}

/// Cells that can be read and edited.
pub(crate) trait Board: Send + Sync {
    fn tree(&self) -> Tree;

    fn live_cells(&self) -> Count {
        self.tree().population()
    }

    fn bounding_box(&self) -> Option<Rect> {
        self.tree().bounds()
    }

    fn is_alive(&self, cell: Cell) -> bool;

    /// Fails, changing nothing, if this board cannot hold the cell.
    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()>;
}

/// A board that can also advance.
pub(crate) trait Stepper: Board {
    fn engine(&self) -> Engine;

    /// Works until `remaining` is 0 or `deadline` has passed, and takes the generations gained off
    /// `remaining`. That holds after an error too: the board is always a true generation.
    fn run(&mut self, remaining: &mut BigUint, deadline: Instant) -> Result<()>;
}

/// A board whose cells are those of another board inside it.
pub(crate) trait Wrapper: Send + Sync {
    fn inner(&self) -> &dyn Board;

    /// As [`Board::edit`].
    fn edit_inner(&mut self, cell: Cell, alive: bool) -> Result<()>;
}

impl<W: Wrapper> Board for W {
    fn tree(&self) -> Tree {
        self.inner().tree()
    }

    fn live_cells(&self) -> Count {
        self.inner().live_cells()
    }

    fn bounding_box(&self) -> Option<Rect> {
        self.inner().bounding_box()
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.inner().is_alive(cell)
    }

    fn edit(&mut self, cell: Cell, alive: bool) -> Result<()> {
        self.edit_inner(cell, alive)
    }
}

impl Board for Tree {
    fn tree(&self) -> Tree {
        self.clone()
    }

    fn is_alive(&self, (x, y): Cell) -> bool {
        self.get(&Point::new(x, y))
    }

    fn edit(&mut self, (x, y): Cell, alive: bool) -> Result<()> {
        self.set(&Point::new(x, y), alive);
        Ok(())
    }
}

/// [`Stepper::run`] for an engine that takes short strides.
///
/// `stride` is told the most generations that it may take, and returns how many it took. It takes
/// `u64::MAX` only on an empty board, which then stays empty for all the rest.
pub(crate) fn in_strides(
    remaining: &mut BigUint,
    deadline: Instant,
    mut stride: impl FnMut(u64) -> Result<u64>,
) -> Result<()> {
    while !remaining.is_zero() {
        match stride(remaining.to_u64().unwrap_or(u64::MAX))? {
            u64::MAX => remaining.set_zero(),
            taken => *remaining -= taken,
        }
        if Instant::now() >= deadline {
            break;
        }
    }
    Ok(())
}

/// Runs `stepper` for at most `span` of the `remaining` generations. Returns how many it gained.
pub(crate) fn run_span(
    stepper: &mut dyn Stepper,
    remaining: &mut BigUint,
    span: u64,
    deadline: Instant,
) -> (u64, Result<()>) {
    let wanted = remaining.to_u64().map_or(span, |few| few.min(span));
    let mut left = BigUint::from(wanted);
    let outcome = stepper.run(&mut left, deadline);
    let gained = wanted - left.to_u64().unwrap_or(0);
    *remaining -= gained;
    (gained, outcome)
}

/// What a public engine keeps of its pattern besides the cells.
#[derive(Clone, Default)]
struct Label {
    start: Pattern,
    elapsed: BigUint,
}

impl Label {
    fn of(pattern: &Pattern) -> Self {
        Self { start: pattern.with_tree(Tree::default()), elapsed: BigUint::ZERO }
    }

    fn generation(&self) -> Count {
        self.start.generation() + Count(self.elapsed.clone())
    }

    fn on(&self, tree: Tree) -> Pattern {
        self.start.with_tree(tree).with_generation(self.generation())
    }
}

/// The methods that the public engines share. Each has a `label`, and is a [`Stepper`].
macro_rules! public_engine {
    ($engine:ident) => {
        impl $engine {
            /// Advances by `generations`.
            ///
            /// # Errors
            /// If the cells reach the end of `i64` or outgrow half of the machine's memory. The board
            /// is then the true [`generation`](Self::generation) that was reached.
            pub fn advance(&mut self, generations: u64) -> Result<()> {
                let mut remaining = num_bigint::BigUint::from(generations);
                let mut outcome = Ok(());
                while outcome.is_ok() && remaining != num_bigint::BigUint::ZERO {
                    outcome = self.run(&mut remaining, Instant::now() + std::time::Duration::from_secs(60));
                }
                self.label.elapsed += generations - remaining;
                outcome
            }

            /// The current generation, counted on from the pattern's own.
            pub fn generation(&self) -> Count {
                self.label.generation()
            }

            /// The number of live cells.
            pub fn population(&self) -> Count {
                self.live_cells()
            }

            /// The smallest rectangle around the live cells, if there are any.
            pub fn bounds(&self) -> Option<Rect> {
                self.bounding_box()
            }

            /// Whether the cell (`x`, `y`) is alive.
            pub fn get(&self, x: i64, y: i64) -> bool {
                self.is_alive((x, y))
            }

            /// Makes the cell (`x`, `y`) alive or dead.
            ///
            /// # Errors
            /// If it lies outside a bounded grid, or there is no memory for it.
            pub fn set(&mut self, x: i64, y: i64, alive: bool) -> Result<()> {
                self.label.start.rule().grid().require_cell((x, y))?;
                self.edit((x, y), alive)
            }

            /// The board as it stands, with its rule, generation and notes.
            pub fn to_pattern(&self) -> Pattern {
                self.label.on(self.tree())
            }
        }

        impl std::fmt::Debug for $engine {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($engine))
                    .field("generation", &self.generation())
                    .field("population", &self.population())
                    .finish_non_exhaustive()
            }
        }
    };
}
use public_engine;
