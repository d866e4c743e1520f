"""C1–C4: keys against independent sums, what the checks refuse, and what the notebook keeps back."""

import importlib
import inspect
import math
import runpy
from contextlib import closing
from fractions import Fraction
from functools import cache
from itertools import combinations
from pathlib import Path

import mpmath
import numpy as np
import pytest

from autograder.bank import Number
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.public import public_sources
from autograder.grading.sandbox import wire
from autograder.grading.workers.pool import Worker
from uatkit import Network, sigmoid
from uatkit.lemmas import METHODS

PROBLEMS = {id: Bank()[id] for id in ("C1", "C2", "C3", "C4")}
CHECKS = [pytest.param(p, check, id=check.test) for p in PROBLEMS.values() for check in p.folder.checks]
TRIAL = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "challenges.py"))
C3 = PROBLEMS["C3"]


@cache
def pool(id):
    return draw_pool(PROBLEMS[id], "tests", 200)


def draws(id):
    """A few variants, each with its numeric keys."""
    numbers = [blank for blank in PROBLEMS[id].blanks if isinstance(blank, Number)]
    return [(v, {blank.name: blank.key_for(v) for blank in numbers}) for v in pool(id)[:8]]


def inside(id, module):
    return importlib.import_module(f"{PROBLEMS[id].folder.module.__package__}.{module}")


def logistic(z):
    return 1 / (1 + mpmath.exp(-z))


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as worker:
        yield worker


def test_c1_keys():
    def H(v, x):
        return max(v.s + v.t * (max(v.k * (x - v.p), 0) + max(v.m * (x - v.q), 0)), 0)

    for v, key in draws("C1"):
        assert key["c1_height"] == pytest.approx(H(v, v.probe))
        assert H(v, key["c1_crossing"]) == pytest.approx(1)
        for z in (-20, (v.lo + v.hi) / 2, 20):
            clip = key["c1_floor"] + max(z - v.lo, 0) - max(z + key["c1_kink"], 0)
            assert clip == pytest.approx(np.clip(z, v.lo, v.hi))


def test_c1_repairs_are_the_formulas_that_separate():
    def rho(z):
        return max(z, 0)

    formulas = {
        "clip": lambda terms, v: min(sum(terms), 1),
        "flip": lambda terms, v: rho(1 - v),
        "terms": lambda terms, v: sum(min(term, 1) for term in terms),
        "kink": lambda terms, v: rho(sum(terms)) - rho(sum(terms) + 1),
        "unit": lambda terms, v: rho(sum(terms)) - rho(1 - sum(terms)),
        "twice": lambda terms, v: 1 - rho(1 - sum(terms)),
        "bare": lambda terms, v: 1 - v,
    }

    def separates(f):
        on_a = all(f(terms, 0) == 1 for terms in ([1, 0], [0.5, 0.5], [2, 3]))
        on_b = all(f([0, 0], v) == 0 for v in (1, 4))
        return on_a and on_b and all(0 <= f([u, u], v) <= 1 for u in (0, 0.25, 3) for v in (0, 0.5, 3))

    repairs = next(blank for blank in PROBLEMS["C1"].blanks if blank.name == "c1_repairs")
    assert {name for name in repairs.options if separates(formulas[name])} == set(repairs.key)


def test_c2_keys():
    for v, key in draws("C2"):
        assert key["c2_margin"] == pytest.approx(min(np.dot(v.w, b) for b in v.B) - np.dot(v.w, v.outside))
        assert logistic(-key["c2_steepness"] * key["c2_margin"] / 2) == pytest.approx(v.eps)
        weights = np.linalg.solve(np.vstack([np.transpose(v.B), np.ones(3)]), [*v.inside, 1])
        assert [key["c2_weight_1"], key["c2_weight_2"]] == pytest.approx(weights[:2])
        left, right = (mpmath.log(p / (1 - p)) for p in v.heights)
        z = left + (right - left) * (v.middle - v.left) / (v.right - v.left)
        assert key["c2_trapped"] == pytest.approx(float(logistic(z)))


