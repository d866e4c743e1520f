import csv
import json
import re
import shutil

import pytest
from damage import cell, write
from nbgrader.api import Gradebook

from autograder.gradebook.database import EnrolledStudent

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def graded_once(built_with_t, tmp_path_factory):
    course = built_with_t.copy(tmp_path_factory.mktemp("graded") / "course")
    for student in ("ann", "bob"):
        course.submit(student, course.solved(student))
    course.uat("grade", "hw")
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    return graded_once.copy(tmp_path / "course")


def test_only_what_changed_is_graded_again(graded):
    assert "0 run now, 2 unchanged" in graded.uat("grade", "hw")
    notebook = graded.solved("ann")
    write(notebook, "T-twice-answer", "")
    graded.submit("ann", notebook)
    assert (graded.status()["ann"]["state"], graded.status()["ann"]["auto_score"]) == ("ungraded", None)
    assert "1 run now, 1 unchanged" in graded.uat("grade", "hw")
    assert graded.status()["ann"]["problems"] == {"T": 4, "A": 12}


def test_a_dry_run_shows_the_moves_that_a_changed_check_makes(graded):
    before = graded.rows()
    graded.edit("problems/T/checks.py", "3 * x", "30 * x")
    said = graded.uat("grade", "hw", "--dry-run")
    assert "ann: 17 → 16 (T-thrice)" in said
    assert graded.rows() == before
    assert "2 run now" in graded.uat("grade", "hw")
    assert graded.status()["bob"]["auto_score"] == 16


def test_a_fault_in_a_check_is_an_error_and_keeps_no_score(graded):
    graded.edit("problems/T/checks.py", "3 * x", "3 * misspelt")
    assert "test_thrice of problem T" in graded.uat("grade", "hw", ok=False)
    assert (graded.status()["ann"]["state"], graded.status()["ann"]["auto_score"]) == ("error", None)
    assert {score for _, _, score, _, _ in graded.rows()} == {None}
    assert not (graded.root / "feedback/ann/hw").exists()
    graded.edit("problems/T/checks.py", "misspelt", "x")
    graded.uat("grade", "hw")
    assert graded.status()["ann"]["auto_score"] == 17


def test_an_unreadable_attempt_keeps_no_earlier_score(graded):
    graded.uat("mark", "hw", "ann", "T.5", "2")
    graded.submit("ann", b"{")
    graded.uat("grade", "hw")
    assert [graded.status()["ann"][key] for key in ("state", "auto_score", "score")] == [
        "unreadable",
        None,
        None,
    ]
    graded.submit("ann", graded.solved("ann"))
    graded.uat("grade", "hw")
    assert [graded.status()["ann"][key] for key in ("score", "flags")] == [19, []]


def test_an_undecided_part_waits_for_a_person(graded):
    graded.edit(
        "problems/T/checks.py", "require_close(student(x), 3 * x)", "raise Undecided('Too steep to tell.')"
    )
    graded.edit("problems/T/checks.py", "import check,", "import Undecided, check,")
    assert "uat mark hw ann T-thrice" in graded.uat("grade", "hw")
    assert graded.status()["ann"]["state"] == "held"
    graded.uat("mark", "hw", "ann", "T-thrice", "1")
    assert (graded.status()["ann"]["state"], graded.status()["ann"]["auto_score"]) == ("graded", 17)


def test_hand_marks_survive_and_are_flagged_when_the_marking_changes(graded):
    assert graded.status()["ann"]["score"] is None
    graded.uat("mark", "hw", "ann", "T.5", "1.5", "--comment", "Nearly <there>")
    graded.uat("grade", "hw", "--force")
    assert [graded.status()["ann"][key] for key in ("score", "flags")] == [18.5, []]
    assert "Nearly &lt;there&gt;" in graded.feedback("ann")
    graded.edit("course.toml", '"A"]', '"A"]\npoints.T.why = 3')
    graded.uat("build")
    for _ in range(2):
        graded.uat("grade", "hw", "--force")
        status = graded.status()["ann"]
        assert status["score"] == 18.5
        assert status["flags"] == [
            "The answer to T-why, or its marking, has changed since it was marked by hand."
        ]
    graded.uat("mark", "hw", "ann", "T.5", "1")
    assert graded.status()["ann"]["flags"] == []


def test_editing_a_problem_never_moves_issued_numbers(graded):
    pools = (graded.root / ".uat/pools/hw.json").read_text()
    graded.edit("problems/T/problem.py", "m=rng.randint(3, 90)", "m=rng.randint(100, 900)")
    assert "T would now draw other numbers" in graded.uat("build")
    assert "already have" in graded.uat("build", "--redraw", ok=False)
    assert (graded.root / ".uat/pools/hw.json").read_text() == pools
    graded.uat("grade", "hw")
    assert graded.status()["ann"]["auto_score"] == 17


