//! The search for a cycle that is too long, or begins too late, for single steps.
//!
//! **Idea.** This is Shanks's baby-step giant-step method, applied to time. HashLife can take a long stride
//! far faster than as many single steps. So the search visits the multiples of a stride s (giant steps), and
//! then s or more ages in a row (baby steps). Whatever the period p, one of those baby steps lies exactly p
//! after a multiple of s. If the cycle had begun by that multiple, the two boards are the same.
//!
//! ```text
//! giant steps                             baby steps
//! *-------*-------*-------*-------*-------********
//!         |<--------------- p --------------->|
//! ```
//!
//! The period is not known, so the search goes in rounds, each of which doubles the age. With s near the
//! square root of the age, a round visits only a few times s boards. Where even that costs too much, a round
//! takes longer strides and fewer baby steps. Strides are powers of two, so it still finds short periods, and
//! those that are a small number times a large power of two.
//!
//! **Invariants.** Of most boards only a [`Fingerprint`] and the age are kept. A fingerprint proves nothing:
//! when one comes up again, the earlier board is computed afresh and compared cell for cell. The two ages may
//! be several periods apart, so the period is then reduced to the least.

use std::time::{Duration, Instant};

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::cycle::{Cycle, least_motion, motion_between};
use super::snapshot::{MAX_AGE, SideRun};
use super::{Motion, Snapshot};
use crate::error::Result;
use crate::kernel::{LEAF_LEVEL, LEAF_SIDE, set_bits};
use crate::objects::list_stepper::background_period;
use crate::pattern::tree::{Memo, Node};
use crate::system::Reservation;
use crate::universe::Universe;

// The limits below are judgements. Higher ones find more cycles, and take longer to give up where there is
// none.

/// Without a limit from the user, the search ends at this age.
const DEFAULT_GENERATIONS: u64 = 1 << 40;
/// Without a limit from the user, the search ends after this long.
const DEFAULT_TIME: Duration = Duration::from_secs(20);
/// Without a limit from the user, the search ends when the population has grown by this factor.
const DEFAULT_GROWTH: f64 = 4.0;
/// This is added to the population that growth is measured against, as a small pattern may swell and still
/// repeat.
const GROWTH_ALLOWANCE: f64 = 256.0;
/// With a limit from the user, rounds up to this age take enough steps to miss no period.
const EXHAUSTIVE_GENERATIONS: u64 = 1 << 32;
/// In any other round, the giant steps may fingerprint about this many leaves in all.
const LEAVES_PER_ROUND: f64 = (1 << 17) as f64;
/// However large the board, a round can afford this many giant steps.
const MIN_SAMPLES: u64 = 4;
/// However small the board, a round can afford no more giant steps than this.
const MAX_SAMPLES: u64 = 1 << 12;
/// A round that cannot afford to find every period takes at most this many giant steps.
const MAX_PARTIAL_SAMPLES: u64 = 128;
/// A board whose box grows by more than this factor in a round is probably flying apart, which would double
/// it.
const SPREADING_FACTOR: f64 = 1.5;

pub(super) struct GiantStepSearch<'a> {
    life: &'a Universe,
    run: SideRun,
    limit: Option<u64>,
    /// The board at the start and at the end of each round. Any earlier board can be computed again from
    /// these.
    saved: Vec<Snapshot>,
    /// The latest age at which each fingerprint was seen.
    seen: HashMap<Fingerprint, u64>,
    seen_reservation: Reservation,
}

/// How a [`GiantStepSearch`] ended.
#[expect(clippy::large_enum_variant, reason = "the caller takes it apart at once")]
pub(super) enum GiantStepOutcome {
    Found(Cycle),
    /// No cycle was found up to this board.
    Reached(Snapshot),
}

/// The steps of one round.
struct RoundPlan {
    /// The length of a giant step, which is a power of two.
    stride: u64,
    /// The number of single steps with which the round ends.
    baby_steps: u64,
}

