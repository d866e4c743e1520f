"""Marking the scripts on an answer sheet. A script is one student's paper, as a TA typed it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.bank.marker import BlankVerdict, Marker
from autograder.bank.problem import Problem
from autograder.bank.reading import plain_id, plain_signs
from autograder.bank.results import PartResult, Result
from autograder.bank.variant import Variant
from autograder.course.progress import Progress
from autograder.exams.copies import Copy, Exam
from autograder.exams.entries import LEFT_BLANK, WRONG, read_entry
from autograder.exams.essays import essay_result, waiting_essay
from autograder.exams.questions import Question
from autograder.exams.sheet_reading import AnswerSheet, RowError, Script
from autograder.gradebook.status import ClassStatus, Status
from autograder.gradebook.stored_results import Record
from autograder.render.paper import Box, EssaySpace, boxes, essays

QUESTIONS_TO_FIT = 2  # one question's answers may fit another copy by chance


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
        students = status.students
        self.before = {
            id: record for id in students if (record := self.records.record(id)) and record.result.parts
        }
        self.sat_by = {each.copy: id for id, each in self.before.items() if each.medium == "paper"}
        has_roster = any(each.name or id not in self.sat_by.values() for id, each in students.items())
        self.sheet = AnswerSheet(options.path, exam, students, enrols=not has_roster)
        self.notes = exam.notes()
        self.states: Counter[str] = Counter()  # of the students on the sheet
        self._marker = cache(self._marker_and_holders)

    def run(self, progress: Progress) -> None:
        scripts = self.sheet.scripts
        labels = {label for script in scripts for label in script.entries}
        typed = {label for script in scripts for label, entry in script.entries.items() if entry}
        for question in sorted(set(map(_question_of, labels)) - set(map(_question_of, typed))):
            self.notes.append(f"Nobody has an entry for {question}. It counts as blank unless marked before.")
        self._follow_mended_keys()
        for script in progress.track(scripts, len(scripts), f"Marking {self.exam.name}"):
            try:
                self._check_owner(script)
                result = self._mark(script)
            except RowError as error:
                self.sheet.refuse(script.row, error)
                continue
            with self.records.gradebook.transaction():
                self._withdraw_from_other(script)
                status = self.save(script.student, Record(result, "paper", script.copy.code))
            self.states[status.state] += 1
        progress.warn(self.notes)

    def _follow_mended_keys(self) -> None:
        """Mark the papers of earlier sheets again, since a key or a rule of marking may have been mended."""
        moved = []
        for code, student in self.sat_by.items():
            record, parts = self.before[student], []
            for question in self.exam.copy(code).questions:
                marker, _ = self._marker(self.exam.problem(question.problem, question.points, "paper"))
                stored = [part for part in record.result.parts if part.problem == question.problem]
                parts += _remarked(marker, question.variant, stored)
            if parts != record.result.parts:
                before, record.result.parts = record.result.score, parts
                self.save(student, record)
                if record.result.score != before:
                    moved.append(f"{student}: {before:g} → {record.result.score:g}")
        if moved:
            cause = "A mended key, or a new release of uatkit, has changed"
            self.notes += [f"{cause} the marks of {len(moved)} of the papers marked before.", *moved]

    def _check_owner(self, script: Script) -> None:
        code, student = script.copy.code, script.student
        if self.options.reassign or self.sat_by.get(code) == student:
            return
        if code in self.sat_by:
            clash = f"copy {code} is already marked for {self.sat_by[code]}"
        elif script.copy.student not in ("", student):
            clash = f"copy {code} was issued to {script.copy.student}"
        elif student in self.before:
            clash = f"{student} already has marks for another copy"
        else:
            return
        raise RowError("student", f"{clash}. If {student} did sit {code}, mark with --reassign.")

    def _withdraw_from_other(self, script: Script) -> None:
        code, other = script.copy.code, self.sat_by.get(script.copy.code, script.student)
        if other != script.student and (record := self.records.record(other)) and record.copy == code:
            flag = f"Copy {code} was marked for this student, and then reassigned to {script.student}."
            self.save(other, Record(Result("held", [flag]), "paper"))
            self.notes.append(f"{other} no longer has the marks of copy {code}.")

    def _mark(self, script: Script) -> Result:
        handout = self.exam.handout(script.copy, "paper")
        own, written = list(boxes(handout)), list(essays(handout))
        labels = {box.label for box in own} | {essay.label for essay in written}
        for label, entry in script.entries.items():
            if label not in labels and plain_signs(entry) not in LEFT_BLANK:
                raise RowError(label, f"copy {script.copy.code} has no such box. Has the row slipped?")
        result = Result("graded", numbers_for=plain_id(script.student))
        fits: Counter[Copy] = Counter()
        for question, problem in zip(script.copy.questions, handout.problems, strict=True):
            parts = [self._mark_essay(script, essay) for essay in written if essay.problem is problem]
            if asked := [box for box in own if box.problem is problem]:
                parts += self._earlier(script, asked) or self._mark_question(script, question, asked, fits)
            by_name = {part.part: part for part in parts}
            result.parts += [by_name[part.name] for part in problem.parts]
        verdicts = [verdict for part in result.parts for verdict in part.verdicts]
        result.flags = [verdict.reason for verdict in verdicts if verdict.outcome == "undecided"]
        self.sheet.faults += [(script.row, flag) for flag in result.flags]
        for copy, questions in fits.most_common(1):
            if questions >= QUESTIONS_TO_FIT:
                result.flags.append(
                    f"The answers to {questions} questions fit copy {copy.code}, not {script.copy.code}. "
                    "They may be typed in the wrong row, or copied."
                )
                self.notes.append(f"Row {script.row} ({script.student}): {result.flags[-1]}")
        return result

    def _earlier(self, script: Script, asked: list[Box]) -> list[PartResult]:
        """The stored marks of a question that this sheet leaves empty, so TAs can take a question each."""
        same_copy = self.sat_by.get(script.copy.code) == script.student
        if not same_copy or any(script.entries.get(box.label) for box in asked):
            return []
        parts = self.before[script.student].result.parts
        return [part for part in parts if part.problem == asked[0].problem.id and not part.essay]

    def _mark_essay(self, script: Script, essay: EssaySpace) -> PartResult:
        same_copy = self.sat_by.get(script.copy.code) == script.student
        stored = self.before[script.student].result.parts if same_copy else []
        earlier = next((part for part in stored if part.id == essay.problem.row_of(essay.part)), None)
        entry = script.entries.get(essay.label, "")
        try:
            return essay_result(essay, entry, earlier, self.options.decimal_comma)
        except ValueError as error:
            place = self.sheet.place(script.row, essay.label)
            self.sheet.faults.append((script.row, f"{place}: '{entry[:40]}' {error}."))
            return waiting_essay(essay.problem, essay.part)

    def _mark_question(
        self, script: Script, question: Question, asked: list[Box], fits: Counter[Copy]
    ) -> list[PartResult]:
        answers, unread = {}, {}
        for box in asked:
            name, points, entry = box.blank.name, box.blank.points, script.entries.get(box.label)
            place = self.sheet.place(script.row, box.label)
            if entry is None:
                reason = f"{place}: the sheet has no column for this box."
                unread[name] = BlankVerdict(name, points, "undecided", reason=reason)
            elif plain_signs(entry) == WRONG:
                reason = "Your marker found no answer in this box."
                unread[name] = BlankVerdict(name, points, "wrong", reason=reason)
            elif plain_signs(entry) not in LEFT_BLANK:
                try:
                    answers[name] = read_entry(box.blank, entry, self.options.decimal_comma)
                except ValueError as error:
                    reason = f"{place}: '{entry[:40]}' {error}."
                    unread[name] = BlankVerdict(name, points, "undecided", reason=reason)
        marker, holders = self._marker(asked[0].problem)
        fits.update(holders[index] for index in marker.other_fits(question.variant, answers))
        problem, verdicts = asked[0].problem, marker.mark(question.variant, answers) | unread
        return [
            PartResult.of(problem, part, [verdicts[box.name] for box in part.boxes])
            for part in problem.parts
            if not part.is_essay
        ]

    def _marker_and_holders(self, problem: Problem) -> tuple[Marker, list[Copy]]:
        """A marker whose pool is every copy's variant, and the copy that each comes from."""
        pool = {
            copy: question.variant
            for copy in self.exam.copies
            for question in copy.questions
            if question.problem == problem.id
        }
        return Marker(problem, list(pool.values())), list(pool)


def _question_of(label: str) -> str:
    return label.partition(".")[0]


def _remarked(marker: Marker, variant: Variant, stored: list[PartResult]) -> list[PartResult]:
    """One question's parts under today's keys and rules. They are the stored ones if no outcome changes."""
    problem = marker.problem
    before = {verdict.blank: verdict for part in stored for verdict in part.verdicts}
    answers = {name: verdict.given for name, verdict in before.items() if verdict.given}
    now = marker.mark(variant, answers)
    for box in problem.boxes:
        if box.name not in answers or box.is_too_close_to_call(answers[box.name], variant):
            now[box.name] = before.get(box.name, now[box.name])
    if all(now[name].outcome == verdict.outcome for name, verdict in before.items()):
        return stored
    return [
        earlier if part.is_essay else PartResult.of(problem, part, [now[box.name] for box in part.boxes])
        for part, earlier in zip(problem.parts, stored, strict=True)
    ]
