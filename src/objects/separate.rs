//! The proof that objects are separate: it splits a board into parts that evolve independently.
//!
//! **Claim.** For the generations that were watched, each part on its own evolves just as it did on the whole
//! board.
//!
//! **Idea.** Every live cell starts as a part of its own. The board is stepped, each cell is labelled with
//! the part of its parents, and a union-find merges two parts whenever one depends on the other. There are
//! two ways to depend:
//!
//! 1. A cell that is alive, or is being born, depends on all its live neighbours. They are merged at once.
//! 2. A cell stays dead between several parts, but one of them alone would give birth there. That part
//!    depends on another to overcrowd the cell. Such a cell is recorded as a [`Contact`], and the contacts
//!    are resolved at the end.
//!
//! Parts that merely share a dead neighbour stay apart:
//!
//! ```text
//! OO*OO    A bi-block is two parts. Each block          OO..    An aircraft carrier is one part. Its
//! OO*OO    gives a cell * only two neighbours.          O*.O    left half alone would give birth at *.
//!                                                       ..OO
//! ```
//!
//! This is the line that apgsearch and Catagolue draw between an object and a pseudo-object.
//!
//! **Invariant.** In the end, each live cell has all its parents in its own part, and no part alone gives
//! birth at a cell that stayed dead. The claim follows by induction on the generations.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::cell_list::CellList;
use super::list_stepper::{ListStepper, LiveSquare, scan};
use super::memory::{BYTES_PER_CELL, require_room, room};
use crate::error::Result;
use crate::rule::{Cell, Grid, Table};
use crate::system::Control;

/// One part's share of the live cells in a 3 x 3 square.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct PartShare {
    part: u32,
    /// The part's cells in the square, as an index into a [`Table`].
    bits: u16,
}

impl PartShare {
    /// Whether these cells alone would bring the middle of the square to life.
    fn gives_birth(&self, table: &Table) -> bool {
        table.next(self.bits.into())
    }
}

/// The shares of a square. Cells that touch are one part, so at most four parts lie around a dead cell.
type Shares = SmallVec<[PartShare; 4]>;

/// The surroundings of a cell that stayed dead between several parts.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Contact {
    shares: Shares,
    /// Whether the table for odd generations applied.
    is_odd: bool,
}

/// An estimate of what a hash set takes for each contact while it doubles: the old table and the new, and
/// their slack.
const BYTES_PER_CONTACT: f64 = 3.5 * size_of::<Contact>() as f64;

/// Disjoint sets of the indices of the first generation's cells. A part is named by the least index in it.
#[derive(Clone)]
pub(crate) struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    /// The current name of the part that holds `index`.
    pub(crate) fn find(&mut self, mut index: u32) -> u32 {
        while self.parents[index as usize] != index {
            // Path halving keeps later searches short.
            let grandparent = self.parents[self.parents[index as usize] as usize];
            self.parents[index as usize] = grandparent;
            index = grandparent;
        }
        index
    }

    /// Merges the parts that hold `a` and `b`, and returns the name of the result.
    pub(crate) fn merge(&mut self, a: u32, b: u32) -> u32 {
        let a = self.find(a);
        let b = self.find(b);
        self.parents[a.max(b) as usize] = a.min(b);
        a.min(b)
    }

    /// The same shares, sorted by their parts' current names, and combined where parts have been merged.
    fn combined(&mut self, shares: &[PartShare]) -> Shares {
        let mut combined: Shares =
            shares.iter().map(|share| PartShare { part: self.find(share.part), bits: share.bits }).collect();
        combined.sort_unstable();
        combined.dedup_by(|next, kept| {
            let is_same_part = next.part == kept.part;
            kept.bits |= if is_same_part { next.bits } else { 0 };
            is_same_part
        });
        combined
    }

    /// Splits a list into one list for each part, given each cell's label.
    fn split(&mut self, whole: &CellList, labels: impl Iterator<Item = u32>) -> Vec<CellList> {
        // Sorting by part and then by index keeps each part in reading order.
        let mut by_part: Vec<(u32, u32)> = labels.map(|label| self.find(label)).zip(0..).collect();
        by_part.sort_unstable();
        let list = |part: &[(u32, u32)]| CellList {
            cells: part.iter().map(|&(_, index)| whole.cells[index as usize]).collect(),
            is_odd: whole.is_odd,
        };
        by_part.chunk_by(|a, b| a.0 == b.0).map(list).collect()
    }
}

