//! The state that all parsers share: what a file has said so far beside its cells, and how that
//! becomes a pattern.
//!
//! A parser builds the tree itself, and records the rule, position, size and comments in a [`PatternDraft`].
//! [`PatternDraft::finish`] then applies the defaults and checks that are the same for every format.

use std::cell::Cell;

use super::input::{Source, after_prefix, mark, second_pattern};
use super::states::{BOUNDARY, States};
use crate::count::{Coord, Count};
use crate::error::{Error, Result, quoted};
use crate::geometry::{Point, Rect};
use crate::pattern::tree::{Builder, Tree};
use crate::pattern::{Pattern, require_generation, require_position};
use crate::rule::Rule;
use crate::system::Budget;

/// An estimate of the memory that a line of comment takes besides its text: its `String` in a list that grows
/// by doubling, and the allocator's overhead.
const COMMENT_BYTES: usize = 80;

/// Ends a message about a second pattern.
pub(super) const EACH_HINT: &str = "for a file of many, give --each to settle, identify or info";

/// A parser that can take a large file one block of lines at a time.
pub(super) trait StreamingParser {
    /// Parses the lines of the draft's source, which is the next block.
    fn feed(&mut self, draft: &mut PatternDraft) -> Result<()>;

    /// Returns the cells, once the last block has been fed.
    fn finish(self, draft: &mut PatternDraft) -> Result<Tree>;
}

/// A pattern that is being read, without its cells.
pub(super) struct PatternDraft<'a> {
    /// The text that is being parsed: the whole input, or one block of it.
    pub(super) source: Source<'a>,
    pub(super) budget: Budget,
    /// A rule that overrides `rule`. It is the caller's, or one that a parser has already worked
    /// out from the file.
    pub(super) forced_rule: Option<Rule>,
    /// The file's rule as it is spelled there. It stays text until it is needed, because a later
    /// line may replace it.
    pub(super) rule: Option<&'a str>,
    /// The meaning of cell states in a format that defines its own. Otherwise the rule decides it.
    pub(super) own_states: Option<States>,
    /// Where the parser's cell (0, 0) belongs on the plane, or `None` if the file does not say.
    pub(super) position: Option<Point>,
    /// The width and height that the file states, or that its rows have.
    pub(super) size: Option<(u64, u64)>,
    annotations: Annotations,
}

/// The part of a draft that borrows nothing from the text, and that only the draft's own methods change.
#[derive(Default)]
struct Annotations {
    /// An empty pattern that collects the name, author, comments, warnings and generation.
    notes: Pattern,
    /// The memory that the comments need, including any that were dropped for exceeding the budget.
    notes_bytes: usize,
    /// Bit n is set once a cell in state n of a `History` or `Super` rule has been read, for n above 1.
    markings: Cell<u32>,
    has_second_pattern: bool,
}

/// The text of a comment: all but the one space after its mark.
fn comment_text(after_mark: &str) -> &str {
    after_mark.strip_prefix(' ').unwrap_or(after_mark)
}

/// The rule in a comment such as `Rule: B36/S23`, if it has the form of one.
pub(super) fn rule_in_comment(comment: &str) -> Option<&str> {
    let rule = after_rule_key(comment.trim_ascii())?;
    (rule.contains('/') || rule.parse::<Rule>().is_ok()).then_some(rule)
}

/// The last rule that is stated in the titles around the cells, as in `Glider, rule: B3/S23`. Titles are
/// otherwise ignored, but ignoring this would run the pattern under the wrong rule.
fn rule_in_titles(source: Source<'_>) -> Option<&str> {
    let titles = source.surrounding_lines().filter(|line| !line.starts_with(['#', '!']));
    titles.filter_map(|title| title.char_indices().find_map(|(at, _)| after_rule_key(&title[at..]))).last()
}

/// What follows `rule:` or `rule =` at the start of `text`.
fn after_rule_key(text: &str) -> Option<&str> {
    Some(after_prefix(text, "rule")?.trim_ascii_start().strip_prefix(['=', ':'])?.trim_ascii())
}

impl<'a> PatternDraft<'a> {
    pub(super) fn new(source: Source<'a>, forced_rule: Option<Rule>, budget: Budget) -> Self {
        Self {
            source,
            budget,
            forced_rule,
            rule: rule_in_titles(source),
            own_states: None,
            position: None,
            size: None,
            annotations: Annotations::default(),
        }
    }

