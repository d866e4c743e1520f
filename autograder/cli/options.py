"""What several commands share."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from autograder.course.progress import Progress

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.gradebook.opening import AnyRecords
    from autograder.gradebook.records import Records

Item = TypeVar("Item")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1), default=_cores, help="Processes to use. [default: every core]"
)


def tally(states: Counter[str]) -> str:
    """The states with their counts, as in: 28 graded, 2 held."""
    return ", ".join(f"{number} {state}" for state, number in states.most_common())


assignment = click.argument("name", metavar="ASSIGNMENT")
input_path = click.Path(exists=True, path_type=Path)
input_file = click.Path(exists=True, dir_okay=False, path_type=Path)
output_file = click.Path(dir_okay=False, path_type=Path)


def course() -> "Course":
    from autograder.course.folder import Course

    return Course.here()


@contextmanager
def open_records(name: str) -> "Iterator[Records]":
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.records import Records

    here = course()
    name = here.name(name)
    with Gradebook(here) as gradebook:
        yield Records(gradebook, name)


@contextmanager
def open_any_records(name: str) -> "Iterator[AnyRecords]":
    """For the commands that work on ordinary nbgrader assignments too."""
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.opening import records_of
    from autograder.gradebook.ordinary.records import not_generated

    here = course()
    name = here.any_name(name)
    if name not in here.names and not here.gradebook_path.exists():
        raise not_generated(name)
    with Gradebook(here) as gradebook:
        yield records_of(gradebook, name)


def progress(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """A bar on a terminal, and in a log a line for each tenth of a long job."""
    if sys.stderr.isatty() and total:
        with click.progressbar(items, total, label, show_pos=True, file=sys.stderr) as bar:
            yield from bar
        return
    for done, item in enumerate(items, 1):
        yield item
        if total >= 20 and done * 10 // total > (done - 1) * 10 // total:
            click.echo(f"{label}: {done}/{total}", err=True)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        for line in note.split("\n"):
            click.secho(f"  {printable(line)}", fg="yellow", err=True)


def printable(text: str) -> str:
    """The text without control characters, which a student could aim at the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def tell(news: str) -> None:
    over_the_bar = "\r\033[K" if sys.stderr.isatty() else ""
    click.echo(f"{over_the_bar}{printable(news)}", err=True)


TERMINAL = Progress(progress, warn, tell)
