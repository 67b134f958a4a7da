//! Answers, as the fields of the Python classes that hold them.

use lifeplane::analysis::{CensusEntry, Emitter, Fate, Motion};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::{Int, Result, invalid, optional};
use crate::universe::Universe;

macro_rules! fields {
    ($py:expr, $($name:ident: $value:expr),+ $(,)?) => {{
        let fields = PyDict::new($py);
        $(fields.set_item(stringify!($name), $value.into_bound_py_any($py)?)?;)+
        fields
    }};
}

/// The period, dx, dy, speed and direction.
fn motion(motion: Motion) -> (u64, i64, i64, Option<String>, Option<&'static str>) {
    (motion.period, motion.dx, motion.dy, motion.speed(), motion.direction())
}

/// Each entry as a tuple, which Python can look up in a cache, in the order of the fields of `Found`.
fn census<'py>(py: Python<'py>, entries: &[CensusEntry]) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    let fields = |entry: &CensusEntry| {
        let motions = PyTuple::new(py, entry.motions.iter().map(|&(way, count)| (motion(way), count)))?;
        (&entry.apgcode, entry.name, entry.kind.to_string(), entry.count, entry.population, motions)
            .into_pyobject(py)
    };
    entries.iter().map(fields).collect()
}

fn emitters<'py>(py: Python<'py>, emitters: &[Emitter]) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let fields = |emitter: &Emitter| {
        Ok(fields!(py,
            kind: emitter.kind.to_string(),
            generation: Int::from(&emitter.generation),
            motion: motion(emitter.motion),
            apgcode: emitter.apgcode.as_deref(),
            name: emitter.name,
            emits: census(py, &emitter.emits)?,
        ))
    };
    emitters.iter().map(fields).collect()
}

#[pyfunction]
pub(crate) fn identify<'py>(
    py: Python<'py>,
    life: &Universe,
    limit: Option<Int>,
    period: Option<Int>,
) -> Result<Bound<'py, PyDict>> {
    let found = match (optional(limit, "a limit")?, optional(period, "a period")?) {
        (limit, None) => life.supervised(py, None, |life| life.identify(limit))?,
        (None, Some(period)) => life.supervised(py, None, |life| life.identify_period(period))?,
        _ => return Err(invalid("give a limit or a period, not both")),
    };
    let figures = found.figures.as_ref().map(|figures| {
        PyResult::Ok(fields!(py,
            population: (figures.least_population, figures.greatest_population),
            size: (figures.width, figures.height),
            heat: figures.heat(),
            volatility: figures.volatility(),
            mod: figures.modulus,
            symmetry: &figures.symmetry,
        ))
    });
    Ok(fields!(py,
        kind: found.kind.to_string(),
        generation: Int::from(&found.generation),
        motion: found.motion.map(motion),
        apgcode: found.apgcode.as_deref(),
        name: found.name,
        figures: figures.transpose()?,
        emits: census(py, &found.emits)?,
        emitters: emitters(py, &found.emitters)?,
        trend: found.trend.map(|trend| trend.to_string()),
        settles: found.settles,
        min_rule: found.rule_range.map(|rules| rules.min.to_string()),
        max_rule: found.rule_range.map(|rules| rules.max.to_string()),
    ))
}

#[pyfunction]
pub(crate) fn settle<'py>(
    py: Python<'py>,
    life: &Universe,
    limit: Option<Int>,
) -> Result<Bound<'py, PyDict>> {
    let limit = optional(limit, "a limit")?;
    Ok(fate_fields(py, &life.supervised(py, None, |life| life.fate(limit))?)?)
}

/// Every field of a `Settlement` but its pattern.
pub(crate) fn fate_fields<'py>(py: Python<'py>, fate: &Fate) -> PyResult<Bound<'py, PyDict>> {
    Ok(match fate {
        Fate::Settled(ash) => {
            fields!(py, lifespan: Int::from(&ash.lifespan), census: census(py, &ash.census)?)
        }
        Fate::Unsettled(rest) => fields!(py,
            census: census(py, &rest.census)?,
            obstacle: rest.obstacle.to_string(),
            emitters: emitters(py, &rest.emitters)?,
            trend: rest.trend.map(|trend| trend.to_string()),
        ),
    })
}
