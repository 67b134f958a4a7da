//! A census as JSON: what the command prints, what a checkpoint holds, and what travels between machines.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use super::census::Tally;
use super::ranges::Ranges;
use super::{Census, LongLived, Soups};
use crate::error::{Error, Result, quoted};
use crate::format::OutputFile;

const FORMAT: &str = "lifeplane search";
/// A census is written in the lowest version that can hold it, so that a release which would overlook a key
/// refuses the file. Version 2 adds `flipped`, and version 3 the limits on a soup.
const LATEST_VERSION: u64 = 3;
/// The most text that is read. It is far above any real census, and guards against an endless device or gzip
/// file.
const MAX_BYTES: u64 = 1 << 30;
/// The first two bytes of every gzip file.
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The keys that every version has. They are read first, so that a later version is refused by its number.
#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u64,
}

/// The JSON of a census, key for key. `objects` and each entry's `name` and `frequency` follow from the rest,
/// so they are written but never read.
#[derive(Serialize, Deserialize)]
struct Saved {
    format: String,
    version: u64,
    root: String,
    rule: String,
    symmetry: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    flipped: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_generations: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_population: Option<u64>,
    soups: u64,
    /// Where the search began, unless its first range starts there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first: Option<u64>,
    ranges: Vec<SavedRange>,
    #[serde(skip_deserializing)]
    objects: u64,
    census: Vec<SavedEntry>,
    unfinished: SavedUnfinished,
    longest_lived: Option<SavedRecord>,
}

