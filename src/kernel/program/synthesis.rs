//! Logic synthesis: turns a rule's table into a short list of gates.
//!
//! The method is a recursion on a [`Goal`], a function with don't-cares. It is close to Matthew Kwan's for
//! S-boxes, in "Reducing the Gate Count of Bitslice DES".
//!
//! ```text
//! meet(goal):
//!     if an existing signal meets the goal, return it
//!     if one new gate on existing signals meets it, add that gate
//!     otherwise choose a signal s, and add the gate
//!         if s { meet(goal where s is 1) } else { meet(goal where s is 0) }
//! ```
//!
//! The last case is a Shannon expansion. Each half has more don't-cares than the whole, and each new gate is
//! one more signal to build on, so deeper goals are ever more likely to be met at once. Each half also cares
//! about fewer squares, so the recursion ends.
//!
//! The signal `s` is chosen greedily, as Quinlan's ID3 grows a decision tree: it leaves the least entropy in
//! the two halves. A greedy choice can be poor, so further attempts add noise to it, and the cheapest circuit
//! is kept. The noise has fixed seeds, so a table compiles to the same gates in every run.

use hashbrown::HashMap;

use super::gate::{
    BinaryOp, CELLS, CENTRE, COUNT_BITS, FIRST_COUNT_BIT, FIRST_GATE, FIRST_SHAPE_BIT, Gate, GateKind,
    InputsRead, Signal, fan_out,
};
use super::goal::Goal;
use super::shape::{PAIRS, THREE_IN_A_ROW, shape_bits};
use crate::rule::{Neighbourhood, Table};

/// Attempts go on until they have made this many gates in all, which takes a few milliseconds.
///
/// The value is a judgement: more attempts may find a shorter circuit, but they delay the start of the run.
const GATE_BUDGET: usize = 160;
/// An attempt is charged for at least this many gates for each input, since more take longer to search.
/// That limits an outer-totalistic rule to 20 attempts. A judgement.
const MIN_GATES_CHARGED_PER_INPUT: f64 = 1.5;
/// A circuit of this many gates is accepted at once. It is judged to cost little beside the adders of the
/// count.
const SHORT_ENOUGH: usize = 2;
/// Noise raises the entropy of each possible split by a random fraction, up to this one.
///
/// The value is a judgement. With less, the attempts repeat one another, and with more they choose bad
/// splits.
const MAX_NOISE: f64 = 0.4;

/// Finds gates that compute `table`, which must not have B0. The last gate's output is the next state.
pub(super) fn synthesise(table: Table, neighbourhood: Neighbourhood) -> Vec<Gate> {
    debug_assert!(!table.next(0), "every gate gives 0 when all its inputs are 0");
    let only_inputs = Netlist::for_table(table, neighbourhood);
    let goal = Goal { on: table, off: !table };
    let attempt = |noise| {
        let mut netlist = Netlist { noise, ..only_inputs.clone() };
        let output = netlist.meet(goal);
        netlist.finish(output)
    };

    let inputs = only_inputs.signals.iter().filter(|&&signal| signal != Table::default()).count();
    let min_gates_charged = (MIN_GATES_CHARGED_PER_INPUT * inputs as f64).ceil() as usize;
    let mut best = attempt(None);
    let mut gates_made = best.len().max(min_gates_charged);
    let mut seed = 0;
    while gates_made < GATE_BUDGET && best.len() > SHORT_ENOUGH {
        seed += 1;
        let gates = attempt(Some(fastrand::Rng::with_seed(seed)));
        gates_made += gates.len().max(min_gates_charged);
        if cost(&gates) < cost(&best) {
            best = gates;
        }
    }
    best
}

/// Estimates the time that `gates` take for each line: one unit for each gate or optional store, and two
/// for each of the dearest shape bits.
fn cost(gates: &[Gate]) -> usize {
    let reads = InputsRead::by(gates);
    // To offer the neighbours, a sweep stores the two outer cells of each line as well as the middle one.
    let dear_shapes = (reads.shape_bits & (PAIRS | THREE_IN_A_ROW)).count_ones() as usize;
    let stores = 2 * usize::from(reads.neighbours) + usize::from(reads.eights);
    gates.len() + stores + 2 * dear_shapes
}

