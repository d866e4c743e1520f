"""What the report keeps of each student, for homework and for exams of either kind."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.assignments.lookup import Handouts
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Part, Problem
from autograder.bank.results import Result
from autograder.bank.variant import Variant
from autograder.course.progress import SILENT, Progress
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus, Status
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
    fits: list[int] | None  # the pool's other variants that the numbers fit; None in an exam

    @property
    def unexplained(self) -> list[BlankVerdict]:
        return [verdict for answer in self.answers for verdict in answer.wrong if not verdict.mistakes]


@dataclass(eq=False)
class StudentResults:
    enrolled: EnrolledStudent
    state: str
    flags: list[str]
    auto_score: float | None
    score: float | None  # with hand marks and before any late penalty
    waiting: float  # points that a person has still to mark
    other_id: str = ""
    problems: dict[str, ProblemWork] = field(default_factory=dict)
    fingerprints: Fingerprints = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.enrolled.id

    @property
    def answers(self) -> list[Answer]:
        return [answer for work in self.problems.values() for answer in work.answers]

    @cached_property
    def totals(self) -> tuple[float, float]:
        return totals(self.answers)


def totals(answers: list[Answer]) -> tuple[float, float]:
    """The points earned and the points on offer, in the parts that have a mark."""
    marked = [(answer.score, answer.part.points) for answer in answers if answer.score is not None]
    return sum(score for score, _ in marked), sum(points for _, points in marked)


class ClassResults:
    def __init__(self, records: Records, progress: Progress = SILENT) -> None:
        self.records, self.handouts = records, Handouts(records)
        self.problem_ids = list(self.handouts.parts)
        class_status = ClassStatus(records)
        statuses = progress.track(class_status, len(class_status.ids), f"Reading {records.name}")
        self.students = [self._student_results(status) for status in statuses]

    @property
    def graded(self) -> list[StudentResults]:
        return self.in_state("graded")

    def in_state(self, *states: str) -> list[StudentResults]:
        return [student for student in self.students if student.state in states]

    @property
    def active(self) -> list[StudentResults]:
        """The graded students who answered anything. An empty notebook says nothing about a question."""
        return [student for student in self.graded if not all(answer.blank for answer in student.answers)]

    def _student_results(self, status: Status) -> StudentResults:
        marks, record, id = status.marks, status.record, status.student.id
        score = None if status.score is None else marks.raw
        waiting = marks.waiting if status.state == "graded" else 0
        student = StudentResults(
            status.student, status.state, status.flags, status.auto_score, score, waiting
        )
        if not record or not record.result.parts:
            return student
        student.other_id = record.result.other_id
        by_hand = {row: mark.score for row, mark in marks.rows.items() if mark.manual is not None}
        given = self.handouts.given_to(id, record)
        variants = given.handout.variants(given.numbers_for)
        for problem in given.handout.problems:
            student.problems[problem.id] = self._work(problem, variants[problem.id], record.result, by_hand)
        if record.medium == "notebook":
            student.fingerprints = fingerprints_of(self.records.work(id), given.handout.problems)
        return student

    def _work(
        self, problem: Problem, variant: Variant, result: Result, by_hand: dict[str, float | None]
    ) -> ProblemWork:
        found = {part.part: part for part in result.parts if part.problem == problem.id}
        fits = None if self.handouts.exam else result.fits.get(problem.id, [])
        work = ProblemWork(problem, variant, [], {}, fits)
        for part in problem.parts:
            if not (marked := found.get(part.name)):
                continue
            verdicts = marked.verdicts
            blank = marked.score == 0 and all(verdict.outcome == "blank" for verdict in verdicts)
            wrong = [replace(verdict, sketch=None) for verdict in verdicts if verdict.outcome == "wrong"]
            work.answers.append(Answer(part, by_hand.get(marked.id, marked.score), blank, wrong))
            work.given |= {verdict.blank: verdict.given for verdict in verdicts if verdict.given}
        return work
