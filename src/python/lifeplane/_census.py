"""Soup search: random soups, and what they leave."""

from __future__ import annotations

import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _batches, _native
from ._pattern import Pattern
from ._pictures import census_html
from ._progress import Progress, Report, reporting

CensusFormat: TypeAlias = Literal["json", "csv", "haul", "html"]


class Tally(NamedTuple):
    """One kind of object in a `Census`. `samples` are the lowest numbers of soups that left it, at most 10."""

    apgcode: str
    name: str | None
    count: int  # type: ignore[assignment]
    samples: tuple[int, ...]


@dataclass(frozen=True)
class Announcement:
    """A notable soup that a running search has just counted. It prints as its message.

    Attributes:
        kind: "rare" for the first object of a rare kind, "long-lived" for the longest life so far, or "unfinished".
        message: The line that the command prints.
        soup, pattern: The soup's number and its cells.
        apgcode: The code of the rare object.
    """

    kind: str
    message: str
    soup: int
    pattern: Pattern
    apgcode: str | None

    def __str__(self) -> str:
        return self.message


class Census:
    """What some of the soups `root`0, `root`1, ... leave. They are the soups that Catagolue has by those seeds.

    It depends only on which soups it covers, not on threads, machines or interruptions. It pickles.

    >>> census = Census("k_abc").search(100)
    >>> census.objects[0].name
    'block'
    """

    def __init__(
        self,
        root: str,
        *,
        symmetry: str = "C1",
        rule: str = "B3/S23",
        max_generations: int | None = None,
        max_population: int | None = None,
    ) -> None:
        """A census of no soups yet. The arguments are those of `lifeplane.search`."""
        self._adopt(_native.Census(root, symmetry, rule, max_generations, max_population))

    def _adopt(self, native: _native.Census) -> Census:
        self._inner = native
        self._lock = threading.RLock()
        self._settings = native.settings()
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Census:
        """Reads what `save` or the command `lifeplane search` wrote."""
        return cls.__new__(cls)._adopt(_native.Census.load(path))

    def save(self, path: str | os.PathLike[str], format: CensusFormat = "json") -> None:
        """Saves it atomically: as JSON, which `load` reads, a CSV table, a haul for Catagolue, or a web page.

        A haul must cover every soup from 0 on, in an isotropic rule on the plane.
        """
        with self._lock:
            self._inner.save(path, format)

    def to_text(self, format: CensusFormat = "json") -> str:
        """What `save` would write."""
        with self._lock:
            return self._inner.write(format).decode()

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
    def max_generations(self) -> int:
        """The generations that one soup gets to settle in."""
        return self._settings[3]

    @property
    def max_population(self) -> int:
        """The population past which a soup is given up."""
        return self._settings[4]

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
    def speeds(self) -> dict[str, str]:
        """The speed of each spaceship by its apgcode, such as "c/4 diagonal". Oversized ships are left out."""
        with self._lock:
            return dict(self._inner.speeds())

    @property
    def longest_lived(self) -> tuple[int, int] | None:
        """The number and lifespan of the soup that lived longest, if one reached 10,000 generations."""
        with self._lock:
            return self._inner.longest_lived()

    @property
    def unfinished(self) -> list[int]:
        """The numbers of the first soups that were given up at `max_generations` or `max_population`."""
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
        memory: int | None = None,
        executor: Executor | None = None,
        batch: int | None = None,
        in_flight: int = 64,
        checkpoint: str | os.PathLike[str] | None = None,
        progress: Progress = None,
        announce: Callable[[Announcement], object] | None = None,
    ) -> Census:
        """Adds those of the soups `first` to `first + soups - 1` that it lacks, and returns itself.

        After Ctrl-C or an error it is exact for the soups that it covers, and the same call resumes. The
        arguments are those of `lifeplane.search`. It also takes in what `checkpoint` already holds.
        """
        first = operator.index(first)
        soups = operator.index(soups)
        if soups < 0 or in_flight < 1 or (batch is not None and batch < 1):
            raise ValueError("soups must not be negative, and batch and in_flight must be at least 1")
        if announce is not None and not callable(announce):
            raise TypeError("announce must be a function of one Announcement, such as print")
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
            notify = _notifier(self._inner.blank(), announce)
            if file:
                file.save(self._inner)  # This finds a full disk before any work is done.
            with reporting(progress, self.soups - done, soups, "soup") as report:
                if executor is None:
                    self._inner.run(
                        (first, first + soups), (threads or 0, memory, None), file, report, notify
                    )
                else:
                    backlog = _batches.Backlog(self._inner.blank().to_json(), gaps, batch, memory)
                    parts = _batches.results(executor, backlog, in_flight, notify)
                    self._merge_each(parts, file, report, notify)
            if added := self._inner.unfinished_count() - unfinished:
                _warn(f"{added:,} of the soups passed the bound on work; see `unfinished`")
        return self

    def _merge_each(
        self,
        parts: Generator[_native.Census, None, None],
        file: _native.Checkpoint | None,
        report: Report | None,
        notify: Callable[[_batches.Notice], None],
    ) -> None:
        try:
            for part in parts:
                for notice in self._inner.merge(part):
                    notify(notice)
                if file and (failure := file.save_if_due(self._inner)):
                    notify(failure)
                if report:
                    report(self.soups)
        finally:
            parts.close()
            if file:
                file.save(self._inner)

    def __add__(self, other: Census) -> Census:
        """The census of both. Raises ValueError if they overlap, or differ in root, symmetry, rule or limits."""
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
        speeds = self.speeds
        rows = [
            (apgcode, ", ".join(filter(None, [name, speeds.get(apgcode)])), count)
            for apgcode, name, count, _ in self.objects
        ]
        return census_html(self._summary(), self.rule, rows)


