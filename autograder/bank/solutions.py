"""A problem's solutions.py: notebook cells under `# %% NAME: solution | also right | mistake ID`."""

import ast
import re
from dataclasses import dataclass, field

from autograder.errors import UatError


@dataclass
class Solutions:
    """The ways to write one function."""

    name: str
    reference: str = ""
    also_right: list[str] = field(default_factory=list)
    mistakes: list[tuple[str, str]] = field(default_factory=list)

    @property
    def starter(self) -> str:
        """The reference's signature and docstring, with nothing filled in."""
        for node in ast.parse(self.reference).body:
            if isinstance(node, ast.FunctionDef) and node.name == self.name and ast.get_docstring(node):
                head = self.reference.splitlines()[node.lineno - 1 : node.body[0].end_lineno]
                return "\n".join([*head, "    return ..."])
        raise UatError(f"The solution of {self.name} must define that function, with a docstring.")


def read_solutions(text: str) -> dict[str, Solutions]:
    found: dict[str, Solutions] = {}
    pieces = re.split(r"^# %% (.*)\n", text, flags=re.MULTILINE)
    for header, body in zip(pieces[1::2], pieces[2::2], strict=True):
        name, _, kind = header.strip().partition(": ")
        solutions = found.setdefault(name, Solutions(name))
        match kind.split():
            case ["solution"]:
                solutions.reference = body.strip()
            case ["also", "right"]:
                solutions.also_right.append(body.strip())
            case ["mistake", mistake]:
                solutions.mistakes.append((mistake, body.strip()))
            case _:
                raise UatError(f"'# %% {header}' must end in ': solution', ': also right' or ': mistake ID'.")
    return found
