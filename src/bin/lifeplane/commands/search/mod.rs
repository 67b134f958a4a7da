//! `lifeplane search`: takes a census of many random soups, or merges saved censuses.
//!
//! The library does the search. [`monitor`] follows it while it runs, [`table`] prints the census, and
//! [`exports`] writes it to files.

mod exports;
mod monitor;
mod table;

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use lifeplane::Rule;
use lifeplane::search::{Census, Checkpoint, Search, Soups, Symmetry};

use crate::output::printable;
use crate::report::ReportOptions;
use crate::supervisor::StopReason;
use crate::{Status, UsageError, stop, tell, values};
use exports::ExportOptions;
use monitor::{Monitor, Throughput};

/// Run random soups and count what they leave
///
/// The soups are Catagolue's, and each is counted exactly as `settle` counts it. Without --soups the
/// search runs until it is stopped, and then reports on the soups that it has finished. Nothing is uploaded.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane search --soups 1e6 --html report.html
  lifeplane search --rule B36/S23 --symmetry D2_+1 --time-limit 10m
  lifeplane search --rule B36/S23 --max-generations 30000 --max-population 5000
  lifeplane search --checkpoint search.json     (stop it with Ctrl-C, and run it again to resume)
  lifeplane search --root k_abc --first 1e9 --soups 1e9 -o second.json
  lifeplane search --merge first.json second.json --csv all.csv")]
pub(crate) struct SearchCommand {
    /// The text that every seed begins with, so that soup 7 has the seed R7 [default: random]
    #[arg(long, value_name = "R", allow_hyphen_values = true)]
    root: Option<String>,

    /// How many soups to run [default: until stopped]
    #[arg(long, value_name = "N", value_parser = values::number)]
    soups: Option<u64>,

    /// The number of the first soup [default: 0]
    #[arg(long, value_name = "K", value_parser = values::number)]
    first: Option<u64>,

    /// The symmetry of the soups. A leading i, as in iC1, inflates each cell to 2 x 2 [default: C1]
    #[arg(long, value_name = "S", value_parser = values::SymmetryParser)]
    symmetry: Option<Symmetry>,

    /// The rule [default: B3/S23]
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    /// Give a soup up as unfinished after this many generations [default: 1e6]
    #[arg(long, value_name = "N", value_parser = limit)]
    max_generations: Option<u64>,

    /// Give a soup up as unfinished once it has more than this many cells [default: 150000]
    #[arg(long, value_name = "N", value_parser = limit)]
    max_population: Option<u64>,

    /// Merge searches that were saved by -o, --json or --checkpoint, instead of running one
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath,
        conflicts_with_all = ["root", "soups", "first", "symmetry", "rule", "max_generations", "max_population",
            "checkpoint", "time_limit"])]
    merge: Vec<PathBuf>,

    /// Do not announce finds or show progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    exports: ExportOptions,

    /// Save the search here at each interval and at the end. If the file exists, resume it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Long searches")]
    checkpoint: Option<PathBuf>,

    /// The interval between checkpoints, such as 0.2s, 5m or 1h
    #[arg(long, value_name = "TIME", default_value = "1m", requires = "checkpoint",
        value_parser = values::duration, help_heading = "Long searches")]
    checkpoint_every: Duration,

    /// Stop after this long, such as 30s, 5m or 1h, with exit status 3
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Long searches")]
    time_limit: Option<Duration>,

    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Long searches")]
    threads: Option<u32>,
}

/// What a search leaves, however it ended.
struct SearchOutcome {
    census: Census,
    /// This is `None` after a merge, which runs no soups.
    throughput: Option<Throughput>,
    /// Why the search stopped early, if it did, or else the failure of the search or of its last checkpoint.
    ending: Result<Option<StopReason>>,
}

