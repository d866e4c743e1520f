"""What each student was given, for homework and exams alike."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autograder.assignments.pools import stored_pools
from autograder.bank.drawing import require_same_options
from autograder.bank.handout import Handout
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.exams.copies import Copy, Exam
from autograder.exams.notebooks import NotebookCopies
from autograder.exams.scans.returning import ReturnedPages
from autograder.exams.scans.store import ScanStore
from autograder.exams.scans.written_answers import WrittenAnswers
from autograder.gradebook.records import Records
from autograder.gradebook.stored_results import Record
from autograder.render.notebook import notebook_text, read_cells, solved
from autograder.render.scanned_pages import PagePicture


@dataclass(frozen=True)
class Given:
    handout: Handout
    numbers_for: str  # the id that picks the variants from the handout's pools
    copy: Copy | None = None  # in an exam


class Handouts:
    def __init__(self, records: Records) -> None:
        self.records, course, name = records, records.course, records.name
        self.exam = Exam(course, name) if name in course.settings.exams else None
        self.parts: dict[str, list[str]]  # by problem, in order: all that any student may have been asked
        if self.exam:
            self._notebooks = NotebookCopies(self.exam)
            self._returned = ReturnedPages(self.exam, ScanStore(records.gradebook, name))
            self.written = WrittenAnswers(self.exam, ScanStore(records.gradebook, name))
            self._exam_handout = lru_cache(maxsize=32)(self.exam.handout)
            self.parts = {id: list(frozen.outline.parts) for id, frozen in self.exam.problems.items()}
        else:
            self._homework = built_handout(course, name)
            self.parts = {each.id: [part.name for part in each.parts] for each in self._homework.problems}

    def given_to(self, student: str, record: Record | None, as_notebook: bool = False) -> Given:
        """What the student was given. Grading, feedback, solutions and the report all ask here.

        With the record of marked work, it is what that work was marked on. Otherwise it is what their
        notebook would be graded on now. `as_notebook` gives a paper's questions in a notebook.
        """
        marked = record if record and record.result.parts else None
        numbers_for = marked.result.numbers_for if marked else student
        if not self.exam:
            return Given(self._homework, numbers_for)
        if marked and marked.copy:
            copy = self.exam.copy(marked.copy)
        else:
            copy = self._notebooks.copy(student, dict(self.records.rulings(student)))
        medium = marked.medium if marked and not as_notebook else "notebook"
        return Given(self._exam_handout(copy, medium), numbers_for, copy)

    def scanned_pages(self, student: str, record: Record) -> list[PagePicture]:
        """The student's own pages of the paper that was marked. Partners do not see each other's."""
        if not self.exam or record.medium != "paper" or not record.copy:
            return []
        return self._returned.of(student, self.exam.copy(record.copy))

    def aliases(self, student: str) -> tuple[str, ...]:
        """The codes of exam copies that count as the student's own id."""
        return self._notebooks.aliases(student) if self.exam else ()


def worked_solution(handouts: Handouts, student: str) -> str:
    """The text of the student's notebook, solved."""
    given = handouts.given_to(student, handouts.records.record(student), as_notebook=True)
    return notebook_text(solved(given.handout, given.numbers_for, worked=True))


def notebook_path(course: Course, step: str, name: str) -> Path:
    return course.root / step / name / f"{name}.ipynb"


def has_lost_pools(course: Course, name: str) -> bool:
    """Whether it was built on secret numbers that are no longer stored. A sample's can be drawn again."""
    was_built = notebook_path(course, "source", name).exists()
    return was_built and not course.settings.course.sample_seed and not stored_pools(course, name)


def built_handout(course: Course, name: str) -> Handout:
    """The homework as `uat build` last wrote it."""
    problems, pools = course.problems(name), stored_pools(course, name)
    source = notebook_path(course, "source", name)
    if not pools and has_lost_pools(course, name):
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
    own_pools = {problem.id: pools[problem.id] for problem in problems}
    return Handout(name, course.title(name), problems, own_pools, cells)
