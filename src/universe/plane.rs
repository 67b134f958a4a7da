//! The automatic engine on the infinite plane, which moves the board among four engines as it runs.
//!
//! Tiles and the window are *direct* engines, and HashLife and flight are *memoising* ones. [`Plane`] starts
//! on the [first choice](super::first_choice), runs and times the current engine, and recovers when one
//! fails. Every other change of engine is decided by the [`Selector`], whose [module](super::selector)
//! explains the probes and trials below.
//!
//! ```text
//!                                           first choice
//!                               +---------------+---------------+
//!                     otherwise |   large, regular or very long | mostly ships
//!                               v               v               v
//!  +--------+   probe   +-----------+  trial  +----------+  trial  +--------+
//!  | window | <-------> |   tiles   | ------> | HashLife | <-----> | flight |
//!  +--------+           +-----------+ <------ +----------+         +--------+
//!                                   trial fails
//! ```
//!
//! The diagram shows the usual moves. HashLife can be tried from any engine, and a failed trial returns to
//! its baseline, whichever engine that is.
//!
//! # Which engines suit a board
//!
//! The selector tries only an engine that suits the board.
//!
//! - HashLife does, and tiles do if they can hold it. But a board that is mostly in flight is never tried on
//!   tiles, and is tried in HashLife only if the run is long enough for it to repeat.
//! - The window is tried from tiles, when they are busy over most of the bounding box and the population is
//!   no lower than at the start. It also suits a board for as long as it is the baseline of a trial.
//! - Flight is tried from HashLife, when the board has become one that would start in flight.
//!
//! # When an engine fails
//!
//! An engine fails if it runs out of memory, or if the cells or the generations pass its range. Whether it
//! fails on loading the board or while running, the board goes from HashLife to tiles, and from any other
//! engine to HashLife. The error reaches the caller only if that engine cannot load the board, or fails too
//! before gaining a generation. A probe that fails is ignored.
//!
//! # Invariants
//!
//! - The board is always a completed generation, even after an error. It passes between engines as an immutable
//!   [`Tree`], which is kept if no engine can load it.
//! - Timing affects which engine runs, and never the cells.
//! - The engines share one memory limit. While another engine runs, HashLife's memos are kept for the next
//!   trial only if they are small, and that engine gets the memory that they leave.

use std::time::{Duration, Instant};

use super::first_choice::first_choice;
use super::selector::{BoardStats, CandidateEngine, EngineDecision, Selector, WARM_UP_GENERATIONS};
use crate::count::Count;
use crate::engine::{
    Board, BoardWrapper, Countdown, Engine, Flight, HashLife, Setup, Stepper, Tiles, Window,
};
use crate::error::Result;
use crate::pattern::tree::Tree;
use crate::rule::Cell;

/// The engines, in the order in which a review considers them.
const CANDIDATES: [CandidateEngine; 4] = [
    CandidateEngine { engine: Engine::HashLife, has_memos: true, may_leap: true },
    CandidateEngine { engine: Engine::Tiles, has_memos: false, may_leap: false },
    CandidateEngine { engine: Engine::Window, has_memos: false, may_leap: false },
    CandidateEngine { engine: Engine::Flight, has_memos: true, may_leap: false },
];
/// The most generations that a probe times. This is a judgement: more would steady the timing, but they are
/// thrown away.
const PROBE_GENERATIONS: u64 = 128;
/// The window is worth a probe if the bounding box is less than this many times the area that tiles keep
/// awake. This is an estimate: tiles compute each cell about one and a half times, and the window has only
/// its margins to add.
const WINDOW_AREA_RATIO: f64 = 2.0;
/// Idle memos are kept only up to this share of the memory limit. This is a judgement: they give the next
/// trial a head start, but the running engine has to do without their memory.
const IDLE_MEMO_SHARE: f64 = 1.0 / 8.0;

/// A stepper for the infinite plane that changes its engine as it runs.
pub(super) struct Plane {
    state: PlaneState,
    /// HashLife while it does not hold the board, kept for its memos.
    idle_hashlife: Option<Box<HashLife>>,
    /// The engine to start on, if the user has named one.
    first_engine: Option<Engine>,
    selector: Selector,
    /// Why the current engine runs, in words for the user.
    reason: String,
    initial_population: f64,
    /// The countdown as it stood when an engine last failed while running.
    last_failure: Option<Countdown>,
    setup: Setup,
}

