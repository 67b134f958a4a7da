//! From patterns to files, streams and strings.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Format, OutputFile, json, life1, macrocell, plaintext, rle, table};
use crate::error::{Error, Result};
use crate::limits::FILE_BYTES;
use crate::pattern::Pattern;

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
    /// As [`write`](Self::write) and [`Format::for_saving`]. An old file of that name is then left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let format = Format::for_saving(&path)?;
        OutputFile::prepare(&path)?.save(self, format)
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
