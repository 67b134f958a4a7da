//! Runs a compiled program as a [`Circuit`].
//!
//! Each chunk of lines or patches takes three passes: store the cells, and the counts and shapes of their
//! neighbours, in the input slots, run the interpreter, and write back the results. Counts and shapes do not
//! depend on the rule's table, so they are ordinary code that works in registers.

use std::cell::Cell;
use std::sync::Arc;

use super::gate::{CELLS, CENTRE, COUNT_BITS, SHAPE_BITS};
use super::shape::{ALL_SHAPES, PAIRS, shape_bits};
use super::{
    CHUNK, FIRST_COUNT_SLOT, FIRST_GATE_SLOT, FIRST_SHAPE_SLOT, InputLayout, Program, RESULT_SLOT, SLOT_LEN,
    interpreter,
};
use crate::kernel::circuit::{Circuit, Lines, Patches, Sum, SummedLine, full_adder};
use crate::kernel::simd::Simd;
use crate::kernel::vector::{Lanes, Vector, registers_mut};
use crate::rule::Neighbourhood;

/// A program of fewer gates than this does not look for still rows. Rules of up to four gates were measured
/// to gain or lose a few percent by it, and those of six or more to gain up to a fifth.
const MIN_GATES_TO_SKIP_ROWS: usize = 5;

thread_local! {
    /// The thread's memory for slots, while no [`SlotMemory`] holds it.
    static SPARE: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) };
}

/// Memory for the slots, which is taken from the thread and given back when this is dropped.
///
/// It is reused because clearing a fresh array would cost as much as stepping a block.
pub(in crate::kernel) struct SlotMemory(Vec<Lanes>);

impl SlotMemory {
    /// Takes enough memory for either program. Its contents are arbitrary.
    pub(in crate::kernel) fn for_programs(programs: &[Arc<Program>; 2]) -> Self {
        let mut memory = SPARE.take();
        let needed = programs[0].slots.max(programs[1].slots) * SLOT_LEN;
        memory.resize(memory.len().max(needed), Lanes::default());
        Self(memory)
    }
}

impl Drop for SlotMemory {
    fn drop(&mut self) {
        // This fails only while the thread is ending, and the memory is then simply freed.
        let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.0)));
    }
}

/// The circuit for any rule but Life: its programs, and the slots that they run in.
pub(in crate::kernel) struct CompiledCircuit<'a, S: Simd> {
    simd: S,
    /// The programs for even and for odd generations.
    programs: &'a [Arc<Program>; 2],
    slots: &'a [Cell<S::Raw>],
}

impl<'a, S: Simd> CompiledCircuit<'a, S> {
    #[inline(always)]
    pub(in crate::kernel) fn new(
        simd: S,
        programs: &'a [Arc<Program>; 2],
        memory: &'a mut SlotMemory,
    ) -> Self {
        let slots = Cell::from_mut(registers_mut::<S>(&mut memory.0)).as_slice_of_cells();
        Self { simd, programs, slots }
    }
}

/// Sums the neighbours in the lines behind and ahead of a cell, in the hexagonal or von Neumann
/// neighbourhood.
///
/// `behind` is the first two cells of its line, and `ahead` the last two. The corners count only under
/// `corner_mask`. The picture is symmetric about its diagonal, so it holds for both rows and columns:
///
/// ```text
/// behind[0]  behind[1]      .
///     o        cell         o
///     .      ahead[0]    ahead[1]
/// ```
#[inline(always)]
fn narrow_sums<S: Simd>(behind: [Vector<S>; 2], ahead: [Vector<S>; 2], corner_mask: u64) -> [Sum<S>; 2] {
    let north_west = behind[0] & corner_mask;
    let south_east = ahead[1] & corner_mask;
    [
        Sum { low: north_west ^ behind[1], high: north_west & behind[1] },
        Sum { low: ahead[0] ^ south_east, high: ahead[0] & south_east },
    ]
}

/// The bits of the number of live neighbours of `here.cell`, lowest first.
#[inline(always)]
fn count_neighbours<S: Simd>(behind: Sum<S>, here: SummedLine<S>, ahead: Sum<S>) -> [Vector<S>; COUNT_BITS] {
    let [before, after] = here.sides;
    // Three two-bit numbers are added column by column, and a ripple of half adders takes up the carries.
    let ones = full_adder(behind.low, ahead.low, before ^ after);
    let twos = full_adder(behind.high, ahead.high, before & after);
    let carry = twos.low & ones.high;
    [ones.low, twos.low ^ ones.high, twos.high ^ carry, twos.high & carry]
}

