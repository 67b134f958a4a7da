//! Animated GIFs.
//!
//! The run is made twice: once to find a rectangle that holds every frame, and once to draw. So only one
//! frame at a time is in memory.

use std::io::{self, Write};
use std::time::Duration;

use super::ash::AshFinder;
use super::counter::CounterStrip;
use super::encode::ENCODER_BYTES;
use super::layout::PictureLayout;
use super::memory::{memory_for, require_memory};
use super::picture::Renderer;
use super::raster::Raster;
use super::shades::Shader;
use crate::analysis::Motion;
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::limits::FRAMES;
use crate::pattern::Pattern;
use crate::system::{Control, zeroed_vec};
use crate::universe::Universe;

/// A trail is traced one generation at a time, so it covers at most this many over all the frames, besides
/// those shown. The number is a judgement between a whole trail and the time taken.
const TRAILED_GENERATIONS: u64 = 20_000;
/// GIF counts delays in hundredths of a second, and browsers slow down any delay shorter than this.
const MIN_DELAY_HUNDREDTHS: u128 = 2;

/// Which generations an animation shows, and how fast.
///
/// ```
/// use lifeplane::{Pattern, Universe, render::{Animation, Renderer}};
///
/// let life = Universe::new("bo$2bo$3o!".parse::<Pattern>()?);
/// let motion = life.identify(None)?.motion.expect("a glider is periodic");
/// let mut gif = Vec::new();
/// Renderer::new().write_gif(&life, &Animation::looping(motion), &mut gif)?;
/// assert!(gif.starts_with(b"GIF89a"));
/// # Ok::<(), lifeplane::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Animation {
    frames: u64,
    step: Count,
    delay: Duration,
    /// How far the camera moves over all the frames.
    travel: (i64, i64),
    is_loop: bool,
    has_trail: bool,
    /// The cells to show at the first frame, in place of all of them.
    window: Option<Rect>,
}

impl Animation {
    /// `frames` pictures, `step` generations apart, in one steady frame that holds them all.
    pub fn new(frames: u32, step: impl Into<Count>) -> Self {
        Self {
            frames: frames.into(),
            step: step.into(),
            delay: Duration::from_millis(100),
            travel: (0, 0),
            is_loop: false,
            has_trail: false,
            window: None,
        }
    }

    /// Exactly one period. The camera glides along with a spaceship, so that the loop has no seam.
    pub fn looping(motion: Motion) -> Self {
        Self { frames: motion.period, travel: (motion.dx, motion.dy), is_loop: true, ..Self::new(0, 1) }
    }

    pub(super) fn within(self, window: Rect) -> Self {
        Self { window: Some(window), ..self }
    }

    /// How long each picture is shown: 0.1 s by default. GIF counts in hundredths, from 0.02 s.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Tints every cell that has been alive, in addition to any [`Renderer::trail`].
    ///
    /// ```
    /// use lifeplane::{Pattern, Universe, render::{Animation, Renderer}};
    ///
    /// let life = Universe::new("bo$2bo$3o!".parse::<Pattern>()?);
    /// Renderer::new().write_gif(&life, &Animation::new(20, 1).trail(true), Vec::new())?;
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    pub fn trail(self, has_trail: bool) -> Self {
        Self { has_trail, ..self }
    }

    /// Runs `life`, calls `visit` with each frame's number, cells and trail, and returns the cells of the
    /// last frame.
    fn play(
        &self,
        mut life: Universe,
        mut trail: Pattern,
        mut visit: impl FnMut(u64, &Pattern, &Pattern) -> Result<()>,
    ) -> Result<Pattern> {
        // Of the generations between two frames, only the last `traced` leave a trail.
        let max_traced = (TRAILED_GENERATIONS / self.frames).min(self.step.to_u64().unwrap_or(u64::MAX));
        let traced = if self.has_trail { max_traced } else { 0 };
        let mut cells = life.to_pattern();
        for frame in 0..self.frames {
            if frame > 0 {
                life.advance(self.step.checked_sub(traced).unwrap_or_default())?;
                if self.has_trail {
                    trail = life.advance_with_trail(traced)?.union(&trail).union(&cells);
                }
                cells = life.to_pattern();
            }
            visit(frame, &cells, &trail)?;
        }
        Ok(cells)
    }

    /// The trail that a loop would have left had it always run, so that it has no seam.
    fn endless_trail(&self, life: &Universe) -> Result<Pattern> {
        // 2^16 periods are enough for the slowest ship to cross the widest picture.
        const DOUBLINGS: u32 = 16;
        let one_period = life.clone().advance_with_trail(self.frames)?;
        let behind = |trail: &Pattern, periods: i64| {
            trail.shift(self.travel.0.saturating_mul(-periods), self.travel.1.saturating_mul(-periods))
        };
        let mut trail = behind(&one_period, 1);
        for doubling in 0..DOUBLINGS {
            trail = trail.union(&behind(&trail, 1 << doubling));
        }
        Ok(trail)
    }

