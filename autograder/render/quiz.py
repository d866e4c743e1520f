"""A variant with its keys, hints and worked steps, for the quizzes that mark it without us."""

import html
import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.problem import Problem
from autograder.bank.questions import Prompt, QuestionText, numbers_text, question_text, staff_text
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.render.markup import markdown_renderer

MOST_TO_COMBINE = 8  # options, which make a menu of 256 sets


@dataclass(frozen=True)
class Option:
    letters: str
    text: str
    right: bool
    hint: str


@dataclass(frozen=True)
class QuizBlank:
    """One box. `hints` has Markdown for each answer that a known mistake gives."""

    prompt: Prompt
    box: AnswerBox
    key: Any
    hints: dict[Any, str]

    @property
    def menu(self) -> list[Option]:
        """Answers to pick exactly one of. An LMS's tick boxes would give part marks to a wrong set."""
        texts = self.prompt.options
        if self.box.widget == "several":
            if len(texts) > MOST_TO_COMBINE:
                raise UatError(
                    f"{self.prompt.blank.name} has more than {MOST_TO_COMBINE} options to combine, which is "
                    "too many for a quiz's menu. Leave its part out with `parts` in course.toml."
                )
            sets = [each for size in range(len(texts) + 1) for each in combinations(texts, size)]
            texts = {"".join(letters): ", ".join(letters) or "none" for letters in sets}
        return [
            Option(letters, text, letters == self.key, self.hints.get(letters, ""))
            for letters, text in texts.items()
        ]


@dataclass(frozen=True)
class QuizPart:
    asked: QuestionText
    entries: list[QuizBlank]
    worked: str

    def grid(self, prompt: Prompt) -> list[list[QuizBlank]]:
        """The entries of one prompt, row by row."""
        by_name = {entry.box.name: entry for entry in self.entries}
        return [[by_name[box.name] for box in row] for row in prompt.blank.rows]


@dataclass(frozen=True)
class QuizQuestion:
    problem: Problem
    serial: int  # in the problem's pool, from 1
    numbers: str
    parts: list[QuizPart]


@dataclass(frozen=True)
class Slot:
    """One place in the quiz. Each student gets a variant of one of its problems."""

    row: str
    points: float
    pools: list[list[QuizQuestion]]  # one for each problem


def quiz_questions(problem: Problem, pool: list[Variant]) -> list[QuizQuestion]:
    """Returns a question for each variant. All of the problem's parts must suit paper."""
    questions = []
    for serial, variant in enumerate(pool, 1):
        parts = []
        for part in problem.parts:
            asked = question_text(problem, part, variant)
            entries = [
                _entry(problem, own, box, variant)
                for prompt in asked.prompts
                for own, box in zip(prompt.boxes, prompt.blank.boxes, strict=True)
            ]
            parts.append(QuizPart(asked, entries, staff_text(problem, f"worked {part.name}", variant)))
        questions.append(QuizQuestion(problem, serial, numbers_text(problem, variant), parts))
    return questions


def _entry(problem: Problem, prompt: Prompt, box: AnswerBox, variant: Variant) -> QuizBlank:
    hints: dict[Any, str] = {}
    for name, value in box.wrong_answers(variant).items():
        if not box.is_numeric or math.isfinite(value):
            answer, mistake = _tidy(value), problem.mistakes[name]
            hint = f"**{mistake.title}.** {mistake.hint}"
            hints[answer] = f"{hints[answer]} Or: {hint}" if answer in hints else hint
    return QuizBlank(prompt, box, _tidy(box.key_for(variant)), hints)


def _tidy(answer: Any) -> Any:
    """Round away the binary noise in a number's last digits."""
    return float(f"{answer:.14g}") + 0.0 if isinstance(answer, float) else answer


def _for_mathjax(latex: str, options: dict[str, Any]) -> str:
    opening, closing = (r"\[", r"\]") if options["display_mode"] else (r"\(", r"\)")
    return opening + html.escape(latex, quote=False) + closing


# HTML with its formulas left as LaTeX, which Moodle and Canvas typeset themselves.
lms_html = markdown_renderer(_for_mathjax)
