//! Decodes the runs of an RLE body.
//!
//! In a soup, digits and tags follow no pattern, so the common bytes are decoded without a branch, into
//! a word that is handed over once it holds 32 cells. Everything else takes the careful path.

use crate::error::{Error, Result};
use crate::format::draft::Draft;
use crate::format::states::States;
use crate::pattern::tree::{Builder, Tree};

/// The longest run that the quick path takes.
const SHORT_RUN: u64 = 32;

/// What a byte does on the quick path.
#[derive(Clone, Copy)]
struct Action {
    is_quick: bool,
    digit: u8,
    /// -1 for a tag, and 0 for a digit.
    tag: i8,
    /// -1 for a live tag.
    live: i8,
}

const CAREFUL: Action = Action { is_quick: false, digit: 0, tag: 0, live: 0 };

fn tag_action(alive: bool) -> Action {
    Action { is_quick: true, digit: 0, tag: -1, live: -i8::from(alive) }
}

pub(super) struct Runs {
    builder: Builder,
    /// A tag becomes quick once the careful path has vetted it.
    actions: [Action; 256],
    count: u64,
    /// `filled` cells from (`x`, `y`) on, not yet handed over.
    cells: u64,
    filled: u64,
    x: i64,
    y: i64,
}

impl Runs {
    pub(super) fn new(draft: &Draft) -> Self {
        let mut actions = [CAREFUL; 256];
        for digit in 1..=9 {
            actions[usize::from(b'0' + digit)] = Action { is_quick: true, digit, ..CAREFUL };
        }
        Self { builder: draft.builder(), actions, count: 0, cells: 0, filled: 0, x: 0, y: 0 }
    }

    /// Whether nothing has been decoded yet.
    pub(super) fn is_blank(&self) -> bool {
        self.rows() == 0 && self.count == 0
    }

    /// The rows that have been begun.
    pub(super) fn rows(&self) -> u64 {
        self.y as u64 + u64::from(self.x > 0 || self.filled > 0)
    }

