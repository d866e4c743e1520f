"""Commands for looking at a class's work."""

from pathlib import Path

import click

from autograder.cli import options
from autograder.errors import counted


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8888, help="If it is taken, the next free one is used."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def formgrader(name: str | None, port: int, no_browser: bool) -> None:
    """Mark by hand in nbgrader's formgrader."""
    click.echo("Starting the formgrader…", err=True)
    from autograder.assignments.adjustments import refresh_feedback
    from autograder.integrations.nbgrader.formgrader.server import serve

    refresh_feedback(options.course(), options.TERMINAL)  # so that markers see the attempts that count
    serve(options.course(), name, port, not no_browser, _announce)
    # The course is read again, since course.toml may have been edited meanwhile.
    for each, pages in refresh_feedback(options.course(), options.TERMINAL).items():
        click.echo(f"{each}: the feedback of {counted(pages, 'student')} has the new marks.")


def _announce(address: str) -> None:
    click.echo(f"The formgrader is at\n\n  {address}\n\nMarks are saved as you go. Ctrl-C stops it.")


@click.command()
@options.assignment
@click.option("--out", type=options.output_file, help="[default: reports/ASSIGNMENT.html]")
def report(name: str, out: Path | None) -> None:
    """Write the class report: who needs a person, and what to teach."""
    from autograder.report.page import write_report

    with options.open_records(name) as records:
        path, graded = write_report(records, out, options.TERMINAL)
    click.echo(f"The report on {counted(graded, 'graded student')} is {path}")


COMMANDS = [formgrader, report]
