"""Honest slips keep their follow-through, constants earn none, and only a likely mistake is named."""

from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from autograder.bank import Array, Follow, Number, Part, Variant
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.handout import Handout
from autograder.bank.marker import Marker
from autograder.grading.jobs import GradingSpec, Job
from autograder.grading.notebook.submission import Submission
from autograder.grading.workers.pool import Worker
from autograder.render.cells import notebook_cells
from autograder.render.notebook import answered, notebook_text

BANK = Bank()
ASSIGNMENTS = [list("ABCDEFGH"), ["C2", "C3", "C4"], ["X1", "X2", "X3", "X4"]]
IDS = [id for ids in ASSIGNMENTS for id in ids]
RULES = [(id, blank.name) for id in IDS for blank in BANK[id].short_blanks if blank.follows]
USE_NO_NUMBERS = {"c_bias", "f_units"}
EXTREMES = [0, *(sign * 10.0**power for sign in (1, -1) for power in (-30, -9, -5, 4, 9, 15, 30))]
NO_READING = """
b_partner_w = 1e-9; b_partner_bias = 0; b_alpha = 1e15; b_c = -1e15
c_value = c_dead = c_folded = 1e15; c_share = .5001; c_bias = 0
f_slope = 1e-9; f_cells = 1; f_units = 2
g_ceiling = 1e12; g_near = 0; g_far = 1e6
h_alpha_1 = h_alpha_3 = 1e15; h_alpha_2 = -1e15
c2_margin = 1e9; c2_steepness = 0; c4_exponent = 1e-9; c4_growth = 1
x1_inner = 1e-9; x1_scaled = 0; x2_width = x2_neurons = 1e15
x3_floor = 1e30; x3_radius = 0; x4_share = .5; x4_steepness = 0
"""


@cache
def marker_and_pool(id):
    return Marker(BANK[id]), draw_pool(BANK[id], "slips", 12)


def carried(marker, name, variant, start, **others):
    """The verdict on `start` carried forward correctly, or None if that gives no answer or the key."""
    later = marker.blanks[name]
    try:
        with np.errstate(all="ignore"):
            value = later.read(later.follows.rule(variant, float(start)))
    except (ValueError, ArithmeticError):
        return None
    verdict = marker.mark(variant, {later.follows.earlier: start, name: value} | others)[name]
    return None if verdict.outcome == "right" else verdict


@pytest.mark.parametrize(("id", "name"), RULES)
def test_honest_slips_keep_their_follow_through(id, name):
    marker, pool = marker_and_pool(id)
    earlier = marker.blanks[marker.blanks[name].follows.earlier]
    outcomes = {}
    for index, variant in enumerate(pool):
        key = earlier.key_for(variant)
        slips = [-key, 2 * key, key / 2, 10 * key, key / 10, key + 1, key - 1, round(key, 1), 1.1 * key]
        if name not in USE_NO_NUMBERS:
            slips += [0.7 * key, 1.3 * key]
        for slip in [*slips, *earlier.wrong_answers(variant).values()]:
            if abs(slip) > earlier.tolerance and (verdict := carried(marker, name, variant, slip)):
                outcomes[index, slip] = verdict.outcome
    assert outcomes
    assert [case for case, outcome in outcomes.items() if outcome != "follows"] == []


@pytest.mark.parametrize(("id", "name"), RULES)
def test_no_extreme_constant_earns_follow_through(id, name):
    marker, pool = marker_and_pool(id)
    for variant in pool[:2]:
        for start in EXTREMES:
            if verdict := carried(marker, name, variant, start):
                assert (verdict.outcome, verdict.mistakes) == ("wrong", []), start
                assert "but earns no marks" in verdict.reason


