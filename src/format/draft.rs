//! What a reader has gathered so far, and how that becomes a pattern.

use super::input::{Source, after};
use crate::count::{Coord, Count};
use crate::error::{Error, Result, quoted};
use crate::geometry::{Point, Rect};
use crate::pattern::tree::Tree;
use crate::pattern::{Pattern, require_generation, require_position};
use crate::rule::{Rule, is_life_history};

pub(super) struct Draft<'a> {
    pub(super) source: Source<'a>,
    /// The caller's rule, which wins over the file's.
    pub(super) forced_rule: Option<Rule>,
    /// The file's rule as it is spelled there. Only the last one counts, so it is parsed late.
    pub(super) rule: Option<&'a str>,
    /// Where the cell that the reader calls (0, 0) lies. A format without positions leaves it out.
    pub(super) position: Option<Point>,
    /// The file's own width and height.
    pub(super) size: Option<(u64, u64)>,
    notes: Pattern,
}

/// The text of a comment: all but the one space after its mark.
pub(super) fn comment_text(after_mark: &str) -> &str {
    after_mark.strip_prefix(' ').unwrap_or(after_mark)
}

/// The rule in a comment such as `Rule: B36/S23`, if it has the form of one.
pub(super) fn rule_in_comment(comment: &str) -> Option<&str> {
    let rule = after(comment.trim_ascii(), "rule")?.trim_ascii_start().strip_prefix(['=', ':'])?.trim_ascii();
    (rule.contains('/') || rule.parse::<Rule>().is_ok()).then_some(rule)
}

impl<'a> Draft<'a> {
    pub(super) fn new(source: Source<'a>, forced_rule: Option<Rule>) -> Self {
        let mut draft =
            Self { source, forced_rule, rule: None, position: None, size: None, notes: Pattern::new() };
        // A title that states the rule must not be dropped with the other titles.
        for title in source.margins().filter(|line| !line.starts_with(['#', '!'])) {
            let words = title.char_indices().filter_map(|(at, _)| after(&title[at..], "rule"));
            let mut stated = words.filter_map(|rest| rest.trim_ascii_start().strip_prefix(['=', ':']));
            draft.rule = stated.next().map(str::trim_ascii).or(draft.rule);
        }
        draft
    }

    fn note(&mut self, change: impl FnOnce(Pattern) -> Pattern) {
        self.notes = change(std::mem::take(&mut self.notes));
    }

    pub(super) fn comment(&mut self, text: &str) {
        self.note(|notes| notes.with_comment(comment_text(text)));
    }

    /// A second name is kept as a comment, and likewise a second author.
    pub(super) fn name(&mut self, text: &str) {
        if self.notes.name().is_some() {
            self.comment(text)
        } else {
            self.note(|notes| notes.with_name(text))
        }
    }

    pub(super) fn author(&mut self, text: &str) {
        if self.notes.author().is_some() {
            self.comment(text)
        } else {
            self.note(|notes| notes.with_author(text))
        }
    }

    /// A `#N`, `#O`, `#C` or `#D` line, or any other that starts with `#` and is taken as a comment.
    pub(super) fn hash_note(&mut self, line: &str) {
        let text = line.strip_prefix('#').unwrap_or(line);
        match text.split_at_checked(1).filter(|(_, rest)| rest.is_empty() || rest.starts_with([' ', '\t'])) {
            Some(("N" | "n", name)) => self.name(name),
            Some(("O" | "o", author)) => self.author(author),
            Some(("C" | "c" | "D" | "d", comment)) => self.comment(comment),
            _ => self.comment(text),
        }
    }

    /// A line beside cells that have no header: `!Name:`, `!Author:`, a rule, or a comment.
    pub(super) fn loose_note(&mut self, line: &'a str) {
        let Some(text) = line.strip_prefix(['!', '#']) else { return };
        if let Some(rule) = after(line, "#R ").or(after(line, "!Rule:")) {
            self.rule = Some(rule.trim_ascii());
        } else if let Some(name) = after(line, "!Name:") {
            self.name(name);
        } else if let Some(author) = after(line, "!Author:") {
            self.author(author);
        } else {
            self.rule = self.rule.or(rule_in_comment(text));
            if line.starts_with('#') { self.hash_note(line) } else { self.comment(text) }
        }
    }

    pub(super) fn generation(&mut self, text: &'a str) -> Result<()> {
        let parsed =
            text.parse::<Count>().and_then(|generation| require_generation(&generation).map(|()| generation));
        let generation = parsed.map_err(|error| self.source.locate(text, error))?;
        self.note(|notes| notes.with_generation(generation));
        Ok(())
    }

    /// Two coordinates of any size, with a comma or spaces between them.
    pub(super) fn point(&self, text: &'a str) -> Result<Point> {
        let mut parts = text.split([',', ' ', '\t']).filter(|part| !part.is_empty());
        let (Some(x), Some(y), None) = (parts.next(), parts.next(), parts.next()) else {
            return Err(self
                .source
                .invalid(text, format!("expected a position, x and y, not {}", quoted(text))));
        };
        let parse = |part: &str| part.parse::<Coord>().map_err(|error| self.source.locate(part, error));
        let point = Point::new(parse(x)?.0, parse(y)?.0);
        require_position(&point).map_err(|error| self.source.locate(text, error))?;
        Ok(point)
    }

    pub(super) fn resolved_rule(&self) -> Result<Rule> {
        match (self.forced_rule, self.rule) {
            (Some(rule), _) => Ok(rule),
            (None, Some(text)) => text.parse().map_err(|error| self.source.locate(text, error)),
            (None, None) => Ok(Rule::LIFE),
        }
    }

    pub(super) fn has_history(&self) -> bool {
        self.rule.is_some_and(is_life_history)
    }

    /// Whether a cell that a multi-state file gives this state is alive. `at` is its place in the text.
    pub(super) fn is_alive(&self, state: u64, at: &str) -> Result<bool> {
        let error = match state {
            0 | 1 => return Ok(state == 1),
            2..=5 if self.has_history() => return Ok(state % 2 == 1),
            6 if self.has_history() => {
                Error::unsupported("LifeHistory's state 6 kills its neighbours, so this is not plain Life")
            }
            _ => Error::invalid(format!("the rule has no cell state {state}")),
        };
        Err(self.source.locate(at, error))
    }

    pub(super) fn finish(self, tree: Tree) -> Result<Pattern> {
        let rule = self.resolved_rule()?;
        let position = self.position.clone().unwrap_or_else(|| self.default_position(rule));
        let frame = self.size.map(|(width, height)| Rect::new(0, 0, width, height));
        let pattern = self.notes.with_tree(tree).with_frame(frame).shifted_by(&position).with_rule(rule);
        let culprit = self.rule.filter(|_| self.forced_rule.is_none()).unwrap_or(self.source.body);
        pattern.require_on_grid().map_err(|error| self.source.locate(culprit, error))?;
        Ok(pattern)
    }

    /// As in Golly: the origin on the plane, and centred on a grid that the stated size fits.
    fn default_position(&self, rule: Rule) -> Point {
        let (grid_width, grid_height) = rule.grid().size();
        let fits = |length: u64, side: u32| length > 0 && (side == 0 || length <= side.into());
        let centred =
            self.size.filter(|&(width, height)| fits(width, grid_width) && fits(height, grid_height));
        let (x, y) = match centred.filter(|_| rule.grid().is_bounded()) {
            Some((width, height)) => (-((width / 2) as i64), -((height / 2) as i64)),
            None => rule.grid().corner(),
        };
        Point::new(x, y)
    }
}
