"""The answer sheet that TAs fill in, and the table of keys, which is that sheet filled in rightly."""

import hashlib
import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from autograder.bank.handout import Handout
from autograder.exams.copies import Copy, Exam
from autograder.exams.scans.layout import label_order
from autograder.files.spreadsheets import write_csv, write_table
from autograder.files.writing import read_versioned, write_versioned
from autograder.render.paper import Box, boxes, essays

FORMAT = 1
WHO = ["copy", "student", "name"]
KEYS = "keys.csv"

Row = dict[str, Any]  # it has a key for each box that its copy has


class Sheets:
    """A digest of each sheet is stored as it is written. One that differs has been typed in, and is kept."""

    def __init__(self, exam: Exam) -> None:
        self.exam, self.record = exam, exam.folder / ".sheets.json"
        self.written = read_versioned(self.record, FORMAT).get("sheets", {})

    def typed_in(self) -> list[Path]:
        return [
            path
            for path in sorted(self.exam.folder.glob("answers*"))
            if path.suffix in (".csv", ".xlsx")
            and _digest(path) != self.written.get(path.name, {}).get("digest")
        ]

    def write(self, copies: Sequence[Copy]) -> list[Path]:
        """Write the table of keys, and blank sheets for the copies that no kept sheet lists."""
        names = self.exam.roster()
        keys: list[Row] = [
            dict(zip(WHO, (copy.code, copy.student, names.get(copy.student, "")), strict=True))
            | _keys(self.exam.handout(copy, "paper"))
            for copy in copies
        ]
        labels = {label for row in keys for label in row if label not in WHO}
        columns = WHO + sorted(labels, key=label_order)
        write_csv(self.exam.folder / KEYS, columns, keys)
        blank = [{column: row[column] if column in WHO else "" for column in row} for row in keys]
        paths = [self._write_blank(suffix, columns, blank) for suffix in (".xlsx", ".csv")]
        return [path for path in paths if path]

    def _write_blank(self, suffix: str, columns: list[str], rows: list[Row]) -> Path | None:
        kept = self.typed_in()
        for number in count(1):
            path = self.exam.folder / (f"answers{suffix}" if number == 1 else f"answers-{number}{suffix}")
            if path not in kept:
                break
            listed = set(self.written.get(path.name, {}).get("copies", ()))
            rows = [row for row in rows if row["copy"] not in listed]
        if not rows:
            return None
        write_table(path, columns, rows, "Answers", fixed_columns=len(WHO))
        self.written[path.name] = {"digest": _digest(path), "copies": [row["copy"] for row in rows]}
        write_versioned(self.record, FORMAT, sheets=self.written)
        return path


def _keys(handout: Handout) -> Row:
    """An essay's entry is its points."""
    points = {essay.label: round(essay.part.points, 2) for essay in essays(handout)}
    return {box.label: _key(box) for box in boxes(handout)} | points


def _key(box: Box) -> float | str:
    printed = box.blank.printed(box.blank.key_for(box.variant))
    return json.loads(printed) if box.blank.is_numeric else printed


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
