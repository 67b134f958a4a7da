//! From a rule's table to a short list of gates.
//!
//! A goal is met by a signal that exists, or by one new gate, or else it is split in two on a signal, as in
//! a decision tree. Each half cares about fewer squares, so it is more often met by what is there already.
//! The splits are greedy with some noise, and the shortest of several attempts is kept.

use super::gate::{CENTRE, COUNT, FIRST_GATE, Gate, Logic, Pair, Signal};
use super::goal::Goal;
use crate::rule::{Neighbourhood, Table};

/// Attempts go on until they have made this many gates in all, which takes a few milliseconds.
const EFFORT: usize = 160;

/// The gates, of which the last is the next state.
pub(super) fn compile(table: Table, neighbourhood: Neighbourhood) -> Vec<Gate> {
    debug_assert!(!table.next(0), "no gate makes something of nothing");
    let (start, goal) = (Draft::for_table(table, neighbourhood), Goal { on: table, off: !table });
    let (mut best, mut effort) = (None::<Vec<Gate>>, 0);
    for attempt in 0.. {
        let mut draft =
            Draft { noise: (attempt > 0).then(|| fastrand::Rng::with_seed(attempt)), ..start.clone() };
        let output = draft.meet(goal);
        let gates = draft.finish(output);
        effort += gates.len().max(8);
        let shortest = best.take().filter(|best| cost(best) <= cost(&gates)).unwrap_or(gates);
        if effort >= EFFORT || shortest.len() <= 2 {
            return shortest;
        }
        best = Some(shortest);
    }
    unreachable!("every attempt adds to the effort")
}

/// The gates, and the stores that their inputs take.
fn cost(gates: &[Gate]) -> usize {
    let reads = |wanted: &dyn Fn(Signal) -> bool| gates.iter().flat_map(|gate| gate.inputs).any(wanted);
    let sides = reads(&|signal| signal < COUNT && signal != CENTRE);
    gates.len() + 2 * usize::from(sides) + usize::from(reads(&|signal| signal == FIRST_GATE - 1))
}

#[derive(Clone)]
struct Draft {
    /// Each signal's value on every square. Inputs that are of no use to the rule are left clear.
    signals: Vec<Table>,
    gates: Vec<Gate>,
    noise: Option<fastrand::Rng>,
}

impl Draft {
    /// Starts from the cells that the rule reacts to, and their count.
    fn for_table(table: Table, neighbourhood: Neighbourhood) -> Self {
        let count = |square| neighbourhood.count(square) as usize;
        let only_counts = table.depends_only_on(|square| square & Table::CENTRE | count(square));
        let cell = |i: Signal| {
            let is_useful = i == CENTRE || !only_counts && table.reacts_to(Table::OFFSETS[i]);
            Table::from_fn(|square| is_useful && square >> (COUNT - 1 - i) & 1 == 1)
        };
        let digit = |i: usize| Table::from_fn(|square| count(square) >> i & 1 == 1);
        let signals = (0..COUNT).map(cell).chain((0..FIRST_GATE - COUNT).map(digit)).collect();
        Self { signals, gates: Vec::new(), noise: None }
    }

    fn add(&mut self, gate: Gate) -> Signal {
        self.signals.push(gate.logic.apply(gate.inputs.map(|input| self.signals[input])));
        self.gates.push(gate);
        self.signals.len() - 1
    }

    fn meet(&mut self, goal: Goal) -> Signal {
        let is_ready = |&signal: &Table| signal != Table::default() && goal.is_met_by(signal);
        if let Some(signal) = self.signals.iter().position(is_ready) {
            return signal;
        }
        let gate = match goal.on == Table::default() {
            true => Gate::two(Pair::Xor, CENTRE, CENTRE),
            false => goal.one_gate(&self.signals).unwrap_or_else(|| self.split(goal)),
        };
        self.add(gate)
    }

