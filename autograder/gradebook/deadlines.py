"""Each student's own deadline for an assignment. It is worked out afresh each time, so any change counts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from autograder.bank.reading import plain_id
from autograder.course.settings import Schedule, doubts
from autograder.errors import counted, nearest
from autograder.gradebook.assignment_records import AssignmentRecords
from autograder.gradebook.dates import date_setting, shown_time
from autograder.gradebook.groups import Groups
from autograder.gradebook.lms_extensions import LmsExtensions
from autograder.gradebook.policy import Policy

Setting = TypeVar("Setting")


@dataclass(frozen=True)
class Deadline:
    due: datetime | None
    reasons: tuple[str, ...] = ()  # a sentence for each step from the class's due date to this one


class Deadlines:
    def __init__(self, records: AssignmentRecords) -> None:
        self.records, self.course, name = records, records.course, records.name
        if settings := self.course.schedule(name):
            self.policy = Policy.of(
                self.course.settings.late, settings.late, name in self.course.settings.exams
            )
        else:
            settings, self.policy = Schedule(), Policy(is_nbgraders=True)
        if self.policy.count == "best" and name not in self.course.names:
            raise self.course.settings_file.refusal(
                f'nbgrader grades one attempt of each student, so count = "best" cannot hold for {name}. '
                f'Put late.count = "latest" under [nbgrader.{name}] in course.toml.',
                *self.course.settings.place(name),
                "late",
                "count",
            )
        if settings.due is None:
            self.due = records.due_in_nbgrader()
        else:
            self.due = date_setting(self.course, name, settings.due, "due")
        roster, submitters = records.gradebook.students().values(), self.course.submitters(name)
        # From here on, a student is known by their plain id.
        self._ids = {id: plain_id(student.id) for student in roster for id in student.plain_ids}
        self._ids |= {id: id for id in map(plain_id, (*(student.id for student in roster), *submitters))}
        self._sections = {plain_id(student.id): student.section for student in roster if student.section}
        self._section_dues = {
            section: date_setting(self.course, name, given, "due_by_section", section)
            for section, given in settings.due_by_section.items()
        }
        if roster:
            self._require_known_sections()
        self.groups = Groups(records.gradebook, name, [*(student.id for student in roster), *submitters])
        self.warnings = doubts(self.course.settings, self.course.settings_file, name)
        self._students = self._by_student(self.course.settings.students, "extra days")
        until: dict[str, datetime | timedelta] = {
            id: date_setting(self.course, name, given, "extensions", id)
            for id, given in settings.extensions.items()
        }
        self._extensions = self._by_student(until, "an extension")
        self._extensions |= {plain_id(id): extension for id, extension in records.extensions().items()}
        self._from_lms = LmsExtensions(self.course, name).in_force()

    @property
    def has_due_date(self) -> bool:
        return bool(self.due or self._section_dues)

    @property
    def earliest(self) -> datetime | None:
        return min(filter(None, [self.due, *self._section_dues.values()]), default=None)

    def of(self, student: str) -> Deadline:
        """The members of a group all have the latest of their deadlines."""
        never = datetime.max.replace(tzinfo=UTC)
        deadlines = {id: self._own(id) for id in (student, *self.groups.partners(student))}
        latest = max(deadlines, key=lambda id: deadlines[id].due or never)
        if latest == student:
            return deadlines[student]
        reason = f"The group has the deadline of {latest}, which is later."
        return Deadline(deadlines[latest].due, (*deadlines[student].reasons, reason))

    def is_on_time(self, student: str, sent: datetime) -> bool:
        due = self.of(student).due
        return not due or not self.policy.days_late(sent, due)

    def extend(self, student: str, extension: datetime | timedelta) -> None:
        """Give a student this extension, in place of any that they have had so far."""
        self.records.extend(student, extension)
        LmsExtensions(self.course, self.records.name).overrule(student)
        self._extensions[plain_id(student)] = extension
        self._from_lms.pop(plain_id(student), None)

    def _own(self, student: str) -> Deadline:
        id, name = plain_id(student), self.records.name
        sections = _sections_in(self._sections.get(id, ""))
        dues = {key: due for key, due in self._section_dues.items() if _folded(key) in sections}
        if dues:
            section = max(dues, key=dues.__getitem__)
            due, reasons = (
                dues[section],
                [f"{name} is due at {self._shown(dues[section])} in section {section}."],
            )
        elif self.due:
            due, reasons = self.due, [f"{name} is due at {self._shown(self.due)}."]
        else:
            return Deadline(None)
        extension = self._extensions.get(id)
        added = {
            "They have {} extra on every assignment.": timedelta(
                self._students[id].extra_days if id in self._students else 0
            ),
            "They have an extension of {}.": extension if isinstance(extension, timedelta) else timedelta(),
            "nbgrader gives them an extension of {}.": self.records.extension_in_nbgrader(student),
        }
        for reason, time in added.items():
            if time:
                due += time  # by the clock, so a deadline stays at 23:59 when summer time starts
                reasons.append(reason.format(counted(time / timedelta(days=1), "day")))
        dates = {
            "They have an extension": extension,
            "The LMS gives them an extension": self._from_lms.get(id),
        }
        for reason, until in dates.items():
            # An extension never makes a student late, though their deadline may have moved past it.
            if isinstance(until, datetime) and until > due:
                due = until
                reasons.append(f"{reason} until {self._shown(until)}.")
        return Deadline(due, tuple(reasons))

    def _shown(self, moment: datetime) -> str:
        return shown_time(self.course, moment)

    def _by_student(self, settings: Mapping[str, Setting], what: str) -> dict[str, Setting]:
        """A table of course.toml by plain id. Staff may have typed an email or another of a student's ids."""
        self.warnings += [
            f"course.toml gives {what} to '{typed}', who is not a known student."
            for typed in settings
            if plain_id(typed) not in self._ids
        ]
        return {self._ids.get(plain_id(typed), plain_id(typed)): each for typed, each in settings.items()}

    def _require_known_sections(self) -> None:
        """A misspelt section would give its students the wrong deadline."""
        sections = sorted(set(self._sections.values()))
        known = {name for section in sections for name in _sections_in(section)}
        for key in self._section_dues:
            if _folded(key) not in known:
                advice = (
                    f"{nearest(key, sections)} If the section has closed, delete this line."
                    if sections
                    else "Give `uat roster` a file with a column headed Section."
                )
                raise self.course.settings_file.refusal(
                    f"course.toml gives {self.records.name} a due date for section '{key}', but nobody on "
                    f"the roster is in it. {advice}",
                    *(*self.course.settings.place(self.records.name), "due_by_section", key),
                )


def _sections_in(listed: str) -> Sequence[str]:
    """The names by which a roster's section may be meant. Canvas lists several as "A, B, and C"."""
    names = [_folded(name) for name in (listed, *re.split(r",? and |[,;]", listed))]
    return [name for name in names if name]


def _folded(section: str) -> str:
    """Spreadsheets drop the zeros of 001, and people leave out the word "section"."""
    return re.sub(r"^(section )?(0+(?=\d))?", "", " ".join(section.casefold().split()))
