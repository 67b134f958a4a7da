//! [`Player`]: plays, rewinds and edits a pattern for an interactive front end.
//!
//! The universe runs on a thread of its own, so no call waits for a step. The player holds the latest board
//! that the thread has sent, and a [`history`] of earlier ones.
//!
//! ```text
//!             play, go_to, flip, ...           requests
//! front end ------------------------> Player ----------> UniverseThread
//!           <------------------------        <----------
//!                 poll, pattern                 frames
//! ```
//!
//! This file handles time, and [`edit`] handles changes to the cells.

mod edit;
mod history;
mod universe_thread;

use std::fmt;
use std::time::{Duration, Instant};

use crate::count::Count;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::pattern::{Pattern, require_generation};
use crate::universe::Options;
use history::History;
use universe_thread::{Frame, UniverseThread};

/// At most 2 to this power frames are played in a second. Higher speeds take more generations a frame.
const FRAME_RATE_BITS: u32 = 5;
/// If polls come late, one step covers up to 2 to this power frames. It is a judgement.
const MAX_CATCH_UP_BITS: u32 = 2;
/// The fastest step stays below the limit of 2^1024 generations.
const MAX_SPEED: u32 = 1005;
/// 16 generations a second, which is judged slow enough to follow by eye.
const INITIAL_SPEED: u32 = 4;

/// Plays, rewinds and edits a pattern for an interactive front end. No call waits for a step.
///
/// Call [`poll`](Self::poll) often, and draw [`pattern`](Self::pattern) when it has changed. If nobody polls,
/// the work is suspended within seconds. Dropping the player ends it.
///
/// ```
/// use lifeplane::{Options, Pattern, Player};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut player = Player::new(glider.clone(), Options::new())?;
/// player.go_to(4_000_000)?;
/// while player.is_busy() {
///     player.poll()?;
/// }
/// player.flip((0.into(), 0.into()))?;
/// assert_eq!(player.pattern().population(), 6);
/// player.undo()?;
/// assert_eq!(player.pattern(), &glider.shift(1_000_000, 1_000_000));
/// # Ok::<(), lifeplane::Error>(())
/// ```
pub struct Player {
    pattern: Pattern,
    engine: Engine,
    options: Options,
    universe: UniverseThread,
    history: History,
    /// The generation that a jump is on its way to.
    target: Option<Count>,
    /// Whether undo already has the board at which the present run began. A whole run is undone in one step.
    is_run_undoable: bool,
    is_playing: bool,
    speed: u32,
    last_step_at: Instant,
}

impl Player {
    /// A paused player. Its steps use their own cancel token and progress callback, not those of `options`.
    ///
    /// # Errors
    /// As [`Universe::with_options`](crate::Universe::with_options), or if no thread can be started.
    pub fn new(pattern: Pattern, options: Options) -> Result<Self> {
        Ok(Self {
            universe: UniverseThread::start(pattern.clone(), options.clone())?,
            history: History::new(pattern.clone()),
            pattern,
            engine: Engine::Auto,
            options,
            target: None,
            is_run_undoable: false,
            is_playing: false,
            speed: INITIAL_SPEED,
            last_step_at: Instant::now(),
        })
    }

    /// The board as of the latest poll or edit.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The engine that computed that board.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Takes the boards that have been computed, and starts the next step if one is due. Returns whether
    /// there is a new board. A slow step gives a few boards a second on its way.
    ///
    /// # Errors
    /// If a step has failed, as [`Universe::advance`](crate::Universe::advance) can. The player is then
    /// paused at the generation that the step reached.
    pub fn poll(&mut self) -> Result<bool> {
        let mut has_new_board = false;
        while let Some(frame) = self.universe.next_frame() {
            self.accept(frame)?;
            has_new_board = true;
        }
        if self.is_playing && self.universe.is_idle() {
            self.start_due_frames();
        }
        Ok(has_new_board)
    }

    /// Starts one step for the frames that are due, if any are.
    fn start_due_frames(&mut self) {
        let frame_time = Duration::from_secs(1) / (1 << self.speed.min(FRAME_RATE_BITS));
        let due = self.last_step_at.elapsed().div_duration_f64(frame_time) as u32;
        // A step of a power of two suits HashLife. At low speeds, no generation is skipped.
        let Some(due_bits) = due.checked_ilog2() else { return };
        let frame_bits = if self.speed < FRAME_RATE_BITS { 0 } else { due_bits.min(MAX_CATCH_UP_BITS) };
        // Counting from when the frames were due keeps the pace, but a backlog beyond one step is dropped.
        let is_behind = due_bits > frame_bits;
        self.last_step_at =
            if is_behind { Instant::now() } else { self.last_step_at + frame_time * (1 << frame_bits) };
        self.universe.advance(Count::power_of_two(self.speed.saturating_sub(FRAME_RATE_BITS) + frame_bits));
    }

    fn accept(&mut self, frame: Frame) -> Result<()> {
        let is_run = self.target.is_none() && frame.pattern.generation() != self.pattern.generation();
        if is_run && !self.is_run_undoable {
            self.history.push_undo(&self.pattern);
            self.is_run_undoable = true;
        }
        self.pattern = frame.pattern;
        self.engine = frame.engine;
        self.history.record_snapshot(&self.pattern);
        if frame.is_final {
            self.target = None;
        }
        self.is_playing &= frame.failure.is_none();
        frame.failure.map_or(Ok(()), Err)
    }

