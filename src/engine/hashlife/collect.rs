//! Garbage collection: mark what is reachable, slide it down, and rebuild the indexes.

use super::store::{Branch, EMPTY, Id, LEAF, Store, UNKNOWN};
use crate::kernel::set_bits;

/// A bit for each number of one table.
struct Marks(Vec<u64>);

impl Marks {
    /// Number 0, the empty square, is always kept.
    fn new(len: usize) -> Self {
        let mut words = vec![0; len.div_ceil(64)];
        words[0] = 1;
        Self(words)
    }

    fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 == 1
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(i, &word)| set_bits(word).map(move |bit| 64 * i + bit))
    }

    fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// For each word, the marks in the words before it.
    fn ranks(&self) -> Vec<u32> {
        self.0
            .iter()
            .scan(0, |total, word| Some(std::mem::replace(total, *total + word.count_ones())))
            .collect()
    }
}

/// The squares that a collection will keep: branches, then leaves.
pub(super) struct Survivors([Marks; 2]);

fn table_and_number(id: Id) -> (usize, usize) {
    (usize::from(id & LEAF != 0), (id & !LEAF) as usize)
}

impl Survivors {
    fn contains(&self, id: Id) -> bool {
        let (table, number) = table_and_number(id);
        id != UNKNOWN && self.0[table].contains(number)
    }

    /// The numbers of branches and of leaves.
    pub(super) fn counts(&self) -> [usize; 2] {
        self.0.each_ref().map(Marks::count)
    }
}

impl Store {
    /// What can be reached from `roots` through children and, if `with_results`, through memos.
    pub(super) fn reachable(&self, mut roots: Vec<Id>, with_results: bool) -> Survivors {
        let mut found = Survivors([Marks::new(self.branches.len()), Marks::new(self.leaves.len())]);
        while let Some(id) = roots.pop() {
            if id == UNKNOWN || found.contains(id) {
                continue;
            }
            let (table, number) = table_and_number(id);
            found.0[table].0[number / 64] |= 1 << (number % 64);
            if id & LEAF == 0 {
                let branch = self.branch(id);
                roots.push(if with_results { branch.result } else { EMPTY });
                roots.extend(branch.children);
            }
        }
        found
    }

    /// Drops all but `survivors` and the memos among them. Returns the new id of `root`.
    pub(super) fn keep_only(&mut self, survivors: &Survivors, root: Id) -> Id {
        let ranks = survivors.0.each_ref().map(Marks::ranks);
        let moved = |id: Id| {
            if !survivors.contains(id) {
                return UNKNOWN;
            }
            let (table, number) = table_and_number(id);
            let earlier_in_word = survivors.0[table].0[number / 64] & ((1 << (number % 64)) - 1);
            id & LEAF | (ranks[table][number / 64] + earlier_in_word.count_ones())
        };
        let update =
            |branch: Branch| Branch { children: branch.children.map(moved), result: moved(branch.result) };
        self.branches.compact(survivors.0[0].iter(), update);
        self.leaves.compact(survivors.0[1].iter(), |leaf| leaf);
        self.slow_results = std::mem::take(&mut self.slow_results)
            .into_iter()
            .map(|((id, exponent), result)| ((moved(id), exponent), moved(result)))
            .filter(|&((id, _), result)| id != UNKNOWN && result != UNKNOWN)
            .collect();
        self.pinned.clear();
        self.fuel = 0;
        moved(root)
    }
}
