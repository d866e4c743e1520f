"""Where the marks went: named mistakes, and wrong answers that no named mistake explains."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Mistake, Part, Problem
from autograder.report.class_results import ProblemWork, StudentResults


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


def named_mistakes(sheets: list[StudentResults]) -> list[Named]:
    """The commonest first. A student counts once for a mistake, however often they made it."""
    asked = Counter(id for sheet in sheets for id in sheet.attempts)
    found: dict[tuple[str, str], Named] = {}
    for sheet, attempt, part, verdict in _wrong(sheets):
        problem = attempt.problem
        for name in filter(problem.mistakes.__contains__, verdict.mistakes):
            named = found.setdefault(
                (problem.id, name), Named(problem, problem.mistakes[name], asked[problem.id])
            )
            named.students[sheet] = None
            named.numbers.add(problem.number_of(part))
    return sorted(found.values(), key=lambda each: -len(each.students))


def unexplained_failures(sheets: list[StudentResults]) -> list[Unexplained]:
    """The commonest first. A function that fails several checks counts once, by the first of them."""
    found: dict[tuple[str, str], Unexplained] = {}
    for sheet, attempt, part, verdict in _wrong(sheets):
        siblings = [
            each for answer in attempt.answers for each in answer.wrong if each.blank == verdict.blank
        ]
        if verdict is siblings[0] and not any(each.mistakes for each in siblings):
            key = attempt.problem.id, verdict.blank
            failure = found.setdefault(key, Unexplained(attempt.problem, part, verdict.blank))
            failure.students.append(sheet)
            failure.symptoms[_symptom(attempt, part, verdict)] += 1
    return sorted(found.values(), key=lambda each: -len(each.students))


def _wrong(sheets: list[StudentResults]) -> Iterator[tuple[StudentResults, ProblemWork, Part, BlankVerdict]]:
    for sheet in sheets:
        for attempt in sheet.attempts.values():
            for answer in attempt.answers:
                yield from ((sheet, attempt, answer.part, verdict) for verdict in answer.wrong)


def _symptom(attempt: ProblemWork, part: Part, verdict: BlankVerdict) -> Symptom:
    """The failure in words that do not depend on the student's numbers."""
    if verdict.given and (box := next((each for each in part.boxes if each.name == verdict.blank), None)):
        return Symptom(*box.symptom(verdict.given, attempt.variant))
    reason = re.sub(r"-?\d+\.\d+(e[+-]?\d+)?", "…", verdict.reason.partition(", in: ")[0])
    return Symptom(f"Failed “{verdict.line}” {reason}" if verdict.line else reason)
