//! Handles pasted text. It is read as a pattern, or as the answer to a prompt, and never as keys.
//!
//! A pasted pattern *floats* over the board, where it can be moved and turned, until it is stamped or
//! cancelled.

use anyhow::{Result, ensure};
use crossterm::event::KeyCode::{self, Char, Enter, Esc};
use lifeplane::{Coord, Count, Orientation, Pattern};

use super::{CellPosition, InputMode, ViewerState};
use crate::numbers::with_commas;
use crate::{input, supervisor};

/// A pasted pattern that is not yet part of the board.
pub(super) struct Floating {
    /// It has at least one live cell.
    pub(super) cells: Pattern,
    /// The middle of its bounding box.
    pub(super) center: CellPosition,
}

impl Floating {
    fn new(cells: &Pattern, center: CellPosition) -> lifeplane::Result<Self> {
        let bounds = cells.bounds().unwrap_or_default();
        let (middle_x, middle_y) = bounds.center();
        let cells = cells.move_to(&center.0 + &bounds.x - middle_x, &center.1 + &bounds.y - middle_y)?;
        Ok(Self { cells, center })
    }
}

impl ViewerState {
    pub(in super::super) fn handle_paste(&mut self, text: &str) {
        self.message = None;
        self.drag = None;
        if let InputMode::Asking(_, typed) = &mut self.mode
            && text.trim().bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
        {
            typed.push_str(text.trim());
            return;
        }
        self.mode = InputMode::Viewing;
        self.message = Some(self.float(text).unwrap_or_else(|error| format!("not pasted: {error}")));
    }

    /// Reads `text` as a pattern, and floats it at the cursor or else in the middle of the viewport. Returns
    /// a message for the user.
    fn float(&mut self, text: &str) -> Result<String> {
        let pasted = input::reader().beside(self.pattern()).resolve(text.trim_end())?;
        ensure!(!pasted.is_empty(), "it has no live cell");
        let center = self.cursor.clone().unwrap_or_else(|| self.viewport.camera.center());
        let floating = Floating::new(&pasted, center)?;
        self.viewport.zoom_in_to_draw();
        self.viewport.camera.follow(&floating.cells);
        self.floating = Some(floating);
        self.player.pause();
        self.is_following = false;

        let rule = pasted.rule().unbounded();
        let advice = if rule == self.pattern().rule().unbounded() {
            "arrows move, t turns, Enter stamps, Esc cancels".into()
        } else {
            format!("its rule {rule} is not the board's")
        };
        let noun = if pasted.population() == 1 { "cell" } else { "cells" };
        Ok(format!("pasted {} {noun}: {advice}", with_commas(pasted.population())))
    }

    /// Handles the keys that turn, stamp and cancel the floating pattern. Returns whether it took the key.
    pub(super) fn floating_command(&mut self, code: KeyCode) -> bool {
        let Some(cells) = self.floating.as_ref().map(|floating| floating.cells.clone()) else { return false };
        match code {
            Esc => self.floating = None,
            Char('t') => self.orient_floating(Orientation::Rotate90),
            Char('m') => self.orient_floating(Orientation::FlipX),
            Char('s') => {
                self.message = Some("not saved: first stamp the paste with Enter, or press Esc".into())
            }
            Enter | Char('x') => {
                if self.edit(|player| player.stamp(&cells)).is_some() && code == Enter {
                    self.floating = None;
                }
            }
            _ => return false,
        }
        true
    }

    fn orient_floating(&mut self, orientation: Orientation) {
        if !orientation.is_symmetry_of(self.pattern().rule()) {
            self.message = Some("under this rule, it may run differently now that it is turned".into());
        }
        self.change_floating(|floating| {
            let oriented = floating.cells.try_orient(orientation, &supervisor::memory_limited_options())?;
            Floating::new(&oriented, floating.center.clone())
        });
    }

    /// Moves the floating pattern by whole cells, or by whole dots if those are larger.
    pub(super) fn nudge_floating(&mut self, (x, y): CellPosition, dx: i32, dy: i32) {
        let step = Coord::from(Count::power_of_two(self.viewport.camera.zoom().max(0) as u32));
        let center = (x + &step * i64::from(dx), y + &step * i64::from(dy));
        self.viewport.reveal(&center);
        self.move_floating(center);
    }

    pub(super) fn move_floating(&mut self, center: CellPosition) {
        self.change_floating(|floating| Floating::new(&floating.cells, center));
    }

    /// Replaces the floating pattern, if there is one, or shows why that failed.
    fn change_floating(&mut self, change: impl FnOnce(&Floating) -> lifeplane::Result<Floating>) {
        match self.floating.as_ref().map(change).transpose() {
            Ok(floating) => self.floating = floating,
            Err(error) => self.message = Some(error.to_string()),
        }
    }
}
