//! Reads the gaps of a stream of ships from a list of numbers.

use std::io::Read;

use super::Reader;
use super::input::{BlockReader, Source, decode};
use crate::count::Count;
use crate::error::{Error, Result, quoted};

/// The characters that may stand between numbers, besides white space. The brackets are those of a list that
/// was pasted from a program.
const SEPARATORS: &str = ",;[]()\"";
/// The most memory that a byte of the text can need. Two bytes may be a word, which is then held both as a
/// slice and as a gap.
const BYTES_PER_TEXT_BYTE: f64 = (size_of::<&str>() + size_of::<u64>()) as f64 / 2.0;

impl Reader {
    /// The whole numbers in a text, as gaps for [`Pattern::stream`](crate::Pattern::stream).
    ///
    /// They are separated by commas, semicolons or white space, and may be in brackets. The rest of a line
    /// after `#` is a comment. A first line of one word is the heading of a single column.
    ///
    /// ```
    /// use lifeplane::format::Reader;
    ///
    /// assert_eq!(Reader::new().read_gaps("[90, 91, 2^10]".as_bytes())?, [90, 91, 1024]);
    /// assert_eq!(Reader::new().read_gaps("gap\r\n90.0\r\n91.0 # slow\r\n".as_bytes())?, [90, 91]);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the read fails, the text holds anything else or no number, or it does not fit in memory.
    pub fn read_gaps(&self, mut input: impl Read) -> Result<Vec<u64>> {
        let mut blocks = BlockReader::new(&mut input, 0, self.budget())?;
        let first = blocks.next_block()?;
        let bytes = blocks.rest_after(first)?;
        self.budget().require(BYTES_PER_TEXT_BYTE * bytes.len() as f64, "the list of gaps")?;
        let text = decode(&bytes, self.budget())?;
        let source = Source::plain(&text);
        let contents = source.nonblank_lines().filter_map(|line| line.split('#').next());
        let mut lines = contents.map(words).filter(|words| !words.is_empty()).peekable();
        let heading =
            lines.next_if(|words| matches!(words[..], [word] if word.starts_with(char::is_alphabetic)));
        if let Some(row) = heading.and_then(|_| lines.clone().find(|words| words.len() > 1)) {
            return Err(source.invalid(row[1], "a table of gaps must have just one column"));
        }
        let gap = |word| parse_gap(word).map_err(|error| source.locate(word, error));
        let gaps: Vec<u64> = lines.flatten().map(gap).collect::<Result<_>>()?;
        if gaps.is_empty() {
            return Err(Error::invalid("there are no gaps: expected numbers like 90,91,120"));
        }
        Ok(gaps)
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| c.is_whitespace() || SEPARATORS.contains(c))
        .filter(|word| !word.is_empty())
        .collect()
}

fn parse_gap(word: &str) -> Result<u64> {
    // Differences in a table of pandas or a spreadsheet are written as floats.
    let gap: Count = word.strip_suffix(".0").unwrap_or(word).parse()?;
    gap.to_u64().ok_or_else(|| Error::too_large(format!("{} is too large a gap", quoted(word))))
}
