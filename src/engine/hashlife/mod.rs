//! HashLife: a quadtree in which each distinct square is stored once and remembers its future.
//!
//! Layout: two arenas with a hash index each, one of 32 x 32 leaves and one of 20-byte branches (four
//! 32-bit children and a memo). Four leaves are the base case, which the kernel advances 16 generations
//! in registers. Memos for less than full speed are in a map of their own, by step size, so a change of
//! step loses nothing.
//!
//! A step never collects garbage or looks at a flag from within. It pauses: it unwinds and pins what it
//! was working on. Started again, it walks back down through its own memos.

mod cells;
mod collect;
mod pace;
mod step;
mod store;
mod table;

use std::sync::Mutex;
use std::time::Instant;

use num_bigint::BigUint;
use num_traits::Zero;

use super::{Engine, Setup, Stepper};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::pattern::tree::{Tree, quad};
use cells::Exports;
use pace::Pace;
use step::{BLOCK_LEVEL, Scratch, Step};
use store::{EMPTY, Id, Pause, Store};

/// The root's children are branches.
const LEAST_LEVEL: u32 = BLOCK_LEVEL + 1;
/// What a branch and a leaf take once they are read out as a pattern.
const EXPORTED_BYTES: [usize; 2] = [170, 220];

pub(crate) struct HashLife {
    store: Store,
    scratch: Scratch,
    root: Id,
    level: u32,
    /// The top-left cell of the root's south-east quadrant. It stays put as the root grows and shrinks.
    centre: Point,
    pace: Pace,
    /// Even a single generation has run out of memory, and is being tried once more on an empty store.
    cornered: bool,
    exports: Mutex<Exports>,
    setup: Setup,
}

/// The part of the memory limit that is not needed for rounding up to pages and for collecting.
fn usable(memory: usize) -> usize {
    memory - (memory / 8).max((memory / 4).min(8 << 20))
}

impl HashLife {
    pub(crate) fn from_tree(tree: &Tree, setup: &Setup) -> Result<Self> {
        let mut life = Self {
            store: Store::new(usable(setup.memory))?,
            scratch: Scratch::default(),
            root: EMPTY,
            level: LEAST_LEVEL,
            centre: Point::default(),
            pace: Pace::new(),
            cornered: false,
            exports: Mutex::default(),
            setup: setup.clone(),
        };
        life.load(tree)?;
        Ok(life)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// The generations that the next step, or the one that is paused, will gain.
    pub(crate) fn next_step(&self, remaining: &BigUint) -> f64 {
        f64::from(self.pace.exponent(remaining)).exp2()
    }

    /// Doubles the root's side around its centre.
    fn expand(&mut self) -> Result<(), Pause> {
        let (mut quadrants, children) = ([EMPTY; 4], self.store.branch(self.root).children);
        for (i, child) in children.into_iter().enumerate() {
            let mut inner = [EMPTY; 4];
            inner[3 - i] = child;
            quadrants[i] = self.store.join(inner)?;
        }
        self.root = self.store.join(quadrants)?;
        self.level += 1;
        Ok(())
    }

    /// The quadrants of the middle half of a square, if it holds all the cells.
    fn occupied_middle(&self, quadrants: [Id; 4]) -> Option<[Id; 4]> {
        let mut grid = self.store.grid(quadrants);
        let middle = quad(&grid, 1, 1);
        (grid[1][1], grid[1][2], grid[2][1], grid[2][2]) = (EMPTY, EMPTY, EMPTY, EMPTY);
        (grid == [[EMPTY; 4]; 4]).then_some(middle)
    }

    fn step(&mut self, exponent: u32, deadline: Instant) -> Result<(), Pause> {
        self.store.deadline = None;
        self.store.pinned.clear();
        // The cells must start in the middle quarter, so that they cannot leave the middle half.
        let least = (exponent + 3).max(LEAST_LEVEL + 1);
        let middle = |life: &Self| life.occupied_middle(life.store.branch(life.root).children);
        while self.level < least || middle(self).and_then(|half| self.occupied_middle(half)).is_none() {
            self.expand()?;
        }
        let mut step = Step {
            store: &mut self.store,
            scratch: &mut self.scratch,
            kernel: &self.setup.kernel,
            exponent,
            deadline,
        };
        let mut result = Vec::new();
        step.resolve(&[self.root], self.level, &mut result)?;
        (self.root, self.level) = (result[0], self.level - 1);
        Ok(())
    }

    /// Collects garbage. If `keep_work`, the paused step's squares and all reachable memos survive,
    /// provided that they leave room to go on. Returns whether they did.
    fn collect(&mut self, keep_work: bool) -> Result<bool> {
        self.exports = Mutex::default();
        let board = self.store.reachable(vec![self.root], false).counts();
        let exported = board[0] * EXPORTED_BYTES[0] + board[1] * EXPORTED_BYTES[1];
        self.store.budget = usable(self.setup.memory).saturating_sub(exported);
        for with_work in [true, false].into_iter().filter(|&with_work| keep_work || !with_work) {
            let mut roots = if with_work { std::mem::take(&mut self.store.pinned) } else { Vec::new() };
            roots.push(self.root);
            self.root = self.store.keep_only(&self.store.reachable(roots, with_work), self.root);
            if self.store.bytes() <= self.store.budget / 4 * 3 {
                return Ok(with_work);
            }
        }
        Err(Error::out_of_memory(self.setup.memory))
    }

    /// Runs a job that has no deadline, and once more after a collection if it lacks room.
    fn with_room<T>(&mut self, job: impl Fn(&mut Self) -> Result<T, Pause>) -> Result<T> {
        self.store.deadline = None;
        job(self).or_else(|_| {
            self.collect(false)?;
            job(self).map_err(|_| Error::out_of_memory(self.setup.memory))
        })
    }

    /// Makes room for a step that ran out of it, or for a smaller one.
    fn relieve(&mut self, exponent: u32) -> Result<()> {
        let worth_finishing = self.pace.allow_collection();
        if !self.collect(worth_finishing)? {
            self.pace.abandon_step(exponent);
            if exponent == 0 && std::mem::replace(&mut self.cornered, true) {
                return Err(Error::out_of_memory(self.setup.memory));
            }
        }
        Ok(())
    }
}

impl Stepper for HashLife {
    fn engine(&self) -> Engine {
        Engine::HashLife
    }

    fn run(&mut self, remaining: &mut BigUint, deadline: Instant) -> Result<()> {
        let mut started = Instant::now();
        while !remaining.is_zero() {
            if self.root == EMPTY {
                remaining.set_zero();
                break;
            }
            let exponent = self.pace.exponent(remaining);
            let outcome = self.step(exponent, deadline);
            let now = Instant::now();
            self.pace.record(now - std::mem::replace(&mut started, now));
            match outcome {
                Ok(()) => {
                    *remaining -= BigUint::from(1u8) << exponent;
                    self.pace.finish_step(exponent);
                    self.cornered = false;
                }
                Err(Pause::Memory) => self.relieve(exponent)?,
                Err(Pause::Deadline) => {}
            }
            if now >= deadline {
                break;
            }
        }
        Ok(())
    }
}
