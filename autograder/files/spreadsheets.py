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


def write_table(
    path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, Any]], title: str, fixed_columns: int = 0
) -> None:
    """Write a workbook if the name ends in .xlsx, and otherwise CSV.

    A workbook's text cells are formatted as text, so that a 1/7 typed there stays 1/7. Where a row lacks
    a column, the cell is shaded. The first `fixed_columns` stay in view.
    """
    if path.suffix.lower() != ".xlsx":
        write_csv(path, columns, rows)
        return
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font, PatternFill

    book, shaded, content = Workbook(), PatternFill("solid", fgColor="BBBBBB"), io.BytesIO()
    sheet = book.active
    for across, column in enumerate(columns, 1):
        values = [column, *(row.get(column, ...) for row in rows)]
        for down, value in enumerate(values, 1):
            cell = sheet.cell(down, across)
            if value is ... or isinstance(value, str):
                cell.number_format = "@"
            if value is ...:
                cell.fill = shaded
            elif not isinstance(value, str):
                cell.value = value
            elif value:  # it stays text even if it starts with =
                cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub(" ", value), "s"
        sheet.cell(1, across).font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = min(60, 6 + max(map(len, map(str, values))))
    sheet.title, sheet.freeze_panes = title, sheet.cell(2, fixed_columns + 1).coordinate
    book.save(content)
    write_file(path, content.getvalue())


def _as_text(value: Any) -> Any:
    """Keep a spreadsheet from taking text for a formula."""
    looks_like_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if looks_like_formula else value
