//! What a whole pattern is: it is run one generation at a time until its cells repeat.
//!
//! Each generation is compared with snapshots taken at doubling ages: by population, then by size, and
//! then cell for cell. A binary search finds where the repetition began.

use std::fmt;

use super::names::name_of;
use super::shapes::{MOST_CODED_CELLS, apgcode, can_travel, displacement};
use super::{Motion, Snapshot, first_age_where};
use crate::count::Count;
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::rule::{Cell, Edges};
use crate::universe::Universe;

/// The default search ends after this many generations, or this many live cells summed over them.
const DEFAULT_GENERATIONS: u64 = 100_000;
const DEFAULT_EFFORT: f64 = 1e9;
/// Comparing a cell on a torus costs about as much as stepping this many.
const TORUS_COMPARISON_EFFORT: f64 = 30.0;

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
}

impl Kind {
    pub(super) fn of(motion: Motion) -> Self {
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
        })
    }
}

/// The answer of [`Universe::identify`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// What it is, or becomes.
    pub kind: Kind,
    /// The first generation at which it is periodic or empty. If it is unknown, the last one searched.
    pub generation: Count,
    /// The period and displacement, if it is periodic.
    pub motion: Option<Motion>,
    /// Its code as Catagolue defines it, if it is periodic. That of a huge object starts with `ov_`.
    pub apgcode: Option<String>,
    /// Its common name, if it is a well-known object.
    pub name: Option<&'static str>,
}

impl Universe {
    /// Says whether the board is or becomes a still life, an oscillator or a spaceship, or dies.
    ///
    /// It runs a copy for at most `limit` generations. The default is 100,000, or fewer for a large
    /// pattern, so that the answer takes seconds. A pattern that is periodic from generation n with
    /// period p is found within 2n + p.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe, analysis::Kind};
    ///
    /// let found = Universe::new("2o$o!".parse::<Pattern>()?).identify(None)?;
    /// assert_eq!((found.kind, found.name), (Kind::StillLife, Some("block")));
    /// assert_eq!(found.generation, 1);
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn identify(&self, limit: Option<u64>) -> Result<Identity> {
        let (mut life, grid) = (self.clone(), self.rule().grid());
        let area = grid.rect().map_or(0.0, |rect| rect.area().to_f64());
        let (mut marks, mut effort) = (Vec::<Mark>::new(), 0.0);
        for age in 0.. {
            let population = life.population();
            let unresolved = |kind| Identity {
                kind,
                generation: life.generation(),
                motion: None,
                apgcode: None,
                name: None,
            };
            if population == 0 {
                return Ok(unresolved(Kind::Dies));
            }
            let mut size = None;
            for (i, mark) in marks.iter().enumerate().filter(|(_, mark)| mark.population == population) {
                let period = age - mark.snapshot.age;
                if grid.edges() == Edges::Wrap {
                    effort += TORUS_COMPARISON_EFFORT * population.to_f64();
                } else if *size.get_or_insert_with(|| size_of(life.bounds())) != mark.size {
                    continue;
                }
                if let Some((dx, dy)) = shift_between(&mark.snapshot.pattern, &life.to_pattern(), period) {
                    let earlier = i.checked_sub(1).map(|i| marks[i].snapshot.clone());
                    return self.describe(earlier, &mark.snapshot, Motion { period, dx, dy });
                }
            }
            effort += population.to_f64() + area.min(4096.0 * population.to_f64()) / 256.0;
            if limit.map_or(age >= DEFAULT_GENERATIONS || effort > DEFAULT_EFFORT && age >= 4, |limit| {
                age >= limit
            }) {
                break;
            }
            if age == 0 || age.is_power_of_two() {
                let snapshot = Snapshot { age, pattern: life.to_pattern() };
                marks.push(Mark { snapshot, population, size: size_of(life.bounds()) });
            }
            life.advance(1)?;
        }
        Ok(Identity {
            kind: Kind::Unknown,
            generation: life.generation(),
            motion: None,
            apgcode: None,
            name: None,
        })
    }

    /// `periodic` repeats with `motion`, and `earlier` does not.
    fn describe(&self, earlier: Option<Snapshot>, periodic: &Snapshot, motion: Motion) -> Result<Identity> {
        let repeats = |at: &Snapshot| {
            let later = at.run_to(at.age + motion.period, self)?.to_pattern();
            Ok(shift_between(&at.pattern, &later, motion.period) == Some((motion.dx, motion.dy)))
        };
        let first = match earlier {
            Some(earlier) => first_age_where(earlier, periodic.age, self, repeats)?.pattern,
            None => periodic.pattern.clone(),
        };
        let apgcode =
            apgcode(self.rule().grid(), motion, first.population(), &self.phases(&first, motion.period)?);
        let (kind, name) = (Kind::of(motion), name_of(&apgcode));
        Ok(Identity {
            kind,
            generation: first.generation(),
            motion: Some(motion),
            apgcode: Some(apgcode),
            name,
        })
    }

    /// The cells of each phase, or nothing if they are too many or too far apart.
    fn phases(&self, first: &Pattern, period: u64) -> Result<Vec<Vec<Cell>>> {
        if first.population() * period > MOST_CODED_CELLS {
            return Ok(Vec::new());
        }
        let mut life = self.restarted_at(if self.rule().grid().is_bounded() {
            first.clone()
        } else {
            first.move_to(0, 0)?
        });
        let mut phases = Vec::new();
        for _ in 0..period {
            let Ok(cells) = life.to_pattern().cells() else { return Ok(Vec::new()) };
            phases.push(cells.collect());
            life.advance(1)?;
        }
        Ok(phases)
    }
}

/// A snapshot, with what is compared first.
struct Mark {
    snapshot: Snapshot,
    population: Count,
    size: (Count, Count),
}

fn size_of(bounds: Option<Rect>) -> (Count, Count) {
    bounds.map(|bounds| (bounds.width, bounds.height)).unwrap_or_default()
}

/// How far `before` must move to be `after`, if that is all that has happened in `generations`.
fn shift_between(before: &Pattern, after: &Pattern, generations: u64) -> Option<Cell> {
    let grid = before.rule().grid();
    if grid.edges() == Edges::Wrap {
        return displacement(
            grid,
            &before.cells().ok()?.collect::<Vec<_>>(),
            &after.cells().ok()?.collect(),
            generations,
        );
    }
    let (dx, dy) = (&after.bounds()?.corner() - &before.bounds()?.corner()).to_i64()?;
    (can_travel(grid, (dx, dy)) && before.shift(dx, dy) == *after).then_some((dx, dy))
}
