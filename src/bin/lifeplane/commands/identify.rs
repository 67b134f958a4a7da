use anyhow::Result;
use clap::Args;
use lifeplane::analysis::Kind;

use crate::input::Input;
use crate::report::{Report, ReportOptions, grouped, integer};
use crate::supervisor::{RunOptions, Stop, Supervisor};
use crate::{Status, values};

/// Say what a pattern is: a still life, an oscillator or a spaceship, or that it dies
///
/// If it does not repeat within the limit, it is unknown, and the exit status is 3.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane identify lwss
  lifeplane identify xp15_4r4z4r4 --json
  lifeplane identify big-oscillator.rle --limit 1e6")]
pub(crate) struct Identify {
    #[command(flatten)]
    input: Input,

    /// Search this many generations [default: 100000, or fewer for a large pattern]
    #[arg(long, value_name = "N", value_parser = values::number)]
    limit: Option<u64>,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    options: RunOptions,
}

impl Identify {
    pub(crate) fn run(&self) -> Result<Status> {
        let pattern = self.input.load()?;
        let (life, supervisor) = Supervisor::start(pattern.clone(), &self.options, None)?;
        let (found, stop) = match life.identify(self.limit) {
            Ok(found) => (Some(found), None),
            Err(error) => (None, supervisor.explain(error)?),
        };
        drop(supervisor);

        let (found, mut report) = (found.as_ref(), Report::default());
        let (kind, motion) =
            (found.map_or(Kind::Unknown, |found| found.kind), found.and_then(|found| found.motion));
        report.picture(&pattern).text("kind", Some(kind)).text("name", found.and_then(|found| found.name));
        report
            .key("period", motion.map(|m| m.period))
            .key("dx", motion.map(|m| m.dx))
            .key("dy", motion.map(|m| m.dy));
        if let Some(motion) = motion.filter(|_| kind != Kind::StillLife) {
            report.line("period", grouped(motion.period));
        }
        if let Some(motion) = motion.filter(|motion| motion.is_moving()) {
            report.line("moves", format_args!("({}, {}) each period", motion.dx, motion.dy));
        }
        report
            .text("speed", motion.and_then(|m| m.speed()))
            .text("direction", motion.and_then(|m| m.direction()));
        report.text("apgcode", found.and_then(|found| found.apgcode.as_ref()));
        report
            .key("generation", found.map(|found| integer(&found.generation)))
            .key("rule", pattern.rule().to_string());
        match found.map(|found| (found.generation == pattern.generation(), grouped(&found.generation))) {
            Some((_, last)) if kind == Kind::Unknown => {
                report.line("searched", format_args!("to generation {last}; --limit goes further"))
            }
            Some((_, end)) if kind == Kind::Dies => report.line("at", format_args!("generation {end}")),
            Some((false, first)) => report.line("from", format_args!("generation {first}")),
            _ => &mut report,
        };
        report.text("stopped", stop.map(Stop::name)).print(self.report, false)?;
        Ok(stop.map_or(if kind == Kind::Unknown { Status::Limit } else { Status::Done }, Stop::status))
    }
}
