//! Animated GIFs.

use std::io::{self, Write};
use std::time::Duration;

use super::layout::Layout;
use super::picture::Renderer;
use crate::analysis::Motion;
use crate::count::Count;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::FRAMES;
use crate::universe::Universe;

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
}

impl Animation {
    /// `frames` pictures, `step` generations apart, in one steady frame that holds them all.
    pub fn new(frames: u32, step: impl Into<Count>) -> Self {
        Self { frames: frames.into(), step: step.into(), delay: Duration::from_millis(100), travel: (0, 0) }
    }

    /// Exactly one period. The camera glides along with a spaceship, so that the loop has no seam.
    pub fn looping(motion: Motion) -> Self {
        Self { frames: motion.period, travel: (motion.dx, motion.dy), ..Self::new(0, 1) }
    }

    /// How long each picture is shown: 0.1 s by default. GIF counts in hundredths, from 0.02 s.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Where the camera is at a frame: whole cells, and pixels into the next.
    fn camera(&self, frame: u64, dot: u32) -> ((i64, i64), (u32, u32)) {
        let along = |cells: i64| {
            let pixels =
                (i128::from(cells) * i128::from(dot) * i128::from(frame)).div_euclid(self.frames.into());
            (pixels.div_euclid(dot.into()) as i64, pixels.rem_euclid(dot.into()) as u32)
        };
        let (x, y) = (along(self.travel.0), along(self.travel.1));
        ((x.0, y.0), (x.1, y.1))
    }

    /// Runs a copy of `life`, and shows `visit` each frame's number and universe.
    fn play(&self, life: &Universe, mut visit: impl FnMut(u64, &Universe) -> Result<()>) -> Result<Universe> {
        let mut life = life.clone();
        for frame in 0..self.frames {
            if frame > 0 {
                life.advance(&self.step)?;
            }
            visit(frame, &life)?;
        }
        Ok(life)
    }
}

impl Renderer {
    /// Writes a GIF that starts at the universe's current generation and repeats for ever.
    ///
    /// # Errors
    /// If there are no frames or more than [`FRAMES`], and as [`write_png`](Self::write_png) and
    /// [`Universe::advance`].
    pub fn write_gif(&self, life: &Universe, animation: &Animation, out: impl Write) -> Result<()> {
        if !(1..=FRAMES.into()).contains(&animation.frames) {
            return Err(Error::too_large(format!(
                "an animation has 1 to {FRAMES} frames, not {}",
                animation.frames
            )));
        }
        // A bounded board is shown whole, so its camera stands still.
        let travel = if life.rule().grid().is_bounded() { (0, 0) } else { animation.travel };
        let animation = Animation { travel, ..animation.clone() };
        // The run is made twice, so that only one frame at a time is in memory.
        let mut subject: Option<Rect> = None;
        let last = animation.play(life, |frame, life| {
            let ((x, y), _) = animation.camera(frame, 1);
            let seen = life.bounds().map(|bounds| bounds.shifted(&Point::new(-x, -y)));
            subject = subject.take().into_iter().chain(seen).reduce(|a, b| a.union(&b));
            Ok(())
        })?;
        let first = life.to_pattern();
        let layout = Layout::new(self, &first, subject)?;
        // One scale of shades for all frames, or they would flicker.
        let peak =
            [first, last.to_pattern()].iter().map(|p| layout.densities(p, (0, 0)).peak()).fold(1.0, f64::max);
        drop(last);

        let (width, height) = (layout.width as u16, layout.height as u16);
        let mut encoder = gif::Encoder::new(out, width, height, &self.theme.palette()).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        let delay = (animation.delay.as_millis() / 10).clamp(2, u16::MAX.into()) as u16;
        animation.play(life, |frame, life| {
            let (cells, skipped) = animation.camera(frame, layout.dot);
            let shades = layout.shades(&layout.densities(&life.to_pattern(), cells), peak);
            let buffer = layout.pixels(&shades, skipped).into();
            encoder
                .write_frame(&gif::Frame { width, height, delay, buffer, ..gif::Frame::default() })
                .map_err(failed)
        })?;
        encoder.into_inner().map(drop).map_err(failed)
    }
}

fn failed(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(cause) => cause.into(),
        other => io::Error::other(other).into(),
    }
}
