//! Many small boards of one size, stepped together with a board in each bit of a register.
//!
//! A board of 25 x 25 has too few cells to keep wide registers busy. So here a register holds the same cell
//! of hundreds of boards, and the registers are laid out as the cells of one board are. A cell's neighbours
//! are then the registers around it, and a generation is one sweep through memory with no shifts.
//!
//! ```text
//!  g g g g g g      v: one cell of every board
//!  g v v v v g      g: a ghost, which is a copy of the cell that is seen beyond the edge, or zero
//!  g v v v v g
//!  g g g g g g
//! ```
//!
//! The ghosts are refilled from a list before each generation, so every kind of edge costs the same. The
//! sweep runs on from the end of one row to the start of the next. That puts nonsense in the ghosts between
//! them, which the next refill overwrites.
//!
//! Boards come and go packed, each as one line of bits in reading order. Word i of 64 boards is a square
//! matrix of bits, and its transpose is cells 64i to 64i + 63 of those boards.

use super::Kernel;
use super::block::GenerationSpan;
use super::circuit::{Circuit, Lines};
use super::simd::{InstructionSet, Simd};
use super::transpose::transpose_bits;
use super::vector::{Lanes, Vector, registers, registers_mut};
use crate::rule::Grid;

/// Where the cells and ghosts of a finite grid are among the registers.
struct StackLayout {
    /// The registers in a row, ghosts included.
    pitch: usize,
    /// The registers in all rows, ghosts included.
    len: usize,
    /// The register of each cell, in reading order.
    cells: Vec<usize>,
    /// The register of each ghost, and the one that it copies unless it lies beyond a dead edge.
    ghosts: Vec<(usize, Option<usize>)>,
}

impl StackLayout {
    fn new(grid: Grid) -> Self {
        let (left, top) = grid.corner();
        let (width, height) = grid.size();
        let pitch = width as usize + 2;
        let len = pitch * (height as usize + 2);
        let register_of = |(x, y): (i64, i64)| (y - top + 1) as usize * pitch + (x - left + 1) as usize;
        let mut layout = Self { pitch, len, cells: Vec::with_capacity(len), ghosts: Vec::new() };
        for y in top - 1..=top + i64::from(height) {
            for x in left - 1..=left + i64::from(width) {
                if grid.contains((x, y)) {
                    layout.cells.push(register_of((x, y)));
                } else {
                    layout.ghosts.push((register_of((x, y)), grid.locate((x, y)).map(register_of)));
                }
            }
        }
        layout
    }
}

/// Up to [`Self::capacity`] boards, bit-sliced.
pub(crate) struct SlicedStack {
    kernel: Kernel,
    layout: StackLayout,
    current: Vec<Lanes>,
    /// Where the next generation is written.
    next: Vec<Lanes>,
}

impl SlicedStack {
    /// The most boards that are stepped together, which is the number of bits in a register.
    pub(crate) fn capacity(kernel: &Kernel) -> usize {
        64 * lanes_of(kernel.instruction_set)
    }

    /// The memory that boards of this size take, however few they are.
    pub(crate) fn bytes(kernel: &Kernel, width: usize, height: usize) -> f64 {
        let registers = 2.0 * (width as f64 + 2.0) * (height as f64 + 2.0);
        registers * (Self::capacity(kernel) / 8) as f64
    }

    /// A stack of empty boards on a finite `grid`.
    pub(crate) fn new(kernel: &Kernel, grid: Grid) -> Self {
        let layout = StackLayout::new(grid);
        let vectors = (layout.len * lanes_of(kernel.instruction_set)).div_ceil(8);
        let empty = || vec![Lanes::default(); vectors];
        Self { kernel: kernel.clone(), layout, current: empty(), next: empty() }
    }

    /// Replaces the boards with those that begin at every `stride` words of `packed`.
    pub(crate) fn load(&mut self, packed: &[u64], stride: usize) {
        debug_assert!(packed.len().div_ceil(stride) <= Self::capacity(&self.kernel));
        with_simd!(self.kernel.instruction_set, simd => {
            slice_boards(simd, &self.layout, packed, stride, &mut self.current)
        })
    }

    /// The reverse of [`Self::load`]. The other words of `packed` are left as they are.
    pub(crate) fn store(&self, packed: &mut [u64], stride: usize) {
        with_simd!(self.kernel.instruction_set, simd => {
            unslice_boards(simd, &self.layout, &self.current, packed, stride)
        })
    }

