"""Which marker has which waiting answer. A claim lapses unless the marker's page renews it."""

import time

from autograder.gradebook.records import Records

CLAIM_SECONDS = 600
ONE = "assignment = ? AND part = ? AND pseudonym = ?"


class Claims:
    def __init__(self, records: Records, part: str) -> None:
        self.sql, self.key = records.sql, (records.name, part)

    def holder(self, pseudonym: str) -> str | None:
        query = f"SELECT marker FROM uat_claim WHERE {ONE} AND until > ?"
        return next((marker for (marker,) in self.sql(query, *self.key, pseudonym, time.time())), None)

    def holders(self) -> list[str]:
        """The marker of each claim that stands."""
        query = "SELECT marker FROM uat_claim WHERE assignment = ? AND part = ? AND until > ? ORDER BY marker"
        return [marker for (marker,) in self.sql(query, *self.key, time.time())]

    def take(self, pseudonym: str, marker: str) -> None:
        until = time.time() + CLAIM_SECONDS
        self.sql("INSERT OR REPLACE INTO uat_claim VALUES (?,?,?,?,?)", *self.key, pseudonym, marker, until)

    def give_up(self, pseudonym: str, marker: str, as_of: float) -> None:
        """A claim that the marker took after `as_of` stands, as when a reloaded page takes it again."""
        change = f"DELETE FROM uat_claim WHERE {ONE} AND marker = ? AND until <= ?"
        self.sql(change, *self.key, pseudonym, marker, as_of + CLAIM_SECONDS)

    def end(self, pseudonym: str) -> None:
        self.sql(f"DELETE FROM uat_claim WHERE {ONE}", *self.key, pseudonym)
