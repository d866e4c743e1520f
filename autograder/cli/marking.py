"""Commands for grading, and for the decisions that need a person."""

import json
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import UatError

if TYPE_CHECKING:
    from autograder.assignments.batch import Batch, Graders
    from autograder.gradebook.status import Status

MOST_LISTED = 30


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
def grade(
    name: str,
    jobs: int,
    students: tuple[str, ...],
    force: bool,
    dry_run: bool,
    scheduler: str | None,
    unconfined: bool,
) -> None:
    """Grade submitted/ into the gradebook, with feedback."""
    from autograder.assignments.batch import Batch
    from autograder.course.folder import spelled
    from autograder.grading.workers.pool import grade_all

    graders: Graders = partial(grade_all, jobs=jobs)
    if scheduler:
        from autograder.grading.workers.cluster import grade_on_cluster

        graders = partial(grade_on_cluster, scheduler=scheduler)
    with options.open_records(name) as records, records.course.lock(records.name):
        batch = Batch(records, "none" if unconfined else "landlock")
        options.warn([*batch.notes, *batch.class_status.warnings()])
        submitters = records.course.submitters(records.name)
        chosen = [spelled(id, submitters, "There is no submission by") for id in students] or submitters
        if not chosen:
            click.echo(
                f"submitted/ holds nothing for {records.name}. Run `uat collect {records.name}` first."
            )
            return
        chosen = [id for id in chosen if id not in batch.class_status.removed]
        due = [id for id in chosen if batch.due_for_grading(id, force)]
        if dry_run:
            _show_moves(batch, due, graders)
            return
        results = options.progress(batch.results(due, graders), len(due), f"Grading {records.name}")
        notes = {}
        for result_key, result in results:
            status = batch.file(result_key, result)
            if not result.hub_id_trusted:  # which depends on classmates who may be graded later
                notes[result_key.student] = _spec(status)
        for id in chosen:
            if id not in notes:
                batch.refresh(status := batch.class_status.of(id))
                notes[id] = _spec(status)
    states = Counter(state for state, _ in notes.values())
    summary = ", ".join(f"{number} {state}" for state, number in states.most_common()) or "no work"
    click.echo(f"{records.name}: {summary}. {len(due)} run now, {len(chosen) - len(due)} unchanged.")
    troubled = [(id, state, flags) for id, (state, flags) in sorted(notes.items()) if state != "graded"]
    for id, state, flags in troubled[:MOST_LISTED]:
        click.secho(options.printable(f"  {id} is {state}. {flags}"), fg="yellow")
    click.echo(f"Next: `uat status {records.name}`. Feedback is in feedback/.")
    if states["error"]:
        raise UatError(
            f"{options.count(states['error'], 'submission')} met a fault of ours and got no score."
        )


def _spec(status: "Status") -> tuple[str, str]:
    return status.state, " ".join(status.flags)


def _show_moves(batch: "Batch", due: list[str], graders: "Graders") -> None:
    moves = {}
    for result_key, new in options.progress(batch.results(due, graders), len(due), "Trying"):
        old = record.result if (record := batch.records.record(result_key.student)) else None
        before = {part.id: part.score for part in old.parts} if old else {}
        parts = [part.id for part in new.parts if part.id in before and before[part.id] != part.score]
        if not old or old.state != new.state or parts:
            was, now = (
                "ungraded" if not each else f"{each.score:g}" if each.state == "graded" else each.state
                for each in (old, new)
            )
            moves[result_key.student] = f"{was} → {now}" + f" ({', '.join(parts)})" * bool(parts)
    for id, move in sorted(moves.items()):
        click.echo(options.printable(f"  {id}: {move}"))
    click.echo(f"Marks would move for {len(moves)} of {len(due)} tried. Nothing was changed.")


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
            keys = ("state", "auto_score", "auto_max", "problems", "flags", "score", "max_score")
            rows = [
                {"student": each.student.id} | {key: getattr(each, key) for key in keys}
                for each in class_status
            ]
            click.echo(json.dumps(rows, indent=1))
            return
        states: Counter[str] = Counter()
        click.secho(f"{'student':<20} {'state':<10} {'autograded':>13} {'final':>13}  notes", bold=True)
        for each in class_status:
            states[each.state] += 1
            auto, final = (
                "" if score is None else f"{round(score, 2):g} / {most:g}"
                for score, most in ((each.auto_score, each.auto_max), (each.score, each.max_score))
            )
            line = f"{each.student.id:<20} {each.state:<10} {auto:>13} {final:>13}  {' '.join(each.flags)}"
            click.secho(
                options.printable(line).rstrip(), fg=None if each.state in ("graded", "missing") else "yellow"
            )
    click.echo(
        ", ".join(f"{number} {state}" for state, number in states.most_common())
        or "There are no students yet."
    )


