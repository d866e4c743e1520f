"""Finding what the student wrote in a notebook, and which released cell each piece belongs at.

A cell is known by its grade id, then its cell id, then its content. One that is not known belongs with the
last one that was. Whatever is ours is dropped, since the released cells take its place.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from autograder.bank.handout import Cell, Handout, line_digest, source_digest
from autograder.grading import limits
from autograder.grading.notebook.notebook_file import Notebook, SubmittedCell, Unreadable
from autograder.grading.notebook.pictures import Pictures, without_picture_data
from autograder.grading.notebook.saved_outputs import CellRun
from autograder.grading.notebook.statements import Statement, continues, is_cell_magic, split
from autograder.grading.notebook.workspace import Workspace

MARKER = re.compile(r"^(?:# Answer|\*\*Answer) \w+\.\d+(?:\*\*)?", re.MULTILINE)
FENCE = re.compile(r"^\s*```\w*\s*$", re.MULTILINE)
PACKED_SETUP = re.compile(r"^_UAT = json\.loads\(zlib.*", re.MULTILINE)
OUR_BLOCKS = ("with uat.self_check(", "with uat.picture(")
SHORTEST_TELLING_LINE = 12


@dataclass
class Piece:
    at: int  # an index into the released cells
    source: str
    is_code: bool
    saved: CellRun
    is_copy: bool  # of a released cell, and outside its problem
    retyped: bool = False  # an answer cell that is no longer a code cell
    statements: tuple[Statement, ...] = ()


class ReleasedCells:
    """The released notebook, indexed once for the whole class."""

    def __init__(self, handout: Handout) -> None:
        self.cells = cells = handout.cells
        self.answers = {blank.name for problem in handout.problems for blank in problem.blanks}
        # The opening cells run with the first problem, and the closing ones with the last.
        self.homes = list(
            accumulate(
                (cell.problem for cell in cells),
                lambda last, own: own or last,
                initial=handout.problems[0].id,
            )
        )[1:]
        self.essays = {(cell.problem, cell.part) for cell in cells if cell.role == "essay"}
        self.closing = max(index for index, cell in enumerate(cells) if cell.problem) + 1
        self.setup_lines = {
            line
            for cell in cells
            if cell.role == "setup"
            for line in cell.source.split("\n")
            if 0 < len(line) < 200
        }
        self.by_id = {cell.id: index for index, cell in enumerate(cells)}
        self.by_source = _unique([(cell.source.strip(), index) for index, cell in enumerate(cells)])
        self.by_earlier_source = _unique(
            [(digest, index) for index, cell in enumerate(cells) for digest in cell.earlier]
        )
        self.by_marker = {
            found[0]: index
            for index, cell in enumerate(cells)
            if cell.role in ("answer", "essay") and (found := MARKER.match(cell.source))
        }
        self.by_line = _unique(
            [
                (digest, index)
                for index, cell in enumerate(cells)
                if cell.kind == "markdown"
                for digest in cell.line_digests
            ]
        )
        self.code_lines = {
            digest
            for cell in cells
            if cell.kind == "code" and cell.role != "answer"
            for digest in cell.line_digests
        }
        self.by_statement = _unique(
            [
                (statement.source, index)
                for index, cell in enumerate(cells)
                if cell.kind == "code" and cell.role not in ("setup", "answer")
                for statement in split(cell.source)
                if "uat." in statement.source
            ]
        )

    def without_setup(self, source: str) -> str:
        """The student's own lines of a cell. The packed line of the setup differs from build to build."""
        if "_UAT" not in source:
            return source
        is_whole = PACKED_SETUP.search(source)
        ours = {line for line in self.setup_lines if is_whole or "_UAT" in line}
        return "\n".join(line for line in PACKED_SETUP.sub("", source).split("\n") if line not in ours)

    def is_other_build(self, notebook: Notebook) -> bool:
        """Whether the notebook is from a build whose cells we have no record of."""
        setup = next(cell for cell in self.cells if cell.role == "setup")
        others = (cell.source for cell in notebook.cells if not setup.has_had(cell.source))
        packed = (PACKED_SETUP.search(source) for source in others if "_UAT" in source)
        return any(found and line_digest(found[0]) not in self.code_lines for found in packed)

    def is_leftover(self, lines: list[str]) -> bool:
        """Whether these are only what merged cells leave of ours: code, and short lines such as a rule."""
        return all(
            line_digest(line) in self.code_lines
            or (len(line.strip()) < SHORTEST_TELLING_LINE and line_digest(line) in self.by_line)
            for line in lines
        )

    def identify(self, cell: SubmittedCell) -> int | None:
        by_id = next((self.by_id[id] for id in cell.ids if id in self.by_id), None)
        if by_id is not None:
            return by_id
        return self.by_source.get(cell.source.strip(), self.by_earlier_source.get(source_digest(cell.source)))


