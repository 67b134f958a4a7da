//! The viewer's state: the player, the viewport and the input mode.
//!
//! [`keys`], [`mouse`], [`paste`] and [`prompt`] turn input into changes of the state, and [`lines`] turns
//! the state into text.

mod keys;
mod lines;
mod mouse;
mod paste;
mod prompt;

use lifeplane::{Count, Neighbourhood, Pattern, Player};

use super::SaveOutcome;
use super::viewport::{CellPosition, ScreenPosition, Viewport};
use crate::dots::DotStyle;
use paste::Floating;
use prompt::Question;

/// The rows below the cells: one for the status, and one for the keys or a prompt.
const FOOTER_ROWS: u16 = 2;

/// What the event loop has to do after a key.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ViewerAction {
    None,
    Save,
    Quit,
    /// Quit as if by a signal. In raw mode, Ctrl-C arrives as a key.
    Interrupt,
}

/// How the next key is interpreted.
#[derive(PartialEq, Eq)]
enum InputMode {
    Viewing,
    Help,
    /// The answer to a question is being typed.
    Asking(Question, String),
    /// The user has asked to quit with a drawing unsaved.
    ConfirmingQuit,
}

/// What the mouse does while a button is down.
enum Drag {
    /// Sets cells to `alive`, along a line from the `last` position of the pointer.
    Paint { alive: bool, last: ScreenPosition },
    /// Keeps this cell under the pointer.
    Pan(CellPosition),
    /// Keeps the floating pattern under the pointer.
    Carry,
}

pub(super) struct ViewerState {
    player: Player,
    has_unsaved_edits: bool,
    /// The terminal's rows.
    rows: u16,
    viewport: Viewport,
    mode: InputMode,
    /// The cell under the drawing cursor, while that is shown.
    cursor: Option<CellPosition>,
    floating: Option<Floating>,
    /// The position of the mouse, while it is over the cells.
    pointer: Option<ScreenPosition>,
    drag: Option<Drag>,
    /// Whether the viewport moves to keep the whole pattern in view.
    is_following: bool,
    /// Whether to fit the viewport to the pattern when the jump in progress ends.
    fit_when_done: bool,
    /// A message that replaces the list of keys until the next key is pressed.
    message: Option<String>,
}

impl ViewerState {
    pub(super) fn new(player: Player, size: (u16, u16), dots: DotStyle) -> Self {
        let mut state = Self {
            viewport: Viewport::new(dots, player.pattern().rule()),
            player,
            has_unsaved_edits: false,
            rows: 0,
            mode: InputMode::Viewing,
            cursor: None,
            floating: None,
            pointer: None,
            drag: None,
            is_following: false,
            fit_when_done: false,
            message: None,
        };
        state.resize(size);
        // Hexagons can be told from squares only when a cell is two dots wide.
        let is_hexagonal = state.pattern().rule().neighbourhood() == Neighbourhood::Hexagonal;
        state.fit(if is_hexagonal { -1 } else { 0 });
        state
    }

    /// Advances by `generations`, if any are given, and then plays if `plays` is set.
    pub(super) fn start(&mut self, generations: Option<&Count>, plays: bool) {
        if let Some(generations) = generations {
            self.fit_when_done = true;
            self.attempt(|player| player.go_to(player.pattern().generation() + generations));
        }
        if plays {
            self.player.play();
        }
    }

    pub(super) fn pattern(&self) -> &Pattern {
        self.player.pattern()
    }

    /// Keeps the player going. Returns whether there is anything new to show.
    pub(super) fn poll(&mut self) -> bool {
        if self.attempt(Player::poll) == Some(false) {
            return false;
        }
        if self.player.target().is_none() && std::mem::take(&mut self.fit_when_done) {
            self.fit(0);
        }
        self.follow();
        true
    }

    /// Shows the outcome of a [`ViewerAction::Save`]. After a failure, the board counts as unsaved.
    pub(super) fn finish_save(&mut self, outcome: SaveOutcome) {
        self.has_unsaved_edits |= outcome.is_err();
        self.message = Some(outcome.unwrap_or_else(|failure| failure));
    }

    pub(super) fn resize(&mut self, (columns, rows): (u16, u16)) {
        self.rows = rows;
        self.viewport.resize(columns.into(), rows.saturating_sub(FOOTER_ROWS).into());
        self.follow();
    }

    /// Fits the viewport to the pattern, zooming in no further than `closest`.
    fn fit(&mut self, closest: i32) {
        self.viewport.camera.fit(self.player.pattern(), closest);
    }

    /// Keeps the pattern in view, if following is on.
    fn follow(&mut self) {
        if self.is_following {
            self.viewport.camera.follow(self.player.pattern());
        }
    }

    /// Gives the player a command. If that fails, it shows why and returns `None`.
    fn attempt<T>(&mut self, command: impl FnOnce(&mut Player) -> lifeplane::Result<T>) -> Option<T> {
        command(&mut self.player).inspect_err(|error| self.message = Some(error.to_string())).ok()
    }

    /// As [`Self::attempt`], for a command that changes the cells.
    fn edit<T>(&mut self, command: impl FnOnce(&mut Player) -> lifeplane::Result<T>) -> Option<T> {
        let outcome = self.attempt(command)?;
        self.note_edit();
        Some(outcome)
    }

    fn note_edit(&mut self) {
        self.has_unsaved_edits = true;
        self.is_following = false;
    }
}

#[cfg(test)]
mod tests;
