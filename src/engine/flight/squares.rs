//! The squares of the ground, and the links between them.
//!
//! The squares are 32 x 32 and lie on two *lattices*, half a square apart. One lattice holds the present
//! cells. A step computes the other from it: each square there is the centre of the *block* of four that
//! overlap it.
//!
//! ```text
//! +-------+-------+
//! | NW    |    NE |     The square in the middle is computed from the four around it. In the next step it
//! |   +---+---+   |     is one of the four from which each of those is computed. So one set of links leads
//! +---|       |---+     both to the squares that it reads, and to the squares that read it.
//! |   +---+---+   |
//! | SW    |    SE |
//! +-------+-------+
//! ```

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

use super::envelope::CoarseMap;
use super::results::{Block, BlockResult};
use crate::engine::hashing::hash_pair;
use crate::kernel::LEAF_SIDE;
use crate::objects::cell_list::Extent;
use crate::rule::Cell;

pub(super) const SIDE: i64 = LEAF_SIDE as i64;
/// The distance between the two lattices, along both x and y.
pub(super) const STAGGER: i64 = SIDE / 2;

/// The index of a square.
pub(super) type SquareId = u32;
/// The square that stands for all that do not exist. It is always empty.
pub(super) const NO_SQUARE: SquareId = 0;

/// One square, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Square {
    /// Its top-left cell.
    pub(super) corner: Cell,
    /// The squares of the other lattice to the NW, NE, SW and SE.
    pub(super) links: [SquareId; 4],
    /// Its cells, and where it had live cells during the step that led to them.
    pub(super) contents: BlockResult,
    pub(super) is_awake: bool,
    /// The whole square once it has had an envelope, which makes it an obstacle to ships. Until then it is
    /// empty.
    pub(super) occupied: CoarseMap,
    /// Whether it has been used since empty squares were last dropped.
    pub(super) is_recent: bool,
}

impl Square {
    /// Gives it the result of its block. Returns whether its cells have changed or hold a ship, or it is
    /// newly occupied.
    #[inline(always)]
    pub(super) fn store(&mut self, result: BlockResult) -> bool {
        self.is_awake = false;
        self.is_recent = true;
        let has_changed = std::mem::replace(&mut self.contents, result).leaf != result.leaf;
        has_changed | result.leaf.has_ship() | self.is_newly_occupied()
    }

    #[inline(always)]
    pub(super) fn is_newly_occupied(&self) -> bool {
        !self.contents.coarse.is_within(self.occupied)
    }

    /// 0 for the lattice through (0, 0), or else 1.
    pub(super) fn lattice(&self) -> usize {
        usize::from(self.corner.0 % SIDE != 0)
    }
}

/// The first column or row of the squares of a lattice that hold this column or row.
#[inline]
fn rounded_down(position: i64, lattice: usize) -> i64 {
    position - (position - STAGGER * lattice as i64).rem_euclid(SIDE)
}

/// The corners of the squares of a lattice that overlap a box.
#[inline]
pub(super) fn corners_in(
    [(left, right), (top, bottom)]: Extent,
    lattice: usize,
) -> impl Iterator<Item = Cell> {
    let starts = move |least: i64, most: i64| (rounded_down(least, lattice)..most + 1).step_by(LEAF_SIDE);
    starts(top, bottom).flat_map(move |y| starts(left, right).map(move |x| (x, y)))
}

