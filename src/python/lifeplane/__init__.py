"""A fast, exact engine for Conway's Game of Life.

`step_in_place`, `trajectory` and `step_growing` step your own arrays. A `Pattern` is a value on the infinite
plane, a `Universe` runs one, `settle_each` settles many, and `search` takes a census of random soups. x grows
rightwards and y downwards.

>>> import lifeplane as lp
>>> lp.Pattern("acorn").advance(10**30).population
633

Bad input raises ValueError, a failed read or write OSError, and a board that does not fit MemoryError.
"""

from . import _answers
from ._answers import Figures, Found, Identity, Match, Motion, Ship
from ._arrays import step_growing, step_in_place, trajectory
from ._census import Announcement, Census, Tally, search
from ._each import settle_each
from ._native import VERSION as __version__
from ._pattern import Pattern, Settlement
from ._pictures import Picture
from ._rect import Rect
from ._universe import Universe

# Pickles from release 1.1 look for the class in this module.
vars(_answers)["Settlement"] = Settlement

__all__ = [
    "Announcement",
    "Census",
    "Figures",
    "Found",
    "Identity",
    "Match",
    "Motion",
    "Pattern",
    "Picture",
    "Rect",
    "Settlement",
    "Ship",
    "Tally",
    "Universe",
    "__version__",
    "search",
    "settle_each",
    "step_growing",
    "step_in_place",
    "trajectory",
]
