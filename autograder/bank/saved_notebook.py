"""The student's notebook as it was last saved. A kernel cannot see Markdown cells in any other way."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.bank.answer_status import Status
from autograder.bank.run_log import RunLog, is_validating, plain_source

IS_INTERNAL = True  # so none of its names becomes a part of `uat`

SHORTEST_LANDMARK = 12  # a student might write a shorter line too
LANDMARK_LENGTH = 80


class NotFound(Exception):
    """The message is a sentence that says why the saved notebook cannot be read."""


@dataclass(frozen=True)
class Landmark:
    """A released cell, which is known by its id or, where an editor has dropped that, by one of its lines."""

    id: str = ""
    line: str = ""
    problem: str = ""
    essay: str = ""  # the essay's number, if the cell belongs to that part
    starter: Sequence[str] = ()  # the lines of the cell in which an essay is written


class SavedNotebook:
    def __init__(self, path: Path, landmarks: Sequence[Landmark]) -> None:
        self.path, self.saved_at = path, path.stat().st_mtime
        self.code: dict[str, str] = {}  # each code cell's source, and the problem in which it stands
        self.essays: dict[str, str] = defaultdict(str)
        self._printed = ""
        self._by_id = {each.id: each for each in landmarks}
        self._by_line = {each.line: each for each in landmarks if each.line}
        self._starters = {line for each in landmarks for line in each.starter}
        self._place = Landmark()
        for cell in json.loads(path.read_bytes())["cells"]:
            self._read(cell)

    def shown_status(self, name: str) -> Status | None:
        """What an answer's self-check showed when the notebook was saved."""
        found = re.search(rf"^([○✗●✓]) {name}: (.*)", self._printed, re.MULTILINE)
        return Status(found[1], found[2]) if found else None

    def _read(self, cell: dict[str, Any]) -> None:
        """A cell that the student added belongs with the last landmark before it."""
        source, metadata = plain_source("".join(cell["source"])), cell.get("metadata", {})
        ids = metadata.get("nbgrader", {}).get("grade_id"), cell.get("id"), metadata.get("id")
        known = next((self._by_id[id] for id in ids if id in self._by_id), None)
        known = known or self._by_line.get(landmark_line(source))
        self._place = known or self._place
        is_essay = bool(known.starter) if known else cell["cell_type"] == "markdown"
        is_under_heading = False
        for line in map(str.strip, source.split("\n")):
            if found := self._by_line.get(line[:LANDMARK_LENGTH]):
                # A student may quote the question in the essay.
                is_under_heading = bool(found.starter) or (
                    is_under_heading and found.essay == self._place.essay
                )
                self._place, is_essay = found, is_under_heading
            elif line and is_essay and self._place.essay and line not in self._starters:
                self.essays[self._place.essay] += f"{line}\n"
        if source and cell["cell_type"] == "code":
            self.code.setdefault(source, self._place.problem)
            self._printed += "".join("".join(each.get("text", "")) for each in cell.get("outputs", []))


def landmark_line(source: str) -> str:
    """The start of the first line that is long enough to know a cell by."""
    lines = map(str.strip, source.split("\n"))
    return next((line for line in lines if len(line) >= SHORTEST_LANDMARK), "")[:LANDMARK_LENGTH]


def find_saved(log: RunLog, landmarks: Sequence[Landmark]) -> SavedNotebook:
    """Of the session's file and the notebooks in its folder, the one closest to what the kernel has run."""
    copies = []
    for path in sorted(filter(None, {log.session_file, *log.folder.glob("*.ipynb")})):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # it is no notebook
            if set(log.sources[:1]) & (saved := SavedNotebook(path, landmarks)).code.keys():
                copies.append(saved)
    if not copies:
        raise NotFound("This notebook's saved file cannot be read from here.")
    differences = {each: len(each.code.keys() ^ set(log.sources)) for each in copies}
    closest = [each for each in copies if differences[each] == min(differences.values())]
    # Validate starts a kernel of its own, which is not told its file.
    if named := [each for each in closest if each.path == log.session_file and not is_validating()]:
        return named[0]
    if len({frozenset(each.essays) for each in closest}) > 1:
        names = " and ".join(each.path.name for each in closest)
        raise NotFound(
            f"{names} have the same code but not the same essays. Keep only the one that you will hand in "
            "in this folder."
        )
    return max(closest, key=lambda each: each.saved_at)
