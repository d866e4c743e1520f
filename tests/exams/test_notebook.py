import base64
import json
import shutil
import zipfile
import zlib

import pytest

from autograder.course.exams.copies import Exam
from autograder.course.gradebook import Gradebook
from autograder.course.ledger import Ledger
from autograder.course.report.cohort import Cohort
from autograder.course.standings import Standings

EXAM = """
[exams.lab]
minutes = 45
instructions = "Work alone."
parts.A = ["values", "solve", "sigmoid"]
questions = [{ problem = "A", points = 12 }, { pick = 1, of = ["B", "C"], points = 8 }]
"""


@pytest.fixture
def desk(desk):
    desk.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    desk.enrol("sim1", "sim2")
    desk.uat("exam", "build", "lab", "--format", "notebook", "--spares", 1)
    return desk


def solution(desk, student):
    desk.uat("solution", "lab", "--student", student, "--out", "solved.ipynb")
    return (desk.root / "solved.ipynb").read_bytes()


def handout(desk, student):
    return (desk.root / f"exams/lab/notebooks/{student}.ipynb").read_bytes()


def numbers_of(desk, label):
    (copy,) = (copy for copy in Exam(desk.course, "lab").copies if copy.label == label)
    return {question.problem: question.variant for question in copy.questions}


def reported(desk, student):
    """The numbers that the class report takes the student to have had."""
    desk.uat("report", "lab")
    with Gradebook(desk.course) as gradebook:
        cohort = Cohort(ledger := Ledger(gradebook, "lab"))
        cohort.add(Standings(ledger).of(student))
    return {id: attempt.variant for id, attempt in cohort.sheets[0].attempts.items()}


def test_a_notebook_prints_its_own_numbers_and_carries_no_others(desk):
    cells = ["".join(cell["source"]) for cell in json.loads(handout(desk, "sim1"))["cells"]]
    mine = Exam(desk.course, "lab").copies[0].questions[0].variant
    assert "45 minutes" in cells[0] and "Work alone." in cells[0]
    assert any(f"$s({mine.left:g})$" in cell for cell in cells)
    setup = cells[1].partition('b64decode("')[2].partition('"')[0]
    pools = json.loads(zlib.decompress(base64.b64decode(setup)))["data"]["pools"]
    assert [len(pool) for pool in pools.values()] == [1, 1]
    assert pools["A"][0]["numbers"] == mine.public()
    assert zipfile.ZipFile(desk.root / "exams/lab/notebooks.zip").read("sim1/lab.ipynb") == handout(
        desk, "sim1"
    )
    assert "stay out" in desk.uat("release", "lab", ok=False)
    assert not [*desk.root.glob("release/lab"), *desk.root.glob("exchange/**/lab")]


def test_notebooks_are_collected_and_graded_and_nbgrader_agrees(desk):
    with zipfile.ZipFile(desk.root / "handed.zip", "w") as archive:
        archive.writestr("sim1/lab.ipynb", solution(desk, "sim1"))
        archive.writestr("sim2/lab.ipynb", handout(desk, "sim2"))
    desk.uat("collect", "lab", "handed.zip")
    desk.run("nbgrader", "autograde", "lab")
    by_nbgrader = desk.status("lab")
    desk.uat("grade", "lab", "--force", "--jobs", 1)
    assert desk.status("lab") == by_nbgrader
    assert [(row["score"], row["max_score"]) for row in by_nbgrader.values()] == [(20, 20), (0, 20)]
    assert by_nbgrader["sim1"]["flags"] == []
    assert "20 / 20" in desk.feedback("sim1", "lab")
    assert "cannot be drawn again" in desk.uat("exam", "build", "lab", "--redraw", ok=False)


def test_a_classmates_copy_is_held_until_a_person_decides(desk):
    desk.submit("sim2", solution(desk, "sim1"), "lab")
    desk.uat("grade", "lab", "--jobs", 1)
    held = desk.status("lab")["sim2"]
    assert (held["state"], held["score"]) == ("held", None)
    assert "exam copy of 'sim1'" in held["flags"][0]
    desk.uat("decide", "lab", "sim2", "--accept")
    assert desk.status("lab")["sim2"]["score"] == 20
    assert reported(desk, "sim2") == numbers_of(desk, "sim1")
    assert desk.edition("lab", "sim2").issued_to == "sim1"
    desk.uat("decide", "lab", "sim2", "--refuse")
    assert reported(desk, "sim2") == numbers_of(desk, "sim2")
    assert desk.status("lab")["sim2"]["problems"]["A"] <= 6  # only the code, which is the same for everyone


def test_an_unnamed_copy_counts_for_whoever_alone_hands_it_in(desk):
    spare = solution(desk, Exam(desk.course, "lab").copies[-1].code)
    desk.submit("late1", spare, "lab")
    desk.uat("grade", "lab", "--jobs", 1)
    assert desk.status("lab")["late1"]["score"] == 20
    desk.submit("late2", spare, "lab")
    desk.submit("stranger", handout(desk, "sim1"), "lab")
    assert "No copy of lab was issued to 'stranger'" in desk.uat("grade", "lab", "--jobs", 1, ok=False)
    states = [desk.status("lab")[id]["state"] for id in ("late1", "late2", "stranger")]
    assert states == ["held", "held", "error"]


def test_an_unnamed_copy_stays_its_students_in_the_report_after_a_build_and_without_its_file(desk):
    code = Exam(desk.course, "lab").copies[-1].code
    desk.submit("late1", solution(desk, code), "lab")
    desk.uat("grade", "lab", "--jobs", 1)
    assert reported(desk, "late1") == numbers_of(desk, code)
    desk.uat("exam", "build", "lab", "--format", "notebook")
    assert "0 run now" in desk.uat("grade", "lab", "--jobs", 1)
    shutil.rmtree(desk.root / "submitted/late1")
    desk.uat("mark", "lab", "late1", "Q1", 11)
    assert "19 / 20" in desk.feedback("late1", "lab")
    assert reported(desk, "late1") == numbers_of(desk, code)


def test_an_accepted_copy_does_not_outlive_the_notebook_that_named_it(desk):
    own = solution(desk, "sim2")
    desk.submit("sim2", handout(desk, "sim1"), "lab")
    desk.uat("grade", "lab", "--jobs", 1)
    desk.uat("decide", "lab", "sim2", "--accept")
    desk.submit("sim2", own, "lab")
    desk.uat("grade", "lab", "--jobs", 1)
    assert desk.status("lab")["sim2"]["score"] == 20
