//! Pictures, as the bytes of their files and the regions that they cover.

use std::path::PathBuf;
use std::time::Duration;

use lifeplane::format::OutputFile;
use lifeplane::render::{self, Animation, Theme};
use pyo3::prelude::*;

use crate::convert::{Int, RectTuple, Result, invalid, one_of, rect, rect_tuple};
use crate::universe::Universe;

/// The bytes of a file, and the region that it covers.
pub(crate) type Drawn = (Vec<u8>, RectTuple);

#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct Renderer {
    renderer: render::Renderer,
    theme: Theme,
}

#[pymethods]
impl Renderer {
    #[new]
    #[pyo3(signature = (*, region=None, size=None, cell_size=None, grid=None, theme="light", counter=false, ash=false))]
    fn new(
        region: Option<RectTuple>,
        size: Option<(Int, Int)>,
        cell_size: Option<Int>,
        grid: Option<bool>,
        theme: &str,
        counter: bool,
        ash: bool,
    ) -> Result<Self> {
        let theme = theme_named(theme)?;
        let mut renderer = render::Renderer::new().theme(theme).counter(counter).ash(ash);
        if let Some(region) = region {
            renderer = renderer.region(rect(region)?);
        }
        if let Some((width, height)) = size {
            renderer = renderer.size(width.small("a width")?, height.small("a height")?);
        }
        if let Some(pixels) = cell_size {
            renderer = renderer.cell_size(pixels.small("a cell's size")?);
        }
        if let Some(grid) = grid {
            renderer = renderer.grid(grid);
        }
        Ok(Self { renderer, theme })
    }

    fn still(&self, py: Python<'_>, life: &Universe, format: &str) -> Result<Drawn> {
        let is_svg = one_of("a picture's format", format, &[("png", false), ("svg", true)])?;
        life.supervised(py, None, |life| {
            let view = self.renderer.clone().options(life.options()).view(&life.to_pattern())?;
            let mut out = Vec::new();
            if is_svg {
                view.write_svg(self.theme, &mut out)?;
            } else {
                view.write_png(self.theme, &mut out)?;
            }
            Ok((out, rect_tuple(&view.region())))
        })
    }

    fn animate(
        &self,
        py: Python<'_>,
        life: &Universe,
        frames: Int,
        step: Int,
        delay: f64,
        trail: bool,
    ) -> Result<Drawn> {
        let animation = Animation::new(frames.small("frames")?, step.count("a step")?)
            .delay(seconds(delay)?)
            .trail(trail);
        life.supervised(py, None, |life| self.gif(life, &animation))
    }

    /// A GIF of one period, or `None` if the pattern does not repeat.
    fn r#loop(&self, py: Python<'_>, life: &Universe, delay: f64, trail: bool) -> Result<Option<Drawn>> {
        let delay = seconds(delay)?;
        life.supervised(py, None, |life| {
            let mut life = life.clone();
            let animation = self.renderer.find_loop(&mut life)?;
            animation.map(|animation| self.gif(&life, &animation.delay(delay).trail(trail))).transpose()
        })
    }
}

impl Renderer {
    fn gif(&self, life: &lifeplane::Universe, animation: &Animation) -> lifeplane::Result<Drawn> {
        let mut out = Vec::new();
        let region = self.renderer.write_gif_with_region(life, animation, &mut out)?;
        Ok((out, rect_tuple(&region)))
    }
}

/// Replaces a file, whole or not at all.
#[pyfunction]
pub(crate) fn save_bytes(py: Python<'_>, path: PathBuf, data: &[u8]) -> Result<()> {
    Ok(py.detach(|| OutputFile::prepare(path)?.write_with(|out| Ok(out.write_all(data)?)))?)
}

pub(crate) fn theme_named(name: &str) -> Result<Theme> {
    one_of("a theme", name, &[("light", Theme::Light), ("dark", Theme::Dark)])
}

fn seconds(delay: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(delay).map_err(|_| invalid("a delay must be a number of seconds"))
}
