//! Adds lists of objects to a report, for `settle` and `identify`: as tables in the text, and as arrays in
//! the JSON.

use std::borrow::Cow;
use std::fmt::{self, Display};

use lifeplane::analysis::{CensusEntry, Emitter, Kind};
use serde::Serialize;
use serde_json::{Value, json};

use crate::numbers::{json_integer, json_rect, with_commas};
use crate::report::CommandReport;

/// Adds a list of objects, with `key` as both its JSON key and its label.
pub(crate) fn add_census(report: &mut CommandReport, key: &'static str, census: &[CensusEntry]) {
    report.key(key, census.iter().map(entry_as_json).collect::<Vec<_>>());
    report.lines(key, table(census));
}

/// A census as one word for a row, such as `xs4_33:8,xp2_7:4`.
pub(crate) fn census_column(census: &[CensusEntry]) -> impl Display {
    fmt::from_fn(move |f| {
        let separators = std::iter::once("").chain(std::iter::repeat(","));
        separators
            .zip(census)
            .try_for_each(|(before, entry)| write!(f, "{before}{}:{}", entry.apgcode, entry.count))
    })
}

/// Adds the guns, rakes and puffers to the JSON, and to the text too if `in_text`.
pub(crate) fn add_emitters(report: &mut CommandReport, emitters: &[Emitter], in_text: bool) {
    report.key("emitters", emitters.iter().map(emitter_as_json).collect::<Vec<_>>());
    if !in_text {
        return;
    }
    for emitter in emitters {
        let motion = emitter.motion;
        let kind = match emitter.name {
            Some(name) => format!("{name}, a {}", emitter.kind),
            None => emitter.kind.to_string(),
        };
        let velocity = match (motion.speed(), motion.direction()) {
            (Some(speed), Some(direction)) => format!(", {speed} heading {direction}"),
            _ => String::new(),
        };
        let period = with_commas(motion.period);
        let apgcode = emitter.apgcode.as_deref().unwrap_or_default();
        report.line("growing", format_args!("{kind} of period {period}{velocity}  {apgcode}"));
        report.lines("  emits", table(&emitter.emits));
    }
}

/// One aligned row for each kind of object: its count, its name, its apgcode and where its ships are heading.
fn table(census: &[CensusEntry]) -> impl Iterator<Item = String> {
    let count_width = census.first().map_or(0, |commonest| with_commas(commonest.count).len());
    let name_width = census.iter().map(|entry| name_or_kind(entry).len()).max().unwrap_or(0);
    census.iter().map(move |entry| {
        let count = with_commas(entry.count);
        let name = name_or_kind(entry);
        format!("{count:>count_width$} {name:name_width$}  {}{}", entry.apgcode, headings(entry))
    })
}

fn name_or_kind(entry: &CensusEntry) -> Cow<'_, str> {
    entry.name.map_or_else(|| entry.kind.to_string().into(), Cow::from)
}

/// How many ships head in each direction. The text is empty for any other kind of object.
fn headings(entry: &CensusEntry) -> String {
    if entry.kind != Kind::Spaceship {
        return String::new();
    }
    let headings =
        entry.motions.iter().filter_map(|(motion, count)| Some(format!("{count} {}", motion.direction()?)));
    format!("  heading {}", headings.collect::<Vec<_>>().join(", "))
}

#[derive(Serialize)]
struct JsonEntry<'a> {
    apgcode: &'a str,
    name: Option<&'a str>,
    count: u64,
    kind: String,
    period: Option<u64>,
    population: u64,
    directions: Vec<JsonDirection>,
}

#[derive(Serialize)]
struct JsonDirection {
    direction: Option<&'static str>,
    dx: i64,
    dy: i64,
    count: u64,
}

fn entry_as_json(entry: &CensusEntry) -> JsonEntry<'_> {
    let ships = entry.motions.iter().filter(|(motion, _)| motion.is_moving());
    let directions = ships.map(|&(motion, count)| JsonDirection {
        direction: motion.direction(),
        dx: motion.dx,
        dy: motion.dy,
        count,
    });
    JsonEntry {
        apgcode: &entry.apgcode,
        name: entry.name,
        count: entry.count,
        kind: entry.kind.to_string(),
        period: entry.motions.first().map(|(motion, _)| motion.period),
        population: entry.population,
        directions: directions.collect(),
    }
}

fn emitter_as_json(emitter: &Emitter) -> Value {
    let motion = emitter.motion;
    json!({
        "kind": emitter.kind.to_string(),
        "name": emitter.name,
        "apgcode": emitter.apgcode,
        "period": motion.period,
        "dx": motion.dx,
        "dy": motion.dy,
        "speed": motion.speed(),
        "direction": motion.direction(),
        "emits": emitter.emits.iter().map(entry_as_json).collect::<Vec<_>>(),
        "generation": json_integer(&emitter.generation),
        "bounds": json_rect(&emitter.bounds),
    })
}
