"""The results and hand marks of all of a student's attempts.

nbgrader has rows for one attempt of each student. That attempt is the *open* one: markers see it, and its
hand marks are in those rows. The results of the other attempts are kept here, and so is each hand mark
whose answer is not in the open attempt. A group's hand mark is stored with one member at a time, so that no
older copy of it can come back.
"""

from collections.abc import Sequence
from dataclasses import replace

from autograder.bank.results import Work
from autograder.gradebook.mark_log import MarkLog
from autograder.gradebook.marks import Mark, read_ticks, stored_ticks
from autograder.gradebook.records import Records
from autograder.gradebook.stored_results import Record, read_records, unpacked_work, write_record

HandMarks = dict[tuple[str, str], Mark]  # by row, and the digest of the answer that was marked

OWN = "assignment = ? AND student = ?"
ONE_ATTEMPT = f"{OWN} AND submission_digest = ? AND data_digest = ?"
COPY_TO_NEW_ANSWER = f"""
INSERT OR IGNORE INTO uat_other_mark SELECT assignment, student, row, ?, manual, extra, comment, 1, ticks
FROM uat_other_mark WHERE {OWN} AND row = ? AND answer = ?"""


class History:
    def __init__(self, records: Records) -> None:
        self.records, self.name, self.sql = records, records.name, records.sql

    def other_results(self, student: str) -> list[Record]:
        return read_records(self.records.gradebook, "uat_other_result", self.name, student)

    def work(self, student: str, record: Record) -> list[Work]:
        """What the student wrote in the attempt that has this result."""
        query = f"SELECT work FROM uat_other_result WHERE {ONE_ATTEMPT}"
        stored = self.sql(query, self.name, student, *record.files)
        return unpacked_work(stored[0]["work"]) if stored else self.records.work(student)

    def hand_marks_aside(self, student: str) -> HandMarks:
        """The hand marks of answers that are not in the open attempt."""
        columns = "row, answer, manual, extra, comment, needs_review, ticks"
        rows = self.sql(f"SELECT {columns} FROM uat_other_mark WHERE {OWN}", self.name, student)
        return {
            (row, answer): Mark(None, manual, extra, comment, bool(needs_review), ticks=read_ticks(ticks))
            for row, answer, manual, extra, comment, needs_review, ticks in rows
        }

    def open_hand_marks(self, student: str, record: Record | None) -> HandMarks:
        """The hand marks in nbgrader's rows, where `record` is the student's open result."""
        answers = record.answers if record else {}
        marks = self.records.marks(student).items()
        return {(row, answers.get(row, "")): mark for row, mark in marks if mark.by_hand or mark.extra}

    def hand_marks(self, student: str) -> HandMarks:
        return self.hand_marks_aside(student) | self.open_hand_marks(student, self.records.record(student))

    def results(self, student: str) -> list[Record]:
        opened = self.records.record(student)
        return [opened, *self.other_results(student)] if opened else []

    def marks(self, record: Record, hand_marks: HandMarks) -> dict[str, Mark]:
        """The marks that an attempt has, or would have if it were the open one."""
        marks = {}
        for row, automatic in self.records.automatic_marks(record).items():
            points = self.records.points[row]
            given = hand_marks.get((row, record.answers.get(row, "")), Mark(needs_review=automatic is None))
            manual = None if given.manual is None else min(given.manual, points)
            marks[row] = replace(given, auto=automatic, manual=manual, points=points)
        return marks

    def save(self, student: str, record: Record) -> None:
        """Store a new result. That of another attempt waits beside the open one, until it is opened."""
        with self.records.gradebook.transaction():
            current = self.records.record(student)
            if not current or _is_same_attempt(current, record):
                self.sql(
                    f"DELETE FROM uat_other_result WHERE {ONE_ATTEMPT}", self.name, student, *record.files
                )
                self.records.save(student, record)
            elif "paper" in (record.medium, current.medium):
                self._replace_open(student, current, record)
            else:
                self._keep_hand_marks_through_regrading(student, record)
                write_record(self.records.gradebook, "uat_other_result", self.name, student, record)

    def open(self, student: str, files: tuple[str, str], partners: Sequence[str] = ()) -> bool:
        """Put this attempt in nbgrader's rows, with each hand mark that its answers have been given.

        Returns whether another attempt was there.
        """
        with self.records.gradebook.transaction():
            current = self.records.record(student)
            assert current
            record = current
            if current.files != files:
                (record,) = (each for each in self.other_results(student) if each.files == files)
                record.result.work = self.work(student, record)
                self._replace_open(student, current, record)
            self._restore_hand_marks(student, record, partners)
        return record is not current

    def forget_hand_mark(self, students: Sequence[str], row: str, answer: str) -> None:
        """Clear the hand mark of an answer, in whichever of these students' attempts it was given."""
        for student in students:
            change = "UPDATE uat_other_mark SET manual = NULL, ticks = NULL"
            self.sql(f"{change} WHERE {OWN} AND row = ? AND answer = ?", self.name, student, row, answer)
            if (record := self.records.record(student)) and record.answers.get(row, "") == answer:
                self.records.save_hand_mark(student, row, None)

    def share_hand_marks(self, members: Sequence[str]) -> None:
        """Before a group changes, give each member the hand marks of the answers that they handed in."""
        own = {id: self.hand_marks(id) for id in members}
        given = {key: mark for marks in own.values() for key, mark in marks.items()}
        for id in members:
            answers = {each for record in self.results(id) for each in record.answers.items()}
            for row, answer in (answers & given.keys()) - own[id].keys():
                self._put_aside(id, row, answer, given[row, answer])
                MarkLog(self.records.gradebook, self.name).share(id, members, row)

    def ask_for_review(self, student: str, row: str) -> None:
        """Flag the row's hand marks, in all of the student's attempts."""
        change = f"UPDATE uat_other_mark SET needs_review = 1 WHERE {OWN} AND row = ? AND manual IS NOT NULL"
        self.sql(change, self.name, student, row)
        if (mark := self.records.marks(student)[row]).manual is not None:
            self.records.put_hand_mark(student, row, replace(mark, needs_review=True))

    def _put_aside(self, student: str, row: str, answer: str, mark: Mark) -> None:
        values = (
            row,
            answer,
            mark.manual,
            mark.extra,
            mark.comment,
            mark.needs_review,
            stored_ticks(mark.ticks),
        )
        self.sql(
            "INSERT OR REPLACE INTO uat_other_mark VALUES (?,?,?,?,?,?,?,?,?)", self.name, student, *values
        )

    def _delete_aside(self, student: str, row: str, answer: str) -> None:
        change = f"DELETE FROM uat_other_mark WHERE {OWN} AND row = ? AND answer = ?"
        self.sql(change, self.name, student, row, answer)

    def _replace_open(self, student: str, current: Record, record: Record) -> None:
        for (row, answer), mark in self.open_hand_marks(student, current).items():
            self._put_aside(student, row, answer, mark)
            self.records.put_hand_mark(student, row, Mark())
        if current.medium == "notebook" and current.data_digest:
            kept = replace(current, result=replace(current.result, work=self.records.work(student)))
            write_record(self.records.gradebook, "uat_other_result", self.name, student, kept)
        self.sql(f"DELETE FROM uat_result WHERE {OWN}", self.name, student)
        self.sql(f"DELETE FROM uat_other_result WHERE {ONE_ATTEMPT}", self.name, student, *record.files)
        self.records.save(student, record)

    def _restore_hand_marks(self, student: str, record: Record, partners: Sequence[str]) -> None:
        theirs = {id: self.hand_marks(id) for id in partners}
        given = {key: mark for marks in theirs.values() for key, mark in marks.items()}
        given |= self.hand_marks_aside(student)
        if not (waiting := given.keys() & record.answers.items()):
            return
        marks, there = self.marks(record, given), self.open_hand_marks(student, record)
        for row, answer in waiting:
            if (row, answer) not in there:
                self.records.put_hand_mark(student, row, marks[row])
            self._delete_aside(student, row, answer)
            kept = there.get((row, answer), given[row, answer])
            for partner, own in theirs.items():  # a mark that differs was given before they were a group
                if (row, answer) in own and own[row, answer].as_given == kept.as_given:
                    self._take_away(partner, row, answer)

    def _take_away(self, student: str, row: str, answer: str) -> None:
        self._delete_aside(student, row, answer)
        if (record := self.records.record(student)) and record.answers.get(row) == answer:
            self.records.put_hand_mark(student, row, self.marks(record, {})[row])

    def _keep_hand_marks_through_regrading(self, student: str, record: Record) -> None:
        """A changed check changes an answer's digest. Its hand mark stays with it, up for review."""
        for before in self.other_results(student):
            if before.files == record.files:
                record.answers = before.answers | record.answers
                for row, answer in before.answers.items() - record.answers.items():
                    self.sql(COPY_TO_NEW_ANSWER, record.answers[row], self.name, student, row, answer)


def _is_same_attempt(stored: Record, new: Record) -> bool:
    if stored.medium == new.medium == "notebook" and not stored.data_digest:
        return stored.submission_digest == new.submission_digest
    return stored.files == new.files
