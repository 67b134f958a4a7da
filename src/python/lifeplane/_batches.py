"""A search in batches, on any executor."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from . import _native

# What the native search tells of an event: its kind, its message, its soup and its apgcode.
Notice: TypeAlias = tuple[str, str, int | None, str | None]

# Batches start small, since a soup's cost depends on the rule, and grow until they take this long.
_FIRST_SIZE = 200
_BATCH_SECONDS = 2
# Nothing can stop a batch in another process, so one that takes this long hands back the rest of its soups.
_LONGEST_SECONDS = 2 * _BATCH_SECONDS
# One quick batch may have been luck, so the next is at most this many times as large.
_MOST_GROWTH = 32
# A lost worker is worth a retry, but a batch that always fails must end the search.
_MOST_ATTEMPTS = 3
# Short enough that Ctrl-C feels immediate.
_POLL_SECONDS = 0.2


class StopEvent(threading.Event):
    """Set when a search ends. It stops the batches on this process's threads; a copy elsewhere is never set."""

    def __reduce__(self) -> tuple[Any, ...]:
        return StopEvent, ()


@dataclass(frozen=True)
class Batch:
    # The JSON of a census without soups, which says what the soups are.
    blank: str
    start: int
    stop: int
    stop_event: StopEvent = field(compare=False)
    memory: int | None = None
    # This makes a retry differ, so that an executor that caches results, as Dask does, runs it again.
    attempt: int = 1


class Result(NamedTuple):
    # As JSON. It covers the batch's soups from the first, with no gap, but may stop before the last.
    census: str
    seconds: float
    warnings: list[Notice]


def search_batch(batch: Batch) -> Result:
    """Runs on a worker."""

    def require_wanted(_soups: int) -> None:
        if batch.stop_event.is_set():
            raise CancelledError

    started = time.perf_counter()
    census = _native.Census.from_json(batch.blank)
    notices: list[Notice] = []
    # The first soup has no time limit, or a slow one would stall the search for ever.
    for stop, seconds in (batch.start + 1, None), (batch.stop, _LONGEST_SECONDS):
        census.run((batch.start, stop), (1, batch.memory, seconds), None, require_wanted, notices.append)
    # Only the whole census can tell what is rare or a record.
    warnings = [notice for notice in notices if notice[0] == "warning"]
    return Result(census.to_json(), time.perf_counter() - started, warnings)


class Backlog:
    """The soups that no batch has taken yet."""

    def __init__(
        self, blank: str, gaps: Iterable[tuple[int, int]], size: int | None, memory: int | None
    ) -> None:
        self._memory = memory
        self._blank = blank
        self._gaps = deque(gaps)
        self._size = size or _FIRST_SIZE
        self._adapts = size is None
        self.stop_event = StopEvent()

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
        return Batch(self._blank, start, min(start + size, stop), self.stop_event, self._memory)

    def record(self, batch: Batch, part: _native.Census, seconds: float) -> None:
        """Takes back the soups that a batch did not finish, and sizes the next ones by its speed."""
        left = part.missing(batch.start, batch.stop)
        self._gaps.extendleft(left)
        if self._adapts:
            soups = (left[0][0] if left else batch.stop) - batch.start
            fitting = max(1, int(soups * _BATCH_SECONDS / max(seconds, 1e-6)))
            self._size = min(fitting, max(self._size, soups * _MOST_GROWTH))


def results(
    executor: Executor, backlog: Backlog, in_flight: int, warn: Callable[[Notice], object]
) -> Generator[_native.Census, None, None]:
    """Each batch's census, as they finish. Closing it stops the batches that are still out."""
    running: dict[Future[Result], Batch] = {}
    try:
        while backlog or running:
            while backlog and len(running) < in_flight:
                batch = backlog.take(in_flight)
                running[executor.submit(search_batch, batch)] = batch
            # A wait without end cannot be interrupted on Windows.
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                batch = running.pop(future)
                try:
                    result = future.result()
                except (ValueError, BrokenExecutor):
                    raise
                except Exception:
                    # Most likely the worker was lost.
                    if batch.attempt == _MOST_ATTEMPTS:
                        raise
                    again = replace(batch, attempt=batch.attempt + 1)
                    running[executor.submit(search_batch, again)] = again
                    continue
                part = _native.Census.from_json(result.census)
                backlog.record(batch, part, result.seconds)
                yield part
                for warning in result.warnings:
                    warn(warning)
    finally:
        backlog.stop_event.set()
        for future in running:
            future.cancel()
