"""What staff change for one student. Each form names the version that it saw, and a stale one is refused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.assignments import adjustments
from autograder.assignments.class_grading import GradingOptions, grade_class
from autograder.course.folder import Course
from autograder.course.progress import SILENT
from autograder.errors import UatError
from autograder.files.writing import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import read_deadline, shown_time
from autograder.gradebook.explanation import outcome
from autograder.gradebook.opening import AnyRecords, records_of
from autograder.gradebook.records import Records
from autograder.gradebook.status import AssignmentStatus, Status
from autograder.integrations.lms.collecting import collect_by_hand
from autograder.server.access import for_staff
from autograder.server.context import live, require_built
from autograder.server.staff.services import status_named

routes = Blueprint("adjusting", __name__, url_prefix="/staff/assignments/<name>/students/<student>")
MOST_DAYS = 1000
Change = Callable[[AnyRecords, Status], str]  # returns what to tell the person


class LockedCourse(Course):
    """For calling a command's function while the caller holds the lock that it would take."""

    def __init__(self, root: Path, held: str) -> None:
        super().__init__(root)
        self._held = held

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        if name == self._held:
            yield
        else:
            with super().lock(name):
                yield


def versions(class_status: AssignmentStatus, status: Status) -> dict[str, str]:
    """A digest of what each kind of change rests on."""
    decision, records = status.decision, class_status.records
    attempts = [
        (each.attempt.files, each.attempt.sent, each is decision.counted) for each in decision.candidates
    ]
    rulings = records.rulings(status.owner) if isinstance(records, Records) else ()
    facts = {
        "deadline": decision.deadline,
        "excuse": status.state == "excused",
        "work": (attempts, status.owner, status.state, rulings),
    }
    return {subject: digest(each)[:16] for subject, each in facts.items()}


@routes.post("/extend")
@for_staff
def extend(name: str, student: str) -> ResponseReturnValue:
    def change(records: AnyRecords, status: Status) -> str:
        until, days = request.form.get("until", "").strip(), request.form.get("days", "").strip()
        if bool(until) == bool(days):
            raise UatError("Give either a number of days or a date.")
        if until:
            read_deadline(records.course, until, "The new deadline")  # whose refusal names no option
        elif not 0 <= request.form.get("days", -1.0, type=float) <= MOST_DAYS:
            raise UatError(f"The days must be a number from 0 to {MOST_DAYS}.")
        students, due = adjustments.extend_deadline(
            records, status.student.id, until or timedelta(float(days))
        )
        return f"{' and '.join(students)} may hand in {name} until {shown_time(records.course, due)}."

    return _apply(name, student, "deadline", change)


@routes.post("/excuse")
@for_staff
def excuse(name: str, student: str) -> ResponseReturnValue:
    def change(records: AnyRecords, status: Status) -> str:
        is_excused = status.state != "excused"
        id = adjustments.excuse(records, status.student.id, is_excused)
        return f"{id} is excused from {name}. Any work is kept." if is_excused else f"{name} counts for {id}."

    return _apply(name, student, "excuse", change)


@routes.post("/decide")
@for_staff
def decide(name: str, student: str) -> ResponseReturnValue:
    def change(records: AnyRecords, status: Status) -> str:
        assert isinstance(records, Records)
        if (ruling := request.form.get("ruling")) not in ("accept", "refuse"):
            raise UatError("Choose whose numbers the notebook is marked on.")
        adjustments.rule_on_other_id(records, status.student.id, ruling == "accept", SILENT)
        return "The notebook has been graded again."

    require_built(name)
    return _apply(name, student, "work", change)


@routes.post("/choose")
@for_staff
def choose(name: str, student: str) -> ResponseReturnValue:
    def change(records: AnyRecords, status: Status) -> str:
        number = request.form.get("attempt", 0, type=int)
        chosen = dict(enumerate(status.decision.candidates, 1)).get(number)
        if not chosen or not chosen.attempt.folder:
            raise UatError("There are no files of that attempt.")
        _collect(records, chosen.attempt.owner, chosen.attempt.folder, None)
        return "The attempt that you chose now counts."

    require_built(name)
    return _apply(name, student, "work", change)


@routes.post("/time")
@for_staff
def set_time(name: str, student: str) -> ResponseReturnValue:
    def change(records: AnyRecords, status: Status) -> str:
        sent = request.form.get("sent", "")
        moment = read_deadline(records.course, sent, "The time")
        _collect(records, status.owner, None, sent)
        return f"The work was handed in at {shown_time(records.course, moment)}."

    return _apply(name, student, "work", change)


def _collect(records: AnyRecords, owner: str, folder: Path | None, sent: str | None) -> None:
    collect_by_hand(records.course, records.name, owner, folder, sent)
    if isinstance(records, Records):  # nbgrader is too slow for a page to wait
        grade_class(records, GradingOptions(students=[owner]), SILENT)


def _apply(name: str, student: str, subject: str, change: Change) -> ResponseReturnValue:
    """The lock is held from the check to the write. The write has its own connection, so no page waits."""
    require_built(name, ours=False)
    try:
        with live.locked(name):
            with live.statuses(name) as class_status:
                status = status_named(class_status, student)
                if request.form.get("version") != versions(class_status, status)[subject]:
                    raise UatError(_stale(subject, status))
            try:
                with Gradebook(LockedCourse(live.root, name)) as gradebook:
                    flash(change(records_of(gradebook, name), status))
            finally:
                live.forget()
    except UatError as error:
        flash(str(error), "error")
    return redirect(url_for("staff.student", name=name, student=student), 303)


def _stale(subject: str, status: Status) -> str:
    now, due = f"Now {status.student.id} {outcome(status)}", status.decision.deadline.due
    if subject == "deadline":
        now = f"It is now {shown_time(live.course, due)}" if due else "There is now none"
    what = {"deadline": "the deadline", "excuse": "the excuse", "work": "the work or its state"}[subject]
    return f"Nothing was done, since {what} changed after you opened the page. {now}."
