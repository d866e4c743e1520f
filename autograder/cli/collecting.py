"""`uat collect`: from the exchange, from a download, or one student's work by hand."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import UatError

if TYPE_CHECKING:
    from autograder.gradebook.database import Gradebook
    from autograder.integrations.lms.collecting import Collection

OUTCOMES = {
    "new": "new",
    "replaced": "resubmitted",
    "unchanged": "unchanged",
    "shelved": "passed over for an attempt already here",
    "draft": "with a draft that does not count",
}


@click.command()
@options.assignment
@click.argument("source", metavar="[ZIP|DIR]", required=False, type=options.input_path)
@click.option(
    "--worksheet",
    type=options.input_file,
    help="Moodle's grading worksheet, for times, extensions and drafts.",
)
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
    from autograder.course.folder import Course
    from autograder.gradebook.database import Gradebook

    if (sent and not student) or (student and not (source or sent)):
        raise click.UsageError("--student goes with a file or --sent, and --sent goes with --student.")
    if (worksheet or assign or enrol) and (student or not source):
        raise click.UsageError("--worksheet, --assign and --enrol go with a download, and without --student.")
    if drafts and not worksheet:
        raise click.UsageError("--drafts goes with --worksheet, which says what is a draft.")
    if not all("=" in each for each in assign):
        raise click.UsageError("Write --assign as SENDER=ID, as the list of unmatched files shows.")
    course = Course.here()
    name = course.name(name)
    if student:
        with course.lock(name), Gradebook(course) as gradebook:
            _by_hand(gradebook, name, student, source, sent)
    elif source:
        from autograder.files.archives import open_download
        from autograder.integrations.lms.collecting import Collection

        with (
            course.lock(name),
            course.lock("roster"),
            Gradebook(course) as gradebook,
            open_download(source) as entries,
        ):
            collection = Collection(gradebook, name, source, entries)
            if worksheet:
                collection.read_worksheet(worksheet)
            collection.match(dict(each.rpartition("=")[::2] for each in assign), enrol)
            list(
                options.progress(
                    collection.file_all(drafts), len(collection.by_student), f"Collecting {name}"
                )
            )
        _account_for(collection)
    else:
        from autograder.integrations.nbgrader.app import use_exchange

        use_exchange(course, "Collect", name, update=True)
    submissions = options.count(len(course.submitters(name)), "submission")
    click.echo(f"submitted/ has {submissions}. Next: `uat grade {name}`.")


def _account_for(collection: "Collection") -> None:
    from autograder.files.spreadsheets import write_csv

    course, name, system = collection.course, collection.name, collection.download.system
    log, fates = Path("attempts", f"{name}-files.csv"), sorted(collection.fates)
    write_csv(course.root / log, ("file", "fate", "detail"), (fate._asdict() for fate in fates))
    files = Counter(each.fate for each in fates)
    click.echo(
        f"{system or 'Plain'} download of {options.count(len(fates), 'file')}: {files['collected']} "
        "collected, "
        f"{files['ignored']} ignored, {files['listed']} listed for a person. {log} has each one."
    )
    for reason, number in Counter(each.detail for each in fates if each.fate == "ignored").items():
        click.echo(f"  Ignored {number}: {reason}.")
    if outcomes := collection.outcomes.most_common():
        click.echo(f"Students: {', '.join(f'{number} {OUTCOMES[outcome]}' for outcome, number in outcomes)}.")
    options.warn(collection.remarks() + collection.for_a_person)
    if not outcomes:
        raise UatError(f"Nothing in {collection.source} could be collected for a student.")


def _by_hand(gradebook: "Gradebook", name: str, typed: str, source: Path | None, sent: str | None) -> None:
    from autograder.gradebook.attempts import Attempts, stored_version, write_time
    from autograder.gradebook.deadlines import read_deadline
    from autograder.integrations.lms.collecting import collect_by_hand
    from autograder.integrations.lms.directory import Directory

    student = Directory(gradebook).require(typed)
    store = Attempts(gradebook.course, student, name)
    moment = read_deadline(gradebook.course, sent, "--sent") if sent else None
    if source:
        collect_by_hand(store, source, moment)
    elif not store.current.is_dir():
        raise UatError(f"{student} has handed in nothing for {name}. Name their file as well.")
    if moment:
        write_time(store.current, moment)
    when = stored_version(store.current).sent
    timing = f"was handed in at {when:%Y-%m-%d %H:%M %Z}" if when else "has no time; --sent gives it one"
    click.echo(f"The attempt of {student} that counts {timing}.")
