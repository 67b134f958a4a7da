//! The caller's own NumPy arrays, lent to the library.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use lifeplane::{ArrayStep, Edges, ErrorKind, Options, Rule};
use numpy::{
    BorrowError, Element, IntoPyArray, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray,
    PyUntypedArrayMethods, dtype,
};
use pyo3::exceptions::PyBufferError;
use pyo3::intern;
use pyo3::prelude::*;

use crate::convert::{Exception, Int, Result, invalid, with_limits};
use crate::supervise::{POLL_INTERVAL, Supervisor};

// Work is counted in cell updates. The numbers below are estimates.

/// This much takes microseconds, which is too short to release the GIL for.
const INSTANT_WORK: f64 = (1 << 18) as f64;
/// This much usually takes milliseconds, which is too short to need a thread that Ctrl-C can stop.
const BRIEF_WORK: f64 = (1 << 27) as f64;
/// A generation has a fixed cost, so a smaller array is counted as this many cells.
const LEAST_COUNTED_CELLS: usize = 1 << 10;
/// The fixed cost of starting a board on the infinite plane.
const WORK_PER_UNIVERSE: f64 = (1 << 20) as f64;

/// Evaluates `$body` with `$cell` as the type of the array's cells, or `$otherwise` if it is no native
/// number.
macro_rules! with_cell_type {
    ($array:expr, $cell:ident => $body:expr, $otherwise:expr) => {
        with_cell_type!($array, $cell, $body, $otherwise;
            b'u' 1 u8, b'u' 2 u16, b'u' 4 u32, b'u' 8 u64,
            b'i' 1 i8, b'i' 2 i16, b'i' 4 i32, b'i' 8 i64,
            b'f' 4 f32, b'f' 8 f64)
    };
    ($array:expr, $cell:ident, $body:expr, $otherwise:expr; $($kind:literal $size:literal $type:ty),+) => {{
        let dtype = $array.dtype();
        match (dtype.kind(), dtype.itemsize()) {
            $(($kind, $size) => {
                type $cell = $type;
                $body
            })+
            _ => $otherwise,
        }
    }};
}

/// A rule, edges, a number of generations and limits, ready for any array.
#[pyclass(frozen, module = "lifeplane._native")]
pub(crate) struct Stepper {
    step: ArrayStep,
    options: Options,
    generations: f64,
    is_unbounded: bool,
    /// Whether the rule's background blinks, so that an array's generation matters.
    #[pyo3(get)]
    alternates: bool,
}

#[pymethods]
impl Stepper {
    #[new]
    fn new(
        generations: Int,
        start_generation: Int,
        rule: Option<&str>,
        edges: Option<&str>,
        threads: Int,
        memory: Option<Int>,
    ) -> Result<Self> {
        let generations = generations.count("generations")?;
        let rule: Rule = rule.map(str::parse).transpose()?.unwrap_or_default();
        let edges: Option<Edges> = edges.map(str::parse).transpose()?;
        let options = with_limits(Options::new(), threads, memory)?;
        let mut step = ArrayStep::new()
            .rule(rule)
            .start_generation(start_generation.count("a generation")?)
            .generations(&generations)
            .options(options.clone());
        if let Some(edges) = edges {
            step = step.edges(edges);
        }
        Ok(Self {
            step,
            options,
            generations: generations.to_f64(),
            is_unbounded: edges == Some(Edges::Grow),
            alternates: rule.alternates(),
        })
    }

    /// Steps a contiguous array without releasing the GIL, if that takes no time and nothing is amiss.
    /// Otherwise it returns false, having changed nothing.
    fn try_step(&self, boards: &Bound<'_, PyUntypedArray>) -> bool {
        let &[.., height, width] = boards.shape() else { return false };
        if !boards.is_c_contiguous() || self.work(boards) > INSTANT_WORK {
            return false;
        }
        if boards.dtype().kind() == b'b' {
            // NumPy lets a bool hold any byte, which Rust does not.
            let py = boards.py();
            let bytes = boards.call_method1(intern!(py, "view"), (dtype::<u8>(py),));
            return bytes.is_ok_and(|bytes| bytes.cast().is_ok_and(|bytes| self.try_step(bytes)));
        }
        with_cell_type!(boards, Cell => {
            let Ok(boards) = typed::<Cell>(boards) else { return false };
            let Ok(mut boards) = boards.try_readwrite() else { return false };
            boards.as_slice_mut().is_ok_and(|cells| self.step.apply_stack(cells, width, height).is_ok())
        }, false)
    }

    /// Steps a contiguous array, or one board whose rows are contiguous and do not overlap. Returns whether
    /// live cells lie outside it.
    ///
    /// Raises `BufferError` if another call has borrowed an array that may overlap this one.
    fn step(&self, boards: &Bound<'_, PyUntypedArray>, report: Option<Py<PyAny>>) -> Result<bool> {
        let (width, height) = board_size(boards)?;
        if boards.is_empty() {
            return Ok(false);
        }
        let py = boards.py();
        let work = self.work(boards);
        let ((), has_lost_cells) = with_cell_type!(boards, Cell => {
            let mut array = typed::<Cell>(boards)?.try_readwrite()?;
            let mut view = array.as_array_mut();
            if let Some(cells) = view.as_slice_mut() {
                self.run(py, work, report, |step| step.apply_stack(cells, width, height))
            } else {
                let rows: Option<Vec<_>> = view.rows_mut().into_iter().map(|row| row.into_slice()).collect();
                let mut rows = rows.filter(|rows| rows.len() == height).ok_or_else(|| unsuitable(boards))?;
                self.run(py, work, report, |step| step.apply(&mut rows))
            }
        }, Err(unsuitable(boards)))?;
        Ok(has_lost_cells)
    }