/// Splits a board into *clusters*, in which each cell shares a neighbour with another. Whatever the rule, no
/// cluster affects another in the next generation.
pub(crate) fn clusters(board: &CellList, grid: Grid) -> Vec<CellList> {
    connected_through(|_| true, board, grid)
}

/// Splits a board into *islands*, in which each cell touches another.
pub(crate) fn islands(board: &CellList, grid: Grid) -> Vec<CellList> {
    connected_through(|square| square.bits & Table::CENTRE != 0, board, grid)
}

/// Splits a board into the parts that are held together by those squares that `connects` accepts.
fn connected_through(connects: impl Fn(&LiveSquare) -> bool, board: &CellList, grid: Grid) -> Vec<CellList> {
    let indices = 0..board.cells.len() as u32;
    let mut parts = UnionFind { parents: indices.clone().collect() };
    scan(grid, &board.cells, |square| {
        if connects(square) {
            let mut merged = None;
            square.for_each_live(|_, index| {
                merged = Some(merged.map_or(index as u32, |part| parts.merge(part, index as u32)));
            });
        }
    });
    parts.split(board, indices)
}

/// The parts into which a board fell while it was watched.
pub(crate) struct Separation {
    pub(crate) parts: UnionFind,
    /// The board at the end of the watch.
    pub(crate) last: CellList,
    /// For each cell of `last`, the index of a cell of the first generation that is in the same part.
    pub(crate) labels: Vec<u32>,
    /// Whether a part had to be merged with one of several others, so that another separation might be as
    /// good.
    pub(crate) had_choice: bool,
}

impl Separation {
    /// Watches `first` for `generations`.
    pub(crate) fn of(
        first: &CellList,
        generations: u64,
        stepper: &ListStepper,
        control: &Control,
    ) -> Result<Self> {
        let labels: Vec<u32> = (0..first.cells.len() as u32).collect();
        let last = CellList { cells: first.cells.clone(), is_odd: first.is_odd };
        let parts = UnionFind { parents: labels.clone() };
        let mut separation = Self { parts, last, labels, had_choice: false };
        let mut contacts = HashSet::new();
        for generation in 0..generations {
            control.require_not_cancelled()?;
            let bytes = BYTES_PER_CELL * separation.labels.len().max(first.cells.len()) as f64;
            require_room(control, bytes)?;
            if generation == 0 {
                // Until the cells that touch have been merged, nearly every square looks like a contact.
                separation.step(stepper, None::<fn(Contact)>);
            }
            // The set stops growing once it has passed the memory limit, and the check after the step then
            // fails.
            let max_contacts = ((room(control) - bytes) / BYTES_PER_CONTACT) as usize;
            (separation.last, separation.labels) = separation.step(
                stepper,
                Some(|contact| {
                    if contacts.len() <= max_contacts {
                        contacts.insert(contact);
                    }
                }),
            );
            require_room(control, bytes + BYTES_PER_CONTACT * contacts.len() as f64)?;
        }
        // Sorting keeps the result from depending on the order of the hash set.
        let mut contacts: Vec<Contact> = contacts.into_iter().collect();
        contacts.sort_unstable();
        separation.resolve_contacts(&contacts, stepper);
        Ok(separation)
    }

    /// The parts as they were at the start. `first` must be the list that was watched.
    pub(crate) fn first_parts(&mut self, first: &CellList) -> Vec<CellList> {
        self.parts.split(first, 0..first.cells.len() as u32)
    }

