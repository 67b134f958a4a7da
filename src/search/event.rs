//! The events that a running search reports, and the tests that decide when each is due.

use super::census::LISTED_UNFINISHED;
use super::{Census, LongLived, Soups};
use crate::error::Result;
use crate::universe::{Options, Universe};

/// An ordinary object that first turns up within this many soups is too common to announce. This is a
/// judgement.
const COMMON_WITHIN: u64 = 2000;
/// Still lifes with fewer cells than this come in too many kinds to announce. This is a judgement.
const NOTABLE_STILL_LIFE: u64 = 26;
/// A rule is called explosive if one soup in this many explodes. This is a judgement, and decides only a
/// warning.
const EXPLOSIVE_ONE_IN: u64 = 4;
/// One exploding soup may be chance, so the warning needs at least this many.
const MIN_EXPLOSIONS: u64 = 2;

/// Something that [`Search::run_with`](super::Search::run_with) reports. The census that is passed with an
/// event already includes the soups that the event is about.
///
/// ```
/// use lifeplane::search::{Census, Event, Search, Soups};
///
/// let mut census = Census::new(Soups::new("k_abc")?);
/// Search::new().run_with(&mut census, 0..50, |event, census| match event {
///     Event::Rare { apgcode, soup } => println!("{apgcode} in {}", census.soups().seed(soup)),
///     Event::Progress => println!("{} soups so far", census.soup_count()),
///     _ => {}
/// })?;
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Comes about ten times a second, even while a slow soup holds the census up.
    Progress,
    /// The first object of its kind, if it grows or is oversized, or if 2,000 soups went by without it.
    /// Still lifes of fewer than 26 cells are not announced.
    Rare {
        /// Its code.
        apgcode: &'a str,
        /// The number of the soup that left it.
        soup: u64,
    },
    /// A soup lived longer than any other so far.
    LongLived(LongLived),
    /// A soup passed the bound on work. Only those that the census lists are announced.
    Unfinished {
        /// Its number.
        soup: u64,
    },
    /// A checkpoint could not be saved, for this reason. It is tried again after its interval.
    NotSaved(&'a str),
    /// A quarter of the soups grow chaotically or are unfinished under the default limits, so the search will
    /// be slow. It comes once, and need not wait for any soup to be counted.
    Explosive,
    /// The search is spending most of its time on a few soups, which lower bounds on work would cut short.
    /// It comes within seconds, while those soups still run. A search reports at most one of this and
    /// [`Explosive`](Self::Explosive), once.
    Slow,
}

/// The events to report when `part` is merged into `census`. Call this before the merge.
pub(super) fn events_on_merging<'a>(census: &Census, part: &'a Census) -> Vec<Event<'a>> {
    let first = part.ranges().first().map_or(0, |range| range.start);
    let mut rare: Vec<(u64, &str)> = Vec::new();
    for (code, tally) in &part.tallies {
        if census.tallies.contains_key(code) {
            continue;
        }
        let soup = tally.soups[0];
        let soups_before = census.soup_count().saturating_add(soup - first);
        if is_rare(code, soups_before) {
            rare.push((soup, code));
        }
    }
    rare.sort_unstable();

    let mut events: Vec<Event> =
        rare.into_iter().map(|(soup, apgcode)| Event::Rare { apgcode, soup }).collect();
    let record = LongLived::best(census.longest_lived, part.longest_lived);
    if record != census.longest_lived {
        events.extend(record.map(Event::LongLived));
    }
    let room = LISTED_UNFINISHED - census.unfinished().len();
    events.extend(part.unfinished().iter().take(room).map(|&soup| Event::Unfinished { soup }));
    events
}

/// Whether to announce the first object with this code, which came after `soups_before` soups without one.
fn is_rare(code: &str, soups_before: u64) -> bool {
    // Only the codes of ordinary still lifes, oscillators and spaceships start with `x`.
    if !code.starts_with('x') {
        return true;
    }
    let still_life_cells =
        code.strip_prefix("xs").and_then(|rest| rest.split('_').next()?.parse::<u64>().ok());
    soups_before >= COMMON_WITHIN && still_life_cells.is_none_or(|cells| cells >= NOTABLE_STILL_LIFE)
}

/// Whether a quarter of the soups so far grew chaotically, or were unfinished under the default limits.
pub(super) fn is_explosive(census: &Census) -> bool {
    // The codes of chaotic growth start with `zz_`, so they sort last.
    let chaotic = census.tallies.range("zz_".to_owned()..).map(|(_, tally)| tally.count);
    // Under a limit of the user's, even ordinary soups may be unfinished.
    let unfinished = if census.soups.has_default_limits() { census.unfinished_count() } else { 0 };
    let explosions = chaotic.fold(unfinished, u64::saturating_add);
    explosions >= (census.soup_count() / EXPLOSIVE_ONE_IN).max(MIN_EXPLOSIONS)
}

/// Whether a quarter of the first few soups soon grow far beyond any ordinary ash.
///
/// This only runs the soups, so it can warn long before the first such soup has been counted.
pub(super) fn sample_explodes(soups: &Soups) -> bool {
    // These are judgements. A larger sample or a longer run would be surer, but would delay the warning.
    const SOUPS: u64 = 8;
    const GENERATIONS: u64 = 8192;
    const GENERATIONS_PER_CHECK: u64 = 64;
    const POPULATION: u64 = 10_000;
    if soups.rule().grid().rect().is_some() {
        return false;
    }
    let explodes = |number: u64| -> Result<bool> {
        let mut life = Universe::with_options(soups.pattern(number)?, Options::new().threads(1))?;
        while life.generation() < GENERATIONS && life.population() < POPULATION {
            life.advance(GENERATIONS_PER_CHECK)?;
        }
        Ok(life.population() >= POPULATION)
    };
    let needed = (SOUPS / EXPLOSIVE_ONE_IN) as usize;
    let exploding = (0..SOUPS).filter(|&number| explodes(number).unwrap_or(false));
    exploding.take(needed).count() == needed
}
