"""What staff change after grading: hand marks, extensions and rulings. Each updates the feedback."""

from datetime import datetime, timedelta

from autograder.assignments.batch import Batch
from autograder.assignments.class_grading import GradingOptions, GradingSummary, grade_class
from autograder.assignments.outputs import is_current
from autograder.course.folder import Course, spelled
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.deadlines import Deadlines, read_deadline
from autograder.gradebook.hand_marks import read_points
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus, Status


def mark_by_hand(
    records: Records, student: str, part: str, points: str, comment: str | None = None
) -> tuple[Status, str]:
    """`part` is like A-values, A.values or A.2. Returns the new status, and the row that was marked."""
    if (score := read_points(points)) is None:
        raise UatError("The mark is empty. Type a number that is 0 or more, such as 2 or 1.5.")
    with records.course.lock(records.name):
        student = records.gradebook.student(student)
        if not (record := records.record(student)) or not record.result.parts:
            raise UatError(f"{student} has no graded work for {records.name}. Grade it first.")
        problem, _, number = part.partition(".")
        # Numbers follow the notebook's order. The gradebook keeps the order of the first build.
        numbered = [each.id for each in record.result.parts if each.problem.casefold() == problem.casefold()]
        by_number = number.isdecimal() and 0 < int(number) <= len(numbered)
        typed = numbered[int(number) - 1] if by_number else part.replace(".", "-")
        row = spelled(typed, list(records.points), f"{records.name} has no part")
        records.save_hand_mark(student, row, score, comment)
        return Batch(records).refresh(student), row


def extend_deadline(records: Records, student: str, until: str | timedelta) -> tuple[str, datetime]:
    """`until` is a date as typed, or a time after the class's deadline. Returns the id and the deadline."""
    with records.course.lock(records.name):
        if student not in records.course.submitters(records.name):
            student = records.gradebook.student(student)
        deadlines = Deadlines(records)
        if isinstance(until, str):
            deadline = read_deadline(records.course, until, "--until")
        elif deadlines.due:
            deadline = deadlines.due + until
        else:
            raise UatError(f"{records.name} has no due date to extend. Set `due` in course.toml.")
        deadlines.extend(student, deadline)
        Batch(records).refresh(student)
    return student, deadline


def rule_on_other_id(records: Records, student: str, accept: bool, progress: Progress) -> GradingSummary:
    """Accept or refuse the other id that the student's notebook uses, and grade the notebook again."""
    student = records.gradebook.student(student)
    if not (record := records.record(student)) or not record.result.other_id:
        raise UatError(f"The graded notebook of {student} uses no other id, so there is nothing to decide.")
    records.save_ruling(student, record.result.other_id, accept)
    return grade_class(records, GradingOptions(students=[student]), progress)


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
