"""Signals, progress, threads and fork."""

import io
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tqdm import tqdm

import lifeplane as lp

EXPLOSION = lp.Pattern("2o$obo!", rule="B2/S")


def interrupt(call):
    """The timer needs the GIL, and none of these calls would end by itself."""
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()
    timer.join()


def test_ctrl_c_leaves_a_true_generation():
    life = lp.Universe(EXPLOSION)
    interrupt(lambda: life.advance(10**9))
    life.advance(2)
    assert life.pattern == EXPLOSION.advance(life.generation)


def test_ctrl_c_leaves_an_array_untouched(soup):
    board = soup(600, 600)
    interrupt(lambda: lp.step_in_place(board, 10**15, rule="B34/S34", edges="wrap"))
    assert np.array_equal(board, soup(600, 600))


@pytest.mark.parametrize(
    "call",
    [
        lambda: EXPLOSION.advance(10**9),
        lambda: EXPLOSION.advance(60_000),
        lambda: lp.step_in_place(EXPLOSION.to_array(), 60_000, rule="B2/S", edges="grow"),
        lambda: lp.step_growing(EXPLOSION.to_array(), 60_000, rule="B2/S"),
        lambda: lp.trajectory(lp.Pattern.soup(600, 600).to_array(), 10**15, every=10**14, rule="B34/S34"),
        lambda: EXPLOSION.identify(limit=10**9),
        lambda: EXPLOSION.settle(limit=10**9),
        lambda: list(lp.settle_each([EXPLOSION] * 3, limit=10**9)),
        lambda: lp.Universe("glider").series(10**12),
        lambda: lp.Pattern("glider").animate(10_000, size=(2000, 2000)),
    ],
)
def test_ctrl_c_stops_every_long_call(call):
    interrupt(call)


def test_an_interrupted_search_resumes():
    census = lp.Census("k_stop")
    interrupt(lambda: census.search(10**12))
    soups = census.soups + 50
    assert census.search(soups) == lp.search("k_stop", soups)


def test_progress_goes_to_tqdm():
    with tqdm(file=io.StringIO()) as bar:
        lp.Universe(lp.Pattern("acorn").with_generation(7)).advance(10**20, progress=bar)
        assert bar.n == bar.total == 10**20
    with tqdm(file=io.StringIO()) as bar:
        lp.Census("k_bar").search(100).search(300, progress=bar)
        assert bar.n == bar.total == 300
    assert lp.Pattern("glider").advance(2**1024, progress=True).population == 5


def test_a_report_can_stop_the_run_but_not_enter_it():
    life = lp.Universe(EXPLOSION)
    seen = []

    def report(done, total):
        seen.append((done, total))
        if len(seen) == 3:
            life.advance(5)

    with pytest.raises(RuntimeError, match="middle of another call"):
        life.advance(10**9, progress=report)
    assert seen == sorted(seen) and seen[-1][0] <= life.generation and seen[0][1] == 10**9


def test_threads_share_a_universe_and_patterns():
    life = lp.Universe("acorn")
    acorn = lp.Pattern("acorn")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(life.advance, range(100)))
        assert len(set(pool.map(acorn.advance, [4950] * 16)) | {life.pattern}) == 1


def work(_=None):
    board = lp.Pattern.soup(2048, 2048).to_array()
    lp.step_in_place(board, 50, edges="wrap")
    return int(board.sum()), lp.search("k_fork", 50).counts


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_threads_of_its_own():
    wanted = work()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(work).get(120) == wanted
