"""Reading a CSV or xlsx table as people save it, with every cell as text."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import webencodings

from autograder.errors import UatError
from autograder.files.archives import DAMAGE, MB

LARGEST_FILE = 50 * MB
MOST_ROWS = 200_000
MOST_TITLE_ROWS = 50
SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Table:
    path: Path
    rows: list[list[str]]  # the whole file, so that row i is the spreadsheet's row i + 1
    header_row: int = 0
    separator: str = ""  # empty for xlsx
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
        raise UatError(f"{path} is over the limit of {LARGEST_FILE // MB} MB for a table.")
    found = []
    for table in _sheets(path, formulas) if zipfile.is_zipfile(path) else _splits(path):
        top = table.rows[:MOST_TITLE_ROWS]
        if headers := [index for index, row in enumerate(top) if is_header(list(map(heading, row)))]:
            found.append(replace(table, header_row=headers[0]))
    if not found:
        return None
    if found[0].sheet:
        return replace(found[0], other_sheets=tuple(table.sheet for table in found[1:]))
    # The headings decide the separator. A guess from the rows goes wrong on "Doe, J" and on decimal commas.
    table = max(found, key=lambda table: len(table.header))
    _require_closed_quotes(table)
    return table


def read_text(path: Path) -> tuple[str, webencodings.Encoding]:
    """UTF-8, or the UTF-16 of Blackboard and Excel. Any other encoding would be a guess at people's names."""
    with suppress(UnicodeDecodeError):
        text, encoding = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
        if "\0" not in text[:2]:  # as in UTF-32, or in UTF-16 that has no byte order mark
            return text, encoding
    raise UatError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.')


def _csv_rows(text: str, separator: str, strict: bool = False) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict))


def _splits(path: Path) -> list[Table]:
    text, _ = read_text(path)
    try:
        return [Table(path, _csv_rows(text, separator), separator=separator) for separator in SEPARATORS]
    except csv.Error as error:
        raise UatError(f"{path} is not valid CSV: {error}. Look for a quotation mark left open.") from None


def _require_closed_quotes(table: Table) -> None:
    """A quotation mark left open swallows the rows after it into one cell."""
    multiline = [number for number, row in enumerate(table.rows, 1) if re.search("[\r\n]", "".join(row))]
    if multiline:
        try:
            _csv_rows(read_text(table.path)[0], table.separator, strict=True)
        except csv.Error:
            raise UatError(
                f"{table.path} has a quotation mark left open, in row {multiline[0]} or after. Close it."
            ) from None


def _sheets(path: Path, formulas: bool) -> list[Table]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=not formulas)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [Table(path, _rows(sheet), sheet=sheet.title) for sheet in shown]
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