    /// The gate that joins the two halves of `goal`, once they are met.
    fn split(&mut self, goal: Goal) -> Gate {
        let choice = self.best_split(goal);
        let chosen = self.signals[choice];
        let simple = [Pair::And, Pair::Or, Pair::OnlyFirst, Pair::OnlySecond];
        if let Some((pair, rest)) =
            simple.into_iter().find_map(|pair| Some((pair, goal.before(pair, chosen)?)))
        {
            return Gate::two(pair, self.meet(rest), choice);
        }
        let halves = [chosen, !chosen].map(|part| goal.within(part));
        let easier = usize::from(halves[1].disorder() <= halves[0].disorder());
        let (first, other_half) = (self.meet(halves[easier]), halves[1 - easier]);
        // Where the first half's signal is nearly right on the other half too, it is enough to correct it.
        match other_half.before(Pair::Xor, self.signals[first]) {
            Some(errors) if errors.disorder() < other_half.disorder() => {
                let logic = Logic::Chain([Pair::OnlyFirst, Pair::And][easier], Pair::Xor);
                Gate { logic, inputs: [self.meet(errors), choice, first] }
            }
            _ => {
                let mut inputs = [first, first, choice];
                inputs[1 - easier] = self.meet(other_half);
                Gate { logic: Logic::Select, inputs }
            }
        }
    }

    /// The signal that leaves the least disorder in the two halves, among those that leave neither empty.
    fn best_split(&mut self, goal: Goal) -> Signal {
        let cared = goal.on | goal.off;
        let divides = |signal: Table| [signal, !signal].iter().all(|&part| cared & part != Table::default());
        let candidates = self.signals.iter().enumerate().filter(|&(_, &signal)| divides(signal));
        let scored = candidates.map(|(i, &signal)| {
            let disorder = goal.within(signal).disorder() + goal.within(!signal).disorder();
            (disorder * self.noise.as_mut().map_or(1.0, |noise| 1.0 + 0.4 * noise.f64()), i)
        });
        scored
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("squares with different fates differ in some input")
            .1
    }

    /// Only the gates that `output` needs, with pairs of two-input gates made one where they can be.
    fn finish(mut self, output: Signal) -> Vec<Gate> {
        let output =
            if output < FIRST_GATE { self.add(Gate::two(Pair::And, output, output)) } else { output };
        let mut gates = needed(&self.gates[..=output - FIRST_GATE]);
        for i in 0..gates.len() {
            let Gate { logic: Logic::Two(outer), inputs: [a, b, _] } = gates[i] else { continue };
            for (outer, feeder, last) in [(outer, a, b), (outer.mirrored(), b, a)] {
                let is_only_reader = gates.iter().filter(|gate| gate.inputs.contains(&feeder)).count() == 1;
                if let Some(Gate { logic: Logic::Two(inner), inputs }) =
                    feeder.checked_sub(FIRST_GATE).map(|j| gates[j])
                    && is_only_reader
                {
                    gates[i] =
                        Gate { logic: Logic::Chain(inner, outer), inputs: [inputs[0], inputs[1], last] };
                    break;
                }
            }
        }
        needed(&gates)
    }
}

/// The gates that the last one depends on, numbered afresh.
fn needed(gates: &[Gate]) -> Vec<Gate> {
    let mut is_needed = vec![false; FIRST_GATE + gates.len()];
    is_needed[..FIRST_GATE].fill(true);
    is_needed[FIRST_GATE + gates.len() - 1] = true;
    for (i, gate) in gates.iter().enumerate().rev() {
        if is_needed[FIRST_GATE + i] {
            gate.inputs.iter().for_each(|&input| is_needed[input] = true);
        }
    }
    let renumbered = |signal: Signal| is_needed[..signal].iter().filter(|&&is_needed| is_needed).count();
    let kept = gates.iter().zip(&is_needed[FIRST_GATE..]).filter(|&(_, &is_needed)| is_needed);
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
            ("Just Friends", 11),
            ("tlife", 13),
            ("B2/S34H", 3),
        ] {
            let table = rule.parse::<Rule>().unwrap().table(false);
            let gates = compile(table, table.least_neighbourhood());
            assert!(gates.len() <= most, "{rule}: {gates:?}");
        }
    }
}
