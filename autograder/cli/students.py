"""Commands that arrange something for one student or one group."""

from datetime import timedelta
from pathlib import Path

import click

from autograder.cli import options
from autograder.errors import counted


@click.command()
@options.assignment
@click.argument("student")
@click.option("--until", metavar="DATE", help='The new deadline, such as "2027-02-03 23:59".')
@click.option(
    "--days",
    type=click.FloatRange(0, 1000),
    help="Days after the student's own deadline. 0 takes an extension back.",
)
def extend(name: str, student: str, until: str | None, days: float | None) -> None:
    """Give a student a later deadline."""
    from autograder.assignments.adjustments import extend_deadline
    from autograder.gradebook.dates import shown_time

    if (until is None) == (days is None) or days != days:  # the range lets "nan" through
        raise click.UsageError("Give either --until and a date, or --days and a number.")
    wanted = timedelta(days=days or 0) if until is None else until
    with options.open_any_records(name) as records:
        students, deadline = extend_deadline(records, student, wanted)
    click.echo(
        f"{' and '.join(students)} may hand in {records.name} until {shown_time(records.course, deadline)}."
    )


@click.command()
@options.assignment
@click.argument("student")
@click.option("--undo", is_flag=True, help="Count the assignment for them again.")
def excuse(name: str, student: str, undo: bool) -> None:
    """Excuse a student from one assignment."""
    from autograder.assignments.adjustments import excuse as set_excused

    with options.open_any_records(name) as records:
        student = set_excused(records, student, not undo)
    if undo:
        click.echo(f"{records.name} counts for {student}.")
    else:
        click.echo(f"{student} is excused from {records.name}, and gets no grade for it. Any work is kept.")


@click.command()
@options.assignment
@click.argument("students", metavar="[ID]...", nargs=-1)
@click.option("--from", "source", type=options.input_file, help="A table with columns of ids and of groups.")
@click.option("--undo", is_flag=True, help="Take these students out of their groups.")
def group(name: str, students: tuple[str, ...], source: Path | None, undo: bool) -> None:
    """Let students share one notebook and one mark.

    With no ID and no --from, it lists the assignment's groups.
    """
    from autograder.gradebook.groups import Groups
    from autograder.integrations.lms.grouping import form_groups, groups_in_file

    if (source and (students or undo)) or (undo and not students) or (len(students) == 1 and not undo):
        raise click.UsageError("Give two or more ids, or --from and a file, or --undo and one or more ids.")
    with options.open_records(name) as records:
        if source:
            formed = form_groups(records, groups_in_file(records.gradebook, source))
        elif students:
            formed = form_groups(records, [[id] for id in students] if undo else [students])
        groups = Groups(records.gradebook, records.name).all()
        has_work = bool(records.course.submitters(records.name))
    for members in formed if source or students else groups:
        together = "work together" if len(members) > 1 else "works alone"
        click.echo(options.printable(f"  {' and '.join(members)} {together}."))
    next_step = f" Next: `uat grade {records.name}`." if has_work and (source or students) else ""
    click.echo(f"{records.name} has {counted(len(groups), 'group')}.{next_step}")


@click.command()
@click.argument("student", metavar="[ID]", required=False)
@click.option("--undo", is_flag=True, help="Put the student back in the class.")
def drop(student: str | None, undo: bool) -> None:
    """Take a student who has left out of the class.

    With no ID, it lists those who have been dropped.
    """
    from autograder.assignments.adjustments import drop as set_dropped
    from autograder.gradebook.database import Gradebook

    if not student:
        if undo:
            raise click.UsageError("--undo needs an ID.")
        with Gradebook(options.course()) as gradebook:
            click.echo("\n".join(sorted(gradebook.dropped())) or "Nobody has been dropped.")
        return
    student = set_dropped(options.course(), student, not undo)
    if undo:
        click.echo(f"{student} is in the class. `uat grade` takes up anything that they handed in meanwhile.")
    else:
        click.echo(
            f"{student} is left out of status, grading, exports and reports. Their work and marks are kept, "
            f"and `uat drop {student} --undo` brings them back."
        )


COMMANDS = [extend, excuse, group, drop]
