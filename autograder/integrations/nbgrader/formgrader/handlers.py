"""nbgrader's request handlers, subclassed so that a write is applied as typed, or refused with a reason."""

import json
import os
import re
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.server_extensions.formgrader import apihandlers, handlers
from nbgrader.server_extensions.formgrader.base import BaseApiHandler, check_notebook_dir
from tornado import web

from autograder.bank.reading import plain_id
from autograder.course.accounts import own_name
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.gradebook import hand_marks
from autograder.gradebook.database import Gradebook
from autograder.integrations.nbgrader.formgrader.api import CourseAPI
from autograder.integrations.nbgrader.formgrader.page import MarkingPage, marking_page
from autograder.render.pages import template_text

# Nothing loads from another site. The stock page would wait for MathJax from one.
OWN_SITE_ONLY = "default-src 'self' 'unsafe-inline' data:"


class CourseHandler(BaseApiHandler):
    @cached_property
    def course(self) -> Course:
        return Course(Path(self.coursedir.root))

    @cached_property
    def course_gradebook(self) -> Gradebook:
        return self._open.enter_context(Gradebook(self.course, create=True))

    @cached_property
    def api(self) -> CourseAPI:
        formgrader = self.coursedir.parent
        formgrader.load_config_file()
        api = CourseAPI(self.course_gradebook, self.coursedir, self.authenticator, parent=formgrader)
        api.log_level = self.log.level
        return api

    def initialize(self) -> None:
        self._open = ExitStack()

    def on_finish(self) -> None:
        self._open.close()

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, UatError):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        _, error, _ = details.get("exc_info", (None, None, None))
        if not isinstance(error, UatError):
            super().write_error(status_code, **details)
            return
        self.set_status(409)
        current = error.current if isinstance(error, hand_marks.StaleWrite) else None
        self.finish({"message": str(error), "current": current})


class BoxesHandler(CourseHandler):
    @web.authenticated
    @check_notebook_dir
    def get(self, kind: hand_marks.Kind) -> None:
        boxes = hand_marks.read_boxes(self.course_gradebook, kind, self.get_argument("submission_id"))
        self.finish(json.dumps(boxes))


class BoxHandler(CourseHandler):
    @web.authenticated
    @check_notebook_dir
    def get(self, kind: hand_marks.Kind, id: str) -> None:
        self.finish(hand_marks.read_box(self.course_gradebook, kind, id))

    @web.authenticated
    @check_notebook_dir
    def put(self, kind: hand_marks.Kind, id: str) -> None:
        save = hand_marks.save_grade if kind == "grade" else hand_marks.save_comment
        self.finish(save(self.course_gradebook, id, self.get_json_body() or {}, self._marker))

    @property
    def _marker(self) -> str:
        """A hub knows who is signed in. Otherwise it is whoever started the formgrader."""
        return self.current_user.username if "JUPYTERHUB_API_URL" in os.environ else own_name()


class AssignmentHandler(CourseHandler, apihandlers.AssignmentHandler):
    @web.authenticated
    def put(self, assignment_id: str) -> None:
        name, sent = assignment_id.strip(), self.get_json_body()
        known = {*self.course.names, *self.api.get_source_assignments()}
        _refuse_twin(name, known, is_new="status" not in sent, kind="an assignment")
        if (schedule := self.course.schedule(name)) and schedule.due is not None:
            raise UatError(f"The due date of {name} is set by `due` in course.toml. Change it there.")
        zone = (sent.get("duedate_timezone") or "").strip()
        if not re.fullmatch(r"([+-]\d\d(:?\d\d)?|UTC)?", zone):  # nbgrader would take EST for UTC
            raise UatError(f"The time zone '{zone}' is not an offset from UTC. Write it like -0500.")
        super().put(assignment_id)


class StudentsHandler(CourseHandler):
    @web.authenticated
    @check_notebook_dir
    def get(self) -> None:
        self.finish(json.dumps(list(map(self.api.with_total, self.api.get_students()))))


class StudentHandler(CourseHandler, apihandlers.StudentHandler):
    @web.authenticated
    def put(self, student_id: str) -> None:
        known = {student["id"] for student in self.api.get_students()}
        _refuse_twin(student_id.strip(), known, is_new="score" not in self.get_json_body(), kind="a student")
        super().put(student_id)


class SubmissionHandler(CourseHandler, handlers.SubmissionHandler):
    @property
    def exporter(self) -> MarkingPage:
        page = marking_page(super().exporter)
        page.course = self.course
        return page

    @web.authenticated
    def get(self, submission_id: str) -> None:
        self.set_header("Cache-Control", "no-store")  # the Back button must not show old marks
        names = self.course_gradebook.sql(
            "SELECT n.name FROM submitted_notebook s JOIN notebook n ON n.id = s.notebook_id WHERE s.id = ?",
            submission_id,
        )
        if any(name in self.course.names for (name,) in names):
            self.add_header("Content-Security-Policy", OWN_SITE_ONLY)
        super().get(submission_id)


class TableHandler(CourseHandler):
    def render(self, name: str, **context: Any) -> str:
        template = self.settings["nbgrader_jinja2_env"].from_string(template_text("formgrade_tables.html"))
        return template.render(context, stock_page=name, script=template_text("formgrade_tables.js"))


def _refuse_twin(typed: str, known: set[str], is_new: bool, kind: str) -> None:
    """nbgrader's Add dialogs overwrite whatever has that name. They send fewer fields than an edit does."""
    if is_new and (twin := next((each for each in known if plain_id(each) == plain_id(typed)), None)):
        raise UatError(f"There is already {kind} called {twin}, so {typed} was not added. Edit that row.")


def _subclassed(base: type, stock: type) -> type:
    return type(stock.__name__, (base, stock), {})


# The first match wins. What none matches, such as a static file, is left to nbgrader.
ROUTES = [
    (r"/formgrader/api/(grade|comment)s", BoxesHandler),
    (r"/formgrader/api/(grade|comment)/([^/]+)", BoxHandler),
    (r"/formgrader/api/assignment/([^/]+)", AssignmentHandler),
    (r"/formgrader/api/students", StudentsHandler),
    (r"/formgrader/api/student/([^/]+)", StudentHandler),
    (r"/formgrader/submissions/([^/]+)/?", SubmissionHandler),
    *((pattern, _subclassed(CourseHandler, stock)) for pattern, stock in apihandlers.default_handlers),
    *(
        (pattern, _subclassed(TableHandler, stock))
        for pattern, stock, *_ in handlers.default_handlers
        if pattern.startswith(("/formgrader/manage_", "/formgrader/gradebook"))
    ),
]
