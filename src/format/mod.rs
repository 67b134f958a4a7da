//! Reading and writing pattern files.
//!
//! Reading tells the format from the content: RLE, plaintext, Life 1.05 and 1.06, MCell, macrocell,
//! 0/1 grids (JSON, CSV, TSV, spaces) and apgcodes, each also inside gzip. [`Pattern::load`],
//! [`Pattern::save`] and `parse` cover most needs.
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

pub(crate) mod apgcode;
mod catalogue;
mod draft;
mod input;
mod json;
mod life1;
mod macrocell;
mod output_file;
mod plaintext;
mod reader;
mod rle;
mod table;
mod writer;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub use output_file::OutputFile;
pub use reader::Reader;
pub use writer::Loss;

use crate::error::{Error, Result, quoted};
#[cfg(doc)]
use crate::pattern::Pattern;

/// A format that lifeplane writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's line for the position and generation.
    #[default]
    Rle,
    /// A picture of `.` and `O`, known as `.cells`.
    Plaintext,
    /// One line of `x y` for each live cell.
    Life106,
    /// Golly's tree format, which holds a pattern of any size.
    Macrocell,
    /// An array of rows of 0 and 1: the whole board if it is bounded, or else the bounding box.
    Json,
    /// The same rows as comma-separated values.
    Csv,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Format] =
        &[Self::Rle, Self::Plaintext, Self::Life106, Self::Macrocell, Self::Json, Self::Csv];

    /// The name that it displays as and parses from.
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

    /// The format that a file's ending stands for, looking past a final `.gz`.
    ///
    /// ```
    /// use lifeplane::format::Format;
    ///
    /// assert_eq!(Format::from_path("breeder.mc.gz"), Some(Format::Macrocell));
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Format> {
        let path = path.as_ref();
        let name = if is_gzip_path(path) { Path::new(path.file_stem()?) } else { path };
        match name.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "lif" | "life" => Some(Self::Life106),
            ending => ending.parse().ok(),
        }
    }
}

fn is_gzip_path(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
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
