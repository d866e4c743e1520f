"""`uat correct`: dropping a bad question or part, or giving everyone full marks for it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.assignments.answers import part_named
from autograder.assignments.batch import Batch
from autograder.course.progress import Progress
from autograder.errors import UatError, nearest
from autograder.gradebook.corrections import Kind
from autograder.gradebook.history import History
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.gradebook.stored_results import Record


@dataclass(frozen=True)
class Standing:
    """What a student has, out of the points that are marked so far. It is None where they are held."""

    score: float | None
    out_of: float

    @classmethod
    def of(cls, status: Status) -> "Standing":
        if status.state != "graded":
            return cls(None, status.max_score)
        return cls(status.marks.total, round(status.max_score - status.marks.waiting, 4))

    @property
    def share(self) -> float | None:
        return self.score / self.out_of if self.score is not None and self.out_of else None


@dataclass(frozen=True)
class Correction:
    label: str  # such as "problem D" or "D.values"
    students: int  # who have marks
    moves: dict[str, tuple[Standing, Standing]]


def correct(records: Records, typed: str, kind: Kind | None, dry_run: bool, progress: Progress) -> Correction:
    """With None for `kind`, an earlier correction is taken back."""
    with records.course.lock(records.name):
        batch = Batch(records)
        class_status, corrections = batch.class_status, batch.class_status.submissions.corrections
        with records.gradebook.transaction(keep=not dry_run):
            results = {id: batch.with_questions(id) for id in records.students_with_results()}
            problem, part = _named(
                records.name, typed, [each for each in results.values() if each.result.parts]
            )
            label, earlier = f"{problem}.{part}" if part else f"problem {problem}", dict(corrections.for_all)
            if part and (problem, "") in earlier:
                raise UatError(
                    f"All of problem {problem} has been corrected. Take that back first, with --undo."
                )
            before = {each.student.id: Standing.of(each) for each in class_status if each.record}
            corrections.correct(problem, part, kind)
            if not kind and corrections.for_all == earlier:
                raise UatError(f"{records.name} has no correction of {label} to take back.")
            was, now = (_of_parts(each, problem) for each in (earlier, corrections.for_all))
            if was != now:
                rows = _rows_of(batch.history, results, problem)
                if not kind and not now:
                    _require_no_newer_hand_marks(records, rows, label)
                # A hand mark for a whole question does not say how much of it was for the corrected part.
                for id, row in rows:
                    batch.history.ask_for_review(id, row)
            after = {id: Standing.of(class_status.of(id)) for id in before}
        if not dry_run:
            for id in progress.track(before, len(before), "Updating feedback"):
                batch.refresh(id)
    return Correction(
        label, len(before), {id: (before[id], after[id]) for id in before if before[id] != after[id]}
    )


def _of_parts(corrections: Mapping[tuple[str, str], Kind], problem: str) -> dict[str, Kind]:
    return {part: kind for (id, part), kind in corrections.items() if id == problem and part}


def _rows_of(history: History, students: Iterable[str], problem: str) -> list[tuple[str, str]]:
    """Each student whose exam asked the problem, with the row that it is in."""
    results = ((id, record) for id in students for record in history.results(id))
    return sorted({(id, record.questions[problem]) for id, record in results if problem in record.questions})


def _require_no_newer_hand_marks(records: Records, rows: list[tuple[str, str]], label: str) -> None:
    """A mark of 9 out of the 10 points that a correction left must not become 9 out of 14."""
    commands = [
        f"\n  uat mark {records.name} {id} {row} --clear"
        for id, row in rows
        if (mark := records.marks(id)[row]).manual is not None and not mark.needs_review
    ]
    if commands:
        raise UatError(
            f"The whole question has been marked by hand since {label} was corrected, and such a mark would "
            f"be wrong without the correction. Clear it, undo, and then mark it again:{''.join(commands)}"
        )


def _named(name: str, typed: str, marked: list[Record]) -> tuple[str, str]:
    """The problem and the part that are meant. The part is empty for a whole problem."""
    if not marked:
        raise UatError(f"Nobody has marks for {name} yet, so there is nothing to correct.")
    parts, wanted = [part for record in marked for part in record.result.parts], typed.strip().casefold()
    meant = {(part.problem, "") for part in parts if part.problem.casefold() == wanted}
    meant = meant or {
        (part.problem, part.part) for each in marked if (part := part_named(each.result, typed))
    }
    meant = meant or {
        (id, "") for each in marked for id, row in each.questions.items() if row.casefold() == wanted
    }
    if len(meant) == 1:
        return meant.pop()
    if meant:
        choices = " or ".join(sorted(".".join(filter(None, each)) for each in meant))
        raise UatError(f"{typed} is not the same on every copy: it is {choices}. Name the one that you mean.")
    known = list(
        dict.fromkeys(each for part in parts for each in (part.problem, f"{part.problem}.{part.part}"))
    )
    if re.fullmatch(r"q\d+\.\d+", wanted):
        raise UatError(f"{typed} is a box. Name its part or its problem, out of these: {', '.join(known)}.")
    raise UatError(f"{name} has no problem or part '{typed}'. {nearest(typed, known)}")
