//! Where a run stops to look at its board, and when it gives up. The fast path and the prover share both, so
//! that one can take over from the other.

use crate::analysis::MAX_AREA_PER_CELL;
use crate::analysis::growth::{PopulationSample, Trend};
use crate::analysis::snapshot::MAX_AGE;
use crate::rule::Grid;
use crate::universe::Universe;

// The default limits are judgements, meant to end a hopeless run within seconds. Higher ones settle more
// boards. The first two are also the defaults of a search, which saved censuses leave out, so they cannot
// change.

/// The default limit on an infinite grid, in generations that are not fast-forwarded.
pub(crate) const DEFAULT_GENERATIONS: u64 = 1_000_000;
/// By default, a run on an infinite grid ends once its population is above this and has grown by
/// [`DEFAULT_GROWTH`].
pub(crate) const DEFAULT_POPULATION: u64 = 150_000;
/// The factor by which a large board's population may grow by default.
const DEFAULT_GROWTH: f64 = 4.0;
/// Above this population, quadratic growth is taken for an explosion.
const EXPLODING_POPULATION: f64 = 20_000.0;
/// The default limit on a finite board, in cell updates.
const DEFAULT_UPDATES: f64 = 2e12;
/// However large a finite board is, its default limit is at least this many generations.
const MIN_FINITE_GENERATIONS: u64 = 1 << 15;
/// However small a finite board is, its default limit is at most this many generations.
const MAX_FINITE_GENERATIONS: u64 = 1 << 24;

// The spacing of the stops is a judgement. Closer ones cost more, and further ones overshoot the lifespan by
// more.

/// The run stops at intervals of at least this many generations.
pub(super) const MIN_INTERVAL: u64 = 64;
/// An interval is the time for which the board has been active, divided by this.
const INTERVAL_DIVISOR: u64 = 4;

/// The generations from one stop to the next, for a board that has been active for this long.
pub(super) fn interval_after(active_time: u64) -> u64 {
    (active_time / INTERVAL_DIVISOR).max(MIN_INTERVAL)
}

/// When a run gives up.
#[derive(Clone, Copy)]
pub(crate) struct SettleLimit {
    /// The age at which to give up.
    pub(super) generations: u64,
    /// The user's limit on the population at a stop.
    pub(super) population: Option<u64>,
    is_finite: bool,
    kind: LimitKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LimitKind {
    /// `settle` without a limit. A large population ends the run too.
    Default,
    /// `settle` with a limit. Nothing else ends the run.
    Exact,
    /// A soup of a search. The run also ends as soon as the board is plainly exploding.
    Soup,
}

impl SettleLimit {
    /// The limit of `settle`: these `generations`, or a number that suits the grid.
    pub(super) fn of(life: &Universe, generations: Option<u64>) -> Self {
        let board = life.rule().grid().rect();
        let by_default = || {
            let Some(board) = &board else { return DEFAULT_GENERATIONS };
            let updates_per_generation =
                board.area().to_f64().min(MAX_AREA_PER_CELL * life.population().to_f64());
            let affordable = (DEFAULT_UPDATES / updates_per_generation) as u64;
            affordable.clamp(MIN_FINITE_GENERATIONS, MAX_FINITE_GENERATIONS)
        };
        Self {
            generations: generations.unwrap_or_else(by_default).min(MAX_AGE),
            population: None,
            is_finite: board.is_some(),
            kind: if generations.is_some() { LimitKind::Exact } else { LimitKind::Default },
        }
    }

    /// The limit of a soup in a search. `None` stands for `settle`'s default on the plane.
    pub(crate) fn for_soup(grid: Grid, generations: Option<u64>, population: Option<u64>) -> Self {
        let generations = generations.unwrap_or(DEFAULT_GENERATIONS).min(MAX_AGE);
        Self { generations, population, is_finite: grid.rect().is_some(), kind: LimitKind::Soup }
    }

    /// Whether a board that does not settle must be run to the very limit.
    pub(super) fn is_exact(self) -> bool {
        self.kind == LimitKind::Exact
    }

    /// Whether the generations in which ships only travel count against the limit. They do if the user
    /// lowered it, as the answer then depends on the lifespan alone, and not on what was skipped.
    pub(super) fn counts_flight(self) -> bool {
        self.is_exact() || (self.kind == LimitKind::Soup && self.generations < DEFAULT_GENERATIONS)
    }

    /// Whether this is a soup's limit, and below the default. Hard soups are then given up cheaply.
    pub(super) fn is_lowered(self) -> bool {
        let is_below_default = self.generations < DEFAULT_GENERATIONS
            || self.population.is_some_and(|cells| cells < DEFAULT_POPULATION);
        self.kind == LimitKind::Soup && is_below_default
    }

    /// Whether this is a soup's limit, and not lowered. Only then does growth that is not proved get a code
    /// from its population, which takes a million generations.
    pub(super) fn is_full_search(self) -> bool {
        self.kind == LimitKind::Soup && !self.is_lowered()
    }

    /// Whether the population at the last of these stops is too large to go on.
    pub(super) fn is_outgrown_at(self, stops: &[PopulationSample]) -> bool {
        let (Some(first), Some(last)) = (stops.first(), stops.last()) else { return false };
        let can_grow = !self.is_finite && !self.is_exact();
        let is_large = match self.population {
            Some(cells) => last.population > cells as f64,
            None => {
                can_grow
                    && last.population > (DEFAULT_GROWTH * first.population).max(DEFAULT_POPULATION as f64)
            }
        };
        let is_exploding =
            || last.population > EXPLODING_POPULATION && Trend::of(stops) == Some(Trend::Quadratic);
        is_large || (can_grow && self.kind == LimitKind::Soup && is_exploding())
    }
}
