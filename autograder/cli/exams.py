"""Commands for exams."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.errors import UatError, counted

FORMATS = ("pdf", "notebook", "moodle", "canvas", "html")
ORDERS = ("surname", "id", "section", "room")
SCAN_SUFFIXES = (".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".heic")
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
        papers = counted(len(built.copies), "paper")
        click.echo(f"Wrote {papers} of {sum(built.exam.rows.values()):g} points to {folder}/.")
        click.echo(
            "Print all-papers.pdf, on one side or both, and sign-in.pdf. keys/ and keys.csv are for staff."
        )
        click.echo(f"After the exam, scan the papers and run `uat exam mark {name} SCANS`.")
        if file:
            click.echo(f"Without a scanner, fill in the answer sheet and run `uat exam mark {name} {file}`.")
    elif chosen.format == "notebook":
        notebooks = counted(len(built.copies), "notebook")
        click.echo(f"Wrote {notebooks} to {folder}/notebooks/ and notebooks.zip.")
        click.echo(f"Send each student only their own. Then `uat collect {name}` and `uat grade {name}`.")
    else:
        click.echo(f"Wrote {file}.")


@exam.command()
@click.argument("name")
@click.argument("files", metavar="SCANS... | SHEET", nargs=-1, type=options.input_path)
@click.option("--decimal-comma", is_flag=True, help="Read a sheet's entry such as 1,234 as 1.234.")
@click.option("--reassign", is_flag=True, help="Believe this sheet about who sat which copy.")
@options.jobs
def mark(name: str, files: tuple[Path, ...], decimal_comma: bool, reassign: bool, jobs: int) -> None:
    """Mark scanned papers, or a filled answer sheet.

    Scans are PDF, TIFF, JPEG or PNG files, or folders of them, in any order and over several runs. A sheet is
    a CSV or xlsx file. With no file, it marks the papers that it has again, and lists what is left to do.
    """
    name = options.course().exam_name(name)
    sheets = [file for file in files if file.is_file() and file.suffix.lower() not in SCAN_SUFFIXES]
    if sheets and len(files) > 1:
        raise UatError(f"{sheets[0]} is not named as a scan. If it is an answer sheet, mark it by itself.")
    if sheets:
        _mark_sheet(name, sheets[0], decimal_comma, reassign)
    elif decimal_comma or reassign:
        raise UatError(
            "--decimal-comma and --reassign are for sheets. Name who sat a scanned copy in `uat serve`."
        )
    else:
        _mark_scans(name, files, jobs)


def _mark_scans(name: str, paths: tuple[Path, ...], jobs: int) -> None:
    from autograder.assignments.class_grading import mark_scans
    from autograder.exams.copies import Exam
    from autograder.exams.scans.account import Account
    from autograder.exams.scans.extra import require_scan_libraries
    from autograder.exams.scans.store import ScanStore
    from autograder.gradebook.status import ClassStatus

    with options.open_records(name) as records:
        exam, store, faults = Exam(records.course, name), ScanStore(records.gradebook, name), []
        if paths:
            require_scan_libraries()
            from autograder.exams.scans.intake import take_in

            intake = take_in(exam, store, paths, jobs, options.TERMINAL)
            known = f", and passed over {intake.known} that had been read before" if intake.known else ""
            click.echo(f"Read {counted(intake.states.total(), 'page')}{known}.")
            faults = intake.faults
        mark_scans(records, options.TERMINAL, everyone=True)
        account = Account(exam, store)
        states = Counter(status.state for status in ClassStatus(records))
    if account.counts:
        click.echo(f"All scanned pages: {options.tally(account.counts)}.")
    options.warn(account.notes(MOST_LISTED))
    click.echo(f"{name}: {options.tally(states) or 'nothing marked'}.")
    if faults:
        options.warn(faults[:MOST_LISTED])
        more = f" Only the first {MOST_LISTED} are listed." if len(faults) > MOST_LISTED else ""
        raise UatError(f"{len(faults)} of the files or pages could not be opened. The rest are kept.{more}")
    if states["held"] or account.needs_person:
        click.echo(
            f"Next: `uat serve`, to review the scans. `uat status {name}` says what each student waits for."
        )
    else:
        click.echo(f"Next: `uat status {name}`. Feedback is in feedback/.")


def _mark_sheet(name: str, file: Path, decimal_comma: bool, reassign: bool) -> None:
    from autograder.assignments.class_grading import mark_answer_sheet
    from autograder.exams.marking import SheetOptions

    with options.open_records(name) as records:
        marking = mark_answer_sheet(records, SheetOptions(file, decimal_comma, reassign), options.TERMINAL)
    summary = options.tally(marking.states) or "nothing marked"
    if marking.sheet.empty_rows:
        summary += f", {counted(marking.sheet.empty_rows, 'empty row')} passed over"
    click.echo(f"{name}: {summary}.")
    if faults := sorted(marking.sheet.faults, key=lambda fault: fault[0]):
        options.warn(text for _, text in faults[:MOST_LISTED])
        rows = counted(len({row for row, _ in faults}), "row")
        more = f" Only the first {MOST_LISTED} faults are listed." if len(faults) > MOST_LISTED else ""
        raise UatError(f"{rows} of {file.name} got no score. Mend the sheet and mark it again.{more}")
    click.echo(f"Next: `uat status {name}`. Feedback is in feedback/.")


COMMANDS = [exam]
