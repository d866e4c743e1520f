"""All that a marker reads beside one answer. Nothing here names the student."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.assignments.answers import Answer
from autograder.assignments.batch import Batch
from autograder.assignments.hand_marking import is_marked_elsewhere
from autograder.assignments.rubric_editing import Rubric, rubric_for
from autograder.bank.handout import Handout
from autograder.bank.problem import Part, Problem
from autograder.bank.questions import QuestionText, numbers_text, question_text, staff_text
from autograder.bank.results import PartResult, Work
from autograder.bank.rubric import guidance
from autograder.bank.variant import Variant
from autograder.exams.scans.written_answers import Excerpt
from autograder.gradebook.rubrics import score_of
from autograder.render.lines import Explainer, FeedbackLine
from autograder.render.paper import boxes, essays


@dataclass(frozen=True)
class PartView:
    found: PartResult
    question: QuestionText
    lines: list[FeedbackLine]
    keys: dict[str, str]  # Markdown, by the name of a box or of a whole array
    solutions: list[str]  # of its functions
    model: str
    guidance: str
    work: list[Work]  # for an essay whose cell is empty, any text that might be it
    scans: list[Excerpt]


@dataclass(frozen=True)
class AnswerView:
    answer: Answer
    problem: Problem
    variant: Variant
    numbers: str
    parts: list[PartView]
    other_work: list[Work]  # in the same problem
    rubric: Rubric
    box_labels: dict[str, str]  # in an exam
    notes: list[str]
    explainer: Explainer

    @property
    def title(self) -> str:
        target, question = self.answer.target, self.parts[0].question
        if self.answer.record.questions and not target.part:
            return f"{target.label}: {self.problem.title}"
        return f"{question.number} {question.title}" + (f", box {target.label}" if target.box else "")

    @property
    def scaled_mark(self) -> float:
        """The hand mark. One from a rubric follows the part's points, if they have changed since."""
        given = self.answer.given
        if not given.ticks or not given.ticks.out_of:
            return given.manual or 0
        return score_of(given.ticks, self.rubric.items) * given.points / given.ticks.out_of


def view_of(batch: Batch, answer: Answer) -> AnswerView:
    record = answer.record
    given = batch.handouts.given_to(answer.attempt.owner, record)
    handout, found = given.handout, {part.part: part for part in answer.parts}
    problem = next(each for each in handout.problems if each.id == answer.parts[0].problem)
    variant, on_paper = handout.variants(given.numbers_for)[problem.id], record.medium == "paper"
    labels = (
        {box.blank.name: box.label if on_paper else box.blank.name for box in boxes(handout)}
        if given.copy
        else {}
    )
    explainer = Explainer(handout, record.result, labels if on_paper else None)
    work = [
        piece for piece in batch.history.work(answer.attempt.owner, record) if piece.source or piece.outputs
    ]

    def scans_of(part: Part) -> list[Excerpt]:
        own = [
            each.label for each in essays(handout) if each.problem is problem and each.part.name == part.name
        ]
        own += [labels[box.name] for box in part.boxes]
        return batch.handouts.written.of(answer.attempt.owner, record.copy, own)

    def part_view(part: Part) -> PartView:
        question, result = question_text(problem, part, variant), found[part.name]
        own = _work_in(handout, work, problem, part)
        is_elsewhere = part.is_essay and not own and result.score is None
        return PartView(
            result,
            question,
            explainer.lines(problem, part, question.prompts),
            _keys(question, variant),
            [code.solutions.reference for code in part.code_blanks],
            staff_text(problem, f"worked {part.name}", variant),
            guidance(problem, part, variant),
            _possible_essays(handout, work, question.number) if is_elsewhere else own,
            scans_of(part) if on_paper else [],
        )

    parts = [part_view(part) for part in problem.parts if part.name in found]
    shown = {id(piece) for part in parts for piece in part.work}
    in_problem = {cell.id for cell in handout.cells if cell.problem == problem.id}
    other = [piece for piece in work if piece.at in in_problem and id(piece) not in shown]
    numbers, rubric, notes = (
        numbers_text(problem, variant),
        rubric_for(batch, answer),
        list(_notes(answer, parts)),
    )
    return AnswerView(answer, problem, variant, numbers, parts, other, rubric, labels, notes, explainer)


def _work_in(handout: Handout, work: list[Work], problem: Problem, part: Part) -> list[Work]:
    places = {cell.id for cell in handout.cells if (cell.problem, cell.part) == (problem.id, part.name)}
    return [piece for piece in work if piece.at in places]


def _possible_essays(handout: Handout, work: list[Work], number: str) -> list[Work]:
    essays = {cell.id for cell in handout.cells if cell.role == "essay"}
    loose = (piece for piece in work if piece.at not in essays)
    return [piece for piece in loose if piece.kind == "prose" or number in piece.source]


def _keys(question: QuestionText, variant: Variant) -> dict[str, str]:
    keys: dict[str, str] = {}
    for prompt in question.prompts:
        values = prompt.blank.by_box(prompt.blank.key_for(variant))
        own = {box.name: box.printed(values[box.name]) for box in prompt.blank.boxes}
        keys |= {prompt.blank.name: ", ".join(own.values())} | own
    return keys


def _notes(answer: Answer, parts: list[PartView]) -> Iterator[str]:
    status, given, result = answer.status, answer.given, answer.record.result
    if status.marks.is_forfeit:
        yield "This work came too late to earn anything, so it needs no mark."
    if status.record and status.record.result.state == "held":
        yield "This work is held until someone decides whose numbers it is marked on."
    if given.is_outdated:
        yield "It was marked by hand before a part of it was corrected, so it must be marked again."
    elif given.needs_review and given.by_hand:
        yield "Its grading or its points have changed since it was marked. Check the mark, and save it again."
    for mark in answer.narrower:
        yield f"{mark.label} has its own hand mark of {mark.score:g}. A mark here counts in place of that."
    if is_marked_elsewhere(answer):
        yield "Who last changed this mark is not known. Plain nbgrader and earlier releases keep no record."
    names = [
        name
        for part in parts
        for name in (part.question.number, *(each.blank for each in part.found.verdicts))
    ]
    about_it = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
    ids = [id.casefold() for id in (result.numbers_for, result.other_id, *status.decision.members) if id]
    for flag in result.flags:
        if about_it.search(flag) and not any(
            re.search(rf"\b{re.escape(id)}\b", flag.casefold()) for id in ids
        ):
            yield flag
