//! Answers a soup search's question: which codes would Catagolue give to the objects of this soup?

use super::prover::SettleLimit;
use crate::analysis::growth::{LINEAR_CODE_SPAN, Trend, irregular_code, linear_code};
use crate::analysis::{Fate, Settlement, Snapshot};
use crate::error::Result;
use crate::objects::cell_list::{CellList, reading_order};
use crate::objects::orbit::OrbitCache;
use crate::objects::separate::Separation;
use crate::pattern::Pattern;
use crate::rule::{Cell, Rule};
use crate::system::Control;
use crate::universe::Universe;

/// Growth that could not be proved gets no `zz_` code if it passes this population while it is sampled. The
/// limit is a judgement that bounds the time that one soup can take.
const MAX_SAMPLED_POPULATION: f64 = (1 << 20) as f64;

/// What a soup becomes.
pub(crate) enum SoupCensus {
    /// The soup settles. This also holds some of its generations in order, from the first.
    Settled(Box<Settlement>, Vec<Pattern>),
    /// The soup grows. This holds the code and count of what grows, and of the objects beside it.
    Growing(Vec<(String, u64)>),
    /// The soup neither settled nor could be given a code within the bound.
    Unfinished,
}

impl Universe {
    /// As [`fate`](Self::fate) without a limit, but it gives up after `generations` that are not
    /// fast-forwarded, or once the soup plainly explodes. The answer and the work depend on the cells alone.
    pub(crate) fn soup_census(&mut self, generations: u64) -> Result<SoupCensus> {
        let first = Snapshot::of(self, 0);
        let unsettled = match self.fate_within(SettleLimit::ForSoup(generations))? {
            (Fate::Settled(ash), history) => return Ok(SoupCensus::Settled(Box::new(ash), history)),
            (Fate::Unsettled(unsettled), _) => unsettled,
        };
        // Catagolue has no `yl` code for a very long period.
        let proved = unsettled.emitters.into_iter().map(|found| found.apgcode.unwrap_or("zz_LINEAR".into()));
        let mut codes: Vec<String> = proved.collect();
        if let Some(trend) = unsettled.trend {
            codes.extend(self.code_from_population(&first, trend)?);
        }
        if codes.is_empty() {
            return Ok(SoupCensus::Unfinished);
        }
        codes.sort_unstable();
        let growing = codes.chunk_by(|a, b| a == b).map(|same| (same[0].clone(), same.len() as u64));
        let beside = unsettled.census.into_iter().map(|entry| (entry.apgcode, entry.count));
        Ok(SoupCensus::Growing(growing.chain(beside).collect()))
    }

    /// Gives a code to growth that could not be proved, from its population alone. `first` is the soup.
    fn code_from_population(&self, first: &Snapshot, trend: Trend) -> Result<Option<String>> {
        let now = Snapshot::of(self, 0);
        match trend {
            Trend::Quadratic => return Ok(None),
            Trend::Linear => {
                if let Some(code) = linear_code(&now.run(self).populations(LINEAR_CODE_SPAN as u64)?) {
                    return Ok(Some(code));
                }
            }
            Trend::Sublinear | Trend::Superlinear => {}
        }
        let mut run = first.run(self);
        let code = irregular_code(|age| {
            let population = run.advance_to(age)?.life.population().to_f64();
            Ok((population <= MAX_SAMPLED_POPULATION).then_some(population))
        })?;
        Ok(code.map(str::to_owned))
    }
}

/// The codes that [`Universe::settle`] would give to an even generation of cells on the plane that repeat
/// after `period`.
///
/// Returns `None` if a part does not repeat alone, or if the separation involved a choice. The answer might
/// then depend on the phase or the orientation in which the cells are met.
pub(crate) fn apgcodes_of_parts(cells: &[Cell], rule: Rule, period: u64) -> Option<Vec<String>> {
    let mut orbits = OrbitCache::new(rule.unbounded());
    let control = Control::default();
    let mut first = CellList { cells: cells.to_vec(), is_odd: false };
    first.cells.sort_unstable_by_key(reading_order);
    let mut separation = Separation::of(&first, 2 * period, &orbits.stepper, &control).ok()?;
    if separation.had_choice {
        return None;
    }
    let code = |part: CellList| {
        let object = orbits.object(&part, period, &control).ok().flatten()?;
        Some(object.orbit.apgcode.clone())
    };
    separation.last_parts().into_iter().map(code).collect()
}
