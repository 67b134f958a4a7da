//! `--each`: answers for every pattern in a file of many, one line each, in order.
//!
//! The library's threads split the input, and then parse, answer and format each pattern. This thread only
//! prints the lines. It writes many at a time, but whenever it has to wait it writes those that it has.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lifeplane::analysis::map_each;
use lifeplane::format::PatternText;
use lifeplane::{Options, Pattern};

use crate::input::Input;
use crate::numbers::{abbreviated, with_commas};
use crate::output::printable;
use crate::question::Limits;
use crate::report::{CommandReport, ReportOptions};
use crate::stream::Stream;
use crate::supervisor::{PROGRESS_BAR_DELAY, REDRAW_INTERVAL, RunOptions, memory_limited_options};
use crate::{Status, failure_status, stop, tell};

/// The size of the output buffer, which is that of a pipe on Linux.
const BUFFER_BYTES: usize = 1 << 16;
/// A row shows a pattern's text up to this length, and otherwise its line. The value is a judgement: it holds
/// any soup or collision, and keeps a row within what a pipe takes in one write.
const SHOWN_BYTES: usize = 2000;
/// Only this many warnings are printed, about a screenful, as a file may have the same fault on every line.
const SHOWN_WARNINGS: usize = 20;

/// The settings of a command with `--each`.
pub(crate) struct EachRun {
    pub(crate) input: Input,
    pub(crate) report: ReportOptions,
    /// The engine, threads and memory of all the work.
    pub(crate) options: Options,
    /// The time that each pattern gets.
    pub(crate) time_limit: Option<Duration>,
    /// How many columns the command adds to a row.
    pub(crate) columns: usize,
}

/// All that is printed for one pattern.
struct Line {
    text: String,
    status: Status,
    warnings: Vec<String>,
    error: Option<String>,
}

impl EachRun {
    /// The settings of a command that runs its patterns.
    pub(crate) fn new(input: Input, report: ReportOptions, run: &RunOptions, columns: usize) -> Self {
        let options = run.engine.apply(memory_limited_options());
        Self { input, report, options, time_limit: run.time_limit.time_limit, columns }
    }

    /// Prints what `answer` says of each pattern, and returns the worst status.
    pub(crate) fn run(
        self,
        answer: impl Fn(Pattern, &Limits) -> Result<(CommandReport, Status)> + Send + Sync + 'static,
    ) -> Result<Status> {
        let label = self.input.label();
        let (stream, length) =
            open(&self.input).with_context(|| format!("{label} (--each takes a file, or -)"))?;
        let mut progress = Progress::new(length);
        let mut texts =
            self.input.reader()?.split(progress.bytes.wrap_read(stream)).context(label.clone())?;
        let found = progress.found.clone();
        let mut indices = 0..;
        let numbered = std::iter::from_fn(move || {
            let text = texts.next()?;
            let index = indices.next()?;
            found.store(index + 1 + texts.size_hint().0 as u64, Ordering::Relaxed);
            Some((index, text))
        });

        stop::catch_signals()?;
        let options = self.options.clone().cancel_token(stop::cancel_token());
        let mut lines = map_each(numbered, options, move |(index, text), memory| {
            let limits = Limits::Shared { memory, time_limit: self.time_limit };
            Ok(self.line(index, &text?, |pattern| answer(pattern, &limits)))
        })?;

        let mut printer = Printer::new(&label, &progress.bar)?;
        let mut worst = Status::Done;
        let mut answered = 0;
        let ending = loop {
            progress.update(answered);
            if !lines.wait(Duration::ZERO) {
                printer.flush()?;
                if !lines.wait(REDRAW_INTERVAL) {
                    continue;
                }
            }
            match lines.next() {
                None => break Ok(worst),
                Some(Ok(line)) if line.status != Status::Interrupted => {
                    printer.print(answered, &line)?;
                    worst = worst.worse(line.status);
                    answered += 1;
                }
                Some(Err(error)) if !stop::is_interrupted() => break Err(error),
                Some(_) => break Ok(Status::Interrupted),
            }
        };
        printer.flush()?;
        drop(progress);
        if matches!(ending, Ok(Status::Interrupted)) {
            tell(format_args!("interrupted: stopped before pattern {}", with_commas(answered)));
        }
        ending.context(label)
    }

