"""A student's attempts: the latest in submitted/, and the others in attempts/."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.archives import FileEntry, file_entry, folder_entries
from autograder.files.writing import make_folder, write_file
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import sent_at
from autograder.gradebook.ordinary.layout import laid_out
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.receipts import RECEIPTS, Receipt, Recency, read_receipt, recency, write_receipt
from autograder.grading import limits
from autograder.grading.notebook.submission import may_be_notebook

DRAFT = "it is a draft"


@dataclass
class Attempt:
    """The files that a student handed in at one time."""

    receipt: Receipt
    sent: datetime | None = None
    files: dict[str, FileEntry] = field(default_factory=dict)

    @property
    def has_notebook(self) -> bool:
        return any(map(may_be_notebook, self.files))

    @property
    def recency(self) -> Recency:
        return recency(self.sent, self.receipt)

    def is_same(self, other: "Attempt") -> bool:
        return self.receipt.digest == other.receipt.digest and self.compare_time(other) == 0

    def compare_time(self, other: "Attempt") -> float:
        """Positive if this one is known to be later, negative if earlier, and otherwise 0."""
        if self.receipt.serial and other.receipt.serial:
            return self.receipt.serial - other.receipt.serial
        return self.sent.timestamp() - other.sent.timestamp() if self.sent and other.sent else 0

    def supersedes(self, other: "Attempt") -> bool:
        if self.has_notebook != other.has_notebook:
            return self.has_notebook
        if difference := self.compare_time(other):
            return difference > 0
        return bool(self.sent or not other.sent) and self.receipt.saved >= other.receipt.saved


class Attempts:
    """Each `add` method returns an outcome (new, replaced, unchanged, set aside or draft) and the folder."""

    def __init__(self, course: Course, student: str, name: str) -> None:
        self.current = course.folder("submitted", student, name)
        self._aside = course.folder("attempts", student, name)
        self._course, self._name = course, name
        self._staging = course.private / "collecting" / name

    def others(self) -> list[Path]:
        """The folders of the attempts in attempts/, in the order in which they were set aside."""
        numbered = [path for path in self._aside.glob("*") if path.name.isdecimal()]
        return sorted(numbered, key=lambda path: int(path.name))

    def add(self, attempt: Attempt) -> tuple[str, Path]:
        """Store an attempt, which counts if it supersedes the current one."""
        self._require_no_link()
        if not self.current.exists():
            return "new", self._make_current(attempt)
        current = stored_attempt(self.current)
        if attempt.is_same(current):
            if attempt.sent and not current.sent:
                write_time(self.current, attempt.sent)
            receipt = replace(
                attempt.receipt, chosen=current.receipt.chosen, chosen_over=current.receipt.chosen_over
            )
            if receipt.system and replace(receipt, saved=current.receipt.saved) != current.receipt:
                write_receipt(self.current, receipt)
            return "unchanged", self.current
        if attempt.supersedes(current) and not self._among_others(attempt):
            return "replaced", self._make_current(attempt)
        return self.add_aside(attempt)

    def add_aside(self, attempt: Attempt) -> tuple[str, Path]:
        """Store an attempt in attempts/."""
        self._require_no_link()
        if not (folder := self._among_others(attempt)):
            return "set aside", self.put_aside(self._stage(attempt))
        if attempt.sent and not stored_attempt(folder).sent:
            write_time(folder, attempt.sent)
        if (receipt := read_receipt(folder)).void != attempt.receipt.void and attempt.sent:
            write_receipt(folder, replace(receipt, void=attempt.receipt.void))
        return "set aside", folder

    def put_aside(self, folder: Path) -> Path:
        """Move a folder of files into attempts/."""
        self._require_no_link()
        return folder.rename(self._next_folder())

    def add_draft(self, attempt: Attempt) -> tuple[str, Path]:
        """Store an LMS's draft, which does not count unless a person has made it count."""
        if self.current.exists() and attempt.is_same(current := stored_attempt(self.current)):
            if current.sent or not current.receipt.system:
                return "unchanged", self.current
            # It was collected without the worksheet, when nothing showed that it was a draft.
            if attempt.sent:
                write_time(self.current, attempt.sent)
            self.set_aside_current(DRAFT)
        return "draft", self.add_aside(replace(attempt, receipt=replace(attempt.receipt, void=DRAFT)))[1]

    def replace_current(self, source: Path, sent: datetime | None, partners: Sequence[str]) -> None:
        """Make a file or a folder count. A folder from attempts/ keeps its time and its receipt."""
        if source.is_dir():
            found = stored_attempt(source)
        else:
            found = Attempt(Receipt(), files=_work_among([file_entry(source.resolve(), source.name)]))
        files = read_within_limits(found.files)
        if not found.has_notebook:
            raise UatError(f"{source} holds no notebook to collect. Name an .ipynb file, or its folder.")
        receipt = replace(found.receipt, saved=found.receipt.saved or datetime.now().timestamp())
        if not receipt.system:  # feedback still goes back the way that the earlier attempt came
            before = read_receipt(self.current)
            receipt = replace(
                receipt,
                system=before.system,
                account=before.account,
                prefix=before.prefix,
                members=before.members,
            )
        now, over = datetime.now().timestamp(), self._latest_of(partners)
        receipt = replace(receipt, digest=digest_of(files), chosen=now, chosen_over=over, void="")
        attempt = Attempt(receipt, sent or found.sent, files)
        self._require_no_link()
        if sent and not found.sent and (original := self._among_others(found)):
            write_time(original, sent)  # or it would pass for another attempt, and one that was not late
        if self.current.exists() and attempt.is_same(current := stored_attempt(self.current)):
            write_receipt(self.current, replace(current.receipt, chosen=now, chosen_over=over))
        else:
            self._make_current(attempt)

    def set_aside_current(self, void: str = "") -> None:
        """`void` says why the attempt can never count, if it cannot."""
        self._require_no_link()
        if void:
            write_receipt(self.current, replace(read_receipt(self.current), void=void))
        self.put_aside(self.current)

    def _latest_of(self, students: Sequence[str]) -> Recency:
        folders = (self._course.folder("submitted", id, self._name) for id in students)
        return max((stored_attempt(each).recency for each in folders if each.is_dir()), default=(0, 0, 0))

    def _make_current(self, attempt: Attempt) -> Path:
        staged = self._stage(attempt)
        make_folder(self.current.parent)
        if not self.current.exists():
            return staged.rename(self.current)
        previous = self._next_folder()
        try:
            self.current.rename(previous)
            return staged.rename(self.current)
        finally:
            if not self.current.exists():
                previous.rename(self.current)

    def _among_others(self, attempt: Attempt) -> Path | None:
        return next((folder for folder in self.others() if attempt.is_same(stored_attempt(folder))), None)

    def _stage(self, attempt: Attempt) -> Path:
        shutil.rmtree(self._staging, ignore_errors=True)
        for name, entry in self._laid_out(attempt.files).items():
            write_file(self._staging / name, entry.read())
        write_receipt(self._staging, attempt.receipt)
        if attempt.sent:
            write_time(self._staging, attempt.sent)
        return self._staging

    def _laid_out(self, files: dict[str, FileEntry]) -> dict[str, FileEntry]:
        """nbgrader finds a notebook by its name."""
        if self._name not in self._course.names:
            with Gradebook(self._course) as gradebook:
                return laid_out(OrdinaryRecords(gradebook, self._name), files)
        notebooks = [name for name in files if name.lower().endswith(".ipynb")]
        return {
            f"{self._name}.ipynb" if notebooks == [name] and "/" not in name else name: entry
            for name, entry in files.items()
        }

    def _next_folder(self) -> Path:
        make_folder(self._aside)
        return self._aside / str(max((int(path.name) for path in self.others()), default=0) + 1)

    def _require_no_link(self) -> None:
        for folder in (self.current, self.current.parent, self._aside, self._aside.parent):
            if folder.is_symlink():
                raise OSError(f"{folder} is a link, which is never followed")


