//! Handles the viewer's keys.

use crossterm::event::KeyCode::{Backspace, Char, Down, Enter, Esc, Left, Right, Up};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use lifeplane::{Player, Rect};

use super::{CellPosition, InputMode, ViewerAction, ViewerState};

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
            (InputMode::GoingTo(text), code) => {
                self.type_generation(text, code);
                ViewerAction::None
            }
            (_, Char('z')) if is_control => self.command(Char('u')),
            (_, Char(_)) if is_control => ViewerAction::None,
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
            Char('g') => self.mode = InputMode::GoingTo(String::new()),
            Char('s') => {
                self.has_unsaved_edits = false;
                return ViewerAction::Save;
            }
            Char('i') => self.viewport.camera.zoom_to(zoom - 1, None),
            Char('o') => self.viewport.camera.zoom_to(zoom + 1, None),
            Char('h') | Left => self.move_cursor_or_pan(-1, 0),
            Char('l') | Right => self.move_cursor_or_pan(1, 0),
            Char('k') | Up => self.move_cursor_or_pan(0, -1),
            Char('j') | Down => self.move_cursor_or_pan(0, 1),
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
                self.has_unsaved_edits = true;
            }
            (Char('u'), _) => _ = self.attempt(Player::undo),
            _ => _ = self.attempt(Player::redo),
        }
    }

    pub(super) fn is_cursor_visible(&self) -> bool {
        let is_in_sight = |(x, y): &CellPosition| self.viewport.camera.shows(&Rect::new(x, y, 1, 1));
        self.viewport.is_close_enough_to_draw() && self.cursor.as_ref().is_some_and(is_in_sight)
    }

    /// Makes a cursor if there is none, and zooms and pans as far as is needed to show it.
    fn reveal_cursor(&mut self) {
        let cell = self.cursor.get_or_insert_with(|| self.viewport.camera.center()).clone();
        let zoom = self.viewport.camera.zoom().min(self.viewport.max_drawing_zoom());
        self.viewport.camera.zoom_to(zoom, None);
        if !self.is_cursor_visible() {
            self.viewport.camera.center_on(cell);
        }
    }

    fn move_cursor_or_pan(&mut self, dx: i32, dy: i32) {
        self.is_following = false;
        match self.cursor.take() {
            Some((x, y)) => {
                self.cursor = Some((x + i64::from(dx), y + i64::from(dy)));
                self.reveal_cursor();
            }
            None => self.viewport.camera.pan(dx, dy),
        }
    }

    /// Handles a key at the "go to" prompt, where `text` has been typed so far.
    fn type_generation(&mut self, mut text: String, code: KeyCode) {
        match code {
            Esc => return,
            Enter if text.is_empty() => return,
            Enter => {
                self.attempt(|player| player.go_to(player.parse_generation(&text)?));
                return;
            }
            Backspace => drop(text.pop()),
            Char(character) if character.is_ascii_graphic() => text.push(character),
            _ => {}
        }
        self.mode = InputMode::GoingTo(text);
    }
}
