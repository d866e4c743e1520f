"""Laying a download's files out as nbgrader needs them. An LMS renames files, and students zip them."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath

from autograder.files.archives import FileEntry, ZipError, zip_entries
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.receipts import RECEIPTS
from autograder.grading import limits
from autograder.grading.notebook.notebook_file import Unreadable, read_notebook

COPY_MARK = re.compile(r"(-\d+| ?\(\d+\)|-copy\d+)$", re.IGNORECASE)  # from Canvas, browsers and Jupyter

Files = Mapping[str, FileEntry]


def laid_out(records: OrdinaryRecords, files: Files) -> dict[str, FileEntry]:
    """The same work, with each file that can be recognised under the name that it was handed out with."""
    files = _unwrapped(_unzipped(files))
    names = right_names(records, files)
    return {names.get(path, path): entry for path, entry in files.items() if path.casefold() not in RECEIPTS}


def right_names(records: OrdinaryRecords, files: Files) -> dict[str, str]:
    """The name that each renamed file should have. Where two could have the same, neither gets it."""
    expected = [*(each.file for each in records.notebooks.values()), *records.source_files]
    guesses = {
        path: _by_name(path, expected) or _by_cells(records, path, entry)
        for path, entry in files.items()
        if path not in expected
    }
    claims = Counter(guesses.values())
    return {path: name for path, name in guesses.items() if name and claims[name] == 1 and name not in files}


def _by_name(path: str, expected: list[str]) -> str:
    given = PurePosixPath(path)
    plain = str(given.parent / (COPY_MARK.sub("", given.stem) + given.suffix))
    by_folded = {name.casefold(): name for name in expected}
    return by_folded.get(path.casefold()) or by_folded.get(plain.casefold(), "")


def _by_cells(records: OrdinaryRecords, path: str, entry: FileEntry) -> str:
    """The one notebook with which this file shares most cells."""
    if not _is_notebook(path) or "/" in path:
        return ""
    try:
        ids = {id for cell in read_notebook(path, entry.read()).cells for id in cell.ids}
    except (Unreadable, OSError):
        return ""
    shared = {each.file: len(ids & each.sources.keys()) for each in records.notebooks.values()}
    best = [file for file, number in shared.items() if number == max(shared.values()) > 0]
    return best[0] if len(best) == 1 else ""


def _unzipped(files: Files) -> Files:
    """A lone zip is opened if there is no notebook beside it. One that cannot be is left for a person."""
    zips = [path for path in files if path.lower().endswith(".zip")]
    if len(zips) != 1 or any(map(_is_notebook, files)):
        return files
    with suppress(ZipError):
        entries = list(islice(zip_entries(io.BytesIO(files[zips[0]].read())), limits.FILES + 1))
        fits = len(entries) <= limits.FILES and sum(each.size for each in entries) <= limits.SUBMISSION_BYTES
        inside = {"/".join(each.parts): each for each in entries if not each.fault and not each.is_clutter}
        if fits and any(map(_is_notebook, inside)):
            for entry in inside.values():
                entry.read()  # to find any damage now
            return {path: entry for path, entry in files.items() if path != zips[0]} | inside
    return files


def _unwrapped(files: Files) -> Files:
    """If one folder has all the notebooks, its files come to the top."""
    folders = {path.rpartition("/")[0] for path in files if _is_notebook(path)}
    if len(folders) != 1:
        return files
    prefix = f"{folders.pop()}/"
    unwrapped = {path.removeprefix(prefix): entry for path, entry in files.items()}
    return unwrapped if len(unwrapped) == len(files) else files


def _is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")
