"""Matching each downloaded attempt to its student, without ever choosing between two students."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.errors import UatError, nearest
from autograder.files.writing import is_usable_id
from autograder.gradebook.database import EnrolledStudent
from autograder.integrations.lms.downloads import DownloadedAttempt
from autograder.integrations.lms.student_index import StudentIndex, moodle_key, name_key, names_agree

IF_A_GROUP = {
    "Moodle": " If that is a group, add --worksheet FILE, which lists its members. Or say whose this is:",
    "Brightspace": " If that is a group, form it with `uat group`, and then name any one of its members:",
}


class Unmatched(Exception):
    """The message says why, and what would help."""


class StudentMatcher:
    def __init__(
        self, index: StudentIndex, attempts: Sequence[DownloadedAttempt], assignment: str, enrol: bool
    ) -> None:
        self._index, self._attempts, self._assignment = index, attempts, assignment
        self._enrol = enrol or not index.roster
        self._submitters = set(index.course.submitters(assignment))
        self.newcomers: list[EnrolledStudent] = []
        self._namesakes: dict[str, set[str]] = defaultdict(set)
        for attempt in attempts:
            self._namesakes[name_key(attempt.name)].add(attempt.receipt.account)

    def assign(self, students: Mapping[str, str]) -> None:
        """Remember which student each sender is, as staff say. A file's path may stand for its sender."""
        accounts = {}
        for sender, student in students.items():
            own = [
                attempt
                for attempt in self._attempts
                if sender in (attempt.receipt.account, *(entry.path for entry in attempt.files.values()))
            ]
            if not own:
                known = [attempt.receipt.account for attempt in self._attempts]
                raise UatError(f"The download has no sender or file '{sender}'. {nearest(sender, known)}")
            accounts[self._key(own[0])] = self._index.require(student)
        self._index.remember(accounts)

    def student(self, attempt: DownloadedAttempt) -> str:
        index, system, account = self._index, attempt.receipt.system, attempt.receipt.account
        if members := [id for id, _ in attempt.receipt.members]:
            # A group's attempts stay together, under one member.
            return next((id for id in members if id in self._submitters), members[0])
        if known := index.accounts.get(self._key(attempt)) or self._by_participant_number(attempt):
            return known
        if attempt.doubt or attempt.is_anonymous:
            raise Unmatched(attempt.doubt or f"{system} hides who sent it.")
        if system == "Canvas":
            found, missing = index.with_id(account, "canvas"), f"the Canvas ID {account}"
        elif attempt.ids:
            found, missing = set().union(*map(index.with_id, attempt.ids)), f"the id '{attempt.ids[0]}'"
        else:
            found, missing = index.named(attempt.name), f"the name {attempt.name}"
            if len(found) == 1 and len(self._namesakes[name_key(attempt.name)]) > 1:
                raise Unmatched(f"Several senders have {missing}, and the roster has only {found.pop()}.")
        if len(found) == 1:
            return found.pop()
        if found:
            advice = " A worksheet with email addresses tells them apart." if system == "Moodle" else ""
            raise Unmatched(f"It could be from {' or '.join(sorted(found))}.{advice}")
        advice = ""
        if system in IF_A_GROUP:
            advice = IF_A_GROUP[system]
        elif system == "Canvas":
            advice = " Give `uat roster` a fresh export of Canvas's gradebook."
        elif self._could_be_new(attempt):
            if self._enrol:
                self.newcomers.append(EnrolledStudent(attempt.ids[0]))
                index.add(self.newcomers[-1])
                return attempt.ids[0]
            advice = " If that is a new student, add --enrol."
        raise Unmatched(f"Nobody on the roster has {missing}.{advice}")

    def _by_participant_number(self, attempt: DownloadedAttempt) -> str | None:
        """The name must agree too, since a group's folder has the group's number in the same place."""
        if attempt.receipt.system != "Moodle":
            return None
        id = self._index.accounts.get(moodle_key(attempt.receipt.account), "")
        student = self._index.roster.get(id)
        return student.id if student and names_agree(student.name, attempt.name) else None

    def _could_be_new(self, attempt: DownloadedAttempt) -> bool:
        is_id = len(attempt.ids) == 1 and is_usable_id(attempt.ids[0]) and attempt.ids[0] != self._assignment
        return is_id and attempt.has_notebook

    def _key(self, attempt: DownloadedAttempt) -> str:
        if attempt.receipt.system == "Moodle":
            return attempt.moodle_key
        if attempt.is_anonymous:  # Canvas draws these ids afresh for each assignment
            return f"{self._assignment}/Canvas {attempt.receipt.account}"
        if attempt.receipt.system:
            return f"{attempt.receipt.system} {attempt.receipt.account}"
        # The next file called Untitled.ipynb will be somebody else's.
        facts = [(entry.size, entry.saved) for entry in attempt.files.values()]
        return f"{self._assignment}/{attempt.receipt.account} {facts}"
