"""Nothing is lost, misread or left running."""

import copy
import json
import os
import pickle
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tqdm.auto

import lifeplane as lp
from lifeplane import _batches

SAVED = Path(__file__).parents[2] / "tests" / "cases" / "saved"


def blinker():
    board = np.zeros((5, 6), np.uint8)
    board[2, 1:4] = 1
    return board


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_keeps_its_rectangle(duplicate):
    for pattern in (lp.Pattern.from_array(blinker()).shift(3, 10**30), lp.Pattern.from_array(0 * blinker())):
        assert duplicate(pattern).with_edges("wrap").rule == "B3/S23:T6,5"
        assert duplicate(pattern).with_edges("wrap") == pattern.with_edges("wrap")
        assert duplicate(lp.Universe(pattern)).pattern.with_edges("dead").rule == "B3/S23:P6,5"


@pytest.mark.parametrize("release", ["1.1", "1.2"])
def test_the_pickles_of_each_release_open(release):
    pattern, life, census = pickle.loads((SAVED / f"{release}.pickle").read_bytes())
    assert pattern == life.pattern == lp.Pattern("glider").shift(-1, -1)
    assert (pattern.rule, pattern.generation, pattern.author) == ("B36/S23:T8,8", 7, "lifeplane")
    assert life.engine == "dense" and census == lp.search("k_saved", 20)


@pytest.mark.parametrize("release", ["1.1", "1.2"])
def test_the_pickled_answers_of_each_release_open(release):
    settlement, identity = pickle.loads((SAVED / f"{release}-answers.pickle").read_bytes())
    assert settlement == lp.Pattern("r-pentomino").settle()
    assert identity == lp.Pattern("gosper-gun").identify()


@pytest.mark.filterwarnings("ignore:.*unfinished")
def test_what_1_2_first_pickled_opens():
    framed, ships, matches, identity, picture, limited = pickle.loads(
        (SAVED / "1.2-workbench.pickle").read_bytes()
    )
    gliders = lp.Pattern("glider").stream([90])
    assert framed.with_edges("wrap").rule == "B3/S23:T4,2"
    assert (ships, matches) == (gliders.ships(), gliders.find("glider"))
    assert identity.min_rule == lp.Pattern("glider").identify().min_rule
    assert picture.region == (0, 0, 3, 3) and picture.data.startswith(b"\x89PNG")
    assert limited == lp.search("k_saved", 20, max_generations=500)


def test_a_checkpoint_keeps_what_it_holds(tmp_path):
    path = tmp_path / "search.json"
    whole = lp.search("k", 500, checkpoint=path)
    assert lp.Census("k").search(10, checkpoint=path) == whole == lp.Census.load(path)
    with pytest.raises(ValueError, match="overlap"):
        lp.search("k", 10, first=495).search(10, checkpoint=path)
    assert lp.Census.load(path) == whole

    path.write_text("my notes")
    with pytest.raises(ValueError, match="not a saved search"):
        lp.Census("k").search(10, checkpoint=path)
    assert path.read_text() == "my notes"


def test_a_checkpoint_serves_one_search_at_a_time(tmp_path):
    path = tmp_path / "search.json"
    with pytest.raises(OSError, match="another run"):
        lp.search("k", 10, checkpoint=path, progress=lambda *_: lp.search("k", 5, checkpoint=path))
    assert lp.search("k", 20, checkpoint=path).soups == 20


def test_a_hexagonal_search_from_1_1_goes_on_with_its_own_soups(tmp_path):
    path = tmp_path / "search.json"
    path.write_bytes((SAVED / "1.1-hexagonal-census.json").read_bytes())
    with pytest.warns(UserWarning, match="mirror images"), ThreadPoolExecutor(1) as pool:
        spread = lp.search("k_saved", 40, rule="B2/S34H", checkpoint=path, executor=pool)
    with pytest.warns(UserWarning, match="mirror images"):
        assert spread == lp.Census.load(SAVED / "1.1-hexagonal-census.json").search(40)
    with pytest.raises(ValueError, match="mirror images"):
        spread + lp.search("k_saved", 5, first=40, rule="B2/S34H")