    /// Calls `read` on a draft whose source is a later block of the input, and copies its findings back.
    ///
    /// The block's text need not outlive the call, so a rule that it spells is parsed at once.
    pub(super) fn in_block<T>(
        &mut self,
        source: Source,
        read: impl FnOnce(&mut PatternDraft) -> Result<T>,
    ) -> Result<T> {
        let position = self.position.take();
        let annotations = std::mem::take(&mut self.annotations);
        let mut draft = PatternDraft { source, position, annotations, ..*self };
        let value = read(&mut draft)?;
        if draft.rule != self.rule {
            self.forced_rule = Some(draft.resolved_rule()?);
        }
        self.position = draft.position;
        self.size = draft.size;
        self.annotations = draft.annotations;
        Ok(value)
    }

    pub(super) fn builder(&self) -> Builder {
        Builder::within(self.budget)
    }

    fn note(&mut self, change: impl FnOnce(Pattern) -> Pattern) {
        self.annotations.notes = change(std::mem::take(&mut self.annotations.notes));
    }

    /// Adds a comment. Past the budget, comments are only counted, and [`Self::finish`] then fails.
    fn add_comment(&mut self, text: &str) {
        self.annotations.notes_bytes += text.len() + COMMENT_BYTES;
        if self.annotations.notes_bytes as f64 <= self.budget.left() {
            self.note(|notes| notes.with_comment(comment_text(text)));
        }
    }

    /// Adds a warning with the line and column of `place`, a slice of the text.
    pub(super) fn warn(&mut self, place: &str, message: &str) {
        let warning = self.source.invalid(place, message).to_string();
        self.note(|notes| notes.with_warning(warning));
    }

    /// Warns, only once, if another pattern follows in the text from `start` on.
    pub(super) fn warn_of_second_pattern(&mut self, start: &str) {
        if !self.annotations.has_second_pattern
            && let Some(line) = second_pattern(self.source, start)
        {
            self.annotations.has_second_pattern = true;
            self.warn(
                line,
                &format!("a second pattern begins here, and only the first is read; {EACH_HINT}"),
            );
        }
    }

    /// Sets the name. A second name is kept as a comment.
    fn add_name(&mut self, text: &str) {
        if self.annotations.notes.name().is_some() {
            self.add_comment(text)
        } else {
            self.note(|notes| notes.with_name(text))
        }
    }

    /// Sets the author. A second author is kept as a comment.
    fn add_author(&mut self, text: &str) {
        if self.annotations.notes.author().is_some() {
            self.add_comment(text)
        } else {
            self.note(|notes| notes.with_author(text))
        }
    }

    /// Takes a line that starts with `#`: a name (`#N`), an author (`#O`), or else a comment.
    pub(super) fn add_hash_note(&mut self, line: &str) {
        match mark(line) {
            Some(('N', name)) => self.add_name(name),
            Some(('O', author)) => self.add_author(author),
            Some(('C' | 'D', comment)) => self.add_comment(comment),
            _ => self.add_comment(line.strip_prefix('#').unwrap_or(line)),
        }
    }

    /// Takes a line beside cells that have no header. If it starts with `!` or `#`, it is a rule, a name, an
    /// author or a comment. Any other line is ignored.
    pub(super) fn add_headerless_note(&mut self, line: &'a str) {
        let Some(text) = line.strip_prefix(['!', '#']) else { return };
        let marked_rule = mark(line).filter(|&(mark, rule)| mark == 'R' && !rule.is_empty());
        if let Some(rule) = marked_rule.map(|(_, rule)| rule).or(after_prefix(line, "!Rule:")) {
            self.rule = Some(rule.trim_ascii());
        } else if let Some(name) = after_prefix(line, "!Name:") {
            self.add_name(name);
        } else if let Some(author) = after_prefix(line, "!Author:") {
            self.add_author(author);
        } else {
            self.rule = self.rule.or(rule_in_comment(text));
            if line.starts_with('#') { self.add_hash_note(line) } else { self.add_comment(text) }
        }
    }

    pub(super) fn set_generation(&mut self, text: &'a str) -> Result<()> {
        let locate = |error| self.source.locate(text, error);
        let generation = text.parse::<Count>().map_err(locate)?;
        require_generation(&generation).map_err(locate)?;
        self.note(|notes| notes.with_generation(generation));
        Ok(())
    }

