//! What a reader has gathered so far, and how that becomes a pattern.

use std::cell::Cell;

use super::input::{Source, after, mark, second_pattern};
use super::states::{BOUNDARY, States};
use crate::count::{Coord, Count};
use crate::error::{Error, Result, quoted};
use crate::geometry::{Point, Rect};
use crate::pattern::tree::{Builder, Tree};
use crate::pattern::{Pattern, require_generation, require_position};
use crate::rule::Rule;
use crate::system::Budget;

/// What a line of comment takes besides its text.
const COMMENT_BYTES: usize = 80;

/// The reader of a format that can take a large file a block of lines at a time.
pub(super) trait Parser {
    /// Takes the lines of the draft's source.
    fn feed(&mut self, draft: &mut Draft) -> Result<()>;

    fn finish(self, draft: &mut Draft) -> Result<Tree>;
}

pub(super) struct Draft<'a> {
    pub(super) source: Source<'a>,
    pub(super) budget: Budget,
    /// The caller's rule, which wins over the file's.
    pub(super) forced_rule: Option<Rule>,
    /// The file's rule as it is spelled there. Only the last one counts, so it is parsed late.
    pub(super) rule: Option<&'a str>,
    /// The states of a format that has its own, whatever the rule.
    pub(super) own_states: Option<States>,
    /// Where the cell that the reader calls (0, 0) lies. A format without positions leaves it out.
    pub(super) position: Option<Point>,
    /// The file's own width and height.
    pub(super) size: Option<(u64, u64)>,
    found: Findings,
}

/// What has been met beside the cells.
#[derive(Default)]
struct Findings {
    notes: Pattern,
    notes_bytes: usize,
    /// Bit n is set once a `History` or `Super` rule's state n, above 1, has been met.
    markings: Cell<u32>,
    has_second_pattern: bool,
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
    pub(super) fn new(source: Source<'a>, forced_rule: Option<Rule>, budget: Budget) -> Self {
        let found = Findings::default();
        let mut draft = Self {
            source,
            budget,
            forced_rule,
            rule: None,
            own_states: None,
            position: None,
            size: None,
            found,
        };
        // A title that states the rule must not be dropped with the other titles.
        for title in source.margins().filter(|line| !line.starts_with(['#', '!'])) {
            let words = title.char_indices().filter_map(|(at, _)| after(&title[at..], "rule"));
            let mut stated = words.filter_map(|rest| rest.trim_ascii_start().strip_prefix(['=', ':']));
            draft.rule = stated.next().map(str::trim_ascii).or(draft.rule);
        }
        draft
    }

    /// Lets `read` work on a further block of the input, which need not outlive the call.
    pub(super) fn in_block<T>(
        &mut self,
        source: Source,
        read: impl FnOnce(&mut Draft) -> Result<T>,
    ) -> Result<T> {
        let (position, found) = (self.position.take(), std::mem::take(&mut self.found));
        let mut draft = Draft { source, position, found, ..*self };
        let value = read(&mut draft)?;
        if draft.rule != self.rule {
            self.forced_rule = Some(draft.resolved_rule()?);
        }
        (self.position, self.size, self.found) = (draft.position, draft.size, draft.found);
        Ok(value)
    }

    pub(super) fn builder(&self) -> Builder {
        Builder::within(self.budget)
    }

    fn note(&mut self, change: impl FnOnce(Pattern) -> Pattern) {
        self.found.notes = change(std::mem::take(&mut self.found.notes));
    }

    pub(super) fn comment(&mut self, text: &str) {
        self.found.notes_bytes += text.len() + COMMENT_BYTES;
        if self.found.notes_bytes as f64 <= self.budget.left() {
            self.note(|notes| notes.with_comment(comment_text(text)));
        }
    }

    /// Tells the user of something at `place` in the text that is passed over.
    pub(super) fn warn(&mut self, place: &str, message: &str) {
        let warning = self.source.invalid(place, message).to_string();
        self.note(|notes| notes.with_warning(warning));
    }

    /// Warns if another pattern follows in the text from `start` on.
    pub(super) fn pass_over(&mut self, start: &str) {
        if let Some(line) =
            (!self.found.has_second_pattern).then(|| second_pattern(self.source, start)).flatten()
        {
            self.found.has_second_pattern = true;
            self.warn(line, "a second pattern begins here, and only the first is read");
        }
    }

    /// A second name is kept as a comment, and likewise a second author.
    pub(super) fn name(&mut self, text: &str) {
        if self.found.notes.name().is_some() {
            self.comment(text)
        } else {
            self.note(|notes| notes.with_name(text))
        }
    }

    pub(super) fn author(&mut self, text: &str) {
        if self.found.notes.author().is_some() {
            self.comment(text)
        } else {
            self.note(|notes| notes.with_author(text))
        }
    }

    /// A `#N`, `#O`, `#C` or `#D` line, or any other that starts with `#` and is taken as a comment.
    pub(super) fn hash_note(&mut self, line: &str) {
        match mark(line) {
            Some(('N', name)) => self.name(name),
            Some(('O', author)) => self.author(author),
            Some(('C' | 'D', comment)) => self.comment(comment),
            _ => self.comment(line.strip_prefix('#').unwrap_or(line)),
        }
    }

    /// A line beside cells that have no header: `!Name:`, `!Author:`, a rule, or a comment.
    pub(super) fn loose_note(&mut self, line: &'a str) {
        let Some(text) = line.strip_prefix(['!', '#']) else { return };
        let marked_rule = mark(line).filter(|&(mark, rule)| mark == 'R' && !rule.is_empty());
        if let Some(rule) = marked_rule.map(|(_, rule)| rule).or(after(line, "!Rule:")) {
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

    pub(super) fn states(&self) -> States {
        self.own_states.or(self.rule.map(States::of_rule)).unwrap_or(States::Two)
    }

    /// Whether a cell that a multi-state file gives this state is alive. `at` is its place in the text.
    pub(super) fn is_alive(&self, state: u64, at: &str) -> Result<bool> {
        let states = if state > 1 { self.states() } else { States::Two };
        let alive = states.is_alive(state).map_err(|error| self.source.locate(at, error))?;
        if let States::Marked { .. } = states {
            if state == BOUNDARY && self.forced_rule.is_none() {
                let message = "state 6 kills its neighbours, so no two-state rule runs this file as it was meant; \
                               give a rule to take those cells for dead ones";
                return Err(self.source.locate(at, Error::unsupported(message)));
            }
            self.found.markings.update(|markings| markings | 1 << state);
        }
        Ok(alive)
    }

    fn warn_of_markings(&mut self) {
        let (markings, rule) = (self.found.markings.get(), quoted(self.rule.unwrap_or_default()));
        if markings != 0 {
            let warning = format!("the markings of {rule} are dropped: only which cells are alive is kept");
            self.note(|notes| notes.with_warning(warning));
        }
        if markings >> BOUNDARY & 1 == 1 {
            let warning = "cells in state 6 are taken for dead ones, so the pattern may evolve differently";
            self.note(|notes| notes.with_warning(warning.into()));
        }
    }

    pub(super) fn finish(mut self, tree: Tree) -> Result<Pattern> {
        self.budget.require(self.found.notes_bytes as f64, "the text of the comments")?;
        self.pass_over(self.source.end());
        self.warn_of_markings();
        let rule = self.resolved_rule()?;
        let position = self.position.clone().unwrap_or_else(|| self.default_position(rule));
        let frame = self.size.map(|(width, height)| Rect::new(0, 0, width, height));
        let pattern =
            self.found.notes.with_tree(tree).with_frame(frame).shifted_by(&position).with_rule(rule);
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
