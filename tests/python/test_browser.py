"""The widget in a real JupyterLab. The tests share one notebook, and each runs its own cell in it."""

import re

import jupyterlab_driver
import nbformat
import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>&amp;"


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with jupyterlab_driver.running(tmp_path_factory.mktemp("lab")) as (browser, server):
        notebook = jupyterlab_driver.Notebook(browser, server)
        notebook.run("import lifeplane as lp")
        yield notebook
        assert not notebook.foreign_requests and not notebook.errors


class View:
    def __init__(self, notebook, source):
        notebook.run(f"view = {source}\nview")
        self.page = notebook.page
        self.root = self.page.locator(".lifeplane-explorer")
        self.board = self.root.locator(".lifeplane-board")
        self.message = self.root.get_by_role("status")
        expect(self.root).to_be_visible()

    def field(self, name):
        return self.root.locator(f"[data-text={name}]")

    def shows(self, **texts):
        for name, text in texts.items():
            expect(self.field(name)).to_have_text(text)

    def press(self, button):
        self.root.get_by_role("button", name=button, exact=True).click()

    def go_to(self, generation):
        self.root.get_by_label("Go to generation").fill(generation)
        self.page.keyboard.press("Enter")

    def point_at(self, x, y):
        """Moves the mouse to a pixel of the board, and returns the cell that is named there."""
        self.page.mouse.move(0, 0)
        self.shows(pointer="")
        box = self.board.bounding_box()
        self.page.mouse.move(box["x"] + x, box["y"] + y)
        self.shows(pointer=re.compile("x"))
        return tuple(map(int, re.findall(r"-?\d+", self.field("pointer").inner_text().replace(",", ""))))

    def brightness(self, x, y):
        read = "(canvas, [x, y]) => canvas.getContext('2d').getImageData(x, y, 1, 1).data[0]"
        return self.root.locator("canvas").evaluate(read, [x, y])


def test_the_buttons_play_step_and_jump(notebook):
    view = View(notebook, "lp.Pattern('gosper-gun').explore()")
    view.shows(generation="generation 0", population="population 36", scale="scale 16:1", speed="16/s")
    view.press("Step")
    view.shows(generation="generation 1", population="population 39")
    view.press("Faster")
    view.press("Play")
    view.shows(generation=re.compile(r"generation \d\d"), speed="32/s")
    view.press("Slower")
    view.page.keyboard.press("Space")
    expect(view.root.get_by_role("button", name="Play", exact=True)).to_be_visible()
    view.go_to("3e12")
    view.shows(generation="generation 3,000,000,000,000", population="population 500,000,000,036")
    view.press("Fit")
    view.shows(scale="scale 1:2^31")
    view.press("Back")
    view.shows(generation="generation 2,999,999,999,999")
    assert notebook.ask("view.pattern == lp.Pattern('gosper-gun').advance(3 * 10**12 - 1)") == "True"
    view.go_to("soon")
    expect(view.message).to_contain_text("not a whole number")


def test_the_mouse_pans_zooms_and_flips_at_any_distance(notebook):
    view = View(notebook, "lp.Pattern('block').shift(10**17, -(10**17)).explore()")
    mouse = view.page.mouse
    x, y = view.point_at(104, 104)
    assert view.brightness(104, 104) > 200
    mouse.down()
    mouse.up()
    view.shows(population="population 5")
    assert view.brightness(104, 104) < 50 and notebook.ask(f"view.pattern[{x}, {y}]") == "True"

    box = view.board.bounding_box()
    mouse.down()
    mouse.move(box["x"] + 264, box["y"] + 200, steps=5)
    mouse.up()
    assert view.point_at(264, 200) == (x, y) and view.brightness(264, 200) < 50

    for _ in range(7):
        mouse.wheel(0, 100)
    view.shows(scale="scale 1:8")
    mouse.down()
    mouse.up()
    expect(view.message).to_have_text("zoom in to flip a cell")
    assert view.point_at(264, 200) == (x, y) and notebook.ask("view.pattern.population") == "5"


def test_the_keyboard_does_it_all_and_leaves_the_notebook_its_shortcuts(notebook):
    view = View(notebook, "lp.Universe().explore()")
    view.message.click()
    keyboard = view.page.keyboard
    for key in ["x", "Shift+ArrowRight", "x", "Shift+ArrowRight", "x", "n", "b"]:
        keyboard.press(key)
    view.shows(generation="generation 1", population="population 3")
    assert notebook.ask("view.pattern.bounds[2:]") == "(1, 3)"
    keyboard.type("g+10\n")
    view.shows(generation="generation 11")
    keyboard.type("uuuf")
    view.shows(generation="generation 0", population="population 2", scale="scale 16:1")
    keyboard.type("oo+ ")
    view.shows(population="population 0", scale="scale 4:1", speed="32/s")
    expect(view.page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(1)
    keyboard.press("Control+Enter")
    view.shows(generation="generation 0", speed="16/s")


def test_an_endless_step_freezes_nothing(notebook):
    view = View(notebook, "lp.Universe('gosper-gun', engine='sparse').explore()")
    view.go_to("2^60")
    view.shows(generation=re.compile(r"generation [1-9].*, going to 1.152922e18"))
    view.press("Zoom out")
    view.shows(scale="scale 8:1")
    assert notebook.ask("6 * 7") == "42"
    view.press("Pause")
    view.shows(generation=re.compile(r"generation [\d,]+$"))


def test_playing_stops_when_the_view_is_closed(notebook):
    view = View(notebook, "lp.Pattern('glider').explore()")
    view.press("Play")
    view.shows(generation=re.compile(r"generation [1-9]"))
    notebook.run("import time; time.sleep(0.5); reached = view.pattern.generation")
    expect(view.root).to_have_count(0)
    notebook.run("view")
    expect(view.root.get_by_role("button", name="Play", exact=True)).to_be_visible()
    view.shows(generation=f"generation {notebook.ask('reached')}")


def test_it_follows_the_theme_and_keeps_names_as_text(notebook):
    view = View(notebook, f"lp.Pattern('block').with_notes(name={HOSTILE!r}).explore()")
    view.shows(name=HOSTILE)
    expect(view.page.locator(".jp-OutputArea img[src=x]")).to_have_count(0)
    for theme, is_dark in [("Dark", True), ("Light", False)]:
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(view.root).to_have_attribute("data-theme", theme.lower())
        expect(view.page.locator("#jupyterlab-splash")).to_have_count(0)
        assert (view.brightness(8, 8) < 50) == is_dark


def test_a_saved_notebook_shows_the_last_picture(notebook):
    view = View(notebook, "lp.Pattern('acorn').explore()")
    still = view.page.locator(".jp-OutputArea figure")
    expect(still).to_be_hidden()
    view.press("Play")
    expect(still).to_contain_text(re.compile(r"generation [1-9]"))
    view.go_to("5206")
    expect(still).to_contain_text("generation 5,206")
    notebook.command("docmanager:save")
    saved = nbformat.read(notebook.path, as_version=4).cells[0].outputs[-1].data
    assert "image/png" in saved and "633 cells" in saved["text/html"]

    notebook.command("notebook:shutdown-kernel")
    view.page.reload()
    expect(still.locator("img")).to_be_visible()
