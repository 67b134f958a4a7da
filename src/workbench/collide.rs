//! Gives each distinct collision of a ship with a target as a pattern.

use crate::error::{Error, Result};
use crate::objects::impacts::for_each_collision;
use crate::objects::memory::reserve_room;
use crate::objects::orbit::{Object, OrbitCache};
use crate::pattern::Pattern;
use crate::rule::{Cell, Grid, Rule};
use crate::universe::Universe;

impl Pattern {
    /// Each distinct way in which this ship hits `target`: a still life, an oscillator, a ship, or several
    /// that repeat together. Collisions that differ only in place, time or a symmetry of the rule are one.
    ///
    /// Each is the target as it was given, with the ship about to reach it from any direction. It is at
    /// generation 0 on the plane. If just one of the two has a rule other than Life, both follow that rule.
    /// Under a rule that [alternates](Rule::alternates), a target in an odd generation is advanced by one.
    ///
    /// ```
    /// use lifeplane::Pattern;
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.collisions(&glider)?.len(), 71);
    ///
    /// let with_block = glider.collisions(&"2o$2o!".parse()?)?;
    /// let vanish = with_block.iter().filter(|start| start.advance(100).is_ok_and(|ash| ash.is_empty()));
    /// assert_eq!((with_block.len(), vanish.count()), (6, 3));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this pattern is not a ship, or the target is not periodic, within
    /// [`OBJECT_PERIOD`](crate::limits::OBJECT_PERIOD). If they have two different rules other than Life, or
    /// the collisions do not fit in memory.
    pub fn collisions(&self, target: &Pattern) -> Result<Vec<Pattern>> {
        Universe::new(self.clone()).collisions(target)
    }
}

impl Universe {
    /// As [`Pattern::collisions`], with the board as the ship and under this universe's limits.
    ///
    /// # Errors
    /// If it is cancelled, and as [`Pattern::collisions`].
    pub fn collisions(&self, target: &Pattern) -> Result<Vec<Pattern>> {
        let control = self.control();
        let rule = common_rule(self.rule().unbounded(), target.rule().unbounded())?;
        let mut orbits = OrbitCache::new(rule);
        let at_even_generation = |object: Object, pattern: &Pattern| {
            object.advanced((rule.alternates() && pattern.generation().is_odd()).into())
        };
        let board = self.to_pattern();
        let ship = at_even_generation(self.require_ship(&board, &mut orbits)?.0, &board);
        let (object, origin) = self.require_object(target, "the target", &mut orbits)?;
        let target = at_even_generation(object, target);

        let mut collisions = Vec::new();
        let mut reservations = Vec::new();
        for_each_collision(&ship, &target, &mut orbits, control, |ship: Vec<Cell>| {
            let both = Pattern::from_cells(target.cells_at(0, Grid::PLANE).chain(ship));
            reservations.push(reserve_room(control, size_of::<Pattern>() as f64 + both.tree.bytes())?);
            collisions.push(both.shifted_by(&origin).with_rule(rule));
            Ok(())
        })?;
        Ok(collisions)
    }
}

/// The rule of a collision. Life gives way, since it is also the rule of a pattern that states none.
fn common_rule(ship: Rule, target: Rule) -> Result<Rule> {
    match (ship, target) {
        (Rule::LIFE, other) | (other, Rule::LIFE) => Ok(other),
        _ if ship == target => Ok(ship),
        _ => Err(Error::invalid(format!("the ship follows {ship}, but the target follows {target}"))),
    }
}
