"""The server is killed, is sent notebooks that loop, and meets a fault of ours."""

import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from unittest import mock

import pytest
from kit import SCRIPTS
from served_class import ServedClass
from serving import Visitor, eventually, hand_in, serving, settled, words

from autograder.gradebook.arrivals import Arrivals
from autograder.grading.jobs import our_fault
from autograder.grading.workers import standby
from autograder.server import running

pytestmark = pytest.mark.slow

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


def test_notebooks_that_never_end_hold_up_nobody(course):
    with (
        mock.patch.multiple(standby, SLOW_SECONDS=2, SPARE=0, SLOW_FOR_EACH_CORE=2),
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


def test_slow_work_that_finds_no_room_is_run_again_and_gets_its_marks(course):
    with mock.patch.multiple(standby, SLOW_SECONDS=0.001, SLOW_FOR_EACH_CORE=1), serving(course) as served:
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


def test_a_file_that_is_slow_to_read_holds_up_nobody(course):
    slow, other = course.new_student(), course.new_student()
    inspect, is_over = standby.Worker.inspect, threading.Event()

    def inspect_slowly(worker, spec, job):
        if job.student == slow:
            is_over.wait()
        return inspect(worker, spec, job)

    with mock.patch.object(standby.Worker, "inspect", inspect_slowly), serving(course) as served:
        try:
            waiting = hand_in(served.student(slow), course.notebook(slow))
            page = hand_in(student := served.student(other), course.notebook(other))
            eventually(lambda: "Try 1 of 2" in words(student.get(page.url)))
            assert "is being read" in words(served.student(slow).get(waiting.url))
        finally:
            is_over.set()
        settled(course)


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


def test_work_counts_from_when_it_came_and_not_from_when_a_thread_was_free(course):
    id = course.new_student()
    with mock.patch.object(running, "THREADS", 1), serving(course) as served, ThreadPoolExecutor() as threads:
        student, other, notebook = served.student(id), served.student(id), course.notebook(id)
        student.headers["Arrived"] = "2020-01-01T00:00:00+00:00"
        waiting, start = served.server._http.task_dispatcher, datetime.now(UTC)
        with served.live.gradebook():
            eventually(lambda: not waiting.active_count)
            threads.submit(other.get, "/assignments/")
            eventually(lambda: waiting.active_count)
            upload = threads.submit(hand_in, student, notebook)
            eventually(lambda: waiting.queue)
            freed = datetime.now(UTC)
        assert upload.result().ok
    (arrival,) = Arrivals(course.loaded).of("hw", [id])
    assert start < arrival.sent < freed


def test_a_check_that_is_mended_while_a_notebook_runs_is_the_one_that_counts(course):
    id, grade = course.new_student(), standby.StandbyWorkers.grade
    notebook, runs = course.notebook(id), []

    def grade_while_staff_mend(*arguments):
        runs.append(grade(*arguments))
        if len(runs) == 1:
            course.edit("problems/T/checks.py", "2 * x)", "5 * x)")
        return runs[-1]

    with (
        mock.patch.object(standby.StandbyWorkers, "grade", grade_while_staff_mend),
        serving(course) as served,
    ):
        hand_in(served.student(id), notebook)
        settled(course)
    assert course.status()[id]["auto_score"] < runs[0].score
