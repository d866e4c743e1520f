"""Problems A–H: keys against mpmath, and answers that should earn nothing against the real grader."""

import re
from contextlib import closing

import mpmath as mp
import pytest

from autograder.bank import Number
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.handout import Handout
from autograder.grading.jobs import GradingSpec, Job
from autograder.grading.notebook.submission import Submission
from autograder.grading.workers.pool import Worker
from autograder.render.cells import notebook_cells
from autograder.render.notebook import answered, notebook_text

PROBLEMS = {id: Bank()[id] for id in "ABCDEFGH"}


def sigma(z):
    return 1 / (1 + mp.exp(-z))


def solve(f, low=-30, high=30):
    return mp.findroot(f, (low, high), solver="bisect", tol=1e-24)


def least(holds):
    return next(n for n in range(1, 1000) if holds(n))


def keys_a(v):
    def s(x):
        return sigma(v.w * (x - v.center))

    return {
        "a_left": s(v.left),
        "a_right": s(v.right),
        "a_bias": solve(lambda bias: sigma(bias) - s(0)),
        "a_center": solve(lambda x: sigma(v.other_w * x + v.other_bias) - 0.5),
        "a_z": solve(lambda z: sigma(z) - v.p),
        "a_x": solve(lambda x: s(x) - v.p),
    }


def keys_b(v):
    def s(x):
        return sigma(v.w * (x - v.center))

    z0, z1 = (mp.log((1 - s(x)) / s(x)) for x in (0, 1))
    alpha, c = mp.lu_solve([[sigma(z), 1] for z in (0, 1)], [v.alpha * sigma(-z) + v.c for z in (0, 1)])
    start, end = (int(mp.nint(v.other_alpha * sigma(v.other_w * x + 1))) for x in (-100, 100))
    return {
        "b_left": s(v.left),
        "b_right": s(v.right),
        "b_direction": f"It {'rises' if start < end else 'falls'} from ${start}$ to ${end}$.",
        "b_partner_w": z1 - z0,
        "b_partner_bias": z0,
        "b_alpha": alpha,
        "b_c": c,
    }


def keys_c(v):
    bias = solve(lambda bias: v.alpha * sigma(bias) - v.level)
    dead = v.alpha * sigma(v.bias) + v.other_alpha * sigma(v.other_bias)
    return {
        "c_value": v.alpha * sigma(v.bias),
        "c_share": sigma(bias),
        "c_bias": bias,
        "c_dead": dead,
        "c_folded": v.c + dead,
    }


def keys_d(v):
    def bump(x, w=v.w):
        return sigma(w * (x - v.left)) - sigma(w * (x - v.right))

    top = solve(lambda x: mp.diff(bump, x), v.left - 0.1, v.right)
    return {
        "d_inside": bump(v.inside),
        "d_outside": bump(v.outside),
        "d_top": top,
        "d_peak": bump(top),
        "d_w": solve(lambda w: bump(top, w) - v.p, 0, 50),
    }


def keys_e(v):
    p = v.params
    f = {
        "polynomial": lambda x: p[0] + p[1] * x + p[2] * x**2,
        "trigonometric": lambda x: p[0] * mp.sin(p[1] * x + p[2]) + p[3],
        "exponential": lambda x: p[0] * mp.exp(p[1] * x) + p[2],
        "root": lambda x: p[0] * mp.sqrt(x + p[1]) + p[2],
        "kinked": lambda x: p[0] * abs(x - p[1]) + p[2] * x + p[3],
    }[v.family]
    edges = [*mp.linspace(v.a, v.b, v.M + 1)[:-1], v.b]
    cells = [(edges[k], edges[k + 1]) for k in range(v.M)]
    steps = [edge for k in range(v.many) for edge in (k, k + 1)]
    return {
        "e_midpoint": sum(cells[v.k - 1]) / 2,
        "e_height": f(sum(cells[v.k - 1]) / 2),
        "e_separate": len(steps),
        "e_shared": len(set(steps)),
        "e_inner": len(set(steps) - {0, v.many}),
        "e_end": sum(f((a + b) / 2) * (sigma(1e4 * (v.b - a)) - sigma(1e4 * (v.b - b))) for a, b in cells),
    }


def keys_f(v):
    L = max(abs(mp.diff(lambda x: v.A * x**2 + v.lift, x)) for x in mp.linspace(v.a, v.b, 9))
    M = least(lambda M: L * (v.b - v.a) / M <= v.eps)
    return {
        f"f_{name}_{index}": v.base + v.rise * sigma(w * (x - v.center))
        for name, w in (("plus", 1e6), ("minus", -1e6))
        for index, x in enumerate(v.probes, 1)
    } | {
        "f_w": solve(lambda w: sigma(-w * v.distance) - v.eta, 0, 200),
        "f_slope": L,
        "f_cells": M,
        "f_units": 2 * M,
    }


