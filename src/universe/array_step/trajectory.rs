//! Trajectories: every generation of each board, or every nth.

use super::ArrayStep;
use super::packed::{bytes_with_packed_copy, pack, piece_length, unpack};
use super::plan::FrameSchedule;
use crate::array::{ArrayValue, check_stack, count_boards};
use crate::count::Count;
use crate::error::{Error, Result};
use crate::system::zeroed_vec;

impl ArrayStep {
    /// The boards in `cells` at generation 0, `every`, twice that and so on, up to the
    /// [`generations`](Self::generations).
    ///
    /// The boards lie one after another, as for [`apply_stack`](Self::apply_stack). The result has all the
    /// frames of the first board, then all those of the second, and so on.
    ///
    /// ```
    /// use lifeplane::ArrayStep;
    ///
    /// let blinker = [0u8, 0, 0, 1, 1, 1, 0, 0, 0];
    /// let frames = ArrayStep::new().generations(2).trajectory(&blinker, 3, 3, 1)?;
    /// assert_eq!(frames, [blinker, [0, 1, 0, 0, 1, 0, 0, 1, 0], blinker].concat());
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`apply_stack`](Self::apply_stack) and [`trajectory_frames`](Self::trajectory_frames).
    pub fn trajectory<T: ArrayValue>(
        &self,
        cells: &[T],
        width: usize,
        height: usize,
        every: impl Into<Count>,
    ) -> Result<Vec<T>> {
        let every = every.into();
        let frames_per_board = self.trajectory_frames(cells, width, height, &every)?;
        let mut frames = zeroed_vec(cells.len() * frames_per_board, "the array")?;
        self.trajectory_into(cells, width, height, every, &mut frames)?;
        Ok(frames)
    }

    /// The number of frames for each board in a [`trajectory`](Self::trajectory).
    ///
    /// # Errors
    /// If `every` is 0, `cells` ends in the middle of a board, or the trajectory does not fit in the memory
    /// limit.
    pub fn trajectory_frames<T: ArrayValue>(
        &self,
        cells: &[T],
        width: usize,
        height: usize,
        every: impl Into<Count>,
    ) -> Result<usize> {
        let every = every.into();
        if every == 0 {
            return Err(Error::invalid("every must be at least 1"));
        }
        let frames = Count(&self.generations.0 / every.0) + 1;
        let rows = count_boards(cells.len(), width, height)? * height;
        // An empty frame counts as a byte, so that the number of frames fits in a `usize` too.
        let frame_bytes = bytes_with_packed_copy::<T>(width as f64, rows as f64).max(1.0);
        let what = format!("a trajectory of {frames} frames");
        self.options.control.budget().require(frames.to_f64() * frame_bytes, &what)?;
        frames.try_into()
    }

    /// As [`trajectory`](Self::trajectory), into a buffer of the caller's. It must be as long as `cells`
    /// times the [`trajectory_frames`](Self::trajectory_frames).
    ///
    /// # Errors
    /// As [`trajectory`](Self::trajectory), or if the buffer has another length. A run that is stopped may
    /// have written to it.
    pub fn trajectory_into<T: ArrayValue>(
        &self,
        cells: &[T],
        width: usize,
        height: usize,
        every: impl Into<Count>,
        frames: &mut [T],
    ) -> Result<()> {
        let interval = every.into();
        let frames_per_board = self.trajectory_frames(cells, width, height, &interval)?;
        let needed = cells.len() * frames_per_board;
        if frames.len() != needed {
            return Err(Error::invalid(format!("the trajectory has {needed} cells, not {}", frames.len())));
        }
        let schedule =
            FrameSchedule { start: self.start_generation.clone(), interval, results: 1..frames_per_board };
        let Some(plan) = self.plan_stack(cells.len(), width, height, schedule)? else { return Ok(()) };
        let piece = piece_length::<T>(&plan);
        let Some(mut packed) = pack(&plan, cells.chunks(piece))? else {
            return check_stack(cells, width, height);
        };
        self.run(&plan, &mut packed)?;
        // Writing the frames takes longer than computing them, so it too can be stopped.
        let control = &self.options.control;
        unpack(&plan, &packed, frames.chunks_mut(piece), || control.is_cancelled());
        control.require_not_cancelled()
    }
}
