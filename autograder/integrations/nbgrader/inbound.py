"""What students have put in the exchange, and whose each submission really is.

`nbgrader submit --student` takes any id, so the only evidence is the Unix account that owns the folder.
"""

import math
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.bank.reading import plain_id
from autograder.course.accounts import account_name, account_uid
from autograder.files.writing import is_usable_id, read_versioned, write_versioned

FORMAT = 1
HUB_ACCOUNT = "jovyan"  # nbgrader itself takes this one to be shared
CLOCK_SLACK = 600  # seconds that a slow copy, or a clock that is a little out, may explain
PROMPT = 10  # seconds within which an upload agrees with the file system's clock


@dataclass(frozen=True)
class Upload:
    """A folder named STUDENT+ASSIGNMENT+TIME+RANDOM."""

    path: Path
    student: str
    assignment: str
    sent: datetime  # in UTC with no zone, as nbgrader has it
    owner: int
    arrived: int  # by the file system's clock, which a student cannot set back

    def last_change(self) -> float:
        """When anything in it last changed, by the same clock. Its sender can still edit it."""
        changes = [self.arrived / 1e9]
        for parent, folders, files in os.walk(self.path):
            for name in (*folders, *files):
                with suppress(OSError):
                    changes.append(Path(parent, name).lstat().st_ctime)
        return max(changes)


class ExchangeClock:
    """The time on an upload comes from its sender. This compares it with the file system's.

    Restoring or copying an exchange gives all of its files a new time. So the file system is believed
    only from the first upload that it agrees with, which shows that nothing of the kind has happened since.
    """

    def __init__(self, uploads: list[Upload]) -> None:
        self._uploads = uploads  # of one assignment, in order of arrival

    def late_change(self, upload: Upload, stated: datetime | None) -> float:
        """When the upload last changed, if that was well after the stated time. Otherwise 0."""
        changed = upload.last_change()
        is_later = stated is None or changed > _seconds(stated) + CLOCK_SLACK
        return changed if is_later and changed >= self._believed_since else 0

    @cached_property
    def _believed_since(self) -> float:
        times = ((each.last_change(), _seconds(each.sent)) for each in self._uploads)
        return next((changed for changed, sent in times if abs(changed - sent) < PROMPT), math.inf)


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=UTC).timestamp()


def read_inbound(inbound: Path) -> tuple[list[Upload], list[Path]]:
    """The submissions in order of arrival, and whatever else is there."""
    found = {path: upload_at(path) for path in inbound.iterdir()}
    uploads = sorted(filter(None, found.values()), key=lambda upload: upload.arrived)
    return uploads, [path for path, upload in found.items() if not upload]


def upload_at(path: Path) -> Upload | None:
    """None for anything that `nbgrader submit` would not have made."""
    facts = path.lstat()
    try:
        student, assignment, time = path.name.rsplit("+", 3)[:3]
        upload = Upload(path, student, assignment, parse_utc(time), facts.st_uid, facts.st_ctime_ns)
    except (ValueError, OverflowError):
        return None
    return upload if stat.S_ISDIR(facts.st_mode) and is_usable_id(student) else None


class SenderRecord:
    """What earlier collections found. Clearing the exchange or copying it would lose that evidence."""

    def __init__(self, path: Path) -> None:
        self._path = path
        stored = read_versioned(path, FORMAT)
        self._owners: dict[str, int] = stored.get("owners", {})  # by student
        self.foreign: set[str] = set(stored.get("foreign", []))  # the names of those folders

    def earlier_claims(self, uploads: list[Upload]) -> list[Upload]:
        """Stand-ins for the collected attempts that are no longer in the exchange."""
        present = {(upload.student, upload.owner) for upload in uploads}
        return [
            replace(upload, owner=owner)
            for upload in uploads
            if (owner := self._owners.get(upload.student)) is not None
            and (upload.student, owner) not in present
        ]

    def add(self, own: list[Upload], foreign: list[Upload]) -> None:
        self._owners |= {upload.student: upload.owner for upload in own}
        self.foreign |= {upload.path.name for upload in foreign}
        self.foreign -= {upload.path.name for upload in own}
        write_versioned(self._path, FORMAT, owners=self._owners, foreign=sorted(self.foreign))


class Submitters:
    """Staff may submit for anyone, and a hub may run a whole class under one account."""

    def __init__(self, uploads: Iterable[Upload], is_staff: Callable[[int], bool]) -> None:
        uploads = list(uploads)
        self.staff = set(filter(is_staff, {upload.owner for upload in uploads}))
        self._ids: dict[int, list[str]] = defaultdict(list)  # that each account has used, in order
        self._claims: dict[tuple[str, str], list[int]] = defaultdict(list)  # by id and assignment
        for upload in uploads:
            id = plain_id(upload.student)
            if id not in self._ids[upload.owner]:
                self._ids[upload.owner].append(id)
            if upload.owner not in self.staff or self._is_named(upload.owner, id):
                self._claims[id, upload.assignment].append(upload.owner)

    def is_genuine(self, upload: Upload) -> bool:
        """Whether a submission from an account outside the staff is that student's own."""
        id, owner = plain_id(upload.student), upload.owner
        if self._is_named(owner, id):
            return True
        has_own_account = account_uid(upload.student) is not None or account_uid(id) is not None
        if has_own_account and not self._is_shared(owner):
            return False
        # Of equally likely accounts, `max` takes the one that came first.
        return owner == max(self._claims[id, upload.assignment], key=lambda each: self._likelihood(each, id))

    def _likelihood(self, owner: int, id: str) -> tuple[bool, bool, int]:
        return self._is_named(owner, id), self._ids[owner][0] == id, -len(self._ids[owner])

    def _is_shared(self, owner: int) -> bool:
        ids = self._ids[owner]
        return account_name(owner) == HUB_ACCOUNT or (
            len(ids) > 1 and not any(self._is_named(owner, id) for id in ids)
        )

    @staticmethod
    def _is_named(owner: int, id: str) -> bool:
        return plain_id(account_name(owner)) == id


def doubtful_accounts(uploads: Iterable[Upload]) -> dict[int, list[str]]:
    """The accounts that have used several ids, in a class where most students have their own."""
    ids: dict[int, set[str]] = defaultdict(set)
    for upload in uploads:
        ids[upload.owner].add(upload.student)
    return {owner: sorted(own) for owner, own in ids.items() if 1 < len(own) <= len(ids)}
