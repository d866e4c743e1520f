"""Commands that move files between the course and the exchange or an LMS."""

import math
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli import options
from autograder.errors import UatError, counted, some

if TYPE_CHECKING:
    from autograder.integrations.lms.collecting import Collection
    from autograder.integrations.lms.exporting import ColumnGrades

OUTCOMES = {
    "replaced": "resubmitted",
    "set aside": "passed over for an attempt already here",
    "draft": "with a draft that does not count",
}
id_column = click.option("--id-column", default="", metavar="HEADING", help="The column of students' ids.")


@click.command()
@click.argument("file", type=options.input_file)
@id_column
def roster(file: Path, id_column: str) -> None:
    """Add or update students from a list or an LMS's export."""
    from autograder.integrations.lms.roster import import_roster

    found = import_roster(options.course(), file, id_column)
    ids = [*found.added, *found.updated, *found.unchanged]
    click.echo(
        f"{counted(len(ids), 'student')}: {len(found.added)} new, {len(found.updated)} updated, "
        f"{len(found.unchanged)} unchanged. Their ids: {some(ids, 4)}."
    )
    if found.absent:
        click.echo(f"Not in this file, and kept with their work: {some(found.absent)}.")
    if found.dropped:
        click.echo(f"In this file, but dropped until you run `uat drop ID --undo`: {some(found.dropped)}.")
    options.warn(found.notes)


@click.command()
@options.assignment
@click.argument("source", metavar="[ZIP|DIR]", required=False, type=options.input_path)
@click.option("--worksheet", type=options.input_file, help="Moodle's worksheet: times, extensions, drafts.")
@click.option("--drafts", is_flag=True, help="Count the work that the worksheet calls a draft too.")
@click.option(
    "--assign", multiple=True, metavar="SENDER=ID", help="Say whose a listed file is. May be repeated."
)
@click.option("--enrol", "--enroll", is_flag=True, help="Add ids that are not on the roster as new students.")
@click.option(
    "--student", metavar="ID", help="Make this one file or folder the student's attempt that counts."
)
@click.option("--sent", metavar="TIME", help='When that student handed it in, such as "2027-02-02 09:30".')
def collect(name: str, source: Path | None, student: str | None, sent: str | None, **choices: Any) -> None:
    """Gather submissions from the exchange or an LMS's download."""
    from autograder.integrations.lms.collecting import CollectOptions, collect_by_hand, collect_download

    chosen = CollectOptions(**choices)
    if (sent and not student) or (student and not (source or sent)):
        raise click.UsageError("--student goes with a file or --sent, and --sent goes with --student.")
    if (chosen.worksheet or chosen.assign or chosen.enrol) and (student or not source):
        raise click.UsageError("--worksheet, --assign and --enrol go with a download, and without --student.")
    if chosen.drafts and not chosen.worksheet:
        raise click.UsageError("--drafts goes with --worksheet, which says what is a draft.")
    if not all("=" in each for each in chosen.assign):
        raise click.UsageError("Write --assign as SENDER=ID, as the list of unmatched files shows.")
    course = options.course()
    name = course.any_name(name)
    if name not in course.names:
        with options.open_any_records(name):  # refuses one that nbgrader has not generated
            pass
    if student:
        folder, when = collect_by_hand(course, name, student, source, sent)
        timing = f"was handed in at {when:%Y-%m-%d %H:%M %Z}" if when else "has no time; --sent gives it one"
        click.echo(f"The attempt in {folder} {timing}.")
    elif source:
        _report_collection(collect_download(course, name, source, chosen, options.TERMINAL))
    else:
        from autograder.integrations.nbgrader.app import use_exchange

        use_exchange(course, "Collect", name, update=True)
    submissions = counted(len(course.submitters(name)), "submission")
    click.echo(f"submitted/ has {submissions}. Next: `uat grade {name}`.")


