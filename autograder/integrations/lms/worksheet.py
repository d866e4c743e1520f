"""Moodle's grading worksheet, which has what its zip lacks: ids, times, drafts and extensions."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.gradebook.groups import MOST_MEMBERS
from autograder.gradebook.lms_extensions import LmsExtensions
from autograder.integrations.lms.classlist import ClassList, StudentRow
from autograder.integrations.lms.downloads import DownloadedAttempt
from autograder.integrations.lms.student_index import StudentIndex, moodle_key, name_key, names_agree
from autograder.integrations.lms.times import read_time

# Moodle's words in English, German, French and Spanish.
DRAFT = re.compile(r"draft|reopened|entwurf|erneut geöffnet|brouillon|ré?ouvert|borrador|reabierto", re.I)
NO = ("no", "nein", "non")
# Of the remarks in a status, only an extension holds a date.
EXTENSION = re.compile(r"[^:]*: ?(.*\b\d{4}\b.*\d\d.*)")


class Participant:
    """A student's row of the worksheet."""

    def __init__(self, class_list: ClassList, row: StudentRow) -> None:
        cell = partial(class_list.cell, row.cells)
        self.row, self.status = row, cell("status")
        self.time = cell("sent").strip("-")  # when their work last changed, as Moodle wrote it
        self.group = cell("group")  # only where students submit in groups
        self.is_in_group = bool(
            class_list.group_of(row)
        )  # and not in the default one, with all who have none
        self.due = cell("due").strip("-")  # only where the assignment has overrides
        self.is_draft = bool(DRAFT.match(self.status))
        self.is_locked = cell("changeable").casefold() in NO

    @property
    def feedback_prefix(self) -> str:
        """Moodle finds whom a file is for by the number after the first underscore."""
        name = re.sub(r"[_/\\]", " ", self.row.name).lstrip(". ")
        return f"{name}_{self.row.participant}_assignsubmission_file/"

    @property
    def extensions(self) -> list[str]:
        remarks = map(EXTENSION.fullmatch, self.status.split(" - "))
        return [found[1].strip(" -") for found in remarks if found]


class Worksheet:
    def __init__(self, class_list: ClassList, index: StudentIndex) -> None:
        self.path, self._index = class_list.table.path, index
        self.participants = [Participant(class_list, row) for row in class_list.rows]
        self._by_number = {each.row.participant: each for each in self.participants}
        self.groups: dict[str, list[Participant]] = defaultdict(list)
        for each in self.participants:
            if each.group:
                self.groups[name_key(each.group)].append(each)

    def describe(self, attempts: Sequence[DownloadedAttempt], count_drafts: bool) -> list[str]:
        """Give each attempt its time, status and students. Returns the labels of those that have no row."""
        students, accounts, without_row = self.students(), {}, []
        for attempt, sender in zip(attempts, self._participants_of(attempts), strict=True):
            if not sender:
                without_row.append(attempt.label)
                continue
            attempt.time = sender.time
            attempt.is_draft = sender.is_draft and not count_drafts
            if name_key(attempt.name) in self.groups:
                self._describe_group(attempt, students)
            elif student := students.get(sender.row.participant):
                accounts[attempt.moodle_key] = accounts[moodle_key(sender.row.participant)] = student
            elif id := sender.row.main_id[1]:
                attempt.doubt = f"Nobody on the roster is {id}. Give `uat roster` the worksheet."
        self._index.remember(accounts)
        return without_row

    def _describe_group(self, attempt: DownloadedAttempt, students: dict[str, str]) -> None:
        # Under the group's number, Moodle could hand the feedback to another student.
        attempt.receipt = replace(attempt.receipt, prefix="")
        group = self.groups[name_key(attempt.name)]
        if strangers := [each.row.label for each in group if each.row.participant not in students]:
            attempt.doubt = (
                f"Its group has {strangers[0]}, who is not on the roster. Give `uat roster` the worksheet."
            )
        elif len(group) > MOST_MEMBERS or not group[0].is_in_group or len({each.group for each in group}) > 1:
            attempt.doubt = (
                f"It is from {attempt.name}, whose {len(group)} students may not all have worked on it. "
                "Form the right group with `uat group`, and then name any one of its members:"
            )
        else:
            members = ((students[each.row.participant], each.feedback_prefix) for each in group)
            attempt.receipt = replace(attempt.receipt, members=tuple(sorted(members)))

    def _participants_of(self, attempts: Sequence[DownloadedAttempt]) -> list[Participant | None]:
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
            next(iter(self.groups.get(name_key(attempt.name), [])), None)
            or (found if agrees or most_agree else None)
            for attempt, found, agrees in zip(attempts, by_number, agreeing, strict=True)
        ]

    def students(self) -> dict[str, str]:
        """Students' ids by participant number. A name decides only if it can mean nobody else."""
        index, rows = self._index, [each.row for each in self.participants]
        known = {
            row.participant: index.find(row.ids)
            or index.accounts.get(moodle_key(row.participant, row.name))
            or index.accounts.get(moodle_key(row.participant))
            or index.by_mailbox(row.ids.get("email", ""))
            for row in rows
        }
        taken, names = set(known.values()), Counter(name_key(row.name) for row in rows)
        for row in rows:
            named = index.named(row.name)
            if not known[row.participant] and len(named) == names[name_key(row.name)] == 1:
                known[row.participant] = next(iter(named - taken), None)
        return {number: student for number, student in known.items() if student}

    def honour_extensions(self, course: Course, name: str) -> list[str]:
        """Store the worksheet's extensions. Returns notes on what has changed or needs a person."""
        students, store = self.students(), LmsExtensions(course, name)
        due = {each.row.number: _moment(course, each.due) for each in self.participants}
        usual = min((moment for moment in due.values() if moment), default=None)
        stated, notes = {}, []
        for each in self.participants:
            if not (student := students.get(each.row.participant)):
                continue
            if (overridden := due[each.row.number]) and overridden != usual:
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
