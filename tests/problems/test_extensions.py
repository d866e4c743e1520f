"""X1–X5: keys against independent sums, what the checks refuse, and the figures in docs/traps.md."""

import importlib
import inspect
import math
import re
from collections import ChainMap
from copy import deepcopy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest

from autograder.bank import Number, Wrong
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.public import public_sources
from autograder.grading.sandbox import wire
from uatkit import Network, Target, counts, ramps, staircases, study, training
from uatkit.certify import worst_point
from uatkit.lemmas import separate_sets_bounded

PROBLEMS = {id: Bank()[id] for id in ("X1", "X2", "X3", "X4", "X5")}
CHECKS = [pytest.param(p, check, id=check.test) for p in PROBLEMS.values() for check in p.folder.checks]
SINE = Target("trigonometric", (1, 2 * math.pi))
SQUARE = Target("polynomial", (0, 0, 1))
TRAPS = (Path(__file__).parents[2] / "docs" / "traps.md").read_text("utf-8")


@cache
def pool(id):
    return draw_pool(PROBLEMS[id], "tests", 200)


def draws(id):
    """A few variants, each with its numeric keys."""
    numbers = [blank for blank in PROBLEMS[id].blanks if isinstance(blank, Number)]
    return [(v, {blank.name: blank.key_for(v) for blank in numbers}) for v in pool(id)[:6]]


def picked(id, name, v):
    key = next(blank for blank in PROBLEMS[id].blanks if blank.name == name).key
    return key(v) if callable(key) else key


def run_check(problem, check, function):
    """Run one check on a function of ours, whose answer travels as a student's would."""

    def student(*args):
        try:
            answer = function(*deepcopy(args))  # every student shares the inputs
        except Exception:  # only the function's own: a fault in the wire or the check must fail the test
            raise Wrong("It raised an exception.") from None
        return wire.unpack(wire.pack(answer))

    test = getattr(problem.folder.checks_module, check.test)
    fixtures = {"student": student, "v": pool(problem.id)[0]}
    for case in check.cases.for_marking("tests", fixtures["v"]):
        test(**{name: (fixtures | {"case": case})[name] for name in inspect.signature(test).parameters})


def logistic(z):
    return 1 / (1 + mpmath.exp(-z))


def test_they_make_one_mostly_autograded_assignment():
    parts = [part for problem in PROBLEMS.values() for part in problem.parts]
    assert sum(part.points for part in parts if part.is_essay) <= 0.15 * sum(part.points for part in parts)
    names = [blank.name for part in parts for blank in part.blanks]
    assert len(names) == len(set(names))
    assert {"certify", "levels"} <= set(public_sources(list(PROBLEMS.values())))


@pytest.mark.parametrize(
    ("id", "fields", "least"),
    [
        ("X1", ["formula"], 150),
        ("X1", ["eps"], 8),
        ("X2", ["formulas", "first"], 190),
        ("X2", ["eps"], 20),
        ("X3", ["activations"], 190),
        ("X3", ["_kinds"], 12),
        ("X4", ["expressions", "pieces", "covers"], 180),
        ("X5", ["formula", "xs", "ys"], 150),
    ],
)
def test_draws_differ_in_what_matters(id, fields, least):
    for field in fields:
        assert len({str(getattr(v, field)) for v in pool(id)}) >= least


def test_x1_keys():
    for v, key in draws("X1"):
        p = float(Target(**v.target)(v.x0))
        assert float(logistic(key["x1_lift"])) == pytest.approx(p)
        assert key["x1_error"] == pytest.approx(float(abs(logistic(v.z) - p)))
        assert key["x1_inner"] * float(mpmath.diff(logistic, 0)) == pytest.approx(v.eps)
        assert key["x1_scaled"] * float(mpmath.diff(lambda z, k=v.k: logistic(k * z), 0)) == pytest.approx(
            v.eps
        )


def test_x2_keys():
    for v, key in draws("X2"):
        for name, p in (("x2_max", math.inf), ("x2_two", 2), ("x2_one", 1)):
            assert np.linalg.norm([key[name]] * v.m, p) == pytest.approx(v.eps)
        sizes = [[(n, 1), (k, n), (1, k)] for n, k in zip(v.first, v.second, strict=True)]
        whole = Network.combine(Network([(np.ones(s), np.ones(s[0])) for s in each]) for each in sizes)
        assert (key["x2_width"], key["x2_neurons"]) == (whole.widths[0], whole.neurons)
        assert key["x2_weights"] == np.count_nonzero(whole.layers[1][0])