def _report_collection(collection: "Collection") -> None:
    files = Counter(outcome for _, outcome, _ in collection.files)
    click.echo(
        f"{collection.download.system or 'Plain'} download of {counted(files.total(), 'file')}: "
        f"{files['collected']} collected, {files['ignored']} ignored, {files['listed']} listed for a person. "
        f"{collection.log} has each one."
    )
    for reason, number in Counter(reason for _, reason in collection.download.ignored).items():
        click.echo(f"  Ignored {number}: {reason}.")
    students = Counter({OUTCOMES.get(outcome, outcome): n for outcome, n in collection.outcomes.items()})
    if students:
        click.echo(f"Students: {options.tally(students)}.")
    options.warn(collection.notes)
    if not students:
        raise UatError(f"Nothing in {collection.source} could be collected for a student.")


@click.command("return")
@options.assignment
@click.option("--out", "--zip", type=options.output_file, help="Put everyone's feedback in this zip.")
@click.option("--solutions", is_flag=True, help="Add each student's own worked solution.")
def hand_back(name: str, out: Path | None, solutions: bool) -> None:
    """Hand feedback back the way that the work came."""
    from autograder.integrations.lms.return_notes import WHERE_TO_UPLOAD, return_warnings
    from autograder.integrations.lms.returning import return_feedback

    with options.open_any_records(name) as records:
        returned = return_feedback(records, solutions, out, options.TERMINAL)
        warnings = return_warnings(returned, solutions)
    name = records.name
    if returned.by_exchange:
        served = counted(len(returned.by_exchange), "student")
        click.echo(f"The exchange has feedback for {served}. They run `nbgrader fetch_feedback {name}`.")
    if returned.by_server:
        click.echo(f"The server now shows the feedback of {counted(len(returned.by_server), 'student')}.")
    if returned.by_zip:
        path = out or returned.zip_path.relative_to(records.course.root)
        packed = counted(sum(map(len, returned.by_zip.values())), "student")
        click.echo(f"Wrote {path} for {packed}{', with worked solutions' if solutions else ''}.")
        for system in returned.by_zip:
            click.echo(f"  {WHERE_TO_UPLOAD[system]}")
    options.warn(warnings)
    if not returned.statuses and not returned.kept_back:
        raise UatError(f"Nobody has feedback for {name} yet. `uat status {name}` shows what is left to do.")


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--out", required=True, type=options.output_file, help="The file to write: CSV or xlsx.")
@click.option(
    "--into", type=options.input_file, metavar="LMS_FILE", help="Fill in a copy of the LMS's own export."
)
@click.option("--column", default="", metavar="HEADING", help="The assignment's column in LMS_FILE.")
@click.option(
    "--scale/--no-scale", default=True, help="Scale grades to that column's maximum. [default: scale]"
)
@click.option(
    "--out-of",
    type=click.FloatRange(0, 100_000, min_open=True),
    metavar="POINTS",
    help="That column's maximum, where LMS_FILE states none.",
)
@id_column
def export(name: str | None, out: Path, into: Path | None, **choices: Any) -> None:
    """Write grades for a spreadsheet or an LMS."""
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.export import export_table
    from autograder.integrations.lms.exporting import ExportOptions, export_into

    chosen = ExportOptions(**choices)
    if chosen.column and not (into and name):
        raise click.UsageError("--column needs an ASSIGNMENT and --into.")
    if chosen.out_of and not (into and chosen.scale and math.isfinite(chosen.out_of)):
        raise click.UsageError("--out-of takes a number, and goes with --into and without --no-scale.")
    with Gradebook(options.course()) as gradebook:
        if into:
            _report_columns(export_into(gradebook, name, into, out, chosen), out)
        else:
            _report_table(export_table(gradebook, name, out), out)


def _report_table(rows: list[dict[str, Any]], out: Path) -> None:
    from autograder.gradebook.export import why_blank

    blank = [row for row in rows if row["score"] is None]
    written = counted(len(rows) - len(blank), "grade")
    click.echo(f"Wrote {written} to {out}, and left {len(blank)} blank.")
    options.warn(why_blank(rows))


def _report_columns(results: "dict[str, ColumnGrades | None]", out: Path) -> None:
    for name, result in results.items():
        if not result:
            click.echo(f"{name} has no column of that name or title. Export it alone, with --column.")
            continue
        written = counted(len(result.grades), "grade")
        click.echo(options.printable(f"Wrote {written} for {name} under '{result.column.heading}' in {out}."))
        options.warn(result.notes)


COMMANDS = [roster, collect, hand_back, export]
