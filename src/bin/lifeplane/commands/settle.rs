use anyhow::Result;
use clap::Args;
use lifeplane::analysis::{CensusEntry, Kind};
use serde_json::{Value, json};

use crate::input::Input;
use crate::output::SaveOptions;
use crate::report::{Report, ReportOptions, grouped};
use crate::supervisor::{RunOptions, Stop, Supervisor};
use crate::{Status, values};

/// Run until nothing interacts any more, and count what is left
///
/// A pattern that does not settle within the limit, such as a gun, gives exit status 3.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane settle acorn
  lifeplane settle lidka --json -o ash.rle
  lifeplane settle slow.rle --limit 1e8")]
pub(crate) struct Settle {
    #[command(flatten)]
    input: Input,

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

impl Settle {
    pub(crate) fn run(&self) -> Result<Status> {
        let output = self.save.prepare()?;
        let (mut life, supervisor) = Supervisor::start(self.input.load()?, &self.options, None)?;
        let (settlement, stop) = match life.settle(self.limit) {
            Ok(settlement) => (settlement, None),
            Err(error) => (None, supervisor.explain(error)?),
        };
        drop(supervisor);

        let mut report = Report::default();
        report.key("settled", settlement.is_some());
        match &settlement {
            Some(settlement) => report
                .number("lifespan", &settlement.lifespan)
                .key("generation", crate::report::integer(life.generation())),
            None => report
                .line("settled", if stop.is_some() { "not yet" } else { "no; --limit goes further" })
                .key("lifespan", Value::Null)
                .number("generation", life.generation()),
        };
        report.number("population", life.population()).key("rule", life.rule().to_string());
        let census = settlement.as_ref().map_or(&[][..], |settlement| &settlement.census);
        report.key("census", census.iter().map(as_json).collect::<Vec<_>>());
        let count_width = census.first().map_or(0, |commonest| grouped(commonest.count).len());
        let name_width = census.iter().map(|entry| name(entry).len()).max().unwrap_or(0);
        for (i, entry) in census.iter().enumerate() {
            let (count, name) = (grouped(entry.count), name(entry));
            let text =
                format!("{count:>count_width$} {name:name_width$}  {}{}", entry.apgcode, headings(entry));
            report.line(if i == 0 { "census" } else { "" }, text);
        }
        if let Some(output) = output.as_ref().filter(|_| settlement.is_some()) {
            output.save(&life.to_pattern())?;
        }
        report.text("stopped", stop.map(Stop::name));
        report.print(self.report, output.is_some_and(|output| output.destination.is_stdout()))?;
        Ok(stop.map_or(if settlement.is_some() { Status::Done } else { Status::Limit }, Stop::status))
    }
}

fn name(entry: &CensusEntry) -> String {
    entry.name.map_or_else(|| entry.kind.to_string(), str::to_owned)
}

fn headings(entry: &CensusEntry) -> String {
    let headings =
        entry.motions.iter().filter_map(|(motion, count)| Some(format!("{count} {}", motion.direction()?)));
    match entry.kind {
        Kind::Spaceship => format!("  heading {}", headings.collect::<Vec<_>>().join(", ")),
        _ => String::new(),
    }
}

fn as_json(entry: &CensusEntry) -> Value {
    let ships = entry.motions.iter().filter(|(motion, _)| motion.is_moving());
    let directions =
        ships.map(|(m, count)| json!({"direction": m.direction(), "dx": m.dx, "dy": m.dy, "count": count}));
    json!({
        "apgcode": entry.apgcode,
        "name": entry.name,
        "count": entry.count,
        "kind": entry.kind.to_string(),
        "period": entry.motions.first().map(|(motion, _)| motion.period),
        "population": entry.population,
        "directions": directions.collect::<Vec<_>>(),
    })
}
