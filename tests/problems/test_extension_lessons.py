"""The lessons of X1–X5: each stands alone, and its figures show what its words claim."""

import re
from functools import cache

import numpy as np
import pytest

from autograder.bank.finding import Bank
from autograder.render.lessons import Lessons

PROBLEMS = {id: Bank()[id] for id in ("X1", "X2", "X3", "X4", "X5")}
FIGURE = re.compile(r"!\[([^\]]*)\]\(data:image/[^)]+\)")
STAIRCASE, TARGETS, NETWORKS = "with a **staircase**", "**Targets in code.**", "**Networks in code.**"


def lessons_of(*ids):
    lessons, texts = Lessons([PROBLEMS[id] for id in ids]), []
    for problem in map(PROBLEMS.get, ids):
        texts.append(lessons.introduction(problem))
        texts += [cell.source for part in problem.parts for cell in lessons.before(problem, part)]
    return "\n\n".join(texts)


alone = cache(lessons_of)


@pytest.mark.parametrize("id", PROBLEMS)
def test_a_problem_set_alone_has_figures_and_times_and_refers_to_no_other(id):
    descriptions = FIGURE.findall(alone(id))
    assert len(descriptions) == alone(id).count("data:image/") > 0
    assert all(len(description.split()) >= 12 for description in descriptions)
    assert re.findall(r"\b[CX]\d\b|\bproblems\b|Problem [A-H]", FIGURE.sub(r"\1", alone(id))) == []
    assert "**Theorem.**" in PROBLEMS[id].folder.sections["opening"]
    assert [part.name for part in PROBLEMS[id].parts if part.minutes is None] == []


def test_each_tool_is_introduced_once_to_whoever_needs_it():
    needed_by = {STAIRCASE: ["X1", "X2"], TARGETS: ["X1", "X2", "X5"], NETWORKS: ["X1", "X2", "X4", "X5"]}
    together = lessons_of("X2", "X1")
    for tool, ids in needed_by.items():
        assert [id for id in PROBLEMS if tool in alone(id)] == ids
        assert together.count(tool) == 1


def test_the_outline_of_the_proof_leaves_the_classes_of_its_objects_to_c2():
    outline, counting = FIGURE.sub(r"\1", alone("X4")).split("### Counting hidden layers")
    assert "$N_" in counting and "$N_" not in outline
    assert r"(3/4)^k E \to 0" in outline


def test_the_drawn_gates_are_low_on_one_set_and_cover_the_other():
    figures = PROBLEMS["X4"].folder.helper("figures")
    A, B = (np.concatenate([np.linspace(*piece, 200) for piece in each]) for each in (figures.A, figures.B))
    assert np.max([gate(A) for gate in figures.GATES], axis=0).min() > 3 / 4
    assert np.max([gate(B) for gate in figures.GATES]) < 1 / 4


def test_the_drawn_monotone_fits_have_the_errors_that_the_lesson_states():
    panels = PROBLEMS["X5"].folder.helper("figures").monotone_fits().axes
    for axes, direction, error in zip(panels, (1, -1), (0.5, 2), strict=True):
        fit, target = (line.get_ydata() for line in axes.lines)
        assert (direction * np.diff(fit) >= 0).all()
        assert np.abs(fit - target).max() == pytest.approx(error)
