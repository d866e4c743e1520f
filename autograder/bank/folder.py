"""Loading a problem from its folder: problem.py, text.md, and for code tasks checks.py and solutions.py."""

import importlib
import re
import sys
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from autograder.bank.checks import Check
from autograder.bank.faults import problem_faults, type_faults
from autograder.bank.problem import Problem
from autograder.bank.shared import SHARED, file_text, with_includes, with_shared_files
from autograder.bank.solutions import Solutions, read_solutions
from autograder.bank.text import read_sections
from autograder.errors import UatError
from autograder.files.writing import digest

BUILT_IN = Path(__file__).parents[1] / "problems"


@dataclass(frozen=True, eq=False)
class Folder:
    """What a problem's files hold."""

    path: Path
    files: dict[str, bytes]  # with the shared ones that it uses
    module: ModuleType
    sections: dict[str, str]
    solutions: dict[str, Solutions]
    checks_module: ModuleType | None
    checks: list[Check]

    @property
    def digest(self) -> str:
        return digest(self.files)

    @property
    def is_built_in(self) -> bool:
        return self.path.parent == BUILT_IN

    def helper(self, name: str) -> ModuleType:
        """Another of the folder's modules, imported only when it is needed."""
        return _import(f"{self.module.__package__}.{name}")

    def checks_of(self, name: str) -> list[Check]:
        return [check for check in self.checks if check.function == name]

    def called_by(self, name: str, source: str) -> dict[str, str]:
        """The solutions of the earlier functions that this way of writing `name` relies on."""
        functions = list(self.solutions)
        called: dict[str, str] = {}
        for other in reversed(functions[: functions.index(name)]):
            if any(re.search(rf"\b{other}\b", text) for text in (source, *called.values())):
                called[other] = self.solutions[other].reference
        return called


def folder_files(path: Path) -> dict[str, bytes]:
    """Every file in a folder by its relative path, except hidden files and Python's caches."""
    return {
        file.relative_to(path).as_posix(): file.read_bytes()
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(step.startswith((".", "__py")) for step in file.relative_to(path).parts)
    }


def folder_digest(path: Path) -> str:
    return digest(folder_files(path))


def load_problem(path: Path) -> Problem:
    try:
        problem = _load(path)
        faults = list(problem_faults(problem))
    except (Exception, SystemExit) as error:
        raise UatError(
            f"Problem {path.name} does not load from {path}. {cause_in_folder(error, path)}"
        ) from error
    if faults:
        raise UatError(f"Problem {path.name} in {path} needs mending: {'; '.join(faults)}.")
    return problem


def cause_in_folder(error: BaseException, path: Path) -> str:
    """The error, and the last line of the author's own that it passed through."""
    if isinstance(error, UatError):
        return str(error)
    own = path, path.parent / SHARED
    frames = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).parent in own]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def _load(path: Path) -> Problem:
    own = folder_files(path)
    files = with_shared_files(own, _built_in_shared(own) | folder_files(path.parent / SHARED))
    needed = ["problem.py", "text.md", "solutions.py"] if "checks.py" in files else ["problem.py", "text.md"]
    if missing := [name for name in needed if name not in files]:
        raise UatError(f"It has no {' and no '.join(missing)}. `uat new-problem` shows what a folder holds.")
    # The folder becomes a package of its own, so that checks.py can import from .problem.
    package = f"uat_problem_{digest((path, files))[:16]}"
    homes = path, path.parent / SHARED, BUILT_IN / SHARED
    sys.modules.setdefault(package, ModuleType(package)).__path__ = list(map(str, homes))
    module = _import(f"{package}.problem")
    if not isinstance(getattr(module, "problem", None), Problem):
        raise UatError("problem.py must end with `problem = Problem(title, draw, parts, mistakes)`.")
    if faults := list(type_faults(module.problem)):
        raise UatError(f"In problem.py, {'; '.join(faults)}.")
    checks_module, checks, solutions = None, [], {}
    if "checks.py" in files:
        checks_module = _import(f"{package}.checks")
        checks = [test.check for test in vars(checks_module).values() if hasattr(test, "check")]
        solutions = read_solutions(file_text(files, "solutions.py"))
    sections = read_sections(with_includes(files, "text.md"))
    folder = Folder(path, files, module, sections, solutions, checks_module, checks)
    parts, exam_parts = (
        [replace(part, blanks=[each.loaded(folder) for each in part.blanks]) for part in written]
        for written in (module.problem.parts, module.problem.exam_parts)
    )
    return replace(module.problem, parts=parts, exam_parts=exam_parts, loaded_from=folder)


def _built_in_shared(own: dict[str, bytes]) -> dict[str, bytes]:
    """Our shared paragraphs, and those of our shared modules that these files import."""
    imported = {
        f"{name.decode()}.py" for text in own.values() for name in re.findall(rb"from \.(\w+) import", text)
    }
    files = folder_files(BUILT_IN / SHARED)
    return {name: text for name, text in files.items() if name.endswith(".md") or name in imported}


def _import(name: str) -> ModuleType:
    """Without a bytecode cache, which would hide an edit that keeps a file's size and second."""
    importlib.invalidate_caches()  # the file may be new
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return importlib.import_module(name)
    finally:
        sys.dont_write_bytecode = before
