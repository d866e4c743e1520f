"""Reading a CSV or xlsx table as people save it, with every cell as text."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.errors import UatError
from autograder.files.archives import DAMAGE

LARGEST_FILE = 50 * 2**20
MOST_ROWS = 200_000
SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Table:
    path: Path
    rows: list[list[str]]  # the whole file, so that row i is the spreadsheet's row i + 1
    header_row: int
    separator: str  # empty for xlsx
    sheet: str = ""
    other_sheets: tuple[str, ...] = ()  # that have such a table too, and were not read

    @property
    def header(self) -> list[str]:
        return [heading(cell) for cell in self.rows[self.header_row]]

    def records(self) -> list[tuple[int, list[str]]]:
        """The rows under the header that hold anything, trimmed and padded, each with its row number."""
        width = len(self.header)
        return [
            (number, [cell.strip() for cell in row] + [""] * (width - len(row)))
            for number, row in enumerate(self.rows[self.header_row + 1 :], self.header_row + 2)
            if any(cell.strip() for cell in row)
        ]


def heading(cell: str) -> str:
    """A heading without its letter case, spacing or punctuation."""
    return re.sub(r"[\W_]+", " ", cell).strip().casefold()


def read_table(
    path: Path, is_header: Callable[[Sequence[str]], bool], formulas: bool = False
) -> Table | None:
    """The table under the first row whose headings satisfy `is_header`, or None if no row does.

    With `formulas`, a workbook's formula is given as typed, and not as the value that it last had.
    """
    if path.stat().st_size > LARGEST_FILE:
        raise UatError(f"{path} is over the limit of {LARGEST_FILE // 2**20} MB for a table.")
    found = [
        Table(path, rows, index, separator, sheet)
        for rows, separator, sheet in (_sheets(path, formulas) if zipfile.is_zipfile(path) else _splits(path))
        if (index := next((i for i, row in enumerate(rows[:50]) if is_header(list(map(heading, row)))), None))
        is not None
    ]
    if found and found[0].sheet:
        return replace(found[0], other_sheets=tuple(table.sheet for table in found[1:]))
    table = max(found, key=lambda table: len(table.header), default=None)
    if table:
        _require_closed_quotes(table)
    return table


def _require_closed_quotes(table: Table) -> None:
    """A quotation mark left open swallows the rows after it."""
    for number, row in enumerate(table.rows, 1):
        if any("\n" in cell or "\r" in cell for cell in row):
            lines = io.StringIO(read_text(table.path), newline="")
            try:
                list(csv.reader(lines, delimiter=table.separator, strict=True))
            except csv.Error:
                raise UatError(
                    f"{table.path} has a quotation mark left open, in row {number} or after. Close it."
                ) from None
            return


def text_encoding(content: bytes) -> str:
    """UTF-8, or the UTF-16 that Blackboard and Excel's "Unicode text" write."""
    return json.detect_encoding(content)


def read_text(path: Path) -> str:
    content = path.read_bytes()
    try:
        return content.decode(text_encoding(content))
    except UnicodeDecodeError:
        raise UatError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.') from None


def _splits(path: Path) -> list[tuple[list[list[str]], str, str]]:
    text = read_text(path)
    try:
        return [
            (list(csv.reader(io.StringIO(text, newline=""), delimiter=each)), each, "") for each in SEPARATORS
        ]
    except csv.Error as error:
        raise UatError(
            f"{path} cannot be read as CSV: {error}. Look for a quotation mark left open."
        ) from None


def _sheets(path: Path, formulas: bool) -> list[tuple[list[list[str]], str, str]]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=not formulas)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [(_rows(sheet), "", sheet.title) for sheet in shown]
    except (KeyError, SyntaxError, TypeError, RuntimeError, *DAMAGE):
        raise UatError(f"{path} is not an xlsx workbook, or is damaged. Save it as xlsx or CSV.") from None


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    return [list(map(_cell_text, row)) for row in islice(sheet.iter_rows(), MOST_ROWS)]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format):  # an id shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)
