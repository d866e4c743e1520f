"""The command that saves a course."""

from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.option("--out", required=True, type=options.output_file, help="The zip to write.")
def backup(out: Path) -> None:
    """Save the course, with its secret, marks and students' work."""
    from autograder.course.backup import Backup
    from autograder.course.folder import Course

    backup = Backup(Course.here(), out)
    with backup.locked():
        paths = backup.contents()
        list(options.progress(backup.write(paths), len(paths), "Saving"))
    options.warn(backup.notes)
    click.echo(
        f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB). It holds keys and marks, so keep it private."
    )
    click.echo("To restore the course, unzip it into an empty folder and run `uat build` there.")
