"""What a folder of an ordinary assignment holds."""

import hashlib
from pathlib import Path

from autograder.files.archives import CLUTTER, FileEntry, folder_entries
from autograder.files.writing import digest


def work_in(folder: Path) -> list[FileEntry]:
    """The files that can matter. A student's folder has the feedback that they fetched earlier, too."""

    def matters(path: str) -> bool:
        return not CLUTTER.search(path) and not path.startswith("feedback/")

    return [each for each in folder_entries(folder, matters) if matters(each.path)] if folder.is_dir() else []


def folder_digest(folder: Path, is_source: bool = False) -> str:
    """A student's links are never followed. The notebooks of source/ count only through the gradebook."""
    facts = []
    for entry in work_in(folder):
        if is_source and entry.path.endswith(".ipynb"):
            continue
        path, content = folder / entry.path, ""
        if (entry.is_file or is_source) and path.is_file():
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        facts.append((entry.path, content))
    return digest(facts)