def _unique(pairs: list[tuple[str, int]]) -> dict[str, int | None]:
    """Map each text to its cell, or to None if several cells hold it."""
    counts = Counter(text for text, _ in set(pairs))
    return {text: index if counts[text] == 1 else None for text, index in pairs}


def _longest_run_in_order(identities: list[int | None]) -> set[int]:
    """The positions of the most cells that stand in their released order: a longest rising subsequence."""
    ends: list[tuple[int, int]] = []  # for each length, the identity and position that end the best run
    before: dict[int, int | None] = {}
    for position, known in enumerate(identities):
        if known is None:
            continue
        length = bisect_left(ends, (known, -1))
        if length == len(ends) or ends[length][0] != known:  # of two copies, the first is the original
            before[position] = ends[length - 1][1] if length else None
            ends[length : length + 1] = [(known, position)]
    run, last = set(), ends[-1][1] if ends else None
    while last is not None:
        run.add(last)
        last = before[last]
    return run


def _is_quoted(source: str, position: int) -> bool:
    """Whether this place is inside triple quotes, where students put code to switch it off."""
    return any(source.count(quotes, 0, position) % 2 for quotes in ('"""', "'''"))


class CellMatcher:
    def __init__(self, layout: ReleasedCells, notebook: Notebook, workspace: Workspace) -> None:
        self.layout = layout
        self.at = 0
        self.recognised: set[int] = set()
        self.pieces: list[Piece] = []
        self._size = 0
        self._is_other_build = layout.is_other_build(notebook)
        attachments = {name: data for cell in notebook.cells for name, data in cell.attachments.items()}
        self._pictures = Pictures(attachments, workspace)
        cells = list(self._segments(notebook))
        self._present = {known for known, _ in cells}
        strays = self._stray_copies([known for known, _ in cells])
        for position, (known, cell) in enumerate(cells):
            self._cell, self._is_copy = cell, position in strays
            known = None if self._is_copy else known
            self._move_to(known)
            role = layout.cells[known].role if known is not None else None
            if role == "essay" or (cell.kind != "code" and role != "answer"):
                self._add_prose(cell.source)
            else:
                self._add_code(cell.source, retyped=cell.kind != "code")
        # Within a problem the cells keep the student's own order, as they do under Run All.
        self.pieces.sort(key=lambda piece: layout.homes.index(layout.homes[piece.at]))

    def _segments(self, notebook: Notebook) -> Iterator[tuple[int | None, SubmittedCell]]:
        """Yields each cell with the released cell that it matches. Merged answer cells are cut apart."""
        for cell in self._rejoined(notebook.cells):
            known = self.layout.identify(cell)
            released = self.layout.cells[known] if known is not None else None
            if released and released.has_had(cell.source) and released.role != "id":
                is_run = released.role == "answer" or (released.role == "numbers" and cell.kind == "code")
                yield known, cell if is_run else replace(cell, source="")
                continue
            if self._is_other_build and self._is_older_text(cell, released):
                yield known, replace(cell, source="")
                continue
            source = self.layout.without_setup(cell.source)
            if cell.kind == "code" and is_cell_magic(source):
                marked = (self.layout.by_marker.get(found[0]) for found in MARKER.finditer(source))
                yield next(marked, None) if known is None else known, replace(cell, source=source)
                continue
            starts = [
                found
                for found in MARKER.finditer(source)
                if found[0] in self.layout.by_marker and not _is_quoted(source, found.start())
            ]
            edges = [0, *(found.start() for found in starts), len(source)]
            owners = [known, *(self.layout.by_marker[found[0]] for found in starts)]
            for owner, start, end in zip(owners, edges, edges[1:], strict=False):
                if source[start:end].strip() or not starts:
                    yield owner, replace(cell, source=source[start:end])

    def _is_older_text(self, cell: SubmittedCell, released: Cell | None) -> bool:
        """Whether a cell of another build is a lesson or a question of ours, as it was worded then.

        Some editors ignore locks. So the question of an essay is kept, since the essay may be written in it.
        """
        if (
            released
            and released.role == "question"
            and (released.problem, released.part) in self.layout.essays
        ):
            return False
        return cell.kind == "markdown" and cell.is_locked and not MARKER.search(cell.source)

    def _rejoined(self, cells: list[SubmittedCell]) -> list[SubmittedCell]:
        """Returns the cells, after joining any two that hold the halves of one statement."""
        whole: list[SubmittedCell] = []
        for cell in cells:
            if whole and continues(whole[-1].source, cell.source, self.layout.answers):
                whole[-1] = replace(whole[-1], source=f"{whole[-1].source}\n{cell.source}")
            else:
                whole.append(cell)
        return whole

    def _stray_copies(self, identities: list[int | None]) -> set[int]:
        """The positions of cells that were copied out of their problem, while the original is still in it."""
        layout, in_order = self.layout, _longest_run_in_order(identities)
        originals = {identities[position] for position in in_order}
        strays, previous = set(), 0
        for position, known in enumerate(identities):
            if known is None:
                continue
            if position in in_order:
                previous = known
            elif known in originals and layout.cells[known].role != "essay":
                is_closing = previous >= layout.closing
                if is_closing or layout.homes[previous] != layout.homes[known]:
                    strays.add(position)
        return strays

    def _move_to(self, index: int | None) -> None:
        # These two are useful anywhere, so they say nothing about the cells that follow them.
        if index is not None and self.layout.cells[index].role not in ("play", "checklist"):
            self.at = index
            self.recognised.add(index)

    def _move_to_text_of(self, index: int | None) -> None:
        """Move to the cell whose text was found, unless that cell is still there in another problem."""
        if index is not None and (
            index not in self._present or self.layout.homes[index] == self.layout.homes[self.at]
        ):
            self._move_to(index)

    def _add_prose(self, source: str) -> None:
        own: list[str] = []
        for line in source.split("\n"):
            text, digest = line.strip(), line_digest(line)
            in_essay = self.layout.cells[self.at].role == "essay"
            index = self.layout.by_line.get(digest)
            # In an essay, a line of ours is a quotation, unless it is the starter or a heading merged in.
            quoted = in_essay and index != self.at and not text.startswith("#")
            if len(text) < SHORTEST_TELLING_LINE or digest not in self.layout.by_line or quoted:
                own.append(line)
            elif index is not None:
                self._keep_prose(own)
                own = []
                self._move_to_text_of(index)
        self._keep_prose(own)

    def _keep_prose(self, lines: list[str]) -> None:
        text = MARKER.sub("", "\n".join(lines)).strip()
        if text and not self.layout.is_leftover(text.split("\n")):
            words = without_picture_data(text)
            self._count(words)
            # Code in a Markdown cell is used only for an answer that no code cell gives.
            has_answer = any(name in words for name in self.layout.answers)
            statements = split(FENCE.sub("", words)) if has_answer else ()
            text = self._pictures.inline(text, self._cell.attachments)
            self.pieces.append(Piece(self.at, text, False, CellRun(), self._is_copy, statements=statements))

    def _add_code(self, source: str, retyped: bool) -> None:
        self._count(source)
        if retyped or any(statement.error for statement in split(source)):  # it may hold Markdown
            lines, ours = FENCE.sub("", source).split("\n"), self.layout.by_line
            source = "\n".join(line for line in lines if len(line) < 40 or line_digest(line) not in ours)
        source = source.strip("\n")
        if not source.strip():
            return
        own: list[Statement] = []
        whole = True
        for statement in split(source):
            # A student may repeat our line `my_A = …` to get their numbers back, so that one is run.
            if statement.source in self.layout.by_statement and not statement.source.startswith("my_"):
                self._keep_code(own, None, retyped)
                own, whole = [], False
                self._move_to_text_of(self.layout.by_statement[statement.source])
            elif self._is_older_block(statement):
                whole = False
            else:
                own.append(statement)
        self._keep_code(own, source if whole else None, retyped)

    def _is_older_block(self, statement: Statement) -> bool:
        """Whether it is a self-check or a picture of ours, as another build wrote it."""
        return statement.source.startswith(OUR_BLOCKS) and (
            (self._is_other_build and self._cell.is_locked)
            or self.layout.is_leftover(statement.source.split("\n"))
        )

    def _keep_code(self, statements: list[Statement], source: str | None, retyped: bool) -> None:
        if statements or source:
            source = source or "\n".join(statement.source for statement in statements)
            self.pieces.append(
                Piece(self.at, source, True, self._cell.saved, self._is_copy, retyped, tuple(statements))
            )

    def _count(self, text: str) -> None:
        self._size += len(text)
        if self._size > limits.SOURCE_BYTES:
            raise Unreadable(
                f"The notebook holds more than {limits.SOURCE_BYTES // limits.MB} MB of code and text."
            )
