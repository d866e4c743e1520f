"""`uat demo`: the real commands, one after another, on a simulated class."""

import contextlib
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("folder", metavar="[DIR]", default="demo", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", default=6, type=click.IntRange(1, 10_000), show_default=True)
@click.pass_context
def demo(context: click.Context, folder: Path, students: int) -> None:
    """Run the whole cycle on a simulated class."""
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.records import Records
    from autograder.gradebook.status import ClassStatus
    from autograder.simulation.demo import demo_course, hand_in

    def uat(*words: str) -> None:
        click.secho(f"\n$ uat {' '.join(words)}", bold=True)
        context.find_root().command.main(words, "uat", standalone_mode=False)

    course, habits = demo_course(folder, students)
    names = list(course.settings.assignments)
    with contextlib.chdir(course.root):
        uat("build")
        for name in names:
            uat("release", name)
            hand_in(course, name, habits, options.TERMINAL)
            click.echo(f"\n{options.count(students, 'simulated student')} fetched {name} and submitted it.")
            for command in ("collect", "grade", "return", "report"):
                uat(command, name)
        uat("export", "--out", "grades.csv")
        uat("exam", "build", "midterm")

    click.secho(f"\n{'student':<9}{'simulated as':<16}" + "".join(f"{name:>18}" for name in names), bold=True)
    with Gradebook(course) as gradebook:
        class_status = [ClassStatus(Records(gradebook, name)) for name in names]
        for student, own in list(habits.items())[:30]:
            row = [each.of(student) for each in class_status]
            cells = [
                f"{round(each.marks.total, 1):g} / {each.max_score:g}{'*' if each.marks.waiting else ' '}"
                for each in row
            ]
            click.echo(f"{student:<9}{own.description:<16}" + "".join(f"{cell:>18}" for cell in cells))
    click.echo("* essays wait for hand marks. Late penalties are included.\n\nLook next at:")
    for path, what in (
        ("release/scenarios/scenarios.ipynb", "what students get"),
        (f"feedback/sim{min(3, students):03}/scenarios/scenarios.html", "a student's feedback"),
        ("reports/scenarios.html", "the class report"),
        ("exams/midterm/", "papers and keys"),
        ("grades.csv", "the grades"),
    ):
        click.echo(f"  {folder / path}  ({what})")
