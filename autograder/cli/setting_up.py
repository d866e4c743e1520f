"""Commands that set a course up and hand work out."""

import stat
from pathlib import Path

import click

from autograder.cli import options
from autograder.errors import counted


@click.command()
@click.argument("folder", metavar="[DIR]", default="demo", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", default=6, type=click.IntRange(1, 10_000), show_default=True)
@click.pass_context
def demo(context: click.Context, folder: Path, students: int) -> None:
    """Run the whole cycle on a simulated class."""
    from autograder.simulation.demo import Demo

    def uat(*words: str) -> None:
        click.secho(f"\n$ uat {' '.join(words)}", bold=True)
        context.find_root().command.main(words, "uat", standalone_mode=False)

    def handed_in(name: str) -> None:
        click.echo(f"\n{counted(students, 'simulated student')} fetched {name} and submitted it.")

    shown = Demo(folder, students)
    shown.run(uat, handed_in, options.TERMINAL)
    shown.sit_exam(uat, lambda sentence: click.echo(f"\n{sentence}"), options.TERMINAL)
    heading, *rows = (
        f"{student:<9}{habits:<16}" + "".join(f"{cell:>18}" for cell in cells)
        for student, habits, *cells in shown.marks()
    )
    click.secho(f"\n{heading}", bold=True)
    click.echo("\n".join(rows))
    click.echo("* essays wait for hand marks. Late penalties are included.\n\nLook next at:")
    for path, what in (
        ("release/scenarios/scenarios.ipynb", "what students get"),
        (f"feedback/sim{min(3, students):03}/scenarios/scenarios.html", "a student's feedback"),
        ("reports/scenarios.html", "the class report"),
        ("exams/midterm/", "papers and keys"),
        ("grades.csv", "the grades"),
    ):
        click.echo(f"  {folder / path}  ({what})")
    click.echo(f"\nTo open this class in a browser, run `{shown.serve_command}`, and then open:")
    for who, link in shown.links().items():
        click.echo(f"  {link}  (as {who})")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from",
    "old",
    metavar="OLD",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Keep an earlier course's settings and problems, with a new secret and no students.",
)
def init(folder: Path, old: Path | None) -> None:
    """Start a course with three assignments and a midterm."""
    from autograder.course.accounts import group_name
    from autograder.course.next_term import next_term
    from autograder.course.scaffold import new_course

    if old:
        made = next_term(folder, old)
        course = made.course
        click.echo(options.printable(f"Kept from {old}: {', '.join(made.kept)}."))
        click.echo("The secret is new, and there are no students, extensions, marks, work or exam copies.")
        options.warn(made.notes)
    else:
        course = new_course(folder)
    click.echo(f"Made a course in {folder}. Look over its course.toml, then run `uat build` there.")
    click.echo("Its secret is in .uat/, which git ignores. Back it up with `uat backup --out FILE.zip`.")
    if (secret := course.private.stat()).st_mode & stat.S_ISGID:
        click.echo(f"The group {group_name(secret.st_gid)} can read its keys, so it must hold only staff.")


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--redraw", is_flag=True, help="Draw the numbers again. Refused once students have them.")
@click.option("--force", is_flag=True, help="Build even what is up to date.")
@options.jobs
def build(name: str | None, redraw: bool, force: bool, jobs: int) -> None:
    """Make the notebooks, worked solutions and gradebook."""
    from autograder.assignments.building import build_all
    from autograder.bank.questions import in_minutes

    course = options.course()
    names = [course.name(name)] if name else list(course.settings.assignments)
    for built in build_all(course, names, jobs, options.TERMINAL, redraw=redraw, force=force):
        points = sum(problem.points for problem in built.problems)
        problems = counted(len(built.problems), "problem")
        time = in_minutes(sum(problem.minutes for problem in built.problems))
        path = f"release/{built.name}/{built.name}.ipynb"
        outcome = f"{path} is up to date" if built.was_up_to_date else f"Built {path}"
        click.echo(f"{outcome}: {problems}, {points:g} points, about {time}.")
        options.warn(built.notes)


@click.command()
@options.assignment
def release(name: str) -> None:
    """Hand an assignment out through nbgrader's exchange."""
    from autograder.integrations.nbgrader.app import release_assignment

    course = options.course()
    name = course.name(name)
    id, exchange = release_assignment(course, name, options.TERMINAL)
    click.echo(f"Released {name} as course {id} to the exchange at {exchange}.")
    click.echo(
        f"Students run `nbgrader fetch_assignment {name}`. For an LMS, attach release/{name}/{name}.ipynb."
    )


@click.command()
@options.assignment
@click.option("--student", required=True, metavar="ID")
@click.option("--out", required=True, type=options.output_file)
def solution(name: str, student: str, out: Path) -> None:
    """Write one student's notebook, solved."""
    from autograder.assignments.lookup import Handouts, worked_solution
    from autograder.files.writing import write_file

    with options.open_records(name) as records:
        write_file(out, worked_solution(Handouts(records), student))
    click.echo(f"Wrote {out}.")


@click.command()
@click.option("--out", required=True, type=options.output_file, help="The zip to write.")
def backup(out: Path) -> None:
    """Save the course, with its secret, marks and students' work."""
    from autograder.course.backup import back_up

    back_up(options.course(), out, options.TERMINAL)
    megabytes = out.stat().st_size / 1e6
    click.echo(f"Wrote {out} ({megabytes:.1f} MB). It holds keys and marks, so keep it private.")
    click.echo("To restore the course, unzip it into an empty folder and run `uat build` there.")


COMMANDS = [demo, init, build, release, solution, backup]