    fn line(
        &self,
        index: u64,
        text: &PatternText,
        answer: impl FnOnce(Pattern) -> Result<(CommandReport, Status)>,
    ) -> Line {
        let pattern = text.parse().and_then(|pattern| self.input.adjust(pattern));
        let name = pattern.as_ref().ok().and_then(Pattern::name).map(str::to_owned);
        let warnings = pattern.as_ref().map_or(Vec::new(), |pattern| pattern.warnings().to_vec());
        let (report, status, error) = match pattern.map_err(Into::into).and_then(answer) {
            Ok((report, status)) => (report, status, None),
            Err(error) => {
                let message = format!("{error:#}");
                let mut report = CommandReport::default();
                report.key("error", &message).column(Some("error"));
                for _ in 1..self.columns {
                    report.column(None::<&str>);
                }
                (report, failure_status(&error).1, Some(message))
            }
        };
        let text = if self.report.json {
            // The index goes first, in place of the object's opening brace.
            report.to_json().replacen('{', &format!("{{\"index\":{index},"), 1)
        } else {
            let name = printable(name.as_deref().unwrap_or("-").as_ref());
            format!("{index}{}\t{}\t{name}\n", report.row(), on_one_line(text))
        };
        Line { text, status, warnings, error }
    }
}

/// Opens the input, and returns its length too if it is an ordinary file.
fn open(input: &Input) -> io::Result<(Box<dyn Read + Send>, Option<u64>)> {
    if input.is_stdin() {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(input.path())?;
    let metadata = file.metadata()?;
    Ok((Box::new(file), metadata.is_file().then_some(metadata.len())))
}

/// A pattern's text as one field of a row, which can be given to another command.
fn on_one_line(text: &PatternText) -> String {
    if text.body().len() > SHOWN_BYTES {
        return format!("line {}", text.line());
    }
    let lines = text.body().lines().filter(|line| !line.starts_with('#'));
    printable(lines.collect::<Vec<_>>().join(" ").replace('\t', " ").as_ref())
}

/// Prints lines and messages in order, without mixing them with the progress bar.
struct Printer<'a> {
    out: Stream,
    is_terminal: bool,
    /// Whole lines that have not been written yet.
    buffer: String,
    label: &'a str,
    bar: ProgressBar,
    warnings: usize,
}

impl<'a> Printer<'a> {
    fn new(label: &'a str, bar: &ProgressBar) -> Result<Self> {
        let out = Stream::stdout().context("standard output")?;
        let is_terminal = io::stdout().is_terminal();
        Ok(Self { out, is_terminal, buffer: String::new(), label, bar: bar.clone(), warnings: 0 })
    }

    fn print(&mut self, index: u64, line: &Line) -> Result<()> {
        let label = self.label;
        for warning in &line.warnings {
            self.warnings += 1;
            if self.warnings <= SHOWN_WARNINGS {
                self.tell(format_args!("warning: {label}: pattern {index}: {warning}"))?;
            } else if self.warnings == SHOWN_WARNINGS + 1 {
                self.tell(format_args!("warning: {label}: further warnings are not shown"))?;
            }
        }
        if let Some(error) = &line.error {
            self.tell(format_args!("{label}: pattern {index}: {error}"))?;
        }
        self.buffer.push_str(&line.text);
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn tell(&mut self, message: std::fmt::Arguments) -> Result<()> {
        self.flush()?;
        self.bar.suspend(|| tell(message));
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        if !self.buffer.is_empty() {
            let mut write = || self.out.write_all(self.buffer.as_bytes());
            let written = if self.is_terminal { self.bar.suspend(write) } else { write() };
            written.context("standard output")?;
            self.buffer.clear();
        }
        Ok(())
    }
}

/// The progress bar. A file's number of patterns is estimated from those in the bytes that have been read.
struct Progress {
    bar: ProgressBar,
    /// Counts the bytes that have been read, and is never drawn.
    bytes: ProgressBar,
    /// The input's length in bytes, if that is known.
    length: Option<u64>,
    /// How many patterns those bytes have given.
    found: Arc<AtomicU64>,
    started: Instant,
    next_redraw: Duration,
}

impl Progress {
    fn new(length: Option<u64>) -> Self {
        let template =
            if length.is_some() { "{bar:20} {percent:>3}%  {wide_msg}" } else { "{spinner} {wide_msg}" };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::hidden().with_style(style),
            bytes: ProgressBar::hidden(),
            length,
            found: Arc::default(),
            started: Instant::now(),
            next_redraw: PROGRESS_BAR_DELAY,
        }
    }

    fn update(&mut self, answered: u64) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_redraw {
            return;
        }
        if self.next_redraw == PROGRESS_BAR_DELAY {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.next_redraw = elapsed + REDRAW_INTERVAL;
        if let Some(length) = self.length {
            let share_read = self.bytes.position() as f64 / length as f64;
            self.bar.set_length((self.found.load(Ordering::Relaxed) as f64 / share_read) as u64);
        }
        let rate = abbreviated(answered as f64 / elapsed.as_secs_f64());
        self.bar.set_position(answered);
        self.bar.set_message(format!("{} patterns  {rate} patterns/s", with_commas(answered)));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
