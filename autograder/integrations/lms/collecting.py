"""From a download into submitted/, with an account of every file."""

import errno
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from autograder.errors import UatError
from autograder.files.archives import FileEntry, file_entry, folder_entries
from autograder.gradebook.attempts import (
    Attempts,
    Version,
    stored_version,
    version_of,
    work_among,
    write_time,
)
from autograder.gradebook.database import Gradebook
from autograder.gradebook.receipts import Receipt, read_receipt
from autograder.grading import limits
from autograder.grading.notebook.notebook_file import Unreadable, read_notebook
from autograder.grading.notebook.submission import may_be_notebook
from autograder.integrations.lms.classlist import REVEAL_IDENTITIES, read_class_list
from autograder.integrations.lms.directory import Directory
from autograder.integrations.lms.downloads import Attempt, Download
from autograder.integrations.lms.senders import Senders, Unmatched
from autograder.integrations.lms.times import read_time
from autograder.integrations.lms.worksheet import Worksheet

NOTEBOOKS_SAMPLED = 9
HOW_TO_REVEAL = {
    "Moodle": f"{REVEAL_IDENTITIES} for --worksheet",
    "Canvas": "Canvas hides whose work is whose, and each student is graded on their own numbers. Turn off "
    "Anonymous Grading in the assignment's settings, and download the submissions again",
}


class Fate(NamedTuple):
    file: str
    fate: str  # collected, ignored or listed
    detail: str


