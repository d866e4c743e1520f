"""Where the marks went: named mistakes, and wrong answers that no named mistake explains."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Mistake, Part, Problem
from autograder.report.class_results import ClassResults, ProblemWork, StudentResults

DECIMALS = r"-?\d+[.,]\d+(e[+-]?\d+)?"
NUMBERS_OF_A_CALL = r"\[[-+\d.e, \[\]]*\]|(?<!\w)-?\d+(\.\d+)?(e[+-]?\d+)?"  # lists and whole numbers too


@dataclass
class Named:
    problem: Problem
    mistake: Mistake
    # Each student who made it, with the number that their feedback gives the first part where they did.
    students: dict[StudentResults, str] = field(default_factory=dict)
    parts: set[str] = field(default_factory=set)  # the names of the parts that it shows in
    asked: int = 0  # how many students had any of those parts

    @property
    def numbers(self) -> list[str]:
        return [self.problem.number_of(part) for part in self.problem.parts if part.name in self.parts]


@dataclass(frozen=True)
class Symptom:
    text: str
    markdown: str = ""  # only ever the problem's own words


@dataclass
class Unexplained:
    problem: Problem
    part: Part
    blank: str
    students: dict[StudentResults, str] = field(default_factory=dict)  # as in `Named`
    symptoms: Counter[Symptom] = field(default_factory=Counter)


def named_mistakes(class_results: ClassResults) -> list[Named]:
    """The commonest first. A student counts once for a mistake, however often they made it."""
    found: dict[tuple[str, str], Named] = {}
    for student, work, part, verdict in _wrong(class_results):
        problem = class_results.problems[work.problem.id]
        for name in filter(problem.mistakes.__contains__, verdict.mistakes):
            named = found.setdefault((problem.id, name), Named(problem, problem.mistakes[name]))
            named.students.setdefault(student, work.problem.number_of(part))
            named.parts.add(part.name)
    had = Counter(work.problem for student in class_results.active for work in student.problems.values())
    for (id, _), named in found.items():
        named.asked = sum(
            students
            for problem, students in had.items()
            if problem.id == id and any(part.name in named.parts for part in problem.parts)
        )
    return sorted(found.values(), key=lambda each: -len(each.students))


def unexplained_failures(class_results: ClassResults) -> list[Unexplained]:
    """The commonest first. A function that fails several checks counts once, by the first of them."""
    found: dict[tuple[str, str], Unexplained] = {}
    for student, work, part, verdict in _wrong(class_results):
        siblings = [each for answer in work.answers for each in answer.wrong if each.blank == verdict.blank]
        if verdict is siblings[0] and not any(each.mistakes for each in siblings):
            problem = class_results.problems[work.problem.id]
            failure = found.setdefault((problem.id, verdict.blank), Unexplained(problem, part, verdict.blank))
            failure.students[student] = work.problem.number_of(part)
            failure.symptoms[_symptom(work, part, verdict)] += 1
    return sorted(found.values(), key=lambda each: -len(each.students))


def _wrong(class_results: ClassResults) -> Iterator[tuple[StudentResults, ProblemWork, Part, BlankVerdict]]:
    """The wrong verdicts, other than those that a marker has overruled with full marks."""
    for student in class_results.active:
        for work, answer in student.answers:
            if not (answer.by_hand and (answer.score or 0) >= answer.part.points):
                yield from ((student, work, answer.part, verdict) for verdict in answer.wrong)


def _symptom(work: ProblemWork, part: Part, verdict: BlankVerdict) -> Symptom:
    """The failure in words that do not depend on the student's numbers."""
    if verdict.given and (box := next((each for each in part.boxes if each.name == verdict.blank), None)):
        return Symptom(*box.symptom(verdict.given, work.variant))
    numbers = NUMBERS_OF_A_CALL if verdict.counterexample else DECIMALS
    reason = re.sub(numbers, "…", verdict.reason.partition(", in: ")[0])
    return Symptom(f"Failed “{verdict.line}” {reason}" if verdict.line else reason)
