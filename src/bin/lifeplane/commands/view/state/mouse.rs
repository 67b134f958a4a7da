//! Handles the mouse, which draws, pans and zooms.

use crossterm::event::MouseEventKind::{Down, Drag as Dragged, ScrollDown, ScrollUp, Up};
use crossterm::event::{MouseButton, MouseEvent};

use super::super::viewport::ScreenPosition;
use super::{Drag, InputMode, ViewerState};

impl ViewerState {
    pub(in super::super) fn handle_mouse(&mut self, mouse: MouseEvent) {
        let place = (mouse.column, mouse.row);
        let pixel = self.viewport.pixel_at(place);
        let (columns, rows) = self.viewport.size();
        let is_over_cells = u32::from(mouse.column) < columns && u32::from(mouse.row) < rows;
        self.pointer = (is_over_cells && self.mode == InputMode::Viewing).then_some(place);
        match (mouse.kind, &mut self.drag) {
            (Up(_), drag) => *drag = None,
            _ if self.pointer.is_none() => {}
            (ScrollUp | ScrollDown, _) => {
                let zoom_change = if mouse.kind == ScrollUp { -1 } else { 1 };
                self.viewport.camera.zoom_to(self.viewport.camera.zoom() + zoom_change, Some(pixel));
                self.is_following = false;
            }
            (Down(button), _) => self.begin_drag(button, place),
            (Dragged(_), Some(Drag::Pan(cell))) => self.viewport.camera.align(cell, pixel),
            (Dragged(_), Some(Drag::Carry)) => self.move_floating(self.viewport.cell_at(place)),
            (Dragged(_), Some(Drag::Paint { alive, last })) => {
                let from = std::mem::replace(last, place);
                self.player.paint(line(from, place).map(|place| self.viewport.cell_at(place)), *alive);
            }
            _ => {}
        }
    }

    /// Starts a drag. The left button moves the floating pattern. Without one it draws, or erases if it
    /// starts on a live cell. The other buttons pan, and so does the left if cells are too small to aim at.
    fn begin_drag(&mut self, button: MouseButton, place: ScreenPosition) {
        let cell = self.viewport.cell_at(place);
        self.message = None;
        self.is_following = false;
        if button == MouseButton::Left && self.floating.is_some() {
            self.drag = Some(Drag::Carry);
            return self.move_floating(cell);
        }
        if button != MouseButton::Left || !self.viewport.is_close_enough_to_draw() {
            self.drag = Some(Drag::Pan(cell));
            if button == MouseButton::Left {
                self.message = Some("drag to move; to draw, zoom in or press d".into());
            }
            return;
        }
        let Some(alive) = self.edit(|player| player.flip(cell.clone())) else { return };
        self.drag = Some(Drag::Paint { alive, last: place });
        if self.cursor.is_some() {
            self.cursor = Some(cell);
        }
    }
}

/// The positions on a straight line between two others, both included. A terminal reports only some of the
/// positions that a quick mouse passes, so a stroke would otherwise have gaps.
fn line(from: ScreenPosition, to: ScreenPosition) -> impl Iterator<Item = ScreenPosition> {
    let steps = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)).max(1);
    (0..=steps).map(move |step| {
        let share = f32::from(step) / f32::from(steps);
        let between =
            |from: u16, to: u16| (f32::from(from) + share * (f32::from(to) - f32::from(from))).round() as u16;
        (between(from.0, to.0), between(from.1, to.1))
    })
}
