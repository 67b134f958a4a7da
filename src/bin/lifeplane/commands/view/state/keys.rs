//! Handles the viewer's keys.

use crossterm::event::KeyCode::{Backspace, Char, Down, Enter, Esc, Left, Right, Up};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use lifeplane::Player;

use super::{InputMode, Question, ViewerAction, ViewerState};

impl ViewerState {
    pub(in super::super) fn handle_key(&mut self, key: KeyEvent) -> ViewerAction {
        self.message = None;
        self.drag = None;
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        // Every key ends the present mode, unless its handler sets the mode again.
        let mode = std::mem::replace(&mut self.mode, InputMode::Viewing);
        let action = match (mode, key.code) {
            (_, Char('c')) if is_control => ViewerAction::Interrupt,
            (InputMode::Help, _) => ViewerAction::None,
            (InputMode::ConfirmingQuit, Char('q' | 'Q')) => ViewerAction::Quit,
            (InputMode::ConfirmingQuit, Esc) => ViewerAction::None,
            (InputMode::Asking(question, text), code) => {
                self.type_answer(question, text, code);
                ViewerAction::None
            }
            (_, Char('z')) if is_control => self.command(Char('u')),
            (_, Char(_)) if is_control => ViewerAction::None,
            (_, code) if self.floating_command(code) => ViewerAction::None,
            (_, code) => self.command(code),
        };
        self.follow();
        action
    }

    /// Handles a key that no prompt has taken.
    fn command(&mut self, code: KeyCode) -> ViewerAction {
        let zoom = self.viewport.camera.zoom();
        match code {
            Esc => self.cursor = None,
            Char('q' | 'Q') if self.has_unsaved_edits => self.mode = InputMode::ConfirmingQuit,
            Char('q' | 'Q') => return ViewerAction::Quit,
            Char('?') => self.mode = InputMode::Help,
            Char('g') => self.mode = InputMode::Asking(Question::Generation, String::new()),
            Char('G') => self.mode = InputMode::Asking(Question::Cell, String::new()),
            Char('s') => {
                self.has_unsaved_edits = false;
                return ViewerAction::Save;
            }
            Char('i') => self.viewport.camera.zoom_to(zoom - 1, None),
            Char('o') => self.viewport.camera.zoom_to(zoom + 1, None),
            Char('h') | Left => self.move_by(-1, 0),
            Char('l') | Right => self.move_by(1, 0),
            Char('k') | Up => self.move_by(0, -1),
            Char('j') | Down => self.move_by(0, 1),
            Char('f') => self.fit(-1),
            Char('c') => self.is_following = !self.is_following,
            Char('b') => self.viewport.toggle_dot_style(),
            Char('d' | 'x' | 'X' | 'u' | 'U') => self.editing_command(code),
            _ => self.time_command(code),
        }
        ViewerAction::None
    }

    /// Handles the keys that play, step, jump and change the speed.
    fn time_command(&mut self, code: KeyCode) {
        let speed = self.player.speed();
        match code {
            Char(' ' | 'p') if self.player.is_running() => self.player.pause(),
            Char(' ' | 'p') => self.player.play(),
            Char('n' | '.') | Enter => _ = self.attempt(Player::step),
            Char('N' | ',') | Backspace => _ = self.attempt(Player::step_back),
            Char('r') => self.player.reset(),
            Char('+' | '=') => self.player.set_speed(speed + 1),
            Char('-' | '_') => self.player.set_speed(speed.saturating_sub(1)),
            _ => {}
        }
    }

    /// Handles the keys that draw, clear, undo and redo.
    fn editing_command(&mut self, code: KeyCode) {
        match (code, self.cursor.clone()) {
            (Char('d'), Some(_)) => self.cursor = None,
            (Char('x'), Some(cell)) if self.is_cursor_visible() => _ = self.edit(|player| player.flip(cell)),
            // A cell is never flipped unseen: without a visible cursor, `x` only shows one.
            (Char('d' | 'x'), _) => {
                self.reveal_cursor();
                self.player.pause();
                self.is_following = false;
            }
            (Char('X'), _) => {
                self.player.clear();
                self.note_edit();
            }
            (Char('u'), _) => _ = self.attempt(Player::undo),
            _ => _ = self.attempt(Player::redo),
        }
    }

    pub(super) fn is_cursor_visible(&self) -> bool {
        self.viewport.is_close_enough_to_draw()
            && self.cursor.as_ref().is_some_and(|cell| self.viewport.shows(cell))
    }

    /// Makes a cursor if there is none, and zooms and pans as far as is needed to show it.
    fn reveal_cursor(&mut self) {
        let cell = self.cursor.get_or_insert_with(|| self.viewport.camera.center());
        self.viewport.zoom_in_to_draw();
        self.viewport.reveal(cell);
    }

    /// Moves the floating pattern, or else the cursor, or else the viewport.
    fn move_by(&mut self, dx: i32, dy: i32) {
        self.is_following = false;
        if let Some(floating) = &self.floating {
            return self.nudge_floating(floating.center.clone(), dx, dy);
        }
        match self.cursor.take() {
            Some((x, y)) => {
                self.cursor = Some((x + i64::from(dx), y + i64::from(dy)));
                self.reveal_cursor();
            }
            None => self.viewport.camera.pan(dx, dy),
        }
    }
}
