//! `lifeplane run`: advances a pattern, with optional checkpoints, a series and a plot.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args, ValueHint};
use lifeplane::format::Format;
use lifeplane::{Count, Pattern, Rect, Universe, limits};

use crate::backup::keep_old_checkpoint;
use crate::input::Input;
use crate::numbers::{json_integer, json_rect, with_commas};
use crate::output::{Destination, SaveOptions, is_same_file, name_suits_format, printable};
use crate::report::{CommandReport, ReportOptions};
use crate::runner::Runner;
use crate::sampling::SampleOptions;
use crate::supervisor::{RunOptions, StopReason, Supervisor};
use crate::{Status, UsageError, is_broken_pipe, tell, values};

/// The summary tries to draw the board only below this population. That spares a large board the copy that a
/// picture needs, and loses nothing, as the largest picture has only 5,120 dots.
const MAX_PICTURED_POPULATION: u64 = 10_000;

/// Advance a pattern, and say what it has become
///
/// N may be written as 1000, 1_000, 1e12, 10^12 or 2^40.
#[derive(Args)]
#[command(group = ArgGroup::new("how_far").required(true))]
#[command(after_help = "Examples:
  lifeplane run acorn -g 1e12
  lifeplane run board.json -g 1 --edges dead -o - --format json
  lifeplane run board.json -g 50 --region 0,0,10,10 -o later.json
  lifeplane run r-pentomino -g 1200 --series population.csv --plot population.svg
  lifeplane run breeder.rle -g 2^60 --checkpoint state.mc --checkpoint-every 5m
  lifeplane run state.mc --to 2^60")]
pub(crate) struct RunCommand {
    #[command(flatten)]
    input: Input,

    /// Advance by N generations
    #[arg(short, long, value_name = "N", group = "how_far", allow_negative_numbers = true)]
    #[arg(value_parser = values::forward_generations)]
    generations: Option<Count>,

    /// Advance to generation N, as when resuming from a checkpoint
    #[arg(long, value_name = "N", group = "how_far", value_parser = values::generations)]
    to: Option<Count>,

    #[command(flatten)]
    save: SaveOptions,

    /// Save only this rectangle of the board, including its dead cells. The whole board is still run
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = values::region)]
    region: Option<Rect>,

    #[command(flatten)]
    report: ReportOptions,

    /// Save the state as a macrocell file: at each interval, at the end, and when the run is stopped
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    checkpoint: Option<PathBuf>,

    /// The interval between checkpoints, such as 0.2s, 5m or 1h
    #[arg(long, value_name = "TIME", default_value = "5m", requires = "checkpoint", value_parser = values::duration)]
    checkpoint_every: Duration,

    #[command(flatten)]
    samples: SampleOptions,

    #[command(flatten)]
    options: RunOptions,
}

