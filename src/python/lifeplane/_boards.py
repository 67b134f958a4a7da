"""Reads and checks what callers give as boards: arrays of any type and layout, and lists of lists."""

import operator
from collections.abc import MutableSequence, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The types of cell that the library has.
_NATIVE_TYPES = frozenset(map(np.dtype, ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")))


def unmasked(values: ArrayLike) -> NDArray[Any]:
    """As a plain array. Raises ValueError if any value is masked, since that would drop the mask."""
    if _has_masked_values(values):
        raise ValueError("some values are masked; say what they are with .filled(0)")
    return np.asarray(values)


def _has_masked_values(values: object) -> bool:
    if isinstance(values, list | tuple):
        # A row of plain numbers is not searched.
        return bool(values) and hasattr(values[0], "__len__") and any(map(_has_masked_values, values))
    return hasattr(values, "mask") and bool(np.ma.is_masked(values))


def cells_of(board: ArrayLike) -> NDArray[np.uint8]:
    """A copy as rows of bytes. Raises ValueError unless it is a rectangle of 0 and 1."""
    values = unmasked(board)
    if values.ndim > 2:
        raise ValueError(f"a board has 2 dimensions, not {values.ndim}")
    return cells_of_stack(values)


def cells_of_stack(boards: NDArray[Any]) -> NDArray[np.uint8]:
    """As `cells_of`, for an array whose last two axes are a board."""
    values = _stack(boards)
    alive = np.ascontiguousarray(values.view(np.uint8) != 0 if values.dtype == np.bool_ else values == 1)
    if np.count_nonzero(values) != np.count_nonzero(alive):
        place = np.unravel_index(np.argmax(~alive & (values != 0)), values.shape)
        *stack, row, column = map(int, place)
        board = f"board {stack[0] if len(stack) == 1 else tuple(stack)}, " if stack else ""
        message = f"{board}row {row}, column {column} holds {values[place]}, but a cell is 0 or 1"
        raise ValueError(message) from None
    return alive.view(np.uint8)


def as_native(cells: NDArray[np.uint8], dtype: np.dtype[Any]) -> NDArray[Any]:
    """In `dtype`, or else in a native type of its size, so that a limit on memory counts rightly."""
    return cells.astype(dtype if dtype in _NATIVE_TYPES else f"u{min(dtype.itemsize, 8)}", copy=False)


def from_native(cells: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """The reverse of `as_native`, in the same memory unless the type is wider than any of the library's."""
    if cells.itemsize != dtype.itemsize:
        return cells.astype(dtype)
    bits_of_one = np.ones((), dtype).view(cells.dtype)
    if bits_of_one != 1:
        cells *= bits_of_one
    return cells.view(dtype)


def _stack(values: NDArray[Any]) -> NDArray[Any]:
    if values.shape == (0,):
        return values.reshape(0, 0)
    if values.ndim < 2:
        raise ValueError(f"a board has 2 dimensions, not {values.ndim}")
    if values.dtype.kind not in "biuf":
        raise ValueError(f"a cell is the number 0 or 1, but these are of type {values.dtype}")
    return values


def writable(board: NDArray[Any]) -> NDArray[Any]:
    """As a plain array. Raises ValueError unless each cell can be written on its own."""
    array = _stack(unmasked(board))
    if not array.flags.writeable:
        raise ValueError("the board is read-only")
    if not array.flags.forc and _overlaps_itself(array):
        raise ValueError("some of the board's cells share their memory")
    return array


def _overlaps_itself(array: NDArray[Any]) -> bool:
    axes = sorted((abs(stride), length) for stride, length in zip(array.strides, array.shape, strict=True))
    # There is no overlap if each axis steps over all that the finer axes span, as in any slice of an array.
    span = array.itemsize
    for stride, length in axes:
        if length > 1 and stride < span:
            offsets = sum(np.ix_(*(np.arange(length) * stride for stride, length in axes)))
            return bool((np.diff(np.sort(offsets, axis=None)) < array.itemsize).any())
        span += stride * (length - 1)
    return False


def native_view(array: NDArray[Any], may_turn: bool) -> NDArray[Any] | None:
    """A view that the library can step without a copy, if there is one."""
    # NumPy lets a bool hold any byte, which Rust does not.
    cells = array.view(np.uint8) if array.dtype == np.bool_ else array
    if cells.dtype not in _NATIVE_TYPES or not cells.flags.aligned or cells.size == 0:
        return None
    if cells.flags.c_contiguous:
        return cells if cells.ndim == 2 else cells.reshape(-1, *cells.shape[-2:])
    if cells.ndim > 2:
        return None
    views = (cells, cells.T, cells[:, ::-1], cells.T[:, ::-1]) if may_turn else (cells,)
    return next((view for view in views if view.strides[1] == view.itemsize), None)


def _is_writable_row(row: object) -> bool:
    if isinstance(row, np.ndarray):
        return row.ndim == 1 and row.flags.writeable
    return isinstance(row, MutableSequence)


def _is_board(row: object) -> bool:
    if isinstance(row, np.ndarray):
        return row.ndim > 1
    return isinstance(row, list) and bool(row) and isinstance(row[0], list)


def values_of_lists(board: Sequence[MutableSequence[Any]]) -> NDArray[Any]:
    """A copy as an array. Raises ValueError unless each row can be written on its own."""
    if not isinstance(board, Sequence):
        raise ValueError(f"a board is a list of lists or a NumPy array, not {type(board).__name__}")  # noqa: TRY004
    for y, row in enumerate(board):
        if _is_board(row):
            raise ValueError("a stack of boards must be one NumPy array, such as np.array(boards)")
        if not _is_writable_row(row):
            raise ValueError(f"row {y} is a {type(row).__name__}, not a row of cells that can be changed")
        if len(row) != len(board[0]):
            raise ValueError(f"row {y} has {len(row)} cells, but row 0 has {len(board[0])}")
    if len(set(map(id, board))) < len(board):
        raise ValueError("two rows are the same list, as [[0] * width] * height makes them")
    return unmasked(board)


def assign(board: Sequence[MutableSequence[Any]], rows: list[list[Any]]) -> None:
    if all(isinstance(row, list | np.ndarray) for row in board):
        # One call into C, so that Ctrl-C cannot come between two rows.
        list(map(operator.setitem, board, repeat(slice(None)), rows))
        return
    for row, cells in zip(board, rows, strict=True):
        for x, cell in enumerate(cells):
            row[x] = int(cell)
