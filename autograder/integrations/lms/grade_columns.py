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


def read_number(text: str) -> float | None:
    """None if it is no plain number. That includes 1,000, which could be one or a thousand."""
    is_plain = re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) and not re.fullmatch(r"[1-9],000", text)
    return float(text.replace(",", ".")) if is_plain else None


def matching_columns(class_list: ClassList, course: Course, name: str, typed: str = "") -> list[GradeColumn]:
    """The columns called `typed`, or else by the assignment's whole name or title."""
    columns = _columns(class_list)
    if typed:
        exact = [each for each in columns if each.heading == typed.strip()]
        names = {each: (each.heading, each.title, each.item, each.id) for each in columns}
        found = exact or [each for each in columns if heading(typed) in map(heading, names[each])]
    elif class_list.is_worksheet:
        found = [each for each in columns if each.index == class_list.columns.get("grade")]
    else:
        ours = {heading(name), heading(course.title(name))}
        found = [each for each in columns if ours & {heading(each.title), heading(each.item)}]
    # Moodle can export one grade as points, as a percentage and as a letter.
    return [each for each in found if each.takes_points or not each.item] or found


def grade_column(class_list: ClassList, course: Course, name: str, typed: str = "") -> GradeColumn:
    path, found = class_list.table.path, matching_columns(class_list, course, name, typed)
    if len(found) != 1:
        columns = _columns(class_list)
        made_by_lms = [each for each in columns if each.title != each.heading]
        choices = found or made_by_lms or columns
        raise UatError(
            f"{path} has {'several columns' if found else 'no column'} called '{typed or name}'. "
            + ("Choose one with --column:" if choices else "Create it in the LMS, and export again.")
            + "".join(f"\n  --column {shlex.quote(each.heading)}" for each in choices[:40])
        )
    column = found[0]
    has_maximum = "maximum" in class_list.columns and not column.maximum.startswith("-")
    is_scale = class_list.is_worksheet and not has_maximum
    if is_scale or not column.takes_points:
        raise UatError(
            f"The column '{column.heading}' does not take points. Set it to points in the LMS and export "
            "again, or choose another with --column."
        )
    if class_list.is_canvas and (words := CANVAS_DROPS.search(column.heading)):
        raise UatError(f"Canvas imports no column with '{words[0]}' in its name. Rename it and export again.")
    return column


def _columns(class_list: ClassList) -> list[GradeColumn]:
    taken = {index for kind, index in class_list.columns.items() if kind != "grade"}
    columns = []
    for index, cell in enumerate(class_list.table.rows[class_list.table.header_row]):
        if index in taken or not (text := cell.strip()):
            continue
        matches = [found for form in HEADINGS if (found := form.fullmatch(normalize("NFKC", text)))]
        facts = matches[0].groupdict(default="") if matches else {"title": text}
        if class_list.points_possible:
            facts["maximum"] = class_list.points_possible[index]
        elif class_list.is_worksheet:
            maxima = (class_list.cell(row.cells, "maximum") for row in class_list.rows)
            facts["maximum"] = next((each for each in maxima if each), "")
        columns.append(GradeColumn(index, text, **facts))
    return columns