class Collection:
    def __init__(self, gradebook: Gradebook, name: str, source: Path, entries: list[FileEntry]) -> None:
        self.gradebook, self.course, self.name, self.source = gradebook, gradebook.course, name, source
        self.directory = Directory(gradebook)
        others = [each for each in self.course.names if each != name]
        self.download = Download(entries, name, others, self.directory.with_id)
        self.by_student: dict[str, list[Attempt]] = defaultdict(list)
        self.outcomes: Counter[str] = Counter()
        self.fates = [Fate(entry.path, "ignored", reason) for entry, reason in self.download.ignored]
        self.for_a_person: list[str] = []
        self._worksheet: Worksheet | None = None
        for entry in self.download.refused:
            self.fates.append(Fate(entry.path, "listed", f"It {entry.fault}."))
            self.for_a_person.append(f"{entry.path} {entry.fault}.")
        if not entries:
            raise UatError(f"{source} holds no files. Download the submissions again.")
        self._require_right_assignment()

    def read_worksheet(self, path: Path) -> None:
        """Moodle's zip has neither logins nor times, and does not mark drafts. Its worksheet does."""
        listed = read_class_list(path)
        if not listed or not listed.is_worksheet:
            raise UatError(f"{path} is not a grading worksheet. Download that from the assignment in Moodle.")
        self._worksheet = Worksheet(listed, self.directory)
        without_row = self._worksheet.describe(self.download.attempts)
        if len(without_row) == len(self.download.attempts):
            raise UatError(
                f"{path} is not the Moodle grading worksheet that goes with {self.source}: they share no "
                "participant or group. Download both from the same assignment."
            )
        self.for_a_person += [f"{each.label} has no row in {path}, and so no time." for each in without_row]

    def match(self, assigned: Mapping[str, str], enrol: bool) -> None:
        senders = Senders(self.directory, self.download.attempts, self.name, enrol)
        senders.assign(assigned)
        anonymous = 0
        for attempt in self.download.attempts:
            try:
                self.by_student[senders.student(attempt)].append(attempt)
            except Unmatched as why:
                if attempt.is_anonymous and not attempt.doubt:
                    anonymous += 1
                    self.fates += [Fate(entry.path, "listed", str(why)) for entry in attempt.files.values()]
                else:
                    self._list(attempt, str(why), self._again(f"--assign={attempt.receipt.account}=ID"))
                continue
            try:
                attempt.sent = (
                    read_time(self.course, attempt.receipt.system, attempt.time) if attempt.time else None
                )
            except ValueError:
                self.for_a_person.append(
                    f"{attempt.label}: its time '{attempt.time}' cannot be read, so it cannot count as late."
                    + self._command(f'--student {shlex.quote(senders.student(attempt))} --sent "DATE TIME"')
                )
        self.gradebook.save_students(senders.newcomers)
        if anonymous:
            self.for_a_person.append(f"{HOW_TO_REVEAL[self.download.system]}.")
        if self._worksheet:
            self.for_a_person += self._worksheet.honour_extensions(self.course, self.name)

    def file_all(self, count_drafts: bool) -> Iterator[str]:
        """Yields each student once their attempts are in place."""
        for student, attempts in sorted(self.by_student.items()):
            for attempt in attempts:
                attempt.is_draft &= not count_drafts
            attempts.sort(key=_recency, reverse=True)
            # The one that counts goes first, so an interruption never leaves an earlier one there.
            best = next((each for each in attempts if any(map(may_be_notebook, each.files))), attempts[0])
            for attempt in [best, *(each for each in reversed(attempts) if each is not best)]:
                self._file(student, attempt, attempt is best)
            if len({attempt.receipt.account for attempt in attempts}) > 1:
                self.for_a_person.append(
                    f"{student} has work under several names. {best.label} was preferred."
                )
            if best is not attempts[0]:
                self.for_a_person.append(
                    f"The last attempt of {student} has no notebook, so an earlier one counts."
                )
            yield student

    def remarks(self) -> list[str]:
        """What the download does not say about lateness."""
        attempts = [attempt for own in self.by_student.values() for attempt in own]
        if late := sum(attempt.receipt.late for attempt in attempts):
            return [
                f"Canvas marks {late} late without a time, which brings no penalty. `uat status` names them."
            ]
        if attempts and self.download.system == "Moodle" and not self._worksheet:
            return [
                "Moodle's zip has no times and does not mark drafts, so everything in it counts as handed in "
                "on time. Add --worksheet FILE to tell them apart."
            ]
        return []

    def _file(self, student: str, attempt: Attempt, is_best: bool) -> None:
        try:
            files = _contents(attempt.files)
            store = Attempts(self.course, student, self.name)
            before = read_receipt(store.current)
            version = _version(attempt, files, store)
            if attempt.is_draft:
                outcome, folder = _keep_draft(store, files, version)
            else:
                outcome, folder = store.offer(files, version) if is_best else store.keep(files, version)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                raise
            self._list(attempt, f"It was not collected for {student}: {error}.")
            return
        place = folder.relative_to(self.course.root)
        self.fates += [Fate(entry.path, "collected", str(place)) for entry in attempt.files.values()]
        if not is_best:
            return
        self.outcomes[outcome] += 1
        make_it_count = self._command(shlex.join([str(place), "--student", student]))
        if outcome == "draft":
            if self.course.folder("autograded", student, self.name).exists() and not store.current.exists():
                self.for_a_person.append(
                    f"The draft of {student} was graded before the worksheet was read. `uat status` still "
                    "has those marks, but they are not written into a worksheet."
                )
            self.for_a_person.append(
                f"{student} left a draft in Moodle and did not submit it, so it does not count. --drafts "
                f"counts every draft. To count this one:{make_it_count}"
            )
        elif not version.has_notebook:
            self.for_a_person.append(
                f"{student} handed in no notebook, only {', '.join(files)}. See {place}."
            )
        elif outcome == "shelved" and stored_version(store.current).lead_over(version) <= 0:
            self.for_a_person.append(
                f"{attempt.label} is not known to be later than the attempt of {student} that counts. "
                f"To make it count:{make_it_count}"
            )
        elif outcome == "replaced" and self._worksheet and attempt.time and attempt.time == before.time:
            self.for_a_person.append(
                f"The work of {student} has changed, but its time in {self._worksheet.path} has not, so "
                "it may be later than that. Download the worksheet again, and collect with it."
            )

    def _list(self, attempt: Attempt, why: str, arguments: str = "") -> None:
        self.fates += [Fate(entry.path, "listed", why) for entry in attempt.files.values()]
        self.for_a_person.append(f"{attempt.label}: {why}" + (arguments and self._command(arguments)))

    def _again(self, option: str) -> str:
        """The arguments that collect this download again, with one more option."""
        worksheet = ["--worksheet", str(self._worksheet.path)] if self._worksheet else []
        return shlex.join([str(self.source), *worksheet, option])

    def _command(self, arguments: str) -> str:
        return f"\n  uat collect {shlex.quote(self.name)} {arguments}"

    def _require_right_assignment(self) -> None:
        notebooks = [
            entry
            for each in self.download.attempts
            for name, entry in each.files.items()
            if name.endswith(".ipynb")
        ][:NOTEBOOKS_SAMPLED]
        claims: Counter[str] = Counter()
        for entry in notebooks:
            with suppress(Unreadable, OSError):
                claims[read_notebook(entry.path, entry.read()).assignment] += 1
        for other in self.course.names:
            if other != self.name and claims[other] > 1 and not claims[self.name]:
                raise UatError(
                    f"The notebooks in {self.source} belong to {other}, so nothing was collected for "
                    f"{self.name}. Check the download, or run `uat collect {other}` on it."
                )


