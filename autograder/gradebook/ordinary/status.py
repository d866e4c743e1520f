"""Each student's status in an ordinary assignment, with the penalty for their own deadline."""

import shlex
from dataclasses import replace

from autograder.errors import UatError, counted, nearest
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.ordinary.records import OrdinaryRecords, seconds_late
from autograder.gradebook.ordinary.runs import Runs
from autograder.gradebook.status import AssignmentStatus, ClassStatus, Status
from autograder.gradebook.stored_results import Record
from autograder.gradebook.term import Term


class OrdinaryStatus(AssignmentStatus):
    records: OrdinaryRecords

    def warnings(self) -> list[str]:
        """A misspelt name in course.toml would leave the assignment with other deadlines than were meant."""
        course = self.records.course
        known = {name.casefold() for name in course.ordinary_names}
        return super().warnings() + [
            f"course.toml has [nbgrader.{name}], but nbgrader has no such assignment yet. "
            f"{nearest(name, course.ordinary_names)}"
            for name in course.settings.nbgrader
            if name.casefold() not in known
        ]

    def refresh(self, student: str) -> Status:
        """Put the student's penalty in nbgrader's rows, where its feedback and its export read it."""
        student = self.spelling(student)
        status = self.of(student)
        if status.state not in ("graded", "held"):
            return status
        runs, penalties = Runs(self.records, student).known(), self._penalties(status)
        seconds = self._seconds_for_plugin(status)
        with self.records.gradebook.transaction():
            for name, rows in self.records.submitted(student).items():
                self.records.save_penalty(rows, penalties[name])
            self.records.save_runs(
                student, {name: replace(run, seconds_late=seconds) for name, run in runs.items()}
            )
        return status

    def _read_result(self, status: Status, record: Record) -> None:
        status.record, status.state = record, record.result.state
        status.flags += record.result.flags
        if status.state != "graded":
            return
        marks = status.marks
        try:
            marks.penalty = round(min(sum(self._penalties(status).values()), max(marks.raw, 0)), 6)
        except UatError as error:
            status.state = "error"
            status.flags.append(str(error))
            return
        for name, notebook in self.records.notebooks.items():
            tests = (row for row in map(notebook.row, notebook.points) if row not in self.records.essays)
            status.problems[name] = round(sum(marks.rows[row].auto or 0 for row in tests), 6)
        if marks.waiting:
            status.flags.append(f"{marks.waiting:g} points wait for hand marks.")
        if marks.penalty:
            status.flags += self._penalty_flags(status)

    def _seconds_for_plugin(self, status: Status) -> float | None:
        """None where the penalty comes from course.toml."""
        is_plugins = self.deadlines.policy.is_nbgraders
        return seconds_late(status.lateness.sent, status.lateness.due) if is_plugins else None

    def _penalties(self, status: Status) -> dict[str, float]:
        """By notebook. nbgrader's own stand, unless the student's deadline is another than they were for."""
        student, seconds = status.student.id, self._seconds_for_plugin(status)
        submitted = self.records.submitted(student)
        if seconds is None:
            return {name: max(rows.score, 0) * status.lateness.share for name, rows in submitted.items()}
        runs = self.records.runs(student) or Runs(self.records, student).known()
        if all(run.seconds_late == seconds for run in runs.values()):
            # nbgrader leaves an earlier attempt's penalty on a notebook that this one does not have.
            return {name: rows.penalty if name in runs else 0 for name, rows in submitted.items()}
        penalties = dict.fromkeys(submitted, 0.0)
        if seconds:
            from autograder.gradebook.ordinary.late_plugin import late_penalty  # this takes seconds

            for name, run in runs.items():
                penalties[name] = late_penalty(self.records, student, name, run.score, seconds)
        return penalties

    def _penalty_flags(self, status: Status) -> list[str]:
        course, name, student = self.records.course, self.records.name, status.student.id
        flags = []
        if self.deadlines.policy.is_nbgraders:
            flags.append(f"nbgrader's late plugin takes {counted(status.marks.penalty, 'point')}.")
            runs = self.records.runs(student)
            submitted = self.records.submitted(student)
            if any(abs(run.score - submitted[each].score) > 1e-6 for each, run in runs.items()):
                flags.append("It has not seen the hand marks, as it would if you graded with --force.")
        if Attempts(course, student, name).others():
            folder = shlex.quote(f"attempts/{student}/{name}")
            flags.append(f"Other attempts are in {folder}, and `uat collect --student` can make one count.")
        return flags


def statuses(records: AnyRecords, term: Term | None = None) -> AssignmentStatus:
    """The statuses of the class, in an assignment of either kind.

    A caller that reads several assignments passes one `term`, so that slip days do not open each many times.
    """
    if isinstance(records, OrdinaryRecords):
        return OrdinaryStatus(records, term)
    return ClassStatus(records, term)