    /// The frames for each of the contiguous `boards` in their trajectory, if that fits in memory.
    fn count_frames(&self, boards: &Bound<'_, PyUntypedArray>, every: Int) -> Result<usize> {
        let (width, height) = board_size(boards)?;
        let every = every.count("every")?;
        with_cell_type!(boards, Cell => {
            let cells = typed::<Cell>(boards)?.try_readonly()?;
            Ok(self.step.trajectory_frames(cells.as_slice().map_err(PyErr::from)?, width, height, every)?)
        }, Err(unsuitable(boards)))
    }

    /// Fills `frames`, which has the type of `boards`. Returns whether live cells lie outside them.
    fn trajectory(
        &self,
        boards: &Bound<'_, PyUntypedArray>,
        every: Int,
        frames: &Bound<'_, PyUntypedArray>,
        report: Option<Py<PyAny>>,
    ) -> Result<bool> {
        let (width, height) = board_size(boards)?;
        let every = every.count("every")?;
        let py = boards.py();
        let work = self.work(boards);
        let ((), has_lost_cells) = with_cell_type!(boards, Cell => {
            let cells = typed::<Cell>(boards)?.try_readonly()?;
            let cells = cells.as_slice().map_err(PyErr::from)?;
            let mut frames = typed::<Cell>(frames)?.try_readwrite()?;
            let frames = frames.as_slice_mut().map_err(PyErr::from)?;
            self.run(py, work, report, |step| step.trajectory_into(cells, width, height, &every, frames))
        }, Err(unsuitable(boards)))?;
        Ok(has_lost_cells)
    }

    /// The grown array's cells, row after row and in the type of `board`, and its left, top, width and
    /// height.
    fn grow<'py>(
        &self,
        board: &Bound<'py, PyUntypedArray>,
        report: Option<Py<PyAny>>,
    ) -> Result<(Bound<'py, PyAny>, i64, i64, usize, usize)> {
        let (width, height) = board_size(board)?;
        let work = self.work_on_plane(width, height);
        with_cell_type!(board, Cell => {
            let cells = typed::<Cell>(board)?.try_readonly()?;
            let cells = cells.as_slice().map_err(PyErr::from)?;
            let rows: Vec<_> = (0..height).map(|y| &cells[y * width..][..width]).collect();
            let (grown, _) = self.run(board.py(), work, report, |step| step.apply_growing(&rows))?;
            let cells = grown.cells.into_pyarray(board.py()).into_any();
            // Without rows, the library cannot see the width.
            Ok((cells, grown.left, grown.top, grown.width.max(width), grown.height))
        }, Err(unsuitable(board)))
    }
}

impl Stepper {
    /// An estimate of the most cell updates that `boards` can take.
    fn work(&self, boards: &Bound<'_, PyUntypedArray>) -> f64 {
        match boards.shape() {
            [stack @ .., height, width] if self.is_unbounded => {
                stack.iter().product::<usize>() as f64 * self.work_on_plane(*width, *height)
            }
            _ => boards.len().max(LEAST_COUNTED_CELLS) as f64 * self.generations.max(1.0),
        }
    }

    /// As [`Self::work`], for one board whose cells may spread by one a generation on every side.
    fn work_on_plane(&self, width: usize, height: usize) -> f64 {
        let spread = 2.0 * self.generations;
        WORK_PER_UNIVERSE + (width as f64 + spread) * (height as f64 + spread) * self.generations
    }

    /// Does `job` without the GIL, and where Ctrl-C can stop it unless the `work` is brief. Returns its
    /// result, and whether it left live cells outside the array.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: f64,
        report: Option<Py<PyAny>>,
        mut job: impl FnMut(&ArrayStep) -> lifeplane::Result<T> + Send,
    ) -> Result<(T, bool)> {
        let has_lost_cells = Arc::new(AtomicBool::new(false));
        let noted = has_lost_cells.clone();
        let step = self.step.clone().on_cells_outside(move |_| noted.store(true, Ordering::Relaxed));
        let result = 'run: {
            if work <= BRIEF_WORK {
                // The estimate ignores slow rules and edges. If it is wrong, the job starts again below.
                let hurried =
                    step.clone().options(self.options.clone().deadline(Instant::now() + POLL_INTERVAL));
                match py.detach(|| job(&hurried)) {
                    Err(error) if error.kind() == ErrorKind::Cancelled => py.check_signals()?,
                    outcome => break 'run outcome?,
                }
            }
            let supervisor = Supervisor::default();
            let observer = supervisor.clone();
            let step = step
                .options(self.options.clone().cancel_token(supervisor.cancel.clone()))
                .on_progress(move |generations| observer.reach(generations));
            supervisor.run(py, report, || job(&step))?
        };
        Ok((result, has_lost_cells.load(Ordering::Relaxed)))
    }
}

/// The width and height of each board.
fn board_size(boards: &Bound<'_, PyUntypedArray>) -> Result<(usize, usize)> {
    match boards.shape() {
        &[.., height, width] => Ok((width, height)),
        _ => Err(unsuitable(boards)),
    }
}

fn typed<'a, 'py, T: Element>(
    array: &'a Bound<'py, PyUntypedArray>,
) -> Result<&'a Bound<'py, PyArrayDyn<T>>> {
    array.cast().map_err(|_| unsuitable(array))
}

fn unsuitable(boards: &Bound<'_, PyUntypedArray>) -> Exception {
    invalid(format!(
        "an array of {} with strides {:?} must be copied first",
        boards.dtype(),
        boards.strides()
    ))
}

impl From<BorrowError> for Exception {
    fn from(refusal: BorrowError) -> Self {
        PyBufferError::new_err(refusal.to_string()).into()
    }
}
