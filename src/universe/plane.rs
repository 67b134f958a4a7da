//! The automatic engine on the infinite plane: tiles or HashLife, as the [`Ledger`] says.

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::ledger::{Ledger, TileReading, WARM_UP};
use crate::engine::{Board, Engine, HashLife, Setup, Stepper, Tiles, Wrapper, run_span};
use crate::error::Result;
use crate::pattern::tree::Tree;
use crate::rule::Cell;

/// A tree that shares its leaves this many times over is regular enough to start in HashLife.
const SHARED: f64 = 8.0;
/// The most generations in an audit.
const AUDIT_SPAN: u64 = 1024;

pub(super) struct Plane {
    state: State,
    /// HashLife between its turns, kept for its memos.
    resting: Option<Box<HashLife>>,
    ledger: Ledger,
    /// The generations that remained when an engine last ran out of memory.
    stuck_at: Option<BigUint>,
    setup: Setup,
}

enum State {
    Tiles(Box<Tiles>),
    HashLife(Box<HashLife>),
    /// Between engines, or after neither had room.
    Parked(Tree),
}

fn rough(generations: &BigUint) -> f64 {
    generations.to_f64().unwrap_or(f64::MAX).min(1e300)
}

impl Plane {
    pub(super) fn new(tree: &Tree, setup: &Setup) -> Self {
        let ledger = Ledger::new(tree.root.rough_population(), tree.root.leaf_count());
        Self {
            state: State::Parked(tree.clone()),
            resting: None,
            ledger,
            stuck_at: None,
            setup: setup.clone(),
        }
    }

    /// Gives up the current engine's memory, but for a small HashLife's, and returns the cells.
    fn park(&mut self) -> Tree {
        let tree = self.tree();
        if let State::HashLife(life) = std::mem::replace(&mut self.state, State::Parked(tree.clone())) {
            self.resting = (life.bytes() <= self.setup.memory / 8).then_some(life);
        }
        tree
    }

    fn enter_tiles(&mut self, tree: &Tree) -> Result<()> {
        let memory = self.setup.memory - self.resting.as_ref().map_or(0, |life| life.bytes());
        self.state = State::Tiles(Box::new(Tiles::from_tree(tree, &Setup { memory, ..self.setup.clone() })?));
        Ok(())
    }

    fn enter_hashlife(&mut self, tree: &Tree) -> Result<()> {
        self.state = State::HashLife(match self.resting.take() {
            Some(mut life) => life.load(tree).map(|()| life)?,
            None => Box::new(HashLife::from_tree(tree, &self.setup)?),
        });
        Ok(())
    }

    /// Moves the cells to `wanted`, or to the other engine if they do not fit.
    fn switch_to(&mut self, wanted: Engine) -> Result<()> {
        let (started, tree) = (Instant::now(), self.park());
        let outcome = match wanted {
            Engine::Tiles => self.enter_tiles(&tree).or_else(|_| self.enter_hashlife(&tree)),
            _ => self.enter_hashlife(&tree).or_else(|_| self.enter_tiles(&tree)),
        };
        self.ledger.record_switch(started.elapsed());
        outcome
    }

    /// Runs the current engine for a while, and returns the one that should run next.
    fn stint(&mut self, remaining: &mut BigUint, deadline: Instant) -> Result<Engine> {
        let started = Instant::now();
        match &mut self.state {
            State::Parked(tree) => {
                let leaves = tree.root.leaf_count();
                let regular =
                    !Tiles::might_fit(leaves, &self.setup) || leaves > SHARED * tree.stored_leaves() as f64;
                Ok(if regular { Engine::HashLife } else { Engine::Tiles })
            }
            State::Tiles(tiles) => {
                let (gained, outcome) = run_span(&mut **tiles, remaining, self.ledger.span(), deadline);
                outcome?;
                let reading = || TileReading {
                    population: tiles.live_cells().to_f64(),
                    activity: tiles.activity() as f64,
                    tiles: tiles.tile_count() as f64,
                    remaining: rough(remaining),
                };
                let try_hashlife = self.ledger.record_tiles(gained, started.elapsed(), reading);
                Ok(if try_hashlife { Engine::HashLife } else { Engine::Tiles })
            }
            State::HashLife(life) => {
                let before = remaining.clone();
                let patience = self.ledger.patience(life.next_step(remaining));
                life.run(remaining, deadline.min(started + patience))?;
                self.ledger.record_hashlife(rough(&(before - &*remaining)), started.elapsed());
                audit(life, &mut self.ledger, &self.setup);
                if !self.ledger.patience(life.next_step(remaining)).is_zero() {
                    return Ok(Engine::HashLife);
                }
                let leaves = life.tree().root.leaf_count();
                let give_up = self.ledger.end_trial(leaves, Tiles::might_fit(leaves, &self.setup));
                Ok(if give_up { Engine::Tiles } else { Engine::HashLife })
            }
        }
    }
}

/// If it is time to, runs a copy of the board on tiles to see what they would charge now.
fn audit(life: &HashLife, ledger: &mut Ledger, setup: &Setup) {
    let Some((allowed, most_leaves)) = ledger.audit_due() else { return };
    let (tree, spare) =
        (life.tree(), Setup { memory: setup.memory.saturating_sub(2 * life.bytes()), ..setup.clone() });
    let leaves = tree.root.leaf_count();
    let copy =
        (leaves <= most_leaves && Tiles::might_fit(leaves, &spare)).then(|| Tiles::from_tree(&tree, &spare));
    let Some(Ok(mut tiles)) = copy else { return };
    let mut timed = |span: u64| {
        let started = Instant::now();
        let (gained, outcome) = run_span(&mut tiles, &mut span.into(), span, started + allowed);
        outcome.map(|()| (gained, started.elapsed()))
    };
    if let Ok((gained, time)) = timed(WARM_UP).and_then(|_| timed(AUDIT_SPAN)) {
        ledger.record_audit(gained, time, leaves);
    }
}

impl Wrapper for Plane {
    fn inner(&self) -> &dyn Board {
        match &self.state {
            State::Tiles(tiles) => &**tiles,
            State::HashLife(life) => &**life,
            State::Parked(tree) => tree,
        }
    }

    fn edit_inner(&mut self, cell: Cell, alive: bool) -> Result<()> {
        match &mut self.state {
            State::Tiles(tiles) => tiles.edit(cell, alive),
            State::HashLife(life) => life.edit(cell, alive),
            State::Parked(tree) => tree.edit(cell, alive),
        }
    }
}

impl Stepper for Plane {
    fn engine(&self) -> Engine {
        match self.state {
            State::Tiles(_) => Engine::Tiles,
            State::HashLife(_) => Engine::HashLife,
            State::Parked(_) => Engine::Auto,
        }
    }

    /// Returns early after a switch, so that the caller can report it.
    fn run(&mut self, remaining: &mut BigUint, deadline: Instant) -> Result<()> {
        loop {
            let current = self.engine();
            let wanted = match self.stint(remaining, deadline) {
                Ok(wanted) => wanted,
                // Out of memory. The other engine gets one chance for each generation reached.
                Err(error) if self.stuck_at.as_ref() == Some(remaining) => return Err(error),
                Err(_) => {
                    self.stuck_at = Some(remaining.clone());
                    if current == Engine::Tiles { Engine::HashLife } else { Engine::Tiles }
                }
            };
            if remaining.is_zero() {
                self.ledger.end_call();
            }
            if wanted != current {
                return self.switch_to(wanted);
            }
            if remaining.is_zero() || Instant::now() >= deadline {
                return Ok(());
            }
        }
    }
}
