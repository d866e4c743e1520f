"""The lessons of C1–C4: each notebook introduces what it uses once, and the figures show what they claim."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from autograder.bank.finding import Bank
from autograder.render import lessons
from uatkit import Network, Target
from uatkit.certify import certify, certify_range
from uatkit.training import adam, unpack

IDS = ("C1", "C2", "C3", "C4")
PROBLEMS = {id: Bank()[id] for id in IDS}
PROOF = PROBLEMS["C1"].folder.helper("proof_figures")
SUBSETS = [ids for size in (1, 2, 4) for ids in combinations(IDS, size)] + [IDS[::-1]]

# The words that introduce each idea or tool, and the parts that cannot do without it.
NEEDED_BY = {
    "### A map of the proof": ["C1.steps", "C2.classes", "C3.steepness", "C4.gradient"],
    "### Lemma 3.1": ["C1.steps", "C2.classes", "C3.steepness"],
    "### Lemma 3.2": ["C1.separator", "C2.classes", "C3.point_set"],
    "### Lemma 3.3": ["C1.steps", "C2.classes", "C3.set_set"],
    "### Theorem 3.4": ["C1.repairs", "C2.grid", "C3.round"],
    "`uat.sigmoid(z)`": ["C2.decide", "C3.points", "C4.gradient"],
    "`uat.Network.shallow(w, bias, alpha, c)`": ["C1.clip", "C2.ring", "C3.point_set", "C4.train"],
    "`u.squash(s, t)`": ["C1.separator", "C2.ring", "C3.point_set"],
    "`uat.certify_range(u,": ["C1.separator", "C3.set_set"],
    "`uat.certify(u,": ["C3.build", "C4.train"],
    "`uat.worst_point(u,": ["C3.report", "C4.train"],
    "`target.a`": ["C3.sets", "C4.train"],
    "`uat.level_sets(f,": ["C3.sets"],
}


@pytest.fixture(scope="module", autouse=True)
def each_figure_made_once():
    """These tests read the same lessons many times, and only their words."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lessons, "_inline_figure", lambda figure, description: f"![{description}]")
        for problem in PROBLEMS.values():
            figures = problem.folder.helper("figures")
            for name in re.findall(r"figures\.(\w+)\(\)", "".join(problem.folder.sections.values())):
                patch.setattr(figures, name, cache(getattr(figures, name)))
        yield


def read_so_far(problems):
    """For each part, all the lessons that come before its question."""
    writer, text, before = lessons.Lessons(problems), "", {}
    for problem in problems:
        text += writer.introduction(problem)
        for part in problem.parts:
            text += "".join(cell.source for cell in writer.before(problem, part))
            before[f"{problem.id}.{part.name}"] = text
    return before


@pytest.mark.parametrize("ids", SUBSETS, ids="-".join)
def test_any_set_of_challenges_introduces_what_it_needs_once(ids):
    before = read_so_far([PROBLEMS[id] for id in ids])
    whole = list(before.values())[-1]
    for words, parts in NEEDED_BY.items():
        for part in before.keys() & parts:
            assert words in before[part], f"{part} comes before {words}"
            assert whole.count(words) == 1
    assert set(re.findall(r"\bC[1-4]\b", whole)) <= set(ids)
    assert whole.count('"rounds"') == ("C1" in ids or "C3" in ids)


def test_a_last_task_set_alone_still_has_the_whole_proof():
    C3 = PROBLEMS["C3"]
    (text,) = read_so_far([replace(C3, parts=[part for part in C3.parts if part.name == "build"])]).values()
    assert [text.count(words) for words in NEEDED_BY] == [1] * len(NEEDED_BY)


def test_the_first_question_waits_for_no_tool_and_no_correction():
    before = read_so_far([PROBLEMS["C1"]])
    for words in ("uat.", "U_+"):
        assert words not in before["C1.steps"]
        assert words in before["C1.separator"]


def test_the_drawn_half_planes_cover_the_curve():
    f_b = PROOF.CURVE @ PROOF.CHOSEN.T / np.square(PROOF.CHOSEN).sum(axis=1)
    assert f_b.max(axis=1).min() > 1 / 2
    g = PROOF.point_set_sum()
    assert g([0, 0]) < PROOF.EPS
    assert g(PROOF.CURVE).min() > 1 - PROOF.EPS


def test_the_drawn_pieces_cover_one_set_and_separate_it_from_the_other():
    hills, h, H = PROOF.two_set_stages()
    (A,) = PROOF.SET_A
    x = np.linspace(*A, 1001)
    assert np.max([g_a(x) for g_a in hills], axis=0).min() > 3 / 4
    assert h(x).max() > 1.9
    for network in (h, H):
        assert certify_range(network, *A, lo=1 - PROOF.EPS)
    for B in PROOF.SET_B:
        assert all(certify_range(g_a, *B, hi=1 / 4) for g_a in hills)
        assert all(certify_range(network, *B, hi=PROOF.EPS) for network in (h, H))


def test_the_advised_training_has_room_to_spare_on_the_hardest_wave():
    hint = PROBLEMS["C4"].folder.sections["hint train"]
    width = int(re.search(r"Start with (\d+) units", hint)[1])
    steps, rate = re.search(r"(\d+) steps of Adam with \$\\eta = ([\d.]+)\$", hint).groups()
    target, u = Target("trigonometric", (0.9, 5.5, 2.55)), np.linspace(-1, 1, 40)
    alpha = np.random.default_rng(0).normal(0, 0.1, width)
    start = np.concatenate([np.full(width, 5.0), -5 * np.linspace(-1, 1, width), alpha, [0]])
    path = zip(range(int(steps)), adam(start, u, target((u + 1) / 2), float(rate)), strict=False)
    theta, _ = min((iterate for _, iterate in path), key=lambda iterate: np.abs(iterate[1]).max())
    w, bias, alpha, c = (np.array(each) for each in unpack(theta).as_dict().values())
    assert certify(Network.shallow(2 * w, bias - w, alpha, c), target, 0.03 / 3)