def keys_g(v):
    C = mp.norm([*v.alpha, v.c], 1)

    def best_constant(*values):
        return min(max(abs(c - y) for y in values) for c in mp.linspace(min(values), max(values), 11))

    return {
        "g_ceiling": C,
        "g_near": solve(lambda x: 1 / x - C - v.eps - 1, 0.001, 1),
        "g_far": solve(lambda x: x**2 - C - v.eps - 1, 0, 30),
        "g_jump": best_constant(v.low, v.high),
        "g_swing": best_constant(v.lift - v.swing, v.lift + v.swing),
        "g_wave": best_constant(-v.wave, v.wave),
    }


def keys_h(v):
    def ramp(x):
        return v.base + max(v.k * (x - v.start), 0) - max(v.k * (x - v.start - v.delta), 0)

    def miss(M):
        """Of a chord of the parabola, at the middle of the first cell."""
        return v.A * (v.length / M) ** 2 / 2 - v.A * (v.length / M / 2) ** 2

    table = [[max(x - kink, 0) for kink in (v.left, v.peak, v.right)] for x in (v.peak, v.right, v.right + 1)]
    return {
        "h_before": ramp(v.before),
        "h_during": ramp(v.during),
        "h_after": ramp(v.after),
        "h_plateau": ramp(1000),
        "h_units": least(lambda M: miss(M) <= v.eps),
    } | {f"h_alpha_{j}": alpha for j, alpha in enumerate(mp.lu_solve(table, [v.height, 0, 0]), 1)}


KEYS = dict(zip(PROBLEMS, (keys_a, keys_b, keys_c, keys_d, keys_e, keys_f, keys_g, keys_h), strict=True))


@pytest.mark.parametrize("id", PROBLEMS)
def test_every_number_agrees_with_mpmath(id):
    problem = PROBLEMS[id]
    for variant in draw_pool(problem, "keys", 20):
        with mp.workdps(30):
            expected = KEYS[id](variant)
        for blank in problem.short_blanks:
            if isinstance(blank, Number):
                assert blank.key_for(variant) == pytest.approx(float(expected[blank.name]), abs=1e-9), (
                    blank.name
                )
            elif blank.name in expected:
                assert blank.options_for(variant)[blank.key_for(variant)] == expected[blank.name]


def test_staircases_are_drawn_from_every_family():
    pool = draw_pool(PROBLEMS["E"], "families", 100)
    assert {v.family for v in pool} == {"polynomial", "trigonometric", "exponential", "root", "kinked"}
    assert all((v.a, v.b) != (0, 1) for v in pool)


def test_everyone_meets_a_domain_that_is_not_compact_and_yet_no_obstacle():
    for v in draw_pool(PROBLEMS["G"], "pairs", 100):
        assert {kind.split("_")[-1] for kind in v._kinds} == {"covered", "anyway", "never"}
        assert len(set(v.pairs)) == 4


# K is the digit that was drawn.
TARGETS = {
    "x^2": lambda x, K: x**2,
    "Kx^2": lambda x, K: K * x**2,
    "1/x": lambda x, K: 1 / x,
    r"\lvert x\rvert": lambda x, K: abs(x),
    r"\sqrt{x}": lambda x, K: mp.sqrt(x),
    r"\sin(1/x)": lambda x, K: mp.sin(1 / x),
    r"x\sin(1/x)": lambda x, K: x * mp.sin(1 / x),
    r"\cos x": lambda x, K: mp.cos(x),
    r"\cos(Kx)": lambda x, K: mp.cos(K * x),
    r"\ln x": lambda x, K: mp.log(x),
    r"\tanh(Kx)": lambda x, K: mp.tanh(K * x),
    "e^{-Kx^2}": lambda x, K: mp.exp(-K * x**2),
}


def verdict_on(pair):
    """A continuous target can be approximated exactly if it settles down towards each missing end."""
    formula, *_, domain = re.findall(r"\$(.*?)\$", pair)
    if "rounded" in pair:
        return "jump_never"
    if re.fullmatch(r"\[.*\]", domain):
        return "covered"
    if domain.startswith("(0,"):
        kind, approaches = "open", [[mp.mpf(10) ** -n for n in range(6, 12)]]
    else:
        signs = [1] if domain.startswith("[") else [1, -1]
        kind, approaches = "unbounded", [[sign * mp.mpf(10) ** n for n in range(6, 12)] for sign in signs]
    f = TARGETS[re.sub(r"\d(?=x)", "K", formula)]
    tails = [[f(x, 3) for x in points] for points in approaches]
    return f"{kind}_anyway" if all(max(tail) - min(tail) < 1e-4 for tail in tails) else f"{kind}_never"


def test_each_verdict_follows_from_the_target_and_domain_shown():
    choices = [blank for blank in PROBLEMS["G"].blanks if blank.name.startswith("g_pair")]
    for v in draw_pool(PROBLEMS["G"], "pairs", 100):
        for choice, pair in zip(choices, v.pairs, strict=True):
            assert choice.key_for(v) == choice.letters(verdict_on(pair), v), pair


