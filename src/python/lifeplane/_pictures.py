"""Pictures, and the HTML that shows them in a notebook. Every text in that HTML is escaped here."""

import base64
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from . import _native
from ._rect import Rect

Theme: TypeAlias = Literal["light", "dark"]

_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml", "gif": "image/gif"}
# The length of an animation that does not loop.
_FRAMES = 60
# Sizes in pixels, chosen to suit a notebook's output area.
_PREVIEW_SIDE = 480
_PREVIEW_CELL = 12
_THUMBNAIL_SIDE = 64
_THUMBNAIL_CELL = 8
_PREVIEW_FRAME_SECONDS = 0.15
# A notebook shows a preview unasked, so it must be quick. Only small patterns of short period are animated.
_MOST_MOVING_CELLS = 1000
_LONGEST_SHOWN_PERIOD = 128
# A longer census shows only its commonest and its rarest objects.
_MOST_TABLE_ROWS = 60
_MOST_UNFOLDED_COMMENTS = 4
# A number of this size or more would crowd a line, so it is written with an exponent.
_LEAST_SHORTENED = 10**18


class Look(TypedDict, total=False):
    """The keywords of `draw` and `animate`."""

    region: tuple[int, int, int, int] | None
    size: tuple[int, int] | None
    cell_size: int | None
    grid: bool | None
    theme: Theme
    counter: bool
    ash: bool


