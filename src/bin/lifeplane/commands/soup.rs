use anyhow::Result;
use clap::Args;
use lifeplane::{Edges, Pattern, Rule};

use crate::output::{PatternOutput, SaveOptions};
use crate::report::{Report, ReportOptions};
use crate::{Status, values};

/// Make a random board, the same on every machine
///
/// It is printed as RLE, unless -o or --json is given.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane soup --size 16x16 --seed 7 | lifeplane settle -
  lifeplane soup --size 512x512 --seed 1 --edges wrap -o torus.rle")]
pub(crate) struct Soup {
    /// The width and height
    #[arg(long, value_name = "WxH", default_value = "16x16", value_parser = values::size)]
    size: (u32, u32),

    /// The number that decides the cells
    #[arg(long, value_name = "S", default_value = "0", value_parser = values::number)]
    seed: u64,

    /// The share of live cells
    #[arg(long, value_name = "D", default_value = "0.5", value_parser = values::share)]
    density: f64,

    /// The rule to give it
    #[arg(long, value_name = "R", default_value = "B3/S23")]
    rule: String,

    /// Bound the board to the soup's rectangle [default: as the rule's suffix says]
    #[arg(long, value_parser = values::edges())]
    edges: Option<Edges>,

    #[command(flatten)]
    save: SaveOptions,

    #[command(flatten)]
    report: ReportOptions,
}

impl Soup {
    pub(crate) fn run(&self) -> Result<Status> {
        let output = match self.save.prepare()? {
            None if !self.report.json => Some(PatternOutput::prepare("-".as_ref(), None)?),
            chosen => chosen,
        };
        let ((width, height), rule) = (self.size, self.rule.parse::<Rule>()?);
        let mut soup = Pattern::soup(width, height, self.density, self.seed)?.with_rule(rule);
        if rule.grid_size().is_some() {
            soup = soup.shift(-i64::from(width / 2), -i64::from(height / 2));
        }
        let soup = soup.with_edges(self.edges.unwrap_or(rule.edges()))?;
        output.as_ref().map_or(Ok(()), |output| output.save(&soup))?;
        if self.report.json || self.save.output.is_some() {
            Report::of_pattern(&soup)
                .print(self.report, output.is_some_and(|output| output.destination.is_stdout()))?;
        }
        Ok(Status::Done)
    }
}