    /// Decodes one line. If the pattern ends in it, returns what follows the `!`.
    pub(super) fn feed<'a>(&mut self, draft: &mut Draft, mut line: &'a str) -> Result<Option<&'a str>> {
        self.builder.require_room()?;
        loop {
            line = &line[self.quick(line.as_bytes())..];
            let taken = match line.as_bytes().first() {
                None => return Ok(None),
                Some(b'!') => break,
                Some(&byte) => self.careful(draft, byte, line)?,
            };
            line = &line[taken..];
        }
        match std::mem::take(&mut self.count) {
            0 => {}
            count => draft.warn(line, &format!("the count {count} before '!' has no cell, and is ignored")),
        }
        Ok(Some(&line[1..]))
    }

    /// Returns how many bytes it took.
    fn quick(&mut self, bytes: &[u8]) -> usize {
        // Far from the end of `i64`, no line of short runs can reach it.
        if self.x > i64::MAX / 2 {
            return 0;
        }
        let (mut count, mut cells, mut filled) = (self.count, self.cells, self.filled);
        let mut taken = 0;
        while let Some(&byte) = bytes.get(taken) {
            let action = self.actions[usize::from(byte)];
            if !action.is_quick || count > SHORT_RUN {
                break;
            }
            let length = count.max(1) & action.tag as u64;
            cells |= (((1 << length) - 1) & action.live as u64) << filled;
            filled += length;
            count = (10 * count + u64::from(action.digit)) & !action.tag as u64;
            if filled >= 32 {
                self.builder.word(self.x, self.y, cells & u64::from(u32::MAX));
                (self.x, cells, filled) = (self.x + 32, cells >> 32, filled - 32);
            }
            taken += 1;
        }
        (self.count, self.cells, self.filled) = (count, cells, filled);
        taken
    }

    /// Takes `byte`, the first of `rest`, and returns how many bytes go with it.
    fn careful(&mut self, draft: &Draft, byte: u8, rest: &str) -> Result<usize> {
        let too_large =
            || draft.source.locate(rest, Error::too_large("this count takes the pattern past 2^63 cells"));
        let (length, mut taken) = (self.count.max(1), 1);
        match byte {
            b' ' | b'\t' | b'\x0c' => return Ok(1),
            b'0' if self.count == 0 => return Err(draft.source.invalid(rest, "a count cannot start with 0")),
            b'0'..=b'9' => {
                let count =
                    self.count.checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()));
                self.count = count.ok_or_else(too_large)?;
                return Ok(1);
            }
            b'$' => {
                self.flush();
                (self.x, self.y) = (0, self.y.checked_add_unsigned(length).ok_or_else(too_large)?);
            }
            _ => {
                let alive = match high_state(draft, rest) {
                    Some(state) => {
                        taken = 2;
                        draft.is_alive(state, rest)?
                    }
                    None => self.is_alive(draft, byte, rest)?,
                };
                self.flush();
                let end = self.x.checked_add_unsigned(length).ok_or_else(too_large)?;
                if alive {
                    self.builder.run(self.x, self.y, length);
                }
                self.x = end;
            }
        }
        self.count = 0;
        Ok(taken)
    }

    fn is_alive(&mut self, draft: &Draft, tag: u8, rest: &str) -> Result<bool> {
        let seen = |tag: u8| self.actions[usize::from(tag)].is_quick;
        let has_two_states = || draft.states() == States::Two;
        let alive = match tag {
            _ if seen(tag) => return Ok(self.actions[usize::from(tag)].live != 0),
            // Synthesis files mark live cells with such letters. The next one may be a prefix again.
            b'p'..=b'y' => return Ok(true),
            // `B` and `O` are `b` and `o` in capitals, unless the file also uses a state's letters.
            b'.' | b'A' if seen(b'B') && has_two_states() => draft.is_alive(state(b'B'), rest)?,
            b'A' if seen(b'O') && has_two_states() => draft.is_alive(state(b'O'), rest)?,
            b'B' if has_two_states() && !seen(b'A') && !seen(b'.') => false,
            b'O' if has_two_states() && !seen(b'A') => true,
            b'b' | b'.' => false,
            b'o' => true,
            b'A'..=b'X' => draft.is_alive(state(tag), rest)?,
            _ => return Err(draft.source.stray(rest, "the runs of an RLE file")),
        };
        self.actions[usize::from(tag)] = tag_action(alive);
        Ok(alive)
    }

    fn flush(&mut self) {
        self.builder.word(self.x, self.y, self.cells);
        (self.x, self.cells, self.filled) = (self.x + self.filled as i64, 0, 0);
    }

    /// Fails if a count is still waiting for its tag at the end of the text.
    pub(super) fn require_no_count(&self, draft: &Draft) -> Result<()> {
        let cut_off = |count| format!("the pattern ends in the count {count}; is it cut off?");
        match self.count {
            0 => Ok(()),
            count => Err(draft.source.invalid(draft.source.end(), cut_off(count))),
        }
    }

    pub(super) fn finish(mut self) -> Result<Tree> {
        self.flush();
        self.builder.try_finish()
    }
}

/// `A` is 1, and `X` is 24.
fn state(letter: u8) -> u64 {
    u64::from(letter - b'A' + 1)
}

/// A state above 24 at the start of `text`: `pA` and on in RLE, and `aA` and on in MCell.
fn high_state(draft: &Draft, text: &str) -> Option<u64> {
    match *text.as_bytes() {
        [prefix @ b'p'..=b'y', letter @ b'A'..=b'X', ..] => {
            Some(24 * u64::from(prefix - b'o') + state(letter))
        }
        [prefix @ b'a'..=b'j', letter @ b'A'..=b'X', ..] if draft.own_states == Some(States::Aged) => {
            Some(24 * u64::from(prefix - b'a' + 1) + state(letter))
        }
        _ => None,
    }
}
