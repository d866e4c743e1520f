"""What answer sheets have said of each box. It is kept so that it can be combined with scans."""

from collections.abc import Mapping

from autograder.exams.script_marking import Entry
from autograder.gradebook.database import Gradebook

SCRIPT = "assignment = ? AND copy = ? AND student = ?"


class TypedEntries:
    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.gradebook, self.name, self.sql = gradebook, name, gradebook.sql

    def of(self, copy: str, student: str) -> dict[str, Entry]:
        query = f"SELECT label, entry, place, decimal_comma FROM uat_typed_entry WHERE {SCRIPT}"
        rows = self.sql(query, self.name, copy, student)
        return {label: Entry(text, place, bool(comma)) for label, text, place, comma in rows}

    def students(self, copy: str) -> list[str]:
        query = "SELECT DISTINCT student FROM uat_typed_entry WHERE assignment = ? AND copy = ?"
        return [student for (student,) in self.sql(query, self.name, copy)]

    def save(self, copy: str, student: str, entries: Mapping[str, Entry]) -> None:
        """A student sits one copy, so what was typed for them under another is forgotten."""
        change = "DELETE FROM uat_typed_entry WHERE assignment = ? AND copy != ? AND student = ?"
        self.sql(change, self.name, copy, student)
        self.gradebook.sql_many(
            "INSERT OR REPLACE INTO uat_typed_entry VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (self.name, copy, student, label, entry.text, entry.place, entry.decimal_comma)
                for label, entry in entries.items()
            ],
        )

    def forget(self, copy: str, student: str) -> None:
        self.sql(f"DELETE FROM uat_typed_entry WHERE {SCRIPT}", self.name, copy, student)

    def move(self, copy: str, student: str, to: str) -> None:
        change = f"UPDATE OR REPLACE uat_typed_entry SET student = ? WHERE {SCRIPT}"
        self.sql(change, to, self.name, copy, student)
