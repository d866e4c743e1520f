"""The times that LMSs write. None of them names its zone."""

import re
from datetime import datetime

from dateutil import parser

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.gradebook.deadlines import read_timestamp, time_zone


class _Months(parser.parserinfo):
    """English, German, French and Spanish."""

    JUMP = [*parser.parserinfo.JUMP, "de"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())
        for english, others in zip(
            parser.parserinfo.MONTHS,
            [
                "januar janvier enero",
                " februar février febrero",
                " märz mars marzo",
                " avril abril",
                " mai mayo",
                " juni juin junio",
                " juli juillet julio",
                " août agosto",
                " septembre septiembre",
                " oktober octobre octubre",
                " novembre noviembre",
                " dezember décembre diciembre",
            ],
            strict=True,
        )
    ]


def read_time(course: Course, system: str, text: str) -> datetime:
    """A ValueError unless it means exactly one moment."""
    if not system and re.search(r"[A-Za-z]$|[+-]\d\d:?\d\d$", text):
        return read_timestamp(text)
    moment = datetime.strptime(text, "%Y-%m-%d-%H-%M-%S") if system == "Blackboard" else _written_out(text)
    if not (zone := time_zone(course)):
        raise UatError(
            f"The download's times, such as '{text}', name no time zone. Put the one that the LMS shows you, "
            'like timezone = "America/New_York", under [course] in course.toml.'
        )
    return moment.replace(tzinfo=moment.tzinfo or zone)


def _written_out(text: str) -> datetime:
    text = re.sub(r"^[^\W\d]+,? (?=\d+\.? [^\W\d])", "", text)  # the day of the week
    text = re.sub(r"(?i)(?<=\d{4})(,? \d\d?)[_ ]?(\d\d)( [ap]m)?$", r"\1:\2\3", text)  # 1205 PM
    try:
        readings = {
            parser.parse(
                text, _Months(), default=default, dayfirst=day_first and not re.match(r"\d{4}", text)
            )
            for default, day_first in ((datetime(2000, 1, 1, 0), False), (datetime(2004, 3, 3, 1), True))
        }
    except OverflowError:
        raise ValueError(text) from None
    if len(readings) > 1:
        raise ValueError(text)
    return readings.pop()
