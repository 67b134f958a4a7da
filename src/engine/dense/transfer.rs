//! Moves a whole grid between a dense board and rows of packed bits, which is how an array comes and goes.
//!
//! A tree would do the same job, but building one takes as long as hundreds of generations.

use smallvec::{SmallVec, smallvec};

use super::address::{LANES, RowAddress};
use super::layout::SlabLayout;
use super::subdomain::Subdomain;
use crate::kernel::{Kernel, Lanes};
use crate::system::Workers;

/// One row of vectors in plain order, where word i holds cells 64i to 64i + 63. That of a board one word wide
/// needs no allocation.
type PlainRow = SmallVec<[Lanes; 3]>;

/// How the packed rows of a grid map to the slabs of its board.
pub(super) struct RowTransfer<'a> {
    layout: &'a SlabLayout,
    kernel: &'a Kernel,
    /// The width of the ghost border around the grid: 1 if it is twisted, or else 0.
    border: usize,
    /// The words in a packed row.
    words: usize,
}

impl<'a> RowTransfer<'a> {
    pub(super) fn new(layout: &'a SlabLayout, kernel: &'a Kernel) -> Self {
        let border = usize::from(layout.region.twisted.is_some());
        Self { layout, kernel, border, words: (layout.region.width - 2 * border).div_ceil(64) }
    }

    /// The index among the packed words at which a stored row begins, unless it is border or padding.
    fn start_of(&self, address: RowAddress) -> Option<usize> {
        let y = self.layout.y_of(address) as usize;
        let grid_rows = self.border..self.layout.region.height - self.border;
        grid_rows.contains(&y).then(|| (y - self.border) * self.words)
    }

    /// Fills one subdomain from the grid's `rows`.
    pub(super) fn load(&self, rows: &[u64], subdomain: &mut Subdomain) {
        let columns = self.layout.columns;
        let mut plain: PlainRow = smallvec![Lanes::default(); columns.stride()];
        for row in 0..self.layout.rows as isize {
            plain.fill(Lanes::default());
            for lane in 0..LANES {
                if let Some(start) = self.start_of(RowAddress { slab: subdomain.index, row, lane }) {
                    for (vector, &word) in plain.iter_mut().zip(&rows[start..][..self.words]) {
                        vector.0[lane] = word;
                    }
                }
            }
            if self.border == 1 {
                shift_east(&mut plain);
            }
            columns.bit_slice(self.kernel, &plain, subdomain.row_mut(row));
        }
    }

    /// Fills the grid's `rows` from all the subdomains.
    pub(super) fn store(&self, subdomains: &[Subdomain], mut rows: &mut [u64]) {
        let mut parts: SmallVec<[_; 1]> = SmallVec::new();
        for subdomain in subdomains.iter().rev() {
            let top = self.layout.y_of(RowAddress { slab: subdomain.index, row: 0, lane: 0 }) as usize;
            let first_word = rows.len().min(top.saturating_sub(self.border) * self.words);
            let (above, part) = rows.split_at_mut(first_word);
            parts.push((subdomain, first_word, part));
            rows = above;
        }
        Workers::for_each(&mut parts, &|(subdomain, first_word, part)| {
            self.store_part(subdomain, *first_word, part)
        });
    }

    /// Fills `part`, which is the grid's packed words from `first_word` on, from the subdomain that has them.
    fn store_part(&self, subdomain: &Subdomain, first_word: usize, part: &mut [u64]) {
        let columns = self.layout.columns;
        let mut plain: PlainRow = smallvec![Lanes::default(); columns.stride()];
        for row in 0..self.layout.rows as isize {
            columns.unslice(self.kernel, subdomain.row(row), &mut plain);
            if self.border == 1 {
                shift_west(&mut plain);
            }
            for lane in 0..LANES {
                if let Some(start) = self.start_of(RowAddress { slab: subdomain.index, row, lane }) {
                    for (word, vector) in part[start - first_word..][..self.words].iter_mut().zip(&plain) {
                        *word = vector.0[lane];
                    }
                }
            }
        }
    }
}

/// Moves every cell of a plain row one place to the right.
fn shift_east(plain: &mut [Lanes]) {
    let mut west = Lanes::default();
    for vector in plain {
        let here = *vector;
        vector.0 = std::array::from_fn(|lane| here.0[lane] << 1 | west.0[lane] >> 63);
        west = here;
    }
}

/// The reverse of [`shift_east`].
fn shift_west(plain: &mut [Lanes]) {
    let mut east = Lanes::default();
    for vector in plain.iter_mut().rev() {
        let here = *vector;
        vector.0 = std::array::from_fn(|lane| here.0[lane] >> 1 | east.0[lane] << 63);
        east = here;
    }
}
