"""The server is killed, is sent notebooks that loop, and meets a fault of ours."""

import re
import subprocess
from contextlib import contextmanager
from unittest import mock

import pytest
from kit import SCRIPTS
from served_class import ServedClass
from serving import Visitor, eventually, hand_in, serving, settled, words

from autograder.grading.jobs import our_fault
from autograder.grading.workers import standby

LOOPS = "def twice(x):\n    while True:\n        pass"


@pytest.fixture
def course(released_class, tmp_path):
    return ServedClass(released_class.copy(tmp_path / "course").root)


@contextmanager
def uat_serve(course):
    command = [SCRIPTS / "uat", "serve", "--port", "0", "--jobs", "1"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        finally:
            process.terminate()


def test_kill_loses_nothing_and_grading_resumes(course):
    ids = [course.new_student() for _ in range(2)]
    with uat_serve(course) as (process, url):
        students = [Visitor(url, course.uat("link", id).strip()) for id in ids]
        receipts = [hand_in(students[0], course.notebook(ids[0], twice=LOOPS)).url]
        with course.loaded.lock("hw"):  # so that these get no further than the inbox
            receipts.append(hand_in(students[1], course.notebook(ids[1])).url)
            process.kill()
    without_server = ServedClass(course.copy(course.root.with_name("copy")).root)
    assert "2 graded" in without_server.uat("grade", "hw")

    with uat_serve(course) as (process, new_url):
        settled(course)
        for student, receipt in zip(students, receipts, strict=True):  # they are still signed in
            assert "Try 1 of 2" in words(student.get(receipt.replace(url, new_url)))
    assert process.returncode == 0
    assert course.status() == without_server.status()
    assert not (course.root / "attempts").exists()


@pytest.mark.slow
def test_notebooks_that_never_end_hold_up_nobody(course):
    with (
        mock.patch.multiple(standby, QUICK_SECONDS=2, SPARE=0, SLOW_FOR_EACH_CORE=2),
        serving(course) as served,
    ):
        stuck = course.new_student()
        # CPU time is limited for each call, so an author's generous limit is what makes a loop last.
        course.edit("problems/T/problem.py", "cpu_seconds=0.5", "cpu_seconds=300")
        waiting = hand_in(served.student(stuck), course.notebook(stuck, twice=LOOPS))
        for id in (course.new_student(), stuck):
            student = served.student(id)
            page = hand_in(student, course.notebook(id))
            eventually(lambda: "Try 1 of 2" in words(student.get(page.url)))  # noqa: B023
        assert "is being graded" in words(student.get(waiting.url))
    assert len(list(course.root.glob(".uat/inbox/*"))) == 1
    assert "error" not in {row["state"] for row in course.status().values()}


@pytest.mark.slow
def test_slow_work_that_finds_no_room_is_run_again_and_gets_its_marks(course):
    with mock.patch.multiple(standby, QUICK_SECONDS=0.001, SLOW_FOR_EACH_CORE=1), serving(course) as served:
        ids = [course.new_student() for _ in range(3)]
        uploads = [
            (served.student(id), course.notebook(id, thrice=LOOPS.replace("twice", "thrice"))) for id in ids
        ]
        for student, notebook in uploads:
            hand_in(student, notebook)
        settled(course)
    statuses = course.status().values()
    assert {row["state"] for row in statuses} == {"graded"}
    assert len({row["auto_score"] for row in statuses}) == 1


def test_a_fault_of_ours_uses_no_try_and_is_no_zero(course):
    id = course.new_student()
    with serving(course) as served:
        student = served.student(id)
        with mock.patch.object(standby.StandbyWorkers, "grade", return_value=our_fault("the disk is full")):
            page = hand_in(student, course.notebook(id))
            settled(course)
        said = words(student.get(page.url))
        assert "fault of ours" in said and "used no try" in said and "disk" not in said
        assert (course.status()[id]["state"], course.status()[id]["score"]) == ("error", None)
        page = hand_in(student, course.notebook(id))
        settled(course)
        assert "Try 1 of 2" in words(student.get(page.url))
