"""Itemised rubrics in text.md."""

import pytest
from essays import PROBLEM, TEXT
from marking_term import RUBRIC

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.folder import load_problem
from autograder.bank.rubric import authors_items, rubric_text
from autograder.errors import UatError


def problem_with(folder, rubric):
    folder.mkdir(parents=True)
    (folder / "problem.py").write_text(PROBLEM)
    (folder / "text.md").write_bytes(TEXT.replace("One point for naming the parabola.\n", rubric).encode())
    return folder


def text_of(problem):
    return rubric_text(problem, problem.parts[-1], draw_pool(problem, "seed", 1)[0])


def test_every_built_in_essay_has_items():
    bank = Bank()
    essays = [(bank[id], part) for id in bank.paths for part in bank[id].parts if part.is_essay]
    assert len(essays) >= 5 and all(len(authors_items(*each)) >= 2 for each in essays)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_items_follow_the_points_that_a_course_gives(tmp_path, line_end):
    problem = load_problem(problem_with(tmp_path / "Q", RUBRIC.replace("\n", line_end))).only({"why": 6})
    lines = text_of(problem).splitlines()
    assert [line.partition(":")[0] for line in lines[:3]] == ["- 4 points", "- 2 points", "- -1 points"]
    assert lines[-1] == "Be kind about notation." and "Students see" not in text_of(problem)


def test_free_text_is_shown_as_it_is_written(tmp_path):
    rubric = "- 1 point: the parabola.\n- 0.5 points each: anything else."
    problem = load_problem(problem_with(tmp_path / "Q", f"{rubric}\n"))
    assert text_of(problem) == rubric and not authors_items(problem, problem.parts[-1])


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("- 2 points", "- 1.5 points", "add up to 2.5, but the part is worth 3"),
        ("- 2 points", "- Two points", "item 1 of the rubric of why must start like"),
        ("  Students see: Finds the place.\n", "", "item 2 of the rubric of why needs"),
        ("  Students see: Finds", "Students see: Finds", "must be indented"),
        ("Finds the place", "Finds << key.q_slope >>", "cannot use << >>"),
        ("Be kind", "<% if w %>Be<% endif %> kind", "the same for everyone"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, fault):
    with pytest.raises(UatError, match=fault):
        load_problem(problem_with(tmp_path / "Q", RUBRIC.replace(old, new)))


def test_uat_check_reports_a_wrong_rubric(course):
    problem_with(course.root / "problems/Q", RUBRIC.replace("- 2 points", "- 1 point"))
    assert "add up to 2" in course.uat("check", "Q", ok=False)