impl SearchCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        let exports = self.exports.prepare(self.checkpoint.as_deref(), &self.merge)?;
        if exports.takes_stdout() && self.report.json {
            return Err(UsageError("--json and a file named - cannot share standard output".into()).into());
        }
        let SearchOutcome { census, throughput, ending } = if self.merge.is_empty() {
            self.search()?
        } else {
            SearchOutcome { census: self.merged()?, throughput: None, ending: Ok(None) }
        };

        if census.soups().are_mirror_images() {
            tell(
                "warning: this search began in release 1.1, so its soups are the mirror images of Catagolue's",
            );
        }

        // Whatever has failed, everything else is still written: a search may have run for days.
        let exported = exports.write(&census);
        let stop = ending.as_ref().ok().copied().flatten();
        let printed = if self.report.json {
            print_json(&census, throughput, stop)
        } else {
            table::print(&census, throughput, stop, exports.takes_stdout())
        };
        exported.and(ending).and(printed)?;
        Ok(stop.map_or(Status::Done, StopReason::status))
    }

    fn merged(&self) -> Result<Census> {
        let mut census = Census::load(&self.merge[0])?;
        for path in &self.merge[1..] {
            census.merge(&Census::load(path)?).with_context(|| printable(path))?;
        }
        Ok(census)
    }

    /// Runs the search. This returns an error only before the search starts, so that no census is ever lost.
    fn search(&self) -> Result<SearchOutcome> {
        let checkpoint = self.checkpoint.as_ref().map(Checkpoint::open).transpose()?;
        let mut checkpoint = checkpoint.map(|checkpoint| checkpoint.every(self.checkpoint_every));
        let mut census = self.starting_census(checkpoint.as_ref())?;
        let numbers = self.soup_numbers(&census)?;
        // These dry runs refuse an impossible soup or haul before the search starts.
        census.soups().pattern(numbers.start)?;
        if self.exports.wants_haul() {
            Census::new(census.soups().clone()).write_haul(io::sink()).context("--haul")?;
        }
        stop::catch_signals()?;
        let threads = self.threads.unwrap_or(0) as usize;
        let mut search = Search::new().threads(threads).cancel_token(stop::cancel_token());
        if let Some(bytes) = crate::memory_limit() {
            search = search.memory(bytes);
        }
        if let Some(deadline) = stop::start_clock(self.time_limit) {
            search = search.deadline(deadline);
        }
        let monitor = Monitor::start(self, &census, &numbers);
        let outcome = search.run_saving(&mut census, numbers, checkpoint.as_mut(), |event, census| {
            monitor.observe(event, census)
        });
        let throughput = Some(monitor.finish(&census));
        let ending = outcome.map(|()| None).or_else(|error| match StopReason::of(&error) {
            None | Some(StopReason::Range) => Err(error.into()),
            Some(stop @ StopReason::Memory) => {
                tell(format_args!("{}: {error}", stop.name()));
                Ok(Some(stop))
            }
            stop => Ok(stop),
        });
        Ok(SearchOutcome { census, throughput, ending })
    }

    /// The census to continue: the checkpoint's if it has one, and otherwise an empty one. An option that is
    /// not given defaults to the checkpoint's value, and one that is given must agree with it.
    fn starting_census(&self, checkpoint: Option<&Checkpoint>) -> Result<Census> {
        let saved = checkpoint.and_then(Checkpoint::saved);
        let defaults = saved.map_or_else(Soups::random, |saved| saved.soups().clone());
        let rule = self.rule.as_deref().map(str::parse::<Rule>).transpose().context("--rule")?;
        let soups = Soups::new(self.root.as_deref().unwrap_or(defaults.root()))?
            .with_symmetry(self.symmetry.unwrap_or(defaults.symmetry()))
            .with_rule(rule.unwrap_or(defaults.rule()))
            .with_max_generations(self.max_generations.unwrap_or(defaults.max_generations()))
            .with_max_population(self.max_population.unwrap_or(defaults.max_population()));
        let mut census = Census::new(soups);
        if let Some(checkpoint) = checkpoint {
            checkpoint.resume(&mut census).context("cannot resume")?;
        }
        Ok(census)
    }

    /// The numbers of the soups to search, from `--first` and `--soups`.
    fn soup_numbers(&self, census: &Census) -> Result<Range<u64>, UsageError> {
        let first = self.first.unwrap_or(census.first_soup());
        let end = self.soups.map_or(Some(u64::MAX), |soups| first.checked_add(soups));
        let includes_soup_0 = first == 0 || census.ranges().first().is_some_and(|range| range.start == 0);
        if self.exports.wants_haul() && !includes_soup_0 {
            return Err(UsageError(
                "a haul starts at soup 0: save this search with -o, and --merge it later".into(),
            ));
        }
        let end = end.ok_or_else(|| UsageError("--first plus --soups must be below 2^64".into()))?;
        Ok(first..end)
    }
}

/// Parses a limit on a soup. It refuses 0, which might be meant as no limit but would leave nothing to count.
fn limit(text: &str) -> Result<u64, String> {
    values::interval(text).and_then(|_| values::number(text))
}

fn print_json(census: &Census, throughput: Option<Throughput>, stop: Option<StopReason>) -> Result<()> {
    let mut json: serde_json::Value = census.to_json().parse()?;
    for (i, entry) in census.objects().iter().enumerate() {
        json["census"][i]["speed"] = entry.speed().into();
    }
    json["seconds"] = throughput.map(|throughput| throughput.seconds).into();
    json["soups_per_second"] = throughput.map(Throughput::soups_per_second).into();
    json["max_generations"] = census.soups().max_generations().into();
    json["max_population"] = census.soups().max_population().into();
    json["stopped"] = stop.map(StopReason::name).into();
    let mut out = io::stdout().lock();
    out.write_all(format!("{json}\n").as_bytes()).and_then(|()| out.flush()).context("standard output")
}
