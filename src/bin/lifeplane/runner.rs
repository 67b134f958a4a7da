//! A run that is never lost: checkpoints on the way, and a spare copy if the result cannot be saved.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use lifeplane::format::{Format, OutputFile};
use lifeplane::{Count, Pattern, Universe};

use crate::output::{PatternOutput, label};
use crate::supervisor::{Stop, Supervisor};
use crate::tell;

/// If the result of a run this long cannot be saved, it is kept elsewhere.
const WORTH_RESCUING: Duration = Duration::from_secs(10);

/// A command that is repeated after a crash starts afresh, and would replace all that it had gained.
/// So a checkpoint that is ahead of generation `first` is copied to `.bak`, unless that is further still.
pub(crate) fn back_up_if_ahead(checkpoint: &Path, first: &Count) -> Result<()> {
    let load = |path: &Path| path.is_file().then(|| Pattern::load(path).ok()).flatten();
    let backup = checkpoint.with_added_extension("bak");
    let Some(old) = load(checkpoint).filter(|old| old.generation() > *first) else { return Ok(()) };
    if load(&backup).is_none_or(|kept| kept.generation() < old.generation()) {
        OutputFile::prepare(&backup)?.save(&old, Format::Macrocell)?;
        let (name, generation) = (label(checkpoint), old.generation());
        tell(format_args!(
            "{name} held generation {generation}, which is kept in {}; to resume, give it as INPUT",
            label(&backup)
        ));
    }
    Ok(())
}

/// A universe with its checkpoints.
pub(crate) struct Runner {
    pub(crate) life: Universe,
    pub(crate) supervisor: Supervisor,
    pub(crate) checkpoint: Option<OutputFile>,
    pub(crate) interval: Duration,
}

impl Runner {
    pub(crate) fn advance_to(&mut self, generation: &Count) -> Result<Option<Stop>> {
        while let Err(error) = self.life.advance_to(generation) {
            if let Some(stop) = self.supervisor.explain(error)? {
                return Ok(Some(stop));
            }
            // The disk may have room again by the next one, so a failure does not end the run.
            if let Err(error) = self.save_checkpoint() {
                self.supervisor.clear();
                tell(format_args!("warning: {error:#}"));
            }
            self.schedule_checkpoint();
        }
        Ok(None)
    }

    /// Shows `record` the universe now, after each `every` generations, and at `last`.
    pub(crate) fn sample_until(
        &mut self,
        last: &Count,
        every: &Count,
        mut record: impl FnMut(&Universe) -> Result<()>,
    ) -> Result<Option<Stop>> {
        record(&self.life)?;
        while self.life.generation() < *last {
            if let Some(stop) = self.advance_to(&(self.life.generation() + every).min(last.clone()))? {
                return Ok(Some(stop));
            }
            record(&self.life)?;
        }
        Ok(None)
    }

    pub(crate) fn schedule_checkpoint(&self) {
        if self.checkpoint.is_some() {
            self.supervisor.pause_after(self.interval);
        }
    }

    pub(crate) fn save_checkpoint(&self) -> Result<()> {
        self.checkpoint
            .as_ref()
            .map_or(Ok(()), |file| Ok(file.save(&self.life.to_pattern(), Format::Macrocell)?))
    }

    pub(crate) fn save_result(&self, output: &PatternOutput) -> Result<()> {
        let pattern = self.life.to_pattern();
        output.save(&pattern).inspect_err(|_| {
            let spare = std::env::temp_dir().join(format!("lifeplane-{}.mc", std::process::id()));
            let is_worth_it = self.checkpoint.is_none() && self.supervisor.elapsed() >= WORTH_RESCUING;
            if is_worth_it && spare.symlink_metadata().is_err() && pattern.save(&spare).is_ok() {
                tell(format_args!(
                    "the result could not be saved as asked, so it is kept in {}",
                    label(&spare)
                ));
            }
        })
    }
}
