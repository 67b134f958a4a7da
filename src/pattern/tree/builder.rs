//! Builds a tree from words and runs of live cells, given in any order.

use hashbrown::HashMap;

use super::{Node, Tree};
use crate::geometry::{Point, Rect};
use crate::kernel::{LEAF_LEVEL, Leaf};

/// From this length on, a run is built from shared nodes, at a cost that follows its logarithm.
const LONG_RUN: u64 = 256;

#[derive(Default)]
pub(crate) struct Builder {
    /// The index in `leaves` of the leaf at (x / 32, y / 32).
    places: HashMap<(i64, i64), usize>,
    leaves: Vec<Leaf>,
    /// Each long run's x, y and length.
    long_runs: Vec<(i64, i64, u64)>,
}

impl Builder {
    /// The leaf that holds (`x`, `y`).
    #[inline]
    fn leaf(&mut self, x: i64, y: i64) -> &mut Leaf {
        let index = *self.places.entry((x >> LEAF_LEVEL, y >> LEAF_LEVEL)).or_insert_with(|| {
            self.leaves.push(Leaf::EMPTY);
            self.leaves.len() - 1
        });
        &mut self.leaves[index]
    }

    /// Brings cell (`x` + i, `y`) to life for each set bit i. None of them may lie beyond `i64`.
    #[inline]
    pub(crate) fn word(&mut self, x: i64, y: i64, bits: u64) {
        let (mut x, mut bits) = (x & !31, u128::from(bits) << (x & 31));
        while bits != 0 {
            if bits as u32 != 0 {
                self.leaf(x, y).0[(y & 31) as usize] |= bits as u32;
            }
            (x, bits) = (x.wrapping_add(32), bits >> 32);
        }
    }

    /// As [`Self::word`] for each of `rows` from `y` down, with one look-up for each leaf that they touch.
    pub(crate) fn rows(&mut self, x: i64, y: i64, rows: &[u64]) {
        let (upper, lower) = rows.split_at(rows.len().min(32 - (y & 31) as usize));
        let columns = u128::from(upper.iter().fold(0, |any, row| any | row)) << (x & 31);
        for part in (0..3).map(|i| 32 * i).filter(|part| (columns >> part) as u32 != 0) {
            let leaf = &mut self.leaf(x + part, y).0[(y & 31) as usize..];
            let shift = part - (x & 31);
            for (cells, row) in leaf.iter_mut().zip(upper) {
                *cells |= (row << (-shift).max(0) >> shift.max(0)) as u32;
            }
        }
        if !lower.is_empty() {
            self.rows(x, y + upper.len() as i64, lower);
        }
    }

    /// Brings `length` cells to life, from (`x`, `y`) rightwards. None of them may lie beyond `i64`.
    pub(crate) fn run(&mut self, x: i64, y: i64, length: u64) {
        if length >= LONG_RUN {
            return self.long_runs.push((x, y, length));
        }
        for done in (0..length).step_by(64) {
            self.word(x + done as i64, y, u64::MAX >> 64u64.saturating_sub(length - done));
        }
    }

    /// Brings a row's cells to life from (`x`, `y`) rightwards, where `alive` says so.
    pub(crate) fn row<T>(&mut self, x: i64, y: i64, cells: &[T], alive: impl Fn(&T) -> bool) {
        for (i, cells) in cells.chunks(64).enumerate() {
            let bits = cells.iter().rev().fold(0, |bits, cell| bits << 1 | u64::from(alive(cell)));
            self.word(x + 64 * i as i64, y, bits);
        }
    }

    /// The tree, on the lattice through (0, 0).
    pub(crate) fn finish(self) -> Tree {
        let mut places = vec![[0; 2]; self.leaves.len()];
        for ((x, y), index) in self.places {
            places[index] = [x, y];
        }
        let placed = places.into_iter().zip(self.leaves.into_iter().map(Node::from_leaf));
        assemble(placed.filter(|(_, node)| !node.is_empty()).collect()).union(&long_runs(&self.long_runs))
    }
}

/// Takes leaves with their places, in units of a leaf.
fn assemble(mut leaves: Vec<([i64; 2], Node)>) -> Tree {
    let extent = |axis: usize| {
        let along = || leaves.iter().map(|(place, _)| place[axis]);
        along().min().zip(along().max())
    };
    let (Some(across), Some(down)) = (extent(0), extent(1)) else { return Tree::default() };
    // The root's quadrants lie on the lattice, and so every node below them does.
    let spans_two = |(least, most): (i64, i64), depth: u32| (most >> depth) - (least >> depth) <= 1;
    let depth = (0..).find(|&depth| spans_two(across, depth) && spans_two(down, depth)).unwrap_or(63);
    let corner = [across.0 >> depth << depth, down.0 >> depth << depth];
    for (place, _) in &mut leaves {
        *place = [place[0] - corner[0], place[1] - corner[1]];
    }
    let origin = Point::new(i128::from(corner[0]) << LEAF_LEVEL, i128::from(corner[1]) << LEAF_LEVEL);
    Tree { root: gather(&mut leaves, depth + 1), level: LEAF_LEVEL + depth + 1, origin }
}

fn gather(leaves: &mut [([i64; 2], Node)], depth: u32) -> Node {
    if depth == 0 || leaves.is_empty() {
        return leaves.first_mut().map(|(_, node)| std::mem::take(node)).unwrap_or_default();
    }
    let [north, south] = partition(leaves, |(place, _)| place[1] >> (depth - 1) & 1 == 0);
    let [[nw, ne], [sw, se]] =
        [north, south].map(|half| partition(half, |(place, _)| place[0] >> (depth - 1) & 1 == 0));
    Node::branch([nw, ne, sw, se].map(|quadrant| gather(quadrant, depth - 1)))
}

fn partition<T>(items: &mut [T], goes_first: impl Fn(&T) -> bool) -> [&mut [T]; 2] {
    let mut split = 0;
    for i in 0..items.len() {
        if goes_first(&items[i]) {
            items.swap(split, i);
            split += 1;
        }
    }
    items.split_at_mut(split).into()
}

/// Unites halves, not one run after another, which would take quadratic time on a staircase.
fn long_runs(runs: &[(i64, i64, u64)]) -> Tree {
    match *runs {
        [] => Tree::default(),
        [(x, y, length)] => line(x, y, length.ilog2() + 2).cropped(&Rect::new(x, y, length, 1)),
        _ => long_runs(&runs[..runs.len() / 2]).union(&long_runs(&runs[runs.len() / 2..])),
    }
}

/// Row `y`, all alive, across a square of side 2^`level` that has (`x`, `y`) in its NW quadrant.
fn line(x: i64, y: i64, level: u32) -> Tree {
    let on_lattice = |position: i64| i128::from(position) >> (level - 1) << (level - 1);
    let row = i128::from(y) - on_lattice(y);
    let mut leaf = Leaf::EMPTY;
    leaf.0[(row & 31) as usize] = u32::MAX;
    let root = (LEAF_LEVEL..level).fold(Node::from_leaf(leaf), |line, level| {
        Node::branch(
            [0, 0, 1, 1].map(|half| if row >> level & 1 == half { line.clone() } else { Node::Empty }),
        )
    });
    Tree { root, level, origin: Point::new(on_lattice(x), on_lattice(y)) }
}
