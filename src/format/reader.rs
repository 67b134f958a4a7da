//! Reads a pattern from a file, a stream or a string, by running the steps that [`format`](super) lists.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::draft::{PatternDraft, StreamingParser};
use super::input::{BlockReader, InputFormat, Source, block_source, decode, detect, is_utf16_or_32};
use super::life1::Life1Parser;
use super::macrocell::MacrocellParser;
use super::rle::{RleParser, mcell};
use super::{apgcode, json, plaintext, table};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::Rule;
use crate::system::Budget;

/// Reads patterns with options: another rule, or a memory limit.
///
/// With the default options, use [`Pattern::load`] or [`Pattern::read`] instead.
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
    pub(crate) rule: Option<Rule>,
    pub(crate) memory: Option<usize>,
    /// The bytes that already count against the memory limit.
    held_bytes: f64,
    /// The lines of its file that come before the input, if it is one pattern of many.
    lines_before: usize,
}

impl Reader {
    /// A reader that uses each file's own rule, and the default memory limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this rule and its grid instead of the file's. The cells are placed as if the file had
    /// given this rule.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Limits the memory that the text and the pattern may take together, in bytes. The default limit is the
    /// same as for running a pattern.
    ///
    /// ```
    /// use lifeplane::{ErrorKind, Pattern, format::Reader};
    ///
    /// let soup = Pattern::soup(64, 1_000_000, 0.01, 1)?.to_string();
    /// let error = Reader::new().memory(3 << 20).read(soup.as_bytes()).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Counts `pattern`, which the caller is keeping in memory, against the memory limit.
    pub fn beside(self, pattern: &Pattern) -> Self {
        Self { held_bytes: self.held_bytes + pattern.tree.bytes(), ..self }
    }

    /// Counts the lines in errors and warnings on from `lines_before`.
    pub(super) fn below(self, lines_before: usize) -> Self {
        Self { lines_before, ..self }
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.memory).minus(self.held_bytes)
    }

    /// Reads a file with these options.
    ///
    /// # Errors
    /// The same as [`Pattern::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Pattern> {
        let path = path.as_ref();
        let load = || {
            let file = File::open(path)?;
            self.read_expecting(&mut &file, file.metadata()?.len())
        };
        load().map_err(|error| error.in_file(path))
    }

    /// Reads a stream or a slice of bytes with these options.
    ///
    /// # Errors
    /// The same as [`Pattern::load`].
    pub fn read(&self, mut input: impl Read) -> Result<Pattern> {
        self.read_expecting(&mut input, 0)
    }

    /// `length` is the size of the input if that is known, and 0 otherwise.
    fn read_expecting(&self, input: &mut dyn Read, length: u64) -> Result<Pattern> {
        let budget = self.budget();
        let mut blocks = BlockReader::new(input, length, budget)?;
        let first = blocks.next_block()?;
        // A large file is streamed if its first block shows a format that allows it. Blocks are cut after the
        // byte for a line feed, which would split a character of UTF-16 or UTF-32.
        if !blocks.has_ended() && !is_utf16_or_32(&first) {
            let text = decode(&first, budget)?;
            if let Ok((format, source)) = detect(&text, self.lines_before)
                && matches!(format, InputFormat::Rle | InputFormat::Macrocell | InputFormat::Life1)
                && source.is_open_ended()
            {
                return self.parse(format, source, Some(blocks), budget.minus(first.len() as f64));
            }
        }
        let bytes = blocks.rest_after(first)?;
        let text = decode(&bytes, budget)?;
        let (format, source) = detect(&text, self.lines_before)?;
        let copied = if bytes.is_ascii() { 0 } else { text.len() };
        self.parse(format, source, None, budget.minus((bytes.len() + copied) as f64))
    }

    /// Runs the parser of `format`. If `source` is only the first block of the input, `rest`
    /// gives the others.
    fn parse(
        &self,
        format: InputFormat,
        source: Source,
        rest: Option<BlockReader<&mut dyn Read>>,
        budget: Budget,
    ) -> Result<Pattern> {
        let mut draft = PatternDraft::new(source, self.rule, budget);
        let tree = match format {
            InputFormat::Rle => stream(RleParser::new(&draft), &mut draft, format, rest),
            InputFormat::Macrocell => stream(MacrocellParser::default(), &mut draft, format, rest),
            InputFormat::Life1 => stream(Life1Parser::new(&draft), &mut draft, format, rest),
            InputFormat::MCell => mcell::read(&mut draft),
            InputFormat::Plaintext => plaintext::read(&mut draft),
            InputFormat::Json => json::read(&mut draft),
            InputFormat::Table => table::read(&mut draft),
            InputFormat::Apgcode => apgcode::read(&mut draft),
        }?;
        draft.finish(tree)
    }
}

/// Feeds `parser` the draft's source, and then each block of `rest`.
fn stream(
    mut parser: impl StreamingParser,
    draft: &mut PatternDraft,
    format: InputFormat,
    rest: Option<BlockReader<&mut dyn Read>>,
) -> Result<Tree> {
    parser.feed(draft)?;
    let Some(mut blocks) = rest else { return parser.finish(draft) };
    let mut lines_before = draft.source.lines_so_far();
    loop {
        // A macrocell checkpoint is written at any size, so it must be read at any size.
        if format != InputFormat::Macrocell {
            blocks.require_within_limit()?;
        }
        let bytes = blocks.next_block()?;
        let text = decode(&bytes, draft.budget)?;
        let source = block_source(&text, lines_before)?;
        draft.in_block(source, |draft| parser.feed(draft))?;
        if blocks.has_ended() {
            return draft.in_block(source, |draft| parser.finish(draft));
        }
        lines_before = source.lines_so_far();
    }
}

impl Pattern {
    /// Reads a file in any supported [format](crate::format). The format is detected from the content.
    ///
    /// Anything in the file that is ignored is reported in the pattern's [`warnings`](Self::warnings).
    ///
    /// # Errors
    /// If the file cannot be read, is malformed or ambiguous, has a rule that lifeplane does not run, or
    /// exceeds the memory limit or one of the [`limits`](crate::limits). The error names the file, and gives
    /// the line and column of a mistake in the text.
    pub fn load(path: impl AsRef<Path>) -> Result<Pattern> {
        Reader::new().load(path)
    }

    /// Reads a stream or a slice of bytes, in the same way as [`load`](Self::load) reads a file.
    ///
    /// # Errors
    /// The same as [`load`](Self::load).
    pub fn read(input: impl Read) -> Result<Pattern> {
        Reader::new().read(input)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pattern> {
        Reader::new().read(text.as_bytes())
    }
}
