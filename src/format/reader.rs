//! From files, streams and strings to patterns.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::draft::Draft;
use super::input::{Kind, decode, detect, read_limited};
use super::{apgcode, json, life1, macrocell, plaintext, rle, table};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// Reads patterns with options. [`Pattern::load`] and [`Pattern::read`] do so without.
///
/// ```
/// use lifeplane::format::Reader;
///
/// let file = "x = 3, y = 1, rule = Marmalade\n3o!";
/// let pattern = Reader::new().rule("B36/S23".parse()?).read(file.as_bytes())?;
/// assert_eq!(pattern.rule().to_string(), "B36/S23");
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    rule: Option<Rule>,
}

impl Reader {
    /// A reader that takes each file at its word.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this rule and grid, whatever the file says. The cells are placed as if it had said so.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule) }
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As [`Pattern::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Pattern> {
        let path = path.as_ref();
        let load = || {
            let file = File::open(path)?;
            self.read_expecting(&file, file.metadata()?.len())
        };
        load().map_err(|error| error.in_file(path))
    }

    /// Reads to the end of a stream.
    ///
    /// # Errors
    /// As [`Pattern::load`].
    pub fn read(&self, input: impl Read) -> Result<Pattern> {
        self.read_expecting(input, 0)
    }

    fn read_expecting(&self, input: impl Read, length: u64) -> Result<Pattern> {
        let mut bytes = Vec::new();
        read_limited(input, length, &mut bytes)?;
        self.parse(&bytes)
    }

    fn parse(&self, bytes: &[u8]) -> Result<Pattern> {
        let text = decode(bytes)?;
        let (kind, source) = detect(&text)?;
        let mut draft = Draft::new(source, self.rule);
        let read = match kind {
            Kind::Rle => rle::read,
            Kind::MCell => rle::read_mcell,
            Kind::Macrocell => macrocell::read,
            Kind::Life1 => life1::read,
            Kind::Plaintext => plaintext::read,
            Kind::Json => json::read,
            Kind::Table => table::read,
            Kind::Apgcode => apgcode::read,
        };
        let tree = read(&mut draft)?;
        draft.finish(tree)
    }
}

impl Pattern {
    /// Reads a file in any [format](crate::format), which is told from its content.
    ///
    /// # Errors
    /// If it cannot be read, is malformed or ambiguous, has a rule that lifeplane does not run, or is
    /// past one of the [`limits`](crate::limits). The error gives the file, line and column.
    pub fn load(path: impl AsRef<Path>) -> Result<Pattern> {
        Reader::new().load(path)
    }

    /// As [`load`](Self::load), from a stream or a slice of bytes.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read(input: impl Read) -> Result<Pattern> {
        Reader::new().read(input)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pattern> {
        Reader::new().parse(text.as_bytes())
    }
}
