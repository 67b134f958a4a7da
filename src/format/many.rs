//! Splits a file of many patterns into the text of each, as the file arrives.
//!
//! ```text
//! bo$2bo$3o!             a line of runs is a pattern, with or without its `!`
//! xs4_33                 so is an apgcode
//! #N Blinker             comments belong to the pattern below them
//! x = 3, y = 1           after a header, the runs go on to a `!`, or else to the next header or apgcode
//! 3o!
//! Found in 1969.         prose beside such a whole file is skipped
//! ```
//!
//! Any other line counts as a pattern, and a bad one unless it is a built-in name. So a damaged line gets an
//! error of its own, and does not shift the others. Only the ends of patterns are found here, which leaves
//! the parsing to be done on any thread.

use std::collections::VecDeque;
use std::fmt;
use std::io::Read;

use super::Reader;
use super::input::{BlockReader, LEADING_LINES, LineKind, classify, lines, unwrapped};
use crate::error::Result;

/// The texts of the patterns in a file of many, from [`Reader::split`].
///
/// An error means that the rest of the input cannot be read, and comes last.
pub struct PatternTexts<R> {
    /// This is `None` once the input has ended or failed.
    blocks: Option<BlockReader<R>>,
    splitter: Splitter,
}

/// The text of one pattern in a file of many.
#[derive(Clone, Debug)]
pub struct PatternText {
    pub(crate) reader: Reader,
    /// The comments and titles, and then the body.
    pub(crate) text: String,
    pub(crate) form: Form,
    body_start: usize,
    line: usize,
}

/// What a pattern's body looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Header,
    Runs,
    Apgcode,
    /// RLE or an apgcode that is too damaged to be read, or a line of another format.
    Damaged,
    Prose,
}

impl Reader {
    /// Splits a file of many patterns, which has one RLE text, apgcode or built-in name on each line, or whole
    /// RLE files one after another. Each text is given as soon as its last line has arrived, except that
    /// names at the very start wait to see whether they are the title of an RLE file.
    ///
    /// ```
    /// use lifeplane::format::Reader;
    ///
    /// let file = "3o!\n3o?!\n\n#N Block\nx = 2, y = 2\n2o$\n2o!\n";
    /// let texts = Reader::new().split(file.as_bytes())?.collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!(texts[0].parse()?.population(), 3);
    /// assert_eq!(texts[1].parse().unwrap_err().line(), Some(2));
    /// assert_eq!(texts[2].parse()?.name(), Some("Block"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the first bytes, which show whether the input is gzipped, cannot be read.
    pub fn split<R: Read>(&self, input: R) -> Result<PatternTexts<R>> {
        let splitter = Splitter { reader: self.clone(), ..Splitter::default() };
        Ok(PatternTexts { blocks: Some(BlockReader::new(input, 0, self.budget())?), splitter })
    }
}

impl PatternText {
    /// The header and the cells, without the comments and titles above them.
    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// The line of the file on which the body begins, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl<R: Read> Iterator for PatternTexts<R> {
    type Item = Result<PatternText>;

    fn next(&mut self) -> Option<Result<PatternText>> {
        while self.splitter.ready.is_empty() {
            let mut blocks = self.blocks.take()?;
            let room = self.splitter.reader.budget().require(self.splitter.text.len() as f64, "the text");
            match room.and_then(|()| blocks.available_lines()) {
                Ok(text) => lines(&text).for_each(|line| self.splitter.feed(line)),
                Err(error) => return Some(Err(error)),
            }
            if blocks.has_ended() {
                self.splitter.finish();
            } else {
                self.blocks = Some(blocks);
            }
        }
        self.splitter.ready.pop_front().map(Ok)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.splitter.ready.len(), None)
    }
}

impl<R> fmt::Debug for PatternTexts<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PatternTexts").field("line", &self.splitter.line).finish_non_exhaustive()
    }
}

/// What came last, which decides what a line of prose is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Context {
    /// Prose is a title if a header follows, and otherwise a pattern.
    #[default]
    Start,
    /// Prose is a pattern.
    AfterOneLine,
    /// Prose is that file's last words, or the next one's title.
    AfterWholeFile,
}

#[derive(Default)]
struct Splitter {
    reader: Reader,
    ready: VecDeque<PatternText>,
    context: Context,
    /// The number of the last line that was fed.
    line: usize,
    /// The lines that belong to no finished pattern yet.
    text: String,
    /// How many lines of `text` are prose.
    prose_lines: usize,
    /// The header in `text` whose `!` has not come yet.
    open: Option<OpenFile>,
}

struct OpenFile {
    body_start: usize,
    /// The end of the last line of runs. If the `!` never comes, the comments after it are the next pattern's.
    body_end: usize,
    line: usize,
}

impl Splitter {
    fn feed(&mut self, line: &str) {
        self.line += 1;
        // Old files may be padded with zeros, or end in DOS's Ctrl-Z.
        let mut rest = Some(line.trim_matches(['\0', '\x1a']));
        while let Some(part) = rest {
            rest = self.feed_part(part);
        }
    }

