"""A pattern that is running."""

from __future__ import annotations

import operator
import threading
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _answers, _native
from ._answers import Identity
from ._pattern import Pattern, Settlement, explore, native_of, settle
from ._pictures import Theme
from ._progress import Progress, reporting
from ._rect import Rect, rect

if TYPE_CHECKING:
    from ._explorer import Explorer

Engine: TypeAlias = Literal["auto", "sparse", "window", "dense", "tiles", "hashlife", "streamlife", "flight"]

_COLUMNS = ("generation", "population", "x", "y", "width", "height")


class Universe:
    """A pattern that is running: exact at any distance and duration, with no algorithm to choose.

    After Ctrl-C or an error it holds a completed generation, and can go on. Threads that share one take
    turns. `universe[x, y]` reads and sets a cell whose coordinates fit in 64 bits.

    >>> life = Universe("acorn")
    >>> life.advance(10**30)
    >>> life.population
    633
    """

    def __init__(
        self,
        pattern: Pattern | str = "b!",
        *,
        engine: Engine = "auto",
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        """Starts from the pattern's cells, rule and generation. No option changes a result.

        By default it may use every core, and half of the machine's or container's memory. `memory` is in bytes.
        """
        start = native_of(pattern)
        self._options = (engine, threads or 0, memory)
        self._inner = _native.Universe(start, *self._options)
        self._lock = threading.RLock()

    def advance(self, generations: int = 1, *, progress: Progress = None) -> None:
        """Advances by so many generations.

        `progress` is True for a tqdm bar, a bar of your own, or a function of (done, total).
        """
        with self._lock:
            if progress is None:
                return self._inner.advance(generations, None)
            with reporting(progress, self.generation, generations, "gen") as report:
                self._inner.advance(generations, report)

    def advance_to(self, generation: int, *, progress: Progress = None) -> None:
        """Advances until it is at this generation, which must not have passed."""
        with self._lock:
            if generation < self.generation:
                raise ValueError(f"generation {generation} has passed: the pattern is at {self.generation}")
            self.advance(operator.index(generation) - self.generation, progress=progress)

    def series(self, generations: int, every: int = 1, *, progress: Progress = None) -> dict[str, list[Any]]:
        """Advances, taking a sample now, after each `every` generations, and at the end.

        The columns are generation, population, x, y, width and height, which `pandas.DataFrame` takes as they
        are. The last four are None on an empty board.
        """
        with self._lock, reporting(progress, self.generation, generations, "gen") as report:
            samples = self._inner.series(generations, every, report)
        rows = [
            (generation, population, *(bounds or [None] * 4)) for generation, population, bounds in samples
        ]
        return dict(zip(_COLUMNS, map(list, zip(*rows, strict=True)), strict=True))

    def identify(self, *, limit: int | None = None, period: int | None = None) -> Identity:
        """What the board is or becomes. It runs a copy, and confirms any repeat cell for cell.

        `limit` is the most generations to search; the default takes seconds at most. `period` instead tests
        that one period, which is far quicker for a large, slow object.
        """
        with self._lock:
            return _answers.identity(self._inner, limit, period)

    def settle(self, *, limit: int | None = None) -> Settlement:
        """Runs until nothing interacts any more, stops at the first such generation, and counts what is left.

        If `limit` generations or the default effort come first, as with a gun, the result is not `settled`.
        """
        with self._lock:
            return settle(self._inner, limit)

    def explore(self, *, height: int = 480, theme: Theme | None = None) -> Explorer:
        """As `Pattern.explore`, on a copy of the board with this universe's options."""
        return explore(_native.Explorer(self.pattern._inner, *self._options), height, theme)

    @property
    def pattern(self) -> Pattern:
        """The board as it stands, with its rule, generation and notes."""
        with self._lock:
            return Pattern._of(self._inner.pattern())

    @property
    def generation(self) -> int:
        """The current generation, counted on from the pattern's own."""
        with self._lock:
            return self._inner.generation()

    @property
    def population(self) -> int:
        """The number of live cells."""
        with self._lock:
            return self._inner.population()

    @property
    def bounds(self) -> Rect | None:
        """The smallest rectangle around the live cells, if there are any."""
        with self._lock:
            return rect(self._inner.bounds())

    @property
    def rule(self) -> str:
        """The rule and its grid, in their canonical spelling."""
        with self._lock:
            return self._inner.rule()

    @property
    def engine(self) -> str:
        """The engine that holds the cells, or "auto" until one has been chosen."""
        with self._lock:
            return self._inner.engine()

    def __getitem__(self, cell: tuple[int, int]) -> bool:
        with self._lock:
            return self._inner.get(*cell)

    def __setitem__(self, cell: tuple[int, int], alive: bool | int) -> None:
        if alive not in (0, 1):
            raise ValueError(f"a cell is 0 or 1, not {alive!r}")
        with self._lock:
            self._inner.set(*cell, bool(alive))

    def __getstate__(self) -> tuple[Pattern, tuple[Engine, int, int | None]]:
        return self.pattern, self._options

    def __setstate__(self, state: tuple[Pattern, tuple[Engine, int, int | None]]) -> None:
        pattern, (engine, threads, memory) = state
        Universe.__init__(self, pattern, engine=engine, threads=threads, memory=memory)

    def __repr__(self) -> str:
        return f"<Universe: {self.pattern._summary()}>"

    def _repr_html_(self) -> str:
        return self.pattern._repr_html_()

    def _repr_png_(self) -> bytes:
        return self.pattern._repr_png_()
