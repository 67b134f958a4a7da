//! Checks where a result will go, and writes it there.
//!
//! Each output is *prepared* before the work starts, so that a bad path is refused at once and not after an
//! hour's run. A regular file is then replaced atomically, and anything else is written as a [`Stream`].

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use lifeplane::format::{Format, OutputFile};
use lifeplane::{ErrorKind, Pattern};

use crate::report::{CommandReport, ReportOptions};
use crate::stream::{self, Stream};
use crate::supervisor::TimeLimit;
use crate::{Status, UsageError, stop, tell, values};

/// Spells `path` with its control characters escaped, so that it is safe to print on a terminal.
pub(crate) fn printable(path: &Path) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    path.to_string_lossy().chars().map(escape).collect()
}

/// Like [`printable`], but spells `-` as "standard output".
pub(crate) fn printable_output(path: &Path) -> String {
    if path == "-" { "standard output".into() } else { printable(path) }
}

/// The extension of `path` in lower case, or an empty string if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
    };
    resolved(a) == resolved(b)
}

/// Whether nothing has this name, not even a dangling symbolic link.
pub(crate) fn is_unused(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// Whether a file of this name may hold `format`: its extension is that format's, or says nothing of a
/// format.
pub(crate) fn name_suits_format(path: &Path, format: Format) -> bool {
    Format::from_path(path).is_none_or(|named| named == format) && Format::for_saving(path).is_ok()
}

/// A place to write to, which was checked before the work began.
pub(crate) enum Destination {
    /// A regular file, which is replaced atomically.
    File(OutputFile),
    /// A pipe, a device or an open descriptor, which is written directly.
    Stream(OutputFile),
    /// Standard output, named as `-`.
    Stdout,
}

impl Destination {
    /// Checks that `path` can be written, and changes nothing.
    pub(crate) fn prepare(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self::Stdout);
        }
        let file = OutputFile::prepare(path)?;
        Ok(if file.is_stream() { Self::Stream(file) } else { Self::File(file) })
    }

    /// Locks a regular file against other runs. A stream needs no lock.
    pub(crate) fn locked(self) -> Result<Self> {
        Ok(match self {
            Self::File(file) => Self::File(file.locked()?),
            stream => stream,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::File(file) | Self::Stream(file) => file.path(),
            Self::Stdout => Path::new("-"),
        }
    }

    /// Whether this is standard output, as `-` or under another name such as `/dev/stdout`.
    pub(crate) fn is_stdout(&self) -> bool {
        match self {
            Self::File(_) => false,
            Self::Stream(file) => stream::is_stdout(file.path()),
            Self::Stdout => true,
        }
    }

    /// Writes whatever `contents` writes. A signal stops the write, and an old file is then left whole.
    pub(crate) fn write(&self, contents: impl FnOnce(&mut dyn Write) -> lifeplane::Result<()>) -> Result<()> {
        self.write_despite_signals(|out| {
            contents(&mut StoppableWriter { out, should_stop: stop::is_interrupted })
        })
    }

    /// Like [`Self::write`], but goes on after a signal, as the last checkpoint must. Only a stream that
    /// stays blocked is given up.
    pub(crate) fn write_despite_signals(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> lifeplane::Result<()>,
    ) -> Result<()> {
        stop::catch_signals()?;
        let written = match self {
            // The library's error already names the file.
            Self::File(file) => return Ok(file.write_with(contents)?),
            Self::Stream(file) => write_stream(file, contents),
            Self::Stdout => write_stdout(contents),
        };
        written.with_context(|| printable_output(self.path()))
    }
}

/// Writes through a [`Stream`], because no signal could end a blocked write of the library's own.
fn write_stream(
    file: &OutputFile,
    contents: impl FnOnce(&mut dyn Write) -> lifeplane::Result<()>,
) -> lifeplane::Result<()> {
    file.write_to_stream(Stream::open(file.path())?, contents)
}

fn write_stdout(contents: impl FnOnce(&mut dyn Write) -> lifeplane::Result<()>) -> lifeplane::Result<()> {
    let mut out = BufWriter::new(Stream::stdout()?);
    contents(&mut out)?;
    Ok(out.flush()?)
}