/// What holds the cells.
enum PlaneState {
    Tiles(Box<Tiles>),
    Window(Box<Window>),
    HashLife(Box<HashLife>),
    Flight(Box<Flight>),
    /// No engine does: before the first choice, during a switch, or after a switch has failed.
    Stopped(Tree),
}

impl PlaneState {
    /// Loads `tree` into a direct engine.
    fn direct(engine: Engine, tree: &Tree, setup: &Setup) -> Result<Self> {
        Ok(match engine {
            Engine::Window => Self::Window(Box::new(Window::from_tree(tree, setup)?)),
            _ => Self::Tiles(Box::new(Tiles::from_tree(tree, setup)?)),
        })
    }

    fn stepper(&self) -> Option<&dyn Stepper> {
        match self {
            Self::Tiles(tiles) => Some(&**tiles),
            Self::Window(window) => Some(&**window),
            Self::HashLife(life) => Some(&**life),
            Self::Flight(flight) => Some(&**flight),
            Self::Stopped(_) => None,
        }
    }

    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        match self {
            Self::Tiles(tiles) => tiles.run(countdown, deadline),
            Self::Window(window) => window.run(countdown, deadline),
            Self::HashLife(life) => life.run(countdown, deadline),
            Self::Flight(flight) => flight.run(countdown, deadline),
            Self::Stopped(_) => Ok(()),
        }
    }

    fn board(&self) -> &dyn Board {
        match self {
            Self::Stopped(tree) => tree,
            running => running.stepper().expect("only a stopped board has no stepper"),
        }
    }

    fn stats(&self, countdown: &Countdown) -> BoardStats {
        let population = self.board().live_cells().to_f64();
        let (activity, leaves) = match self {
            Self::Tiles(tiles) => (tiles.awake_area(), tiles.estimated_leaves()),
            Self::Window(window) => (0.0, window.estimated_leaves()),
            Self::Flight(flight) => (0.0, flight.estimated_leaves()),
            _ => (0.0, self.board().tree().root.leaf_count()),
        };
        BoardStats { population, activity, leaves, generations_left: countdown.remaining_f64() }
    }

    /// Whether `engine` could hold this board, and has a chance of being the fastest on it. `baseline` is the
    /// engine that the running one has to beat, if it is on trial.
    fn suits(
        &self,
        engine: Engine,
        baseline: Option<Engine>,
        initial_population: f64,
        countdown: &Countdown,
        setup: &Setup,
    ) -> bool {
        match (engine, self) {
            (Engine::Tiles, Self::Flight(flight)) if flight.is_mostly_in_flight() => false,
            (Engine::HashLife, Self::Flight(flight)) if flight.is_mostly_in_flight() => {
                flight.is_long_run(countdown.remaining_f64())
            }
            (Engine::Tiles, Self::Window(_)) => true,
            (Engine::Tiles, _) => Tiles::might_hold(&self.board().tree(), setup),
            (Engine::Window, Self::Tiles(tiles)) => {
                // A board that is thinning out will soon have tiles asleep, however busy it is at present.
                let is_thinning = tiles.live_cells().to_f64() < initial_population;
                let is_busy = |area: Count| area.to_f64() < WINDOW_AREA_RATIO * tiles.awake_area();
                !is_thinning && tiles.bounding_box().is_some_and(|bounds| is_busy(bounds.area()))
            }
            // Only tiles can tell how busy a board is. But a window that is the baseline has already shown its
            // speed, and a trial could never end without a way back to it.
            (Engine::Window, _) => {
                baseline == Some(Engine::Window) && Tiles::might_hold(&self.board().tree(), setup)
            }
            (Engine::Flight, Self::HashLife(life)) => {
                // Flight would win a trial against a HashLife that is still filling its memos, and so end the
                // one chance of a leap.
                let is_warming_up = baseline == Some(Engine::Flight) && has_small_memos(life, setup);
                !is_warming_up && Flight::suits(&life.tree(), countdown.is_odd(), setup)
            }
            (Engine::Flight, _) => false,
            _ => true,
        }
    }
}

impl Plane {
    pub(super) fn new(tree: &Tree, setup: &Setup) -> Self {
        Self {
            state: PlaneState::Stopped(tree.clone()),
            idle_hashlife: None,
            first_engine: None,
            selector: Selector::new(&CANDIDATES),
            reason: String::new(),
            initial_population: tree.root.approx_population(),
            last_failure: None,
            setup: setup.clone(),
        }
    }