def test_x3_floor_is_the_size_of_the_last_chebyshev_term():
    for v, key in draws("X3"):
        for r, error in ((v.r, key["x3_floor"]), (key["x3_radius"], v.eps)):
            power = v.A * np.polynomial.Polynomial.basis(v.d + 1)
            assert power.convert(domain=[-r, r], kind=np.polynomial.Chebyshev).coef[-1] == pytest.approx(
                error
            )


def test_x3_degree_is_that_of_the_composed_powers():
    for v, key in draws("X3"):
        value = 2
        for _ in range(v.layers):
            value **= v.d
        assert value.bit_length() - 1 == key["x3_degree"]


def test_x3_theorems_follow_the_formula_shown():
    for v in pool("X3"):
        for index, formula in enumerate(v.activations, 1):
            if "cases" in formula:
                expected = {"hornik", "leshno", "squashing"}
            elif re.search(r"tanh|arctan|\\min|1 \+ e\^\{-", formula):
                expected = {"cybenko", "hornik", "leshno", "monico", "squashing"}
            elif re.search(r"sin|cos|frac|^e\^", formula):  # bounded, but not monotone
                expected = {"leshno", "later"}
            else:
                expected = {"leshno"} if re.search(r"max|ln", formula) else {"fails"}
            assert set(picked("X3", f"x3_apply_{index}", v)) == expected


def test_x4_classes_follow_the_formula_shown():
    for v in pool("X4"):
        for index, formula in enumerate(v.expressions, 1):
            nesting = np.cumsum([(letter == "(") - (letter == ")") for letter in formula])
            bare = formula.startswith(r"\sigma(") and nesting[len(r"\sigma") : -1].all()
            expected = rf"N_{nesting.max()}^\sigma" if bare else f"N_{nesting.max() + 1}"
            assert picked("X4", f"x4_class_{index}", v) == expected


def test_x4_keys_and_gates():
    for v, key in draws("X4"):
        gates = [Network.shallow(*np.ones((3, n))) for n in v.covers]
        H = Network.combine(gate.squash() for gate in gates).squash()
        assert H.widths == (key["x4_first"], key["x4_second"], 1)
        assert Network.combine([H] * v.rounds).neurons == key["x4_total"]
        assert v.N * key["x4_share"] == pytest.approx(v.eps)
        assert float(v.N * logistic(key["x4_steepness"] * (v.rough - 0.5))) == pytest.approx(v.eps)
        for (lo, hi), gate in zip(v.pieces, map(Network.read, v.gates), strict=True):
            assert gate([lo, hi]).min() > 3 / 4 and gate([lo - 0.1, hi + 0.1]).max() < 1 / 4


def test_x5_keys():
    for v, key in draws("X5"):
        target = Target(**v.target)
        y = target(np.linspace(target.a, target.b, 401))
        later_minus_earlier = np.triu(y - y[:, None])
        assert key["x5_rising"] == pytest.approx(-later_minus_earlier.min() / 2)
        assert key["x5_monotone"] == pytest.approx(min(key["x5_rising"], later_minus_earlier.max() / 2))

        def loss(c, ys=v.ys):
            return sum((c - y) ** 2 for y in ys) / 4

        assert key["x5_slope"] == pytest.approx(float(mpmath.diff(loss, 0)))
        assert key["x5_loss"] == pytest.approx(min(loss(c / 40) for c in range(-80, 161)))


def test_x5_gaps_follow_the_stories_shown():
    def gap(story):
        if "samples" in story:
            return "estimation"
        return "optimisation" if "high loss" in story else "approximation"

    recall = PROBLEMS["X5"].blanks[-1]
    for v in pool("X5"):
        right = recall.options_for(v)[recall.key_for(v)]
        assert right == f"First {gap(v.story)}, second {gap(v.second_story)}"


@pytest.mark.parametrize(("problem", "check"), CHECKS)
def test_the_solution_passes_by_the_route_on_which_wrong_answers_fail(problem, check):
    public = [vars(importlib.import_module(f"uatkit.{name}")) for name in problem.public]
    names = {"np": np, "math": math, "uat": SimpleNamespace(**ChainMap(*public))}
    for solutions in problem.folder.solutions.values():
        exec(solutions.reference, names)
    run_check(problem, check, names[check.function])
    with pytest.raises(AssertionError):
        run_check(problem, check, lambda *_: None)


def public_callables():
    for name in {name for problem in PROBLEMS.values() for name in problem.public}:
        module = importlib.import_module(f"uatkit.{name}")
        yield from (f for f in vars(module).values() if getattr(f, "__module__", "") == module.__name__)
    yield from (f for _, f in inspect.getmembers(Network, inspect.isfunction))
    yield from (f for _, f in inspect.getmembers(Network, inspect.ismethod))
    yield sum


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("problem", "check"), CHECKS)
def test_no_public_function_does_a_task_by_forwarding(problem, check):
    functions = list(public_callables())
    assert Network.combine in functions and worst_point in functions
    for f in functions:
        for forward in (f, lambda first, *_, f=f: f(first), lambda first, *_, f=f: f(*first)):
            with pytest.raises(AssertionError):
                run_check(problem, check, forward)


