//! One round: visit every tile that is awake, then wake those that can see a change.

use smallvec::SmallVec;

use super::atlas::{NONE, Record};
use super::{Tiles, VISITS_PER_THREAD};
use crate::error::Result;
use crate::kernel::{Direction, Kernel, Tile, Visit, prefetch};
use crate::system::Workers;

/// One thread's part of a round. Tiles are listed in order, so its results are a slice of their own.
struct Share<'a> {
    work: &'a [u32],
    visits: &'a mut [Visit],
    results: &'a mut [Tile],
    /// The number of the tile at the start of `results`.
    first: usize,
}

impl Tiles {
    pub(super) fn round(&mut self, step: u32, threaded: bool) -> Result<()> {
        if step != self.step {
            self.step = step;
            for (restless, awake) in self.restless.iter_mut().zip(&mut self.awake) {
                restless.drain(|tile| awake.mark_if(true, tile));
            }
        }
        self.work.clear();
        self.awake[self.phase].drain(|tile| self.work.push(tile));
        if let Err(error) = self.reserve(3 * self.work.len()) {
            self.work.iter().for_each(|&tile| self.awake[self.phase].mark_if(true, tile));
            return Err(error);
        }
        let workers = self.setup.workers.sharing(self.work.len(), VISITS_PER_THREAD);
        self.visit_all(if threaded { workers.count() } else { 1 });
        self.wake_and_free();
        self.phase = 1 - self.phase;
        Ok(())
    }

    fn visit_all(&mut self, threads: usize) {
        self.visits.resize(self.work.len(), Visit::default());
        let [even, odd] = &mut self.squares;
        let (current, mut results) =
            if self.phase == 0 { (&**even, &mut **odd) } else { (&**odd, &mut **even) };
        let (mut shares, mut first) = (SmallVec::<[Share; 4]>::new(), 0);
        let each = self.work.len().div_ceil(threads).max(1);
        for (work, visits) in self.work.chunks(each).zip(self.visits.chunks_mut(each)) {
            let end = work[work.len() - 1] as usize + 1;
            let (own, rest) = results.split_at_mut(end - first);
            shares.push(Share { work, visits, results: own, first });
            (results, first) = (rest, end);
        }
        let (kernel, records, phase, step) = (&self.setup.kernel, &self.atlas.records, self.phase, self.step);
        Workers::for_each(&mut shares, &|share| share.visit(kernel, records, current, phase, step));
    }

    fn wake_and_free(&mut self) {
        let (phase, next) = (self.phase, 1 - self.phase);
        for (&tile, visit) in self.work.iter().zip(&self.visits) {
            let record = &mut self.atlas.records[tile as usize];
            self.population[next] -= u64::from(record.population[next]);
            self.population[next] += u64::from(visit.population);
            record.population[next] = visit.population;
            record.saw_life[phase] = !visit.blank;
            for (side, mut neighbour) in record.neighbours[phase].into_iter().enumerate() {
                if visit.changed_towards[side] & (neighbour == NONE) {
                    neighbour = self.atlas.neighbour_or_add(tile, phase, side);
                }
                self.awake[next].mark_if(visit.changed_towards[side], neighbour);
            }
            self.awake[next].mark_if(visit.changed, tile);
            self.restless[phase].mark_if(!visit.still, tile);
        }
        for (&tile, _) in self.work.iter().zip(&self.visits).filter(|(_, visit)| visit.blank) {
            if !self.atlas.records[tile as usize].saw_life[next] && !self.awake[next].contains(tile) {
                self.atlas.remove(tile);
                self.restless.iter_mut().for_each(|restless| restless.remove(tile));
            }
        }
    }
}

impl Share<'_> {
    fn visit(&mut self, kernel: &Kernel, records: &[Record], current: &[Tile], phase: usize, step: u32) {
        let direction = [Direction::SouthEast, Direction::NorthWest][phase];
        let neighbours = |tile: u32| records[tile as usize].neighbours[phase].map(|n| &current[n as usize]);
        for (i, (&tile, visit)) in self.work.iter().zip(&mut *self.visits).enumerate() {
            // A visit is longer than the processor looks ahead, so it would not fetch these by itself.
            if let Some(&soon) = self.work.get(i + 2) {
                let [beside, vertical, diagonal] = neighbours(soon);
                let result = &self.results[soon as usize - self.first];
                [&current[soon as usize], beside, result].into_iter().for_each(prefetch);
                for part in [vertical, diagonal] {
                    part.0[4 * phase..][..2].iter().for_each(prefetch);
                }
            }
            let result = &mut self.results[tile as usize - self.first];
            *visit = kernel.visit(direction, &current[tile as usize], neighbours(tile), step, result);
        }
    }
}
