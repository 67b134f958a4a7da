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
pub(crate) mod catalogue;
mod draft;
mod input;
mod json;
mod life1;
mod lock;
mod losses;
mod macrocell;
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
pub use output_file::OutputFile;
pub use reader::Reader;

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
        match ending(path.as_ref())?.as_str() {
            "lif" | "life" => Some(Self::Life106),
            ending => ending.parse().ok(),
        }
    }

    /// The format that a file of this name is saved in: that of its ending, or else RLE.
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
    /// If the ending belongs to a format that is not written.
    pub fn for_saving(path: impl AsRef<Path>) -> Result<Format> {
        let path = path.as_ref();
        let is_foreign =
            |ending: &String| FOREIGN_ENDINGS.split_whitespace().any(|foreign| foreign == ending);
        match ending(path).filter(is_foreign) {
            Some(ending) => {
                let message = format!(
                    "patterns are not written as .{ending}; use .rle, .mc, .cells, .lif, .json or .csv"
                );
                Err(Error::unsupported(message).in_file(path))
            }
            None => Ok(Self::from_path(path).unwrap_or_default()),
        }
    }
}

/// Other Life formats, arrays, tables, pictures, films, archives, documents and programs.
const FOREIGN_ENDINGS: &str = "mcl l rle3 rule table tree
    npy npz mat h5 hdf5 nc pt pkl pickle rds rdata safetensors
    tsv xls xlsx ods parquet feather arrow db sqlite jsonl ndjson yaml yml toml xml
    png svg gif apng jpg jpeg bmp tif tiff webp avif ico pbm pgm ppm pnm xbm xpm
    mp4 m4v webm avi mov mkv mpg mpeg
    zip tar tgz bz2 xz zst lz4 lzma br 7z rar
    pdf ps eps html htm doc docx odt rtf ipynb
    py lua js rs c cpp";

/// In lower case, looking past a final `.gz`.
fn ending(path: &Path) -> Option<String> {
    let name = if is_gzip_path(path) { Path::new(path.file_stem()?) } else { path };
    Some(name.extension()?.to_str()?.to_ascii_lowercase())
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
