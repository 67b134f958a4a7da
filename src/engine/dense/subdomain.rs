//! One thread's share of a dense board, and its side of the halo exchange.
//!
//! After a pass, each subdomain packs the rows that halos need into a send buffer. Before the next, each
//! fills its own halo from those buffers. A row of the board is only one lane of a row of vectors, so to read
//! it straight from another thread's slab would move eight times as many cache lines between the cores.

use super::address::{CellAddress, RowAddress};
use super::layout::{HaloCopy, SlabLayout};
use super::memory::SlabMemory;
use crate::error::Result;
use crate::kernel::{GenerationSpan, Kernel, Lanes, Slab};

/// A slab with its cells, and the lists of the rows that it sends and receives.
pub(super) struct Subdomain {
    /// The slab's number, from the top.
    pub(super) index: usize,
    slab: Slab,
    vectors: SlabMemory,
    /// The rows that are packed into `send_buffer`, in order.
    sends: Vec<RowAddress>,
    /// The rows to fill before a pass, each with its source. A row that has none is dead.
    receives: Vec<(RowAddress, Option<SentRow>)>,
    pub(super) send_buffer: Vec<u64>,
}

/// Where a row can be found among the send buffers.
#[derive(Clone, Copy)]
struct SentRow {
    /// The subdomain that sent it.
    sender: usize,
    /// The index of its first word in the sender's buffer.
    start: usize,
}

impl Subdomain {
    /// The subdomains of an empty board, from the top down.
    pub(super) fn all(layout: &SlabLayout) -> Result<Vec<Self>> {
        let mut subdomains =
            (0..layout.workers.count()).map(|slab| Self::empty(layout, slab)).collect::<Result<Vec<_>>>()?;
        for HaloCopy { target, source } in layout.halo_copies() {
            let mut sent_row = None;
            if let Some(source) = source {
                let sends = &mut subdomains[source.slab].sends;
                sent_row =
                    Some(SentRow { sender: source.slab, start: sends.len() * layout.columns.stride() });
                sends.push(source);
            }
            subdomains[target.slab].receives.push((target, sent_row));
        }
        Ok(subdomains)
    }

    fn empty(layout: &SlabLayout, slab: usize) -> Result<Self> {
        let SlabLayout { columns, rows, halo, .. } = *layout;
        let is_dead = |row, lane| layout.is_beyond_dead_edge(RowAddress { slab, row, lane });
        Ok(Self {
            index: slab,
            vectors: SlabMemory::zeroed((rows + 2 * halo) * columns.stride())?,
            slab: Slab::new(columns, rows, halo, is_dead),
            sends: Vec::new(),
            receives: Vec::new(),
            send_buffer: Vec::new(),
        })
    }

    pub(super) fn row(&self, row: isize) -> &[Lanes] {
        &self.vectors[self.slab.row(row)]
    }

    pub(super) fn row_mut(&mut self, row: isize) -> &mut [Lanes] {
        &mut self.vectors[self.slab.row(row)]
    }

    #[inline]
    pub(super) fn get(&self, cell: CellAddress) -> bool {
        let RowAddress { row, lane, .. } = cell.row;
        let word = self.row(row)[cell.index as usize].0[lane];
        (word >> cell.bit) & 1 == 1
    }

    /// Makes a cell alive or dead. The caller must then refresh the ghosts of its row.
    #[inline]
    pub(super) fn set(&mut self, cell: CellAddress, alive: bool) {
        let RowAddress { row, lane, .. } = cell.row;
        let word = &mut self.row_mut(row)[cell.index as usize].0[lane];
        *word = (*word & !(1 << cell.bit)) | (u64::from(alive) << cell.bit);
    }

    /// Updates the ghost vectors of every row, after edits.
    pub(super) fn refresh_ghosts(&mut self, kernel: &Kernel) {
        self.slab.refresh_ghosts(kernel, &mut self.vectors);
    }

    /// Packs the rows that halos need into the send buffer.
    pub(super) fn send(&mut self) {
        self.send_buffer.clear();
        for source in &self.sends {
            let vectors = &self.vectors[self.slab.row(source.row)];
            self.send_buffer.extend(vectors.iter().map(|vector| vector.0[source.lane]));
        }
    }

    /// Fills the halo, advances by `span`, and sends the new rows. `sent` is what each subdomain last sent.
    pub(super) fn pass(&mut self, kernel: &Kernel, sent: &[Vec<u64>], span: GenerationSpan) {
        self.slab.wrap_lanes(kernel, &mut self.vectors, span.generations as usize);
        for &(target, source) in &self.receives {
            let vectors = &mut self.vectors[self.slab.row(target.row)];
            let words = vectors.iter_mut().map(|vector| &mut vector.0[target.lane]);
            match source {
                Some(SentRow { sender, start }) => {
                    for (word, received) in words.zip(&sent[sender][start..]) {
                        *word = *received;
                    }
                }
                None => {
                    for word in words {
                        *word = 0;
                    }
                }
            }
        }
        self.slab.pass(kernel, &mut self.vectors, span);
        self.send();
    }
}
