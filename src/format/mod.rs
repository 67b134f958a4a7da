//! Reading and writing pattern files.
//!
//! [`Pattern::load`], [`Pattern::save`] and [`str::parse`] cover most needs. [`Reader`] reads with options,
//! and [`OutputFile`] checks a destination before a long run.
//!
//! The format of an input is detected from its content, never from its name. It may be RLE, plaintext, Life
//! 1.05 or 1.06, MCell, macrocell, a grid of 0 and 1 (JSON, CSV, TSV or spaces) or an apgcode, and may be
//! gzipped. The formats that can be written are those of [`Format`].
//!
//! ```
//! use lifeplane::{Pattern, format::Format};
//!
//! let glider: Pattern = ".O.\n..O\nOOO".parse()?;
//! let mut json = Vec::new();
//! glider.write(&mut json, Format::Json)?;
//! assert_eq!(json, b"[[0,1,0],\n [0,0,1],\n [1,1,1]]\n");
//! # Ok::<(), lifeplane::Error>(())
//! ```
//!
//! # How a file is read
//!
//! Each step is named after its source file. `reader` runs them in order.
//!
//! ```text
//! bytes
//!   |  input/blocks   undoes gzip, and cuts the input into blocks of whole lines
//!   |  input/decode   turns UTF-8, UTF-16, UTF-32 or Windows-1252 into text
//!   |  input/detect   finds the pattern among titles, quotes and code fences, and tells its format
//!   v
//! text
//!   |  rle, macrocell, life1, plaintext, json, table or apgcode
//!   |                 builds the quadtree, and notes the rule, position and comments in a draft
//!   |  draft          parses the rule, places the cells, and checks that they fit the grid
//!   v
//! Pattern
//! ```
//!
//! RLE, macrocell and Life 1.0x files are parsed a block at a time, so their text need not fit in memory.
//! For a file of many patterns, `many` first cuts the text into one piece for each.
//!
//! # How a file is written
//!
//! ```text
//! Pattern
//!   |  writer         checks that the cells fit the grid, and limits the size of the output
//!   |  rle, macrocell, life1, plaintext, json or table
//!   |                 walks the quadtree and writes text
//!   |  output_file    applies gzip if the name ends in .gz, and replaces the file atomically
//!   v
//! file
//! ```
//!
//! Not every format holds a rule, a position or notes. [`Format::losses`] tells what would be dropped.

pub(crate) mod apgcode;
pub(crate) mod catalogue;
mod draft;
mod gaps;
mod input;
mod json;
mod life1;
mod lock;
mod losses;
mod macrocell;
pub(crate) mod many;
mod notes;
mod output_file;
mod plaintext;
mod reader;
mod rle;
mod rows;
mod states;
mod table;
mod writer;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub use losses::Loss;
pub use many::{PatternText, PatternTexts};
pub use output_file::OutputFile;
pub use reader::Reader;

use crate::error::{Error, Result, quoted};
#[cfg(doc)]
use crate::pattern::Pattern;

/// A format that lifeplane writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's `#CXRLE` line for the position and generation.
    #[default]
    Rle,
    /// Rows of `.` (dead) and `O` (alive), as in `.cells` files.
    Plaintext,
    /// Life 1.06: one line of `x y` for each live cell.
    Life106,
    /// Golly's quadtree format, which can hold a pattern of any size.
    Macrocell,
    /// A JSON array of the rows of 0 and 1 that [`Pattern::to_rows`] gives.
    Json,
    /// The rows of 0 and 1 that [`Pattern::to_rows`] gives, as comma-separated values.
    Csv,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Format] =
        &[Self::Rle, Self::Plaintext, Self::Life106, Self::Macrocell, Self::Json, Self::Csv];

    /// The format's short name, such as `rle` or `mc`. `Display` writes it, and `FromStr` parses it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Plaintext => "cells",
            Self::Life106 => "life106",
            Self::Macrocell => "mc",
            Self::Json => "json",
            Self::Csv => "csv",
        }
    }

    /// The format that a file name's extension stands for, if any. A final `.gz` is skipped.
    ///
    /// ```
    /// use lifeplane::format::Format;
    ///
    /// assert_eq!(Format::from_path("breeder.mc.gz"), Some(Format::Macrocell));
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Format> {
        match extension(path.as_ref())?.as_str() {
            "lif" | "life" => Some(Self::Life106),
            extension => extension.parse().ok(),
        }
    }

    /// The format in which [`Pattern::save`] writes a file of this name: that of its extension, or RLE if the
    /// extension is missing or unknown.
    ///
    /// ```
    /// use lifeplane::format::Format;
    ///
    /// assert_eq!(Format::for_saving("glider.txt")?, Format::Rle);
    /// assert!(Format::for_saving("glider.npy").is_err());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the extension belongs to a well-known format that patterns are not written in, such as
    /// `.npy` or `.png`.
    pub fn for_saving(path: impl AsRef<Path>) -> Result<Format> {
        let path = path.as_ref();
        if let Some(extension) = extension(path)
            && FOREIGN_EXTENSIONS.split_whitespace().any(|foreign| foreign == extension)
        {
            let message = format!(
                "patterns are not written as .{extension}; use .rle, .mc, .cells, .lif, .json or .csv"
            );
            return Err(Error::unsupported(message).in_file(path));
        }
        Ok(Self::from_path(path).unwrap_or_default())
    }
}

/// Extensions under which an RLE file would mislead: those of other Life formats, arrays, tables, pictures,
/// films, archives, documents and programs.
const FOREIGN_EXTENSIONS: &str = "mcl l rle3 rule table tree
    npy npz mat h5 hdf5 nc pt pkl pickle rds rdata safetensors
    tsv xls xlsx ods parquet feather arrow db sqlite jsonl ndjson yaml yml toml xml
    png svg gif apng jpg jpeg bmp tif tiff webp avif ico pbm pgm ppm pnm xbm xpm
    mp4 m4v webm avi mov mkv mpg mpeg
    zip tar tgz bz2 xz zst lz4 lzma br 7z rar
    pdf ps eps html htm doc docx odt rtf ipynb
    py lua js rs c cpp";

/// The path's extension in lower case, skipping a final `.gz`.
fn extension(path: &Path) -> Option<String> {
    let name = if is_gzip_path(path) { Path::new(path.file_stem()?) } else { path };
    Some(name.extension()?.to_str()?.to_ascii_lowercase())
}

fn is_gzip_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().find(|format| format.name().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| Error::invalid(format!("there is no format called {}", quoted(name))))
    }
}
