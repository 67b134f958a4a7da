"""Soup search: random soups, and what they leave."""

from __future__ import annotations

import operator
import os
import threading
import warnings
from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from functools import cache
from typing import Any, NamedTuple

from . import _batches, _native
from ._pattern import Pattern
from ._pictures import census_html
from ._progress import Progress, Report, reporting


class Tally(NamedTuple):
    """One kind of object in a `Census`. `samples` are the lowest numbers of soups that left it, at most 10."""

    apgcode: str
    name: str | None
    count: int  # type: ignore[assignment]
    samples: tuple[int, ...]


class Census:
    """What some of the soups `root`0, `root`1, ... leave. They are the soups that Catagolue has by those seeds.

    It depends only on which soups it covers, not on threads, machines or interruptions. It pickles.

    >>> census = Census("k_abc").search(100)
    >>> census.objects[0].name
    'block'
    """

    def __init__(self, root: str, *, symmetry: str = "C1", rule: str = "B3/S23") -> None:
        """A census of no soups yet."""
        self._adopt(_native.Census(root, symmetry, rule))

    def _adopt(self, native: _native.Census) -> Census:
        self._inner = native
        self._lock = threading.RLock()
        self._settings = native.settings()
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Census:
        """Reads what `save` or the command `lifeplane search` wrote."""
        return cls.__new__(cls)._adopt(_native.Census.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves it as JSON, atomically."""
        with self._lock:
            self._inner.save(path)

    @property
    def root(self) -> str:
        """The start of every soup's seed."""
        return self._settings[0]

    @property
    def symmetry(self) -> str:
        """The soups' symmetry, by Catagolue's name."""
        return self._settings[1]

    @property
    def rule(self) -> str:
        """The rule, in its canonical spelling."""
        return self._settings[2]

    @property
    def ranges(self) -> list[range]:
        """The numbers of the soups that it covers."""
        with self._lock:
            return [range(*ends) for ends in self._inner.ranges()]

    @property
    def soups(self) -> int:
        """How many soups it covers."""
        return sum(numbers.stop - numbers.start for numbers in self.ranges)

    @property
    def objects(self) -> list[Tally]:
        """Each kind of object, commonest first. `pandas.DataFrame(census.objects)` makes a table of them."""
        with self._lock:
            return [
                Tally(code, name, count, tuple(soups)) for code, name, count, soups in self._inner.objects()
            ]

    @property
    def counts(self) -> dict[str, int]:
        """The count of each apgcode, commonest first."""
        return {tally.apgcode: tally.count for tally in self.objects}

    @property
    def longest_lived(self) -> tuple[int, int] | None:
        """The number and lifespan of the soup that lived longest, if one reached 10,000 generations."""
        with self._lock:
            return self._inner.longest_lived()

    @property
    def unfinished(self) -> list[int]:
        """The numbers of the first soups that were given up as too much work."""
        with self._lock:
            return self._inner.unfinished()

    def soup(self, number: int) -> Pattern:
        """The soup with this number, such as one of a `Tally`'s samples."""
        with self._lock:
            return Pattern._of(self._inner.soup(number))

    def search(
        self,
        soups: int,
        *,
        first: int = 0,
        threads: int | None = None,
        executor: Executor | None = None,
        batch: int | None = None,
        in_flight: int = 64,
        checkpoint: str | os.PathLike[str] | None = None,
        progress: Progress = None,
    ) -> Census:
        """Adds those of the soups `first` to `first + soups - 1` that it lacks, and returns itself.

        After Ctrl-C or an error it is exact for the soups that it covers, and the same call resumes. The
        arguments are those of `lifeplane.search`. It also takes in what `checkpoint` already holds.
        """
        first = operator.index(first)
        soups = operator.index(soups)
        if soups < 0 or in_flight < 1 or (batch is not None and batch < 1):
            raise ValueError("soups must not be negative, and batch and in_flight must be at least 1")
        with (
            self._lock,
            closing(_native.Checkpoint(checkpoint)) if checkpoint is not None else nullcontext() as file,
        ):
            if file:
                file.resume(self._inner)
            if self._inner.has_mirror_images():
                _warn("this search began in release 1.1, so its soups are the mirror images of Catagolue's")
            gaps = self._inner.missing(first, first + soups)
            if gaps:
                self._inner.begin_at(first)
            done = soups - sum(stop - start for start, stop in gaps)
            unfinished = self._inner.unfinished_count()
            warn_once = cache(_warn)
            if file:
                file.save(self._inner)  # This finds a full disk before any work is done.
            with reporting(progress, self.soups - done, soups, "soup") as report:
                if executor is None:
                    self._inner.run((first, first + soups), threads or 0, None, file, report, warn_once)
                else:
                    backlog = _batches.Backlog(self._inner.blank().to_json(), gaps, batch)
                    self._merge_each(_batches.results(executor, backlog, in_flight, warn_once), file, report)
            if added := self._inner.unfinished_count() - unfinished:
                _warn(f"{added:,} of the soups passed the bound on work; see `unfinished`")
        return self

    def _merge_each(
        self, parts: Generator[_native.Census, None, None], file: _native.Checkpoint | None, report: Report | None
    ) -> None:
        try:
            for part in parts:
                self._inner.merge(part)
                if file and (failure := file.save_if_due(self._inner)):
                    _warn(failure)
                if report:
                    report(self.soups)
        finally:
            parts.close()
            if file:
                file.save(self._inner)

    def __add__(self, other: Census) -> Census:
        """The census of both. Raises ValueError if they overlap, or differ in root, symmetry or rule."""
        if not isinstance(other, Census):
            return NotImplemented
        both = self._copy()
        theirs = other._copy()
        both.merge(theirs)
        return Census.__new__(Census)._adopt(both)

    def __eq__(self, other: object) -> bool:
        return self._copy().equals(other._copy()) if isinstance(other, Census) else NotImplemented

    def _copy(self) -> _native.Census:
        return _native.Census.from_json(self.__getstate__())

    def __getstate__(self) -> Any:
        with self._lock:
            return self._inner.to_json()

    def __setstate__(self, text: str) -> None:
        self._adopt(_native.Census.from_json(text))

    def _summary(self) -> str:
        counts = self.counts
        found = f"{sum(counts.values()):,} objects of {len(counts):,} kinds"
        return f"{self.soups:,} soups of {self.root!r} in {self.rule}, {self.symmetry}: {found}"

    def __repr__(self) -> str:
        return f"<Census of {self._summary()}>"

    def _repr_html_(self) -> str:
        return census_html(self._summary(), self.rule, [tally[:3] for tally in self.objects])


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def search(
    root: str,
    soups: int,
    *,
    first: int = 0,
    symmetry: str = "C1",
    rule: str = "B3/S23",
    threads: int | None = None,
    executor: Executor | None = None,
    batch: int | None = None,
    in_flight: int = 64,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> Census:
    """Runs random soups until they settle, and counts what they leave.

    >>> search("k_abc", 100).soups
    100

    Args:
        root: The start of every soup's seed, which its number follows.
        soups: How many to run.
        first: The number of the first.
        symmetry: The soups' symmetry, by Catagolue's name.
        rule: Any two-state rule on the 3 x 3 neighbourhood.
        threads: The most threads to use without an executor. The default is one for each core.
        executor: Runs the search in batches of one thread each, such as Dask's `client.get_executor()`.
        batch: Soups in a batch. By default batches grow until they take two seconds.
        in_flight: The most batches that are out at once. Give about twice the number of worker threads.
        checkpoint: A file that is saved every minute, and however the search ends. If it exists, the search
            resumes from it, and the result includes all that it covers. It is refused if it holds anything
            else, or another search is using it.
        progress: True for a tqdm bar, a bar of your own, or a function of (done, total).
    """
    return Census(root, symmetry=symmetry, rule=rule).search(
        soups,
        first=first,
        threads=threads,
        executor=executor,
        batch=batch,
        in_flight=in_flight,
        checkpoint=checkpoint,
        progress=progress,
    )
