//! Advances the universe for `run`, with its checkpoints and samples.
//!
//! A long run should not be lost to a failed write. A checkpoint that fails is tried again at the next
//! interval, and a result that cannot be saved goes to the temporary folder instead.

use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;
use lifeplane::format::Format;
use lifeplane::{Count, Pattern, Universe};

use crate::output::{Destination, PatternOutput, is_unused, printable};
use crate::sampling::Sampler;
use crate::supervisor::{StopReason, Supervisor};
use crate::tell;

/// If a run took at least this long and its result cannot be saved, the result is kept in the temporary
/// folder. It is a judgement: a shorter run is easier to repeat than to clean up after.
const MIN_TIME_TO_RESCUE: Duration = Duration::from_secs(10);

/// A universe with its checkpoints and samples.
pub(crate) struct Runner {
    pub(crate) life: Universe,
    pub(crate) supervisor: Supervisor,
    pub(crate) sampler: Sampler,
    pub(crate) checkpoint: Option<Destination>,
    pub(crate) checkpoint_interval: Duration,
    pub(crate) checkpointed_at: Instant,
}

impl Runner {
    /// Advances to generation `last`, and returns the reason if a signal or a limit stopped the run first.
    ///
    /// A series that cannot be written also ends the run early, and [`Sampler::finish_series`] then gives the
    /// error. A series whose reader has gone away ends the run only if `series_is_only_output`.
    pub(crate) fn run_to(&mut self, last: &Count, series_is_only_output: bool) -> Result<Option<StopReason>> {
        while let Some(generation) = self.sampler.next_generation() {
            if let Some(stop) = self.advance_to(&generation)? {
                return Ok(Some(stop));
            }
            self.sampler.record(&self.life);
            match self.sampler.series_failure() {
                // After a signal or the time limit, the next advance gives the reason.
                None | Some(io::ErrorKind::TimedOut) => {}
                Some(io::ErrorKind::BrokenPipe) if !series_is_only_output => {}
                Some(_) => return Ok(None),
            }
        }
        self.advance_to(last)
    }

    /// Advances to `generation`, saving a checkpoint whenever one is due.
    fn advance_to(&mut self, generation: &Count) -> Result<Option<StopReason>> {
        let remaining = generation.checked_sub(self.life.generation()).unwrap_or_default();
        let outcome = self.life.advance_with(remaining, |life| {
            if let Some(file) = &self.checkpoint
                && self.checkpointed_at.elapsed() >= self.checkpoint_interval
            {
                if let Err(error) = write_checkpoint(life, &mut self.sampler, file) {
                    self.supervisor.clear_progress_bar();
                    tell(format_args!("warning: {error:#}"));
                }
                self.checkpointed_at = Instant::now();
            }
        });
        outcome.map_or_else(|error| self.supervisor.stop_reason(error), |()| Ok(None))
    }

    pub(crate) fn save_checkpoint(&mut self) -> Result<()> {
        self.checkpoint.as_ref().map_or(Ok(()), |file| write_checkpoint(&self.life, &mut self.sampler, file))
    }

    /// Saves `result`, which is the board or a region of it. If that fails after a long run that has no
    /// checkpoint, the result is rescued to the temporary folder.
    pub(crate) fn save_result(&self, result: &Pattern, output: &PatternOutput) -> Result<()> {
        let saved = output.save(result);
        if saved.is_err() && self.checkpoint.is_none() && self.supervisor.elapsed() >= MIN_TIME_TO_RESCUE {
            rescue(result);
        }
        saved
    }
}

fn write_checkpoint(life: &Universe, sampler: &mut Sampler, file: &Destination) -> Result<()> {
    sampler.sync_series();
    file.write_despite_signals(|out| life.to_pattern().write(out, Format::Macrocell))
}

/// Tries to save `result` under a new name in the temporary folder, and tells the user where.
fn rescue(result: &Pattern) {
    let path = std::env::temp_dir().join(format!("lifeplane-{}.mc", std::process::id()));
    if is_unused(&path) && result.save(&path).is_ok() {
        tell(format_args!("the result could not be saved as asked, so it is kept in {}", printable(&path)));
    }
}
