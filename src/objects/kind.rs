//! The kinds of object that a pattern can be.

use std::fmt;

use super::Motion;

/// What a pattern is, or becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It does not change.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// It repeats in another place.
    Spaceship,
    /// No cell is left.
    Dies,
    /// It did not repeat within the limit.
    Unknown,
    /// It stays in place and sends out spaceships.
    Gun,
    /// It moves and sends out only spaceships.
    Rake,
    /// It moves and leaves something that stays.
    Puffer,
    /// It is several guns, rakes or puffers that move apart.
    Emitters,
}

impl Kind {
    pub(crate) fn of(motion: Motion) -> Self {
        match motion.period {
            _ if motion.is_moving() => Self::Spaceship,
            1 => Self::StillLife,
            _ => Self::Oscillator,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Dies => "dies",
            Self::Unknown => "unknown",
            Self::Gun => "gun",
            Self::Rake => "rake",
            Self::Puffer => "puffer",
            Self::Emitters => "emitters",
        })
    }
}