    /// Makes `engine` the first choice, whatever the board is.
    pub(super) fn starting_on(self, engine: Engine) -> Self {
        Self { first_engine: Some(engine), ..self }
    }

    /// Frees the current engine and returns its cells. HashLife's memos are kept if they are small.
    fn stop_engine(&mut self) -> Tree {
        let tree = self.tree();
        let stopped = std::mem::replace(&mut self.state, PlaneState::Stopped(tree.clone()));
        if let PlaneState::HashLife(life) = stopped {
            self.idle_hashlife = has_small_memos(&life, &self.setup).then_some(life);
        }
        tree
    }

    /// The setup for one more engine, with only the memory that the existing ones leave.
    fn setup_with_spare_memory(&self) -> Setup {
        Setup { memory: self.setup.memory.saturating_sub(self.bytes() as usize), ..self.setup.clone() }
    }

    fn start_engine(&mut self, engine: Engine, tree: &Tree, is_odd: bool) -> Result<()> {
        let spare = self.setup_with_spare_memory();
        self.state = match engine {
            Engine::HashLife => PlaneState::HashLife(match self.idle_hashlife.take() {
                Some(mut life) => {
                    life.load(tree)?;
                    life
                }
                None => Box::new(HashLife::from_tree(tree, &self.setup)?),
            }),
            Engine::Flight => PlaneState::Flight(Box::new(Flight::from_tree(tree, is_odd, &spare)?)),
            direct => PlaneState::direct(direct, tree, &spare)?,
        };
        Ok(())
    }

    /// Moves the cells to `wanted`, or to its fallback if it cannot load them. `is_odd` says whether their
    /// generation is.
    fn switch_to(&mut self, wanted: Engine, reason: String, is_odd: bool) -> Result<()> {
        let was_running = self.state.stepper().is_some();
        let started = Instant::now();
        let tree = self.stop_engine();
        self.reason = reason;
        if let Err(error) = self.start_engine(wanted, &tree, is_odd) {
            self.reason = format!("{wanted} cannot run: {error}");
            self.start_engine(fallback(wanted), &tree, is_odd)?;
        }
        if was_running && let PlaneState::HashLife(life) = &mut self.state {
            // A trial grants each step's time in advance, so a huge first step would escape the budget.
            life.start_cautiously();
        }
        let time = started.elapsed();
        // HashLife loads each stored leaf once, and the other engines load every copy.
        let is_hashlife = self.engine() == Engine::HashLife;
        let leaves_moved = if is_hashlife { tree.stored_leaves() as f64 } else { tree.root.leaf_count() };
        self.selector.record_switch(self.engine(), time, leaves_moved);
        Ok(())
    }

    /// Runs the current engine until the selector needs a say or `deadline` passes, and returns whether to
    /// stay or switch.
    fn run_and_decide(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<EngineDecision> {
        let started = Instant::now();
        let remaining_before = countdown.remaining.clone();
        let until_review = self.selector.generations_until_review();
        let mut next_step = 0.0;
        match &mut self.state {
            PlaneState::Stopped(tree) => {
                let named = self.first_engine.map(|engine| (engine, "it was asked for"));
                let (engine, reason) = named.unwrap_or_else(|| first_choice(tree, countdown, &self.setup));
                return Ok(EngineDecision::Switch(engine, reason.to_owned()));
            }
            PlaneState::Flight(flight) => {
                flight.run(countdown, deadline.min(started + self.selector.trial_time_left(next_step)))?;
            }
            PlaneState::HashLife(life) => {
                let trial_deadline = started + self.selector.trial_time_left(life.next_step(countdown));
                life.run(countdown, deadline.min(trial_deadline))?;
                next_step = life.next_step(countdown);
            }
            // Tiles may overshoot the review, because cutting a round short would wake every tile.
            PlaneState::Tiles(tiles) => tiles.run_whole_rounds(countdown, until_review, deadline)?,
            PlaneState::Window(window) => {
                let (_, outcome) = countdown.run_span(until_review, |span| window.run(span, deadline));
                outcome?;
            }
        }
        let gained = Count(remaining_before - &countdown.remaining).to_f64();
        self.selector.record_run(gained, started.elapsed());

        let stats = || self.state.stats(countdown);
        let baseline = self.selector.baseline();
        let suits =
            |engine| self.state.suits(engine, baseline, self.initial_population, countdown, &self.setup);
        Ok(match self.selector.decide(next_step, stats, suits) {
            // A failed probe has touched only its copy, so the run can go on.
            EngineDecision::Probe(engine, time_limit) => {
                self.probe(engine, countdown, time_limit).unwrap_or(EngineDecision::Stay)
            }
            decision => decision,
        })
    }

    /// Measures the cost of a direct `engine` on a copy of the board, and returns whether to stay or switch.
    fn probe(
        &mut self,
        engine: Engine,
        countdown: &Countdown,
        time_limit: Duration,
    ) -> Result<EngineDecision> {
        let probe_started = Instant::now();
        let tree = self.tree();
        let mut copy = PlaneState::direct(engine, &tree, &self.setup_with_spare_memory())?;
        // The warm-up and the measurement each get half of the time.
        let mut measure_cost = |generations: u64| -> Result<f64> {
            let started = Instant::now();
            let deadline = started + time_limit / 2;
            let (gained, outcome) =
                countdown.branch(generations).run_span(generations, |span| copy.run(span, deadline));
            outcome?;
            Ok(started.elapsed().as_secs_f64() / gained.max(1) as f64)
        };
        measure_cost(WARM_UP_GENERATIONS)?;
        let cost = measure_cost(PROBE_GENERATIONS)?;
        Ok(self.selector.record_probe(engine, cost, tree.root.leaf_count(), probe_started.elapsed()))
    }
}

fn has_small_memos(life: &HashLife, setup: &Setup) -> bool {
    life.bytes() <= IDLE_MEMO_SHARE * setup.memory as f64
}

/// The engine to try when `engine` has failed. HashLife and the others run out of memory on different boards.
fn fallback(engine: Engine) -> Engine {
    if engine == Engine::HashLife { Engine::Tiles } else { Engine::HashLife }
}

impl BoardWrapper for Plane {
    fn inner(&self) -> &dyn Board {
        self.state.board()
    }

