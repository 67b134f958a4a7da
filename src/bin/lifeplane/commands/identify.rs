//! `lifeplane identify`: says what kind of object each pattern is, with its period, apgcode and figures.

use anyhow::Result;
use clap::Args;
use lifeplane::Pattern;
use lifeplane::analysis::{Figures, Identity, Kind, RuleRange};
use serde_json::json;

use crate::census_report::{add_census, add_emitters};
use crate::each::EachRun;
use crate::input::InputList;
use crate::numbers::{json_integer, with_commas};
use crate::question::Limits;
use crate::report::{CommandReport, ReportOptions};
use crate::supervisor::{RunOptions, StopReason};
use crate::{Status, values};

/// The library searches no further than this many generations, so a longer period cannot be tested.
const MAX_GENERATIONS: u64 = 1 << 60;
/// The columns that an answer adds to a row: the kind, the period, the speed, the apgcode and the object's name.
const COLUMNS: usize = 5;

/// Say whether a pattern dies, or is a still life, an oscillator, a spaceship, a gun, a rake or a puffer
///
/// If the search ends without an answer, the kind is unknown and the exit status is 3. With --json, each
/// input is answered on a line of its own.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane identify lwss
  lifeplane identify gosper-gun
  lifeplane identify *.rle --json
  lifeplane identify --each objects.txt | grep spaceship
  lifeplane identify big-oscillator.rle --limit 1e6
  lifeplane identify demonoid.mc.gz --period 2^21")]
pub(crate) struct IdentifyCommand {
    #[command(flatten)]
    inputs: InputList,

    /// Answer for each pattern in INPUT, which has an RLE text or apgcode on each line, or RLE files in a row.
    /// A row has the index, kind, period, speed, apgcode, object, pattern and name
    #[arg(long, conflicts_with = "verbose")]
    each: bool,

    #[command(flatten)]
    search: PeriodSearch,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    options: RunOptions,
}

#[derive(Args, Clone, Copy)]
struct PeriodSearch {
    /// Search this many generations [default: 100000 one at a time, then larger steps for up to 20 seconds]
    #[arg(long, value_name = "N", value_parser = values::number)]
    limit: Option<u64>,

    /// Test only this period and its divisors, which is far faster than a search
    #[arg(long, value_name = "N", value_parser = parse_period, conflicts_with = "limit")]
    period: Option<u64>,
}

fn parse_period(text: &str) -> Result<u64, String> {
    let period = values::number(text)?;
    if (1..=MAX_GENERATIONS).contains(&period) {
        Ok(period)
    } else {
        Err("a period must be from 1 to 2^60".into())
    }
}

impl IdentifyCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        let search = self.search;
        if self.each {
            let each = EachRun::new(self.inputs.only()?, self.report, &self.options, COLUMNS);
            return each.run(move |pattern, limits| search.answer(&pattern, limits));
        }
        self.inputs.for_each(self.report, |input| {
            let (report, status) = search.answer(&input.load()?, &Limits::Alone(&self.options))?;
            input.print(&report, self.report)?;
            Ok(status)
        })
    }
}

impl PeriodSearch {
    fn answer(&self, pattern: &Pattern, limits: &Limits) -> Result<(CommandReport, Status)> {
        let outcome = limits.ask(pattern.clone(), |life| match self.period {
            Some(period) => life.identify_period(period),
            None => life.identify(self.limit),
        })?;
        let found = outcome.answer.as_ref();
        let mut report = self.describe(pattern, found);
        report.text("stopped", outcome.stop.map(StopReason::name));
        Ok((report, outcome.status(found.is_some_and(|found| found.kind != Kind::Unknown))))
    }

