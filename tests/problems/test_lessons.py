"""The lessons of the built-in problems, as a notebook has them when they are set alone and together."""

import base64
import io
import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.render.cells import notebook_cells
from autograder.render.lessons import Lessons, lesson_cells
from uatkit import Network, plots

PROBLEMS = {id: Bank()[id] for id in [*"ABCDEFGH", "C1", "C2", "C3", "C4", "X1", "X2", "X3", "X4", "X5"]}
FIGURE = re.compile(r"!\[([^\]]*)\]\(data:image/[^)]+\)")
LOGIT = "is called the **logit**"


def lessons_of(problems):
    """The text of each problem's lessons, by its id, without the still pictures of interactive figures."""
    lessons, texts = Lessons(problems), {}
    for problem in problems:
        cells = list(lesson_cells("lesson", lessons.introduction(problem)))
        for part in problem.parts:
            cells += lessons.before(problem, part)
        text = "\n\n".join("PLAY" if cell.role == "play" else cell.source for cell in cells)
        texts[problem.id] = re.sub(rf"PLAY\s*{FIGURE.pattern}", "", text)
    return texts


@cache
def alone(id):
    return lessons_of([PROBLEMS[id]])[id]


@cache
def together():
    return lessons_of(list(PROBLEMS.values()))


@cache
def opening():
    return "\n\n".join(cell.source for cell in Lessons(list(PROBLEMS.values())).opening())


def references(text, own_id):
    """The words that point to material which a course may not have set."""
    prose = re.sub(r"\$[^$]*\$", "", FIGURE.sub(r"\1", text))
    others = "|".join(id for id in PROBLEMS if id != own_id)
    named = rf"\b[Pp]roblems? (?:{others})\b|\b(?:{others})\.\d|\b(?!{own_id})[CX]\d\b"
    unnamed = r"(?i:this chapter|these \w+ problems|(?:previous|next|last|earlier|later) problems?)"
    return re.findall(f"{named}|{unnamed}", prose)


@pytest.mark.parametrize("id", PROBLEMS)
@pytest.mark.slow
def test_each_problem_has_a_described_figure(id):
    for text in (alone(id), together()[id]):
        descriptions = FIGURE.findall(text)
        assert descriptions
        assert len(descriptions) == text.count("data:image/")
        assert all(len(description.split()) >= 12 for description in descriptions), descriptions


def widths(text):
    encoded = re.findall(r"data:image/png;base64,([^)]+)", text)
    return [Image.open(io.BytesIO(base64.b64decode(each))).width for each in encoded]


@pytest.mark.parametrize("id", PROBLEMS)
def test_no_figure_is_wider_than_the_one_in_the_opening(id):
    """A phone shrinks a wider figure so much that its labels cannot be read."""
    (limit,) = widths(opening())
    assert max(widths(alone(id))) <= limit


def test_no_figure_is_shown_twice():
    descriptions = FIGURE.findall("\n".join(together().values()))
    assert len(descriptions) == len(set(descriptions))


@pytest.mark.parametrize("id", PROBLEMS)
def test_a_problem_set_alone_refers_to_no_other(id):
    assert references(alone(id), id) == []


def test_references_to_other_problems_are_recognised():
    text = "These five problems follow Problem B and C2, as D.3 and this chapter say. Problem A is here."
    assert references(text, "A") == ["These five problems", "Problem B", "C2", "D.3", "this chapter"]


def test_the_theorem_opens_the_notebook_once():
    assert len({problem.folder.sections["opening"].strip() for problem in PROBLEMS.values()}) == 1
    assert opening().count("**Theorem.**") == 1
    assert len(FIGURE.findall(opening())) == 1


def test_the_logit_is_explained_once_to_whoever_needs_it():
    assert [id for id in "ABCDEFGH" if LOGIT in alone(id)] == list("ABCDF")
    assert [id for id in "ABCDEFGH" if LOGIT in together()[id]] == ["A"]


def test_a_part_set_alone_keeps_the_definitions_from_earlier_parts():
    problem = PROBLEMS["F"]
    only_budget = replace(problem, parts=[part for part in problem.parts if part.name == "budget"])
    text = lessons_of([only_budget])["F"]
    assert text.index("**hard stairs**") < text.index("From hard stairs to the theorem")


@pytest.mark.parametrize("id", PROBLEMS)
def test_each_part_has_its_own_estimate_of_time(id):
    assert [part.name for part in PROBLEMS[id].parts if part.minutes is None] == []


@pytest.mark.parametrize("id", PROBLEMS)
def test_a_minus_sign_after_a_large_bracket_is_not_set_as_a_subtraction(id):
    r"""TeX knows \bigl( as an opening bracket, but takes \big( for an ordinary symbol."""
    text = "".join(PROBLEMS[id].folder.sections.values())
    assert re.findall(r"\\[bB]igg?[(\[]\s*(?:-|<<)", text) == []


def test_only_the_largest_network_of_the_opening_stays_in_the_band():
    fits = plots.growing_network().axes[1::2]
    errors = [np.abs(axes.lines[0].get_ydata() - axes.lines[1].get_ydata()).max() for axes in fits]
    assert errors[0] > errors[1] > 0.15 > errors[2]
    assert [axes.get_title() for axes in fits] == [f"error {error:.2f}" for error in errors]


def test_the_bump_that_is_said_to_fail_enters_all_three_regions():
    (axes,) = PROBLEMS["D"].folder.helper("figures").window().axes
    entered = [
        region.get_paths()[0].contains_points(axes.lines[0].get_xydata()).any() for region in axes.collections
    ]
    assert entered == [True, True, True]


def test_the_band_of_the_ceiling_holds_the_network_and_not_the_target():
    network = Network.shallow([-8, 3], [2, -1], [3, -1], 1)
    (axes,) = PROBLEMS["G"].folder.helper("figures").above_the_ceiling(network, 7).axes
    network_values, target_values = (line.get_ydata() for line in axes.lines)
    assert axes.get_yticks().tolist() == [-5, 0, 5]
    assert np.abs(network_values).max() < 5 < target_values.max()


def test_a_hint_follows_its_question_and_goes_when_its_part_is_left_out():
    whole = PROBLEMS["X5"]
    for parts, has_hint in ((["stuck", "recall"], True), (["recall"], False)):
        problem = whole.only(dict.fromkeys(parts))
        cells = notebook_cells("Set", [problem], {"X5": draw_pool(whole, "seed", 2)})
        hints = [before.id for before, cell in pairwise(cells) if "A hint for" in cell.source]
        assert hints == (["X5-stuck-ask"] if has_hint else [])
