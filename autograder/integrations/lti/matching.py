"""Finding each of the LMS's users on the roster. They may also be new, or staff may have to say.

Users may be able to edit their own names and ID numbers in the LMS, so any disagreement goes to staff.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from autograder.bank.reading import plain_id
from autograder.errors import UatError, some
from autograder.files.writing import is_usable_id
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.integrations.lms.roster import respelled
from autograder.integrations.lms.student_index import StudentIndex, name_key, names_agree
from autograder.integrations.lti.accounts import Account, Accounts
from autograder.integrations.lti.messages import Member


class Matching:
    """Use it inside one transaction."""

    def __init__(self, gradebook: Gradebook) -> None:
        self.gradebook, self.accounts = gradebook, Accounts(gradebook)
        self.index, self.everyone = StudentIndex(gradebook), self.accounts.all()
        self._matched = {each.student: each for each in self.everyone if each.student}

    def match_all(self) -> None:
        """Everyone without a student is looked at together, so that two cannot take turns to claim one."""
        waiting = [each for each in self.everyone if each.needs_match]
        owners = {each.id: self._owners(each.member) for each in waiting}
        claims = Counter(student for students in owners.values() for student in students)
        shared = Counter(id for each in waiting for id in set(map(plain_id, each.member.ids.values())))
        for account in waiting:
            students = sorted(owners[account.id])
            account.doubt = _doubt_about(account, shared) or self._doubt_about_ids(account, students, claims)
            if students and not account.doubt:
                self.match(account, students[0])
        unmatched = _Unmatched(self)
        for account in waiting:
            if not account.student:
                account.doubt = account.doubt or unmatched.doubt_about(account.member)
                if account.doubt:
                    self.accounts.save(account)
                else:
                    self.add(account)

    def match(self, account: Account, student: str) -> None:
        """The student gains the ids that they lack. They never gain another student's, or lose their own."""
        known, member = self.index.roster.get(student, EnrolledStudent(student)), account.member
        free = {kind: id for kind, id in member.ids.items() if not self.index.with_id(id, kind)}
        email = free.pop("email", "")
        enrolled = replace(known, email=known.email or email, other_ids=free | known.other_ids)
        self.gradebook.save_students([enrolled])
        self.index.add(enrolled)
        self.index.roster[student], self._matched[student] = enrolled, account
        account.student, account.doubt, account.is_left_out = student, "", False
        self.accounts.save(account)
        self.update(account)

    def add(self, account: Account) -> None:
        """Enrol a new student under the first of their ids that is nobody else's."""
        ids = account.member.ids
        mailbox = [ids["email"].partition("@")[0]] if "email" in ids else []
        choices = [*(id for kind, id in ids.items() if kind != "email"), *mailbox, *ids.values()]
        if not (free := [id for id in choices if id and not self.index.with_id(id)]):
            raise UatError(
                f"{account.member.label} has no id of their own. Add them with `uat roster FILE`, and then "
                "match them to that student."
            )
        self.match(account, free[0] if is_usable_id(free[0]) else respelled(free[0][:90], set(), self.index))

    def update(self, account: Account) -> None:
        """A student's name and section follow the LMS."""
        member, known = account.member, self.index.roster.get(account.student)
        if known is None:  # staff have removed them from the gradebook
            return
        student = replace(known, section=member.section or known.section)
        if member.name and name_key(member.name) != name_key(known.name):
            student = replace(student, first_name=member.first_name, last_name=member.last_name)
        if student != known:
            self.gradebook.save_students([student])
            self.index.roster[student.id] = student

    def without_account(self) -> list[EnrolledStudent]:
        return [student for id, student in self.index.roster.items() if id not in self._matched]

    def _owners(self, member: Member) -> set[str]:
        owners = {student for kind, id in member.ids.items() for student in self.index.with_id(id, kind)}
        by_mailbox = self.index.by_mailbox(member.ids.get("email", ""))
        return owners or ({by_mailbox} if by_mailbox else set())

    def _doubt_about_ids(self, account: Account, students: list[str], claims: Counter[str]) -> str:
        if not students:
            return ""
        if len(students) > 1:
            return f"Their ids belong to more than one student: {some(students)}."
        member, id = account.member, students[0]
        known = self.index.roster.get(id, EnrolledStudent(id))
        if other := self._matched.get(id):
            return f"Their id is that of {id}, who is already matched to {other.member.label}."
        if claims[id] > 1:
            return f"Another user of the LMS also has an id of {id}."
        agreeing = {kind for kind, value in member.ids.items() if plain_id(value) in known.plain_ids}
        if len({plain_id(member.ids[kind]) for kind in agreeing}) > 1:
            return ""
        if member.name and known.name and not names_agree(member.name, known.name):
            return f"Their id is that of {id}, but the roster calls that student {known.name}."
        if agreeing == {"number"} and known.email and "email" in member.ids:
            return f"Their number is that of {id}, but the roster gives that student the email {known.email}."
        return ""


class _Unmatched:
    """The students who are left over. A user whose ids are all new may still be one of them."""

    def __init__(self, matching: Matching) -> None:
        dropped, students = matching.gradebook.dropped(), matching.without_account()
        self._nameless = [each.id for each in students if not each.name and plain_id(each.id) not in dropped]
        self._any = [each.id for each in students if plain_id(each.id) not in dropped]
        self._by_word: dict[str, list[EnrolledStudent]] = defaultdict(list)
        gone = {each.student for each in matching.everyone if each.has_left}  # perhaps for a new account
        for student in [*students, *(each for each in matching.index.roster.values() if each.id in gone)]:
            for word in name_key(student.name).split():
                self._by_word[word].append(student)

    def doubt_about(self, member: Member) -> str:
        alike = (each for word in name_key(member.name).split() for each in self._by_word[word])
        if namesakes := sorted({each.id for each in alike if names_agree(each.name, member.name)}):
            return f"None of their ids is on the roster, but they have the name of {some(namesakes, 3)}."
        if unknown := self._nameless if member.name else self._any:
            return (
                f"None of their ids is on the roster, and no name rules out {some(unknown, 3)}. "
                "If many are listed here, run `uat roster` on a file with ids and emails, and sync again."
            )
        return ""


def _doubt_about(account: Account, shared: Counter[str]) -> str:
    member = account.member
    if account.was_unmatched:
        return "Staff undid their match."
    if member.role == "both":
        return (
            "The LMS makes them both a student and staff. To let them mark, remove the student's role there."
        )
    if account.staff_name:
        return "They were on the staff, and the LMS now calls them a student."
    if not member.ids:
        return "The LMS gives no login, number or email for them. Its administrator can let it share those."
    if repeated := [id for id in member.ids.values() if shared[plain_id(id)] > 1]:
        return f"Another user of the LMS also has the id {repeated[0]}."
    return ""
