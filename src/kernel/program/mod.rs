//! Any rule but Life, as a list of gates that is compiled from its table.
//!
//! Layout: a scratch array of *slots*, each holding one signal for a chunk of lines. A sweep fills the slots
//! of the cells and of their count, which it adds up in registers, and then runs each gate over the whole
//! chunk, so that reading the list costs little.

mod compile;
mod gate;
mod goal;
mod run;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

pub(super) use run::{Compiled, Scratch};

use crate::rule::Table;
use gate::{CENTRE, COUNT, FIRST_GATE, Gate, Logic, Signal};

/// Lines that go through the gates together.
const CHUNK: usize = 32;
/// Registers in a slot: a chunk, and the lines on either side of it.
const SLOT: usize = CHUNK + 2;
/// Three slots hold the cells of the lines. The count's four bits come next, and then the gates' outputs.
const COUNT_SLOT: usize = 3;
const FIRST_GATE_SLOT: usize = COUNT_SLOT + FIRST_GATE - COUNT;
/// Programs that a thread remembers, since an analysis starts many universes in one rule.
const REMEMBERED: usize = 8;

#[derive(Debug)]
pub(super) struct Program {
    /// For each [`Layout`].
    steps: [Vec<Step>; 3],
    slots: usize,
    /// Which inputs are read, besides the middle of each line.
    reads_sides: bool,
    reads_count: bool,
    reads_eights: bool,
}

/// Where the nine cells are.
#[derive(Clone, Copy)]
enum Layout {
    /// In the first three slots, as lines that are rows or columns.
    Rows,
    Columns,
    /// In the last nine slots, since patches share no lines.
    Patches,
}

/// A gate, with the places of its signals in the scratch array.
#[derive(Clone, Copy, Debug)]
struct Step {
    logic: Logic,
    inputs: [usize; 3],
    output: usize,
}

impl Program {
    /// `table` must not have B0.
    pub(super) fn of(table: Table) -> Arc<Program> {
        thread_local! {
            static RECENT: RefCell<VecDeque<(Table, Arc<Program>)>> = const { RefCell::new(VecDeque::new()) };
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some((_, program)) = recent.iter().find(|(known, _)| *known == table) {
                return program.clone();
            }
            let program = Arc::new(Self::new(&compile::compile(table)));
            recent.truncate(REMEMBERED - 1);
            recent.push_front((table, program.clone()));
            program
        })
    }

    fn new(gates: &[Gate]) -> Self {
        let slots = assign_slots(gates);
        let patch_slot = slots.iter().max().map_or(FIRST_GATE_SLOT, |last| last + 1);
        let place = |signal: Signal, layout: Layout| match signal {
            ..COUNT => match layout {
                Layout::Rows => signal % 3 * SLOT + signal / 3,
                Layout::Columns => signal / 3 * SLOT + signal % 3,
                Layout::Patches => (patch_slot + signal) * SLOT,
            },
            COUNT..FIRST_GATE => (COUNT_SLOT + signal - COUNT) * SLOT,
            FIRST_GATE.. => slots[signal - FIRST_GATE] * SLOT,
        };
        let steps = [Layout::Rows, Layout::Columns, Layout::Patches].map(|layout| {
            let step = |(gate, slot): (&Gate, &usize)| Step {
                logic: gate.logic,
                inputs: gate.inputs.map(|input| place(input, layout)),
                output: slot * SLOT,
            };
            gates.iter().zip(&slots).map(step).collect()
        });
        let inputs = || gates.iter().flat_map(|gate| gate.inputs);
        Self {
            steps,
            slots: patch_slot + COUNT,
            reads_sides: inputs().any(|input| input < COUNT && input != CENTRE),
            reads_count: inputs().any(|input| (COUNT..FIRST_GATE).contains(&input)),
            reads_eights: inputs().any(|input| input == FIRST_GATE - 1),
        }
    }
}

/// Each gate's slot. Slots are used again once their last reader has run, to stay in the cache.
fn assign_slots(gates: &[Gate]) -> Vec<usize> {
    let (mut slots, mut busy_until) = (Vec::new(), Vec::new());
    for i in 0..gates.len() {
        let last_reader = gates.iter().rposition(|gate| gate.inputs.contains(&(FIRST_GATE + i))).unwrap_or(i);
        let free = busy_until.iter().position(|&until| until <= i).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(free + 1), 0);
        busy_until[free] = last_reader;
        slots.push(FIRST_GATE_SLOT + free);
    }
    slots
}
