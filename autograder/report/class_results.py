"""What the report keeps of each student, for homework and for exams of either kind."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.assignments.lookup import Handouts
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Part, Problem
from autograder.bank.results import Result
from autograder.bank.variant import Variant
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.records import ON_PAPER, Records
from autograder.gradebook.status import Status
from autograder.report.fingerprints import Fingerprints, fingerprints_of


@dataclass(slots=True)
class Answer:
    """One student's work on one part."""

    part: Part
    score: float | None  # a hand mark where there is one; None while it waits
    blank: bool
    wrong: list[BlankVerdict]


@dataclass(slots=True)
class ProblemWork:
    """One student's work on one problem."""

    problem: Problem
    variant: Variant
    answers: list[Answer]
    given: dict[str, str]  # the numbers and letters, by blank
    fits: (
        list[int] | None
    )  # the pool's other variants that the numbers fit; None in an exam, which has no pool

    @property
    def unexplained(self) -> list[BlankVerdict]:
        return [verdict for answer in self.answers for verdict in answer.wrong if not verdict.mistakes]


@dataclass(eq=False)
class StudentResults:
    student: EnrolledStudent
    state: str
    flags: list[str]
    auto_score: float | None
    score: float | None  # with hand marks and before any late penalty
    waiting: float
    other_id: str = ""
    attempts: dict[str, ProblemWork] = field(default_factory=dict)
    prints: Fingerprints = field(default_factory=dict)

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


class ClassResults:
    def __init__(self, records: Records) -> None:
        self.records, self.course, self.name = records, records.course, records.name
        self.sheets: list[StudentResults] = []
        self.handouts = Handouts(records)
        self.exam, self.problem_ids = self.handouts.exam, self.handouts.problem_ids

    @property
    def graded(self) -> list[StudentResults]:
        return [sheet for sheet in self.sheets if sheet.state == "graded"]

    @property
    def active(self) -> list[StudentResults]:
        """The graded students who answered anything. An empty notebook says nothing about a question."""
        return [sheet for sheet in self.graded if not all(answer.blank for answer in sheet.answers)]

    def add(self, status: Status) -> None:
        marks, record, id = status.marks, status.record, status.student.id
        score = None if status.score is None else marks.raw
        sheet = StudentResults(status.student, status.state, status.flags, status.auto_score, score, 0)
        self.sheets.append(sheet)
        if status.state == "graded":
            sheet.waiting = marks.waiting
        if not record or not record.result.parts:
            return
        sheet.other_id = record.result.other_id
        scores = {row: mark.score for row, mark in marks.rows.items() if mark.manual is not None}
        handout = self.handouts.marked(id, record)
        variants = handout.variants(record.result.numbers_for)
        for problem in handout.problems:
            sheet.attempts[problem.id] = self._attempt(problem, variants[problem.id], record.result, scores)
        if record.handed != ON_PAPER:
            problems = [attempt.problem for attempt in sheet.attempts.values()]
            sheet.prints = fingerprints_of(self.records.work(id), problems)

    def _attempt(
        self, problem: Problem, variant: Variant, result: Result, by_hand: dict[str, float | None]
    ) -> ProblemWork:
        found = {part.part: part for part in result.parts if part.problem == problem.id}
        attempt = ProblemWork(
            problem, variant, [], {}, None if self.exam else result.fits.get(problem.id, [])
        )
        for part in problem.parts:
            if not (marked := found.get(part.name)):
                continue
            verdicts = marked.verdicts
            blank = marked.score == 0 and all(verdict.outcome == "blank" for verdict in verdicts)
            wrong = [replace(verdict, sketch=None) for verdict in verdicts if verdict.outcome == "wrong"]
            attempt.answers.append(Answer(part, by_hand.get(marked.id, marked.score), blank, wrong))
            attempt.given |= {verdict.blank: verdict.given for verdict in verdicts if verdict.given}
        return attempt
