"""Reading the dates and times that people type, and those that submissions carry."""

import re
from datetime import date, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograder.course.folder import Course, spelled
from autograder.errors import UatError

EXAMPLE_ZONE = 'timezone = "America/New_York"'


class AmbiguousDate(ValueError):
    """The text could mean more than one day."""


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


def shown_time(course: Course, moment: datetime) -> str:
    """The time in the course's zone, as messages give it."""
    return f"{moment.astimezone(time_zone(course) or moment.tzinfo):%Y-%m-%d %H:%M %Z}"