/// A writer that fails with [`io::ErrorKind::TimedOut`] once `should_stop` returns true.
struct StoppableWriter<W> {
    out: W,
    should_stop: fn() -> bool,
}

impl<W: Write> Write for StoppableWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.should_stop)() {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "stopped while writing"));
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[derive(Args)]
pub(crate) struct SaveOptions {
    /// Save the result to this file, or to standard output if FILE is -
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,

    /// The format to save in [default: by the file's extension, or else rle]
    #[arg(long, value_name = "F", value_parser = values::format())]
    pub(crate) format: Option<Format>,
}

impl SaveOptions {
    /// Prepares the output, if one was asked for. `--format` without `-o` means standard output.
    pub(crate) fn prepare(&self) -> Result<Option<PatternOutput>> {
        let path = match (&self.output, self.format) {
            (Some(path), _) => path.as_path(),
            (None, Some(_)) => Path::new("-"),
            (None, None) => return Ok(None),
        };
        PatternOutput::prepare(path, self.format).map(Some)
    }
}

/// The output options of `transform` and `combine`, which print their pattern by default so that it can be
/// piped.
#[derive(Args)]
pub(crate) struct BuildOptions {
    #[command(flatten)]
    save: SaveOptions,

    #[command(flatten)]
    report: ReportOptions,
}

impl BuildOptions {
    /// Prepares the output. With `--json` alone there is none, and the result is only described.
    pub(crate) fn prepare(&self) -> Result<Option<PatternOutput>> {
        match self.save.prepare()? {
            None if !self.report.json => PatternOutput::prepare("-".as_ref(), None).map(Some),
            output => Ok(output),
        }
    }

    /// Saves `pattern` to `output`, and describes it if `--json` asks for that.
    ///
    /// Unless a format was asked for, a pattern that is too large for RLE is printed as macrocell. The write
    /// has a time limit of its own, because a small tree can make a vast file.
    pub(crate) fn save_and_report(
        &self,
        mut output: Option<PatternOutput>,
        pattern: &Pattern,
        time_limit: &TimeLimit,
    ) -> Result<Status> {
        if let Some(output) = &mut output {
            let is_default_format = self.save.format.is_none();
            if matches!(output.destination, Destination::Stdout)
                && is_default_format
                && is_too_large_for_rle(pattern)
            {
                output.format = Format::Macrocell;
            }
            let _ = time_limit.start()?;
            output.save_until(stop::must_end, pattern)?;
        }
        if self.report.json {
            let stdout_is_taken = output.is_some_and(|output| output.destination.is_stdout());
            CommandReport::of_pattern(pattern).print(self.report, stdout_is_taken)?;
        }
        Ok(Status::Done)
    }
}

fn is_too_large_for_rle(pattern: &Pattern) -> bool {
    // The writer checks its limits before its first byte. A buffer of no size therefore gives the answer
    // without the cost of a whole write.
    pattern.write(&mut [0u8; 0][..], Format::Rle).is_err_and(|error| error.kind() == ErrorKind::TooLarge)
}

/// A destination for a pattern, with its format.
pub(crate) struct PatternOutput {
    pub(crate) destination: Destination,
    format: Format,
}

impl PatternOutput {
    /// Checks that `path` can be written. Without a `format`, the path's extension decides it.
    pub(crate) fn prepare(path: &Path, format: Option<Format>) -> Result<Self> {
        let advice = match extension(path).as_str() {
            "png" | "svg" | "gif" => ", or `lifeplane render` for a picture",
            _ => ", or --format",
        };
        let by_extension =
            || Format::for_saving(path).map_err(|error| UsageError(format!("{error}{advice}")));
        let format = format.map_or_else(by_extension, Ok)?;
        Ok(Self { destination: Destination::prepare(path)?, format })
    }

    /// Saves the pattern, and warns of whatever the format cannot hold.
    pub(crate) fn save(&self, pattern: &Pattern) -> Result<()> {
        self.save_until(stop::is_interrupted, pattern)
    }

    fn save_until(&self, should_stop: fn() -> bool, pattern: &Pattern) -> Result<()> {
        self.destination
            .write_despite_signals(|out| pattern.write(StoppableWriter { out, should_stop }, self.format))?;
        for warning in self.format.warnings(pattern) {
            tell(format_args!("warning: {warning}"));
        }
        Ok(())
    }
}
