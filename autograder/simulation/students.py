"""Simulated students, for the demo, the tests and the benchmarks. Each words the code in their own way."""

from dataclasses import dataclass
from random import Random

from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.render.notebook import Json, answered, right_answers
from autograder.simulation.code_variation import reworded


@dataclass(frozen=True)
class Habits:
    """How often a blank gets a listed mistake or is left empty, and a number gets a slip of no known kind."""

    description: str
    mistakes: float = 0
    blanks: float = 0
    hours_late: float = 0
    slips: float = 0


RIGHT = Habits("right")
KINDS = (
    RIGHT,
    Habits("partly right", mistakes=0.15, blanks=0.15, slips=0.08),
    Habits("known mistakes", mistakes=0.6),
    Habits("blank", blanks=1),
    Habits("late", mistakes=0.05, hours_late=20),
    Habits("nearly right", mistakes=0.08),
)


def simulated_notebook(handout: Handout, student: str, habits: Habits = RIGHT) -> Json:
    rng = Random(f"{handout.name}/{student}")
    variants = handout.variants(student)
    written: dict[str, str] = {}
    for problem in handout.problems:
        written |= simulated_answers(problem, variants[problem.id], habits, rng)
    return answered(handout, student, written)


def simulated_answers(problem: Problem, variant: Variant, habits: Habits, rng: Random) -> dict[str, str]:
    written = right_answers(problem, variant)
    for blank in problem.short_blanks:
        wrong = list(blank.wrong_answers(variant).values())
        value = rng.choice(wrong) if wrong and rng.random() < habits.mistakes else blank.key_for(variant)
        if blank.is_numeric and habits.slips and rng.random() < habits.slips:
            value = rng.choice([value + 1, value - 1, 2 * value, value / 2, value + rng.gauss(0, 0.3)])
        if blank.tolerance >= 1e-4:
            decimals = rng.randint(4, 6)
            value = blank.joined([round(number, decimals) for number in blank.by_box(value).values()])
        written[blank.name] = blank.as_code(value)
    for code in problem.code_blanks:
        solutions = code.solutions
        wrong = [source for _, source in solutions.mistakes]
        callers = _callers(problem, code.name)
        # Another right answer may return a list, say, where the function that calls it expects an array.
        right = [solutions.reference, *([] if callers else solutions.also_right)]
        if callers and any("while " in each.reference for each in problem.folder.solutions.values()):
            wrong = []  # a loop could wait for ever on it, which the benchmarks' peers would not survive
        choices = wrong if wrong and rng.random() < habits.mistakes else right
        written[code.name] = reworded(rng.choice(choices), rng)
    return {name: source for name, source in written.items() if rng.random() >= habits.blanks}


def _callers(problem: Problem, name: str) -> list[str]:
    others = [each for each in problem.folder.solutions.values() if each.name != name]
    return [
        source for each in others for source in (each.reference, *each.also_right) if f"{name}(" in source
    ]
