"""What the report keeps of each student, for homework and for exams of either kind."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.bank.marking import Verdict
from autograder.bank.problem import Part, Problem
from autograder.bank.results import Result
from autograder.bank.variant import Variant
from autograder.course.editions import Editions
from autograder.course.gradebook import Student
from autograder.course.ledger import ON_PAPER, Ledger
from autograder.course.report.prints import Prints, prints_of
from autograder.course.standings import Standing


@dataclass(slots=True)
class Answer:
    """One student's work on one part."""

    part: Part
    score: float | None  # a hand mark where there is one; None while it waits
    blank: bool
    wrong: list[Verdict]


@dataclass(slots=True)
class Attempt:
    """One student's work on one problem."""

    problem: Problem
    variant: Variant
    answers: list[Answer]
    given: dict[str, str]  # the numbers and letters, by blank
    fits: (
        list[int] | None
    )  # the pool's other variants that the numbers fit; None in an exam, which has no pool

    @property
    def unexplained(self) -> list[Verdict]:
        return [verdict for answer in self.answers for verdict in answer.wrong if not verdict.mistakes]


@dataclass(eq=False)
class Sheet:
    student: Student
    state: str
    flags: list[str]
    auto_score: float | None
    score: float | None  # with hand marks and before any late penalty
    waiting: float
    other_id: str = ""
    attempts: dict[str, Attempt] = field(default_factory=dict)
    prints: Prints = field(default_factory=dict)

    @property
    def answers(self) -> list[Answer]:
        return [answer for attempt in self.attempts.values() for answer in attempt.answers]

    @cached_property
    def totals(self) -> tuple[float, float]:
        return totals(self.answers)


def totals(answers: list[Answer]) -> tuple[float, float]:
    """The points earned and the points on offer, in the parts that have a mark."""
    marked = [(answer.score, answer.part.points) for answer in answers if answer.score is not None]
    return sum(score for score, _ in marked), sum(points for _, points in marked)


class Cohort:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.course, self.name = ledger, ledger.course, ledger.name
        self.sheets: list[Sheet] = []
        self.editions = Editions(ledger)
        self.exam, self.problem_ids = self.editions.exam, self.editions.problem_ids

    @property
    def graded(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.state == "graded"]

    @property
    def active(self) -> list[Sheet]:
        """The graded students who answered anything. An empty notebook says nothing about a question."""
        return [sheet for sheet in self.graded if not all(answer.blank for answer in sheet.answers)]

    def add(self, standing: Standing) -> None:
        marks, record, id = standing.marks, standing.record, standing.student.id
        score = None if standing.score is None else marks.raw
        sheet = Sheet(standing.student, standing.state, standing.flags, standing.auto_score, score, 0)
        self.sheets.append(sheet)
        if standing.state == "graded":
            sheet.waiting = marks.waiting
        if not record or not record.result.parts:
            return
        sheet.other_id = record.result.other_id
        scores = {row: mark.score for row, mark in marks.rows.items() if mark.manual is not None}
        edition = self.editions.marked(id, record)
        variants = edition.variants(record.result.numbers_for)
        for problem in edition.problems:
            sheet.attempts[problem.id] = self._attempt(problem, variants[problem.id], record.result, scores)
        if record.handed != ON_PAPER:
            problems = [attempt.problem for attempt in sheet.attempts.values()]
            sheet.prints = prints_of(self.ledger.work(id), problems)

    def _attempt(
        self, problem: Problem, variant: Variant, result: Result, by_hand: dict[str, float | None]
    ) -> Attempt:
        found = {part.part: part for part in result.parts if part.problem == problem.id}
        attempt = Attempt(problem, variant, [], {}, None if self.exam else result.fits.get(problem.id, []))
        for part in problem.parts:
            if not (marked := found.get(part.name)):
                continue
            verdicts = marked.verdicts
            blank = marked.score == 0 and all(verdict.outcome == "blank" for verdict in verdicts)
            wrong = [replace(verdict, sketch=None) for verdict in verdicts if verdict.outcome == "wrong"]
            attempt.answers.append(Answer(part, by_hand.get(marked.id, marked.score), blank, wrong))
            attempt.given |= {verdict.blank: verdict.given for verdict in verdicts if verdict.given}
        return attempt
