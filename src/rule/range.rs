//! The range of isotropic rules that agree with a rule on some transitions.
//!
//! A *transition* is a cell's state with the count and the [letter](super::letters) of its live neighbours,
//! such as B3i or S2a. A pattern evolves the same in every rule that agrees on the transitions that it uses.
//! The least such rule has none of the others, and the greatest has them all.

use super::letters::letter_of;
use super::{Rule, Table};

/// The isotropic rules without B0 in which a pattern evolves the same, as the spaceship databases list them.
///
/// They are the rules that have every birth and survival of `min`, and none that `max` lacks.
///
/// ```
/// use lifeplane::{Pattern, Universe};
///
/// let blinker = Universe::new("3o!".parse::<Pattern>()?).identify(None)?;
/// let rules = blinker.rule_range.expect("Life is isotropic");
/// assert_eq!(rules.min.to_string(), "B3i/S2i");
/// assert_eq!(rules.max.to_string(), "B2-a345678/S01c2345678");
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RuleRange {
    /// The rule with only the births and survivals that the pattern needs.
    pub min: Rule,
    /// The rule with all that do it no harm.
    pub max: Rule,
}

impl RuleRange {
    pub(crate) fn is_one_rule(&self) -> bool {
        self.min == self.max
    }
}

impl Rule {
    /// Whether the rule is isotropic and lacks B0, as a rule in a [`RuleRange`] is.
    pub(crate) fn has_range(&self) -> bool {
        !self.table.has_b0() && self.table.depends_only_on(|square| self.transition_of(square))
    }

    /// The range of rules on this grid that agree with this one on the squares that are marked in `is_used`.
    pub(crate) fn range_agreeing_on(self, is_used: &[bool; Table::SQUARES]) -> RuleRange {
        debug_assert!(self.has_range());
        let mut is_fixed = [false; Table::SQUARES];
        for square in (0..Table::SQUARES).filter(|&square| is_used[square] || square == Table::ALL_DEAD) {
            is_fixed[self.transition_of(square)] = true;
        }
        let with_others = |outcome: bool| {
            let lives =
                |square| if is_fixed[self.transition_of(square)] { self.table.next(square) } else { outcome };
            Rule { table: Table::from_fn(lives), neighbourhood: self.lettered_neighbourhood(), ..self }
        };
        RuleRange { min: with_others(false), max: with_others(true) }
    }

    /// A number below 512 that is the same for all the squares of one transition, and for no others.
    fn transition_of(&self, square: usize) -> usize {
        const LETTERS: usize = 26;
        let neighbourhood = self.lettered_neighbourhood();
        let letter = letter_of(neighbourhood, square).map_or(0, |letter| letter as usize - 'a' as usize);
        let is_alive = square & Table::CENTRE != 0;
        2 * (LETTERS * neighbourhood.count(square) as usize + letter) + usize::from(is_alive)
    }
}
