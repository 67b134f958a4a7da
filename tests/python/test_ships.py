"""Ships, and finding and replacing."""

import pickle

import numpy as np
import pandas as pd
import pytest

import lifeplane as lp

GLIDER = lp.Pattern("glider")


def test_ships_make_a_table_from_which_they_are_rebuilt():
    ash = lp.Pattern("r-pentomino").advance(10**30)
    ships = ash.ships()
    assert pd.DataFrame(ships).direction.value_counts().to_dict() == {"SE": 3, "NW": 2, "NE": 1}
    assert {lp.Pattern(ship.rle).move_to(ship.x, ship.y) for ship in ships} == set(ash.extract(GLIDER))
    assert pickle.loads(pickle.dumps(ships)) == ships


def test_gaps_may_be_any_iterable_of_whole_numbers():
    tape = GLIDER | GLIDER.shift(-10, -10) | GLIDER.shift(-30, -30)
    timings = pd.DataFrame(tape.ships()).timing
    for gaps in ([40, 80], iter((40, 80)), np.diff(timings), timings.diff().dropna()):
        assert GLIDER.stream(gaps) == tape


def test_a_rewound_collision_runs_forward_to_itself():
    collision = GLIDER.collisions("blinker")[3]
    assert collision.rewind(10**20 + 1).advance(10**20 + 1) == collision


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: GLIDER.advance(-4), "rewind"),
        (lambda: GLIDER.rewind(-4), "negative"),
        (lambda: GLIDER.stream([90, 5]), "gap 2"),
        (lambda: GLIDER.stream([-90]), "negative"),
        (lambda: GLIDER.stream([float("nan"), 90]), "whole number, not nan"),
        (lambda: GLIDER.find(GLIDER, loose=True, dead="o!"), "not both"),
        (lambda: GLIDER.collisions("acorn"), "not periodic"),
        (lambda: lp.Pattern("acorn").rewind(), "cannot be rewound"),
    ],
)
def test_a_refusal_names_its_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_matches_may_be_loose_or_masked_and_are_replaced():
    beacon = lp.Pattern("2o$2o$2b2o$2b2o!")
    block = lp.Pattern("block")
    assert beacon.find(block) == []
    assert set(beacon.extract(block, loose=True)) == {block, block.shift(2, 2)}
    assert len(beacon.find(block, dead="2$2bo!")) == 6
    assert not beacon.replace(block, lp.Pattern(), loose=True)
    assert GLIDER.rotate().replace(GLIDER, GLIDER.advance(5)) == GLIDER.rotate().advance(5)


def test_identify_gives_the_range_of_rules():
    found = lp.Pattern("blinker").identify()
    assert (found.min_rule, found.max_rule) == ("B3i/S2i", "B2-a345678/S01c2345678")
