//! One round: visit the tiles that are awake, wake those that depend on a change, and free the dead ones.

use smallvec::SmallVec;

use super::ownership::{ChunkReport, DeferredWake, OwnedTiles};
use super::tile_map::NO_TILE;
use super::visit::{AwakeTile, RoundChunk, RoundContext};
use super::{MIN_VISITS_PER_THREAD, Tiles};
use crate::error::Result;
use crate::kernel::GenerationSpan;
use crate::kernel::tile::ALL_STRIPES;
use crate::system::Workers;

impl Tiles {
    /// Advances the board by `span`, which is at most `TILE_STEP` generations. An error leaves it as it was.
    pub(super) fn round(&mut self, span: GenerationSpan, threaded: bool) -> Result<()> {
        if span.generations != self.round_length {
            self.change_round_length(span.generations);
        }
        self.visited.clear();
        self.awake[self.phase].drain(|tile, stripes| self.visited.push(AwakeTile { tile, stripes }));
        // Each visit may add three neighbours. With room made for those first, nothing can fail halfway.
        if let Err(error) = self.reserve(3 * self.visited.len()) {
            for awake in &self.visited {
                self.awake[self.phase].insert(awake.tile, awake.stripes);
            }
            return Err(error);
        }
        let workers = self.setup.workers.limited_by_work(self.visited.len(), MIN_VISITS_PER_THREAD);
        let chunks =
            if threaded { workers.part_count(self.visited.len() / MIN_VISITS_PER_THREAD) } else { 1 };
        let mut all_reports = std::mem::take(&mut self.reports);
        all_reports.resize_with(all_reports.len().max(chunks), ChunkReport::default);
        let reports = &mut all_reports[..chunks];
        self.visit_all(span, reports);
        for report in &mut *reports {
            self.finish_waking(report);
        }
        for tile in reports.iter_mut().flat_map(|report| report.blank_tiles.drain(..)) {
            self.free_if_dead(tile);
        }
        self.reports = all_reports;
        self.phase = 1 - self.phase;
        self.stillness_checks_left = self.stillness_checks_left.saturating_sub(1);
        Ok(())
    }

    /// Wakes every tile that is not known to be still, since its stored result is for the old length.
    fn change_round_length(&mut self, generations: u32) {
        self.round_length = generations;
        // A length that has changed once is likely to change again. So one round in each phase finds the
        // tiles that are still, and those sleep through the next change.
        self.stillness_checks_left = 2;
        for (maybe_oscillating, awake) in self.maybe_oscillating.iter_mut().zip(&mut self.awake) {
            maybe_oscillating.drain(|tile, _| awake.insert(tile, ALL_STRIPES));
        }
    }

    /// Visits the round's tiles, in chunks that may run in parallel: at most one for each of the `reports`.
    fn visit_all(&mut self, span: GenerationSpan, reports: &mut [ChunkReport]) {
        let phase = self.phase;
        let next = 1 - phase;
        for report in &mut *reports {
            report.groups.reset_for(&self.awake[next]);
        }
        let [phase_0, phase_1] = &mut self.squares;
        let (current, results) =
            if phase == 0 { (&**phase_0, &mut **phase_1) } else { (&**phase_1, &mut **phase_0) };
        let mut unowned = OwnedTiles {
            first_tile: 0,
            results,
            had_live_input: &mut self.had_live_input[phase],
            awake: self.awake[next].stripes_mut(),
            uncounted: self.uncounted[next].stripes_mut(),
            maybe_oscillating: self.maybe_oscillating[phase].stripes_mut(),
        };
        unowned.split_off_front(NO_TILE + 1);

        // The tiles are in ascending order. A chunk owns those up to the first of the next chunk.
        let mut chunks = SmallVec::<[RoundChunk; 8]>::new();
        let chunk_size = self.visited.len().div_ceil(reports.len()).max(1);
        let mut lists = self.visited.chunks_mut(chunk_size).zip(reports).peekable();
        while let Some((tiles, report)) = lists.next() {
            let end = lists.peek().map_or(self.map.len() as u32, |(later, _)| later[0].tile);
            chunks.push(RoundChunk { tiles, owned: unowned.split_off_front(end), report });
        }

        let round = RoundContext {
            kernel: &self.setup.kernel,
            records: &self.map.records,
            current,
            phase,
            span,
            checks_stillness: self.stillness_checks_left > 0,
        };
        Workers::for_each(&mut chunks, &|chunk| chunk.visit(&round));
    }

    /// Completes the sets that a chunk has added to, and wakes the tiles that it could not, adding any that
    /// are missing.
    fn finish_waking(&mut self, report: &mut ChunkReport) {
        let phase = self.phase;
        let next = 1 - phase;
        for set in [&mut self.awake[next], &mut self.uncounted[next], &mut self.maybe_oscillating[phase]] {
            set.include_groups(&report.groups);
        }
        for DeferredWake { tile, side, stripes } in report.wakes.drain(..) {
            let neighbour = self.map.neighbour_or_add(tile, phase, side.into());
            self.awake[next].insert(neighbour, stripes);
        }
    }

    /// Frees a tile whose block was dead, if it is dead in the other phase too and has not just been woken.
    fn free_if_dead(&mut self, tile: u32) {
        let next = 1 - self.phase;
        if self.had_live_input[next][tile as usize] || self.awake[next].contains(tile) {
            return;
        }
        // Counts lag behind the cells, so the totals may still include cells that the tile once had.
        let counted = std::mem::take(&mut self.map.records[tile as usize].population);
        for (phase, counted) in counted.into_iter().enumerate() {
            self.population[phase] -= u64::from(counted);
            self.maybe_oscillating[phase].remove(tile);
        }
        self.map.remove(tile);
    }

    /// Brings the current phase's population up to date.
    ///
    /// This is left to the end of a run, because counting in every visit was measured at a sixth of the time.
    pub(super) fn recount(&mut self) {
        let phase = self.phase;
        self.uncounted[phase].drain(|tile, _| {
            let population = self.setup.kernel.population(&self.squares[phase][tile as usize]);
            let old = std::mem::replace(&mut self.map.records[tile as usize].population[phase], population);
            self.population[phase] = self.population[phase] + u64::from(population) - u64::from(old);
        });
    }
}
