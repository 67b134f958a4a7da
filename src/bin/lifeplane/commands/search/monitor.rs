//! Follows a search through its events: announces finds, and draws the progress bar.

use std::ops::Range;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use lifeplane::search::{Census, Event};

use super::SearchCommand;
use crate::numbers::{abbreviated, with_commas};
use crate::output::printable;
use crate::supervisor::PROGRESS_BAR_DELAY;
use crate::tell;

pub(super) struct Monitor<'a> {
    options: &'a SearchCommand,
    bar: ProgressBar,
    started: Instant,
    /// How many soups a resumed census already had.
    soups_at_start: u64,
}

/// How many soups one run has counted, and in what time. Those of a resumed census are left out.
#[derive(Clone, Copy)]
pub(super) struct Throughput {
    soups: u64,
    pub(super) seconds: f64,
}

impl Throughput {
    pub(super) fn soups_per_second(self) -> f64 {
        if self.soups == 0 { 0.0 } else { self.soups as f64 / self.seconds }
    }

    /// The soups a second as text, with decimals only for a slow search.
    pub(super) fn rounded(self) -> String {
        let rate = self.soups_per_second();
        if rate < 10.0 { format!("{rate:.2}") } else { abbreviated(rate) }
    }
}

impl<'a> Monitor<'a> {
    pub(super) fn start(options: &'a SearchCommand, census: &Census, numbers: &Range<u64>) -> Self {
        let soups_at_start = census.soup_count();
        if let Some(path) = &options.checkpoint
            && soups_at_start > 0
            && !options.quiet
        {
            tell(format_args!("resuming {} after {} soups", printable(path), with_commas(soups_at_start)));
        }
        let remaining = census.missing(numbers.clone()).iter().map(|gap| gap.end - gap.start).sum();
        let template = match options.soups {
            Some(_) => "{bar:20} {percent:>3}%  {msg}  {eta} left",
            None => "{spinner} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar =
            if options.quiet { ProgressBar::hidden() } else { ProgressBar::new(remaining).with_style(style) };
        Self { options, bar, started: Instant::now(), soups_at_start }
    }

    pub(super) fn observe(&self, event: Event<'_>, census: &Census) {
        let Some(message) = event.message(census) else { return self.draw(census) };
        let line = match event {
            Event::Explosive | Event::Slow => {
                format!(
                    "warning: {message}; --max-generations and --max-population limit the work on one soup"
                )
            }
            Event::NotSaved(_) => format!("warning: {message}"),
            _ if self.options.quiet => return,
            _ => message,
        };
        self.bar.suspend(|| tell(line));
    }

    fn throughput(&self, census: &Census) -> Throughput {
        Throughput {
            soups: census.soup_count() - self.soups_at_start,
            seconds: self.started.elapsed().as_secs_f64(),
        }
    }

    fn draw(&self, census: &Census) {
        if self.started.elapsed() >= PROGRESS_BAR_DELAY {
            let throughput = self.throughput(census);
            let soups = with_commas(census.soup_count());
            self.bar.set_message(format!("{soups} soups  {} soups/s", throughput.rounded()));
            self.bar.set_position(throughput.soups);
        }
    }

    /// Clears the progress bar, and returns the throughput of the whole run.
    pub(super) fn finish(self, census: &Census) -> Throughput {
        self.bar.finish_and_clear();
        self.throughput(census)
    }
}
