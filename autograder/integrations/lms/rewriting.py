"""A table's file with some cells changed, and everything else as it was."""

import io
import re
from collections.abc import Mapping

import webencodings

from autograder.files.tables import Table, read_text

Grades = Mapping[tuple[int, int], float | str]  # by row and column, from 0


def rewritten(table: Table, grades: Grades) -> bytes:
    content = table.path.read_bytes()
    return _as_text(table, content, grades) if table.separator else _as_workbook(table, content, grades)


def _as_text(table: Table, content: bytes, grades: Grades) -> bytes:
    text, encoding = read_text(table.path)
    byte_order_mark = content.removesuffix(webencodings.encode(text, encoding))
    separator, mark = table.separator, _decimal_mark(table)
    records = _raw_records(text, separator)
    for (row, column), grade in grades.items():
        cells = records[row][0]
        cells += [""] * (column + 1 - len(cells))
        number = (
            grade if isinstance(grade, str) else f"{grade:.4f}".rstrip("0").rstrip(".").replace(".", mark)
        )
        cells[column] = f'"{number}"' if separator in number or cells[column].startswith('"') else number
    text = "".join(separator.join(cells) + end for cells, end in records)
    return byte_order_mark + webencodings.encode(text, encoding)


def _raw_records(text: str, separator: str) -> list[tuple[list[str], str]]:
    """Each record's cells and line end. The csv module would forget which cells were quoted."""
    between = re.escape(separator)
    records, cells = [], []
    for cell, end in re.findall(rf'((?:"(?:[^"]|"")*+"?)?[^{between}\r\n]*)({between}|\r\n|\r|\n|\Z)', text):
        cells.append(cell)
        if end != separator:
            records.append((cells, end))
            cells = []
    return records


def _decimal_mark(table: Table) -> str:
    """The one that the file's own numbers have. Without any, semicolons are the sign of a decimal comma."""
    cells = (cell for _, row in table.records() for cell in row)
    if marks := [found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d+", cell))]:
        return max(".,", key=marks.count)
    return "," if table.separator == ";" else "."


def _as_workbook(table: Table, content: bytes, grades: Grades) -> bytes:
    from openpyxl import load_workbook

    book, saved = load_workbook(io.BytesIO(content), rich_text=True), io.BytesIO()
    for (row, column), grade in grades.items():
        book[table.sheet].cell(row + 1, column + 1, grade)
    book.save(saved)
    return saved.getvalue()
