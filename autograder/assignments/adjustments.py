"""What staff change for one student: extensions, excuses, rulings and leaving the course."""

from datetime import datetime, timedelta

from autograder.assignments.batch import Batch
from autograder.assignments.class_grading import GradingOptions, GradingSummary, grade_class
from autograder.assignments.outputs import is_current
from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import read_deadline
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.ordinary.status import OrdinaryStatus
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus


def known_student(gradebook: Gradebook, typed: str, *names: str) -> str:
    """The id of someone who is on the roster, or has handed in one of these assignments."""
    if any(typed in gradebook.course.submitters(name) for name in names):
        return typed
    return gradebook.student(typed)


def extend_deadline(records: AnyRecords, typed: str, until: str | timedelta) -> tuple[list[str], datetime]:
    """`until` is a date as typed, or a time after the student's own deadline.

    Returns the student with any partners, and the deadline that they now have.
    """
    with records.course.lock(records.name):
        student, deadlines = known_student(records.gradebook, typed, records.name), Deadlines(records)
        extension = read_deadline(records.course, until, "--until") if isinstance(until, str) else until
        if isinstance(extension, timedelta) and not deadlines.of(student).due:
            remedy = "one in the formgrader" if deadlines.policy.is_nbgraders else "`due` in course.toml"
            raise UatError(f"{records.name} has no due date to extend. Set {remedy}.")
        deadlines.extend(student, extension)
        _refresh(records, student)
    deadline = deadlines.of(student).due or extension
    assert isinstance(deadline, datetime)
    return [student, *deadlines.groups.partners(student)], deadline


def excuse(records: AnyRecords, typed: str, is_excused: bool) -> str:
    """Excuse a student from the assignment, or take that back. Returns their id."""
    with records.course.lock(records.name):
        student = known_student(records.gradebook, typed, records.name)
        records.gradebook.set_excused(records.name, student, is_excused)
        _refresh(records, student)
    return student


def _refresh(records: AnyRecords, student: str) -> None:
    (Batch(records) if isinstance(records, Records) else OrdinaryStatus(records)).refresh(student)


def drop(course: Course, typed: str, is_dropped: bool) -> str:
    """Take a student out of the class, or put them back. Their work and marks stay. Returns their id."""
    with course.lock("roster"), Gradebook(course) as gradebook:
        student = known_student(gradebook, typed, *course.all_names)
        gradebook.set_dropped(student, is_dropped)
    return student


def rule_on_other_id(records: Records, typed: str, accept: bool, progress: Progress) -> GradingSummary:
    """Accept or refuse the other id that the student's notebook uses, and grade the notebook again."""
    status = ClassStatus(records).of(records.gradebook.student(typed))
    if not status.record or not status.record.result.other_id:
        raise UatError(
            f"The graded notebook of {status.student.id} uses no other id, so there is nothing to decide."
        )
    records.save_ruling(status.owner, status.record.result.other_id, accept)
    return grade_class(records, GradingOptions(students=[status.owner]), progress)


def refresh_feedback(course: Course, progress: Progress) -> dict[str, int]:
    """Rewrite the feedback that no longer shows the marks. Returns how many pages, by assignment."""
    updated = {}
    with Gradebook(course) as gradebook:
        for name in gradebook.registered_names():
            with course.lock(name):
                records = Records(gradebook, name)
                graded = (status for status in ClassStatus(records) if status.record)
                if stale := [status for status in graded if not is_current(records, status)]:
                    updated[name] = len(stale)
                    batch = Batch(records)
                    for status in progress.track(stale, len(stale), "Updating feedback"):
                        batch.refresh(status.student.id)
    return updated