def test_adding_a_problem_moves_nobody(course):
    before = course.handout().variants("ann")["A"]
    course.edit("course.toml", '["A"]', '["B", "A"]')
    course.uat("build", "--redraw")
    assert course.handout().variants("ann")["A"] == before


def test_points_can_change_after_grading_but_parts_cannot(graded):
    graded.edit("course.toml", '"A"]', '"A"]\npoints.T.sums = 5\npoints.T.why = 0')
    assert "uat build hw" in graded.uat("grade", "hw", ok=False)
    graded.uat("build")
    graded.uat("grade", "hw")
    assert [graded.status()["ann"][key] for key in ("auto_score", "auto_max", "score")] == [20, 20, 20]
    graded.edit("course.toml", '"A"]', '"A"]\nparts.A = ["values"]')
    assert "give it 0 points" in graded.uat("build", ok=False)


@pytest.mark.parametrize("lost", [".uat/secret", ".uat"])
def test_a_missing_secret_is_never_made_afresh(graded, lost):
    (shutil.rmtree if lost == ".uat" else lambda path: path.unlink())(graded.root / lost)
    for command in ("build", "grade"):
        assert "secret" in graded.uat(command, "hw", ok=False)
    assert not (graded.root / ".uat/secret").exists()


def test_files_of_a_newer_format_are_refused(graded):
    path = graded.root / ".uat/pools/hw.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    assert "newer uatkit" in graded.uat("grade", "hw", ok=False)
    graded.sql("INSERT INTO uat_format VALUES (99)")
    assert "newer uatkit" in graded.uat("status", "hw", ok=False)


def test_new_points_leave_no_stale_grade(graded):
    graded.uat("mark", "hw", "ann", "T.5", "2")
    graded.edit("course.toml", '"A"]', '"A"]\npoints.T.why = 0\npoints.A.values = 6')
    graded.uat("build")
    assert [graded.status()["ann"][key] for key in ("state", "score")] == ["ungraded", None]
    graded.uat("grade", "hw")
    assert [graded.status()["ann"][key] for key in ("score", "max_score", "flags")] == [21, 21, []]


def test_a_changed_helper_under_a_hand_mark_is_flagged(graded):
    for factor in (5, 4):
        notebook = graded.solved("ann")
        write(notebook, "T-twice-answer", f"k = {factor}\ntwice = lambda x: k * x")
        graded.submit("ann", notebook)
        graded.uat("grade", "hw")
        flags = " ".join(graded.status()["ann"]["flags"])
        graded.uat("mark", "hw", "ann", "T.3", "0.5")
    assert "T-twice was given 0.5 by hand for another answer" in flags


def test_folders_as_people_name_them(course):
    course.enrol(EnrolledStudent("JSmith", email="js@example.edu"))
    course.submit("jsmith", course.solved("js@example.edu"))
    course.submit("cy", course.solved("cy"), name="HW")
    course.submit("jos\udce9", course.solved("jose"))
    said = course.uat("grade", "hw")
    assert said.count("is not graded") == 2
    assert {id: row["score"] for id, row in course.status().items()} == {"jsmith": 12}


def test_a_retired_assignment_is_not_exported_as_zeros(graded):
    graded.edit("course.toml", "assignments.hw", "assignments.other")
    graded.run("nbgrader", "export")
    assert ",ann,,,,,0.0,,19.0,retired," in (graded.root / "grades.csv").read_text()


NAMED_PARTS = """
from autograder.bank import Essay, Number, Part, Problem, Variant, between

parts = [Part(name, name, [Essay(f"n_{name}", points=3)]) for name in ESSAYS]
parts += [Part(name, name, [Number(f"n_{name}", "$w$", lambda v: v.w)]) for name in NUMBERS]
problem = Problem("Names", lambda rng: Variant(w=between(rng, 11, 99, 0.1)), parts)
"""


def write_problem(course, essays, numbers):
    folder = course.root / "problems/N"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "problem.py").write_text(f"ESSAYS, NUMBERS = {essays}, {numbers}\n{NAMED_PARTS}")
    sections = [f"{kind} {name}" for name in essays + numbers for kind in ("question", "rubric", "worked")]
    text = "".join(f"<!-- {section} -->\nSome words on << w >>.\n" for section in ["numbers", *sections])
    (folder / "text.md").write_text(f"<!-- lesson -->\nA lesson.\n{text}")


