//! When a board settles, and the census of what is left.

use std::collections::BTreeMap;

use super::names::name_of;
use super::settler::Settler;
use super::survey::Survey;
use super::{Kind, Motion};
use crate::count::Count;
use crate::error::Result;
use crate::universe::Universe;

/// The answer of [`Universe::settle`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settlement {
    /// The first generation from which the board is only still lifes, oscillators and spaceships that
    /// never interact again.
    pub lifespan: Count,
    /// The population of that generation.
    pub population: Count,
    /// The objects, commonest first.
    pub census: Vec<CensusEntry>,
}

/// All the objects of one kind on a settled board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CensusEntry {
    /// Their code as Catagolue defines it.
    pub apgcode: String,
    /// Their common name, if they are well known.
    pub name: Option<&'static str>,
    /// Still life, oscillator or spaceship.
    pub kind: Kind,
    /// How many there are.
    pub count: u64,
    /// Their live cells in all, at the generation of the lifespan.
    pub population: u64,
    /// How many move in each way. Only spaceships have more than one.
    pub motions: Vec<(Motion, u64)>,
}

impl Universe {
    /// Runs until the board is only still lifes, oscillators and spaceships that never interact again,
    /// and leaves it at the first such generation. Gives `None` if the limit comes first.
    ///
    /// `limit` is in generations. The default ends a gun or a puffer within seconds: on the plane it is
    /// 10^6 generations, not counting those in which ships only cruise towards a meeting, and a
    /// population of 150,000 or four times the first. On a finite board it is 2 x 10^12 cell updates.
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe};
    ///
    /// let mut life = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
    /// let ash = life.settle(None)?.expect("the R-pentomino settles");
    /// assert_eq!(ash.lifespan, 1103);
    /// assert_eq!((ash.census[0].name, ash.census[0].count), (Some("block"), 8));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`advance`](Self::advance), and if the cells lie more than 2^61 apart.
    pub fn settle(&mut self, limit: Option<u64>) -> Result<Option<Settlement>> {
        let mut settler = Settler::new(self, limit);
        let Some((survey, first)) = settler.run()? else { return Ok(None) };
        let (census, board) = (census(&survey, first.age), first.pattern.shifted_by(&settler.origin));
        *self = self.restarted_at(board);
        Ok(Some(Settlement { lifespan: self.generation(), population: self.population(), census }))
    }
}

fn census(survey: &Survey, age: u64) -> Vec<CensusEntry> {
    let mut kinds: BTreeMap<&str, (u64, BTreeMap<Motion, u64>)> = BTreeMap::new();
    for object in &survey.objects {
        let (population, motions) = kinds.entry(&object.orbit.apgcode).or_default();
        *population += object.population_at(survey.time_at(age));
        *motions.entry(object.motion()).or_default() += 1;
    }
    let entry = |(apgcode, (population, motions)): (&str, (u64, BTreeMap<Motion, u64>))| {
        let (kind, count) = (Kind::of(*motions.keys().next()?), motions.values().sum());
        let motions = motions.into_iter().collect();
        Some(CensusEntry {
            apgcode: apgcode.into(),
            name: name_of(apgcode),
            kind,
            count,
            population,
            motions,
        })
    };
    let mut census: Vec<CensusEntry> = kinds.into_iter().filter_map(entry).collect();
    census.sort_by_key(|entry| std::cmp::Reverse(entry.count));
    census
}