/// Whether the values of `signals` on a square determine its next state in `table`.
fn is_function_of(table: Table, signals: &[Table]) -> bool {
    let values =
        |square| signals.iter().fold(0, |values, signal| 2 * values + u32::from(signal.next(square)));
    let mut outcomes = HashMap::new();
    (0..Table::SQUARES)
        .all(|square| *outcomes.entry(values(square)).or_insert(table.next(square)) == table.next(square))
}

/// A circuit under construction.
#[derive(Clone)]
struct Netlist {
    /// The truth table of each signal.
    signals: Vec<Table>,
    gates: Vec<Gate>,
    /// The source of noise for the choice of splits, or `None` for the purely greedy choice.
    noise: Option<fastrand::Rng>,
}

impl Netlist {
    /// A netlist without gates, whose signals are the inputs that `table` needs.
    ///
    /// The other inputs get an all-zero truth table. The searches pass over those, so no gate reads them.
    fn for_table(table: Table, neighbourhood: Neighbourhood) -> Self {
        let cells: [Table; CELLS] =
            std::array::from_fn(|i| Table::from_fn(|square| square & (1 << (CELLS - 1 - i)) != 0));
        let counts: [Table; COUNT_BITS] =
            std::array::from_fn(|i| Table::from_fn(|square| (neighbourhood.count(square) >> i) & 1 == 1));

        let mut signals = vec![Table::default(); FIRST_GATE];
        signals[CENTRE] = cells[CENTRE];
        signals[FIRST_COUNT_BIT..FIRST_SHAPE_BIT].copy_from_slice(&counts);
        if !is_function_of(table, &signals) {
            let mut with_shapes = signals.clone();
            let rows = [0, 3, 6].map(|first| [cells[first], cells[first + 1], cells[first + 2]]);
            with_shapes[FIRST_SHAPE_BIT..].copy_from_slice(&shape_bits(rows));
            if neighbourhood == Neighbourhood::Moore && is_function_of(table, &with_shapes) {
                signals = with_shapes;
            } else {
                for cell in (0..CELLS).filter(|&cell| table.reacts_to(Table::OFFSETS[cell])) {
                    signals[cell] = cells[cell];
                }
            }
        }
        Self { signals, gates: Vec::new(), noise: None }
    }

    /// Appends `gate`, and returns its output.
    fn add(&mut self, gate: Gate) -> Signal {
        self.signals.push(gate.output(&self.signals));
        self.gates.push(gate);
        self.signals.len() - 1
    }

    /// Returns a signal that meets `goal`, after adding whatever gates that takes.
    fn meet(&mut self, goal: Goal) -> Signal {
        // An all-zero table may stand for an unneeded cell, whose real value is not zero.
        let is_usable = |&signal: &Table| signal != Table::default() && goal.is_met_by(signal);
        if let Some(signal) = self.signals.iter().position(is_usable) {
            return signal;
        }
        let gate = if goal.on == Table::default() {
            // This gate is the constant 0.
            Gate::binary(BinaryOp::Xor, CENTRE, CENTRE)
        } else {
            goal.find_gate(&self.signals).unwrap_or_else(|| self.split(goal))
        };
        self.add(gate)
    }

    /// Splits `goal` in two on a signal and meets both halves. Returns the gate that joins them, which is yet
    /// to be added.
    fn split(&mut self, goal: Goal) -> Gate {
        let selector = self.best_selector(goal);
        let selector_table = self.signals[selector];

        // If one half is constant, a binary gate can supply it, and only the other half is left to meet.
        for op in [BinaryOp::And, BinaryOp::Or, BinaryOp::OnlyFirst, BinaryOp::OnlySecond] {
            if let Some(other_half) = goal.for_first_input(op, selector_table) {
                return Gate::binary(op, self.meet(other_half), selector);
            }
        }

        // The easier half goes first, so that the harder one can build on its gates.
        let where_set = goal.restricted_to(selector_table);
        let where_clear = goal.restricted_to(!selector_table);
        let set_is_harder = where_clear.entropy() <= where_set.entropy();
        let easier_half = if set_is_harder { where_clear } else { where_set };
        let harder_half = if set_is_harder { where_set } else { where_clear };
        let easier = self.meet(easier_half);

        // If that signal is nearly right on the harder half too, it is cheaper to flip it where it is wrong
        // there. This is a Davio expansion.
        if let Some(flips) = harder_half.for_first_input(BinaryOp::Xor, self.signals[easier])
            && flips.entropy() < harder_half.entropy()
        {
            let in_harder_half = if set_is_harder { BinaryOp::And } else { BinaryOp::OnlyFirst };
            let kind = GateKind::Chain(in_harder_half, BinaryOp::Xor);
            return Gate { kind, inputs: [self.meet(flips), selector, easier] };
        }

        let harder = self.meet(harder_half);
        let inputs = if set_is_harder { [harder, easier, selector] } else { [easier, harder, selector] };
        Gate { kind: GateKind::Mux, inputs }
    }

