"""A few sentences, marked by hand from the part's `rubric` and `worked` sections."""

from dataclasses import KW_ONLY, dataclass

from autograder.bank.blanks.base import Blank


@dataclass(frozen=True)
class Essay(Blank):
    _: KW_ONLY
    points: float = 2

    is_essay = True

    @property
    def usual_minutes(self) -> float:
        return 8
