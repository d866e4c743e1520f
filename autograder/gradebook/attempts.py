"""A student's attempts: the one that counts in submitted/, and the others in attempts/."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from autograder.course.folder import Course
from autograder.files.archives import FileEntry, folder_entries
from autograder.files.writing import make_folder, write_file
from autograder.gradebook.deadlines import sent_at
from autograder.gradebook.receipts import RECEIPT, RECEIPTS, Receipt, read_receipt
from autograder.grading.notebook.submission import may_be_notebook


@dataclass(frozen=True)
class Version:
    """What tells one attempt from another."""

    receipt: Receipt
    sent: datetime | None
    has_notebook: bool

    def is_same(self, other: "Version") -> bool:
        return self.receipt.digest == other.receipt.digest and not self.lead_over(other)

    def lead_over(self, other: "Version") -> float:
        """Positive if this one is known to be later, negative if earlier, and otherwise 0."""
        if self.receipt.serial and other.receipt.serial:
            return self.receipt.serial - other.receipt.serial
        return self.sent.timestamp() - other.sent.timestamp() if self.sent and other.sent else 0

    def supersedes(self, other: "Version") -> bool:
        if self.has_notebook != other.has_notebook:
            return self.has_notebook
        if lead := self.lead_over(other):
            return lead > 0
        return bool(self.sent or not other.sent) and self.receipt.saved >= other.receipt.saved


def version_of(files: Mapping[str, bytes], receipt: Receipt, sent: datetime | None) -> Version:
    digest = hashlib.sha256(b"".join(sorted(hashlib.sha256(each).digest() for each in files.values())))
    return Version(replace(receipt, digest=digest.hexdigest()), sent, any(map(may_be_notebook, files)))


class Attempts:
    def __init__(self, course: Course, student: str, name: str) -> None:
        self.current = course.folder("submitted", student, name)
        self._shelf = course.folder("attempts", student, name)
        self._notebook = f"{name}.ipynb"
        self._draft = course.private / "collecting" / name

    def shelved(self) -> list[Path]:
        return sorted(
            (path for path in self._shelf.glob("*") if path.name.isdecimal()), key=lambda p: int(p.name)
        )

    def offer(self, files: Mapping[str, bytes], version: Version) -> tuple[str, Path]:
        """File an attempt in its place. Returns new, replaced, unchanged or shelved, and where it lies."""
        self._require_no_link()
        if not self.current.exists():
            return self.impose(files, version)
        current = stored_version(self.current)
        if version.is_same(current):
            if version.sent and not current.sent:
                write_time(self.current, version.sent)
            if (
                version.receipt.system
                and replace(version.receipt, saved=current.receipt.saved) != current.receipt
            ):
                write_file(self.current / RECEIPT, msgspec.json.encode(version.receipt))
            return "unchanged", self.current
        if version.supersedes(current) and not self._on_shelf(version):
            return self.impose(files, version)
        return self.keep(files, version)

    def keep(self, files: Mapping[str, bytes], version: Version) -> tuple[str, Path]:
        """Store an attempt that does not count."""
        self._require_no_link()
        return "shelved", self._on_shelf(version) or self._stage(files, version).rename(self._free_place())

    def impose(self, files: Mapping[str, bytes], version: Version) -> tuple[str, Path]:
        """Make this the attempt that counts."""
        self._require_no_link()
        draft = self._stage(files, version)
        make_folder(self.current.parent)
        if not self.current.exists():
            return "new", draft.rename(self.current)
        place = self._free_place()
        try:
            self.current.rename(place)
            return "replaced", draft.rename(self.current)
        finally:
            if not self.current.exists():
                place.rename(self.current)

    def shelve_current(self) -> None:
        self._require_no_link()
        self.current.rename(self._free_place())

    def _on_shelf(self, version: Version) -> Path | None:
        return next((folder for folder in self.shelved() if version.is_same(stored_version(folder))), None)

    def _stage(self, files: Mapping[str, bytes], version: Version) -> Path:
        shutil.rmtree(self._draft, ignore_errors=True)
        notebooks = [name for name in files if name.lower().endswith(".ipynb")]
        if len(notebooks) == 1 and "/" not in notebooks[0]:  # give it the name that nbgrader looks for
            files = {self._notebook if name in notebooks else name: data for name, data in files.items()}
        for name, content in {**files, RECEIPT: msgspec.json.encode(version.receipt)}.items():
            write_file(self._draft / name, content)
        if version.sent:
            write_time(self._draft, version.sent)
        return self._draft

    def _free_place(self) -> Path:
        make_folder(self._shelf)
        return self._shelf / str(max((int(path.name) for path in self.shelved()), default=0) + 1)

    def _require_no_link(self) -> None:
        for folder in (self.current, self.current.parent, self._shelf, self._shelf.parent):
            if folder.is_symlink():
                raise OSError(f"{folder} is a link, which is never followed")


def stored_version(folder: Path) -> Version:
    try:
        sent = sent_at(folder)
    except ValueError:
        sent = None
    entries = work_among(folder_entries(folder))
    # The receipt's digest is of the files as they came, so a repair by staff survives another collection.
    if (receipt := read_receipt(folder)).digest:
        return Version(receipt, sent, any(map(may_be_notebook, entries)))
    return version_of({name: entry.read() for name, entry in entries.items()}, receipt, sent)


def work_among(entries: Iterable[FileEntry]) -> dict[str, FileEntry]:
    return {
        each.path: each for each in entries if not (each.fault or each.is_clutter or each.path in RECEIPTS)
    }


def write_time(folder: Path, sent: datetime) -> None:
    write_file(folder / "timestamp.txt", f"{sent.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC")