def test_c3_keys():
    for v, key in draws("C3"):
        assert logistic(-key["c3_steepness"] * abs(v.x1 - v.x0) / 2) == pytest.approx(v.eps)
        assert v.N * logistic(key["c3_share"]) == pytest.approx(v.eps)
        assert 4 * key["c3_alpha"] / 3 == pytest.approx(v.E)
        assert key["c3_after"] == pytest.approx(v.excess - key["c3_alpha"] * v.H + key["c3_alpha"] / 2)
        error = Fraction(v.E) * Fraction(3, 4) ** int(key["c3_rounds"])
        assert error < v.goal < error * Fraction(4, 3)


def test_c4_keys():
    for v, key in draws("C4"):
        sizes = {eps: built for eps, built, _ in v.table}
        assert sizes[0.1] * 10 ** key["c4_exponent"] == pytest.approx(sizes[0.01])
        assert math.log(key["c4_growth"], 0.01 / v.tighter) == pytest.approx(key["c4_exponent"])
    assert all(n is None or n < built for v in pool("C4") for _, built, n in v.table)


def test_separable_draws_defeat_the_axes_and_the_centroid():
    for v in pool("C2"):
        offsets = np.subtract(v.B, v.outside)
        assert all((offsets @ w).min() < 0 for w in ([1, 0], [-1, 0], [0, 1], [0, -1], offsets.mean(axis=0)))


def test_inner_points_keep_the_promised_distance_from_the_edge():
    for v in pool("C2"):
        for a, b in combinations(np.subtract(v.B, v.inside), 2):
            assert abs(np.linalg.det([a, b])) / np.linalg.norm(a - b) >= 0.05


JUNK = [
    0,
    "text",
    math.nan,
    1e308,
    [],
    {},
    [0, 0],
    [[], []],
    [[1, 2], [3]],
    [1e308, -1e308],
    np.zeros((2, 2, 2)),
    object(),
    {"w": [0, 0], "bias": 0},
    {"weights": [1e308] * 3},
    Network.constant(0, depth=1),
    Network.constant(0.5, depth=3),
    Network.constant(1, depth=1, activation="relu"),
    Network.constant(0, depth=2, inputs=2),
    (Network.constant(0, depth=3), []),
    (Network.constant(0, depth=3), [(0.3, Network.constant(0.5))]),
    ([Network.constant(0)] * 3, 0),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("problem", "check"), CHECKS)
def test_junk_and_trivial_answers_are_the_students_failure(problem, check):
    test = getattr(problem.folder.checks_module, check.test)
    for junk in JUNK:

        def student(*_, junk=junk):
            return wire.unpack(wire.pack(junk))

        student.figure = lambda *args, student=student: [student()]
        given = {"student": student, "v": pool(problem.id)[0]}
        with pytest.raises(AssertionError):
            for case in check.cases.for_marking("tests", given["v"]):
                test(**{name: (given | {"case": case})[name] for name in inspect.signature(test).parameters})


@pytest.mark.parametrize(
    ("id", "part", "name", "body"),
    [
        ("C1", "overshoot", "overshoot", "(w, *_): return 1e6 * np.sign(w[0])"),
        (
            "C2",
            "grid",
            "gate_separator",
            "(A, B, gap, eps): return 1 - 0.999 * sum(and_gate(*box, gap, 1e-4) for box in B)",
        ),
    ],
    ids=["a guess of a million", "gates that pile up on B"],
)
def test_a_shortcut_that_only_sometimes_works_earns_nothing(worker, id, part, name, body):
    problem = PROBLEMS[id].only({part: None})
    cell = f"{PROBLEMS['C2'].folder.solutions['and_gate'].reference}\n\ndef {name}{body}"
    (verdict,) = TRIAL["grade"](worker, problem, pool(id)[0], {name: cell}, "tests")
    assert verdict.outcome == "wrong"


@pytest.mark.parametrize("method", METHODS)
def test_each_construction_gets_full_marks(worker, method):
    written = TRIAL["references"](C3) | {"set_set": TRIAL["construction"](method)}
    verdicts = TRIAL["grade"](worker, C3, pool("C3")[0], written, "tests")
    assert [verdict.outcome for verdict in verdicts] == ["right"] * len(C3.folder.checks)