impl RunCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        self.check_paths()?;
        let plot_file = self.samples.prepare_plot()?;
        let output = self.save.prepare()?;
        let checkpoint =
            self.checkpoint.as_deref().map(|path| Destination::prepare(path)?.locked()).transpose()?;
        let pattern = self.input.load()?;
        let first = pattern.generation();
        let last = self.last_generation(&pattern)?;
        let title = pattern.name().map_or(self.input.label(), str::to_owned);
        // A run that resumes from its own checkpoint loses nothing by replacing it.
        if let Some(Destination::File(file)) = &checkpoint
            && !self.input.is_file_at(file.path())
        {
            keep_old_checkpoint(file.path(), &pattern)?;
        }
        let result_file = output.as_ref().map(|output| &output.destination);
        let other_outputs = [result_file, checkpoint.as_ref(), plot_file.as_ref()];
        let series_is_only_output = other_outputs.iter().all(Option::is_none);
        let stdout_is_taken =
            self.samples.takes_stdout() || other_outputs.into_iter().flatten().any(Destination::is_stdout);

        let (life, supervisor) = Supervisor::start(pattern, &self.options, Some(last.clone()))?;
        let sampler = self.samples.start(&title, &first, &last, self.to.is_some())?;
        let checkpoint_interval = self.checkpoint_every;
        let mut runner = Runner {
            life,
            supervisor,
            sampler,
            checkpoint,
            checkpoint_interval,
            checkpointed_at: Instant::now(),
        };
        let ending = runner.run_to(&last, series_is_only_output);
        runner.supervisor.clear_progress_bar();

        // Every output is tried even if another fails. The checkpoint comes first, so that the run is not
        // lost.
        let mut outcomes = vec![runner.save_checkpoint(), runner.sampler.finish_series()];
        let stop = match ending {
            Ok(stop) => stop,
            Err(error) => {
                outcomes.insert(0, Err(error));
                return first_failure(outcomes).map(|()| Status::Failed);
            }
        };
        // A failed series ends the run short of `last` without giving a reason to stop.
        let is_complete = stop.is_none() && runner.life.generation() == last;
        if is_complete && let Some(output) = output {
            let board = runner.life.to_pattern();
            let result = self.region.as_ref().map_or(board.clone(), |region| board.window(region));
            outcomes.push(runner.save_result(&result, &output));
        }
        if stop != Some(StopReason::Signal)
            && let Some(file) = plot_file
        {
            outcomes.push(runner.sampler.write_plot(&file));
        }
        let summary =
            first_failure(outcomes).and_then(|()| self.summarise(&runner.life, stop, stdout_is_taken));
        match (summary, stop) {
            (Ok(()), None) => Ok(Status::Done),
            (Ok(()), Some(stop)) => Ok(stop.status()),
            (Err(error), Some(stop)) if is_broken_pipe(&error) => Ok(stop.status()),
            (Err(error), _) => Err(error),
        }
    }

    /// Refuses names that do not suit their files, or that would make one file overwrite another.
    fn check_paths(&self) -> Result<(), UsageError> {
        let refuse = |path: &Path, why: &str| Err(UsageError(format!("{}: {why}", printable(path))));
        let output = self.save.output.as_deref();
        let checkpoint = self.checkpoint.as_deref();
        let series = self.samples.series.as_deref();
        let plot = self.samples.plot.as_deref();

        // The result may share the checkpoint's file if it is the same thing: the whole board as macrocell.
        let is_the_checkpoint = |path: &Path| {
            let format = self.save.format.or(Format::from_path(path));
            checkpoint == Some(path) && format == Some(Format::Macrocell) && self.region.is_none()
        };
        let output = output.filter(|path| !is_the_checkpoint(path));
        let paths: Vec<&Path> = [output, checkpoint, series, plot]
            .into_iter()
            .flatten()
            .filter(|path| *path != "/dev/null")
            .collect();
        for (i, path) in paths.iter().enumerate() {
            if paths[..i].iter().any(|earlier| is_same_file(earlier, path)) {
                return refuse(path, "two outputs cannot share a file");
            }
        }
        if let Some(path) = checkpoint
            && (!name_suits_format(path, Format::Macrocell) || path == "-")
        {
            return refuse(path, "a checkpoint is a macrocell file, so name it .mc or .mc.gz");
        }
        if let Some(path) = series
            && self.input.is_file_at(path)
        {
            return refuse(path, "the series would overwrite the input");
        }
        Ok(())
    }

    /// The generation to end at, from `--to` or `--generations`.
    fn last_generation(&self, pattern: &Pattern) -> Result<Count> {
        let first = pattern.generation();
        if let Some(last) = &self.to {
            ensure!(
                *last >= first,
                "{}: it is at generation {first}, already past {last}",
                self.input.label()
            );
            return Ok(last.clone());
        }
        let last = first + self.generations.clone().unwrap_or_default();
        let bits = limits::GENERATION_BITS;
        ensure!(
            last <= Count::power_of_two(bits),
            "{}: the generation is limited to 2^{bits}",
            self.input.label()
        );
        Ok(last)
    }

    /// Prints the state that the run reached. If it was stopped, this also says whether that state is saved.
    fn summarise(&self, life: &Universe, stop: Option<StopReason>, stdout_is_taken: bool) -> Result<()> {
        let sample = life.sample();
        let mut report =
            CommandReport::of_board(sample.generation, &sample.population, life.rule(), sample.bounds);
        if std::io::stdout().is_terminal() && sample.population < MAX_PICTURED_POPULATION {
            report.picture(&life.to_pattern());
        }
        if let Some(region) = &self.region {
            let population = life.to_pattern().crop(region).population();
            let mut json = json_rect(region);
            json["population"] = json_integer(&population);
            report
                .key("region", json)
                .line("region", format_args!("{} live cells in {region}", with_commas(population)));
        }
        if let Some(stop) = stop {
            report.text("stopped", Some(stop.name()));
            match &self.checkpoint {
                Some(path) => {
                    tell(format_args!("the state is saved in {}; resume from it with --to", printable(path)))
                }
                None => tell("the state is not saved; --checkpoint keeps it when a run is stopped"),
            }
        }
        report.print(self.report, stdout_is_taken)
    }
}

/// Returns the first failure, and prints any others. A broken pipe is returned only if nothing else failed.
fn first_failure(outcomes: Vec<Result<()>>) -> Result<()> {
    let (broken_pipes, failures): (Vec<_>, Vec<_>) =
        outcomes.into_iter().filter_map(Result::err).partition(is_broken_pipe);
    for failure in failures.iter().skip(1) {
        tell(format_args!("{failure:#}"));
    }
    failures.into_iter().chain(broken_pipes).next().map_or(Ok(()), Err)
}
