"""Keeping one column of the LMS's gradebook equal to an assignment's final grades."""

import time
from collections.abc import Callable, Collection

from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.integrations.lti.accounts import Accounts
from autograder.integrations.lti.client import LmsClient, LmsError, Unavailable
from autograder.integrations.lti.final_grades import DROPPED, Final, final_grade
from autograder.integrations.lti.grade_report import Cell, GradeReport
from autograder.integrations.lti.sent import Sent, SentGrades
from autograder.integrations.lti.store import OpenCourse, Retry, load, save

AT_A_TIME = 10  # students whose status is read before other threads get a turn


class GradeColumn:
    def __init__(self, course: OpenCourse, name: str) -> None:
        self.course, self.name, self._key = course, name, f"grades/{name}"
        self._finals: dict[str, Final] = {}  # by student, as they were when last read
        self._is_read = False

    def sync(
        self,
        client: Callable[[], LmsClient],
        changed: Collection[str] | None,
        at_once: bool,
        progress: Progress,
    ) -> None:
        """`changed` are the students to look at again, or None for all. `at_once` waits for no retry."""
        with self.course.gradebook() as gradebook:
            report = load(gradebook, self._key, GradeReport) or GradeReport()
        has_work = report.to_send or report.failures.count or report.retry.error
        if self._is_read and changed is not None and not (changed or has_work or at_once):
            return
        may_try = at_once or report.retry.is_due
        try:
            self._read_finals(changed if self._is_read else None)
            if may_try and (self._due(at_once) or (at_once and report.column)):
                self._find_column(client(), report)
                due = self._due(at_once)
                for account in progress.track(due, len(due), f"Sending {self.name}"):
                    self._send(client(), report.column, account)
            if may_try:
                report.retry = Retry()
        except UatError as error:
            if may_try:
                report.retry = report.retry.after(error)
        if self._is_read:
            report = report.recounted(self._finals, self._cells())
        with self.course.gradebook() as gradebook:
            save(gradebook, self._key, report)

    def _read_finals(self, changed: Collection[str] | None) -> None:
        self._is_read = False  # so that everything is read again after a failure
        if self.name not in self.course.course.all_names:
            raise UatError(
                f"{self.name} is no longer in the course, so its column in the LMS is left as it is."
            )
        with self.course.statuses(self.name) as class_status:
            if changed is None:
                self._finals = {}
            ids = [id for id in map(class_status.spelling, changed or ()) if id in self._finals]
            ids += [id for id in class_status.ids if id not in self._finals]
        for start in range(0, len(ids), AT_A_TIME):
            with self.course.statuses(self.name) as class_status:
                self._finals |= {id: final_grade(class_status, id) for id in ids[start : start + AT_A_TIME]}
            time.sleep(0.001)  # Python's locks do not take turns by themselves
        self._is_read = True

    def _cells(self) -> list[Cell]:
        """Those of the users who are matched to a student, or have had a grade."""
        with self.course.statuses(self.name) as class_status:
            gradebook = class_status.records.gradebook
            sent, accounts = SentGrades(gradebook, self.name).all(), Accounts(gradebook).all()
            ids = [class_status.spelling(each.student) if each.student else "" for each in accounts]
        return [
            Cell(account, id, self._finals.get(id, DROPPED), sent.get(account.id, Sent()))
            for account, id in zip(accounts, ids, strict=True)
            if id or account.id in sent
        ]

    def _due(self, at_once: bool) -> list[str]:
        """The accounts to send to. Those that have failed come last, so that they hold up no others."""
        return [
            account.id
            for account, _, final, sent in sorted(self._cells(), key=lambda cell: cell.sent.retry.failures)
            if account.is_learner and sent.differs_from(final) and (at_once or sent.retry.is_due)
        ]

    def _find_column(self, client: LmsClient, report: GradeReport) -> None:
        """If the column has been deleted in the LMS, a new one is made, and everything is sent again."""
        maximum = max((each.grade[1] for each in self._finals.values() if each.grade), default=1)
        column = client.column(self.name, self.course.course.title(self.name), maximum)
        if column != report.column:
            report.column = column
            with self.course.gradebook() as gradebook, gradebook.transaction():
                grades = SentGrades(gradebook, self.name)
                for account, sent in grades.all().items():
                    grades.save(account, Sent(sent.grade, is_certain=False, time=sent.time))
                save(gradebook, self._key, report)

    def _send(self, client: LmsClient, column: str, user: str) -> None:
        """The grade is read once more, since a class takes minutes to send."""
        with self.course.statuses(self.name) as class_status:
            gradebook, final = class_status.records.gradebook, DROPPED
            if (account := Accounts(gradebook).get(user)) and account.student:
                id = class_status.spelling(account.student)
                final = self._finals[id] = final_grade(class_status, id)
            sent = SentGrades(gradebook, self.name).to(user)
            if not sent.differs_from(final):
                return
            # Moodle counts whole seconds, and refuses a grade that is no newer than the last.
            sent.is_certain, sent.time = False, max(time.time(), sent.time + 1)
            self._note(user, sent)
        try:
            client.send(column, user, final.grade, sent.time)
        except LmsError as error:
            sent.retry = sent.retry.after(error)
            self._note(user, sent)
            if isinstance(error, Unavailable):
                raise
        else:
            self._note(user, Sent(final.grade, time=max(sent.time, time.time())))

    def _note(self, user: str, sent: Sent) -> None:
        with self.course.gradebook() as gradebook:
            SentGrades(gradebook, self.name).save(user, sent)
