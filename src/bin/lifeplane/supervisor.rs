//! Starts a universe under the user's limits, and shows its progress.
//!
//! The library calls back during a run. That callback draws the progress bar and prints the lines of
//! `--verbose`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use lifeplane::{Count, Engine, ErrorKind, Options, Pattern, Universe};

use crate::numbers::abbreviated;
use crate::stop::{cancel_token, catch_signals, is_interrupted, start_clock};
use crate::{Status, tell, values};

/// Work that takes less time than this shows no progress bar, which would only flicker. The value is a
/// judgement.
pub(crate) const PROGRESS_BAR_DELAY: Duration = Duration::from_millis(500);
/// The least time between redraws of the bar. Ten a second is judged enough to look continuous.
pub(crate) const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// A redraw counts the population, which is slow on a huge board. The next redraw waits this many times as
/// long as the last one took, which keeps drawing under 5% of the run.
const REDRAW_BACKOFF: u32 = 20;
/// The bar's length. It is finer than the whole percentages that are shown.
const BAR_STEPS: u64 = 1000;

#[derive(Args)]
#[command(next_help_heading = "Engine and limits")]
pub(crate) struct EngineOptions {
    /// Force an engine. Every engine gives the same result
    #[arg(long, value_name = "E", default_value = "auto", value_parser = values::engine())]
    engine: Engine,

    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,
}

impl EngineOptions {
    /// Adds `--engine` and `--threads` to `options`.
    pub(crate) fn apply(&self, options: Options) -> Options {
        options.engine(self.engine).threads(self.threads.unwrap_or(0) as usize)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Engine and limits")]
pub(crate) struct TimeLimit {
    /// Stop after this long, such as 30s, 5m or 1h, with exit status 3
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    pub(crate) time_limit: Option<Duration>,
}

impl TimeLimit {
    /// Starts the clock, and returns options that obey it, `--memory` and signals.
    pub(crate) fn start(&self) -> Result<Options> {
        catch_signals()?;
        let options = memory_limited_options().cancel_token(cancel_token());
        Ok(match start_clock(self.time_limit) {
            Some(deadline) => options.deadline(deadline),
            None => options,
        })
    }
}

/// The library's default options, with the limit of `--memory`.
pub(crate) fn memory_limited_options() -> Options {
    match crate::memory_limit() {
        Some(bytes) => Options::new().memory(bytes),
        None => Options::new(),
    }
}

#[derive(Args)]
pub(crate) struct RunOptions {
    #[command(flatten)]
    pub(crate) engine: EngineOptions,

    #[command(flatten)]
    pub(crate) time_limit: TimeLimit,

    /// Say which engine is running and why, whenever the engine changes
    #[arg(short, long)]
    verbose: bool,
}

impl RunOptions {
    /// As [`TimeLimit::start`], with the engine and threads.
    pub(crate) fn start(&self) -> Result<Options> {
        Ok(self.engine.apply(self.time_limit.start()?))
    }
}

/// Why a run ended early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StopReason {
    Signal,
    Time,
    Memory,
    /// The run reached the end of its engine's coordinates, or the last generation that the library can
    /// count.
    Range,
}

impl StopReason {
    /// Why the library returned `error`, unless it is a real failure.
    pub(crate) fn of(error: &lifeplane::Error) -> Option<Self> {
        match error.kind() {
            ErrorKind::Cancelled if is_interrupted() => Some(Self::Signal),
            ErrorKind::Cancelled => Some(Self::Time),
            ErrorKind::OutOfMemory => Some(Self::Memory),
            ErrorKind::OutOfRange => Some(Self::Range),
            _ => None,
        }
    }

    pub(crate) fn status(self) -> Status {
        if self == StopReason::Signal { Status::Interrupted } else { Status::Limit }
    }

    /// The value of the JSON key `stopped`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            StopReason::Signal => "interrupted",
            StopReason::Time => "time limit",
            StopReason::Memory => "memory limit",
            StopReason::Range => "range limit",
        }
    }
}

