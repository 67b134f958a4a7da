//! `lifeplane ships`: lists the spaceships that fly free.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use lifeplane::analysis::Motion;
use lifeplane::{Rect, Ship, Universe};
use serde_json::json;

use crate::Status;
use crate::input::Input;
use crate::output::Destination;
use crate::report::ReportOptions;
use crate::supervisor::TimeLimit;

/// List the spaceships that fly free, with their directions, lanes and timings
///
/// A ship keeps its lane and timing as it flies. Ships on one path have the same lane, and their timings
/// differ by the generations between them. Its cells are its RLE, with the top-left corner at x and y.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane transform r-pentomino --advance 1103 | lifeplane ships -
  lifeplane ships gemini.mc.gz --json")]
pub(crate) struct ShipsCommand {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    time_limit: TimeLimit,
}

impl ShipsCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        let ships = Universe::with_options(self.input.load()?, self.time_limit.start()?)?.ships()?;
        let write = if self.report.json { write_json } else { write_table };
        Destination::prepare("-".as_ref())?.write(|out| Ok(write(&ships, out)?))?;
        Ok(Status::Done)
    }
}

fn direction(ship: &Ship) -> &'static str {
    ship.motion.direction().unwrap_or_default()
}

/// Writes the JSON piece by piece, because a tree of JSON values would take many times the memory of the
/// list.
fn write_json(ships: &[Ship], out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#"{{"count":{},"ships":["#, ships.len())?;
    for (i, ship) in ships.iter().enumerate() {
        let Ship { apgcode, name, lane, timing, rle, .. } = ship;
        let Motion { period, dx, dy, .. } = ship.motion;
        let Rect { x, y, .. } = &ship.bounds;
        let comma = if i > 0 { "," } else { "" };
        write!(out, r#"{comma}{{"apgcode":"{apgcode}","name":{},"#, json!(name))?;
        write!(out, r#""direction":"{}","lane":{lane},"timing":{timing},"#, direction(ship))?;
        write!(out, r#""x":{x},"y":{y},"rle":"{rle}","period":{period},"dx":{dx},"dy":{dy}}}"#)?;
    }
    writeln!(out, "]}}")
}

fn write_table(ships: &[Ship], out: &mut dyn Write) -> io::Result<()> {
    let heading = ["apgcode", "direction", "lane", "timing", "x", "y", "rle"].map(String::from);
    let row = |ship: &Ship| {
        let [lane, timing, x, y] =
            [&ship.lane, &ship.timing, &ship.bounds.x, &ship.bounds.y].map(ToString::to_string);
        [ship.apgcode.clone(), direction(ship).into(), lane, timing, x, y, ship.rle.clone()]
    };
    let rows = || std::iter::once(heading.clone()).chain(ships.iter().map(row));
    let widths = rows().fold([0; 7], |widths, row| std::array::from_fn(|i| widths[i].max(row[i].len())));
    for [apgcode, direction, numbers @ .., rle] in rows() {
        write!(out, "{apgcode:0$}  {direction:1$}", widths[0], widths[1])?;
        for (number, width) in numbers.iter().zip(&widths[2..]) {
            write!(out, "  {number:>width$}")?;
        }
        writeln!(out, "  {rle}")?;
    }
    Ok(())
}
