"""What each student was given, for homework and exams alike."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from autograder.assignments.pools import stored_pools
from autograder.bank.drawing import require_same_options
from autograder.bank.handout import Handout
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.exams.notebooks import NotebookCopies
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import ON_PAPER, Record, Records
from autograder.render.notebook import read_cells

HandoutOf = Callable[[str], Handout]


def notebook_path(course: Course, step: str, name: str) -> Path:
    return course.root / step / name / f"{name}.ipynb"


class Handouts:
    """What each student was given. Grading, feedback, solutions and the report all ask here."""

    def __init__(self, records: Records) -> None:
        self.records, course, name = records, records.course, records.name
        self.exam = Exam(course, name) if name in course.settings.exams else None
        self._given = NotebookCopies(self.exam) if self.exam else built_handout(course, name)
        self._of_copy = lru_cache(maxsize=32)(Exam.handout)

    @property
    def problem_ids(self) -> list[str]:
        return list(self._given.pools if isinstance(self._given, Handout) else self._given.exam.problems)

    def parts_of(self, problem: str) -> list[str]:
        """Every part of the problem that any student may have been asked, in order."""
        if isinstance(self._given, NotebookCopies):
            return list(self._given.exam.problems[problem].outline.parts)
        return [part.name for each in self._given.problems if each.id == problem for part in each.parts]

    def to_grade(self, student: str) -> Handout:
        """The handout of the notebook that is in submitted/ now."""
        if isinstance(self._given, Handout):
            return self._given
        copy = self._given.copy(student, dict(self.records.rulings(student)))
        return self._of_copy(self._given.exam, copy, "notebook")

    def marked(self, student: str, record: Record) -> Handout:
        """The handout that a result was marked on. A paper's record has its copy's code as its basis."""
        if isinstance(self._given, Handout):
            return self._given
        exam, named = self._given.exam, (record.result.numbers_for, record.result.other_id)
        if record.handed == ON_PAPER:
            return self._of_copy(exam, exam.copy(record.basis), "paper")
        copy = self._given.copy(student, dict(self.records.rulings(student)), named)
        return self._of_copy(exam, copy, "notebook")

    def notebook_of(self, student: str) -> Handout:
        """The handout that the student answered or, before they are marked, the one that they were handed."""
        record = self.records.record(student)
        if not record or not record.result.parts:
            return self.to_grade(student)
        if self.exam and record.handed == ON_PAPER:
            return self._of_copy(self.exam, self.exam.copy(record.basis), "notebook")
        return self.marked(student, record)

    def aliases(self, student: str) -> tuple[str, ...]:
        """The codes that count as the student's own id."""
        return self._given.aliases(student) if isinstance(self._given, NotebookCopies) else ()


def handouts(course: Course, name: str) -> HandoutOf:
    """Each student's notebook, for a caller that has no gradebook open."""
    if name not in course.settings.exams:
        handout = built_handout(course, name)
        return lambda student: handout

    def of(student: str) -> Handout:
        with Gradebook(course) as gradebook:
            return Handouts(Records(gradebook, name)).notebook_of(student)

    return of


def built_handout(course: Course, name: str) -> Handout:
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
    return Handout(
        name, course.title(name), problems, {problem.id: pools[problem.id] for problem in problems}, cells
    )
