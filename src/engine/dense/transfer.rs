//! Moves the cells of a dense board to and from rows of packed bits, each of which begins a new word.
//!
//! That is how an array comes and goes, and how a window moves. A tree would do the same job, but building
//! one takes as long as hundreds of generations.

use smallvec::{SmallVec, smallvec};

use super::address::LANES;
use super::layout::SlabLayout;
use super::region::DenseRegion;
use super::subdomain::Subdomain;
use crate::kernel::{Kernel, Lanes};
use crate::system::Workers;

/// One row of vectors in plain order, where word i holds cells 64i to 64i + 63. That of a board one word
/// wide needs no allocation.
type PlainRow = SmallVec<[Lanes; 3]>;

/// Fills the subdomains from `rows`, which cover their whole region.
pub(super) fn load(layout: &SlabLayout, kernel: &Kernel, rows: &[u64], subdomains: &mut [Subdomain]) {
    let columns = layout.columns;
    let words = columns.words();
    let strip_words = layout.rows * words;
    Workers::for_each(subdomains, &|subdomain| {
        let mut plain: PlainRow = smallvec![Lanes::default(); columns.stride()];
        let plain = &mut plain[..];
        let own_rows = rows.get(subdomain.index * LANES * strip_words..).unwrap_or_default();
        for row in 0..layout.rows {
            for (word, vector) in (row * words..).zip(&mut plain[..words]) {
                // The lanes of padding have no rows.
                vector.0 = std::array::from_fn(|lane| {
                    own_rows.get(lane * strip_words + word).map_or(0, |&bits| bits)
                });
            }
            columns.bit_slice(kernel, plain, subdomain.row_mut(row as isize));
        }
    });
}

/// The reverse of [`load`].
pub(super) fn store(layout: &SlabLayout, kernel: &Kernel, subdomains: &[Subdomain], rows: &mut [u64]) {
    let columns = layout.columns;
    let words = columns.words();
    let strip_words = layout.rows * words;
    let mut parts: SmallVec<[_; 1]> = subdomains.iter().zip(rows.chunks_mut(LANES * strip_words)).collect();
    Workers::for_each(&mut parts, &|(subdomain, own_rows)| {
        let mut plain: PlainRow = smallvec![Lanes::default(); columns.stride()];
        let plain = &mut plain[..];
        for row in 0..layout.rows {
            columns.unslice(kernel, subdomain.row(row as isize), plain);
            for (word, vector) in (row * words..).zip(&plain[..words]) {
                for lane in 0..LANES {
                    if let Some(bits) = own_rows.get_mut(lane * strip_words + word) {
                        *bits = vector.0[lane];
                    }
                }
            }
        }
    });
}

/// The packed rows of the region `to`, given the `rows` of the region `from`. Every live cell must lie in
/// both.
pub(super) fn reframed(rows: &[u64], from: DenseRegion, to: DenseRegion) -> Vec<u64> {
    let from_words = from.width.div_ceil(64);
    let to_words = to.width.div_ceil(64);
    let dx = to.corner.0 - from.corner.0;
    let dy = to.corner.1 - from.corner.1;
    let mut moved = vec![0; to_words * to.height];
    let sources = rows.chunks(from_words).skip(dy.max(0) as usize);
    let targets = moved.chunks_mut(to_words).skip((-dy).max(0) as usize);
    for (source, target) in sources.zip(targets) {
        let word_at = |i: i64| usize::try_from(i).ok().and_then(|i| source.get(i)).map_or(0, |&word| word);
        // Each new word straddles two old ones.
        for (word, i) in target.iter_mut().zip(dx.div_euclid(64)..) {
            let pair = u128::from(word_at(i)) | u128::from(word_at(i + 1)) << 64;
            *word = (pair >> dx.rem_euclid(64)) as u64;
        }
    }
    moved
}
