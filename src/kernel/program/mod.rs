//! Runs any rule but Life, by compiling its table to logic gates at run time and interpreting them.
//!
//! ```text
//! table of 512 bits --synthesis--> gates --schedule--> instructions --interpreter--> next state
//! ```
//!
//! The gates start from the nine cells of a square and from the four bits of its neighbour count. The count
//! is computed by fixed adders in `sweep`, so an outer-totalistic rule needs only a handful of gates more. An
//! isotropic non-totalistic rule also reads six bits that describe the [`shape`] of the neighbours, and needs
//! up to about 25 gates. A MAP or hexagonal rule may have to read the cells themselves.
//!
//! # Layout
//!
//! The interpreter's memory is an array of *slots*. A slot holds one signal for a whole *chunk* of lines,
//! with one register for each line:
//!
//! ```text
//! slots 0 to 2    the three cells of each line, and of the line before and the line after the chunk
//! slots 3 to 6    the bits of the neighbour count, lowest first
//! slots 7 to 12   the shape bits
//! slot 13         the next state
//! slots 14 on     the outputs of gates that a later gate reads
//! the last nine   the nine cells, when the input is patches and not lines
//! ```
//!
//! Consecutive lines share cells, so three slots serve for all nine: the line ahead is the same slot, one
//! register further on. For each chunk, `sweep` fills the input slots, runs the interpreter and copies out
//! the next state.

mod gate;
mod goal;
mod interpreter;
mod schedule;
mod shape;
mod sweep;
mod synthesis;

use std::collections::VecDeque;
use std::sync::{Arc, RwLock};

pub(super) use sweep::{CompiledCircuit, SlotMemory};

use crate::rule::{Neighbourhood, Table};
use gate::{CELLS, COUNT_BITS, FIRST_COUNT_BIT, FIRST_GATE, InputsRead, SHAPE_BITS, Signal};
use schedule::{Instruction, assign_slots, schedule};

/// The most lines in a chunk. It must be a multiple of the interpreter's batch.
///
/// The value is a judgement. A longer chunk spreads the cost of starting one, but its slots must stay in the
/// first-level cache: with AVX-512 each already takes 2 KiB.
const CHUNK: usize = 32;
/// The registers in a slot: one for each line of a chunk, and for the line on either side of it.
const SLOT_LEN: usize = CHUNK + 2;

const FIRST_COUNT_SLOT: usize = 3;
const FIRST_SHAPE_SLOT: usize = FIRST_COUNT_SLOT + COUNT_BITS;
const RESULT_SLOT: usize = FIRST_SHAPE_SLOT + SHAPE_BITS;
const FIRST_GATE_SLOT: usize = RESULT_SLOT + 1;

/// How many compiled programs are cached. Compiling takes milliseconds, and callers start many universes in
/// one rule.
///
/// The value is a judgement: the cache is searched linearly, and must not grow without bound in a survey of
/// rules.
const CACHED_PROGRAMS: usize = 64;

/// One table of a rule, compiled for the interpreter.
#[derive(Debug)]
pub(super) struct Program {
    table: Table,
    /// The same instructions for each [`InputLayout`]. They differ only in the addresses of the nine cells.
    instructions: [Vec<Instruction>; 3],
    /// The number of slots that the program needs.
    slots: usize,
    /// The cells that the neighbour count includes.
    neighbourhood: Neighbourhood,
    reads: InputsRead,
}

/// Where the nine cells of a square are in the slots.
#[derive(Clone, Copy)]
enum InputLayout {
    /// The lines are rows, so the first three slots hold the left, middle and right cells.
    Rows,
    /// The lines are columns, so the first three slots hold the top, middle and bottom cells.
    Columns,
    /// Patches share no cells, so each cell has one of the last nine slots.
    Patches,
}

impl Program {
    /// Compiles `table`, which must not have B0, or finds its program in the cache.
    pub(super) fn of(table: Table) -> Arc<Program> {
        // The lock is never waited for, since a child of `fork` may find it held by a thread that is gone.
        static CACHE: RwLock<VecDeque<Arc<Program>>> = RwLock::new(VecDeque::new());
        if let Ok(cache) = CACHE.try_read()
            && let Some(program) = cache.iter().find(|program| program.table == table)
        {
            return program.clone();
        }
        let program = Arc::new(Self::compile(table));
        if let Ok(mut cache) = CACHE.try_write() {
            cache.truncate(CACHED_PROGRAMS - 1);
            cache.push_front(program.clone());
        }
        program
    }

    fn compile(table: Table) -> Self {
        let neighbourhood = table.least_neighbourhood();
        let gates = synthesis::synthesise(table, neighbourhood);
        let scheduled = schedule(&gates);
        let gate_slots = assign_slots(&scheduled);
        let first_patch_slot = FIRST_GATE_SLOT + gate_slots.values().max().map_or(0, |last| last + 1);
        let slots = first_patch_slot + CELLS;
        debug_assert!(slots * SLOT_LEN <= u16::MAX.into());

        // A signal's address is the index of the register that holds it for the first line of a chunk.
        let address = |signal: Signal, layout: InputLayout| match signal {
            ..FIRST_COUNT_BIT => {
                let row = signal / 3;
                let column = signal % 3;
                match layout {
                    InputLayout::Rows => column * SLOT_LEN + row,
                    InputLayout::Columns => row * SLOT_LEN + column,
                    InputLayout::Patches => (first_patch_slot + signal) * SLOT_LEN,
                }
            }
            FIRST_COUNT_BIT..FIRST_GATE => (FIRST_COUNT_SLOT + signal - FIRST_COUNT_BIT) * SLOT_LEN,
            FIRST_GATE.. => (FIRST_GATE_SLOT + gate_slots[&signal]) * SLOT_LEN,
        };
        let instructions = [InputLayout::Rows, InputLayout::Columns, InputLayout::Patches].map(|layout| {
            let address = |signal| address(signal, layout) as u16;
            scheduled.iter().map(|instruction| instruction.with_addresses(address)).collect()
        });
        Self { table, instructions, slots, neighbourhood, reads: InputsRead::by(&gates) }
    }

    /// A mask for the north-west and south-east cells, which the hexagonal neighbourhood counts and the von
    /// Neumann one does not. It is not used for the Moore neighbourhood.
    fn corner_mask(&self) -> u64 {
        if self.neighbourhood == Neighbourhood::Hexagonal { u64::MAX } else { 0 }
    }
}
