"""Running nbgrader's own Autograde and GenerateFeedback on one student's work for an ordinary assignment."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader import converters
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.course.folder import Course
from autograder.course.nbgrader_app import configured_app
from autograder.errors import UatError
from autograder.integrations.nbgrader.tracking import brief, has_usual_layout


class OneStudent(BaseConverter):
    """Converts one student's folder, and keeps the cause of a failure, which nbgrader only logs."""

    cause = ""

    def run(self, student: str) -> str:
        """Returns why it failed, or "" if it did not."""
        self.coursedir.student_id, self.force, self.cause = student, True, ""
        if student in self.coursedir.student_id_exclude.split(","):
            return "nbgrader_config.py excludes this student."
        try:
            with warnings.catch_warnings(
                action="ignore"
            ):  # nbgrader and its libraries warn of their own code
                self.start()
        except NbGraderException as error:
            return self.cause or brief(error)
        return ""

    def init_notebooks(self) -> None:
        """nbgrader would take signs in the course's path for wildcards."""
        folder = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        if not (notebooks := list(map(str, Path(folder).glob("[!.]*.ipynb")))):
            raise NbGraderException(f"{folder} has no notebook")
        self.assignments = {folder: notebooks}

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        with self._keeping_cause():
            super().init_assignment(assignment_id, student_id)

    def convert_single_notebook(self, notebook_filename: str) -> None:
        with self._keeping_cause():
            super().convert_single_notebook(notebook_filename)

    @contextmanager
    def _keeping_cause(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.cause = brief(error)
            raise


class Autograde(OneStudent, converters.Autograde):
    pass


class GenerateFeedback(OneStudent, converters.GenerateFeedback):
    pass


class Converters:
    """Each method returns why it failed, or "" if it did not."""

    def __init__(self, course: Course, name: str) -> None:
        self._app = configured_app(course)
        self._folders = CourseDirectory(parent=self._app, root=str(course.root))
        self._folders.assignment_id, self._folders.notebook_id = name, "*"
        if not has_usual_layout(course, self._folders):
            raise UatError(
                "nbgrader_config.py moves the gradebook or the students' folders, and `uat` works only with "
                f"nbgrader's usual ones. Use nbgrader's own commands for {name}."
            )

    def autograde(self, student: str, shares_machine: bool) -> str:
        converter = Autograde(coursedir=self._folders, parent=self._app)
        execution = {"shares_machine": shares_machine, "is_quiet": True}
        converter.update_config(Config(ConfinedExecute=execution))
        return converter.run(student)

    def generate_feedback(self, student: str) -> str:
        return GenerateFeedback(coursedir=self._folders, parent=self._app).run(student)
