"""What an exam paper and its key say, as data for templates/exam.typ to lay out."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.bank.blanks import Number, Short, key_of, wrong_answers
from autograder.bank.handout import Handout
from autograder.bank.problem import Part, Problem
from autograder.bank.questions import Prompt, in_points, numbers_text, question_text, staff_text
from autograder.bank.text import show
from autograder.bank.variant import Variant
from autograder.render.figures import figure
from autograder.render.typeset import Markdown

Document = dict[str, Any]


@dataclass(frozen=True)
class Cover:
    course: str
    code: str
    student: str
    name: str
    minutes: int | None
    instructions: str
    size: str  # Typst's name for the paper size


@dataclass(frozen=True)
class Box:
    label: str  # on the paper and in the answer sheet: Q2.3 is the third box of the second question
    problem: Problem
    blank: Short
    variant: Variant


def boxes(handout: Handout) -> Iterator[Box]:
    for place, problem in enumerate(handout.problems, 1):
        for number, blank in enumerate(problem.short_blanks, 1):
            yield Box(f"Q{place}.{number}", problem, blank, handout.pools[problem.id][0])


def as_printed(blank: Short, answer: Any) -> str:
    """Letters, or a number to two more decimals than its tolerance has."""
    if not isinstance(blank, Number):
        return ", ".join(answer) or "none"
    decimals = 2 - math.floor(math.log10(blank.tolerance)) if blank.tolerance else 3
    return show(round(answer, max(decimals, 0)))


def paper_and_key(handout: Handout, cover: Cover) -> tuple[Document, Document]:
    labels = {(box.problem.id, box.blank.name): box.label for box in boxes(handout)}
    asked, solved = [], []
    for problem in handout.problems:
        variant = handout.pools[problem.id][0]
        heading = {
            "title": Markdown(problem.title.rstrip(" ★")),
            "points": in_points(problem.points),
            "numbers": Markdown(numbers_text(problem, variant)),
        }
        parts = [_part(problem, part, variant, labels) for part in problem.parts]
        asked.append(heading | {"figure": figure(problem, variant), "parts": [each for each, _ in parts]})
        source = f"Problem {problem.id}, gradebook row {handout.questions[problem.id]}"
        solved.append(heading | {"source": source, "parts": [each for _, each in parts]})
    front = vars(cover) | {
        "title": handout.title,
        "instructions": Markdown(cover.instructions),
        "points": in_points(sum(problem.points for problem in handout.problems)),
    }
    return front | {"key": False, "questions": asked}, front | {"key": True, "questions": solved}


def _part(
    problem: Problem, part: Part, variant: Variant, labels: dict[tuple[str, str], str]
) -> tuple[Document, Document]:
    """As the paper has it, and as the key does."""
    asked = question_text(problem, part, variant)
    lists = [prompt.options for prompt in asked.prompts]
    shared = lists[0] if len(lists) > 1 and all(each == lists[0] for each in lists) else {}
    prompts = [
        {
            "box": labels[problem.id, prompt.blank.name],
            "label": Markdown(prompt.label),
            "demand": prompt.demand,
            "options": [] if shared else _lettered(prompt.options),
        }
        for prompt in asked.prompts
    ]
    on_paper = {
        "title": Markdown(re.sub(r"^\(\w\) ", "", asked.title)),
        "points": in_points(asked.points),
        "text": Markdown(asked.text),
        "options": _lettered(shared),
        "sums": sum(isinstance(blank, Number) for blank in part.blanks),
        "prompts": prompts,
    }
    answers = [_answer(problem, prompt, variant) for prompt in asked.prompts]
    return on_paper, on_paper | {
        "prompts": [prompt | answer for prompt, answer in zip(prompts, answers, strict=True)],
        "worked": Markdown(staff_text(problem, f"worked {part.name}", variant)),
    }


def _lettered(options: dict[str, str]) -> list[tuple[str, Markdown]]:
    return [(letter, Markdown(text)) for letter, text in options.items()]


def _answer(problem: Problem, prompt: Prompt, variant: Variant) -> Document:
    blank = prompt.blank
    earlier = blank.follows.earlier if isinstance(blank, Number) and blank.follows else ""
    names = [each.name for each in problem.short_blanks]
    return {
        "answer": as_printed(blank, key_of(blank, variant)),
        "points": in_points(prompt.points),
        "follows": names.index(earlier) + 1 if earlier in names else None,
        "mistakes": [
            (as_printed(blank, value), Markdown(problem.mistakes[name].title))
            for name, value in wrong_answers(blank, variant).items()
        ],
    }
