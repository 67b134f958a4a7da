use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum, ValueHint};
use lifeplane::render::{Animation, Renderer, Theme};
use lifeplane::{Count, Rect, Universe, limits};

use crate::input::Input;
use crate::output::{Destination, ending, label};
use crate::report::{Report, ReportOptions};
use crate::supervisor::{RunOptions, Supervisor};
use crate::{Status, Usage, values};

const DEFAULT_FRAMES: u32 = 60;

/// Draw a pattern as a PNG, an SVG or an animated GIF
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane render acorn -g 5206 -o ash.png
  lifeplane render gosper-gun -g 1e12 --theme dark -o far.svg
  lifeplane render r-pentomino --frames 100 --step 2 -o growth.gif
  lifeplane render lwss --loop -o lwss.gif")]
pub(crate) struct Render {
    #[command(flatten)]
    input: Input,

    /// The file to write: .png, .svg or .gif, or - with --format
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    /// The kind of picture [default: by the file's ending]
    #[arg(long, value_name = "F")]
    format: Option<Picture>,

    /// Advance by this many generations first
    #[arg(short, long, value_name = "N", default_value = "0", value_parser = values::generations)]
    generations: Count,

    /// Show exactly these cells [default: all of them]
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = values::region)]
    region: Option<Rect>,

    /// The picture's size in pixels [default: what fits in 1024x1024]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<(u32, u32)>,

    /// Pixels along the side of a cell
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cell_size: Option<u32>,

    /// Draw grid lines [default: for cells of 6 pixels or more]
    #[arg(long, overrides_with = "no_grid")]
    grid: bool,

    /// Draw no grid lines
    #[arg(long)]
    no_grid: bool,

    /// The look
    #[arg(long, default_value = "light", value_parser = values::theme())]
    theme: Theme,

    /// Pictures in a GIF [default: 60]
    #[arg(long, value_name = "N", value_parser = frames)]
    frames: Option<u32>,

    /// Generations between them [default: 1]
    #[arg(long, value_name = "N", value_parser = values::interval)]
    step: Option<Count>,

    /// Make a GIF of exactly one period of an oscillator or spaceship
    #[arg(long = "loop", conflicts_with_all = ["frames", "step"])]
    looping: bool,

    /// How long a GIF shows each picture
    #[arg(long, value_name = "TIME", default_value = "0.1s", value_parser = values::duration)]
    delay: Duration,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    options: RunOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Picture {
    Png,
    Svg,
    Gif,
}

fn frames(text: &str) -> Result<u32, String> {
    let frames =
        u32::try_from(values::number(text)?).ok().filter(|frames| (1..=limits::FRAMES).contains(frames));
    frames.ok_or(format!("it must be from 1 to {}", limits::FRAMES))
}

impl Render {
    pub(crate) fn run(&self) -> Result<Status> {
        let by_ending = Picture::from_str(&ending(&self.output), true).ok();
        let unknown = || {
            Usage(format!(
                "{}: the name must end in .png, .svg or .gif, or give --format",
                label(&self.output)
            ))
        };
        let picture = self.format.or(by_ending).ok_or_else(unknown)?;
        if picture != Picture::Gif
            && (self.frames.is_some_and(|frames| frames > 1) || self.step.is_some() || self.looping)
        {
            return Err(
                Usage("--frames, --step and --loop make an animation, which must be a .gif".into()).into()
            );
        }
        let destination = Destination::prepare(&self.output)?;
        let (mut life, supervisor) = Supervisor::start(self.input.load()?, &self.options, None)?;
        life.advance(&self.generations)?;
        let animation = self.animation(&mut life)?.delay(self.delay);
        let (renderer, pattern) = (self.renderer(), life.to_pattern());
        destination.write(|out| match picture {
            Picture::Png => renderer.write_png(&pattern, out),
            Picture::Svg => renderer.write_svg(&pattern, out),
            Picture::Gif => renderer.write_gif(&life, &animation, out),
        })?;
        drop(supervisor);
        if self.report.json {
            Report::of_pattern(&pattern).print(self.report, destination.is_stdout())?;
        }
        Ok(Status::Done)
    }

    /// For `--loop`, it also advances to where the pattern becomes periodic.
    fn animation(&self, life: &mut Universe) -> Result<Animation> {
        if !self.looping {
            return Ok(Animation::new(
                self.frames.unwrap_or(DEFAULT_FRAMES),
                self.step.clone().unwrap_or(1.into()),
            ));
        }
        let found = life.identify(None)?;
        let Some(motion) = found.motion else {
            bail!(
                "{}: --loop needs an oscillator or a spaceship, and no repeat was found",
                self.input.label()
            )
        };
        life.advance_to(found.generation)?;
        Ok(Animation::looping(motion))
    }

    fn renderer(&self) -> Renderer {
        let mut renderer = Renderer::new().theme(self.theme);
        if let Some(region) = &self.region {
            renderer = renderer.region(region.clone());
        }
        if let Some((width, height)) = self.size {
            renderer = renderer.size(width, height);
        }
        if let Some(pixels) = self.cell_size {
            renderer = renderer.cell_size(pixels);
        }
        if self.grid || self.no_grid { renderer.grid(self.grid) } else { renderer }
    }
}
