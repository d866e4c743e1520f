"""The allow-listed code that a notebook carries, taken from our own source at build time."""

import re
from collections.abc import Sequence
from graphlib import TopologicalSorter
from pathlib import Path

import uatkit
from autograder.bank.problem import Problem
from autograder.errors import UatError

ALWAYS = {
    "reading": Path(__file__).with_name("reading.py"),
    "student_api": Path(__file__).with_name("student_api.py"),
    "sketch": Path(uatkit.__file__).with_name("sketch.py"),
}


def public_sources(problems: Sequence[Problem]) -> dict[str, str]:
    """Each module's source, after those that it imports."""
    paths = dict(ALWAYS)
    for problem in problems:
        paths |= {name: Path(uatkit.__file__).with_name(f"{name}.py") for name in problem.public}
    for problem in problems:
        if leaked := sorted(set(problem.withheld) & set(paths)):
            giver = next((other.id for other in problems if leaked[0] in other.public), problem.id)
            if giver == problem.id:
                raise UatError(
                    f"Problem {giver} withholds uatkit.{leaked[0]}, which its own notebook carries. Take it "
                    "out of `withheld` or `public`."
                )
            raise UatError(
                f"Problem {giver} gives students uatkit.{leaked[0]}, which would do a task of problem "
                f"{problem.id} for them. Put the two in different assignments."
            )
    sources = {
        name: re.sub(
            r"^from (uatkit|autograder\.bank)\.", "from .", path.read_text("utf-8"), flags=re.MULTILINE
        )
        for name, path in sorted(paths.items())
    }
    imports = {
        name: re.findall(r"^\s*from \.(\w+) import", text, re.MULTILINE) for name, text in sources.items()
    }
    order = list(TopologicalSorter(imports).static_order())
    if missing := [name for name in order if name not in sources]:
        raise UatError(f"The public code imports uatkit.{missing[0]}. Add it to the problem's `public` list.")
    return {name: sources[name] for name in order}
