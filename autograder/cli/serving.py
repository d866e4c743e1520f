"""Commands for the course's server."""

import logging
import signal
from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.lti import lti
from autograder.errors import UatError, counted


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="[default: that of course.toml, or 8000]")
@click.option(
    "--host", default="", metavar="ADDRESS", help="Any but this machine's own needs an https proxy."
)
@options.jobs
def serve(port: int | None, host: str, jobs: int) -> None:
    """Run the course in a browser, for students and staff."""
    from autograder.server.running import Server

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    server = Server(options.course(), host, port, jobs)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo(f"The course is at {server.url}, on port {server.port}. Ctrl-C stops it.")
    click.echo("To sign in, open the link that `uat link NAME --staff` or `uat link STUDENT` prints.")
    server.run()


@click.command()
@click.argument("name", required=False)
@click.option("--staff", is_flag=True, help="NAME is on the staff, and will see keys and everyone's work.")
@click.option("--revoke", is_flag=True, help="End NAME's link, and sign them out everywhere.")
@click.option("--all", "everyone", is_flag=True, help="Write every student's link, for a mail merge.")
@click.option("--out", type=options.output_file, help="The table that --all writes: CSV or xlsx.")
def link(name: str | None, staff: bool, revoke: bool, everyone: bool, out: Path | None) -> None:
    """Make or revoke a personal link that signs in to the server.

    With no NAME, it lists the staff who can sign in.
    """
    from autograder.assignments.sign_in_links import link_for, write_class_links
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.links import Links

    if everyone != bool(out) or (everyone and (name or staff)) or (revoke and not name):
        raise click.UsageError("Give a NAME, with any of --staff and --revoke. Or give --all with --out.")
    with Gradebook(options.course()) as gradebook:
        links = Links(gradebook)
        if out:
            written = counted(write_class_links(gradebook, out), "link")
            click.echo(
                f"Wrote {written} to {out}. Send each student only their own, and keep the file private."
            )
        elif not name:
            click.echo("\n".join(links.staff()) or "No staff can sign in yet. Run `uat link NAME --staff`.")
        elif not revoke:
            click.echo(link_for(gradebook, links.person_named(name, staff)))
        elif links.revoke(person := links.person_named(name, staff)):
            click.echo(
                f"{person.id} is signed out, and their link no longer works. `uat link` makes a new one."
            )
        else:
            raise UatError(f"{person.id} has no {'staff' if staff else 'student'} link to revoke.")


COMMANDS = [serve, link, lti]
