//! Golly's macrocell format: a quadtree, one numbered node a line.
//!
//! Its leaves are 8 x 8, so two levels of its nodes make one of our leaves. A root of level L starts at
//! (-2^(L-1), 1 - 2^(L-1)): one row lower than true centring.

mod read;
mod write;

pub(super) use read::Macrocell;
pub(super) use write::write;

use crate::geometry::Point;

/// The level of the file's own leaves.
const BYTE_LEVEL: u32 = 3;

fn root_corner(level: u32) -> Point {
    &Point::new(0, 1) - &Point::diagonal(level - 1)
}
