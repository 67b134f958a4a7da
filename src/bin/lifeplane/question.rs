//! Asks a question of a running pattern under the user's limits, whether it is alone or one of many.

use std::time::{Duration, Instant};

use anyhow::Result;
use lifeplane::analysis::MemoryShares;
use lifeplane::{Pattern, Universe};

use crate::Status;
use crate::supervisor::{RunOptions, StopReason, Supervisor};

/// The limits under which one pattern runs.
pub(crate) enum Limits<'a> {
    /// It has every thread and a progress bar, and the user is told if it is stopped.
    Alone(&'a RunOptions),
    /// It has one thread of `--each`, and prints nothing.
    Shared { memory: &'a MemoryShares, time_limit: Option<Duration> },
}

/// How a question ended. It has either an `answer` or a reason for its `stop`.
pub(crate) struct Outcome<T> {
    pub(crate) life: Universe,
    pub(crate) answer: Option<T>,
    pub(crate) stop: Option<StopReason>,
}

impl<T> Outcome<T> {
    /// The exit status, given whether the answer `is_complete`.
    pub(crate) fn status(&self, is_complete: bool) -> Status {
        match self.stop {
            Some(stop) => stop.status(),
            None if is_complete => Status::Done,
            None => Status::Limit,
        }
    }
}

impl Limits<'_> {
    pub(crate) fn ask<T>(
        &self,
        pattern: Pattern,
        question: impl Fn(&mut Universe) -> lifeplane::Result<T>,
    ) -> Result<Outcome<T>> {
        match *self {
            Self::Alone(options) => {
                let (mut life, supervisor) = Supervisor::start(pattern, options, None)?;
                Ok(match question(&mut life) {
                    Ok(answer) => Outcome { life, answer: Some(answer), stop: None },
                    Err(error) => Outcome { life, answer: None, stop: supervisor.stop_reason(error)? },
                })
            }
            Self::Shared { memory, time_limit } => {
                let mut life = Universe::new(pattern.clone());
                let answer = memory.run(|options| {
                    let options = match time_limit.and_then(|limit| Instant::now().checked_add(limit)) {
                        Some(deadline) => options.clone().deadline(deadline),
                        None => options.clone(),
                    };
                    life = Universe::with_options(pattern.clone(), options)?;
                    question(&mut life)
                });
                Ok(match answer {
                    Ok(answer) => Outcome { life, answer: Some(answer), stop: None },
                    Err(error) => {
                        Outcome { life, answer: None, stop: Some(StopReason::of(&error).ok_or(error)?) }
                    }
                })
            }
        }
    }
}
