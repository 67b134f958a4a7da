"""Answers for many patterns."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial

from numpy.typing import ArrayLike

from . import _answers, _native
from ._pattern import Pattern, Settlement

# How many patterns for each thread may wait for their answers. It is a judgement: more would keep the threads
# busy for longer behind a slow pattern, but each takes memory.
_READ_AHEAD = 256
# More than one answer is yielded for each pattern that is read, so that a backlog of them shrinks. But reading
# goes on meanwhile, so that the threads have work.
_ANSWERS_PER_READ = 2
_BAD_PATTERN = (ValueError, TypeError, MemoryError)


def settle_each(
    patterns: Iterable[Pattern | str | ArrayLike],
    *,
    rule: str | None = None,
    limit: int | None = None,
    threads: int | None = None,
    memory: int | None = None,
) -> Generator[Settlement, None, None]:
    """Yields what `Pattern.settle` gives for each pattern, in order, working on every core.

    It reads a few hundred patterns ahead for each thread, so they may be endless. A bad one raises an error that
    names its index, after the answers before it. Closing or dropping the generator stops the work.

    >>> [fate.lifespan for fate in settle_each(["r-pentomino", "3o!", [[1, 1]]])]
    [1103, 0, 1]

    Args:
        patterns: Patterns, texts or 2-D arrays, such as the boards of a 3-D array.
        rule: Replaces the rule of each.
        limit: The most generations to run each for.
        threads: The most threads to use. The default is one for each core.
        memory: The most bytes for all threads together. The default is half of the machine's.
    """
    if isinstance(patterns, str | bytes | Pattern):
        raise TypeError("settle_each takes an iterable of patterns; for one, use Pattern.settle")
    if rule is not None:
        rule = Pattern(rule=rule).rule
    start = partial(_native.Settler, limit, threads or 0, memory)
    return _settlements(_converted(iter(patterns), rule), start, threads)


def _converted(items: Iterator[Pattern | str | ArrayLike], rule: str | None) -> Iterator[Pattern]:
    for index, item in enumerate(items):
        try:
            if isinstance(item, str):
                pattern = Pattern(item, rule=rule)
            else:
                pattern = item if isinstance(item, Pattern) else Pattern.from_array(item)
                pattern = pattern if rule is None else pattern.with_rule(rule)
        except _BAD_PATTERN as error:
            raise _with_index(error, index) from None
        yield pattern


def _settlements(
    patterns: Iterator[Pattern], start: Callable[[], _native.Settler], threads: int | None
) -> Generator[Settlement, None, None]:
    read = 0
    answered = 0
    failure = None
    with closing(start()) as settler:
        most_waiting = _READ_AHEAD * (threads or os.cpu_count() or 1)
        while True:
            try:
                settler.put(next(patterns)._inner)
            except StopIteration:
                break
            except Exception as error:  # noqa: BLE001 - it is raised after the answers before it
                failure = error
                break
            read += 1
            for _ in range(_ANSWERS_PER_READ):
                if read - answered < most_waiting and not settler.is_ready():
                    break
                yield _take(settler, answered)
                answered += 1
        for index in range(answered, read):
            yield _take(settler, index)
    if failure is not None:
        raise failure


def _take(settler: _native.Settler, index: int) -> Settlement:
    try:
        board, fields = settler.take()
    except _BAD_PATTERN as error:
        raise _with_index(error, index) from None
    return Settlement(Pattern._of(board), **_answers.settlement_fields(fields))


def _with_index(error: Exception, index: int) -> Exception:
    kind = next(kind for kind in _BAD_PATTERN if isinstance(error, kind))
    return kind(f"pattern {index}: {error}")
