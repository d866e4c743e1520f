"""Commands for problem authors."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import UatError

if TYPE_CHECKING:
    from autograder.bank.finding import Bank

MOST_FAULTS_SHOWN = 8


@click.command()
@click.argument("problems", nargs=-1, metavar="[PROBLEM]...")
@click.option(
    "--draws", default=3, type=click.IntRange(1), show_default=True, help="Draws to grade in the sandbox."
)
@click.option("--seed", default="check", help="Try other draws and other hidden inputs.")
@options.jobs
def check(problems: tuple[str, ...], draws: int, seed: str, jobs: int) -> None:
    """Test problems: their draws, solutions and mistakes."""
    from autograder.authoring.validate import Findings, check_problem
    from autograder.bank.faults import rendering

    bank = _bank()
    failed = []
    for id in problems or bank.paths:
        try:
            with rendering(f"problem {id}", "Look at its lesson, self-checks and pictures in text.md."):
                found = check_problem(bank[id], draws, jobs, seed)
        except UatError as error:
            found = Findings(id, faults=[str(error)])
        if found.faults:
            failed.append(id)
            click.secho(f"✗ {id}: {options.count(len(found.faults), 'fault')}", fg="red")
        else:
            solutions = f", {found.fewest_solutions}+ right solutions of each code task pass" * bool(
                found.fewest_solutions
            )
            click.echo(
                f"✓ {id}: {found.variants} distinct variants. On {options.count(found.draws, 'draw')} "
                f"({found.notebooks} notebooks): the solution gets full marks, a blank gets 0, "
                f"{len(found.mistakes_named)} mistakes lose marks and are named{solutions}."
            )
        for line in found.faults[:MOST_FAULTS_SHOWN] + found.advice:
            click.echo(f"  - {line}")
    if failed:
        raise UatError(f"To mend: {', '.join(failed)}.")


@click.command("new-problem")
@click.argument("id")
def new_problem(id: str) -> None:
    """Start a problem in the course's problems/ folder."""
    from autograder.authoring import scaffold
    from autograder.course.folder import Course

    folder = scaffold.new_problem(Course.here(), id)
    click.echo(
        f"Made a working problem in {folder}. Edit it, run `uat check {id}`, then list it in course.toml."
    )


@click.command("problems")
@click.argument("ids", nargs=-1, metavar="[PROBLEM]...")
def list_problems(ids: tuple[str, ...]) -> None:
    """List the problems, with the part names that course.toml uses."""
    bank = _bank()
    for problem in (bank[id] for id in ids or bank.paths):
        click.secho(f"{problem.id}: {problem.title} ({problem.points:g} points)", bold=True)
        for part in problem.parts:
            kind = "essay" if part.is_essay else "paper or notebook" if part.suits_paper else "notebook"
            click.echo(
                f"  {problem.number_of(part):<6} {part.name:<14} {part.points:>4g}  {kind:<18} {part.title}"
            )


def _bank() -> "Bank":
    """The package's problems, and those of the course that we are in, if any."""
    from autograder.bank.finding import Bank
    from autograder.course.folder import course_root

    return Bank((course_root() or Path.cwd()) / "problems")


COMMANDS = [list_problems, new_problem, check]
