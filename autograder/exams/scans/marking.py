"""Marking scanned scripts. On each box, a reviewer outranks a typed sheet, which outranks the reader."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.reading import plain_signs
from autograder.bank.results import Result
from autograder.course.progress import Progress
from autograder.exams.copies import Exam
from autograder.exams.entries import LEFT_BLANK, read_entry
from autograder.exams.essays import WRITTEN
from autograder.exams.scans.review import Review
from autograder.exams.scans.scripts import ScannedScript, Scripts
from autograder.exams.scans.store import ScanStore
from autograder.exams.script_marking import Entry, ScriptMarker
from autograder.gradebook.records import Records
from autograder.gradebook.stored_results import Record
from autograder.render.paper import boxes

NAME = "Say who sat each, under Scans in `uat serve`."
WITHOUT_COPY = "They have no grade until you name the copy that they sat, or excuse them."
UNUSED = (
    "At most one box of copy {code} is filled in. If the student sat it, open it under Scans in `uat serve` "
    "and save their name. If they were absent, run `uat excuse {name} {student}`."
)
BLANKS_BESIDE_A_STRAY_MARK = 4  # with fewer, one answer is a fair part of the paper
SETTLE = "Scan what is missing, or settle it under Scans in `uat serve`."


class ScanMarking:
    """The caller holds the exam's lock."""

    def __init__(self, exam: Exam, records: Records, save: Callable[[str, Record], object]) -> None:
        self.records, self.save = records, save
        self.store = ScanStore(records.gradebook, exam.name)
        self.scripts, self.marker = Scripts(exam, self.store), ScriptMarker(exam)
        self.review = Review(exam, records.gradebook)
        self.changed: set[str] = set()  # the students whose records have changed
        self.unchanged: set[str] = set()

    def run(self, progress: Progress) -> list[str]:
        """Mark the copies whose pages, owners or entries have changed, and return their codes."""
        codes = self.store.unmarked()
        for code in progress.track(codes, len(codes), f"Marking {self.store.name}"):
            self.mark(code)
        return codes

    def mark(self, code: str) -> None:
        with self.records.gradebook.transaction():
            self.store.note_marked(code)
            if student := self._marked_by_sheet_alone(code):
                self.unchanged.add(student)
                return
            scripts = [script for script in self.scripts.of(code) if script.student]
            for student in set(self._marked_on(code)) - {script.student for script in scripts}:
                flag = f"Copy {code} was filed under this student, but is no longer. {WITHOUT_COPY}"
                self._save(student, Record(Result("held", [flag]), "paper"))
            for script in scripts:
                self._mark_script(script)

    def has_pages(self, code: str) -> bool:
        return any(page.layout and page.state != "discarded" for page in self.store.pages(code))

    def differences(self, code: str, student: str) -> Iterator[str]:
        """A note for each typed entry that differs from the scan, which says which of them counts."""
        typed = self.scripts.typed.of(code, student)
        asked = {
            box.label: box.blank
            for box in boxes(self.marker.exam.handout(self.scripts.copies[code], "paper"))
        }
        for page in (
            page for each in self.scripts.of(code) if each.student == student for page in each.pages
        ):
            for label, read in self.review.settled(page).items():
                entry = typed.get(label)
                if (
                    not entry
                    or not entry.text
                    or _answer(asked[label], entry) == _answer(asked[label], Entry(read.entry, ""))
                ):
                    continue
                if read.by:
                    yield (
                        f"{entry.place}: {read.by} read '{read.entry}' on the scan, and that counts. "
                        "To change it, correct the box in `uat serve`."
                    )
                else:
                    yield f"{entry.place}: the scan was read as '{read.entry}', but the sheet counts."

    def _mark_script(self, script: ScannedScript) -> None:
        student, code = script.student, script.copy.code
        if others := [each for each in self.scripts.copies_of(student) if each != code]:
            both = " and ".join(sorted([code, *others]))
            flag = f"Copies {both} are both filed under this student. {NAME}"
            self._save(student, Record(Result("held", [flag]), "paper", min(code, *others)))
        elif self.scripts.has_other_marks(script, self.records):
            return
        elif script.obstacles:
            self._save(student, Record(Result("held", [*script.obstacles, SETTLE]), "paper", code))
        else:
            marked = self.marker.mark(script.copy, student, self._entries(script))
            if marked.other_copy:
                marked.result.flags.append(f"{marked.other_copy} They may be copied.")
            result = marked.result
            if _looks_unused(result) and not self._is_known_to_be_sat(script):
                result = Result("held", [UNUSED.format(code=code, name=self.store.name, student=student)])
            self._save(student, Record(result, "paper", code))

    def _is_known_to_be_sat(self, script: ScannedScript) -> bool:
        """Whether a person has named its student, or typed some of it in. Confirming boxes shows neither."""
        code = script.copy.code
        is_named = code in self.scripts.owners or any(page.student for page in script.pages)
        return is_named or bool(self.scripts.typed.of(code, script.student))

    def _entries(self, script: ScannedScript) -> dict[str, Entry]:
        typed, entries = self.scripts.typed.of(script.copy.code, script.student), {}
        scanned = {page.number: page for page in script.pages}
        for printed in script.layout.pages if script.layout else []:
            page = scanned.get(printed.number)
            settled = self.review.settled(page) if page else {}
            for box in printed.boxes:
                label, by_sheet = box.label, typed.get(box.label)
                read, place = settled.get(label), f"The scan of {label}"
                if read and read.by:
                    entries[label] = Entry(read.entry, place, points=read.points)
                elif by_sheet and (by_sheet.text or not page):  # an empty cell leaves the box to the scan
                    entries[label] = by_sheet
                elif box in printed.essays:  # even an empty one, since the answer may be on another page
                    entries[label] = Entry(WRITTEN, place, pages=self._unusual_pages(script, printed.number))
                elif read or not page:
                    entries[label] = Entry(read.entry if read else "", place)
        return entries

    def _unusual_pages(self, script: ScannedScript, number: int) -> tuple[str, ...]:
        """What sets an essay's pages apart from the one page that a marker could also have read on paper."""
        code, own = script.copy.code, [page for page in script.pages if page.number == number]
        lost = ["lost"] if not own and number in self.store.lost(code, script.student) else []
        extra = [page.id for page in self.store.extra(code, script.student)]
        is_chosen = any((page.state, page.number) == ("discarded", number) for page in self.store.pages(code))
        return (*lost, *(page.id for page in own if page.student or is_chosen), *extra)

    def _marked_by_sheet_alone(self, code: str) -> str:
        """The student whose typed marks stand, since loose paper is all that was scanned of their copy.

        A paper without codes has no other scans, and an earlier release kept no entries to mark it again by.
        """
        pages = self.store.pages(code)
        if any(page.layout or page.state in ("unplaced", "disputed") for page in pages):
            return ""
        for student in self._marked_on(code):
            record = self.records.record(student)
            if record and record.result.parts and self.scripts.owners.get(code, student) == student:
                return student
        return ""

    def _marked_on(self, code: str) -> list[str]:
        query = "SELECT student FROM uat_result WHERE assignment = ? AND medium = 'paper' AND copy = ?"
        return [student for (student,) in self.records.sql(query, self.store.name, code)]

    def _save(self, student: str, record: Record) -> None:
        stored = self.records.record(student)
        if not stored or replace(stored, questions={}, answers={}) != record:
            self.save(student, record)
            self.changed.add(student)
        else:
            self.unchanged.add(student)


def _looks_unused(result: Result) -> bool:
    """Whether every box is settled, and a single stray mark could explain all that they hold."""
    outcomes = [each.outcome for part in result.parts for each in part.verdicts]
    blanks = outcomes.count("blank")
    allowed = 1 if blanks >= BLANKS_BESIDE_A_STRAY_MARK else 0
    return blanks > 0 and "undecided" not in outcomes and len(outcomes) - blanks <= allowed


def _answer(box: AnswerBox, entry: Entry) -> object:
    """What the entry means, so that 0.50 equals .5."""
    text = plain_signs(entry.text or "")
    try:
        return None if text in LEFT_BLANK else box.read(read_entry(box, text, entry.decimal_comma))
    except ValueError:
        return text
