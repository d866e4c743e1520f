"""Marking the questions of a script from its entries, whether those were typed or read from scans."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from autograder.bank.marker import BlankVerdict, Marker
from autograder.bank.problem import Problem
from autograder.bank.reading import plain_id, plain_signs
from autograder.bank.results import AWAITS_REVIEW, PartResult, Result
from autograder.bank.variant import Variant
from autograder.errors import counted
from autograder.exams.copies import Copy, Exam
from autograder.exams.entries import LEFT_BLANK, WRONG, read_entry
from autograder.exams.essays import essay_result, waiting_essay
from autograder.render.paper import Box, EssaySpace, boxes, essays

QUESTIONS_TO_FIT = 2  # one question's answers may fit another copy by chance


@dataclass(frozen=True)
class Entry:
    """What one box holds, or what a sheet says of an essay."""

    text: str | None  # as a TA would type it. It is None if an answer sheet has no column for the box
    place: str  # where staff can mend it
    decimal_comma: bool = False
    points: float | None = None  # for the working of a wrong answer, on the exam's scale
    pages: tuple[str, ...] = ()  # of an essay: when these change, it must be marked again


@dataclass(frozen=True)
class MarkedScript:
    result: Result  # its flags name the entries that could not be read
    other_copy: str  # a sentence, if the answers fit another copy


class ScriptMarker:
    def __init__(self, exam: Exam) -> None:
        self.exam = exam
        self._marker = cache(self._marker_and_holders)

    def mark(
        self, copy: Copy, student: str, entries: Mapping[str, Entry], kept: Mapping[str, PartResult] = {}
    ) -> MarkedScript:
        """A box without an entry waits for review. `kept` has the parts whose marks stay, by id."""
        handout, result = self.exam.handout(copy, "paper"), Result("graded", numbers_for=plain_id(student))
        fits: Counter[Copy] = Counter()
        for problem in handout.problems:
            asked = [box for box in boxes(handout) if box.problem is problem]
            verdicts = self._verdicts(asked, entries, fits) if asked else {}
            spaces = {space.part.name: space for space in essays(handout) if space.problem is problem}
            for part in problem.parts:
                if space := spaces.get(part.name):
                    result.parts.append(_essay(space, entries.get(space.label), kept, result.flags))
                else:
                    marked = PartResult.of(problem, part, [verdicts[box.name] for box in part.boxes])
                    result.parts.append(kept.get(marked.id, marked))
        reasons = [
            each.reason for part in result.parts for each in part.verdicts if each.outcome == "undecided"
        ]
        result.flags += [reason for reason in reasons if reason != AWAITS_REVIEW]
        for other, questions in fits.most_common(1):
            if questions >= QUESTIONS_TO_FIT:
                return MarkedScript(
                    result, f"The answers to {questions} questions fit copy {other.code}, not {copy.code}."
                )
        return MarkedScript(result, "")

    def remarked(self, copy: Copy, stored: list[PartResult]) -> list[PartResult]:
        """The parts under today's keys and rules. A question keeps its stored ones if no outcome changes."""
        parts = []
        for question in copy.questions:
            marker, _ = self._marker(self.exam.problem(question.problem, question.points, "paper"))
            parts += _remarked(
                marker, question.variant, [each for each in stored if each.problem == question.problem]
            )
        return parts

    def _verdicts(
        self, asked: list[Box], entries: Mapping[str, Entry], fits: Counter[Copy]
    ) -> dict[str, BlankVerdict]:
        problem, variant = asked[0].problem, asked[0].variant
        answers, unread = {}, {}
        for box in asked:
            name, points, entry = box.blank.name, box.blank.points, entries.get(box.label)
            if entry is None:
                unread[name] = BlankVerdict(name, points, "undecided", reason=AWAITS_REVIEW)
            elif entry.text is None:
                reason = f"{entry.place}: the sheet has no column for this box."
                unread[name] = BlankVerdict(name, points, "undecided", reason=reason)
            elif plain_signs(entry.text) == WRONG:
                reason = "Your marker found no answer in this box."
                unread[name] = BlankVerdict(name, points, "wrong", reason=reason)
            elif plain_signs(entry.text) not in LEFT_BLANK:
                try:
                    answers[name] = read_entry(box.blank, entry.text, entry.decimal_comma)
                except ValueError as error:
                    reason = f"{entry.place}: '{entry.text[:40]}' {error}."
                    unread[name] = BlankVerdict(name, points, "undecided", reason=reason)
        marker, holders = self._marker(problem)
        verdicts = marker.mark(variant, answers) | unread
        if any(verdict.reason == AWAITS_REVIEW for verdict in verdicts.values()):
            _postpone_follow_through(problem, verdicts)
        else:  # the right answers alone, or a few wrong ones, may fit another copy by chance
            fits.update(holders[index] for index in marker.other_fits(variant, answers))
        for box in asked:
            if (entry := entries.get(box.label)) and entry.points:
                _give_part_marks(box, verdicts[box.blank.name], entry.points)
        return verdicts

    def _marker_and_holders(self, problem: Problem) -> tuple[Marker, list[Copy]]:
        """A marker whose pool is every copy's variant, and the copy that each comes from."""
        pool = {
            copy: question.variant
            for copy in self.exam.copies
            for question in copy.questions
            if question.problem == problem.id
        }
        return Marker(problem, list(pool.values())), list(pool)


