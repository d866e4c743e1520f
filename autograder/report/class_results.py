"""What the report keeps of each student, for homework and for exams of either kind."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.assignments.lookup import Handouts
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Part, Problem
from autograder.bank.results import PartResult, Result, Work
from autograder.bank.variant import Variant
from autograder.course.progress import SILENT, Progress
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.history import History
from autograder.gradebook.marks import Mark, Marks
from autograder.gradebook.policy import Lateness
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus, Status
from autograder.gradebook.stored_results import Record
from autograder.report.fingerprints import Fingerprints, fingerprints_of


@dataclass(slots=True)
class Answer:
    """One student's work on one part."""

    part: Part
    score: float | None  # a hand mark where there is one; None if the part has no mark
    blank: bool
    wrong: list[BlankVerdict]
    undecided: list[BlankVerdict]
    by_hand: bool  # whether a person marked it, or in an exam its question
    needs_review: bool  # whether it has changed since they did

    @property
    def is_waiting(self) -> bool:
        """Whether a person has still to mark it."""
        return self.score is None and not self.by_hand and self.part.points > 0


@dataclass(slots=True)
class ProblemWork:
    """One student's work on one problem."""

    problem: Problem
    question: str  # its row in an exam, such as Q1; empty in homework
    variant: Variant
    answers: list[Answer]
    given: dict[str, str]  # the numbers and letters, by blank
    fits: list[int] | None  # the pool's other variants that the numbers fit; None in an exam

    @property
    def unexplained(self) -> list[BlankVerdict]:
        return [verdict for answer in self.answers for verdict in answer.wrong if not verdict.mistakes]

    def number_of(self, answer: Answer) -> str:
        """The part's number in this student's own notebook and feedback."""
        return self.problem.number_of(answer.part)


@dataclass(eq=False)
class StudentResults:
    enrolled: EnrolledStudent
    state: str
    flags: list[str]
    lateness: Lateness
    score: float  # so far, with hand marks and before any late penalty
    score_without_essays: float
    most: float  # less than a classmate's, if a question that only some had was dropped
    most_without_essays: float
    partners: list[str]
    is_repeat: bool = False  # a partner who is listed earlier has the same work
    counted: tuple[str, Record] | None = None  # who handed in the attempt that counts, and its result
    on_paper: bool = False
    other_id: str = ""
    held_over_id: bool = False
    problems: dict[str, ProblemWork] = field(default_factory=dict)
    fingerprints: Fingerprints = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.enrolled.id

    @property
    def answers(self) -> list[tuple[ProblemWork, Answer]]:
        return [(work, answer) for work in self.problems.values() for answer in work.answers]


