"""Moodle's grading worksheet, which says what its zip does not: whose work is whose, and how it stands."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.gradebook.lms_extensions import LmsExtensions
from autograder.integrations.lms.classlist import ClassList, Row
from autograder.integrations.lms.directory import Directory, moodle_key, name_key, names_agree
from autograder.integrations.lms.downloads import Attempt
from autograder.integrations.lms.senders import GROUP_WORK
from autograder.integrations.lms.times import read_time

# Moodle's words in English, German, French and Spanish.
DRAFT = re.compile(r"draft|reopened|entwurf|erneut geöffnet|brouillon|ré?ouvert|borrador|reabierto", re.I)
NO = ("no", "nein", "non")
# Of the remarks in a status, only an extension holds a date.
EXTENSION = re.compile(r"[^:]*: ?(.*\b\d{4}\b.*\d\d.*)")


@dataclass(frozen=True)
class Participant:
    row: Row
    time: str  # when their work last changed, as Moodle wrote it
    group: str  # only where students submit in groups
    status: str
    due: str  # only where the assignment has overrides
    is_locked: bool

    @property
    def is_draft(self) -> bool:
        return bool(DRAFT.match(self.status))

    @property
    def extensions(self) -> list[str]:
        remarks = map(EXTENSION.fullmatch, self.status.split(" - "))
        return [found[1].strip(" -") for found in remarks if found]


class Worksheet:
    def __init__(self, listed: ClassList, directory: Directory) -> None:
        self.path, self._directory = listed.table.path, directory
        self.participants = [
            Participant(
                row,
                time=listed.cell(row.cells, "sent").strip("-"),
                group=listed.cell(row.cells, "group"),
                status=listed.cell(row.cells, "status"),
                due=listed.cell(row.cells, "due").strip("-"),
                is_locked=listed.cell(row.cells, "changeable").casefold() in NO,
            )
            for row in listed.rows
        ]
        self._by_number = {each.row.participant: each for each in self.participants}
        self.groups = {name_key(each.group): each for each in self.participants if each.group}

    def describe(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Give each attempt its time and status, and remember whose it is. Returns those that have no row."""
        students, accounts, without_row = self.students(), {}, []
        for attempt, sender in zip(attempts, self._senders(attempts), strict=True):
            if not sender:
                without_row.append(attempt)
                continue
            attempt.time, attempt.is_draft = sender.time, sender.is_draft
            if name_key(attempt.name) in self.groups:
                rows = [each.row for each in self.participants if each.group == sender.group]
                members = [students.get(row.participant, row.label) for row in rows]
                attempt.doubt = f"It is from the group of {', '.join(members)}, but {GROUP_WORK}"
                # Under the group's number, Moodle could hand the feedback to another student.
                attempt.receipt = replace(attempt.receipt, prefix="")
            elif student := students.get(sender.row.participant):
                accounts[attempt.moodle_key] = accounts[moodle_key(sender.row.participant)] = student
            elif id := next(iter(sender.row.ids.values()), ""):
                attempt.doubt = f"Nobody on the roster is {id}. Give `uat roster` the worksheet."
        self._directory.remember(accounts)
        return without_row

    def _senders(self, attempts: Sequence[Attempt]) -> list[Participant | None]:
        """For each attempt, the row of whoever sent it, or of a member of the group that did."""
        by_number = [
            self._by_number.get(each.receipt.account) if each.receipt.system == "Moodle" else None
            for each in attempts
        ]
        # A group's folder has the group's number, which may be some participant's too, so the names must
        # agree. Where most do, these are no groups, and a student has been renamed between the downloads.
        agreeing = [
            found is not None
            and (attempt.is_anonymous or not found.row.name or names_agree(found.row.name, attempt.name))
            for attempt, found in zip(attempts, by_number, strict=True)
        ]
        most_agree = 2 * sum(agreeing) >= len(attempts)
        return [
            self.groups.get(name_key(attempt.name)) or (found if agrees or most_agree else None)
            for attempt, found, agrees in zip(attempts, by_number, agreeing, strict=True)
        ]

    def students(self) -> dict[str, str]:
        """By participant number. A name decides only if nobody else could be meant by it."""
        directory, rows = self._directory, [each.row for each in self.participants]
        known = {
            row.participant: directory.find(row.ids)
            or directory.accounts.get(moodle_key(row.participant, row.name))
            or directory.accounts.get(moodle_key(row.participant))
            or directory.by_mailbox(row.ids.get("email", ""))
            for row in rows
        }
        taken, names = set(known.values()), Counter(name_key(row.name) for row in rows)
        for row in rows:
            named = directory.named(row.name)
            if not known[row.participant] and len(named) == names[name_key(row.name)] == 1:
                known[row.participant] = next(iter(named - taken), None)
        return {number: student for number, student in known.items() if student}

    def honour_extensions(self, course: Course, name: str) -> list[str]:
        """Store those that it states. Returns notes on what has changed, and on what a person must decide."""
        students, store = self.students(), LmsExtensions(course, name)
        usual = min(filter(None, (_moment(course, each.due) for each in self.participants)), default=None)
        stated, notes = {}, []
        for each in self.participants:
            if not (student := students.get(each.row.participant)):
                continue
            if (overridden := _moment(course, each.due)) and overridden != usual:
                stated[student] = overridden
            for text in each.extensions:
                if until := _moment(course, text):
                    stated[student] = until
                else:
                    notes.append(
                        f"Moodle gives {student} an extension until '{text}', which cannot be read. Give it "
                        f'with:\n  uat extend {shlex.join([name, student])} --until "DATE TIME"'
                    )
        for student in store.add(stated):
            notes.append(f"Moodle gives {student} an extension until {stated[student]:%Y-%m-%d %H:%M %Z}.")
        in_force = store.in_force()
        for student in students.values():
            if (until := in_force.get(plain_id(student))) and until != stated.get(student):
                notes.append(
                    f"Another worksheet gave {student} until {until:%Y-%m-%d %H:%M}, and this one does not. "
                    "That extension stands unless you change it with `uat extend`."
                )
        return notes


def _moment(course: Course, text: str) -> datetime | None:
    with suppress(ValueError):
        return read_time(course, "Moodle", text) if text else None
    return None
