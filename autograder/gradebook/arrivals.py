"""The record of each time that a student handed work to the server, and the inbox that keeps it safe.

An upload goes to the inbox first, which needs no lock. It stays there until it is an attempt and is graded.
"""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.archives import FileEntry
from autograder.files.writing import digest, flush_to_disk, read_versioned, write_file, write_versioned
from autograder.gradebook.attempts import Attempt, Attempts, digest_of
from autograder.gradebook.receipts import Receipt
from autograder.grading.inspection import Inspection

FORMAT = 1
SERVER = "server"  # as the system that an attempt came from
UNREADABLE = "it could not be read when it was handed in, and the student was told so"


@dataclass
class Arrival:
    name: str  # of the assignment
    student: str
    sent: datetime
    file: str = ""  # as the student named it
    size: int = 0
    sha256: str = ""
    answer_to: list[str] = field(default_factory=list)  # where `nbgrader fetch_feedback` will look
    is_from_stranger: bool = False  # under an id that anyone could have made up
    id: str = ""
    inspection: Inspection | None = None
    is_filed: bool = False  # as an attempt
    is_done: bool = False
    try_number: int = 0  # if it got results
    score: tuple[float, float] = (0, 0)  # of those results, and what that is out of
    note: str = ""  # why it got none, in a course that gives them
    is_our_fault: bool = False
    format: int = FORMAT

    @classmethod
    def of_upload(cls, name: str, student: str, sent: datetime, file: str, content: bytes) -> "Arrival":
        shown = "".join(filter(str.isprintable, file))[-200:]
        return cls(name, student, sent, shown, len(content), sha256(content).hexdigest())

    def __post_init__(self) -> None:
        self.id = self.id or f"{self.sent.astimezone(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(3)}"

    @property
    def is_unreadable(self) -> bool:
        return self.inspection is not None and bool(self.inspection.fault)

    @property
    def stored_name(self) -> str:
        """The student's own name for it could be one that means something to us, such as timestamp.txt."""
        return f"{self.name}.{'zip' if self.file.lower().endswith('.zip') else 'ipynb'}"


class Arrivals:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._inbox = course.private / "inbox"

    def receive(self, arrival: Arrival, content: bytes) -> None:
        """Once this returns, not even a power cut loses the work."""
        write_file(self._waiting(arrival), msgspec.json.encode(arrival) + b"\n" + content, durable=True)
        self.save(arrival)

    def waiting(self) -> list[Arrival]:
        """What is in the inbox, earliest first."""
        found = []
        for path in sorted(self._inbox.glob("[!.]*")):
            try:
                with path.open("rb") as file:
                    arrival = _decode(file.readline(), path)
            except FileNotFoundError:  # the server has just finished it
                continue
            found.append(self.latest(arrival))
        return found

    def latest(self, arrival: Arrival) -> Arrival:
        """The arrival as it is stored now."""
        return _read(self._path(arrival, "json")) or arrival

    def content(self, arrival: Arrival) -> bytes:
        return self._waiting(arrival).read_bytes().partition(b"\n")[2]

    def of(self, name: str, students: Iterable[str]) -> list[Arrival]:
        """Those of a student or a group, earliest first."""
        paths = [path for id in students for path in self._folder(name, id).glob("[!.]*.json")]
        return sorted(filter(None, map(_read, paths)), key=lambda each: each.id)

    def save(self, arrival: Arrival) -> None:
        write_file(self._path(arrival, "json"), msgspec.json.encode(arrival), durable=arrival.is_done)

    def file(self, arrival: Arrival, members: Sequence[str]) -> None:
        """Make it one of the student's attempts. The caller holds the assignment's lock."""
        if not self.latest(arrival).is_filed:
            content, saved = self.content(arrival), arrival.sent.timestamp()
            entry = FileEntry(arrival.stored_name, len(content), saved, True, lambda: content)
            files = {entry.path: entry}
            attempt = Attempt(Receipt(SERVER, saved=saved, digest=digest_of(files)), arrival.sent, files)
            attempts = Attempts(self.course, arrival.student, arrival.name)
            if arrival.is_unreadable and self._has_other_work(arrival, members):
                _, folder = attempts.add_aside(
                    replace(attempt, receipt=replace(attempt.receipt, void=UNREADABLE))
                )
            else:
                _, folder = attempts.add(attempt)
            flush_to_disk(*folder.iterdir(), folder, *folder.parents[:3])
        arrival.is_filed = True
        self.save(arrival)

    def unfiled(self, name: str) -> list[Arrival]:
        return [each for each in self.waiting() if each.name == name and not each.is_filed]

    def finish(self, arrival: Arrival) -> None:
        arrival.is_done = True
        self.save(arrival)
        self._waiting(arrival).unlink(missing_ok=True)

    def results_path(self, arrival: Arrival) -> Path:
        """The page that the student got for a try."""
        return self._path(arrival, "html")

    def first_served(self) -> int:
        """When the course was first served, in nanoseconds by the file system's own clock."""
        path = self.course.private / "arrivals" / "since.json"
        if not path.exists():
            write_file(clock := path.with_suffix(".draft"), "")
            write_versioned(path, FORMAT, since=clock.stat().st_ctime_ns)
            clock.unlink()
        return read_versioned(path, FORMAT)["since"]

    def _has_other_work(self, arrival: Arrival, members: Sequence[str]) -> bool:
        unfiled = [
            each for each in self.of(arrival.name, members) if each.id != arrival.id and not each.is_filed
        ]
        filed = (self.course.folder("submitted", id, arrival.name).is_dir() for id in members)
        return any(filed) or not all(each.is_unreadable for each in unfiled)

    def _waiting(self, arrival: Arrival) -> Path:
        return self._inbox / arrival.id

    def _folder(self, name: str, student: str) -> Path:
        return self.course.private / "arrivals" / name / digest(plain_id(student))[:20]

    def _path(self, arrival: Arrival, suffix: str) -> Path:
        return self._folder(arrival.name, arrival.student) / f"{arrival.id}.{suffix}"


def _read(path: Path) -> Arrival | None:
    """A record is empty only if the power failed while its work was still in the inbox."""
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    return _decode(stored, path) if stored else None


def _decode(stored: bytes, path: Path) -> Arrival:
    try:
        arrival = msgspec.json.decode(stored, type=Arrival)
    except msgspec.DecodeError:
        raise UatError(f"{path} is damaged. Restore it from a backup, or move it away.") from None
    if arrival.format > FORMAT:
        raise UatError(f"{path} was written by a newer uatkit. Upgrade uatkit to use it.")
    return arrival
