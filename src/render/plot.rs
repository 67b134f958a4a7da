//! Population against generation.

use std::io::Write;

use super::canvas::{Anchor, Canvas, GLYPH_WIDTH, Mark};
use super::theme::Theme;
use crate::analysis::Sample;
use crate::error::Result;
use crate::pattern::one_line;

const WIDTH: u32 = 900;
const HEIGHT: u32 = 500;
/// Past this many points, each few are replaced by their lowest and highest.
const MOST_POINTS: usize = 1 << 16;
/// Larger values are drawn as this, so that no sum of them overflows.
const LARGEST: f64 = 1e300;

/// A line chart of population against generation, with labelled axes.
///
/// ```
/// use lifeplane::{Pattern, Universe, render::Plot};
///
/// let mut plot = Plot::new().title("R-pentomino");
/// for sample in Universe::new("b2o$2o$bo!".parse::<Pattern>()?).series(1103, 1) {
///     plot.add(&sample?);
/// }
/// let mut svg = Vec::new();
/// plot.write_svg(&mut svg)?;
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Plot {
    points: Vec<(f64, f64)>,
    title: Option<String>,
    theme: Theme,
}

impl Plot {
    /// A plot with no samples.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts a title above it.
    pub fn title(self, title: &str) -> Self {
        Self { title: Some(one_line(title)), ..self }
    }

    /// Chooses the light or the dark look.
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Adds the next sample. Memory stays bounded however many there are.
    pub fn add(&mut self, sample: &Sample) {
        self.points.push((sample.generation.to_f64().min(LARGEST), sample.population.to_f64().min(LARGEST)));
        if self.points.len() > MOST_POINTS {
            self.points = envelope(&self.points, MOST_POINTS / 8);
        }
    }

    /// Writes a PNG.
    ///
    /// # Errors
    /// If the write fails.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        self.canvas().write_png(out)
    }

    /// Writes an SVG.
    ///
    /// # Errors
    /// If the write fails.
    pub fn write_svg(&self, out: impl Write) -> Result<()> {
        self.canvas().write_svg(self.title.as_deref(), out)
    }

    fn canvas(&self) -> Canvas {
        let (first, last) = span(&self.points);
        let across = Axis::new(first, last, false);
        let up = Axis::new(0.0, self.points.iter().map(|point| point.1).fold(0.0, f64::max), true);
        let longest = up.ticks().map(|(_, label)| label.len()).max().unwrap_or(0);
        let (left, right) = (24.5 + longest as f32 * GLYPH_WIDTH, WIDTH as f32 - 48.5);
        let (top, bottom) = (56.5, HEIGHT as f32 - 58.5);
        let (x_at, y_at) =
            (|share: f32| left + share * (right - left), |share: f32| bottom - share * (bottom - top));

        let (colors, mut marks) = (self.theme.colors(), Vec::new());
        let line = |points: &[(f32, f32)], width, color| Mark::Line { points: points.to_vec(), width, color };
        let label = |text: &str, at, anchor| Mark::Label { text: text.into(), at, anchor };
        for (share, text) in up.ticks() {
            let y = y_at(share).floor() + 0.5;
            marks.extend([
                line(&[(left, y), (right, y)], 1.0, colors.grid),
                label(&text, (left - 8.0, y), Anchor::End),
            ]);
        }
        for (share, text) in across.ticks() {
            let x = x_at(share).floor() + 0.5;
            marks.push(line(&[(x, bottom), (x, bottom + 5.0)], 1.0, colors.ink));
            marks.push(label(&text, (x, bottom + 17.0), Anchor::Middle));
        }
        marks.push(line(&[(left, top), (left, bottom), (right, bottom)], 1.0, colors.ink));
        marks.push(label("generation", (x_at(0.5), bottom + 41.0), Anchor::Middle));
        marks.push(label("population", (16.0, top - 22.0), Anchor::Start));
        marks.extend(self.title.as_ref().map(|title| label(title, (x_at(0.5), 20.0), Anchor::Middle)));
        // The first point is given twice, so that a single sample still shows as a dot.
        let points = self.points.first().copied().into_iter().chain(envelope(&self.points, WIDTH as usize));
        let points: Vec<_> = points.map(|(x, y)| (x_at(across.share(x)), y_at(up.share(y)))).collect();
        marks.push(line(&points, 1.5, colors.accent));
        Canvas { width: WIDTH, height: HEIGHT, theme: self.theme, marks }
    }
}

/// The least and greatest generation.
fn span(points: &[(f64, f64)]) -> (f64, f64) {
    let generations = || points.iter().map(|point| point.0);
    (generations().reduce(f64::min).unwrap_or(0.0), generations().reduce(f64::max).unwrap_or(0.0))
}

/// In each of so many columns the first, lowest, highest and last point, which draw the same line.
fn envelope(points: &[(f64, f64)], columns: usize) -> Vec<(f64, f64)> {
    let (first, last) = span(points);
    let column = |point: &(f64, f64)| ((point.0 - first) / (last - first) * columns as f64) as usize;
    let mut kept = Vec::new();
    for group in points.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |a: &usize, b: &usize| group[*a].1.total_cmp(&group[*b].1);
        let extremes = [(0..group.len()).min_by(by_height), (0..group.len()).max_by(by_height)];
        let is_kept = |&i: &usize| i == 0 || i == group.len() - 1 || extremes.contains(&Some(i));
        kept.extend((0..group.len()).filter(is_kept).map(|i| group[i]));
    }
    kept
}

/// A range with ticks at 1, 2 or 5 times a power of ten.
struct Axis {
    start: f64,
    end: f64,
    step: f64,
}

impl Axis {
    fn new(start: f64, end: f64, ends_on_a_tick: bool) -> Self {
        let length = (end - start).max(1.0).max(start * 1e-9);
        let power = 10f64.powf((length / 7.0).log10().floor()).max(1.0);
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|step| length / step <= 7.0)
            .unwrap_or(10.0 * power);
        Self { start, end: start + if ends_on_a_tick { (length / step).ceil() * step } else { length }, step }
    }

    fn share(&self, value: f64) -> f32 {
        ((value - self.start) / (self.end - self.start)) as f32
    }

    /// Each tick's share of the axis, and its label.
    fn ticks(&self) -> impl Iterator<Item = (f32, String)> {
        let values = (0..10).map(|i| ((self.start / self.step).ceil() + f64::from(i)) * self.step);
        values.filter(|&value| self.share(value) <= 1.0001).map(|value| {
            let digits = (value.log10().floor() - self.step.log10().floor()).max(0.0) as usize;
            (
                self.share(value),
                if value == 0.0 || self.end < 1e8 {
                    format!("{value:.0}")
                } else {
                    format!("{value:.digits$e}")
                },
            )
        })
    }
}
