//! The text that goes with a pattern.

use std::sync::Arc;

use super::Pattern;
use crate::error::is_control;

#[derive(Clone, Default)]
pub(super) struct Notes {
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
    warnings: Vec<String>,
}

/// One line that is safe to print and to store in any format.
pub(crate) fn one_line(text: &str) -> String {
    let visible = |c: char| match c {
        '\u{feff}' => ' ',
        _ if c.is_whitespace() => ' ',
        _ if is_control(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(visible).collect::<String>().trim_end().to_owned()
}

fn label(text: &str) -> Option<String> {
    Some(one_line(text).trim_start().to_owned()).filter(|label| !label.is_empty())
}

impl Pattern {
    /// The name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.notes.name.as_deref()
    }

    /// Sets the name, or removes it if `name` is blank. Control characters are replaced.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        Arc::make_mut(&mut self.notes).name = label(name);
        self
    }

    /// The author, if it has one.
    pub fn author(&self) -> Option<&str> {
        self.notes.author.as_deref()
    }

    /// Sets the author, or removes it if `author` is blank. Control characters are replaced.
    #[must_use]
    pub fn with_author(mut self, author: &str) -> Self {
        Arc::make_mut(&mut self.notes).author = label(author);
        self
    }

    /// The lines of comment.
    pub fn comments(&self) -> &[String] {
        &self.notes.comments
    }

    /// Adds each line of `comment` to the comments. Control characters are replaced.
    #[must_use]
    pub fn with_comment(mut self, comment: &str) -> Self {
        Arc::make_mut(&mut self.notes).comments.extend(comment.split('\n').map(one_line));
        self
    }

    /// What was passed over when the pattern was read, as sentences for the user. They are not saved.
    ///
    /// ```
    /// let first: lifeplane::Pattern = "x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!".parse()?;
    /// assert!(first.warnings()[0].contains("second pattern"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn warnings(&self) -> &[String] {
        &self.notes.warnings
    }

    pub(crate) fn with_warning(mut self, warning: String) -> Self {
        Arc::make_mut(&mut self.notes).warnings.push(warning);
        self
    }
}
