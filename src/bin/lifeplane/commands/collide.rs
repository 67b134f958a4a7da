//! `lifeplane collide`: prints each distinct way in which a ship hits a target.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};
use lifeplane::Universe;

use crate::input::Input;
use crate::output::Destination;
use crate::supervisor::TimeLimit;
use crate::{Status, UsageError};

/// Print each distinct way in which a ship hits a target, as one RLE text a line
///
/// The target may be a still life, an oscillator, a constellation or another ship. The ship comes in every
/// orientation that the rule allows. Collisions that differ only in place, time or symmetry are printed once.
#[derive(Args)]
#[command(mut_arg("input", |target| target.value_name("TARGET")))]
#[command(after_help = "Examples:
  lifeplane collide glider block
  lifeplane collide glider glider | lifeplane settle --each -")]
pub(crate) struct CollideCommand {
    /// The spaceship, in any form that TARGET takes
    #[arg(value_hint = ValueHint::FilePath)]
    ship: PathBuf,

    #[command(flatten)]
    target: Input,

    #[command(flatten)]
    time_limit: TimeLimit,
}

impl CollideCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        if self.ship.as_os_str() == "-" && self.target.is_stdin() {
            return Err(UsageError::stdin_twice().into());
        }
        let ship = self.target.with_same_options(&self.ship).load()?;
        let target = self.target.load_beside(&ship)?;
        let collisions = Universe::with_options(ship, self.time_limit.start()?)?.collisions(&target)?;
        Destination::prepare("-".as_ref())?.write(|out| {
            collisions.iter().try_for_each(|collision| Ok(writeln!(out, "{}", collision.to_rle_line()?)?))
        })?;
        Ok(Status::Done)
    }
}
