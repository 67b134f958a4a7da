//! The claim of one run on a file that it saves again and again.
//!
//! Each save replaces the file, and a lock would stay behind on the old one. So the lock is on an empty file beside it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

/// The system releases it however the process ends.
#[derive(Debug)]
pub(super) struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Fails at once if another has it.
    pub(super) fn beside(target: &Path) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(target.file_name().unwrap_or_default());
        name.push(".lock");
        let path = target.with_file_name(name);
        loop {
            let file = File::options().read(true).append(true).create(true).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another run is using it"));
                }
                // Its last holder removed it after it was opened here, so it keeps nobody out.
                Ok(()) if is_removed(&file) => {}
                // Some network file systems have no locks, which is no reason to go without a checkpoint.
                Ok(()) | Err(TryLockError::Error(_)) => return Ok(Self { file, path }),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Elsewhere `is_removed` cannot tell, so the file stays.
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
        }
        // Closing would not be enough if a child of `fork` has the file open too.
        let _ = self.file.unlock();
    }
}

#[cfg(unix)]
fn is_removed(file: &File) -> bool {
    file.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::nlink(&found) == 0)
}

#[cfg(not(unix))]
fn is_removed(_: &File) -> bool {
    false
}
