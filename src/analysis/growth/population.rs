//! What the population alone suggests about growth, and Catagolue's codes, which rest on nothing else.

use std::fmt;

use md5::{Digest, Md5};

use crate::error::Result;

/// A `yl` code is taken from the populations of this many generations in a row.
pub(in crate::analysis) const LINEAR_CODE_SPAN: usize = 14_400;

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
    /// From populations at ages that start at 0 and grow about geometrically. `None` unless they rose
    /// throughout the last seven eighths of the time.
    pub(in crate::analysis) fn of(populations: &[(u64, f64)]) -> Option<Self> {
        const SHORTEST_RUN: u64 = 256;
        let (&(_, first), &(end, _)) = (populations.first()?, populations.last()?);
        let recent = &populations[populations.partition_point(|&(age, _)| age < end / 8)..];
        let gains: Vec<(f64, f64)> =
            recent.iter().map(|&(age, now)| ((age as f64).ln(), (now - first).ln())).collect();
        // A population that was not above the first has no logarithm, and the slope is then not a number.
        let still_rises = slope(&gains[gains.len() / 2..]) > 0.1;
        match slope(&gains) {
            _ if end < SHORTEST_RUN || gains.len() < 4 || !still_rises => None,
            0.3..0.75 => Some(Self::Sublinear),
            0.75..1.25 => Some(Self::Linear),
            1.25..1.75 => Some(Self::Superlinear),
            1.75.. => Some(Self::Quadratic),
            _ => None,
        }
    }
}

/// The slope of the line that fits best, by least squares.
fn slope(points: &[(f64, f64)]) -> f64 {
    let mean = |of: fn(&(f64, f64)) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (mean_x, mean_y) = (mean(|point| point.0), mean(|point| point.1));
    let covariance: f64 = points.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    covariance / points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum::<f64>()
}

/// What the population gains in `span` generations from `time`.
fn gain(populations: &[i64], time: usize, span: usize) -> i64 {
    populations[time + span] - populations[time]
}

fn is_regular_at(populations: &[i64], time: usize, period: usize) -> bool {
    gain(populations, time, period) == gain(populations, time + period, period)
}

/// The least period with which the population repeats, if it shows at least twice.
pub(in crate::analysis) fn steady_period<T: PartialEq>(populations: &[T]) -> Option<u64> {
    let repeats = |&period: &usize| populations[period..] == populations[..populations.len() - period];
    (1..=populations.len() / 2).find(repeats).map(|period| period as u64)
}

/// The least period in which a rising population always gains the same. It must show for two and a half
/// periods, and for the last half of the time.
pub(in crate::analysis) fn regular_period(populations: &[i64]) -> Option<u64> {
    let count = populations.len();
    let is_regular = |&period: &usize| {
        let mut times = (count - (count / 2).max(period * 5 / 2 + 1)..count - 2 * period).rev();
        gain(populations, count - 1 - period, period) > 0
            && times.all(|time| is_regular_at(populations, time, period))
    };
    (1..count * 2 / 5).find(is_regular).map(|period| period as u64)
}

/// The first age from which the population has that regular `period`.
pub(in crate::analysis) fn regular_from(populations: &[i64], period: u64) -> u64 {
    let mut times = 0..populations.len() - 2 * period as usize;
    times.rfind(|&time| !is_regular_at(populations, time, period as usize)).map_or(0, |time| time as u64 + 1)
}

/// The `yl` code of at least [`LINEAR_CODE_SPAN`] populations.
pub(in crate::analysis) fn linear_code(populations: &[i64]) -> Option<String> {
    const TESTED: usize = LINEAR_CODE_SPAN / 3;
    let repeats =
        |span, after| (0..TESTED).all(|t| gain(populations, t, span) == gain(populations, t + after, span));
    let period = (1..TESTED).find(|&period| repeats(period, period))?;
    let subperiod = (1..=period).find(|&subperiod| repeats(period, subperiod))?;
    let gains = (0..period).map(|time| gain(populations, time, subperiod) as i32);
    let [m1, m2, m3] =
        [1, 2, 3].map(|power| gains.clone().map(|d| d.wrapping_pow(power)).fold(0, i32::wrapping_add));
    let digest: String = Md5::digest(format!("{m2}#{m3}")).iter().map(|byte| format!("{byte:02x}")).collect();
    (m1 != 0).then(|| format!("yl{period}_{subperiod}_{m1}_{digest}"))
}

/// The code of other growth. `population_at` is asked for rising ages, and may give up.
pub(in crate::analysis) fn irregular_code(
    mut population_at: impl FnMut(u64) -> Result<Option<f64>>,
) -> Result<Option<&'static str>> {
    const SAMPLES: u64 = 8000;
    const STRIDE: u64 = 128;
    const ASSUMED_AGE: u64 = 4800;
    let (mut total, mut by_sample, mut by_age) = (1.0, Vec::new(), Vec::new());
    for sample in 0..SAMPLES {
        let age = ASSUMED_AGE + STRIDE * sample;
        let Some(population) = population_at(age)? else { return Ok(None) };
        total += population;
        by_sample.push((((sample + 1) as f64).ln(), total.ln()));
        by_age.push(((age as f64).ln(), total.ln()));
    }
    Ok(Some(match slope(&by_age) {
        _ if slope(&by_sample) < 1.15 => "PATHOLOGICAL",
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
