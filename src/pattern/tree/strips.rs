//! A tree's leaves and cells in reading order.

use num_traits::ToPrimitive;

use super::{Node, Tree};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, set_bits};
use crate::limits;

/// A strip of words is split into no more nodes than twice this. A shared tree could give millions.
const WIDEST_FOR_WORDS: usize = 1 << 15;

/// The occupied squares that share their rows, from left to right.
pub(crate) struct Strip {
    pub(crate) y: i128,
    /// Each node's x, and the node.
    pub(crate) nodes: Vec<(i128, Node)>,
    /// The strip has 2^`level` rows.
    level: u32,
    /// It is higher in a strip that was too wide to split, which then starts at `first_row` of its nodes.
    node_level: u32,
    first_row: i128,
}

impl Tree {
    /// The strips of leaves from top to bottom, placed relative to `reference`.
    ///
    /// Fails if they lie more than about 2^120 cells from it.
    pub(crate) fn strips(&self, reference: &Point) -> Result<impl Iterator<Item = Strip> + use<>> {
        self.strips_up_to(usize::MAX, reference)
    }

    /// The x, the y and the bits of every occupied row of every leaf, in reading order. Fails as `strips`.
    pub(crate) fn words(&self, reference: &Point) -> Result<impl Iterator<Item = (i128, i128, u32)> + use<>> {
        Ok(self.strips_up_to(WIDEST_FOR_WORDS, reference)?.flat_map(Strip::into_words))
    }

    fn strips_up_to(&self, widest: usize, reference: &Point) -> Result<impl Iterator<Item = Strip> + use<>> {
        let tree = self.trimmed();
        let offset = if tree.is_empty() { Point::default() } else { &tree.origin - reference };
        let near =
            |value: &num_bigint::BigInt| value.to_i128().filter(|_| value.bits() < 120 && tree.level < 120);
        let (x, y) = near(&offset.x).zip(near(&offset.y)).ok_or_else(beyond_i64)?;
        let mut pending = vec![Strip {
            y,
            nodes: vec![(x, tree.root)],
            level: tree.level,
            node_level: tree.level,
            first_row: 0,
        }];
        pending.retain(|strip| !strip.nodes[0].1.is_empty());
        Ok(std::iter::from_fn(move || {
            loop {
                let strip = pending.pop()?;
                if strip.level == LEAF_LEVEL {
                    return Some(strip);
                }
                pending.extend(
                    [1, 0]
                        .map(|half| strip.half(half, widest))
                        .into_iter()
                        .filter(|half| !half.nodes.is_empty()),
                );
            }
        }))
    }

    /// The live cells in reading order. Fails if they are too many, or one lies beyond `i64`.
    pub(crate) fn cells(&self) -> Result<impl Iterator<Item = (i64, i64)> + use<>> {
        self.require_listable(limits::LISTED_CELLS, "a list of cells")?;
        self.require_i64()?;
        let words = self.words(&Point::default())?;
        Ok(words
            .flat_map(|(x, y, bits)| set_bits(bits.into()).map(move |i| ((x + i as i128) as i64, y as i64))))
    }

    /// The live cells however many and however far, a leaf at a time.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point> {
        let mut pending = vec![(&self.root, self.level, self.origin.clone())];
        let leaves = std::iter::from_fn(move || {
            loop {
                let (node, level, corner) = pending.pop()?;
                if level == LEAF_LEVEL {
                    return Some((node.leaf(), corner));
                }
                let half = Point::diagonal(level - 1);
                for (i, child) in
                    node.children().iter().enumerate().rev().filter(|(_, child)| !child.is_empty())
                {
                    pending.push((
                        child,
                        level - 1,
                        &corner + &Point::new(&half.x * (i % 2), &half.y * (i / 2)),
                    ));
                }
            }
        });
        leaves.flat_map(|(leaf, corner)| {
            let cells =
                (0..LEAF_SIDE).flat_map(|y| set_bits(leaf.0[y].into()).map(move |x| Point::new(x, y)));
            cells.map(move |cell| &corner + &cell)
        })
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
    fn half(&self, half: usize, widest: usize) -> Strip {
        let (level, rows_above) = (self.level - 1, (half as i128) << (self.level - 1));
        let (y, first_row) = (self.y + rows_above, self.first_row + rows_above);
        let mut strip = Strip { y, nodes: Vec::new(), level, node_level: self.node_level, first_row };
        if self.node_level > self.level || self.nodes.len() > widest {
            let reaches_in =
                |node| Cursor::default().next(&strip, std::slice::from_ref(node), |_| ()).is_some();
            strip.nodes = self.nodes.iter().filter(|node| reaches_in(node)).cloned().collect();
            return strip;
        }
        for (x, node) in &self.nodes {
            let children = [*x, x + (1 << level)].into_iter().zip(&node.children()[2 * half..]);
            strip
                .nodes
                .extend(children.filter(|(_, child)| !child.is_empty()).map(|(x, child)| (x, child.clone())));
        }
        Strip { node_level: level, first_row: 0, ..strip }
    }

    fn into_words(self) -> impl Iterator<Item = (i128, i128, u32)> {
        let occupied_rows =
            |node: &Node| node.leaf().0.iter().rev().fold(0, |rows, &row| rows << 1 | u32::from(row != 0));
        let (mut cursor, mut rows) = (Cursor::default(), 0u32);
        while let Some((_, occupied)) = cursor.next(&self, &self.nodes, occupied_rows) {
            rows |= occupied;
        }
        cursor.taken = 0;
        std::iter::from_fn(move || {
            while rows != 0 {
                let row = rows.trailing_zeros();
                match cursor.next(&self, &self.nodes, |node| node.leaf().0[row as usize]) {
                    Some((_, 0)) => {}
                    Some((x, bits)) => return Some((x, self.y + i128::from(row), bits)),
                    None => (rows, cursor.taken) = (rows & (rows - 1), 0),
                }
            }
            None
        })
    }
}

/// Goes from left to right through the occupied squares that are as high as a strip.
#[derive(Default)]
struct Cursor {
    taken: usize,
    /// The parts of the last node taken that are still to come: x, the node and its level.
    pending: Vec<(i128, Node, u32)>,
}

impl Cursor {
    /// The x of the next such square in `nodes`, and what `read` makes of it.
    #[inline]
    fn next<T>(
        &mut self,
        strip: &Strip,
        nodes: &[(i128, Node)],
        read: impl Fn(&Node) -> T,
    ) -> Option<(i128, T)> {
        if strip.node_level == strip.level {
            let (x, node) = nodes.get(self.taken)?;
            self.taken += 1;
            return Some((*x, read(node)));
        }
        loop {
            let Some((x, node, level)) = self.pending.pop() else {
                let (x, node) = nodes.get(self.taken)?;
                self.taken += 1;
                self.pending.push((*x, node.clone(), strip.node_level));
                continue;
            };
            if level == strip.level {
                return Some((x, read(&node)));
            }
            let half = (strip.first_row >> (level - 1) & 1) as usize;
            let children =
                [x, x + (1 << (level - 1))].into_iter().zip(&node.children()[2 * half..][..2]).rev();
            self.pending.extend(
                children
                    .filter(|(_, child)| !child.is_empty())
                    .map(|(x, child)| (x, child.clone(), level - 1)),
            );
        }
    }
}

fn beyond_i64() -> Error {
    Error::out_of_range("the cells lie beyond the range of 64-bit coordinates")
}
