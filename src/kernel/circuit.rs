//! One generation of 512 cells, as logic gates.
//!
//! A cell's neighbourhood is three parallel lines of three cells. Each line is summed once, and that
//! sum serves three cells. Whether the lines are rows or columns is up to the caller.

use fearless_simd::{prelude::*, u64x8};

use crate::rule::Rule;

/// A number from 0 to 3 in each bit position.
#[derive(Clone, Copy)]
pub(super) struct Sum<S: Simd> {
    pub(super) low: u64x8<S>,
    pub(super) high: u64x8<S>,
}

/// A cell, the two cells beside it, and the sum of all three.
#[derive(Clone, Copy)]
pub(super) struct Line<S: Simd> {
    pub(super) cell: u64x8<S>,
    sides: [u64x8<S>; 2],
    pub(super) sum: Sum<S>,
}

impl<S: Simd> Line<S> {
    #[inline(always)]
    pub(super) fn new(before: u64x8<S>, cell: u64x8<S>, after: u64x8<S>) -> Self {
        Self { cell, sides: [before, after], sum: add(before, after, cell) }
    }
}

/// A rule as gates.
pub(super) trait Circuit<S: Simd> {
    fn simd(&self) -> S;

    /// The next state of `here.cell`, given the sums of the lines on either side.
    fn next(&self, behind: Sum<S>, here: Line<S>, ahead: Sum<S>) -> u64x8<S>;
}

/// B3/S23, in 8 three-input gates or 19 two-input ones, the line's own sum included.
///
/// Both counts are the best known: the first is due to Dijkstra and Brouwer, the second to Rokicki.
pub(super) struct Life<S>(pub(super) S);

impl<S: Simd> Circuit<S> for Life<S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.0
    }

    #[inline(always)]
    fn next(&self, behind: Sum<S>, here: Line<S>, ahead: Sum<S>) -> u64x8<S> {
        let ([before, after], cell) = (here.sides, here.cell);
        if is_avx512(self.0) {
            // Neighbours = partial.low + ahead.low + 2 * (partial.high + behind.high + ahead.high).
            // The last four tables come from an exhaustive search. Each can overwrite its first input.
            let partial = add(before, after, behind.low);
            let units = gate::<0x3e, S>(partial.low, ahead.low, cell);
            let carried = gate::<0xa4, S>(partial.high, cell, units);
            let pairs = gate::<0x16, S>(behind.high, carried, ahead.high);
            return gate::<0xe0, S>(pairs, carried, units);
        }
        // There are 2 or 3 neighbours when exactly one of the four bits of weight 2 is set.
        let units = add(behind.low, ahead.low, before ^ after);
        let (a, b, c, d) = (units.high, before & after, behind.high, ahead.high);
        let one_pair = ((a | b) ^ (c | d)) & ((a ^ b) ^ (c ^ d));
        one_pair & (units.low | cell)
    }
}

/// For each neighbour count, all ones or all zeros: the fate of a dead cell, and whether a live one's differs.
#[derive(Clone, Debug)]
pub(super) struct Table([[u64; 2]; 9]);

impl Table {
    pub(super) fn new(rule: Rule) -> Self {
        Self(std::array::from_fn(|count| {
            let [born, survives] = [false, true].map(|alive| rule.next_state(alive, count as u8));
            [born, born != survives].map(|bit| u64::from(bit).wrapping_neg())
        }))
    }
}

/// Any B/S rule: counts the neighbours, then selects from the table by each bit of the count.
pub(super) struct AnyRule<'a, S> {
    simd: S,
    table: &'a Table,
}

impl<'a, S: Simd> AnyRule<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, table: &'a Table) -> Self {
        Self { simd, table }
    }

    #[inline(always)]
    fn fate(&self, count: usize, cell: u64x8<S>) -> u64x8<S> {
        let [born, differs] = self.table.0[count];
        (cell & differs) ^ born
    }

    /// The fate at `count` neighbours, or at one more where `odd` is set.
    #[inline(always)]
    fn fate_of_pair(&self, count: usize, odd: u64x8<S>, cell: u64x8<S>) -> u64x8<S> {
        select(odd, self.fate(count + 1, cell), self.fate(count, cell))
    }
}

impl<S: Simd> Circuit<S> for AnyRule<'_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn next(&self, behind: Sum<S>, here: Line<S>, ahead: Sum<S>) -> u64x8<S> {
        let ([before, after], cell) = (here.sides, here.cell);
        let partial = add(before, after, behind.low);
        let pairs = add(partial.high, behind.high, ahead.high);
        let (ones, carry) = (partial.low ^ ahead.low, partial.low & ahead.low);
        let (twos, fours) = (pairs.low ^ carry, pairs.high ^ (pairs.low & carry));
        let eights = pairs.high & pairs.low & carry;
        let few = select(twos, self.fate_of_pair(2, ones, cell), self.fate_of_pair(0, ones, cell));
        let many = select(twos, self.fate_of_pair(6, ones, cell), self.fate_of_pair(4, ones, cell));
        select(eights, self.fate(8, cell), select(fours, many, few))
    }
}

/// A full adder.
#[inline(always)]
fn add<S: Simd>(a: u64x8<S>, b: u64x8<S>, c: u64x8<S>) -> Sum<S> {
    if is_avx512(a.simd) {
        // The carry is taken from the sum, not from `c`, so that each gate can overwrite an input.
        let low = gate::<0x96, S>(c, a, b);
        return Sum { low, high: gate::<0xd4, S>(a, b, low) };
    }
    Sum { low: a ^ b ^ c, high: (a & b) | ((a ^ b) & c) }
}

#[inline(always)]
fn select<S: Simd>(choice: u64x8<S>, if_set: u64x8<S>, if_clear: u64x8<S>) -> u64x8<S> {
    if is_avx512(choice.simd) {
        return gate::<0xe2, S>(if_set, choice, if_clear);
    }
    if_clear ^ (choice & (if_set ^ if_clear))
}

/// Only AVX-512 has three-input gates.
#[inline(always)]
pub(super) fn is_avx512<S: Simd>(simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return {
        let _ = simd;
        false
    };
}

/// Bit `4a + 2b + c` of `TABLE`. It exists only where [`is_avx512`].
#[inline(always)]
fn gate<const TABLE: i32, S: Simd>(a: u64x8<S>, b: u64x8<S>, c: u64x8<S>) -> u64x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.simd.level().as_avx512() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn ternary<const TABLE: i32>(avx512: Avx512, a: [u64; 8], b: [u64; 8], c: [u64; 8]) -> [u64; 8] {
                let register = |lanes| u64x8::load_array(avx512, lanes).into();
                let out = std::arch::x86_64::_mm512_ternarylogic_epi64::<TABLE>(
                    register(a),
                    register(b),
                    register(c),
                );
                *u64x8::simd_from(avx512, out)
            }
        );
        return u64x8::load_array(a.simd, ternary::<TABLE>(avx512, *a, *b, *c));
    }
    unreachable!("no three-input gate for {a:?}, {b:?}, {c:?}")
}
