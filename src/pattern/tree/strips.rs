//! A tree's leaves and cells in reading order.

use num_traits::ToPrimitive;

use super::{Node, Tree};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, set_bits};
use crate::limits;

/// The occupied squares that share their rows, from left to right.
pub(crate) struct Strip {
    pub(crate) y: i128,
    /// Each node's x, and the node.
    pub(crate) nodes: Vec<(i128, Node)>,
    level: u32,
}

impl Tree {
    /// The strips of leaves from top to bottom, placed relative to `reference`.
    ///
    /// Fails if they lie more than about 2^120 cells from it.
    pub(crate) fn strips(&self, reference: &Point) -> Result<impl Iterator<Item = Strip> + use<>> {
        let tree = self.trimmed();
        let offset = if tree.is_empty() { Point::default() } else { &tree.origin - reference };
        let near =
            |value: &num_bigint::BigInt| value.to_i128().filter(|_| value.bits() < 120 && tree.level < 120);
        let (x, y) = near(&offset.x).zip(near(&offset.y)).ok_or_else(beyond_i64)?;
        let mut pending = vec![Strip { y, nodes: vec![(x, tree.root)], level: tree.level }];
        pending.retain(|strip| !strip.nodes[0].1.is_empty());
        Ok(std::iter::from_fn(move || {
            loop {
                let strip = pending.pop()?;
                if strip.level == LEAF_LEVEL {
                    return Some(strip);
                }
                pending
                    .extend([strip.half(1), strip.half(0)].into_iter().filter(|half| !half.nodes.is_empty()));
            }
        }))
    }

    /// The live cells in reading order. Fails if they are too many, or one lies beyond `i64`.
    pub(crate) fn cells(&self) -> Result<impl Iterator<Item = (i64, i64)> + use<>> {
        self.require_listable(limits::LISTED_CELLS, "a list of cells")?;
        self.require_i64()?;
        let words = self.strips(&Point::default())?.flat_map(Strip::into_words);
        Ok(words
            .flat_map(|(x, y, bits)| set_bits(bits.into()).map(move |i| ((x + i as i128) as i64, y as i64))))
    }

    /// Fails if there are more than `limit` cells, which is what `purpose` can hold.
    pub(crate) fn require_listable(&self, limit: u64, purpose: &str) -> Result<()> {
        let limit = if self.root.rough_population() > limit as f64 {
            format!("{limit} cells")
        } else if self.root.leaf_count() > limits::LISTED_SQUARES as f64 {
            format!("{} occupied squares of 32 x 32", limits::LISTED_SQUARES)
        } else {
            return Ok(());
        };
        let population = self.population();
        Err(Error::too_large(format!(
            "{population} live cells are too many for {purpose}: the limit is {limit}"
        )))
    }

    /// Fails if a cell lies beyond `i64`.
    pub(crate) fn require_i64(&self) -> Result<()> {
        let Some(bounds) = self.bounds() else { return Ok(()) };
        let last = &bounds.end() - &Point::new(1, 1);
        bounds.corner().to_i64().and(last.to_i64()).map(drop).ok_or_else(beyond_i64)
    }
}

impl Strip {
    /// The upper (0) or lower (1) half.
    fn half(&self, half: usize) -> Strip {
        let (level, mut nodes) = (self.level - 1, Vec::new());
        for (x, node) in &self.nodes {
            let children = [*x, x + (1 << level)].into_iter().zip(&node.children()[2 * half..]);
            nodes
                .extend(children.filter(|(_, child)| !child.is_empty()).map(|(x, child)| (x, child.clone())));
        }
        Strip { y: self.y + ((half as i128) << level), nodes, level }
    }

    /// The x, the y and the bits of every occupied row of every leaf, in reading order.
    pub(crate) fn into_words(self) -> impl Iterator<Item = (i128, i128, u32)> {
        let (mut row, mut next) = (0, 0);
        std::iter::from_fn(move || {
            while row < LEAF_SIDE {
                let ((x, node), y) = (&self.nodes[next], row);
                (row, next) = if next + 1 == self.nodes.len() { (row + 1, 0) } else { (row, next + 1) };
                if node.leaf().0[y] != 0 {
                    return Some((*x, self.y + y as i128, node.leaf().0[y]));
                }
            }
            None
        })
    }
}

fn beyond_i64() -> Error {
    Error::out_of_range("the cells lie beyond the range of 64-bit coordinates")
}
