//! The ground: every cell that is not part of a ship in flight, in [squares](super::squares) that sleep while
//! nothing changes.
//!
//! The two lattices take turns, so a square that is about to be computed still holds its cells of two steps
//! ago. If its block is as it was then, and the step is as long, those cells are right again, and it
//! *sleeps*. So does anything whose period divides two steps, such as a blinker.
//!
//! **Invariant.** A square that is not awake has the contents that its block gives. One that does not exist
//! would have no cells and no envelope.

use hashbrown::HashMap;

use super::envelope::CoarseMap;
use super::leaves::{LeafId, LeafStore};
use super::memo::{GroundMemo, Miss};
use super::results::{BlockResult, Key};
use super::squares::{SquareId, Squares, corners_in};
use crate::engine::filter::PositionFilter;
use crate::error::Result;
use crate::kernel::{GenerationSpan, Kernel, Leaf};
use crate::objects::cell_list::Extent;
use crate::objects::ship_catalogue::ShipCatalogue;
use crate::rule::Cell;

/// A square that is being computed, with its block and the likely place of its result.
struct Visit {
    square: SquareId,
    key: Key,
    guess: u32,
}

pub(super) struct Ground {
    pub(super) squares: Squares,
    pub(super) memo: GroundMemo,
    /// The lattice that holds the present cells.
    pub(super) lattice: usize,
    /// For each lattice, the squares to compute in the next step that leads to it.
    awake: [Vec<SquareId>; 2],
    /// For each lattice, the span of the last step that led to it.
    last_spans: [Option<GenerationSpan>; 2],
    /// The corners of the squares that have become occupied, for the caller to drain.
    pub(super) newly_occupied: Vec<Cell>,
    /// The computed squares in which a ship was recognised, for the caller to drain.
    pub(super) with_ships: Vec<SquareId>,
    /// Scratch for the squares that are being computed, and for those whose results are not memoised.
    visits: Vec<Visit>,
    misses: Vec<Miss>,
    filter: PositionFilter,
}

impl Ground {
    pub(super) fn new(kernel: Kernel) -> Result<Self> {
        Ok(Self {
            squares: Squares::new(),
            memo: GroundMemo::new(kernel)?,
            lattice: 0,
            awake: Default::default(),
            last_spans: [None; 2],
            newly_occupied: Vec::new(),
            with_ships: Vec::new(),
            visits: Vec::new(),
            misses: Vec::new(),
            filter: PositionFilter::default(),
        })
    }

    /// Its memory, without the memo.
    pub(super) fn bytes(&self) -> usize {
        self.squares.bytes()
            + self.visits.capacity() * size_of::<Visit>()
            + self.misses.capacity() * size_of::<Miss>()
    }

    /// The corner and the cells of each square that has live cells now.
    pub(super) fn leaves(&self) -> impl Iterator<Item = (Cell, &Leaf)> {
        let present = self.squares.iter().filter(|square| square.lattice() == self.lattice);
        let with_cells = present.filter(|square| square.contents.leaf != LeafId::EMPTY);
        with_cells.map(|square| (square.corner, self.memo.leaves.cells(square.contents.leaf)))
    }

    pub(super) fn is_alive(&self, (x, y): Cell) -> bool {
        corners_in([(x, x), (y, y)], self.lattice).any(|corner| {
            let leaf = self.squares[self.squares.find(corner)].contents.leaf;
            self.memo.leaves.cells(leaf).get((x - corner.0) as usize, (y - corner.1) as usize)
        })
    }

    /// The squares that the next step will compute, if it is as long as the one before last.
    pub(super) fn awake(&self) -> &[SquareId] {
        &self.awake[1 - self.lattice]
    }

    /// Whether steps of `span` would compute nothing, however many there were.
    pub(super) fn is_asleep_for(&self, span: GenerationSpan) -> bool {
        self.awake.iter().all(Vec::is_empty) && self.last_spans == [Some(span); 2]
    }

    /// Replaces the leaf of each present square that overlaps `area`. `edited` is given the old leaf and its
    /// corner.
    #[inline]
    pub(super) fn edit(
        &mut self,
        area: Extent,
        mut edited: impl FnMut(&mut LeafStore, LeafId, Cell) -> LeafId,
    ) {
        corners_in(area, self.lattice).for_each(|corner| {
            let id = self.squares.find_or_add(corner);
            let leaf = edited(&mut self.memo.leaves, self.squares[id].contents.leaf, corner);
            self.replace(id, leaf);
        });
    }

    /// Gives a square of the present lattice other cells.
    pub(super) fn replace(&mut self, id: SquareId, leaf: LeafId) {
        if std::mem::replace(&mut self.squares[id].contents.leaf, leaf) != leaf {
            self.wake_readers(id, 1 - self.lattice);
            // Its cells are not those that its block gives.
            self.wake(id, self.lattice);
        }
    }

    #[inline]
    fn wake(&mut self, id: SquareId, lattice: usize) {
        if !std::mem::replace(&mut self.squares[id].is_awake, true) {
            self.awake[lattice].push(id);
        }
    }

