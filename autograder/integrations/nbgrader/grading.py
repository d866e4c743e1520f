"""`uat grade` for an ordinary assignment: nbgrader's Autograde, for the students whose work needs it."""

import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from pathlib import Path

from autograder.assignments.class_grading import GradingOptions, GradingSummary
from autograder.course.folder import Course, spelled
from autograder.course.progress import Progress
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.ordinary.runs import Runs
from autograder.gradebook.ordinary.status import OrdinaryStatus
from autograder.gradebook.ordinary.submissions import OrdinarySubmission
from autograder.integrations.nbgrader.landlock import has_sandbox


def grade_ordinary(records: OrdinaryRecords, options: GradingOptions, progress: Progress) -> GradingSummary:
    course, name = records.course, records.name
    with course.lock(name):
        class_status, submitters = OrdinaryStatus(records), course.submitters(name)
        progress.warn(class_status.warnings())
        named = {spelled(id, submitters, "There is no submission by") for id in options.students}
        chosen = sorted((named or set(submitters)) & set(class_status.ids))
        due = [id for id in chosen if _is_due(OrdinarySubmission(records, id), options.force)]
        for id in due:  # nbgrader is about to delete the files that show which answers were marked by hand
            records.save_runs(id, Runs(records, id).known())
        graded = progress.track(_grade(records, due, options.jobs, progress), len(due), f"Grading {name}")
        summary = GradingSummary(len(list(graded)))
        for id in chosen:
            summary.add(class_status.refresh(id))
    return summary


def _is_due(submission: OrdinarySubmission, force: bool) -> bool:
    return bool(submission.runs) and (force or submission.must_be_run)


def _grade(records: OrdinaryRecords, students: list[str], jobs: int, progress: Progress) -> Iterator[str]:
    """Yields each student once they are done. Whoever fails beside others is run again alone."""
    remaining = list(students)
    if students and not has_sandbox():
        progress.warn(["This machine has no sandbox, so the notebooks can read the course's keys."])
    elif (jobs := min(jobs, len(students))) > 1:
        for student in _grade_together(records, students, jobs):
            remaining.remove(student)
            yield student
    for student in remaining:
        _grade_alone(records, student)
        yield student


def _grade_alone(records: OrdinaryRecords, student: str) -> None:
    """A kernel now and then fails to start, so a failure is tried once more unless the file is to blame."""
    for _ in range(2):
        if not (cause := _autograde(records.course, records.name, student)):
            return
        _note_failure(records, student, cause)
        if not OrdinarySubmission(records, student).must_be_run:
            return


def _grade_together(records: OrdinaryRecords, students: list[str], jobs: int) -> Iterator[str]:
    """Yields those who were graded with no failure, timeout or refusal."""
    # The sandbox hides a folder of this name, so no kernel can read another's files or connect to it.
    with tempfile.TemporaryDirectory(prefix="uat-kernels-", ignore_cleanup_errors=True) as scratch:
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_worker, (scratch,))
        try:
            where = records.course.root, records.name
            tasks = {pool.submit(_grade_in_worker, *where, student): student for student in students}
            for task in as_completed(tasks):
                if not task.exception() and not task.result():
                    yield tasks[task]
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _course_at(root: Path) -> Course:
    """A worker keeps its course, and with it nbgrader's loaded config."""
    return Course(root)


def _prepare_worker(scratch: str) -> None:
    tempfile.tempdir = scratch
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # as `uat` does, for speed


def _grade_in_worker(root: Path, name: str, student: str) -> str:
    return _autograde(_course_at(root), name, student, shares_machine=True)


def _autograde(course: Course, name: str, student: str, shares_machine: bool = False) -> str:
    """Returns why it failed, or "" if it did not."""
    from autograder.integrations.nbgrader.converting import Converters  # this takes seconds

    return Converters(course, name).autograde(student, shares_machine)


def _note_failure(records: OrdinaryRecords, student: str, cause: str) -> None:
    """Store a failure that came before nbgrader opened a notebook. The others are stored already."""
    runs = Runs(records, student)
    stored = records.runs(student).values()
    if not any(run.submission_digest == runs.digest and cause in run.cause for run in stored):
        runs.fail(runs.handed_in[0].name, "error", f"nbgrader could not grade it: {cause}")