    pub(crate) fn advance(&mut self, span: GenerationSpan) {
        with_circuit!(self.kernel, circuit => {
            for done in 0..span.generations as usize {
                step(circuit, &self.layout, &mut self.current, &mut self.next, span.is_odd_after(done));
                std::mem::swap(&mut self.current, &mut self.next);
            }
        })
    }
}

fn lanes_of(instruction_set: InstructionSet) -> usize {
    fn lanes<S: Simd>(_: S) -> usize {
        S::LANES
    }
    with_simd!(instruction_set, simd => lanes(simd))
}

#[inline(always)]
fn slice_boards<S: Simd>(simd: S, layout: &StackLayout, packed: &[u64], stride: usize, sliced: &mut [Lanes]) {
    let sliced = registers_mut::<S>(sliced);
    for (word, cells) in layout.cells.chunks(64).enumerate() {
        let mut gathered = [simd.splat(0); 64];
        let words: &mut [u64] = bytemuck::cast_slice_mut(&mut gathered);
        for (board, bits) in words.iter_mut().take(packed.len().div_ceil(stride)).enumerate() {
            *bits = packed[board * stride + word];
        }
        transpose_bits(simd, &mut gathered);
        for (&cell, &register) in cells.iter().zip(&gathered) {
            sliced[cell] = register;
        }
    }
}

#[inline(always)]
fn unslice_boards<S: Simd>(
    simd: S,
    layout: &StackLayout,
    sliced: &[Lanes],
    packed: &mut [u64],
    stride: usize,
) {
    let sliced = registers::<S>(sliced);
    for (word, cells) in layout.cells.chunks(64).enumerate() {
        let mut gathered = [simd.splat(0); 64];
        for (&cell, register) in cells.iter().zip(&mut gathered) {
            *register = sliced[cell];
        }
        transpose_bits(simd, &mut gathered);
        let words: &[u64] = bytemuck::cast_slice(&gathered);
        for (board, &bits) in words.iter().take(packed.len().div_ceil(stride)).enumerate() {
            packed[board * stride + word] = bits;
        }
    }
}

/// Refills the ghosts of `current`, and writes the generation after it to `next`.
#[inline(always)]
fn step<S: Simd>(
    circuit: &impl Circuit<S>,
    layout: &StackLayout,
    current: &mut [Lanes],
    next: &mut [Lanes],
    is_odd: bool,
) {
    let simd = circuit.simd();
    let current = registers_mut::<S>(current);
    for &(ghost, source) in &layout.ghosts {
        current[ghost] = match source {
            Some(source) => current[source],
            None => simd.splat(0),
        };
    }
    let pitch = layout.pitch;
    let length = layout.len - 2 * pitch;
    let rows = [&current[..length], &current[pitch..][..length], &current[2 * pitch..][..length]];
    let results = &mut registers_mut::<S>(next)[pitch..][..length];
    circuit.sweep::<1>(&mut StackColumns { simd, rows, results }, is_odd);
}

/// All rows end to end, for a circuit to sweep along.
struct StackColumns<'a, S: Simd> {
    simd: S,
    /// The same registers three times: from the row above the first, from the first, and from the second.
    rows: [&'a [S::Raw]; 3],
    results: &'a mut [S::Raw],
}

impl<S: Simd> Lines<S> for StackColumns<'_, S> {
    const ARE_COLUMNS: bool = true;

    #[inline(always)]
    fn inner_len(&self) -> usize {
        self.results.len() - 2
    }

    #[inline(always)]
    fn read(&self, i: usize) -> [[Vector<S>; 3]; 1] {
        let [above, middle, below] = self.rows;
        let simd = self.simd;
        [[Vector::new(simd, above[i]), Vector::new(simd, middle[i]), Vector::new(simd, below[i])]]
    }

    #[inline(always)]
    fn write(&mut self, i: usize, [cells]: [Vector<S>; 1]) {
        self.results[i] = cells.raw;
    }

    #[inline(always)]
    fn slice(&mut self, start: usize, length: usize) -> impl Lines<S> {
        let [above, middle, below] = self.rows;
        StackColumns {
            simd: self.simd,
            rows: [&above[start..][..length], &middle[start..][..length], &below[start..][..length]],
            results: &mut self.results[start..][..length],
        }
    }
}
