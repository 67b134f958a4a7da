"""A rectangle of cells."""

from typing import NamedTuple


class Rect(NamedTuple):
    """A rectangle of cells, whose top-left one is (x, y)."""

    x: int
    y: int
    width: int
    height: int


def rect(sides: tuple[int, int, int, int] | None) -> Rect | None:
    return None if sides is None else Rect(*sides)
