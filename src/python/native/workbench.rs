//! Finding and replacing patterns, and the jobs on ships.

use lifeplane::{Match, Matches, Surroundings};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::{Int, RectTuple, Result, invalid, rect_tuple};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// A Python list of more matches would take gigabytes.
const MAX_LISTED_MATCHES: u64 = 1 << 24;

/// What a search for a needle has found.
#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct MatchSet(Matches);

impl MatchSet {
    fn listed<T: Send>(&self, py: Python<'_>, item: impl Fn(Match) -> T + Send) -> Result<Vec<T>> {
        let count = self.0.count();
        if count > MAX_LISTED_MATCHES {
            return Err(invalid(format!(
                "{count} matches are too many to list: the limit is {MAX_LISTED_MATCHES}"
            )));
        }
        Ok(py.detach(|| self.0.iter().map(item).collect()))
    }
}

#[pymethods]
impl MatchSet {
    #[new]
    fn new(
        py: Python<'_>,
        life: &Universe,
        needle: &Pattern,
        loose: bool,
        dead: Option<&Pattern>,
    ) -> Result<Self> {
        let surroundings = match (loose, dead) {
            (false, None) => Surroundings::Isolated,
            (true, None) => Surroundings::Loose,
            (false, Some(mask)) => Surroundings::Dead(&mask.0),
            (true, Some(_)) => return Err(invalid("give loose or dead, not both")),
        };
        life.supervised(py, None, |life| life.find_with(&needle.0, surroundings)).map(Self)
    }

    /// Each match's bounds, phase and orientation.
    fn places(&self, py: Python<'_>) -> Result<Vec<(RectTuple, u64, &'static str)>> {
        self.listed(py, |found| (rect_tuple(&found.bounds), found.phase, found.orientation.name()))
    }

    fn patterns(&self, py: Python<'_>) -> Result<Vec<Pattern>> {
        self.listed(py, |found| Pattern(found.pattern()))
    }

    fn replace(&self, py: Python<'_>, life: &Universe, replacement: &Pattern) -> Result<Pattern> {
        life.supervised(py, None, |life| life.replace(&self.0, &replacement.0)).map(Pattern)
    }
}

/// Each ship as a tuple, in the order of the fields of `Ship`.
#[pyfunction]
pub(crate) fn ships<'py>(py: Python<'py>, life: &Universe) -> Result<Vec<Bound<'py, PyTuple>>> {
    let fields = |ship: lifeplane::Ship| {
        let lifeplane::Ship { apgcode, name, motion, bounds, rle, .. } = &ship;
        let [lane, timing, x, y] = [&ship.lane, &ship.timing, &bounds.x, &bounds.y].map(Int::from);
        (apgcode, name, motion.direction(), lane, timing, x, y, rle, motion.period, motion.dx, motion.dy)
            .into_pyobject(py)
    };
    Ok(life.supervised(py, None, |life| life.ships())?.into_iter().map(fields).collect::<PyResult<_>>()?)
}

#[pyfunction]
pub(crate) fn rewind(py: Python<'_>, life: &Universe, generations: Int) -> Result<Pattern> {
    let generations = generations.count("generations")?;
    life.supervised(py, None, |life| life.rewound(generations)).map(Pattern)
}

#[pyfunction]
pub(crate) fn stream(py: Python<'_>, life: &Universe, gaps: Vec<Int>) -> Result<Pattern> {
    let gaps: Vec<u64> = gaps.into_iter().map(|gap| gap.small("a gap")).collect::<Result<_>>()?;
    life.supervised(py, None, |life| life.stream(&gaps)).map(Pattern)
}

#[pyfunction]
pub(crate) fn collisions(py: Python<'_>, life: &Universe, target: &Pattern) -> Result<Vec<Pattern>> {
    Ok(life.supervised(py, None, |life| life.collisions(&target.0))?.into_iter().map(Pattern).collect())
}
