//! Files that are replaced whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use super::{Format, is_gzip_path};
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// A path that has been checked before a long run, and is written atomically after it.
///
/// The contents go to a temporary file beside it, which is then renamed. So a failure or a kill leaves
/// an old file whole. Symbolic links are followed, and an old file's permissions are kept. A device or
/// a pipe is simply written to. If the name ends in `.gz`, the contents are compressed.
///
/// ```
/// use lifeplane::{Pattern, Universe, format::{Format, OutputFile}};
///
/// # let folder = tempfile::tempdir()?;
/// assert!(OutputFile::prepare(folder.path().join("missing/result.rle")).is_err());
/// let output = OutputFile::prepare(folder.path().join("result.rle"))?;
/// let mut life = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
/// life.advance(1103)?;
/// output.save(&life.to_pattern(), Format::Rle)?;
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    /// The regular file behind any links, or `None` for a device or a pipe.
    target: Option<PathBuf>,
}

impl OutputFile {
    /// Checks that `path` can be written, and changes nothing.
    ///
    /// # Errors
    /// If it is a folder or read-only, or its folder is missing or read-only.
    pub fn prepare(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = writable_target(path).map_err(|error| Error::from(error).in_file(path))?;
        Ok(Self { path: path.to_owned(), target })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with a pattern. It may be called again and again, as for a checkpoint.
    ///
    /// # Errors
    /// As [`Pattern::write`].
    pub fn save(&self, pattern: &Pattern, format: Format) -> Result<()> {
        self.write_with(|out| pattern.write(out, format))
    }

    /// Replaces the file with whatever `contents` writes, if that succeeds.
    ///
    /// # Errors
    /// If `contents` or the write fails.
    pub fn write_with(&self, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let fill = |file: &File| -> Result<()> {
            let mut out = BufWriter::new(file);
            if is_gzip_path(&self.path) {
                let mut gzip = GzEncoder::new(&mut out, Compression::fast());
                contents(&mut gzip)?;
                gzip.finish()?;
            } else {
                contents(&mut out)?;
            }
            Ok(out.flush()?)
        };
        let write = || {
            let Some(target) = &self.target else {
                return fill(&OpenOptions::new().append(true).open(&self.path)?);
            };
            let temporary = temporary_beside(target)?;
            fill(temporary.as_file())?;
            if let Ok(old) = fs::metadata(target) {
                // Some file systems have no permissions to set, which is no reason to lose the contents.
                let _ = temporary.as_file().set_permissions(old.permissions());
            }
            temporary.as_file().sync_all()?;
            temporary.persist(target).map(drop).map_err(|failed| failed.error.into())
        };
        write().map_err(|error| error.in_file(&self.path))
    }
}

fn writable_target(path: &Path) -> io::Result<Option<PathBuf>> {
    // These name an open descriptor, which a rename would not reach even if it is a regular file.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|p| path.starts_with(p));
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() || is_descriptor => return Ok(None),
        Ok(_) => drop(OpenOptions::new().write(true).open(path)?),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(error)
            if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) =>
        {
            return Err(error);
        }
        Err(_) => {}
    }
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&target) {
            Ok(link) => target = folder_of(&target).join(link),
            Err(_) => break,
        }
    }
    temporary_beside(&target)?;
    Ok(Some(target))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opened like any new file, so that it has ordinary permissions and its errors do not name it.
fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".lifeplane-")
        .suffix(".tmp")
        .make_in(folder_of(target), |path| File::create_new(path))
}
