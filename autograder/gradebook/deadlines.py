"""Due dates, extensions and late penalties. They are worked out afresh each time, so later marks count."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograder.bank.reading import plain_id
from autograder.course.folder import Course, spelled
from autograder.errors import UatError
from autograder.gradebook.lms_extensions import LmsExtensions
from autograder.gradebook.receipts import read_receipt
from autograder.gradebook.records import Records

EXAMPLE_ZONE = 'timezone = "America/New_York"'


class AmbiguousDate(ValueError):
    """The text could mean more than one day."""


@dataclass(frozen=True)
class Lateness:
    sent: datetime | None = None
    due: datetime | None = None
    share: float = 0  # of the score that is lost
    sentence: str = ""  # for the student
    flag: str = ""  # for staff


def time_zone(course: Course) -> ZoneInfo | None:
    if not (name := course.settings.course.timezone.replace(" ", "_")):
        return None
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return ZoneInfo(spelled(name, sorted(available_timezones()), "course.toml names an unknown timezone"))


def read_deadline(course: Course, given: object, where: str) -> datetime:
    """A date alone means the end of that day. `where` names the setting or option in an error."""
    advice, zone = 'Write it like "2027-02-01 23:59".', None
    if isinstance(given, str):
        text = given
        try:
            if named := re.search(r" ([A-Z]\w+/[\w/]+)$", text):
                text, zone = text[: named.start()], ZoneInfo(named[1])
            given = parse_date(text)
        except AmbiguousDate:
            raise UatError(f"{where} is '{text}', which could mean more than one day. {advice}") from None
        except (ValueError, KeyError):
            raise UatError(f"{where} is '{text}', which is not a date in a known zone. {advice}") from None
    if not isinstance(given, date):
        raise UatError(f"{where} is not a date. {advice}")
    moment = given if isinstance(given, datetime) else datetime.combine(given, time(23, 59))
    if not (tzinfo := zone or moment.tzinfo or time_zone(course)):
        raise UatError(f"{where} has no time zone. Add one like {EXAMPLE_ZONE} under [course].")
    return moment.replace(tzinfo=tzinfo)


def parse_date(text: str, words: parser.parserinfo | None = None) -> date:
    """A datetime if the text has a time of day, and otherwise a date. A ValueError if it is unclear."""
    # Two readings that differ in their defaults and in the order of day and month show what is left open.
    dayfirst = not re.match(r"\s*\d{4}", text)
    try:
        one = parser.parse(text, words, default=datetime(2000, 1, 1, 0), tzinfos=_offset)
        other = parser.parse(text, words, default=datetime(2004, 3, 3, 1), tzinfos=_offset, dayfirst=dayfirst)
    except OverflowError:
        raise ValueError(text) from None
    if one.date() != other.date():
        raise AmbiguousDate(text)
    return one if one == other else one.date()


def _offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is None and name:  # an abbreviation such as CST names several zones
        raise ValueError(name)
    return seconds


def sent_at(folder: Path) -> datetime | None:
    """The time in the folder's timestamp.txt, if it has one. Raises ValueError if that is unreadable."""
    path = folder / "timestamp.txt"
    if path.is_symlink() or not path.is_file():
        return None
    with path.open(encoding="utf-8-sig") as file:
        return read_timestamp(file.read(100).strip())


def read_timestamp(text: str) -> datetime:
    named = re.search(r" ([A-Za-z][\w/]+)$", text)
    clock, zone = (text[: named.start()], named[1]) if named else (text, "UTC")
    moment = datetime.fromisoformat(clock.replace(" +", "+").replace(" -", "-"))
    if not (known := tz.gettz(zone)) or not 1970 < moment.year < 9000:
        raise ValueError(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=known)


class Deadlines:
    def __init__(self, records: Records) -> None:
        self.records, course, name = records, records.course, records.name
        settings = course.coursework(name)
        self.policy = settings.late or course.settings.late
        if settings.due is None:
            self.due = records.due_in_nbgrader()
        else:
            self.due = read_deadline(course, settings.due, f"The due date of {name}")
        roster = records.gradebook.students().values()
        ids = {id: student.id for student in roster for id in student.plain_ids}
        ids |= {plain_id(id): id for id in (*(student.id for student in roster), *course.submitters(name))}
        self.strangers = [typed for typed in settings.extensions if plain_id(typed) not in ids]
        self.extensions: dict[str, datetime] = {}  # by each student's plain id
        for typed, given in settings.extensions.items():
            student = ids.get(plain_id(typed), typed)
            self.extensions[plain_id(student)] = read_deadline(course, given, f"The extension for {typed}")
        self.extensions |= {plain_id(student): until for student, until in records.extensions().items()}
        for id, until in LmsExtensions(course, name).in_force().items():
            self.extensions[id] = max(until, self.extensions.get(id, until))

    def extend(self, student: str, until: datetime) -> None:
        """Give a student this deadline, in place of any that an LMS's file has given them so far."""
        self.records.extend(student, until)
        LmsExtensions(self.records.course, self.records.name).overrule(student)
        self.extensions[plain_id(student)] = until

    def is_on_time(self, student: str, sent: datetime) -> bool:
        due = self._due_for(student)
        return not due or not self._days_late(sent, due)

    def lateness(self, student: str) -> Lateness:
        folder = self.records.course.folder("submitted", student, self.records.name)
        due = self._due_for(student)
        try:
            sent = sent_at(folder) if folder.is_dir() else self.records.sent(student)
        except ValueError:
            return Lateness(None, due, flag="timestamp.txt is unreadable, so no late penalty was applied.")
        if not sent and read_receipt(folder).late:
            # The LMS's deadline need not be ours, so not even one day's penalty is certain.
            flag = (
                "The LMS marks it late but gives no time, so no penalty was applied. Give the time with "
                f'`uat collect {self.records.name} --student {student} --sent "DATE TIME"`.'
            )
            return Lateness(None, due, flag=flag)
        if not sent or not due or not (days := self._days_late(sent, due)):
            return Lateness(sent, due)
        share = min(1.0, days * self.policy.percent_per_day / 100)
        hours = (sent.astimezone(UTC) - due.astimezone(UTC)) / timedelta(hours=1)
        how_late = f"{hours * 60:.0f} minutes" if hours < 2 else f"{hours:.1f} hours"
        sentence = f"Handed in {how_late} late" + (f", for a penalty of {share:.0%}." if share else ".")
        return Lateness(sent, due, share, sentence, sentence)

    def _due_for(self, student: str) -> datetime | None:
        due = self.due and self.due.astimezone(UTC) + self.records.extension_in_nbgrader(student)
        # An extension never makes a student late: the class's deadline may have moved past it, or gone.
        return due and max(due, self.extensions.get(plain_id(student), due))

    def _days_late(self, sent: datetime, due: datetime) -> int:
        """A part of a day counts as a day."""
        slack = timedelta(minutes=self.policy.grace_minutes)
        if due.second == 0:  # "Due at 23:59" includes the whole of that minute.
            slack += timedelta(minutes=1, microseconds=-1)
        return max(0, math.ceil((sent.astimezone(UTC) - due.astimezone(UTC) - slack) / timedelta(days=1)))
