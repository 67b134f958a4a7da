use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::{ArgGroup, Args, ValueHint};
use lifeplane::format::{Format, OutputFile};
use lifeplane::render::{Plot, Theme};
use lifeplane::{Count, Pattern, Universe, limits};

use crate::input::Input;
use crate::output::{Destination, SaveOptions, ending, is_same_file, label};
use crate::report::{Report, ReportOptions};
use crate::runner::{Runner, back_up_if_ahead};
use crate::series_file::SeriesFile;
use crate::supervisor::{RunOptions, Stop, Supervisor};
use crate::{Status, Usage, tell, values};

/// Without `--every`, samples are a power of ten apart, and at most this many.
const MOST_DEFAULT_SAMPLES: u64 = 10_000;

/// Advance a pattern, and say what it has become
///
/// N is digits (with _ allowed), 1e12, 10^12 or 2^40.
#[derive(Args)]
#[command(group = ArgGroup::new("how_far").required(true), group = ArgGroup::new("samples").multiple(true))]
#[command(after_help = "Examples:
  lifeplane run acorn -g 1e12
  lifeplane run board.json -g 1 --edges dead -o - --format json
  lifeplane run r-pentomino -g 1200 --series population.csv --plot population.svg
  lifeplane run breeder.rle -g 2^60 --checkpoint state.mc --checkpoint-every 5m
  lifeplane run state.mc --to 2^60")]
pub(crate) struct Run {
    #[command(flatten)]
    input: Input,

    /// Advance by N generations
    #[arg(short, long, value_name = "N", group = "how_far", value_parser = values::generations)]
    generations: Option<Count>,

    /// Advance to generation N, as when resuming from a checkpoint
    #[arg(long, value_name = "N", group = "how_far", value_parser = values::generations)]
    to: Option<Count>,

    #[command(flatten)]
    save: SaveOptions,

    #[command(flatten)]
    report: ReportOptions,

    /// Save the state as a macrocell file: at each interval, at the end, and when the run is stopped
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    checkpoint: Option<PathBuf>,

    /// The interval between checkpoints, such as 0.2s, 5m or 1h
    #[arg(long, value_name = "TIME", default_value = "5m", requires = "checkpoint", value_parser = values::duration)]
    checkpoint_every: Duration,

    /// Write the population and bounds over time as CSV
    #[arg(long, value_name = "FILE", group = "samples", value_hint = ValueHint::FilePath)]
    series: Option<PathBuf>,

    /// Plot the population over time as .svg or .png
    #[arg(long, value_name = "FILE", group = "samples", value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,

    /// Generations between samples [default: 1, or a power of ten that gives at most 10000]
    #[arg(long, value_name = "N", requires = "samples", value_parser = values::interval)]
    every: Option<Count>,

    /// The look of the plot
    #[arg(long, default_value = "light", requires = "plot", value_parser = values::theme())]
    theme: Theme,

    #[command(flatten)]
    options: RunOptions,
}

impl Run {
    pub(crate) fn run(&self) -> Result<Status> {
        self.check_paths()?;
        let output = self.save.prepare()?;
        let checkpoint = self.checkpoint.as_ref().map(OutputFile::prepare).transpose()?;
        let plot_file = self.plot.as_deref().map(Destination::prepare).transpose()?;
        let pattern = self.input.load()?;
        let (first, last) = (pattern.generation(), self.last_generation(&pattern)?);
        let mut plot =
            Plot::new().theme(self.theme).title(&pattern.name().map_or(self.input.label(), str::to_owned));
        let (life, supervisor) = Supervisor::start(pattern, &self.options, Some(last.clone()))?;
        let resumed_at = self.to.is_some().then_some(&first);
        let mut series = self.series.as_ref().map(|path| SeriesFile::open(path, resumed_at)).transpose()?;

        if let Some(file) = checkpoint.as_ref().filter(|file| !self.input.is(file.path())) {
            back_up_if_ahead(file.path(), &first)?;
        }
        let mut runner = Runner { life, supervisor, checkpoint, interval: self.checkpoint_every };
        runner.schedule_checkpoint();
        let ending_of_run = if series.is_some() || plot_file.is_some() {
            runner.sample_until(&last, &self.sample_interval(&first, &last), |life| {
                let sample = life.sample();
                plot.add(&sample);
                series.as_mut().map_or(Ok(()), |series| series.add(&sample))
            })
        } else {
            runner.advance_to(&last)
        };
        runner.supervisor.clear();
        // The checkpoint comes first: whatever fails after it, the run is not lost.
        let checkpointed = runner.save_checkpoint();
        let stop = ending_of_run?;
        let saved =
            output.as_ref().filter(|_| stop.is_none()).map_or(Ok(()), |output| runner.save_result(output));
        checkpointed.and(saved).and(series.as_mut().map_or(Ok(()), SeriesFile::flush))?;
        if let Some(file) = plot_file.filter(|_| stop != Some(Stop::Signal)) {
            let is_png = self.plot.as_deref().map(ending).as_deref() == Some("png");
            file.write(|out| if is_png { plot.write_png(out) } else { plot.write_svg(out) })?;
        }
        let prints_series = self.series.as_deref() == Some(Path::new("-"));
        self.summarise(
            &runner.life,
            stop,
            prints_series || output.is_some_and(|output| output.destination.is_stdout()),
        )?;
        Ok(stop.map_or(Status::Done, Stop::status))
    }

