//! Handles the prompts that ask where to go: to a generation, or to a cell.

use crossterm::event::KeyCode::{self, Backspace, Char, Enter, Esc};
use lifeplane::Pattern;

use super::{InputMode, ViewerState};
use crate::values;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    Generation,
    Cell,
}

impl Question {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Generation => "go to generation (such as 500, 1e9, 2^40, +30 or -30)",
            Self::Cell => "go to cell x,y (such as 100,-20 or 1e9,2^40)",
        }
    }
}

impl ViewerState {
    /// Handles a key at a prompt, where `text` has been typed so far.
    pub(super) fn type_answer(&mut self, question: Question, mut text: String, code: KeyCode) {
        match code {
            Esc => return,
            Enter if text.is_empty() => return,
            Enter => return self.answer(question, &text),
            Backspace => drop(text.pop()),
            Char(character) if character == ' ' || character.is_ascii_graphic() => text.push(character),
            _ => {}
        }
        self.mode = InputMode::Asking(question, text);
    }

    fn answer(&mut self, question: Question, text: &str) {
        match question {
            Question::Generation => _ = self.attempt(|player| player.go_to(player.parse_generation(text)?)),
            Question::Cell => self.message = self.go_to_cell(text).err(),
        }
    }

    /// Centres on the cell that `text` names. The cursor and the floating pattern go there too.
    fn go_to_cell(&mut self, text: &str) -> Result<(), String> {
        let cell = values::offset(&text.replace(' ', "")).map_err(|_| "expected x,y, like 100,-20")?;
        // The camera could not draw a place that no pattern can reach.
        Pattern::new().move_to(&cell.0, &cell.1).map_err(|error| error.to_string())?;
        self.is_following = false;
        self.viewport.camera.center_on(cell.clone());
        if self.cursor.is_some() {
            self.cursor = Some(cell.clone());
        }
        self.move_floating(cell);
        Ok(())
    }
}
