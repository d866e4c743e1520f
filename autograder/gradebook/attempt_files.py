"""The digests of an attempt's files. A folder is read again only once something in it has changed."""

import os
from dataclasses import dataclass
from pathlib import Path

from autograder.grading.notebook.submission import Submission, may_be_notebook, read_folder


@dataclass(frozen=True)
class Files:
    digests: tuple[str, str]
    has_notebook: bool


class FolderReader:
    def __init__(self) -> None:
        self._known: dict[Path, tuple[int, Files]] = {}

    def files(self, folder: Path) -> Files:
        stamp, files = self._known.get(folder, (None, None))
        return files if files and stamp == _stamp(folder) else self.read(folder)[1]

    def read(self, folder: Path) -> tuple[Submission, Files]:
        stamp, submission = _stamp(folder), read_folder(folder)
        digests = submission.digest(), submission.data_digest()
        files = Files(digests, any(map(may_be_notebook, submission.files)))
        self._known[folder] = stamp, files
        return submission, files


def _stamp(folder: Path) -> int:
    """A number that changes when the folder, or anything directly in it, is replaced or written to."""
    try:
        with os.scandir(folder) as entries:
            facts = [folder.lstat(), *(entry.stat(follow_symlinks=False) for entry in entries)]
    except OSError:
        return 0
    return hash(tuple((each.st_ino, each.st_size, each.st_ctime_ns) for each in facts))
