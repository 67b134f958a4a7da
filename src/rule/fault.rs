//! What is wrong with the spelling of a rule or a grid, and where.

use crate::error::quoted;

pub(super) struct Fault<'a> {
    /// The part of the text that is to blame. It is empty at the end of a text that stops short.
    culprit: Option<&'a str>,
    complaint: String,
}

impl<'a> Fault<'a> {
    pub(super) fn whole(complaint: impl Into<String>) -> Self {
        Self { culprit: None, complaint: complaint.into() }
    }

    pub(super) fn at(culprit: &'a str, complaint: impl Into<String>) -> Self {
        Self { culprit: Some(culprit), complaint: complaint.into() }
    }

    /// Blames the first character of `rest`.
    pub(super) fn at_start_of(rest: &'a str, complaint: impl Into<String>) -> Self {
        Self::at(&rest[..rest.ceil_char_boundary(1)], complaint)
    }

    /// In words, given the `text` that the culprit is a slice of.
    pub(super) fn describe(&self, text: &str) -> String {
        let Some(culprit) = self.culprit else { return self.complaint.clone() };
        let offset = culprit.as_ptr().addr().saturating_sub(text.as_ptr().addr());
        let position = text.get(..offset).unwrap_or(text).chars().count() + 1;
        let name = if culprit.is_empty() { "the gap".to_owned() } else { quoted(culprit) };
        format!("{name} at character {position} {}", self.complaint)
    }
}
