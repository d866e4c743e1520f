"""Changing a solution mechanically, one small thing at a time."""

import ast
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.grading.checks.calls import Call
from autograder.grading.checks.python_text import python_text

OTHER_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult,),
    ast.Pow: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
PAIRS = ("min max", "minimum maximum", "argmin argmax", "any all", "floor ceil", "sum mean")
OPPOSITES = {one: other for pair in PAIRS for one, other in (pair.split(), pair.split()[::-1])}
DROPPABLE_CALLS = {"abs", "fabs", "sorted", "sort", "sqrt", "round", "clip"}
LONGEST_QUOTED = 60


@dataclass(frozen=True)
class Mutant:
    change: str  # in words
    source: str


def mutants(name: str, source: str, calls: Sequence[Call]) -> list[Mutant]:
    """Every change of a cell that defines `name`. `calls` are some that it answered rightly."""
    tree = ast.parse(source)
    found = {each.source: each for each in (*_small_changes(tree), *_fixed_values(tree, name, calls))}
    found.pop(ast.unparse(tree), None)
    return list(found.values())


def _small_changes(tree: ast.Module) -> Iterator[Mutant]:
    changes = [(node, other) for node in ast.walk(tree) for other in _others(node)]
    branches = [node for node in ast.walk(tree) if isinstance(node, ast.If | ast.While)]
    for node, other in (*changes, *((each.test, ast.Constant(False)) for each in branches)):
        before, after = _quoted(ast.unparse(node)), _quoted(ast.unparse(other))
        yield Mutant(f"{before} on line {vars(node)['lineno']} becomes {after}", _replaced(tree, node, other))


def _others(node: ast.AST) -> Iterator[ast.AST]:
    """What could stand in a node's place."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (_with(node, op=other()) for other in OTHER_OPERATORS.get(type(node.op), ()))
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.BoolOp(values=values):
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                for other in OTHER_OPERATORS[type(op)]:
                    yield _with(node, ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if value < 10:
            yield from map(ast.Constant, (value + 1, value - 1))
        case ast.Constant(value=int(value)):
            yield from map(ast.Constant, (value * 2, value // 2, value // 10))
        case ast.Constant(value=float(value)):
            yield from map(ast.Constant, (value * 2, value / 2, value / 10) if value else (1.0,))
        case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called) as function, args=args):
            if other_name := OPPOSITES.get(called):
                field = "id" if isinstance(function, ast.Name) else "attr"
                yield _with(node, func=_with(function, **{field: other_name}))
            if called in DROPPABLE_CALLS:
                yield from args[:1]


def _fixed_values(tree: ast.Module, name: str, calls: Sequence[Call]) -> Iterator[Mutant]:
    """The function with one argument ignored, or with one result for every input."""
    function = next((each for each in tree.body if getattr(each, "name", "") == name), None)
    if not isinstance(function, ast.FunctionDef):
        return

    def starting_with(statement: str) -> str:
        changed = _with(function, body=[*ast.parse(statement).body, *function.body])
        return _replaced(tree, function, changed)

    for index, argument in enumerate(function.args.args):
        for value in _extremes([call.args[index] for call in calls if index < len(call.args)]):
            change = f"the argument {argument.arg} is ignored, and taken to be {_quoted(value)}"
            yield Mutant(change, starting_with(f"{argument.arg} = {value}"))
    for value in _extremes([call.returned for call in calls if not call.is_figure]):
        yield Mutant(f"it always returns {_quoted(value)}", starting_with(f"return {value}"))


def _extremes(values: Sequence[object]) -> list[str]:
    """The least, middle and greatest of some numbers, or the shortest and longest of anything else."""
    numbers = sorted(value for value in values if isinstance(value, int | float))
    if numbers:
        return [python_text(numbers[index]) for index in (0, len(numbers) // 2, -1)]
    texts = sorted((text for text in map(python_text, values) if "<" not in text), key=len)
    return texts[:1] + texts[-1:]


def _replaced(tree: ast.Module, node: ast.AST, other: ast.AST) -> str:
    # A deep copy takes what its memo holds for a node as that node's copy.
    return ast.unparse(copy.deepcopy(tree, {id(node): other}))


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _quoted(code: str) -> str:
    return f"`{code if len(code) <= LONGEST_QUOTED else code[:LONGEST_QUOTED] + '…'}`"
