"""What a worker is sent. It is all that the worker needs, so workers need share no disk with the course."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.bank.finding import Bank
from autograder.bank.handout import Cell, Handout
from autograder.bank.results import Result
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.grading.notebook.submission import Submission

Confinement = Literal["landlock", "user", "none"]


@dataclass(frozen=True, eq=False)
class GradingSpec:
    """A handout as plain data, with how to grade it."""

    name: str
    parts: dict[str, dict[str, float | None]]  # by problem, the points that the course gives each part
    own_files: dict[str, bytes]  # of the course's own problems, which an installed package lacks
    pools: dict[str, list[Variant]]
    cells: list[Cell]
    issued_to: str
    seed: str  # of the hidden inputs
    confinement: Confinement = "landlock"
    hidden: tuple[str, ...] = ()  # folders to keep from student code even if they lie among the libraries

    @classmethod
    def of(
        cls, handout: Handout, seed: str, confinement: Confinement = "landlock", hidden: tuple[str, ...] = ()
    ) -> "GradingSpec":
        parts = {}
        files: dict[str, bytes] = {}
        for problem in handout.problems:
            parts[problem.id] = {part.name: part.worth for part in problem.parts}
            if not problem.folder.is_built_in:
                files |= {f"{problem.id}/{name}": content for name, content in problem.folder.files.items()}
        return cls(
            handout.name,
            parts,
            files,
            handout.pools,
            handout.cells,
            handout.issued_to,
            seed,
            confinement,
            hidden,
        )

    def handout(self, folder: Path) -> Handout:
        """The handout again, with the course's own problems written into a folder."""
        for name, content in self.own_files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        bank = Bank(folder)
        problems = [bank[id].only(parts) for id, parts in self.parts.items()]
        return Handout(self.name, "", problems, self.pools, self.cells, self.issued_to)


@dataclass(frozen=True)
class Job:
    """One submission to grade."""

    student: str
    submission: Submission
    aliases: tuple[str, ...] = ()  # the student's other ids on the roster
    rulings: tuple[tuple[str, bool], ...] = ()  # for a foreign id, whether a TA accepts its numbers


class NoSandbox(UatError):
    """This machine cannot run code in the way that a `GradingSpec` asks for."""


def our_fault(cause: object) -> Result:
    return Result(
        "error", [f"Grading failed through no fault of the student: {cause}. Grade again once mended."]
    )
