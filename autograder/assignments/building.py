"""`uat build`: from the templates to source/, release/, solutions/ and the gradebook."""

from datetime import UTC, datetime

from autograder.assignments.lookup import has_lost_pools, notebook_path
from autograder.assignments.pools import draw_pools, store_pools
from autograder.bank.faults import rendering
from autograder.bank.handout import Cell, Handout
from autograder.bank.public import public_sources
from autograder.course.folder import Course
from autograder.course.settings import doubts
from autograder.errors import UatError
from autograder.files.writing import PUBLIC, write_file
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import date_setting, require_readable_dates
from autograder.render.cells import notebook_cells
from autograder.render.notebook import notebook_json, notebook_text, read_cells, solved, source_notebook

SOLVED_FOR = "example"


def build(course: Course, name: str, redraw: bool = False) -> tuple[Handout, list[str]]:
    """Returns the handout, and notes for the instructor."""
    if name in course.settings.exams:
        raise UatError(f"{name} is an exam. Run `uat exam build {name}`.")
    problems, title = course.problems(name), course.title(name)
    with course.setting(name, "problems"):
        public_sources(problems)  # refuses problems that cannot share a notebook
    require_readable_dates(course)
    course.seed()
    with course.lock(name), Gradebook(course, create=True) as gradebook:
        issued = gradebook.is_released(name) or bool(course.submitters(name))
        if issued and redraw:
            raise UatError(
                f"Students already have {name}, and its numbers cannot be drawn again. "
                "Add it to course.toml under a new name."
            )
        if issued and has_lost_pools(course, name):
            raise UatError(
                f"Students already have {name}, and its pools are missing from .uat/pools. "
                "Restore them from a backup."
            )
        pools, changed = draw_pools(course, name, problems, redraw)
        own = {problem.id: pools[problem.id] for problem in problems}
        advice = "If draw() has changed, undo that or build with --redraw." if changed else "Run `uat check`."
        with rendering(name, advice):
            before = {} if redraw else _cells_built(course, name)
            cells = [
                cell.after(before[cell.id]) if cell.id in before else cell
                for cell in notebook_cells(title, problems, own)
            ]
            handout = Handout(name, title, problems, own, cells)
            worked = solved(handout, SOLVED_FOR, worked=True)
        with course.setting(name, "parts"):
            gradebook.register(handout, source_notebook(handout))
        store_pools(course, name, pools)
        release, path = notebook_text(notebook_json(handout)), notebook_path(course, "release", name)
        edited = issued and path.exists() and path.read_bytes() != release.encode()
        write_file(notebook_path(course, "source", name), notebook_text(source_notebook(handout)))
        write_file(path, release, PUBLIC)
        write_file(notebook_path(course, "solutions", name), notebook_text(worked))
    notes = doubts(course.settings, course.settings_file, name)
    due = course.settings.assignments[name].due
    if not issued and due is not None and date_setting(course, name, due, "due") < datetime.now(UTC):
        warning = f"The due date of {name} has passed, so all work would be late."
        notes.append(course.settings_file.with_line(warning, "assignments", name, "due"))
    if changed:
        remedy = "" if issued else f" If no student has them, `uat build {name} --redraw` takes the new ones."
        notes.append(
            f"{', '.join(changed)} would now draw other numbers. The numbers already drawn are kept.{remedy}"
        )
    if edited:
        notes.append(
            "The notebook has changed since its release; its numbers have not. "
            f"`uat release {name}` hands it out again."
        )
    return handout, notes


def _cells_built(course: Course, name: str) -> dict[str, Cell]:
    """The cells of the last build, by id."""
    try:
        return {cell.id: cell for cell in read_cells(notebook_path(course, "source", name).read_bytes())}
    except (FileNotFoundError, ValueError, LookupError, TypeError):  # building again is the cure for damage
        return {}
