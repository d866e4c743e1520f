"""The `uat` command. Commands import what they need when they run, so that `uat --help` is instant."""

import sqlite3
import sys
from typing import Any

import click

from autograder.cli import (
    authoring,
    exams,
    exchanging,
    grading,
    marking,
    reviewing,
    serving,
    setting_up,
    students,
)
from autograder.errors import UatError

SECTIONS = {
    "Set up and hand out": setting_up,
    "Serve": serving,
    "Bring in and send back": exchanging,
    "Grade": grading,
    "Settle marks": marking,
    "Arrange for students": students,
    "Review": reviewing,
    "Exams": exams,
    "Write problems": authoring,
}


class Uat(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except UatError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except (OSError, sqlite3.DatabaseError) as error:
            raise click.ClickException(
                f"{error}. Finished work is kept: mend this and run the command again."
            ) from error

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, module in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(each.name, each.get_short_help_str(66)) for each in module.COMMANDS])


@click.group(cls=Uat, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="uatkit")
def main() -> None:
    """Problem sets and exams on the universal approximation theorem. Run it in a course folder."""
    # nbgrader imports jsonschema, which would spend over a second on this optional parser of web addresses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


for section in SECTIONS.values():
    for command in section.COMMANDS:
        main.add_command(command)
