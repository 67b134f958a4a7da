//! The largest sizes that lifeplane accepts. Anything larger gives an error, instead of taking
//! hours or all the memory.
//!
//! Each limit is far above real use. A later release may raise them.

/// The most bytes in a file that is read or written, counted uncompressed. Macrocell files are exempt.
pub const FILE_BYTES: u64 = 1 << 30;

/// The last generation that a run can reach is 2 to this power.
pub const GENERATION_BITS: u32 = 1024;

/// The most levels in a macrocell file's quadtree, and the most bits in a position. It leaves room for a
/// pattern that grows until the [last generation](GENERATION_BITS).
pub const TREE_LEVELS: u32 = 1100;

/// The most cells along one side of a bounded grid, as in Golly.
pub const GRID_SIDE: u32 = 2_000_000_000;

/// The most live cells that can be listed, or written as RLE.
pub const LISTED_CELLS: u64 = 1 << 30;

/// The most occupied squares of 32 x 32 cells in a pattern that is listed, or written as RLE or Life 1.06.
pub const LISTED_SQUARES: u64 = 1 << 24;

/// The most live cells that can be written as Life 1.06.
pub const LIFE106_CELLS: u64 = 1 << 25;

/// The most cells, live or dead, in an array made from a pattern, or written as plaintext, JSON or CSV.
pub const ARRAY_CELLS: u64 = 1 << 28;

/// The most cells, live or dead, in a soup.
pub const SOUP_CELLS: u64 = 1 << 30;

/// The most live cells on a board whose census is taken, or whose ships are listed.
pub const SURVEYED_CELLS: u64 = 1 << 23;

/// The most pixels along one side of a picture.
pub const PICTURE_SIDE: u32 = 16_384;

/// The most frames in an animation.
pub const FRAMES: u32 = 10_000;

/// The most live cells in the pattern that [`Pattern::find`](crate::Pattern::find) looks for.
pub const NEEDLE_CELLS: u64 = 1 << 20;

/// The longest period at which [`Pattern::find`](crate::Pattern::find) also looks for a pattern's
/// other phases.
pub const NEEDLE_PERIOD: u64 = 4096;

/// The longest period of a ship that [`Pattern::ships`](crate::Pattern::ships) lists.
pub const SHIP_PERIOD: u64 = 256;

/// The longest period of the ship in a [stream](crate::Pattern::stream), of the ship and the target in a
/// [collision](crate::Pattern::collisions), and of an oscillator that is [rewound](crate::Pattern::rewind).
pub const OBJECT_PERIOD: u64 = 4096;

/// The most cells along one side of the ship in a stream, and of the ship and the target in a collision.
pub const OBJECT_SIDE: u64 = 1 << 24;
