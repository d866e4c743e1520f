"""Reading the dates and times that people type, and those that submissions carry."""

import re
from datetime import date, datetime, time
from difflib import get_close_matches
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograder.course.folder import Course
from autograder.course.settings_advice import EXAMPLES, quotes_advice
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
        with course.settings_file.using("course", "timezone"):
            return ZoneInfo(_zone_meant(name))


def _zone_meant(typed: str) -> str:
    zones = {zone.casefold(): zone for zone in sorted(available_timezones())}
    if typed.casefold() in zones:
        return zones[typed.casefold()]
    # A name that is merely spelled alike, such as EST for CST, would be a zone with other hours.
    cities = {key.rpartition("/")[2]: zone for key, zone in zones.items() if "/" in key and "etc/" not in key}
    close = get_close_matches(typed.casefold().rpartition("/")[2], cities, n=1, cutoff=0.8)
    advice = f"Did you mean '{cities[close[0]]}'?" if close else f"Name a region and a city: {EXAMPLE_ZONE}."
    raise UatError(f"course.toml names an unknown timezone '{typed}'. {advice}")


def require_readable_dates(course: Course) -> None:
    """Refuse a wrong date or time zone anywhere in course.toml, before students have the work."""
    time_zone(course)
    for named in course.settings.schedules.values():
        for name, schedule in named.items():
            if schedule.due is not None:
                date_setting(course, name, schedule.due, "due")
            for section, given in schedule.due_by_section.items():
                date_setting(course, name, given, "due_by_section", section)
            for student, given in schedule.extensions.items():
                date_setting(course, name, given, "extensions", student)


def date_setting(course: Course, name: str, given: object, key: str, whose: str = "") -> datetime:
    """A date in the table of an assignment or exam. `whose` is the section or student that it is for."""
    where = {
        "due": f"The due date of {name}",
        "due_by_section": f"The due date of {name} for section {whose}",
        "extensions": f"The extension of {name} for {whose}",
    }[key]
    with course.setting(name, key, whose):
        if isinstance(given, dict) and given and whose:
            raise UatError(f"{where} is not a date. {quotes_advice((key, whose), given, is_heading=False)}")
        if isinstance(given, dict):
            raise UatError(f"{where} is not a date. {EXAMPLES['due_by_section']}")
        if key == "extensions" and isinstance(given, int | float):
            raise UatError(
                f"{where} is not a date. For days, run `uat extend {name} {whose} --days {given}`."
            )
        return read_deadline(course, given, where)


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
