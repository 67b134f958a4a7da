//! Settles a stream of patterns on the library's threads.
//!
//! Python's own thread reads the patterns and sends them here, so no other thread needs the GIL.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use lifeplane::analysis::{Each, Fate, map_each};
use lifeplane::{Options, Universe};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::answers::fate_fields;
use crate::convert::{Int, Result, invalid, optional, with_limits};
use crate::pattern::Pattern;
use crate::supervise::POLL_INTERVAL;

/// A queue that takes patterns, and gives their answers in the same order.
#[pyclass(module = "lifeplane._native")]
pub(crate) struct Settler(Option<Queue>);

struct Queue {
    patterns: Sender<lifeplane::Pattern>,
    /// Each fate, with the board at which it was reached.
    answers: Each<(Fate, lifeplane::Pattern)>,
}

impl Settler {
    fn queue(&mut self) -> Result<&mut Queue> {
        self.0.as_mut().ok_or_else(|| invalid("the settler is closed"))
    }
}

#[pymethods]
impl Settler {
    #[new]
    fn new(limit: Option<Int>, threads: Int, memory: Option<Int>) -> Result<Self> {
        let limit = optional(limit, "a limit")?;
        let options = with_limits(Options::new(), threads, memory)?;
        let (patterns, received) = mpsc::channel();
        let answers = map_each(received, options, move |pattern: lifeplane::Pattern, memory| {
            memory.run(|options| {
                let mut life = Universe::with_options(pattern.clone(), options.clone())?;
                Ok((life.fate(limit)?, life.to_pattern()))
            })
        })?;
        Ok(Self(Some(Queue { patterns, answers })))
    }

    fn put(&mut self, pattern: &Pattern) -> Result<()> {
        // This fails only if the threads have panicked, which `take` passes on.
        let _ = self.queue()?.patterns.send(pattern.0.clone());
        Ok(())
    }

    /// Whether `take` would return at once.
    fn is_ready(&mut self) -> Result<bool> {
        Ok(self.queue()?.answers.wait(Duration::ZERO))
    }

    /// Waits for the next answer, and returns its board and its other fields. Ctrl-C ends the wait.
    fn take<'py>(&mut self, py: Python<'py>) -> Result<(Pattern, Bound<'py, PyDict>)> {
        let answers = &mut self.queue()?.answers;
        while !answers.wait(Duration::ZERO) && !py.detach(|| answers.wait(POLL_INTERVAL)) {
            py.check_signals()?;
        }
        let (fate, board) = answers.next().ok_or_else(|| invalid("no answer is left"))??;
        Ok((Pattern(board), fate_fields(py, &fate)?))
    }

    /// Stops the threads, without waiting for the garbage collector.
    fn close(&mut self, py: Python<'_>) {
        let queue = self.0.take();
        py.detach(|| drop(queue));
    }
}