def _postpone_follow_through(problem: Problem, verdicts: dict[str, BlankVerdict]) -> None:
    """A wrong answer may yet follow from one that waits for review, so it waits too."""
    blanks = {blank.name: blank for blank in problem.short_blanks}
    for _ in blanks:  # as often as the longest chain of answers could need
        for blank in blanks.values():
            earlier = blanks.get(blank.follows.earlier) if blank.follows else None
            if earlier and any(verdicts[box.name].reason == AWAITS_REVIEW for box in earlier.boxes):
                for box in blank.boxes:
                    if verdicts[box.name].outcome == "wrong":
                        verdicts[box.name] = BlankVerdict(
                            box.name, box.points, "undecided", reason=AWAITS_REVIEW
                        )


def _give_part_marks(box: Box, verdict: BlankVerdict, points: float) -> None:
    if verdict.outcome in ("wrong", "blank"):
        (part,) = (each for each in box.problem.parts if box.blank.name in [own.name for own in each.boxes])
        verdict.part_marks = min(points / part.scaled(1), verdict.points)
        note = f"A marker gave {counted(part.scaled(verdict.part_marks), 'point')} for your working."
        verdict.outcome, verdict.reason = "wrong", f"{verdict.reason} {note}".strip()


def _essay(
    space: EssaySpace, entry: Entry | None, kept: Mapping[str, PartResult], flags: list[str]
) -> PartResult:
    earlier, entry = kept.get(space.problem.row_of(space.part)), entry or Entry("", "")
    try:
        result = essay_result(space, entry.text or "", earlier, entry.decimal_comma)
    except ValueError as error:
        flags.append(f"{entry.place}: '{entry.text:.40}' {error}.")
        return waiting_essay(space.problem, space.part)
    return PartResult.of(space.problem, space.part, [], entry.pages) if entry.pages else result


def _remarked(marker: Marker, variant: Variant, stored: list[PartResult]) -> list[PartResult]:
    problem = marker.problem
    before = {verdict.blank: verdict for part in stored for verdict in part.verdicts}
    answers = {name: verdict.given for name, verdict in before.items() if verdict.given}
    now = marker.mark(variant, answers)
    for box in problem.boxes:
        if box.name not in answers or box.is_too_close_to_call(answers[box.name], variant):
            now[box.name] = before.get(box.name, now[box.name])
    if all(now[name].outcome == verdict.outcome for name, verdict in before.items()):
        return stored
    parts = {part.name: part for part in problem.parts}
    return [
        old
        if old.essay
        else PartResult.of(problem, parts[old.part], [now[box.name] for box in parts[old.part].boxes])
        for old in stored
    ]
