"""The kernel's half of the widget, without a browser."""

import subprocess
import sys
import time

import pytest

import lifeplane as lp


class Browser:
    def __init__(self, view):
        self.view = view
        self.answers = []
        view.send = lambda answer, pictures: self.answers.append((answer, pictures))

    def request(self, *commands, drawn=None):
        asked = {"view": 1, "width": 320, "theme": "light", "pointer": None, "drawn": drawn}
        self.view._receive(self.view, asked | {"commands": commands}, [])
        return self.answers[-1]

    def finish(self, *commands):
        answer, _ = self.request(*commands)
        while answer["isBusy"]:
            time.sleep(0.001)
            answer, _ = self.request(drawn=answer["revision"])
        return answer


def test_only_the_screen_is_sent_and_only_when_it_changes():
    vast = lp.Pattern("gosper-gun").advance(10**40)
    browser = Browser(vast.explore(height=200))
    answer, (png,) = browser.request(["command", "fit"])
    assert len(png) < 10_000 and answer["texts"]["population"] == "population 1.666667e39"
    assert vast.crop(browser.view.region) == vast == browser.view.pattern
    assert browser.request(drawn=answer["revision"])[1] == []


def test_a_universe_is_explored_as_a_copy_within_its_limits():
    life = lp.Universe("gosper-gun", engine="sparse", memory=1 << 16)
    browser = Browser(life.explore())
    answer = browser.finish(["go_to", "1e9"])
    reached = browser.view.pattern
    assert "memory" in answer["failure"] and not answer["isRunning"]
    assert reached == life.pattern.advance(reached.generation) and life.generation == 0


def test_a_closed_view_keeps_its_pattern():
    view = lp.Pattern("glider").with_notes(name="mine").explore()
    Browser(view).finish(["go_to", "4"], ["flip", [5, 5]])
    view.close()
    assert view.pattern.population == 6 and view.pattern.name == "mine"


def test_a_front_end_without_widgets_gets_a_picture():
    data, _ = lp.Pattern("glider").with_notes(name="<i>").explore()._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} < set(data)
    assert "&lt;i&gt;" in data["text/html"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("keywords", [{"height": 0}, {"height": 10**30}, {"theme": "blue"}])
def test_bad_keywords_are_refused(keywords):
    with pytest.raises(ValueError, match=r"pixels high|light, dark"):
        lp.Pattern("glider").explore(**keywords)


def test_without_the_extra_the_error_says_what_to_install():
    code = "import sys; sys.modules['anywidget'] = None; import lifeplane; lifeplane.Pattern().explore()"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False).stderr
    assert error.splitlines()[-1].startswith("ImportError") and "pip install anywidget" in error