/// Watches over one universe. Dropping the supervisor clears the progress bar.
pub(crate) struct Supervisor {
    observer: Arc<Mutex<RunObserver>>,
}

/// The state of the universe's progress callback.
struct RunObserver {
    started: Instant,
    verbose: bool,
    /// The engine that `--verbose` last announced.
    engine: Engine,
    first_generation: Count,
    /// The generation at which the bar is full. Without one, a spinner is shown.
    last_generation: Option<Count>,
    bar: Option<ProgressBar>,
    /// The time into the run at which the bar is next drawn.
    next_redraw: Duration,
}

impl Supervisor {
    /// Makes a universe of `pattern` that obeys signals and the limits in `options`, and starts the clock.
    /// `last` is the generation at which the run will end, if that is known.
    pub(crate) fn start(
        pattern: Pattern,
        options: &RunOptions,
        last: Option<Count>,
    ) -> Result<(Universe, Self)> {
        let observer = Arc::new(Mutex::new(RunObserver {
            started: Instant::now(),
            verbose: options.verbose,
            engine: Engine::Auto,
            first_generation: pattern.generation(),
            last_generation: last,
            bar: None,
            next_redraw: PROGRESS_BAR_DELAY,
        }));
        let shared = observer.clone();
        let observe =
            move |life: &Universe| shared.lock().unwrap_or_else(PoisonError::into_inner).observe(life);
        let options = options.start()?.on_progress(observe);
        Ok((Universe::with_options(pattern, options)?, Self { observer }))
    }

    fn observer(&self) -> MutexGuard<'_, RunObserver> {
        self.observer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.observer().started.elapsed()
    }

    /// Tells the user why the run ended with `error`, or passes on an error that is a real failure.
    pub(crate) fn stop_reason(&self, error: lifeplane::Error) -> Result<Option<StopReason>> {
        let Some(stop) = StopReason::of(&error) else { return Err(error.into()) };
        self.clear_progress_bar();
        tell(format_args!("{}: {error}", stop.name()));
        Ok(Some(stop))
    }

    /// Takes the progress bar off the screen, until there is more progress.
    pub(crate) fn clear_progress_bar(&self) {
        self.observer().clear_progress_bar();
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.clear_progress_bar();
    }
}

impl RunObserver {
    fn clear_progress_bar(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn observe(&mut self, life: &Universe) {
        if self.verbose && self.engine != life.engine() {
            self.engine = life.engine();
            self.announce_engine(life);
        }
        if self.started.elapsed() >= self.next_redraw {
            let before = Instant::now();
            self.draw(life);
            self.next_redraw = self.started.elapsed() + REDRAW_BACKOFF * before.elapsed() + REDRAW_INTERVAL;
        }
    }

    fn announce_engine(&mut self, life: &Universe) {
        self.clear_progress_bar();
        tell(format_args!(
            "{:.3} s, generation {}: {} engine, {} vectors ({})",
            self.started.elapsed().as_secs_f64(),
            life.generation(),
            life.engine(),
            lifeplane::engine::instruction_set(),
            life.engine_reason()
        ));
    }

    fn draw(&mut self, life: &Universe) {
        let bar = self.bar.get_or_insert_with(|| {
            let template = match self.last_generation {
                Some(_) => "{bar:20} {percent:>3}%  {wide_msg}",
                None => "{spinner} {wide_msg}",
            };
            let style =
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(BAR_STEPS).with_style(style)
        });
        if bar.is_hidden() {
            return;
        }
        let first = self.first_generation.to_f64();
        let gained = life.generation().to_f64() - first;
        let rate = abbreviated(gained / self.started.elapsed().as_secs_f64());
        let generation = abbreviated(life.generation().to_f64());
        let population = abbreviated(life.population().to_f64());
        bar.set_message(format!("generation {generation}  population {population}  {rate} gen/s"));
        let position = match &self.last_generation {
            Some(last) => BAR_STEPS as f64 * gained / (last.to_f64() - first),
            None => 0.0,
        };
        bar.set_position(position as u64);
    }
}