    /// Wakes the four squares that read this one, which lie on `lattice`.
    #[inline(always)]
    fn wake_readers(&mut self, id: SquareId, lattice: usize) {
        let readers = self.squares.readers(id);
        let awake = &mut self.awake[lattice];
        let mut len = awake.len();
        awake.extend_from_slice(&readers);
        // A branch on whether a reader is awake would be mispredicted. So each is listed, and overwritten if
        // it was.
        for reader in readers {
            awake[len] = reader;
            len += usize::from(!std::mem::replace(&mut self.squares[reader].is_awake, true));
        }
        awake.truncate(len);
    }

    /// Starts a step of `span`. If the last step to the same lattice had another span, no square may sleep.
    #[inline]
    pub(super) fn begin_step(&mut self, span: GenerationSpan) {
        let ahead = 1 - self.lattice;
        if self.last_spans[ahead].replace(span) == Some(span) {
            return;
        }
        for id in 1..self.squares.len() as SquareId {
            if self.squares[id].lattice() == ahead {
                self.wake(id, ahead);
            } else if self.squares[id].contents.leaf != LeafId::EMPTY {
                self.wake_readers(id, ahead);
            }
        }
    }

    /// Reads the blocks of the squares that are awake, and prefetches their results, so that the cache misses
    /// overlap. [`Self::compute_awake`] must follow before any edit. Returns how many they are.
    #[inline(never)]
    pub(super) fn prefetch_awake(&mut self, span: GenerationSpan) -> usize {
        self.visits.clear();
        self.visits.extend(self.awake[1 - self.lattice].drain(..).map(|square| {
            let key = Key::new(self.squares.block(square), span);
            self.memo.results.prefetch(key);
            Visit { square, key, guess: 0 }
        }));
        self.visits.len()
    }

    /// Computes those squares. After an edit, both calls may be repeated in the same step.
    #[inline(never)]
    pub(super) fn compute_awake(&mut self, span: GenerationSpan, catalogue: &ShipCatalogue) {
        let squares = &mut self.squares;
        let results = &self.memo.results;
        for visit in &mut self.visits {
            visit.guess = results.guess(visit.key);
        }
        // A branch on each outcome would be mispredicted. So this pass only notes which squares need more.
        let needs_more = self.visits.iter().map(|&Visit { square: id, key, guess }| {
            let square = &mut squares[id];
            let Some(result) = results.get(key, guess) else {
                self.misses.push(Miss { square: id, block: key.block(), result: square.contents });
                return false;
            };
            square.store(result)
        });
        let mut filter = std::mem::take(&mut self.filter);
        let unfinished = filter.positions(needs_more);
        self.misses.iter().for_each(|miss| self.memo.prefetch_for(miss));
        for &index in unfinished {
            self.follow_up(self.visits[index as usize].square);
        }
        self.filter = filter;

        if !self.misses.is_empty() {
            self.memo.compute(&mut self.misses, span, catalogue);
            while let Some(Miss { square, result, .. }) = self.misses.pop() {
                if self.squares[square].store(result) {
                    self.follow_up(square);
                }
            }
        }
    }

    /// Passes on the news from a square that has just been computed.
    #[inline(always)]
    fn follow_up(&mut self, id: SquareId) {
        let square = &mut self.squares[id];
        if square.is_newly_occupied() {
            square.occupied = CoarseMap::FULL;
            self.newly_occupied.push(square.corner);
        }
        if square.contents.leaf.has_ship() {
            self.memo.leaves.prefetch_ship(square.contents.leaf);
            self.with_ships.push(id);
        }
        self.wake_readers(id, self.lattice);
    }

    /// Ends a step, which makes the squares that it computed the present.
    pub(super) fn end_step(&mut self) {
        debug_assert!(self.awake().is_empty());
        self.lattice = 1 - self.lattice;
    }

    /// Drops the squares that are empty and have not been used since the last call, which changes the ids of
    /// the others. Calls `vacated` with the corner of each that was occupied.
    pub(super) fn drop_empty_squares(&mut self, mut vacated: impl FnMut(Cell)) {
        let new_ids = self.squares.retain(|square| {
            let was_used = std::mem::take(&mut square.is_recent);
            let is_kept = was_used || square.is_awake || square.contents != BlockResult::default();
            if !is_kept && square.occupied != CoarseMap::EMPTY {
                vacated(square.corner);
            }
            is_kept
        });
        for id in self.awake.iter_mut().flatten() {
            *id = new_ids[*id as usize];
        }
    }

    /// Empties the memo of all but the leaves of the squares, which are searched for ships afresh.
    pub(super) fn clear_memo(&mut self, catalogue: &ShipCatalogue) -> Result<()> {
        let old_leaves = self.memo.clear()?;
        let mut new_ids = HashMap::new();
        for square in self.squares.iter_mut() {
            let old_id = square.contents.leaf;
            let leaf = new_ids
                .entry(old_id)
                .or_insert_with(|| self.memo.leaves.intern(old_leaves.cells(old_id), catalogue));
            square.contents = BlockResult { leaf: *leaf, ..BlockResult::default() };
        }
        // The envelopes are gone, so every square has to be computed again.
        self.last_spans = [None; 2];
        Ok(())
    }
}
