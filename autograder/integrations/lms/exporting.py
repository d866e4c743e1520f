"""Putting final grades into the instructor's own LMS file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UatError
from autograder.files.writing import write_file
from autograder.gradebook.database import Gradebook
from autograder.gradebook.opening import AnyRecords, built_assignments
from autograder.gradebook.ordinary.status import statuses
from autograder.gradebook.resubmissions import AFTER_FEEDBACK
from autograder.gradebook.status import Status
from autograder.integrations.lms.classlist import REVEAL_IDENTITIES, ClassList, StudentRow, read_class_list
from autograder.integrations.lms.grade_columns import GradeColumn, grade_column, matching_columns, read_number
from autograder.integrations.lms.rewriting import rewritten
from autograder.integrations.lms.student_index import StudentIndex
from autograder.integrations.lms.uploading import WorksheetUpload, gradebook_advice

EXCUSED = re.compile(r"ex|excused|exempt(ed)?|n/a", re.IGNORECASE)
NO_SCALE = "--no-scale writes the points as they are."


@dataclass(frozen=True)
class ExportOptions:
    id_column: str
    column: str
    scale: bool
    out_of: float | None


@dataclass
class ColumnGrades:
    column: GradeColumn
    grades: dict[tuple[int, int], float | str]  # by row and column, from 0
    notes: list[str]  # for a person to read before uploading


def export_into(
    gradebook: Gradebook, name: str | None, source: Path, out: Path, options: ExportOptions
) -> dict[str, ColumnGrades | None]:
    """Copy `source` to `out` with grades filled in. An assignment that has no column there maps to None."""
    course, column, assignments = gradebook.course, options.column, built_assignments(gradebook, name)
    if not (class_list := read_class_list(source, options.id_column)):
        raise UatError(f"{source} has no column of ids. Export it from the LMS again, or use --id-column.")
    is_workbook = not class_list.table.separator
    if is_workbook != (out.suffix.lower() == ".xlsx"):
        ending = "must end" if is_workbook else "must not end"
        raise UatError(f"The copy keeps the format of {source}, so --out {ending} in .xlsx.")
    if len(assignments) > 1 and class_list.is_worksheet:
        raise UatError(f"{source} is a Moodle worksheet, which is for one assignment. Name it.")
    present = [each for each in assignments if matching_columns(class_list, course, each.name, column)]
    columns = {each: grade_column(class_list, course, each.name, column) for each in present or assignments}
    if len(set(columns.values())) < len(columns):
        raise UatError("Two assignments have the title of one column. Export them one at a time.")
    results = {records.name: _grades(records, class_list, own, options) for records, own in columns.items()}
    grades = {place: grade for result in results.values() for place, grade in result.grades.items()}
    write_file(out, rewritten(class_list.table, grades))
    return {records.name: results.get(records.name) for records in assignments}


def _maximum(path: Path, column: GradeColumn, scale: bool, out_of: float | None) -> float | None:
    """What the column is out of. A column with a unit is an LMS's, and so has a maximum, stated or not."""
    stated = read_number(column.maximum)
    if out_of and stated and out_of != stated:
        raise UatError(f"{path} says that '{column.heading}' is out of {stated:g}. Leave out --out-of.")
    if scale and not out_of and stated is None and (column.maximum or column.unit):
        cause = f"does not say what '{column.heading}' is out of"
        if column.maximum:
            cause = f"says that '{column.heading}' is out of '{column.maximum}', which is not a plain number"
        hint = " For a Moodle assignment, its grading worksheet is the better file." if column.item else ""
        raise UatError(f"{path} {cause}. Give its maximum in the LMS, like --out-of 100. {NO_SCALE}{hint}")
    return out_of or stated


