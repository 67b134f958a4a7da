//! What the cell states of a multi-state file mean.

use crate::error::{Error, Result};
use crate::rule::has_marked_states;

/// In a `History` or `Super` rule, this dead state is never born and kills its neighbours.
pub(super) const BOUNDARY: u64 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum States {
    /// Dead and alive.
    Two,
    /// A `History` or `Super` rule's, up to `last`. The odd ones are alive.
    Marked { last: u64 },
    /// MCell's: a live cell's state is its age.
    Aged,
}

impl States {
    /// Those of a file that spells its rule like this.
    pub(super) fn of_rule(text: &str) -> Self {
        match has_marked_states(text) {
            true if text.to_ascii_lowercase().contains("super") => Self::Marked { last: 25 },
            true => Self::Marked { last: BOUNDARY },
            false => Self::Two,
        }
    }

    pub(super) fn is_alive(self, state: u64) -> Result<bool> {
        match self {
            _ if state <= 1 => Ok(state == 1),
            Self::Marked { last } if state <= last => Ok(state % 2 == 1),
            Self::Aged => Ok(true),
            _ => Err(Error::invalid(format!("the rule has no cell state {state}"))),
        }
    }
}
