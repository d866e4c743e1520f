"""A function as another simulated student might write it. It computes exactly what it did before."""

import ast
from random import Random

MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
NAMES = ("{}", "{}", "{}", "{}_", "my_{}", "{}_val", "{}1", "{}2", "the_{}", "new_{}", "{}_tmp", "cur_{}")
STEP_NAMES = ("tmp", "t", "val", "res", "out", "result", "ans", "term", "u", "temp", "value", "aux", "q", "r")
COMMENTS = (
    "formula from the lesson",
    "this works for arrays too",
    "TODO: tidy this up",
    "checked against the example",
    "see the worked example above",
    "not sure this is the best way",
)
ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Name, ast.Constant, ast.operator, ast.unaryop, ast.Load)
CONDITIONAL = (ast.IfExp, ast.BoolOp, ast.Compare, ast.Lambda, ast.comprehension, ast.NamedExpr)


def reworded(source: str, rng: Random) -> str:
    """Another arrangement of the same steps, with other names and perhaps a comment."""
    tree = ast.parse(source)
    taken = _names(tree)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        _Rearranger(rng, taken).visit(function)
    lines = renamed(ast.unparse(ast.fix_missing_locations(tree)), rng).split("\n")
    if rng.random() < 0.3:
        lines[-1] += f"  # {rng.choice(COMMENTS)}"
    return "\n".join(lines)


def renamed(source: str, rng: Random) -> str:
    """The same code with other names for its local variables, and no comments."""
    tree = ast.parse(source)
    taken = _names(tree)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        nodes = list(ast.walk(function))
        if any(isinstance(node, ast.Nonlocal | ast.Global) for node in nodes):
            continue
        uses = [node for node in nodes if isinstance(node, ast.Name)]
        fixed = {getattr(node, "arg", None) or getattr(node, "name", None) for node in nodes}
        local = sorted({node.id for node in uses if isinstance(node.ctx, ast.Store)} - fixed)
        new = {name: _unused(rng.choice(NAMES).format(name), taken - {name}) for name in local}
        if len(set(new.values())) == len(new):
            for node in uses:
                node.id = new.get(node.id, node.id)
    return ast.unparse(tree)


def _names(tree: ast.AST) -> set[str]:
    return {getattr(node, field, None) or "" for node in ast.walk(tree) for field in ("id", "arg", "name")}


def _unused(name: str, taken: set[str]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name


class _Rearranger(ast.NodeTransformer):
    def __init__(self, rng: Random, taken: set[str]) -> None:
        self.rng, self.taken = rng, taken

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        halves = (
            isinstance(node.op, ast.Div) and isinstance(node.right, ast.Constant) and node.right.value == 2
        )
        if halves and self.happens(0.35):
            node = ast.BinOp(node.left, ast.Mult(), ast.Constant(0.5))
        if (
            isinstance(node.op, ast.Mult)
            and any(map(_is_arithmetic, (node.left, node.right)))
            and self.happens(0.35)
        ):
            node.left, node.right = node.right, node.left
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        mirrored = MIRRORED.get(type(node.ops[0]))
        if mirrored and len(node.ops) == 1 and _is_arithmetic(node.comparators[0]) and self.happens(0.25):
            return ast.Compare(node.comparators[0], [mirrored()], [node.left])
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if (
                len(targets) == len(values)
                and all(isinstance(target, ast.Name) for target in targets)
                and not (_names(node.targets[0]) & _names(node.value)) - {""}
                and self.happens(0.7)
            ):
                singles = [ast.Assign([target], value) for target, value in zip(targets, values, strict=True)]
                return [step for single in singles for step in self.in_steps(single)]
        return self.in_steps(node)

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if isinstance(choice := node.value, ast.IfExp) and self.happens(0.6):
            yes, no = self.visit_Return(ast.Return(choice.body)), self.visit_Return(ast.Return(choice.orelse))
            test = self.visit(choice.test)
            return [ast.If(test, yes, no)] if self.happens(0.5) else [ast.If(test, yes, []), *no]
        self.generic_visit(node)
        steps = self.in_steps(node)
        if node.value and self.happens(0.3):
            node.value = self.named(node.value, steps)
        return steps

    def in_steps(self, statement: ast.Assign | ast.Return) -> list[ast.stmt]:
        """The statement, after some of its arithmetic has been worked out on lines of its own."""
        steps: list[ast.stmt] = [statement]
        if not statement.value or any(isinstance(node, CONDITIONAL) for node in ast.walk(statement)):
            return steps

        def pull(node: ast.expr) -> ast.expr:
            is_step = isinstance(node, ast.BinOp) and _is_arithmetic(node) and self.happens(0.25)
            return self.named(node, steps) if is_step else node

        for parent in reversed(list(ast.walk(statement.value))):
            if isinstance(parent, ast.BinOp):
                parent.left, parent.right = pull(parent.left), pull(parent.right)
            elif isinstance(parent, ast.Call):
                parent.args = list(map(pull, parent.args))
        return steps

    def named(self, value: ast.expr, steps: list[ast.stmt]) -> ast.Name:
        """Assigns the value to a new name, just before the last of the steps."""
        name = _unused(self.rng.choice(STEP_NAMES), self.taken)
        self.taken.add(name)
        steps.insert(-1, ast.Assign([ast.Name(name, ast.Store())], value))
        return ast.Name(name, ast.Load())


def _is_arithmetic(node: ast.expr) -> bool:
    """Whether an expression has no side effect, so that it may be worked out earlier or later."""
    return all(isinstance(each, ARITHMETIC) for each in ast.walk(node))