def stored_attempt(folder: Path) -> Attempt:
    try:
        sent = sent_at(folder)
    except ValueError:
        sent = None
    receipt, files = read_receipt(folder), _work_among(folder_entries(folder))
    # The receipt's digest is of the files as they came, so a repair by staff survives another collection.
    return Attempt(replace(receipt, digest=receipt.digest or digest_of(files)), sent, files)


def digest_of(files: Mapping[str, FileEntry]) -> str:
    """A digest of the contents alone, since an LMS renames files."""
    digests = sorted(hashlib.sha256(entry.read()).digest() for entry in files.values())
    return hashlib.sha256(b"".join(digests)).hexdigest()


def read_within_limits(files: Mapping[str, FileEntry]) -> dict[str, FileEntry]:
    """The same entries, each of which now reads its file only once."""
    if len(files) > limits.FILES or sum(entry.size for entry in files.values()) > limits.SUBMISSION_BYTES:
        megabytes = limits.SUBMISSION_BYTES // limits.MB
        raise OSError(f"it is over the limit of {limits.FILES} files or {megabytes} MB")
    return {name: replace(entry, read=cache(entry.read)) for name, entry in files.items()}


def write_time(folder: Path, sent: datetime) -> None:
    write_file(folder / "timestamp.txt", f"{sent.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC")


def _work_among(entries: Iterable[FileEntry]) -> dict[str, FileEntry]:
    work = (entry for entry in entries if not entry.fault and not entry.is_clutter)
    return {entry.path: entry for entry in work if entry.path not in RECEIPTS}
