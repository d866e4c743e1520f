"""Where the marks went: named mistakes, and wrong answers that no named mistake explains."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Mistake, Part, Problem
from autograder.report.class_results import ProblemWork, StudentResults

DECIMALS = r"-?\d+\.\d+(e[+-]?\d+)?"
NUMBERS_OF_A_CALL = r"\[[-+\d.e, \[\]]*\]|(?<!\w)-?\d+(\.\d+)?(e[+-]?\d+)?"  # lists and whole numbers too


@dataclass
class Named:
    problem: Problem
    mistake: Mistake
    asked: int  # how many students had this problem
    students: dict[StudentResults, None] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)  # of the parts that it shows in


@dataclass(frozen=True)
class Symptom:
    text: str
    markdown: str = ""  # only ever the problem's own words


@dataclass
class Unexplained:
    problem: Problem
    part: Part
    blank: str
    students: list[StudentResults] = field(default_factory=list)
    symptoms: Counter[Symptom] = field(default_factory=Counter)


def named_mistakes(students: list[StudentResults]) -> list[Named]:
    """The commonest first. A student counts once for a mistake, however often they made it."""
    asked = Counter(id for student in students for id in student.problems)
    found: dict[tuple[str, str], Named] = {}
    for student, work, part, verdict in _wrong(students):
        problem = work.problem
        for name in filter(problem.mistakes.__contains__, verdict.mistakes):
            named = found.setdefault(
                (problem.id, name), Named(problem, problem.mistakes[name], asked[problem.id])
            )
            named.students[student] = None
            named.numbers.add(problem.number_of(part))
    return sorted(found.values(), key=lambda each: -len(each.students))


def unexplained_failures(students: list[StudentResults]) -> list[Unexplained]:
    """The commonest first. A function that fails several checks counts once, by the first of them."""
    found: dict[tuple[str, str], Unexplained] = {}
    for student, work, part, verdict in _wrong(students):
        siblings = [each for answer in work.answers for each in answer.wrong if each.blank == verdict.blank]
        if verdict is siblings[0] and not any(each.mistakes for each in siblings):
            key = work.problem.id, verdict.blank
            failure = found.setdefault(key, Unexplained(work.problem, part, verdict.blank))
            failure.students.append(student)
            failure.symptoms[_symptom(work, part, verdict)] += 1
    return sorted(found.values(), key=lambda each: -len(each.students))


def _wrong(
    students: list[StudentResults],
) -> Iterator[tuple[StudentResults, ProblemWork, Part, BlankVerdict]]:
    for student in students:
        for work in student.problems.values():
            for answer in work.answers:
                yield from ((student, work, answer.part, verdict) for verdict in answer.wrong)


def _symptom(work: ProblemWork, part: Part, verdict: BlankVerdict) -> Symptom:
    """The failure in words that do not depend on the student's numbers."""
    if verdict.given and (box := next((each for each in part.boxes if each.name == verdict.blank), None)):
        return Symptom(*box.symptom(verdict.given, work.variant))
    numbers = NUMBERS_OF_A_CALL if verdict.counterexample else DECIMALS
    reason = re.sub(numbers, "…", verdict.reason.partition(", in: ")[0])
    return Symptom(f"Failed “{verdict.line}” {reason}" if verdict.line else reason)
