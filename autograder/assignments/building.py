"""`uat build`: from the templates to source/, release/, solutions/ and the gradebook."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.assignments.last_build import LastBuild
from autograder.assignments.lookup import has_lost_pools, notebook_path
from autograder.assignments.pools import merged_pools, pool_draws, store_pools, stored_pools
from autograder.assignments.working_ahead import Call, Results, working_ahead
from autograder.bank.address import ProblemAddress
from autograder.bank.faults import rendering
from autograder.bank.handout import Cell, Handout
from autograder.bank.problem import Problem
from autograder.bank.public import public_sources
from autograder.bank.variant import Pools
from autograder.course.folder import Course
from autograder.course.progress import SILENT, Progress
from autograder.course.settings import doubts
from autograder.errors import UatError
from autograder.files.writing import PUBLIC, write_file
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import date_setting, require_readable_dates
from autograder.render.cells import notebook_cells
from autograder.render.lessons import WrittenLessons, write_lessons
from autograder.render.notebook import notebook_json, notebook_text, read_cells, solved, source_notebook

SOLVED_FOR = "example"
SECONDS_PER_LESSON = 0.3


@dataclass(frozen=True)
class Built:
    name: str
    problems: list[Problem]
    notes: list[str]  # for the instructor
    was_up_to_date: bool


def build_all(
    course: Course, names: Sequence[str], jobs: int, progress: Progress, *, redraw: bool, force: bool
) -> Iterator[Built]:
    """Build in turn each assignment that is not up to date, while other processes draw for all of them."""
    builds = [_Build(course, name, redraw, force) for name in names]
    calls: list[Call] = []
    with suppress(UatError):  # it is raised again in its assignment's turn
        for each in builds:
            calls += sorted(each.foreseen_calls(), key=lambda call: call.seconds, reverse=True)
    with working_ahead(calls, jobs) as results:
        for each in builds:
            yield each.run(results, progress)


def build(course: Course, name: str) -> Built:
    """Build one assignment, in this process alone.

    The build is not remembered, since a server may still be running the code from before an upgrade.
    """
    return _Build(course, name, redraw=False, force=True, is_remembered=False).run(Results(), SILENT)


def lessons_of(*problems: ProblemAddress) -> WrittenLessons:
    return write_lessons([each.load() for each in problems])


@dataclass
class _Build:
    course: Course
    name: str
    redraw: bool
    force: bool
    is_remembered: bool = True

    def foreseen_calls(self) -> list[Call]:
        """The calls that `run` will make, unless a colleague builds before it has the lock."""
        problems = self._checked_problems()
        last = LastBuild(self.course, self.name, problems, self.force)
        if not self.redraw and last.recall() is not None:
            return []
        return self._calls(problems, self._kept_pools(), last.recall_lessons())

    def run(self, results: Results, progress: Progress) -> Built:
        course, name, problems = self.course, self.name, self._checked_problems()
        last = LastBuild(course, name, problems, self.force)
        with course.lock(name), Gradebook(course, create=True) as gradebook:
            issued = gradebook.is_released(name) or bool(course.submitters(name))
            if not self.redraw and (changed := last.recall()) is not None:
                return Built(name, problems, self._notes(issued, changed, edited=False), was_up_to_date=True)
            if issued:
                self._require_same_numbers()
            kept, lessons = self._kept_pools(), last.recall_lessons()
            calls = self._calls(problems, kept, lessons)
            with rendering(name):
                drawn = list(map(results.of, progress.track(calls, len(calls), f"Building {name}")))
            lessons = lessons or drawn.pop()
            pools, changed = merged_pools(course, problems, kept, drawn)
            edited = self._write(gradebook, problems, pools, lessons, changed)
            if self.is_remembered:
                last.remember(changed, lessons)
        return Built(name, problems, self._notes(issued, changed, issued and edited), was_up_to_date=False)

    def _checked_problems(self) -> list[Problem]:
        course, name = self.course, self.name
        if name in course.settings.exams:
            raise UatError(f"{name} is an exam. Run `uat exam build {name}`.")
        problems = course.problems(name)
        with course.setting(name, "problems"):
            public_sources(problems)  # refuses problems that cannot share a notebook
        require_readable_dates(course)
        return problems

    def _require_same_numbers(self) -> None:
        if self.redraw:
            raise UatError(
                f"Students already have {self.name}, and its numbers cannot be drawn again. "
                "Add it to course.toml under a new name."
            )
        if has_lost_pools(self.course, self.name):
            raise UatError(
                f"Students already have {self.name}, and its pools are missing from .uat/pools. "
                "Restore them from a backup."
            )

    def _kept_pools(self) -> Pools:
        return {} if self.redraw else stored_pools(self.course, self.name)

    def _calls(self, problems: list[Problem], kept: Pools, lessons: WrittenLessons | None) -> list[Call]:
        """A call for each pool. Any lessons are one last call, since each depends on those before it."""
        calls = pool_draws(self.course, self.name, problems, kept)
        if not lessons:
            addresses = tuple(map(ProblemAddress.of, problems))
            calls.append(Call(lessons_of, addresses, SECONDS_PER_LESSON * len(problems)))
        return calls

    def _write(
        self,
        gradebook: Gradebook,
        problems: list[Problem],
        pools: Pools,
        lessons: WrittenLessons,
        changed: list[str],
    ) -> bool:
        """Returns whether this replaced a different notebook in release/."""
        course, name, title = self.course, self.name, self.course.title(self.name)
        own = {problem.id: pools[problem.id] for problem in problems}
        advice = "If draw() has changed, undo that or build with --redraw." if changed else "Run `uat check`."
        with rendering(name, advice):
            before = {} if self.redraw else _cells_built(course, name)
            cells = [
                cell.after(before[cell.id]) if cell.id in before else cell
                for cell in notebook_cells(title, problems, own, lessons=lessons)
            ]
            handout = Handout(name, title, problems, own, cells)
            worked = solved(handout, SOLVED_FOR, worked=True)
        source = source_notebook(handout)
        with course.setting(name, "parts"):
            gradebook.register(handout, source)
        store_pools(course, name, pools)
        release, path = notebook_text(notebook_json(handout)), notebook_path(course, "release", name)
        edited = path.exists() and path.read_bytes() != release.encode()
        write_file(notebook_path(course, "source", name), notebook_text(source))
        write_file(path, release, PUBLIC)
        write_file(notebook_path(course, "solutions", name), notebook_text(worked))
        return edited

    def _notes(self, issued: bool, changed: list[str], edited: bool) -> list[str]:
        course, name = self.course, self.name
        notes = doubts(course.settings, course.settings_file, name)
        due = course.settings.assignments[name].due
        if not issued and due is not None and date_setting(course, name, due, "due") < datetime.now(UTC):
            warning = f"The due date of {name} has passed, so all work would be late."
            notes.append(course.settings_file.with_line(warning, "assignments", name, "due"))
        if changed:
            remedy = (
                "" if issued else f" If no student has them, `uat build {name} --redraw` takes the new ones."
            )
            notes.append(
                f"{', '.join(changed)} would now draw other numbers. "
                f"The numbers already drawn are kept.{remedy}"
            )
        if edited:
            notes.append(
                "The notebook has changed since its release; its numbers have not. "
                f"`uat release {name}` hands it out again."
            )
        return notes


def _cells_built(course: Course, name: str) -> dict[str, Cell]:
    """The cells of the last build, by id."""
    try:
        return {cell.id: cell for cell in read_cells(notebook_path(course, "source", name).read_bytes())}
    except (FileNotFoundError, ValueError, LookupError, TypeError):  # building again is the cure for damage
        return {}
