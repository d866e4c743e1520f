"""Exporters for generate_assignment, autograde and generate_feedback.

They step in before nbgrader parses a file, so a damaged notebook reaches our reader as it was handed in.
"""

import atexit
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, HTMLExporter, NotebookExporter
from nbgrader.preprocessors import Execute
from traitlets import import_item

from autograder.assignments.batch import Batch, ResultKey, Task
from autograder.assignments.building import build
from autograder.assignments.lookup import built_handout
from autograder.assignments.outputs import output_path
from autograder.bank.results import Result
from autograder.course.folder import Course
from autograder.course.hooks import gradebook_url
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.ordinary.status import OrdinaryStatus
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.grading.workers.pool import Worker
from autograder.integrations.nbgrader.ordinary import ConfinedExecute, drop_linked_files
from autograder.integrations.nbgrader.tracking import is_tracked, tracked
from autograder.render.notebook import notebook_json, notebook_text, source_notebook

Resources = dict[str, Any]


class CourseExporter(Exporter):
    parent: Any  # nbgrader's converter

    @cached_property
    def course(self) -> Course:
        return Course(Path(self.parent.coursedir.root))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        where = resources["nbgrader"]
        if where["assignment"] not in self.course.names:
            return self.ordinary(filename, resources, **options)
        if where["db_url"] != gradebook_url(self.course.root):
            raise UatError(
                "uatkit keeps its marks in gradebook.db. Remove CourseDirectory.db_url from the config."
            )
        text = self.ours(where["assignment"], where["student"], Path(filename))
        return text, {**resources, "output_extension": self.file_extension}

    def ordinary(self, filename: str, resources: Resources, **options: Any) -> Any:
        return super().from_filename(filename, resources, **options)

    def ours(self, name: str, student: str, path: Path) -> str:
        raise NotImplementedError


class SubmissionExporter(CourseExporter):
    """Takes the submissions that must be skipped off nbgrader's list, where they would raise errors."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.batch = cache(lambda name: Batch(Records(Gradebook(self.course), name)))
        for folder in map(Path, sorted(self.parent.assignments)):
            is_ours = folder.name in self.course.names
            if is_ours and (reason := self.reason_to_skip(folder.name, folder.parent.name)):
                self.log.warning("%s", reason)
                del self.parent.assignments[str(folder)]

    def reason_to_skip(self, name: str, student: str) -> str:
        class_status = self.batch(name).class_status
        return class_status.removal_note(student) if student in class_status.removed else ""


class AssignmentExporter(CourseExporter, NotebookExporter):
    def ours(self, name: str, student: str, path: Path) -> str:
        try:
            handout = built_handout(self.course, name)
        except UatError:  # a fresh clone of a course has source/ but has never been built
            build(self.course, name)
            handout = built_handout(self.course, name)
        if not self.parent.no_database:
            with Gradebook(self.course) as gradebook:
                gradebook.register(handout, source_notebook(handout))
        return notebook_text(notebook_json(handout))


class AutogradeExporter(SubmissionExporter, NotebookExporter):
    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        kind = import_item(preprocessor) if isinstance(preprocessor, str) else preprocessor
        return super().register_preprocessor(ConfinedExecute if kind is Execute else preprocessor, enabled)

    def ordinary(self, filename: str, resources: Resources, **options: Any) -> Any:
        where, folders = resources["nbgrader"], self.parent.coursedir
        submitted, autograded = (
            Path(folders.format_path(step, where["student"], where["assignment"]))
            for step in (folders.submitted_directory, folders.autograded_directory)
        )
        resources["uat_course"] = str(self.course.root)

        def convert() -> Any:
            drop_linked_files(submitted, autograded)
            return super(AutogradeExporter, self).ordinary(filename, resources, **options)

        if not is_tracked(self.course, folders, where["assignment"]):
            return convert()
        return tracked(self.course, where, convert, is_executing=Path(filename).parent == autograded)

    def ours(self, name: str, student: str, path: Path) -> str:
        """nbgrader converts submitted/ to autograded/, then that onto itself. We grade the first time."""
        batch = self.batch(name)
        if path != (graded := output_path(batch.records, "autograded", student)):
            with self.course.lock(name):
                status = grade_one(batch, student)
            for flag in status.flags:
                self.log.warning("%s: %s", student, flag)
            if not graded.exists():
                raise UatError(f"{student} is {status.state} and has no score. {' '.join(status.flags)}")
        return graded.read_text("utf-8")


class FeedbackExporter(SubmissionExporter, HTMLExporter):
    def ordinary(self, filename: str, resources: Resources, **options: Any) -> Any:
        where = resources["nbgrader"]
        if is_tracked(self.course, self.parent.coursedir, where["assignment"]):
            with Gradebook(self.course) as gradebook:
                OrdinaryStatus(OrdinaryRecords(gradebook, where["assignment"])).refresh(where["student"])
        return super().ordinary(filename, resources, **options)

    def reason_to_skip(self, name: str, student: str) -> str:
        class_status = self.batch(name).class_status
        return super().reason_to_skip(name, student) or class_status.of(student).why_no_feedback

    def ours(self, name: str, student: str, path: Path) -> str:
        batch = self.batch(name)
        with self.course.lock(name):
            batch.refresh(student)
        return output_path(batch.records, "feedback", student).read_text("utf-8")


def expect_notebook(assignment: str, student: str, notebooks: list[str]) -> None:
    """Before autograding: nbgrader would skip a renamed notebook, so list the expected name in its place."""
    folder = Path(notebooks[0]).parent
    if folder.name in Course(Path.cwd()).names:
        notebooks[:] = [str(folder / f"{folder.name}.ipynb")]


def grade_one(batch: Batch, student: str) -> Status:
    """Grade and save a student's attempts, in a worker that is kept for the next student."""
    for owner, record in batch.grade(batch.ungraded(student, force=True), _in_one_worker):
        batch.store(owner, record)
    return batch.refresh(student)


def _in_one_worker(tasks: Iterable[Task]) -> Iterator[tuple[ResultKey, Result]]:
    return ((key, _worker().grade(spec, job)) for key, spec, job in tasks)


@cache
def _worker() -> Worker:
    worker = Worker()
    atexit.register(worker.close)
    return worker
