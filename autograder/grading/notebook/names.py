"""What a statement does to the notebook's names, as far as its text shows."""

import ast
import math
import symtable
from collections.abc import Iterator

import numpy

# A call into one of these leaves nothing behind, unless it changes a setting or draws a random number.
LIBRARIES = ("np", "numpy", "math", "plt", "uat")
HIDES_ITS_NAMES = ("get_ipython", "exec", "globals", "vars")


def bound_names(node: ast.stmt, table: symtable.SymbolTable) -> frozenset[str]:
    names = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
    match node:
        case ast.ImportFrom("math", [ast.alias("*")]):
            names.update(dir(math))
        case ast.ImportFrom("numpy", [ast.alias("*")]):
            names.update(numpy.__all__)
    return frozenset(names)


def needed_names(table: symtable.SymbolTable) -> frozenset[str]:
    """The global names that it reads, now or when a function that it defines is called."""
    own = {each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced()}
    return frozenset(own).union(*map(needed_names, table.get_children()))


def changed_names(node: ast.stmt, needed: frozenset[str]) -> frozenset[str]:
    """The global names whose objects it may change in place, or that its functions declare `global`."""
    names: set[str] = set()
    for inner in ast.walk(node):
        match inner:
            case ast.Global(declared):
                names.update(declared)
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                names.update(needed.intersection(_path(inner)[:1]))
            case ast.Call(ast.Attribute() as method) if _may_change_state(path := _path(method)):
                names.update(needed.intersection(path[:1]))
    return frozenset(names)


def imported_packages(node: ast.stmt) -> Iterator[str]:
    for inner in ast.walk(node):
        match inner:
            case ast.Import(aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(str(module), level=0):
                yield module.partition(".")[0]


def hides_its_names(node: ast.stmt, needed: frozenset[str]) -> bool:
    """Whether it may set or delete names that its text does not show, as a magic or `import *` does."""
    starred = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
    return starred or not needed.isdisjoint(HIDES_ITS_NAMES)


def cleared_names(node: ast.stmt) -> frozenset[str]:
    """The names that it deletes, or sets to a placeholder."""
    match node:
        case ast.Assign(targets, value) if _is_placeholder(value):
            return _targets(targets)
        case ast.AnnAssign(target, _, value) if _is_placeholder(value):
            return _targets([target])
        case ast.Delete(targets):
            return _targets(targets)
        case ast.FunctionDef(name=name, body=body) if all(map(_does_nothing, body)):
            return frozenset([name])
    return frozenset()


def _path(node: ast.expr) -> list[str]:
    """`a.b[0].c` as a, b, c. It is empty unless the expression starts with a name."""
    match node:
        case ast.Name(name):
            return [name]
        case ast.Subscript(value):
            return _path(value)
        case ast.Attribute(value, attribute) if start := _path(value):
            return [*start, attribute]
    return []


def _may_change_state(path: list[str]) -> bool:
    if not path or path[0] not in LIBRARIES:
        return True
    return path[-1].startswith("set") or ("random" in path and path[-1] != "default_rng")


def _targets(targets: list[ast.expr]) -> frozenset[str]:
    flat = [each for target in targets for each in getattr(target, "elts", [target])]
    return frozenset(each.id for each in flat if isinstance(each, ast.Name))


def _is_placeholder(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Tuple) and value.elts:
        return all(map(_is_placeholder, value.elts))
    return value is None or (isinstance(value, ast.Constant) and value.value in (..., None, "", "..."))


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return isinstance(node, ast.Return) and _is_placeholder(node.value)
