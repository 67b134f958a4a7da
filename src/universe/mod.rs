//! [`Universe`], a running pattern, and the choice of the engine that runs it.
//!
//! A universe holds only a tree of cells until it first advances. It then starts the engine that [`Options`]
//! names, or by default chooses one from the rule's grid:
//!
//! | Grid | Engine | Later | See |
//! |---|---|---|---|
//! | The infinite plane | Tiles; flight for a board that is mostly ships; HashLife for another vast or repetitive one | Moves among tiles, the window, HashLife and flight by their measured speed | [`plane`], [`selector`] |
//! | Finite, fits in memory, and small or not nearly empty | Dense | Stays, and skips whole cycles once the board repeats | [`bounded`] |
//! | Any other bounded grid, such as one with an infinite side | The window | Stays, and skips whole cycles too | [`bounded`] |
//!
//! An engine that the caller names is never replaced, and is not watched for cycles. [`Engine::StreamLife`]
//! names only the first engine.
//!
//! [`Universe::advance`] runs the engine in slices of 20 ms. Between slices it checks the cancel token,
//! reports progress and fits the engine into the [`memory`] that the rest of the job leaves. Every engine
//! stops on a completed generation, even after an error, so the board can always be read, saved or advanced
//! further.

mod array_step;
mod bounded;
mod first_choice;
mod memory;
mod options;
mod plane;
mod selector;
mod shares;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::{Duration, Instant};

pub use array_step::{ArrayStep, GrownArray, step_growing};
pub use options::Options;
pub use shares::MemoryShares;
pub(crate) use shares::cache_bytes_within;

use crate::count::Count;
use crate::engine::{
    AREA_PER_LIVE_CELL, Board, Countdown, Dense, DenseRegion, Engine, Flight, HashLife, Setup, Sparse,
    Stepper, Tiles, Window,
};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;
use crate::pattern::tree::Tree;
use crate::pattern::{Pattern, require_generation};
use crate::rule::Rule;
use crate::system::{Control, Reservation};
use bounded::Bounded;
use plane::Plane;

/// How long an engine runs between checks of the cancel token and reports of progress. It is a judgement:
/// short enough that stopping feels immediate, and long enough that pausing the engine costs little.
const SLICE: Duration = Duration::from_millis(20);

/// A pattern that is running: exact at any distance and duration, with no algorithm to choose.
///
/// ```
/// use lifeplane::{Pattern, Universe};
///
/// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
/// let mut life = Universe::new(r_pentomino);
/// life.advance(1103)?;
/// assert_eq!(life.population(), 116);
/// life.advance(1_000_000_000_000)?;
/// assert_eq!(life.population(), 116);
/// # Ok::<(), lifeplane::Error>(())
/// ```
pub struct Universe {
    /// The rule and the notes. It holds the cells too, but only while there is no `stepper`.
    pattern: Pattern,
    stepper: Option<Box<dyn Stepper>>,
    /// The memory limit with which the `stepper` was started, in bytes.
    engine_memory: usize,
    /// The memory that the `stepper` holds, counted against the limit of the whole job.
    reservation: Reservation,
    generation: Count,
    options: Options,
    last_report: Option<Instant>,
}

impl Universe {
    /// Starts from the pattern's cells, rule and generation, with the default [`Options`].
    pub fn new(pattern: Pattern) -> Self {
        Self::in_job(pattern, Options::new())
    }

    /// A universe whose memory counts towards the job that `options` belong to.
    fn in_job(pattern: Pattern, options: Options) -> Self {
        Self {
            generation: pattern.generation(),
            pattern,
            stepper: None,
            engine_memory: 0,
            reservation: options.control.reserve(0.0),
            options,
            last_report: None,
        }
    }

    /// As [`new`](Self::new), with an engine, limits or a cancel token.
    ///
    /// # Errors
    /// If the engine cannot run on the rule's grid.
    pub fn with_options(pattern: Pattern, options: Options) -> Result<Self> {
        options.engine.require_grid_of(pattern.rule())?;
        Ok(Self::in_job(pattern, options.for_new_job()))
    }

    /// A universe with the same options, starting from another pattern on the same grid. The two share one
    /// memory limit.
    pub(crate) fn restarted_at(&self, pattern: Pattern) -> Self {
        Self::in_job(pattern, self.options.clone())
    }