    /// Makes the first run. Returns the upright rectangle that holds every frame as the camera sees it, and
    /// the last frame.
    fn measure_frames(
        &self,
        life: &Universe,
        renderer: &Renderer,
        control: &Control,
    ) -> Result<(Option<Rect>, Pattern)> {
        let mut subject: Option<Rect> = None;
        let mut ash = AshFinder::default();
        let last = self.clone().trail(false).play(life.clone(), Pattern::new(), |frame, cells, _| {
            let along =
                |cells: i64| (i128::from(cells) * i128::from(frame)).div_euclid(self.frames.into()) as i64;
            let from_camera = cells.shift(-along(self.travel.0), -along(self.travel.1));
            if let Some(seen) = renderer.subject(&from_camera, &mut ash, control)? {
                subject = Some(match &subject {
                    Some(earlier) => earlier.union(&seen),
                    None => seen,
                });
            }
            Ok(())
        })?;
        Ok((subject, last))
    }
}

impl Renderer {
    /// Writes a GIF that starts at the universe's current generation and repeats for ever.
    ///
    /// # Errors
    /// If there are no frames or more than [`FRAMES`], and as [`write_png`](Self::write_png) and
    /// [`Universe::advance`].
    pub fn write_gif(&self, life: &Universe, animation: &Animation, out: impl Write) -> Result<()> {
        self.write_gif_with_region(life, animation, out).map(drop)
    }

    /// As [`write_gif`](Self::write_gif), and returns the [region](super::View::region) of the first frame.
    ///
    /// # Errors
    /// As [`write_gif`](Self::write_gif).
    pub fn write_gif_with_region(
        &self,
        life: &Universe,
        animation: &Animation,
        out: impl Write,
    ) -> Result<Rect> {
        if !(1..=FRAMES.into()).contains(&animation.frames) {
            return Err(Error::too_large(format!(
                "an animation has 1 to {FRAMES} frames, not {}",
                animation.frames
            )));
        }
        // A bounded board is shown whole, so its camera stands still.
        let travel = if life.rule().grid().is_bounded() { (0, 0) } else { animation.travel };
        let animation = Animation { travel, ..animation.clone() };
        let control = self.control.clone().unwrap_or_else(|| life.control().for_new_job());

        let renderer = match &animation.window {
            Some(window) => self.clone().region(window.clone()),
            None => self.clone(),
        };

        let first = life.to_pattern();
        let (subject, last) = animation.measure_frames(life, &renderer, &control)?;
        let layout = PictureLayout::new(&renderer.framing, &first, subject)?;
        let shader = Shader::new(&layout, &control);
        let pixels = layout.width as usize * layout.height as usize;
        // The encoder compresses a whole frame into a buffer that it grows by doubling.
        let picture_bytes = shader.bytes() + 2 * pixels + ENCODER_BYTES;
        require_memory(&control, picture_bytes, &first)?;
        // One scale of shades for all frames, or they would flicker.
        let peak = shader.peak(&first)?.max(shader.peak(&last)?);
        let last_generation = last.generation();
        drop(last);
        let trail = if animation.is_loop && animation.has_trail {
            animation.endless_trail(life)?.union(&self.trail)
        } else {
            self.trail.clone()
        };
        // The second run has only the memory that the picture leaves.
        let engine_bytes = memory_for(life.control()).min(memory_for(&control) - picture_bytes);
        let life = Universe::with_options(first, life.options().clone().memory(engine_bytes))?;

        let width = layout.width as u16;
        let height = layout.height as u16;
        let mut encoder = gif::Encoder::new(out, width, height, &self.theme.palette()).map_err(gif_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
        let delay = (animation.delay.as_millis() / 10).clamp(MIN_DELAY_HUNDREDTHS, u16::MAX.into()) as u16;
        let mut image = zeroed_vec(pixels, "the picture")?;
        animation.play(life, trail, |frame, cells, trail| {
            let camera = layout.camera(travel, frame, animation.frames);
            let counter = CounterStrip::new(&cells.generation(), &last_generation, layout.width);
            let shades = shader.shade(cells, trail, camera, peak)?;
            let raster = Raster { layout: &layout, shades: &shades, camera, counter: &counter };
            for (y, row) in (0..).zip(image.chunks_mut(width.into())) {
                control.require_not_cancelled()?;
                raster.fill(y, row);
            }
            let buffer = image.as_slice().into();
            encoder
                .write_frame(&gif::Frame { width, height, delay, buffer, ..gif::Frame::default() })
                .map_err(gif_error)
        })?;
        encoder.into_inner().map_err(gif_error)?;
        Ok(layout.region())
    }
}

fn gif_error(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(cause) => cause.into(),
        other => io::Error::other(other).into(),
    }
}
