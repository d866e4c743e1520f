"""What an exam paper and its key say, as data for templates/exam.typ to lay out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.handout import Handout
from autograder.bank.problem import Part, Problem
from autograder.bank.questions import Prompt, in_points, numbers_text, question_text, staff_text
from autograder.bank.variant import Variant
from autograder.render.answer_boxes import EXAMPLES, Shape, shapes
from autograder.render.cells import shared_options
from autograder.render.figures import figure
from autograder.render.typeset import Markdown

Document = dict[str, Any]

SYMBOL_WIDTH = 7
ESSAY_HEIGHTS = 6, 18  # in centimetres. Within these limits, an essay gets one for each minute


@dataclass(frozen=True)
class Cover:
    course: str
    code: str
    student: str
    name: str
    minutes: int | None
    instructions: str
    size: str  # Typst's name for the paper size
    calculator: bool = True
    room: str = ""


@dataclass(frozen=True)
class Box:
    label: str  # on the paper and in the answer sheet: Q2.3 is the third box of the second question
    problem: Problem
    blank: AnswerBox
    variant: Variant


@dataclass(frozen=True)
class EssaySpace:
    label: str  # essays are numbered after their question's boxes
    problem: Problem
    part: Part


def boxes(handout: Handout) -> Iterator[Box]:
    for place, problem in enumerate(handout.problems, 1):
        for number, blank in enumerate(problem.boxes, 1):
            yield Box(f"Q{place}.{number}", problem, blank, handout.pools[problem.id][0])


def essays(handout: Handout) -> Iterator[EssaySpace]:
    for place, problem in enumerate(handout.problems, 1):
        parts = [part for part in problem.parts if part.is_essay]
        for number, part in enumerate(parts, len(problem.boxes) + 1):
            yield EssaySpace(f"Q{place}.{number}", problem, part)


def box_shapes(handout: Handout) -> dict[str, Shape]:
    """The shape of each box, by its label."""
    by_problem = {problem.id: shapes(problem, handout.pools[problem.id][0]) for problem in handout.problems}
    return {box.label: by_problem[box.problem.id][box.blank.name] for box in boxes(handout)}


def paper_and_key(handout: Handout, cover: Cover) -> tuple[Document, Document]:
    """Only the key has the titles of problems and parts, since a title may hint at an answer."""
    asked, solved = [], []
    for problem in handout.problems:
        variant = handout.pools[problem.id][0]
        labels = {box.blank.name: box.label for box in boxes(handout) if box.problem is problem}
        labels |= {
            each.part.blanks[0].name: each.label for each in essays(handout) if each.problem is problem
        }
        heading = {
            "points": in_points(problem.points),
            "numbers": Markdown(numbers_text(problem, variant)),
        }
        in_order = sorted(problem.parts, key=lambda part: part.is_essay)
        parts = [_part(problem, part, variant, labels) for part in in_order]
        asked.append(heading | {"figure": figure(problem, variant), "parts": [each for each, _ in parts]})
        source = f"Problem {problem.id}, gradebook row {handout.questions[problem.id]}"
        title = Markdown(problem.title.rstrip(" ★"))
        solved.append(heading | {"title": title, "source": source, "parts": [each for _, each in parts]})
    front = vars(cover) | {
        "title": handout.title,
        "instructions": Markdown(cover.instructions),
        "points": in_points(sum(problem.points for problem in handout.problems)),
    }
    paper = front | {"key": False, "questions": asked} | _drawings(handout)
    return paper, front | {"key": True, "questions": solved}


def _drawings(handout: Handout) -> Document:
    """Each distinct shape once, and which of them each box has."""
    by_label, distinct = box_shapes(handout), []
    for shape in by_label.values():
        if shape not in distinct:
            distinct.append(shape)
    return {
        "examples": {name: _drawing(shape) for name, shape in EXAMPLES.items()},
        "shapes": list(map(_drawing, distinct)),
        "shape_of": [(label, distinct.index(shape)) for label, shape in by_label.items()],
    }


def _drawing(shape: Shape) -> Document:
    return vars(shape) | {"bubbles": list(shape.bubbles.values()), "captions": list(shape.captions.items())}


def _part(
    problem: Problem, part: Part, variant: Variant, labels: dict[str, str]
) -> tuple[Document, Document]:
    """Returns one part as the paper shows it, and as the key does."""
    asked = question_text(problem, part, variant)
    shared = shared_options(asked)
    on_paper = {
        "points": in_points(asked.points),
        "text": Markdown(asked.text),
        "options": _lettered(shared),
        "sums": sum(box.is_numeric for box in part.boxes),
        "essay": _essay(part, labels) if part.is_essay else None,
    }
    prompts = [
        {
            "label": Markdown(prompt.label),
            "demand": prompt.demand if prompt.blank.is_numeric else _bubbles_demand(prompt),
            "formula_width": _formula_width(prompt.label),
            "options": [] if shared else _lettered(prompt.options),
            "boxes": [[labels[box.name] for box in row] for row in prompt.blank.rows],
        }
        for prompt in asked.prompts
    ]
    answers = [_answer(problem, prompt, variant, labels) for prompt in asked.prompts]
    return on_paper | {"prompts": prompts}, on_paper | {
        "title": Markdown(re.sub(r"^\(\w\) ", "", asked.title)),
        "rubric": Markdown(staff_text(problem, f"rubric {part.name}", variant) if part.is_essay else ""),
        "prompts": [prompt | answer for prompt, answer in zip(prompts, answers, strict=True)],
        "worked": Markdown(staff_text(problem, f"worked {part.name}", variant)),
    }


def _essay(part: Part, labels: dict[str, str]) -> Document:
    least, most = ESSAY_HEIGHTS
    return {"label": labels[part.blanks[0].name], "height": min(max(part.estimated_minutes, least), most)}


def _formula_width(label: str) -> int:
    """A generous guess, in points, at the label's widest formula, which may not fit beside a box."""
    symbols = (re.sub(r"\\[A-Za-z]+", "x", formula) for formula in re.findall(r"\$([^$]+)\$", label))
    return SYMBOL_WIDTH * max((len(re.sub(r"[\s{}_^\\]", "", each)) for each in symbols), default=0)


def _bubbles_demand(prompt: Prompt) -> str:
    is_multiple = prompt.blank.boxes[0].widget == "several"
    return "fill every bubble that applies, or “none”" if is_multiple else "fill one bubble"


def _lettered(options: dict[str, str]) -> list[tuple[str, Markdown]]:
    return [(letter, Markdown(text)) for letter, text in options.items()]


def _answer(problem: Problem, prompt: Prompt, variant: Variant, labels: dict[str, str]) -> Document:
    """What the key adds to a prompt."""
    blank = prompt.blank

    def printed(answer: Any) -> list[list[str]]:
        answers = blank.by_box(answer)
        return [[box.printed(answers[box.name]) for box in row] for row in blank.rows]

    earlier = [each for each in problem.short_blanks if blank.follows and each.name == blank.follows.earlier]
    sources = [labels[box.name] for each in earlier for box in each.boxes]
    return {
        "answers": printed(blank.key_for(variant)),
        "points": in_points(prompt.points),
        "follows": " to ".join(dict.fromkeys(sources[:1] + sources[-1:])),
        "mistakes": [
            ("; ".join(map(", ".join, printed(value))), Markdown(problem.mistakes[name].title))
            for name, value in blank.wrong_answers(variant).items()
        ],
    }
