"""A student's marks for one assignment, with hand marks and the late penalty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from autograder.bank.results import PartResult
from autograder.bank.rubric import RubricItem


@dataclass(frozen=True)
class Ticks:
    """The rubric items that a marker chose. They go wherever the hand mark goes."""

    items: tuple[int, ...]
    out_of: float  # what the part was worth when they were chosen
    adjustment: float = 0  # points that the marker added or took away besides


def read_ticks(stored: str | None) -> Ticks | None:
    return msgspec.json.decode(stored, type=Ticks) if stored else None


def stored_ticks(ticks: Ticks | None) -> str | None:
    return msgspec.json.encode(ticks).decode() if ticks else None


@dataclass
class Mark:
    """One gradebook row."""

    auto: float | None = None
    manual: float | None = None
    extra: float = 0
    comment: str = ""
    needs_review: bool = False
    points: float = 0
    is_outdated: bool = False  # its hand mark is from before a part of it was corrected, so it waits again
    note: str = ""  # for the student, where staff have corrected the question for everyone
    ticks: Ticks | None = None  # set where the hand mark comes from a rubric
    parts: dict[str, "Mark"] = field(default_factory=dict)  # in an exam, its parts' own hand marks, by id

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or bool(self.comment)

    @property
    def as_given(self) -> tuple[float | None, float, str]:
        """What a marker entered."""
        return self.manual, self.extra, self.comment

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + self.extra


@dataclass
class Marks:
    rows: Mapping[str, Mark] = field(default_factory=dict)
    penalty: float = 0
    lateness: str = ""  # sentences for the student
    is_forfeit: bool = False  # the work is too late to earn anything, so nobody need mark it
    rubrics: dict[str, list[RubricItem]] = field(default_factory=dict)  # of the parts that have ticks, by id

    @property
    def raw(self) -> float:
        return round(sum((mark.score or 0 for mark in self.rows.values()), 0.0), 6)

    @property
    def waiting(self) -> float:
        """The points that a person has still to mark."""
        if self.is_forfeit:
            return 0
        return sum(mark.points for mark in self.rows.values() if mark.score is None)

    @property
    def points(self) -> float:
        return round(sum(mark.points for mark in self.rows.values()), 4)

    @property
    def total(self) -> float:
        return round(self.raw - self.penalty, 6)


def total_of(parts: Sequence[PartResult], most: float) -> float | None:
    """The automatic mark of a row with these parts. It is None while any of them waits for a person."""
    scores = [part.score for part in parts if part.score is not None]
    return min(round(sum(scores), 6), most) if len(scores) == len(parts) else None
