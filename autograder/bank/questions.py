"""A problem's words with one variant's numbers in them, as Markdown, for every writer to share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import uatkit
from autograder.bank.blanks.base import ShortAnswer
from autograder.bank.problem import Part, Problem
from autograder.bank.text import fill
from autograder.bank.variant import Variant


@dataclass(frozen=True)
class Prompt:
    """What stands beside one blank, or beside one box of a blank that has several."""

    blank: ShortAnswer
    label: str
    demand: str  # such as the tolerance, or how many letters
    points: float
    options: dict[str, str]
    grid: list[list["Prompt"]]  # a prompt for each box, row by row, where there are several

    @property
    def boxes(self) -> list["Prompt"]:
        return [box for row in self.grid for box in row] or [self]


@dataclass(frozen=True)
class QuestionText:
    number: str
    title: str
    points: float
    text: str
    prompts: list[Prompt]


def numbers_text(problem: Problem, variant: Variant) -> str:
    return fill(problem.folder.sections["numbers"], variant.public())


def question_text(problem: Problem, part: Part, variant: Variant) -> QuestionText:
    """Fill in a part's question from the public numbers alone, so that it cannot hold an answer."""
    context = variant.public()

    def prompt(blank: ShortAnswer) -> Prompt:
        grid = [list(map(prompt, row)) for row in blank.rows] if len(blank.boxes) > 1 else []
        label, points = fill(blank.label, context), part.scaled(blank.points)
        return Prompt(blank, label, blank.demand, points, blank.options_for(variant), grid)

    text = fill(problem.folder.sections[f"question {part.name}"], context)
    prompts = list(map(prompt, part.short_blanks))
    return QuestionText(problem.number_of(part), part.title, part.points, text, prompts)


class _Keys:
    """Works out a key only when a text uses it, since a part added later may not suit stored numbers."""

    def __init__(self, problem: Problem, variant: Variant) -> None:
        self._blanks, self._variant = {blank.name: blank for blank in problem.short_blanks}, variant

    def __getitem__(self, name: str) -> Any:
        return self._blanks[name].key_for(self._variant)


def staff_text(problem: Problem, section: str, variant: Variant) -> str:
    """A `worked` or `rubric` section, which may use private numbers and `key.NAME`. It may be empty."""
    return filled_for_staff(problem, problem.folder.sections.get(section, ""), variant)


def filled_for_staff(problem: Problem, template: str, variant: Variant) -> str:
    key = _Keys(problem.folder.module.problem.with_exam_parts(), variant)
    return fill(template, {**tools(problem), **vars(variant), "key": key})


def tools(problem: Problem) -> dict[str, Any]:
    """The names that a section of text.md may use to compute its own numbers."""
    return {"np": np, "uatkit": uatkit, "here": problem.folder.module}


def in_points(points: float) -> str:
    return f"{round(points, 2):g} point{'' if points == 1 else 's'}"


def in_minutes(minutes: int) -> str:
    """A length of time, such as "45 min" or "2 h 10 min"."""
    hours, rest = divmod(minutes, 60)
    return " ".join(f"{amount} {unit}" for amount, unit in ((hours, "h"), (rest, "min")) if amount)
