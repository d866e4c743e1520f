"""Commands that move files between the course and the exchange or an LMS."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli import options
from autograder.cli.collecting import collect
from autograder.errors import UatError, some

if TYPE_CHECKING:
    from autograder.integrations.lms.exporting import ColumnGrades

WHERE_TO_UPLOAD = {
    "Canvas": "In Canvas, use Re-Upload Submissions on the assignment's page.",
    "Moodle": "In Moodle, upload the grades first: a feedback file counts as a change to the grade, and "
    "Moodle then skips that row of the worksheet. After that, use Upload multiple feedback files in a zip.",
    "Brightspace": "In Brightspace, use Add Feedback Files on the assignment's submissions.",
    "": "Files under a student's id are for you to attach or send, each to that student alone.",
}
WHY_NOTHING = {
    "missing": "no work was collected",
    "ungraded": "not graded as it now stands",
    "held": "held for a decision",
    "unreadable": "the work is unreadable",
    "error": "grading met a fault of ours",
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
        f"{options.count(len(ids), 'student')}: {len(found.added)} new, {len(found.updated)} updated, "
        f"{len(found.unchanged)} unchanged. Their ids: {some(ids, 4)}."
    )
    if found.absent:
        click.echo(f"Not in this file, and kept with their work: {some(found.absent)}.")
    options.warn(found.notes)


@click.command("return")
@options.assignment
@click.option("--out", "--zip", type=options.output_file, help="Put everyone's feedback in this zip.")
@click.option("--solutions", is_flag=True, help="Add each student's own worked solution.")
def hand_back(name: str, out: Path | None, solutions: bool) -> None:
    """Hand feedback back the way that the work came."""
    from autograder.integrations.lms.returning import return_feedback

    with options.open_records(name) as records:
        returned = return_feedback(records, solutions, out, options.TERMINAL)
    name = records.name
    if returned.by_exchange:
        served = options.count(len(returned.by_exchange), "student")
        click.echo(f"The exchange has feedback for {served}. They run `nbgrader fetch_feedback {name}`.")
    if returned.by_zip:
        path = out or returned.zip_path.relative_to(records.course.root)
        packed = options.count(sum(map(len, returned.by_zip.values())), "student")
        click.echo(f"Wrote {path} for {packed}{', with worked solutions' if solutions else ''}.")
        for system in returned.by_zip:
            click.echo(f"  {WHERE_TO_UPLOAD[system]}")
    solutions_apart = returned.by_exchange if solutions else []
    notes = {
        "The exchange cannot carry solutions, so they are in the zip for": solutions_apart,
        "Feedback shows hand marks still to come for": returned.unfinished,
        **{f"Nothing, since {WHY_NOTHING[state]}, for": ids for state, ids in returned.nothing.items()},
    }
    options.warn([f"{note} {some(ids, 30)}." for note, ids in notes.items() if ids])
    if not returned.by_exchange and not returned.by_zip:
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
def export(
    name: str | None,
    out: Path,
    into: Path | None,
    column: str,
    scale: bool,
    out_of: float | None,
    id_column: str,
) -> None:
    """Write grades for a spreadsheet or an LMS."""
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.export import export_table
    from autograder.integrations.lms.exporting import export_into

    if column and not (into and name):
        raise click.UsageError("--column needs an ASSIGNMENT and --into.")
    if out_of and not (into and scale and math.isfinite(out_of)):
        raise click.UsageError("--out-of takes a number, and goes with --into and without --no-scale.")
    with Gradebook(options.course()) as gradebook:
        if into:
            results = export_into(gradebook, name, into, out, id_column, column, scale, out_of)
            _report_columns(results, out)
        else:
            _report_table(export_table(gradebook, name, out), out)


def _report_table(rows: list[dict[str, Any]], out: Path) -> None:
    blank = [row for row in rows if row["score"] is None]
    written = options.count(len(rows) - len(blank), "grade")
    click.echo(f"Wrote {written} to {out}, and left {len(blank)} blank.")
    handed_in = [row for row in blank if row["state"] != "missing"]
    options.warn(f"{row['assignment']}, {row['student_id']}: {row['note']}" for row in handed_in)


def _report_columns(results: "dict[str, ColumnGrades | None]", out: Path) -> None:
    for name, result in results.items():
        if not result:
            click.echo(f"{name} has no column of that name or title. Export it alone, with --column.")
            continue
        written = options.count(len(result.grades), "grade")
        click.echo(options.printable(f"Wrote {written} for {name} under '{result.column.heading}' in {out}."))
        options.warn(result.notes)


COMMANDS = [roster, collect, hand_back, export]
