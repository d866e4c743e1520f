"""Personal sign-in links. Their tokens come from the course's secret, so the gradebook alone gives none."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.bank.reading import plain_id
from autograder.errors import UatError
from autograder.files.writing import digest, is_usable_id
from autograder.gradebook.database import Gradebook

IN_FORCE = "person = ? COLLATE NOCASE AND revoked IS NULL"


@dataclass(frozen=True)
class Person:
    id: str  # a student's id on the roster, or the name that a member of staff marks under
    is_staff: bool = False


class Links:
    def __init__(self, gradebook: Gradebook) -> None:
        self.gradebook, self.sql = gradebook, gradebook.sql

    def token(self, person: Person, source: str = "link") -> str:
        """The person's token, which stays the same until it is revoked. Each source has its own."""
        with self.gradebook.transaction():
            query = (
                f"SELECT nonce FROM uat_link WHERE {IN_FORCE} AND person = ? AND is_staff = ? AND source = ?"
            )
            if rows := self.sql(query, person.id, person.id, person.is_staff, source):
                return self._token(rows[0]["nonce"])
            token = self._token(nonce := secrets.token_hex(16))
            values = digest(token), nonce, person.id, person.is_staff, source, datetime.now(UTC).isoformat()
            self.sql("INSERT INTO uat_link VALUES (?, ?, ?, ?, ?, ?, NULL)", *values)
            return token

    def holder(self, token_digest: str) -> Person | None:
        """Whose token it is. It is nobody's once it is revoked, or its student has left the course."""
        rows = self.sql(
            "SELECT person, is_staff FROM uat_link WHERE digest = ? AND revoked IS NULL", token_digest
        )
        if not rows:
            return None
        person = Person(rows[0]["person"], bool(rows[0]["is_staff"]))
        return person if person.is_staff or self._is_in_class(person.id) else None

    def revoke(self, person: Person) -> bool:
        """End the person's link, and every sign-in of theirs. Returns whether they had any."""
        change = f"UPDATE uat_link SET revoked = ? WHERE {IN_FORCE} AND is_staff = ? RETURNING 1"
        return bool(self.sql(change, datetime.now(UTC).isoformat(), person.id, person.is_staff))

    def revoke_source(self, person: Person, source: str) -> None:
        """End only the sign-ins that came from this source."""
        change = f"UPDATE uat_link SET revoked = ? WHERE {IN_FORCE} AND source = ?"
        self.sql(change, datetime.now(UTC).isoformat(), person.id, source)

    def staff(self) -> list[str]:
        rows = self.sql("SELECT DISTINCT person FROM uat_link WHERE is_staff AND revoked IS NULL ORDER BY 1")
        return [name for (name,) in rows]

    def person_named(self, typed: str, is_staff: bool) -> Person:
        if not is_staff:
            return Person(self.gradebook.student(typed))
        if not is_usable_id(name := " ".join(typed.split())):
            raise UatError(f"{typed!r} cannot be a name. Use up to 100 letters, digits, spaces and dots.")
        return Person(next((each for each in self.staff() if each.casefold() == name.casefold()), name), True)

    def _is_in_class(self, student: str) -> bool:
        is_enrolled = self.sql("SELECT 1 FROM student WHERE id = ?", student)
        return bool(is_enrolled) and not self.sql(
            "SELECT 1 FROM uat_dropped WHERE student = ?", plain_id(student)
        )

    def _token(self, nonce: str) -> str:
        return self.gradebook.course.seed("link", nonce)[:40]
