"""Making one column of the LMS's gradebook hold an assignment's final grades, and nothing else of ours."""

import time
from collections import Counter
from collections.abc import Callable, Collection

import msgspec
from msgspec import Struct, field

from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.integrations.lti.accounts import Account, Accounts
from autograder.integrations.lti.client import LmsClient, LmsError, Unavailable
from autograder.integrations.lti.final_grades import Final, final_grade
from autograder.integrations.lti.store import OpenCourse, Retry, Shortlist, load, load_all, save

AT_A_TIME = 10  # students whose status is read before other threads get a turn
NOBODY = Final(why_none="dropped")


class Sent(Struct):
    """What the LMS holds for one user."""

    grade: tuple[float, float] | None = None
    is_certain: bool = True  # it is not, from just before a call until the LMS has answered that it worked
    time: float = 0
    retry: Retry = Retry()


class GradeReport(Struct):
    column: str = ""  # its address
    retry: Retry = Retry()  # of a failure that concerns the whole assignment
    sent: int = 0
    to_send: int = 0
    without_grade: dict[str, int] = {}  # by the reason
    failures: Shortlist = field(default_factory=Shortlist)
    notes: Shortlist = field(default_factory=Shortlist)

    @property
    def why_no_grades(self) -> str:
        return ", ".join(f"{count} {reason}" for reason, count in self.without_grade.items())


def grade_reports(gradebook: Gradebook) -> dict[str, GradeReport]:
    return load_all(gradebook, "grades/", GradeReport)