def collect_by_hand(store: Attempts, source: Path, sent: datetime | None) -> None:
    """Make a file or a folder the attempt that counts. A folder from attempts/ keeps its time and receipt."""
    receipt, before = Receipt(saved=datetime.now().timestamp()), read_receipt(store.current)
    if source.is_dir():
        stored = stored_version(source)
        receipt, sent = stored.receipt if stored.receipt.saved else receipt, sent or stored.sent
        entries = list(folder_entries(source))
    else:
        entries = [file_entry(source.resolve(), source.name)]
    files = _contents(work_among(entries))
    if not any(map(may_be_notebook, files)):
        raise UatError(
            f"{source} holds no notebook that can be collected. Name an .ipynb file, or its folder."
        )
    if not receipt.system:  # feedback still goes back the way that the earlier attempt came
        receipt = replace(receipt, system=before.system, account=before.account, prefix=before.prefix)
    version = version_of(files, receipt, sent)
    if not store.current.exists() or not version.is_same(stored_version(store.current)):
        store.impose(files, version)


def _version(attempt: Attempt, files: Mapping[str, bytes], store: Attempts) -> Version:
    """Work that is here keeps its time, which staff may have changed, unless the LMS states a new one."""
    version = version_of(files, replace(attempt.receipt, time=attempt.time), attempt.sent)
    known = read_receipt(store.current)
    if known.digest == version.receipt.digest and known.time and attempt.time in ("", known.time):
        return version_of(
            files,
            replace(attempt.receipt, time=known.time),
            stored_version(store.current).sent or attempt.sent,
        )
    return version


def _keep_draft(store: Attempts, files: Mapping[str, bytes], version: Version) -> tuple[str, Path]:
    """Put it with the attempts that do not count, unless a person has made it count."""
    if store.current.exists() and version.is_same(current := stored_version(store.current)):
        if current.sent or not current.receipt.system:
            return "unchanged", store.current
        # It was collected without the worksheet, when nothing showed that it was a draft.
        if version.sent:
            write_time(store.current, version.sent)
        store.shelve_current()
    return "draft", store.keep(files, version)[1]


def _contents(entries: Mapping[str, FileEntry]) -> dict[str, bytes]:
    if len(entries) > limits.FILES or sum(entry.size for entry in entries.values()) > limits.SUBMISSION_BYTES:
        raise OSError(
            f"it is over the limit of {limits.FILES} files or {limits.SUBMISSION_BYTES // limits.MB} MB"
        )
    return {name: entry.read() for name, entry in entries.items()}


def _recency(attempt: Attempt) -> tuple[float, int, float]:
    return attempt.sent.timestamp() if attempt.sent else 0, attempt.receipt.serial, attempt.receipt.saved
