//! Answers a soup search's question: which codes would Catagolue give to the objects of this soup?

use super::fate::{Fate, Settlement};
use super::limit::SettleLimit;
use super::prover::{Ending, HeadStart, Prover};
use crate::analysis::growth::{LINEAR_CODE_SPAN, Trend, irregular_code, linear_code};
use crate::analysis::snapshot::{SideRun, Snapshot};
use crate::error::Result;
use crate::pattern::Pattern;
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
    /// As [`fate`](Self::fate), for a soup. The caller may have run it on the fast path already, as far
    /// as `head_start`. The answer depends on the cells and the limit alone.
    pub(crate) fn soup_census(
        &mut self,
        limit: SettleLimit,
        head_start: Option<&HeadStart>,
    ) -> Result<SoupCensus> {
        let head_start = match head_start {
            Some(given) => given,
            None => &self.head_start(limit)?,
        };
        if matches!(head_start, HeadStart::Settled { lifespan, .. } if *lifespan > limit.generations) {
            return Ok(SoupCensus::Unfinished);
        }
        let mut prover = Prover::new(self, limit);
        let ending = prover.run(head_start)?;
        if matches!(ending, Ending::Stops(_)) && !limit.is_full_search() {
            return Ok(SoupCensus::Unfinished);
        }
        let unsettled = match prover.fate(ending)? {
            Fate::Settled(ash) => {
                let history = prover.history.into_iter().map(|board| board.pattern).collect();
                return Ok(SoupCensus::Settled(Box::new(ash), history));
            }
            Fate::Unsettled(unsettled) => unsettled,
        };
        // Catagolue has no `yl` code for a very long period.
        let proved = unsettled.emitters.into_iter().map(|found| found.apgcode.unwrap_or("zz_LINEAR".into()));
        let mut codes: Vec<String> = proved.collect();
        if let Some(trend) = unsettled.trend {
            let (sampled, rest_from) = prover.into_code_samples();
            codes.extend(self.code_from_population(trend, sampled, &rest_from)?);
        }
        if codes.is_empty() {
            return Ok(SoupCensus::Unfinished);
        }
        codes.sort_unstable();
        let growing = codes.chunk_by(|a, b| a == b).map(|same| (same[0].clone(), same.len() as u64));
        let beside = unsettled.census.into_iter().map(|entry| (entry.apgcode, entry.count));
        Ok(SoupCensus::Growing(growing.chain(beside).collect()))
    }

    /// Gives a code to growth that could not be proved, from its population alone. The first populations that
    /// the code needs are `sampled`, and the others come from running `rest_from`.
    fn code_from_population(
        &self,
        trend: Trend,
        sampled: Vec<f64>,
        rest_from: &Snapshot,
    ) -> Result<Option<String>> {
        match trend {
            Trend::Quadratic => return Ok(None),
            Trend::Linear => {
                if let Some(code) = linear_code(&SideRun::copy_of(self).populations(LINEAR_CODE_SPAN as u64)?)
                {
                    return Ok(Some(code));
                }
            }
            Trend::Sublinear | Trend::Superlinear => {}
        }
        let mut sampled = sampled.into_iter();
        let mut run = rest_from.run(self);
        let code = irregular_code(|age| {
            let population = match sampled.next() {
                Some(population) => population,
                None => run.advance_to(age)?.life.population().to_f64(),
            };
            Ok((population <= MAX_SAMPLED_POPULATION).then_some(population))
        })?;
        Ok(code.map(str::to_owned))
    }
}
