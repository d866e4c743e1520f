"""`uat lti`: what the server's LMS page does, on the command line."""

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import counted

if TYPE_CHECKING:
    from autograder.integrations.lti.store import Shortlist
    from autograder.server.live import LiveCourse


def _open() -> "closing[LiveCourse]":
    from autograder.server.live import LiveCourse

    return closing(LiveCourse(options.course()))


@click.group(invoke_without_command=True)
@click.pass_context
def lti(context: click.Context) -> None:
    """Connect an LMS, read its roster and send it grades.

    With no command, it shows how to set that up, or how the last sync went.
    """
    if not context.invoked_subcommand:
        with _open() as course:
            _show(course)


@lti.command()
@click.argument("code")
def connect(code: str) -> None:
    """Connect the LMS's course that showed you this code."""
    from autograder.integrations.lti import connection

    with _open() as course:
        title = options.printable(connection.connect(course, code).title)
    click.echo(f"{title} is connected. The server will now read its roster, and so does `uat lti sync`.")


@lti.command()
@click.confirmation_option(prompt="Sign out everyone who came from the LMS, and forget who is who there?")
def disconnect() -> None:
    """Disconnect the LMS's course. The roster and the LMS's grades stay."""
    from autograder.integrations.lti import connection

    with _open() as course:
        connection.disconnect(course)
    click.echo("The LMS's course is disconnected.")


@lti.command()
def sync() -> None:
    """Read the roster and send final grades. It exits with 1 if anything failed."""
    from autograder.integrations.lti.sync import LmsSync

    with _open() as course:
        LmsSync(course).run(at_once=True, progress=options.TERMINAL, wait=60)
        if _show(course):
            raise SystemExit(1)


@lti.command()
@click.argument("user")
@click.argument("student", required=False)
@click.option("--new", is_flag=True, help="Add them to the roster as a new student.")
@click.option("--leave-out", is_flag=True, help="They are no student of this course.")
def match(user: str, student: str | None, new: bool, leave_out: bool) -> None:
    """Say which student a user of the LMS is. `uat lti` lists the users who are in doubt."""
    from autograder.integrations.lti import roster

    if [bool(student), new, leave_out].count(True) != 1:
        raise click.UsageError("Give one of STUDENT, --new and --leave-out.")
    with _open() as course:
        if leave_out:
            roster.leave_out(course, user)
            click.echo("They are left out of the class.")
        else:
            id = roster.match_user(course, user, student) if student else roster.add_user(course, user)
            click.echo(f"They now sign in as {id}.")


@lti.command()
@click.argument("student")
def unmatch(student: str) -> None:
    """Undo a wrong match."""
    from autograder.integrations.lti.roster import unmatch_student

    with _open() as course:
        id = unmatch_student(course, student)
    click.echo(f"{id} is no longer matched. The next sync takes their grades back from that user.")


def _show(course: "LiveCourse") -> bool:
    """Returns whether anything has failed."""
    from autograder.integrations.lti.connection import connection_of
    from autograder.integrations.lti.grade_report import grade_reports
    from autograder.integrations.lti.registration import lti_settings
    from autograder.integrations.lti.roster import roster_report

    if course.course.settings.lti:
        lti_settings(course.course)
    with course.gradebook() as gradebook:
        connected, roster, grades = (
            connection_of(gradebook),
            roster_report(gradebook),
            grade_reports(gradebook),
        )
    if not connected:
        _show_set_up(course)
        return False
    click.echo(f"{options.printable(connected.title)}: {counted(roster.matched, 'student')} can sign in.")
    options.warn([f"The roster could not be read. {roster.retry.error}"] if roster.retry.error else [])
    options.warn([*_lines(roster.doubts, "User "), *_lines(roster.absent), *_lines(roster.dropped)])
    options.warn(note for _, note in roster.moves)
    if roster.doubts.count:
        click.echo(
            "Say who each of those users is with `uat lti match USER STUDENT`, `--new` or `--leave-out`."
        )
    for name, report in grades.items():
        counts = f"{report.sent} in the LMS, {report.to_send} to send, {report.failures.count} failed"
        click.echo(f"{name}: {', '.join(filter(None, (counts, report.why_no_grades)))}.")
        options.warn([*filter(None, [report.retry.error]), *_lines(report.failures), *_lines(report.notes)])
    return bool(roster.retry.error) or any(
        each.retry.error or each.failures.count for each in grades.values()
    )


def _show_set_up(course: "LiveCourse") -> None:
    from autograder.integrations.lti.registration import EXAMPLE, for_administrator

    if not course.course.settings.lti:
        click.echo("Ask the LMS's administrator for an LTI 1.3 tool with rosters and grade columns:\n")
        for label, url in for_administrator(course.course).items():
            click.echo(f"  {label:20}{url}")
        click.echo(f"\nCopy the details that it shows into course.toml:\n\n{EXAMPLE}\n")
    click.echo(
        "No course of the LMS is connected. While `uat serve` runs, open the tool from your course there "
        "as its teacher. It shows a code for `uat lti connect CODE`."
    )


def _lines(people: "Shortlist", prefix: str = "") -> Iterator[str]:
    for id, text in people.first:
        yield f"{prefix}{id}: " + text.replace("\n", ". ")
    if rest := people.count - len(people.first):
        yield f"There are {rest} more like these."
