"""Collecting a download into submitted/, with an account of every file."""

import errno
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.files.archives import FileEntry, open_download
from autograder.files.spreadsheets import write_csv
from autograder.gradebook.attempts import (
    Attempt,
    Attempts,
    digest_of,
    read_within_limits,
    stored_attempt,
    write_time,
)
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import read_deadline
from autograder.gradebook.groups import Groups
from autograder.gradebook.history import History
from autograder.gradebook.receipts import read_receipt, write_receipt
from autograder.gradebook.records import Records
from autograder.gradebook.term import Term
from autograder.grading.notebook.notebook_file import Unreadable, read_notebook
from autograder.integrations.lms.classlist import REVEAL_IDENTITIES, read_class_list
from autograder.integrations.lms.downloads import Download, DownloadedAttempt
from autograder.integrations.lms.matching import StudentMatcher, Unmatched
from autograder.integrations.lms.student_index import StudentIndex
from autograder.integrations.lms.times import read_time
from autograder.integrations.lms.worksheet import Worksheet

NOTEBOOKS_SAMPLED = 9
CANVAS_LATE = "Canvas marks {} late without a time, which brings no penalty. `uat status` names them."
NO_WORKSHEET = (
    "Moodle's zip has no times and does not mark drafts, so everything in it counts as handed in on time. "
    "Add --worksheet FILE to tell them apart."
)
HOW_TO_REVEAL = {
    "Moodle": f"{REVEAL_IDENTITIES} for --worksheet",
    "Canvas": "Canvas hides whose work is whose, and each student is graded on their own numbers. Turn off "
    "Anonymous Grading in the assignment's settings, and download the submissions again",
}


@dataclass(frozen=True)
class CollectOptions:
    worksheet: Path | None
    drafts: bool  # whether they count
    assign: Sequence[str]  # each like SENDER=ID, where a file's path may stand for its sender
    enrol: bool


def collect_download(
    course: Course, name: str, source: Path, options: CollectOptions, progress: Progress
) -> "Collection":
    """Collect a zip or a folder."""
    assigned = {sender: id for sender, _, id in (each.rpartition("=") for each in options.assign)}
    with (
        course.lock(name),
        course.lock("roster"),
        Gradebook(course) as gradebook,
        open_download(source) as entries,
    ):
        collection = Collection(gradebook, name, source, entries)
        if options.worksheet:
            collection.read_worksheet(options.worksheet, options.drafts)
        students = sorted(collection.match(assigned, options.enrol).items())
        for student, attempts in progress.track(students, len(students), f"Collecting {name}"):
            collection.store_all(student, attempts)
    columns = ("file", "fate", "detail")
    rows = [dict(zip(columns, row, strict=True)) for row in sorted(collection.files)]
    write_csv(course.root / collection.log, columns, rows)
    return collection


def collect_by_hand(
    course: Course, name: str, typed_id: str, source: Path | None, sent: str | None
) -> tuple[Path, datetime | None]:
    """Set the attempt of a student that counts, its time, or both. Returns its folder and its time."""
    with course.lock(name), Gradebook(course) as gradebook:
        student = StudentIndex(gradebook).require(typed_id)
        store = Attempts(course, student, name)
        moment = read_deadline(course, sent, "--sent") if sent else None
        folder = store.current
        if source:
            partners = Groups(gradebook, name, course.submitters(name)).partners(student)
            store.replace_current(source, moment, partners)
        elif not folder.is_dir():
            raise UatError(f"{student} has handed in nothing for {name}. Name their file as well.")
        elif store.others() and name in gradebook.registered_names():
            # Status asks for the time of the attempt that counts, which need not be the latest.
            counted = Term(Records(gradebook, name)).decide(name, student).counted
            if counted and counted.lateness.doubt and counted.attempt.owner == student:
                folder = counted.attempt.folder or folder
        if moment:
            write_time(folder, moment)
            if (receipt := read_receipt(folder)).changed:  # staff have now judged that
                write_receipt(folder, replace(receipt, changed=0))
        return folder.relative_to(course.root), stored_attempt(folder).sent


