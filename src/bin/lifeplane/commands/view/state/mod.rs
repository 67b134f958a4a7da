//! What the viewer shows, and what each key does to that. It knows no terminal and no thread.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use lifeplane::render::DensityMap;
use lifeplane::{Coord, Count, Engine, Pattern, Rect, limits};

use super::worker::Frame;
use crate::dots::Dots;
use crate::report::brief;

const KEYS: &str =
    "q quit  space play  n step  +/- speed  arrows pan  i/o zoom  f fit  c follow  s save  b braille";
const SHORT_KEYS: &str = "q quit  space play  n step  +- speed  ←→ pan  io zoom  f fit  c follow  s save";
/// At speed 0 there is one generation a frame. Each step up doubles that, and each down halves the frames.
const FRAME_TIME: Duration = Duration::from_micros(31_250);
const SPEEDS: std::ops::RangeInclusive<i32> = -5..=1000;
/// At zoom z a dot is 2^z cells a side. Below 0, a cell is several dots.
const ZOOMS: std::ops::RangeInclusive<i32> = -3..=limits::GENERATION_BITS as i32;

/// What a key asks of the rest of the viewer.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Action {
    None,
    Halt,
    Step(Count),
    Save,
    Quit,
    Interrupt,
}

pub(super) struct State {
    pattern: Pattern,
    engine: Engine,
    /// The terminal's columns and rows.
    size: (u16, u16),
    dots: Dots,
    center: (Coord, Coord),
    zoom: i32,
    speed: i32,
    is_following: bool,
    fits_next_frame: bool,
    pub(super) is_playing: bool,
    /// Shown instead of the keys, until the next key.
    pub(super) message: Option<String>,
}

impl State {
    pub(super) fn new(pattern: Pattern, size: (u16, u16), dots: Dots, is_playing: bool) -> Self {
        let mut state = Self {
            pattern,
            engine: Engine::Auto,
            size,
            dots,
            center: Default::default(),
            zoom: 0,
            speed: -1,
            is_following: false,
            fits_next_frame: false,
            is_playing,
            message: None,
        };
        state.fit(0);
        state
    }

    pub(super) fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub(super) fn step(&self) -> Count {
        Count::power_of_two(self.speed.max(0) as u32)
    }

    pub(super) fn frame_time(&self) -> Duration {
        FRAME_TIME * (1 << (-self.speed).max(0))
    }

    pub(super) fn fit_next_frame(&mut self) {
        self.fits_next_frame = true;
    }

    pub(super) fn show(&mut self, frame: Frame) {
        (self.pattern, self.engine) = (frame.pattern, frame.engine);
        if frame.failure.is_some() {
            (self.is_playing, self.message) = (false, frame.failure);
        }
        if frame.is_answer && std::mem::take(&mut self.fits_next_frame) {
            self.fit(0);
        }
        self.follow();
    }

