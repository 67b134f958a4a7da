//! The memory that the parts of one job hold at once.
//!
//! An analysis keeps several boards and runs several engines. Each has a [`Reservation`] for its own bytes, and all
//! add to one total. So each part can keep to what the others leave of the limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Bytes that count towards a job's total until this is dropped. The default starts a new job.
#[derive(Debug, Default)]
pub(crate) struct Reservation {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl Reservation {
    /// Another reservation in the same job.
    pub(crate) fn another(&self, bytes: f64) -> Self {
        let mut another = Self { total: self.total.clone(), bytes: 0 };
        another.resize(bytes);
        another
    }

    pub(crate) fn resize(&mut self, bytes: f64) {
        let before = std::mem::replace(&mut self.bytes, bytes as usize);
        self.total.fetch_add(self.bytes.wrapping_sub(before), Relaxed);
    }

    /// What the whole job holds.
    pub(crate) fn total(&self) -> usize {
        self.total.load(Relaxed)
    }

    /// What the rest of the job holds.
    pub(crate) fn others(&self) -> usize {
        self.total() - self.bytes
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0.0);
    }
}