def test_ctrl_c_stops_the_batches_on_a_thread_pool():
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    futures = []

    class Watched(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            return futures[-1]

    with pytest.raises(KeyboardInterrupt), Watched(1) as pool:
        timer.start()
        lp.search("k", 10**6, rule="B3/S12345", executor=pool)
    assert isinstance(futures[0].exception(), _batches.CancelledError)


def test_a_batch_that_is_cut_short_hands_back_its_other_soups():
    class Hasty(ThreadPoolExecutor):
        def submit(self, function, batch):
            return super().submit(function, replace(batch, stop=min(batch.stop, batch.start + 70)))

    with Hasty(1) as pool:
        assert lp.search("k", 300, executor=pool, batch=300) == lp.search("k", 300)


def test_a_batch_ends_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(_batches, "_LONGEST_SECONDS", 0)
    blank = lp.Census("k").__getstate__()
    result = _batches.search_batch(_batches.Batch(blank, 0, 10**12, _batches.StopEvent()))
    assert 0 < json.loads(result.census)["soups"] < 10**12


@pytest.mark.parametrize("is_spread", [False, True])
def test_a_search_passes_on_its_warnings(is_spread):
    with pytest.warns(UserWarning) as said, ThreadPoolExecutor(1) as pool:
        lp.search("k_a", 3, rule="B2/S", executor=pool if is_spread else None, batch=3)
    assert ["explosive" in str(warning.message) for warning in said] == [True, False]
    assert "3 of the soups" in str(said[1].message)


def test_a_blinking_background_needs_the_generation():
    once = blinker()
    twice = blinker()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        lp.step_in_place(once, 2, rule="B03/S23", edges="wrap")
        for generation in range(2):
            lp.step_in_place(twice, rule="B03/S23", edges="wrap", start_generation=generation)
    assert np.array_equal(once, twice)
    with pytest.warns(UserWarning, match="start_generation"):
        lp.step_in_place(twice, rule="B03/S23")


def test_a_mask_is_not_dropped():
    board = np.ma.masked_array(blinker(), blinker() == 1)
    for use in (lp.step_in_place, lp.Pattern.from_array):
        for masked in (board, list(board)):
            with pytest.raises(ValueError, match="masked"):
                use(masked)
    with pytest.raises(ValueError, match="masked"):
        lp.Pattern.from_cells(board[:, :2])
    assert lp.Pattern.from_array(np.ma.masked_array(blinker(), False)).population == 3


@pytest.mark.parametrize("view", [lambda a: a, lambda a: a.T, lambda a: a[:, ::-1]])
def test_any_true_byte_is_alive(view):
    board = view((blinker() * 255).view(bool))
    wanted = view(blinker())
    assert lp.Pattern.from_array(board) == lp.Pattern.from_array(wanted)
    lp.step_in_place(board)
    lp.step_in_place(wanted)
    assert np.array_equal(board, wanted)


def test_a_bar_is_made_with_its_total_from_any_integer(monkeypatch):
    totals = []
    make = tqdm.auto.tqdm
    monkeypatch.setattr(
        tqdm.auto, "tqdm", lambda **options: totals.append(options["total"]) or make(**options)
    )
    lp.step_in_place(blinker(), np.int64(4), progress=True)
    lp.Pattern("glider").advance(np.uint8(5), progress=True)
    lp.Universe("glider").series(np.int32(6), progress=True)
    assert totals == [4, 5, 6]


def test_threads_step_disjoint_halves_but_not_the_same_cells(soup):
    board = soup(300, 600)
    wanted = board[:, 300:].copy()
    lp.step_in_place(wanted, 3)

    def meanwhile(_done, _total):
        lp.step_in_place(board[:, 300:], 3)
        with pytest.raises(ValueError, match="another call"):
            lp.step_in_place(board[:, 299:])
        raise InterruptedError

    with pytest.raises(InterruptedError):
        lp.step_in_place(board[:, :300], 10**15, rule="B34/S34", edges="wrap", progress=meanwhile)
    assert np.array_equal(board[:, 300:], wanted)


def test_edges_are_spelled_as_in_the_command():
    glider = lp.Pattern("glider")
    assert glider.with_edges("klein").rule == glider.with_edges("klein-bottle").rule
    assert glider.with_edges("cross").rule == glider.with_edges("cross-surface").rule


def test_a_picture_replaces_its_file_in_one_step(tmp_path):
    path = tmp_path / "glider.png"
    path.write_bytes(b"old")
    os.link(path, tmp_path / "old.png")
    lp.Pattern("glider").draw().save(path)
    assert path.read_bytes().startswith(b"\x89PNG") and (tmp_path / "old.png").read_bytes() == b"old"


def test_a_front_end_without_html_gets_a_png():
    for shown in (lp.Pattern("pulsar"), lp.Universe("glider"), lp.Pattern("acorn").draw()):
        assert shown._repr_png_().startswith(b"\x89PNG")
    assert lp.Pattern("acorn").draw("svg")._repr_png_() is None


def test_identify_says_that_a_methuselah_settles():
    found = lp.Pattern("r-pentomino").identify()
    assert (found.kind, found.settles) == ("unknown", True)