    pub(super) fn resize(&mut self, size: (u16, u16)) {
        self.size = size;
        self.follow();
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Action {
        use KeyCode::{Char, Down, Enter, Esc, Left, Right, Up};
        self.message = None;
        match key.code {
            Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => return Action::Interrupt,
            Char('q' | 'Q') | Esc => return Action::Quit,
            Char('s') => return Action::Save,
            Char(' ' | 'p') => {
                self.is_playing = !self.is_playing;
                return if self.is_playing { Action::None } else { Action::Halt };
            }
            Char('n' | '.') | Enter => {
                return if std::mem::take(&mut self.is_playing) {
                    Action::Halt
                } else {
                    Action::Step(1.into())
                };
            }
            Char('+' | '=') => self.speed = (self.speed + 1).min(*SPEEDS.end()),
            Char('-' | '_') => {
                self.speed = (self.speed - 1).max(*SPEEDS.start());
                // The step in progress may be far longer than the user now wants.
                return Action::Halt;
            }
            Char('i') => self.zoom = (self.zoom - 1).max(*ZOOMS.start()),
            Char('o') => self.zoom = (self.zoom + 1).min(*ZOOMS.end()),
            Char('h') | Left => self.pan(-1, 0),
            Char('l') | Right => self.pan(1, 0),
            Char('k') | Up => self.pan(0, -1),
            Char('j') | Down => self.pan(0, 1),
            Char('f') => self.fit(-1),
            Char('c') => self.is_following = !self.is_following,
            Char('b') => {
                self.dots = if self.dots == Dots::Braille { Dots::HalfBlocks } else { Dots::Braille }
            }
            _ => {}
        }
        self.follow();
        Action::None
    }

    /// Characters across and down that show cells.
    fn field(&self) -> (u32, u32) {
        (u32::from(self.size.0).min(4096), u32::from(self.size.1).saturating_sub(2).min(4096))
    }

    /// The squares of 2^zoom cells, or the single cells if they are magnified, across and down the field.
    fn squares(&self) -> (u32, u32) {
        let ((columns, rows), (across, down)) = (self.field(), self.dots.per_character());
        let magnified = |dots: u32| dots.div_ceil(1 << (-self.zoom).max(0)).max(1);
        (magnified(columns * across), magnified(rows * down))
    }

    fn square_side(&self) -> Count {
        Count::power_of_two(self.zoom.max(0) as u32)
    }

    fn visible(&self) -> Rect {
        let ((across, down), side) = (self.squares(), self.square_side());
        let length = |squares: u32| &side * u64::from(squares);
        Rect::new(
            &self.center.0 - length(across / 2),
            &self.center.1 - length(down / 2),
            length(across),
            length(down),
        )
    }

    fn shows(&self, rect: &Rect) -> bool {
        let visible = self.visible();
        visible.union(rect) == visible
    }

    fn pan(&mut self, dx: i64, dy: i64) {
        let stride = Coord::from(self.square_side() * u64::from(self.squares().1.div_ceil(4)));
        self.center = (&self.center.0 + &stride * dx, &self.center.1 + &stride * dy);
        self.is_following = false;
    }

    /// Centres on the cells, at the closest zoom from `closest` on that shows them all.
    fn fit(&mut self, closest: i32) {
        let Some(bounds) = self.pattern.bounds() else { return };
        (self.center, self.zoom) = (bounds.center(), closest);
        while !self.shows(&bounds) && self.zoom < *ZOOMS.end() {
            self.zoom += 1;
        }
    }

    /// The view moves only when cells would leave it, so that it does not tremble with every phase.
    fn follow(&mut self) {
        if self.is_following && self.pattern.bounds().is_some_and(|bounds| !self.shows(&bounds)) {
            self.fit(self.zoom);
        }
    }

    /// Every line of the screen: the cells, the status, and the keys.
    pub(super) fn lines(&self) -> Vec<String> {
        let (visible, (across, down), (columns, rows)) = (self.visible(), self.squares(), self.field());
        let map =
            DensityMap::new(&self.pattern, visible.x, visible.y, self.zoom.max(0) as u32, across, down).ok();
        let magnified = (-self.zoom).max(0);
        let is_lit =
            |x: u32, y: u32| map.as_ref().is_some_and(|map| map.get(x >> magnified, y >> magnified) > 0.0);
        let mut lines = self.dots.draw(columns, rows, is_lit);

        let width = columns as usize;
        let keys = self.message.as_deref().unwrap_or(if width >= KEYS.len() { KEYS } else { SHORT_KEYS });
        lines.extend([&self.status(), keys].map(|text| format!("{text:width$.width$}")));
        lines.truncate(self.size.1.into());
        lines
    }

    fn status(&self) -> String {
        let power =
            |exponent: i32| if exponent < 20 { (1 << exponent).to_string() } else { format!("2^{exponent}") };
        let (generation, population) =
            (brief(self.pattern.generation().to_f64()), brief(self.pattern.population().to_f64()));
        let scale = if self.zoom < 0 {
            format!("{}:1", power(-self.zoom))
        } else {
            format!("1:{}", power(self.zoom))
        };
        let (engine, rate) = (self.engine, power(self.speed - SPEEDS.start()));
        let (paused, following) = (
            if self.is_playing { "" } else { "  paused" },
            if self.is_following { "  following" } else { "" },
        );
        format!(
            " generation {generation}  population {population}  {engine}  {rate}/s  {scale}{paused}{following}"
        )
    }
}

#[cfg(test)]
mod tests;
