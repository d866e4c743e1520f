"""Grades for Moodle. Its import skips rows without a word, so we say beforehand which ones and why."""

from contextlib import suppress

from autograder.errors import UatError
from autograder.gradebook.attempts import Attempts, stored_attempt
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.receipts import Receipt, read_receipt
from autograder.integrations.lms.classlist import ClassList, StudentRow
from autograder.integrations.lms.student_index import StudentIndex, name_key
from autograder.integrations.lms.times import read_time
from autograder.integrations.lms.worksheet import Worksheet

UNLOCK = (
    "Moodle ignores a row whose grade is overridden or locked in its gradebook, as it is after an import "
    "there. Clear the override in the gradebook and download the worksheet again, or fill an export of the "
    "gradebook instead."
)
SKIPPED_ROWS = (
    "Upload this before the feedback zip. Moodle skips each grade that has changed since the worksheet was "
    "downloaded, and an earlier upload of grades or feedback is a change. If there has been one, export "
    "into a fresh worksheet, or tick 'Allow updating records that have been modified more recently'."
)


class WorksheetUpload:
    def __init__(self, records: AnyRecords, class_list: ClassList) -> None:
        self._course, self._name = records.course, records.name
        self._worksheet = Worksheet(class_list, StudentIndex(records.gradebook))
        self._participants = {each.row.number: each for each in self._worksheet.participants}
        self.students = self._worksheet.students()
        self._has_due_date = Deadlines(records).has_due_date

    def prepare(self) -> list[str]:
        """Refuse a worksheet that can take no grade, and honour the extensions of one that can."""
        self._require_own_assignment()
        if all(each.is_locked for each in self._worksheet.participants):
            raise UatError(f"Every row of {self._worksheet.path} is locked, so nothing was written. {UNLOCK}")
        return self._worksheet.honour_extensions(self._course, self._name) if self._has_due_date else []

    def obstacle(self, student: str, row: StudentRow) -> str:
        """Why the grade of this student's work does not belong in the row, if it does not."""
        participant, store = self._participants[row.number], self._attempts(student)
        if participant.is_locked:
            return "the row is locked."
        if participant.is_draft and store.others() and not store.current.exists():
            return "it is only a draft. `uat collect` with --drafts counts it."
        receipts = map(read_receipt, [store.current, *store.others()])
        collected = [each.time for each in receipts if each.system == "Moodle" and each.time]
        if collected and participant.time and not participant.is_draft:
            with suppress(ValueError):
                latest = max(read_time(self._course, "Moodle", each) for each in collected)
                if read_time(self._course, "Moodle", participant.time) > latest:
                    return f"they handed in again on {participant.time}. Collect and grade that first."
        return ""

    def advice(self) -> list[str]:
        notes = []
        untimed = [
            student
            for each in self._worksheet.participants
            if (each.is_draft or self._has_due_date)
            and (student := self.students.get(each.row.participant))
            and self._lacks_time(student)
        ]
        if untimed:
            whose = untimed[0] if len(untimed) == 1 else f"{len(untimed)} students"
            notes.append(
                f"The work of {whose} was collected without a worksheet, so it counts even if it is late "
                "or a draft. Collect it again with --worksheet."
            )
        if any(each.is_locked for each in self._worksheet.participants):
            notes.append(UNLOCK)
        return [*notes, SKIPPED_ROWS]

    def _attempts(self, student: str) -> Attempts:
        return Attempts(self._course, student, self._name)

    def _lacks_time(self, student: str) -> bool:
        folder = self._attempts(student).current
        return read_receipt(folder).system == "Moodle" and not stored_attempt(folder).sent

    def _require_own_assignment(self) -> None:
        """A worksheet does not name its assignment, but no other has its participant numbers."""
        receipts = (read_receipt(self._attempts(id).current) for id in self.students.values())
        collected = {each.account for each in receipts if self._has_participant_number(each)}
        if collected and collected.isdisjoint(self.students):
            raise UatError(
                f"{self._worksheet.path} is the worksheet of another Moodle assignment than the one that "
                f"{self._name} was collected from. Download that one's."
            )

    def _has_participant_number(self, receipt: Receipt) -> bool:
        sender = name_key(receipt.prefix.partition("_")[0])
        return receipt.system == "Moodle" and bool(sender) and sender not in self._worksheet.groups


def gradebook_advice(class_list: ClassList) -> list[str]:
    """What to know before importing into Moodle's gradebook."""
    notes = [
        "An import into Moodle's gradebook overrides an assignment's own grades, and its grading worksheet "
        "then takes none."
    ]
    without = [row for row in class_list.rows if "number" not in row.ids]
    if "number" in class_list.columns and without:
        notes.append(
            "Have the import identify users by email address. By ID number it fails, since "
            f"{without[0].label} has none."
        )
    return notes
