"""Dropping a question, full marks for all, and hand marks for single boxes."""

import csv
import io

import pytest

EXAM = """
[exams.quiz]
shuffle = true
questions = [{ problem = "A", points = 14 }, { pick = 1, of = ["B", "D"], points = 6 }]
"""


def mark_sheet(course, rows, ok=True):
    with (course.root / "sheet.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows["sim1"])
        writer.writeheader()
        writer.writerows(rows.values())
    return course.uat("exam", "mark", "quiz", "sheet.csv", ok=ok)


def keys(course):
    text = (course.root / "exams/quiz/keys.csv").read_text()
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}


def box(course, student, number):
    """The label of one of problem A's boxes on the student's paper."""
    problems = [problem.id for problem in course.handout("quiz", student).problems]
    return f"Q{problems.index('A') + 1}.{number}"


@pytest.fixture(scope="module")
def marked(built, tmp_path_factory):
    """Everyone is right, except that sim1 has the first box of A wrong."""
    course = built.copy(tmp_path_factory.mktemp("marked") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    course.enrol(*(f"sim{number}" for number in range(1, 5)))
    course.uat("exam", "build", "quiz")
    rows = keys(course)
    rows["sim1"][box(course, "sim1", 1)] = "77"
    mark_sheet(course, rows)
    return course


@pytest.fixture
def course(marked, tmp_path):
    return marked.copy(tmp_path / "course")


def standing(course, student):
    return tuple(course.status("quiz")[student][key] for key in ("score", "max_score"))


def test_a_part_is_previewed_corrected_and_taken_back(course):
    before = course.status("quiz")
    said = course.uat("correct", "quiz", "A.1", "--full", "--dry-run")
    assert "sim1: 18 / 20 (90%) → 20 / 20 (100%)" in said and "would move for 1 of 4" in said
    assert course.status("quiz") == before
    course.uat("correct", "quiz", "a.values", "--full")
    assert standing(course, "sim1") == (20, 20)
    assert "full marks" in course.feedback("sim1", "quiz")
    course.uat("correct", "quiz", "A.values", "--drop")
    mark_sheet(course, keys(course) | {"sim2": keys(course)["sim2"] | {box(course, "sim2", 2): "77"}})
    assert standing(course, "sim1") == standing(course, "sim2") == (16, 16)
    course.uat("correct", "quiz", "A.1", "--undo")
    assert standing(course, "sim2") == (18, 20)
    assert "no correction" in course.uat("correct", "quiz", "A.1", "--undo", ok=False)


def test_a_dropped_question_that_only_some_had_is_scaled_for_each(course):
    assert "it is B or D" in course.uat("correct", "quiz", "Q2", "--drop", ok=False)
    second = {id: set(row["problems"]) - {"A"} for id, row in course.status("quiz").items()}
    course.uat("correct", "quiz", *second["sim1"], "--drop")
    for id in ("sim2", "sim3", "sim4"):
        assert standing(course, id) == ((14, 14) if second[id] == second["sim1"] else (20, 20))
    (course.root / "lms.csv").write_text("id,quiz\nsim1,\nsim2,\nsim3,\nsim4,\n")
    course.uat("export", "quiz", "--into", "lms.csv", "--out-of", 70, "--out", "out.csv")
    assert (course.root / "out.csv").read_text().split()[1:] == ["sim1,60", "sim2,70", "sim3,70", "sim4,70"]


def test_a_hand_mark_for_the_whole_question_is_given_again_after_a_part_is_corrected(course):
    course.uat("mark", "quiz", "sim1", "A", 13)
    assert "given again, for sim1" in course.uat("correct", "quiz", "A.1", "--drop")
    assert course.status("quiz")["sim1"]["state"] == "held"
    assert "more than the 10" in course.uat("mark", "quiz", "sim1", "Q1", 13, ok=False)
    course.uat("mark", "quiz", "sim1", "Q1", 9)
    assert standing(course, "sim1") == (15, 16)
    assert "uat mark quiz sim1 Q1 --clear" in course.uat("correct", "quiz", "A.1", "--undo", ok=False)
    assert standing(course, "sim1") == (15, 16)
    course.uat("correct", "quiz", "Q1", "--full")
    assert standing(course, "sim1") == (20, 20)
    assert "would not count" in course.uat("mark", "quiz", "sim1", "Q1", 9, ok=False)


def test_one_box_is_marked_by_hand(course):
    label = box(course, "sim1", 1)
    assert "replaces the automatic mark of 0" in course.uat("mark", "quiz", "sim1", label, 1)
    assert "replaces the hand mark of 1" in course.uat("mark", "quiz", "sim1", label.lower(), "1,5")
    assert standing(course, "sim1") == (19.5, 20)
    assert f"1.5 points for {label}" in course.feedback("sim1", "quiz")
    assert "more than the 2" in course.uat("mark", "quiz", "sim1", label, 3, ok=False)
    assert "no question or box 'Q1.99'" in course.uat("mark", "quiz", "sim1", "Q1.99", 1, ok=False)
    rows = keys(course)
    mark_sheet(course, rows | {"sim1": rows["sim1"] | {label: "78"}})
    assert standing(course, "sim1") == (18, 20)
    assert "replaces the automatic mark of 0" in course.uat("mark", "quiz", "sim1", label, 0.5)
    mark_sheet(course, rows | {"sim1": rows["sim1"] | {label: "77"}})
    assert standing(course, "sim1") == (19.5, 20)
    course.uat("mark", "quiz", "sim1", label, "--clear")
    assert standing(course, "sim1") == (18, 20)


def test_a_box_that_cannot_be_read_is_settled_alone(course):
    rows, label = keys(course), box(course, "sim2", 2)
    mark_sheet(course, rows | {"sim2": rows["sim2"] | {label: "about half"}}, ok=False)
    assert course.status("quiz")["sim2"]["state"] == "held"
    course.uat("mark", "quiz", "sim2", label, 0.5)
    assert [course.status("quiz")["sim2"][key] for key in ("score", "flags")] == [18.5, []]


def test_a_correction_reaches_the_hand_mark_of_an_attempt_that_is_set_aside(term):
    term.edit("problems/Q/problem.py", 'Essay("q_why", points=3)', 'Number("q_why", "$w$", lambda v: v.w)')
    term.edit("course.toml", "[late]", '[exams.quiz]\nquestions = [{ problem = "Q", points = 2 }]\n[late]')
    term.uat("exam", "build", "quiz", "--format", "notebook")
    term.submit("sim1", term.solved("sim1", "quiz"), "quiz")
    term.uat("grade", "quiz")
    term.uat("mark", "quiz", "sim1", "Q1", 1)
    term.uat("collect", "quiz", *term.root.glob("exams/quiz/notebooks/**/*sim1*.ipynb"), "--student", "sim1")
    assert term.scores("quiz") == {"sim1": 0}
    term.uat("correct", "quiz", "Q.1", "--drop")
    term.uat("collect", "quiz", "attempts/sim1/quiz/1", "--student", "sim1")
    assert "Q1 was marked before a part of it was corrected" in term.flags("quiz", "sim1")


def test_nothing_is_uploaded_for_work_whose_every_question_was_dropped(term):
    term.hand_in("week1", "sim1")
    term.uat("grade", "week1")
    (term.root / "lms.csv").write_text("id,week1\nsim1,\n")
    for option, row in (("--drop", "sim1,"), ("--undo", "sim1,100")):
        term.uat("correct", "week1", "Q", option)
        term.uat("export", "week1", "--into", "lms.csv", "--out-of", 100, "--out", "out.csv")
        assert (term.root / "out.csv").read_text().split()[1] == row


def test_homework_can_be_corrected_too(term):
    term.hand_in("essay", "sim1", days_late=1)
    assert term.scores("essay") == {"sim1": None}
    term.uat("correct", "essay", "Q.why", "--full")
    assert term.scores("essay") == {"sim1": 11.7}


def test_a_preview_does_not_count_a_waiting_essay_as_lost(term):
    term.hand_in("essay", "sim1", right=False)
    term.uat("grade", "essay")
    assert "0 / 10 (0%) → 10 / 10 (100%)" in term.uat("correct", "essay", "Q.slope", "--full", "--dry-run")
