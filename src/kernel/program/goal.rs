//! A Boolean function with don't-cares, and the search for one gate that computes it from existing signals.
//!
//! Logic synthesis calls that search *resubstitution*. A signal is known by its truth table, which has one
//! bit for each of the 512 squares, so a candidate gate is tested by applying it to truth tables. Two things
//! make the search fast:
//!
//! - It works backwards. Once a gate's operation and last input are fixed, they imply a goal for its other
//!   input, or show at once that no input will do.
//! - It screens candidates on a sample of the squares that fits in one word, known as a simulation signature.
//!   Only the candidates that pass are tested on all 512.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::gate::{BinaryOp, Bitwise, Gate, GateKind, Signal};
use crate::kernel::set_bits;
use crate::rule::Table;

/// The squares that are sampled from each of the on-set and the off-set. Together they fill one word.
const SAMPLES_PER_SET: usize = u64::BITS as usize / 2;

/// Chains that end in an xor are sought only among this many signals or fewer.
///
/// Any signal can be the last input of an xor, so working backwards prunes nothing, and the search takes
/// cubic time. The value is a judgement of where that costs more than it finds.
const MAX_SIGNALS_FOR_XOR: usize = 32;

macro_rules! wordwise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Table {
            type Output = Table;

            #[inline]
            fn $method(self, other: Table) -> Table {
                Table(std::array::from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}

wordwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Table {
    type Output = Table;

    #[inline]
    fn not(self) -> Table {
        Table(self.0.map(u64::not))
    }
}

/// What a signal is required to be. Squares that are in neither set are don't-cares.
///
/// `T` is a set of squares: a whole truth table, or a `u64` for a sample of them.
#[derive(Clone, Copy)]
pub(super) struct Goal<T = Table> {
    /// The on-set: the squares on which the signal must be 1.
    pub(super) on: T,
    /// The off-set: the squares on which the signal must be 0.
    pub(super) off: T,
}

impl<T: Bitwise + PartialEq + Default> Goal<T> {
    /// The squares on which `signal` is wrong.
    #[inline]
    fn errors_of(self, signal: T) -> T {
        (self.on & !signal) | (self.off & signal)
    }

    #[inline]
    pub(super) fn is_met_by(self, signal: T) -> bool {
        self.errors_of(signal) == T::default()
    }

    /// The same goal on the squares in `part`, with all others as don't-cares.
    #[inline]
    pub(super) fn restricted_to(self, part: T) -> Self {
        Self { on: self.on & part, off: self.off & part }
    }

    /// The goal that `first` must meet for `op(first, second)` to meet this one, or `None` if no signal
    /// could.
    #[inline]
    pub(super) fn for_first_input(self, op: BinaryOp, second: T) -> Option<Self> {
        let zeros = T::default();
        // The input must be 1 wherever 0 gives the wrong output, and 0 wherever 1 does.
        let on = self.errors_of(op.apply(zeros, second));
        let off = self.errors_of(op.apply(!zeros, second));
        (on & off == zeros).then_some(Self { on, off })
    }
}

impl Goal {
    /// The Shannon entropy of the required values, summed over the squares that matter, in bits.
    ///
    /// It serves as an estimate of how many gates the goal needs. It is 0 if either set is empty.
    pub(super) fn entropy(self) -> f64 {
        let size = |set: Table| f64::from(set.0.map(u64::count_ones).iter().sum::<u32>());
        let n_log_n = |n: f64| n * n.max(1.0).log2();
        let on = size(self.on);
        let off = size(self.off);
        n_log_n(on + off) - n_log_n(on) - n_log_n(off)
    }

    /// Finds one gate on `signals` that meets the goal. A gate with two inputs is preferred to one with
    /// three.
    pub(super) fn find_gate(self, signals: &[Table]) -> Option<Gate> {
        let sample = [sample_of(self.on), sample_of(self.off)].concat();
        let signature = |table: &Table| {
            sample.iter().fold(0, |bits, &square| (bits << 1) | u64::from(table.next(square)))
        };
        // An all-zero table stands for an input that the rule does not need.
        let usable = signals.iter().enumerate().filter(|&(_, &table)| table != Table::default());
        let signatures = usable.map(|(signal, table)| (signal, signature(table))).collect();
        let search = GateSearch { goal: self, signals, signatures };
        let sampled = Goal { on: signature(&self.on), off: signature(&self.off) };
        search.binary(sampled, Gate::binary).or_else(|| search.mux(sampled)).or_else(|| search.chain(sampled))
    }
}

/// Up to [`SAMPLES_PER_SET`] of the squares in `set`, evenly spaced.
fn sample_of(set: Table) -> Vec<usize> {
    let all: Vec<usize> = (0..8).flat_map(|i| set_bits(set.0[i]).map(move |bit| 64 * i + bit)).collect();
    let count = all.len().min(SAMPLES_PER_SET);
    (0..count).map(|i| all[i * all.len() / count]).collect()
}

/// A search for a gate that meets `goal`. Each method looks for one kind of gate, given the goal on the
/// sample.
struct GateSearch<'a> {
    goal: Goal,
    signals: &'a [Table],
    /// Each signal that a gate may read, and its values on the sampled squares.
    signatures: Vec<(Signal, u64)>,
}

impl GateSearch<'_> {
    /// Whether `gate` meets the goal on every square, and not only on the sample.
    fn is_solution(&self, gate: &Gate) -> bool {
        self.goal.is_met_by(gate.output(self.signals))
    }

    /// The signals, among the first `count` usable ones, whose signatures meet `sampled`.
    fn candidates(&self, sampled: Goal<u64>, count: usize) -> impl Iterator<Item = Signal> {
        let matches =
            self.signatures[..count].iter().filter(move |&&(_, signature)| sampled.is_met_by(signature));
        matches.map(|&(signal, _)| signal)
    }

    /// Finds an operation on two signals that meets `sampled`, and from which `to_gate` makes a solution.
    fn binary(&self, sampled: Goal<u64>, to_gate: impl Fn(BinaryOp, Signal, Signal) -> Gate) -> Option<Gate> {
        for (i, &(second, signature)) in self.signatures.iter().enumerate() {
            for op in BinaryOp::ALL {
                let Some(first_goal) = sampled.for_first_input(op, signature) else { continue };
                // The swapped form of each operation is tried too, so one order of the inputs is enough.
                let mut gates = self.candidates(first_goal, i).map(|first| to_gate(op, first, second));
                if let Some(gate) = gates.find(|gate| self.is_solution(gate)) {
                    return Some(gate);
                }
            }
        }
        None
    }

    fn mux(&self, sampled: Goal<u64>) -> Option<Gate> {
        let all = self.signatures.len();
        for &(selector, signature) in &self.signatures {
            for if_set in self.candidates(sampled.restricted_to(signature), all) {
                for if_clear in self.candidates(sampled.restricted_to(!signature), all) {
                    let gate = Gate { kind: GateKind::Mux, inputs: [if_set, if_clear, selector] };
                    if self.is_solution(&gate) {
                        return Some(gate);
                    }
                }
            }
        }
        None
    }

    fn chain(&self, sampled: Goal<u64>) -> Option<Gate> {
        for outer in BinaryOp::ALL {
            if outer == BinaryOp::Xor && self.signatures.len() > MAX_SIGNALS_FOR_XOR {
                continue;
            }
            for &(last, signature) in &self.signatures {
                let Some(inner_goal) = sampled.for_first_input(outer, signature) else { continue };
                let to_chain =
                    |inner, a, b| Gate { kind: GateKind::Chain(inner, outer), inputs: [a, b, last] };
                if let Some(gate) = self.binary(inner_goal, to_chain) {
                    return Some(gate);
                }
            }
        }
        None
    }
}
