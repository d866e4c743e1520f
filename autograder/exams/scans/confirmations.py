"""What staff have said that scanned boxes hold, and who is looking at which boxes now."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

import msgspec

from autograder.gradebook.database import Gradebook

CLAIM_SECONDS = 600


class Place(NamedTuple):
    """One box on one scan of a page. A page that is scanned or placed again has a new picture."""

    picture: str
    label: str


@dataclass(frozen=True)
class Confirmation:
    entry: str
    points: float | None  # part marks, which replace what the entry earns
    staff: str
    time: str
    sheet: int  # the number of the contact sheet on which it was made
    is_sampled: bool  # the reader had settled the box, and it was drawn to check the reader
    was_mismarked: bool  # the reader had settled the box, and with other marks than this entry earns
    id: int | None = None  # once it is stored. It is the version that a later change must name


class Confirmations:
    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.sql, self.name = gradebook.sql, name

    def current(self, picture: str | None = None) -> dict[Place, Confirmation]:
        """The confirmation in force for each box of the exam, or of one picture."""
        return self._latest("1") if picture is None else self._latest("picture = ?", picture)

    def sampled(self) -> list[Confirmation]:
        return list(self._latest("is_sampled").values())

    def on_sheet(self, sheet: int) -> list[Place]:
        return list(self._latest("sheet = ?", sheet))

    def last_sheet(self, staff: str | None = None, before: int | None = None) -> int:
        """The number of the latest sheet that was confirmed, or 0 if there is none."""
        query = (
            "SELECT MAX(sheet) FROM uat_confirmation WHERE assignment = ? "
            "AND staff = COALESCE(?, staff) AND sheet < COALESCE(?, sheet + 1)"
        )
        return self.sql(query, self.name, staff, before)[0][0] or 0

    def add(self, place: Place, confirmation: Confirmation) -> None:
        row = {"assignment": self.name} | place._asdict() | asdict(confirmation)
        slots = ", ".join("?" * len(row))
        self.sql(f"INSERT INTO uat_confirmation ({', '.join(row)}) VALUES ({slots})", *row.values())

    def claimed_by_others(self, staff: str) -> dict[Place, str]:
        query = (
            "SELECT picture, label, staff FROM uat_review_claim "
            "WHERE assignment = ? AND staff != ? AND until > ?"
        )
        return {
            Place(picture, label): who
            for picture, label, who in self.sql(query, self.name, staff, time.time())
        }

    def claim(self, staff: str, places: Iterable[Place]) -> None:
        """These replace the boxes that they had before."""
        self.sql("DELETE FROM uat_review_claim WHERE assignment = ? AND staff = ?", self.name, staff)
        until = time.time() + CLAIM_SECONDS
        for place in places:
            self.sql(
                "INSERT OR REPLACE INTO uat_review_claim VALUES (?, ?, ?, ?, ?)",
                self.name,
                *place,
                staff,
                until,
            )

    def _latest(self, condition: str, *values: str | int) -> dict[Place, Confirmation]:
        query = f"SELECT * FROM uat_confirmation WHERE assignment = ? AND {condition} ORDER BY id"
        return {
            Place(row["picture"], row["label"]): msgspec.convert(dict(row), Confirmation, strict=False)
            for row in self.sql(query, self.name, *values)
        }