def _grades(
    records: AnyRecords, class_list: ClassList, column: GradeColumn, options: ExportOptions
) -> ColumnGrades:
    maximum = _maximum(class_list.table.path, column, options.scale, options.out_of)
    grades: dict[tuple[int, int], float | str] = {}
    upload = WorksheetUpload(records, class_list) if class_list.is_worksheet else None
    rows = _rows_by_student(records, class_list, upload)
    notes = upload.prepare() if upload else []
    class_status = statuses(records)
    rows = {class_status.spelling(id): row for id, row in rows.items()}
    everyone, scaled_to = list(class_status), maximum if options.scale else None
    # They differ where a dropped question was not on every copy.
    totals = sorted({each.max_score for each in everyone if each.score is not None and each.max_score})
    totals = totals or [records.max_score]
    if totals != [maximum]:
        out_of = " or ".join(f"{total:g}" for total in totals)
        stated = "no maximum" if maximum is None else f"a maximum of {maximum:g}"
        notes.append(
            f"Scaled from {out_of} points to the column's {maximum:g}. {NO_SCALE}"
            if scaled_to and all(totals)
            else f"The grades are out of {out_of}, and the column states {stated}."
        )
    for status in everyone:
        id, score = status.student.id, status.score
        if not (row := rows.get(id)):
            if status.state not in ("missing", "excused"):
                notes.append(f"{id} handed in work, but has no row in the file.")
            continue
        before = row.cells[column.index]
        if EXCUSED.fullmatch(before):
            if score is not None:
                notes.append(f"{id} stays {before}, though their work earns {score:g}.")
        elif status.state == "excused":
            if class_list.is_canvas:
                grades[row.number - 1, column.index] = "EX"
            else:
                notes.append(
                    f"{id} is excused, which this file cannot say. {_how_to_excuse(class_list, column)}"
                )
        elif score is None:
            why = f"{id} is {'waiting for hand marks' if status.state == 'graded' else status.state}."
            if read_number(before) is not None:
                notes.append(f"{why} The {before} already in the file is still there, and is not final.")
            elif status.state != "missing":
                notes.append(f"{why} No grade was written.")
        elif records.max_score and not status.max_score:
            notes.append(f"No grade was written for {id}, since all that they were asked has been dropped.")
        elif upload and (obstacle := upload.obstacle(status.owner, row)):
            notes.append(f"No grade was written for {id}, whose work earns {score:g}: {obstacle}")
        else:
            factor = scaled_to / status.max_score if scaled_to and status.max_score else 1
            grade = score if factor == 1 else round(score * factor, 2)
            grades[row.number - 1, column.index] = grade
            notes += [f"{id}: {doubt}" for doubt in _doubts(status, grade, before, maximum)]
    matched = {row.number for row in rows.values()}
    notes += [
        f"Row {row.number} ({row.label}) matches nobody on the roster, and is as it was."
        for row in class_list.rows
        if row.number not in matched
    ]
    if upload:
        notes += upload.advice()
    elif column.item:
        notes += gradebook_advice(class_list)
    return ColumnGrades(column, grades, notes)


def _how_to_excuse(class_list: ClassList, column: GradeColumn) -> str:
    if class_list.is_worksheet or column.item:
        return "Their cell is as it was. Tick Excluded for them in the single view of Moodle's gradebook."
    return "Their cell is as it was. Exempt them in the LMS's gradebook."


def _doubts(status: Status, grade: float, before: str, maximum: float | None) -> Iterator[str]:
    if (old := read_number(before)) is not None and abs(old - grade) > 0.00501:
        yield f"{grade:g} replaces {before}."
    if maximum and grade > maximum:
        yield f"{grade:g} is over the column's maximum, so the LMS may skip it."
    if status.lateness.doubt:
        yield status.lateness.doubt
    yield from (flag for flag in status.flags if AFTER_FEEDBACK in flag)
    if any(mark.needs_review and mark.manual is not None for mark in status.marks.rows.values()):
        yield "The grade includes a hand mark given to an earlier answer."


def _rows_by_student(
    records: AnyRecords, class_list: ClassList, upload: WorksheetUpload | None
) -> dict[str, StudentRow]:
    index, path = StudentIndex(records.gradebook), class_list.table.path
    rows: dict[str, StudentRow] = {}
    for row in class_list.rows:
        id = upload.students.get(row.participant) if upload else index.find(row.ids)
        id = id or index.by_mailbox(row.ids.get("email", ""))
        if id in rows:
            raise UatError(f"Rows {rows[id].number} and {row.number} of {path} are both {id}. Delete one.")
        if id:
            rows[id] = row
    if not rows and class_list.is_anonymous:
        raise UatError(f"{path} names no student. {REVEAL_IDENTITIES}.")
    if not rows:
        raise UatError(
            f"No row of {path} matches a student. Run `uat roster` on it, or name its ids with --id-column."
        )
    return rows
