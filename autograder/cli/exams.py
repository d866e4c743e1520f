"""Commands for exams."""

import os
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.errors import UatError

FORMATS = ("pdf", "notebook", "moodle", "canvas", "html")
ORDERS = ("surname", "id", "section", "room")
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
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), default="pdf", show_default=True)
@click.option("--redraw", is_flag=True, help="Draw new numbers and codes. Refused once there are marks.")
@click.option(
    "--order",
    type=click.Choice(ORDERS, case_sensitive=False),
    help="The order of the papers and the sign-in list. By default, surname, or room with --rooms.",
)
@click.option("--rooms", type=options.input_file, help="A CSV or xlsx with the columns student and room.")
@options.jobs
def build(name: str, **choices: Any) -> None:
    """Write an exam's copies to exams/NAME/."""
    from autograder.exams.building import BuildOptions, build_exam
    from autograder.exams.timing import Duration

    course = options.course()
    name = course.exam_name(name)
    chosen = BuildOptions(**choices)
    built = build_exam(course, name, chosen, options.TERMINAL)
    if chosen.format != "html":
        click.echo(f"Estimated time: {Duration.of(built.exam, chosen.medium)}.")
    folder = os.path.relpath(built.exam.folder)
    file = os.path.relpath(built.file) if built.file else ""
    if chosen.format == "pdf":
        papers = options.count(len(built.copies), "paper")
        click.echo(f"Wrote {papers} of {sum(built.exam.rows.values()):g} points to {folder}/.")
        click.echo(
            "Print all-papers.pdf, on one side or both, and sign-in.pdf. keys/ and keys.csv are for staff."
        )
        if file:
            click.echo(f"After the exam, fill in the answer sheet and run `uat exam mark {name} {file}`.")
    elif chosen.format == "notebook":
        notebooks = options.count(len(built.copies), "notebook")
        click.echo(f"Wrote {notebooks} to {folder}/notebooks/ and notebooks.zip.")
        click.echo(f"Send each student only their own. Then `uat collect {name}` and `uat grade {name}`.")
    else:
        click.echo(f"Wrote {file}.")


@exam.command()
@click.argument("name")
@click.argument("file", type=options.input_file)
@click.option("--decimal-comma", is_flag=True, help="Read an entry such as 1,234 as 1.234.")
@click.option("--reassign", is_flag=True, help="Believe this sheet about who sat which copy.")
def mark(name: str, file: Path, decimal_comma: bool, reassign: bool) -> None:
    """Mark a filled answer sheet, CSV or xlsx, into the gradebook."""
    from autograder.assignments.class_grading import mark_answer_sheet
    from autograder.exams.marking import SheetOptions

    name = options.course().exam_name(name)
    with options.open_records(name) as records:
        marking = mark_answer_sheet(records, SheetOptions(file, decimal_comma, reassign), options.TERMINAL)
    summary = options.tally(marking.states) or "nothing marked"
    if marking.sheet.empty_rows:
        summary += f", {options.count(marking.sheet.empty_rows, 'empty row')} passed over"
    click.echo(f"{name}: {summary}.")
    if faults := sorted(marking.sheet.faults, key=lambda fault: fault[0]):
        options.warn(text for _, text in faults[:MOST_LISTED])
        rows = options.count(len({row for row, _ in faults}), "row")
        more = f" Only the first {MOST_LISTED} faults are listed." if len(faults) > MOST_LISTED else ""
        raise UatError(f"{rows} of {file.name} got no score. Mend the sheet and mark it again.{more}")
    click.echo(f"Next: `uat status {name}`. Feedback is in feedback/.")


COMMANDS = [exam]
