"""What a notebook shows, and the examples in the notebook, the docstrings and the manual."""

import base64
import doctest
import inspect
import pickle
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import lifeplane as lp

DOCS = Path(__file__).parents[2] / "docs"
HOSTILE = "<script>alert('&')</script><img src=x onerror=\"y\">"


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags = set()
        self.text = ""
        self.images = []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.images.append(base64.b64decode(dict(attributes)["src"].split("base64,")[1]))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("shown", "start"),
    [
        (lambda: lp.Pattern("acorn"), b"\x89PNG"),
        (lambda: lp.Pattern("block"), b"\x89PNG"),
        (lambda: lp.Pattern(), b"\x89PNG"),
        (lambda: lp.Pattern("gosper-gun").advance(10**40), b"\x89PNG"),
        (lambda: lp.Pattern("glider").with_rule("B3/S23:T100000,100000"), b"\x89PNG"),
        (lambda: lp.Pattern("pulsar"), b"GIF89a"),
        (lambda: lp.Universe("lwss"), b"GIF89a"),
        (lambda: lp.Pattern("acorn").animate(5, 10, trail=True, counter=True), b"GIF89a"),
        (lambda: lp.Pattern("gosper-gun").animate(cell_size=2), b"GIF89a"),
        (lambda: lp.Pattern("acorn").draw("svg", theme="dark"), b"<svg"),
    ],
)
def test_a_picture_or_an_animation(shown, start):
    (image,) = Page(shown()).images
    assert image.startswith(start)


def test_a_census_is_a_table_with_pictures():
    for census in (lp.search("k_abc", 20), lp.Pattern("r-pentomino").settle()):
        page = Page(census)
        assert "table" in page.tags and len(page.images) == len(census.counts) and "beehive" in page.text


def test_notes_stay_text():
    page = Page(lp.Pattern("glider").with_notes(name=HOSTILE, author=HOSTILE, comment=HOSTILE))
    assert page.text.count(HOSTILE) == 3 and "script" not in page.tags and len(page.images) == 1
    assert "b" not in Page(lp.Census("<b>")).tags


def test_only_the_pattern_as_it_was_read_shows_its_comments():
    whole = lp.Pattern("".join(f"#C remark {n}\n" for n in range(9)) + "x = 9, y = 1\n3o3b3o!")
    assert "remark 8" in Page(whole).text and "details" in Page(whole).tags
    for part in (whole.crop((0, 0, 3, 1)), whole[:3, :].advance(1), lp.Universe(whole[5:, :])):
        assert "remark" not in Page(part).text
    assert whole[:3, :].comments == whole.comments


def test_a_picture_says_which_region_it_covers():
    acorn = lp.Pattern("acorn").shift(10**30, 0)
    for picture in (acorn.draw(), acorn.draw("svg"), acorn.animate(3), acorn.draw(size=(50, 20))):
        assert acorn.crop(picture.region) == acorn and f"region={tuple(picture.region)}" in Page(picture).text
    assert acorn.draw(region=acorn.draw().region).data == acorn.draw().data
    assert acorn.draw(region=(1, 2, 3, 4)).region == (1, 2, 3, 4) and "region=(" in Page(acorn).text


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("glider", ["glider: spaceship of period 4", "c/4 diagonal", "xq4_153"]),
        ("gosper-gun", ["gun of period 30", "1 x glider"]),
        ("2o$o!", ["block: still life", "from generation1"]),
        ("diehard", ["dies", "130"]),
        ("acorn", ["unknown", "settle()"]),
    ],
)
def test_an_identity_is_a_card(pattern, words):
    found = lp.Pattern(pattern).identify()
    page = Page(found)
    assert len(page.images) == 1 and all(word in page.text for word in words), page.text
    assert "None" not in page.text and "Figures(" not in page.text
    restored = pickle.loads(pickle.dumps(found))
    assert restored == found and Page(restored).text == page.text


def test_a_picture_is_saved_under_its_own_ending(tmp_path):
    picture = lp.Pattern("glider").draw()
    picture.save(tmp_path / "glider.png")
    assert (tmp_path / "glider.png").read_bytes() == picture.data
    with pytest.raises(ValueError, match="not a gif"):
        picture.save(tmp_path / "glider.gif")


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(DOCS / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    html = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert "image/png" in html and "image/gif" in html and "xs4_33" in html


def test_the_docstrings_are_there_and_true():
    for public in filter(callable, map(vars(lp).get, lp.__all__)):
        members = [member for name, member in vars(public).items() if not name.startswith("_")]
        routines = [member for member in members if inspect.isroutine(member) or isinstance(member, property)]
        assert all(map(inspect.getdoc, [public, *routines])), public
    results = [
        doctest.testmod(module) for name, module in list(sys.modules.items()) if name.startswith("lifeplane")
    ]
    assert sum(result.attempted for result in results) > 10 and not any(result.failed for result in results)


@pytest.mark.parametrize("page", ["python.md", "cookbook.md"])
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (DOCS / page).read_text()
    examples = [
        code for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "Client(" not in code
    ]
    assert len(examples) >= 3
    exec("\n".join(examples), {})  # noqa: S102
