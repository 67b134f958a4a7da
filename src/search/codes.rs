//! The codes that a settled soup adds to a census: those of its objects, and Catagolue's codes for whole soups.

use num_integer::Integer;

use crate::analysis::Settlement;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::universe::{Options, Universe};

/// Catagolue calls a soup `megasized` if it ends with at least this many cells.
const MEGASIZED_POPULATION: u64 = 3000;
/// Catagolue calls a soup `messless` if it dies out after at least this many generations.
const MESSLESS_LIFESPAN: u64 = 500;
/// Catagolue calls a soup a `methuselah` if its population takes at least this long to become periodic.
const METHUSELAH_LIFESPAN: u64 = 25_000;
/// For Catagolue's lifespan, a population counts as periodic only if its period is below this.
const POPULATION_PERIOD_LIMIT: u64 = 4000;

/// The search for a population's last irregularity first looks back this many generations, and then
/// [`LOOK_BACK_GROWTH`] times as far each time. Both are judgements, and affect only speed.
const FIRST_LOOK_BACK: u64 = 64;
const LOOK_BACK_GROWTH: u64 = 4;

/// Whether a code counts whole soups, and not objects.
pub(super) fn is_code_for_a_soup(code: &str) -> bool {
    ["megasized_", "messless_", "methuselah_"].iter().any(|prefix| code.starts_with(prefix))
}

/// Whether a soup might earn such a code, if its lifespan and its final population are at most these.
pub(super) fn may_earn_code(max_lifespan: u64, max_population: u64) -> bool {
    max_population >= MEGASIZED_POPULATION
        || max_lifespan >= if max_population == 0 { MESSLESS_LIFESPAN } else { METHUSELAH_LIFESPAN }
}

/// The code and count of each object that a soup left, and the codes that the soup earns as a whole.
pub(super) fn codes_of(
    ash: &Settlement,
    history: &[Pattern],
    options: &Options,
) -> Result<Vec<(String, u64)>> {
    let lifespan = ash.lifespan.to_u64().unwrap_or(u64::MAX);
    let population = ash.population.to_u64().unwrap_or(u64::MAX);
    let mut codes: Vec<(String, u64)> =
        ash.census.iter().map(|entry| (entry.apgcode.clone(), entry.count)).collect();
    if population >= MEGASIZED_POPULATION {
        codes.push((format!("megasized_{}h", population / 100), 1));
    }
    if population == 0 && lifespan >= MESSLESS_LIFESPAN {
        codes.push((format!("messless_{}h", lifespan / 100), 1));
    }
    if lifespan >= METHUSELAH_LIFESPAN {
        let periodic_from = population_lifespan(ash, lifespan, history, options)?;
        if periodic_from >= METHUSELAH_LIFESPAN {
            codes.push((format!("methuselah_{}k", periodic_from / 1000), 1));
        }
    }
    Ok(codes)
}

/// The first generation from which the population is periodic, which is how Catagolue defines a lifespan.
///
/// That generation is at most `lifespan`, and seldom far below it, so it is sought backwards from there in
/// growing stretches. Each stretch is run from the latest board in `history` that precedes it, because
/// `settle` may have skipped a ship's flight that is too long to step through.
fn population_lifespan(
    ash: &Settlement,
    lifespan: u64,
    history: &[Pattern],
    options: &Options,
) -> Result<u64> {
    let periods = ash.census.iter().flat_map(|entry| &entry.motions).map(|(motion, _)| motion.period);
    let period = periods.fold(1, |all: u64, period| all.lcm(&period).min(POPULATION_PERIOD_LIMIT));
    if period >= POPULATION_PERIOD_LIMIT {
        return Ok(lifespan);
    }
    // The population is known to be periodic from `end` on.
    let mut end = lifespan;
    let mut look_back = FIRST_LOOK_BACK;
    while let Some(earlier) = history.iter().rfind(|board| board.generation() < end) {
        let first = end.saturating_sub(look_back).max(earlier.generation().to_u64().unwrap_or(0));
        let mut life = Universe::with_options(earlier.clone(), options.clone())?;
        life.advance_to(first)?;
        let mut populations = Vec::new();
        for _ in first..end + period {
            populations.push(life.population());
            life.advance(1)?;
        }
        let differs_a_period_later = |window: &[_]| window.first() != window.last();
        if let Some(last) = populations.windows(period as usize + 1).rposition(differs_a_period_later) {
            return Ok(first + last as u64 + 1);
        }
        end = first;
        look_back = look_back.saturating_mul(LOOK_BACK_GROWTH);
    }
    Ok(0)
}
