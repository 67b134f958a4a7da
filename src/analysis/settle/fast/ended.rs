//! What can be had from a run that has ended: its objects at once, and its exact lifespan or a handover by
//! going back to its frames.

use super::run::BoardRun;
use super::shape_cache::ShapeCache;
use crate::analysis::settle::limit::SettleLimit;
use crate::analysis::settle::prover::HeadStart;
use crate::kernel::soup::BoardBatch;
use crate::objects::disturbance::first_disturbance;
use crate::objects::object_model::ObjectModel;
use crate::objects::orbit::{Object, population_range};
use crate::rule::Grid;

/// How a run ended.
#[derive(Clone, Copy)]
pub(super) enum Outcome<'a> {
    /// The pattern is these objects, whose time 0 is the run's last age, and they never interact.
    Settled(&'a [Object]),
    /// It settled, but its census may depend on the generation in which the prover takes it.
    Ambiguous,
    Unproved,
}

/// A pattern that the fast path has finished with.
pub(crate) struct EndedRun<'a> {
    pub(super) outcome: Outcome<'a>,
    pub(super) run: &'a BoardRun,
    pub(super) limit: SettleLimit,
    pub(super) cache: &'a mut ShapeCache,
    pub(super) scratch: &'a mut BoardBatch,
}

impl EndedRun<'_> {
    /// If the pattern was proved within the limit to have settled, its objects and the age of that proof.
    pub(crate) fn objects(&self) -> Option<(&[Object], u64)> {
        let Outcome::Settled(objects) = self.outcome else { return None };
        let age = self.run.tracker.age;
        (age <= self.limit.generations).then_some((objects, age))
    }

    /// The pattern's model and exact lifespan, or else the board from which the prover should go on.
    pub(crate) fn head_start(mut self) -> HeadStart {
        let settles_too_late = match self.outcome {
            Outcome::Settled(objects) => {
                let age = self.run.tracker.age;
                let model = ObjectModel::of(objects.to_vec(), Grid::PLANE, age, &self.cache.control);
                let lifespan = self.lifespan(&model);
                self.scratch.board(0).clear();
                match lifespan {
                    // An exact limit calls for the board at that limit, which is the prover's to give.
                    Some(lifespan) if lifespan > self.limit.generations && self.limit.is_exact() => true,
                    Some(lifespan) => return HeadStart::Settled { model, lifespan },
                    None => false,
                }
            }
            Outcome::Ambiguous => return HeadStart::NONE,
            Outcome::Unproved => false,
        };
        HeadStart::after(&self.run.stops, self.limit, settles_too_late, |stop| {
            let frame = Some(self.run.frame_by(stop)).filter(|frame| frame.stop == stop)?;
            let mut board = self.scratch.board(0);
            board.paste(&frame.board);
            let cells = frame.tracker.cells_at(self.run.stops[stop].age, &board);
            board.clear();
            Some(cells.into_iter().collect())
        })
    }

    /// Finds the first age from which the pattern is always what `model` gives, and leaves scratch board 0 to
    /// be cleared. Returns `None` if the replay does not fit on the board or in memory.
    ///
    /// The run is replayed round by round from a frame no later than the last stop whose population shows
    /// that it had not settled.
    fn lifespan(&mut self, model: &ObjectModel) -> Option<u64> {
        let stops = &self.run.stops;
        let unsettled =
            stops.iter().rposition(|stop| stop.population != model.population_at(stop.age) as f64);
        let frame = self.run.frame_by(unsettled.unwrap_or(0));
        let mut tracker = frame.tracker.clone();
        self.scratch.board(0).paste(&frame.board);
        tracker.watch_ships(&mut self.scratch.board(0));
        let possible_populations = population_range(&model.objects);
        let mut earliest = 0;
        loop {
            let mut board = self.scratch.board(0);
            let age = tracker.age;
            debug_assert!(age <= model.age);
            let mut matches_model = |age: u64| {
                let population = tracker.population_at(age, &board);
                possible_populations.contains(&population)
                    && population == model.population_at(age)
                    && tracker.equals(&model.objects, model.time_at(age), age, &mut board)
            };
            if age >= earliest && matches_model(age) {
                let matched_before = age > earliest && matches_model(age - 1);
                let candidate = age - u64::from(matched_before);
                let is_odd = candidate % 2 == 1;
                let stepper = &self.cache.orbits.stepper;
                let disturbance = first_disturbance(model, candidate, is_odd, stepper, &self.cache.control);
                match disturbance.ok()? {
                    Some(disturbance) => earliest = disturbance + 1,
                    None => return Some(candidate),
                }
            }
            tracker.resume(&mut board, self.cache, None).ok()?;
            tracker.age += 2 * u64::from(self.scratch.run(1));
        }
    }
}
