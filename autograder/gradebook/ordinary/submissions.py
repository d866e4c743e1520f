"""A student's work for an ordinary assignment, and whether nbgrader's marks for it can be trusted."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.bank.results import Result
from autograder.errors import some
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.marks import Mark
from autograder.gradebook.ordinary.folders import work_in
from autograder.gradebook.ordinary.records import OrdinaryRecords, Run
from autograder.gradebook.ordinary.runs import Runs, still_outdated
from autograder.gradebook.receipts import read_receipt
from autograder.gradebook.stored_results import Record
from autograder.gradebook.submissions import (
    CHANGED,
    GONE,
    POINTS_CHANGED,
    UNREADABLE_TIME,
    Files,
    HandedIn,
    with_time,
)


class OrdinarySubmissions:
    """Only the attempt in submitted/ can count, since nbgrader grades no other."""

    def __init__(self, records: OrdinaryRecords) -> None:
        self.records = records

    def of(self, members: Sequence[str]) -> list[HandedIn]:
        (student,) = members
        submission = OrdinarySubmission(self.records, student)
        return [submission.attempt()] if submission.folder.is_dir() or submission.rows else []


class OrdinarySubmission:
    def __init__(self, records: OrdinaryRecords, student: str) -> None:
        self.records, self.student = records, student
        self.rows, runs = records.submitted(student), Runs(records, student)
        self.folder, self.digest, known = runs.folder, runs.digest, runs.known()
        self.is_archived = not self.folder.is_dir()
        # The run of each notebook that was handed in.
        self.runs = (
            known if self.is_archived else {each.name: known.get(each.name, Run()) for each in runs.handed_in}
        )
        with_points = (each for each in records.notebooks.values() if each.points)
        self.absent = [each.file for each in with_points if each.name not in self.runs]
        self._has_lost_a_notebook = bool(known.keys() - self.runs.keys())

    @property
    def must_be_run(self) -> bool:
        """Whether running it could give other marks. A failure that is not the notebook's is tried again."""
        if failure := self._failure():
            return failure.state == "error"
        autograded = self.records.course.folder("autograded", self.student, self.records.name)
        return self._why_ungraded() is not None or any(
            run.grader_digest != self.records.grader_digest or not (autograded / f"{name}.ipynb").exists()
            for name, run in self.runs.items()
        )

    def attempt(self) -> HandedIn:
        folder, files = None if self.is_archived else self.folder, Files((self.digest, ""), bool(self.runs))
        attempt = with_time(HandedIn(self.student, folder, True, files, is_open=True), self.records.name)
        attempt.marks = {row: Mark(points=points) for row, points in self.records.points.items()}
        attempt.flags = [GONE] if self.is_archived else []
        if not self.runs:
            result = self._without_notebooks()
        elif failure := self._failure():
            result = Result("unreadable" if failure.state == "unreadable" else "error", [failure.cause])
            if attempt.doubt == UNREADABLE_TIME:
                command = shlex.join(["uat", "collect", self.records.name, "--student", self.student])
                result.flags = [
                    f'Its timestamp.txt is unreadable. Give the time with `{command} --sent "DATE TIME"`.'
                ]
                attempt.doubt = ""
        elif (reason := self._why_ungraded()) is not None:
            attempt.flags += [reason] if reason else []
            return attempt
        else:
            attempt.marks |= dict(self._marks())
            attempt.sent = next(iter(self.runs.values())).sent
            attempt.doubt = "" if attempt.sent else attempt.doubt
            doubts = list(self._doubts())
            result = Result("held" if doubts else "graded", doubts or list(self._notes()))
        if result.state == "unreadable":
            result.flags += self._earlier_work()
        attempt.record = Record(result)
        return attempt

    def _earlier_work(self) -> list[str]:
        course, name = self.records.course, self.records.name
        others = Attempts(course, self.student, name).others()
        if not (usable := [each for each in others if not read_receipt(each).void]):
            return []
        command = shlex.join([name, str(usable[-1].relative_to(course.root)), "--student", self.student])
        return [f"They have another attempt. To make it count, run `uat collect {command}`."]

    def _is_current(self, run: Run) -> bool:
        return self.is_archived or run.submission_digest == self.digest

    def _failure(self) -> Run | None:
        failures = (run for run in self.runs.values() if run.state in ("unreadable", "error"))
        return next(filter(self._is_current, failures), None)

    def _why_ungraded(self) -> str | None:
        """None if it is graded as it now stands, and "" if it never has been."""
        if not self.rows or any(run.state == "ungraded" and not run.answers for run in self.runs.values()):
            return ""
        if self._has_lost_a_notebook or not all(map(self._is_current, self.runs.values())):
            return CHANGED
        if any(run.state != "graded" for run in self.runs.values()):
            return "Its grading has not finished."
        if any(run.points != self.records.notebooks[name].points for name, run in self.runs.items()):
            return POINTS_CHANGED
        return None

    def _marks(self) -> Iterator[tuple[str, Mark]]:
        for name, rows in self.rows.items():
            run = self.runs.get(name, Run())
            for cell, mark in rows.marks.items():
                given = replace(mark, needs_review=False)
                if cell in run.lacking:  # nbgrader leaves it the marks of an earlier attempt
                    given = Mark(points=mark.points)
                elif cell in still_outdated(run, rows):
                    given = Mark(points=mark.points, is_outdated=True)
                yield self.records.notebooks[name].row(cell), given

    def _without_notebooks(self) -> Result:
        if doubt := self._misnamed():
            return Result("held", [doubt])
        return Result("unreadable", [f"It has no notebook. nbgrader looks for {some(self.absent)}."])

    def _misnamed(self) -> str:
        """nbgrader gives 0 for a notebook that it does not find under the right name."""
        expected = {each.file for each in self.records.notebooks.values()}
        paths = (each.path for each in work_in(self.folder) if each.path not in self.records.source_files)
        strays = [
            path for path in paths if path not in expected and path.lower().endswith((".ipynb", ".zip"))
        ]
        if not self.absent or not strays:
            return ""
        return (
            f"It has no {some(self.absent)}, and nbgrader passes over {some(strays)}. In "
            f"submitted/{self.student}/{self.records.name}, give each its right name and place, or delete "
            f"it. Then run `uat grade {shlex.quote(self.records.name)}`."
        )

    def _doubts(self) -> Iterator[str]:
        """Each reason to hold the work for a person."""
        if misnamed := self._misnamed():
            yield misnamed
        for name, run in self.runs.items():
            if run.lacking:
                yield (
                    f"{name}.ipynb lacks the graded cells {some(run.lacking)}. Put them back, or set "
                    "c.OverwriteCells.add_missing_cells = True in nbgrader_config.py. Then grade it "
                    "with --force."
                )
            if run.refusal and self.rows[name].is_flagged:
                advice = "Check it in the formgrader, where Ctrl-Shift-F clears its flag."
                yield f"{name}.ipynb: {run.refusal}. {advice}"

    def _notes(self) -> Iterator[str]:
        for name, rows in self.rows.items():
            if name not in self.runs:
                kept = f"keeps {rows.score:g} from hand marks" if rows.score else "scores 0"
                yield f"{name}.ipynb was not handed in, and {kept}."
            elif rows.is_flagged:
                yield f"{name}.ipynb is flagged in the formgrader."
            if outdated := list(still_outdated(self.runs.get(name, Run()), rows)):
                yield (
                    f"{name}.ipynb has changed since {some(outdated)} was marked by hand. "
                    "Confirm or change that in the formgrader."
                )
