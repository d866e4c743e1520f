"""The times that LMSs write. None of them names its zone."""

import re
from datetime import datetime

from babel.dates import get_month_names
from dateutil.parser import parserinfo

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.gradebook.dates import EXAMPLE_ZONE, parse_date, read_timestamp, time_zone

MONTH_NAMES = [get_month_names(locale=language) for language in ("de", "fr", "es")]


class _Words(parserinfo):
    JUMP = [*parserinfo.JUMP, "de"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, *(names[month] for names in MONTH_NAMES))
        for month, english in enumerate(parserinfo.MONTHS, 1)
    ]


def read_time(course: Course, system: str, text: str) -> datetime:
    """Raises ValueError unless the text means exactly one moment."""
    if not system and re.search(r"[A-Za-z]$|[+-]\d\d:?\d\d$", text):
        return read_timestamp(text)
    text = re.sub(r"^[^\W\d]+,? (?=\d+\.? [^\W\d])", "", text)  # the day of the week
    text = re.sub(r"(?i)(?<=\d{4})(,? \d\d?)[_ ]?(\d\d)( [ap]m)?$", r"\1:\2\3", text)  # 1205 PM
    is_blackboard = system == "Blackboard"
    moment = datetime.strptime(text, "%Y-%m-%d-%H-%M-%S") if is_blackboard else parse_date(text, _Words())
    if not isinstance(moment, datetime):
        raise ValueError(f"{text} has no time of day")
    if not (zone := time_zone(course)):
        raise UatError(
            f"The download's times, such as '{text}', name no time zone. Put the one that the LMS shows you, "
            f"like {EXAMPLE_ZONE}, under [course] in course.toml."
        )
    return moment.replace(tzinfo=moment.tzinfo or zone)
