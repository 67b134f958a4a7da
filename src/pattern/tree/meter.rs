//! Lets an operation that builds a tree be stopped part of the way.
//!
//! Two small trees can combine into a vast one, as stripes that cross do. So an operation counts what it builds. Once
//! it has been refused, it goes no deeper while its recursion unwinds, and the result is thrown away.

use super::Node;
use crate::error::{Error, Result};

/// Nodes between questions. They take well under a megabyte and a millisecond.
const NODES_PER_QUESTION: u32 = 1024;
/// A hash table takes up to this many times the size of its entries, while it is being doubled.
const TABLE_OVERHEAD: f64 = 3.5;

/// Says whether an operation that has taken so many bytes may go on.
type Permission<'a> = &'a dyn Fn(f64) -> Result<()>;

pub(crate) struct Meter<'a> {
    permission: Permission<'a>,
    bytes: f64,
    nodes: u32,
    refusal: Option<Error>,
}

impl<'a> Meter<'a> {
    pub(crate) fn unlimited() -> Self {
        Self { permission: &|_| Ok(()), bytes: 0.0, nodes: 0, refusal: None }
    }

    /// The result of `operation`, unless `permission` stops it.
    pub(crate) fn run<T>(permission: Permission<'a>, operation: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let mut meter = Self { permission, ..Self::unlimited() };
        let result = operation(&mut meter);
        meter.refusal.map_or(Ok(result), Err)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.refusal.is_some()
    }

    /// Counts a node that was built, and the bytes of its entry in a memo.
    pub(super) fn count(&mut self, node: &Node, memo_entry: usize) {
        self.bytes += node.own_bytes() + TABLE_OVERHEAD * memo_entry as f64;
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_PER_QUESTION) && !self.is_stopped() {
            self.refusal = (self.permission)(self.bytes).err();
        }
    }
}
