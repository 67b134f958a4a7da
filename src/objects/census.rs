//! Counts objects by their apgcodes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::orbit::Object;
use super::{Kind, Motion};
use crate::format::catalogue::name_of;

/// All the objects of one kind on a board, or among what an engine emits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CensusEntry {
    /// Their code as Catagolue defines it.
    pub apgcode: String,
    /// Their common name, if they are well known.
    pub name: Option<&'static str>,
    /// Still life, oscillator or spaceship.
    pub kind: Kind,
    /// How many there are.
    pub count: u64,
    /// Their live cells in all, at the generation of the census.
    pub population: u64,
    /// How many move in each way. Only spaceships have more than one.
    pub motions: Vec<(Motion, u64)>,
}

/// The running totals for one apgcode.
#[derive(Default)]
struct CodeTotals {
    population: u64,
    count_by_motion: BTreeMap<Motion, u64>,
}

/// Counts objects, with their populations at `time`. The commonest come first, and ties are in the order of
/// their codes.
pub(crate) fn census<'a>(objects: impl IntoIterator<Item = &'a Object>, time: i64) -> Vec<CensusEntry> {
    let mut by_code: BTreeMap<&str, CodeTotals> = BTreeMap::new();
    for object in objects {
        let totals = by_code.entry(&object.orbit.apgcode).or_default();
        totals.population += object.population_at(time);
        *totals.count_by_motion.entry(object.orbit.census_motion).or_default() += 1;
    }
    let entry = |(apgcode, totals): (&str, CodeTotals)| {
        Some(CensusEntry {
            apgcode: apgcode.into(),
            name: name_of(apgcode),
            kind: Kind::of(*totals.count_by_motion.keys().next()?),
            count: totals.count_by_motion.values().sum(),
            population: totals.population,
            motions: totals.count_by_motion.into_iter().collect(),
        })
    };
    let mut census: Vec<CensusEntry> = by_code.into_iter().filter_map(entry).collect();
    census.sort_by_key(|entry| Reverse(entry.count));
    census
}
