import base64
import json
import shutil
import zipfile
import zlib

import pytest

from autograder.exams.copies import Exam
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.report.class_results import ClassResults

EXAM = """
[exams.lab]
minutes = 45
instructions = "Work alone."
parts.A = ["values", "solve", "sigmoid"]
questions = [{ problem = "A", points = 12 }, { pick = 1, of = ["B", "C"], points = 8 }]
"""


@pytest.fixture
def course(course):
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    course.enrol("sim1", "sim2")
    course.uat("exam", "build", "lab", "--format", "notebook", "--spares", 1)
    return course


def solution(course, student):
    course.uat("solution", "lab", "--student", student, "--out", "solved.ipynb")
    return (course.root / "solved.ipynb").read_bytes()


def handout(course, student):
    return (course.root / f"exams/lab/notebooks/{student}.ipynb").read_bytes()


def numbers_of(course, label):
    (copy,) = (copy for copy in Exam(course.loaded, "lab").copies if copy.label == label)
    return {question.problem: question.variant for question in copy.questions}


def reported(course, student):
    """The numbers that the class report takes the student to have had."""
    course.uat("report", "lab")
    with Gradebook(course.loaded) as gradebook:
        class_results = ClassResults(Records(gradebook, "lab"))
    (results,) = (each for each in class_results.students if each.id == student)
    return {id: work.variant for id, work in results.problems.items()}


def test_a_notebook_prints_its_own_numbers_and_carries_no_others(course):
    cells = ["".join(cell["source"]) for cell in json.loads(handout(course, "sim1"))["cells"]]
    mine = Exam(course.loaded, "lab").copies[0].questions[0].variant
    assert "45 minutes" in cells[0] and "Work alone." in cells[0]
    assert any(f"$s({mine.left:g})$" in cell for cell in cells)
    setup = cells[1].partition('b64decode("')[2].partition('"')[0]
    pools = json.loads(zlib.decompress(base64.b64decode(setup)))["data"]["pools"]
    assert [len(pool) for pool in pools.values()] == [1, 1]
    assert pools["A"][0]["numbers"] == mine.public()
    assert zipfile.ZipFile(course.root / "exams/lab/notebooks.zip").read("sim1/lab.ipynb") == handout(
        course, "sim1"
    )
    assert "stay out" in course.uat("release", "lab", ok=False)
    assert not [*course.root.glob("release/lab"), *course.root.glob("exchange/**/lab")]


def test_notebooks_are_collected_and_graded_and_nbgrader_agrees(course):
    with zipfile.ZipFile(course.root / "handed.zip", "w") as archive:
        archive.writestr("sim1/lab.ipynb", solution(course, "sim1"))
        archive.writestr("sim2/lab.ipynb", handout(course, "sim2"))
    course.uat("collect", "lab", "handed.zip")
    course.run("nbgrader", "autograde", "lab")
    by_nbgrader = course.status("lab")
    course.uat("grade", "lab", "--force", "--jobs", 1)
    assert course.status("lab") == by_nbgrader
    assert [(row["score"], row["max_score"]) for row in by_nbgrader.values()] == [(20, 20), (0, 20)]
    assert by_nbgrader["sim1"]["flags"] == []
    assert "20 / 20" in course.feedback("sim1", "lab")
    assert "cannot be drawn again" in course.uat("exam", "build", "lab", "--redraw", ok=False)


def test_a_classmates_copy_is_held_until_a_person_decides(course):
    course.submit("sim2", solution(course, "sim1"), "lab")
    course.uat("grade", "lab", "--jobs", 1)
    held = course.status("lab")["sim2"]
    assert (held["state"], held["score"]) == ("held", None)
    assert "exam copy of 'sim1'" in held["flags"][0]
    course.uat("decide", "lab", "sim2", "--accept")
    assert course.status("lab")["sim2"]["score"] == 20
    assert reported(course, "sim2") == numbers_of(course, "sim1")
    assert course.handout("lab", "sim2").issued_to == "sim1"
    course.uat("decide", "lab", "sim2", "--refuse")
    assert reported(course, "sim2") == numbers_of(course, "sim2")
    assert course.status("lab")["sim2"]["problems"]["A"] <= 6  # only the code, which is the same for everyone


def test_an_unnamed_copy_counts_for_whoever_alone_hands_it_in(course):
    spare = solution(course, Exam(course.loaded, "lab").copies[-1].code)
    course.submit("late1", spare, "lab")
    course.uat("grade", "lab", "--jobs", 1)
    assert course.status("lab")["late1"]["score"] == 20
    course.submit("late2", spare, "lab")
    course.submit("stranger", handout(course, "sim1"), "lab")
    assert "No copy of lab was issued to 'stranger'" in course.uat("grade", "lab", "--jobs", 1, ok=False)
    states = [course.status("lab")[id]["state"] for id in ("late1", "late2", "stranger")]
    assert states == ["held", "held", "error"]


def test_an_unnamed_copy_stays_its_students_in_the_report_after_a_build_and_without_its_file(course):
    code = Exam(course.loaded, "lab").copies[-1].code
    course.submit("late1", solution(course, code), "lab")
    course.uat("grade", "lab", "--jobs", 1)
    assert reported(course, "late1") == numbers_of(course, code)
    course.uat("exam", "build", "lab", "--format", "notebook")
    assert "0 run now" in course.uat("grade", "lab", "--jobs", 1)
    shutil.rmtree(course.root / "submitted/late1")
    course.uat("mark", "lab", "late1", "Q1", 11)
    assert "19 / 20" in course.feedback("late1", "lab")
    assert reported(course, "late1") == numbers_of(course, code)


def test_an_accepted_copy_does_not_outlive_the_notebook_that_named_it(course):
    own = solution(course, "sim2")
    course.submit("sim2", handout(course, "sim1"), "lab")
    course.uat("grade", "lab", "--jobs", 1)
    course.uat("decide", "lab", "sim2", "--accept")
    course.submit("sim2", own, "lab")
    course.uat("grade", "lab", "--jobs", 1)
    assert course.status("lab")["sim2"]["score"] == 20
