"""Marking the scripts on an answer sheet. A script is one student's paper, as a TA typed it."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path

from autograder.bank.reading import plain_signs
from autograder.bank.results import PartResult, Result
from autograder.course.progress import Progress
from autograder.exams.copies import Exam
from autograder.exams.entries import LEFT_BLANK
from autograder.exams.essays import WRITTEN
from autograder.exams.scans.marking import ScanMarking
from autograder.exams.scans.scripts import note_if_unused
from autograder.exams.script_marking import Entry
from autograder.exams.sheet_reading import AnswerSheet, RowError, Script
from autograder.gradebook.status import ClassStatus, Status
from autograder.gradebook.stored_results import Record
from autograder.render.paper import boxes, essays


@dataclass(frozen=True)
class SheetOptions:
    path: Path
    decimal_comma: bool = False
    reassign: bool = False  # believe the sheet about who sat which copy


class PaperMarking:
    def __init__(
        self, exam: Exam, status: ClassStatus, options: SheetOptions, save: Callable[[str, Record], Status]
    ) -> None:
        """`save` stores a student's record, and returns their status."""
        self.exam, self.records, self.options, self.save = exam, status.records, options, save
        self.status, students = status, status.students
        self.before = {
            id: record for id in students if (record := self.records.record(id)) and record.result.parts
        }
        self.sat_by = {each.copy: id for id, each in self.before.items() if each.medium == "paper"}
        has_roster = any(each.name or id not in self.sat_by.values() for id, each in students.items())
        self.sheet = AnswerSheet(options.path, exam, students, enrols=not has_roster)
        self.notes = exam.notes()
        self.states: Counter[str] = Counter()  # of the students on the sheet
        self.scans = ScanMarking(exam, self.records, save)
        self.store, self.typed = self.scans.store, self.scans.scripts.typed

    def run(self, progress: Progress) -> None:
        scripts = self.sheet.scripts
        labels = {label for script in scripts for label in script.entries}
        typed = {label for script in scripts for label, entry in script.entries.items() if entry}
        for question in sorted(set(map(_question_of, labels)) - set(map(_question_of, typed))):
            self.notes.append(f"Nobody has an entry for {question}. It counts as blank unless marked before.")
        self.notes += follow_mended_keys(self.scans, fresh=self.scans.run(progress))
        for script in progress.track(scripts, len(scripts), f"Marking {self.exam.name}"):
            try:
                self._check_owner(script)
                entries, filled = self._entries(script)
            except RowError as error:
                self.sheet.refuse(script.row, error)
                continue
            with self.records.gradebook.transaction():
                self._take_copy(script)
                self.typed.save(script.copy.code, script.student, filled)
                if self.scans.has_pages(script.copy.code):
                    self._mark_with_scans(script)
                else:
                    self._mark(script, entries, filled)
            self.states[self.status.of(script.student).state] += 1
        progress.warn(self.notes)

    def _check_owner(self, script: Script) -> None:
        code, student = script.copy.code, script.student
        named = self.scans.scripts.owners.get(code, "")
        if self.options.reassign or student in (self.sat_by.get(code), named, *self._sharers(code)):
            return
        if code in self.sat_by or named:
            clash = f"copy {code} is already marked for {self.sat_by.get(code, named)}"
        elif script.copy.student not in ("", student):
            clash = f"copy {code} was issued to {script.copy.student}"
        elif student in self.before:
            clash = f"{student} already has marks for another copy"
        else:
            return
        raise RowError("student", f"{clash}. If {student} did sit {code}, mark with --reassign.")

    def _sharers(self, code: str) -> set[str]:
        """The students among whom a person has shared out the scans of a copy that was photocopied."""
        return {page.student for page in self.store.placed(code)} - {""}

    def _take_copy(self, script: Script) -> None:
        code, student = script.copy.code, script.student
        if student in (sharers := self._sharers(code)):
            return
        other = self.sat_by.get(code, student)
        if (
            other != student
            and not sharers
            and (record := self.records.record(other))
            and record.copy == code
        ):
            flag = f"Copy {code} was marked for this student, and then reassigned to {student}."
            self.save(other, Record(Result("held", [flag]), "paper"))
            self.notes.append(f"{other} no longer has the marks of copy {code}.")
        for other in set(self.typed.students(code)) - sharers - {student}:
            self.typed.forget(code, other)
        if self.scans.scripts.owner(code) != student or self.options.reassign:
            self.store.set_owner(code, student)
            self.scans.scripts.owners[code] = student

    def _entries(self, script: Script) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """The entry of each box, and those of the questions and essays that the sheet has filled."""
        handout = self.exam.handout(script.copy, "paper")
        labels, written = [box.label for box in boxes(handout)], [space.label for space in essays(handout)]
        for label, entry in script.entries.items():
            if label not in labels + written and plain_signs(entry) not in LEFT_BLANK:
                raise RowError(label, f"copy {script.copy.code} has no such box. Has the row slipped?")
        entries = {
            label: Entry(
                script.entries.get(label), self.sheet.place(script.row, label), self.options.decimal_comma
            )
            for label in labels + written
        }
        questions = {_question_of(label) for label in labels if entries[label].text}
        if any(entry.text for entry in entries.values()):
            empty = [label for label in labels if _question_of(label) not in questions]
            self._require_seen(script.copy.code, empty, has_typed_boxes=bool(questions))
        filled = [label for label in labels if _question_of(label) in questions and label in script.entries]
        before = self.typed.of(script.copy.code, script.student)
        marked = {label for label, entry in before.items() if plain_signs(entry.text or "") not in LEFT_BLANK}
        for label in written:
            text = plain_signs(entries[label].text or "")
            if text and not (text == WRITTEN and label in marked):
                filled.append(label)
        return entries, {label: entries[label] for label in filled}

    def _require_seen(self, code: str, empty: list[str], has_typed_boxes: bool) -> None:
        """A few entries must not give a score to a paper that never went through the scanner.

        `empty` has the boxes of the questions that its row leaves out.
        """
        if not empty or code in self.sat_by or self.scans.has_pages(code):
            return
        if not has_typed_boxes or "placed" in self.store.counts():
            raise RowError(
                empty[0],
                "no page of this paper is scanned, and its row leaves this question empty. Scan the paper "
                "first, or type its answers, with - in one box of each question that is blank.",
            )

    def _mark(self, script: Script, entries: dict[str, Entry], filled: dict[str, Entry]) -> None:
        marked = self.scans.marker.mark(script.copy, script.student, entries, self._earlier(script, filled))
        self.sheet.faults += [(script.row, flag) for flag in marked.result.flags]
        if marked.other_copy:
            marked.result.flags.append(f"{marked.other_copy} They may be typed in the wrong row, or copied.")
            self.notes.append(f"Row {script.row} ({script.student}): {marked.result.flags[-1]}")
        self.save(script.student, Record(marked.result, "paper", script.copy.code))
        self.store.note_marked(script.copy.code)

    def _mark_with_scans(self, script: Script) -> None:
        code, student = script.copy.code, script.student
        note_if_unused(self.store, code)
        self.scans.mark(code)
        self.notes += self.scans.differences(code, student)
        record = self.records.record(student)
        places = tuple(entry.place for entry in self.typed.of(code, student).values())
        self.sheet.faults += [
            (script.row, flag) for flag in (record.result.flags if record else []) if flag.startswith(places)
        ]

    def _earlier(self, script: Script, filled: dict[str, Entry]) -> dict[str, PartResult]:
        """The stored marks of what this sheet leaves empty, so TAs can take a question each."""
        record = self.records.record(script.student)
        if not record or self.sat_by.get(script.copy.code) != script.student:
            return {}
        handout = self.exam.handout(script.copy, "paper")
        problems = {box.problem.id for box in boxes(handout) if box.label in filled}
        return {part.id: part for part in record.result.parts if part.essay or part.problem not in problems}


def follow_mended_keys(scans: ScanMarking, fresh: Container[str]) -> list[str]:
    """Mark the papers of earlier runs again, since a key or a rule of marking may have been mended.

    The `fresh` copies have just been marked.
    """
    moved = []
    for student in sorted(scans.records.students_with_results()):
        record = scans.records.record(student)
        if not record or record.medium != "paper" or not record.result.parts or record.copy in fresh:
            continue
        before = record.result.score
        if scans.has_pages(record.copy):
            scans.mark(record.copy)
            record = scans.records.record(student) or record
        elif (
            parts := scans.marker.remarked(scans.marker.exam.copy(record.copy), record.result.parts)
        ) != record.result.parts:
            record.result.parts = parts
            scans.save(student, record)
        if record.result.score != before:
            moved.append(f"{student}: {before:g} → {record.result.score:g}")
    cause = "A mended key, or a new release of uatkit, has changed"
    return [f"{cause} the marks of {len(moved)} of the papers marked before.", *moved] if moved else []


def _question_of(label: str) -> str:
    return label.partition(".")[0]
