//! A pattern's name, author and comments as `#N`, `#O` and `#C` lines.

use std::io::{self, Write};

use crate::pattern::Pattern;

pub(super) fn write_hash_notes(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    let labels = [("#N", pattern.name()), ("#O", pattern.author())];
    let comments = pattern.comments().iter().map(|comment| ("#C", Some(comment.as_str())));
    labels.into_iter().chain(comments).try_for_each(|(mark, text)| match text {
        None => Ok(()),
        Some("") => writeln!(out, "{mark}"),
        Some(text) => writeln!(out, "{mark} {text}"),
    })
}
