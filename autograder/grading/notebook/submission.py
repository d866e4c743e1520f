"""Finding the notebooks in whatever was handed in, and reading them as any editor saves them."""

import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from autograder.grading import limits
from autograder.grading.notebook.saved_outputs import CellRun, SavedOutputs

NOTEBOOK = re.compile(r"\.ipynb\b|\.json$", re.IGNORECASE)
CLUTTER = re.compile(r"(^|/)(\.|__MACOSX|__pycache__|feedback/|venv/|node_modules/)")

File = TypeVar("File")


class Unreadable(Exception):
    """The message is a sentence that names the cause."""


@dataclass
class Submission:
    """The files that can matter to a grade. `refusal` says why there are none."""

    files: dict[str, bytes] = field(default_factory=dict)  # notebooks, Python files and zips
    data: dict[str, bytes] = field(default_factory=dict)  # the other files, which code or an essay may use
    ignored: list[str] = field(default_factory=list)
    refusal: str = ""
    is_forbidden: bool = False  # the refusal comes from a file's permissions, and is no fault of the student

    def digest(self) -> str:
        """It leaves `data` out, so that a stray file never makes graded work count as handed in anew."""
        return _digest(self.refusal, self.files)

    def data_digest(self) -> str:
        return _digest("", self.data)


def _digest(start: str, files: dict[str, bytes]) -> str:
    digest = hashlib.sha256(start.encode())
    for name, content in files.items():
        digest.update(repr((name, len(content))).encode() + content)
    return digest.hexdigest()


@dataclass(frozen=True)
class SubmittedCell:
    kind: str
    source: str
    ids: tuple[str, ...]  # in order of trust
    attachments: dict[str, str]  # pictures in base64, by name
    saved: CellRun


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: list[SubmittedCell]
    assignment: str  # that it says it belongs to, if it says
    shown_id: str  # whose numbers it last showed
    pools: dict[str, Any]  # a digest of each pool that it was built with, if it says
    python: tuple[int, ...]  # the major and minor version that it was run on, if it says
    saved: SavedOutputs


def read_folder(folder: Path) -> Submission:
    """Never follows a link, and never reads past the limits."""
    submission = Submission()
    total, others = 0, []
    try:
        for count, (name, entry) in enumerate(_walk(folder)):
            if count >= limits.FILES:
                raise Unreadable(f"The submission has more than {limits.FILES} files.")
            if not entry.is_file(follow_symlinks=False):
                submission.ignored.append(f"{name} (a link, which is never followed)")
            elif _matters(name) or name.lower().endswith(".zip"):
                total = _within_limits(name, entry.stat().st_size, total)
                submission.files[name] = Path(entry.path).read_bytes()
            elif name not in ("timestamp.txt", "submission_secret.txt"):
                others.append((entry.stat().st_size, name, Path(entry.path)))
        fitting = _smallest(others)
        submission.data = {name: path.read_bytes() for _, name, path in fitting}
        submission.ignored += [name for _, name, _ in sorted(others)[len(fitting) :]]
    except Unreadable as refusal:
        return Submission(refusal=str(refusal))
    except PermissionError as error:
        return Submission(refusal=f"this account may not read {error.filename}", is_forbidden=True)
    return submission


def _smallest(files: list[tuple[int, str, File]]) -> list[tuple[int, str, File]]:
    """As many data files as the limit allows. A large one that nothing reads must not cost a grade."""
    files = sorted(files, key=lambda file: file[:2])[: limits.FILES]
    totals = accumulate(size for size, _, _ in files)
    return [file for file, total in zip(files, totals, strict=True) if total <= limits.BESIDE_BYTES]


def _walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    if folder.is_symlink():
        raise Unreadable("The submission's folder is a link, which is never followed.")
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name = _valid_text(prefix + entry.name)
        if entry.is_dir(follow_symlinks=False):
            if not CLUTTER.search(f"{name}/") and name.count("/") < 20:
                yield from _walk(Path(entry.path), f"{name}/")
        elif not CLUTTER.search(name):
            yield name, entry


