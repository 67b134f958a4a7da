"""The data that `identify`, `settle`, `find` and `ships` return."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native, _pictures
from ._rect import Rect

# Small patterns leave the same few entries again and again. The size is a judgement.
_CACHED_ENTRIES = 4096
# The most pixels across the picture on an identity's card.
_CARD_SIDE = 240


class Match(NamedTuple):
    """A bounding box that holds the needle, advanced by `phase` generations and then given an `orientation`."""

    x: int
    y: int
    width: int
    height: int
    phase: int
    orientation: str

    @property
    def bounds(self) -> Rect:
        """The bounding box, as a `Rect`."""
        return Rect(*self[:4])


class Motion(NamedTuple):
    """An object is itself again after `period` generations, moved by (dx, dy).

    One that moves has a `speed` such as "c/4 diagonal", and a `direction` from "N" (up) to "NW".
    """

    period: int
    dx: int
    dy: int
    speed: str | None
    direction: str | None


class Ship(NamedTuple):
    """A spaceship in free flight. `Pattern(ship.rle).move_to(ship.x, ship.y)` gives its cells.

    Attributes:
        apgcode, name: Catagolue's code, and the name of a well-known ship.
        lane: The x at which the middle of its path crosses y = 0, or its y if it flies east or west.
        timing: The first generation at which it has reached y = 0, or x = 0 if it flies east or west.
        direction, period, dx, dy: As in `Motion`.
    """

    apgcode: str
    name: str | None
    direction: str
    lane: int
    timing: int
    x: int
    y: int
    rle: str
    period: int
    dx: int
    dy: int


@dataclass(frozen=True)
class Figures:
    """The statistics that LifeWiki lists for a periodic object.

    `population` is the least and the greatest, and `size` the width and height of the box around all phases.
    """

    population: tuple[int, int]
    size: tuple[int, int]
    heat: float
    volatility: float | None
    mod: int
    symmetry: str

    def _facts(self) -> Iterator[tuple[str, str]]:
        yield "population", " to ".join(f"{count:,}" for count in dict.fromkeys(self.population))
        yield "size", f"{self.size[0]:,} x {self.size[1]:,}"
        if self.heat:
            yield "heat", f"{self.heat:,.1f}"
            yield "mod", f"{self.mod:,}"
        if self.volatility:
            yield "volatility", f"{self.volatility:.2f}"
        yield "symmetry", self.symmetry


@dataclass(frozen=True)
class Found:
    """All the objects of one kind: their `count`, their live cells in all, and how many move in each way."""

    apgcode: str
    name: str | None
    kind: str
    count: int
    population: int
    motions: tuple[tuple[Motion, int], ...]


@dataclass(frozen=True)
class Identity:
    """What a pattern is or becomes.

    Attributes:
        kind: "still life", "oscillator", "spaceship", "gun", "rake", "puffer", "dies" or "unknown", or
            "emitters" for several guns, rakes or puffers that move apart.
        generation: The first at which it is of that kind. If the kind is unknown, the last one searched.
        period, dx, dy, speed, direction: As in `Motion`. For a gun, rake or puffer, those of the part that emits.
        apgcode, name: Catagolue's code, and the name of a well-known object.
        figures: The statistics of a periodic object.
        emits: What each period of a gun, a rake or a puffer adds.
        emitters: Each independent gun, rake or puffer in it.
        trend: How the population was seen to grow, if it grew and the kind is unknown.
        settles: Whether it is unknown because it settles into objects that move apart. `settle` counts them.
        min_rule, max_rule: The range of isotropic rules without B0 in which it evolves the same.
    """

    kind: str
    generation: int
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    direction: str | None = None
    apgcode: str | None = None
    name: str | None = None
    figures: Figures | None = None
    emits: tuple[Found, ...] = ()
    emitters: tuple[Identity, ...] = ()
    trend: str | None = None
    settles: bool = False
    # These are not compared, so that an identity from a pickle that lacks them equals a fresh one.
    min_rule: str | None = field(default=None, compare=False)
    max_rule: str | None = field(default=None, compare=False)

    # The board that was identified is kept for its picture. It is not a field, and is left out of a pickle.
    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_board"}

    def _repr_html_(self) -> str:
        return _pictures.card_html(self._picture(), self._headline(), self._facts())

    def _picture(self) -> _pictures.Picture | None:
        """The object that the board becomes if its code gives the cells, and otherwise the board."""
        board: _native.Pattern | None = vars(self).get("_board")
        is_later = board is None or board.generation() != self.generation
        rule = board.rule() if board else self.min_rule
        if is_later and self.apgcode and rule:
            board = _pictures.cells_of_code(self.apgcode, rule) or board
        return board and _pictures.preview(board, _CARD_SIDE)

    def _headline(self) -> str:
        period = "" if self.period in (None, 1) else f" of period {self.period:,}"
        return f"{self.name}: {self.kind}{period}" if self.name else f"{self.kind}{period}"

    def _facts(self) -> Iterator[tuple[str, str]]:
        if self.kind == "unknown":
            yield "searched to generation", _pictures.short(self.generation)
        elif self.generation:
            yield "from generation", _pictures.short(self.generation)
        if self.speed:
            yield "moves", f"{self.speed}, heading {self.direction}: ({self.dx}, {self.dy}) a period"
        for found in self.emits:
            yield "adds each period", f"{found.count:,} x {found.name or found.apgcode}"
        if len(self.emitters) > 1:
            yield from (("contains", emitter._headline()) for emitter in self.emitters)
        if self.settles:
            yield "settles", "into objects that move apart, which settle() counts"
        if self.figures:
            yield from self.figures._facts()
        rules = self.min_rule and f"{self.min_rule} to {self.max_rule}"
        optional = {"growth": self.trend, "apgcode": self.apgcode, "rules": rules}
        yield from ((label, text) for label, text in optional.items() if text)


def identity(life: _native.Universe, limit: int | None, period: int | None) -> Identity:
    found = _identity(**_native.identify(life, limit, period))
    vars(found)["_board"] = life.pattern()
    return found


def settlement_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Every field of a `Settlement` but its pattern, from their native form."""
    return fields | {"census": _census(fields["census"]), "emitters": _emitters(fields.get("emitters", ()))}


def _identity(motion: Any, emits: Any, figures: Any = None, emitters: Any = (), **fields: Any) -> Identity:
    if motion is not None:
        fields |= Motion(*motion)._asdict()
    return Identity(
        figures=figures and Figures(**figures), emits=_census(emits), emitters=_emitters(emitters), **fields
    )


def _emitters(emitters: Iterable[dict[str, Any]]) -> tuple[Identity, ...]:
    return tuple(_identity(**fields) for fields in emitters)


def _census(entries: Iterable[tuple[Any, ...]]) -> tuple[Found, ...]:
    return tuple(map(_found, entries))


@lru_cache(_CACHED_ENTRIES)
def _found(entry: tuple[Any, ...]) -> Found:
    apgcode, name, kind, count, population, motions = entry
    return Found(apgcode, name, kind, count, population, tuple((Motion(*way), n) for way, n in motions))
