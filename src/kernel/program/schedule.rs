//! From a list of gates to the steps of a machine that holds one signal in registers.
//!
//! A gate costs what it loads and stores. So each step takes the held signal as one input and replaces it, and a
//! signal is stored only if it is read later than by the next step.

use super::gate::{FIRST_GATE, Gate, Logic, Signal};

/// One gate. Its signals are numbers at first, and then places in the scratch array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step<T = u16> {
    /// Three times the logic's position in [`Logic::ALL`], plus the position of the input that is held.
    pub(super) operation: u8,
    /// What to hold first, unless that is the output of the step before.
    pub(super) load: Option<T>,
    /// The other two inputs, going round from the held one.
    pub(super) operands: [T; 2],
    pub(super) store: Option<T>,
}

impl Step<Signal> {
    pub(super) fn placed(self, place: impl Fn(Signal) -> u16) -> Step {
        let (load, store) = (self.load.map(&place), self.store.map(&place));
        Step { load, store, operands: self.operands.map(place), operation: self.operation }
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = Signal> + use<> {
        self.operands.into_iter().chain(self.load)
    }
}

/// The steps that leave the last gate's output held.
pub(super) fn schedule(gates: &[Gate]) -> Vec<Step<Signal>> {
    let mut order = Vec::new();
    put_in_order(FIRST_GATE + gates.len() - 1, gates, &mut order);
    let mut steps: Vec<Step<Signal>> = Vec::new();
    for (i, &output) in order.iter().enumerate() {
        let Gate { logic, mut inputs } = gates[output - FIRST_GATE];
        let held = i.checked_sub(1).and_then(|last| inputs.iter().position(|&input| input == order[last]));
        if let (Logic::Two(_), Some(1)) = (logic, held) {
            // The unused input must not ask for the held signal to be stored.
            inputs[2] = inputs[0];
        }
        inputs.rotate_left(held.unwrap_or(0));
        let kind = Logic::ALL.iter().position(|&kind| kind == logic).expect("all are listed");
        steps.push(Step {
            operation: (3 * kind + held.unwrap_or(0)) as u8,
            load: held.is_none().then_some(inputs[0]),
            operands: [inputs[1], inputs[2]],
            store: None,
        });
    }
    for (i, &output) in order.iter().enumerate() {
        steps[i].store = steps[i + 1..].iter().flat_map(Step::reads).find(|&read| read == output);
    }
    steps
}

/// Depth first, so that a gate follows one of its inputs wherever it can.
fn put_in_order(signal: Signal, gates: &[Gate], order: &mut Vec<Signal>) {
    if signal < FIRST_GATE || order.contains(&signal) {
        return;
    }
    // An input with other readers is stored in any case, so it goes first.
    let readers = |input: &Signal| gates.iter().filter(|gate| gate.inputs.contains(input)).count();
    let mut inputs = gates[signal - FIRST_GATE].inputs;
    inputs.sort_by_key(|input| readers(input) == 1);
    inputs.into_iter().for_each(|input| put_in_order(input, gates, order));
    order.push(signal);
}

/// The slot of each signal that is stored, from 0. Slots are used again after their last reader, to stay in the cache.
pub(super) fn assign_slots(steps: &[Step<Signal>]) -> Vec<(Signal, usize)> {
    let (mut slots, mut busy_until) = (Vec::new(), Vec::new());
    for (i, signal) in steps.iter().enumerate().filter_map(|(i, step)| Some((i, step.store?))) {
        let last_reader = steps.iter().rposition(|step| step.reads().any(|read| read == signal)).unwrap_or(i);
        let free = busy_until.iter().position(|&until| until <= i).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(free + 1), 0);
        busy_until[free] = last_reader;
        slots.push((signal, free));
    }
    slots
}
