"""nbgrader's SQLite gradebook, with our own tables beside its own so that one transaction covers both.

nbgrader creates the file and registers the cells. Everything else is plain SQL, which spares most commands
the seconds that importing nbgrader takes.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from autograder.bank.handout import Handout
from autograder.bank.reading import plain_id
from autograder.course.folder import Course, spelled
from autograder.errors import UatError
from autograder.gradebook import schema
from autograder.gradebook.attempt_files import FolderReader

ASSIGNMENT_IDS = """
SELECT a.id, n.id FROM assignment a JOIN notebook n ON n.assignment_id = a.id WHERE a.name = ?"""


@dataclass
class EnrolledStudent:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    other_ids: dict[str, str] = field(default_factory=dict)  # by kind, such as "number" or "canvas"
    section: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def aliases(self) -> tuple[str, ...]:
        """The student's email and other ids, any of which they may type as their id."""
        return tuple(sorted({self.email, *self.other_ids.values()} - {""}))

    @property
    def plain_ids(self) -> set[str]:
        """The student's id and aliases, as they are compared."""
        return set(map(plain_id, (self.id, *self.aliases)))

    @property
    def is_on_roster(self) -> bool:
        """Grading adds an unknown submitter to the gradebook too, but with nothing more than an id."""
        return bool(self.name or self.aliases)


class Gradebook:
    def __init__(self, course: Course, create: bool = False) -> None:
        self.course = course
        if not course.gradebook_path.exists():
            if not create:
                raise UatError("This course has no gradebook yet. Run `uat build` first.")
            from autograder.gradebook.nbgrader_tables import create_gradebook

            create_gradebook(course)
        self.folders = FolderReader()
        self._connection = sqlite3.connect(  # the server's threads take turns with it
            course.gradebook_path, timeout=120, isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        if schema.stored_format(self._connection) < schema.FORMAT:
            with self.transaction():
                schema.upgrade(self._connection, course.root)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def sql(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        return self._connection.execute(statement, values).fetchall()

    def sql_many(self, statement: str, rows: Iterable[tuple[Any, ...] | dict[str, Any]]) -> None:
        self._connection.executemany(statement, rows)

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """Take the write lock, and commit everything or nothing. A nested call joins the outer one.

        Without `keep`, the changes are undone at the end, as a preview needs.
        """
        if self._connection.in_transaction:
            yield
            return
        self.sql("BEGIN IMMEDIATE")
        with self._connection:
            yield
            if not keep:
                self._connection.rollback()

    def register(self, handout: Handout, notebook: dict[str, Any]) -> None:
        """Enter an assignment's cells and points, unless they are there already."""
        wanted = {(cell.id, cell.points) for cell in handout.cells if cell.points is not None}
        wanted_comments = {(cell.id, None) for cell in handout.cells if cell.commented}
        if set(self.registered_cells(handout.name)) == wanted | wanted_comments:
            return
        from autograder.gradebook.nbgrader_tables import register_cells

        register_cells(self.course, handout.name, notebook)

    def registered_cells(self, name: str) -> list[tuple[str, float | None]]:
        """Each grade cell's id with its points, and each comment box's id with None."""
        rows = self.sql(
            "SELECT c.name, p.max_score FROM assignment a JOIN notebook n ON n.assignment_id = a.id "
            "JOIN base_cell c ON c.notebook_id = n.id LEFT JOIN grade_cells p ON p.id = c.id "
            "WHERE a.name = ? ORDER BY 1, 2",
            name,
        )
        return [(id, points) for id, points in rows]

    def is_registered(self, name: str) -> bool:
        return bool(self.sql(ASSIGNMENT_IDS, name))

    def registered_names(self) -> list[str]:
        return [name for name in self.course.names if self.is_registered(name)]

    def has_results(self, name: str) -> bool:
        return bool(self.sql("SELECT 1 FROM uat_result WHERE assignment = ? LIMIT 1", name))

    def is_released(self, name: str) -> bool:
        return bool(self.sql("SELECT 1 FROM uat_release WHERE assignment = ?", name))

    def released(self) -> list[str]:
        """The names of the released assignments, earliest first."""
        return [name for (name,) in self.sql("SELECT assignment FROM uat_release ORDER BY rowid")]

    def note_release(self, name: str) -> None:
        self.sql("INSERT OR IGNORE INTO uat_release VALUES (?)", name)

    def students(self) -> dict[str, EnrolledStudent]:
        other_ids: dict[str, dict[str, str]] = defaultdict(dict)
        for student, kind, value in self.sql("SELECT student, kind, value FROM uat_alias"):
            other_ids[student][kind] = value
        sections = dict(map(tuple, self.sql("SELECT student, section FROM uat_section")))
        rows = self.sql("SELECT id, first_name, last_name, email, lms_user_id FROM student ORDER BY id")
        return {
            id: EnrolledStudent(
                id,
                first or "",
                last or "",
                email or "",
                ({"lms": lms} if lms else {}) | other_ids[id],
                sections.get(id, ""),
            )
            for id, first, last, email, lms in rows
        }

    def student(self, typed: str) -> str:
        """The id of the student who is meant. They may be named by their email or another id too."""
        students, wanted = self.students(), plain_id(typed)
        owners = [id for id, student in students.items() if wanted in student.plain_ids]
        if len(owners) == 1:
            return owners[0]
        return spelled(typed, list(students), "The gradebook has no student")

    def save_students(self, students: Iterable[EnrolledStudent]) -> None:
        """Add or update. An empty field keeps what is stored, and nobody is ever removed."""
        with self.transaction():
            for student in students:
                self.sql("INSERT OR IGNORE INTO student (id) VALUES (?)", student.id)
                for column in ("first_name", "last_name", "email"):
                    if value := getattr(student, column):
                        self.sql(f"UPDATE student SET {column} = ? WHERE id = ?", value, student.id)
                ids = [(student.id, kind, value) for kind, value in student.other_ids.items() if value]
                self.sql_many("INSERT OR REPLACE INTO uat_alias VALUES (?, ?, ?)", ids)
                if student.section:
                    self.sql("INSERT OR REPLACE INTO uat_section VALUES (?, ?)", student.id, student.section)

    def dropped(self) -> set[str]:
        """The plain ids of the students who have left the course."""
        return {student for (student,) in self.sql("SELECT student FROM uat_dropped")}

    def set_dropped(self, student: str, is_dropped: bool) -> None:
        self.sql("DELETE FROM uat_dropped WHERE student = ?", plain_id(student))
        if is_dropped:
            self.sql("INSERT INTO uat_dropped VALUES (?)", plain_id(student))

    def excused(self, name: str) -> set[str]:
        """The plain ids of the students who are excused from an assignment."""
        return {id for (id,) in self.sql("SELECT student FROM uat_excused WHERE assignment = ?", name)}

    def set_excused(self, name: str, student: str, is_excused: bool) -> None:
        self.sql("DELETE FROM uat_excused WHERE assignment = ? AND student = ?", name, plain_id(student))
        if is_excused:
            self.sql("INSERT INTO uat_excused VALUES (?, ?)", name, plain_id(student))
