//! Garbage collection by mark and compact. The `memory` module decides when it runs.
//!
//! Marking sets a bit for each node that the roots reach. Compacting slides the marked nodes to the front of
//! their table, in order. A node's new number is then its *rank*, the count of marks before its own, so no
//! forwarding pointers are needed:
//!
//! ```text
//! old number    0  1  2  3  4  5  6
//! mark          1  0  1  1  0  0  1
//! new number    0     1  2        3
//! ```
//!
//! A memo whose result was not marked becomes unknown again.
//!
//! Marking takes most of the time, so it can stop at a deadline and resume later. Compacting cannot.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::node::{Id, LEAF, LITERAL, UNKNOWN};
use super::store::Store;
use super::value::TableValue;
use crate::kernel::set_bits;

/// The nodes that are visited between two readings of the clock. It is a judgement: enough that the clock
/// costs nothing, and few enough that a deadline is barely overrun.
const VISITS_PER_POLL: usize = 1 << 14;

/// The positions of the two tables in [`Survivors::marks`].
const BRANCHES: usize = 0;
const LEAVES: usize = 1;

/// A mark bit for each number of one table.
struct MarkBits(Vec<u64>);

impl MarkBits {
    /// Marks only number 0, the empty square, which must keep its number.
    fn new(len: usize) -> Self {
        let mut words = vec![0; len.div_ceil(64)];
        words[0] = 1;
        Self(words)
    }

    fn contains(&self, number: usize) -> bool {
        (self.0[number / 64] >> (number % 64)) & 1 == 1
    }

    fn insert(&mut self, number: usize) {
        self.0[number / 64] |= 1 << (number % 64);
    }

    /// The marked numbers, in ascending order.
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(i, &word)| set_bits(word).map(move |bit| 64 * i + bit))
    }

    fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// For each word, the count of marks in the words before it.
    fn word_ranks(&self) -> Vec<u32> {
        let mut ranks = Vec::with_capacity(self.0.len());
        let mut total = 0;
        for word in &self.0 {
            ranks.push(total);
            total += word.count_ones();
        }
        ranks
    }

    /// The count of marks before `number`, given the [`Self::word_ranks`].
    fn rank(&self, number: usize, word_ranks: &[u32]) -> u32 {
        let earlier_in_word = self.0[number / 64] & ((1 << (number % 64)) - 1);
        word_ranks[number / 64] + earlier_in_word.count_ones()
    }
}

/// The marking phase of a collection, and its outcome. The store must not change until the collection ends.
pub(super) struct Survivors {
    marks: [MarkBits; 2],
    /// The mark stack: nodes that are reachable, but may not be marked yet.
    unvisited: Vec<Id>,
    /// Whether memoised work is kept too: the results of surviving nodes, and the key nodes of surviving
    /// squares.
    pub(super) keeps_work: bool,
    /// The next branch to examine in the scan for such key nodes. It starts past the end if none are wanted.
    next_to_scan: usize,
}

/// The table that `id` belongs to, as [`BRANCHES`] or [`LEAVES`], and its number there.
fn table_and_number(id: Id) -> (usize, usize) {
    let table = if id & LEAF == 0 { BRANCHES } else { LEAVES };
    (table, (id & !LEAF) as usize)
}

impl Survivors {
    pub(super) fn starting_from(roots: Vec<Id>, keeps_work: bool, store: &Store) -> Self {
        let marks = [MarkBits::new(store.branches.len()), MarkBits::new(store.leaves.len())];
        Self { marks, unvisited: roots, keeps_work, next_to_scan: if keeps_work { 0 } else { usize::MAX } }
    }

    /// Whether `id` is marked. Literals and unknown memos count as marked, so that they are never followed.
    fn contains(&self, id: Id) -> bool {
        let (table, number) = table_and_number(id);
        id >= LITERAL || self.marks[table].contains(number)
    }

    /// Marks survivors until `deadline`. Returns whether all have been marked.
    pub(super) fn mark(&mut self, store: &Store, deadline: Option<Instant>) -> bool {
        loop {
            for _ in 0..VISITS_PER_POLL {
                match self.unvisited.pop() {
                    Some(id) => self.visit(id, store),
                    None if self.next_to_scan < store.branches.len() => self.scan_for_key_node(store),
                    None => return true,
                }
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return false;
            }
        }
    }

    fn visit(&mut self, id: Id, store: &Store) {
        if self.contains(id) {
            return;
        }
        let (table, number) = table_and_number(id);
        self.marks[table].insert(number);
        if table == BRANCHES {
            if self.keeps_work {
                self.unvisited.push(store.memo(id).load(Relaxed));
            }
            self.unvisited.extend(store.children(id));
        }
    }

    /// Keeps the next branch if it is a key node whose square is marked. A square does not point to its key
    /// nodes, so only a scan finds them. One pass may miss a few, which costs only their recomputation.
    fn scan_for_key_node(&mut self, store: &Store) {
        let id = self.next_to_scan as Id;
        let [square, .., last] = store.children(id);
        let is_key_node = last >= LITERAL;
        if is_key_node && self.contains(square) {
            self.unvisited.push(id);
        }
        self.next_to_scan += 1;
    }

    pub(super) fn branch_count(&self) -> usize {
        self.marks[BRANCHES].count()
    }
}

impl Store {
    /// Compacts the tables to `survivors`, and returns the new id of `root`. All other ids become invalid.
    pub(super) fn keep_only(&mut self, survivors: &Survivors, root: Id) -> Id {
        let word_ranks = survivors.marks.each_ref().map(MarkBits::word_ranks);
        let new_id = |id: Id| {
            let (table, number) = table_and_number(id);
            match id {
                LITERAL.. => id,
                // Only a memo can point to a node that is dropped.
                _ if !survivors.contains(id) => UNKNOWN,
                _ => (id & LEAF) | survivors.marks[table].rank(number, &word_ranks[table]),
            }
        };
        self.branches.compact(survivors.marks[BRANCHES].iter(), |old, new| {
            // The memo is read first, because `fill` resets it and `new` may be `old`.
            let result = new_id(old.result.load(Relaxed));
            new.fill(&old.key().map(new_id));
            new.result.store(result, Relaxed);
        });
        self.leaves.compact(survivors.marks[LEAVES].iter(), |old, new| new.fill(&old.key()));
        new_id(root)
    }
}
