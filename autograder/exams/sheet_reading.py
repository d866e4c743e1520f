"""Reading a filled answer sheet into scripts: who sat which copy, and what was typed for each box."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.errors import UatError
from autograder.exams.copies import Copy, Exam
from autograder.files.tables import read_table
from autograder.files.writing import is_usable_id
from autograder.gradebook.database import EnrolledStudent

COPY_HEADINGS = ("copy", "copy code", "code")
STUDENT_HEADINGS = ("student", "student id")


class RowError(Exception):
    """A whole row cannot be marked. The arguments are the column at fault and the cause."""


@dataclass(frozen=True)
class Script:
    row: int
    copy: Copy
    student: str
    entries: dict[str, str]  # by box, for each box that the sheet has a column for


class AnswerSheet:
    def __init__(self, path: Path, exam: Exam, students: Mapping[str, EnrolledStudent], enrols: bool) -> None:
        """With `enrols`, an id that is not among the students is a new student and not a slip."""
        table = read_table(path, _is_header, formulas=True)
        if not table:
            raise UatError(
                f"{path} has no row of headings with 'copy' and boxes such as 'Q1.1'. Start from "
                f"exams/{exam.name}/answers.xlsx."
            )
        names = list(map(_column_name, table.header))
        if twice := [name for name, times in Counter(names).items() if name and times > 1]:
            raise UatError(f"{path} has two columns headed '{twice[0]}'. Keep one.")
        self.table, self.students, self.enrols = table, students, enrols
        self.columns = {name: index for index, name in enumerate(names) if name}
        self.copies = {plain_id(copy.code): copy for copy in exam.copies}
        self.ids: dict[str, set[str]] = {}
        for student in students.values():
            for alias in (student.id, *student.aliases):
                self.ids.setdefault(_loose(alias), set()).add(student.id)
        self.faults: list[tuple[int, str]] = []
        self.empty_rows = 0
        self.scripts = self._without_repeats(self._read())

    def place(self, row: int, column: str) -> str:
        from openpyxl.utils import get_column_letter  # slow to import, and `uat grade` loads this file

        if column not in self.columns:
            return f"Row {row}, {column}"
        return f"Row {row}, column {get_column_letter(self.columns[column] + 1)} ({column})"

    def refuse(self, row: int, error: RowError) -> None:
        column, cause = error.args
        self.faults.append((row, f"{self.place(row, column)}: {cause}"))

    def _read(self) -> list[Script]:
        scripts = []
        for row, cells in self.table.records():
            entries = {name: cells[index] for name, index in self.columns.items()}
            code, student = entries.pop("copy"), entries.pop("student", "")
            beyond = cells[len(self.table.header) :]
            try:
                if any(beyond) or (beyond and self.table.separator == "," and any(entries.values())):
                    raise RowError("its end", 'it has more cells than headings. Put 0,88 in quotes: "0,88".')
                if not any(entries.values()):
                    self.empty_rows += 1 if plain_id(code) in self.copies else 0
                elif not _is_header([code.casefold(), *entries.values()]):  # sheets pasted together
                    copy = self._copy(code)
                    scripts.append(Script(row, copy, self._student(student, copy), entries))
            except RowError as error:
                self.refuse(row, error)
        return scripts

    def _copy(self, code: str) -> Copy:
        if plain_id(code) not in self.copies:
            close = get_close_matches(plain_id(code), self.copies, n=1)
            advice = f"Is it {close[0].upper()}?" if close else "It is at the top of every page."
            raise RowError("copy", f"no copy has the code '{code[:40]}'. {advice}")
        return self.copies[plain_id(code)]

    def _student(self, typed: str, copy: Copy) -> str:
        if not typed and not copy.student:
            raise RowError("student", f"copy {copy.code} has no name on it. Type the id of whoever sat it.")
        matches = self.ids.get(_loose(typed), set())
        matches = {id for id in matches if plain_id(id) == plain_id(typed)} or matches
        if not typed or copy.student in matches:
            return copy.student
        if len(matches) > 1:
            raise RowError("student", f"'{typed}' could be {' or '.join(sorted(matches))}. Type it in full.")
        if not matches and not (self.enrols and is_usable_id(typed)):
            close = get_close_matches(typed.casefold(), self.students, n=1)
            advice = f"Is it {close[0]}?" if close else "Mend the id, or add them with `uat roster`."
            raise RowError("student", f"'{typed[:40]}' is not on the roster. {advice}")
        return next(iter(matches), typed)

    def _without_repeats(self, scripts: list[Script]) -> list[Script]:
        """A row that was pasted twice counts once. Rows that disagree are all refused."""
        scripts = list({(s.copy.code, s.student, repr(s.entries)): s for s in scripts}.values())
        rows: dict[tuple[str, str], list[int]] = {}
        for script in scripts:
            for claim in (("copy", script.copy.code), ("student", plain_id(script.student))):
                rows.setdefault(claim, []).append(script.row)
        refused: set[int] = set()
        for (column, value), own in rows.items():
            if len(own) == 1:
                continue
            listed = " and ".join(map(str, own))
            for row in set(own) - refused:
                self.refuse(row, RowError(column, f"{value} is in rows {listed}, which differ. Keep one."))
                refused.add(row)
        return [script for script in scripts if script.row not in refused]


def _column_name(heading: str) -> str:
    if box := re.fullmatch(r"q ?(\d+)[ .](\d+)", heading, re.IGNORECASE):
        return f"Q{box[1]}.{box[2]}"
    if heading in COPY_HEADINGS:
        return "copy"
    return "student" if heading in STUDENT_HEADINGS else ""


def _is_header(headings: Sequence[str]) -> bool:
    names = list(map(_column_name, headings))
    return "copy" in names and any(name.startswith("Q") for name in names)


def _loose(id: str) -> str:
    """The id without its leading zeros, which spreadsheets drop."""
    return plain_id(id).lstrip("'0")
