//! The result of a search: how many of each object some soups left, with sample soups for each.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::event::events_on_merging;
use super::ranges::Ranges;
use super::{Event, Soups};
use crate::analysis::Kind;
use crate::analysis::name_of;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::{Options, Universe};

/// How many soups are kept as samples of an object. Saved censuses are checked against this, so it cannot
/// shrink.
pub(super) const SAMPLES: usize = 10;
/// How many unfinished soups are listed. Saved censuses are checked against this too.
pub(super) const LISTED_UNFINISHED: usize = 1000;

/// The objects that some soups left. A census is exact for the [`ranges`](Self::ranges) of soups that it
/// covers, however it was put together.
///
/// ```
/// use lifeplane::search::{Census, Soups};
///
/// let soups = Soups::new("k_abc")?;
/// let mut census = soups.census(0..20)?;
/// let sent = soups.census(20..50)?.to_json();
/// census.merge(&Census::from_json(&sent)?)?;
/// assert_eq!(census, soups.census(0..50)?);
/// assert!(census.merge(&soups.census(49..51)?).is_err());
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, Eq)]
pub struct Census {
    pub(super) soups: Soups,
    /// Where the latest search began, which may be before any soup that is covered.
    pub(super) begun_at: Option<u64>,
    pub(super) ranges: Ranges,
    /// The tally of each code that has occurred.
    pub(super) tallies: BTreeMap<String, Tally<SAMPLES>>,
    pub(super) unfinished: Tally<LISTED_UNFINISHED>,
    pub(super) longest_lived: Option<LongLived>,
}

/// Compares what was counted, wherever the searches began.
impl PartialEq for Census {
    fn eq(&self, other: &Self) -> bool {
        let Self { soups, begun_at: _, ranges, tallies, unfinished, longest_lived } = self;
        (soups, ranges, tallies) == (&other.soups, &other.ranges, &other.tallies)
            && (unfinished, longest_lived) == (&other.unfinished, &other.longest_lived)
    }
}

/// All the objects of one kind in a [`Census`].
///
/// ```
/// let census = lifeplane::search::Soups::new("k_anchor")?.census(87_530..87_531)?;
/// let blinkers = census.get("xp2_7").expect("this soup leaves blinkers");
/// assert_eq!((blinkers.name, blinkers.count, blinkers.samples), (Some("blinker"), 4, &[87_530][..]));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Their code as Catagolue defines it. A few codes, such as `methuselah_25k`, count whole soups.
    pub apgcode: &'a str,
    /// Their common name, if they are well known.
    pub name: Option<&'static str>,
    /// How many there were.
    pub count: u64,
    /// The lowest numbers of soups that left one, at most 10.
    pub samples: &'a [u64],
    rule: Rule,
}

impl Entry<'_> {
    /// A spaceship's [speed](crate::analysis::Motion::speed), which is found by running it in the census's
    /// rule. An oversized ship has none, as its code holds no cells.
    ///
    /// ```
    /// let census = lifeplane::search::Soups::new("k_abc")?.census(0..10)?;
    /// let gliders = census.get("xq4_153").expect("most soups leave gliders");
    /// assert_eq!(gliders.speed().as_deref(), Some("c/4 diagonal"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn speed(&self) -> Option<String> {
        if !self.apgcode.starts_with("xq") {
            return None;
        }
        let ship = self.apgcode.parse::<Pattern>().ok()?.with_rule(self.rule.unbounded());
        // A saved census may hold any code, so the work is bounded by default and not by the code's period.
        let found = Universe::with_options(ship, Options::new().threads(1)).ok()?.identify(None).ok()?;
        found.motion.filter(|_| found.kind == Kind::Spaceship && found.generation == 0)?.speed()
    }
}

/// A soup that took at least [`LEAST`](Self::LEAST) generations to settle.
///
/// ```
/// let census = lifeplane::search::Soups::new("k_abc")?.census(0..10)?;
/// if let Some(record) = census.longest_lived() {
///     println!("{} lives for {}", census.soups().seed(record.soup), record.lifespan);
/// }
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LongLived {
    /// Its number.
    pub soup: u64,
    /// Its lifespan, as [`Universe::settle`](crate::Universe::settle) gives it.
    pub lifespan: u64,
}

impl LongLived {
    /// The shortest lifespan that a census notes.
    pub const LEAST: u64 = 10_000;

    /// The longer lived of two soups. A tie goes to the lower number, so the order of merging does not
    /// matter.
    pub(super) fn best(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).max_by_key(|record| (record.lifespan, Reverse(record.soup)))
    }
}

/// A count, and in ascending order the lowest numbers of the soups that added to it, up to `KEPT` of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally<const KEPT: usize> {
    pub(super) count: u64,
    pub(super) soups: Vec<u64>,
}

