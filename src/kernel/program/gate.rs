//! The signals and gates that a program is made of.
//!
//! A gate has up to three inputs, since AVX-512 can compute any such gate in one instruction. Every kind of
//! gate gives 0 when all its inputs are 0. That loses nothing, because no table has B0.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::rule::Table;

/// The number of a wire in a circuit.
///
/// ```text
/// 0 1 2
/// 3 4 5     the cells of the square
/// 6 7 8
/// 9 to 12   the bits of the number of live neighbours, lowest first
/// 13 to 18  the shape bits of those neighbours
/// 19 on     the output of each gate, in order
/// ```
pub(super) type Signal = usize;

pub(super) const CELLS: usize = Table::OFFSETS.len();
pub(super) const COUNT_BITS: usize = 4;
pub(super) const SHAPE_BITS: usize = 6;

pub(super) const CENTRE: Signal = 4;
pub(super) const FIRST_COUNT_BIT: Signal = CELLS;
pub(super) const FIRST_SHAPE_BIT: Signal = FIRST_COUNT_BIT + COUNT_BITS;
pub(super) const FIRST_GATE: Signal = FIRST_SHAPE_BIT + SHAPE_BITS;

/// Whatever a gate can be applied to: registers of cells when a program runs, and truth tables while it is
/// compiled.
pub(super) trait Bitwise:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bitwise for T {}

/// The five functions that depend on both of two bits, and give 0 for two zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BinaryOp {
    And,
    Or,
    OnlyFirst,
    OnlySecond,
    Xor,
}

impl BinaryOp {
    pub(super) const ALL: [BinaryOp; 5] = [Self::And, Self::Or, Self::OnlyFirst, Self::OnlySecond, Self::Xor];

    #[inline(always)]
    pub(super) fn apply<T: Bitwise>(self, a: T, b: T) -> T {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::OnlyFirst => a & !b,
            Self::OnlySecond => !a & b,
            Self::Xor => a ^ b,
        }
    }

    /// The operation that gives the same result when its inputs are swapped.
    pub(super) fn swapped(self) -> BinaryOp {
        match self {
            Self::OnlyFirst => Self::OnlySecond,
            Self::OnlySecond => Self::OnlyFirst,
            symmetric => symmetric,
        }
    }
}

/// The function that a gate computes from its inputs `[a, b, c]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GateKind {
    /// `op(a, b)`. The input `c` is ignored.
    Binary(BinaryOp),
    /// `Chain(inner, outer)` is `outer(inner(a, b), c)`.
    Chain(BinaryOp, BinaryOp),
    /// A multiplexer: `a` where `c` is set, and `b` elsewhere.
    Mux,
}

impl GateKind {
    /// The 25 chains, the 5 binary gates and the multiplexer. Opcodes are numbered in this order.
    pub(super) const ALL: [GateKind; 31] = {
        const OPS: usize = BinaryOp::ALL.len();
        let mut all = [Self::Mux; 31];
        let mut i = 0;
        while i < OPS * OPS {
            all[i] = Self::Chain(BinaryOp::ALL[i / OPS], BinaryOp::ALL[i % OPS]);
            all[OPS * OPS + i % OPS] = Self::Binary(BinaryOp::ALL[i % OPS]);
            i += 1;
        }
        all
    };

    #[inline(always)]
    pub(super) fn apply<T: Bitwise>(self, [a, b, c]: [T; 3]) -> T {
        match self {
            Self::Binary(op) => op.apply(a, b),
            Self::Chain(inner, outer) => outer.apply(inner.apply(a, b), c),
            Self::Mux => b ^ (c & (a ^ b)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gate {
    pub(super) kind: GateKind,
    pub(super) inputs: [Signal; 3],
}

impl Gate {
    /// A gate with two inputs. The ignored third input repeats the second, so that it adds no dependency.
    pub(super) fn binary(op: BinaryOp, a: Signal, b: Signal) -> Self {
        Self { kind: GateKind::Binary(op), inputs: [a, b, b] }
    }

    /// The truth table of the gate's output, given that of every signal before it.
    #[inline]
    pub(super) fn output(&self, signals: &[Table]) -> Table {
        self.kind.apply(self.inputs.map(|input| signals[input]))
    }
}

/// How many of `gates` read `signal`.
pub(super) fn fan_out(signal: Signal, gates: &[Gate]) -> usize {
    gates.iter().filter(|gate| gate.inputs.contains(&signal)).count()
}

/// Which inputs some gates read, besides the centre cell. A sweep can skip storing the others.
#[derive(Clone, Copy, Debug)]
pub(super) struct InputsRead {
    /// Any of the eight cells around the centre.
    pub(super) neighbours: bool,
    /// Any bit of the count.
    pub(super) count: bool,
    /// The top bit of the count, which is set only for eight live neighbours.
    pub(super) eights: bool,
    /// A mask of the shape bits. Gates that read any of those read no neighbour.
    pub(super) shape_bits: u8,
}

impl InputsRead {
    pub(super) fn by(gates: &[Gate]) -> Self {
        let inputs = || gates.iter().flat_map(|gate| gate.inputs);
        let reads = |signal| inputs().any(|input| input == signal);
        Self {
            neighbours: inputs().any(|input| input < CELLS && input != CENTRE),
            count: inputs().any(|input| (FIRST_COUNT_BIT..FIRST_SHAPE_BIT).contains(&input)),
            eights: reads(FIRST_COUNT_BIT + COUNT_BITS - 1),
            shape_bits: (0..SHAPE_BITS).map(|bit| u8::from(reads(FIRST_SHAPE_BIT + bit)) << bit).sum(),
        }
    }
}
