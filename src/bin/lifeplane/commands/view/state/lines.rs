//! Turns the viewer's state into the lines of text on the screen.

use lifeplane::{Coord, Pattern};

use super::{InputMode, ViewerState};
use crate::numbers::abbreviated;

/// The hints on the bottom line, the most useful first. As many are shown as there is room for.
const KEYS: &[&str] = &[
    "? help",
    "q quit",
    "space play",
    "n step",
    "+/- speed",
    "arrows pan",
    "i/o zoom",
    "d draw",
    "f fit",
    "g go to",
    "r reset",
    "u undo",
    "s save",
];
/// The hints while the drawing cursor is shown.
const DRAWING_KEYS: &[&str] = &[
    "? help",
    "arrows move",
    "x flip cell",
    "u undo",
    "d done",
    "space play",
    "n step",
    "s save",
    "X clear",
];
/// The hints while a pasted pattern floats.
const FLOATING_KEYS: &[&str] =
    &["Enter stamp", "Esc cancel", "arrows move", "t turn", "m mirror", "x stamp a copy", "? help"];

/// Coordinates below this are written in full, and larger ones with an exponent, so that they leave room for
/// the hints.
const MAX_FULL_COORDINATE: f64 = 1e15;
/// Powers of two below 2 to this power are written in full, which takes at most six digits.
const MAX_FULL_EXPONENT: i32 = 20;

const HELP: &str = "
 Time                               View
   space   play or pause              arrows, hjkl  pan
   n  N    step on, step back         i  o          zoom in, zoom out
   +  -    faster, slower             f             fit the pattern
   g       go to a generation         G             go to a cell
   r       back to an edit or start   c             follow the pattern
                                      b             braille or half blocks
 Drawing
   d       show or hide the cursor  Mouse
   arrows  move the cursor            left          draw or erase, close up
   x       flip the cell under it     right drag    pan
   X       clear the board            wheel         zoom at the pointer
   u  U    undo, redo

 A pasted pattern                   s    save
   arrows  move it                  q    quit
   t  m    turn it, mirror it       Esc  dismiss or cancel
   Enter   stamp it
   x       stamp a copy";

impl ViewerState {
    /// Every line of the screen: the cells, the status, and the keys.
    pub(in super::super) fn lines(&self) -> Vec<String> {
        let (columns, rows) = self.viewport.size();
        let width = columns as usize;
        let fitted = |text: &str| format!("{text:width$.width$}");
        let mut lines = match self.mode {
            InputMode::Help => {
                HELP.lines().chain(std::iter::repeat("")).take(rows as usize).map(fitted).collect()
            }
            _ => self.viewport.draw(self.pattern(), self.overlay().as_ref()),
        };
        let coordinates = self.coordinates();
        let room = width.saturating_sub(coordinates.len());
        lines.push(fitted(&self.status()));
        lines.push(match self.prompt() {
            Some(prompt) => fitted(&prompt),
            None => fitted(&format!("{:room$}{coordinates}", self.key_hints(room))),
        });
        lines.truncate(self.rows.into());
        lines
    }

    /// The cells that are shaded on top of the board.
    fn overlay(&self) -> Option<Pattern> {
        if let Some(floating) = &self.floating {
            return Some(floating.cells.clone());
        }
        let (x, y) = self.cursor.as_ref().filter(|_| self.is_cursor_visible())?;
        Pattern::from_cells([(0, 0)]).move_to(x, y).ok()
    }

    /// The prompt or the message that replaces the hints on the bottom line, if there is one.
    fn prompt(&self) -> Option<String> {
        match &self.mode {
            InputMode::Viewing => self.message.clone(),
            InputMode::Help => Some("press any key".into()),
            InputMode::Asking(question, text) => Some(format!("{}: {text}_", question.text())),
            InputMode::ConfirmingQuit => {
                Some("your drawing is not saved: s saves it, and q quits without it".into())
            }
        }
    }

    /// As many hints as fit in `room` characters.
    fn key_hints(&self, room: usize) -> String {
        let keys = match (&self.floating, &self.cursor) {
            (Some(_), _) => FLOATING_KEYS,
            (None, Some(_)) => DRAWING_KEYS,
            (None, None) => KEYS,
        };
        (0..=keys.len())
            .map(|count| keys[..count].join("  "))
            .rfind(|line| line.len() <= room)
            .unwrap_or_default()
    }

    /// The coordinates of the first that there is: the floating pattern, the cursor, the pointer, the centre.
    fn coordinates(&self) -> String {
        let pointed = self.pointer.map(|place| self.viewport.cell_at(place));
        let floating = self.floating.as_ref().map(|floating| floating.center.clone());
        let (x, y) =
            floating.or(self.cursor.clone()).or(pointed).unwrap_or_else(|| self.viewport.camera.center());
        let text = |at: Coord| {
            if at.to_f64().abs() < MAX_FULL_COORDINATE {
                at.to_string()
            } else {
                format!("{:.6e}", at.to_f64())
            }
        };
        format!("  x {} y {} ", text(x), text(y))
    }

    fn status(&self) -> String {
        let power = |exponent: i32| {
            if exponent < MAX_FULL_EXPONENT { (1 << exponent).to_string() } else { format!("2^{exponent}") }
        };
        let generation = abbreviated(self.pattern().generation().to_f64());
        let population = abbreviated(self.pattern().population().to_f64());
        let zoom = self.viewport.camera.zoom();
        let scale = if zoom < 0 { format!("{}:1", power(-zoom)) } else { format!("1:{}", power(zoom)) };
        let engine = self.player.engine();
        let rate = power(self.player.speed() as i32);
        let activity = match self.player.target() {
            Some(target) => format!("  going to {}", abbreviated(target.to_f64())),
            None if self.player.is_running() => String::new(),
            None => "  paused".into(),
        };
        let following = if self.is_following { "  following" } else { "" };
        format!(
            " generation {generation}  population {population}  {engine}  {rate}/s  {scale}{activity}{following}"
        )
    }
}
