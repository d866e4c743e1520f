"""Changes to marks that are finer than a gradebook row, or that hold for the whole class.

They are laid over a stored result each time that it is read, so they outlast regrading and can be undone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from autograder.bank.results import PartResult
from autograder.errors import counted
from autograder.gradebook.marks import Mark, Ticks, read_ticks, stored_ticks, total_of
from autograder.gradebook.records import Records
from autograder.gradebook.stored_results import Record

Kind = Literal["dropped", "full"]
NOTES = {"dropped": "{} was dropped for everyone.", "full": "{} was given full marks for everyone."}


@dataclass(frozen=True)
class BoxMark:
    """A hand mark for one box of an exam, or for one part where `box` is empty."""

    problem: str
    part: str
    box: str
    label: str  # as the student knows it, such as Q2.3
    answer: str  # that it was given for
    score: float
    comment: str = ""
    ticks: Ticks | None = None

    @property
    def as_mark(self) -> Mark:
        return Mark(manual=self.score, comment=self.comment, ticks=self.ticks)

    def is_in(self, part: PartResult) -> bool:
        return (self.problem, self.part) == (part.problem, part.part)


def answer_in(record: Record, part: PartResult, box: str) -> str:
    """What a box's or a part's hand mark is tied to."""
    given = [verdict.given or verdict.outcome for verdict in part.verdicts if verdict.blank == box]
    return f"{record.copy} {given if box else part.digest}"


def marks_that_count(marks: Sequence[BoxMark], record: Record, part: PartResult) -> dict[str, BoxMark]:
    """By box, the hand marks that were given for the answers that the part has."""
    in_part = (mark for mark in marks if mark.is_in(part))
    return {mark.box: mark for mark in in_part if mark.answer == answer_in(record, part, mark.box)}


def box_points(part: PartResult, box: str) -> tuple[float, float | None]:
    """What a box, or the whole part, is worth on the exam's scale, and its automatic mark."""
    if not box:
        return part.points, part.score
    scale = part.points / sum(verdict.points for verdict in part.verdicts)
    own = [verdict for verdict in part.verdicts if verdict.blank == box]
    score = None if any(each.outcome == "undecided" for each in own) else sum(each.score for each in own)
    return round(scale * sum(each.points for each in own), 6), score and round(scale * score, 6)


