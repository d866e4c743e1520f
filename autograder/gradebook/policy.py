"""The rules for late work and for the attempt that counts. Nothing here reads a file or the gradebook."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograder.course.settings import LateSettings
from autograder.errors import counted


@dataclass(frozen=True)
class SlipDays:
    """Those that are left when a student comes to an assignment."""

    usable: int  # fewer than their own, if a partner has fewer
    own: int


@dataclass(frozen=True)
class Policy:
    """What holds for one assignment."""

    percent_per_day: float = 0
    grace_minutes: float = 0
    max_days: int | None = None
    slip_days: int = 0  # the most of the term's that may be spent on it
    count: str = "latest"
    is_nbgraders: bool = False  # lateness is counted to the second, and nbgrader's plugin sets the penalty

    @classmethod
    def of(cls, course: LateSettings, own: LateSettings | None, is_exam: bool) -> "Policy":
        """An assignment's own keys override the course's. The rate and the grace are overridden together."""
        sets_rate = own and (
            own == LateSettings() or (own.percent_per_day, own.grace_minutes) != (None, None)
        )
        own = own or LateSettings()
        rate = own if sets_rate else course
        slip_days = 0 if is_exam else course.slip_days
        return cls(
            rate.percent_per_day or 0,
            rate.grace_minutes or 0,
            course.max_days if own.max_days is None else own.max_days,
            (slip_days if own.slip_days is None else own.slip_days) or 0,
            own.count or course.count or "latest",
        )

    def days_late(self, sent: datetime, due: datetime) -> int:
        """A part of a day counts as a day."""
        slack = timedelta(minutes=self.grace_minutes)
        if due.second == 0 and not self.is_nbgraders:  # "Due at 23:59" includes the whole of that minute.
            slack += timedelta(minutes=1, microseconds=-1)
        return max(0, math.ceil((sent.astimezone(UTC) - due.astimezone(UTC) - slack) / timedelta(days=1)))

    def lateness(
        self, sent: datetime | None, due: datetime | None, slip_days_left: Callable[[], SlipDays]
    ) -> "Lateness":
        """The slip days that are left take work to find, so they are asked for only if they matter."""
        if not sent or not due or not (days := self.days_late(sent, due)):
            return Lateness(sent, due)
        hours = (sent.astimezone(UTC) - due.astimezone(UTC)) / timedelta(hours=1)
        delay = counted(max(1, round(hours * 60)), "minute") if hours < 2 else f"{hours:.1f} hours"
        how_late = f"Handed in {delay} late"
        if self.max_days is not None and days > self.max_days:
            limit = f"Work more than {counted(self.max_days, 'day')} late" if self.max_days else "Late work"
            return Lateness(sent, due, 1, f"{how_late}. {limit} earns nothing.", is_too_late=True)
        left = slip_days_left() if self.slip_days and self.percent_per_day else SlipDays(0, 0)
        spent = min(days, left.usable, self.slip_days)
        share = min(1.0, (days - spent) * self.percent_per_day / 100)
        penalty = f"a penalty of {round(100 * share, 2):g}%"
        if not spent:
            return Lateness(sent, due, share, f"{how_late}, for {penalty}." if share else f"{how_late}.")
        remaining = left.own - spent or "none"
        sentence = f"{how_late}, which uses {counted(spent, 'slip day')} and leaves {remaining}."
        if share:
            sentence += f" The rest of the delay brings {penalty}."
        return Lateness(sent, due, share, sentence, slip_days=spent)


@dataclass(frozen=True)
class Lateness:
    sent: datetime | None = None
    due: datetime | None = None
    share: float = 0  # of the score that is lost
    sentence: str = ""  # for the student
    slip_days: int = 0  # that it uses
    is_too_late: bool = False
    doubt: str = ""  # for staff: why the time is not known, or may be false

    @property
    def flag(self) -> str:
        return self.doubt or self.sentence
