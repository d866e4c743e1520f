"""The LMS's users, and who each of them is here."""

import re
from itertools import count

import msgspec
from msgspec import Struct

from autograder.gradebook.database import Gradebook
from autograder.gradebook.links import Links, Person
from autograder.integrations.lti.messages import Member, Role

SAVE = """
INSERT INTO uat_lti_account VALUES (?1, ?2, ?3, ?4)
ON CONFLICT (id) DO UPDATE SET student = ?2, staff_name = ?3, value = ?4"""


class Account(Struct):
    member: Member  # with the role that is in force
    listed_role: Role | None = None  # the role in the LMS's list of members
    student: str = ""  # their id on the roster. Only staff can change it.
    staff_name: str = ""  # set once they have been on the staff
    doubt: str = ""  # why staff must say which student this is
    was_unmatched: bool = False
    is_left_out: bool = False  # staff have said that this is no student
    has_left: bool = False

    @property
    def id(self) -> str:
        return self.member.id

    @property
    def is_learner(self) -> bool:
        return self.member.role in ("student", "both") and not self.has_left

    @property
    def needs_match(self) -> bool:
        return self.is_learner and not self.student and not self.is_left_out

    @property
    def person(self) -> Person | None:
        """As whom they sign in."""
        if self.member.role == "staff" and not self.has_left:
            return Person(self.staff_name, is_staff=True)
        return Person(self.student) if self.is_learner and self.student else None

    @property
    def source(self) -> str:
        """What their sign-ins are known by, so that they can be ended."""
        return f"lms {self.id}"


class Accounts:
    def __init__(self, gradebook: Gradebook) -> None:
        self.gradebook, self.sql = gradebook, gradebook.sql

    def all(self) -> list[Account]:
        return self._where("TRUE")

    def get(self, id: str) -> Account | None:
        return next(iter(self._where("id = ?", id)), None)

    def of_student(self, student: str) -> Account | None:
        return next(iter(self._where("student = ?", student)), None)

    def launched(self, member: Member) -> Account:
        """A launch has the last word on a role: Moodle lists its non-editing teachers as students."""
        account = self._updated(member)
        account.member.role = member.role
        return self.save(account)

    def listed(self, member: Member) -> Account:
        """So the list changes a role only when the list itself has changed."""
        account = self._updated(member)
        if account.listed_role not in (None, member.role):
            account.member.role = member.role
        account.listed_role = member.role
        return self.save(account)

    def save(self, account: Account) -> Account:
        """Anyone who is no longer the person as whom they signed in is signed out."""
        if account.member.role == "staff" and not account.staff_name:
            account.staff_name = self._unused_name(account.member)
        if (before := self.get(account.id)) != account:
            if before and before.person != account.person:
                self._sign_out(before)
            data = msgspec.json.encode(account)
            self.sql(SAVE, account.id, account.student or None, account.staff_name or None, data)
        return account

    def delete_all(self) -> None:
        for account in self.all():
            self._sign_out(account)
        self.sql("DELETE FROM uat_lti_account")

    def _sign_out(self, account: Account) -> None:
        if account.person:
            Links(self.gradebook).revoke_source(account.person, account.source)

    def _updated(self, member: Member) -> Account:
        """Launches and lists tell different things, so what is not said again is kept."""
        account = self.get(member.id) or Account(member)
        known, account.has_left = account.member, False
        named, ids = member if member.name else known, known.ids | member.ids
        ids = {kind: ids[kind] for kind in ("login", "number", "email") if kind in ids}
        section = member.section or known.section
        account.member = Member(member.id, known.role, named.first_name, named.last_name, ids, section)
        return account

    def _unused_name(self, member: Member) -> str:
        words = re.findall(r"\w[\w'-]*", member.name or next(iter(member.ids.values()), ""))
        name = " ".join(words)[:80].strip() or "Staff"
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(each for each in names if not self._where("staff_name = ? COLLATE NOCASE", each))

    def _where(self, condition: str, *values: str) -> list[Account]:
        rows = self.sql(f"SELECT value FROM uat_lti_account WHERE {condition} ORDER BY id", *values)
        return [msgspec.json.decode(value, type=Account) for (value,) in rows]
