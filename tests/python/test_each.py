"""`settle_each`, which must agree with `Pattern.settle`."""

import itertools

import numpy as np
import pytest

import lifeplane as lp


def test_each_answer_is_the_single_one():
    far = lp.Pattern("r-pentomino").shift(2**1000, -(2**999))
    items = [*(lp.Pattern.soup(6, 6, seed=seed) for seed in range(700)), "gosper-gun", "xq4_153", "b!", far]
    singles = [(item if isinstance(item, lp.Pattern) else lp.Pattern(item)).settle() for item in items]
    for threads in (1, None):
        answers = list(lp.settle_each(items, threads=threads))
        assert answers == singles
        assert [fate.pattern.generation for fate in answers] == [fate.pattern.generation for fate in singles]
    assert list(lp.settle_each([])) == []


def test_a_stack_of_arrays_with_a_rule_and_a_limit():
    boards = np.random.default_rng(1).random((20, 8, 8)) < 0.5
    patterns = [lp.Pattern.from_array(board) for board in boards]
    singles = [pattern.with_rule("B36/S23").settle(limit=50) for pattern in patterns]
    assert {fate.settled for fate in singles} == {True, False}
    for items in (boards, patterns, map(str, patterns)):
        assert list(lp.settle_each(items, rule="B36/S23", limit=50)) == singles


def test_an_endless_source_is_read_only_a_little_ahead():
    numbers = itertools.count()
    fates = lp.settle_each(("3o!" for _ in numbers), threads=1)
    assert next(numbers) == 0
    assert [fate.lifespan for fate in itertools.islice(fates, 1000)] == [0] * 1000
    fates.close()
    assert next(numbers) <= 1000 + 257


@pytest.mark.parametrize("bad", ["no such thing", [[0, 2]], None, "\ud800"])
def test_a_bad_item_is_named_after_the_answers_before_it(bad):
    fates = lp.settle_each(["acorn", "block", bad, "block"])
    assert [next(fates).lifespan, next(fates).lifespan] == [5206, 0]
    with pytest.raises(ValueError, match=r"^pattern 2: "):
        next(fates)


def test_errors_of_the_source_of_the_work_and_of_the_arguments():
    def source():
        yield "acorn"
        raise OSError("the disk is gone")

    fates = lp.settle_each(source())
    assert next(fates).lifespan == 5206
    with pytest.raises(OSError, match=r"^the disk"):
        next(fates)
    with pytest.raises(MemoryError, match=r"^pattern 1: "):
        list(lp.settle_each(["block", lp.Pattern.soup(2000, 2000)], memory=2 << 20))
    with pytest.raises(TypeError, match="iterable of patterns"):
        lp.settle_each("acorn")
    with pytest.raises(ValueError, match="rule"):
        lp.settle_each([], rule="B9")
