//! The `lifeplane` command. It uses only the library's public interface.
//!
//! A subcommand checks its output paths, loads its input, calls the library, and then saves and prints the
//! result. To follow one from end to end, start with `commands/convert.rs`, and then read `commands/run.rs`.
//!
//! | Part | File | Job |
//! |---|---|---|
//! | Arguments | `main.rs` | Parses the command line, and turns an error into a message and an exit status |
//! | | `commands/` | Has one module for each subcommand, with its options and its `run` method |
//! | | `values.rs` | Parses the values of options, such as `2^40`, `48M` or `5m` |
//! | | `input.rs` | Loads INPUT: a file, standard input, a built-in name, an apgcode or RLE text |
//! | Running | `stop.rs` | Keeps the flag that signals raise and the deadline, which the other files poll |
//! | | `supervisor.rs` | Starts a universe under the user's limits, and shows its progress |
//! | | `question.rs` | Runs `settle` or `identify` on one pattern under those limits |
//! | | `each.rs` | Answers for every pattern in a file of many, for `--each` |
//! | | `runner.rs` | Advances the universe for `run`, with its checkpoints and samples |
//! | | `sampling.rs` | Chooses the generations that `--series` and `--plot` sample |
//! | | `backup.rs` | Backs up an old checkpoint before a new run replaces it |
//! | Output | `output.rs` | Checks where a result will go, and writes it there |
//! | | `series_file.rs` | Writes the CSV of `--series` as the run goes |
//! | | `stream.rs` | Writes to pipes and terminals so that a signal can end a blocked write |
//! | | `report.rs` | Prints a command's answer as text or as JSON |
//! | | `census_report.rs` | Adds lists of objects to such an answer |
//! | | `numbers.rs` | Formats numbers of any size |
//! | | `dots.rs` | Draws cells as half blocks or braille |
//!
//! The doc comments on items that derive from `clap` are the text of `--help`.

mod backup;
mod census_report;
mod commands;
mod dots;
mod each;
mod input;
mod numbers;
mod output;
mod question;
mod report;
mod runner;
mod sampling;
mod series_file;
mod stop;
mod stream;
mod supervisor;
mod values;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{CommandFactory, FromArgMatches, Parser};
use lifeplane::ErrorKind;

use commands::Command;
use stream::Stream;

/// A fast, exact engine for Conway's Game of Life.
#[derive(Parser)]
#[command(name = "lifeplane", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use at most this much memory, such as 48M or 2G [default: half of the memory that the process may use]
    #[arg(long, global = true, value_name = "SIZE", value_parser = values::bytes, help_heading = "Engine and limits")]
    memory: Option<usize>,
}

static MEMORY_LIMIT: OnceLock<Option<usize>> = OnceLock::new();

/// The value of `--memory` in bytes, which applies to everything that a subcommand does.
fn memory_limit() -> Option<usize> {
    MEMORY_LIMIT.get().copied().flatten()
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// The work stopped at a limit of time, memory, range or generations.
    Limit = 3,
    /// Shells report a death by SIGINT as 128 + 2.
    Interrupted = 130,
}

impl Status {
    /// The status of two pieces of work together, in which a failure outranks a limit.
    fn worse(self, later: Self) -> Self {
        if self == Self::Failed || later == Self::Done { self } else { later }
    }
}

/// An error for arguments that parse, but make no sense together. It gives exit status 2.
#[derive(Debug)]
struct UsageError(String);

impl UsageError {
    fn stdin_twice() -> Self {
        Self("standard input can be read only once".into())
    }
}

impl std::fmt::Display for UsageError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

/// Builds the parser. Its help lists some built-in patterns, at the top level and in each subcommand that
/// takes an INPUT.
fn cli() -> clap::Command {
    /// How many built-in names the help lists. All of them would fill several screens.
    const SHOWN_NAMES: usize = 23;
    let names = lifeplane::Pattern::names().take(SHOWN_NAMES).collect::<Vec<_>>().join(", ");
    let built_in = format!("Built-in patterns include {names}, and some 400 more.");
    let examples = "Examples:\n  lifeplane run acorn -g 1e12\n  lifeplane settle r-pentomino\n  lifeplane view gosper-gun";
    Cli::command().after_help(format!("{built_in}\n\n{examples}")).mut_subcommands(|command| {
        let takes_input = command.get_arguments().any(|argument| argument.get_id() == "input");
        match command.get_after_help().map(ToString::to_string) {
            Some(examples) if takes_input => command.after_help(format!("{built_in}\n\n{examples}")),
            _ => command,
        }
    })
}

/// Writes a message for the user to standard error. A failure is ignored, as there is nowhere to report it.
fn tell(message: impl std::fmt::Display) {
    let _ = Stream::stderr().and_then(|mut out| out.write_all(format!("lifeplane: {message}\n").as_bytes()));
}

/// The kind of the I/O error behind `error`, whether the command or the library met it.
fn io_kind(error: &anyhow::Error) -> Option<io::ErrorKind> {
    let from_library = || error.downcast_ref::<lifeplane::Error>()?.io_error();
    error.downcast_ref::<io::Error>().or_else(from_library).map(io::Error::kind)
}

/// Whether the reader of a pipe has gone away, as `head` does. That does not count as a failure.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    io_kind(error) == Some(io::ErrorKind::BrokenPipe)
}

/// Prints `error`, unless it is a broken pipe, and returns the exit status that it calls for.
fn report_failure(error: &anyhow::Error) -> Status {
    if is_broken_pipe(error) {
        return Status::Done;
    }
    let (prefix, status) = failure_status(error);
    tell(format_args!("{prefix}{error:#}"));
    status
}

/// The words that go before the message of `error`, and the exit status that it calls for.
fn failure_status(error: &anyhow::Error) -> (&'static str, Status) {
    let kind = error.downcast_ref::<lifeplane::Error>().map(lifeplane::Error::kind);
    // A signal or the time limit shows up as a cancelled run, or as the I/O error of an abandoned write.
    let is_cancelled = kind == Some(ErrorKind::Cancelled);
    let is_stopped = is_cancelled || (io_kind(error).is_some() && stop::must_end());
    let is_timed_out = is_cancelled || io_kind(error) == Some(io::ErrorKind::TimedOut);
    match kind {
        _ if error.is::<UsageError>() => ("", Status::Usage),
        _ if is_stopped && stop::is_interrupted() => ("", Status::Interrupted),
        _ if is_stopped && is_timed_out => ("time limit: ", Status::Limit),
        Some(ErrorKind::OutOfMemory) => ("", Status::Limit),
        _ => ("", Status::Failed),
    }
}

fn main() -> ExitCode {
    let arguments = Cli::from_arg_matches(&cli().get_matches()).unwrap_or_else(|error| error.exit());
    MEMORY_LIMIT.get_or_init(|| arguments.memory);
    let status = arguments.command.run().unwrap_or_else(|error| report_failure(&error));
    ExitCode::from(status as u8)
}
