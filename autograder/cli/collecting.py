"""`uat collect`: from the exchange, from a download, or one student's work by hand."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import UatError

if TYPE_CHECKING:
    from autograder.integrations.lms.collecting import Collection

OUTCOMES = {
    "replaced": "resubmitted",
    "set aside": "passed over for an attempt already here",
    "draft": "with a draft that does not count",
}


@click.command()
@options.assignment
@click.argument("source", metavar="[ZIP|DIR]", required=False, type=options.input_path)
@click.option("--worksheet", type=options.input_file, help="Moodle's worksheet: times, extensions, drafts.")
@click.option("--drafts", is_flag=True, help="Count the work that the worksheet calls a draft too.")
@click.option(
    "--assign", multiple=True, metavar="SENDER=ID", help="Say whose a listed file is. May be repeated."
)
@click.option("--enrol", "--enroll", is_flag=True, help="Add ids that are not on the roster as new students.")
@click.option(
    "--student", metavar="ID", help="Make this one file or folder the student's attempt that counts."
)
@click.option("--sent", metavar="TIME", help='When that student handed it in, such as "2027-02-02 09:30".')
def collect(
    name: str,
    source: Path | None,
    worksheet: Path | None,
    drafts: bool,
    assign: tuple[str, ...],
    enrol: bool,
    student: str | None,
    sent: str | None,
) -> None:
    """Gather submissions from the exchange or an LMS's download."""
    from autograder.integrations.lms.collecting import collect_by_hand, collect_download

    if (sent and not student) or (student and not (source or sent)):
        raise click.UsageError("--student goes with a file or --sent, and --sent goes with --student.")
    if (worksheet or assign or enrol) and (student or not source):
        raise click.UsageError("--worksheet, --assign and --enrol go with a download, and without --student.")
    if drafts and not worksheet:
        raise click.UsageError("--drafts goes with --worksheet, which says what is a draft.")
    if not all("=" in each for each in assign):
        raise click.UsageError("Write --assign as SENDER=ID, as the list of unmatched files shows.")
    course = options.course()
    name = course.name(name)
    if student:
        student, when = collect_by_hand(course, name, student, source, sent)
        timing = f"was handed in at {when:%Y-%m-%d %H:%M %Z}" if when else "has no time; --sent gives it one"
        click.echo(f"The attempt of {student} that counts {timing}.")
    elif source:
        assigned = {sender: id for sender, _, id in (each.rpartition("=") for each in assign)}
        _report(collect_download(course, name, source, worksheet, assigned, enrol, drafts, options.TERMINAL))
    else:
        from autograder.integrations.nbgrader.app import use_exchange

        use_exchange(course, "Collect", name, update=True)
    submissions = options.count(len(course.submitters(name)), "submission")
    click.echo(f"submitted/ has {submissions}. Next: `uat grade {name}`.")


def _report(collection: "Collection") -> None:
    files = Counter(outcome for _, outcome, _ in collection.files)
    click.echo(
        f"{collection.download.system or 'Plain'} download of {options.count(files.total(), 'file')}: "
        f"{files['collected']} collected, {files['ignored']} ignored, {files['listed']} listed for a person. "
        f"{collection.log} has each one."
    )
    for reason, number in Counter(reason for _, reason in collection.download.ignored).items():
        click.echo(f"  Ignored {number}: {reason}.")
    students = Counter({OUTCOMES.get(outcome, outcome): n for outcome, n in collection.outcomes.items()})
    if students:
        click.echo(f"Students: {options.tally(students)}.")
    options.warn(collection.notes)
    if not students:
        raise UatError(f"Nothing in {collection.source} could be collected for a student.")
