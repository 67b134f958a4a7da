//! `lifeplane settle`: runs a pattern until it settles, and takes a census of its ash.

use anyhow::Result;
use clap::Args;
use lifeplane::analysis::{Fate, Obstacle};
use lifeplane::limits;
use serde_json::Value;

use crate::census_report::{add_census, add_emitters, census_column};
use crate::each::EachRun;
use crate::input::Input;
use crate::numbers::{json_integer, with_commas};
use crate::output::SaveOptions;
use crate::question::{Limits, Outcome};
use crate::report::{CommandReport, ReportOptions};
use crate::supervisor::{RunOptions, StopReason};
use crate::{Status, values};

/// The columns that [`describe`] adds to a row: the outcome, the lifespan, the population and the census.
const COLUMNS: usize = 4;

/// Run until nothing interacts any more, and count what is left
///
/// A pattern that does not settle within the limit gives exit status 3. A gun or a puffer never settles, so
/// it gives status 3 too, and is listed along with the other objects.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane settle acorn
  lifeplane settle lidka --json -o ash.rle
  lifeplane settle slow.rle --limit 1e8
  lifeplane settle --each collisions.txt | sort -k3,3nr | head")]
pub(crate) struct SettleCommand {
    #[command(flatten)]
    input: Input,

    /// Answer for each pattern in INPUT, which has an RLE text or apgcode on each line, or RLE files in a row.
    /// A row has the index, outcome, lifespan, population, census, pattern and name
    #[arg(long, conflicts_with_all = ["output", "format", "verbose"])]
    each: bool,

    /// Give up after this many generations [default: 10^6, or sooner if the pattern keeps growing]
    #[arg(long, value_name = "N", value_parser = values::number)]
    limit: Option<u64>,

    #[command(flatten)]
    save: SaveOptions,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    options: RunOptions,
}

impl SettleCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        let limit = self.limit;
        if self.each {
            let each = EachRun::new(self.input.clone(), self.report, &self.options, COLUMNS);
            return each.run(move |pattern, limits| {
                let outcome = limits.ask(pattern, |life| life.fate(limit))?;
                Ok(describe(&outcome, CommandReport::without_text()))
            });
        }
        let output = self.save.prepare()?;
        let outcome = Limits::Alone(&self.options).ask(self.input.load()?, |life| life.fate(limit))?;
        let (report, status) = describe(&outcome, CommandReport::default());
        if let (Some(Fate::Settled(_)), Some(output)) = (&outcome.answer, &output) {
            output.save(&outcome.life.to_pattern())?;
        }
        report.print(self.report, output.is_some_and(|output| output.destination.is_stdout()))?;
        Ok(status)
    }
}

/// Fills in the report, which has the same JSON keys whatever the outcome, and gives the exit status.
fn describe(outcome: &Outcome<Fate>, mut report: CommandReport) -> (CommandReport, Status) {
    let Outcome { life, answer: fate, stop } = outcome;
    let stopped = stop.map(StopReason::name);
    let unsettled = match fate {
        Some(Fate::Unsettled(unsettled)) => Some(unsettled),
        _ => None,
    };
    let obstacle = unsettled.map(|unsettled| unsettled.obstacle.to_string());
    if let Some(Fate::Settled(settlement)) = fate {
        report.key("settled", true);
        report.number("lifespan", &settlement.lifespan).key("generation", json_integer(life.generation()));
        report.column(Some("settled")).column(Some(&settlement.lifespan));
    } else {
        let answer = unsettled.map_or("not yet".into(), |unsettled| why_unsettled(unsettled.obstacle));
        report.key("settled", false).line("settled", answer);
        report.key("lifespan", Value::Null).number("generation", life.generation());
        report.column(obstacle.as_deref().or(stopped)).column(None::<u64>);
    }
    report.number("population", life.population()).key("rule", life.rule().to_string());
    report.key("obstacle", obstacle);
    report.text("growth", unsettled.and_then(|unsettled| unsettled.trend));
    add_emitters(&mut report, unsettled.map_or(&[], |unsettled| &unsettled.emitters), true);
    let census = match fate {
        Some(Fate::Settled(settlement)) => &settlement.census[..],
        Some(Fate::Unsettled(unsettled)) => &unsettled.census[..],
        None => &[],
    };
    add_census(&mut report, "census", census);
    report.text("stopped", stopped);
    report.column(Some(life.population())).column(Some(census_column(census)));
    let is_settled = matches!(fate, Some(Fate::Settled(_)));
    (report, outcome.status(is_settled))
}

/// The text of the line `settled`, for a pattern that did not settle.
fn why_unsettled(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Growth => "never: it grows for ever".into(),
        Obstacle::Population => {
            format!("unknown: a census is limited to {} live cells", with_commas(limits::SURVEYED_CELLS))
        }
        Obstacle::Distance => {
            "no: ships may meet something after 2^60 generations, where a census ends".into()
        }
        _ => "no; a higher --limit runs further".into(),
    }
}
