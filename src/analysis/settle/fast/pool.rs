//! Runs a universe's board on the fast path.
//!
//! A fast path is worth having only if it is kept from one pattern to the next, with its boards mapped and its
//! shapes learned. So those that are not in use wait in a pool, which all threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::FastPath;
use crate::analysis::settle::limit::SettleLimit;
use crate::analysis::settle::prover::HeadStart;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::InstructionSet;
use crate::kernel::soup::SoupBoard;
use crate::system::Workers;
use crate::universe::{Universe, cache_bytes_within};

/// A job with less memory than this goes straight to the prover. It is an estimate of what the boards and the
/// frames of a run can take.
const MIN_MEMORY: f64 = (6 << 20) as f64;
/// The pool keeps this many fast paths for each core, so that a program can go back and forth between rules.
const KEPT_PER_CORE: usize = 2;

/// The fast paths that are not in use, with the latest used last.
fn idle() -> MutexGuard<'static, Vec<FastPath>> {
    static IDLE: Mutex<Vec<FastPath>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the board of `life` as far as the fast path can.
pub(in crate::analysis::settle) fn head_start(life: &Universe, limit: SettleLimit) -> Result<HeadStart> {
    let rule = life.rule();
    let memory = life.control().budget().left();
    // A board starts from an even generation.
    let is_out_of_step = rule.alternates() && life.generation().is_odd();
    let bounds = life.bounds().unwrap_or_default();
    let size = bounds.width.to_u64().zip(bounds.height.to_u64());
    let size = size.filter(|&(width, height)| FastPath::takes(rule, width, height, InstructionSet::chosen()));
    let Some((width, height)) = size.filter(|_| memory >= MIN_MEMORY && !is_out_of_step) else {
        return Ok(HeadStart::NONE);
    };

    let kept = {
        let mut idle = idle();
        idle.iter().rposition(|fast| fast.rule() == rule).map(|index| idle.remove(index))
    };
    let mut fast = match kept {
        Some(fast) => fast,
        None => FastPath::new(rule, InstructionSet::chosen(), cache_bytes_within(memory as usize))?,
    };
    let cells = life.to_pattern().tree.shifted(&(&Point::default() - &bounds.corner())).cells()?;
    let mut cells = cells.map(|(x, y)| (x as i32, y as i32));
    let draw = |(): &(), board: &mut SoupBoard| {
        let area = board.middle(width as i32, height as i32);
        for (x, y) in &mut cells {
            board.set_row((area.left + x, area.top + y), 1, true);
        }
        area
    };
    let mut head_start = HeadStart::NONE;
    fast.run([()], limit, draw, |(), ended| {
        head_start = ended.head_start();
        Ok(())
    })?;

    let mut idle = idle();
    idle.push(fast);
    if idle.len() > KEPT_PER_CORE * Workers::up_to(0).count() {
        idle.remove(0);
    }
    Ok(head_start)
}
