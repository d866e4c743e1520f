"""Commands for problem authors."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import UatError, counted

if TYPE_CHECKING:
    from autograder.bank.finding import Bank

MOST_FAULTS_SHOWN = 8


@click.command()
@click.argument("problems", nargs=-1, metavar="[PROBLEM]...")
@click.option("--draws", default=3, type=click.IntRange(1), show_default=True, help="Draws to grade.")
@click.option("--seed", default="check", help="Try other draws and other hidden inputs.")
@click.option("--deep", is_flag=True, help="Also change each solution in small ways, to test the checks.")
@click.option("--function", "functions", multiple=True, metavar="NAME", help="Change only this function.")
@click.option("--changes", type=click.IntRange(1), help="Try only this many changes of each function.")
@options.jobs
def check(
    problems: tuple[str, ...],
    draws: int,
    seed: str,
    deep: bool,
    functions: tuple[str, ...],
    changes: int | None,
    jobs: int,
) -> None:
    """Test problems: their draws, solutions and mistakes."""
    from autograder.authoring.validate import check_problems, problems_with

    bank = _bank()
    if (functions or changes) and not deep:
        raise click.UsageError("--function and --changes need --deep.")
    failed, left_out = [], ""
    ids = problems_with(bank, problems or list(bank.paths), functions)
    batches = [[id] for id in ids] if deep else [ids]  # a deep check uses every core by itself
    findings = (
        each for batch in batches for each in check_problems(_own_problems(), batch, draws, jobs, seed)
    )
    for id, found in zip(ids, findings, strict=True):
        _report(id, found.summary, found.faults, found.advice)
        left_out, faults = found.left_out or left_out, found.faults
        if deep and not faults and bank[id].code_blanks:
            from autograder.authoring.deep import check_deeply

            tried = check_deeply(bank[id], seed, jobs, functions, changes, options.TERMINAL)
            _report(id, tried.summary, faults := tried.faults, most=None)
        if faults:
            failed.append(id)
    if left_out:
        options.warn([left_out])
    if failed:
        raise UatError(f"Mend the faults listed above in {', '.join(failed)}.")


def _report(
    id: str, summary: str, faults: list[str], advice: Sequence[str] = (), most: int | None = MOST_FAULTS_SHOWN
) -> None:
    if faults:
        click.secho(f"✗ {id}: {counted(len(faults), 'fault')}", fg="red")
    else:
        click.echo(f"✓ {id}: {summary}")
    for line in (*faults[:most], *advice):
        click.echo(f"  - {line}")


@click.command("new-problem")
@click.argument("id")
@click.option("--from", "copy_of", metavar="PROBLEM", help="Copy this problem. [default: a small example]")
def new_problem(id: str, copy_of: str | None) -> None:
    """Start a problem in the course's problems/ folder."""
    from autograder.authoring import scaffold

    folder = scaffold.new_problem(options.course(), id, copy_of)
    click.echo(
        f"Made a working problem in {folder}. Edit it beside `uat preview {id}`, run `uat check {id}`, then "
        "list it in course.toml."
    )


@click.command()
@click.argument("id", metavar="PROBLEM")
@click.option("--draw", default=1, type=click.IntRange(1, 999), help="The draw to show first.")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--out", type=options.output_file, help="Write a still copy to this HTML file, and stop.")
def preview(id: str, draw: int, port: int, no_browser: bool, out: Path | None) -> None:
    """Show a problem's notebook, paper and key as you edit it."""
    from autograder.authoring.preview import still_page
    from autograder.authoring.preview_server import PreviewServer
    from autograder.course.folder import spelled
    from autograder.files.writing import write_file

    id = spelled(id, list(_bank().paths), "There is no problem")
    if out:
        write_file(out, still_page(_own_problems(), id, draw))
        click.echo(f"Wrote {out}. It holds keys and solutions, so keep it from students.")
        return
    with PreviewServer(_own_problems(), id, port) as server, suppress(KeyboardInterrupt):
        click.echo(f"{server.url}?draw={draw}\nThis page follows your edits. Press Ctrl-C to stop.")
        if not no_browser:
            server.open_browser(draw)
        server.serve_forever()


@click.command("problems")
@click.argument("ids", nargs=-1, metavar="[PROBLEM]...")
def list_problems(ids: tuple[str, ...]) -> None:
    """List the problems, with their times and the part names that course.toml uses."""
    from autograder.bank.questions import in_minutes

    bank = _bank()
    problems = [bank[id] for id in ids or bank.paths]
    for problem in problems:
        size = f"{problem.points:g} points, about {in_minutes(problem.minutes)}"
        click.secho(f"{problem.id}: {problem.title} ({size})", bold=True)
        for part in problem.parts:
            medium = "paper or notebook" if part.suits_paper else "notebook"
            kind = "essay" if part.is_essay else medium
            click.echo(
                f"  {problem.number_of(part):<6} {part.name:<14} {part.points:>4g} "
                f"{part.estimated_minutes:>4g} min  {kind:<18} {part.title}"
            )
        for part in problem.exam_parts:
            place = f", in place of {part.instead_of}" if part.instead_of else ""
            click.echo(
                f"  {'':<6} {part.name:<14} {part.points:>4g} {part.estimated_minutes:>4g} min  "
                f"{'exams only':<18} {part.title}{place}"
            )
    if len(problems) > 1:
        points, minutes = sum(each.points for each in problems), sum(each.minutes for each in problems)
        click.secho(f"In all: {points:g} points, about {in_minutes(minutes)}", bold=True)


def _own_problems() -> Path:
    """The problems/ folder of the course that we are in or, outside a course, of this folder."""
    from autograder.course.folder import course_root

    return (course_root() or Path.cwd()) / "problems"


def _bank() -> "Bank":
    from autograder.bank.finding import Bank

    return Bank(_own_problems())


COMMANDS = [list_problems, new_problem, preview, check]
