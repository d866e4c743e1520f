"""Commands for grading, and for the decisions that need a person."""

import json
from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli import options
from autograder.errors import UatError, some

if TYPE_CHECKING:
    from autograder.assignments.class_grading import GradingSummary

MOST_LISTED = 30
STATUS_LINE = "{:<20} {:<10} {:>13} {:>13}  {}"


@click.command()
@options.assignment
@options.jobs
@click.option(
    "--student", "students", multiple=True, metavar="ID", help="Only this student. May be repeated."
)
@click.option("--force", is_flag=True, help="Grade again even where nothing has changed.")
@click.option("--dry-run", is_flag=True, help="Show whose marks would move, and change nothing.")
@click.option("--scheduler", metavar="URL", help="Grade on this Dask cluster.")
@click.option(
    "--unconfined", is_flag=True, help="Run students' code with all your rights. For a throw-away machine."
)
def grade(name: str, dry_run: bool, **choices: Any) -> None:
    """Grade submitted/ into the gradebook, with feedback."""
    from autograder.assignments.class_grading import GradingOptions, grade_class, preview_grading

    with options.open_records(name) as records:
        if dry_run:
            _show_moves(preview_grading(records, GradingOptions(**choices), options.TERMINAL))
        else:
            _show_summary(records.name, grade_class(records, GradingOptions(**choices), options.TERMINAL))


def _show_summary(name: str, summary: "GradingSummary") -> None:
    if not summary.states:
        click.echo(f"submitted/ holds nothing for {name} that can be graded. Run `uat collect {name}` first.")
        return
    unchanged = summary.states.total() - summary.run
    click.echo(f"{name}: {options.tally(summary.states)}. {summary.run} run now, {unchanged} unchanged.")
    for student in sorted(summary.unscored)[:MOST_LISTED]:
        click.secho(options.printable(f"  {summary.unscored[student]}"), fg="yellow")
    click.echo(f"Next: `uat status {name}`. Feedback is in feedback/.")
    if errors := summary.states["error"]:
        raise UatError(f"{options.count(errors, 'submission')} met a fault of ours and got no score.")


def _show_moves(moves: dict[str, str]) -> None:
    moved = sorted(student for student in moves if moves[student])
    for student in moved:
        click.echo(options.printable(f"  {student}: {moves[student]}"))
    click.echo(f"Marks would move for {len(moved)} of {len(moves)} tried. Nothing was changed.")


@click.command()
@options.assignment
@click.option("--json", "as_json", is_flag=True, help="Print a list with an object for each student.")
def status(name: str, as_json: bool) -> None:
    """Show who stands where, and what needs a person."""
    from autograder.gradebook.status import ClassStatus

    with options.open_records(name) as records:
        class_status = ClassStatus(records)
        options.warn(class_status.warnings())
        if as_json:
            click.echo(json.dumps([each.as_json() for each in class_status], indent=1))
            return
        states: Counter[str] = Counter()
        click.secho(STATUS_LINE.format("student", "state", "autograded", "final", "notes"), bold=True)
        for each in class_status:
            states[each.state] += 1
            auto, final = _out_of(each.auto_score, each.auto_max), _out_of(each.score, each.max_score)
            line = STATUS_LINE.format(each.student.id, each.state, auto, final, " ".join(each.flags))
            colour = None if each.state in ("graded", "missing") else "yellow"
            click.secho(options.printable(line).rstrip(), fg=colour)
    click.echo(options.tally(states) or "There are no students yet.")


def _out_of(score: float | None, most: float) -> str:
    return "" if score is None else f"{round(score, 2):g} / {most:g}"


@click.command()
@options.assignment
@click.argument("student")
@click.option(
    "--accept/--refuse", default=None, help="Mark on the other id's numbers, or on the student's own."
)
def decide(name: str, student: str, accept: bool | None) -> None:
    """Settle a notebook that uses someone else's id."""
    from autograder.assignments.adjustments import rule_on_other_id

    if accept is None:
        raise click.UsageError("Say --accept (it was a slip) or --refuse (use the student's own numbers).")
    with options.open_records(name) as records:
        _show_summary(records.name, rule_on_other_id(records, student, accept, options.TERMINAL))


@click.command()
@options.assignment
@click.argument("student")
@click.argument("part")
@click.argument("points")
@click.option("--comment", help="A comment for the student.")
def mark(name: str, student: str, part: str, points: str, comment: str | None) -> None:
    """Give one part a mark by hand."""
    from autograder.assignments.adjustments import mark_by_hand

    with options.open_records(name) as records:
        status, row = mark_by_hand(records, student, part, points, comment)
    given = status.marks.rows[row]
    click.echo(f"{status.student.id} has {given.manual:g} / {given.points:g} for {row}.")


@click.command()
@options.assignment
@click.argument("student")
@click.option("--until", metavar="DATE", help='The new deadline, such as "2027-02-03 23:59".')
@click.option(
    "--days",
    type=click.FloatRange(0, 1000),
    help="Days after the class's deadline. 0 takes an extension back.",
)
def extend(name: str, student: str, until: str | None, days: float | None) -> None:
    """Give a student a later deadline."""
    from autograder.assignments.adjustments import extend_deadline

    if (until is None) == (days is None):
        raise click.UsageError("Give either --until or --days.")
    wanted = timedelta(days=days or 0) if until is None else until
    with options.open_records(name) as records:
        student, deadline = extend_deadline(records, student, wanted)
    click.echo(f"{student} may hand in {records.name} until {deadline:%Y-%m-%d %H:%M %Z}.")


@click.command()
@options.assignment
@click.option("--out", required=True, type=options.output_file, help="The zip to write.")
@click.option(
    "--show",
    type=click.Choice(["after_published", "after_due_date", "visible"]),
    default="after_published",
    show_default=True,
    help="When students see their marks and hints.",
)
@click.option("--domain", default="", help="Know students by ID@DOMAIN too, for a roster without emails.")
@click.option(
    "--minutes",
    type=click.IntRange(1, 40),
    default=10,
    show_default=True,
    help="The timeout that is set in Gradescope.",
)
@click.option(
    "--require", "packages", multiple=True, metavar="PACKAGE", help="Install this too. May be repeated."
)
def gradescope(name: str, out: Path, show: str, domain: str, minutes: int, packages: tuple[str, ...]) -> None:
    """Write an autograder zip for Gradescope."""
    from autograder.files.writing import write_file
    from autograder.integrations.gradescope.packing import Packer

    with options.open_records(name) as records:
        packer = Packer(records, domain, packages, options.TERMINAL)
    write_file(out, packer.zip(show, minutes))
    click.echo(
        f"Wrote {out} for {options.count(len(packer.members), 'student')}. It holds the checks and "
        "solutions, so upload it to Gradescope and nowhere else.\n"
        f"There, set the autograder's points to {records.auto_max:g} and its memory to 2 GB or more."
    )
    for reason, ids in packer.left_out.items():
        students = options.count(len(ids), "student")
        options.warn([f"{students} will not be graded there, having {reason}: {some(ids, MOST_LISTED)}"])


COMMANDS = [grade, status, decide, mark, extend, gradescope]