@pytest.mark.parametrize(
    "trace",
    ["[]", "[(1.0, 0.5 - stairs)]", "[(0.75 * E, 0.5 - stairs / (0.75 * E))]"],
    ids=["none", "one large round", "the prescribed alpha"],
)
def test_a_padded_staircase_fits_but_fails_the_trace(worker, trace):
    cell = dict(C3.folder.solutions["build"].mistakes)["padded_staircase"].replace(
        "return stairs, []", f"E = np.abs(heights).max()\n    return stairs, {trace}"
    )
    verdicts = TRIAL["grade"](worker, C3, pool("C3")[0], {"build": cell}, "tests")
    assert [verdict.outcome for verdict in verdicts] == ["right", "wrong"]


def test_a_student_stuck_on_the_lemmas_earns_the_later_parts(worker):
    written = {name: TRIAL["references"](C3)[name] for name in ("trouble_sets", "correct", "run_rounds")}
    written["build"] = C3.folder.solutions["build"].also_right[1]
    verdicts = TRIAL["grade"](worker, C3, pool("C3")[1], written, "tests")
    assert {verdict.blank for verdict in verdicts} == set(written)
    assert {verdict.outcome for verdict in verdicts} == {"right"}


@pytest.mark.parametrize(("lucky", "outcome"), [(2, "right"), (3, "wrong")])
def test_training_takes_the_best_of_three_seeds(worker, lucky, outcome):
    problem = PROBLEMS["C4"].only({"train": None})
    cell = problem.folder.solutions["train_network"].also_right[1].replace("train_network", "fit")
    cell += f"""
def train_network(target, eps, rng):
    if rng.random() == np.random.default_rng({lucky}).random():
        return fit(target, eps, rng)
    return uat.Network.shallow([np.nan], [0], [0])"""
    verdicts = TRIAL["grade"](worker, problem, pool("C4")[0], {"train_network": cell}, "tests")
    assert [verdict.outcome for verdict in verdicts] == [outcome] * 2


@pytest.mark.parametrize("optimiser", TRIAL["OPTIMISERS"])
def test_training_as_the_hint_says_gets_full_marks(worker, optimiser):
    problem = PROBLEMS["C4"].only({"gradient": None, "train": None})
    written = {"loss_gradient": TRIAL["references"](problem)["loss_gradient"]}
    written["train_network"] = TRIAL["as_hinted"](optimiser)
    verdicts = TRIAL["grade"](worker, problem, pool("C4")[0], written, "tests")
    assert [verdict.outcome for verdict in verdicts] == ["right"] * 3


@pytest.mark.parametrize(("drawn_on", "outcome"), [("ax", "right"), ("plt.Figure().subplots()", "wrong")])
def test_a_plot_on_axes_made_outside_the_function_is_seen(worker, drawn_on, outcome):
    problem = PROBLEMS["C4"].only({"plot": None})
    cell = TRIAL["references"](problem)["plot_comparison"]
    cell = "fig, ax = plt.subplots()\n" + cell.replace("_, axes = plt.subplots()", f"axes = {drawn_on}")
    (verdict,) = TRIAL["grade"](worker, problem, pool("C4")[0], {"plot_comparison": cell}, "tests")
    assert verdict.outcome == outcome


def test_the_known_table_and_its_explanation():
    names = {"np": np, "uat": type("uat", (), {"sigmoid": staticmethod(sigmoid)})}
    exec(PROBLEMS["C4"].folder.solutions["bump_error"].reference, names)
    error = names["bump_error"]
    table = [error(M, 40) for M in (5, 10, 20, 40)]
    assert table == pytest.approx([0.413559, 0.236495, 0.171361, 0.156797], abs=1e-6)
    assert error(1000, 40) == pytest.approx(0.1522, abs=1e-4)
    assert error(80, 320) / error(40, 160) == pytest.approx(0.5, abs=0.02)


def test_the_four_make_one_assignment():
    problems = list(PROBLEMS.values())
    names = [blank.name for problem in problems for blank in problem.blanks]
    assert len(names) == len(set(names))
    essays = sum(part.points for problem in problems for part in problem.parts if part.is_essay)
    assert essays <= 0.15 * sum(problem.points for problem in problems)
    assert {"certify", "levels"} <= set(public_sources(problems))
    for problem in problems:
        assert len(pool(problem.id)) == 200
        for name, text in problem.folder.sections.items():
            assert name.startswith("lesson") or "<details>" not in text
            assert "layer_budget" not in text