    /// As [`Self::restarted_at`], for an unrelated pattern on any grid. It has the automatic engine, and
    /// reports nothing.
    pub(crate) fn side_run(&self, pattern: Pattern) -> Self {
        Self::in_job(pattern, Options { engine: Engine::Auto, progress: None, ..self.options.clone() })
    }

    /// Advances by `generations`: a `u64`, or a [`Count`] of any size.
    ///
    /// # Errors
    /// If the run is cancelled, the board does not fit in memory, a cell lies outside a bounded grid, or
    /// it would pass the last generation. The board is then the true [`generation`](Self::generation)
    /// that was reached, and can be read, saved or advanced.
    pub fn advance(&mut self, generations: impl Into<Count>) -> Result<()> {
        self.advance_with(generations, |_| {})
    }

    /// As [`advance`](Self::advance), and calls `observe` with a completed generation about 50 times a
    /// second. The run waits for it, so it can save a checkpoint.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let mut life = Universe::new("b2o$2o$bo!".parse()?);
    /// let mut latest = Pattern::new();
    /// life.advance_with(1103, |life| latest = life.to_pattern())?;
    /// assert_eq!(latest.population(), 116);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn advance_with(
        &mut self,
        generations: impl Into<Count>,
        mut observe: impl FnMut(&Self),
    ) -> Result<()> {
        let mut countdown = Countdown::new(&self.generation, generations.into().0);
        require_generation(&Count(&self.generation.0 + &countdown.remaining))?;
        while !countdown.is_done() {
            self.run_slice(&mut countdown, Instant::now() + SLICE)?;
            observe(self);
        }
        Ok(())
    }

    /// Works off `countdown` until `deadline`, and reports progress if that is due.
    fn run_slice(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        self.require_not_cancelled()?;
        let engine_before = self.engine();
        let target = &self.generation.0 + &countdown.remaining;
        let outcome = self.run_within_limit(countdown, deadline);
        // The generations gained before an error count too.
        self.generation.0 = target - &countdown.remaining;
        outcome?;
        if let Some(report) = &self.options.progress
            && (self.engine() != engine_before || self.last_report.is_none_or(|last| last.elapsed() >= SLICE))
        {
            report(self);
            self.last_report = Some(Instant::now());
        }
        Ok(())
    }

    pub(crate) fn require_not_cancelled(&self) -> Result<()> {
        if self.control().is_cancelled() {
            return Err(Error::new(
                ErrorKind::Cancelled,
                format!("stopped at generation {}", self.generation),
            ));
        }
        Ok(())
    }

    /// Advances until the [`generation`](Self::generation) is `target`.
    ///
    /// # Errors
    /// If that generation has passed, and as [`advance`](Self::advance).
    pub fn advance_to(&mut self, target: impl Into<Count>) -> Result<()> {
        let target = target.into();
        let now = &self.generation;
        let passed = || Error::invalid(format!("generation {target} has passed: the pattern is at {now}"));
        self.advance(target.checked_sub(now).ok_or_else(passed)?)
    }

    fn board(&self) -> &dyn Board {
        match &self.stepper {
            Some(stepper) => &**stepper,
            None => &self.pattern.tree,
        }
    }

    /// The current generation, counted on from the pattern's own.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// The number of live cells.
    pub fn population(&self) -> Count {
        self.board().live_cells()
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.board().bounding_box()
    }

    /// The rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.pattern.rule()
    }

    /// The options that this universe was given.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The limits of the job that this universe belongs to.
    pub(crate) fn control(&self) -> &Control {
        &self.options.control
    }

    /// The engine that holds the cells. It is [`Engine::Auto`] until one has been chosen.
    pub fn engine(&self) -> Engine {
        match (self.options.engine, &self.stepper) {
            (Engine::Auto, Some(stepper)) => stepper.engine(),
            (named, _) => named,
        }
    }

    /// Why the current [`engine`](Self::engine) was chosen, in words for people.
    pub fn engine_reason(&self) -> &str {
        match (self.stepper.as_ref().and_then(|stepper| stepper.reason()), self.engine()) {
            (Some(reason), _) => reason,
            (None, Engine::Auto) => "nothing has run yet",
            (None, engine) if engine == self.options.engine => "it was asked for",
            (None, Engine::Dense) => "the grid is small, or not nearly empty",
            (None, _) => "the grid is vast and nearly empty, or has an infinite side",
        }
    }

    /// Whether the cell (`x`, `y`) is alive.
    pub fn get(&self, x: i64, y: i64) -> bool {
        self.board().is_alive((x, y))
    }

    /// Makes the cell (`x`, `y`) alive or dead.
    ///
    /// # Errors
    /// If it lies outside a bounded grid.
    pub fn set(&mut self, x: i64, y: i64, alive: bool) -> Result<()> {
        self.rule().grid().require_cell((x, y))?;
        if let Some(stepper) = &mut self.stepper {
            if stepper.edit((x, y), alive).is_ok() {
                return Ok(());
            }
            // The cell is beyond this engine's range or memory, but a tree can hold any cell.
            self.stop_engine();
        }
        self.pattern.set(x, y, alive);
        Ok(())
    }

    /// The live cells inside `rect`, as [`Pattern::cells_in`] lists them.
    ///
    /// # Errors
    /// If they are too many to list, or one lies beyond `i64`.
    pub fn cells_in(&self, rect: &Rect) -> Result<impl Iterator<Item = (i64, i64)> + use<>> {
        self.to_pattern().cells_in(rect)
    }

    /// The board as it stands, with its rule, generation and notes.
    pub fn to_pattern(&self) -> Pattern {
        match &self.stepper {
            Some(stepper) => self.pattern.with_tree(stepper.tree()).with_generation(&self.generation),
            None => self.pattern.clone().with_generation(&self.generation),
        }
    }
}

