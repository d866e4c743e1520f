"""Commands that set a course up and hand work out."""

import stat
from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.backup import backup
from autograder.cli.demo import demo
from autograder.errors import UatError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a course with three assignments and a midterm."""
    from autograder.course.accounts import group_name
    from autograder.course.scaffold import new_course

    course = new_course(folder)
    course.seed()
    click.echo(f"Made a course in {folder}. Look over its course.toml, then run `uat build` there.")
    click.echo(
        "Its secret is in .uat/, which git ignores. Back the course up with `uat backup --out FILE.zip`."
    )
    if (secret := course.private.stat()).st_mode & stat.S_ISGID:
        click.echo(f"The group {group_name(secret.st_gid)} can read its keys, so it must hold only staff.")


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--redraw", is_flag=True, help="Draw the numbers again. Refused once students have them.")
def build(name: str | None, redraw: bool) -> None:
    """Make the notebooks, worked solutions and gradebook."""
    from autograder.assignments.building import build as build_assignment
    from autograder.course.folder import Course

    course = Course.here()
    for each in [course.name(name)] if name else course.settings.assignments:
        if each in course.settings.exams:
            raise UatError(f"{each} is an exam. Run `uat exam build {each}`.")
        handout, notes = build_assignment(course, each, redraw)
        points = sum(problem.points for problem in handout.problems)
        click.echo(
            f"Built release/{each}/{each}.ipynb: {options.count(len(handout.problems), 'problem')}, "
            f"{points:g} points."
        )
        for note in notes:
            click.secho(f"  {note}", fg="yellow")


@click.command()
@options.assignment
def release(name: str) -> None:
    """Hand an assignment out through nbgrader's exchange."""
    from autograder.assignments.lookup import built_handout
    from autograder.course.folder import Course
    from autograder.integrations.nbgrader.app import use_exchange

    course = Course.here()
    if (name := course.name(name)) in course.settings.exams:
        raise UatError(
            f"Everyone can read the exchange, so exams stay out of it. Run `uat exam build {name}`."
        )
    built_handout(course, name)
    step = use_exchange(course, "ReleaseAssignment", name, force=True)
    id = step.coursedir.course_id
    click.echo(f"Released {name} as course {id} to the exchange at {getattr(step, 'root', 'your site')}.")
    if id != course.settings.course.id:
        options.warn(["nbgrader_config.py sets that id, which overrides the one in course.toml."])
    click.echo(
        f"Students run `nbgrader fetch_assignment {name}`. For an LMS, attach release/{name}/{name}.ipynb."
    )


@click.command()
@options.assignment
@click.option("--student", required=True, metavar="ID")
@click.option("--out", required=True, type=options.output_file)
def solution(name: str, student: str, out: Path) -> None:
    """Write one student's notebook, solved."""
    from autograder.assignments.lookup import handouts
    from autograder.course.folder import Course
    from autograder.files.writing import write_file
    from autograder.render.notebook import notebook_text, solved

    course = Course.here()
    handout = handouts(course, course.name(name))(student)
    write_file(out, notebook_text(solved(handout, student, worked=True)))
    click.echo(f"Wrote {out}.")


COMMANDS = [demo, init, build, release, solution, backup]
