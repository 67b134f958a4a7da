//! Steps 64 x 64 blocks of cells in isolation: tiles with their halos, and HashLife's base case.
//!
//! A block does not know the cells around it, so each generation makes one more ring at its border invalid.
//! The caller names a `margin`, and only the cells at least that far from the border are valid at the end.
//!
//! A row of a block is one 64-bit word, which is one lane of a register. There are two ways to fill the
//! lanes, shown here for four:
//!
//! ```text
//!                 side by side                      in strips
//!                 lane 0   1     2     3            lane 0   1      2      3
//! register 0      A[0]   B[0]  C[0]  D[0]           A[0]   A[16]  A[32]  A[48]
//! register 1      A[1]   B[1]  C[1]  D[1]           A[1]   A[17]  A[33]  A[49]
//! ...             64 registers                      16 registers
//! ```
//!
//! Side by side, no lane needs another, and the rows outside the light cone of the result are skipped. But a
//! lone block would leave most lanes idle, so it is cut into strips, which exchange their end rows every
//! generation.
//!
//! In a rule of many gates, blocks that are side by side also skip the rows at either end where nothing is
//! changing. A row stays as it is if it and the two beside it did so in the generation before.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Kernel;
use super::circuit::{Circuit, Lines};
use super::interleave::{deinterleave, interleave};
use super::simd::Simd;
use super::vector::{Lanes, Vector, registers, registers_mut};

const SIDE: usize = 64;
/// The number of blocks to step together. It fills the lanes of the widest register, which has 8.
pub(crate) const BLOCK_BATCH: usize = 8;

/// A square of 64 x 64 cells. Bit x of row y is the cell (x, y).
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Block(pub(super) [Lanes; SIDE / 8]);

impl Block {
    #[inline(always)]
    pub(super) fn rows(&self) -> &[u64; SIDE] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub(super) fn rows_mut(&mut self) -> &mut [u64; SIDE] {
        bytemuck::cast_mut(self)
    }
}

/// A number of consecutive generations to run, and the parity of the first, which matters under B0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GenerationSpan {
    pub(crate) generations: u32,
    pub(crate) starts_odd: bool,
}

impl GenerationSpan {
    /// Whether the current generation is odd once `done` generations of the span have been run.
    #[inline(always)]
    pub(super) fn is_odd_after(self, done: usize) -> bool {
        self.starts_odd != (done % 2 == 1)
    }
}

/// Consecutive rows of 64 cells as a circuit's lines. Each lane holds the rows of a different block or strip.
struct BlockRows<'a, S: Simd> {
    simd: S,
    rows: &'a mut [S::Raw],
}

impl<S: Simd> Lines<S> for BlockRows<'_, S> {
    const ARE_COLUMNS: bool = false;

    #[inline(always)]
    fn inner_len(&self) -> usize {
        self.rows.len().saturating_sub(2)
    }

    #[inline(always)]
    fn read(&self, i: usize) -> [[Vector<S>; 3]; 1] {
        let cells = Vector::new(self.simd, self.rows[i]);
        [[cells << 1, cells, cells >> 1]]
    }

    #[inline(always)]
    fn write(&mut self, i: usize, [cells]: [Vector<S>; 1]) {
        self.rows[i] = cells.raw;
    }

    #[inline(always)]
    fn slice(&mut self, start: usize, length: usize) -> impl Lines<S> {
        BlockRows { simd: self.simd, rows: &mut self.rows[start..start + length] }
    }
}

impl Kernel {
    /// Advances the part of each block that is at least `margin` from its border. The rest becomes invalid.
    ///
    /// The span must have at most `margin` generations.
    pub(super) fn advance_blocks(&self, blocks: &mut [Block], span: GenerationSpan, margin: usize) {
        self.advance_short_blocks(blocks, SIDE, span, margin);
    }

    /// As [`Self::advance_blocks`], for blocks that end after `height` rows, which is a multiple of 8.
    pub(super) fn advance_short_blocks(
        &self,
        blocks: &mut [Block],
        height: usize,
        span: GenerationSpan,
        margin: usize,
    ) {
        debug_assert!(span.generations as usize <= margin && 2 * margin < height);
        with_circuit!(self, circuit => advance::<_, false>(circuit, blocks, &mut [], height, span, margin))
    }

