//! The sizes past which lifeplane refuses, quickly and clearly.
//!
//! Each is far above real use. A later release may raise them.

/// Bytes in a file of any format but macrocell, read or written, after gzip is undone.
pub const FILE_BYTES: u64 = 1 << 30;

/// The last generation is 2 to this power.
pub const GENERATION_BITS: u32 = 1024;

/// Levels in a macrocell file's tree. It leaves room for anything that [`GENERATION_BITS`] can grow.
pub const TREE_LEVELS: u32 = 1100;

/// Cells along one side of a bounded grid, as in Golly.
pub const GRID_SIDE: u32 = 2_000_000_000;

/// Live cells in an RLE file that is written, or in a list of cells.
pub const LISTED_CELLS: u64 = 1 << 30;

/// Occupied squares of 32 x 32 cells in such a file or list.
pub const LISTED_SQUARES: u64 = 1 << 24;

/// Live cells in a Life 1.06 file that is written.
pub const LIFE106_CELLS: u64 = 1 << 25;

/// Cells, live or dead, in an array, or in a plaintext, JSON or CSV file that is written.
pub const ARRAY_CELLS: u64 = 1 << 28;

/// Cells, live or dead, in a soup.
pub const SOUP_CELLS: u64 = 1 << 30;

/// Live cells on a board whose census is taken.
pub const SURVEYED_CELLS: u64 = 1 << 23;

/// Pixels along one side of a picture.
pub const PICTURE_SIDE: u32 = 16_384;

/// Frames in an animation.
pub const FRAMES: u32 = 10_000;

/// Live cells in the needle of [`Pattern::find`](crate::Pattern::find).
pub const NEEDLE_CELLS: u64 = 1 << 20;

/// Generations within which such a needle must repeat for its other phases to be looked for.
pub const NEEDLE_PERIOD: u64 = 4096;
