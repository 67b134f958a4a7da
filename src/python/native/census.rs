//! The result of a soup search, which searches add to.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};

use lifeplane::ErrorKind;
use lifeplane::search::{self, Event, Search, Soups};
use pyo3::prelude::*;

use crate::convert::{Int, Result, invalid};
use crate::pattern::Pattern;
use crate::supervise::Supervisor;
use crate::universe::lock;

#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct Census(Mutex<search::Census>);

/// The apgcode, the name, the count and the sample soups.
type Entry = (String, Option<&'static str>, u64, Vec<u64>);

fn numbers(start: Int, stop: Int) -> Result<std::ops::Range<u64>> {
    Ok(start.small("a soup's number")?..stop.small("a soup's number")?)
}

fn warning(event: Event<'_>, census: &search::Census) -> Option<String> {
    let rule = census.soups().rule();
    match event {
        Event::Explosive => Some(format!(
            "{rule} looks explosive: many of its soups never settle, so the search will be slow"
        )),
        Event::NotSaved(reason) => Some(format!("no checkpoint was saved: {reason}")),
        _ => None,
    }
}

impl Census {
    fn lock(&self) -> Result<MutexGuard<'_, search::Census>> {
        lock(&self.0, "census")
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
        Ok(self.lock()?.to_json())
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.lock()?.save(path)?)
    }

    /// Adds the missing soups in `range`, and stops early after `seconds`. `report` gets the number of soups
    /// that the census covers, and `warn` each warning.
    fn run(
        &self,
        py: Python<'_>,
        range: (Int, Int),
        threads: Int,
        seconds: Option<u64>,
        checkpoint: Option<&mut Checkpoint>,
        report: Option<Py<PyAny>>,
        warn: Py<PyAny>,
    ) -> Result<()> {
        let census = &mut *self.lock()?;
        let supervisor = Supervisor::default();
        let mut search =
            Search::new().threads(threads.small("threads")?).cancel_token(supervisor.cancel.clone());
        if let Some(seconds) = seconds {
            search = search.deadline(Instant::now() + Duration::from_secs(seconds));
        }
        let numbers = numbers(range.0, range.1)?;
        let checkpoint = checkpoint.map(Checkpoint::open).transpose()?;
        let (sender, warnings) = mpsc::channel();
        let warnings = Mutex::new(warnings);
        let deliver = |py: Python<'_>| {
            lock(&warnings, "census")?.try_iter().try_for_each(|text| warn.call1(py, (text,)).map(drop))
        };
        let watch = |py: Python<'_>| deliver(py).and_then(|()| supervisor.report(py, report.as_ref()));
        supervisor.run_watched(py, watch, || {
            let ending = search.run_saving(census, numbers, checkpoint, |event, census| {
                supervisor.reach(census.soup_count().into());
                let _ = warning(event, census).map(|text| sender.send(text));
            });
            // Python cancels only by raising an exception, which takes the place of this result.
            ending.or_else(|error| if error.kind() == ErrorKind::Cancelled { Ok(()) } else { Err(error) })
        })?;
        Ok(deliver(py)?)
    }

    fn begin_at(&self, first: Int) -> Result<()> {
        self.lock()?.begin_at(first.small("a soup's number")?);
        Ok(())
    }

    /// A census of the same soups that covers none of them.
    fn blank(&self) -> Result<Self> {
        Ok(Self(search::Census::new(self.lock()?.soups().clone()).into()))
    }

    fn equals(&self, other: &Self) -> Result<bool> {
        let other = other.lock()?.clone();
        Ok(*self.lock()? == other)
    }

    fn has_mirror_images(&self) -> Result<bool> {
        Ok(self.lock()?.soups().are_mirror_images())
    }

    fn unfinished_count(&self) -> Result<u64> {
        Ok(self.lock()?.unfinished_count())
    }

    fn merge(&self, other: &Self) -> Result<()> {
        let other = other.lock()?.clone();
        Ok(self.lock()?.merge(&other)?)
    }

    /// The root, the symmetry and the rule.
    fn settings(&self) -> Result<(String, &'static str, String)> {
        let soups = self.lock()?.soups().clone();
        Ok((soups.root().into(), soups.symmetry().name(), soups.rule().to_string()))
    }

    fn soup(&self, number: Int) -> Result<Pattern> {
        Ok(Pattern(self.lock()?.soups().pattern(number.small("a soup's number")?)?))
    }

    fn ranges(&self) -> Result<Vec<(u64, u64)>> {
        Ok(self.lock()?.ranges().iter().map(|range| (range.start, range.end)).collect())
    }

    fn missing(&self, start: Int, stop: Int) -> Result<Vec<(u64, u64)>> {
        Ok(self.lock()?.missing(numbers(start, stop)?).iter().map(|range| (range.start, range.end)).collect())
    }

    fn objects(&self) -> Result<Vec<Entry>> {
        let entry = |entry: search::Entry<'_>| {
            (entry.apgcode.into(), entry.name, entry.count, entry.samples.to_vec())
        };
        Ok(self.lock()?.objects().into_iter().map(entry).collect())
    }

    fn unfinished(&self) -> Result<Vec<u64>> {
        Ok(self.lock()?.unfinished().to_vec())
    }

    /// The soup and its lifespan.
    fn longest_lived(&self) -> Result<Option<(u64, u64)>> {
        Ok(self.lock()?.longest_lived().map(|record| (record.soup, record.lifespan)))
    }
}

/// A locked checkpoint file. Closing it frees the lock without waiting for the garbage collector.
#[pyclass(module = "lifeplane._native")]
pub(crate) struct Checkpoint(Option<search::Checkpoint>);

impl Checkpoint {
    fn open(&mut self) -> Result<&mut search::Checkpoint> {
        self.0.as_mut().ok_or_else(|| invalid("the checkpoint is closed"))
    }
}

#[pymethods]
impl Checkpoint {
    #[new]
    fn new(path: PathBuf) -> Result<Self> {
        Ok(Self(Some(search::Checkpoint::open(path)?)))
    }

    fn resume(&mut self, census: &Census) -> Result<()> {
        Ok(self.open()?.resume(&mut *census.lock()?)?)
    }

    fn save(&mut self, census: &Census) -> Result<()> {
        Ok(self.open()?.save(&*census.lock()?)?)
    }

    /// Returns a warning if the save failed.
    fn save_if_due(&mut self, census: &Census) -> Result<Option<String>> {
        let mut failure = None;
        self.open()?.save_if_due(&*census.lock()?, |event, census| failure = warning(event, census));
        Ok(failure)
    }

    fn close(&mut self) {
        self.0 = None;
    }
}
