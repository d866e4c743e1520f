"""Rebuilding a submission on the released notebook, as a program to run problem by problem.

Every choice here is made from the text alone, without looking at a key.
"""

import base64
import json
import re
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any, Literal

from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.results import Work
from autograder.grading import limits
from autograder.grading.notebook.cell_matching import CellMatcher, Piece, ReleasedCells
from autograder.grading.notebook.essays import find_essays
from autograder.grading.notebook.notebook_file import Notebook, Unreadable
from autograder.grading.notebook.program import Program, Step, StepKind
from autograder.grading.notebook.statements import Statement, split
from autograder.grading.notebook.workspace import Workspace

PACKED = re.compile(r'^_UAT = json.*?b64decode\("([^"]+)"', re.MULTILINE)
SELF_CHECK = re.compile(r'with uat\.self_check\("(\w+)"\)')
FEWEST_ANSWERS_ALONE = 3  # to believe that a notebook with none of our cells is this assignment


class Rebuilder:
    def __init__(
        self, handout: Handout, layout: ReleasedCells, notebook: Notebook, workspace: Workspace
    ) -> None:
        self.handout, self.layout, self.notebook, self.workspace = handout, layout, notebook, workspace
        self.program = Program()

    def rebuild(self) -> Program:
        if self.notebook.assignment not in ("", self.handout.name):
            raise Unreadable(f"{self.notebook.name} is the notebook of '{self.notebook.assignment}'.")
        self._require_same_build()
        matcher = CellMatcher(self.layout, self.notebook, self.workspace)
        self.pieces = self._without_disabled_copies(matcher.pieces)
        if sum(len(piece.statements) for piece in self.pieces) > limits.STATEMENTS:
            raise Unreadable(f"{self.notebook.name} has more than {limits.STATEMENTS} statements.")
        self.program.answered = set().union(*map(self._answers_in, self.pieces))
        self._note_rivals()
        for problem in self.handout.problems:
            self._add_problem(problem)
        self.program.essays, flags = find_essays(self.layout, self.pieces)
        self.program.flags += flags
        if not any(self.layout.cells[index].problem for index in matcher.recognised):
            if len(self.program.answered) < FEWEST_ANSWERS_ALONE:
                raise Unreadable(f"{self.notebook.name} is not the notebook of '{self.handout.name}'.")
            self.program.flags = ["The notebook has none of the released cells. Answers were found by name."]
        return self.program

    def _require_same_build(self) -> None:
        theirs, ours, name = self.notebook.pools, self.handout.pool_digests, self.notebook.name
        if self.handout.issued_to:
            issued_to, numbers = _packed_copy(self.notebook)
            # A classmate's copy has other numbers too, but that is for a TA to decide.
            own = {id: pool[0].public() for id, pool in self.handout.pools.items()}
            if issued_to == self.handout.issued_to and numbers != own:
                raise Unreadable(f"{name} is from another build of the exam, with other numbers.")
        elif redrawn := [id for id in ours if theirs.get(id, ours[id]) != ours[id]]:
            raise Unreadable(f"{name} is from another build, with other numbers for {', '.join(redrawn)}.")
        elif theirs and theirs.keys() != ours.keys():
            self.program.flags.append("The notebook is from another build, which has other problems.")

    def _answers_in(self, piece: Piece) -> set[str]:
        valid = [each for each in piece.statements if not each.error]
        return {name for each in valid for name in each.binds - each.clears if name in self.layout.answers}

    def _without_disabled_copies(self, pieces: list[Piece]) -> list[Piece]:
        """Take an answer cell that is no longer a code cell for prose, if a code cell gives its answers."""
        in_code = {
            (self.layout.cells[piece.at].problem, name)
            for piece in pieces
            if piece.is_code and not piece.retyped
            for name in self._answers_in(piece)
        }
        for piece in (piece for piece in pieces if piece.retyped):
            cell, answers = self.layout.cells[piece.at], self._answers_in(piece)
            if any((cell.problem, name) in in_code for name in answers):
                piece.is_code = False
            elif answers:
                self.program.flags.append(
                    f"The cell {cell.id} was no longer a code cell. It was run as code."
                )
        return pieces

    def _note_rivals(self) -> None:
        """Find what may be a correction that was made outside its problem, and so does not count."""
        code = [piece for piece in self.pieces if piece.is_code]
        inside = [piece for piece in code if not piece.is_copy and not self._is_closing(piece)]
        known = {each.source for piece in inside for each in piece.statements}
        given = set().union(*map(self._answers_in, inside))
        last = {blank.name for blank in self.handout.problems[-1].blanks}
        for piece in code:
            if piece.is_copy or self._is_closing(piece):
                rivalled = self._answers_in(piece) & given & (self.layout.answers if piece.is_copy else last)
                if rivalled and any(each.source not in known for each in piece.statements):
                    self.program.rivalled |= rivalled
                    self.program.flags.append(
                        f"A cell outside the problem sets {', '.join(sorted(rivalled))} again. The answer "
                        "inside the problem counts."
                    )

    def _add_problem(self, problem: Problem) -> None:
        cells = self.layout.cells
        own = [piece for piece in self.pieces if self.layout.homes[piece.at] == problem.id]
        released = [cell for cell in cells if cell.problem == problem.id]
        checks = {
            found[1]: (cell.part, statement)
            for cell in released
            if cell.role == "check"
            for statement in split(cell.source)
            if (found := SELF_CHECK.match(statement.source))
        }
        self.program.self_checks |= {name: statement for name, (_, statement) in checks.items()}
        # A self-check follows the last cell of the student's that stands before it.
        last_before = {
            cells[each.at].part: each for each in own if cells[each.at].role in ("question", "answer")
        }
        for piece in own:
            self._add_piece(problem, piece)
            for part, statement in checks.values():
                if last_before.get(part) is piece:
                    self._add_own_step("self-check", statement, problem, None)
        for cell in (cell for cell in released if cell.role == "picture"):
            self.program.work.append(Work(cell.id, "picture", ""))
            for statement in split(cell.source):
                self._add_own_step("picture", statement, problem, len(self.program.work) - 1)
        inside = [piece for piece in own if piece.is_code and not self._is_closing(piece)]
        given = Counter(name for piece in inside for name in self._answers_in(piece))
        if repeated := [blank.name for blank in problem.blanks if given[blank.name] > 1]:
            self.program.flags.append(
                f"Several cells set {', '.join(repeated)}. The last one that runs counts."
            )

    def _add_piece(self, problem: Problem, piece: Piece) -> None:
        cell, steps, work = self.layout.cells[piece.at], self.program.steps, self.program.work
        if cell.role == "numbers" and piece.is_code and piece.source == cell.source:
            if steps and steps[-1].problem == problem.id:  # a problem starts with fresh numbers anyway
                self._add_own_step("numbers", piece.statements[0], problem, None)
            return
        kind: Literal["code", "prose"] = "code" if piece.is_code else "prose"
        work.append(Work(cell.id, kind, piece.source))
        is_closing = self._is_closing(piece)
        for each in piece.statements:
            # An empty function would count as an answer, and replace the one that was given.
            if not (each.is_starter(self.layout.answers) and each.source.startswith("def")):
                steps.append(
                    Step(
                        len(steps), kind, each, problem.id, cell.part, len(work) - 1, piece.saved, is_closing
                    )
                )

    def _add_own_step(self, kind: StepKind, statement: Statement, problem: Problem, work: int | None) -> None:
        self.program.steps.append(Step(len(self.program.steps), kind, statement, problem.id, "", work))

    def _is_closing(self, piece: Piece) -> bool:
        return piece.at >= self.layout.closing


def _packed_copy(notebook: Notebook) -> tuple[str, dict[str, Any]]:
    """Returns the owner and the numbers of the exam copy that is packed in the setup cell."""
    for packed in (found[1] for cell in notebook.cells for found in PACKED.finditer(cell.source)):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error):
            text = zlib.decompressobj().decompress(base64.b64decode(packed), 20 * limits.MB)
            data = json.loads(text)["data"]
            return data["issued_to"], {id: pool[0]["numbers"] for id, pool in data["pools"].items()}
    return "", {}
