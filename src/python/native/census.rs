//! The result of a soup search, which searches add to.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lifeplane::ErrorKind;
use lifeplane::format::OutputFile;
use lifeplane::search::{self, Event, Search, Soups};
use pyo3::prelude::*;

use crate::convert::{Int, Result, invalid, one_of, optional};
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

/// What Python is told of an event: its kind, its message, its soup and its apgcode.
type Notice = (&'static str, String, Option<u64>, Option<String>);

fn notice(event: Event<'_>, census: &search::Census) -> Option<Notice> {
    let message = event.message(census)?;
    Some(match event {
        Event::Rare { apgcode, soup } => ("rare", message, Some(soup), Some(apgcode.into())),
        Event::LongLived(record) => ("long-lived", message, Some(record.soup), None),
        Event::Unfinished { soup } => ("unfinished", message, Some(soup), None),
        Event::Explosive | Event::Slow => {
            let advice = "max_generations= and max_population= limit the work on one soup";
            ("warning", format!("{message}; {advice}"), None, None)
        }
        _ => ("warning", message, None, None),
    })
}

type Writer = fn(&search::Census, &mut dyn Write) -> lifeplane::Result<()>;

fn writer(format: &str) -> Result<Writer> {
    let writers: [(&str, Writer); 4] = [
        ("json", |census, out| Ok(writeln!(out, "{}", census.to_json())?)),
        ("csv", |census, out| census.write_csv(out)),
        ("haul", |census, out| census.write_haul(out)),
        ("html", |census, out| census.write_html(out)),
    ];
    one_of("format", format, &writers)
}

impl Census {
    fn lock(&self) -> Result<MutexGuard<'_, search::Census>> {
        lock(&self.0, "census")
    }
}

#[pymethods]
impl Census {
    #[new]
    fn new(
        root: &str,
        symmetry: &str,
        rule: &str,
        max_generations: Option<Int>,
        max_population: Option<Int>,
    ) -> Result<Self> {
        let generations =
            optional(max_generations, "max_generations")?.unwrap_or(Soups::DEFAULT_MAX_GENERATIONS);
        let cells = optional(max_population, "max_population")?.unwrap_or(Soups::DEFAULT_MAX_POPULATION);
        if generations == 0 || cells == 0 {
            return Err(invalid("max_generations and max_population must be at least 1"));
        }
        let soups = Soups::new(root)?
            .with_symmetry(symmetry.parse()?)
            .with_rule(rule.parse()?)
            .with_max_generations(generations)
            .with_max_population(cells);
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

    fn write(&self, py: Python<'_>, format: &str) -> Result<Vec<u8>> {
        let write = writer(format)?;
        let census = &*self.lock()?;
        let mut bytes = Vec::new();
        py.detach(|| write(census, &mut bytes))?;
        Ok(bytes)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, format: &str) -> Result<()> {
        let write = writer(format)?;
        let census = &*self.lock()?;
        Ok(py.detach(|| OutputFile::prepare(path)?.write_with(|out| write(census, out)))?)
    }

    /// Adds the missing soups in `range`, or those that the time allows. `limits` are the threads, the memory
    /// and the seconds. `report` gets the number of soups that the census covers, and `notify` each notice.
    fn run(
        &self,
        py: Python<'_>,
        range: (Int, Int),
        limits: (Int, Option<Int>, Option<u64>),
        checkpoint: Option<&mut Checkpoint>,
        report: Option<Py<PyAny>>,
        notify: Py<PyAny>,
    ) -> Result<()> {
        let census = &mut *self.lock()?;
        let (threads, memory, seconds) = limits;
        let supervisor = Supervisor::default();
        let mut search =
            Search::new().threads(threads.small("threads")?).cancel_token(supervisor.cancel.clone());
        if let Some(bytes) = memory {
            search = search.memory(bytes.small("memory")?);
        }
        if let Some(seconds) = seconds {
            search = search.deadline(Instant::now() + Duration::from_secs(seconds));
        }
        let numbers = numbers(range.0, range.1)?;
        let checkpoint = checkpoint.map(Checkpoint::open).transpose()?;
        let notices = Mutex::new(Vec::new());
        let pending = || notices.lock().unwrap_or_else(PoisonError::into_inner);
        let deliver = |py: Python<'_>| {
            let due = std::mem::take(&mut *pending());
            due.into_iter().try_for_each(|notice: Notice| notify.call1(py, (notice,)).map(drop))
        };
        let watch = |py: Python<'_>| deliver(py).and_then(|()| supervisor.report(py, report.as_ref()));
        supervisor.run_watched(py, watch, || {
            let ending = search.run_saving(census, numbers, checkpoint, |event, census| {
                supervisor.reach(census.soup_count().into());
                pending().extend(notice(event, census));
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

    fn merge(&self, other: &Self) -> Result<Vec<Notice>> {
        let other = other.lock()?.clone();
        let mut notices = Vec::new();
        self.lock()?.merge_with(&other, |event, census| notices.extend(notice(event, census)))?;
        Ok(notices)
    }

    /// The root, the symmetry, the rule and the two limits.
    fn settings(&self) -> Result<(String, &'static str, String, u64, u64)> {
        let soups = self.lock()?.soups().clone();
        let rule = soups.rule().to_string();
        Ok((
            soups.root().into(),
            soups.symmetry().name(),
            rule,
            soups.max_generations(),
            soups.max_population(),
        ))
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

    /// The apgcode and the speed of each kind of ship.
    fn speeds(&self, py: Python<'_>) -> Result<Vec<(String, String)>> {
        let census = &*self.lock()?;
        let speed = |entry: search::Entry<'_>| Some((entry.apgcode.into(), entry.speed()?));
        Ok(py.detach(|| census.objects().into_iter().filter_map(speed).collect()))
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
    fn save_if_due(&mut self, census: &Census) -> Result<Option<Notice>> {
        let mut failure = None;
        self.open()?.save_if_due(&*census.lock()?, |event, census| failure = notice(event, census));
        Ok(failure)
    }

    fn close(&mut self) {
        self.0 = None;
    }
}
