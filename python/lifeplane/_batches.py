"""A search in batches, on any executor."""

import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, replace

from . import _native

# Batches start small, since a soup's cost depends on the rule, and grow until they take this long.
_FIRST_SIZE = 200
_BATCH_SECONDS = 2.0
_MOST_GROWTH = 32
_MOST_ATTEMPTS = 3
_LOOK_SECONDS = 0.2


@dataclass(frozen=True)
class Batch:
    series: tuple[str, str, str]
    start: int
    stop: int
    # An executor that remembers results by their arguments, as Dask does, then runs a retry afresh.
    attempt: int = 1


def search_batch(batch: Batch) -> tuple[str, float]:
    """Runs on a worker. Returns the census as JSON, and the seconds that it took."""
    started, census = time.perf_counter(), _native.Census(*batch.series)
    census.run((batch.start, batch.stop), 1, float("inf"), None)
    return census.to_json(), time.perf_counter() - started


class Backlog:
    """The soups that no batch has taken yet."""

    def __init__(
        self, series: tuple[str, str, str], gaps: Iterable[tuple[int, int]], size: int | None
    ) -> None:
        self._series, self._gaps = series, deque(gaps)
        self._size, self._adapts = size or _FIRST_SIZE, size is None

    def __bool__(self) -> bool:
        return bool(self._gaps)

    def take(self, in_flight: int) -> Batch:
        size = self._size
        if self._adapts:
            # Smaller towards the end, so that the workers finish together.
            left = sum(stop - start for start, stop in self._gaps)
            size = min(size, max(left // in_flight, size // 8, 1))
        start, stop = self._gaps.popleft()
        if start + size < stop:
            self._gaps.appendleft((start + size, stop))
        return Batch(self._series, start, min(start + size, stop))

    def learn(self, batch: Batch, seconds: float) -> None:
        if self._adapts:
            soups = batch.stop - batch.start
            fitting = max(1, int(soups * _BATCH_SECONDS / max(seconds, 1e-6)))
            self._size = min(fitting, max(self._size, soups * _MOST_GROWTH))


def results(executor: Executor, backlog: Backlog, in_flight: int) -> Generator[_native.Census, None, None]:
    """Each batch's census, as they finish. Closing it cancels the batches that are still out."""
    running: dict[Future[tuple[str, float]], Batch] = {}
    try:
        while backlog or running:
            while backlog and len(running) < in_flight:
                batch = backlog.take(in_flight)
                running[executor.submit(search_batch, batch)] = batch
            # A wait without end cannot be interrupted on Windows.
            for future in wait(running, _LOOK_SECONDS, FIRST_COMPLETED).done:
                batch = running.pop(future)
                try:
                    text, seconds = future.result()
                except (ValueError, BrokenExecutor):
                    raise
                except Exception:
                    # Most likely the worker was lost.
                    if batch.attempt == _MOST_ATTEMPTS:
                        raise
                    again = replace(batch, attempt=batch.attempt + 1)
                    running[executor.submit(search_batch, again)] = again
                    continue
                backlog.learn(batch, seconds)
                yield _native.Census.from_json(text)
    finally:
        for future in running:
            future.cancel()