#[derive(Serialize, Deserialize)]
struct SavedRange {
    first: u64,
    soups: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedEntry {
    apgcode: String,
    #[serde(skip_deserializing)]
    name: Option<String>,
    count: u64,
    #[serde(skip_deserializing)]
    frequency: f64,
    samples: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct SavedUnfinished {
    count: u64,
    samples: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct SavedRecord {
    soup: u64,
    lifespan: u64,
}

impl Census {
    /// One line of JSON, as `lifeplane search --json` prints it. It carries a version, and later releases
    /// will read it.
    pub fn to_json(&self) -> String {
        let objects = self.object_count();
        let entries = self.objects().into_iter().map(|entry| SavedEntry {
            apgcode: entry.apgcode.into(),
            name: entry.name.map(str::to_owned),
            count: entry.count,
            frequency: entry.count as f64 / objects as f64,
            samples: entry.samples.into(),
        });
        let ranges = self
            .ranges()
            .iter()
            .map(|range| SavedRange { first: range.start, soups: range.end - range.start });
        let implied_first = self.ranges().first().map_or(0, |range| range.start);
        let saved = Saved {
            format: FORMAT.into(),
            version: version_for(&self.soups),
            root: self.soups.root().into(),
            rule: self.soups.rule().to_string(),
            symmetry: self.soups.symmetry().to_string(),
            flipped: self.soups.is_flipped,
            max_generations: self.soups.max_generations,
            max_population: self.soups.max_population,
            soups: self.soup_count(),
            first: Some(self.first_soup()).filter(|&first| first != implied_first),
            ranges: ranges.collect(),
            objects,
            census: entries.collect(),
            unfinished: SavedUnfinished { count: self.unfinished_count(), samples: self.unfinished().into() },
            longest_lived: self
                .longest_lived
                .map(|LongLived { soup, lifespan }| SavedRecord { soup, lifespan }),
        };
        serde_json::to_string(&saved).expect("strings and numbers always serialise")
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the text is no saved search, contradicts itself, or is of a later version.
    pub fn from_json(text: &str) -> Result<Census> {
        let malformed = |error: serde_json::Error| Error::invalid(format!("not a saved search: {error}"));
        let heading: Heading = serde_json::from_str(text).map_err(malformed)?;
        if heading.format != FORMAT {
            return Err(Error::invalid(format!(
                "not a saved search: its format is {}",
                quoted(&heading.format)
            )));
        }
        if !(1..=LATEST_VERSION).contains(&heading.version) {
            let message = format!(
                "the search is saved in version {}, and this release reads up to {LATEST_VERSION}",
                heading.version
            );
            return Err(Error::unsupported(message));
        }
        serde_json::from_str::<Saved>(text).map_err(malformed)?.into_census()
    }

    /// Replaces a file with the JSON, whole or not at all. A name that ends in `.gz` is compressed.
    ///
    /// ```
    /// use lifeplane::search::{Census, Soups};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let census = Soups::new("k_abc")?.census(0..10)?;
    /// let path = folder.path().join("search.json");
    /// census.save(&path)?;
    /// assert_eq!(Census::load(&path)?, census);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_to(&OutputFile::prepare(path)?)
    }

    pub(super) fn save_to(&self, file: &OutputFile) -> Result<()> {
        file.write_with(|out| Ok(writeln!(out, "{}", self.to_json())?))
    }

    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If it cannot be read, and as [`from_json`](Self::from_json).
    pub fn load(path: impl AsRef<Path>) -> Result<Census> {
        let load = || Self::from_json(&read_text(File::open(&path)?)?);
        load().map_err(|error| error.in_file(path.as_ref()))
    }
}

/// Reads a whole file as text, and decompresses it if it is gzipped.
fn read_text(file: File) -> Result<String> {
    let mut file = BufReader::new(file);
    let is_gzip = file.fill_buf()?.starts_with(&GZIP_MAGIC);
    let source: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    let length = source.take(MAX_BYTES).read_to_end(&mut bytes)?;
    if length as u64 == MAX_BYTES {
        return Err(Error::too_large("a saved search must be under 1 GiB"));
    }
    String::from_utf8(bytes).map_err(|_| Error::invalid("not a saved search: it is not text"))
}

fn version_for(soups: &Soups) -> u64 {
    if !soups.has_default_limits() {
        3
    } else if soups.is_flipped {
        2
    } else {
        1
    }
}

fn damaged(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the saved search is damaged: {what}"))
}

impl Saved {
    /// Converts to a census, and refuses values that contradict one another.
    fn into_census(self) -> Result<Census> {
        let soups = Soups::new(&self.root)?
            .with_symmetry(self.symmetry.parse()?)
            .with_rule(self.rule.parse()?)
            .with_max_generations(self.max_generations.unwrap_or(Soups::DEFAULT_MAX_GENERATIONS))
            .with_max_population(self.max_population.unwrap_or(Soups::DEFAULT_MAX_POPULATION));
        if self.flipped && !soups.is_flipped {
            return Err(damaged("its rule does not go with 'flipped'"));
        }
        let soups = soups.flipped(self.flipped);
        if self.version != version_for(&soups) {
            return Err(damaged("its version does not go with 'flipped' or with its limits"));
        }
        let mut census = Census { begun_at: self.first, ..Census::new(soups) };
        for SavedRange { first, soups } in self.ranges {
            let range = first.checked_add(soups).map(|end| first..end);
            let range = range.filter(|range| census.ranges.overlap(range).is_none());
            census.ranges.insert(range.ok_or_else(|| damaged("its ranges overlap or overflow"))?);
        }
        if census.soup_count() != self.soups {
            return Err(damaged("its ranges do not add up to its soups"));
        }
        for SavedEntry { apgcode, count, samples, .. } in self.census {
            let is_code =
                !apgcode.is_empty() && apgcode.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let tally = checked_tally(count, samples, &census.ranges).filter(|_| is_code && count > 0);
            let tally = tally.ok_or_else(|| damaged(format!("the entry {} is wrong", quoted(&apgcode))))?;
            if census.tallies.insert(apgcode, tally).is_some() {
                return Err(damaged("an object is listed twice"));
            }
        }
        census.unfinished = checked_tally(self.unfinished.count, self.unfinished.samples, &census.ranges)
            .ok_or_else(|| damaged("its list of unfinished soups is wrong"))?;
        census.longest_lived =
            self.longest_lived.map(|SavedRecord { soup, lifespan }| LongLived { soup, lifespan });
        if let Some(record) = census.longest_lived
            && (record.lifespan < LongLived::LEAST || !census.ranges.contains(record.soup))
        {
            return Err(damaged("its longest-lived soup is wrong"));
        }
        Ok(census)
    }
}

/// A tally with this count and these sample soups, if counting the soups of `ranges` could have produced it.
fn checked_tally<const KEPT: usize>(count: u64, soups: Vec<u64>, ranges: &Ranges) -> Option<Tally<KEPT>> {
    let possible_lengths = count.min(1)..=count.min(KEPT as u64);
    let is_sound = possible_lengths.contains(&(soups.len() as u64))
        && soups.is_sorted_by(|a, b| a < b)
        && soups.iter().all(|&soup| ranges.contains(soup));
    is_sound.then_some(Tally { count, soups })
}
