"""A student's marks for one assignment, with hand marks and the late penalty."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class Mark:
    """One gradebook row."""

    auto: float | None = None
    manual: float | None = None
    extra: float = 0
    comment: str = ""
    needs_review: bool = False
    points: float = 0
    note: str = ""  # for the student, where staff have corrected the question for everyone

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or bool(self.comment)

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + self.extra


@dataclass
class Marks:
    rows: Mapping[str, Mark] = field(default_factory=dict)
    penalty: float = 0
    lateness: str = ""

    @property
    def raw(self) -> float:
        return round(sum((mark.score or 0 for mark in self.rows.values()), 0.0), 6)

    @property
    def waiting(self) -> float:
        """The points that a person has still to mark."""
        return sum(mark.points for mark in self.rows.values() if mark.score is None)

    @property
    def total(self) -> float:
        return round(self.raw - self.penalty, 6)
