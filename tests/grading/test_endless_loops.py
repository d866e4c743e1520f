"""An endless loop costs a function's limit once, and holds up nobody else."""

import shutil
import threading
from unittest import mock

import pytest
from damage import cell, write
from kit import ROOT, SMALL, CourseFixture

from autograder.bank.finding import Bank
from autograder.bank.folder import load_problem
from autograder.grading.workers import pool

CHECKS = '''
from autograder.bank import check, require_close


@check("twice", inputs=lambda draw: (draw.count(0, 9),), samples=1)
def test_small(student, case):
    """It doubles small numbers."""
    require_close(student(*case), 2 * case[0])


@check("twice", inputs=lambda draw: (draw.choice(50),), samples=1)
def test_medium(student, case):
    """It doubles 50."""
    require_close(student(*case), 100)


@check("twice", inputs=lambda draw: (draw.choice(900),), samples=1)
def test_large(student, case):
    """It doubles 900."""
    require_close(student(*case), 1800)


@check("thrice")
def test_thrice(student):
    """It triples."""
    require_close(student(5), 15)
'''
SLOW = """
import time
def burn():
    end = time.process_time() + 0.7
    while time.process_time() < end: pass
def twice(x):
    while x == 0: pass
    if {}: burn()
    return 2 * x
"""
ANSWERS = {
    "a_always": {"twice": "def twice(x):\n    while True: pass"},
    "b_right": {"twice": "def twice(x):\n    return 2 * x"},
    "c_slow_on_one": {"twice": SLOW.format("x == 50")},
    "d_seen_to_pass": {"twice": SLOW.format("x >= 50"), "thrice": "def thrice(x):\n    while True: pass"},
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("loops") / "course"
    course = CourseFixture.new(root, SMALL.replace('["A"]', '["T"]'))
    shutil.copytree(ROOT / "tests/sample_problems", root / "problems")
    (root / "problems/T/checks.py").write_text(CHECKS)
    course.edit("problems/T/problem.py", 'Code("twice")', 'Code("twice", cpu_seconds=1.5)')
    course.uat("build")
    for student, answers in ANSWERS.items():
        notebook = course.solved(student)
        for name, source in answers.items():
            write(notebook, f"T-{name}-answer", source)
        if student == "d_seen_to_pass":
            said = {"output_type": "stream", "name": "stdout", "text": "✓ twice: passes this self-check."}
            cell(notebook, "T-twice")["outputs"] = [said]
        course.submit(student, notebook)
    with mock.patch.object(pool, "SLOW_SECONDS", 1):
        return course, course.uat("grade", "hw", "--jobs", 2)


def verdicts(course, student, function):
    return [each for part in course.result(student).parts for each in part.verdicts if each.blank == function]


def test_a_function_that_never_ends_has_its_whole_limit_only_once(graded):
    first, *others = verdicts(graded[0], "a_always", "twice")
    assert "stopped because it ran for more than 1.5 seconds" in first.reason
    assert [each.counterexample.call for each in (first, *others)] == ["twice(0)", "twice(50)", "twice(900)"]
    assert all(each.outcome == "wrong" and "did not finish quickly" in each.reason for each in others)


@pytest.mark.parametrize("student", ["c_slow_on_one", "d_seen_to_pass"])
def test_a_function_that_is_known_to_end_keeps_its_whole_limit(graded, student):
    assert [each.outcome for each in verdicts(graded[0], student, "twice")] == ["wrong", "right", "right"]


def test_a_longer_limit_is_only_for_its_own_function(graded):
    assert "more than 0.5 seconds" in verdicts(graded[0], "d_seen_to_pass", "thrice")[0].reason


def test_a_slow_submission_is_named_while_it_runs(graded):
    course, said = graded
    assert "The code of a_always has run for 1 s." in said
    assert {row["state"] for row in course.status().values()} == {"graded"}


def test_a_built_in_function_has_more_than_five_seconds_only_where_its_question_says_so(tmp_path):
    bank = Bank(tmp_path)
    for problem in map(bank.__getitem__, ("C1", "C2", "C3", "C4")):
        for part in problem.parts:
            for code in part.code_blanks:
                seconds, question = (
                    problem.call_seconds(code.name),
                    problem.folder.sections[f"question {part.name}"],
                )
                assert seconds == 5 or f"may take {seconds} seconds" in question
                assert "call may take" not in question or seconds > 5


def test_a_statement_may_take_as_long_as_a_function_that_only_exams_ask_for(tmp_path):
    shutil.copytree(ROOT / "tests/sample_problems", tmp_path / "problems")
    path = tmp_path / "problems/T/problem.py"
    part = 'Part("thrice", "Thrice", [Code("thrice"{})]),'
    text = path.read_text().replace(part.format(""), "")
    path.write_text(text.replace("=0.5)", f"=0.5, exam_parts=[{part.format(', cpu_seconds=9')}])"))
    problem = load_problem(path.parent).only({"twice": None, "thrice": None})
    assert (problem.call_seconds("twice"), problem.call_seconds("thrice")) == (0.5, 9)
    assert problem.statement_seconds == 9


def test_the_class_goes_on_beside_a_slow_submission():
    others_done = threading.Event()

    def grade(worker, spec, job):
        if job.student == "slow":
            assert others_done.wait(60)
        return job.student

    tasks = [(id, None, mock.Mock(student=id)) for id in ("slow", *"abcdefgh")]
    finished = []
    with mock.patch.object(pool, "SLOW_SECONDS", 0.01), mock.patch.object(pool.Worker, "grade", grade):
        for id, _ in pool.grade_all(tasks, jobs=1):
            finished.append(id)
            if len(finished) == len(tasks) - 1:
                others_done.set()
    assert finished[-1] == "slow"


def test_slow_submissions_share_the_extra_workers():
    """Each worker costs a start and a pipe, so a slow class must not get one for each student."""
    is_named = {id: threading.Event() for id in "abc"}

    def grade(worker, spec, job):
        assert is_named[job.student].wait(60)
        return worker

    tasks = [(id, None, mock.Mock(student=id)) for id in is_named]
    with mock.patch.object(pool, "SLOW_SECONDS", 0.01), mock.patch.object(pool.Worker, "grade", grade):
        used = dict(pool.grade_all(tasks, jobs=1, on_slow=lambda id, seconds: is_named[id].set()))
    assert len(set(used.values())) == 2
