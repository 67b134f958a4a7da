//! Runs a program's steps on the slots.

use std::cell::Cell;

use seq_macro::seq;

use super::gate::Logic;
use super::schedule::Step;
use super::{RESULT_SLOT, SLOT};
use crate::kernel::simd::Simd;
use crate::kernel::vector::Vector;

/// Lines whose signal is held in registers.
const HELD: usize = 8;

type Stored<S> = [Cell<<S as Simd>::Raw>; HELD];

/// Fills the result's slot for so many lines. Out of line, so that it is compiled once for each instruction set.
#[inline(never)]
pub(super) fn run<S: Simd>(simd: S, steps: &[Step], slots: &[Cell<S::Raw>], lines: usize) {
    simd.enter(
        #[inline(always)]
        || {
            for first in (0..lines).step_by(HELD) {
                run_held(simd, steps, &slots[first..]);
            }
        },
    );
}

/// Takes the first [`HELD`] lines of `slots` through all the steps.
#[inline(always)]
fn run_held<S: Simd>(simd: S, steps: &[Step], slots: &[Cell<S::Raw>]) {
    let last_place = slots.len().checked_sub(HELD).expect("a slot holds a chunk");
    let signal = |place: usize| -> &Stored<S> {
        // Put this way, the bounds check is one comparison.
        assert!(place <= last_place);
        slots[place..place + HELD].as_array().expect("the range has that length")
    };
    let mut held = [simd.splat(0); HELD];
    for step in steps {
        if let Some(place) = step.load {
            held.iter_mut().zip(signal(place.into())).for_each(|(held, stored)| *held = stored.get());
        }
        let operands = [signal(step.operands[0].into()), signal(step.operands[1].into())];
        const { assert!(3 * Logic::ALL.len() == 93) };
        seq!(OPERATION in 0..93 {
            match step.operation {
                #(OPERATION => apply::<S, OPERATION>(simd, &mut held, operands),)*
                _ => unreachable!("there is no such operation"),
            }
        });
        if let Some(place) = step.store {
            signal(place.into()).iter().zip(held).for_each(|(stored, held)| stored.set(held));
        }
    }
    signal(RESULT_SLOT * SLOT).iter().zip(held).for_each(|(stored, held)| stored.set(held));
}

#[inline(always)]
fn apply<S: Simd, const OPERATION: usize>(simd: S, held: &mut [S::Raw; HELD], [b, c]: [&Stored<S>; 2]) {
    let (logic, position) = const { (Logic::ALL[OPERATION / 3], OPERATION % 3) };
    for i in 0..HELD {
        let mut inputs = [Vector::new(simd, held[i]); 3];
        inputs[(position + 1) % 3] = Vector::new(simd, b[i].get());
        inputs[(position + 2) % 3] = Vector::new(simd, c[i].get());
        held[i] = logic.apply(inputs).raw;
    }
}
