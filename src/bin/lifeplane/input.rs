//! Loads the INPUT argument, which may be a file, standard input, a built-in name, an apgcode or RLE text.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use lifeplane::format::Reader;
use lifeplane::{Count, Edges, Pattern, Rule};

use crate::output::{is_same_file, printable};
use crate::report::{CommandReport, ReportOptions};
use crate::{Status, UsageError, is_broken_pipe, report_failure, stop, tell, values};

/// Messages cut a pattern that was typed as an argument to this many characters, half of an ordinary line.
const SHOWN_CHARACTERS: usize = 40;

/// A reader that keeps to `--memory`.
pub(crate) fn reader() -> Reader {
    crate::memory_limit().map_or_else(Reader::new, |bytes| Reader::new().memory(bytes))
}

#[derive(Args, Clone)]
struct ReadOptions {
    /// Use this rule, such as B36/S23 or B3/S23:T64,64, instead of the file's
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    /// Give the file's own rectangle these edges, or remove its edges with grow [default: as the rule's suffix says]
    #[arg(long, value_parser = values::edges())]
    edges: Option<Edges>,

    /// Treat the input as generation N, which matters for an array under a rule with B0 [default: the file's, or 0]
    #[arg(long, value_name = "N", value_parser = values::generations)]
    start_generation: Option<Count>,
}

#[derive(Args, Clone)]
pub(crate) struct Input {
    /// A pattern file, - for standard input, a built-in name, an apgcode such as xq4_153, or RLE such as '3o!'
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,

    #[command(flatten)]
    options: ReadOptions,

    /// The position of this input in an [`InputList`] of several, from 0.
    #[arg(skip)]
    index: Option<usize>,
}

impl Input {
    /// Makes an input of some other argument, which is read like INPUT but always gets `rule`.
    pub(crate) fn with_rule(rule: Rule, input: &Path) -> Self {
        let options = ReadOptions { rule: Some(rule.to_string()), edges: None, start_generation: None };
        Self { input: input.into(), options, index: None }
    }

    /// Makes an input of some other argument, to which this one's options apply too.
    pub(crate) fn with_same_options(&self, input: &Path) -> Self {
        Self { input: input.into(), ..self.clone() }
    }

    /// Reads the pattern, and prints the reader's warnings.
    pub(crate) fn load(&self) -> Result<Pattern> {
        self.load_with(self.reader()?)
    }

    /// Like [`Self::load`], but counts `other` against the memory limit too.
    pub(crate) fn load_beside(&self, other: &Pattern) -> Result<Pattern> {
        self.load_with(self.reader()?.beside(other))
    }

    /// A reader that keeps to `--rule` and `--memory`.
    pub(crate) fn reader(&self) -> Result<Reader> {
        Ok(match &self.options.rule {
            Some(rule) => reader().rule(rule.parse().context("--rule")?),
            None => reader(),
        })
    }

    fn load_with(&self, reader: Reader) -> Result<Pattern> {
        let pattern = if self.is_stdin() {
            reader.read(io::stdin().lock()).context("standard input")?
        } else if let Some(text) = self.inline_pattern() {
            reader.resolve(text).with_context(|| self.label())?
        } else if self.input.try_exists().is_ok_and(|exists| !exists) {
            bail!("{}: no such file, and no such built-in pattern", self.label())
        } else {
            reader.load(&self.input)?
        };
        for warning in pattern.warnings() {
            tell(format_args!("warning: {}: {warning}", self.label()));
        }
        self.adjust(pattern).with_context(|| self.label())
    }