    /// Parses two coordinates of any size, with a comma or spaces between them.
    pub(super) fn parse_point(&self, text: &'a str) -> Result<Point> {
        let mut parts = text.split([',', ' ', '\t']).filter(|part| !part.is_empty());
        let (Some(x), Some(y), None) = (parts.next(), parts.next(), parts.next()) else {
            let message = format!("expected a position, x and y, not {}", quoted(text));
            return Err(self.source.invalid(text, message));
        };
        let parse = |part: &str| part.parse::<Coord>().map_err(|error| self.source.locate(part, error));
        let point = Point::new(parse(x)?.0, parse(y)?.0);
        require_position(&point).map_err(|error| self.source.locate(text, error))?;
        Ok(point)
    }

    /// The rule that applies so far: the forced one, or else the file's, or else Life.
    pub(super) fn resolved_rule(&self) -> Result<Rule> {
        match (self.forced_rule, self.rule) {
            (Some(rule), _) => Ok(rule),
            (None, Some(text)) => text.parse().map_err(|error| self.source.locate(text, error)),
            (None, None) => Ok(Rule::LIFE),
        }
    }

    /// What the file's cell states mean.
    pub(super) fn states(&self) -> States {
        self.own_states.or(self.rule.map(States::of_rule)).unwrap_or(States::Two)
    }

    /// Whether a cell in `state` is alive. `at` is the cell's place in the text, for an error to point at.
    pub(super) fn is_alive(&self, state: u64, at: &str) -> Result<bool> {
        let states = if state > 1 { self.states() } else { States::Two };
        let alive = states.is_alive(state).map_err(|error| self.source.locate(at, error))?;
        if let States::Marked { .. } = states {
            if state == BOUNDARY && self.forced_rule.is_none() {
                let message = "state 6 kills its neighbours, so no two-state rule runs this file as it was meant; \
                               give a rule to take those cells for dead ones";
                return Err(self.source.locate(at, Error::unsupported(message)));
            }
            self.annotations.markings.update(|markings| markings | 1 << state);
        }
        Ok(alive)
    }

    fn warn_of_markings(&mut self) {
        let markings = self.annotations.markings.get();
        if markings != 0 {
            let rule = quoted(self.rule.unwrap_or_default());
            let warning = format!("the markings of {rule} are dropped: only which cells are alive is kept");
            self.note(|notes| notes.with_warning(warning));
        }
        if markings >> BOUNDARY & 1 == 1 {
            let warning = "cells in state 6 are taken for dead ones, so the pattern may evolve differently";
            self.note(|notes| notes.with_warning(warning.into()));
        }
    }

    /// Makes the pattern from the parser's `tree`: places the cells, and checks that they fit the
    /// rule's grid.
    pub(super) fn finish(mut self, tree: Tree) -> Result<Pattern> {
        self.budget.require(self.annotations.notes_bytes as f64, "the text of the comments")?;
        self.warn_of_second_pattern(self.source.end());
        self.warn_of_markings();
        let rule = self.resolved_rule()?;
        let position = self.position.clone().unwrap_or_else(|| self.default_position(rule));
        let frame = self.size.map(|(width, height)| Rect::new(0, 0, width, height));
        let pattern =
            self.annotations.notes.with_tree(tree).with_frame(frame).shifted_by(&position).with_rule(rule);
        // Cells outside the grid are reported at the file's rule, if that is what set the grid.
        let error_place = self.rule.filter(|_| self.forced_rule.is_none()).unwrap_or(self.source.body);
        pattern.require_on_grid().map_err(|error| self.source.locate(error_place, error))?;
        Ok(pattern)
    }

    /// Where the cells start if the file does not say. As in Golly, they are centred on a bounded grid that
    /// their size fits. Otherwise they start at the grid's top-left cell, which on the plane is the origin.
    fn default_position(&self, rule: Rule) -> Point {
        let grid = rule.grid();
        let (grid_width, grid_height) = grid.size();
        let fits = |length: u64, side: u32| length > 0 && (side == 0 || length <= side.into());
        let (x, y) = match self.size {
            Some((width, height))
                if grid.is_bounded() && fits(width, grid_width) && fits(height, grid_height) =>
            {
                (-((width / 2) as i64), -((height / 2) as i64))
            }
            _ => grid.corner(),
        };
        Point::new(x, y)
    }
}
