"""What each student was given, for homework and exams alike."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from autograder.bank.edition import Edition
from autograder.course.exams.copies import Exam
from autograder.course.exams.notebooks import Handouts
from autograder.course.folder import Course
from autograder.course.gradebook import Gradebook
from autograder.course.ledger import ON_PAPER, Ledger, Record
from autograder.course.pools import require_same_options, stored_pools
from autograder.errors import UatError
from autograder.render.notebook import read_cells

EditionOf = Callable[[str], Edition]


def notebook_path(course: Course, step: str, name: str) -> Path:
    return course.root / step / name / f"{name}.ipynb"


class Editions:
    """What each student was given. Grading, feedback, solutions and the report all ask here."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, course, name = ledger, ledger.course, ledger.name
        self.exam = Exam(course, name) if name in course.settings.exams else None
        self._given = Handouts(self.exam) if self.exam else built_edition(course, name)
        self._of_copy = lru_cache(maxsize=32)(Exam.edition)

    @property
    def problem_ids(self) -> list[str]:
        return list(self._given.pools if isinstance(self._given, Edition) else self._given.exam.problems)

    def parts_of(self, problem: str) -> list[str]:
        """Every part of the problem that any student may have been asked, in order."""
        if isinstance(self._given, Handouts):
            return list(self._given.exam.problems[problem].outline.parts)
        return [part.name for each in self._given.problems if each.id == problem for part in each.parts]

    def to_grade(self, student: str) -> Edition:
        """The edition of the notebook that is in submitted/ now."""
        if isinstance(self._given, Edition):
            return self._given
        copy = self._given.copy(student, dict(self.ledger.rulings(student)))
        return self._of_copy(self._given.exam, copy, "notebook")

    def marked(self, student: str, record: Record) -> Edition:
        """The edition that a result was marked on. A paper's record has its copy's code as its basis."""
        if isinstance(self._given, Edition):
            return self._given
        exam, named = self._given.exam, (record.result.numbers_for, record.result.other_id)
        if record.handed == ON_PAPER:
            return self._of_copy(exam, exam.copy(record.basis), "paper")
        copy = self._given.copy(student, dict(self.ledger.rulings(student)), named)
        return self._of_copy(exam, copy, "notebook")

    def notebook_of(self, student: str) -> Edition:
        """The edition that the student answered or, before they are marked, the one that they were handed."""
        record = self.ledger.record(student)
        if not record or not record.result.parts:
            return self.to_grade(student)
        if self.exam and record.handed == ON_PAPER:
            return self._of_copy(self.exam, self.exam.copy(record.basis), "notebook")
        return self.marked(student, record)

    def aliases(self, student: str) -> tuple[str, ...]:
        """The codes that count as the student's own id."""
        return self._given.aliases(student) if isinstance(self._given, Handouts) else ()


def editions(course: Course, name: str) -> EditionOf:
    """Each student's notebook, for a caller that has no gradebook open."""
    if name not in course.settings.exams:
        edition = built_edition(course, name)
        return lambda student: edition

    def of(student: str) -> Edition:
        with Gradebook(course) as gradebook:
            return Editions(Ledger(gradebook, name)).notebook_of(student)

    return of


def built_edition(course: Course, name: str) -> Edition:
    problems, pools = course.problems(name), stored_pools(course, name)
    source = notebook_path(course, "source", name)
    if not pools and source.exists() and not course.settings.course.sample_seed:
        course.seed()  # a missing secret is the better explanation
    if not pools or not source.exists():
        raise UatError(f"{name} has not been built here. Run `uat build {name}` first.")
    cells = read_cells(source.read_bytes())
    rows = {problem.row_of(part): part.points for problem in problems for part in problem.parts}
    if list(rows.items()) != [(cell.id, cell.points) for cell in cells if cell.points is not None]:
        raise UatError(
            f"The parts or points of {name} have changed since it was built. Run `uat build {name}`."
        )
    for problem in problems:
        require_same_options(problem, pools[problem.id][0])
    return Edition(
        name, course.title(name), problems, {problem.id: pools[problem.id] for problem in problems}, cells
    )
