"""A problem's words with one variant's numbers in them, as Markdown, for every writer to share."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

import numpy as np

import uatkit
from autograder.bank.blanks import Choice, Number, Short, key_of
from autograder.bank.problem import Part, Problem
from autograder.bank.text import fill, show
from autograder.bank.variant import Variant


@dataclass(frozen=True)
class Prompt:
    """What stands beside one blank."""

    blank: Short
    label: str
    demand: str  # the tolerance, or how many letters
    points: float
    options: dict[str, str] = field(default_factory=dict)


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
    """Rendered from the public numbers alone, so that it cannot hold an answer."""
    context = variant.public()
    prompts = []
    for blank in part.blanks:
        if isinstance(blank, Number):
            demand = f"to within ±{show(blank.tolerance)}" if blank.tolerance else "a whole number"
            prompts.append(Prompt(blank, fill(blank.label, context), demand, part.scaled(blank.points)))
        elif isinstance(blank, Choice):
            demand = "every letter that applies, or none" if blank.multiple else "one letter"
            texts = [fill(blank.options[name], context) for name in blank.order(variant)]
            options = dict(zip(ascii_lowercase, texts, strict=False))
            prompts.append(
                Prompt(blank, fill(blank.label, context), demand, part.scaled(blank.points), options)
            )
    text = fill(problem.folder.sections[f"question {part.name}"], context)
    return QuestionText(problem.number_of(part), part.title, part.points, text, prompts)


class _Keys:
    """Works out a key only when a text uses it, since a part added later may not suit stored numbers."""

    def __init__(self, problem: Problem, variant: Variant) -> None:
        self._blanks, self._variant = {blank.name: blank for blank in problem.short_blanks}, variant

    def __getitem__(self, name: str) -> Any:
        return key_of(self._blanks[name], self._variant)


def staff_text(problem: Problem, section: str, variant: Variant) -> str:
    """A `worked` or `rubric` section, which may use private numbers and `key.NAME`. It may be empty."""
    key = _Keys(problem.folder.module.problem, variant)
    return fill(problem.folder.sections.get(section, ""), {**tools(problem), **vars(variant), "key": key})


def tools(problem: Problem) -> dict[str, Any]:
    """What sections that compute their own numbers can call."""
    return {"np": np, "uatkit": uatkit, "here": problem.folder.module}


def in_points(points: float) -> str:
    return f"{round(points, 2):g} point{'' if points == 1 else 's'}"
