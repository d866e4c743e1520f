"""Finding problems: the package's own, and a course's, which come first."""

from pathlib import Path

from autograder.bank.folder import BUILT_IN, folder_files, load_problem
from autograder.bank.problem import Problem
from autograder.bank.shared import MAIN_FILES
from autograder.errors import UatError, nearest


class Bank:
    """The problems by id. `own` is a course's problems/ folder."""

    def __init__(self, own: Path | None = None) -> None:
        self.paths = {file.parent.name: file.parent for file in sorted(BUILT_IN.glob("*/problem.py"))}
        self._misnamed: dict[str, Path] = {}  # by the id of the built-in problem that it seems to replace
        self._loaded: dict[str, Problem] = {}
        built_in = {id.casefold(): id for id in self.paths}
        for path in sorted(own.glob("[!._]*")) if own else []:
            meant = built_in.get(path.stem.casefold())
            if meant and path.name != meant and (path.suffix in (".md", ".py") or _holds_a_problem(path)):
                self._misnamed[meant] = path
            # An incomplete folder counts, so that using it is an error and not a surprise.
            if _holds_a_problem(path) or (path.name == meant and folder_files(path)):
                self.paths[path.name] = path

    def __getitem__(self, id: str) -> Problem:
        if id not in self._loaded:
            self._loaded[id] = load_problem(self._usable_path(id))
        return self._loaded[id]

    def _usable_path(self, id: str) -> Path:
        if id not in self.paths:
            raise UatError(f"There is no problem '{id}'. {nearest(id, list(self.paths))}")
        path = self.paths[id]
        advice = f"Move it away. To edit {id}, then run `uat new-problem {id} --from {id}`."
        if id in self._misnamed and path.parent == BUILT_IN:
            raise UatError(f"{self._misnamed[id]} does not replace the built-in problem {id}. {advice}")
        if (BUILT_IN / id).is_dir() and not (path / "problem.py").exists():
            raise UatError(
                f"{path} replaces the whole built-in problem {id}, but it has no problem.py. {advice}"
            )
        return path


def _holds_a_problem(folder: Path) -> bool:
    return any(file.name.casefold() in MAIN_FILES for file in folder.rglob("*"))
