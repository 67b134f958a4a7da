"""The array problem: the caller's own boards, stepped in place or into a new array."""

import re
import warnings
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from operator import index
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _boards, _native
from ._progress import Progress, reporting

Edges: TypeAlias = Literal[
    "dead", "wrap", "grow", "klein-bottle", "cross-surface", "sphere", "klein", "cross"
]

# A rule that only counts neighbours is the same however the board is turned.
_COUNTING_RULE = re.compile(r"B\d*/S\d*", re.IGNORECASE)
# The arrays that calls are stepping now, in the order in which those began.
_IN_PROGRESS: dict[object, NDArray[Any]] = {}
# Parsing a rule takes longer than a step of a small board, and loops repeat their arguments.
_cached_stepper = lru_cache(maxsize=64)(_native.Stepper)


def step_in_place(
    board: NDArray[Any] | Sequence[MutableSequence[Any]],
    generations: int = 1,
    *,
    rule: str | None = None,
    edges: Edges | None = None,
    start_generation: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> None:
    """Advances a board of 0 and 1, or a stack of boards.

    >>> board = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    >>> step_in_place(board)
    >>> board
    [[0, 1, 0], [0, 1, 0], [0, 1, 0]]

    Args:
        board: A list of lists, or an array of any bool, integer or float type and any strides. An array's
            last two axes are a board, and any before them are a stack.
        generations: How far to advance.
        rule: Any two-state rule on the 3 x 3 neighbourhood. The default is Conway's Life.
        edges: What lies beyond the board. The default is dead cells, or the grid that the rule names. With
            "grow" the board is a window on the infinite plane, and there is a warning if live cells end up
            outside it: `step_growing` keeps them.
        start_generation: The generation that the board holds. It matters only under B0 without S8, where the
            background blinks. The default is 0.
        threads: The most threads to use. The default is one for each core.
        progress: True for a tqdm bar, a bar of your own, or a function of (done, total).

    Raises:
        ValueError: The board is read-only, ragged, masked or not all 0 and 1, or an argument is bad. Then, as
            after Ctrl-C, every board is untouched.
    """
    stepper = _stepper(generations, rule, edges, start_generation, threads)
    # This is the whole of a short call. It keeps the GIL, so no other call can begin meanwhile.
    if type(board) is np.ndarray and progress is None and not _IN_PROGRESS and stepper.try_step(board):
        return

    with reporting(progress, 0, generations, "gen") as report:
        step = partial(stepper.step, report=report)
        if isinstance(board, np.ndarray):
            is_counting = rule is None or bool(_COUNTING_RULE.fullmatch(rule))
            has_lost_cells = _step_array(board, is_counting and edges in (None, "dead", "wrap"), step)
        else:
            values = _boards.values_of_lists(board)
            cells = _boards.cells_of(values)
            has_lost_cells = step(cells)
            _boards.assign(board, cells.astype(values.dtype).tolist())
    _warn_if(has_lost_cells)


def trajectory(
    boards: ArrayLike,
    generations: int,
    *,
    every: int = 1,
    rule: str | None = None,
    edges: Edges | None = None,
    start_generation: int | None = None,
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress = None,
) -> NDArray[Any]:
    """Each generation of a board or a stack, from the start on, in a new array of the same type.

    Its shape is (..., generations // every + 1, height, width). Other arguments are as for `step_in_place`.

    >>> trajectory([[0, 0, 0], [1, 1, 1], [0, 0, 0]], 2)[:, 1].tolist()
    [[1, 1, 1], [0, 1, 0], [1, 1, 1]]

    Args:
        every: Keeps only the generations that are multiples of this.
        memory: The most bytes to use. The default is half of the machine's.

    Raises:
        MemoryError: The frames would not fit in `memory`. Nothing has then been run.
    """
    stepper = _native.Stepper(generations, start_generation or 0, rule, edges, threads or 0, memory)
    values = _boards.unmasked(boards)
    cells = _boards.as_native(_boards.cells_of_stack(values), values.dtype)
    *stack, height, width = cells.shape
    frames = np.empty((*stack, stepper.count_frames(cells, every), height, width), cells.dtype)
    with reporting(progress, 0, generations, "gen") as report:
        has_lost_cells = stepper.trajectory(cells, every, frames, report)
    _warn_if(has_lost_cells)
    return _boards.from_native(frames, values.dtype)


def step_growing(
    board: ArrayLike,
    generations: int = 1,
    *,
    rule: str | None = None,
    start_generation: int | None = None,
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress = None,
) -> tuple[NDArray[Any], tuple[int, int]]:
    """Advances one board on the infinite plane, into a new array that holds every live cell.

    The arguments are as for `step_in_place` and `trajectory`.

    >>> grown, (left, top) = step_growing([[1, 1, 1]])
    >>> grown.tolist(), left, top
    ([[0, 1, 0], [0, 1, 0], [0, 1, 0]], 0, -1)

    Returns:
        The smallest array that covers both the board and the live cells, and (left, top): the column and row
        of the board at which it begins. Both are 0 or negative.

    Raises:
        ValueError: The array would have more than 2^28 cells. A `Universe` has no such limit.
        MemoryError: It would not fit in `memory`.
    """
    # No edges are given, so that a bounded grid in the rule is refused and not overridden.
    stepper = _stepper(generations, rule, None, start_generation, threads, memory)
    values = _boards.unmasked(board)
    cells = _boards.as_native(_boards.cells_of(values), values.dtype)
    with reporting(progress, 0, generations, "gen") as report:
        grown, left, top, width, height = stepper.grow(cells, report)
    return _boards.from_native(grown.reshape(height, width), values.dtype), (left, top)


def _stepper(
    generations: int,
    rule: str | None,
    edges: Edges | None,
    start_generation: int | None,
    threads: int | None,
    memory: int | None = None,
) -> _native.Stepper:
    """The stepper for these arguments. Warns if the next step will need to know the generation."""
    # The cache needs numbers that hash, which an array of no dimensions does not.
    generations = index(generations)
    memory = None if memory is None else index(memory)
    stepper = _cached_stepper(
        generations, index(start_generation or 0), rule, edges, index(threads or 0), memory
    )
    if rule is not None and start_generation is None and generations % 2 == 1 and stepper.alternates:
        warnings.warn(
            f"the background of {rule} blinks, so the next step of this board needs start_generation;"
            " give start_generation=0 now to silence this",
            stacklevel=3,
        )
    return stepper


def _warn_if(has_lost_cells: bool) -> None:
    if has_lost_cells:
        # The text is always the same, so that a loop shows it only once.
        warnings.warn(
            "live cells lie outside the array; step_growing grows a board to hold them all", stacklevel=3
        )


def _step_array(board: NDArray[Any], may_turn: bool, step: Callable[[NDArray[Any]], bool]) -> bool:
    """Steps the array's own memory, or else a copy. Returns whether live cells lie outside it."""
    with _claimed(_boards.writable(board)) as array:
        view = _boards.native_view(array, may_turn)
        if view is not None:
            try:
                return step(view)
            except BufferError:
                # Its rows lie between those of an array that another thread is stepping.
                pass
            except ValueError:
                # If a cell is bad, this raises an error that names its place in the caller's array.
                _boards.cells_of_stack(array)
                # Any byte but 0 is True to NumPy, and Pillow writes 255.
                if array.dtype != np.bool_ or view.max() <= 1:
                    raise
        cells = _boards.cells_of_stack(array)
        has_lost_cells = step(cells)
        array[...] = cells
        return has_lost_cells


@contextmanager
def _claimed(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Raises ValueError if an earlier call is still stepping one of the same cells."""
    call = object()
    try:
        _IN_PROGRESS[call] = array
        for other_call, other in _IN_PROGRESS.copy().items():
            if other_call is call:
                break
            if np.shares_memory(array, other):
                raise ValueError("the board is being stepped by another call")
        yield array
    finally:
        _IN_PROGRESS.pop(call, None)
