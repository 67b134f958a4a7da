//! What the population alone suggests about a board: a period, a trend, and Catagolue's codes for growth.
//!
//! Nothing here is a proof. A population is *steady* if it repeats, and *regular* if it gains the same in
//! every period. The `yl` and `zz_` codes follow apgsearch's `linearlyse` and `powerlyse`, with their
//! numbers, so that they agree with Catagolue's.

use std::fmt;

use md5::{Digest, Md5};

use crate::error::Result;

/// apgsearch gives a `yl` code only to a population whose period is below this.
const LINEAR_PERIOD_LIMIT: usize = 4800;
/// A `yl` code is taken from the populations of this many generations in a row.
pub(in crate::analysis) const LINEAR_CODE_SPAN: usize = 3 * LINEAR_PERIOD_LIMIT;

// The thresholds of a trend are judgements. Lower ones take more of a methuselah's ups and downs for growth.

/// A run shows a trend only if it lasted this many generations.
const MIN_TREND_GENERATIONS: u64 = 256;
/// A trend is fitted to at least this many samples.
const MIN_TREND_SAMPLES: usize = 4;
/// The fit starts at the last age divided by this, which leaves out how the pattern got going.
const TREND_START_DIVISOR: u64 = 8;
/// Growth has stopped unless the later half of the samples still rise with more than this exponent.
const MIN_LATE_EXPONENT: f64 = 0.1;
/// Each trend, from the fastest down, with the least exponent that counts as it. They are centred on 2, 1.5,
/// 1 and about 0.5.
const TREND_EXPONENTS: [(Trend, f64); 4] =
    [(Trend::Quadratic, 1.75), (Trend::Superlinear, 1.25), (Trend::Linear, 0.75), (Trend::Sublinear, 0.3)];

/// The population at some age of a run.
#[derive(Clone, Copy)]
pub(crate) struct PopulationSample {
    pub(in crate::analysis) age: u64,
    pub(in crate::analysis) population: f64,
}

/// How a population was seen to grow. It is an observation, and says nothing certain about the future.
///
/// ```
/// use lifeplane::{Pattern, Universe, analysis::Trend};
///
/// let seeds: Pattern = "x = 4, y = 3, rule = B2/S\n2o$3bo$obo!".parse()?;
/// assert_eq!(Universe::new(seeds).identify(Some(500))?.trend, Some(Trend::Quadratic));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trend {
    /// More slowly than time, such as its square root.
    Sublinear,
    /// About in proportion to time.
    Linear,
    /// Between linear and quadratic.
    Superlinear,
    /// About as the square of time, or faster for a while.
    Quadratic,
}

impl fmt::Display for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sublinear => "slower than linear",
            Self::Linear => "about linear",
            Self::Superlinear => "between linear and quadratic",
            Self::Quadratic => "about quadratic",
        })
    }
}

impl Trend {
    /// Fits a power law to the gain in population, as a line on a log-log plot. The samples' ages should
    /// start at 0 and grow about geometrically. Returns `None` unless the population was still rising at the
    /// end.
    pub(in crate::analysis) fn of(samples: &[PopulationSample]) -> Option<Self> {
        let first_population = samples.first()?.population;
        let end = samples.last()?.age;
        let recent = &samples[samples.partition_point(|sample| sample.age < end / TREND_START_DIVISOR)..];
        let log_gain = |sample: &PopulationSample| {
            ((sample.age as f64).ln(), (sample.population - first_population).ln())
        };
        let gains: Vec<(f64, f64)> = recent.iter().map(log_gain).collect();
        // A population that was not above the first has no logarithm. A slope through it is NaN, and fails
        // every test.
        let still_rises = slope(&gains[gains.len() / 2..]) > MIN_LATE_EXPONENT;
        if end < MIN_TREND_GENERATIONS || gains.len() < MIN_TREND_SAMPLES || !still_rises {
            return None;
        }
        let exponent = slope(&gains);
        TREND_EXPONENTS.into_iter().find(|&(_, least)| exponent >= least).map(|(trend, _)| trend)
    }
}

/// The slope of the line that fits best, by least squares.
fn slope(points: &[(f64, f64)]) -> f64 {
    let mean = |of: fn(&(f64, f64)) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let mean_x = mean(|point| point.0);
    let mean_y = mean(|point| point.1);
    let covariance: f64 = points.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    let variance: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    covariance / variance
}

/// What the population gains in `span` generations from `time`.
fn gain(populations: &[i64], time: usize, span: usize) -> i64 {
    populations[time + span] - populations[time]
}

/// Whether the population gains the same in the two periods that follow `time`.
fn is_regular_at(populations: &[i64], time: usize, period: usize) -> bool {
    gain(populations, time, period) == gain(populations, time + period, period)
}

/// The least period with which the populations repeat, if they cover it at least twice.
pub(in crate::analysis) fn steady_period<T: PartialEq>(populations: &[T]) -> Option<u64> {
    let repeats = |&period: &usize| populations[period..] == populations[..populations.len() - period];
    (1..=populations.len() / 2).find(repeats).map(|period| period as u64)
}

