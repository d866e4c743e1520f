"""Keeping the roster in step with the LMS's course, and staff's answers where there is doubt."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct, field

from autograder.bank.reading import plain_id
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.integrations.lms.roster import notes_on_moves
from autograder.integrations.lti.accounts import Account, Accounts
from autograder.integrations.lti.client import LmsClient
from autograder.integrations.lti.matching import Matching
from autograder.integrations.lti.messages import Member
from autograder.integrations.lti.store import SHOWN, OpenCourse, Retry, Shortlist, load, save

SYNC_SECONDS = 3600
NOTE_SECONDS = 14 * 86400


class RosterReport(Struct):
    synced: float = 0
    retry: Retry = Retry()
    matched: int = 0
    doubts: Shortlist = field(default_factory=Shortlist)  # by account
    left_out: Shortlist = field(default_factory=Shortlist)  # by account
    absent: Shortlist = field(default_factory=Shortlist)  # on the roster, but no student in the LMS
    dropped: Shortlist = field(default_factory=Shortlist)  # dropped here, but a student in the LMS
    moves: list[tuple[float, str]] = []  # notes on recent changes of section, with their times

    @property
    def is_due(self) -> bool:
        return self.retry.is_due if self.retry.error else time.time() >= self.synced + SYNC_SECONDS


def roster_report(gradebook: Gradebook) -> RosterReport:
    return load(gradebook, "roster", RosterReport) or RosterReport()


def sync_roster(course: OpenCourse, client: LmsClient) -> None:
    """Nobody is removed. A failure changes nothing, and is kept in the report."""
    try:
        members = client.members()
    except UatError as error:
        with course.gradebook() as gradebook:
            report = roster_report(gradebook)
            report.retry = report.retry.after(error)
            save(gradebook, "roster", report)
        return
    with course.gradebook() as gradebook, gradebook.transaction():
        _note_members(Accounts(gradebook), members)
        report = roster_report(gradebook)
        report.synced, report.retry = time.time(), Retry()
        save(gradebook, "roster", report)
        with changing_roster(course) as matching:
            for account in matching.everyone:
                if account.student and account.is_learner:
                    matching.update(account)


def match_user(course: OpenCourse, user: str, typed: str) -> str:
    """Say which student on the roster a user of the LMS is. Returns the student's id."""
    with changing_roster(course) as matching:
        account, student = _undecided(matching, user), matching.gradebook.student(typed)
        if other := next((each for each in matching.everyone if each.student == student), None):
            if not other.has_left:
                raise UatError(
                    f"{student} is already matched to {other.member.label}. Undo that match first."
                )
            _unmatch(matching, other)
        matching.match(account, student)
    return student


def add_user(course: OpenCourse, user: str) -> str:
    """Enrol a user of the LMS as a new student. Returns their id."""
    with changing_roster(course) as matching:
        matching.add(account := _undecided(matching, user))
    return account.student


def leave_out(course: OpenCourse, user: str) -> None:
    with changing_roster(course) as matching:
        account = _undecided(matching, user)
        account.is_left_out = True
        matching.accounts.save(account)


def unmatch_student(course: OpenCourse, typed: str) -> str:
    """The user is signed out, and the next sync takes the student's grades away from them."""
    with changing_roster(course) as matching:
        student = matching.gradebook.student(typed)
        if not (account := next((each for each in matching.everyone if each.student == student), None)):
            raise UatError(f"{student} is not matched to any user of the LMS.")
        _unmatch(matching, account)
    return student


def drop_student(course: OpenCourse, typed: str) -> str:
    with changing_roster(course) as matching:
        matching.gradebook.set_dropped(student := matching.gradebook.student(typed), True)
        course.forget()
    return student


def match_everyone(course: OpenCourse) -> None:
    with changing_roster(course):
        pass


@contextmanager
def changing_roster(course: OpenCourse) -> Iterator[Matching]:
    """After the block, everyone who can now be matched is, and the report is brought up to date."""
    with course.gradebook() as gradebook, gradebook.transaction():
        matching = Matching(gradebook)
        before, learners = dict(matching.index.roster), _learners(matching)
        yield matching
        matching = Matching(gradebook)
        matching.match_all()
        after, report = gradebook.students(), _report(matching)
        if after != before:
            moves = [(time.time(), note) for note in notes_on_moves(gradebook.course, before, after)]
            report.moves = [*moves, *report.moves][:SHOWN]
        if after != before or _learners(matching) != learners:
            course.forget()
        save(gradebook, "roster", report)


def _learners(matching: Matching) -> dict[str, str]:
    """Who gets whose grades."""
    return {each.id: each.student for each in matching.everyone if each.is_learner}


def _note_members(accounts: Accounts, members: list[Member]) -> None:
    listed = {accounts.listed(member).id for member in members}
    for account in accounts.all():
        if account.id not in listed:
            account.has_left = True
            accounts.save(account)


def _undecided(matching: Matching, user: str) -> Account:
    account = next((each for each in matching.everyone if each.id == user), None)
    if not account or not account.is_learner:
        raise UatError(f"The LMS's course has no student with the user id {user!r}. `uat lti` lists the ids.")
    if account.student:
        raise UatError(f"Nothing was changed, since {account.member.label} is already {account.student}.")
    return account


def _unmatch(matching: Matching, account: Account) -> None:
    account.student, account.was_unmatched = "", True
    matching.accounts.save(account)


def _report(matching: Matching) -> RosterReport:
    earlier, dropped = roster_report(matching.gradebook), matching.gradebook.dropped()
    recent = [each for each in earlier.moves if each[0] > time.time() - NOTE_SECONDS]
    report = RosterReport(earlier.synced, earlier.retry, moves=recent)
    for account in matching.everyone:
        label, student = account.member.label, account.student
        is_in_class = student in matching.index.roster and plain_id(student) not in dropped
        if account.needs_match:
            report.doubts.add(account.id, f"{label}\n{account.doubt}")
        elif account.is_learner and not student:
            report.left_out.add(account.id, label)
        elif account.is_learner and is_in_class:
            report.matched += 1
        elif account.is_learner:
            report.dropped.add(student, f"{label} was taken out of the class here, so cannot sign in.")
        elif is_in_class:
            roles = {"staff": "is on the staff of", "neither": "is no longer a student in"}
            change = "has left" if account.has_left else roles[account.member.role]
            report.absent.add(student, f"{account.member.name or student} {change} the LMS's course.")
    for each in matching.without_account() if report.synced else []:
        if plain_id(each.id) not in dropped:
            report.absent.add(each.id, f"{each.name or each.id} is matched to no user of the LMS.")
    return report
