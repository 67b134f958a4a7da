//! What each key does.

use crossterm::event::KeyCode::{Backspace, Char, Down, Enter, Esc, Left, Right, Up};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{Action, Mode, SPEEDS, State};
use crate::values;

impl State {
    pub(in super::super) fn press(&mut self, key: KeyEvent) -> Action {
        (self.message, self.drag) = (None, None);
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let action = match (std::mem::replace(&mut self.mode, Mode::Viewing), key.code) {
            (_, Char('c')) if is_control => Action::Interrupt,
            (Mode::Help, _) => Action::None,
            (Mode::Leaving, Char('q' | 'Q')) => Action::Quit,
            (Mode::Leaving, Esc) => Action::None,
            (Mode::GoingTo(text), code) => self.type_generation(text, code),
            (_, Char('z')) if is_control => self.command(Char('u')),
            (_, Char(_)) if is_control => Action::None,
            (_, code) => self.command(code),
        };
        self.follow();
        action
    }

    fn command(&mut self, code: KeyCode) -> Action {
        match code {
            Esc => self.cursor = None,
            Char('q' | 'Q') if self.has_unsaved_edits => self.mode = Mode::Leaving,
            Char('q' | 'Q') => return Action::Quit,
            Char('?') => self.mode = Mode::Help,
            Char('g') => self.mode = Mode::GoingTo(String::new()),
            Char('s') => {
                self.has_unsaved_edits = false;
                return Action::Save;
            }
            Char('i') => self.camera.zoom_to(self.camera.zoom() - 1, None),
            Char('o') => self.camera.zoom_to(self.camera.zoom() + 1, None),
            Char('h') | Left => self.go(-1, 0),
            Char('l') | Right => self.go(1, 0),
            Char('k') | Up => self.go(0, -1),
            Char('j') | Down => self.go(0, 1),
            Char('f') => self.fit(-1),
            Char('c') => self.is_following = !self.is_following,
            Char('b') => self.camera.switch_dots(),
            Char('d' | 'x' | 'X' | 'u' | 'U') => return self.editing_command(code),
            _ => return self.time_command(code),
        }
        Action::None
    }

    fn time_command(&mut self, code: KeyCode) -> Action {
        match code {
            Char(' ' | 'p') => {
                // During a jump it is the way to stop.
                self.is_playing = !self.is_playing && self.target.is_none();
                if self.is_playing { Action::None } else { Action::Halt }
            }
            Char('n' | '.') | Enter => match &self.target {
                Some(target) => self.go_to(target + 1),
                None if std::mem::take(&mut self.is_playing) => Action::Halt,
                None => Action::Step(1.into()),
            },
            Char('N' | ',') | Backspace => match self.due_generation().checked_sub(1) {
                Some(before) => self.go_to(before),
                None => self.refuse("nothing is known before generation 0"),
            },
            Char('r') => self.go_to(self.history.start_before(&self.due_generation())),
            Char('+' | '=') => {
                self.speed = (self.speed + 1).min(*SPEEDS.end());
                Action::None
            }
            Char('-' | '_') => {
                self.speed = (self.speed - 1).max(*SPEEDS.start());
                // The step in progress may be far longer than the user now wants.
                Action::Halt
            }
            _ => Action::None,
        }
    }

    fn editing_command(&mut self, code: KeyCode) -> Action {
        match (code, self.cursor.clone()) {
            (Char('d'), Some(_)) => {
                self.cursor = None;
                Action::None
            }
            (Char('x'), Some(cell)) if self.is_cursor_in_sight() => {
                if !self.camera.is_on_grid(&cell) {
                    return self.refuse("that cell is beyond the edge of the grid");
                }
                self.mark();
                self.paint([cell.clone()], !self.is_alive(&cell))
            }
            (Char('d' | 'x'), _) => {
                self.bring_cursor_into_sight();
                (self.is_playing, self.is_following) = (false, false);
                Action::Halt
            }
            (Char('X'), _) => {
                self.mark();
                self.edit(self.pattern.difference(&self.pattern))
            }
            (Char('u'), _) => match self.history.undo(&self.pattern) {
                Some(board) => self.replace(board),
                None => self.refuse("nothing to undo"),
            },
            _ => match self.history.redo(&self.pattern) {
                Some(board) => self.replace(board),
                None => self.refuse("nothing to redo"),
            },
        }
    }

    pub(super) fn is_cursor_in_sight(&self) -> bool {
        let is_close = self.camera.zoom() <= self.camera.drawing_zoom();
        is_close && self.cursor.as_ref().is_some_and(|cell| self.camera.shows(cell))
    }

    fn bring_cursor_into_sight(&mut self) {
        let cell = self.cursor.get_or_insert_with(|| self.camera.center()).clone();
        self.camera.zoom_to(self.camera.zoom().min(self.camera.drawing_zoom()), None);
        if !self.camera.shows(&cell) {
            self.camera.center_on(cell);
        }
    }

    /// Moves the cursor if there is one, and otherwise the view.
    fn go(&mut self, dx: i64, dy: i64) {
        self.is_following = false;
        match self.cursor.take() {
            Some((x, y)) => {
                self.cursor = Some((x + dx, y + dy));
                self.bring_cursor_into_sight();
            }
            None => self.camera.pan(dx, dy),
        }
    }

    fn type_generation(&mut self, mut text: String, code: KeyCode) -> Action {
        match code {
            Esc => return Action::None,
            Enter if text.is_empty() => return Action::None,
            Enter => {
                return self
                    .generation_in(&text)
                    .map(|generation| self.go_to(generation))
                    .unwrap_or_else(|why| self.refuse(why));
            }
            Backspace => drop(text.pop()),
            Char(character) if character.is_ascii_graphic() => text.push(character),
            _ => {}
        }
        self.mode = Mode::GoingTo(text);
        Action::None
    }

    /// A generation, or with a sign, so many after or before this one.
    fn generation_in(&self, text: &str) -> Result<lifeplane::Count, String> {
        let now = self.due_generation();
        match text.split_at(1) {
            ("+", later) => Ok(now + values::generations(later)?),
            ("-", earlier) => {
                now.checked_sub(values::generations(earlier)?).ok_or("that is before generation 0".into())
            }
            _ => values::generations(text),
        }
    }
}
