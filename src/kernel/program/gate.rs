//! The gates that a program is made of. Each has up to three inputs, as one instruction of AVX-512 has.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::rule::Table;

/// A wire: one of the square's nine cells in reading order, then a bit of the count, then a gate's output.
pub(super) type Signal = usize;

pub(super) const CENTRE: Signal = 4;
/// The lowest of the four bits of the number of live cells among the neighbours.
pub(super) const COUNT: Signal = Table::OFFSETS.len();
pub(super) const FIRST_GATE: Signal = COUNT + 4;

/// Whatever a gate can be applied to: registers, and the truth tables that a program is built from.
pub(super) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bits for T {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pair {
    And,
    Or,
    OnlyFirst,
    OnlySecond,
    Xor,
}

impl Pair {
    pub(super) const ALL: [Pair; 5] = [Self::And, Self::Or, Self::OnlyFirst, Self::OnlySecond, Self::Xor];

    #[inline(always)]
    pub(super) fn apply<T: Bits>(self, a: T, b: T) -> T {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::OnlyFirst => a & !b,
            Self::OnlySecond => !a & b,
            Self::Xor => a ^ b,
        }
    }

    /// The same with its inputs exchanged.
    pub(super) fn mirrored(self) -> Pair {
        match self {
            Self::OnlyFirst => Self::OnlySecond,
            Self::OnlySecond => Self::OnlyFirst,
            symmetric => symmetric,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Logic {
    /// Of the first two inputs. The third repeats the second.
    Two(Pair),
    /// The first of the first two inputs, and the second of that and the third.
    Chain(Pair, Pair),
    /// The first input where the third is set, and the second elsewhere.
    Select,
}

impl Logic {
    pub(super) const ALL: [Logic; 31] = {
        let (mut all, mut i) = ([Self::Select; 31], 0);
        while i < 25 {
            all[i] = Self::Chain(Pair::ALL[i / 5], Pair::ALL[i % 5]);
            all[25 + i % 5] = Self::Two(Pair::ALL[i % 5]);
            i += 1;
        }
        all
    };

    #[inline(always)]
    pub(super) fn apply<T: Bits>(self, [a, b, c]: [T; 3]) -> T {
        match self {
            Self::Two(pair) => pair.apply(a, b),
            Self::Chain(inner, outer) => outer.apply(inner.apply(a, b), c),
            Self::Select => b ^ (c & (a ^ b)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gate {
    pub(super) logic: Logic,
    pub(super) inputs: [Signal; 3],
}

impl Gate {
    pub(super) fn two(pair: Pair, a: Signal, b: Signal) -> Self {
        Self { logic: Logic::Two(pair), inputs: [a, b, b] }
    }
}
