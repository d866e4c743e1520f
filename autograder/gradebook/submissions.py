"""Everything that a student or a group has handed in for an assignment, each attempt with its result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.gradebook.attempt_files import Files
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.corrections import Corrections
from autograder.gradebook.dates import sent_at
from autograder.gradebook.history import HandMarks, History
from autograder.gradebook.marks import Mark
from autograder.gradebook.receipts import Receipt, Recency, read_receipt, recency
from autograder.gradebook.records import Records
from autograder.gradebook.stored_results import Record

UNREADABLE_TIME = "timestamp.txt is unreadable, so no late penalty was applied."
CHANGED = "The submission has changed since it was graded."
POINTS_CHANGED = "The points have changed since it was graded."
GONE = "The submission is no longer in submitted/. Its marks stand."


@dataclass(eq=False)
class HandedIn:
    """One attempt."""

    owner: str  # who handed it in
    folder: Path | None  # None for a paper, or if the folder has been taken away
    is_current: bool  # whether it is the one in submitted/, and not one in attempts/
    files: Files
    receipt: Receipt = field(default_factory=Receipt)
    sent: datetime | None = None
    doubt: str = ""  # why its time is not known
    record: Record | None = None  # None until it is graded as it now stands
    is_empty: bool = False  # whether grading found no answer in it
    is_open: bool = False  # whether it is the one in nbgrader's rows
    marks: dict[str, Mark] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)

    @property
    def may_count(self) -> bool:
        return self.is_current or not self.receipt.void

    @property
    def is_unreadable(self) -> bool:
        return self.record is not None and self.record.result.state == "unreadable"

    @property
    def recency(self) -> Recency:
        return recency(self.sent, self.receipt)


def with_time(attempt: HandedIn, name: str) -> HandedIn:
    """Fill in the attempt's receipt and time from its folder."""
    if not attempt.folder:
        return attempt
    attempt.receipt = read_receipt(attempt.folder)
    try:
        attempt.sent = sent_at(attempt.folder)
    except ValueError:
        attempt.doubt = UNREADABLE_TIME
    if attempt.receipt.late and not attempt.sent:
        # The LMS's deadline need not be ours, so not even one day's penalty is certain.
        attempt.doubt = attempt.doubt or (
            "The LMS marks it late but gives no time, so no penalty was applied. Give the time with "
            f'`uat collect {name} --student {attempt.owner} --sent "DATE TIME"`.'
        )
    return attempt


class Submissions:
    def __init__(self, records: Records) -> None:
        self.records, self.course, self.name = records, records.course, records.name
        self.history, self.corrections = History(records), Corrections(records)

    def of(self, members: Sequence[str]) -> list[HandedIn]:
        """The attempts of these students, earliest first."""
        opened = {id: self.records.record(id) for id in members}
        attempts = [each for id in members for each in self.own(id, opened[id])]
        hand_marks: HandMarks = {}
        for id in members:
            hand_marks |= self.history.hand_marks_aside(id)
        if len(attempts) > 1 or hand_marks or not all(each.is_open for each in attempts):
            for id in members:
                hand_marks |= self.history.open_hand_marks(id, opened[id])
        for attempt in attempts:
            self._add_marks(attempt, hand_marks)
        attempts.sort(key=lambda each: (each.recency, each.is_current, each.owner))
        if all(each.receipt.serial for each in attempts):  # staff give a time to only some of Canvas's
            attempts.sort(key=lambda each: each.receipt.serial)
        return attempts

    def own(self, student: str, opened: Record | None) -> list[HandedIn]:
        """One student's attempts, with their results but no marks. `opened` is their open result."""
        store = Attempts(self.course, student, self.name)
        on_paper, has_folder = opened and opened.medium == "paper", store.current.is_dir()
        attempts: list[HandedIn] = []
        if not on_paper and (has_folder or opened):
            attempts = self._in_folders(student, store.current if has_folder else None, store.others())
            self._match(attempts, [opened, *self.history.other_results(student)] if opened else [])
        for attempt in attempts:
            attempt.is_open = opened is not None and attempt.record is opened
            if attempt.is_current and opened and not attempt.record:
                attempt.flags.append(CHANGED)
        if opened and (on_paper or not has_folder):
            attempts = [each for each in attempts if not each.is_open]
            flags = [] if on_paper else [GONE]
            files, sent = Files(opened.files, True), self.records.sent(student)
            attempts.append(
                HandedIn(student, None, True, files, sent=sent, record=opened, is_open=True, flags=flags)
            )
        return attempts

    def _in_folders(self, student: str, current: Path | None, others: list[Path]) -> list[HandedIn]:
        """An attempt that was stored twice, as when staff bring one back, is listed once."""
        attempts: list[HandedIn] = []
        for folder in [*others, current] if current else others:
            files = self.records.gradebook.folders.files(folder)
            attempt = with_time(HandedIn(student, folder, folder == current, files), self.name)
            twin = next(
                (place for place, each in enumerate(attempts) if _is_same(each, attempt)), len(attempts)
            )
            attempts[twin : twin + 1] = [attempt]
        return attempts

    def _match(self, attempts: list[HandedIn], records: list[Record]) -> None:
        by_files = {record.files: record for record in records}
        for attempt in attempts:
            attempt.record = by_files.get(attempt.files.digests)
        # A stray file in submitted/ does not make graded work count as handed in anew.
        spare = [each for each in records if all(attempt.record is not each for attempt in attempts)]
        for attempt in attempts:
            if attempt.is_current and not attempt.record:
                same_code = (each for each in spare if each.submission_digest == attempt.files.digests[0])
                attempt.record = next(same_code, None)

    def _add_marks(self, attempt: HandedIn, hand_marks: HandMarks) -> None:
        record, points = attempt.record, self.records.points
        if record and any(points.get(part.id, part.points) != part.points for part in record.result.parts):
            attempt.flags.append(POINTS_CHANGED)
            attempt.record = record = None
        if not record:
            attempt.marks = {row: Mark(points=each) for row, each in points.items()}
            return
        attempt.is_empty = record.result.state == "graded" and record.result.has_no_answers
        marks = self.history.marks(record, hand_marks) if hand_marks or not attempt.is_open else {}
        if attempt.is_open:
            in_rows = self.records.marks(attempt.owner)
            marks = in_rows | {
                row: mark
                for row, mark in marks.items()
                if (mark.by_hand or mark.extra) and not (in_rows[row].by_hand or in_rows[row].extra)
            }
        attempt.record, attempt.marks = self.corrections.apply(attempt.owner, record, marks)
        attempt.flags += [
            f"{row} was given {given.manual:g} by hand for another answer, so that mark does not count here."
            for (row, _), given in hand_marks.items()
            if given.manual is not None and record.result.parts and row in marks and marks[row].manual is None
        ]


def _is_same(one: HandedIn, other: HandedIn) -> bool:
    """A receipt from the exchange has no digest, though the copy that staff brought back has one."""
    if (one.sent, one.receipt.serial) != (other.sent, other.receipt.serial):
        return False
    digests = one.receipt.digest, other.receipt.digest
    return digests[0] == digests[1] if all(digests) else one.files == other.files