def test_the_problems_can_share_a_notebook():
    names = [blank.name for problem in PROBLEMS.values() for blank in problem.blanks]
    assert len(names) == len(set(names))
    assert {module for problem in PROBLEMS.values() for module in problem.public} == {"targets"}


FUNCTIONS = [blank.name for problem in PROBLEMS.values() for blank in problem.code_blanks]


@pytest.fixture(scope="module")
def grade():
    """Mark some functions in a notebook that carries the public code of all eight problems."""
    problems = list(PROBLEMS.values())
    pools = {id: draw_pool(problem, "grading", 1) for id, problem in PROBLEMS.items()}
    cells = notebook_cells(
        "Scenarios", problems, pools, issued_to="ann"
    )  # no lessons, which are slow to draw
    handout = Handout("scenarios", "Scenarios", problems, pools, cells, "ann")
    spec = GradingSpec.of(handout, "hidden")

    def verdicts(written):
        notebook = notebook_text(answered(handout, "ann", written)).encode()
        result = worker.grade(spec, Job("ann", Submission({"scenarios.ipynb": notebook})))
        assert result.state == "graded", result.flags
        found = [each for part in result.parts for each in part.verdicts if each.blank in written]
        assert {each.blank for each in found} == set(written)
        return found

    with closing(Worker()) as worker:
        yield verdicts


def test_no_solution_needs_another_problem(grade):
    for problem in PROBLEMS.values():
        written = {name: solutions.reference for name, solutions in problem.folder.solutions.items()}
        assert {verdict.outcome for verdict in grade(written)} == {"right"}


def test_forwarding_to_the_public_code_earns_nothing(grade):
    def rough(w, bias, alpha, x):
        return f'uat.roughly({{"w": {w}, "bias": {bias}, "alpha": {alpha}}})({x})'

    bodies = {
        "sigmoid(z)": rough("[1]", "[0]", "[1]", "z"),
        "soft_step(x, w, center)": rough("[w]", "[-w * center]", "[1]", "x"),
        "dead_unit(alpha, bias)": rough("[0]", "[bias]", "[alpha]", "0"),
        "soft_bump(x, w, left, right)": rough("[w, w]", "[-w * left, -w * right]", "[1, -1]", "x"),
    }
    written = {head.partition("(")[0]: f"def {head}:\n    return {body}" for head, body in bodies.items()}
    # These ran, and lost their marks on accuracy alone.
    assert all(verdict.reason.endswith("to within 1e-09.") for verdict in grade(written))


@pytest.mark.parametrize(
    "answer",
    [
        "0",
        "1",
        "1e-100",
        "1e300",
        "float('nan')",
        "'text'",
        "[0, 0]",
        "[1e308, -1e308]",
        "args[0]",
        "args[1 % len(args)]",
        "0 * np.asarray(args[0], dtype=float)",
        "{'w': [], 'bias': [], 'alpha': [], 'c': 0}",
        "{'w': [], 'bias': [], 'alpha': [], 'c': 1}",
        "{'w': [1e-320, 0], 'bias': [1e17, 1], 'alpha': [1, 1]}",
        "{'w': [[1, 2]], 'bias': [0], 'alpha': [1]}",
    ],
)
def test_a_trivial_or_junk_answer_earns_nothing(grade, answer):
    verdicts = grade({name: f"def {name}(*args):\n    return {answer}" for name in FUNCTIONS})
    assert [(verdict.blank, verdict.line) for verdict in verdicts if verdict.outcome != "wrong"] == []


def test_a_witness_that_only_usually_works_loses_marks(grade):
    ceiling = 'net["c"] + np.abs(net["alpha"]).sum()'
    written = {
        "bump_failure": "def bump_failure(f, a, b, M, w, eps):\n    return a if abs(f(a)) > eps else b",
        "lagging_point": "def lagging_point(w, center, d):\n    return center + 0.005 / w",
        "reciprocal_witness": f"def reciprocal_witness(net, eps):\n    return 1 / ({ceiling} + eps + 1)",
        "square_witness": f"def square_witness(net, eps):\n    return np.sqrt({ceiling} + eps + 1)",
    }
    assert {verdict.blank for verdict in grade(written) if verdict.outcome == "wrong"} == set(written)


def test_separate_bumps_earn_only_the_marks_for_the_interior(grade):
    solutions = PROBLEMS["E"].folder.solutions
    written = {
        "midpoint_heights": solutions["midpoint_heights"].reference,
        "staircase_network": dict(solutions["staircase_network"].mistakes)["half_at_ends"],
    }
    interior, closed = (verdict for verdict in grade(written) if verdict.blank == "staircase_network")
    assert (interior.outcome, closed.outcome, closed.mistakes) == ("right", "wrong", ["half_at_ends"])