impl<S: Simd> Circuit<S> for CompiledCircuit<'_, S> {
    const TAKES_TWO_TRACKS: bool = false;

    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn skips_still_rows(&self) -> bool {
        let [even, odd] = self.programs;
        even.table == odd.table && even.instructions[0].len() >= MIN_GATES_TO_SKIP_ROWS
    }

    #[inline(always)]
    fn sweep<const TRACKS: usize>(&self, lines: &mut impl Lines<S, TRACKS>, is_odd: bool) {
        debug_assert_eq!(TRACKS, 1);
        let program = &*self.programs[usize::from(is_odd)];
        let instructions = &program.instructions[layout_of(lines) as usize];
        let inputs = InputSlots {
            program,
            corner_mask: program.corner_mask(),
            slots: &self.slots.as_chunks().0[..FIRST_GATE_SLOT],
        };
        let results = &self.slots[RESULT_SLOT * SLOT_LEN..][..CHUNK];
        let mut window = [lines.read(0)[0], lines.read(1)[0]];
        for done in (0..lines.inner_len()).step_by(CHUNK) {
            let length = CHUNK.min(lines.inner_len() - done);
            inputs.fill(lines, done, length, window);
            // The next chunk's first two lines are read here, because writing the results may overwrite them.
            window = [lines.read(done + length)[0], lines.read(done + length + 1)[0]];
            interpreter::run(self.simd, instructions, self.slots, length);
            for (i, result) in results[..length].iter().enumerate() {
                lines.write(done + i + 1, [Vector::new(self.simd, result.get()); TRACKS]);
            }
        }
    }

    #[inline(always)]
    fn advance_patches(&self, patches: &mut impl Patches<S>, is_odd: bool) {
        let program = &*self.programs[usize::from(is_odd)];
        let instructions = &program.instructions[InputLayout::Patches as usize];
        let slots = self.slots.as_chunks::<SLOT_LEN>().0;
        let count_slots = &slots[FIRST_COUNT_SLOT..][..COUNT_BITS];
        let shape_slots = &slots[FIRST_SHAPE_SLOT..][..SHAPE_BITS];
        let cell_slots = &slots[program.slots - CELLS..][..CELLS];
        let results = &self.slots[RESULT_SLOT * SLOT_LEN..][..CHUNK];
        for done in (0..patches.count()).step_by(CHUNK) {
            let length = CHUNK.min(patches.count() - done);
            for i in 0..length {
                let rows = patches.read(done + i);
                cell_slots[CENTRE][i].set(rows[1].raw);
                if program.reads.neighbours {
                    for (row_slots, row) in cell_slots.as_chunks::<3>().0.iter().zip(rows) {
                        for (slot, cells) in row_slots.iter().zip(with_sides(row)) {
                            slot[i].set(cells.raw);
                        }
                    }
                }
                if program.reads.shape_bits != 0 {
                    let square = [with_sides(rows[0]), with_sides(rows[1]), with_sides(rows[2])];
                    for (slot, bit) in shape_slots.iter().zip(shape_bits(square)) {
                        slot[i].set(bit.raw);
                    }
                }
                if program.reads.count {
                    let column = SummedLine::new(rows);
                    let [left, right] = match program.neighbourhood {
                        Neighbourhood::Moore => column.sums_beside(),
                        _ => narrow_sums(
                            [rows[0] << 1, rows[1] << 1],
                            [rows[1] >> 1, rows[2] >> 1],
                            program.corner_mask(),
                        ),
                    };
                    for (slot, bit) in count_slots.iter().zip(count_neighbours(left, column, right)) {
                        slot[i].set(bit.raw);
                    }
                }
            }
            interpreter::run(self.simd, instructions, self.slots, length);
            for (i, result) in results[..length].iter().enumerate() {
                patches.write(done + i, Vector::new(self.simd, result.get()));
            }
        }
    }
}

/// The cells to the left of those in a row of a patch, the row itself, and the cells to the right.
#[inline(always)]
fn with_sides<S: Simd>(row: Vector<S>) -> [Vector<S>; 3] {
    [row << 1, row, row >> 1]
}

#[inline(always)]
fn layout_of<S: Simd, const TRACKS: usize, L: Lines<S, TRACKS>>(_: &L) -> InputLayout {
    if L::ARE_COLUMNS { InputLayout::Columns } else { InputLayout::Rows }
}

// The values of the parameter `COUNTED`, which says which neighbours to count. A const parameter cannot be an
// enum.

/// Count all eight neighbours.
const MOORE: u8 = 2;
/// Count the hexagonal or the von Neumann neighbourhood.
const NARROW: u8 = 1;
/// Count nothing, since the program does not read the count.
const NO_COUNT: u8 = 0;

/// The slots that a program's gates start from, to be filled from a sequence of lines.
///
/// In the methods, `SIDES` says whether to store the two outer cells of each line as well as the middle one,
/// and `SHAPES` is a mask of the shape bits to store.
struct InputSlots<'a, S: Simd> {
    program: &'a Program,
    corner_mask: u64,
    slots: &'a [[Cell<S::Raw>; SLOT_LEN]],
}

