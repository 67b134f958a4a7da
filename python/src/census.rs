//! The result of a soup search, which searches add to.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use lifeplane::search::{self, Search, Soups};
use pyo3::prelude::*;

use crate::convert::{Int, Result};
use crate::pattern::Pattern;
use crate::supervise::Supervisor;
use crate::universe::enter;

#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct Census(Mutex<search::Census>);

/// The apgcode, the name, the count and the sample soups.
type Entry = (String, Option<&'static str>, u64, Vec<u64>);

fn numbers(start: Int, stop: Int) -> Result<std::ops::Range<u64>> {
    Ok(start.small("a soup's number")?..stop.small("a soup's number")?)
}

impl Census {
    fn enter(&self) -> Result<MutexGuard<'_, search::Census>> {
        enter(&self.0, "census")
    }
}

#[pymethods]
impl Census {
    #[new]
    fn new(root: &str, symmetry: &str, rule: &str) -> Result<Self> {
        let soups = Soups::new(root)?.with_symmetry(symmetry.parse()?).with_rule(rule.parse()?);
        Ok(Self(search::Census::new(soups).into()))
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(search::Census::from_json(text)?.into()))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(search::Census::load(path)?.into()))
    }

    fn to_json(&self) -> Result<String> {
        Ok(self.enter()?.to_json())
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.enter()?.save(path)?)
    }

    /// `report` gets the number of soups that the census covers. `seconds` ends the call early.
    fn run(
        &self,
        py: Python<'_>,
        range: (Int, Int),
        threads: Int,
        seconds: f64,
        report: Option<Py<PyAny>>,
    ) -> Result<()> {
        let (census, supervisor) = (&mut *self.enter()?, Supervisor::default());
        let search = Search::new().threads(threads.small("threads")?).cancel_token(supervisor.cancel.clone());
        let (numbers, started) = (numbers(range.0, range.1)?, std::time::Instant::now());
        supervisor.run(py, report, || {
            let (before, mut is_due) = (census.soup_count(), false);
            let outcome = search.run_with(census, numbers, |_, census| {
                supervisor.reach(census.soup_count().into());
                // A soup that takes longer than the whole call must still be got past.
                if started.elapsed().as_secs_f64() >= seconds && census.soup_count() > before {
                    is_due = true;
                    supervisor.cancel.cancel();
                }
            });
            outcome.or_else(|error| {
                if is_due && error.kind() == lifeplane::ErrorKind::Cancelled { Ok(()) } else { Err(error) }
            })
        })
    }

    fn merge(&self, other: &Self) -> Result<()> {
        let other = other.enter()?.clone();
        Ok(self.enter()?.merge(&other)?)
    }

    /// The root, the symmetry and the rule.
    fn series(&self) -> Result<(String, &'static str, String)> {
        let soups = self.enter()?.soups().clone();
        Ok((soups.root().into(), soups.symmetry().name(), soups.rule().to_string()))
    }

    fn soup(&self, number: Int) -> Result<Pattern> {
        Ok(Pattern(self.enter()?.soups().pattern(number.small("a soup's number")?)?))
    }

    fn ranges(&self) -> Result<Vec<(u64, u64)>> {
        Ok(self.enter()?.ranges().iter().map(|range| (range.start, range.end)).collect())
    }

    fn missing(&self, start: Int, stop: Int) -> Result<Vec<(u64, u64)>> {
        Ok(self
            .enter()?
            .missing(numbers(start, stop)?)
            .iter()
            .map(|range| (range.start, range.end))
            .collect())
    }

    fn objects(&self) -> Result<Vec<Entry>> {
        let entry = |entry: search::Entry<'_>| {
            (entry.apgcode.into(), entry.name, entry.count, entry.samples.to_vec())
        };
        Ok(self.enter()?.objects().into_iter().map(entry).collect())
    }

    fn unfinished(&self) -> Result<Vec<u64>> {
        Ok(self.enter()?.unfinished().to_vec())
    }

    /// The soup and its lifespan.
    fn longest_lived(&self) -> Result<Option<(u64, u64)>> {
        Ok(self.enter()?.longest_lived().map(|record| (record.soup, record.lifespan)))
    }
}