@dataclass(frozen=True)
class Picture:
    """The bytes of a PNG, an SVG or a GIF. A notebook shows it.

    `region` is the rectangle of cells that it covers. If the view follows a ship, it is that of the first frame.
    """

    format: str
    data: bytes = field(repr=False)
    # It is not compared, so that a picture from a pickle that lacks it equals a fresh one.
    region: Rect | None = field(default=None, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves atomically. Raises ValueError if the file's extension is that of another picture format."""
        extension = Path(path).suffix.lower().removeprefix(".")
        if extension != self.format and extension in _MEDIA_TYPES:
            raise ValueError(f"this picture is a {self.format}, not a {extension}")
        _native.save_bytes(path, self.data)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_html_(self) -> str:
        return figure_html(self, None, [])

    def _image(self) -> str:
        source = f"data:{_MEDIA_TYPES[self.format]};base64,{encoded(self.data)}"
        return f'<img alt="Life cells" style="image-rendering: pixelated" src="{source}">'


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def short(number: int) -> str:
    return f"{number:,}" if abs(number) < _LEAST_SHORTENED else f"{Decimal(number):.6e}".replace("+", "")


def drawn(format: str, native: tuple[bytes, tuple[int, int, int, int]]) -> Picture:
    return Picture(format, native[0], Rect(*native[1]))


def _running(pattern: _native.Pattern) -> _native.Universe:
    return _native.Universe(pattern, "auto", 0, None)


def still(pattern: _native.Pattern, format: str, look: Look) -> Picture:
    return drawn(format, _native.Renderer(**look).still(_running(pattern), format))


def animate(
    pattern: _native.Pattern, frames: int | None, step: int, delay: float, trail: bool, look: Look
) -> Picture:
    renderer = _native.Renderer(**look)
    life = _running(pattern)
    loop = renderer.loop(life, delay, trail) if frames is None and step == 1 else None
    return drawn(
        "gif", loop or renderer.animate(life, _FRAMES if frames is None else frames, step, delay, trail)
    )


def preview(pattern: _native.Pattern, side: int = _PREVIEW_SIDE) -> Picture:
    """What a notebook shows unasked: a small oscillator or ship in motion, and anything else standing still."""
    look = _fitted(pattern, side, _PREVIEW_CELL)
    if pattern.population() <= _MOST_MOVING_CELLS and "cell_size" in look:
        with suppress(ValueError):  # Cells that are off their grid can be shown, but not run.
            found = _native.identify(_running(pattern), _LONGEST_SHOWN_PERIOD, None)
            if found["kind"] in ("oscillator", "spaceship") and found["generation"] == pattern.generation():
                return animate(pattern, None, 1, _PREVIEW_FRAME_SECONDS, False, look)
    return still(pattern, "png", look)


def still_preview(pattern: _native.Pattern) -> Picture:
    """A preview that never moves, for a front end that shows no HTML."""
    return still(pattern, "png", _fitted(pattern, _PREVIEW_SIDE, _PREVIEW_CELL))


def _fitted(pattern: _native.Pattern, side: int, largest_cell: int) -> Look:
    """Keywords for a picture at most about `side` pixels wide and high, and smaller for a small pattern."""
    _, _, width, height = pattern.bounds() or (0, 0, 1, 1)
    grid_width, grid_height = pattern.grid_size() or (0, 0)
    if grid_width and grid_height:
        width = grid_width
        height = grid_height
    cell_size = min(largest_cell, side // (max(width, height) + 2))
    if cell_size > 0:
        return {"cell_size": cell_size}
    longer = max(width, height)
    thinnest = side // 8
    return {"size": (max(side * width // longer, thinnest), max(side * height // longer, thinnest))}


def cells_of_code(apgcode: str, rule: str) -> _native.Pattern | None:
    """An object on the plane, or None for a growing or oversized one, whose code holds no cells."""
    try:
        return _native.Pattern.parse(apgcode, rule.partition(":")[0])
    except ValueError:
        return None


def thumbnail(apgcode: str, rule: str) -> Picture | None:
    pattern = cells_of_code(apgcode, rule)
    return pattern and still(pattern, "png", _fitted(pattern, _THUMBNAIL_SIDE, _THUMBNAIL_CELL))


def figure_html(
    picture: Picture, title: str | None, lines: Iterable[str], comments: Sequence[str] = ()
) -> str:
    """A picture with a caption, which ends with the region that it covers. Long comments are folded."""
    caption = [f"<b>{escape(title)}</b>"] if title else []
    caption += map(escape, lines)
    if picture.region:
        caption.append(f"the picture covers <code>region={tuple(picture.region)}</code>")
    notes = "<br>".join(map(escape, comments))
    if len(comments) > _MOST_UNFOLDED_COMMENTS:
        notes = f"<details><summary>{len(comments):,} lines of comment</summary>{notes}</details>"
    text = f"{'<br>'.join(caption)}<div>{notes}</div>"
    return f'<figure style="margin: 0">{picture._image()}<figcaption>{text}</figcaption></figure>'


def card_html(picture: Picture | None, title: str, facts: Iterable[tuple[str, str]]) -> str:
    """A picture, and beside it a table of labelled facts."""
    left = 'style="text-align: left; overflow-wrap: anywhere"'
    rows = "".join(
        f"<tr><th>{escape(label)}</th><td {left}>{escape(text)}</td></tr>" for label, text in facts
    )
    table = (
        f'<div><b>{escape(title)}</b><table style="margin: 0.5em 0; table-layout: auto">{rows}</table></div>'
    )
    image = picture._image() if picture else ""
    return f'<div style="display: flex; flex-wrap: wrap; align-items: start; gap: 1em">{image}{table}</div>'


def census_html(summary: str, rule: str, rows: Sequence[tuple[str, str | None, int]]) -> str:
    """A table of (apgcode, name, count), which come commonest first. A long one keeps its two ends."""

    def line(apgcode: str, name: str | None, count: int) -> str:
        picture = thumbnail(apgcode, rule)
        image = picture._image() if picture else ""
        cells = (image, f"{count:,}", escape(name or ""), f"<code>{escape(apgcode)}</code>")
        return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"

    left_out = len(rows) - _MOST_TABLE_ROWS
    half = _MOST_TABLE_ROWS // 2
    lines = [line(*row) for row in (rows if left_out <= 0 else [*rows[:half], *rows[-half:]])]
    if left_out > 0:
        lines.insert(half, f'<tr><td colspan="4">{left_out:,} more kinds</td></tr>')
    header = "<tr><th></th><th>count</th><th>name</th><th>apgcode</th></tr>"
    return f"<table><caption>{escape(summary)}</caption>{header}{''.join(lines)}</table>"
