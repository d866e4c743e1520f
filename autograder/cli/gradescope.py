"""The command that packs an assignment for Gradescope."""

from pathlib import Path

import click

from autograder.cli import options

MOST_LISTED = 10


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
    from autograder.assignments.batch import Batch
    from autograder.files.writing import write_file
    from autograder.integrations.gradescope.packing import Packer

    with options.open_records(name) as records:
        packer = Packer(Batch(records), domain, packages)
        for student in options.progress(packer.students, len(packer.students), f"Packing {records.name}"):
            packer.add(student)
    write_file(out, packer.zip(show, minutes))
    click.echo(
        f"Wrote {out} for {options.count(len(packer.members), 'student')}. It holds the checks and "
        "solutions, so upload it to Gradescope and nowhere else.\n"
        f"There, set the autograder's points to {packer.points:g} and its memory to 2 GB or more."
    )
    for reason, ids in packer.left_out.items():
        listed = ", ".join(ids[:MOST_LISTED]) + ", …" * (len(ids) > MOST_LISTED)
        warning = f"{options.count(len(ids), 'student')} will not be graded there, having {reason}: {listed}"
        click.secho(options.printable(warning), fg="yellow")


COMMANDS = [gradescope]