@pytest.mark.parametrize(
    ("id", "answers", "most"),
    [
        ("C", {"c_share": 0.2, "c_bias": -1.3863}, 0.45),
        ("F", {"f_cells": 26, "f_units": 52}, 0.45),
        ("F", {"f_slope": 0.01, "f_cells": 1}, 0),
        ("G", {"g_ceiling": 200, "g_near": 0.005}, 0),
        ("C4", {"c4_exponent": 0.01, "c4_growth": 1}, 0.05),
    ],
)
def test_an_ordinary_pair_that_follows_for_everyone_earns_marks_for_few(id, answers, most):
    marker, _ = marker_and_pool(id)
    _, later = answers
    verdicts = [marker.mark(variant, answers)[later] for variant in marker.sample.variants[:60]]
    assert all(verdict.outcome == "right" or "follows" in verdict.reason for verdict in verdicts)
    assert np.mean([verdict.outcome == "follows" for verdict in verdicts]) <= most


def test_a_slip_that_makes_everyones_answer_zero_earns_nothing():
    marker, pool = marker_and_pool("C")
    variant = Variant(**vars(pool[0]) | {"alpha": 2, "level": 0.5})  # forgetting alpha gives one half
    assert carried(marker, "c_bias", variant, 0.5001).outcome == "wrong"
    assert carried(marker, "c_bias", variant, 0.125).outcome == "follows"


def test_an_answer_that_followed_can_be_followed_in_turn():
    marker, pool = marker_and_pool("F")
    variant = pool[0]
    slope = 1.3 * marker.blanks["f_slope"].key_for(variant)
    cells = marker.blanks["f_cells"].follows.rule(variant, slope)
    assert carried(marker, "f_units", variant, cells, f_slope=slope).outcome == "follows"
    assert carried(marker, "f_units", variant, cells, f_slope=1e9).outcome == "wrong"


def graded(worker, problems, written):
    """The real grader's verdicts on a notebook with these answers."""
    pools = {problem.id: draw_pool(problem, "sheet", 1) for problem in problems}
    cells = notebook_cells("Sheet", problems, pools, issued_to="ann")
    handout = Handout("sheet", "Sheet", problems, pools, cells, "ann")
    lines = {name: f"{name} = {value}" for name, value in written.items()}
    notebook = notebook_text(answered(handout, "ann", lines)).encode()
    result = worker.grade(
        GradingSpec.of(handout, "hidden"), Job("ann", Submission({"sheet.ipynb": notebook}))
    )
    return [verdict for part in result.parts for verdict in part.verdicts]


def test_a_sheet_that_needs_no_reading_earns_nothing_from_the_grader():
    slip = "math.log((1 - my_A.p) / my_A.p)"  # the logit with the wrong sign
    sheet = {"a_z": slip, "a_x": f"my_A.center + {slip} / my_A.w"}  # the control, which takes reading
    exec(NO_READING, {}, sheet)
    verdicts = []
    with closing(Worker()) as worker:
        for ids in ASSIGNMENTS:
            verdicts += graded(worker, [BANK[id] for id in ids], sheet)
    assert {verdict.blank for verdict in verdicts if verdict.given} == set(sheet)
    assert [verdict.blank for verdict in verdicts if verdict.score] == ["a_x"]


def marker_of(*blanks, pool=()):
    """A marker for these blanks, on the numbers of problem A."""
    return Marker(replace(BANK["A"], parts=[Part("all", "All", list(blanks))]), pool)


def mine(**numbers):
    return Variant(**{"w": 2, "center": 1.5, "left": 0.7, "other_w": 4} | numbers)


CENTER = Number("center", "the center", lambda v: v.center)
SCALED = Number(
    "scaled",
    "it scaled",
    lambda v: v.center * v.other_w,
    follows=Follow("center", lambda v, c: c * v.other_w),
)
DOUBLE = Number("double", "twice it", lambda v: 2 * v.center, follows=Follow("center", lambda v, c: 2 * c))
MOVED = Number(
    "moved", "it moved", lambda v: v.center + v.left, follows=Follow("center", lambda v, c: c + v.left)
)


