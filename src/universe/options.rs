//! How a [`Universe`] runs, and how it is stopped from outside.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::Universe;
use crate::engine::Engine;
use crate::system::{CancelToken, Control};

/// The engine and the limits of a [`Universe`]. None of them changes a result.
///
/// ```
/// use lifeplane::{Engine, Options, Pattern, Universe};
///
/// let options = Options::new().engine(Engine::HashLife).threads(1).memory(48 << 20);
/// let mut life = Universe::with_options("3o!".parse::<Pattern>()?, options)?;
/// life.advance(1)?;
/// assert_eq!(life.engine(), Engine::HashLife);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) engine: Engine,
    pub(crate) threads: usize,
    pub(crate) control: Control,
    pub(crate) progress: Option<Arc<ProgressCallback>>,
}

type ProgressCallback = dyn Fn(&Universe) + Send + Sync;

impl Options {
    /// The automatic engine, every core, and half of the machine's or container's memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forces an engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Uses at most this many threads, or one for each core if it is 0.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Limits the memory of the engine and of any analysis, in bytes. Nothing is allocated ahead of need.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.control.memory = Some(bytes);
        self
    }

    /// Lets `token` stop the run.
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.control.cancel = Some(token);
        self
    }

    /// Stops the run at this time, just as a cancel token does.
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    ///
    /// use lifeplane::{ErrorKind, Options, Pattern, Universe};
    ///
    /// let explosion: Pattern = "x = 2, y = 2, rule = B2/S\n2o$2o!".parse()?;
    /// let options = Options::new().deadline(Instant::now() + Duration::from_millis(10));
    /// let mut life = Universe::with_options(explosion, options)?;
    /// assert_eq!(life.advance(1 << 60).unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.control.deadline = Some(deadline);
        self
    }

    /// Calls `report` about 50 times a second while the universe runs, and at each change of engine.
    ///
    /// It is called on the thread that advances, and sees a completed generation of the run.
    ///
    /// ```
    /// use lifeplane::{Options, Pattern, Universe};
    ///
    /// let options = Options::new().on_progress(|life| eprintln!("{} on {}", life.generation(), life.engine()));
    /// Universe::with_options(Pattern::soup(256, 256, 0.5, 1)?, options)?.advance(100_000)?;
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn on_progress(self, report: impl Fn(&Universe) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// The same options, for a job that shares no memory with the one that they came from.
    pub(crate) fn for_new_job(&self) -> Self {
        Self { control: self.control.for_new_job(), ..self.clone() }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("engine", &self.engine)
            .field("threads", &self.threads)
            .field("memory", &self.control.memory)
            .field("deadline", &self.control.deadline)
            .finish_non_exhaustive()
    }
}