def _notifier(
    soups: _native.Census, announce: Callable[[Announcement], object] | None
) -> Callable[[_batches.Notice], None]:
    """Makes a function that gives each warning once, and passes every other notice to `announce`."""
    warn_once = cache(_warn)

    def notify(notice: _batches.Notice) -> None:
        kind, message, soup, apgcode = notice
        if soup is None:
            warn_once(message)
        elif announce:
            announce(Announcement(kind, message, soup, Pattern._of(soups.soup(soup)), apgcode))

    return notify


def _warn(message: str) -> None:
    """Warns at the caller's line, however deep in this package the search is."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)


def search(
    root: str,
    soups: int,
    *,
    first: int = 0,
    symmetry: str = "C1",
    rule: str = "B3/S23",
    max_generations: int | None = None,
    max_population: int | None = None,
    threads: int | None = None,
    memory: int | None = None,
    executor: Executor | None = None,
    batch: int | None = None,
    in_flight: int = 64,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = None,
    announce: Callable[[Announcement], object] | None = None,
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
        max_generations, max_population: The limits on one soup, by default 10**6 and 150,000. A soup that
            passes either, and has earned no code, is `unfinished`. Censuses with different limits do not add.
        threads: The most threads to use without an executor. The default is one for each core.
        memory: The most bytes for all threads together, or for each batch. The default is half of the machine's.
        executor: Runs the search in batches of one thread each, such as Dask's `client.get_executor()`.
        batch: Soups in a batch. By default batches grow until they take two seconds.
        in_flight: The most batches that are out at once. Give about twice the number of worker threads.
        checkpoint: A file that is saved every minute, and however the search ends. If it exists, the search
            resumes from it, and the result includes all that it covers. It is refused if it holds anything
            else, or another search is using it.
        progress: True for a tqdm bar, a bar of your own, or a function of (done, total).
        announce: Is called with an `Announcement` of each rare find, record and unfinished soup. Try `print`.
    """
    census = Census(
        root, symmetry=symmetry, rule=rule, max_generations=max_generations, max_population=max_population
    )
    return census.search(
        soups,
        first=first,
        threads=threads,
        memory=memory,
        executor=executor,
        batch=batch,
        in_flight=in_flight,
        checkpoint=checkpoint,
        progress=progress,
        announce=announce,
    )
