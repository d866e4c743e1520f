"""Commands with which a person settles or changes marks."""

from statistics import fmean
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.cli.grading import show_summary
from autograder.errors import counted

if TYPE_CHECKING:
    from autograder.assignments.correcting import Correction, Standing
    from autograder.gradebook.corrections import Kind

DONE = {
    "dropped": "Dropped {} for everyone.",
    "full": "Gave everyone full marks for {}.",
    "undo": "Took back the correction of {}.",
}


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
        show_summary(records.name, rule_on_other_id(records, student, accept, options.TERMINAL))


@click.command()
@options.assignment
@click.argument("student")
@click.argument("part")
@click.argument("points", required=False)
@click.option("--comment", help="A comment for the student.")
@click.option("--clear", is_flag=True, help="Take the hand mark away, so that the automatic one counts.")
def mark(name: str, student: str, part: str, points: str | None, comment: str | None, clear: bool) -> None:
    """Mark one part, or an exam's question or box, by hand.

    PART is like A.2 or A.values. In an exam it may also be a question, such as Q2, or a box on the student's
    paper, such as Q2.3.
    """
    from autograder.assignments.hand_marking import mark_by_hand

    if clear == (points is not None):
        raise click.UsageError("Give either POINTS or --clear.")
    with options.open_records(name) as records:
        marked = mark_by_hand(records, student, part, points, comment)
    score = marked.automatic if marked.after is None else marked.after
    now = "no mark" if score is None else f"{round(score, 2):g} / {round(marked.points, 2):g}"
    if marked.before is not None:
        change = f"This replaces the hand mark of {marked.before:g}."
    elif clear:
        change = "It had no hand mark."
    elif marked.automatic is None:
        change = "It had no mark before."
    else:
        change = f"This replaces the automatic mark of {round(marked.automatic, 2):g}."
    click.echo(f"{marked.student} has {now} for {marked.label}. {change}")


@click.command()
@options.assignment
@click.argument("question")
@click.option("--drop", is_flag=True, help="Make it worth 0 points.")
@click.option("--full", is_flag=True, help="Give everyone who was asked it full marks.")
@click.option("--undo", is_flag=True, help="Take an earlier correction back.")
@click.option("--dry-run", is_flag=True, help="Show whose marks would move, and change nothing.")
def correct(name: str, question: str, drop: bool, full: bool, undo: bool, dry_run: bool) -> None:
    """Drop a bad question, or give everyone full marks for it.

    QUESTION is a problem, such as D, or one of its parts, such as D.2 or D.values.
    """
    from autograder.assignments.correcting import correct as apply_correction

    if drop + full + undo != 1:
        raise click.UsageError("Give one of --drop, --full and --undo.")
    kind: Kind | None = "dropped" if drop else "full" if full else None
    with options.open_records(name) as records:
        correction = apply_correction(records, question, kind, dry_run, options.TERMINAL)
    _show_moves(correction, "would move" if dry_run else "moved")
    done = DONE[kind or "undo"].format(correction.label)
    click.echo(f"This is a preview for {correction.label}. Nothing was changed." if dry_run else done)


def _show_moves(correction: "Correction", verb: str) -> None:
    for student, (before, after) in correction.moves.items():
        click.echo(options.printable(f"  {student}: {_standing(before)} → {_standing(after)}"))
    shares = [(before.share, after.share) for before, after in correction.moves.values()]
    changes = [100 * (after - before) for before, after in shares if before is not None and after is not None]
    summary = f"Marks {verb} for {len(correction.moves)} of {counted(correction.students, 'student')}."
    if changes:
        up, down = sum(change > 1e-9 for change in changes), sum(change < -1e-9 for change in changes)
        summary += f" As a percentage, {up} up and {down} down, by {fmean(changes):+.1f} on average."
    click.echo(summary)
    if held := [
        id
        for id, (before, after) in correction.moves.items()
        if after.score is None and before.score is not None
    ]:
        options.warn(
            [f"A hand mark covers the whole question, so it must be given again, for {', '.join(held)}."]
        )


def _standing(standing: "Standing") -> str:
    if standing.score is None:
        return "held"
    share = "" if standing.share is None else f" ({standing.share:.0%})"
    return f"{round(standing.score, 2):g} / {standing.out_of:g}{share}"


COMMANDS = [decide, mark, correct]
