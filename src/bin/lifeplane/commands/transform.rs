//! `lifeplane transform`: applies a sequence of steps to a pattern.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueHint};
use lifeplane::{Coord, Count, Orientation, Pattern, Rect, Universe};

use crate::input::{Input, reader};
use crate::output::{BuildOptions, printable};
use crate::supervisor::{RunOptions, Supervisor};
use crate::{Status, UsageError, tell, values};

/// Advance, rewind, rotate, flip, shift or crop a pattern, or make a stream of it, in the order given
///
/// Each step may be repeated. Without -o the result is printed, ready for the next command in a pipe.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane transform gosper-gun --flip x --shift 80,1 -o mirrored.rle
  lifeplane transform glider --advance 2 --rotate 90 | lifeplane combine - block -o scene.rle
  lifeplane transform synthesis.rle --rewind 100
  lifeplane transform glider --stream 90,91,120 -o tape.rle")]
pub(crate) struct TransformCommand {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    result: BuildOptions,

    #[command(flatten)]
    steps: TransformSteps,

    #[command(flatten)]
    options: RunOptions,
}

#[derive(Clone)]
enum TransformStep {
    Advance(Count),
    Rewind(Count),
    /// A list of gaps, or the path of a file of them.
    Stream(PathBuf),
    Orient(Orientation),
    Shift((Coord, Coord)),
    Crop(Rect),
}

/// The steps in the order of the command line. A derived parser would group them by option and lose that
/// order, so the parser is written out below.
struct TransformSteps(Vec<TransformStep>);

fn step_arguments() -> [Arg; 7] {
    let step = |name: &'static str, value: &'static str, help: &'static str| {
        let repeatable = Arg::new(name).long(name).action(ArgAction::Append);
        repeatable.value_name(value).help(help).help_heading("Steps")
    };
    let rotation = PossibleValuesParser::new(["90", "180", "270"]).map(|degrees| match degrees.as_str() {
        "90" => Orientation::Rotate90,
        "180" => Orientation::Rotate180,
        _ => Orientation::Rotate270,
    });
    let flip = PossibleValuesParser::new(["x", "y"]);
    let flip = flip.map(|axis| if axis == "x" { Orientation::FlipX } else { Orientation::FlipY });
    [
        step("advance", "N", "Advance by N generations")
            .allow_hyphen_values(true)
            .value_parser(values::forward_generations.map(TransformStep::Advance)),
        step("rewind", "N", "Take ships and oscillators back by N generations, if nothing would have met")
            .value_parser(values::generations.map(TransformStep::Rewind)),
        step("rotate", "DEGREES", "Rotate clockwise about the cell (0, 0)")
            .value_parser(rotation.map(TransformStep::Orient)),
        step("flip", "AXIS", "Reflect by negating this coordinate")
            .value_parser(flip.map(TransformStep::Orient)),
        step("shift", "DX,DY", "Move right by DX and down by DY")
            .allow_hyphen_values(true)
            .value_parser(values::offset.map(TransformStep::Shift)),
        step("crop", "X,Y,W,H", "Keep only the cells in this rectangle")
            .allow_hyphen_values(true)
            .value_parser(values::region.map(TransformStep::Crop)),
        step(
            "stream",
            "GAP,...",
            "Add a ship behind this one for each gap, in generations. Takes a file or - too",
        )
        .value_hint(ValueHint::FilePath)
        .value_parser(PathBufValueParser::new().map(TransformStep::Stream)),
    ]
}

impl Args for TransformSteps {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(step_arguments())
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for TransformSteps {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut steps = Vec::new();
        for argument in step_arguments() {
            let name = argument.get_id().as_str();
            if let Some(positions) = matches.indices_of(name)
                && let Some(values) = matches.get_many::<TransformStep>(name)
            {
                steps.extend(positions.zip(values));
            }
        }
        steps.sort_by_key(|&(position, _)| position);
        Ok(Self(steps.into_iter().map(|(_, step)| step.clone()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl TransformCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        let reads_stdin = |step: &&TransformStep| matches!(step, TransformStep::Stream(gaps) if gaps == "-");
        if self.steps.0.iter().filter(reads_stdin).count() + usize::from(self.input.is_stdin()) > 1 {
            return Err(UsageError::stdin_twice().into());
        }
        let output = self.result.prepare()?;
        let mut pattern = self.input.load()?;
        for step in &self.steps.0 {
            pattern = self.apply(step, pattern)?;
        }
        self.result.save_and_report(output, &pattern, &self.options.time_limit)
    }

    /// Applies one step. The time limit starts afresh for each step.
    fn apply(&self, step: &TransformStep, pattern: Pattern) -> Result<Pattern> {
        Ok(match step {
            TransformStep::Advance(generations) => {
                let last = pattern.generation() + generations;
                let (mut life, _supervisor) = Supervisor::start(pattern, &self.options, Some(last))?;
                life.advance(generations)?;
                life.to_pattern()
            }
            TransformStep::Rewind(generations) => {
                Universe::with_options(pattern, self.options.start()?)?.rewound(generations)?
            }
            TransformStep::Stream(gaps) => {
                let gaps = read_gaps(gaps).context("--stream")?;
                Universe::with_options(pattern, self.options.start()?)?.stream(&gaps)?
            }
            TransformStep::Orient(orientation) => {
                let rule = pattern.rule().unbounded();
                if !orientation.is_symmetry_of(rule) {
                    tell(format_args!(
                        "warning: {rule} lacks the symmetry {orientation}, so the result evolves differently"
                    ));
                }
                let options = self.options.time_limit.start()?;
                pattern.try_orient(*orientation, &options)?
            }
            TransformStep::Shift((dx, dy)) => {
                let bounds = pattern.bounds().unwrap_or_default();
                pattern.move_to(bounds.x + dx, bounds.y + dy).context("--shift")?
            }
            TransformStep::Crop(rect) => {
                let options = self.options.time_limit.start()?;
                pattern.try_crop(rect, &options)?
            }
        })
    }
}

/// Reads the value of `--stream`. As with INPUT, a file of that name takes precedence.
fn read_gaps(value: &Path) -> Result<Vec<u64>> {
    let text = value.to_string_lossy();
    if value == "-" {
        reader().read_gaps(io::stdin().lock()).context("standard input")
    } else if value.exists() {
        let file = File::open(value).map_err(Into::into);
        file.and_then(|file| reader().read_gaps(file)).with_context(|| printable(value))
    } else if text.trim_start_matches(['[', '(', ' ']).starts_with(|c: char| c.is_ascii_digit()) {
        Ok(reader().read_gaps(text.as_bytes())?)
    } else {
        bail!("{}: no such file, and not a list of gaps like 90,91,120", printable(value))
    }
}
