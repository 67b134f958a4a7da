"""Searches here and on executors, which must all agree."""

import os
import pickle
import signal
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import lifeplane as lp


def test_a_census_adds_up_pickles_and_gives_its_soups_back(tmp_path):
    whole = lp.search("k_abc", 300)
    assert lp.search("k_abc", 100) + lp.search("k_abc", 200, first=100) == whole
    assert pickle.loads(pickle.dumps(whole)) == whole and whole.ranges == [range(300)]
    whole.save(tmp_path / "census.json")
    assert lp.Census.load(tmp_path / "census.json") == whole
    assert pd.DataFrame(whole.objects).loc[0, "name"] == "block"
    rare = whole.objects[-1]
    assert rare.apgcode in whole.soup(rare.samples[0]).settle().counts
    with pytest.raises(ValueError, match="overlap"):
        whole + whole


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, get_context("spawn"))])
def test_the_standard_executors(pool):
    options = {"first": 17, "symmetry": "C2_1", "rule": "B38/S23"}
    with pool(2) as executor:
        assert lp.search("k_pool", 500, executor=executor, **options) == lp.search("k_pool", 500, **options)


class Flaky(Executor):
    """Runs each batch at once, but fails the submissions that it is told to."""

    def __init__(self, failures):
        self.failures = failures
        self.submitted = 0

    def submit(self, call, *arguments):
        future = Future()
        self.submitted = self.submitted + 1
        if self.submitted in self.failures:
            future.set_exception(ConnectionError("the worker is gone"))
        else:
            future.set_result(call(*arguments))
        return future


def test_few_batches_are_in_flight_and_lost_ones_are_retried():
    executor = Flaky({2, 7})
    out = []
    census = lp.search(
        "k_few",
        400,
        executor=executor,
        batch=20,
        in_flight=3,
        progress=lambda done, _: out.append(executor.submitted - done // 20),
    )
    assert census == lp.search("k_few", 400) and executor.submitted == 22 and max(out) <= 3 + 2


def test_a_checkpoint_outlives_a_failure(tmp_path):
    options = {"batch": 20, "in_flight": 1, "checkpoint": tmp_path / "search.json"}
    with pytest.raises(ConnectionError):
        lp.search("k_again", 200, executor=Flaky(range(5, 99)), **options)
    assert lp.Census.load(options["checkpoint"]).soups == 80
    rest = Flaky(())
    assert lp.search("k_again", 200, executor=rest, **options) == lp.search("k_again", 200)
    assert rest.submitted == 6
    with pytest.raises(ValueError, match="root"):
        lp.search("k_other", 200, **options)
    assert lp.Census.load(options["checkpoint"]).root == "k_again"


def test_dask_with_a_worker_killed_midway():
    soups = 4000
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **on_loopback) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        killed_at = []

        def kill_once(done, total):
            if done >= total // 4 and not killed_at:
                killed_at.append(done)
                os.kill(victim, signal.SIGKILL)

        spread = lp.search(
            "k_dask", soups, executor=client.get_executor(), batch=100, in_flight=8, progress=kill_once
        )
        assert killed_at[0] < soups // 2 and victim not in client.run(os.getpid, on_error="ignore").values()
    assert spread == lp.search("k_dask", soups)


def test_limits_belong_to_the_census(tmp_path):
    limits = {"max_generations": 30_000, "max_population": 5000}
    path = tmp_path / "c.json"
    with ThreadPoolExecutor(1) as pool:
        census = lp.search("k_abc", 20, checkpoint=path, executor=pool, **limits)
    assert (census.max_generations, census.max_population) == (30_000, 5000)
    assert census == lp.search("k_abc", 20, **limits) == lp.Census.load(path)
    assert lp.Census("k_abc", max_generations=10**6) == lp.Census("k_abc")
    with pytest.raises(ValueError, match="different limits"):
        census + lp.search("k_abc", 5, first=20)
    with pytest.raises(ValueError, match="different limits"):
        lp.search("k_abc", 30, checkpoint=path)
    with pytest.raises(ValueError, match="at least 1"):
        lp.Census("k_abc", max_population=0)


def test_tables_hauls_reports_and_speeds(tmp_path):
    census = lp.search("k_abc", 20)
    assert census.speeds == {"xq4_153": "c/4 diagonal", "xq4_27dee6": "c/2 orthogonal"}
    assert "c/4 diagonal" in census._repr_html_()
    census.save(tmp_path / "t.csv", "csv")
    table = pd.read_csv(tmp_path / "t.csv")
    assert dict(zip(table["apgcode"], table["count"], strict=True)) == census.counts
    assert "@NUM_SOUPS 20\n" in census.to_text("haul") and "<svg" in census.to_text("html")
    with pytest.raises(ValueError, match="from 0 on"):
        lp.search("k_abc", 1, first=1).save(tmp_path / "haul.txt", "haul")
    with pytest.raises(ValueError, match="format must be one of"):
        census.to_text("xml")
    assert not (tmp_path / "haul.txt").exists()


@pytest.mark.parametrize("executor", [None, Flaky(())])
def test_a_find_is_announced_once(executor):
    told = []
    census = lp.search("k_million", 20, first=14_320, executor=executor, announce=told.append)
    [find] = [announcement for announcement in told if announcement.kind == "rare"]
    assert (find.soup, find.pattern) == (14_329, census.soup(14_329)) and find.apgcode.startswith("yl144")
    assert str(find) == f"found {find.apgcode} (block-laying switch engine) in k_million14329"


@pytest.mark.parametrize("executor", [None, Flaky(())])
def test_a_slow_search_warns_at_the_callers_line_and_names_the_limits(executor):
    with pytest.warns(UserWarning) as caught:
        lp.search("k_a", 2, rule="B2/S", executor=executor)
    assert any("max_generations= and max_population=" in str(warning.message) for warning in caught)
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("executor", [None, Flaky(())])
def test_a_search_keeps_to_its_memory(executor):
    with pytest.raises(MemoryError):
        lp.search("k_a", 1, rule="B2/S", memory=1 << 20, executor=executor)