class Collection:
    """The steps of collecting one download, and what came of them."""

    def __init__(self, gradebook: Gradebook, name: str, source: Path, entries: list[FileEntry]) -> None:
        if not entries:
            raise UatError(f"{source} holds no files. Download the submissions again.")
        self.gradebook, self.course, self.name, self.source = gradebook, gradebook.course, name, source
        self.index = StudentIndex(gradebook)
        others = [each for each in self.course.all_names if each != name]
        self.download = Download(entries, name, others, self.index.with_id)
        self.outcomes: Counter[str] = Counter()  # of students
        # Each file's path, whether it was collected, ignored or listed for a person, and where or why.
        self.files = [(entry.path, "ignored", reason) for entry, reason in self.download.ignored]
        self.files += [(entry.path, "listed", f"It {entry.fault}.") for entry in self.download.refused]
        self.log = Path("attempts", f"{name}-files.csv")
        self.notes = [f"{entry.path} {entry.fault}." for entry in self.download.refused]  # for a person
        self._worksheet: Worksheet | None = None
        self._require_right_assignment()

    def read_worksheet(self, path: Path, count_drafts: bool) -> None:
        """Moodle's zip has neither logins nor times, and does not mark drafts. Its worksheet does."""
        class_list = read_class_list(path)
        if not class_list or not class_list.is_worksheet:
            raise UatError(f"{path} is not a grading worksheet. Download that from the assignment in Moodle.")
        self._worksheet = Worksheet(class_list, self.index)
        without_row = self._worksheet.describe(self.download.attempts, count_drafts)
        if len(without_row) == len(self.download.attempts):
            raise UatError(
                f"{path} is not the Moodle grading worksheet that goes with {self.source}: they share no "
                "participant or group. Download both from the same assignment."
            )
        self.notes += [f"{label} has no row in {path}, and so no time." for label in without_row]
        self._form_groups()

    def _form_groups(self) -> None:
        """Students who handed work in as a group share its mark."""
        groups = Groups(self.gradebook, self.name)
        for attempt in self.download.attempts:
            members = [id for id, _ in attempt.receipt.members]
            if len(members) > 1 and self.name in self.course.settings.exams:
                attempt.receipt = replace(attempt.receipt, members=())
                attempt.doubt = "It is from a group, but an exam is one student's. Say whose it is:"
                continue
            if len(members) > 1 and self.name not in self.course.names:
                attempt.receipt = replace(attempt.receipt, members=())
                attempt.doubt = (
                    "It is from a group, but nbgrader grades students one by one. Say whose it is:"
                )
                continue
            if moved := [id for id in members if groups.partners(id) and groups.members(id) != members]:
                self.notes.append(
                    f"The partners of {moved[0]} have changed. Earlier work stays with the student whom it "
                    f"is filed under, so check it with `uat status {self.name} --student {moved[0]}`."
                )
            if moved and self.gradebook.has_results(self.name):
                for id in moved:
                    History(Records(self.gradebook, self.name)).share_hand_marks(groups.members(id))
            groups.form(members)

    def match(self, assigned: Mapping[str, str], enrol: bool) -> dict[str, list[DownloadedAttempt]]:
        """The attempts by student, with their times read. Those that match nobody are listed."""
        matcher = StudentMatcher(self.index, self.download.attempts, self.name, enrol)
        matcher.assign(assigned)
        by_student, any_anonymous = defaultdict(list), False
        for attempt in self.download.attempts:
            try:
                student = matcher.student(attempt)
            except Unmatched as why:
                self._log(attempt, "listed", str(why))
                if attempt.is_anonymous and not attempt.doubt:
                    any_anonymous = True
                else:
                    worksheet = ["--worksheet", str(self._worksheet.path)] if self._worksheet else []
                    again = [str(self.source), *worksheet, f"--assign={attempt.receipt.account}=ID"]
                    self.notes.append(f"{attempt.label}: {why}{self._command(*again)}")
                continue
            by_student[student].append(attempt)
            try:
                if attempt.time:
                    attempt.sent = read_time(self.course, attempt.receipt.system, attempt.time)
            except ValueError:
                self.notes.append(
                    f"{attempt.label}: its time '{attempt.time}' cannot be read, so it cannot count as late."
                    f'{self._command("--student", student)} --sent "DATE TIME"'
                )
        self.gradebook.save_students(matcher.newcomers)
        if any_anonymous:
            self.notes.append(f"{HOW_TO_REVEAL[self.download.system]}.")
        if self._worksheet:
            self.notes += self._worksheet.honour_extensions(self.course, self.name)
        if late := sum(attempt.receipt.late for own in by_student.values() for attempt in own):
            self.notes.insert(0, CANVAS_LATE.format(late))
        elif by_student and self.download.system == "Moodle" and not self._worksheet:
            self.notes.insert(0, NO_WORKSHEET)
        return by_student

    def store_all(self, student: str, attempts: list[DownloadedAttempt]) -> None:
        attempts = sorted(attempts, key=lambda attempt: attempt.recency, reverse=True)
        # The one that counts goes first, so an interruption never leaves an earlier one there.
        best = next((each for each in attempts if each.has_notebook), attempts[0])
        for attempt in [best, *(each for each in reversed(attempts) if each is not best)]:
            try:
                self._store(student, attempt, attempt is best)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                    raise
                why = f"It was not collected for {student}: {error}."
                self._log(attempt, "listed", why)
                self.notes.append(f"{attempt.label}: {why}")
        if len({attempt.receipt.account for attempt in attempts}) > 1:
            self.notes.append(f"{student} has work under several names. {best.label} was preferred.")
        if best is not attempts[0]:
            self.notes.append(f"The last attempt of {student} has no notebook, so an earlier one counts.")

    def _store(self, student: str, attempt: DownloadedAttempt, is_best: bool) -> None:
        files = read_within_limits(attempt.files)
        store = Attempts(self.course, student, self.name)
        before = read_receipt(store.current)
        receipt = replace(attempt.receipt, digest=digest_of(files), time=attempt.time)
        new = Attempt(receipt, attempt.sent, files)
        if before.digest == receipt.digest and before.time and attempt.time in ("", before.time):
            # Work that is here keeps its time, which staff may have changed, unless the LMS states a new one.
            new.receipt = replace(receipt, time=before.time)
            new.sent = stored_attempt(store.current).sent or attempt.sent
        if attempt.is_draft:
            outcome, folder = store.add_draft(new)
        else:
            outcome, folder = store.add(new) if is_best else store.add_aside(new)
        place = str(folder.relative_to(self.course.root))
        self._log(attempt, "collected", place)
        if not is_best:
            return
        self.outcomes[outcome] += 1
        make_it_count = self._command(place, "--student", student)
        if outcome == "draft":
            if self.course.folder("autograded", student, self.name).exists() and not store.current.exists():
                self.notes.append(
                    f"The draft of {student} was graded before the worksheet was read. `uat status` still "
                    "has those marks, but they are not written into a worksheet."
                )
            self.notes.append(
                f"{student} left a draft in Moodle and did not submit it, so it does not count. --drafts "
                f"counts every draft. To count this one:{make_it_count}"
            )
        elif not new.has_notebook:
            self.notes.append(f"{student} handed in no notebook, only {', '.join(new.files)}. See {place}.")
        elif outcome == "set aside" and stored_attempt(store.current).compare_time(new) <= 0:
            self.notes.append(
                f"{attempt.label} is not known to be later than the attempt of {student} that counts. "
                f"To make it count:{make_it_count}"
            )
        elif outcome == "replaced" and self._worksheet and attempt.time and attempt.time == before.time:
            self.notes.append(
                f"The work of {student} has changed, but its time in {self._worksheet.path} has not, so "
                "it may be later than that. Download the worksheet again, and collect with it."
            )

    def _log(self, attempt: Attempt, outcome: str, detail: str) -> None:
        self.files += [(entry.path, outcome, detail) for entry in attempt.files.values()]

    def _command(self, *arguments: str) -> str:
        return f"\n  uat collect {shlex.join([self.name, *arguments])}"

    def _require_right_assignment(self) -> None:
        files = (file for attempt in self.download.attempts for file in attempt.files.items())
        notebooks = [entry for name, entry in files if name.endswith(".ipynb")]
        claims: Counter[str] = Counter()
        for entry in notebooks[:NOTEBOOKS_SAMPLED]:
            with suppress(Unreadable, OSError):
                claims[read_notebook(entry.path, entry.read()).assignment] += 1
        for other in self.course.names:
            if other != self.name and claims[other] > 1 and not claims[self.name]:
                raise UatError(
                    f"The notebooks in {self.source} belong to {other}, so nothing was collected for "
                    f"{self.name}. Check the download, or run `uat collect {other}` on it."
                )
