"""Reading an .ipynb file as any editor saves it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from autograder.grading import limits
from autograder.grading.notebook.saved_outputs import CellRun, SavedOutputs


class Unreadable(Exception):
    """Work that cannot be graded. The message is a sentence that names the cause."""


@dataclass(frozen=True)
class SubmittedCell:
    kind: str
    source: str
    ids: tuple[str, ...]  # in order of trust
    attachments: dict[str, str]  # pictures in base64, by name
    saved: CellRun
    is_locked: bool  # a cell of ours that students were not meant to edit


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: list[SubmittedCell]
    assignment: str  # that it says it belongs to, if it says
    shown_id: str  # whose numbers it last showed
    pools: dict[str, Any]  # a digest of each pool that it was built with, if it says
    python: tuple[int, ...]  # the major and minor version that it was run on, if it says
    saved: SavedOutputs


def read_notebook(name: str, content: bytes) -> Notebook:
    if not content.strip():
        raise Unreadable(f"{name} is empty.")
    try:
        data = json.loads(content, strict=False)
    except (ValueError, RecursionError):
        cut_off = content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
        raise Unreadable(f"{name} is {'cut off or damaged' if cut_off else 'not a notebook'}.") from None
    cells = _get(data, "cells")
    if not isinstance(cells, list):
        raise Unreadable(f"{name} is not a notebook.")
    if len(cells) > limits.CELLS:
        raise Unreadable(f"{name} has more than {limits.CELLS} cells.")
    saved = SavedOutputs()
    submitted = [_read_cell(cell, saved) for cell in cells]
    ours = _get(data, "metadata", "uat")
    assignment = _text(ours, "assignment")[:80]
    shown_id = saved.shown_id or _text(ours, "issued_to")
    version = re.findall(r"\d{1,3}", _text(data, "metadata", "language_info", "version"))
    python = tuple(map(int, version[:2]))
    return Notebook(name, submitted, assignment, shown_id, _dict(ours, "pools"), python, saved)


def _read_cell(cell: Any, saved: SavedOutputs) -> SubmittedCell:
    cell = cell if isinstance(cell, dict) else {}
    metadata, outputs = _dict(cell, "metadata"), cell.get("outputs")
    outputs = outputs if isinstance(outputs, list) else []
    ids = _get(metadata, "nbgrader", "grade_id"), cell.get("id"), metadata.get("id")
    source = _text(cell, "source").replace("\r\n", "\n").replace("\r", "\n")
    if outputs and "uat." in source:
        printed = "".join(_text(output, "text") for output in outputs)
        displayed = "\n".join(_text(output, "data", "text/markdown") for output in outputs)
        saved.read(source, printed, displayed)
    bundles = _dict(cell, "attachments")
    attachments = {name: _text(picture) for name in bundles for picture in _dict(bundles, name).values()}
    # Colab can save a cell that was run with no count.
    was_run = bool(cell.get("execution_count") or outputs or metadata.get("executionInfo"))
    errors = [error for output in outputs if (error := _text(output, "ename"))]
    run = CellRun(was_run, errors[0] if errors else "")
    is_locked = bool(metadata.get("uat")) and metadata.get("editable") is False
    kind = str(cell.get("cell_type"))
    return SubmittedCell(kind, source, tuple(str(id) for id in ids if id), attachments, run, is_locked)


def _get(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _dict(data: Any, key: str) -> dict[str, Any]:
    found = _get(data, key)
    return found if isinstance(found, dict) else {}


def _text(data: Any, *path: str) -> str:
    """A notebook stores text as one string or as a list of lines."""
    found = _get(data, *path)
    lines = found if isinstance(found, list) else [found]
    text = "".join([line for line in lines if isinstance(line, str)])
    return text if text.isascii() else text.encode(errors="replace").decode()