    /// As [`Self::advance_blocks`], and sets each of `envelopes` to the cells of its block that are alive in
    /// any generation before the last. They too are valid only inside the margin.
    pub(super) fn trace_blocks(
        &self,
        blocks: &mut [Block],
        envelopes: &mut [Block],
        span: GenerationSpan,
        margin: usize,
    ) {
        debug_assert!(span.generations as usize <= margin && blocks.len() == envelopes.len());
        with_circuit!(self, circuit => advance::<_, true>(circuit, blocks, envelopes, SIDE, span, margin))
    }

    /// Advances one block, and copies it to `history` before each generation.
    pub(super) fn record_block(&self, block: &mut Block, history: &mut [Block], span: GenerationSpan) {
        with_circuit!(self, circuit => advance_in_strips(circuit, block, SIDE, Trace::History(history), span))
    }
}

/// What is kept of the generations that a lone block passes through.
enum Trace<'a> {
    Nothing,
    /// The cells that are alive in any of them.
    Envelope(&'a mut Block),
    /// Each of them.
    History(&'a mut [Block]),
}

/// Advances the blocks in groups of one for each lane, each group in whichever way sweeps fewer rows.
///
/// The `envelopes` are written only if `TRACES`, and are empty otherwise.
#[inline(always)]
fn advance<S: Simd, const TRACES: bool>(
    circuit: &impl Circuit<S>,
    blocks: &mut [Block],
    envelopes: &mut [Block],
    height: usize,
    span: GenerationSpan,
    margin: usize,
) {
    let mut envelope_groups = envelopes.chunks_mut(S::LANES);
    let rows = &mut [circuit.simd().splat(0); SIDE][..height];
    for group in blocks.chunks_mut(S::LANES) {
        let envelopes = envelope_groups.next().unwrap_or_default();
        // These are the rows that a generation reads. A strip has a halo row at each end. Side by side, the
        // rows shrink from at most `height` to about `height - 2 * margin`, so the mean of the two is the
        // estimate.
        let rows_in_strips = group.len() * (strip_height::<S>(height) + 2);
        let rows_side_by_side = height - margin;
        if rows_in_strips < rows_side_by_side {
            for (i, block) in group.iter_mut().enumerate() {
                let trace = if TRACES { Trace::Envelope(&mut envelopes[i]) } else { Trace::Nothing };
                advance_in_strips(circuit, block, height, trace, span);
            }
            continue;
        }
        // Spare lanes repeat the last block.
        let starts = std::array::from_fn(|lane| SIDE * lane.min(group.len() - 1) / S::LANES);
        let group = registers_mut::<S>(bytemuck::cast_slice_mut(group));
        let envelopes = TRACES.then(|| registers_mut::<S>(bytemuck::cast_slice_mut(envelopes)));
        advance_side_by_side(circuit, group, envelopes, &starts, rows, span, margin);
    }
}

/// Advances one block in each lane. `starts` gives each lane's block as an index into `blocks`. `rows` is
/// scratch space, with a register for each row of a block.
#[inline(always)]
fn advance_side_by_side<S: Simd>(
    circuit: &impl Circuit<S>,
    blocks: &mut [S::Raw],
    envelopes: Option<&mut [S::Raw]>,
    starts: &[usize; 8],
    rows: &mut [S::Raw],
    span: GenerationSpan,
    margin: usize,
) {
    let simd = circuit.simd();
    let generations = span.generations as usize;
    let height = rows.len();
    interleave(simd, blocks, starts, rows);
    let inside = margin..height - margin;
    let mut envelope_rows = [simd.splat(0); SIDE];
    let mut may_change = 0..height;
    let mut old_rows = if circuit.skips_still_rows() { Some([simd.splat(0); SIDE]) } else { None };
    for done in 0..generations {
        if envelopes.is_some() {
            include_rows(simd, &mut envelope_rows[inside.clone()], &rows[inside.clone()]);
        }
        // A cell matters only if it can reach the result in the generations that remain.
        let skipped = margin - (generations - done);
        let is_odd = span.is_odd_after(done);
        let mut read = skipped..height - skipped;
        if let Some(old_rows) = &mut old_rows {
            read = read.start.max(may_change.start.saturating_sub(1))..read.end.min(may_change.end + 1);
            if read.len() < 3 {
                break;
            }
            old_rows[read.clone()].copy_from_slice(&rows[read.clone()]);
        }
        circuit.sweep(&mut BlockRows { simd, rows: &mut rows[read.clone()] }, is_odd);
        if let Some(old_rows) = &old_rows {
            may_change = rows_near_changes(simd, [old_rows, rows], read.start + 1..read.end - 1, skipped + 1);
        }
    }
    deinterleave(simd, rows, inside.clone(), starts, blocks);
    if let Some(envelopes) = envelopes {
        deinterleave(simd, &envelope_rows, inside, starts, envelopes);
    }
}

/// The rows from just before the first of `range` that differs between two generations, in any lane, to just
/// after the last. The `border` columns on each side are ignored.
#[inline(always)]
fn rows_near_changes<S: Simd>(
    simd: S,
    generations: [&[S::Raw]; 2],
    mut range: Range<usize>,
    border: usize,
) -> Range<usize> {
    #[inline(always)]
    fn is_still<S: Simd>(simd: S, [old, new]: [&[S::Raw]; 2], y: usize, columns: u64) -> bool {
        ((Vector::new(simd, old[y]) ^ Vector::new(simd, new[y])) & columns).is_zero()
    }
    let columns = (u64::MAX << border) & (u64::MAX >> border);
    while !range.is_empty() && is_still(simd, generations, range.start, columns) {
        range.start += 1;
    }
    while !range.is_empty() && is_still(simd, generations, range.end - 1, columns) {
        range.end -= 1;
    }
    if range.is_empty() { range } else { range.start - 1..range.end + 1 }
}

/// The rows in each strip of a block that has `height` rows. Rows enter the lanes in squares, so a strip has
/// a whole number of those.
#[inline(always)]
fn strip_height<S: Simd>(height: usize) -> usize {
    height.div_ceil(S::LANES).next_multiple_of(S::LANES).min(SIDE / S::LANES)
}

/// Advances the first `block_height` rows of one block, with a horizontal strip of them in each lane.
#[inline(always)]
fn advance_in_strips<S: Simd>(
    circuit: &impl Circuit<S>,
    block: &mut Block,
    block_height: usize,
    mut trace: Trace,
    span: GenerationSpan,
) {
    let simd = circuit.simd();
    let height = strip_height::<S>(block_height);
    let mut rows = [simd.splat(0); SIDE + 2];
    let starts = std::array::from_fn(|lane| lane * height / S::LANES);
    interleave(simd, registers::<S>(&block.0), &starts, &mut rows[1..=height]);
    let mut envelope_rows = [simd.splat(0); SIDE];
    for done in 0..span.generations as usize {
        match &mut trace {
            Trace::Nothing => {}
            Trace::Envelope(_) => include_rows(simd, &mut envelope_rows[..height], &rows[1..=height]),
            Trace::History(blocks) => deinterleave(
                simd,
                &rows[1..=height],
                0..height,
                &starts,
                registers_mut::<S>(&mut blocks[done].0),
            ),
        }
        // A strip's halo rows are the end rows of the strips in the adjacent lanes. The rotation also joins
        // the block's top to its bottom, which affects only the border that is invalid anyway.
        rows[0] = simd.rotate_up(rows[height]);
        rows[height + 1] = simd.rotate_down(rows[1]);
        circuit.sweep(&mut BlockRows { simd, rows: &mut rows[..height + 2] }, span.is_odd_after(done));
    }
    deinterleave(simd, &rows[1..=height], 0..height, &starts, registers_mut::<S>(&mut block.0));
    if let Trace::Envelope(envelope) = trace {
        deinterleave(simd, &envelope_rows[..height], 0..height, &starts, registers_mut::<S>(&mut envelope.0));
    }
}

/// Adds the live cells of `rows` to `envelope`.
#[inline(always)]
fn include_rows<S: Simd>(simd: S, envelope: &mut [S::Raw], rows: &[S::Raw]) {
    for (seen, &row) in envelope.iter_mut().zip(rows) {
        *seen = (Vector::new(simd, *seen) | Vector::new(simd, row)).raw;
    }
}
