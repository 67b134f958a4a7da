"""Patterns as values. `Settlement` is here too, since it holds a pattern and a pattern returns it."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _answers, _native, _pictures
from ._answers import Found, Identity, Match, Ship
from ._arrays import Edges
from ._boards import cells_of, unmasked
from ._pictures import Look, Picture, Theme
from ._progress import Progress, reporting
from ._rect import Rect, rect

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._explorer import Explorer

Format: TypeAlias = Literal["rle", "cells", "life106", "mc", "json", "csv"]
Orientation: TypeAlias = Literal[
    "identity", "rotate-90", "rotate-180", "rotate-270", "flip-x", "flip-y", "transpose", "anti-transpose"
]

_State: TypeAlias = tuple[bytes, str] | tuple[bytes, str, tuple[int, int, int, int]]

# Above this, `str` gives a summary rather than megabytes of RLE.
_MOST_PRINTED_CELLS = 10**6
_TURNS: tuple[Orientation, ...] = ("identity", "rotate-90", "rotate-180", "rotate-270")


class Pattern:
    """Live cells on the infinite plane, with a rule, a generation and notes. It never changes.

    Patterns are equal, and hash alike, if they have the same cells in the same places. `|`, `&`, `-` and `^`
    combine them as sets, and keep the rule and notes of the left one. `pattern[x, y]` is a cell, and
    `pattern[x0:x1, y0:y1]` the cells of a region. These are coordinates, so a negative one is not counted from
    the end. A pattern is a shared tree: 2**60 cells may take a few kilobytes.

    >>> glider = Pattern("bo$2bo$3o!")
    >>> glider.advance(4) == glider.shift(1, 1)
    True
    >>> (glider | glider.shift(10, 0))[5:, :].bounds
    Rect(x=10, y=0, width=3, height=3)
    """

    __slots__ = ("__weakref__", "_inner", "_shows_comments")
    _inner: _native.Pattern
    # Comments describe the pattern that they came with, so a notebook leaves them out for one derived from it.
    _shows_comments: bool

    def __init__(self, text: str = "b!", *, rule: str | None = None) -> None:
        """From a name, an apgcode, or text in any format, such as RLE. `rule` replaces the text's own."""
        self._inner = _warned(_native.Pattern.parse(text, rule))
        self._shows_comments = True

    @classmethod
    def _of(cls, native: _native.Pattern, shows_comments: bool = False) -> Pattern:
        pattern = cls.__new__(cls)
        pattern._inner = native
        pattern._shows_comments = shows_comments
        return pattern

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, rule: str | None = None) -> Pattern:
        """Reads a file in any format, gzipped or not. It warns of anything in it that is dropped."""
        return cls._of(_warned(_native.Pattern.load(path, rule)), shows_comments=True)

    @classmethod
    def from_array(cls, board: ArrayLike) -> Pattern:
        """From rows of 0 and 1, whose first cell is at (0, 0)."""
        return cls._of(_native.Pattern.from_rows(cells_of(board)))

    @classmethod
    def from_cells(cls, cells: NDArray[Any] | Iterable[tuple[int, int]]) -> Pattern:
        """From pairs of x and y that fit in 64 bits: an array of shape (n, 2), or any iterable."""
        pairs = unmasked(cells if isinstance(cells, np.ndarray) else list(cells))
        if pairs.size == 0:
            return cls()
        if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu" or int(pairs.max()) >= 2**63:
            raise ValueError("cells are pairs of integers that fit in 64 bits")
        return cls._of(_native.Pattern.from_cells(np.require(pairs, np.int64, ["C", "A"])))

    @classmethod
    def soup(cls, width: int, height: int, *, density: float = 0.5, seed: int = 0) -> Pattern:
        """A random rectangle, which is the same on every machine."""
        return cls._of(_native.Pattern.soup(width, height, density, seed))

    @staticmethod
    def names() -> list[str]:
        """Every name of a built-in pattern, the classic ones first."""
        return _native.Pattern.names()

    def save(self, path: str | os.PathLike[str], format: Format | None = None) -> None:
        """Saves atomically, by default in the format of the file's extension. Warns of what the format drops."""
        for warning in self._inner.save(path, format):
            warnings.warn(warning, stacklevel=2)

    def to_text(self, format: Format = "rle") -> str:
        """What `save` would write. Only "mc" holds a pattern of any size."""
        return self._inner.write(format).decode()

    def to_array(
        self, region: tuple[int, int, int, int] | None = None, dtype: DTypeLike = np.uint8
    ) -> NDArray[Any]:
        """Rows of 0 and 1 for `region` (x, y, width, height), a bounded board, or else the bounding box."""
        height, cells = self._inner.to_rows(region)
        shape = (region[3], region[2]) if region else (height, cells.size // max(height, 1))
        return cells.reshape(shape).astype(dtype, copy=False)

    def cells(self) -> NDArray[np.int64]:
        """The x and y of each live cell, row by row, in an array of shape (n, 2)."""
        return self._inner.cells().reshape(-1, 2)

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._inner.population()

    @property
    def bounds(self) -> Rect | None:
        """The smallest rectangle around the live cells, if there are any."""
        return rect(self._inner.bounds())

    @property
    def generation(self) -> int:
        """The generation that these cells belong to."""
        return self._inner.generation()

    @property
    def rule(self) -> str:
        """The rule and its grid, in their canonical spelling."""
        return self._inner.rule()

    @property
    def name(self) -> str | None:
        """The name that it was given. `identify` knows the names of common objects."""
        return self._inner.notes()[0]

    @property
    def author(self) -> str | None:
        """The author, if it has one."""
        return self._inner.notes()[1]

    @property
    def comments(self) -> list[str]:
        """The lines of comment."""
        return self._inner.notes()[2]

    def with_rule(self, rule: str) -> Pattern:
        """The same cells under another rule, such as "B36/S23" or "B3/S23:T64,64"."""
        return self._of(self._inner.with_rule(rule))

    def with_edges(self, edges: Edges) -> Pattern:
        """On a grid the size of its array or bounding box, centred on the origin. "grow" means the plane."""
        return self._of(self._inner.with_edges(edges))

    def with_generation(self, generation: int) -> Pattern:
        """The same cells, labelled with another generation."""
        return self._of(self._inner.with_generation(generation))

    def with_notes(
        self, *, name: str | None = None, author: str | None = None, comment: str | None = None
    ) -> Pattern:
        """With another name or author, or a further comment."""
        return self._of(self._inner.with_notes(name, author, comment), shows_comments=True)

    def shift(self, dx: int, dy: int) -> Pattern:
        """Moved right by `dx` and down by `dy`."""
        return self._of(self._inner.shift(dx, dy))

    def move_to(self, x: int, y: int) -> Pattern:
        """Moved so that its bounding box starts at (x, y)."""
        left, top, _, _ = self.bounds or (x, y, 0, 0)
        return self.shift(operator.index(x) - left, operator.index(y) - top)

    def orient(self, orientation: Orientation) -> Pattern:
        """In one of the eight orientations, about the cell (0, 0)."""
        return self._of(self._inner.orient(orientation))

    def rotate(self, degrees: int = 90) -> Pattern:
        """Turned clockwise about the cell (0, 0), by a multiple of 90."""
        quarters, rest = divmod(operator.index(degrees), 90)
        if rest:
            raise ValueError(f"a pattern turns by a multiple of 90 degrees, not {degrees}")
        return self.orient(_TURNS[quarters % 4])

    def flip(self, axis: Literal["x", "y"] = "x") -> Pattern:
        """With that coordinate negated."""
        return self._of(self._inner.orient(f"flip-{axis}"))

    def transpose(self) -> Pattern:
        """With x and y swapped."""
        return self.orient("transpose")

    def crop(self, region: tuple[int, int, int, int]) -> Pattern:
        """Only the cells inside (x, y, width, height)."""
        return self._of(self._inner.crop(region))

    def _running(self) -> _native.Universe:
        return _native.Universe(self._inner, "auto", 0, None)

    def advance(self, generations: int = 1, *, progress: Progress = None) -> Pattern:
        """The pattern after `generations`. Each call starts afresh: for many in a row, use a `Universe`."""
        life = self._running()
        with reporting(progress, self.generation, generations, "gen") as report:
            life.advance(generations, report)
        return self._of(life.pattern())

    def identify(self, *, limit: int | None = None, period: int | None = None) -> Identity:
        """What it is or becomes, as `Universe.identify` finds it."""
        return _answers.identity(self._running(), limit, period)

    def settle(self, *, limit: int | None = None) -> Settlement:
        """When it settles and what is left, as `Universe.settle` finds it."""
        return settle(self._running(), limit)

    def apgcode(self) -> str | None:
        """Catagolue's code for it, if it is periodic as it stands."""
        return self._running().apgcode()

    def objects(self) -> list[Pattern]:
        """The parts that evolve independently, each where it stands."""
        return [self._of(part) for part in self._running().objects()]

    def find(
        self, needle: Pattern | str, *, loose: bool = False, dead: Pattern | str | None = None
    ) -> list[Match]:
        """Where `needle` stands in any orientation and phase, with no other live cell touching it.

        With `loose`, any cell may touch it. With `dead`, just the cells of that mask must be dead. The mask's
        position counts from where the needle is, and it is turned with the needle.
        """
        return [
            Match(*sides, phase, way) for sides, phase, way in self._matches(needle, loose, dead).places()
        ]

    def extract(
        self, needle: Pattern | str, *, loose: bool = False, dead: Pattern | str | None = None
    ) -> list[Pattern]:
        """The cells of each match that `find` gives, in the same order and each where it stands."""
        return [self._of(cells) for cells in self._matches(needle, loose, dead).patterns()]

    def replace(
        self,
        needle: Pattern | str,
        replacement: Pattern | str,
        *,
        loose: bool = False,
        dead: Pattern | str | None = None,
    ) -> Pattern:
        """With `replacement` in the place of each match that `find` gives.

        Its position counts from where the needle is. It is advanced, turned and moved as the needle was.
        """
        matches = self._matches(needle, loose, dead)
        return self._of(matches.replace(self._running(), native_of(replacement)))

    def _matches(self, needle: Pattern | str, loose: bool, dead: Pattern | str | None) -> _native.MatchSet:
        mask = None if dead is None else native_of(dead)
        return _native.MatchSet(self._running(), native_of(needle), loose, mask)

    def ships(self) -> list[Ship]:
        """The spaceships that fly free, by kind, motion, lane and timing. `pandas.DataFrame` takes the list.

        A ship keeps its lane and timing as it flies. Ships on one path have the same lane, and their timings
        differ by the generations between them.

        >>> [ship.timing for ship in Pattern("glider").stream([90, 43]).ships()]
        [-11, 79, 122]
        """
        return list(map(Ship._make, _native.ships(self._running())))

    def rewind(self, generations: int = 1) -> Pattern:
        """The pattern whose ships and oscillators, left alone, become this one in so many generations.

        That is proved by running it forward. Otherwise a ValueError names the object that cannot be rewound.
        """
        return self._of(_native.rewind(self._running(), generations))

    def stream(self, gaps: Iterable[float]) -> Pattern:
        """This ship, and behind it one more for each gap, that many generations after the one before."""
        return self._of(_native.stream(self._running(), list(map(_gap, gaps))))

    def collisions(self, target: Pattern | str) -> list[Pattern]:
        """Each distinct way in which this ship hits a still life, an oscillator, a constellation or a ship.

        Each is the target where it stands, with the ship about to reach it.

        >>> len(Pattern("glider").collisions("glider"))
        71
        """
        return [self._of(start) for start in _native.collisions(self._running(), native_of(target))]

    def draw(self, format: Literal["png", "svg"] = "png", **look: Unpack[Look]) -> Picture:
        """A still picture. By default it fits the cells into 1024 x 1024 pixels.

        `region` (x, y, width, height), `size` (width, height) and `cell_size` frame it otherwise, and
        `ash=True` leaves out ships that fly away. There are also `grid`, `theme="dark"` and `counter=True`.
        """
        return _pictures.still(self._inner, format, look)

    def animate(
        self,
        frames: int | None = None,
        step: int = 1,
        *,
        delay: float = 0.1,
        trail: bool = False,
        **look: Unpack[Look],
    ) -> Picture:
        """A GIF of `frames` pictures, `step` generations and `delay` seconds apart, with the keywords of `draw`.

        Without `frames` it loops one period of an oscillator, a ship or a gun, and shows 60 of anything else.
        `trail` tints the cells that have been alive.
        """
        return _pictures.animate(self._inner, frames, step, delay, trail, look)

    def explore(self, *, height: int = 480, theme: Theme | None = None) -> Explorer:
        """A notebook widget that pans, zooms, plays and edits the pattern. It needs anywidget.

        Its `pattern` is the board as it stands, and its `region` the cells in sight. `height` is in pixels.
        Without a `theme`, it follows that of the notebook.
        """
        return explore(_native.Explorer(self._inner, "auto", 0, None), height, theme)

    @overload
    def __getitem__(self, place: tuple[SupportsIndex, SupportsIndex]) -> bool: ...
    @overload
    def __getitem__(self, place: tuple[slice, slice | int] | tuple[int, slice]) -> Pattern: ...
    def __getitem__(self, place: tuple[Any, Any]) -> bool | Pattern:
        if not isinstance(place, tuple) or len(place) != 2:
            raise TypeError("a pattern is indexed as [x, y] or [x0:x1, y0:y1]")
        if not any(isinstance(index, slice) for index in place):
            return bool(self.crop((*place, 1, 1)))
        bounds = self.bounds or Rect(0, 0, 0, 0)
        x, width = _span(place[0], bounds.x, bounds.width)
        y, height = _span(place[1], bounds.y, bounds.height)
        return self.crop((x, y, width, height))

    def __contains__(self, cell: tuple[int, int]) -> bool:
        x, y = cell
        return self[x, y]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return ((x, y) for x, y in self.cells().tolist())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a pattern is a tree, so an array of it is a copy")
        return self.to_array(dtype=np.uint8 if dtype is None else dtype)

    def __bool__(self) -> bool:
        return not self._inner.is_empty()

    def __or__(self, other: Pattern) -> Pattern:
        return self._of(self._inner.union(other._inner)) if isinstance(other, Pattern) else NotImplemented

    def __and__(self, other: Pattern) -> Pattern:
        return (
            self._of(self._inner.intersection(other._inner)) if isinstance(other, Pattern) else NotImplemented
        )

    def __sub__(self, other: Pattern) -> Pattern:
        return (
            self._of(self._inner.difference(other._inner)) if isinstance(other, Pattern) else NotImplemented
        )

    def __xor__(self, other: Pattern) -> Pattern:
        return self._of(self._inner.xor(other._inner)) if isinstance(other, Pattern) else NotImplemented

    def __le__(self, other: Pattern) -> bool:
        return not self - other if isinstance(other, Pattern) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._inner.has_same_cells(other._inner) if isinstance(other, Pattern) else NotImplemented

    def __hash__(self) -> int:
        return self._inner.digest()

    # The state is a macrocell file, so that pickles last as long as saved files do. The grid is kept outside that
    # file, which could not hold cells that are off it. Last comes the pattern's own rectangle, if it has one.
    def __getstate__(self) -> _State:
        rule_without_grid = self.rule.partition(":")[0]
        cells = self._inner.with_rule(rule_without_grid).write("mc")
        frame = self._inner.frame()
        return (cells, self.rule) if frame is None else (cells, self.rule, frame)

    def __setstate__(self, state: _State) -> None:
        unframed = _native.Pattern.read(state[0], None).with_rule(state[1])
        self._inner = unframed if len(state) == 2 else unframed.with_frame(state[2])
        self._shows_comments = False

    def __str__(self) -> str:
        try:
            return self.to_text() if self.population <= _MOST_PRINTED_CELLS else repr(self)
        except ValueError:
            return repr(self)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Pattern{name}: {self._summary()}>"

    def _summary(self) -> str:
        place = "" if (at := self.bounds) is None else f" in {at.width} x {at.height} at ({at.x}, {at.y})"
        return f"{self.population:,} cells{place}, generation {self.generation:,}, {self.rule}"

    def _repr_html_(self) -> str:
        lines = filter(None, [self.author, self._summary()])
        comments = self.comments if self._shows_comments else []
        return _pictures.figure_html(_pictures.preview(self._inner), self.name, lines, comments)

    def _repr_png_(self) -> bytes:
        return _pictures.still_preview(self._inner).data


@dataclass(frozen=True)
class Settlement:
    """When a board settles, and what is left.

    Attributes:
        pattern: The board at the lifespan, or where the run was given up.
        census: The objects, commonest first. `pandas.DataFrame(settlement.census)` makes a table of them.
        lifespan: The first generation from which nothing interacts any more, if it settled.
        obstacle: Why it did not settle.
        emitters: The guns, rakes and puffers, if they keep it from settling.
        trend: How the population was seen to grow, if no emitters account for that.
    """

    pattern: Pattern
    census: tuple[Found, ...]
    lifespan: int | None = None
    obstacle: str | None = None
    emitters: tuple[Identity, ...] = ()
    trend: str | None = None

    @property
    def settled(self) -> bool:
        """Whether the board settled."""
        return self.lifespan is not None

    @property
    def population(self) -> int:
        """The number of live cells in `pattern`."""
        return self.pattern.population

    @property
    def counts(self) -> dict[str, int]:
        """The count of each apgcode, commonest first."""
        return {found.apgcode: found.count for found in self.census}

    def _repr_html_(self) -> str:
        ending = "Settles" if self.settled else f"Not settled ({self.obstacle})"
        summary = f"{ending} at generation {self.pattern.generation:,}, with {self.population:,} cells"
        rows = [(found.apgcode, found.name, found.count) for found in self.census]
        return _pictures.census_html(summary, self.pattern.rule, rows)


def settle(life: _native.Universe, limit: int | None) -> Settlement:
    fields = _answers.settlement_fields(_native.settle(life, limit))
    return Settlement(Pattern._of(life.pattern()), **fields)


def explore(native: _native.Explorer, height: int, theme: Theme | None) -> Explorer:
    # Imported only here, since anywidget is optional and slow to load.
    from ._explorer import Explorer

    return Explorer(native, height, theme)


def native_of(pattern: Pattern | str) -> _native.Pattern:
    return (pattern if isinstance(pattern, Pattern) else Pattern(pattern))._inner


def _warned(pattern: _native.Pattern) -> _native.Pattern:
    for warning in pattern.warnings():
        warnings.warn(warning, stacklevel=3)
    return pattern


def _gap(number: Any) -> int:
    # `diff` in pandas gives floats.
    if not isinstance(number, (float, np.floating)):
        return operator.index(number)
    if not float(number).is_integer():
        raise ValueError(f"a gap must be a whole number, not {number}")
    return int(number)


def _span(index: slice | SupportsIndex, first: int, length: int) -> tuple[int, int]:
    """The start and length that an index stands for. An open end is that of the cells."""
    if not isinstance(index, slice):
        return operator.index(index), 1
    if index.step not in (None, 1):
        raise ValueError("a region has no step")
    start = first if index.start is None else operator.index(index.start)
    stop = first + length if index.stop is None else operator.index(index.stop)
    return start, max(stop - start, 0)
