//! The names by which a user chooses an engine.

use std::fmt;
use std::str::FromStr;

#[cfg(doc)]
use super::{Dense, Sparse, Window};
use crate::error::{Error, Result, quoted};
use crate::rule::Rule;

/// A way to compute generations. The choice changes speed and memory, never a result.
///
/// ```
/// use lifeplane::Engine;
///
/// assert_eq!("hashlife".parse::<Engine>()?, Engine::HashLife);
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Lets lifeplane choose. On the plane, it times the other engines as the pattern changes, and runs the
    /// fastest. On a bounded grid, it chooses by size, and skips whole cycles once the board repeats.
    #[default]
    Auto,
    /// A hash set of live cells. See [`Sparse`].
    Sparse,
    /// A dense window that follows the cells. See [`Window`].
    Window,
    /// A packed array, for bounded boards only. See [`Dense`].
    Dense,
    /// Small dense tiles that sleep when nothing happens, for the infinite plane only.
    Tiles,
    /// A memoised quadtree that leaps over regular patterns, for the infinite plane only.
    HashLife,
    /// Starts as [`Flight`](Self::Flight), and then changes engine as [`Auto`](Self::Auto) does. So it is
    /// quick on streams of ships, and still takes guns and breeders to any generation. For the infinite plane
    /// only.
    StreamLife,
    /// Calculates the ships that are in free flight, and steps only the other cells. It suits machines that
    /// are mostly gliders. For the infinite plane only.
    Flight,
}

impl Engine {
    /// Every engine.
    pub const ALL: &'static [Engine] = &[
        Self::Auto,
        Self::Sparse,
        Self::Window,
        Self::Dense,
        Self::Tiles,
        Self::HashLife,
        Self::StreamLife,
        Self::Flight,
    ];

    /// The engine's name, as it is displayed and parsed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Sparse => "sparse",
            Self::Window => "window",
            Self::Dense => "dense",
            Self::Tiles => "tiles",
            Self::HashLife => "hashlife",
            Self::StreamLife => "streamlife",
            Self::Flight => "flight",
        }
    }

    /// Fails if this engine cannot run on the rule's grid.
    pub(crate) fn require_grid_of(self, rule: Rule) -> Result<()> {
        let needed = match self {
            Self::Dense if rule.grid().rect().is_none() => "a board with two finite sides",
            Self::Tiles | Self::HashLife | Self::StreamLife | Self::Flight if rule.grid().is_bounded() => {
                "the infinite plane"
            }
            _ => return Ok(()),
        };
        Err(Error::unsupported(format!("the {self} engine needs {needed}, but the rule is {rule}")))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().find(|engine| engine.name().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| Error::invalid(format!("there is no engine called {}", quoted(name))))
    }
}
