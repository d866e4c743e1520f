"""Finding problems: the package's own, and a course's, which come first."""

from pathlib import Path

from autograder.bank.folder import folder_files, load_problem
from autograder.bank.problem import Problem
from autograder.errors import UatError, nearest

BUILT_IN = Path(__file__).parents[1] / "problems"
FILES = ("problem.py", "text.md", "checks.py", "solutions.py")


class Bank:
    def __init__(self, own: Path | None = None) -> None:
        self.paths = {file.parent.name: file.parent for file in sorted(BUILT_IN.glob("*/problem.py"))}
        self._misnamed: dict[str, Path] = {}  # by the id of the built-in problem that it seems to replace
        built_in = {id.casefold(): id for id in self.paths}
        for path in sorted(own.glob("[!._]*")) if own else []:
            meant = built_in.get(path.stem.casefold())
            if meant and path.name != meant and (path.suffix in (".md", ".py") or _holds_a_problem(path)):
                self._misnamed[meant] = path
            # An incomplete folder counts, so that using it is an error and not a surprise.
            if _holds_a_problem(path) or (path.name == meant and folder_files(path)):
                self.paths[path.name] = path
        self._loaded: dict[str, Problem] = {}

    def __getitem__(self, id: str) -> Problem:
        if id not in self.paths:
            raise UatError(f"There is no problem '{id}'. {nearest(id, list(self.paths))}")
        if id in self._misnamed and self.paths[id].parent == BUILT_IN:
            raise UatError(
                f"{self._misnamed[id]} does not replace the built-in problem {id}. To replace it, copy "
                f"{BUILT_IN / id} to problems/{id}/ and edit that. Otherwise choose another name."
            )
        if id not in self._loaded:
            self._require_files(self.paths[id])
            self._loaded[id] = load_problem(self.paths[id])
        return self._loaded[id]

    def _require_files(self, path: Path) -> None:
        """A folder replaces a built-in problem whole, and takes none of its files."""
        original = BUILT_IN / path.name
        if original.is_dir() and not (path / "problem.py").exists():
            raise UatError(
                f"{path} replaces the whole built-in problem {path.name}, but it has no problem.py. Copy the "
                f"files that it lacks from {original}, or remove the folder."
            )


def _holds_a_problem(folder: Path) -> bool:
    return any(file.name.casefold() in FILES for file in folder.rglob("*"))


def own_files(problems: list[Problem]) -> dict[str, bytes]:
    """The files of those problems that an installed package lacks, for a worker that shares no disk."""
    return {
        f"{problem.id}/{name}": content
        for problem in problems
        if problem.folder.path.parent != BUILT_IN
        for name, content in folder_files(problem.folder.path).items()
    }
