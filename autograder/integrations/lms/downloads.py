"""Sorting a download's files into attempts, by the names that each LMS gives them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from os.path import commonprefix
from pathlib import PurePosixPath

from autograder.files.archives import FileEntry
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.receipts import RECEIPTS, Receipt
from autograder.integrations.lms.student_index import moodle_key

# Canvas's is the loosest, so it comes last and loses a tie.
NAMING = {
    "Moodle": re.compile(
        r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<account>\d+))?_assignsubmission_)[a-z]+(?:_?/|_)(?P<file>.+)"
    ),
    "Blackboard": re.compile(
        r"(?P<account>[^/]+?)_(?:attempt|Versuch|tentative|intento|poging)_"
        r"(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
    ),
    "Brightspace": re.compile(
        r"(?P<prefix>(?P<account>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>[^/-]*\d{4}[^/-]*?))"
        r"(?: - |/)(?P<file>.+)"
    ),
    "Canvas": re.compile(
        r"(?P<prefix>(?P<name>[^/]*?_)??(?P<late>LATE_|late_)?(?P<account>(?(name)\d+|anon_[0-9A-Za-z]{5}))_"
        r"(?:(?P<serial>\d{1,20})_)?)"
        r"(?P<file>(?(serial)[^/]+|(?:text|link)\.html))"
    ),
}
AFTER_PREFIX = {"Moodle": "file/", "Brightspace": " - "}

PARTICIPANT = re.compile(r"participante?|teilnehmer\S*", re.IGNORECASE)  # in place of a name in Moodle


@dataclass
class DownloadedAttempt(Attempt):
    """An attempt as a download has it, before it is matched to a student."""

    name: str = ""  # the sender's, where the system gives it
    ids: list[str] = field(default_factory=list)  # what the sender's id may be
    time: str = ""  # as the system wrote it
    is_draft: bool = False
    doubt: str = ""  # why only a person can say whose it is

    @property
    def is_anonymous(self) -> bool:
        if self.receipt.system == "Canvas":
            return self.receipt.account.startswith("anon_")
        return self.receipt.system == "Moodle" and bool(PARTICIPANT.fullmatch(self.name))

    @property
    def moodle_key(self) -> str:
        return moodle_key(self.receipt.account, "" if self.is_anonymous else self.name)

    @property
    def label(self) -> str:
        first, *others = self.files.values()
        return f"{first.path} (and {len(others)} more)" if others else first.path

    def add(self, name: str, entry: FileEntry) -> None:
        path = PurePosixPath(name)
        while name.casefold() in map(str.casefold, self.files):
            name = str(path.with_stem(f"{PurePosixPath(name).stem}+"))
        self.files[name] = entry
        self.receipt = replace(self.receipt, saved=max(self.receipt.saved, entry.saved))


class Download:
    """Every entry ends in one of `attempts`, `ignored` and `refused`."""

    def __init__(
        self,
        entries: list[FileEntry],
        assignment: str,
        others: Sequence[str],
        is_student: Callable[[str], object],
    ) -> None:
        self._assignment, self._others, self._is_student = assignment, others, is_student
        self.ignored = [(entry, "a hidden or system file") for entry in entries if entry.is_clutter]
        self.refused = [entry for entry in entries if entry.fault and not entry.is_clutter]
        self._attempts: dict[tuple[str, ...], DownloadedAttempt] = {}
        paths = self._unwrapped([entry for entry in entries if not entry.is_clutter and not entry.fault])
        by_lms = {path for path, _ in paths if not is_student(_owner(path))}
        votes = Counter(system for system in NAMING for path in by_lms if NAMING[system].fullmatch(path))
        # One system for the whole download, or a student could name a file to look like a classmate's.
        self.system = votes.most_common(1)[0][0] if votes else ""
        receipts = []
        for path, entry in paths:
            found = NAMING[self.system].fullmatch(path) if self.system and path in by_lms else None
            if found and not found["file"]:
                receipts.append((self._attempt(found), entry))
            elif found:
                self._add(self._attempt(found), found["file"], entry)
            elif path == "index.html":
                self.ignored.append((entry, "the download's own index"))
            else:
                self._add_plain(path, entry)
        if self.system == "Blackboard":
            self._find_usernames(receipts)
        self.attempts = [attempt for attempt in self._attempts.values() if attempt.files]

    def _unwrapped(self, entries: list[FileEntry]) -> list[tuple[str, FileEntry]]:
        """Each entry's path without the folders that hold everything, as in a download zipped again."""
        paths = [entry.parts for entry in entries]
        while paths and all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
            is_own = any(_owner(path[1]) == self._assignment for path in paths)
            is_named = any(form.fullmatch("/".join(paths[0])) for form in NAMING.values())
            if is_own or is_named or self._is_student(paths[0][0]):
                break
            paths = [path[1:] for path in paths]
        return [("/".join(path), entry) for path, entry in zip(paths, entries, strict=True)]

    def _attempt(self, found: re.Match[str]) -> DownloadedAttempt:
        facts = found.groupdict(default="")
        account = facts["account"] or facts["name"]  # Moodle's default group has no number
        time, serial = facts.get("time", ""), int(facts.get("serial") or 0)
        prefix = facts.get("prefix", "") + AFTER_PREFIX.get(self.system, "")
        receipt = Receipt(self.system, account, prefix, serial, bool(facts.get("late")))
        fresh = DownloadedAttempt(receipt, name=facts.get("name", ""), time=time)
        attempt = self._attempts.setdefault((self.system, account, time), fresh)
        if serial > attempt.receipt.serial:
            attempt.receipt = replace(receipt, saved=attempt.receipt.saved)
        return attempt

    def _add(self, attempt: DownloadedAttempt, name: str, entry: FileEntry) -> None:
        if name.casefold() in RECEIPTS or name.startswith("."):
            self.ignored.append((entry, "a name that only the course may use"))
        else:
            attempt.add(name, entry)

    def _add_plain(self, path: str, entry: FileEntry) -> None:
        owner, inner = _owner(path), path.partition("/")[2] or path
        if "/" in inner and inner.partition("/")[0] in self._others:
            self.ignored.append((entry, "part of another assignment"))
            return
        title = re.escape(self._assignment)
        id = re.sub(rf"(?i)^{title}[ _-]+|[ _-]+{title}$", "", owner)
        fresh = DownloadedAttempt(Receipt(account=owner), ids=[owner if self._is_student(owner) else id])
        attempt = self._attempts.setdefault(("", owner), fresh)
        name = inner.removeprefix(f"{self._assignment}/")
        if name == "timestamp.txt" and "/" in path:
            attempt.time = _first_line(entry)[:100]
            self.ignored.append((entry, "read for its time"))
        else:
            self._add(attempt, name, entry)

    def _find_usernames(self, receipts: list[tuple[DownloadedAttempt, FileEntry]]) -> None:
        """Blackboard puts an underscore between the title and the username, and both may hold more."""
        attempts = [attempt for attempt in self._attempts.values() if attempt.receipt.system]
        shared = len(commonprefix([attempt.receipt.account for attempt in attempts]))  # noqa: RUF071
        for attempt in attempts:
            account = attempt.receipt.account
            cuts = [cut.end() for cut in re.finditer("_", account)]
            in_title = [cut for cut in cuts if cut <= shared]
            attempt.ids = [account[cut:] for cut in reversed(in_title or cuts)]
        for attempt, entry in receipts:
            first_line = _first_line(entry)
            attempt.ids = [id for id in attempt.ids if first_line.endswith(f"({id})")] or attempt.ids
            if attempt.files:
                self.ignored.append((entry, "Blackboard's receipt"))
            else:
                attempt.add("receipt.txt", entry)


def _first_line(entry: FileEntry) -> str:
    """Damage to one student's file must not stop the collection."""
    try:
        return entry.read().decode("utf-8-sig", "replace").strip().partition("\n")[0].strip()
    except OSError as error:
        return f"[{error}]"


def _owner(path: str) -> str:
    """The id in `<id>/anything` or `<id>.ipynb`."""
    return path.partition("/")[0] if "/" in path else PurePosixPath(path).stem
