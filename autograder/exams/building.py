"""Building an exam in one of its formats: who gets a copy, and when the numbers may be drawn again."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from autograder.bank.blanks.base import Medium
from autograder.bank.faults import rendering
from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.exams.copies import Copy, Exam
from autograder.exams.notebooks import NotebookCopies, write_notebooks
from autograder.exams.papers import PaperBuilder
from autograder.exams.practice import write_practice
from autograder.exams.quizzes import write_canvas, write_moodle
from autograder.exams.repeats import repeat_notes
from autograder.exams.scans.store import ScanStore
from autograder.exams.seating import Pile, piles, read_rooms
from autograder.exams.sheet_writing import Sheets
from autograder.exams.timing import Duration, length_notes
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import require_readable_dates

POOL_WRITERS = {"moodle": write_moodle, "canvas": write_canvas, "html": write_practice}
DRAWN_FILES = (
    *("papers", "keys", "notebooks", "all-papers.pdf", "sign-in.pdf", "keys.csv", "notebooks.zip"),
    *("answers*.csv", "answers*.xlsx", ".sheets.json", "quiz.json", "*-moodle.xml", "*-canvas.zip"),
)


@dataclass(frozen=True)
class BuildOptions:
    format: str = "pdf"  # or "notebook", or one of POOL_WRITERS
    copies: int | None = None  # without names, in place of the roster's; for a pool, its size
    spares: int = 0
    redraw: bool = False
    jobs: int = 1
    order: str | None = None  # of the papers: surname, id, section or room
    rooms: Path | None = None  # a table of each student's room

    @property
    def medium(self) -> Medium:
        if self.format in POOL_WRITERS:
            return "quiz"
        return "notebook" if self.format == "notebook" else "paper"


@dataclass(frozen=True)
class BuiltExam:
    exam: Exam
    copies: list[Copy] = field(default_factory=list)
    file: Path | None = None  # the quiz, the practice page, or the papers' new answer sheet


def build_exam(course: Course, name: str, options: BuildOptions, progress: Progress) -> BuiltExam:
    if options.format != "pdf" and (options.order or options.rooms):
        raise UatError("--order and --rooms arrange printed papers, so they need --format pdf.")
    if options.order == "room" and not options.rooms:
        raise UatError("--order room needs --rooms FILE, a table with the columns 'student' and 'room'.")
    course.seed()
    with course.lock(name):
        exam = Exam(course, name, options.redraw)
        if options.redraw:
            _require_not_sat(exam)
        if not exam.is_as_described:
            raise course.settings_file.refusal(
                f"course.toml lists other questions or parts for {name} than it was issued with. Undo the "
                f"edit or, if nobody has sat it, run `uat exam build {name} --redraw`.",
                *("exams", name, "questions"),
            )
        require_readable_dates(course)
        progress.warn(exam.notes() + exam.rewording_notes())
        if options.format != "html":
            with course.setting(name, "questions"):
                progress.warn(exam.require_parts(options.medium))
            progress.warn(length_notes(exam, Duration.of(exam, options.medium)))
            progress.warn(repeat_notes(exam, options.medium) if exam.is_new else [])
        copies = [] if options.format in POOL_WRITERS else _draw_copies(exam, options.copies, options.spares)
        rooms, notes = read_rooms(options.rooms, exam.students()) if options.rooms else ({}, [])
        in_piles = piles(copies, exam.students(), options.order or ("room" if rooms else "surname"), rooms)
        progress.warn(notes)
        if options.redraw:
            exam.register()
            _remove_drawn_files(exam)
        if options.format == "pdf":
            return _build_papers(PaperBuilder(exam, rooms), in_piles, options.jobs, progress)
        with rendering(name):
            if options.format in POOL_WRITERS:
                return BuiltExam(exam, file=POOL_WRITERS[options.format](exam, options.copies))
            write_notebooks(exam, copies, progress)
        exam.register()
        return BuiltExam(exam, copies)


def _build_papers(builder: PaperBuilder, in_piles: list[Pile], jobs: int, progress: Progress) -> BuiltExam:
    exam, copies = builder.exam, [copy for pile in in_piles for copy in pile.copies]
    sheets = Sheets(exam)
    builder.write(in_piles, jobs, progress)
    exam.register()  # only now, so that text which cannot be typeset is not frozen
    blank = sheets.write(copies)
    progress.warn(f"{path.name} has been typed in, and is kept." for path in sheets.typed_in())
    return BuiltExam(exam, copies, blank[0] if blank else None)


def _draw_copies(exam: Exam, unnamed: int | None, spares: int) -> list[Copy]:
    """A copy for each student on the roster or, instead, `unnamed` copies; and then the spares."""
    if unnamed:
        return exam.draw([], unnamed + spares)
    if not (students := exam.roster()):
        raise UatError(
            "The roster is empty. Add the class with `uat roster FILE`, or make copies without names with "
            f"`uat exam build {exam.name} --copies 30`."
        )
    # Someone who has handed in a copy without a name must not be moved to another.
    claims = NotebookCopies(exam).claims
    return exam.draw([id for id in students if id not in claims], spares)


def _require_not_sat(exam: Exam) -> None:
    with Gradebook(exam.course, create=True) as gradebook:
        is_scanned = ScanStore(gradebook, exam.name).counts().keys() & {"placed", "disputed"}
        if gradebook.has_results(exam.name) or exam.course.submitters(exam.name) or is_scanned:
            raise UatError(
                f"{exam.name} has marks or submissions, so its numbers cannot be drawn again. "
                "Add it to course.toml under a new name."
            )
    if typed := Sheets(exam).typed_in():
        raise UatError(f"{typed[0]} has been typed in. If nobody has sat {exam.name}, move it away first.")


def _remove_drawn_files(exam: Exam) -> None:
    """Remove every format's files, so that none shows numbers that are no longer marked."""
    for path in [path for pattern in DRAWN_FILES for path in exam.folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    exam.record.update_spare()