class GradeColumn:
    def __init__(self, course: OpenCourse, name: str) -> None:
        self.course, self.name = course, name
        self._finals: dict[str, Final] | None = None  # by student, as they were when last read

    def sync(
        self,
        client: Callable[[], LmsClient],
        changed: Collection[str] | None,
        at_once: bool,
        progress: Progress,
    ) -> None:
        """`changed` are the students to look at again, or None for all. `at_once` waits for no retry."""
        with self.course.gradebook() as gradebook:
            report = load(gradebook, f"grades/{self.name}", GradeReport) or GradeReport()
        try:
            self._read_finals(changed)
            if at_once or report.retry.is_due:
                if self._due(at_once) or (at_once and report.column):
                    self._find_column(client(), report)
                    due = self._due(at_once)
                    for account in progress.track(due, len(due), f"Sending {self.name}"):
                        self._send(client(), report.column, account)
                report.retry = Retry()
        except UatError as error:
            if at_once or report.retry.is_due:
                report.retry = report.retry.after(error)
        self._save(self._counted(report) if self._finals is not None else report)

    def _read_finals(self, changed: Collection[str] | None) -> None:
        finals, self._finals = self._finals, None  # after a failure, everything is read again
        with self.course.statuses(self.name) as class_status:
            if finals is None or changed is None:
                finals, ids = {}, class_status.ids
            else:
                ids = [id for id in map(class_status.spelling, changed) if id in finals]
                ids += set(class_status.ids) - finals.keys()
        for start in range(0, len(ids), AT_A_TIME):
            with self.course.statuses(self.name) as class_status:
                finals |= {id: final_grade(class_status, id) for id in ids[start : start + AT_A_TIME]}
            time.sleep(0.001)  # Python's locks do not take turns by themselves
        self._finals = finals

    def _cells(self) -> list[tuple[Account, str, Final, Sent | None]]:
        """Each user who should have a grade or has had one, with their student's id here."""
        with self.course.statuses(self.name) as class_status:
            gradebook = class_status.records.gradebook
            rows = gradebook.sql("SELECT account, value FROM uat_lti_sent WHERE assignment = ?", self.name)
            accounts = Accounts(gradebook).all()
            ids = [class_status.spelling(each.student) if each.student else "" for each in accounts]
        sent, finals = {id: msgspec.json.decode(value, type=Sent) for id, value in rows}, self._finals or {}
        return [
            (account, id, finals.get(id, NOBODY), sent.get(account.id))
            for account, id in zip(accounts, ids, strict=True)
            if id or account.id in sent
        ]

    def _due(self, at_once: bool) -> list[Account]:
        """Those that have failed come last, so that they cannot hold up the others."""
        cells = [(each, final, sent or Sent()) for each, _, final, sent in self._cells() if each.is_learner]
        return [
            account
            for account, final, sent in sorted(cells, key=lambda cell: cell[2].retry.failures)
            if _differs(final, sent) and (at_once or sent.retry.is_due)
        ]

    def _find_column(self, client: LmsClient, report: GradeReport) -> None:
        """If the column has been deleted in the LMS, a new one is made and filled."""
        maximum = max((each.grade[1] for each in (self._finals or {}).values() if each.grade), default=1)
        column = client.column(self.name, self.course.course.title(self.name), maximum)
        if column != report.column:
            report.column = column
            with self.course.gradebook() as gradebook, gradebook.transaction():
                for account, _, _, sent in self._cells():
                    if sent:
                        self._note(account, Sent(sent.grade, is_certain=False, time=sent.time))
                self._save(report)

    def _send(self, client: LmsClient, column: str, account: Account) -> None:
        """The grade is read once more, since a class takes minutes to send."""
        with self.course.statuses(self.name) as class_status:
            gradebook, final = class_status.records.gradebook, NOBODY
            account = Accounts(gradebook).get(account.id) or account
            if account.student and self._finals is not None:
                id = class_status.spelling(account.student)
                final = self._finals[id] = final_grade(class_status, id)
            query = "SELECT value FROM uat_lti_sent WHERE assignment = ? AND account = ?"
            rows = gradebook.sql(query, self.name, account.id)
            sent = msgspec.json.decode(rows[0][0], type=Sent) if rows else Sent()
            if not _differs(final, sent):
                return
            # Moodle counts whole seconds, and refuses a grade that is no newer than the last.
            sent.is_certain, sent.time = False, max(time.time(), sent.time + 1)
            self._note(account, sent)
        try:
            client.send(column, account.id, final.grade, sent.time)
        except LmsError as error:
            sent.retry = sent.retry.after(error)
            self._note(account, sent)
            if isinstance(error, Unavailable):
                raise
        else:
            self._note(account, Sent(final.grade, time=max(sent.time, time.time())))

    def _note(self, account: Account, sent: Sent) -> None:
        with self.course.gradebook() as gradebook:
            values = self.name, account.id, msgspec.json.encode(sent)
            gradebook.sql("INSERT OR REPLACE INTO uat_lti_sent VALUES (?, ?, ?)", *values)

    def _save(self, report: GradeReport) -> None:
        with self.course.gradebook() as gradebook:
            save(gradebook, f"grades/{self.name}", report)

    def _counted(self, earlier: GradeReport) -> GradeReport:
        finals, cells = self._finals or {}, self._cells()
        reasons = Counter(each.why_none for each in finals.values() if not each.grade)
        report = GradeReport(earlier.column, earlier.retry, without_grade=dict(reasons.most_common()))
        for account, id, final, stored in cells:
            sent, who = stored or Sent(), id or account.member.label
            task = f"{_shown(final.grade)} was not sent" if final.grade else "Their grade was not taken back"
            if not _differs(final, sent):
                report.sent += bool(final.grade)
                if note := _note_on(final, was_sent=bool(stored), is_matched=bool(id)):
                    report.notes.add(who, note)
            elif not account.is_learner:
                if final != NOBODY:
                    report.failures.add(who, f"{task}, since they are no longer a student in the LMS.")
            elif sent.retry.error and sent.retry.error != report.retry.error:
                report.failures.add(who, f"{task}. {sent.retry.error}")
            else:
                report.to_send += 1
        for id in sorted(finals.keys() - {id for _, id, _, _ in cells}):
            if grade := finals[id].grade:
                report.failures.add(id, f"{_shown(grade)} was not sent, since they are matched to no user.")
        return report


def _differs(final: Final, sent: Sent) -> bool:
    return final.grade != sent.grade or not sent.is_certain


def _shown(grade: tuple[float, float]) -> str:
    return f"{grade[0]:g} out of {grade[1]:g}"


def _note_on(final: Final, was_sent: bool, is_matched: bool) -> str:
    if final.grade:
        is_over = final.grade[0] > final.grade[1]
        return f"{_shown(final.grade)} is over the maximum, so the LMS may cut it down." if is_over else ""
    if final.why_none == "excused":
        return "They are excused, which LTI cannot say. Their cell is empty, so excuse them in the LMS too."
    cause = f"is now '{final.why_none}'" if is_matched else "was another student's"
    return f"Their grade was taken back from the LMS, since it {cause}." if was_sent else ""
