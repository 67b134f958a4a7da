//! `lifeplane info`: describes patterns without running them.

use anyhow::Result;
use clap::Args;
use lifeplane::Pattern;

use crate::Status;
use crate::each::EachRun;
use crate::input::InputList;
use crate::report::{CommandReport, ReportOptions};
use crate::supervisor::memory_limited_options;

/// How many lines of a pattern's comments the text shows, which is about a screenful. The JSON has them all.
const SHOWN_COMMENTS: usize = 20;
/// The columns that [`describe`] adds to a row: the population, the width, the height and the rule.
const COLUMNS: usize = 4;

/// Describe patterns without running them
///
/// With --json, each input is described on a line of its own.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane info gosper-gun
  lifeplane info *.rle --json
  lifeplane info --each collection.rle")]
pub(crate) struct InfoCommand {
    #[command(flatten)]
    inputs: InputList,

    /// Describe each pattern in INPUT, which has an RLE text or apgcode on each line, or RLE files in a row.
    /// A row has the index, population, width, height, rule, pattern and name
    #[arg(long)]
    each: bool,

    #[command(flatten)]
    report: ReportOptions,

    /// With --each, use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", requires = "each", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(help_heading = "Engine and limits")]
    threads: Option<u32>,
}

impl InfoCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        if self.each {
            let each = EachRun {
                input: self.inputs.only()?,
                report: self.report,
                options: memory_limited_options().threads(self.threads.unwrap_or(0) as usize),
                time_limit: None,
                columns: COLUMNS,
            };
            return each.run(|pattern, _| Ok((describe(&pattern), Status::Done)));
        }
        self.inputs.for_each(self.report, |input| {
            input.print(&describe(&input.load()?), self.report)?;
            Ok(Status::Done)
        })
    }
}

fn describe(pattern: &Pattern) -> CommandReport {
    let comments = pattern.comments();
    let mut report = CommandReport::of_pattern(pattern);
    report.text("name", pattern.name()).text("author", pattern.author()).key("comments", comments);
    report.lines("comments", comments.iter().take(SHOWN_COMMENTS));
    if comments.len() > SHOWN_COMMENTS {
        report.line("", format_args!("... and {} more lines", comments.len() - SHOWN_COMMENTS));
    }
    let bounds = pattern.bounds().unwrap_or_default();
    report.column(Some(pattern.population())).column(Some(bounds.width)).column(Some(bounds.height));
    report.column(Some(pattern.rule()));
    report
}
