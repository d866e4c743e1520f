"""Fingerprints of the functions in a notebook. Renaming, reformatting and reordering do not change them."""

import ast
import re
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from autograder.bank.problem import Problem
from autograder.bank.results import Work

Fingerprints = dict[str, "array[int]"]  # by a part's row, and under NAMES and COMMENTS
NAMES, COMMENTS = "names of variables", "comments"
SMALLEST_PIECE = 6  # nodes of the syntax tree
COMMENT = re.compile(r"#\s*(?!Answer )(\S.{11,})")


def fingerprints_of(work: Iterable[Work], problems: Sequence[Problem]) -> Fingerprints:
    """Only functions are fingerprinted, since the rest of a notebook is mostly the student's own numbers."""
    seen = {each for problem in problems for each in _starter_fingerprints(problem)}
    fingerprints: Fingerprints = defaultdict(lambda: array("q"))
    for piece in work:
        if piece.kind == "code" and "def " in piece.source:
            for place, found in _read(piece.source, row_of(piece)).items():
                # A habit that shows in every function is one coincidence, so it counts only once.
                fingerprints[place].extend(found - seen)
                seen |= found
    return dict(fingerprints)


def row_of(piece: Work) -> str:
    """The part that the code belongs to, whichever of that part's cells it follows."""
    return re.sub("-(ask|answer|plot)$", "", piece.at)


@lru_cache(maxsize=200)
def _starter_fingerprints(problem: Problem) -> set[int]:
    starters = "\n".join(problem.folder.solutions[code.name].starter for code in problem.code_blanks)
    return set().union(*_read(starters, "").values())


def _read(source: str, row: str) -> dict[str, set[int]]:
    found = {COMMENTS: {hash(text.strip().casefold()) for text in COMMENT.findall(source)}}
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
        shapes = _Shapes(tree)
        for node in tree.body:
            if isinstance(node, ast.FunctionDef):
                shapes.of(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # grading has told the student already
        return found
    return found | {row: shapes.pieces, NAMES: set(map(hash, shapes.own_names))}


class _Shapes:
    """Hashes every subtree, and every two statements in a row, with the author's own names left out."""

    def __init__(self, tree: ast.AST) -> None:
        self.pieces: set[int] = set()
        self.own_names: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.own_names.add(node.id)
            elif isinstance(node, ast.arg):
                self.own_names.add(node.arg)
            elif isinstance(node, ast.FunctionDef):
                self.own_names.add(node.name)

    def of(self, node: ast.AST) -> tuple[int, int]:
        """The subtree's hash and its size."""
        if isinstance(node, ast.Name):
            return hash("" if node.id in self.own_names else node.id), 1
        if isinstance(node, ast.Constant):
            return hash(repr(node.value)), 1
        children = [child for child in ast.iter_child_nodes(node) if not _is_filler(child)]
        shapes = list(map(self.of, children))
        statements = [
            shape for child, shape in zip(children, shapes, strict=True) if isinstance(child, ast.stmt)
        ]
        self.pieces.update(map(hash, pairwise(statements)))
        label = node.attr if isinstance(node, ast.Attribute) else type(node).__name__
        shape, size = hash((label, *shapes)), 1 + sum(size for _, size in shapes)
        if size >= SMALLEST_PIECE:
            self.pieces.add(shape)
        return shape, size


def _is_filler(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.expr_context | ast.arguments)
