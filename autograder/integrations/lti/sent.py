"""What the LMS has been sent for each of its users."""

import msgspec
from msgspec import Struct

from autograder.gradebook.database import Gradebook
from autograder.integrations.lti.final_grades import Final
from autograder.integrations.lti.store import Retry


class Sent(Struct):
    grade: tuple[float, float] | None = None
    is_certain: bool = True  # it is not, from just before a call until the LMS has answered that it worked
    time: float = 0
    retry: Retry = Retry()

    def differs_from(self, final: Final) -> bool:
        return self.grade != final.grade or not self.is_certain


class SentGrades:
    """They are kept by account, so that a grade can be taken back from a user who was wrongly matched."""

    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.sql, self.name = gradebook.sql, name

    def all(self) -> dict[str, Sent]:
        rows = self.sql("SELECT account, value FROM uat_lti_sent WHERE assignment = ?", self.name)
        return {account: msgspec.json.decode(value, type=Sent) for account, value in rows}

    def to(self, account: str) -> Sent:
        rows = self.sql(
            "SELECT value FROM uat_lti_sent WHERE assignment = ? AND account = ?", self.name, account
        )
        return msgspec.json.decode(rows[0][0], type=Sent) if rows else Sent()

    def save(self, account: str, sent: Sent) -> None:
        values = self.name, account, msgspec.json.encode(sent)
        self.sql("INSERT OR REPLACE INTO uat_lti_sent VALUES (?, ?, ?)", *values)
