"""`uat mark`: giving or clearing the hand mark of a part, or of an exam's question, part or box."""

import re
from dataclasses import dataclass

from autograder.assignments.batch import Batch
from autograder.bank.results import PartResult, Result
from autograder.course.folder import spelled
from autograder.errors import UatError
from autograder.gradebook.corrections import BoxMark, answer_in, box_points, marks_that_count
from autograder.gradebook.hand_marks import read_points
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.gradebook.stored_results import Record
from autograder.render.paper import boxes, essays


@dataclass(frozen=True)
class Marked:
    """One row, part or box, before and after."""

    student: str
    label: str
    points: float
    automatic: float | None
    before: float | None  # by hand
    after: float | None


@dataclass(frozen=True)
class Target:
    row: str
    label: str
    part: PartResult | None = None  # set where it is less than the whole row
    box: str = ""


def mark_by_hand(
    records: Records, typed_id: str, typed: str, points: str | None, comment: str | None = None
) -> Marked:
    """`typed` is like A.2, A.values, Q1 or Q2.3. With None for `points`, the hand mark is cleared."""
    score = read_points(points)
    if points is not None and score is None:
        raise UatError("The mark is empty. Type a number that is 0 or more, such as 2 or 1.5.")
    with records.course.lock(records.name), records.gradebook.transaction():
        batch, student = Batch(records), records.gradebook.student(typed_id)
        status = batch.class_status.of(student)
        if status.state == "excused":
            raise UatError(f"{student} is excused from {records.name}, so a mark would not count.")
        if not status.record or not status.record.result.parts:
            raise UatError(f"{student} has no graded work for {records.name}. Grade it first.")
        batch.open(status)
        record = batch.with_questions(status.owner)
        target = _target(batch, status.owner, record, typed)
        if target.part:
            marked = _mark_box(batch, status, record, target, score)
        else:
            marked = _mark_row(batch, status, record, target, score)
        if comment is not None:
            records.save_comment(status.owner, target.row, comment)
        batch.refresh(student)
    return marked


def part_named(result: Result, typed: str) -> PartResult | None:
    """The part that A.2, A.values or A-values means. Numbers follow the order in which parts were asked."""
    for part in result.parts:
        number = [each.part for each in result.parts if each.problem == part.problem].index(part.part) + 1
        names = part.id, f"{part.problem}.{part.part}", f"{part.problem}.{number}"
        if typed.strip().casefold() in map(str.casefold, names):
            return part
    return None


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
    typed = f"Q{typed}" if re.fullmatch(r"\d+(\.\d+)?", typed) else typed
    return targets[spelled(typed, list(targets), f"The exam of {student} has no question or box")]


def _mark_row(batch: Batch, status: Status, record: Record, target: Target, score: float | None) -> Marked:
    records, row, now = batch.records, target.row, status.marks.rows[target.row]
    before = records.marks(status.owner)[row].manual
    if score is None:
        batch.history.forget_hand_mark(status.decision.members, row, record.answers.get(row, ""))
    else:
        _require_uncorrected(batch, target.label, record.rows[row])
        if now.points < records.points[row]:
            _require_at_most(score, now.points, target.label)
        records.save_hand_mark(status.owner, row, score)
    automatic = batch.class_status.of(status.student.id).marks.rows[row].auto
    return Marked(status.student.id, target.label, now.points, automatic, before, score)


def _mark_box(batch: Batch, status: Status, record: Record, target: Target, score: float | None) -> Marked:
    part, corrections, owner = target.part, batch.class_status.submissions.corrections, status.owner
    assert part
    points, automatic = box_points(part, target.box)
    stored = corrections.box_marks(owner)
    in_part = marks_that_count(stored, record, part)
    before = in_part.get(target.box)
    if score is None:
        # Where this answer has no hand mark, those of the box's other answers are meant.
        in_box = [each for each in stored if each.is_in(part) and each.box == target.box]
        for mark in [before] if before else in_box:
            corrections.clear_box_mark(owner, mark)
    else:
        _require_uncorrected(batch, target.label, [part])
        _require_at_most(score, points, target.label)
        wider = in_part[""].label if target.box and "" in in_part else ""
        if wider := target.row if batch.records.marks(owner)[target.row].manual is not None else wider:
            raise UatError(
                f"All of {wider} has a hand mark, which would hide one for {target.label}. Take it away "
                f"first with `uat mark {batch.records.name} {owner} {wider} --clear`."
            )
        answer = answer_in(record, part, target.box)
        corrections.save_box_mark(
            owner, BoxMark(part.problem, part.part, target.box, target.label, answer, score)
        )
    return Marked(status.student.id, target.label, points, automatic, before.score if before else None, score)


def _require_at_most(score: float, points: float, label: str) -> None:
    # A box's share may be a third, which is typed as 0.67.
    if score > max(points, round(points, 2)):
        raise UatError(f"{score:g} is more than the {round(points, 2):g} that {label} is worth.")


def _require_uncorrected(batch: Batch, label: str, parts: list[PartResult]) -> None:
    if all(map(batch.class_status.submissions.corrections.kind_of, parts)):
        raise UatError(
            f"{label} was corrected for everyone, so a hand mark would not count. "
            f"`uat correct {batch.records.name} --help` says how to undo that."
        )