impl<const KEPT: usize> Tally<KEPT> {
    #[inline]
    pub(super) fn add(&mut self, soup: u64, count: u64) {
        self.count = self.count.saturating_add(count);
        let is_low_enough = self.soups.get(KEPT - 1).is_none_or(|&last| soup < last);
        if is_low_enough && let Err(index) = self.soups.binary_search(&soup) {
            self.soups.insert(index, soup);
            self.soups.truncate(KEPT);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        for &soup in &other.soups {
            self.add(soup, 0);
        }
    }
}

impl Census {
    /// An empty census, which covers none of the soups yet.
    pub fn new(soups: Soups) -> Self {
        Self {
            soups,
            begun_at: None,
            ranges: Ranges::default(),
            tallies: BTreeMap::new(),
            unfinished: Tally::default(),
            longest_lived: None,
        }
    }

    /// The root, symmetry, rule and limits.
    pub fn soups(&self) -> &Soups {
        &self.soups
    }

    /// The numbers of the soups that it covers, in order. Ranges that touch are joined.
    pub fn ranges(&self) -> &[Range<u64>] {
        self.ranges.as_slice()
    }

    /// The number from which to resume: the first that it covers, or where its search began if that is lower.
    pub fn first_soup(&self) -> u64 {
        let first_covered = self.ranges().first().map(|range| range.start);
        self.begun_at.into_iter().chain(first_covered).min().unwrap_or(0)
    }

    /// Notes where a search begins, so that a save before that soup is counted does not forget it.
    /// [`Search::run`](super::Search::run) does this itself.
    pub fn begin_at(&mut self, first: u64) {
        self.begun_at = Some(first);
    }

    /// Whether it covers every soup that `other` does.
    pub(super) fn covers(&self, other: &Census) -> bool {
        other.ranges().iter().all(|range| self.missing(range.clone()).is_empty())
    }

    /// The stretches of `numbers` that it does not cover, in order.
    pub fn missing(&self, numbers: Range<u64>) -> Vec<Range<u64>> {
        self.ranges.gaps(numbers)
    }

    /// How many soups it covers, the unfinished ones included.
    pub fn soup_count(&self) -> u64 {
        self.ranges.count()
    }

    /// The sum of all counts.
    pub fn object_count(&self) -> u64 {
        self.tallies.values().fold(0, |sum, tally| sum.saturating_add(tally.count))
    }

    /// Every kind of object, by count and then by code, both descending.
    pub fn objects(&self) -> Vec<Entry<'_>> {
        let mut entries: Vec<Entry> = self.tallies.keys().filter_map(|code| self.get(code)).collect();
        entries.sort_unstable_by_key(|entry| Reverse((entry.count, entry.apgcode)));
        entries
    }

    /// One kind of object, if a soup left it.
    pub fn get(&self, apgcode: &str) -> Option<Entry<'_>> {
        let (apgcode, tally) = self.tallies.get_key_value(apgcode)?;
        Some(Entry {
            apgcode,
            name: name_of(apgcode),
            count: tally.count,
            samples: &tally.soups,
            rule: self.soups.rule(),
        })
    }

    /// How many soups passed a [limit](Soups::with_max_generations) without earning a code. None of their
    /// objects is counted.
    pub fn unfinished_count(&self) -> u64 {
        self.unfinished.count
    }

    /// The lowest numbers of those soups, at most 1,000.
    pub fn unfinished(&self) -> &[u64] {
        &self.unfinished.soups
    }

    /// The soup that took longest to settle, if any took [`LongLived::LEAST`] generations.
    pub fn longest_lived(&self) -> Option<LongLived> {
        self.longest_lived
    }

    /// Adds a census of other soups of the same series.
    ///
    /// # Errors
    /// If the rules, symmetries, roots or limits differ, or both cover some soup. Nothing is changed then.
    pub fn merge(&mut self, other: &Census) -> Result<()> {
        self.soups.require_same(&other.soups)?;
        if let Some(shared) = other.ranges().iter().find_map(|range| self.ranges.overlap(range)) {
            let message =
                format!("the searches overlap: both cover soups {} to {}", shared.start, shared.end - 1);
            return Err(Error::invalid(message));
        }
        for range in other.ranges() {
            self.ranges.insert(range.clone());
        }
        for (code, tally) in &other.tallies {
            self.tallies.entry(code.clone()).or_default().merge(tally);
        }
        self.begun_at = self.begun_at.into_iter().chain(other.begun_at).min();
        self.unfinished.merge(&other.unfinished);
        self.longest_lived = LongLived::best(self.longest_lived, other.longest_lived);
        Ok(())
    }

    /// As [`merge`](Self::merge), and calls `observe` with the finds, records and unfinished soups that a
    /// search would report on reaching the soups of `other`.
    ///
    /// # Errors
    /// As [`merge`](Self::merge).
    pub fn merge_with(&mut self, other: &Census, mut observe: impl FnMut(Event<'_>, &Census)) -> Result<()> {
        let events = events_on_merging(self, other);
        self.merge(other)?;
        for event in events {
            observe(event, self);
        }
        Ok(())
    }
}