/// The corners of the squares that overlap the one at `corner`, in the order of [`Square::links`].
fn linked_corners((x, y): Cell) -> [Cell; 4] {
    [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(|(dx, dy)| (x + dx * STAGGER, y + dy * STAGGER))
}

#[inline]
fn hash((x, y): Cell) -> u64 {
    hash_pair([x as u64, y as u64])
}

/// The squares of both lattices. Any two that overlap are linked.
pub(super) struct Squares {
    all: Vec<Square>,
    by_corner: HashTable<SquareId>,
}

impl Squares {
    pub(super) fn new() -> Self {
        Self { all: vec![Square::default()], by_corner: HashTable::new() }
    }

    /// The number of ids in use, with [`NO_SQUARE`].
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.all[..]) + self.by_corner.allocation_size()
    }

    /// Every square, in the order of their ids.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Square> {
        self.all.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Square> {
        self.all.iter_mut()
    }

    /// The leaves that a square is computed from.
    #[inline]
    pub(super) fn block(&self, id: SquareId) -> Block {
        self[id].links.map(|input| self[input].contents.leaf)
    }

    #[inline]
    pub(super) fn find(&self, corner: Cell) -> SquareId {
        self.by_corner.find(hash(corner), |&id| self[id].corner == corner).map_or(NO_SQUARE, |&id| id)
    }

    pub(super) fn find_or_add(&mut self, corner: Cell) -> SquareId {
        let known = self.find(corner);
        if known != NO_SQUARE {
            return known;
        }
        let id = self.all.len() as SquareId;
        let links = linked_corners(corner).map(|other| self.find(other));
        for (side, &other) in links.iter().enumerate().filter(|&(_, &other)| other != NO_SQUARE) {
            let opposite_side = 3 - side;
            self[other].links[opposite_side] = id;
        }
        self.all.push(Square { corner, links, is_recent: true, ..Square::default() });
        self.by_corner.insert_unique(hash(corner), id, |&id| hash(self.all[id as usize].corner));
        id
    }

    /// The four squares that read this one, which are added if need be.
    #[inline(always)]
    pub(super) fn readers(&mut self, id: SquareId) -> [SquareId; 4] {
        let [nw, ne, sw, se] = self[id].links.map(|link| link == NO_SQUARE);
        if nw | ne | sw | se {
            self.add_readers(id);
        }
        self[id].links
    }

    #[cold]
    fn add_readers(&mut self, id: SquareId) {
        for corner in linked_corners(self[id].corner) {
            self.find_or_add(corner);
        }
    }

    /// The square of `lattice` whose NW link holds the corner of `area`. It is added if need be. Its four
    /// links cover the area, if that is no larger than a square.
    ///
    /// `hint` is the answer for a similar area one step ago, whose links usually save a look-up. Any id will
    /// do.
    #[inline]
    pub(super) fn around(&mut self, area: Extent, lattice: usize, hint: SquareId) -> SquareId {
        let [x, y] = area.map(|(least, _)| rounded_down(least + STAGGER, lattice));
        let earlier = self.all.get(hint as usize).unwrap_or(&self[NO_SQUARE]);
        let guess = earlier.links[usize::from(x > earlier.corner.0) + 2 * usize::from(y > earlier.corner.1)];
        let is_right = guess != NO_SQUARE && self[guess].corner == (x, y);
        let id = if is_right { guess } else { self.find_or_add((x, y)) };
        self[id].is_recent = true;
        id
    }

    /// Keeps the squares that `keeps` accepts. Returns the new id of each old one, which is [`NO_SQUARE`] if
    /// it was dropped.
    pub(super) fn retain(&mut self, mut keeps: impl FnMut(&mut Square) -> bool) -> Vec<SquareId> {
        let mut new_ids = vec![NO_SQUARE; self.all.len()];
        let mut kept = 1;
        for (old_id, new_id) in new_ids.iter_mut().enumerate().skip(1) {
            if keeps(&mut self.all[old_id]) {
                *new_id = kept as SquareId;
                self.all[kept] = self.all[old_id];
                kept += 1;
            }
        }
        self.all.truncate(kept);
        let links = self.all.iter_mut().flat_map(|square| &mut square.links);
        for id in links.chain(self.by_corner.iter_mut()) {
            *id = new_ids[*id as usize];
        }
        self.by_corner.retain(|id| *id != NO_SQUARE);
        new_ids
    }
}

impl Index<SquareId> for Squares {
    type Output = Square;

    #[inline(always)]
    fn index(&self, id: SquareId) -> &Square {
        &self.all[id as usize]
    }
}

impl IndexMut<SquareId> for Squares {
    #[inline(always)]
    fn index_mut(&mut self, id: SquareId) -> &mut Square {
        &mut self.all[id as usize]
    }
}
