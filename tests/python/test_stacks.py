"""Stacks of boards, trajectories and arrays that grow."""

import threading
import warnings

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from test_arrays import TYPES, stepped

import lifeplane as lp

VIEWS = {
    "whole": lambda a: a,
    "one channel": lambda a: a[:, 1],
    "axes last": lambda a: a.transpose(2, 3, 0, 1),
    "strided": lambda a: a[::-2, :, 1:, ::3],
    "one board": lambda a: a[3:4, :1],
    "no boards": lambda a: a[:0],
}


def soups(*shape):
    return np.random.default_rng(2).integers(0, 2, shape, dtype=np.uint8)


def each_stepped(boards, *arguments, **options):
    wanted = np.empty(boards.shape, bool)
    for index in np.ndindex(boards.shape[:-2]):
        wanted[index] = stepped(boards[index], *arguments, **options)
    return wanted


def r_pentomino():
    board = np.zeros((10, 10), np.uint8)
    board[4:7, 4:7] = [[0, 1, 1], [1, 1, 0], [0, 1, 0]]
    return board


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [bool, "u1", "i8", "f2", "f4", ">i4"])
def test_a_stack_of_any_type_and_layout(dtype, view):
    whole = soups(6, 3, 7, 9).astype(dtype)
    wanted = whole.copy()
    VIEWS[view](wanted)[...] = each_stepped(VIEWS[view](whole), 3, "wrap", born=(3, 6))
    lp.step_in_place(VIEWS[view](whole), 3, rule="B36/S23", edges="wrap")
    assert np.array_equal(whole, wanted)


@pytest.mark.parametrize("edges", ["dead", "wrap", "klein", "cross", "sphere"])
def test_a_large_stack_steps_as_its_boards_do(edges):
    boards = soups(1500, 12, 12)
    wanted = boards.copy()
    for board in wanted:
        lp.step_in_place(board, 4, rule="tlife", edges=edges)
    lp.step_in_place(boards, 4, rule="tlife", edges=edges)
    assert np.array_equal(boards, wanted)


@pytest.mark.parametrize(
    ("view", "place"),
    [
        (lambda a: a, r"board \(49, 1\)"),
        (lambda a: a.reshape(100, 8, 8), "board 99"),
        (lambda a: a[:, 1], "board 49"),
    ],
)
def test_a_bad_cell_is_named_with_its_board(view, place):
    boards = soups(50, 2, 8, 8)
    boards[49, 1, 6, 7] = 2
    before = boards.copy()
    for call in (lp.step_in_place, lp.trajectory):
        with pytest.raises(ValueError, match=f"{place}, row 6, column 7"):
            call(view(boards), 1)
    assert np.array_equal(boards, before)


def test_a_stack_in_lists_is_refused_or_read_whole():
    for boards in (list(soups(2, 3, 3)), soups(2, 3, 3).tolist()):
        with pytest.raises(ValueError, match="one NumPy array"):
            lp.step_in_place(boards)
        assert np.array_equal(lp.trajectory(boards, 0)[:, 0], boards)
    with pytest.raises(ValueError, match="masked"):
        lp.trajectory([[np.ma.array([1, 1, 1], mask=[0, 1, 0])]], 0)


def test_boards_that_share_cells_are_refused():
    with pytest.raises(ValueError, match="share"):
        lp.step_in_place(as_strided(np.ones(20, np.uint8), (2, 3, 3), (8, 3, 1)))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(9, 11), (4, 3, 9, 11), (0, 4, 4)])
def test_a_trajectory_has_each_generation_in_the_same_type(dtype, shape):
    boards = soups(*shape).astype(dtype)
    wanted = np.stack([each_stepped(boards, age, "wrap") for age in range(6)], axis=-3)
    frames = lp.trajectory(boards, 5, edges="wrap")
    assert frames.dtype == boards.dtype and np.array_equal(frames, wanted)
    assert np.array_equal(lp.trajectory(boards, 5, every=2, edges="wrap"), wanted[..., ::2, :, :])
    assert np.array_equal(boards, soups(*shape))


def test_a_trajectory_is_refused_before_it_starts():
    for arguments in ({"generations": 10**30}, {"generations": 1000, "memory": 2**23}):
        with pytest.raises(MemoryError, match="trajectory"):
            lp.trajectory(soups(100, 100), **arguments)
    with pytest.raises(ValueError, match="every"):
        lp.trajectory(soups(3, 3), 5, every=0)


@pytest.mark.parametrize("dtype", TYPES)
def test_the_array_grows_to_hold_every_cell(dtype):
    board = r_pentomino().astype(dtype)
    grown, (left, top) = lp.step_growing(board, 100)
    assert grown.dtype == board.dtype and grown.sum() == 121 and np.array_equal(board, r_pentomino())
    assert lp.Pattern.from_array(grown).shift(left, top) == lp.Pattern.from_array(board).advance(100)
    assert lp.step_growing(np.zeros((0, 5)))[0].shape == (0, 5)


@pytest.mark.parametrize(
    ("board", "arguments", "message"),
    [
        (r_pentomino(), {"generations": 10**12}, "Universe"),
        (r_pentomino(), {"rule": "B3/S23:T10,10"}, "cannot grow"),
        (soups(2, 3, 3), {}, "2 dimensions"),
    ],
)
def test_what_cannot_grow_says_why(board, arguments, message):
    with pytest.raises(ValueError, match=message):
        lp.step_growing(board, **arguments)


def test_the_limit_on_memory_counts_the_type_of_a_grown_array():
    assert lp.step_growing(r_pentomino(), 4000, memory=2**23)[0].nbytes > 2**21
    with pytest.raises(MemoryError, match="Universe"):
        lp.step_growing(r_pentomino().astype(float), 4000, memory=2**23)


def test_cells_outside_the_array_get_one_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        lp.step_in_place(r_pentomino(), 2, edges="grow")
    pair = np.stack([r_pentomino()] * 2)
    for call in [
        lambda: lp.step_in_place(r_pentomino().tolist(), 100, edges="grow"),
        lambda: lp.trajectory(pair, 100, every=100, edges="grow"),
        lambda: lp.step_in_place(pair, 100, edges="grow"),
    ]:
        with pytest.warns(UserWarning, match="outside.*step_growing") as said:
            call()
        assert [warning.filename for warning in said] == [__file__]
    assert pair.sum() == 2 * 23


def test_a_long_stack_reports_and_can_be_stopped():
    boards = soups(10_000, 30, 30)
    seen = []

    def report(done, total):
        seen.append((done, total, threading.current_thread()))
        raise InterruptedError

    with pytest.raises(InterruptedError):
        lp.step_in_place(boards, 30_000, threads=1, progress=report)
    [(done, total, thread)] = seen
    assert done < total == 30_000 and thread is threading.current_thread()
    assert np.array_equal(boards, soups(10_000, 30, 30))


def test_a_small_board_that_is_slow_to_step_can_be_stopped_too():
    def stop(done, total):
        if done < total:
            raise InterruptedError

    # Its ghost border is far larger than the board itself.
    board = soups(1024, 1)
    with pytest.raises(InterruptedError):
        lp.step_in_place(board, 2**17, rule="B13/S024V", edges="cross", progress=stop)
    assert np.array_equal(board, soups(1024, 1))
