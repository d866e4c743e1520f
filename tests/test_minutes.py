"""Estimated times, from a part to the sums that the commands and the notebook show."""

import pytest
from damage import cell, source
from kit import CourseFixture

SETTINGS = """
[course]
pool_size = 5

[assignments.hw]
problems = ["P", "Q"]
parts.Q = ["sum", "why"]

[exams.quiz]
minutes = 40
questions = [{ problem = "P", points = 4 }, { pick = 1, of = ["Q", "R"], points = 4 }]
"""
PROBLEM = """
from autograder.bank import Essay, Number, Part, Problem, Variant

parts = [
    Part("sum", "Sum", [Number("ID_sum", "$2n$", lambda v: 2 * v.n)], minutes=FIRST),
    Part("hard", "Hard", [Number("ID_hard", "$3n$", lambda v: 3 * v.n)], paper=False, minutes=30),
    Part("why", "Why", [Essay("ID_why")]),
]
problem = Problem("Sums", lambda rng: Variant(n=rng.randrange(2, 999)), parts)
"""
SECTIONS = ("lesson", "numbers", "question sum", "question hard", "question why", "rubric why", "worked why")


@pytest.fixture
def course(tmp_path):
    course = CourseFixture.new(tmp_path / "course", SETTINGS)
    for id, minutes in (("P", "10"), ("Q", "20"), ("R", "35")):
        folder = course.root / "problems" / id
        folder.mkdir(parents=True)
        (folder / "problem.py").write_text(PROBLEM.replace("ID", id).replace("FIRST", minutes))
        (folder / "text.md").write_text("".join(f"<!-- {name} -->\nWords.\n" for name in SECTIONS))
    return course


def build_exam(course, format):
    return course.uat("exam", "build", "quiz", "--format", format, "--copies", 2, "--jobs", 1)


def test_the_list_of_problems_adds_up_given_and_usual_times(course):
    listed = " ".join(course.uat("problems", "P", "Q").split())
    assert "P: Sums (4 points, about 48 min) P.1 sum 1 10 min" in listed
    assert "P.3 why 2 8 min" in listed
    assert listed.endswith("In all: 8 points, about 1 h 46 min")


def test_a_homework_counts_only_the_parts_that_are_set(course):
    assert "2 problems, 7 points, about 1 h 16 min." in course.uat("build")
    notebook = course.solved("ann")
    assert "## Problem Q: Sums (3 points, about 28 min)" in source(cell(notebook, "Q--lesson"))
    table = source(cell(notebook, "uat-welcome"))
    assert "| Q | Sums | 3 | 28 min |" in table
    assert "| **7** | **1 h 16 min** |" in table


def test_an_exam_counts_the_parts_of_its_format_and_warns_when_far_too_long(course):
    on_paper = build_exam(course, "pdf")
    assert "Estimated time: from 30 min to 45 min, depending on the copy." in on_paper
    assert "allows" not in on_paper
    as_notebook = build_exam(course, "notebook")
    assert "from 1 h 30 min to 1 h 45 min" in as_notebook
    assert "quiz allows 40 minutes, but its longest copies are estimated at 105." in as_notebook


def test_a_new_estimate_reaches_an_issued_exam_and_keeps_its_copies(course):
    build_exam(course, "notebook")
    codes = sorted((course.root / "exams/quiz/notebooks").iterdir())
    course.edit("problems/P/problem.py", "minutes=10", "minutes=5")
    again = build_exam(course, "notebook")
    assert "from 1 h 25 min" in again
    assert "has changed" not in again
    assert sorted((course.root / "exams/quiz/notebooks").iterdir()) == codes


@pytest.mark.parametrize("minutes", ["0", "-3", "'ten'", "float('nan')"])
def test_minutes_must_be_a_positive_number(course, minutes):
    course.edit("problems/P/problem.py", "minutes=10", f"minutes={minutes}")
    assert "`minutes` of the part sum must be a number above 0" in course.uat("problems", "P", ok=False)
