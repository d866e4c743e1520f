"""One student's answer to what a person can mark: a part, or an exam's question, part or box."""

import re
from dataclasses import dataclass, replace

from autograder.assignments.batch import Batch
from autograder.bank.results import PartResult, Result
from autograder.course.folder import spelled
from autograder.errors import UatError
from autograder.files.writing import digest
from autograder.gradebook.corrections import BoxMark, answer_in, box_points, marks_that_count
from autograder.gradebook.mark_log import Change, MarkLog, answer_digest
from autograder.gradebook.marks import Mark
from autograder.gradebook.status import Status
from autograder.gradebook.stored_results import Record
from autograder.gradebook.submissions import HandedIn
from autograder.render.paper import boxes, essays


@dataclass(frozen=True)
class Target:
    row: str
    label: str
    part: PartResult | None = None  # set where it is less than the whole row
    box: str = ""

    @property
    def key(self) -> str:
        """Its name in the log and in addresses. Unlike the label, it is the same on every copy."""
        return "-".join(filter(None, [self.part.id, self.box])) if self.part else self.row


@dataclass(frozen=True)
class Answer:
    status: Status
    attempt: HandedIn
    record: Record  # as it is stored, without corrections
    target: Target
    digest: str  # of what a hand mark is tied to
    given: Mark  # with the automatic mark and the points
    changes: list[Change]  # within its row, newest first
    is_corrected: bool  # for everyone, so that no hand mark would count
    wider: str  # the key of a part or question around it that has a hand mark
    narrower: list[BoxMark]  # the hand marks of parts and boxes within it

    @property
    def points(self) -> float:
        return self.given.points

    @property
    def automatic(self) -> float | None:
        return self.given.auto

    @property
    def score(self) -> float | None:
        return self.given.auto if self.given.manual is None else self.given.manual

    @property
    def parts(self) -> list[PartResult]:
        return [self.target.part] if self.target.part else self.record.rows[self.target.row]

    @property
    def version(self) -> str:
        """A digest of the answer, a dot, and a digest of its marks. A write must name the one that it saw."""
        given = self.given
        scores = [None if each is None else float(each) for each in (given.auto, given.manual, given.extra)]
        marks = scores, given.comment, given.ticks, given.needs_review, self.narrower
        return f"{self.digest}.{digest(marks)[:16]}"

    @property
    def own_changes(self) -> list[Change]:
        """Those of this very answer."""
        own = (each for each in self.changes if each.target == self.target.key)
        return [each for each in own if each.answer in ("", self.digest)]

    @property
    def hindrance(self) -> str:
        """Why a hand mark would not count. It names no student."""
        if self.is_corrected:
            return f"{self.target.label} was corrected for everyone, so a hand mark would not count."
        if self.wider:
            wider = self.wider.replace("-", ".")
            return f"All of {wider} has a hand mark, which would hide one for {self.target.label}."
        return ""


def find_answer(batch: Batch, student: str, typed: str, version: str = "") -> Answer:
    """The answer in the attempt that counts. `typed` is like A.2, A.values, A-values, Q1 or Q2.3.

    With a `version`, it is the answer that the version was of, if any of the attempts still has that.
    """
    status = batch.class_status.of(student)
    if status.state == "excused":
        raise UatError(f"This student is excused from {batch.records.name}, so a mark would not count.")
    if not status.record or not status.record.result.parts or not status.decision.counted:
        raise UatError(f"This student has no graded work for {batch.records.name}. Grade it first.")
    counted = _answer(batch, status, status.decision.counted.attempt, typed)
    wanted = version.partition(".")[0]
    if wanted in ("", counted.digest):
        return counted
    attempts = (each.attempt for each in status.decision.candidates if each.is_graded)
    others = (_answer(batch, status, attempt, typed) for attempt in attempts)
    return next((each for each in others if each.digest == wanted), counted)


def part_named(result: Result, typed: str) -> PartResult | None:
    """The part that A.2, A.values or A-values means. Numbers follow the order in which parts were asked."""
    for part in result.parts:
        number = [each.part for each in result.parts if each.problem == part.problem].index(part.part) + 1
        names = part.id, f"{part.problem}.{part.part}", f"{part.problem}.{number}"
        if typed.strip().casefold() in map(str.casefold, names):
            return part
    return None


def _answer(batch: Batch, status: Status, attempt: HandedIn, typed: str) -> Answer:
    assert attempt.record
    corrections, owner = batch.class_status.submissions.corrections, attempt.owner
    if attempt.is_open:
        record = batch.with_questions(owner)
    else:
        record = next(each for each in batch.history.results(owner) if each.files == attempt.record.files)
    target, wider = _target(batch, owner, record, typed), ""
    given, box_marks = attempt.marks[target.row], corrections.box_marks(owner)
    if part := target.part:
        in_part = marks_that_count(box_marks, record, part)
        if given.manual is not None:
            wider = target.row
        elif target.box and "" in in_part:
            wider = part.id
        tied_to, given = answer_in(record, part, target.box), _box_mark(part, target.box, in_part)
        narrower = [] if target.box else [mark for box, mark in in_part.items() if box]
    else:
        tied_to, given = record.answers.get(target.row, ""), replace(given, parts={})
        in_parts = (marks_that_count(box_marks, record, each) for each in record.rows.get(target.row, []))
        narrower = [mark for marks in in_parts for mark in marks.values()]
    changes = MarkLog(batch.records.gradebook, batch.records.name).of(status.decision.members, target.row)
    is_corrected = all(map(corrections.kind_of, [part] if part else record.rows.get(target.row, [])))
    return Answer(
        status, attempt, record, target, answer_digest(tied_to), given, changes, is_corrected, wider, narrower
    )


def _box_mark(part: PartResult, box: str, in_part: dict[str, BoxMark]) -> Mark:
    points, automatic = box_points(part, box)
    return replace(in_part[box].as_mark if box in in_part else Mark(), auto=automatic, points=points)


def _target(batch: Batch, student: str, record: Record, typed: str) -> Target:
    records, part = batch.records, part_named(record.result, typed)
    if not record.questions:
        row = (
            part.id
            if part
            else spelled(typed.replace(".", "-"), list(records.points), f"{records.name} has no part")
        )
        return Target(row, row)
    if part:
        return Target(record.questions[part.problem], f"{part.problem}.{part.part}", part)
    targets = {
        name: Target(row, f"{row} (problem {id})")
        for id, row in record.questions.items()
        for name in (row, id)
    }
    handout = batch.handouts.given_to(student, record).handout
    for essay in essays(handout):
        written = part_named(record.result, essay.problem.row_of(essay.part))
        targets[essay.label] = Target(record.questions[essay.problem.id], essay.label, written)
    for box in boxes(handout):
        name, id = box.blank.name, box.problem.id
        label = box.label if record.medium == "paper" else name
        parts = (each for each in record.result.parts if each.problem == id)
        if holder := next(
            (each for each in parts if name in [verdict.blank for verdict in each.verdicts]), None
        ):
            targets[label] = Target(record.questions[id], label, holder, name)
            if targets[label].key == typed:
                return targets[label]
    typed = f"Q{typed}" if re.fullmatch(r"\d+(\.\d+)?", typed) else typed
    return targets[spelled(typed, list(targets), "This student's exam has no question or box")]
