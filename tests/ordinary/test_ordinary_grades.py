"""Grades of an ordinary nbgrader assignment are nbgrader's, and no failure is a zero."""

import shutil

import pytest
from ordinary_course import LATE, SITE, numbers

pytestmark = pytest.mark.slow

# It stands in for a notebook that a busy machine slows down.
ALONE = """
import os, time
if "uat-kernels-" in os.environ["TMPDIR"]:
    time.sleep(60)
x = 1"""


@pytest.fixture(scope="module")
def stock(handed_in, tmp_path_factory):
    """The same class, graded and marked by nbgrader with none of our hooks."""
    course = handed_in.copy(tmp_path_factory.mktemp("stock") / "course")
    (course.root / "nbgrader_config.py").write_text(SITE)
    course.run("nbgrader", "autograde", "ps1")
    course.mark("ann", why=2, tidy=1, extra=0.5)
    return course


def test_the_marks_are_those_of_plain_nbgrader(marked, stock):
    expected, ours, through_hooks = stock.exported("nbgrader"), marked.exported(), marked.exported("nbgrader")
    assert numbers(expected["ann"]) == [9.5, 3.24, 6.26, 10]
    for student in ("ann", "bob"):
        assert numbers(ours[student]) == numbers(through_hooks[student]) == numbers(expected[student])
    assert "p1.ipynb was not handed in, and scores 0." in ours["bob"]["note"]
    assert (ours["cy"]["state"], ours["cy"]["score"], through_hooks["cy"]["score"]) == ("missing", "", "0.0")
    assert "\nhw," in (marked.root / "grades.csv").read_text("utf-8-sig")


def test_work_that_nbgrader_graded_before_we_came_keeps_its_marks(stock, handed_in, tmp_path):
    course = stock.copy(tmp_path / "course")
    shutil.copy(handed_in.root / "nbgrader_config.py", course.root)
    assert course.standing("ann")[:2] == ("graded", 6.26)
    course.hand_in("bob", "p2", code="x = 2")
    assert course.standing("bob")[:2] == ("ungraded", None)
    assert "0 run now" in course.uat("grade", "ps1", "--student", "ann")
    course.uat("extend", "ps1", "ann", "--days", 2)
    assert course.standing("ann")[1] == 9.5 - 6 * 0.06


def test_a_test_that_was_mended_since_then_is_run(stock, handed_in, tmp_path):
    course = stock.copy(tmp_path / "course")
    shutil.copy(handed_in.root / "nbgrader_config.py", course.root)
    course.edit("source/ps1/p2.ipynb", "assert x == 1", "assert x == 2")
    course.run("nbgrader", "generate_assignment", "ps1", "--force")
    assert course.standing("bob")[1] == 2
    course.uat("grade", "ps1", "--student", "bob")
    assert course.standing("bob")[1] == 0


def test_a_grade_waits_for_hand_marks(graded):
    state, score, notes = graded.standing("ann")
    assert (state, score) == ("graded", None) and "4 points wait for hand marks" in notes
    assert graded.status("ps1")["ann"]["auto_score"] == graded.status("ps1")["ann"]["auto_max"] == 6
    assert graded.exported()["ann"]["score"] == ""


def test_only_what_changed_is_run_and_hand_marks_follow_their_answers(marked):
    assert "0 run now, 2 unchanged" in marked.uat("grade", "ps1")
    (marked.root / "submitted/ann/ps1/p2.ipynb").unlink()
    assert marked.standing("ann")[:2] == ("ungraded", None)
    marked.hand_in("ann", "p1", code="x = 1  # tidier")
    assert "1 run now, 1 unchanged" in marked.uat("grade", "ps1")
    _, score, notes = marked.standing("ann")
    assert score is None and "since tidy was marked by hand" in notes  # the essay is as it was
    marked.mark("ann", tidy=1)
    assert marked.standing("ann")[1] == 7
    marked.uat("grade", "ps1", "--force", "--student", "ann")
    assert marked.standing("ann")[1] == 7


def test_a_changed_data_file_is_graded_again(graded):
    (graded.root / "source/ps1/n.txt").write_text("2")
    assert "1 run now" in graded.uat("grade", "ps1", "--student", "ann")
    assert graded.status("ps1")["ann"]["problems"] == {"p1": 0, "p2": 2}