impl<'a> GiantStepSearch<'a> {
    pub(super) fn new(life: &'a Universe, limit: Option<u64>) -> Self {
        let run = SideRun::copy_of(life);
        Self {
            life,
            saved: vec![run.snapshot()],
            run,
            limit,
            seen: HashMap::new(),
            seen_reservation: life.control().reserve(0.0),
        }
    }

    /// Searches from age 0. Single steps have found no cycle up to the board `stepped`, so the first round
    /// goes past it.
    pub(super) fn search(mut self, stepped: &Snapshot) -> Result<GiantStepOutcome> {
        let started = Instant::now();
        let limit = self.limit.unwrap_or(DEFAULT_GENERATIONS).min(MAX_AGE);
        let max_population = DEFAULT_GROWTH * (stepped.population() + GROWTH_ALLOWANCE);
        let mut round_end = (stepped.age + 1).next_power_of_two().min(limit);
        while self.run.age < limit {
            let RoundPlan { stride, baby_steps } = self.plan_round(round_end);
            let first_baby_step = round_end.saturating_sub(baby_steps);
            while self.run.age < round_end {
                let age = self.run.age;
                let board = self.run.snapshot();
                if let Some(cycle) = self.visit(&board)? {
                    return Ok(GiantStepOutcome::Found(cycle));
                }
                if self.limit.is_none()
                    && (board.population() > max_population || started.elapsed() > DEFAULT_TIME)
                {
                    return Ok(GiantStepOutcome::Reached(board));
                }
                // No step more than doubles the age, so that a cycle that begins early has an early board to
                // match.
                let next_giant_step = ((age / stride + 1) * stride).min(2 * age);
                self.run.advance_to(next_giant_step.min(first_baby_step).max(age + 1))?;
            }
            self.saved.push(self.run.snapshot());
            round_end = (2 * round_end).min(limit);
        }
        let last = self.run.snapshot();
        Ok(match self.visit(&last)? {
            Some(cycle) => GiantStepOutcome::Found(cycle),
            None => GiantStepOutcome::Reached(last),
        })
    }

    fn plan_round(&self, round_end: u64) -> RoundPlan {
        let root = round_end.isqrt().next_power_of_two();
        if self.limit.is_some() && round_end <= EXHAUSTIVE_GENERATIONS {
            return RoundPlan { stride: root, baby_steps: 2 * root };
        }
        let is_spreading = self
            .saved
            .last_chunk()
            .is_some_and(|[before, now]| now.half_perimeter() > SPREADING_FACTOR * before.half_perimeter());
        let leaves = self.saved[self.saved.len() - 1].pattern.tree.stored_leaves() as f64;
        let affordable = ((LEAVES_PER_ROUND / leaves) as u64).clamp(MIN_SAMPLES, MAX_SAMPLES);
        let samples = if is_spreading {
            1
        } else if affordable >= root {
            root
        } else {
            affordable.min(MAX_PARTIAL_SAMPLES)
        };
        // A round covers the second half of the ages up to its end.
        let sampling_stride = (round_end / (2 * samples)).next_power_of_two();
        RoundPlan { stride: root.max(sampling_stride), baby_steps: root.min(samples - 1) }
    }

    /// Records a board, and returns the cycle if it is empty or repeats one that was recorded before.
    fn visit(&mut self, board: &Snapshot) -> Result<Option<Cycle>> {
        if board.pattern.is_empty() {
            let not_before = self.saved[0].clone();
            return Ok(Some(Cycle { board: board.clone(), motion: Motion::REST, not_before }));
        }
        // While the table doubles, the old one is still there, which makes three times its size.
        self.seen_reservation.resize(3.0 * self.seen.allocation_size() as f64);
        let Some(age) = self.seen.insert(Fingerprint::of(board), board.age) else { return Ok(None) };
        let nearest_saved = &self.saved[self.saved.partition_point(|saved| saved.age <= age) - 1];
        let earlier = nearest_saved.later(age, self.life)?;
        let Some(motion) = motion_between(&earlier, board) else { return Ok(None) };
        let motion = least_motion(&earlier, motion, self.life)?;
        Ok(Some(Cycle { board: earlier, motion, not_before: self.saved[0].clone() }))
    }
}

