"""The notebook's widget. This is the only module that needs anywidget.

The browser asks, and the kernel answers. Each request from `_explorer.js` brings the user's commands, and each
answer brings the status and, if anything has changed, a PNG of the screen. The kernel never sends unasked, so a
slow connection builds no queue, and a view that has gone causes no work.
"""

from __future__ import annotations

import operator
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import _native, _pictures
from ._pattern import Pattern
from ._pictures import Theme, short
from ._rect import Rect

try:
    from anywidget import AnyWidget
    from IPython.display import display
    from traitlets import Int
except ImportError as error:
    raise ImportError("explore() needs the extra `notebook`: pip install anywidget") from error

_FOLDER = Path(__file__).parent
# The width in pixels until the browser gives one. It suits a notebook's output area.
_FIRST_WIDTH = 720
# The heights that are allowed, in pixels. They are a judgement.
_HEIGHTS = range(64, 4097)
# The methods of the native explorer that a request may call.
_COMMANDS = {name: getattr(_native.Explorer, name) for name in ("command", "drag", "flip", "go_to", "zoom")}


class Explorer(AnyWidget):
    """A view of a pattern that pans, zooms, plays and edits. `Pattern.explore` makes one."""

    _esm = (_FOLDER / "_explorer.js").read_text(encoding="utf-8")
    _css = (_FOLDER / "_explorer.css").read_text(encoding="utf-8")
    _height = Int().tag(sync=True)

    def __init__(self, inner: _native.Explorer, height: int, theme: Theme | None) -> None:
        if operator.index(height) not in _HEIGHTS:
            raise ValueError(f"a view is {_HEIGHTS.start} to {_HEIGHTS[-1]} pixels high, not {height}")
        if theme not in (None, "light", "dark"):
            raise ValueError(f"a theme must be one of light, dark, not {theme!r}")
        self._inner = inner
        # A front end may send its requests to another thread than the one that runs the cells.
        self._lock = threading.RLock()
        self._chosen_theme = theme
        self._theme = theme or "light"
        # It counts the changes, so that each view of this widget knows when its picture is out of date.
        self._revision = 0
        inner.resize(_FIRST_WIDTH, height)
        inner.command("fit")
        super().__init__(_height=operator.index(height))
        self._still_id = f"lifeplane-still-{self.model_id}"
        self.on_msg(self._receive)

    @property
    def pattern(self) -> Pattern:
        """The board as it now stands, edits included."""
        with self._lock:
            return Pattern._of(self._inner.pattern())

    @property
    def region(self) -> Rect:
        """The cells that are in sight, as `crop` and `draw` take them."""
        with self._lock:
            return Rect(*self._inner.draw(self._theme)[1])

    def close(self) -> None:
        """Stops playing and removes the view. `pattern` can still be read."""
        # ipywidgets also closes a widget that was never opened, when it is collected.
        if self.comm is not None:
            self._suspend()
        super().close()

    def _suspend(self) -> None:
        with self._lock:
            self._inner.command("suspend")
            self._revision += 1

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "closed" in message:
            self._suspend()
        elif "keep" in message:
            display(self._still(), raw=True, display_id=self._still_id, update=True)
        else:
            with self._lock:
                self._answer(message)

    def _answer(self, request: dict[str, Any]) -> None:
        self._inner.resize(request["width"], self._height)
        if self._revision == 0:
            self._inner.command("fit")  # The first fit had to guess the width.
        self._theme = self._chosen_theme or request["theme"]
        failures: list[str] = []
        pictures = []
        for name, *arguments in request["commands"]:
            with _noting(failures):
                _COMMANDS[name](self._inner, *arguments)
        has_new_board = True  # A step that fails may still have made progress.
        with _noting(failures):
            has_new_board = self._inner.poll()
        if has_new_board or request["commands"]:
            self._revision += 1
        if request["drawn"] != self._revision:
            with _noting(failures):
                pictures.append(self._inner.draw(self._theme)[0])
        addressed = {"view": request["view"], "failure": failures[0] if failures else None}
        self.send(self._status(request["pointer"]) | addressed, pictures)

    def _status(self, pointer: list[int] | None) -> dict[str, Any]:
        """What the browser shows. Numbers are sent as text, since JavaScript would round large ones."""
        status = self._inner.status()
        zoom = status["zoom"]
        cell = pointer and self._inner.cell_at(pointer)
        going = "" if status["target"] is None else f", going to {short(status['target'])}"
        texts = {
            "name": self.pattern.name or "",
            "generation": f"generation {short(status['generation'])}{going}",
            "population": f"population {short(status['population'])}",
            "scale": f"scale {_power(-zoom)}:1" if zoom < 0 else f"scale 1:{_power(zoom)}",
            "speed": f"{_power(status['speed'])}/s",
            "pointer": f"x {short(cell[0])}  y {short(cell[1])}" if cell else "",
        }
        return {
            "texts": texts,
            "cellSize": 2 ** max(-zoom, 0),
            "isRunning": status["is_running"],
            "isBusy": status["is_busy"],
            "revision": self._revision,
            "theme": self._theme,
            "still": self._still_id,
        }

    def _still(self) -> dict[str, Any]:
        """A picture of what is in sight, for a notebook that is read without its kernel."""
        with self._lock:
            picture = _pictures.drawn("png", self._inner.draw(self._theme))
            pattern = self.pattern
        figure = _pictures.figure_html(picture, pattern.name, [pattern._summary()])
        html = f'<div class="{self._still_id}">{figure}</div>'
        return {"text/html": html, "image/png": _pictures.encoded(picture.data), "text/plain": repr(pattern)}

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        live, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return self._still() | live, metadata

    def _ipython_display_(self) -> None:
        # A front end that knows widgets shows nothing else of the same output, even when the widget has gone.
        # So the still picture is an output of its own, which the view hides for as long as it is live.
        if live := super()._repr_mimebundle_():
            display(
                live[0] | {"text/plain": "(This view is live only with its kernel.)"},
                metadata=live[1],
                raw=True,
            )
        display(self._still(), raw=True, display_id=self._still_id)

    def __repr__(self) -> str:
        return f"<Explorer: {self.pattern._summary()}>"


@contextmanager
def _noting(failures: list[str]) -> Iterator[None]:
    """Adds the library's error to `failures` instead of raising it, so that the view can show it."""
    try:
        yield
    except (ValueError, MemoryError) as error:
        failures.append(str(error))


def _power(exponent: int) -> str:
    """A power of two, written in full if that takes at most six digits."""
    return f"{2**exponent:,}" if exponent < 20 else f"2^{exponent}"
