"""Commands for exams."""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import UatError

if TYPE_CHECKING:
    from autograder.exams.copies import Copy, Exam

FORMATS = ("pdf", "notebook", "moodle", "canvas", "html")
MOST_LISTED = 50


@click.group()
def exam() -> None:
    """Build and mark randomized exams."""


@exam.command()
@click.argument("name")
@click.option(
    "--copies",
    type=click.IntRange(1),
    help="Make this many copies without names, not the roster's. For a quiz or html, the size of the pool.",
)
@click.option("--spares", type=click.IntRange(0), default=0, help="Add this many copies without names.")
@click.option(
    "--format", "form", type=click.Choice(FORMATS, case_sensitive=False), default="pdf", show_default=True
)
@click.option("--redraw", is_flag=True, help="Draw new numbers and codes. Refused once there are marks.")
@options.jobs
def build(name: str, copies: int | None, spares: int, form: str, redraw: bool, jobs: int) -> None:
    """Write an exam's copies to exams/NAME/."""
    from autograder.course.folder import Course
    from autograder.exams.copies import Exam, exam_name
    from autograder.exams.issuing import discard_drawn, draw_copies, require_not_sat

    course = Course.here()
    course.seed()
    with course.lock(name := exam_name(course, name)):
        exam = Exam(course, name, redraw)
        if redraw:
            require_not_sat(exam)
        if not exam.is_as_described:
            raise UatError(
                f"course.toml lists other questions or parts for {name} than it was issued with. Undo the "
                f"edit or, if nobody has sat it, run `uat exam build {name} --redraw`."
            )
        options.warn(exam.notes())
        if form != "html":
            options.warn(exam.require_parts("notebook" if form == "notebook" else "paper"))
        issued = draw_copies(exam, copies, spares) if form in ("pdf", "notebook") else []
        if redraw:
            exam.register()
            discard_drawn(exam)
        if form == "pdf":
            _build_papers(exam, issued, jobs)
        elif form == "notebook":
            _build_notebooks(exam, issued)
        else:
            _build_pool(exam, form, copies)


def _build_papers(exam: "Exam", copies: "list[Copy]", jobs: int) -> None:
    from autograder.exams.papers import MERGED, PaperBuilder
    from autograder.exams.sheet_writing import KEYS, Sheets

    press, sheets = PaperBuilder(exam), Sheets(exam)
    done = sum(1 for _ in options.progress(press.run(copies, jobs), len(copies), "Typesetting"))
    exam.register()  # only now, so that text which cannot be typeset is not frozen
    blank = sheets.write(copies)
    click.echo(
        f"Wrote {options.count(done, 'paper')} of {sum(exam.rows.values()):g} points to "
        f"{_shown(exam.folder)}/. "
        f"Print {MERGED}, on one side or both. keys/ and {KEYS} are for staff."
    )
    options.warn(sorted(press.notes))
    options.warn(f"{path.name} has been typed in, and is kept." for path in sheets.typed_in())
    if blank:
        click.echo(
            f"After the exam, fill in the answer sheet and run `uat exam mark {exam.name} "
            f"{_shown(blank[0])}`."
        )


def _build_notebooks(exam: "Exam", copies: "list[Copy]") -> None:
    from autograder.bank.faults import rendering
    from autograder.exams.notebooks import ARCHIVE, write_notebooks

    with rendering(exam.name):
        done = sum(1 for _ in options.progress(write_notebooks(exam, copies), len(copies), "Writing"))
    exam.register()
    click.echo(f"Wrote {options.count(done, 'notebook')} to {_shown(exam.folder)}/notebooks/ and {ARCHIVE}.")
    click.echo(
        f"Send each student only their own. Then `uat collect {exam.name}` and `uat grade {exam.name}`."
    )


def _build_pool(exam: "Exam", form: str, size: int | None) -> None:
    from autograder.bank.faults import rendering
    from autograder.exams.practice import write_practice
    from autograder.exams.quizzes import write_canvas, write_moodle

    write = {"moodle": write_moodle, "canvas": write_canvas, "html": write_practice}[form]
    with rendering(exam.name):
        click.echo(f"Wrote {_shown(write(exam, size))}.")


def _shown(path: Path) -> str:
    return os.path.relpath(path)


@exam.command()
@click.argument("name")
@click.argument("file", type=options.input_file)
@click.option("--decimal-comma", is_flag=True, help="Read an entry such as 1,234 as 1.234.")
@click.option("--reassign", is_flag=True, help="Believe this sheet about who sat which copy.")
def mark(name: str, file: Path, decimal_comma: bool, reassign: bool) -> None:
    """Mark a filled answer sheet, CSV or xlsx, into the gradebook."""
    from autograder.course.folder import Course
    from autograder.exams.copies import exam_name
    from autograder.exams.marking import PaperMarking

    name = exam_name(Course.here(), name)
    with options.open_records(name) as records, records.course.lock(name):
        marking = PaperMarking(records, file, decimal_comma, reassign)
        sheet = marking.sheet
        class_status = options.progress(marking.run(), len(sheet.scripts), f"Marking {name}")
        states = Counter(status.state for status in class_status if status)
    summary = [f"{number} {state}" for state, number in states.most_common()] or ["nothing marked"]
    summary += [f"{options.count(sheet.empty_rows, 'empty row')} passed over"] * bool(sheet.empty_rows)
    click.echo(f"{name}: {', '.join(summary)}.")
    faults = [text for _, text in sorted(sheet.faults, key=lambda fault: fault[0])]
    options.warn([*marking.notes, *faults[:MOST_LISTED]])
    if faults:
        rows = options.count(len({row for row, _ in sheet.faults}), "row")
        more = f" Only the first {MOST_LISTED} faults are listed." * (len(faults) > MOST_LISTED)
        raise UatError(f"{rows} of {file.name} got no score. Mend the sheet and mark it again.{more}")
    click.echo(f"Next: `uat status {name}`. Feedback is in feedback/.")


COMMANDS = [exam]
