//! What a fast path gives the prover: a finished proof, or a board to go on from.
//!
//! How far a fast path gets depends on the processor, and on the shapes that it happens to know. The answer
//! must not. A settled board has only one right answer. But the answer for a growing one says what was there
//! when the run ended, so the prover must end just where it would have ended alone. A fast path therefore
//! keeps the board at each of the prover's stops, and hands over the first at which the prover has more to do
//! than to look for ash.
//!
//! One such task can only be guessed at. The prover skips a flight of ships, which moves its later stops, and
//! the sign of a flight here is an equal population at two stops in a row. If oscillators hide that sign, the
//! prover samples the population at other ages than it would alone, and may see another trend in them.

use super::schedule::{FIRST_GROWTH_CHECK, is_rising};
use crate::analysis::growth::{PopulationSample, irregular_sample_age};
use crate::analysis::settle::limit::{SettleLimit, interval_after};
use crate::objects::object_model::ObjectModel;
use crate::pattern::Pattern;

/// Its positions are counted from the [origin](crate::analysis::snapshot::origin_of) of the first board.
pub(crate) enum HeadStart {
    /// The board is exactly the objects of `model` from the age `lifespan` on, and not before.
    Settled { model: ObjectModel, lifespan: u64 },
    Handover {
        /// The population at each stop before the last of `boards`.
        populations: Vec<PopulationSample>,
        /// The age and cells of the board to go on from. Earlier ones may come before it, to shorten the
        /// search for a lifespan.
        boards: Vec<(u64, Pattern)>,
        /// Whether the board is known to settle only after the limit, so that no proof there can succeed.
        settles_too_late: bool,
    },
}

impl HeadStart {
    /// The prover starts from the first board.
    pub(crate) const NONE: Self =
        Self::Handover { populations: Vec::new(), boards: Vec::new(), settles_too_late: false };

    /// Hands over a run that has made these `stops`. `board_at` gives the cells at one of them, by its index,
    /// if they were kept.
    pub(in crate::analysis::settle) fn after(
        stops: &[PopulationSample],
        limit: SettleLimit,
        settles_too_late: bool,
        mut board_at: impl FnMut(usize) -> Option<Pattern>,
    ) -> Self {
        let first_code_sample = irregular_sample_age(0).filter(|_| limit.is_full_search());
        let needs_prover = |&stop: &usize| {
            let age = stops[stop].age;
            let next_stop = age + interval_after(age);
            next_stop > limit.generations
                || first_code_sample.is_some_and(|due| next_stop > due)
                || stops.get(stop + 1).is_some_and(|next| next.population == stops[stop].population)
                || limit.is_outgrown_at(&stops[..=stop])
                || (age >= FIRST_GROWTH_CHECK && is_rising(&stops[..=stop]))
        };
        let last = (0..stops.len()).find(needs_prover).unwrap_or(stops.len() - 1);
        let mut kept = |stop: usize| Some((stops[stop].age, board_at(stop).filter(|_| stop > 0)?));
        let Some(present) = kept(last) else { return Self::NONE };
        let boards = kept(last - 1).into_iter().chain([present]);
        Self::Handover { populations: stops[..last].to_vec(), boards: boards.collect(), settles_too_late }
    }
}