    /// The signal that leaves the least entropy in the two halves of `goal`, among those that leave neither
    /// empty.
    fn best_selector(&mut self, goal: Goal) -> Signal {
        let care_set = goal.on | goal.off;
        let divides =
            |table: Table| care_set & table != Table::default() && care_set & !table != Table::default();
        let candidates = self.signals.iter().enumerate().filter(|&(_, &table)| divides(table));
        let scored = candidates.map(|(signal, &table)| {
            let entropy = goal.restricted_to(table).entropy() + goal.restricted_to(!table).entropy();
            let noise_factor = self.noise.as_mut().map_or(1.0, |noise| 1.0 + MAX_NOISE * noise.f64());
            (signal, entropy * noise_factor)
        });
        let best = scored.min_by(|(_, a), (_, b)| a.total_cmp(b));
        let (signal, _) = best.expect("squares with different fates differ in some input");
        signal
    }

    /// The optimised list of gates, of which the last computes `output`.
    fn finish(mut self, mut output: Signal) -> Vec<Gate> {
        if output < FIRST_GATE {
            // The next state is one of the inputs, but a program must end in a gate. This one copies the
            // input.
            output = self.add(Gate::binary(BinaryOp::And, output, output));
        }
        let mut gates = without_dead_gates(&self.gates[..=output - FIRST_GATE]);
        fuse_into_chains(&mut gates);
        without_dead_gates(&gates)
    }
}

/// Turns a binary gate into a chain if it is the only reader of another binary gate, which is then left dead.
fn fuse_into_chains(gates: &mut [Gate]) {
    for i in 0..gates.len() {
        let Gate { kind: GateKind::Binary(op), inputs: [a, b, _] } = gates[i] else { continue };
        // Either input may become the inner gate of the chain.
        for (outer, fused, last) in [(op, a, b), (op.swapped(), b, a)] {
            if fused >= FIRST_GATE
                && let Gate { kind: GateKind::Binary(inner), inputs } = gates[fused - FIRST_GATE]
                && fan_out(fused, gates) == 1
            {
                gates[i] = Gate { kind: GateKind::Chain(inner, outer), inputs: [inputs[0], inputs[1], last] };
                break;
            }
        }
    }
}

/// Dead code elimination: keeps the last gate and those that it depends on, and renumbers their signals.
fn without_dead_gates(gates: &[Gate]) -> Vec<Gate> {
    let mut is_live = vec![false; FIRST_GATE + gates.len()];
    // The inputs all count as live, so that they keep their numbers.
    is_live[..FIRST_GATE].fill(true);
    is_live[FIRST_GATE + gates.len() - 1] = true;
    for (i, gate) in gates.iter().enumerate().rev() {
        if is_live[FIRST_GATE + i] {
            for input in gate.inputs {
                is_live[input] = true;
            }
        }
    }
    let renumbered = |signal: Signal| is_live[..signal].iter().filter(|&&is_live| is_live).count();
    let kept = gates.iter().zip(&is_live[FIRST_GATE..]).filter(|&(_, &is_live)| is_live);
    kept.map(|(gate, _)| Gate { inputs: gate.inputs.map(renumbered), ..*gate }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;

    #[test]
    fn well_known_rules_need_few_gates() {
        for (rule, most) in [
            ("Seeds", 2),
            ("HighLife", 2),
            ("Day & Night", 3),
            ("Just Friends", 4),
            ("tlife", 6),
            ("B2ein3cijn4cnrwy5cnq6e/S1c2-ai3acny4anqy5c6ek8", 25),
            ("B2/S34H", 3),
        ] {
            let table = rule.parse::<Rule>().unwrap().table(false);
            let gates = synthesise(table, table.least_neighbourhood());
            assert!(gates.len() <= most, "{rule}: {gates:?}");
        }
    }
}
