//! From patterns to files, streams and strings.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Format, OutputFile, json, life1, macrocell, plaintext, rle, table};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::limits::FILE_BYTES;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// Something about a pattern that a [`Format`] cannot hold. The cells are never among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// The rule or its grid.
    Rule,
    /// Where the cells lie.
    Position,
    /// The generation.
    Generation,
    /// The name.
    Name,
    /// The author.
    Author,
    /// The comments.
    Comments,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rule => "rule",
            Self::Position => "position",
            Self::Generation => "generation",
            Self::Name => "name",
            Self::Author => "author",
            Self::Comments => "comments",
        })
    }
}

impl Format {
    /// What would not come back if `pattern` were written in this format and read again.
    ///
    /// ```
    /// use lifeplane::{Pattern, format::{Format, Loss}};
    ///
    /// let moved = "3o!".parse::<Pattern>()?.shift(5, 5);
    /// assert_eq!(Format::Plaintext.losses(&moved), [Loss::Position]);
    /// assert_eq!(Format::Rle.losses(&moved), []);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn losses(self, pattern: &Pattern) -> Vec<Loss> {
        use Loss::{Author, Comments, Generation, Name, Position, Rule as TheRule};
        let lacking: &[Loss] = match self {
            Self::Rle | Self::Macrocell => &[],
            Self::Life106 => &[Generation, Name, Author, Comments],
            Self::Plaintext => &[TheRule, Position, Generation],
            Self::Json | Self::Csv => &[TheRule, Position, Generation, Name, Author, Comments],
        };
        let has = |loss: &Loss| match loss {
            TheRule => pattern.rule() != Rule::LIFE,
            Position => {
                pattern.bounds().is_some_and(|b| pattern.rule().grid().frame(&b).corner() != Point::default())
            }
            Generation => pattern.generation() != 0,
            Name => pattern.name().is_some(),
            Author => pattern.author().is_some(),
            Comments => !pattern.comments().is_empty(),
        };
        lacking.iter().copied().filter(has).collect()
    }
}

impl Pattern {
    /// Writes the pattern to a stream, which need not be buffered.
    ///
    /// # Errors
    /// If the write fails, a cell lies outside a bounded grid, or the pattern is past the format's
    /// [`limits`](crate::limits). [`Format::Macrocell`] holds whatever a run can make.
    pub fn write(&self, out: impl Write, format: Format) -> Result<()> {
        self.require_on_grid()?;
        let room = if format == Format::Macrocell { u64::MAX } else { FILE_BYTES };
        let mut out = BufWriter::with_capacity(1 << 16, Capped { out, room });
        let write = match format {
            Format::Rle => rle::write,
            Format::Plaintext => plaintext::write,
            Format::Life106 => life1::write,
            Format::Macrocell => macrocell::write,
            Format::Json => json::write,
            Format::Csv => table::write,
        };
        let outcome = write(self, &mut out).and_then(|()| Ok(out.flush()?));
        match out.get_ref().room {
            0 if outcome.is_err() => {
                Err(Error::too_large(format!("the output is above the limit of {} MiB", FILE_BYTES >> 20)))
            }
            _ => outcome,
        }
    }

    /// Saves the pattern atomically, in the format of the file's ending or else as RLE.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("blinker.mc.gz");
    /// let blinker: Pattern = "3o!".parse()?;
    /// blinker.save(&path)?;
    /// assert_eq!(Pattern::load(&path)?, blinker);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`write`](Self::write). An old file of that name is then left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::prepare(&path)?.save(self, Format::from_path(&path).unwrap_or_default())
    }
}

/// A stream that fails once it has taken `room` bytes.
struct Capped<W> {
    out: W,
    room: u64,
}

impl<W: Write> Write for Capped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(&bytes[..self.room.min(bytes.len() as u64) as usize])?;
        self.room -= written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The name, author and comments as `#N`, `#O` and `#C` lines.
pub(super) fn write_hash_notes(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    let labels = [("#N", pattern.name()), ("#O", pattern.author())];
    let comments = pattern.comments().iter().map(|comment| ("#C", Some(comment.as_str())));
    labels.into_iter().chain(comments).try_for_each(|(mark, text)| match text {
        None => Ok(()),
        Some("") => writeln!(out, "{mark}"),
        Some(text) => writeln!(out, "{mark} {text}"),
    })
}

/// RLE, or macrocell for a pattern that is too large for it.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        let written = rle::write(self, &mut Capped { out: &mut text, room: FILE_BYTES }).or_else(|_| {
            text.clear();
            macrocell::write(self, &mut text)
        });
        match written {
            Ok(()) => f.write_str(&String::from_utf8_lossy(&text)),
            Err(error) => write!(f, "({error})"),
        }
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.population() <= 1000 {
            return f.debug_tuple("Pattern").field(&self.to_string()).finish();
        }
        f.debug_struct("Pattern")
            .field("population", &self.population())
            .field("bounds", &self.bounds())
            .field("rule", &self.rule())
            .field("generation", &self.generation())
            .finish_non_exhaustive()
    }
}
