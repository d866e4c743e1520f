"""Trying a problem's generators of inputs by themselves, so that a slip in one is named as such."""

from collections.abc import Sequence

from autograder.bank.cases import Cases
from autograder.bank.folder import cause_in_folder
from autograder.bank.inputs import replay
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.grading.sandbox import wire

REPLAYED = 3


def check_generators(problem: Problem, variants: Sequence[Variant]) -> None:
    for check in problem.folder.checks:
        try:
            fault = _fault(check.cases, variants) if check.cases else ""
        except Exception as error:
            fault = cause_in_folder(error, problem.folder.path)
        if fault:
            raise UatError(f"The inputs of {check.test} in problem {problem.id} need mending. {fault}")


def _fault(cases: Cases, variants: Sequence[Variant]) -> str:
    public = list(cases.public)
    marked = [case for variant in variants for case in cases.for_marking("check", variant)]
    if not all(isinstance(case, tuple) for case in (*marked, *(each.case for each in public))):
        return "Each case must be a tuple. For a single value, return `(x,)`."
    for drawn in public[:REPLAYED]:
        again = replay(cases.generator, drawn.choices)
        if not again or wire.pack(again.case) != wire.pack(drawn.case):
            return "The same draws give another case. Take every random value from `draw`."
    return ""