    /// The parts as they are at the end of the watch.
    pub(crate) fn last_parts(&mut self) -> Vec<CellList> {
        self.parts.split(&self.last, self.labels.iter().copied())
    }

    /// Returns the generation after `last` and its labels. On the way it merges the parts around each cell
    /// that is alive or is being born, and calls `record` with each contact if it is given.
    fn step(
        &mut self,
        stepper: &ListStepper,
        mut record: Option<impl FnMut(Contact)>,
    ) -> (CellList, Vec<u32>) {
        let Self { parts, last, labels, .. } = self;
        let table = stepper.table(last.is_odd);
        // A hexagonal or von Neumann rule ignores some cells of the square.
        let neighbourhood = stepper.rule.neighbourhood().bits() | Table::CENTRE;
        let mut cells: Vec<Cell> = Vec::with_capacity(labels.len());
        let mut next_labels = Vec::with_capacity(labels.len());
        let is_odd = last.is_odd && stepper.rule.alternates();
        scan(stepper.rule.grid(), &last.cells, |square: &LiveSquare| {
            let lives = table.next(square.bits);
            if lives || square.bits & Table::CENTRE != 0 {
                let mut merged = None;
                square.for_each_live(|bit, index| {
                    if bit & neighbourhood != 0 && merged != Some(labels[index]) {
                        merged = Some(merged.map_or(labels[index], |part| parts.merge(part, labels[index])));
                    }
                });
                if lives {
                    cells.push(square.middle);
                    next_labels.extend(merged);
                }
            } else if let Some(record) = &mut record
                && subset_gives_birth(square.bits & neighbourhood, table)
            {
                let mut shares = Shares::new();
                square.for_each_live(|bit, index| {
                    if bit & neighbourhood != 0 {
                        shares.push(PartShare { part: labels[index], bits: bit as u16 });
                    }
                });
                // Most such squares lie inside one part, which is no contact.
                let first_part = parts.find(shares[0].part);
                if shares.iter().all(|share| parts.find(share.part) == first_part) {
                    return;
                }
                let shares = parts.combined(&shares);
                // Of three or more parts, two may be merged later and then give birth together.
                if shares.len() > 2 || shares.iter().any(|share| share.gives_birth(table)) {
                    record(Contact { shares, is_odd });
                }
            }
        });
        (CellList { cells, is_odd: !last.is_odd }, next_labels)
    }

    /// Merges each part that would give birth on its own with a part that prevents the birth.
    ///
    /// Where only one other part is there, the merge is forced. Forced merges go first, as they may make a
    /// choice unnecessary. When none is left, one choice is made: the other part with the most cells in the
    /// square.
    fn resolve_contacts(&mut self, contacts: &[Contact], stepper: &ListStepper) {
        loop {
            let mut has_merged = false;
            let mut first_choice = None;
            for contact in contacts {
                let shares = self.parts.combined(&contact.shares);
                let table = stepper.table(contact.is_odd);
                let Some(parent) = shares.iter().find(|share| share.gives_birth(table)) else { continue };
                let others = shares.iter().filter(|share| share.part != parent.part);
                let Some(inhibitor) = others.max_by_key(|share| share.bits.count_ones()) else { continue };
                if shares.len() == 2 {
                    self.parts.merge(parent.part, inhibitor.part);
                    has_merged = true;
                } else if first_choice.is_none() {
                    first_choice = Some((parent.part, inhibitor.part));
                }
            }
            if !has_merged {
                let Some((parent, inhibitor)) = first_choice else { return };
                self.parts.merge(parent, inhibitor);
                self.had_choice = true;
            }
        }
    }
}

/// Whether some proper subset of a dead cell's live neighbours would bring it to life.
fn subset_gives_birth(neighbours: usize, table: &Table) -> bool {
    let mut subset = neighbours;
    while subset != 0 {
        // Subtracting 1 and masking counts down through all the subsets of a mask.
        subset = (subset - 1) & neighbours;
        if table.next(subset) {
            return true;
        }
    }
    false
}
