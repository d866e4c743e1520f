"""Commands for looking at a class's work."""

from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8888, help="If it is taken, the next free one is used."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def formgrader(name: str | None, port: int, no_browser: bool) -> None:
    """Mark by hand in nbgrader's formgrader."""
    from autograder.course.folder import Course
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.records import Records

    course = Course.here()
    with Gradebook(course) as gradebook:
        name = name and Records(gradebook, course.name(name)).name
        registered = list(filter(gradebook.is_registered, course.names))
    click.echo("Starting the formgrader…", err=True)
    from autograder.integrations.nbgrader.formgrader.server import serve

    serve(course, name, port, not no_browser, _announce)
    for each in registered:
        _refresh_feedback(each)


def _announce(address: str) -> None:
    click.echo(f"The formgrader is at\n\n  {address}\n\nMarks are saved as you go. Ctrl-C stops it.")


def _refresh_feedback(name: str) -> None:
    from autograder.assignments.batch import Batch
    from autograder.assignments.outputs import is_current
    from autograder.gradebook.status import ClassStatus

    with options.open_records(name) as records, records.course.lock(name):
        if stale := [each for each in ClassStatus(records) if each.record and not is_current(records, each)]:
            batch = Batch(records)
            for status in options.progress(stale, len(stale), "Updating feedback"):
                batch.refresh(status)
            click.echo(f"{name}: the feedback of {options.count(len(stale), 'student')} has the new marks.")


@click.command()
@options.assignment
@click.option("--out", type=options.output_file, help="[default: reports/ASSIGNMENT.html]")
def report(name: str, out: Path | None) -> None:
    """Write the class report: what to teach next."""
    from autograder.files.writing import write_file
    from autograder.gradebook.status import ClassStatus
    from autograder.report.class_results import ClassResults
    from autograder.report.page import report_page

    with options.open_records(name) as records:
        class_results, class_status = ClassResults(records), ClassStatus(records)
        for status in options.progress(class_status, len(class_status.ids), f"Reading {records.name}"):
            class_results.add(status)
        path = out or records.course.root / "reports" / f"{records.name}.html"
        write_file(path, report_page(class_results, path))
    click.echo(f"The report on {options.count(len(class_results.graded), 'graded student')} is {path}")


COMMANDS = [formgrader, report]
