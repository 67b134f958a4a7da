//! A zeroed array that is resized without copying, on huge pages once it is large.
//!
//! The engines' tables are read at random, so with a `Vec` much of their time goes to page faults and
//! TLB misses. This module holds the crate's only `unsafe`; docs/performance.md gives what it gains.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use memmap2::MmapMut;

use crate::error::{Error, ErrorKind, Result};

/// The size of an ordinary page on x86-64. Other systems' pages are multiples of it.
const PAGE: usize = 4 << 10;
/// The largest size of an ordinary page, which some aarch64 systems use. A multiple of it is aligned on all
/// of them.
#[cfg(target_os = "linux")]
const LARGEST_PAGE: usize = 64 << 10;
/// The size of a transparent huge page on x86-64.
const HUGE_PAGE: usize = 2 << 20;
/// Arrays of this many bytes or more ask for huge pages.
///
/// The value is a judgement. The faults of this many ordinary pages were measured to take longer than one
/// huge page does. But a smaller array would waste most of that page, and a virtual machine may take
/// milliseconds to supply it.
const HUGE_PAGES_FROM: usize = HUGE_PAGE / 4;
/// An array of fewer bytes than this doubles when it grows, and a larger one grows by a fraction of its
/// length.
///
/// Both values are judgements. Larger steps mean fewer system calls, but they waste address space, which may
/// be limited.
const DOUBLES_BELOW: usize = HUGE_PAGE / 2;
/// A large array grows by its length divided by this.
const LARGE_GROWTH_DIVISOR: usize = 4;

/// `len` values of `T` in an anonymous mapping. Pages that are never touched cost nothing.
pub(crate) struct Pages<T> {
    map: MmapMut,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Zeroable> Pages<T> {
    /// Maps an array of `len` zeros.
    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        let pages = Self::mapped(len, Self::mapped_bytes(len)?)?;
        #[cfg(target_os = "linux")]
        if pages.map.len() >= HUGE_PAGES_FROM {
            // Only a hint: a kernel without huge pages refuses it, harmlessly.
            let _ = pages.map.advise(memmap2::Advice::HugePage);
        }
        Ok(pages)
    }

    /// As [`Self::zeroed`], for an array of which little will be touched, so that huge pages would be wasted.
    pub(crate) fn mostly_untouched(len: usize) -> Result<Self> {
        Self::mapped(len, len.checked_mul(size_of::<T>()).ok_or_else(out_of_memory)?)
    }

    /// Maps `bytes`, which must hold `len` values.
    fn mapped(len: usize, bytes: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= PAGE && !std::mem::needs_drop::<T>()) };
        let map = MmapMut::map_anon(bytes).map_err(|_| out_of_memory())?;
        Ok(Self { map, len, values: PhantomData })
    }

    /// Grows the array to `len` values by appending zeros.
    pub(crate) fn resize(&mut self, len: usize) -> Result<()> {
        debug_assert!(len >= self.len);
        let bytes = Self::mapped_bytes(len)?;
        #[cfg(target_os = "linux")]
        // Linux can extend a mapping without copying. The exception is an array that reaches the size for
        // huge pages: it is copied once, below, to get onto them.
        if bytes != self.map.len() && (bytes < HUGE_PAGES_FROM || self.map.len() >= HUGE_PAGES_FROM) {
            // SAFETY: `remap` is unsafe because a mapping may outgrow its file. This one has no file.
            unsafe { self.map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) }
                .map_err(|_| out_of_memory())?;
        }
        if bytes != self.map.len() {
            let mut resized = Self::zeroed(len)?;
            // Pages of zeros are not copied, so that they still take no memory.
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
        let start = start * size_of::<T>();
        #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
        let mut end = self.map.len();
        #[cfg(target_os = "linux")]
        if let Some(length) = end.checked_sub(start.next_multiple_of(LARGEST_PAGE)) {
            // SAFETY: the pages then read as zeros, which are valid values, and `self` is borrowed
            // exclusively.
            let outcome = unsafe {
                self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, end - length, length)
            };
            if outcome.is_ok() {
                end -= length;
            }
        }
        // Whatever was not given back is zeroed by writing to it.
        self.map[start..end].fill(0);
    }

    /// Makes room for at least `len` values, in amortised constant time.
    #[inline]
    pub(crate) fn reserve(&mut self, len: usize) -> Result<()> {
        let more = if self.map.len() < DOUBLES_BELOW { self.len } else { self.len / LARGE_GROWTH_DIVISOR };
        if len <= self.len { Ok(()) } else { self.resize(len.max(self.len + more)) }
    }

    /// The size of the mapping for `len` values: a whole number of pages, and at least one.
    fn mapped_bytes(len: usize) -> Result<usize> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or_else(out_of_memory)?.max(1);
        let page = if bytes >= HUGE_PAGES_FROM { HUGE_PAGE } else { PAGE };
        bytes.checked_next_multiple_of(page).ok_or_else(out_of_memory)
    }
}

fn out_of_memory() -> Error {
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