@pytest.mark.parametrize(
    ("essays", "numbers"), [(["answer", "ask", "rubric"], ["plot", "worked"]), (["plot"], ["answer", "ask"])]
)
def test_a_part_may_be_named_like_one_of_our_cells(course, essays, numbers):
    write_problem(course, essays, numbers)
    course.edit("course.toml", "[assignments.hw]", '[assignments.named]\nproblems = ["N"]\n[assignments.hw]')
    course.uat("build", "named")
    course.submit("ann", course.solved("ann", "named"), "named")
    course.uat("grade", "named")
    for name in essays + numbers:
        course.uat("mark", "named", "ann", f"N-{name}", "0.5", "--comment", f"On {name}.")
    assert course.status("named")["ann"]["score"] == 0.5 * len(essays + numbers)
    course.uat("export", "named", "--out", "grades.csv")
    assert re.findall(r"On (\w+)\.", course.feedback("ann", "named")) == essays + numbers


def test_a_parts_number_is_its_place_in_the_notebook(course):
    course.edit("course.toml", "[assignments.hw]", '[assignments.named]\nproblems = ["N"]\n[assignments.hw]')
    for essays in (["why", "how"], ["how", "why"]):
        write_problem(course, essays, [])
        course.uat("build", "named")
    course.submit("ann", course.solved("ann", "named"), "named")
    course.uat("grade", "named")
    assert "for N-how" in course.uat("mark", "named", "ann", "N.1", "1")


def test_a_removed_student_stays_removed(graded):
    with Gradebook(f"sqlite:///{graded.root}/gradebook.db") as gradebook:
        gradebook.remove_student("ann")
    assert "ann was removed from the gradebook" in graded.uat("grade", "hw", "--force")
    assert "ann was removed" in graded.run("nbgrader", "autograde", "hw", "--student", "ann", "--force")
    assert list(graded.status()) == ["bob"] and graded.sql("SELECT id FROM student") == [("bob",)]
    graded.enrol("ann")
    assert graded.status()["ann"]["state"] == "ungraded"
    assert "1 run now" in graded.uat("grade", "hw")
    assert graded.status()["ann"]["auto_score"] == 17


def test_a_removed_assignment_is_graded_afresh(graded):
    with Gradebook(f"sqlite:///{graded.root}/gradebook.db") as gradebook:
        gradebook.remove_assignment("hw")
    assert "uat build hw" in graded.uat("status", "hw", ok=False)
    graded.uat("build")
    assert graded.status()["ann"]["state"] == "ungraded"
    assert "2 run now" in graded.uat("grade", "hw")
    assert graded.status()["ann"]["auto_score"] == 17


def test_a_lookalike_id_does_not_rename_a_students_grade(graded):
    graded.enrol(EnrolledStudent("ann", "Ann"))
    with Gradebook(f"sqlite:///{graded.root}/gradebook.db") as gradebook:
        gradebook.add_student("ANN", first_name="Other")
        gradebook.add_student("BOB", first_name="Bob")  # he had no name, so this is his row in the roster
    assert "both ann and ANN" in graded.uat("status", "hw")
    graded.uat("export", "hw", "--out", "grades.csv")
    with (graded.root / "grades.csv").open(encoding="utf-8-sig") as file:
        names = {row["student_id"]: row["first_name"] for row in csv.DictReader(file)}
    assert names == {"ann": "Ann", "ANN": "Other", "bob": "Bob"}


def test_plain_feedback_passes_over_held_work(graded):
    graded.submit("bob", graded.solved("ann"))
    graded.uat("grade", "hw")
    said = graded.run("nbgrader", "generate_feedback", "hw", "--force")
    assert "bob is held, so there is no feedback" in said and "Traceback" not in said
    assert [page.parts[-3] for page in graded.root.glob("feedback/*/hw/hw.html")] == ["ann"]


def test_our_earlier_words_are_not_taken_for_the_students(t_course):
    """A student may hold the notebook of any earlier build."""
    notebooks = {student: t_course.solved(student) for student in ("ann", "bob")}
    for old, new in (("two numbers into one", "a pair of numbers"), ("a pair of numbers", "two terms")):
        t_course.edit("problems/T/text.md", old, new)
        t_course.uat("build")
    t_course.edit("problems/T/text.md", "twice(4), 8", "twice(5), 10")
    t_course.uat("build")
    cell(notebooks["bob"], "T--lesson")["source"].append("\nThe remainders of two odd numbers make a pair.")
    for student, notebook in notebooks.items():
        write(notebook, "T-why", "")
        t_course.submit(student, notebook)
    t_course.uat("grade", "hw")
    assert "may be the essay" in str(t_course.status()["bob"]["flags"])
    assert t_course.status()["ann"]["flags"] == []
    assert not any(words in t_course.feedback("ann") for words in ("two numbers into one", "twice(4)"))