    /// Refuses names that do not suit their files, or that would make one file overwrite another.
    fn check_paths(&self) -> Result<(), Usage> {
        let refuse = |path: &Path, why: &str| Err(Usage(format!("{}: {why}", label(path))));
        let is_mc = |path: &Path| Format::from_path(path).is_none_or(|format| format == Format::Macrocell);
        // A result in the checkpoint's own format may share its file.
        let saves_mc = |path: &&Path| self.save.format.or(Format::from_path(path)) == Some(Format::Macrocell);
        let [output, checkpoint, series, plot] =
            [&self.save.output, &self.checkpoint, &self.series, &self.plot].map(Option::as_deref);
        let output = output.filter(|path| !(saves_mc(path) && checkpoint == Some(path)));
        let paths: Vec<&Path> = [output, checkpoint, series, plot]
            .into_iter()
            .flatten()
            .filter(|path| *path != "/dev/null")
            .collect();
        let repeated =
            (0..paths.len()).find(|&i| paths[..i].iter().any(|earlier| is_same_file(earlier, paths[i])));
        match (repeated, checkpoint, series, plot) {
            (Some(i), ..) => refuse(paths[i], "two outputs cannot share a file"),
            (_, Some(path), ..) if !is_mc(path) || path == "-" => {
                refuse(path, "a checkpoint is a macrocell file, so name it .mc or .mc.gz")
            }
            (.., Some(path), _) if self.input.is(path) => {
                refuse(path, "the series would overwrite the input")
            }
            (.., Some(path), _) if ending(path) == "gz" => {
                refuse(path, "a series is written as the run goes, so it is not compressed")
            }
            (.., Some(path)) if !["svg", "png"].contains(&ending(path).as_str()) => {
                refuse(path, "a plot must end in .svg or .png")
            }
            _ => Ok(()),
        }
    }

    fn last_generation(&self, pattern: &Pattern) -> Result<Count> {
        let first = pattern.generation();
        match &self.to {
            Some(last) if *last < first => {
                Err(anyhow!("{}: it is at generation {first}, already past {last}", self.input.label()))
            }
            Some(last) => Ok(last.clone()),
            None => {
                let (last, bits) =
                    (first + self.generations.clone().unwrap_or_default(), limits::GENERATION_BITS);
                ensure!(
                    last <= Count::power_of_two(bits),
                    "{}: the generation is limited to 2^{bits}",
                    self.input.label()
                );
                Ok(last)
            }
        }
    }

    fn sample_interval(&self, first: &Count, last: &Count) -> Count {
        let powers_of_ten = std::iter::successors(Some(Count::from(1)), |every| Some(every * 10));
        let mut intervals = self
            .every
            .clone()
            .into_iter()
            .chain(powers_of_ten.filter(|every| every * MOST_DEFAULT_SAMPLES + first >= *last));
        intervals.next().unwrap_or(1.into())
    }

    fn summarise(&self, life: &Universe, stop: Option<Stop>, stdout_is_taken: bool) -> Result<()> {
        let sample = life.sample();
        let mut report = Report::of_board(sample.generation, &sample.population, life.rule(), sample.bounds);
        if std::io::stdout().is_terminal() && sample.population < 10_000 {
            report.picture(&life.to_pattern());
        }
        if let Some(stop) = stop {
            report.text("stopped", Some(stop.name()));
            match &self.checkpoint {
                Some(path) => {
                    tell(format_args!("the state is saved in {}; resume from it with --to", label(path)))
                }
                None => tell("the state is not saved; --checkpoint keeps it when a run is stopped"),
            }
        }
        report.print(self.report, stdout_is_taken)
    }
}
