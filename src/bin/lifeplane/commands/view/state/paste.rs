//! Handles pasted text. It is read as a pattern, or as a generation at the "go to" prompt, and never as keys.

use anyhow::{Context, Result};

use super::{InputMode, ViewerState};
use crate::input;
use crate::numbers::with_commas;

impl ViewerState {
    pub(in super::super) fn handle_paste(&mut self, text: &str) {
        self.message = None;
        self.drag = None;
        if let InputMode::GoingTo(typed) = &mut self.mode
            && text.trim().bytes().all(|byte| byte.is_ascii_graphic())
        {
            typed.push_str(text.trim());
            return;
        }
        self.mode = InputMode::Viewing;
        self.message = Some(self.add_pasted(text).unwrap_or_else(|error| format!("not pasted: {error}")));
    }

    /// Reads `text` as a pattern, and adds it to the board, centred on the cursor or else on the viewport.
    /// Returns a message for the user.
    fn add_pasted(&mut self, text: &str) -> Result<String> {
        let pasted = input::reader().beside(self.pattern()).read(text.as_bytes())?;
        let bounds = pasted.bounds().context("it has no live cell")?;
        let (x, y) = self.cursor.clone().unwrap_or_else(|| self.viewport.camera.center());
        let (middle_x, middle_y) = bounds.center();
        self.player.stamp(&pasted.move_to(x + &bounds.x - middle_x, y + &bounds.y - middle_y)?)?;
        self.has_unsaved_edits = true;
        let mut message = format!("pasted {} cells; u undoes it", with_commas(pasted.population()));
        if pasted.rule().unbounded() != self.pattern().rule().unbounded() {
            message += &format!("; its rule {} is not the board's", pasted.rule().unbounded());
        }
        Ok(message)
    }
}
