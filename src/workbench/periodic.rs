//! Tests whether a pattern repeats as it stands, and takes it as one periodic object.

use super::regions::{Region, regions_of};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::limits;
use crate::objects::cell_list::CellList;
use crate::objects::orbit::{Object, OrbitCache};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// A pattern is taken not to repeat once its population passes this multiple of the first, plus the allowance
/// that follows. Both are judgements: lower values would miss oscillators that swell, and higher ones would
/// run explosions for longer.
const EXPLOSION_FACTOR: u64 = 16;
const EXPLOSION_ALLOWANCE: u64 = 1024;
/// An object's population, times its period, is at most this. All its phases are kept, which then takes about
/// 256 MiB.
const MAX_ORBIT_CELLS: u64 = 1 << 24;

/// Each of these works under the universe's limits, and leaves its board alone.
impl Universe {
    /// The period of `pattern`, if it comes back within `max_period` generations.
    pub(super) fn period_of(&self, pattern: Pattern, max_period: u64) -> Result<Option<u64>> {
        let max_population = pattern.population() * EXPLOSION_FACTOR + EXPLOSION_ALLOWANCE;
        self.side_run(pattern).own_period(max_period, &max_population)
    }

    /// The object that `list` is, if it comes back within `max_period` generations.
    pub(super) fn object_from(
        &self,
        list: &CellList,
        max_period: u64,
        orbits: &mut OrbitCache,
    ) -> Result<Option<Object>> {
        // Most lists that are tried do not repeat, and an engine shows that sooner than stepping the list
        // does.
        let pattern = Pattern::from_cells(list.cells.iter().copied()).with_rule(orbits.stepper.rule);
        match self.period_of(pattern.with_generation(u64::from(list.is_odd)), listable(max_period, list))? {
            Some(period) => orbits.object(list, period, self.control()),
            None => Ok(None),
        }
    }

    /// The object that `pattern` is under the rule of `orbits`, and the point from which its positions count.
    /// `role` names the pattern in an error.
    pub(super) fn require_object(
        &self,
        pattern: &Pattern,
        role: &str,
        orbits: &mut OrbitCache,
    ) -> Result<(Object, Point)> {
        let rule = orbits.stepper.rule;
        let bounds = pattern.bounds().ok_or_else(|| Error::invalid(format!("{role} has no live cell")))?;
        if bounds.width.max(bounds.height) > limits::OBJECT_SIDE {
            return Err(Error::too_large(format!(
                "{role} is limited to {} cells a side",
                limits::OBJECT_SIDE
            )));
        }
        let (regions, _reservation) = regions_of(&pattern.clone().with_rule(rule), role, self.control())?;
        debug_assert_eq!(regions.len(), 1);
        let Region { origin, list } = &regions[0];
        match self.object_from(list, limits::OBJECT_PERIOD, orbits)? {
            Some(object) => Ok((object, origin.clone())),
            None => Err(Error::invalid(format!(
                "{role} is not periodic: under {rule} its cells do not recur within {} generations",
                listable(limits::OBJECT_PERIOD, list)
            ))),
        }
    }

    /// As [`Self::require_object`], for a pattern that must move.
    pub(super) fn require_ship(&self, pattern: &Pattern, orbits: &mut OrbitCache) -> Result<(Object, Point)> {
        let (ship, origin) = self.require_object(pattern, "the ship", orbits)?;
        if !ship.motion().is_moving() {
            return Err(Error::invalid(format!(
                "{} is not a spaceship: it does not move",
                ship.orbit.label()
            )));
        }
        Ok((ship, origin))
    }
}

/// `period`, or less if so many phases of `list` would be too many cells to keep.
fn listable(period: u64, list: &CellList) -> u64 {
    period.min(MAX_ORBIT_CELLS / list.cells.len().max(1) as u64)
}
