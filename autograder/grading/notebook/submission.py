"""The files that a student handed in, read within the limits."""

import hashlib
import io
import re
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from autograder.files import archives
from autograder.files.archives import FileEntry
from autograder.grading import limits
from autograder.grading.notebook.notebook_file import Unreadable

NOTEBOOK = re.compile(r"\.ipynb\b|\.json$", re.IGNORECASE)
UNGRADED_FOLDERS = re.compile(r"(^|/)(feedback|venv|node_modules)/")
DEEPEST_FOLDER = 20


@dataclass
class Submission:
    """The files that can matter to a grade. `refusal` says why there are none."""

    files: dict[str, bytes] = field(default_factory=dict)  # notebooks, Python files and zips
    data: dict[str, bytes] = field(default_factory=dict)  # the other files, which code or an essay may use
    ignored: list[str] = field(default_factory=list)
    refusal: str = ""
    is_forbidden: bool = False  # the refusal comes from a file's permissions, and is no fault of the student

    def digest(self) -> str:
        """The digest leaves `data` out, so a stray file never makes graded work count as handed in anew."""
        return _digest(self.refusal, self.files)

    def data_digest(self) -> str:
        return _digest("", self.data)


def _digest(start: str, files: dict[str, bytes]) -> str:
    digest = hashlib.sha256(start.encode())
    for name, content in files.items():
        digest.update(repr((name, len(content))).encode() + content)
    return digest.hexdigest()


def may_be_notebook(name: str) -> bool:
    """Whether a file of this name can be a notebook, or a zip that holds one."""
    return bool(NOTEBOOK.search(name)) or name.lower().endswith(".zip")


def read_folder(folder: Path) -> Submission:
    """Never follows a link, and never reads past the limits."""
    submission, total, data = Submission(), 0, []
    try:
        if folder.is_symlink():
            raise Unreadable("The submission's folder is a link, which is never followed.")
        entries = (each for each in archives.folder_entries(folder, enter=_is_work) if _is_work(each.path))
        for count, entry in enumerate(entries):
            if count >= limits.FILES:
                raise Unreadable(f"The submission has more than {limits.FILES} files.")
            if not entry.is_file:
                submission.ignored.append(f"{entry.path} (a link, which is never followed)")
            elif _is_code(entry.path) or may_be_notebook(entry.path):
                total = _add_size(total, entry)
                submission.files[entry.path] = entry.read()
            elif entry.path not in ("timestamp.txt", "submission_secret.txt"):
                data.append(entry)
        submission.data = {entry.path: entry.read() for entry in _smallest(data)}
        submission.ignored += [entry.path for entry in data if entry.path not in submission.data]
    except Unreadable as refusal:
        return Submission(refusal=str(refusal))
    except PermissionError as error:
        return Submission(refusal=f"this account may not read {error.filename}", is_forbidden=True)
    return submission


def unzipped(submission: Submission) -> tuple[dict[str, bytes], list[str]]:
    """The files and each zip's contents, and a sentence for each zip that would not open."""
    files, faults, total = submission.files | submission.data, [], 0
    for name in (name for name in submission.files if name.lower().endswith(".zip")):
        try:
            found = archives.zip_entries(io.BytesIO(submission.files[name]))
            entries = [each for each in found if _is_work(each.path.removeprefix("./"))]
            code = [each for each in entries if _is_code(each.path)]
            data = [each for each in entries if not _is_code(each.path)]
            for entry in code[: limits.FILES] + _smallest(data):
                total = _add_size(total, entry)
                files[f"{name}/{entry.path}"] = entry.read()
        except archives.ZipError as error:
            faults.append(f"{name} cannot be opened as a zip ({error.cause}).")
    return files, faults


def _is_work(path: str) -> bool:
    is_too_deep = path.endswith("/") and path.count("/") > DEEPEST_FOLDER
    return not (is_too_deep or archives.CLUTTER.search(path) or UNGRADED_FOLDERS.search(path))


def _is_code(path: str) -> bool:
    return bool(NOTEBOOK.search(path)) or path.endswith(".py")


def _smallest(data: list[FileEntry]) -> list[FileEntry]:
    """As many data files as the limit allows. A large one that nothing reads must not cost a grade."""
    data = sorted(data, key=lambda entry: (entry.size, entry.path))[: limits.FILES]
    totals = accumulate(entry.size for entry in data)
    return [entry for entry, total in zip(data, totals, strict=True) if total <= limits.BESIDE_BYTES]


def _add_size(total: int, entry: FileEntry) -> int:
    if entry.size > archives.FILE_BYTES:
        raise Unreadable(f"{entry.path} {archives.TOO_LARGE}.")
    if total + entry.size > limits.SUBMISSION_BYTES:
        raise Unreadable(f"The submission is over the limit of {limits.SUBMISSION_BYTES // limits.MB} MB.")
    return total + entry.size
