//! What a signal has to be, and the search for one gate that makes it so.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::gate::{Bits, Gate, Logic, Pair, Signal};
use crate::kernel::set_bits;
use crate::rule::Table;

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

/// The squares on which a signal must be set, and those on which it must be clear. The rest do not matter.
#[derive(Clone, Copy)]
pub(super) struct Goal<T = Table> {
    pub(super) on: T,
    pub(super) off: T,
}

impl<T: Bits + PartialEq + Default> Goal<T> {
    #[inline]
    pub(super) fn is_met_by(self, signal: T) -> bool {
        self.on & !signal | self.off & signal == T::default()
    }

    /// Only the squares in `part`.
    #[inline]
    pub(super) fn within(self, part: T) -> Self {
        Self { on: self.on & part, off: self.off & part }
    }

    /// What `pair`'s first input has to be, if any will do beside this `second`.
    #[inline]
    pub(super) fn before(self, pair: Pair, second: T) -> Option<Self> {
        let wrong = |out: T| self.on & !out | self.off & out;
        let (on, off) = (wrong(pair.apply(T::default(), second)), wrong(pair.apply(!T::default(), second)));
        (on & off == T::default()).then_some(Self { on, off })
    }
}

impl Goal {
    /// The bits that it takes to say which squares are on: a guess at how many gates are needed.
    pub(super) fn disorder(self) -> f64 {
        let [on, off] =
            [self.on, self.off].map(|part| f64::from(part.0.map(u64::count_ones).iter().sum::<u32>()));
        let spread = |count: f64| count * count.max(1.0).log2();
        spread(on + off) - spread(on) - spread(off)
    }

    /// A gate on `signals` that meets the goal, with as few inputs as possible.
    pub(super) fn one_gate(self, signals: &[Table]) -> Option<Gate> {
        // Candidates are tried on one word's worth of squares, and only those that pass on all of them.
        let squares: Vec<usize> =
            [self.on, self.off].into_iter().flat_map(|part| spread_over(part, 32)).collect();
        let sample =
            |table: &Table| squares.iter().fold(0, |bits, &square| bits << 1 | u64::from(table.next(square)));
        let search = Search {
            samples: signals.iter().map(sample).collect(),
            works: |gate: &Gate| self.is_met_by(gate.logic.apply(gate.inputs.map(|input| signals[input]))),
        };
        let goal = Goal { on: sample(&self.on), off: sample(&self.off) };
        search.pair(goal, Gate::two).or_else(|| search.select(goal)).or_else(|| search.chain(goal))
    }
}

/// At most `most` of the squares in `part`, evenly spaced.
fn spread_over(part: Table, most: usize) -> Vec<usize> {
    let all: Vec<usize> = (0..8).flat_map(|i| set_bits(part.0[i]).map(move |bit| 64 * i + bit)).collect();
    let count = all.len().min(most);
    (0..count).map(|i| all[i * all.len() / count]).collect()
}

struct Search<F> {
    samples: Vec<u64>,
    works: F,
}

impl<F: Fn(&Gate) -> bool> Search<F> {
    fn meeting(&self, goal: Goal<u64>, below: Signal) -> impl Iterator<Item = Signal> {
        (0..below).filter(move |&signal| goal.is_met_by(self.samples[signal]))
    }

    /// Tries `complete` on each pair of signals that meets `goal`.
    fn pair(&self, goal: Goal<u64>, complete: impl Fn(Pair, Signal, Signal) -> Gate) -> Option<Gate> {
        for (second, &sample) in self.samples.iter().enumerate() {
            for pair in Pair::ALL {
                let Some(rest) = goal.before(pair, sample) else { continue };
                let found =
                    self.meeting(rest, second).map(|first| complete(pair, first, second)).find(&self.works);
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    fn select(&self, goal: Goal<u64>) -> Option<Gate> {
        self.samples.iter().enumerate().find_map(|(choice, &sample)| {
            let side = |part: u64| self.meeting(goal.within(part), self.samples.len());
            let both = side(sample).flat_map(|set| side(!sample).map(move |clear| [set, clear, choice]));
            both.map(|inputs| Gate { logic: Logic::Select, inputs }).find(&self.works)
        })
    }

    fn chain(&self, goal: Goal<u64>) -> Option<Gate> {
        /// Any signal can end an xor, so among more than this many that search costs more than it finds.
        const MOST_SIGNALS_FOR_XOR: usize = 32;
        let outers = Pair::ALL
            .into_iter()
            .filter(|&outer| outer != Pair::Xor || self.samples.len() <= MOST_SIGNALS_FOR_XOR);
        outers.flat_map(|outer| (0..self.samples.len()).map(move |last| (outer, last))).find_map(
            |(outer, last)| {
                let complete = |inner, a, b| Gate { logic: Logic::Chain(inner, outer), inputs: [a, b, last] };
                self.pair(goal.before(outer, self.samples[last])?, complete)
            },
        )
    }
}