    fn edit_inner(&mut self, cell: Cell, alive: bool) -> Result<()> {
        match &mut self.state {
            PlaneState::Tiles(tiles) => tiles.edit(cell, alive),
            PlaneState::Window(window) => window.edit(cell, alive),
            PlaneState::HashLife(life) => life.edit(cell, alive),
            PlaneState::Flight(flight) => flight.edit(cell, alive),
            PlaneState::Stopped(tree) => tree.edit(cell, alive),
        }
    }
}

impl Stepper for Plane {
    fn engine(&self) -> Engine {
        self.state.stepper().map_or(Engine::Auto, Stepper::engine)
    }

    fn reason(&self) -> Option<&str> {
        Some(&self.reason)
    }

    fn bytes(&self) -> f64 {
        let running = self.state.stepper().map_or(0.0, Stepper::bytes);
        let idle = self.idle_hashlife.as_deref().map_or(0.0, Stepper::bytes);
        running + idle
    }

    /// Returns early after a switch, so that the caller can report it.
    fn run(&mut self, countdown: &mut Countdown, deadline: Instant) -> Result<()> {
        loop {
            let decision = match self.run_and_decide(countdown, deadline) {
                Ok(decision) => decision,
                // This is the second failure at one generation, so more switches would only go round in a
                // circle.
                Err(error) if self.last_failure.as_ref() == Some(countdown) => return Err(error),
                Err(error) => {
                    self.last_failure = Some(countdown.clone());
                    let failed = self.engine();
                    EngineDecision::Switch(fallback(failed), format!("{failed} has stopped: {error}"))
                }
            };
            if countdown.is_done() {
                self.selector.record_finished_call();
            }
            if let EngineDecision::Switch(engine, reason) = decision {
                return self.switch_to(engine, reason, countdown.is_odd());
            }
            if countdown.is_done() || Instant::now() >= deadline {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::Pattern;

    #[test]
    fn a_failed_trial_returns_to_either_direct_engine() {
        let soup = Pattern::soup(64, 64, 0.5, 1).unwrap();
        for baseline in [Engine::Tiles, Engine::Window] {
            let mut plane = Plane::new(&soup.tree, &Setup::new(soup.rule(), 1, None));
            plane.switch_to(Engine::HashLife, String::new(), false).unwrap();
            // A probe makes the baseline look very fast, and HashLife then seems to gain nothing in an hour.
            plane.selector.record_probe(baseline, 1e-12, soup.tree.root.leaf_count(), Duration::ZERO);
            plane.selector.record_run(0.0, Duration::from_secs(3600));
            plane.run(&mut Countdown::new(&0.into(), 1001u32.into()), Instant::now()).unwrap();
            assert_eq!(plane.engine(), baseline);
        }
    }
}
