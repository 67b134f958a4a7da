//! Lets the player go back in time, and undo.
//!
//! Life cannot run backwards, so an earlier generation is computed again from a board before it. Two kinds of
//! board are kept for that:
//!
//! - A *start* is the first board, or one that the user edited. It cannot be computed from any other.
//! - A *snapshot* is a board that the run passed through. It only saves time, so snapshots are thinned out,
//!   and lie further apart the older they are.
//!
//! ```text
//! generation  S-----------o-------S---o----o--o-oo      S start, o snapshot
//!                                                ^ the present
//! ```
//!
//! An undo state holds a board with all its starts, so undo also brings back the edits that going back
//! dropped.

use crate::count::Count;
use crate::pattern::Pattern;

// These limits are judgements. Higher ones take more memory, and lower ones make going back slower or undo
// shallower.
const MAX_SNAPSHOTS: usize = 24;
const MAX_UNDOS: usize = 200;
/// The snapshots may have this many live cells in all, and so may the undo states.
const MAX_SAVED_CELLS: f64 = (1 << 24) as f64;
/// This many boards are kept however large they are.
const MIN_SAVED_BOARDS: usize = 2;

/// What undo or redo returns to: a board, and the starts that led to it.
#[derive(Clone)]
struct UndoState {
    board: SavedBoard,
    starts: Vec<Pattern>,
}

/// A board with its population, which stands in for the memory that it takes.
#[derive(Clone)]
struct SavedBoard {
    pattern: Pattern,
    cells: f64,
}

impl SavedBoard {
    fn new(pattern: &Pattern) -> Self {
        Self { pattern: pattern.clone(), cells: pattern.population().to_f64() }
    }
}

pub(super) struct History {
    /// The starts, in order of generation. There is always at least one.
    starts: Vec<Pattern>,
    /// The snapshots, in order of generation. Each evolves from the last start before it.
    snapshots: Vec<SavedBoard>,
    undos: Vec<UndoState>,
    redos: Vec<UndoState>,
}

impl History {
    pub(super) fn new(first: Pattern) -> Self {
        Self { starts: vec![first], snapshots: Vec::new(), undos: Vec::new(), redos: Vec::new() }
    }

    /// Records a board that the run has reached.
    pub(super) fn record_snapshot(&mut self, board: &Pattern) {
        let now = board.generation();
        self.snapshots.retain(|snapshot| snapshot.pattern.generation() < now);
        self.snapshots.push(SavedBoard::new(board));
        while exceeds_limits(self.snapshots.iter(), MAX_SNAPSHOTS) {
            self.snapshots.remove(self.least_useful_snapshot(&now));
        }
    }

    /// The index of the snapshot whose removal leaves the smallest gap. A gap is measured as the ratio of its
    /// two ends' ages, so the ages that remain tend towards a geometric series. The oldest and the newest are
    /// spared.
    fn least_useful_snapshot(&self, now: &Count) -> usize {
        let age =
            |i: usize| now.checked_sub(self.snapshots[i].pattern.generation()).unwrap_or_default().to_f64();
        let gap_without = |i: usize| (age(i - 1) + 1.0) / (age(i + 1) + 1.0);
        let inner = 1..self.snapshots.len() - 1;
        inner.min_by(|&a, &b| gap_without(a).total_cmp(&gap_without(b))).unwrap_or(0)
    }

    /// Records an edited board as a new start, and forgets every board from its generation on.
    pub(super) fn record_edit(&mut self, board: &Pattern) {
        let is_earlier = |other: &Pattern| other.generation() < board.generation();
        self.starts.retain(is_earlier);
        self.snapshots.retain(|snapshot| is_earlier(&snapshot.pattern));
        self.starts.push(board.clone());
    }

    /// Returns the latest saved board that is not past `generation`, or else the first board. Later starts
    /// and snapshots are forgotten.
    pub(super) fn rewind(&mut self, generation: &Count) -> Pattern {
        let is_not_later = |board: &Pattern| board.generation() <= *generation;
        self.starts.truncate(self.starts.partition_point(is_not_later).max(1));
        self.snapshots.retain(|snapshot| is_not_later(&snapshot.pattern));
        let start = &self.starts[self.starts.len() - 1];
        match self.snapshots.last() {
            Some(snapshot) if snapshot.pattern.generation() > start.generation() => snapshot.pattern.clone(),
            _ => start.clone(),
        }
    }

    pub(super) fn first_generation(&self) -> Count {
        self.starts[0].generation()
    }

    /// The generation of the last start before `now`, or else of the first board.
    pub(super) fn start_before(&self, now: &Count) -> Count {
        let earlier = self.starts.iter().map(Pattern::generation).rfind(|generation| generation < now);
        earlier.unwrap_or_else(|| self.first_generation())
    }

    /// Makes the present `board` a state that [`Self::undo`] can return to.
    pub(super) fn push_undo(&mut self, board: &Pattern) {
        self.redos.clear();
        self.undos.push(UndoState { board: SavedBoard::new(board), starts: self.starts.clone() });
        while self.has_too_many_undos() {
            self.undos.remove(0);
        }
    }

    fn has_too_many_undos(&self) -> bool {
        // An edited board shares nearly all its memory with the one before, so the edits of one generation
        // count as one board.
        let generation = |state: &UndoState| state.board.pattern.generation();
        let groups = self.undos.chunk_by(|a, b| generation(a) == generation(b));
        let distinct: Vec<&SavedBoard> = groups.map(|group| &group[0].board).collect();
        self.undos.len() > MAX_UNDOS || exceeds_limits(distinct.into_iter(), MAX_UNDOS)
    }

    /// Returns the board to go back to, if there is one. The present `board` becomes a state to redo.
    pub(super) fn undo(&mut self, board: &Pattern) -> Option<Pattern> {
        let past = self.undos.pop()?;
        let (earlier, present) = self.switch_to(past, board);
        self.redos.push(present);
        Some(earlier)
    }

    /// Returns the board that the last undo left, if there is one. The present `board` becomes a state to
    /// undo.
    pub(super) fn redo(&mut self, board: &Pattern) -> Option<Pattern> {
        let future = self.redos.pop()?;
        let (later, present) = self.switch_to(future, board);
        self.undos.push(present);
        Some(later)
    }

    /// Makes `state` the present. Returns its board, and the state of the `board` that was left.
    fn switch_to(&mut self, state: UndoState, board: &Pattern) -> (Pattern, UndoState) {
        self.snapshots = vec![state.board.clone()];
        let starts = std::mem::replace(&mut self.starts, state.starts);
        (state.board.pattern, UndoState { board: SavedBoard::new(board), starts })
    }
}

/// Whether there are more than `max_count` boards, or they have too many live cells in all.
fn exceeds_limits<'a>(boards: impl ExactSizeIterator<Item = &'a SavedBoard>, max_count: usize) -> bool {
    let count = boards.len();
    let cells: f64 = boards.map(|board| board.cells).sum();
    count > max_count || (count > MIN_SAVED_BOARDS && cells > MAX_SAVED_CELLS)
}
