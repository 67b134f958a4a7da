//! How the threads of a round share out what it writes.
//!
//! A round lists its tiles in order of number, and cuts the list into chunks. Each chunk *owns* a range of
//! tile numbers, and alone writes their squares and wakes them. Tiles are numbered row by row when a board is
//! loaded, so most neighbours have the same owner, and stay in one core's cache from round to round. What a
//! chunk cannot do itself, it lists in a report, which one thread carries out after the visits.

use std::hint::select_unpredictable;

use super::tile_set::GroupBits;
use crate::kernel::tile::{ALL_STRIPES, Stripes, Tile, VisitOutcome};

/// What a round writes for a range of tiles. Each slice has an entry for each of them.
pub(super) struct OwnedTiles<'a> {
    pub(super) first_tile: u32,
    /// The squares that the visits overwrite.
    pub(super) results: &'a mut [Tile],
    /// These are parts of the engine's arrays and sets of the same names.
    pub(super) had_live_input: &'a mut [bool],
    pub(super) awake: &'a mut [Stripes],
    pub(super) uncounted: &'a mut [Stripes],
    pub(super) maybe_oscillating: &'a mut [Stripes],
}

/// Stripes to wake in a neighbour of `tile` that is missing, or that another chunk owns.
#[derive(Clone, Copy)]
pub(super) struct DeferredWake {
    pub(super) tile: u32,
    pub(super) side: u8,
    pub(super) stripes: Stripes,
}

/// What one chunk leaves to be done after the visits. It is aligned so that two threads' reports share no
/// cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct ChunkReport {
    /// The groups of the tiles that the chunk may have added to a set.
    pub(super) groups: GroupBits,
    pub(super) wakes: Vec<DeferredWake>,
    /// The tiles whose blocks were dead, which may have to be freed.
    pub(super) blank_tiles: Vec<u32>,
}

impl<'a> OwnedTiles<'a> {
    /// Removes the tiles before number `end`, and returns them.
    pub(super) fn split_off_front(&mut self, end: u32) -> OwnedTiles<'a> {
        fn front<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
            slice.split_off_mut(..len).expect("there is room for every tile")
        }
        let len = (end - self.first_tile) as usize;
        OwnedTiles {
            first_tile: std::mem::replace(&mut self.first_tile, end),
            results: front(&mut self.results, len),
            had_live_input: front(&mut self.had_live_input, len),
            awake: front(&mut self.awake, len),
            uncounted: front(&mut self.uncounted, len),
            maybe_oscillating: front(&mut self.maybe_oscillating, len),
        }
    }

    #[inline]
    pub(super) fn result(&mut self, tile: u32) -> &mut Tile {
        &mut self.results[(tile - self.first_tile) as usize]
    }

    /// Notes what the visit to `tile` found, and wakes the stripes that depend on a change.
    #[inline]
    pub(super) fn record(
        &mut self,
        tile: u32,
        neighbours: [u32; 3],
        outcome: VisitOutcome,
        report: &mut ChunkReport,
    ) {
        let own = (tile - self.first_tile) as usize;
        self.had_live_input[own] = !outcome.is_blank;
        self.awake[own] |= outcome.woken;
        self.uncounted[own] = ALL_STRIPES;
        self.maybe_oscillating[own] |= Stripes::from(!outcome.is_still);
        report.groups.mark(tile);
        if outcome.is_blank {
            report.blank_tiles.push(tile);
        }

        for (side, (neighbour, stripes)) in (0..).zip(neighbours.into_iter().zip(outcome.woken_neighbours)) {
            // No chunk owns `NO_TILE`, which comes before all the others.
            let is_owned = (neighbour.wrapping_sub(self.first_tile) as usize) < self.awake.len();
            // Which neighbours exist is hard to predict. So the only branch is one that is rarely taken, and
            // a neighbour that is not owned is replaced by the tile itself, with no stripes.
            if (stripes != 0) & !is_owned {
                report.wakes.push(DeferredWake { tile, side, stripes });
            }
            let target = select_unpredictable(is_owned, neighbour, tile);
            self.awake[(target - self.first_tile) as usize] |= select_unpredictable(is_owned, stripes, 0);
            report.groups.mark(target);
        }
    }
}