    /// Takes `line`, and returns the rest of it if another pattern begins there.
    fn feed_part<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let mut trimmed = line.trim_ascii();
        if trimmed.starts_with(['"', '\'', '`', '~', '[', '<']) {
            trimmed = unwrapped(trimmed).trim_ascii();
        }
        if self.open.is_some() && !trimmed.is_empty() && !trimmed.starts_with('#') {
            let may_begin_another = trimmed.starts_with(['x', 'X', 'y', 'Y']);
            if !may_begin_another || !matches!(form_of(trimmed), Some(Form::Header | Form::Apgcode)) {
                return self.add_to_file(trimmed);
            }
            self.close_file();
        }
        match form_of(trimmed) {
            // At the start, blank lines are kept so that the text can be fed again from line 1.
            None if self.text.is_empty() && trimmed.is_empty() && self.context != Context::Start => {}
            None => self.add_line(trimmed),
            Some(Form::Prose) if self.context != Context::AfterOneLine => {
                self.add_line(trimmed);
                self.prose_lines += 1;
                // A header is not looked for below any more titles than these.
                if self.prose_lines + 1 >= LEADING_LINES {
                    self.resolve_prose();
                }
            }
            Some(Form::Header) if !has_runs(trimmed) => {
                let body_start = self.text.len();
                self.open = Some(OpenFile { body_start, body_end: body_start, line: self.line });
                return self.add_to_file(trimmed);
            }
            Some(form) => {
                if form != Form::Header {
                    self.resolve_prose();
                }
                let (body, rest) = split_after_end(trimmed);
                if self.text.trim_ascii().is_empty() {
                    self.text.clear();
                }
                let body_start = self.text.len();
                self.text.push_str(body);
                self.emit(form, body_start, self.text.len(), self.line);
                self.context = Context::AfterOneLine;
                return rest;
            }
        }
        None
    }

    fn add_line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    /// Adds a line to the open file, and returns the rest of it if another pattern begins there.
    fn add_to_file<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let (body, rest) = split_after_end(line);
        self.add_line(body);
        self.open.as_mut()?.body_end = self.text.len();
        if body.contains('!') {
            self.close_file();
        }
        rest
    }

    fn close_file(&mut self) {
        if let Some(OpenFile { body_start, body_end, line }) = self.open.take() {
            self.emit(Form::Header, body_start, body_end, line);
            self.context = Context::AfterWholeFile;
        }
    }

    /// Makes a pattern of `text` up to `end`. Its body begins on `line`.
    fn emit(&mut self, form: Form, body_start: usize, end: usize, line: usize) {
        let rest = self.text.split_off(end);
        let text = std::mem::replace(&mut self.text, rest);
        let reader = self.reader.clone().below(line - 1 - text[..body_start].matches('\n').count());
        self.ready.push_back(PatternText { reader, text, form, body_start, line });
        self.prose_lines = 0;
    }

    /// Deals with the waiting prose, once it is clear that no header follows it.
    fn resolve_prose(&mut self) {
        if std::mem::take(&mut self.prose_lines) == 0 {
            return;
        }
        let text = std::mem::take(&mut self.text);
        if self.context == Context::Start {
            let line = self.line;
            self.context = Context::AfterOneLine;
            self.line = 0;
            lines(&text).for_each(|line| self.feed(line));
            self.line = line;
        }
    }

    fn finish(&mut self) {
        self.close_file();
        self.resolve_prose();
    }
}

/// The form of a pattern that begins with `line`, or `None` if the line is blank or a comment.
fn form_of(line: &str) -> Option<Form> {
    let has_digit = || line.contains(|c: char| c.is_ascii_digit());
    let is_like_header = || line.starts_with(['x', 'X', 'y', 'Y']) && line.contains('=') && has_digit();
    let is_like_cells = || {
        let is_like_apgcode = line.starts_with('x') && line.contains('_');
        !line.contains(' ')
            && (line.contains('$') || (has_digit() && (line.ends_with('!') || is_like_apgcode)))
    };
    Some(match classify(line) {
        LineKind::RleBody => Form::Runs,
        LineKind::Apgcode => Form::Apgcode,
        LineKind::Comment if line == "!" => Form::Damaged,
        LineKind::Blank | LineKind::Comment => return None,
        // A row of `#` divides, and is no picture here.
        LineKind::Picture if line.starts_with('#') => return None,
        // Other formats cannot be split, and must not pass for prose.
        LineKind::Picture if line.contains('.') && line.contains(['O', '*']) => Form::Damaged,
        LineKind::Life1Header | LineKind::MacrocellHeader | LineKind::MCellHeader => Form::Damaged,
        _ if is_like_header() => Form::Header,
        _ if is_like_cells() => Form::Damaged,
        _ => Form::Prose,
    })
}

/// Whether runs follow the header on its line.
fn has_runs(header: &str) -> bool {
    let last_word = header.rsplit([' ', '\t']).next().unwrap_or_default();
    header.contains(['$', '!']) || (last_word.contains('o') && classify(last_word) == LineKind::RleBody)
}

/// Splits `line` after its `!` if another pattern follows, as when files that lack a final newline are joined.
fn split_after_end(line: &str) -> (&str, Option<&str>) {
    let (body, rest) = line.split_at(line.find('!').map_or(line.len(), |at| at + 1));
    let begins_another = rest.starts_with('#')
        || match form_of(rest.trim_ascii()) {
            Some(Form::Header | Form::Apgcode) => true,
            Some(Form::Runs) => rest.contains('!'),
            _ => false,
        };
    if begins_another { (body, Some(rest)) } else { (line, None) }
}
