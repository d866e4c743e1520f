"""Cutting a cell into top-level statements, so that one bad line costs only what depends on it."""

import ast
import re
import symtable
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from textwrap import dedent

from IPython.core.inputtransformer2 import TransformerManager

from autograder.grading.notebook import names

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# These magics run their text as ordinary code. With no options they change nothing else, and are left out.
WRAPPING_MAGICS = ("time", "capture", "prun")
BARE_WRAPPERS = re.compile(rf"\A(\s*%%({'|'.join(WRAPPING_MAGICS)})[ \t]*(\n|\Z))+")
# IPython lets a cell of one line leave the % out.
BARE_MAGIC = re.compile(r"\s*(run|cd|env|time|timeit|pylab|matplotlib|pip|reset|xdel) +[^\s=].*\s*")
STARTS_A_STATEMENT = re.compile(r"^(?=[^\s)\]}#])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
LONGEST_JOIN = 8  # unindented lines inside one statement of a cell that has a syntax error
LONGEST_SPLIT = 50_000  # characters


@dataclass(frozen=True)
class Statement:
    """One top-level statement, with the names that it uses. `names.py` explains each set."""

    source: str
    binds: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()
    clears: frozenset[str] = frozenset()
    packages: frozenset[str] = frozenset()
    hides_its_names: bool = False
    shows_its_value: bool = False  # if it ends a cell
    error: str = ""  # why it is not Python

    def is_starter(self, answers: Collection[str]) -> bool:
        """Whether it only blanks an answer. `x = None` does not count, since it may set up later lines."""
        is_initial = re.search(r"""= *(None|""|'')$""", self.source)
        return any(name in answers for name in self.clears) and not is_initial


@lru_cache(maxsize=512)
def split(source: str) -> tuple[Statement, ...]:
    source = BARE_WRAPPERS.sub("", source)
    if (whole := _parse(source)) is not None:
        return tuple(whole)
    if BARE_MAGIC.fullmatch(source):
        return split(f"%{source.strip()}")
    chunks = STARTS_A_STATEMENT.split(dedent(source))
    statements: list[Statement] = []
    start = 0
    while start < len(chunks):
        for end in range(start + 1, min(start + LONGEST_JOIN, len(chunks)) + 1):
            if (parsed := _parse("".join(chunks[start:end]))) is not None:
                statements += parsed
                break
        else:
            end = start + 1
            named = re.match(r"(?:def|class) (\w+)|(\w+) *=", chunks[start])
            meant = frozenset([named[1] or named[2]] if named else [])
            statements.append(Statement(chunks[start], meant, error=_syntax_error(chunks[start])))
        start = end
    return tuple(statements)


def is_cell_magic(source: str) -> bool:
    """Whether the cell is one magic's text, which may not be run at all, as under `%%writefile`."""
    return BARE_WRAPPERS.sub("", source).lstrip().startswith("%%")


def continues(earlier: str, later: str, answers: Collection[str]) -> bool:
    """Whether two cells hold the halves of one statement, so that one of them could not run alone."""
    head = later[: found.start()] if (found := STARTS_A_STATEMENT.search(later)) else later
    if not re.search(r"^\s*[^\s#]", head, re.MULTILINE) or len(earlier) + len(head) > LONGEST_SPLIT:
        return False
    tail = STARTS_A_STATEMENT.split(earlier)[-1]
    sets_an_answer = any(name in answers for statement in split(head) for name in statement.binds)
    both_run_alone = _parse(tail) is not None and _parse(later) is not None
    return not sets_an_answer and not both_run_alone and not _syntax_error(f"{tail}\n{head}")


def _syntax_error(source: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "cell", "exec", dont_inherit=True)
    except UNPARSABLE as error:
        line = (getattr(error, "text", "") or source).strip().partition("\n")[0][:120]
        return f"SyntaxError: {getattr(error, 'msg', 'this is not Python')}, in: {line}"
    return ""


def _parse(source: str) -> list[Statement] | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return list(_statements(source))
        except UNPARSABLE:
            pass
        try:
            return list(_statements(TransformerManager().transform_cell(source)))
        except Exception:  # IPython raises many kinds on text that is not code
            return None


def _statements(source: str) -> Iterator[Statement]:
    lines = source.split("\n")
    for node in ast.parse(source).body:
        if isinstance(node, ast.Return):  # which only the compiler refuses
            raise SyntaxError
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        own = [line.encode() for line in lines[first - 1 : node.end_lineno]]
        own[-1], after = own[-1][: node.end_col_offset], own[-1][node.end_col_offset :]
        own[0] = own[0][node.col_offset :]
        text = b"\n".join(own).decode()
        table = symtable.symtable(text, "cell", "exec")
        needs = names.needed_names(table)
        statement = Statement(
            text,
            names.bound_names(node, table),
            needs,
            names.changed_names(node, needs),
            names.cleared_names(node),
            frozenset(names.imported_packages(node) if "import" in text else ()),
            names.hides_its_names(node, needs),
            isinstance(node, ast.Expr) and not after.lstrip().startswith(b";"),
        )
        yield _with_wrapped_code(statement, node)


def _with_wrapped_code(statement: Statement, node: ast.stmt) -> Statement:
    """Add the names of the code inside a magic, so that `%time x = f()` is known to set x."""
    match getattr(node, "value", None):
        case ast.Call(
            ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
            [ast.Constant(magic), *_, ast.Constant(str(code))],
        ) if magic in WRAPPING_MAGICS:
            for inner in split(code):
                statement = replace(
                    statement,
                    binds=statement.binds | inner.binds,
                    needs=statement.needs | inner.needs,
                    changes=statement.changes | inner.changes,
                    packages=statement.packages | inner.packages,
                )
    return statement
