//! Looks back from a settled board for the first generation that is only its final objects.

use hashbrown::HashSet;

use super::survey::Survey;
use super::{Snapshot, first_age_where};
use crate::engine::next_generation;
use crate::error::Result;
use crate::rule::Cell;
use crate::universe::Universe;

/// The board at its lifespan. `history` starts at age 0, and the survey holds from its own age on.
pub(super) fn lifespan(survey: &Survey, history: &[Snapshot], life: &Universe) -> Result<Snapshot> {
    let search = |before| first_age_where(before, survey.age, life, |board| Ok(survey.matches(board)));
    let mut first = match history.iter().rfind(|board| board.age < survey.age && !survey.matches(board)) {
        Some(unsettled) => search(unsettled.clone())?,
        None => history[0].clone(),
    };
    // A ship may brush past something and leave both as they were, which the search does not see.
    while let Some(age) = first_disturbance(survey, first.age, life)? {
        first = search(Snapshot { age: age + 1, pattern: first.run_to(age + 1, life)?.to_pattern() })?;
    }
    Ok(first)
}

/// The first age, from `since` on, at which objects that pass each other do not simply carry on.
fn first_disturbance(survey: &Survey, since: u64, life: &Universe) -> Result<Option<u64>> {
    // What circles a torus for ever has been checked for a whole lap.
    let passing = survey.encounters.iter().filter(|(_, times)| *times.end() < 0);
    let mut visits: Vec<(i64, usize)> = Vec::new();
    for (pair, times) in passing {
        let times = survey.time_at(since).max(*times.start())..=*times.end();
        visits.extend(times.flat_map(|time| pair.map(|object| (time, object))));
    }
    visits.sort_unstable();
    visits.dedup();
    for near in visits.chunk_by(|a, b| a.0 == b.0) {
        life.require_not_cancelled()?;
        let cells = |time| -> HashSet<Cell> {
            near.iter()
                .flat_map(|&(_, object)| survey.objects[object].cells_at(time, survey.rule.grid()))
                .collect()
        };
        let time = near[0].0;
        if next_generation(&cells(time), survey.rule) != cells(time + 1) {
            return Ok(survey.age.checked_add_signed(time));
        }
    }
    Ok(None)
}