@pytest.mark.parametrize(("problem", "check"), CHECKS)
def test_junk_and_trivial_answers_earn_nothing(problem, check):
    empty = [Network.constant(0.5, depth) for depth in range(4)]
    zeros = [
        [(np.zeros((n, 1)), np.zeros(n)), (np.zeros((m, n)), np.zeros(m))] for n in (0, 1) for m in (1, 2, 3)
    ]
    huge = {"w": [1e18], "bias": [-1e18], "alpha": [1e18]}
    plain = [0, 1e308, math.nan, True, "text", [], [[]], {}, [1, [2]], np.zeros(4), np.zeros(12), object()]
    for junk in (*plain, *empty, empty[1].squash(), *zeros, huge):
        with pytest.raises(AssertionError):
            run_check(problem, check, lambda *_, junk=junk: junk)
    with pytest.raises(AssertionError):
        run_check(problem, check, lambda first, *_: first)


def two_spikes(second):
    """Two outputs that are 0, but for a spike of height 0.15 in each: at 0.3, and at `second`."""
    edges = np.array([0.3, 0.3 + 1e-7, second, second + 1e-7])
    alpha = 0.15 * np.array([[1, -1, 0, 0], [0, 0, 1, -1]])
    return Network([(np.full((4, 1), 1e9), -1e9 * edges), (alpha, [0, 0])])


@pytest.mark.parametrize(
    ("second", "p", "status"), [(0.7, 1, "pass"), (0.3, 1, "fail"), (0.3, 2, "fail"), (0.3, math.inf, "pass")]
)
def test_x2_judges_the_norm_at_each_point(second, p, status):
    certify_norm = PROBLEMS["X2"].folder.checks_module.certify_norm
    assert certify_norm(two_spikes(second), [Target("polynomial", (0,))] * 2, 0.2, p).status == status


def assert_row(*cells):
    assert " | ".join(map(str, cells)) + " |" in TRAPS


def test_traps_one_layer():
    errors = [worst_point(staircases.separate_bumps(SQUARE, M, 1e6), SQUARE).error for M in (4, 20, 160)]
    assert_row("Error", *(f"{error:.3f}" for error in errors))
    for eps in (0.1, 0.0125):
        assert_row(eps, counts.cells_needed(2, 1, eps), counts.cells_needed(2, 1, eps, sharp=True))
    assert f"`{2.1 / 0.3}`" in TRAPS
    assert worst_point(ramps.interpolant(SQUARE, 5), SQUARE, rtol=1e-7).error == pytest.approx(0.01)
    assert counts.cells_needed(2, 1, 0.01, sharp=True) == 100


@pytest.mark.parametrize("method", ["literal", "runs", "gentle"])
def test_traps_exponents(method):
    sizes = study.constructed_sizes(SINE, [0.3, 0.1, 0.03], method)
    assert_row(*sizes, f"{study.scaling_fit([0.3, 0.1, 0.03], sizes)[1]:.2f}")


def test_traps_a_grid_misses_the_error():
    x = np.linspace(0, 1, 2001)

    def runs(mask):
        change = np.diff(mask.astype(int), prepend=0, append=0)
        return list(zip(x[change[:-1] == 1], x[change[1:] == -1], strict=True))

    f = Network.constant(0, depth=3)
    while (reported := np.abs(error := f(x) - SINE(x)).max()) >= 0.1:
        alpha = 0.75 * reported
        H = separate_sets_bounded(runs(error >= alpha / 3), runs(error <= -alpha / 3), 1 / 6, "literal")
        f = f - alpha * H + alpha / 2
    assert f"reported error of {reported:.3f} and a true one of {worst_point(f, SINE).error:.3f}" in TRAPS


def test_traps_training():
    for method, title in (("adam", "Adam"), ("lm", "Levenberg–Marquardt")):
        table = study.compare(SINE, [0.3, 0.1, 0.03, 0.01], np.random.default_rng(0), method)
        assert_row(title, *(row.trained for row in table))
    assert_row("`gentle`", *(row.constructed for row in table))
    trained = [training.train(SINE, width, np.random.default_rng(0), "gd") for width in (3, 6, 12)]
    assert_row("Error", *(f"{worst_point(network, SINE).error:.3f}" for network in trained))
    two = Network.shallow([3.7, 4], [-1.85, -2], [204.534, -195.566], -4.484)
    assert f"have error {worst_point(two, SINE).error:.4f}" in TRAPS
