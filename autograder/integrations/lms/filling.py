"""Putting final grades into the instructor's own LMS file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.errors import UatError
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus, Status
from autograder.integrations.lms.classlist import REVEAL_IDENTITIES, ClassList, Row
from autograder.integrations.lms.directory import Directory
from autograder.integrations.lms.grade_columns import GradeColumn, grade_column, matching_columns, read_number
from autograder.integrations.lms.uploading import WorksheetUpload, gradebook_advice

EXCUSED = re.compile(r"ex|excused|exempt(ed)?|n/a", re.IGNORECASE)


@dataclass
class Filling:
    column: GradeColumn
    grades: dict[tuple[int, int], float] = field(default_factory=dict)  # by row and column, from 0
    notes: list[str] = field(default_factory=list)  # for a person to read before uploading


def fill_all(
    all_records: Sequence[Records], listed: ClassList, column: str, scale: bool, out_of: float | None
) -> dict[str, Filling]:
    """Of several assignments, those that the file has a column for. `out_of` is the columns' maximum."""
    course = all_records[0].course
    if len(all_records) > 1 and listed.is_worksheet:
        raise UatError(f"{listed.table.path} is a Moodle worksheet, which is for one assignment. Name it.")
    present = [
        each for each in all_records if matching_columns(listed, course, each.name, column)
    ] or all_records
    columns = {each: grade_column(listed, course, each.name, column) for each in present}
    if len(set(columns.values())) < len(columns):
        raise UatError("Two assignments have the title of one column. Export them one at a time.")
    return {
        each.name: _fill(each, listed, own, _maximum(listed, own, scale, out_of), scale)
        for each, own in columns.items()
    }


def _maximum(listed: ClassList, column: GradeColumn, scale: bool, out_of: float | None) -> float | None:
    """What the column is out of. A column with a unit is an LMS's, and so has a maximum, stated or not."""
    path, stated = listed.table.path, read_number(column.maximum)
    if out_of and stated and out_of != stated:
        raise UatError(f"{path} says that '{column.heading}' is out of {stated:g}. Leave out --out-of.")
    if scale and not out_of and stated is None and (column.maximum or column.unit):
        cause = (
            f"gives '{column.maximum}' as the maximum of '{column.heading}', which is not a plain number"
            if column.maximum
            else f"does not say what '{column.heading}' is out of"
        )
        raise UatError(
            f"{path} {cause}. Give its maximum in the LMS, like --out-of 100, or add --no-scale to write the "
            "points as they are."
            + (" For a Moodle assignment, its grading worksheet is the better file." if column.item else "")
        )
    return out_of or stated


def _fill(
    records: Records, listed: ClassList, column: GradeColumn, theirs: float | None, scale: bool
) -> Filling:
    filling, ours = Filling(column), round(sum(records.points.values()), 4)
    upload = WorksheetUpload(records, listed) if listed.is_worksheet else None
    rows = _rows_by_student(records, listed, upload)
    if upload:
        filling.notes += upload.prepare()
    factor = theirs / ours if scale and theirs and ours else 1
    if factor != 1:
        filling.notes.append(
            f"Scaled from {ours:g} points to the column's {theirs:g}. --no-scale writes the points as "
            "they are."
        )
    elif theirs != ours:
        stated = "no maximum" if theirs is None else f"a maximum of {theirs:g}"
        filling.notes.append(f"The grades are out of {ours:g}, and the column states {stated}.")
    for status in ClassStatus(records):
        id, score = status.student.id, status.score
        if not (row := rows.get(id)):
            if status.state != "missing":
                filling.notes.append(f"{id} handed in work, but has no row in the file.")
            continue
        before = row.cells[column.index]
        if EXCUSED.fullmatch(before):
            filling.notes += (
                [f"{id} stays {before}, though their work earns {score:g}."] if score is not None else []
            )
        elif score is None:
            filling.notes += _why_not_written(status, before)
        elif upload and (obstacle := upload.obstacle(id, row)):
            filling.notes.append(f"No grade was written for {id}, whose work earns {score:g}: {obstacle}")
        else:
            grade = score if factor == 1 else round(score * factor, 2)
            filling.grades[row.number - 1, column.index] = grade
            filling.notes += [f"{id}: {doubt}" for doubt in _doubts(status, grade, before, theirs)]
    matched = {row.number for row in rows.values()}
    filling.notes += [
        f"Row {row.number} ({row.label}) matches nobody on the roster, and is as it was."
        for row in listed.rows
        if row.number not in matched
    ]
    if upload:
        filling.notes += upload.advice()
    elif column.item:
        filling.notes += gradebook_advice(listed)
    return filling


def _why_not_written(status: Status, before: str) -> list[str]:
    has_grade = read_number(before) is not None
    if status.state == "missing" and not has_grade:
        return []
    cell = (
        f"The {before} already in the file is still there, and is not final"
        if has_grade
        else "No grade was written"
    )
    return [f"{status.student.id} is {status.why_no_score}. {cell}."]


def _doubts(status: Status, grade: float, before: str, maximum: float | None) -> Iterator[str]:
    if (old := read_number(before)) is not None and abs(old - grade) > 0.00501:
        yield f"{grade:g} replaces {before}."
    if maximum and grade > maximum:
        yield f"{grade:g} is over the column's maximum, so the LMS may skip it."
    if status.lateness.flag and not status.lateness.sent:
        yield status.lateness.flag
    if any(mark.needs_review and mark.manual is not None for mark in status.marks.rows.values()):
        yield "The grade includes a hand mark given to an earlier answer."


def _rows_by_student(records: Records, listed: ClassList, upload: WorksheetUpload | None) -> dict[str, Row]:
    directory, path = Directory(records.gradebook), listed.table.path
    rows: dict[str, Row] = {}
    for row in listed.rows:
        id = upload.students.get(row.participant) if upload else directory.find(row.ids)
        id = id or directory.by_mailbox(row.ids.get("email", ""))
        if id in rows:
            raise UatError(f"Rows {rows[id].number} and {row.number} of {path} are both {id}. Delete one.")
        if id:
            rows[id] = row
    if not rows and listed.is_anonymous:
        raise UatError(f"{path} names no student. {REVEAL_IDENTITIES}.")
    if not rows:
        raise UatError(
            f"No row of {path} matches a student. Run `uat roster` on it, or name its ids with --id-column."
        )
    return rows
