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
        let seed = |soup| census.soups().seed(soup);
        let message = match event {
            Event::Progress => return self.draw(census),
            Event::NotSaved(reason) => format!("warning: no checkpoint was saved: {reason}"),
            Event::Explosive => format!(
                "warning: {} looks explosive: many of its soups never settle, so the search will be slow",
                census.soups().rule()
            ),
            _ if self.options.quiet => return,
            Event::Rare { apgcode, soup } => match census.get(apgcode).and_then(|entry| entry.name) {
                Some(name) => format!("found {apgcode} ({name}) in {}", seed(soup)),
                None => format!("found {apgcode} in {}", seed(soup)),
            },
            Event::LongLived(record) => {
                format!(
                    "longest life so far: {} generations, in {}",
                    with_commas(record.lifespan),
                    seed(record.soup)
                )
            }
            Event::Unfinished { soup } => {
                format!("unfinished: {} passed the bound on work", seed(soup))
            }
            _ => return,
        };
        self.bar.suspend(|| tell(message));
    }

    fn draw(&self, census: &Census) {
        let elapsed = self.started.elapsed();
        if elapsed >= PROGRESS_BAR_DELAY {
            let gained = census.soup_count() - self.soups_at_start;
            let soups = with_commas(census.soup_count());
            let rate = abbreviated(gained as f64 / elapsed.as_secs_f64());
            self.bar.set_message(format!("{soups} soups  {rate} soups/s"));
            self.bar.set_position(gained);
        }
    }

    pub(super) fn finish(self) {
        self.bar.finish_and_clear();
    }
}