/// Loads `tree` into `engine`, or into the automatic choice for the grid. `is_odd` says whether its
/// generation is.
fn new_stepper(engine: Engine, tree: &Tree, is_odd: bool, setup: &Setup) -> Result<Box<dyn Stepper>> {
    Ok(match engine {
        Engine::Sparse => Box::new(Sparse::from_tree(tree, setup)?),
        Engine::Window => Box::new(Window::from_tree(tree, setup)?),
        Engine::Dense => Box::new(Dense::from_tree(tree, setup)?),
        Engine::Tiles => Box::new(Tiles::from_tree(tree, setup)?),
        Engine::HashLife => Box::new(HashLife::from_tree(tree, setup)?),
        Engine::Flight => Box::new(Flight::from_tree(tree, is_odd, setup)?),
        Engine::StreamLife => Box::new(Plane::new(tree, setup).starting_on(Engine::Flight)),
        Engine::Auto if !setup.rule.grid().is_bounded() => Box::new(Plane::new(tree, setup)),
        Engine::Auto if suits_dense_engine(setup, || tree.root.approx_population()) => {
            Box::new(Bounded::new(Dense::from_tree(tree, setup)?))
        }
        Engine::Auto => Box::new(Bounded::new(Window::from_tree(tree, setup)?)),
    })
}

/// Whether a bounded grid is finite, fits, and is either small or not nearly empty.
fn suits_dense_engine(setup: &Setup, population: impl FnOnce() -> f64) -> bool {
    /// Up to this many cells (256 KiB of bits) a grid is cheap to step however empty it is. The size is a
    /// judgement.
    const SMALL_AREA: f64 = (1 << 21) as f64;
    let grid = setup.rule.grid();
    let region = DenseRegion::of(grid);
    let is_finite = grid.rect().is_some();
    let fits = is_finite && region.bytes() <= setup.memory as f64;
    // Past the second area, the hash set that the window falls back on is the faster.
    fits && (region.area() <= SMALL_AREA || region.area() <= AREA_PER_LIVE_CELL * population())
}

impl From<Pattern> for Universe {
    fn from(pattern: Pattern) -> Self {
        Self::new(pattern)
    }
}

/// The clone starts its own engine, without this one's memos.
impl Clone for Universe {
    fn clone(&self) -> Self {
        Self::in_job(self.to_pattern(), self.options.for_new_job())
    }
}

impl Default for Universe {
    fn default() -> Self {
        Self::new(Pattern::new())
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("generation", &self.generation)
            .field("population", &self.population())
            .field("rule", &self.rule())
            .field("engine", &self.engine())
            .finish_non_exhaustive()
    }
}