    /// Whether a later [`poll`](Self::poll) may bring a new board.
    pub fn is_busy(&self) -> bool {
        self.is_playing || !self.universe.is_idle()
    }

    /// Whether it is playing, or on its way to a [`target`](Self::target).
    pub fn is_running(&self) -> bool {
        self.is_playing || self.target.is_some()
    }

    /// The generation that a jump is on its way to.
    pub fn target(&self) -> Option<&Count> {
        self.target.as_ref()
    }

    /// Plays at the present [`speed`](Self::speed), once any jump has arrived.
    pub fn play(&mut self) {
        self.is_playing = true;
        self.last_step_at = Instant::now();
    }

    /// Stops playing, and ends any step or jump at the generation that it has reached.
    pub fn pause(&mut self) {
        self.is_playing = false;
        self.universe.halt();
    }

    /// Pauses at the board as it stands, and frees the engine's memory. The history is kept.
    pub fn suspend(&mut self) {
        self.replace(self.pattern.clone());
    }

    /// It plays 2^`speed` generations a second, if the engine and the polls keep up. The default is 4.
    pub fn speed(&self) -> u32 {
        self.speed
    }

    /// Sets the [`speed`](Self::speed), to at most 1005.
    pub fn set_speed(&mut self, speed: u32) {
        if speed < self.speed && self.is_playing && self.target.is_none() {
            // The step in progress may be far longer than is now wanted.
            self.universe.halt();
        }
        self.speed = speed.min(MAX_SPEED);
    }

    /// Advances one generation. If it is playing, it pauses instead.
    ///
    /// # Errors
    /// As [`go_to`](Self::go_to).
    pub fn step(&mut self) -> Result<()> {
        match &self.target {
            Some(target) => self.go_to(target + 1)?,
            None if self.is_playing => self.pause(),
            None => self.universe.advance(1.into()),
        }
        Ok(())
    }

    /// Goes back one generation.
    ///
    /// # Errors
    /// At the first generation.
    pub fn step_back(&mut self) -> Result<()> {
        self.go_to(self.generation_before(1.into())?)
    }

    /// Goes back to the latest earlier generation that was edited, or else to the first.
    pub fn reset(&mut self) {
        self.jump(self.history.start_before(&self.intended_generation()));
    }

    /// Pauses, and jumps to an earlier or later generation. Going back forgets later edits, until an undo.
    ///
    /// # Errors
    /// If `generation` is before the first board, or above
    /// 2^[`GENERATION_BITS`](crate::limits::GENERATION_BITS).
    pub fn go_to(&mut self, generation: impl Into<Count>) -> Result<()> {
        let generation = generation.into();
        require_generation(&generation)?;
        if generation < self.history.first_generation() {
            return Err(self.too_early());
        }
        self.jump(generation);
        Ok(())
    }

    /// Reads a generation as people type it: `5,000`, `1e9`, `2^40` or `2**40`. With a sign, as in `+30` or
    /// `-30`, it counts from the present one.
    ///
    /// # Errors
    /// If `text` is no such number, or the generation would be negative.
    pub fn parse_generation(&self, text: &str) -> Result<Count> {
        let text = text.trim().replace(',', "").replace("**", "^");
        match text.split_at_checked(1) {
            Some(("+", later)) => Ok(self.intended_generation() + later.parse::<Count>()?),
            Some(("-", earlier)) => self.generation_before(earlier.parse()?),
            _ => text.parse(),
        }
    }

    fn jump(&mut self, generation: Count) {
        self.push_undo();
        self.is_playing = false;
        match generation.checked_sub(self.pattern.generation()) {
            // The universe is at the present board, so it goes on with all that it has memoised.
            Some(ahead) if self.universe.is_idle() => self.universe.advance(ahead),
            _ => {
                let start = self.history.rewind(&generation);
                let remaining = generation.checked_sub(start.generation()).unwrap_or_default();
                self.universe.restart(start, remaining);
            }
        }
        self.target = Some(generation);
    }

    /// Pauses, and starts a new universe from `board`.
    fn replace(&mut self, board: Pattern) {
        self.pattern = board;
        self.target = None;
        self.is_playing = false;
        self.is_run_undoable = false;
        self.universe.restart(self.pattern.clone(), 0.into());
    }

    /// Lets undo come back to the board as it stands.
    fn push_undo(&mut self) {
        self.history.push_undo(&self.pattern);
        self.is_run_undoable = false;
    }

    /// The target of the jump in progress, or else the generation of the board.
    fn intended_generation(&self) -> Count {
        self.target.clone().unwrap_or_else(|| self.pattern.generation())
    }

    fn generation_before(&self, generations: Count) -> Result<Count> {
        self.intended_generation().checked_sub(generations).ok_or_else(|| self.too_early())
    }

    fn too_early(&self) -> Error {
        Error::invalid(format!("nothing is known before generation {}", self.history.first_generation()))
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player")
            .field("generation", &self.pattern.generation())
            .field("is_playing", &self.is_playing)
            .field("target", &self.target)
            .finish_non_exhaustive()
    }
}