class ClassResults:
    def __init__(self, records: Records, progress: Progress = SILENT) -> None:
        self.records, self.handouts = records, Handouts(records)
        self.problem_ids = list(self.handouts.parts)
        class_status = ClassStatus(records)
        self.warnings = class_status.warnings()
        statuses = progress.track(class_status, len(class_status.ids), f"Reading {records.name}")
        self._owners: set[str] = set()
        self.students = [self._student_results(status) for status in statuses]

    @property
    def graded(self) -> list[StudentResults]:
        """Work that came too late to earn anything is left out, since nobody marks its essays."""
        return [student for student in self.in_state("graded") if not student.lateness.is_too_late]

    def work(self, student: StudentResults) -> list[Work]:
        return History(self.records).work(*student.counted) if student.counted else []

    def in_state(self, state: str) -> list[StudentResults]:
        return [student for student in self.students if student.state == state]

    @cached_property
    def active(self) -> list[StudentResults]:
        """The graded students who answered anything. An empty notebook says nothing about a question."""
        return [each for each in self.graded if not all(answer.blank for _, answer in each.answers)]

    @cached_property
    def problems(self) -> dict[str, Problem]:
        """The fullest form in which anyone had each problem, which gives the report its part numbers.

        An exam's papers leave out the parts that need a computer, and number the rest without gaps.
        """
        had = {work.problem for student in self.students for work in student.problems.values()}
        return {problem.id: problem for problem in sorted(had, key=lambda each: len(each.parts))}

    @cached_property
    def waiting(self) -> Counter[tuple[str, str]]:
        """How many graded students wait for a mark, by problem id and part name."""
        answers = (each for student in self.graded for each in student.answers)
        return Counter((work.problem.id, answer.part.name) for work, answer in answers if answer.is_waiting)

    def marks(self, work: ProblemWork) -> dict[str, tuple[float, float]]:
        """The points earned and on offer, by name, in the parts that have been marked for the whole class.

        Until then a part's marks are not a fair sample: a blank essay has its zero long before the others.
        """
        return {
            answer.part.name: (answer.score, answer.part.points)
            for answer in work.answers
            if answer.score is not None
            and answer.part.points
            and (work.problem.id, answer.part.name) not in self.waiting
        }

    @cached_property
    def totals(self) -> dict[StudentResults, tuple[float, float]]:
        """The sum of each active student's `marks`."""
        totals = {}
        for student in self.active:
            marks = [mark for work in student.problems.values() for mark in self.marks(work).values()]
            totals[student] = sum(score for score, _ in marks), sum(points for _, points in marks)
        return totals

    def _student_results(self, status: Status) -> StudentResults:
        marks, record, id = status.marks, status.record, status.student.id
        without_essays = sum(
            mark.score or 0 for row, mark in marks.rows.items() if row not in self.records.essays
        )
        partners = [each for each in status.decision.members if each != id]
        student = StudentResults(
            status.student,
            status.state,
            status.flags,
            status.lateness,
            marks.raw,
            without_essays,
            status.max_score,
            status.auto_max,
            partners,
        )
        if not record:
            return student
        result, student.counted = record.result, (status.owner, record)
        student.is_repeat = status.owner in self._owners
        self._owners.add(status.owner)
        student.on_paper, student.other_id = record.medium == "paper", result.other_id
        student.held_over_id = result.state == "held" and bool(result.other_id)
        if not result.parts:
            return student
        given = self.handouts.given_to(id, record)
        variants = given.handout.variants(given.numbers_for)
        for problem in given.handout.problems:
            question = given.handout.questions.get(problem.id, "")
            student.problems[problem.id] = _work(problem, question, variants[problem.id], result, marks)
        if record.medium == "notebook":
            student.fingerprints = fingerprints_of(self.work(student), given.handout.problems)
        return student


def _work(problem: Problem, question: str, variant: Variant, result: Result, marks: Marks) -> ProblemWork:
    found = {part.part: part for part in result.parts if part.problem == problem.id}
    fits = None if question else result.fits.get(problem.id, [])
    work = ProblemWork(problem, question, variant, [], {}, fits)
    for part in problem.parts:
        if marked := found.get(part.name):
            mark = marks.rows[question or marked.id]
            if marked.points != part.points:  # it was dropped
                part = replace(part, worth=marked.points)
            # The mark of an exam's question cannot be shared out among several parts.
            is_own_mark = mark.score is not None and (not question or len(problem.parts) == 1)
            work.answers.append(_answer(part, marked, mark, mark.score if is_own_mark else marked.score))
            work.given |= {verdict.blank: verdict.given for verdict in marked.verdicts if verdict.given}
    return work


def _answer(part: Part, marked: PartResult, mark: Mark, score: float | None) -> Answer:
    verdicts = marked.verdicts
    return Answer(
        part,
        score,
        # A marker who gives points for an empty cell has found the answer somewhere else.
        blank=marked.is_unanswered and not score,
        wrong=_wrong_verdicts(part, verdicts),
        undecided=[replace(verdict, sketch=None) for verdict in verdicts if verdict.outcome == "undecided"],
        by_hand=mark.manual is not None,
        needs_review=mark.needs_review and mark.by_hand and mark.score is not None,
    )


def _wrong_verdicts(part: Part, verdicts: list[BlankVerdict]) -> list[BlankVerdict]:
    """The grader names an array's mistake at its first wrong box. Here each of its wrong boxes has it."""
    wrong = [replace(verdict, sketch=None) for verdict in verdicts if verdict.outcome == "wrong"]
    for blank in part.short_blanks if wrong else []:
        boxes = {box.name for box in blank.boxes}
        own = [verdict for verdict in wrong if verdict.blank in boxes]
        mistakes = [name for verdict in own for name in verdict.mistakes]
        for verdict in own:
            verdict.mistakes = mistakes
    return wrong