class Corrections:
    def __init__(self, records: Records) -> None:
        self.name, self.sql = records.name, records.sql
        rows = self.sql("SELECT problem, part, kind FROM uat_correction WHERE assignment = ?", self.name)
        # By problem and part. An empty part stands for the whole problem.
        self.for_all: dict[tuple[str, str], Kind] = {(problem, part): kind for problem, part, kind in rows}

    def correct(self, problem: str, part: str, kind: Kind | None) -> None:
        """None takes a correction back. One of a whole problem replaces those of its parts."""
        for key in [key for key in self.for_all if key[0] == problem and part in ("", key[1])]:
            self.sql(
                "DELETE FROM uat_correction WHERE assignment = ? AND problem = ? AND part = ?",
                self.name,
                *key,
            )
            del self.for_all[key]
        if kind:
            self.sql("INSERT INTO uat_correction VALUES (?, ?, ?, ?)", self.name, problem, part, kind)
            self.for_all[problem, part] = kind

    def kind_of(self, part: PartResult) -> Kind | None:
        return self.for_all.get((part.problem, part.part)) or self.for_all.get((part.problem, ""))

    def box_marks(self, student: str) -> list[BoxMark]:
        columns = "problem, part, box, label, answer, score, comment, ticks"
        query = f"SELECT {columns} FROM uat_box_mark WHERE assignment = ? AND student = ? ORDER BY label"
        return [
            replace(BoxMark(*row), ticks=read_ticks(row["ticks"]))
            for row in self.sql(query, self.name, student)
        ]

    def save_box_mark(self, student: str, mark: BoxMark) -> None:
        values = (vars(mark) | {"ticks": stored_ticks(mark.ticks)}).values()
        self.sql(
            "INSERT OR REPLACE INTO uat_box_mark VALUES (?,?,?,?,?,?,?,?,?,?)", self.name, student, *values
        )

    def clear_box_mark(self, student: str, mark: BoxMark) -> None:
        where = "assignment = ? AND student = ? AND problem = ? AND part = ? AND box = ? AND answer = ?"
        key = mark.problem, mark.part, mark.box, mark.answer
        self.sql(f"DELETE FROM uat_box_mark WHERE {where}", self.name, student, *key)

    def apply(self, student: str, record: Record, marks: dict[str, Mark]) -> tuple[Record, dict[str, Mark]]:
        """The result and its marks, with the corrections and the hand marks of boxes."""
        by_hand = self.box_marks(student) if record.questions else []
        if record.result.state != "graded" or not (by_hand or self.for_all):
            return record, marks
        marks, parts, flags = dict(marks), [], list(record.result.flags)
        for row, own in record.rows.items():
            corrected = [self._corrected(record, part, by_hand, flags) for part in own]
            parts += corrected
            if corrected != own:
                marks[row] = self._row_mark(marks[row], corrected)
                marks[row].parts = _marks_of_parts(
                    record, [each for each in own if not self.kind_of(each)], by_hand
                )
        return replace(record, result=replace(record.result, parts=parts, flags=flags)), marks

    def _corrected(
        self, record: Record, part: PartResult, by_hand: Sequence[BoxMark], flags: list[str]
    ) -> PartResult:
        if kind := self.kind_of(part):
            _settle(flags, part, [verdict.blank for verdict in part.verdicts])
            points = part.points if kind == "full" else 0
            return replace(part, points=points, score=points, note=NOTES[kind].format("This part"))
        own = marks_that_count(by_hand, record, part)
        flags += [
            f"{mark.label} was given {mark.score:g} by hand for another answer. It does not count."
            for mark in by_hand
            if mark.is_in(part) and mark.box not in own
        ]
        if not own:
            return part
        boxes = [""] if "" in own else list(dict.fromkeys(verdict.blank for verdict in part.verdicts))
        _settle(flags, part, [verdict.blank for verdict in part.verdicts if own.keys() & {"", verdict.blank}])
        scores = [own[box].score if box in own else box_points(part, box)[1] for box in boxes]
        known = [score for score in scores if score is not None]
        score = min(round(sum(known), 6), part.points) if len(known) == len(scores) else None
        notes = (
            f"A marker gave {counted(own[box].score, 'point')} for {own[box].label}."
            for box in boxes
            if box in own
        )
        return replace(part, score=score, note=" ".join(notes))

    def _row_mark(self, mark: Mark, parts: Sequence[PartResult]) -> Mark:
        points = round(sum(part.points for part in parts), 6)
        mark = replace(mark, auto=total_of(parts, points), points=points)
        kinds = {self.kind_of(part) for part in parts}
        if None not in kinds:  # nothing is left for a hand mark to decide
            note = NOTES[kinds.pop() or "full"].format("This") if len(kinds) == 1 else ""
            return replace(
                mark, manual=None, extra=mark.extra if points else 0, needs_review=False, note=note
            )
        if mark.manual is None:
            return mark
        if mark.needs_review and kinds != {None}:  # nobody knows how much of it was for the corrected part
            return replace(mark, auto=None, manual=None, is_outdated=True)
        return replace(mark, manual=min(mark.manual, points))


def _marks_of_parts(
    record: Record, parts: Sequence[PartResult], by_hand: Sequence[BoxMark]
) -> dict[str, Mark]:
    """The comments and ticks of each part that has a hand mark, whether as a whole or in its boxes."""
    marks = {}
    for part in parts:
        if own := marks_that_count(by_hand, record, part):
            comments = "\n\n".join(each.comment for each in own.values() if each.comment)
            marks[part.id] = own[""].as_mark if "" in own else Mark(comment=comments)
    return marks


def _settle(flags: list[str], part: PartResult, boxes: Sequence[str]) -> None:
    """Take out the notes on entries that could not be read, now that they have a mark."""
    settled = {each.reason for each in part.verdicts if each.outcome == "undecided" and each.blank in boxes}
    flags[:] = [flag for flag in flags if flag not in settled]