def test_no_failure_becomes_a_zero(graded):
    graded.uat("drop", "ann")
    without_test = graded.answered("p2", code="x = 2")
    del without_test["cells"][1]
    graded.submit("bob", without_test, "ps1", "p2.ipynb")  # nbgrader keeps the 2 points that he had
    graded.submit("cut", '{"cells": [', "ps1", "p1.ipynb")
    graded.submit("empty", "", "ps1", "notes.txt")
    graded.submit("renamed", graded.answered("p1"), "ps1", "p1 (1).ipynb")
    graded.hand_in("untimed", "p2", sent="soon")
    graded.hand_in("nosy", "p2", code="x = 1\nopen('../../../course.toml')")
    assert "1 submission failed in nbgrader" in graded.uat("grade", "ps1", ok=False)
    graded.hand_in("new", "p2")
    expected = {
        "bob": ("held", "lacks the graded cells other"),
        "cut": ("unreadable", "could not read p1.ipynb"),
        "empty": ("unreadable", "has no notebook"),
        "renamed": ("held", "passes over p1 (1).ipynb"),
        "untimed": ("error", "timestamp.txt"),
        "nosy": ("held", "course.toml"),
        "new": ("ungraded", ""),
    }
    rows = graded.exported()
    for student, (state, words) in expected.items():
        assert (rows[student]["state"], rows[student]["score"]) == (state, ""), rows[student]
        assert words in rows[student]["note"]
    with graded.nbgrader_api() as gradebook:
        gradebook.find_submission_notebook("p2", "ps1", "nosy").flagged = False
    assert graded.standing("nosy")[:2] == ("graded", 2)


def test_a_notebook_that_shares_a_file_or_runs_out_of_time_is_run_again_alone(fresh):
    fresh.edit("nbgrader_config.py", SITE, f"{SITE}c.Execute.timeout = 5\n")
    (fresh.root / "data").mkdir()
    fresh.hand_in("ann", "p2", code="open('../../../data/cache', 'w').close()\nx = 1")
    fresh.hand_in("bob", "p2", sent=LATE)
    fresh.hand_in("cy", "p2", code=ALONE)
    fresh.uat("grade", "ps1", "--jobs", 2)
    assert fresh.standing("ann")[:2] == ("graded", 2)
    assert fresh.standing("bob")[:2] == ("graded", 0.92)
    assert fresh.standing("cy")[:2] == ("graded", 2)


def test_a_kernel_that_dies_once_costs_nothing(fresh):
    (fresh.root / "data").mkdir()
    dies = (
        "import os\nif not os.path.exists(sign := '../../../data/died'): os.mkdir(sign); os._exit(1)\nx = 1"
    )
    fresh.hand_in("ann", "p2", code=dies)
    fresh.uat("grade", "ps1")
    assert (fresh.root / "data/died").exists() and fresh.standing("ann")[:2] == ("graded", 2)


@pytest.mark.parametrize(
    "words",
    [
        ("build", "ps1"),
        ("release", "ps1"),
        ("mark", "ps1", "ann", "why", 1),
        ("correct", "ps1", "why", "--full"),
        ("report", "PS1"),
        ("group", "ps1", "ann", "bob"),
        ("solution", "ps1", "--student", "ann", "--out", "x.ipynb"),
        ("grade", "ps1", "--dry-run"),
        ("grade", "ps1", "--scheduler", "nowhere"),
        ("return", "ps1", "--solutions"),
    ],
)
def test_what_cannot_apply_is_refused(generated, words):
    assert "ps1 is an ordinary nbgrader assignment" in generated.uat(*words, ok=False)


def test_an_assignment_must_be_generated_and_a_retired_one_is_not_ordinary(fresh):
    shutil.copytree(fresh.root / "source/ps1", fresh.root / "source/ps 2")
    assert "nbgrader generate_assignment 'ps 2'" in fresh.uat("status", "ps 2", ok=False)
    fresh.edit("course.toml", "assignments.hw", "assignments.next")
    assert fresh.loaded.ordinary_names == ["ps 2", "ps1"]


def test_status_and_export_do_not_import_nbgrader(marked):
    for words in (("export", "--out", "all.csv"), ("status", "--student", "ann")):
        imports = marked.run("uat", *words, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "autograder.gradebook.ordinary" in imports and "nbgrader.api" not in imports
