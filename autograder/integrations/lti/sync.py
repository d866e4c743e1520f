"""One round of work with the LMS: the roster, then the grades. The server and `uat lti sync` both run it."""

import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache

from autograder.course.progress import SILENT, Progress
from autograder.gradebook.database import Gradebook
from autograder.gradebook.returns import returned_names
from autograder.integrations.lti.client import LmsClient
from autograder.integrations.lti.connection import connection_of, require_connection
from autograder.integrations.lti.grade_report import grade_reports
from autograder.integrations.lti.grades import GradeColumn
from autograder.integrations.lti.roster import roster_report, sync_roster
from autograder.integrations.lti.store import SYNC_LOCK, OpenCourse

READ_ALL_SECONDS = 900  # nothing tells us when a deadline passes, or files are changed by hand


class LmsSync:
    def __init__(self, course: OpenCourse) -> None:
        self.course = course
        self._columns: dict[str, GradeColumn] = {}
        self._lock = threading.Lock()
        self._changed: set[str] | None = None
        self._read_all_at = 0.0

    def note_change(self, students: Iterable[str] | None) -> None:
        """These students' grades may have changed. None is everyone."""
        with self._lock:
            self._changed = None if students is None or self._changed is None else {*self._changed, *students}

    def is_connected(self) -> bool:
        with self.course.gradebook() as gradebook:
            return connection_of(gradebook) is not None

    def run(self, at_once: bool = False, progress: Progress = SILENT, wait: float = 5) -> None:
        """Failures go in the reports. With `at_once`, everything is tried, whether or not it is due."""
        with self.course.locked(SYNC_LOCK, wait), ExitStack() as stack:
            with self.course.gradebook() as gradebook:
                connection, is_roster_due = require_connection(gradebook), roster_report(gradebook).is_due
                names = _names(gradebook)

            @cache
            def client() -> LmsClient:
                stack.enter_context((made := LmsClient(self.course.course, connection)).session)
                return made

            if at_once or is_roster_due:
                sync_roster(self.course, client())
            changed = self._take_changes(at_once)
            self._columns = {
                name: self._columns.get(name) or GradeColumn(self.course, name) for name in names
            }
            try:
                for column in self._columns.values():
                    column.sync(client, changed, at_once, progress)
            except BaseException:
                self.note_change(None)
                raise

    def _take_changes(self, at_once: bool) -> set[str] | None:
        with self._lock:
            changed, self._changed = self._changed, set()
        if changed is None or at_once or time.monotonic() > self._read_all_at:
            self._read_all_at = time.monotonic() + READ_ALL_SECONDS
            return None
        return changed


def _names(gradebook: Gradebook) -> list[str]:
    """The assignments that have been returned to anyone, or that the LMS has had grades for."""
    returned = returned_names(gradebook)
    return list(
        dict.fromkeys(
            [*(each for each in gradebook.course.all_names if each in returned), *grade_reports(gradebook)]
        )
    )
