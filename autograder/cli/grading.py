"""Commands for grading, and for seeing where students stand."""

import json
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli import options
from autograder.errors import UatError, counted, some

if TYPE_CHECKING:
    from autograder.assignments.class_grading import GradingOptions, GradingSummary
    from autograder.gradebook.ordinary.records import OrdinaryRecords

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
    from autograder.gradebook.records import Records

    with options.open_any_records(name) as records:
        if not isinstance(records, Records):
            _grade_ordinary(records, dry_run, GradingOptions(**choices))
        elif dry_run:
            _show_moves(preview_grading(records, GradingOptions(**choices), options.TERMINAL))
        else:
            show_summary(records.name, grade_class(records, GradingOptions(**choices), options.TERMINAL))


def _grade_ordinary(records: "OrdinaryRecords", dry_run: bool, chosen: "GradingOptions") -> None:
    from autograder.integrations.nbgrader.grading import grade_ordinary

    refused = {"--dry-run": dry_run, "--scheduler": chosen.scheduler, "--unconfined": chosen.unconfined}
    for option, is_given in refused.items():
        if is_given:
            raise UatError(
                f"{records.name} is an ordinary nbgrader assignment, which nbgrader grades on this machine, "
                f"straight into the gradebook. Leave out {option}."
            )
    show_summary(records.name, grade_ordinary(records, chosen, options.TERMINAL), is_ordinary=True)


def show_summary(name: str, summary: "GradingSummary", is_ordinary: bool = False) -> None:
    if not summary.states:
        click.echo(f"submitted/ holds nothing for {name} that can be graded. Run `uat collect {name}` first.")
        return
    unchanged = summary.states.total() - summary.run
    click.echo(f"{name}: {options.tally(summary.states)}. {summary.run} run now, {unchanged} unchanged.")
    for student in sorted(summary.unscored)[:MOST_LISTED]:
        click.secho(options.printable(f"  {summary.unscored[student]}"), fg="yellow")
    feedback = f"`uat return {name}` writes the feedback." if is_ordinary else "Feedback is in feedback/."
    click.echo(f"Next: `uat status {name}`. {feedback}")
    if errors := summary.states["error"]:
        submissions = counted(errors, "submission")
        if is_ordinary:
            raise UatError(
                f"{submissions} failed in nbgrader and got no score. "
                f"`nbgrader autograde {shlex.quote(name)} --student ID --force` shows its whole log."
            )
        raise UatError(f"{submissions} met a fault of ours and got no score.")


def _show_moves(moves: dict[str, str]) -> None:
    moved = sorted(student for student in moves if moves[student])
    for student in moved:
        click.echo(options.printable(f"  {student}: {moves[student]}"))
    click.echo(f"Marks would move for {len(moved)} of {len(moves)} tried. Nothing was changed.")


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--student", metavar="ID", help="Explain this student's deadline, attempts and score.")
@click.option("--json", "as_json", is_flag=True, help="Print a list with an object for each student.")
def status(name: str | None, student: str | None, as_json: bool) -> None:
    """Show who stands where, and what needs a person."""
    if student and not as_json:
        _explain(name, student)
    elif name:
        _show_class(name, student, as_json)
    else:
        raise click.UsageError("Name an ASSIGNMENT. Only --student, without --json, covers the whole term.")


def _explain(name: str | None, typed: str) -> None:
    from autograder.assignments.adjustments import known_student
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.explanation import explain_student
    from autograder.gradebook.opening import built_assignments

    with Gradebook(options.course()) as gradebook:
        assignments = built_assignments(gradebook, name)
        student = known_student(gradebook, typed, *(each.name for each in assignments))
        for heading, *sentences in explain_student(assignments, student):
            click.secho(options.printable(heading), bold=True)
            for sentence in sentences:
                click.echo(f"  {options.printable(sentence)}")


def _show_class(name: str, student: str | None, as_json: bool) -> None:
    from autograder.assignments.adjustments import known_student
    from autograder.gradebook.ordinary.status import statuses
    from autograder.gradebook.regrade_requests import Requests

    with options.open_any_records(name) as records:
        class_status = statuses(records)
        options.warn(class_status.warnings())
        if as_json:
            ids = [known_student(records.gradebook, student, records.name)] if student else class_status.ids
            click.echo(json.dumps([class_status.of(id).as_json() for id in ids], indent=1))
            return
        states: Counter[str] = Counter()
        click.secho(STATUS_LINE.format("student", "state", "autograded", "final", "notes"), bold=True)
        for each in class_status:
            states[each.state] += 1
            auto, final = _out_of(each.auto_score, each.auto_max), _out_of(each.score, each.max_score)
            line = STATUS_LINE.format(each.student.id, each.state, auto, final, " ".join(each.flags))
            colour = None if each.state in ("graded", "missing", "excused") else "yellow"
            click.secho(options.printable(line).rstrip(), fg=colour)
        reminder = Requests(records).reminder()
    click.echo(options.tally(states) or "There are no students yet.")
    options.warn([reminder] if reminder else [])


def _out_of(score: float | None, most: float) -> str:
    return "" if score is None else f"{round(score, 2):g} / {most:g}"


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
        f"Wrote {out} for {counted(len(packer.members), 'student')}. It holds the checks and "
        "solutions, so upload it to Gradescope and nowhere else.\n"
        f"There, set the autograder's points to {records.auto_max:g} and its memory to 2 GB or more."
    )
    for reason, ids in packer.left_out.items():
        students = counted(len(ids), "student")
        options.warn([f"{students} will not be graded there, having {reason}: {some(ids, MOST_LISTED)}"])


COMMANDS = [grade, status, gradescope]