def _matters(name: str) -> bool:
    return bool(NOTEBOOK.search(name)) or name.endswith(".py")


def _within_limits(name: str, size: int, total: int) -> int:
    if size > limits.FILE_BYTES:
        raise Unreadable(f"{name} is over the limit of {limits.FILE_BYTES // limits.MB} MB for a file.")
    if total + size > limits.SUBMISSION_BYTES:
        raise Unreadable(f"The submission is over the limit of {limits.SUBMISSION_BYTES // limits.MB} MB.")
    return total + size


def unzipped(submission: Submission) -> tuple[dict[str, bytes], list[str]]:
    """The files and each zip's contents, and a sentence for each zip that would not open."""
    files, faults, total = {**submission.files, **submission.data}, [], 0
    for name in (name for name in submission.files if name.lower().endswith(".zip")):
        try:
            with zipfile.ZipFile(io.BytesIO(submission.files[name])) as archive:
                entries = [
                    each
                    for each in archive.infolist()
                    if not each.is_dir() and not CLUTTER.search(each.filename.removeprefix("./"))
                ]
                data = [
                    (each.file_size, each.filename, each) for each in entries if not _matters(each.filename)
                ]
                wanted = [each for each in entries if _matters(each.filename)][: limits.FILES]
                for entry in wanted + [each for _, _, each in _smallest(data)]:
                    total = _within_limits(entry.filename, entry.file_size, total)
                    with archive.open(entry) as member:
                        files[f"{name}/{entry.filename}"] = member.read(entry.file_size)
        except (Unreadable, MemoryError):
            raise
        except Exception as error:  # each method of compression has errors of its own
            faults.append(f"{name} cannot be opened as a zip ({error}).")
    return files, faults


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
    handed = [_read_cell(cell, saved) for cell in cells]
    assignment = _joined(_get(data, "metadata", "uat", "assignment"))
    shown = saved.shown_id or _joined(_get(data, "metadata", "uat", "issued_to"))
    pools = _get(data, "metadata", "uat", "pools")
    version = re.findall(r"\d{1,3}", _joined(_get(data, "metadata", "language_info", "version")))
    return Notebook(
        name,
        handed,
        assignment[:80],
        shown,
        pools if isinstance(pools, dict) else {},
        tuple(map(int, version[:2])),
        saved,
    )


def _read_cell(cell: Any, saved: SavedOutputs) -> SubmittedCell:
    ids = _get(cell, "metadata", "nbgrader", "grade_id"), _get(cell, "id"), _get(cell, "metadata", "id")
    source = re.sub(r"\r\n?", "\n", _joined(_get(cell, "source")))
    outputs, bundles = _get(cell, "outputs"), _get(cell, "attachments")
    outputs = outputs if isinstance(outputs, list) else []
    if "uat." in source:
        printed = "".join(_joined(_get(output, "text")) for output in outputs)
        displayed = "\n".join(_joined(_get(output, "data", "text/markdown")) for output in outputs)
        saved.read(source, printed, displayed)
    attachments = {
        name: _joined(content)
        for name, bundle in (bundles.items() if isinstance(bundles, dict) else ())
        for content in (bundle.values() if isinstance(bundle, dict) else ())
    }
    # Colab can save a cell that was run with no count.
    was_run = bool(_get(cell, "execution_count") or outputs or _get(cell, "metadata", "executionInfo"))
    error = next(filter(None, (_joined(_get(output, "ename")) for output in outputs)), "")
    kind = str(_get(cell, "cell_type"))
    return SubmittedCell(
        kind, source, tuple(map(str, filter(None, ids))), attachments, CellRun(was_run, error)
    )


def _get(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _joined(text: Any) -> str:
    lines = text if isinstance(text, list) else [text]
    return _valid_text("".join(line for line in lines if isinstance(line, str)))


def _valid_text(text: str) -> str:
    return text.encode(errors="replace").decode()
