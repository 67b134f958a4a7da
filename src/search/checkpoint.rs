//! The file in which a long search is saved as it goes, and from which it resumes.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Census, Event, Search};
use crate::error::{Error, Result};
use crate::format::OutputFile;

/// The most work that a crash can lose, by default. This is a judgement.
const DEFAULT_INTERVAL: Duration = Duration::from_secs(60);

/// A saved search that one run at a time resumes and saves again. It never loses a soup that the file holds.
///
/// ```
/// use lifeplane::search::{Census, Checkpoint, Search, Soups};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("search.json");
/// Soups::new("k_abc")?.census(0..30)?.save(&path)?;
///
/// let mut checkpoint = Checkpoint::open(&path)?;
/// assert!(Checkpoint::open(&path).is_err());
/// let mut census = Census::new(Soups::new("k_abc")?);
/// checkpoint.resume(&mut census)?;
/// Search::new().run_saving(&mut census, 100..110, Some(&mut checkpoint), |_, _| {})?;
/// assert_eq!(Census::load(&path)?.soup_count(), 40);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Debug)]
pub struct Checkpoint {
    file: OutputFile,
    saved: Option<Census>,
    interval: Duration,
    interval_began: Instant,
}

impl Checkpoint {
    /// [Locks](OutputFile::locked) the file until this is dropped, and reads it unless it is missing or
    /// empty.
    ///
    /// # Errors
    /// If it cannot be written, another run has it, or it holds anything but a saved search.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = OutputFile::prepare(path)?.locked()?;
        let has_contents = file.path().metadata().is_ok_and(|found| found.len() > 0);
        let saved = if has_contents { Some(Census::load(file.path())?) } else { None };
        Ok(Self { file, saved, interval: DEFAULT_INTERVAL, interval_began: Instant::now() })
    }

    /// Sets the time between saves, which is a minute by default.
    #[must_use]
    pub fn every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// What the file held when it was opened.
    pub fn saved(&self) -> Option<&Census> {
        self.saved.as_ref()
    }

    /// Adds what the file held to `census`.
    ///
    /// # Errors
    /// If they are of different soups, or overlap although neither covers the other. Nothing is changed then.
    pub fn resume(&self, census: &mut Census) -> Result<()> {
        let Some(saved) = &self.saved else { return Ok(()) };
        add_saved(census, saved).map_err(|error| error.in_file(self.file.path()))
    }

    /// Replaces the file with `census`, whole or not at all.
    ///
    /// # Errors
    /// If `census` lacks soups that the file held, as before [`resume`](Self::resume), or the write fails.
    pub fn save(&self, census: &Census) -> Result<()> {
        let is_kept = |saved: &Census| saved.soups == census.soups && census.covers(saved);
        if !self.saved.as_ref().is_none_or(is_kept) {
            return Err(Error::invalid("it holds soups that this census lacks").in_file(self.file.path()));
        }
        census.save_to(&self.file)
    }

    /// Saves `census` if the interval has passed. The disk may have room again by the next time, so a failure
    /// is only reported, as [`Event::NotSaved`].
    pub fn save_if_due(&mut self, census: &Census, observe: impl FnOnce(Event<'_>, &Census)) {
        if self.interval_began.elapsed() >= self.interval {
            if let Err(error) = self.save(census) {
                observe(Event::NotSaved(&error.to_string()), census);
            }
            self.interval_began = Instant::now();
        }
    }
}

impl Search {
    /// As [`run_with`](Self::run_with), and saves to `checkpoint` at each interval and at any ending.
    ///
    /// # Errors
    /// If the last save fails, and otherwise as [`run`](Self::run).
    pub fn run_saving(
        &self,
        census: &mut Census,
        numbers: Range<u64>,
        checkpoint: Option<&mut Checkpoint>,
        mut observe: impl FnMut(Event<'_>, &Census),
    ) -> Result<()> {
        let Some(checkpoint) = checkpoint else { return self.run_with(census, numbers, observe) };
        let ending = self.run_with(census, numbers, |event, census| {
            checkpoint.save_if_due(census, &mut observe);
            observe(event, census);
        });
        checkpoint.save(census).and(ending)
    }
}

/// Makes `census` cover the soups of `saved` too. Unlike a merge, this allows either to contain the other.
fn add_saved(census: &mut Census, saved: &Census) -> Result<()> {
    // A search that has counted nothing goes on with the file's soups, even if those are mirror images.
    let is_flipped = if census.soup_count() == 0 { saved.soups.is_flipped } else { census.soups.is_flipped };
    census.soups.clone().flipped(is_flipped).require_same(&saved.soups)?;
    if saved.covers(census) {
        census.clone_from(saved);
    } else if !census.covers(saved) {
        census.merge(saved)?;
    }
    Ok(())
}
