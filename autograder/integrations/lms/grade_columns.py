"""Which column of an LMS's file takes an assignment's grades, and what it is out of."""

import re
import shlex
from dataclasses import dataclass
from unicodedata import normalize

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.tables import heading
from autograder.integrations.lms.classlist import ClassList

NUMBER = r"-?\d+(?:[.,]\d+)*"
MOODLE_POINTS = "Real|Punkte|Brut"
MOODLE_OTHER = "Percentage|Prozentsatz|Pourcentage|Porcentaje|Letter|Note|Lettre|Letra"
# Blackboard's, Brightspace's, Canvas's, and those of Moodle's gradebook.
HEADINGS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(?P<title>.*?) *\[[^]:]*: \D*(?P<maximum>{NUMBER}) *(?P<unit>[^]]*)\] *\|(?P<id>\d+)",
        rf"(?P<title>.*) (?P<unit>Points) Grade(?: *<.*?Max ?Points:(?P<maximum>{NUMBER}).*)?",
        r"(?P<title>.*) \((?P<id>\d+)\)",
        rf"(?P<item>(?:Devoir(?:&nbsp;|\W)+|[^:]+: )?(?P<title>.*)) "
        rf"\((?P<unit>{MOODLE_POINTS}|{MOODLE_OTHER})\)",
    )
]
NOT_POINTS = re.compile(rf"{MOODLE_OTHER}|text|complete|read only", re.IGNORECASE)
CANVAS_DROPS = re.compile(r"(Final|Current) (Score|Grade|Points)|Override (Score|Grade)")


@dataclass(frozen=True)
class GradeColumn:
    index: int
    heading: str
    title: str
    id: str = ""
    maximum: str = ""  # as the file writes it
    unit: str = ""
    item: str = ""  # in Moodle's gradebook, the title with any "Assignment: " before it

    @property
    def takes_points(self) -> bool:
        return not NOT_POINTS.search(f"{self.unit} {self.maximum}")

    @property
    def is_the_lms_own(self) -> bool:
        return self.title != self.heading


def read_number(text: str) -> float | None:
    """None for 1,000, which could be one or a thousand."""
    is_plain = re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) and not re.fullmatch(r"[1-9],000", text)
    return float(text.replace(",", ".")) if is_plain else None


def matching_columns(listed: ClassList, course: Course, name: str, typed: str = "") -> list[GradeColumn]:
    """By the whole of the assignment's name or title. A likeness is not enough."""
    columns = _columns(listed)
    if typed:
        found = [each for each in columns if each.heading == typed.strip()] or [
            each
            for each in columns
            if heading(typed) in map(heading, (each.heading, each.title, each.item, each.id))
        ]
    elif listed.is_worksheet:
        found = [each for each in columns if each.index == listed.columns.get("grade")]
    else:
        ours = {heading(name), heading(course.title(name))}
        found = [each for each in columns if ours & {heading(each.title), heading(each.item)}]
    # Moodle can export one grade as points, as a percentage and as a letter.
    return [each for each in found if each.takes_points or not each.item] or found


def grade_column(listed: ClassList, course: Course, name: str, typed: str = "") -> GradeColumn:
    path, found = listed.table.path, matching_columns(listed, course, name, typed)
    if len(found) != 1:
        columns = _columns(listed)
        choices = found or [each for each in columns if each.is_the_lms_own] or columns
        raise UatError(
            f"{path} has {'several columns' if found else 'no column'} called '{typed or name}'. "
            + ("Choose one with --column:" if choices else "Create it in the LMS, and export again.")
            + "".join(f"\n  --column {shlex.quote(each.heading)}" for each in choices[:40])
        )
    column = found[0]
    is_scale = listed.is_worksheet and ("maximum" not in listed.columns or column.maximum.startswith("-"))
    if is_scale or not column.takes_points:
        raise UatError(
            f"The column '{column.heading}' does not take points. Set it to points in the LMS and export "
            "again, or choose another with --column."
        )
    if listed.is_canvas and (words := CANVAS_DROPS.search(column.heading)):
        raise UatError(f"Canvas imports no column with '{words[0]}' in its name. Rename it and export again.")
    return column


def _columns(listed: ClassList) -> list[GradeColumn]:
    taken = {index for kind, index in listed.columns.items() if kind != "grade"}
    columns = []
    for index, cell in enumerate(listed.table.rows[listed.table.header_row]):
        if index in taken or not (text := cell.strip()):
            continue
        found = next(filter(None, (form.fullmatch(normalize("NFKC", text)) for form in HEADINGS)), None)
        facts = {key: value or "" for key, value in found.groupdict().items()} if found else {"title": text}
        if listed.points_possible:
            facts["maximum"] = listed.points_possible[index]
        elif listed.is_worksheet:
            facts["maximum"] = next(
                filter(None, (listed.cell(row.cells, "maximum") for row in listed.rows)), ""
            )
        columns.append(GradeColumn(index, text, **facts))
    return columns
