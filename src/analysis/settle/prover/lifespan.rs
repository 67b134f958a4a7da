//! Finds the lifespan of a settled board: the first generation from which it is only its final objects.
//!
//! **Idea.** An [`ObjectModel`] gives a board for every age, as its objects can be run backwards. The real
//! board differs from that at first, and equals it from the lifespan on, so a binary search finds the change.
//!
//! One thing can mislead the search: a board that equals the model may still differ from it later, when a
//! ship brushes past an object. So each candidate is checked for such a
//! [`disturbance`](crate::objects::disturbance), and if there is one, the search starts again from there.

use crate::analysis::{Snapshot, first_board_where};
use crate::error::Result;
use crate::objects::disturbance::first_disturbance;
use crate::objects::list_stepper::ListStepper;
use crate::objects::object_model::ObjectModel;
use crate::universe::Universe;

/// Returns the board at its lifespan. `history` must start at age 0, and the model must hold from its own age
/// on.
pub(super) fn board_at_lifespan(
    model: &ObjectModel,
    history: &[Snapshot],
    stepper: &ListStepper,
    life: &Universe,
) -> Result<Snapshot> {
    let first_match_after = |before: Snapshot| {
        let known_match = history.iter().find(|board| board.age > before.age && board.matches(model));
        let by = known_match.map_or(model.age, |board| board.age.min(model.age));
        first_board_where(before, by, life, |board| Ok(board.matches(model)))
    };
    let mut candidate = match history.iter().rfind(|board| board.age < model.age && !board.matches(model)) {
        Some(unsettled) => first_match_after(unsettled.clone())?,
        None => history[0].clone(),
    };
    while let Some(age) =
        first_disturbance(model, candidate.age, candidate.is_odd(), stepper, life.control())?
    {
        let undisturbed = candidate.modelled_at(age, model);
        candidate = first_match_after(undisturbed.later(age + 1, life)?)?;
    }
    Ok(candidate)
}
