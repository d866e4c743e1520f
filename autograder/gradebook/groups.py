"""The students who work together on one assignment. They share their attempts, deadline and mark."""

import json
from collections.abc import Iterable, Sequence

from autograder.bank.reading import plain_id
from autograder.gradebook.database import Gradebook

MOST_MEMBERS = 12  # a larger one is a section, or a slip


class Groups:
    def __init__(self, gradebook: Gradebook, name: str, spellings: Iterable[str] = ()) -> None:
        """Where `spellings` has an id in another letter case, as a hub may, the last such one is used."""
        self._gradebook, self._name = gradebook, name
        self._spelled = {plain_id(id): id for id in spellings}
        rows = gradebook.sql("SELECT student, members FROM uat_group WHERE assignment = ?", name)
        self._members: dict[str, list[str]] = {student: json.loads(members) for student, members in rows}

    def members(self, student: str) -> list[str]:
        """The student's group in order of id, or the student alone."""
        return sorted([student, *self.partners(student)])

    def partners(self, student: str) -> list[str]:
        others = (id for id in self._members.get(plain_id(student), ()) if plain_id(id) != plain_id(student))
        return list(map(self.spelling, others))

    def spelling(self, student: str) -> str:
        """The id under which the student's work for this assignment is kept."""
        return self._spelled.get(plain_id(student), student)

    def all(self) -> list[list[str]]:
        return sorted(map(list, set(map(tuple, self._members.values()))))

    def form(self, students: Sequence[str]) -> None:
        """Make these students a group. Each leaves any group that they were in, so one alone is in none."""
        leaving = set(map(plain_id, students))
        left_behind = {
            tuple(id for id in self._members.get(student, ()) if plain_id(id) not in leaving)
            for student in leaving
        }
        with self._gradebook.transaction():
            for members in (*left_behind, students):
                self._store(sorted(set(members)))

    def _store(self, members: list[str]) -> None:
        for id in map(plain_id, members):
            self._gradebook.sql("DELETE FROM uat_group WHERE assignment = ? AND student = ?", self._name, id)
            self._members.pop(id, None)
            if len(members) > 1:
                self._gradebook.sql(
                    "INSERT INTO uat_group VALUES (?, ?, ?)", self._name, id, json.dumps(members)
                )
                self._members[id] = members