    /// Builds the report, which has the same JSON keys whatever the outcome. `found` is `None` if the search
    /// was stopped.
    fn describe(&self, pattern: &Pattern, found: Option<&Identity>) -> CommandReport {
        let mut report = CommandReport::default();
        let kind = found.map_or(Kind::Unknown, |found| found.kind);
        let name = found.and_then(|found| found.name);
        let apgcode = found.and_then(|found| found.apgcode.as_ref());
        report.picture(pattern).text("kind", Some(kind)).text("name", name).column(Some(kind));
        add_motion(&mut report, found);
        report.text("apgcode", apgcode).column(apgcode).column(name);
        report
            .key("generation", found.map(|found| json_integer(&found.generation)))
            .key("rule", pattern.rule().to_string());
        add_census(&mut report, "emits", found.map_or(&[], |found| &found.emits));
        let emitters = found.map_or(&[][..], |found| &found.emitters);
        // The lines above already describe a lone emitter.
        add_emitters(&mut report, emitters, emitters.len() > 1);
        add_figures(&mut report, kind, found.and_then(|found| found.figures.as_ref()));
        add_rule_range(&mut report, found.and_then(|found| found.rule_range));
        report.text("growth", found.and_then(|found| found.trend));
        report.key("settles", found.is_some_and(|found| found.settles));
        if let Some(found) = found {
            self.add_generation(&mut report, found, pattern);
        }
        report
    }

    /// Adds the line of text that says from which generation the answer holds, or how far the search went.
    fn add_generation(&self, report: &mut CommandReport, found: &Identity, pattern: &Pattern) {
        let generation = with_commas(&found.generation);
        match (found.kind, self.period) {
            _ if found.settles => report.line(
                "settles",
                "into objects that move apart; `lifeplane settle` says when, and counts them",
            ),
            (Kind::Unknown, Some(period)) => report
                .line("tested", format_args!("it does not repeat after {} generations", with_commas(period))),
            (Kind::Unknown, None) if found.generation >= pattern.generation() + MAX_GENERATIONS => {
                report.line("searched", format_args!("to generation {generation}; no search goes further"))
            }
            (Kind::Unknown, None) => report.line(
                "searched",
                format_args!("to generation {generation}; a higher --limit searches further"),
            ),
            (Kind::Dies, _) => report.line("at", format_args!("generation {generation}")),
            _ if found.generation == pattern.generation() => report,
            _ => report.line("from", format_args!("generation {generation}")),
        };
    }
}

fn add_motion(report: &mut CommandReport, found: Option<&Identity>) {
    let motion = found.and_then(|found| found.motion);
    let period = motion.map(|motion| motion.period);
    let speed = motion.and_then(|motion| motion.speed());
    report.key("period", period).column(period).column(speed.as_ref());
    report.key("dx", motion.map(|motion| motion.dx));
    report.key("dy", motion.map(|motion| motion.dy));
    if let Some(found) = found
        && let Some(motion) = motion
    {
        if found.kind != Kind::StillLife {
            report.line("period", with_commas(motion.period));
        }
        if motion.is_moving() {
            report.line("moves", format_args!("({}, {}) each period", motion.dx, motion.dy));
        }
    }
    report.text("speed", speed);
    report.text("direction", motion.and_then(|motion| motion.direction()));
}

/// Adds the statistics over one period. The text leaves out those that say nothing of a still life.
fn add_figures(report: &mut CommandReport, kind: Kind, figures: Option<&Figures>) {
    report
        .key("least_population", figures.map(|figures| figures.least_population))
        .key("greatest_population", figures.map(|figures| figures.greatest_population))
        .key("bounding_box", figures.map(|figures| json!({"width": figures.width, "height": figures.height})))
        .key("heat", figures.map(Figures::heat))
        .key("volatility", figures.and_then(Figures::volatility))
        .key("mod", figures.map(|figures| figures.modulus));
    if let Some(figures) = figures {
        match [figures.least_population, figures.greatest_population].map(with_commas) {
            [least, greatest] if least == greatest => report.line("cells", least),
            [least, greatest] => report.line("cells", format_args!("{least} to {greatest}")),
        };
        report.line("box", format_args!("{} x {}", figures.width, figures.height));
    }
    if kind != Kind::StillLife
        && let Some(figures) = figures
    {
        report.line("heat", (figures.heat() * 100.0).round() / 100.0);
        if let Some(volatility) = figures.volatility() {
            report.line("volatility", format_args!("{volatility:.2}"));
        }
        report.line("mod", with_commas(figures.modulus));
    }
    report.text("symmetry", figures.map(|figures| &figures.symmetry));
}

fn add_rule_range(report: &mut CommandReport, rules: Option<RuleRange>) {
    let (min, max) = rules.map(|rules| (rules.min.to_string(), rules.max.to_string())).unzip();
    report.key("min_rule", &min).key("max_rule", &max);
    if let Some((min, max)) = min.zip(max) {
        report.line("rules", format_args!("{min} to {max}"));
    }
}
