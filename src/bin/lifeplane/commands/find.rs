//! `lifeplane find`: lists the places where one pattern occurs in another.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use lifeplane::{Count, Match, Rect, Surroundings, Universe};

use crate::input::Input;
use crate::numbers::with_commas;
use crate::output::Destination;
use crate::report::ReportOptions;
use crate::supervisor::TimeLimit;
use crate::{Status, UsageError, tell, values};

/// List where a pattern occurs on a board, in any orientation and phase
///
/// A copy that touches any other live cell is a match only with --loose. Each match is given by the top-left
/// corner of its bounding box.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane transform acorn --advance 5206 | lifeplane find glider -
  lifeplane find '2o$2o!' ash.rle --json")]
pub(crate) struct FindCommand {
    /// The pattern to look for, in any form that INPUT takes. Its phases are found under the board's rule
    #[arg(value_hint = ValueHint::FilePath)]
    needle: PathBuf,

    #[command(flatten)]
    input: Input,

    /// Also match where other live cells touch the needle
    #[arg(long)]
    loose: bool,

    /// List at most N matches. The count still includes them all
    #[arg(long, value_name = "N", default_value = "1e6", value_parser = values::number)]
    limit: u64,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    time_limit: TimeLimit,
}

impl FindCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        if self.needle.as_os_str() == "-" && self.input.is_stdin() {
            return Err(UsageError::stdin_twice().into());
        }
        let board = self.input.load()?;
        let needle = Input::with_rule(board.rule().unbounded(), &self.needle);
        let shape = needle.load_beside(&board)?;
        let options = self.time_limit.start()?;
        let surroundings = if self.loose { Surroundings::Loose } else { Surroundings::Isolated };
        let life = Universe::with_options(board, options.clone())?;
        let matches = life.find_with(&shape, surroundings).with_context(|| needle.label())?;
        let listed = matches.list(self.limit, &options)?;
        let count = matches.count();
        let write = if self.report.json { write_json } else { write_table };
        Destination::prepare("-".as_ref())?.write(|out| Ok(write(&count, &listed, out)?))?;
        if count > self.limit {
            tell(format_args!("only {} matches are listed; --limit lists more", with_commas(self.limit)));
        }
        Ok(Status::Done)
    }
}

/// Writes the JSON piece by piece, because a tree of JSON values would take many times the memory of the
/// matches.
fn write_json(count: &Count, listed: &[Match], out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#"{{"count":{count},"matches":["#)?;
    for (i, Match { bounds, phase, orientation, .. }) in listed.iter().enumerate() {
        let comma = if i > 0 { "," } else { "" };
        let Rect { x, y, width, height } = bounds;
        write!(out, r#"{comma}{{"x":{x},"y":{y},"width":{width},"height":{height},"#)?;
        write!(out, r#""phase":{phase},"orientation":"{orientation}"}}"#)?;
    }
    writeln!(out, "]}}")
}

fn write_table(count: &Count, listed: &[Match], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{} {}", with_commas(count), if *count == 1 { "match" } else { "matches" })?;
    let coordinates = listed.iter().flat_map(|found| [&found.bounds.x, &found.bounds.y]);
    let Some(width) = coordinates.map(|coordinate| coordinate.to_string().len()).max() else { return Ok(()) };
    writeln!(out, "{:>width$}  {:>width$}  phase  orientation", "x", "y")?;
    for Match { bounds, phase, orientation, .. } in listed {
        writeln!(out, "{:>width$}  {:>width$}  {phase:>5}  {orientation}", bounds.x, bounds.y)?;
    }
    Ok(())
}
