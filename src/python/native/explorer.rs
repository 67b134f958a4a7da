//! The player and the camera behind the notebook's widget.

use std::sync::Mutex;

use lifeplane::render::Camera;
use lifeplane::{Options, Player};
use pyo3::prelude::*;

use crate::convert::{Int, Result, invalid, rect_tuple, with_limits};
use crate::pattern::Pattern;
use crate::pictures::{Drawn, theme_named};
use crate::universe::lock;

/// Fitting draws a cell at most 16 pixels wide, which leaves a small pattern room to move.
const CLOSEST_FIT: i32 = -4;
/// A click flips a cell only if the cell is at least 4 pixels wide, which is judged enough to aim at.
const FURTHEST_FLIP: i32 = -2;

/// An x and a y on the screen. Unlike a tuple, an array can be made from the list that the browser sends.
type Pixel = [u32; 2];

#[derive(IntoPyObject)]
struct Status {
    generation: Int,
    population: Int,
    target: Option<Int>,
    zoom: i32,
    speed: u32,
    is_running: bool,
    is_busy: bool,
}

#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct Explorer(Mutex<(Player, Camera)>);

impl Explorer {
    /// Does some work without the GIL.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Player, &mut Camera) -> Result<T> + Send,
    ) -> Result<T> {
        let (player, camera) = &mut *lock(&self.0, "view")?;
        py.detach(|| work(player, camera))
    }

    fn with_camera<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut Camera) -> T + Send) -> Result<T> {
        self.with(py, |_, camera| Ok(work(camera)))
    }
}

#[pymethods]
impl Explorer {
    #[new]
    fn new(pattern: &Pattern, engine: &str, threads: Int, memory: Option<Int>) -> Result<Self> {
        let options = with_limits(Options::new().engine(engine.parse()?), threads, memory)?;
        let camera = Camera::new(pattern.0.rule(), 0, 0);
        Ok(Self(Mutex::new((Player::new(pattern.0.clone(), options)?, camera))))
    }

    /// Carries out a command that takes no argument.
    fn command(&self, py: Python<'_>, name: &str) -> Result<()> {
        self.with(py, |player, camera| {
            match name {
                "play or pause" if player.is_running() => player.pause(),
                "play or pause" => player.play(),
                "suspend" => player.suspend(),
                "step" => player.step()?,
                "step back" => player.step_back()?,
                "reset" => player.reset(),
                "faster" => player.set_speed(player.speed() + 1),
                "slower" => player.set_speed(player.speed().saturating_sub(1)),
                "undo" => player.undo()?,
                "redo" => player.redo()?,
                "fit" => camera.fit(player.pattern(), CLOSEST_FIT),
                _ => return Err(invalid(format!("{name:?} is not a command"))),
            }
            Ok(())
        })
    }

    fn go_to(&self, py: Python<'_>, generation: &str) -> Result<()> {
        self.with(py, |player, _| Ok(player.go_to(player.parse_generation(generation)?)?))
    }

    fn flip(&self, py: Python<'_>, pixel: Pixel) -> Result<bool> {
        self.with(py, |player, camera| {
            if camera.zoom() > FURTHEST_FLIP {
                return Err(invalid("zoom in to flip a cell"));
            }
            Ok(player.flip(camera.cell_at(pixel.into()))?)
        })
    }

    fn resize(&self, py: Python<'_>, width: u32, height: u32) -> Result<()> {
        self.with_camera(py, |camera| camera.resize(width, height))
    }

    fn zoom(&self, py: Python<'_>, change: i32, pixel: Option<Pixel>) -> Result<()> {
        self.with_camera(py, |camera| {
            camera.zoom_to(camera.zoom().saturating_add(change), pixel.map(Into::into))
        })
    }

    fn drag(&self, py: Python<'_>, start: Pixel, end: Pixel) -> Result<()> {
        self.with_camera(py, |camera| camera.align(&camera.cell_at(start.into()), end.into()))
    }

    fn cell_at(&self, py: Python<'_>, pixel: Pixel) -> Result<(Int, Int)> {
        let (x, y) = self.with_camera(py, |camera| camera.cell_at(pixel.into()))?;
        Ok(((&x).into(), (&y).into()))
    }

    fn poll(&self, py: Python<'_>) -> Result<bool> {
        self.with(py, |player, _| Ok(player.poll()?))
    }

    fn pattern(&self, py: Python<'_>) -> Result<Pattern> {
        self.with(py, |player, _| Ok(Pattern(player.pattern().clone())))
    }

    fn status(&self, py: Python<'_>) -> Result<Status> {
        self.with(py, |player, camera| {
            Ok(Status {
                generation: (&player.pattern().generation()).into(),
                population: (&player.pattern().population()).into(),
                target: player.target().map(Int::from),
                zoom: camera.zoom(),
                speed: player.speed(),
                is_running: player.is_running(),
                is_busy: player.is_busy(),
            })
        })
    }

    /// A PNG of what is in sight.
    fn draw(&self, py: Python<'_>, theme: &str) -> Result<Drawn> {
        self.with(py, |player, camera| {
            let view = camera.view(player.pattern())?;
            let mut png = Vec::new();
            view.write_png(theme_named(theme)?, &mut png)?;
            Ok((png, rect_tuple(&view.region())))
        })
    }
}