@click.command()
@options.assignment
@click.argument("student")
@click.option(
    "--accept/--refuse", default=None, help="Mark on the other id's numbers, or on the student's own."
)
@click.pass_context
def decide(context: click.Context, name: str, student: str, accept: bool | None) -> None:
    """Settle a notebook that uses someone else's id."""
    if accept is None:
        raise click.UsageError(
            "Say --accept (it was a slip) or --refuse (mark on the student's own numbers)."
        )
    with options.open_records(name) as records:
        student = records.gradebook.student(student)
        if not (record := records.record(student)) or not record.result.other_id:
            raise UatError(
                f"The graded notebook of {student} uses no other id, so there is nothing to decide."
            )
        records.rule(student, record.result.other_id, accept)
    context.invoke(grade, name=name, students=(student,), jobs=1)


@click.command()
@options.assignment
@click.argument("student")
@click.argument("part")
@click.argument("points", type=click.FloatRange(0))
@click.option("--comment", help="A comment for the student.")
def mark(name: str, student: str, part: str, points: float, comment: str | None) -> None:
    """Give one part a mark by hand."""
    from autograder.assignments.batch import Batch
    from autograder.course.folder import spelled

    with options.open_records(name) as records, records.course.lock(records.name):
        student, rows = records.gradebook.student(student), list(records.points)
        if not (record := records.record(student)) or not record.result.parts:
            raise UatError(f"{student} has no graded work for {records.name}. Grade it first.")
        problem, _, number = part.partition(".")
        # In the notebook's order. The gradebook keeps the order of the first build.
        numbered = [each.id for each in record.result.parts if each.problem.casefold() == problem.casefold()]
        by_number = number.isdecimal() and 0 < int(number) <= len(numbered)
        typed = numbered[int(number) - 1] if by_number else part.replace(".", "-")
        row = spelled(typed, rows, f"{name} has no part")
        if not points <= records.points[row]:
            raise UatError(f"{row} is worth only {records.points[row]:g} points.")
        records.mark_by_hand(student, row, points, comment)
        batch = Batch(records)
        batch.refresh(batch.class_status.of(student))
    click.echo(f"{student} has {points:g} / {records.points[row]:g} for {row}.")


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
    from datetime import timedelta

    from autograder.assignments.batch import Batch
    from autograder.gradebook.deadlines import Deadlines, read_deadline

    if (until is None) == (days is None):
        raise click.UsageError("Give either --until or --days.")
    with options.open_records(name) as records, records.course.lock(records.name):
        submitted = student in records.course.submitters(records.name)
        student, due = student if submitted else records.gradebook.student(student), Deadlines(records).due
        if until is not None:
            deadline = read_deadline(records.course, until, "--until")
        elif due:
            deadline = due + timedelta(days=days or 0)
        else:
            raise UatError(f"{records.name} has no due date to extend. Set `due` in course.toml.")
        Deadlines(records).extend(student, deadline)
        batch = Batch(records)
        batch.refresh(batch.class_status.of(student))
    click.echo(f"{student} may hand in {records.name} until {deadline:%Y-%m-%d %H:%M %Z}.")


COMMANDS = [grade, status, decide, mark, extend]
