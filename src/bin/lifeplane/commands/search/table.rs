//! Prints a census as text: a table of its objects, and a summary.

use std::io::{self, Write};

use anyhow::{Context, Result};
use lifeplane::search::{Census, Entry};

use super::monitor::Throughput;
use crate::numbers::with_commas;
use crate::report::{CommandReport, ReportOptions};
use crate::supervisor::StopReason;

/// How many seeds of unfinished soups the summary shows, which is about a line of them. The files hold more.
const SHOWN_UNFINISHED: usize = 5;
/// An object that is rarer than this is shown as "1 in N", where a percentage would be mostly zeros.
const MIN_SHARE_AS_PERCENTAGE: f64 = 0.001;
/// Seeds are padded to at most this width, because `format!` panics at a vast one. No sensible root comes
/// near it.
const MAX_SEED_WIDTH: usize = 100;

/// Prints the table and then the summary, so that a long table does not scroll the summary out of sight.
pub(super) fn print(
    census: &Census,
    throughput: Option<Throughput>,
    stop: Option<StopReason>,
    stdout_is_taken: bool,
) -> Result<()> {
    let table = table(census);
    if stdout_is_taken {
        io::stderr().write_all(table.as_bytes())?;
    } else {
        io::stdout().write_all(table.as_bytes()).context("standard output")?;
    }
    let mut summary = summary(census);
    if let Some(throughput) = throughput {
        summary.line("time", format!("{:.2} s, {} soups/s", throughput.seconds, throughput.rounded()));
    }
    summary.text("stopped", stop.map(StopReason::name)).print(ReportOptions { json: false }, stdout_is_taken)
}

fn table(census: &Census) -> String {
    let objects = census.object_count() as f64;
    let row = |entry: Entry| {
        let frequency = match entry.count as f64 / objects {
            share if share >= MIN_SHARE_AS_PERCENTAGE => format!("{:.3}%", 100.0 * share),
            share => format!("1 in {}", with_commas(share.recip().round())),
        };
        let name = entry.name.unwrap_or_default();
        let seed = census.soups().seed(entry.samples[0]);
        [
            with_commas(entry.count),
            frequency,
            name.into(),
            entry.speed().unwrap_or_default(),
            seed,
            entry.apgcode.into(),
        ]
    };
    let heading = ["count", "frequency", "name", "speed", "sample seed", "apgcode"].map(String::from);
    let rows: Vec<[String; 6]> = [heading].into_iter().chain(census.objects().into_iter().map(row)).collect();
    if rows.len() == 1 {
        return String::new();
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [count_width, frequency_width, name_width, speed_width, seed_width] = [0, 1, 2, 3, 4].map(width);
    let seed_width = seed_width.min(MAX_SEED_WIDTH);
    let line = |[count, frequency, name, speed, seed, apgcode]: &[String; 6]| {
        let numbers = format!("{count:>count_width$}  {frequency:>frequency_width$}");
        format!("{numbers}  {name:name_width$}  {speed:speed_width$}  {seed:seed_width$}  {apgcode}\n")
    };
    rows.iter().map(line).collect::<String>() + "\n"
}

fn summary(census: &Census) -> CommandReport {
    let soups = census.soups();
    let mut report = CommandReport::default();
    report.line("root", soups.root()).line("rule", soups.rule()).line("symmetry", soups.symmetry());
    if !soups.has_default_limits() {
        let generations = with_commas(soups.max_generations());
        let cells = with_commas(soups.max_population());
        report.line("limits", format!("{generations} generations and {cells} cells for each soup"));
    }

    let ranges: Vec<String> =
        census.ranges().iter().map(|range| format!("{} to {}", range.start, range.end - 1)).collect();
    let numbered =
        if ranges.is_empty() { String::new() } else { format!(", numbered {}", ranges.join(", ")) };
    report.line("soups", format!("{}{numbered}", with_commas(census.soup_count())));

    let objects = with_commas(census.object_count());
    let kinds = with_commas(census.objects().len());
    report.line("objects", format!("{objects} of {kinds} kinds"));

    if let Some(record) = census.longest_lived() {
        let lifespan = with_commas(record.lifespan);
        report.line("longest life", format!("{lifespan} generations, in {}", soups.seed(record.soup)));
    }
    let unfinished = census.unfinished_count();
    if unfinished > 0 {
        let seeds: Vec<String> =
            census.unfinished().iter().take(SHOWN_UNFINISHED).map(|&soup| soups.seed(soup)).collect();
        let more = if unfinished > SHOWN_UNFINISHED as u64 { ", ..." } else { "" };
        report.line("unfinished", format!("{}: {}{more}", with_commas(unfinished), seeds.join(", ")));
    }
    report
}
