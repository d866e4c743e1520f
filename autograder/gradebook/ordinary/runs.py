"""Keeping track of what nbgrader has graded. Its own rows look the same after a failure as after a zero."""

import html
import json
from dataclasses import replace
from typing import Any, Literal

from autograder.files.writing import digest
from autograder.gradebook.ordinary.folders import folder_digest
from autograder.gradebook.ordinary.records import Notebook, OrdinaryRecords, Run, SubmittedNotebook
from autograder.grading.notebook.notebook_file import Unreadable, read_notebook

REFUSED = "The sandbox refused this notebook access, which may have cost marks"


class Runs:
    """The runs of one student's notebooks, as their folder now stands."""

    def __init__(self, records: OrdinaryRecords, student: str) -> None:
        self.records, self.student = records, student
        self.folder = records.course.folder("submitted", student, records.name)
        self._autograded = records.course.folder("autograded", student, records.name)
        self.digest = folder_digest(self.folder)
        self.handed_in = [each for each in records.notebooks.values() if (self.folder / each.file).exists()]

    def known(self) -> dict[str, Run]:
        """The stored runs. Work that was graded without our hooks is judged by its files."""
        stored, submitted = self.records.runs(self.student), self.records.submitted(self.student)
        if stored or not submitted:
            return stored
        found = {name: self._inferred(self.records.notebooks[name], rows) for name, rows in submitted.items()}
        return {name: run for name, run in found.items() if run}

    def start(self, notebook: str) -> None:
        """From here until `finish`, the notebook's rows may mix two runs, so it counts as ungraded."""
        stored = self.records.runs(self.student)
        with self.records.gradebook.transaction():
            for absent in stored.keys() - {each.name for each in self.handed_in}:
                self.records.forget_run(self.student, absent)
            before = stored.get(notebook, Run())
            outdated = still_outdated(before, self.records.submitted(self.student)[notebook])
            run = replace(before, state="ungraded", submission_digest=self.digest, outdated=outdated)
            self.records.save_runs(self.student, {notebook: run})

    def fail(self, notebook: str, state: Literal["unreadable", "error"], cause: str) -> None:
        before = self.records.runs(self.student).get(notebook, Run())
        run = replace(before, state=state, cause=cause, submission_digest=self.digest)
        self.records.save_runs(self.student, {notebook: run})

    def finish(self, notebook: str, graded: str) -> None:
        """`graded` is the text of the notebook that nbgrader has just run and scored."""
        before = self.records.runs(self.student).get(notebook, Run())
        rows = self.records.submitted(self.student)[notebook]
        run = self._run(self.records.notebooks[notebook], rows, graded, before)
        with self.records.gradebook.transaction():
            self.records.ask_for_review(rows, run.outdated)  # nbgrader does not, for a task
            self.records.save_runs(self.student, {notebook: run})

    def _run(self, notebook: Notebook, rows: SubmittedNotebook, graded: str, before: Run) -> Run:
        cells = _cells(graded)
        present = {
            tags.get("grade_id"): text for tags, text in cells if tags.get("grade") or tags.get("task")
        }
        # A test or a task may rest on anything that the student wrote.
        written = [text for tags, text in cells if tags.get("grade_id") not in notebook.locked]
        answers = {
            cell: digest(present[cell] if cell in notebook.answers else written)[:16]
            for cell in notebook.points
            if cell in present
        }
        if before.answers:
            changed = {cell for cell in rows.marks if answers.get(cell) != before.answers.get(cell)}
        else:  # nothing says which answers were marked, so nbgrader's own doubt stands
            changed = {cell for cell, mark in rows.marks.items() if mark.needs_review}
        outdated = {
            cell: mark.manual
            for cell, mark in rows.marks.items()
            if mark.manual is not None and (cell in changed or cell in before.outdated)
        }
        last = html.unescape(cells[-1][1].removeprefix("<pre>").removesuffix("</pre>")) if cells else ""
        return Run(
            state="graded",
            submission_digest=self.digest,
            grader_digest=self.records.grader_digest,
            points=notebook.points,
            sent=self.records.sent(self.student),
            score=rows.score,
            seconds_late=self.records.seconds_late_in_nbgrader(self.student),
            answers=answers,
            outdated=outdated,
            lacking=tuple(cell for cell, points in notebook.points.items() if points and cell not in present),
            refusal=last if last.startswith(REFUSED) else "",
        )

    def _inferred(self, notebook: Notebook, rows: SubmittedNotebook) -> Run | None:
        path, is_archived = self._autograded / notebook.file, not self.folder.is_dir()
        automatic = [mark.auto for mark in rows.marks.values() if mark.auto is not None]
        if path.is_file():
            try:
                graded = path.read_text("utf-8")
                run = self._run(notebook, rows, graded, Run())
            except (ValueError, KeyError):
                return Run()
            is_current = is_archived or self._is_as_graded(notebook)
            return replace(
                run,
                score=sum(automatic),
                submission_digest=self.digest if is_current else "",
                grader_digest=run.grader_digest if _has_current_tests(notebook, graded) else "",
            )
        if notebook not in self.handed_in and not is_archived:
            return None
        if rows.marks and not automatic:
            return Run("error", f"nbgrader did not finish grading {notebook.file}.", self.digest)
        if not is_archived:  # The marks may be those of an earlier attempt, if this one failed.
            return Run()
        return Run(
            "graded",
            points=notebook.points,
            sent=self.records.sent(self.student),
            score=sum(automatic),
            seconds_late=self.records.seconds_late_in_nbgrader(self.student),
        )

    def _is_as_graded(self, notebook: Notebook) -> bool:
        """Whether autograded/ has the time of the submission, and all that the student wrote."""
        folders = self.folder, self._autograded
        times = [path.read_bytes() if (path := each / "timestamp.txt").is_file() else b"" for each in folders]
        try:
            sent, graded = (
                read_notebook(notebook.file, (each / notebook.file).read_bytes()) for each in folders
            )
        except (Unreadable, OSError):
            return False
        written = {cell.source for cell in sent.cells if notebook.locked.isdisjoint(cell.ids)}
        return times[0] == times[1] and written <= {cell.source for cell in graded.cells}


def _cells(notebook: str) -> list[tuple[dict[str, Any], str]]:
    """The nbgrader metadata and the text of each cell."""
    cells = json.loads(notebook)["cells"]
    return [(cell["metadata"].get("nbgrader", {}), "".join(cell["source"])) for cell in cells]


def _has_current_tests(notebook: Notebook, graded: str) -> bool:
    texts = {tags.get("grade_id"): text for tags, text in _cells(graded)}
    return all(texts[cell] == notebook.sources[cell] for cell in notebook.locked if cell in texts)


def still_outdated(run: Run, rows: SubmittedNotebook) -> dict[str, float]:
    """The hand marks that are for an earlier answer, and that nobody has confirmed or changed since."""
    return {
        cell: old
        for cell, old in run.outdated.items()
        if cell in rows.marks and rows.marks[cell].needs_review and rows.marks[cell].manual == old
    }
