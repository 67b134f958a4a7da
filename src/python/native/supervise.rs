//! Long calls, which Ctrl-C can stop.
//!
//! Python handles a signal only on its main thread, and only with the GIL. So the work goes to a thread of
//! its own, and the caller waits without the GIL, taking it now and then to look for signals and report.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lifeplane::{CancelToken, Count, Options};
use pyo3::prelude::*;

use crate::convert::{Int, Result};

/// Short enough that Ctrl-C feels immediate, and long enough that taking the GIL costs nothing.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The stack size of a main thread, on which the deepest trees are tested.
const STACK_BYTES: usize = 8 << 20;

/// Runs long calls, and carries cancelling and progress between them and Python. Clones share that state.
#[derive(Clone, Default)]
pub(crate) struct Supervisor {
    pub(crate) cancel: CancelToken,
    /// A generation, or a number of soups.
    reached: Arc<Mutex<Option<Count>>>,
}

impl Supervisor {
    /// The options of a universe that obeys this supervisor, and tells it each generation that it reaches.
    pub(crate) fn options(&self) -> Options {
        let observer = self.clone();
        Options::new()
            .cancel_token(self.cancel.clone())
            .on_progress(move |life| observer.reach(life.generation()))
    }

    pub(crate) fn reach(&self, progress: Count) {
        *self.reached.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
    }

    fn take_progress(&self) -> Option<Count> {
        self.reached.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Calls `report` if there has been progress since the last call.
    pub(crate) fn report(&self, py: Python<'_>, report: Option<&Py<PyAny>>) -> PyResult<()> {
        if let Some((report, reached)) = report.zip(self.take_progress()) {
            report.call1(py, (Int::from(&reached),))?;
        }
        Ok(())
    }

    /// Runs `work`. An exception from a signal handler or from `report` cancels it, and is raised once it has
    /// stopped.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        report: Option<Py<PyAny>>,
        work: impl FnOnce() -> lifeplane::Result<T> + Send,
    ) -> Result<T> {
        self.run_watched(py, |py| self.report(py, report.as_ref()), work)
    }

    /// As [`Self::run`], and calls `watch` now and then on the caller's thread.
    pub(crate) fn run_watched<T: Send>(
        &self,
        py: Python<'_>,
        watch: impl Fn(Python<'_>) -> PyResult<()> + Sync,
        work: impl FnOnce() -> lifeplane::Result<T> + Send,
    ) -> Result<T> {
        self.take_progress();
        let poll = |py: Python<'_>| py.check_signals().and_then(|()| watch(py));
        let outcome = py.detach(|| {
            std::thread::scope(|scope| {
                // Nothing is sent: the worker drops its end when it returns or panics, which ends the wait.
                let (running, finished) = mpsc::channel::<()>();
                let worker =
                    std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                        let _running = running;
                        work()
                    });
                let worker = worker.map_err(PyErr::from)?;
                let mut exception = Ok(());
                while exception.is_ok()
                    && finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout)
                {
                    // The interpreter may be shutting down under a daemon thread.
                    exception =
                        Python::try_attach(poll).unwrap_or(Ok(())).inspect_err(|_| self.cancel.cancel());
                }
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                exception?;
                Ok(result?)
            })
        });
        self.cancel.reset();
        outcome
    }
}
