//! A running pattern.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lifeplane::ErrorKind;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::convert::{Int, RectTuple, Result, invalid, rect_tuple, with_limits};
use crate::pattern::Pattern;
use crate::supervise::Supervisor;

/// A run of up to this many generations begins on the caller's thread. A farther one may recurse deeply, and
/// needs the stack of a supervised thread. The value is a judgement.
const MAX_INLINE_GENERATIONS: u64 = 1 << 16;

#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct Universe {
    life: Mutex<lifeplane::Universe>,
    supervisor: Supervisor,
}

/// Locks `state` without waiting. Threads already wait on a Python lock, which Ctrl-C can interrupt, so this
/// fails only for a nested call, such as one from a progress callback.
pub(crate) fn lock<'a, T>(state: &'a Mutex<T>, what: &str) -> Result<MutexGuard<'a, T>> {
    state.try_lock().or_else(|refusal| match refusal {
        std::sync::TryLockError::Poisoned(poisoned) => Ok(PoisonError::into_inner(poisoned)),
        _ => Err(PyRuntimeError::new_err(format!("the {what} is in the middle of another call")).into()),
    })
}

impl Universe {
    /// Runs work that may be long, so that Ctrl-C can stop it.
    pub(crate) fn supervised<T: Send>(
        &self,
        py: Python<'_>,
        report: Option<Py<PyAny>>,
        work: impl FnOnce(&mut lifeplane::Universe) -> lifeplane::Result<T> + Send,
    ) -> Result<T> {
        let life = &mut *lock(&self.life, "universe")?;
        self.supervisor.run(py, report, || work(life))
    }

    /// Runs work that cannot be stopped part of the way, without the GIL.
    fn detached<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut lifeplane::Universe) -> T + Send,
    ) -> Result<T> {
        let life = &mut *lock(&self.life, "universe")?;
        Ok(py.detach(|| work(life)))
    }
}

#[pymethods]
impl Universe {
    #[new]
    fn new(pattern: &Pattern, engine: &str, threads: Int, memory: Option<Int>) -> Result<Self> {
        let supervisor = Supervisor::default();
        let options = with_limits(supervisor.options().engine(engine.parse()?), threads, memory)?;
        Ok(Self {
            life: Mutex::new(lifeplane::Universe::with_options(pattern.0.clone(), options)?),
            supervisor,
        })
    }

    fn advance(&self, py: Python<'_>, generations: Int, report: Option<Py<PyAny>>) -> Result<()> {
        let negative = |_| invalid("generations must not be negative; Pattern.rewind goes back in time");
        let generations = generations.count("generations").map_err(negative)?;
        if generations > MAX_INLINE_GENERATIONS {
            return self.supervised(py, report, |life| life.advance(generations));
        }
        // Most such runs end within one slice of time, and need no thread. The others go on under supervision.
        let life = &mut *lock(&self.life, "universe")?;
        let target = life.generation() + &generations;
        let cancel = &self.supervisor.cancel;
        // The observer is called after each slice, so this ends the run after the first.
        let first_slice = py.detach(|| life.advance_with(generations, |_| cancel.cancel()));
        cancel.reset();
        match first_slice {
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                self.supervisor.run(py, report, || life.advance_to(target))
            }
            outcome => Ok(outcome?),
        }
    }

    /// Each sample's generation, population and bounds.
    fn series(
        &self,
        py: Python<'_>,
        generations: Int,
        every: Int,
        report: Option<Py<PyAny>>,
    ) -> Result<Vec<(Int, Int, Option<RectTuple>)>> {
        let generations = generations.count("generations")?;
        let every = every.count("every")?;
        self.supervised(py, report, |life| {
            let row = |sample: lifeplane::analysis::Sample| {
                (
                    (&sample.generation).into(),
                    (&sample.population).into(),
                    sample.bounds.as_ref().map(rect_tuple),
                )
            };
            life.series(generations, every).map(|sample| sample.map(row)).collect()
        })
    }

    fn apgcode(&self, py: Python<'_>) -> Result<Option<String>> {
        self.supervised(py, None, |life| life.apgcode())
    }

    fn objects(&self, py: Python<'_>) -> Result<Vec<Pattern>> {
        Ok(self.supervised(py, None, |life| life.objects())?.into_iter().map(Pattern).collect())
    }

    fn generation(&self) -> Result<Int> {
        Ok(Int::from(&lock(&self.life, "universe")?.generation()))
    }

    fn engine(&self) -> Result<&'static str> {
        Ok(lock(&self.life, "universe")?.engine().name())
    }

    fn rule(&self) -> Result<String> {
        Ok(lock(&self.life, "universe")?.rule().to_string())
    }

    fn population(&self, py: Python<'_>) -> Result<Int> {
        self.detached(py, |life| Int::from(&life.population()))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<RectTuple>> {
        self.detached(py, |life| life.bounds().as_ref().map(rect_tuple))
    }

    fn pattern(&self, py: Python<'_>) -> Result<Pattern> {
        self.detached(py, |life| Pattern(life.to_pattern()))
    }

    fn get(&self, x: i64, y: i64) -> Result<bool> {
        Ok(lock(&self.life, "universe")?.get(x, y))
    }

    fn set(&self, py: Python<'_>, x: i64, y: i64, alive: bool) -> Result<()> {
        Ok(self.detached(py, |life| life.set(x, y, alive))??)
    }
}
