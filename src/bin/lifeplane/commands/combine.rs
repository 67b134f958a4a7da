//! `lifeplane combine`: applies a set operation to the live cells of several patterns.

use anyhow::Result;
use clap::{Args, ValueEnum};
use lifeplane::{Operation, Pattern};

use crate::input::InputList;
use crate::output::BuildOptions;
use crate::supervisor::TimeLimit;
use crate::{Status, UsageError, tell};

/// Lay patterns over one another, each at its own position
///
/// The result has the first pattern's rule, generation and notes. Without -o it is printed.
#[derive(Args)]
#[command(after_help = "Examples:
  lifeplane transform block --shift 10,12 | lifeplane combine glider - -o scene.rle
  lifeplane combine before.rle after.rle --mode xor -o changes.rle")]
pub(crate) struct CombineCommand {
    #[command(flatten)]
    inputs: InputList,

    /// Which cells to keep
    #[arg(long, value_enum, default_value_t = CombineMode::Union)]
    mode: CombineMode,

    #[command(flatten)]
    result: BuildOptions,

    #[command(flatten)]
    time_limit: TimeLimit,
}

#[derive(Clone, Copy, ValueEnum)]
enum CombineMode {
    /// Cells that are alive in any pattern
    Union,
    /// Cells that are alive in every pattern
    Intersection,
    /// Cells that are alive in the first pattern and in no other
    Difference,
    /// Cells that are alive in an odd number of the patterns
    Xor,
}

impl CombineCommand {
    pub(crate) fn run(&self) -> Result<Status> {
        let inputs = self.inputs.list()?;
        let [first, others @ ..] = &inputs[..] else {
            return Err(UsageError("there is nothing to combine".into()).into());
        };
        let output = self.result.prepare()?;
        let operation = match self.mode {
            CombineMode::Union => Operation::Union,
            CombineMode::Intersection => Operation::Intersection,
            CombineMode::Difference => Operation::Difference,
            CombineMode::Xor => Operation::Xor,
        };
        let mut result = first.load()?;
        for input in others {
            let pattern = input.load_beside(&result)?;
            warn_of_mismatch(&input.label(), &pattern, &result);
            let options = self.time_limit.start()?;
            result = result.try_combine(operation, &pattern, &options)?;
        }
        self.result.save_and_report(output, &result, &self.time_limit)
    }
}

/// Warns if the cells of `pattern` will behave differently once they are part of `result`.
fn warn_of_mismatch(name: &str, pattern: &Pattern, result: &Pattern) {
    let own = pattern.rule();
    let kept = result.rule();
    if own != kept && own != kept.unbounded() {
        tell(format_args!("warning: {name} has the rule {own}, but the result has {kept}"));
    } else if !pattern.is_in_step_with(result) {
        // Under some rules with B0, the background differs between even and odd generations.
        tell(format_args!("warning: {name} is an odd number of generations off, which matters under {kept}"));
    }
}
