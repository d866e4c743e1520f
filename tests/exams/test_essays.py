"""Essays on paper, and the other parts that a problem keeps for exams."""

import csv
import io
import zipfile

import pytest
from pypdf import PdfReader

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.exams.copies import Exam

EXAMS = """
[exams.quiz]
exam_parts = true
questions = ["D"]

[exams.plain]
questions = ["A", "X1"]
"""
ESSAY = "Q1.7"  # which is worth 3 of the 10 points


@pytest.fixture(scope="module")
def printed(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("essays") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAMS}\n[assignments.hw]")
    course.enrol("sim1")
    course.uat("exam", "build", "quiz")
    return course


@pytest.fixture
def course(printed, tmp_path):
    return printed.copy(tmp_path / "course")


def mark(course, entry, with_boxes=True, ok=True):
    """Mark a sheet with this entry for the essay, or no column for it, and with the right answers or none."""
    (row,) = csv.DictReader(io.StringIO((course.root / "exams/quiz/keys.csv").read_text("utf-8-sig")))
    row = {label: "" if label[0] == "Q" and not with_boxes else key for label, key in row.items()}
    row = {label: typed for label, typed in (row | {ESSAY: entry}).items() if typed is not None}
    with (course.root / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    return course.uat("exam", "mark", "quiz", "sheet.csv", ok=ok)


def score(course):
    return course.status("quiz")["sim1"]["score"]


def parts(course, name, medium="paper"):
    exam = Exam(course.loaded, name)
    return [f"{id}.{part.name}" for id in exam.problems for part in exam.problem(id, 10, medium).parts]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [("3", 10), ("1.5", 8.5), ("0", 7), ("-", 7), ("", None), (None, None), ("written", None)],
)
def test_an_essay_has_the_points_typed_and_otherwise_waits(course, entry, expected):
    mark(course, entry)
    assert score(course) == expected


def test_an_essay_is_in_neither_the_autograded_score_nor_its_maximum(course):
    mark(course, "2")
    row = course.status("quiz")["sim1"]
    assert [row[key] for key in ("auto_score", "auto_max", "score", "max_score")] == [7, 7, 9, 10]
    course.uat("correct", "quiz", "D.proof", "--drop")
    row = course.status("quiz")["sim1"]
    assert [row[key] for key in ("auto_score", "auto_max", "score", "max_score")] == [7, 7, 7, 7]


@pytest.mark.parametrize("entry", ["4", "-1", "2/3", "good"])
def test_a_slip_in_an_essays_mark_is_named_and_gives_no_score(course, entry):
    assert f"({ESSAY}): '{entry}'" in mark(course, entry, ok=False)
    assert score(course) is None


def test_uat_mark_settles_an_essay_and_outlasts_marking_the_sheet_again(course):
    mark(course, "")
    assert "uat mark quiz sim1 D.proof POINTS" in course.uat("status", "quiz")
    assert "more than the 3" in course.uat("mark", "quiz", "sim1", ESSAY, 4, ok=False)
    course.uat("mark", "quiz", "sim1", ESSAY, 2)
    mark(course, "")
    assert score(course) == 9
    assert f"2 points for {ESSAY}" in course.feedback("sim1", "quiz")
    course.uat("report", "quiz")
    course.uat("return", "quiz", "--solutions")
    course.uat("mark", "quiz", "sim1", "D.proof", "--clear")
    assert score(course) is None


def test_boxes_and_essays_may_come_on_separate_sheets(course):
    assert "no page of this paper is scanned" in mark(course, "3", False, ok=False)
    assert score(course) is None
    mark(course, "")
    mark(course, "0", with_boxes=False)
    assert score(course) == 7
    assert "Not answered" not in course.feedback("sim1", "quiz")
    mark(course, "")
    assert score(course) == 7


def test_the_rubric_is_in_the_key_and_not_on_the_paper(printed):
    paper, key = (
        " ".join(
            page.extract_text() for page in PdfReader(printed.root / f"exams/quiz/{kind}/sim1.pdf").pages
        )
        for kind in ("papers", "keys")
    )
    assert "inside the frame" in paper and "Both steps tend" not in paper
    assert "Both steps tend" in key


def test_an_exam_asks_what_it_did_before_unless_it_opts_in_and_repeats_are_named(course):
    assert parts(course, "quiz")[-2:] == ["D.exam_recall", "D.proof"]
    assert "D.recall" not in parts(course, "quiz")
    usual = parts(course, "plain")
    assert "A.recall" in usual and not {"A.exam_recall", "X1.ends"} & set(usual)
    assert "same answers: A.recall." in course.uat("exam", "build", "plain")
    course.edit("course.toml", "[exams.plain]", '[exams.plain]\nexam_parts = true\nparts.X1 = ["ends"]')
    assert "other questions or parts" in course.uat("exam", "build", "plain", ok=False)
    assert "repeats" not in course.uat("exam", "build", "plain", "--redraw")
    assert parts(course, "plain")[-2:] == ["A.exam_recall", "X1.ends"]
    course.uat("exam", "mark", "plain", "exams/plain/keys.csv")
    assert course.status("plain")["sim1"]["score"] == 20


def test_notebooks_and_quizzes_take_the_new_recall_question_and_leave_the_essay_out(course):
    course.uat("exam", "build", "quiz", "--format", "moodle", "--copies", 1)
    course.uat("exam", "build", "quiz", "--format", "notebook")
    with zipfile.ZipFile(course.root / "exams/quiz/notebooks.zip") as notebooks:
        notebook = notebooks.read("sim1/quiz.ipynb").decode()
    for text in (notebook, (course.root / "exams/quiz/quiz-moodle.xml").read_text()):
        assert "without limit" in text and "Prove that" not in text
    course.submit("sim1", course.solved("sim1", "quiz"), "quiz")
    course.uat("grade", "quiz")
    assert score(course) == 10


def test_a_homework_cannot_set_a_part_that_is_kept_for_exams(course):
    course.edit("course.toml", 'problems = ["A"]', 'problems = ["A"]\nparts.A = ["exam_recall"]')
    assert "has no part" in course.uat("build", ok=False)


@pytest.mark.parametrize("id", Bank().paths)
def test_asking_exam_parts_moves_no_numbers(id):
    problem = Bank()[id]
    usual, new = (draw_pool(each, "seed", 5) for each in (problem, problem.with_exam_parts()))
    assert [each.public() for each in usual] == [each.public() for each in new]
    assert len({tuple(each._orders[f"{id.lower()}_exam_recall"]) for each in new}) > 1


@pytest.mark.parametrize("id", Bank().paths)
def test_each_recall_part_has_another_for_exams_that_is_worth_as_much(id):
    problem = Bank()[id]
    recall = {part.name: part.points for part in problem.parts if "Recall" in part.title}
    assert len(recall) == 1
    assert {part.instead_of: part.points for part in problem.exam_parts if part.instead_of} == recall
