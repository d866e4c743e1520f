"""What staff are told about one assignment's grades in the LMS."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from autograder.gradebook.database import Gradebook
from autograder.integrations.lti.accounts import Account
from autograder.integrations.lti.final_grades import DROPPED, Final
from autograder.integrations.lti.sent import Sent
from autograder.integrations.lti.store import Retry, Shortlist, load_all


class Cell(NamedTuple):
    """One user's place in the LMS's column."""

    account: Account
    student: str  # as this assignment spells the id, or "" if their match was undone
    final: Final
    sent: Sent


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

    def recounted(self, finals: Mapping[str, Final], cells: Sequence[Cell]) -> "GradeReport":
        reasons = Counter(each.why_none for each in finals.values() if not each.grade)
        report = GradeReport(self.column, self.retry, without_grade=dict(reasons.most_common()))
        for cell in cells:
            report._count(cell)
        for id in sorted(finals.keys() - {cell.student for cell in cells}):
            if grade := finals[id].grade:
                report.failures.add(id, f"{_shown(grade)} was not sent, since they are matched to no user.")
        return report

    def _count(self, cell: Cell) -> None:
        account, student, final, sent = cell
        who = student or account.member.label
        task = f"{_shown(final.grade)} was not sent" if final.grade else "Their grade was not taken back"
        if not sent.differs_from(final):
            self.sent += bool(final.grade)
            if note := _note_on(cell):
                self.notes.add(who, note)
        elif not account.is_learner:
            listing = self.notes if final == DROPPED else self.failures
            listing.add(who, f"{task}, since they are no longer a student in the LMS.")
        elif sent.retry.error and sent.retry.error != self.retry.error:
            self.failures.add(who, f"{task}. {sent.retry.error} It will be tried again.")
        else:
            self.to_send += 1


def grade_reports(gradebook: Gradebook) -> dict[str, GradeReport]:
    return load_all(gradebook, "grades/", GradeReport)


def _shown(grade: tuple[float, float]) -> str:
    return f"{grade[0]:g} out of {grade[1]:g}"


def _note_on(cell: Cell) -> str:
    if grade := cell.final.grade:
        notes = []
        if grade[0] > grade[1]:
            notes.append(f"{_shown(grade)} is over the maximum, so the LMS may cut it down.")
        if cell.final.is_lateness_in_doubt:
            notes.append(f"{_shown(grade)} was sent, but its lateness is in doubt. See their status.")
        return " ".join(notes)
    if cell.final.why_none == "excused":
        return "They are excused, which LTI cannot say, so excuse them in the LMS too."
    cause = f"Its state is now: {cell.final.why_none}." if cell.student else "Their match was undone."
    return f"Their grade was taken back from the LMS. {cause}" if cell.sent.time else ""
