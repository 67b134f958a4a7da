//! A map whose size stays flat however long a search runs.

use std::hash::Hash;

use hashbrown::HashMap;

/// A memory that has taken in this much is emptied. The common shapes are soon learned again.
const MOST_BYTES: usize = 4 << 20;

pub(super) struct Memory<K, V> {
    known: HashMap<K, V>,
    bytes: usize,
}

impl<K: Hash + Eq, V> Memory<K, V> {
    pub(super) fn new() -> Self {
        Self { known: HashMap::new(), bytes: 0 }
    }

    #[inline]
    pub(super) fn get(&self, key: &K) -> Option<&V> {
        self.known.get(key)
    }

    /// `bytes` is what the key holds on the heap.
    pub(super) fn learn(&mut self, key: K, bytes: usize, fact: V) {
        if self.bytes > MOST_BYTES {
            self.known.clear();
            self.bytes = 0;
        }
        self.bytes += bytes + size_of::<(K, V)>();
        self.known.insert(key, fact);
    }
}