/// A hash of a board that does not change when the board moves along an infinite axis.
///
/// It is a polynomial hash, as in Rabin-Karp, in two dimensions: the sum of `X_BASE`^x `Y_BASE`^y over the
/// live cells, modulo 2^64. Moving cells multiplies their sum by a known factor. So the sum of a quadtree
/// node follows from those of its children, and a shared node is summed only once.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    /// The sum, with positions counted from the corner of the bounding box along each infinite axis.
    sum: u64,
    /// Where the background of a B0 rule is in its own cycle.
    background_phase: u64,
}

// The bases are arbitrary, but they must be odd to have negative powers modulo 2^64.
const X_BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const Y_BASE: u64 = 0xc2b2_ae3d_27d4_eb4d;

impl Fingerprint {
    fn of(board: &Snapshot) -> Self {
        let tree = &board.pattern.tree;
        let rule = board.pattern.rule();
        let corner = rule.grid().frame(&tree.bounds().unwrap_or_default()).corner();
        let offset = &tree.origin - &corner;
        let from_origin = BasePowers::up_to(tree.level).sum(&tree.root, tree.level, &mut Memo::new());
        let sum = from_origin.wrapping_mul(power(X_BASE, &offset.x)).wrapping_mul(power(Y_BASE, &offset.y));
        Self { sum, background_phase: board.age % background_period(rule) }
    }
}

/// Raises an odd number to any power modulo 2^64, by repeated squaring.
fn power(mut base: u64, exponent: &BigInt) -> u64 {
    // The powers of an odd number repeat after 2^64, so the exponent is taken modulo 2^64 too.
    let magnitude = exponent.iter_u64_digits().next().unwrap_or(0);
    let mut bits = if *exponent < BigInt::ZERO { magnitude.wrapping_neg() } else { magnitude };
    let mut power = 1u64;
    while bits != 0 {
        power = power.wrapping_mul(if bits & 1 == 1 { base } else { 1 });
        base = base.wrapping_mul(base);
        bits >>= 1;
    }
    power
}

/// The powers of the two bases that summing a quadtree needs.
struct BasePowers {
    /// The power of `X_BASE` for each column of a leaf, then that of `Y_BASE` for each row.
    in_leaf: [[u64; LEAF_SIDE]; 2],
    /// For each level, the factors for a move right and for a move down by the side of a node of that level.
    by_level: Vec<[u64; 2]>,
}

impl BasePowers {
    fn up_to(root_level: u32) -> Self {
        let bases = [X_BASE, Y_BASE];
        let for_level = |level: u32| bases.map(|base| power(base, &(BigInt::from(1) << level)));
        Self {
            in_leaf: bases.map(|base| std::array::from_fn(|i| base.wrapping_pow(i as u32))),
            by_level: (0..root_level).map(for_level).collect(),
        }
    }

    /// The sum over a node's live cells, with positions counted from its top-left corner.
    fn sum(&self, node: &Node, level: u32, memo: &mut Memo<u64>) -> u64 {
        if node.is_empty() {
            return 0;
        }
        if let Some(known) = memo.get(node) {
            return known;
        }
        let mut sum = 0u64;
        if level == LEAF_LEVEL {
            for (&row, down) in node.leaf().0.iter().zip(self.in_leaf[1]) {
                let row_sum = set_bits(row.into()).map(|x| self.in_leaf[0][x]).fold(0, u64::wrapping_add);
                sum = sum.wrapping_add(row_sum.wrapping_mul(down));
            }
        } else {
            let [right, down] = self.by_level[level as usize - 1];
            for (child, factor) in node.children().iter().zip([1, right, down, right.wrapping_mul(down)]) {
                sum = sum.wrapping_add(self.sum(child, level - 1, memo).wrapping_mul(factor));
            }
        }
        memo.remember(node, sum)
    }
}
