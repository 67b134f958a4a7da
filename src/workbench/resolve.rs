//! Turns what a user has typed into a pattern.

use crate::error::{Error, Result, quoted};
use crate::format::many::Form;
use crate::format::{PatternText, Reader, apgcode};
use crate::pattern::Pattern;

impl Reader {
    /// The pattern that a user means by `text`: a built-in name, an apgcode, or the text of a file.
    ///
    /// An apgcode may be followed by its rule, as in `xq4_153/b38s23`. RLE without a header starts at (0, 0),
    /// even on a bounded grid if it fits there.
    ///
    /// ```
    /// use lifeplane::format::Reader;
    ///
    /// assert_eq!(Reader::new().resolve("glider")?, Reader::new().resolve("bo$2bo$3o!")?);
    /// assert_eq!(Reader::new().resolve("xs4_33")?.population(), 4);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Pattern::read`] and [`Pattern::from_apgcode`].
    pub fn resolve(&self, text: &str) -> Result<Pattern> {
        if let Some(built_in) = Pattern::named(text) {
            // Read like a file, so that it is centred on a bounded grid like one.
            return self.read(built_in.to_string().as_bytes());
        }
        self.resolve_cells(text)
    }

    /// As [`Self::resolve`], for a text that is not a name.
    fn resolve_cells(&self, text: &str) -> Result<Pattern> {
        if apgcode::prefix_of(text).is_some() {
            return self.read_apgcode(text);
        }
        let is_headerless_rle = text.contains(['$', '!']) && !text.contains(['=', '#', '\n']);
        if is_headerless_rle && let Some(rule) = self.rule {
            // On the plane the reader does not centre the cells.
            let at_origin = self.clone().rule(rule.unbounded()).read(text.as_bytes())?.with_rule(rule);
            if at_origin.require_on_grid().is_ok() {
                return Ok(at_origin);
            }
        }
        self.read(text.as_bytes())
    }
}

impl PatternText {
    /// The pattern, as [`Reader::resolve`] reads it. Errors and warnings give the line in the whole file.
    ///
    /// # Errors
    /// As [`Reader::resolve`], and if the text is in any format but RLE or an apgcode.
    pub fn parse(&self) -> Result<Pattern> {
        let body = self.body();
        match self.form {
            Form::Prose if Pattern::named(body).is_some() => self.reader.resolve(body),
            Form::Prose | Form::Damaged => {
                let message = format!("{} is not RLE, an apgcode or a built-in name", quoted(body));
                Err(Error::invalid(message).at(self.line(), 1))
            }
            Form::Header | Form::Runs | Form::Apgcode => {
                let pattern = self.reader.resolve_cells(&self.text)?;
                Ok(match self.doubt(&pattern) {
                    Some(doubt) => pattern.with_warning(format!("line {}: {doubt}", self.line())),
                    None => pattern,
                })
            }
        }
    }

    /// Why the text may be more or less than one pattern.
    fn doubt(&self, pattern: &Pattern) -> Option<&'static str> {
        let after_digits = self.body().trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = after_digits.len() < self.body().len()
            && after_digits.trim_start_matches('.').starts_with([' ', '\t']);
        match self.form {
            Form::Runs if is_numbered => Some("the number at the start is read as part of the first run"),
            Form::Runs if !self.body().contains('!') => {
                Some("these runs have no '!', and are taken for a whole pattern")
            }
            // This has more than one line of runs.
            Form::Header if self.body().lines().count() > 2 => {
                let stated = pattern.frame()?;
                let actual = pattern.bounds()?;
                let is_larger = actual.width > stated.width || actual.height > stated.height;
                is_larger.then_some("the pattern is larger than this header says; does a line lack its '!'?")
            }
            _ => None,
        }
    }
}
