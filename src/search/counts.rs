//! One thread's running counts, in a table that is quicker to add to than a census.

use std::ops::Range;

use hashbrown::HashMap;

use super::census::{SAMPLES, Tally};
use super::{Census, LongLived, Soups};

/// What one thread has counted since it last handed over a census.
pub(super) struct WorkerCounts {
    tallies: HashMap<String, Tally<SAMPLES>>,
    /// The census in progress. Its range and its tallies are filled in by [`take_census`](Self::take_census).
    census: Census,
    /// No soup with a shorter life than this can be the longest lived of the search.
    record_lifespan: u64,
}

impl WorkerCounts {
    /// `record` is the longest-lived soup of the census that the search adds to.
    pub(super) fn new(soups: Soups, record: Option<LongLived>) -> Self {
        let record_lifespan = record.map_or(LongLived::LEAST, |record| record.lifespan);
        Self { tallies: HashMap::new(), census: Census::new(soups), record_lifespan }
    }

    /// Counts `count` objects with this code in the soup numbered `soup`.
    #[inline]
    pub(super) fn add(&mut self, code: &str, soup: u64, count: u64) {
        self.tallies.entry_ref(code).or_default().add(soup, count);
    }

    pub(super) fn add_unfinished(&mut self, soup: u64) {
        self.census.unfinished.add(soup, 1);
    }

    /// Whether a soup with this lifespan might be the longest lived. A tie counts, since the lower number
    /// wins it.
    pub(super) fn could_be_record(&self, lifespan: u64) -> bool {
        lifespan >= self.record_lifespan
    }

    pub(super) fn note_lifespan(&mut self, soup: u64, lifespan: u64) {
        if self.could_be_record(lifespan) {
            self.record_lifespan = lifespan;
            self.census.longest_lived =
                LongLived::best(self.census.longest_lived, Some(LongLived { soup, lifespan }));
        }
    }

    /// Returns the census of `numbers`, which must be the soups counted since the last call, and starts a new
    /// one.
    pub(super) fn take_census(&mut self, numbers: Range<u64>) -> Census {
        let next = Census::new(self.census.soups.clone());
        let mut census = std::mem::replace(&mut self.census, next);
        census.ranges.insert(numbers);
        census.tallies.extend(self.tallies.drain());
        census
    }
}
