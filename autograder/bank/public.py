"""The modules that a notebook carries as `uat`: a few of ours, and those that its problems list in `public`.

`public` names a module of uatkit, as in "network", or a helper file of the course, as in "softmax.py".
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import uatkit
from autograder.bank.problem import Problem
from autograder.bank.shared import MAIN_FILES, SHARED, file_text
from autograder.errors import UatError, nearest

LIBRARY = {path.stem: path for path in sorted(Path(uatkit.__file__).parent.glob("[a-z]*.py"))}
FROM_BANK = ("reading", "student_api", "answer_status", "run_log", "saved_notebook", "final_checklist")
ALWAYS = {name: Path(__file__).with_name(f"{name}.py") for name in FROM_BANK} | {"sketch": LIBRARY["sketch"]}
OUR_IMPORT = re.compile(r"^(\s*from )(?:uatkit|autograder\.bank)\.", re.MULTILINE)


def public_sources(problems: Sequence[Problem]) -> dict[str, str]:
    """Each module's source, after those that it imports."""
    _require_nothing_withheld(problems)
    paths = ALWAYS | {name: LIBRARY[name] for each in problems for name in each.public if name in LIBRARY}
    sources = {name: _as_sent(path.read_text("utf-8")) for name, path in sorted(paths.items())}
    for problem in problems:
        for name, source in helper_sources(problem).items():
            if name not in sources:
                _require_new_names(name, source, sources)
            if sources.setdefault(name, source) != source:
                raise UatError(
                    f"Problem {problem.id} and another give students different files called {name}.py. "
                    f"Rename one, or keep a single one in problems/{SHARED}/."
                )
    imports = {name: re.findall(r"(?m)^\s*from \.(\w+) import", text) for name, text in sources.items()}
    try:
        order = list(TopologicalSorter(imports).static_order())
    except CycleError as cycle:
        raise UatError(
            f"The public modules import each other in a circle: {', '.join(cycle.args[1])}."
        ) from None
    for name in order:
        if name not in sources:
            missing = f"uatkit.{name}" if name in LIBRARY else f"{name}.py"
            raise UatError(
                f"The public code imports {missing}, which students do not get. Take the import out or, if "
                "they may read it, add it to the problem's `public` list."
            )
    return {name: sources[name] for name in order}


def helper_sources(problem: Problem) -> dict[str, str]:
    """The course's own modules that the problem gives students."""
    names = sorted(name for name in problem.public if name.endswith(".py"))
    return {Path(name).stem: _as_sent(file_text(problem.folder.files, name)) for name in names}


def public_faults(problem: Problem) -> Iterator[str]:
    """What is wrong with `public` and `withheld`, each as a part of a sentence."""
    files = problem.folder.files
    helpers = [name for name in files if name.endswith(".py") and name not in MAIN_FILES]
    for field, names in (("public", problem.public), ("withheld", problem.withheld)):
        for name in sorted(set(names) - set(LIBRARY)):
            stem = name.removesuffix(".py")
            if name in MAIN_FILES:
                yield f"`{field}` lists {name}, but students never get that file"
            elif name not in helpers:
                yield (
                    f"`{field}` lists '{name}', which is no module of uatkit, and no file in the problem's "
                    f"folder or in problems/{SHARED}/ ({nearest(name, [*helpers, *LIBRARY])})"
                )
            elif stem in LIBRARY or stem in ALWAYS or not stem.isidentifier():
                yield f"{name} needs another name: one word that no module of uatkit has"
            elif field == "public":
                yield from _import_faults(name, _as_sent(file_text(files, name)))


def _import_faults(name: str, source: str) -> Iterator[str]:
    """A student has neither of our packages, and the sandbox must not load them."""
    for node in ast.walk(ast.parse(source, name)):
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules = ["." * node.level + (node.module or "")]
        else:
            continue
        if any(re.fullmatch(r"(uatkit|autograder|uat)(\..*)?|\.+", module) for module in modules):
            yield (
                f"the import on line {node.lineno} of {name} cannot work in a student's notebook (write "
                "`from uatkit.MODULE import …` or `from .FILE import …`, and list that in `public` too)"
            )


def _as_sent(source: str) -> str:
    """In a notebook the modules are one package, so they import each other by relative names."""
    return OUR_IMPORT.sub(r"\1.", source)


def _require_nothing_withheld(problems: Sequence[Problem]) -> None:
    for problem in problems:
        for name in sorted(problem.withheld):
            module = f"uatkit.{name}" if name in LIBRARY else name
            if name in ALWAYS or name in problem.public:
                raise UatError(
                    f"Problem {problem.id} withholds {module}, which its own notebook carries. Take it out "
                    "of `withheld` or `public`."
                )
            if givers := [other.id for other in problems if name in other.public]:
                raise UatError(
                    f"Problem {givers[0]} gives students {module}, which would do a task of problem "
                    f"{problem.id} for them. Put the two in different assignments."
                )


def _require_new_names(name: str, source: str, others: Mapping[str, str]) -> None:
    """All modules' functions and classes stand side by side in `uat`, so one could replace another."""

    def defined(text: str) -> set[str]:
        if "\nIS_INTERNAL = True" in text:
            return set()
        return set(re.findall(r"(?m)^(?:def|class) +([^\W_]\w*)", text))

    for other, other_source in others.items():
        if taken := sorted(defined(source) & defined(other_source)):
            raise UatError(
                f"{name}.py defines {taken[0]}, but uat.{taken[0]} comes from {other}.py. Rename it."
            )
