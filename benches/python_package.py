"""Times lifeplane against NumPy, and the cost of a batch on Dask. Run it on a release build: see docs/python.md."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import lifeplane as lp

Method: TypeAlias = Callable[[NDArray[np.uint8], str], Iterator[NDArray[np.uint8]]]

# The shape of the array, the generations, the edges, and the runs in a round.
STEPS: list[tuple[tuple[int, ...], int, str, int]] = [
    ((25, 25), 1, "wrap", 2000),
    ((256, 256), 1, "wrap", 500),
    ((300, 300), 1, "wrap", 500),
    ((520, 520), 1, "wrap", 200),
    ((1024, 1024), 1, "dead", 50),
    ((1024, 1024), 500, "dead", 2),
    ((3536, 3536), 8, "wrap", 4),
    ((20_000, 25, 25), 1, "wrap", 8),
    ((20_000, 25, 25), 8, "wrap", 4),
]
TRAJECTORY = ((500, 25, 25), 50, "wrap", 8)
# The steppers take turns, so that a slow spell of the machine touches them all. The best run counts.
ROUNDS = 7


def soups(shape: tuple[int, ...]) -> NDArray[np.uint8]:
    return np.random.default_rng(1).integers(0, 2, shape, dtype=np.uint8)


def plain_numpy(boards: NDArray[np.uint8], edges: str) -> Iterator[NDArray[np.uint8]]:
    """Each generation from 0 on, in the usual way: pad the array, and sum its rows and then its columns."""
    padding = [(0, 0)] * (boards.ndim - 2) + [(1, 1)] * 2
    while True:
        yield boards
        padded = np.pad(boards, padding, mode="wrap" if edges == "wrap" else "constant")
        rows = padded[..., :-2] + padded[..., 1:-1] + padded[..., 2:]
        total = rows[..., :-2, :] + rows[..., 1:-1, :] + rows[..., 2:, :]
        # A cell lives if its neighbours' count, with its own state ORed in, is 3.
        boards = ((total - boards | boards) == 3).view(np.uint8)


def tuned_numpy(boards: NDArray[np.uint8], edges: str) -> Iterator[NDArray[np.uint8]]:
    """The same, in buffers that are made once."""
    *stack, height, width = boards.shape
    padded = np.zeros((*stack, height + 2, width + 2), np.uint8)
    cells = padded[..., 1:-1, 1:-1]
    cells[...] = boards
    rows = np.empty_like(padded[..., 2:])
    total = np.empty_like(boards)
    while True:
        yield cells
        if edges == "wrap":
            padded[..., 0], padded[..., -1] = padded[..., -2], padded[..., 1]
            padded[..., 0, :], padded[..., -1, :] = padded[..., -2, :], padded[..., 1, :]
        np.add(padded[..., :-2], padded[..., 1:-1], out=rows)
        rows += padded[..., 2:]
        np.add(rows[..., :-2, :], rows[..., 1:-1, :], out=total)
        total += rows[..., 2:, :]
        total -= cells
        total |= cells
        np.equal(total, 3, out=cells.view(np.bool_))


def numpy_steps(method: Method, boards: NDArray[np.uint8], generations: int, edges: str) -> None:
    boards[...] = next(islice(method(boards, edges), generations, None))


def numpy_trajectory(
    method: Method, boards: NDArray[np.uint8], generations: int, edges: str
) -> NDArray[np.uint8]:
    count, height, width = boards.shape
    frames = np.empty((count, generations + 1, height, width), np.uint8)
    for age, cells in zip(range(generations + 1), method(boards, edges), strict=False):
        frames[:, age] = cells
    return frames


def best_seconds(step: Callable[[Any], object], start: NDArray[Any], runs: int) -> float:
    """Each run gets the same fresh soup."""
    times = []
    for _ in range(runs):
        board = start.copy(order="K")
        started = time.perf_counter()
        step(board)
        times.append(time.perf_counter() - started)
    return min(times)


def compare(
    ours: Callable[..., object],
    theirs: Callable[..., object],
    shape: tuple[int, ...],
    generations: int,
    edges: str,
    runs: int,
) -> None:
    """Times `ours`, and `theirs` with each of NumPy's methods."""
    name = f"{shape} {edges} {ours.__name__} {generations}"
    start = soups(shape)
    calls = [
        partial(call, generations=generations, edges=edges)
        for call in (ours, partial(theirs, plain_numpy), partial(theirs, tuned_numpy))
    ]
    if len({outcome(call, start) for call in calls}) > 1:
        raise SystemExit(f"the steppers disagree on {name}")
    rounds = [[best_seconds(call, start, runs) for call in calls] for _ in range(ROUNDS)]
    fast, plain, tuned = 1e6 * np.min(rounds, axis=0)
    print(f"{name:42} {fast:7.1f} {plain:9.1f} {tuned:9.1f} {plain / fast:6.1f}x {tuned / fast:6.1f}x")


def outcome(call: Callable[[Any], object], start: NDArray[np.uint8]) -> bytes:
    """The array that `call` returns, or else the one that it changed."""
    boards = start.copy()
    result = call(boards)
    return np.asarray(boards if result is None else result).tobytes()


def arrays() -> None:
    print(f"µs for lifeplane, and for plain and tuned NumPy {np.__version__}; then how many times as fast")
    for case in STEPS:
        compare(lp.step_in_place, numpy_steps, *case)
    compare(lp.trajectory, numpy_trajectory, *TRAJECTORY)


def batches() -> None:
    from distributed import Client

    def seconds(soups: int, **options: Any) -> float:
        started = time.perf_counter()
        lp.search("k_benchmark", soups, **options)
        return time.perf_counter() - started

    cluster = {
        "n_workers": 1,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with Client(**cluster) as client:  # type: ignore[no-untyped-call]
        executor = client.get_executor()
        soups = 200_000
        size = 2000
        seconds(1, executor=executor)
        print(f"a batch of one soup on Dask: {seconds(200, executor=executor, batch=1) / 200 * 1e3:.1f} ms")
        local = seconds(soups, threads=1)
        small = seconds(soups, executor=executor, batch=size)
        print(f"a batch of {size} soups: {(small - local) / (soups / size) * 1e3:.1f} ms more than its soups")
        print(
            f"{soups} soups on one thread: {local:.1f} s here, {seconds(soups, executor=executor):.1f} s on Dask"
        )


if __name__ == "__main__":
    arrays()
    batches()
