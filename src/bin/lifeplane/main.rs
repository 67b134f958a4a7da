//! The `lifeplane` command. It uses only the library's public interface.

mod commands;
mod dots;
mod input;
mod output;
mod report;
mod runner;
mod series_file;
mod supervisor;
mod values;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use lifeplane::ErrorKind;

use commands::Command;

/// A fast, exact engine for Conway's Game of Life.
#[derive(Parser)]
#[command(name = "lifeplane", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Limit = 3,
    Interrupted = 130,
}

/// Arguments that parse, but make no sense together.
#[derive(Debug)]
struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn cli() -> clap::Command {
    let names = lifeplane::Pattern::names().collect::<Vec<_>>().join(", ");
    let built_in = format!("Built-in patterns: {names}.");
    let examples = "Examples:\n  lifeplane run acorn -g 1e12\n  lifeplane settle r-pentomino\n  lifeplane view gosper-gun";
    Cli::command().after_help(format!("{built_in}\n\n{examples}")).mut_subcommands(|command| {
        let takes_input = command.get_arguments().any(|argument| argument.get_id() == "input");
        match command.get_after_help().filter(|_| takes_input).map(ToString::to_string) {
            Some(examples) => command.after_help(format!("{built_in}\n\n{examples}")),
            None => command,
        }
    })
}

/// Writes a line to standard error. There is nobody to tell if that fails.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "lifeplane: {message}");
}

fn report_failure(error: &anyhow::Error) -> Status {
    let cause = error.downcast_ref::<lifeplane::Error>();
    let io_cause = error.downcast_ref::<io::Error>().or(cause.and_then(lifeplane::Error::io_error));
    if io_cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return Status::Done;
    }
    let is_late =
        cause.is_some_and(|cause| cause.kind() == ErrorKind::Cancelled) && !supervisor::is_interrupted();
    tell(format_args!("{}{error:#}", if is_late { "time limit: " } else { "" }));
    match cause.map(lifeplane::Error::kind) {
        _ if error.is::<Usage>() => Status::Usage,
        Some(ErrorKind::Cancelled | ErrorKind::Io) if supervisor::is_interrupted() => Status::Interrupted,
        Some(ErrorKind::Cancelled | ErrorKind::OutOfMemory) => Status::Limit,
        _ => Status::Failed,
    }
}

fn main() -> ExitCode {
    let arguments = Cli::from_arg_matches(&cli().get_matches()).unwrap_or_else(|error| error.exit());
    ExitCode::from(arguments.command.run().unwrap_or_else(|error| report_failure(&error)) as u8)
}