/// The least period in which a rising population always gains the same. That must hold for the last two and a
/// half periods, and for the last half of the time.
pub(in crate::analysis) fn regular_period(populations: &[i64]) -> Option<u64> {
    let count = populations.len();
    let is_regular = |&period: &usize| {
        let tested = (count / 2).max(period * 5 / 2 + 1);
        let mut times = (count - tested..count - 2 * period).rev();
        gain(populations, count - 1 - period, period) > 0
            && times.all(|time| is_regular_at(populations, time, period))
    };
    (1..count * 2 / 5).find(is_regular).map(|period| period as u64)
}

/// The first age from which the populations have this regular `period`.
pub(in crate::analysis) fn regular_from(populations: &[i64], period: u64) -> u64 {
    let mut times = 0..populations.len() - 2 * period as usize;
    let last_irregular = times.rfind(|&time| !is_regular_at(populations, time, period as usize));
    last_irregular.map_or(0, |time| time as u64 + 1)
}

/// The `yl` code of linear growth, from at least [`LINEAR_CODE_SPAN`] populations in a row.
///
/// The code is `yl{period}_{subperiod}_{sum}_{digest}`. The population's gain over a period repeats after the
/// subperiod. The rest comes from the gains over a subperiod, one from each generation of a period: their
/// sum, and an MD5 digest of the sums of their squares and cubes.
pub(in crate::analysis) fn linear_code(populations: &[i64]) -> Option<String> {
    let gain_repeats = |span, after| {
        (0..LINEAR_PERIOD_LIMIT).all(|t| gain(populations, t, span) == gain(populations, t + after, span))
    };
    let period = (1..LINEAR_PERIOD_LIMIT).find(|&period| gain_repeats(period, period))?;
    let subperiod = (1..=period).find(|&subperiod| gain_repeats(period, subperiod))?;
    // apgsearch counts in 32 bits, so the sums must wrap as its own do.
    let gains = (0..period).map(|time| gain(populations, time, subperiod) as i32);
    let [sum, squares, cubes] =
        [1, 2, 3].map(|power| gains.clone().map(|gain| gain.wrapping_pow(power)).fold(0, i32::wrapping_add));
    let digest: String =
        Md5::digest(format!("{squares}#{cubes}")).iter().map(|byte| format!("{byte:02x}")).collect();
    (sum != 0).then(|| format!("yl{period}_{subperiod}_{sum}_{digest}"))
}

/// The age of each population that [`irregular_code`] needs, by its index. The numbers are apgsearch's.
pub(in crate::analysis) fn irregular_sample_age(sample: usize) -> Option<u64> {
    const SAMPLES: usize = 8000;
    const STRIDE: u64 = 128;
    const FIRST_AGE: u64 = 4800;
    (sample < SAMPLES).then_some(FIRST_AGE + STRIDE * sample as u64)
}

/// The code of growth that has no `yl` code. `population_at` is asked for rising ages, and may give up with
/// `None`.
///
/// A power law is fitted to the running total of the population, whose exponent is one more than the
/// population's own. The numbers are apgsearch's.
pub(in crate::analysis) fn irregular_code(
    mut population_at: impl FnMut(u64) -> Result<Option<f64>>,
) -> Result<Option<&'static str>> {
    /// Below this exponent, by the number of samples, the population is taken not to grow.
    const MIN_GROWING_EXPONENT: f64 = 1.15;
    let mut total = 1.0;
    let mut by_sample = Vec::new();
    let mut by_age = Vec::new();
    for (sample, age) in (0..).map_while(irregular_sample_age).enumerate() {
        let Some(population) = population_at(age)? else { return Ok(None) };
        total += population;
        by_sample.push((((sample + 1) as f64).ln(), total.ln()));
        by_age.push(((age as f64).ln(), total.ln()));
    }
    if slope(&by_sample) < MIN_GROWING_EXPONENT {
        return Ok(Some("PATHOLOGICAL"));
    }
    Ok(Some(match slope(&by_age) {
        ..1.65 => "zz_REPLICATOR",
        ..2.1 => "zz_LINEAR",
        ..2.9 => "zz_EXPLOSIVE",
        _ => "zz_QUADRATIC",
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn irregular_growth_is_coded_by_its_power() {
        let code = |power| irregular_code(|age| Ok(Some(10.0 * (age as f64).powf(power)))).unwrap().unwrap();
        let wanted = ["PATHOLOGICAL", "zz_REPLICATOR", "zz_LINEAR", "zz_EXPLOSIVE", "zz_QUADRATIC"];
        assert_eq!([0.0, 0.5, 1.0, 1.5, 2.0].map(code), wanted);
        assert_eq!(irregular_code(|age| Ok((age < 10_000).then_some(1.0))).unwrap(), None);
    }
}
