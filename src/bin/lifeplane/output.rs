//! Where results go: a file that is checked first and replaced atomically, or standard output.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use lifeplane::Pattern;
use lifeplane::format::{Format, OutputFile};

use crate::{Usage, supervisor, tell, values};

/// A path that is safe to print.
pub(crate) fn label(path: &Path) -> String {
    let printable = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    path.to_string_lossy().chars().map(printable).collect()
}

/// A path's ending, in lower case.
pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
    };
    resolved(a) == resolved(b)
}

/// A file, or standard output for `-`.
pub(crate) struct Destination(Option<OutputFile>);

impl Destination {
    pub(crate) fn prepare(path: &Path) -> Result<Self> {
        Ok(Self((path != "-").then(|| OutputFile::prepare(path)).transpose()?))
    }

    pub(crate) fn is_stdout(&self) -> bool {
        self.0.as_ref().is_none_or(|file| file.path() == "/dev/stdout")
    }

    /// A signal stops the write, and leaves an old file whole.
    pub(crate) fn write(&self, contents: impl FnOnce(&mut dyn Write) -> lifeplane::Result<()>) -> Result<()> {
        supervisor::catch_signals()?;
        match &self.0 {
            Some(file) => Ok(file.write_with(|out| contents(&mut Interruptible(out)))?),
            None => {
                let mut out = BufWriter::new(Interruptible(io::stdout().lock()));
                contents(&mut out).and_then(|()| Ok(out.flush()?)).context("standard output")
            }
        }
    }
}

struct Interruptible<W>(W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if supervisor::is_interrupted() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[derive(Args)]
pub(crate) struct SaveOptions {
    /// Save the result to this file, or print it with -
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,

    /// The format to save in [default: by the file's ending, or else rle]
    #[arg(long, value_name = "F", value_parser = values::format())]
    pub(crate) format: Option<Format>,
}

impl SaveOptions {
    /// `--format` on its own prints the result.
    pub(crate) fn prepare(&self) -> Result<Option<PatternOutput>> {
        let path = self.output.as_deref().or(self.format.map(|_| Path::new("-")));
        path.map(|path| PatternOutput::prepare(path, self.format)).transpose()
    }
}

/// A destination for a pattern, with its format.
pub(crate) struct PatternOutput {
    pub(crate) destination: Destination,
    format: Format,
}

impl PatternOutput {
    pub(crate) fn prepare(path: &Path, format: Option<Format>) -> Result<Self> {
        let advice = match ending(path).as_str() {
            "png" | "svg" | "gif" => "use `lifeplane render` for a picture",
            "mcl" | "tsv" | "zip" => "that format is not written; choose one with --format",
            _ => "",
        };
        if format.is_none() && !advice.is_empty() {
            return Err(Usage(format!("{}: {advice}", label(path))).into());
        }
        let format = format.or(Format::from_path(path)).unwrap_or_default();
        Ok(Self { destination: Destination::prepare(path)?, format })
    }

    /// Saves the pattern, and warns of whatever the format cannot hold.
    pub(crate) fn save(&self, pattern: &Pattern) -> Result<()> {
        self.destination.write(|out| pattern.write(out, self.format))?;
        let losses: Vec<String> = self.format.losses(pattern).iter().map(ToString::to_string).collect();
        if !losses.is_empty() {
            tell(format_args!(
                "warning: the {} format does not keep the {}; rle and mc do",
                self.format,
                losses.join(", ")
            ));
        }
        let golly_reach = lifeplane::Rect::new(-(1 << 30), -(1 << 30), 1 << 31, 1 << 31);
        if self.format == Format::Rle
            && pattern.bounds().is_some_and(|bounds| golly_reach.union(&bounds) != golly_reach)
        {
            tell(
                "warning: Golly keeps RLE positions in 32 bits and may misread this file; mc has no such limit",
            );
        }
        Ok(())
    }
}
