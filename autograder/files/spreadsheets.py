"""Writing a table as CSV or xlsx, so that no text in it becomes a formula."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.files.writing import write_file


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)
    write_file(path, text.getvalue())


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write a workbook if the name ends in .xlsx, and otherwise CSV."""
    write = _write_workbook if path.suffix.lower() == ".xlsx" else write_csv
    write(path, columns, rows)


def _write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    from openpyxl import Workbook

    book, content = Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Grades", "A2"
    table: list[list[Any]] = [list(columns), *([row.get(column) for column in columns] for row in rows)]
    for number, values in enumerate(table, 1):
        for place, value in enumerate(values, 1):
            set_cell(sheet.cell(number, place), value)
    for cell, down in zip(sheet[1], zip(*table, strict=True), strict=True):
        sheet.column_dimensions[cell.column_letter].width = min(60, 2 + max(len(str(each)) for each in down))
    book.save(content)
    write_file(path, content.getvalue())


def set_cell(cell: Any, value: Any) -> None:
    """Text in a workbook stays text, even if it starts with =."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(value, str):
        cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub(" ", value), "s"
    else:
        cell.value = value


def _as_text(value: Any) -> Any:
    """Keep a spreadsheet from taking text for a formula."""
    looks_like_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if looks_like_formula else value
