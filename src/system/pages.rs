//! A zeroed array that is resized without copying, on huge pages once it is large.
//!
//! The engines' tables are read at random, so with a `Vec` much of their time goes to page faults and
//! TLB misses. This module holds the crate's only `unsafe`; docs/design.md gives what it gains.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use memmap2::MmapMut;

use crate::error::{Error, ErrorKind, Result};

const PAGE: usize = 4 << 10;
/// An offset that is aligned whatever the size of the system's ordinary pages.
#[cfg(target_os = "linux")]
const LARGEST_PAGE: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// A smaller array fits the TLB anyway, and a virtual machine may take milliseconds over a huge page.
const LARGE: usize = 2 * HUGE_PAGE;

/// `len` values of `T` in an anonymous mapping. Pages that are never touched cost nothing.
pub(crate) struct Pages<T> {
    map: MmapMut,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Zeroable> Pages<T> {
    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= PAGE && !std::mem::needs_drop::<T>()) };
        let map = MmapMut::map_anon(Self::mapped_bytes(len)?).map_err(|_| refused())?;
        #[cfg(target_os = "linux")]
        if map.len() >= LARGE {
            // Only a hint: a kernel without huge pages refuses it, harmlessly.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { map, len, values: PhantomData })
    }

    /// Adds zeros up to `len` values.
    pub(crate) fn resize(&mut self, len: usize) -> Result<()> {
        debug_assert!(len >= self.len);
        let bytes = Self::mapped_bytes(len)?;
        #[cfg(target_os = "linux")]
        // An array that becomes large is copied once, onto huge pages.
        if bytes != self.map.len() && (bytes < LARGE || self.map.len() >= LARGE) {
            // SAFETY: `remap` is unsafe because a mapping may outgrow its file. This one has no file.
            unsafe { self.map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) }
                .map_err(|_| refused())?;
        }
        if bytes != self.map.len() {
            let mut resized = Self::zeroed(len)?;
            // Pages that were never written stay untouched.
            for (to, from) in resized.map.chunks_mut(PAGE).zip(self.map.chunks(PAGE)) {
                if from != [0; PAGE] {
                    to.copy_from_slice(from);
                }
            }
            *self = resized;
        }
        self.len = len;
        Ok(())
    }

    /// Zeroes the values from `start` on, and gives their pages back where the system allows it.
    pub(crate) fn clear_from(&mut self, start: usize) {
        #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
        let (start, mut end) = (start * size_of::<T>(), self.map.len());
        #[cfg(target_os = "linux")]
        if let Some(length) = end.checked_sub(start.next_multiple_of(LARGEST_PAGE)) {
            // SAFETY: the pages then read as zeros, which are valid values, and `self` is borrowed exclusively.
            let outcome = unsafe {
                self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, end - length, length)
            };
            end -= if outcome.is_ok() { length } else { 0 };
        }
        self.map[start..end].fill(0);
    }

    /// Makes room for at least `len` values, in amortised constant time.
    #[inline]
    pub(crate) fn reserve(&mut self, len: usize) -> Result<()> {
        // Address space may be limited too, so a large array grows by less.
        let more = if self.map.len() < HUGE_PAGE / 2 { self.len } else { self.len / 4 };
        if len <= self.len { Ok(()) } else { self.resize(len.max(self.len + more)) }
    }

    fn mapped_bytes(len: usize) -> Result<usize> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or_else(refused)?.max(1);
        let page = if bytes >= LARGE { HUGE_PAGE } else { PAGE };
        bytes.checked_next_multiple_of(page).ok_or_else(refused)
    }
}

fn refused() -> Error {
    Error::new(ErrorKind::OutOfMemory, "the system has no more memory for the board")
}

impl<T: Zeroable> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is page-aligned, holds at least `len` values and is borrowed with `self`.
        // Each value is all zeros, which `T: Zeroable` allows, or the bytes of a `T` that was stored.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.len) }
    }
}

impl<T: Zeroable> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr().cast(), self.len) }
    }
}
