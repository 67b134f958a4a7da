//! Builds a tree from words and runs of live cells, given in any order.
//!
//! The cells are gathered in batches, and each full batch joins the tree with its equal parts shared.
//! So the memory follows the finished tree, not the number of cells.

use hashbrown::HashMap;

use super::assemble::{Assembly, long_runs};
use super::{Node, Tree};
use crate::error::Result;
use crate::kernel::{LEAF_LEVEL, Leaf};
use crate::system::Budget;

/// From this length on, a run is built from shared nodes, at a cost that follows its logarithm.
const LONG_RUN: u64 = 256;
const LONG_RUNS_IN_A_BATCH: usize = 8;
/// A batch has this many leaves, or an eighth of the tree's if that is more.
const LEAST_BATCH: usize = 4096;
/// A leaf in a batch, with its entries in the tables.
const BATCHED_BYTES: f64 = (size_of::<Leaf>() + 128) as f64;

pub(crate) struct Builder {
    /// The index in `leaves` of the leaf at (x / 32, y / 32).
    places: HashMap<[i64; 2], usize>,
    leaves: Vec<Leaf>,
    batch_size: usize,
    /// Each long run's x, y and length.
    long_runs: Vec<(i64, i64, u64)>,
    /// The earlier batches, or `None` once they have outgrown the budget.
    tree: Option<Tree>,
    /// What the batches took before they were united.
    batches_bytes: f64,
    /// At least what the tree takes.
    most_bytes: f64,
    budget: Budget,
}

impl Default for Builder {
    fn default() -> Self {
        Self::within(Budget::UNLIMITED)
    }
}

impl Builder {
    /// A builder that must end with [`Self::try_finish`].
    pub(crate) fn within(budget: Budget) -> Self {
        Self {
            places: HashMap::new(),
            leaves: Vec::new(),
            batch_size: LEAST_BATCH,
            long_runs: Vec::new(),
            tree: Some(Tree::default()),
            batches_bytes: 0.0,
            most_bytes: 0.0,
            budget,
        }
    }

    /// The leaf that holds (`x`, `y`).
    #[inline]
    fn leaf(&mut self, x: i64, y: i64) -> &mut Leaf {
        if self.leaves.len() >= self.batch_size {
            self.add_batch();
        }
        let index = *self.places.entry([x >> LEAF_LEVEL, y >> LEAF_LEVEL]).or_insert_with(|| {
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
            self.long_runs.push((x, y, length));
            if self.long_runs.len() >= LONG_RUNS_IN_A_BATCH {
                self.add_long_runs();
            }
            return;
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

    #[cold]
    fn add_batch(&mut self) {
        // Sharing would only cost time on a tree that fits in one batch.
        let shares = self.batches_bytes > 0.0 || self.leaves.len() >= self.batch_size;
        let room = self.room();
        let mut assembly = Assembly::new(&self.leaves, shares, room);
        let batch = match self.tree {
            Some(_) => assembly.tree(self.places.drain().collect()),
            None => Tree::default(),
        };
        let Assembly { bytes, unshared_bytes, .. } = assembly;
        self.tree.take_if(|_| bytes > room);
        self.places.clear();
        self.leaves.clear();
        self.batches_bytes += bytes;
        let tree_leaves = self.batches_bytes.min(self.most_bytes) / Node::LEAF_BYTES;
        self.batch_size = LEAST_BATCH.max(tree_leaves as usize / 8);
        self.add(&batch, unshared_bytes);
    }

    #[cold]
    fn add_long_runs(&mut self) {
        let runs = std::mem::take(&mut self.long_runs);
        if self.tree.is_some() && !runs.is_empty() {
            let batch = long_runs(&runs);
            // Where they cross earlier runs, those are copied.
            self.add(&batch, 2.0 * batch.bytes());
        }
    }

    /// `growth` is the most that the union can add to the tree's bytes.
    fn add(&mut self, batch: &Tree, growth: f64) {
        let Some(tree) = self.tree.take().map(|tree| tree.union(batch)) else { return };
        self.most_bytes += growth;
        if self.room() < self.batch_size as f64 * 2.0 * Node::LEAF_BYTES {
            self.most_bytes = tree.bytes();
        }
        self.tree = Some(tree).filter(|_| self.most_bytes <= self.budget.left());
    }

    /// The bytes that are left for the nodes of the next batch.
    fn room(&self) -> f64 {
        self.budget.left() - self.most_bytes - self.leaves.capacity() as f64 * BATCHED_BYTES
    }

    /// Fails if the cells have outgrown the budget.
    pub(crate) fn require_room(&self) -> Result<()> {
        self.tree.as_ref().map(drop).ok_or_else(|| self.budget.exceeded_by("the pattern"))
    }

    /// The tree, unless it has outgrown the budget.
    pub(crate) fn try_finish(mut self) -> Result<Tree> {
        self.add_batch();
        self.add_long_runs();
        self.require_room()?;
        Ok(self.tree.unwrap_or_default())
    }

    /// The tree of a builder that has no budget.
    pub(crate) fn finish(self) -> Tree {
        let tree = self.try_finish();
        debug_assert!(tree.is_ok());
        tree.unwrap_or_default()
    }
}