@pytest.mark.parametrize(
    ("key", "start", "earn"),
    [
        (1.5, 1.6, {"moved", "scaled", "double"}),
        (1.5, 1.9, {"moved", "scaled"}),
        (1.5, 4.4, {"moved"}),
        (1.5, 44, set()),
        (1.5, 0.004, set()),
        (0, 0.3, {"moved", "scaled"}),
        (0.01, -0.3, {"moved", "scaled"}),
        (0.01, 0.013, {"moved", "scaled"}),
        (0, 1e4, set()),
    ],
)
def test_a_slip_may_be_larger_where_the_step_takes_more_of_ones_own_numbers(key, start, earn):
    answers = {"center": start, "scaled": 4 * start, "double": 2 * start, "moved": start + 0.7}
    verdicts = marker_of(CENTER, SCALED, DOUBLE, MOVED).mark(mine(center=key), answers)
    assert {name for name, verdict in verdicts.items() if verdict.outcome == "follows"} == earn


def test_only_a_classmates_answers_are_marked_differently_with_a_pool():
    answers = {"center": -1.5, "scaled": -6}
    for pool, outcome in [([], "follows"), ([mine(center=3)], "follows"), ([mine(center=-1.5)], "wrong")]:
        verdict = marker_of(CENTER, SCALED, pool=pool).mark(mine(), answers)["scaled"]
        assert verdict.outcome == outcome
    assert "a different set of numbers" in verdict.reason


@pytest.mark.parametrize(
    ("start", "outcome"),
    [
        ([-2, 15], "follows"),
        ([0, 1.9], "follows"),
        ([1e15, 1e15], "wrong"),
        ([1e-9, 1e-9], "wrong"),
        ([2, 1e6], "wrong"),
    ],
)
def test_an_array_is_judged_by_the_same_rule(start, outcome):
    pair = Array("pair", "a pair", lambda v: [v.w, v.center], shape=2)
    moved = Array(
        "moved", "it moved", lambda v: np.add([v.w, v.center], v.left), shape=2,
        follows=Follow("pair", lambda v, pair: pair + v.left),
    )  # fmt: skip
    verdicts = marker_of(pair, moved).mark(mine(), pair.by_box(start) | moved.by_box(np.add(start, 0.7)))
    assert verdicts["moved-2"].outcome == outcome


@pytest.mark.parametrize(
    ("given", "wrong", "named", "words"),
    [
        (0.73, {}, [], "rounded too coarsely"),
        (0.73, {"near": 0.7295}, [], "rounded too coarsely"),
        (0.7295, {"near": 0.7295}, ["near"], ""),
        (0.73, {"exact": 0.73}, ["exact"], "may only be rounded"),
        (1, {"step": 1}, ["step"], ""),
        (0.72, {}, [], ""),
        (0.25, {"one": 0.25, "two": 0.2504, "far": 0.3}, ["one", "two"], "may be any one"),
    ],
)
def test_a_mistake_is_named_as_certain_only_if_nothing_else_fits(given, wrong, named, words):
    methods = {name: lambda v, value=value: value for name, value in wrong.items()}
    verdict = marker_of(Number("y", "y", lambda v: 0.7346, wrong=methods)).mark(mine(), {"y": given})["y"]
    assert (verdict.outcome, verdict.mistakes) == ("wrong", named)
    assert words in verdict.reason if words else not verdict.reason
    assert "0.73" not in verdict.reason


def test_a_mistake_is_not_named_in_an_answer_that_follows_from_an_earlier_one():
    marker = marker_of(CENTER, replace(MOVED, wrong={"unmoved": lambda v: v.left}))
    assert marker.mark(mine(), {"center": 0, "moved": 0.7})["moved"].mistakes == []
    assert marker.mark(mine(), {"center": 1.5, "moved": 0.7})["moved"].mistakes == ["unmoved"]