impl<S: Simd> InputSlots<'_, S> {
    /// Stores the inputs of the `length` lines after line `done`. `window` holds lines `done` and `done + 1`.
    #[inline(always)]
    fn fill<const TRACKS: usize>(
        &self,
        lines: &impl Lines<S, TRACKS>,
        done: usize,
        length: usize,
        window: [[Vector<S>; 3]; 2],
    ) {
        // Each case is its own copy of the loop, so these choices are not made again for each line.
        macro_rules! fill_with {
            ($counted:expr, $sides:expr, $shapes:expr) => {
                self.fill_with::<TRACKS, $counted, $sides, { $shapes }>(lines, done, length, window)
            };
        }
        let reads = self.program.reads;
        let is_moore = self.program.neighbourhood == Neighbourhood::Moore;
        match reads.shape_bits {
            0 if !reads.count => fill_with!(NO_COUNT, true, 0),
            0 if is_moore && reads.neighbours => fill_with!(MOORE, true, 0),
            0 if is_moore => fill_with!(MOORE, false, 0),
            0 if reads.neighbours => fill_with!(NARROW, true, 0),
            0 => fill_with!(NARROW, false, 0),
            PAIRS => fill_with!(MOORE, false, PAIRS),
            bits if bits & PAIRS == 0 => fill_with!(MOORE, false, ALL_SHAPES & !PAIRS),
            _ => fill_with!(MOORE, false, ALL_SHAPES),
        }
    }

    #[inline(always)]
    fn fill_with<const TRACKS: usize, const COUNTED: u8, const SIDES: bool, const SHAPES: u8>(
        &self,
        lines: &impl Lines<S, TRACKS>,
        done: usize,
        length: usize,
        window: [[Vector<S>; 3]; 2],
    ) {
        let mut window = [self.store_cells::<SIDES>(0, window[0]), self.store_cells::<SIDES>(1, window[1])];
        // This changes nothing, but it shows the compiler that the indices stay within a slot.
        let length = length.min(CHUNK);
        let mut i = 0;
        // The loop is unrolled so that the window slides without copying its sums between registers.
        while i + 2 <= length {
            self.fill_line::<COUNTED, SIDES, SHAPES>(i, lines.read(done + i + 2)[0], &mut window);
            self.fill_line::<COUNTED, SIDES, SHAPES>(i + 1, lines.read(done + i + 3)[0], &mut window);
            i += 2;
        }
        if i < length {
            self.fill_line::<COUNTED, SIDES, SHAPES>(i, lines.read(done + i + 2)[0], &mut window);
        }
    }

    /// Stores the count and shape for line `i` of the chunk and the cells of the line `ahead` of it, and
    /// slides `window` on.
    #[inline(always)]
    fn fill_line<const COUNTED: u8, const SIDES: bool, const SHAPES: u8>(
        &self,
        i: usize,
        ahead: [Vector<S>; 3],
        window: &mut [SummedLine<S>; 2],
    ) {
        let [behind, here] = *window;
        let ahead = self.store_cells::<SIDES>(i + 2, ahead);
        if COUNTED != NO_COUNT {
            let [behind_sum, ahead_sum] = match COUNTED {
                MOORE => [behind.sum, ahead.sum],
                _ => narrow_sums(
                    [behind.sides[0], behind.cell],
                    [ahead.cell, ahead.sides[1]],
                    self.corner_mask,
                ),
            };
            let [ones, twos, fours, eights] = count_neighbours(behind_sum, here, ahead_sum);
            self.slots[FIRST_COUNT_SLOT][i].set(ones.raw);
            self.slots[FIRST_COUNT_SLOT + 1][i].set(twos.raw);
            self.slots[FIRST_COUNT_SLOT + 2][i].set(fours.raw);
            // Beside the many gates of the shapes, a store costs less than a branch.
            if SHAPES != 0 || self.program.reads.eights {
                self.slots[FIRST_COUNT_SLOT + 3][i].set(eights.raw);
            }
        }
        // A shape is the same whether the lines are its rows or its columns.
        let shapes = shape_bits([behind.cells(), here.cells(), ahead.cells()]);
        for (bit, shape) in shapes.into_iter().enumerate() {
            if SHAPES >> bit & 1 == 1 {
                self.slots[FIRST_SHAPE_SLOT + bit][i].set(shape.raw);
            }
        }
        *window = [here, ahead];
    }

    /// Stores a line's cells at index `i` of their slots, and returns the line with its sum.
    #[inline(always)]
    fn store_cells<const SIDES: bool>(&self, i: usize, cells: [Vector<S>; 3]) -> SummedLine<S> {
        self.slots[1][i].set(cells[1].raw);
        if SIDES {
            self.slots[0][i].set(cells[0].raw);
            self.slots[2][i].set(cells[2].raw);
        }
        SummedLine::new(cells)
    }
}