    /// Applies `--start-generation` and `--edges` to a pattern that has been read.
    pub(crate) fn adjust(&self, mut pattern: Pattern) -> lifeplane::Result<Pattern> {
        if let Some(generation) = &self.options.start_generation {
            pattern = pattern.with_generation(generation);
        }
        match self.options.edges {
            Some(edges) => pattern.with_edges(edges),
            None => Ok(pattern),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.input
    }

    pub(crate) fn is_stdin(&self) -> bool {
        self.input.as_os_str() == "-"
    }

    /// Returns the argument if it gives a pattern by itself: a built-in name, an apgcode or a pattern's text.
    /// A file of the same name takes precedence.
    fn inline_pattern(&self) -> Option<&str> {
        if self.input.exists() && !self.input.is_dir() {
            return None;
        }
        let text = self.input.to_str()?;
        // Catagolue writes an object as `apgcode/rule`.
        let before_rule = text.split('/').next().unwrap_or(text);
        let is_apgcode = ["xs", "xp", "xq"].iter().any(|kind| text.starts_with(kind))
            && before_rule.contains('_')
            && !text.contains('.');
        let is_unterminated_rle =
            text.contains('$') && text.chars().all(|c| c.is_ascii_digit() || "bo$".contains(c));
        let is_text = is_unterminated_rle || text.trim_end().ends_with('!') || text.contains('\n');
        (is_apgcode || is_text || Pattern::named(text).is_some()).then_some(text)
    }

    /// The input's name, safe to print.
    pub(crate) fn label(&self) -> String {
        let name = if self.is_stdin() { "standard input".into() } else { printable(&self.input) };
        match name.char_indices().nth(SHOWN_CHARACTERS) {
            Some((end, _)) if self.inline_pattern().is_some() => format!("{}...", &name[..end]),
            _ => name,
        }
    }

    /// Whether the input is the file at `path`.
    pub(crate) fn is_file_at(&self, path: &Path) -> bool {
        !self.is_stdin() && path != "-" && self.input.is_file() && is_same_file(&self.input, path)
    }

    /// Prints the answer for this input, headed by its name if it is one of several.
    pub(crate) fn print(&self, report: &CommandReport, options: ReportOptions) -> Result<()> {
        let Some(index) = self.index else { return report.print(options, false) };
        let mut headed = CommandReport::default();
        headed.key("file", self.input.to_string_lossy()).line("file", self.label()).append(report);
        headed.set_apart(index > 0).print(options, false)
    }
}

#[derive(Args, Clone)]
pub(crate) struct InputList {
    /// Pattern files, - for standard input, built-in names, apgcodes such as xq4_153, or RLE such as '3o!'
    #[arg(required = true, value_hint = ValueHint::FilePath)]
    input: Vec<PathBuf>,

    #[command(flatten)]
    options: ReadOptions,
}

impl InputList {
    /// Makes an [`Input`] of each argument. At most one may be standard input.
    pub(crate) fn list(&self) -> Result<Vec<Input>, UsageError> {
        let are_several = self.input.len() > 1;
        let mut inputs = Vec::new();
        for (index, path) in self.input.iter().enumerate() {
            let index = are_several.then_some(index);
            inputs.push(Input { input: path.clone(), options: self.options.clone(), index });
        }
        if inputs.iter().filter(|input| input.is_stdin()).count() > 1 {
            return Err(UsageError::stdin_twice());
        }
        Ok(inputs)
    }

    /// The one input that `--each` takes.
    pub(crate) fn only(&self) -> Result<Input, UsageError> {
        let several = |_| UsageError("--each takes one file; join several with cat, and give -".into());
        let [input] = self.list()?.try_into().map_err(several)?;
        Ok(input)
    }

    /// Calls `answer` for each input. If there are several, a failure is reported and the rest are still
    /// answered.
    ///
    /// Returns the worst status: an interruption outranks a failure, and a failure outranks a limit.
    pub(crate) fn for_each(
        &self,
        options: ReportOptions,
        mut answer: impl FnMut(&Input) -> Result<Status>,
    ) -> Result<Status> {
        let mut worst = Status::Done;
        for input in self.list()? {
            let status = match answer(&input) {
                Ok(status) => status,
                Err(error) if input.index.is_none() => return Err(error),
                Err(error) if is_broken_pipe(&error) => break,
                Err(error) if options.json => {
                    input.print(CommandReport::default().key("error", format!("{error:#}")), options)?;
                    report_failure(&error)
                }
                Err(error) => report_failure(&error),
            };
            if stop::is_interrupted() {
                return Ok(Status::Interrupted);
            }
            worst = worst.worse(status);
        }
        Ok(worst)
    }
}
