"""The cells of an assignment's notebook."""

import base64
import inspect
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from textwrap import indent
from typing import Any

from autograder import unpack
from autograder.bank.handout import Cell, answer_forms, answer_marker, numbers_name
from autograder.bank.problem import Part, Problem
from autograder.bank.public import public_sources
from autograder.bank.questions import QuestionText, in_minutes, in_points, numbers_text, question_text, tools
from autograder.bank.text import fill
from autograder.bank.variant import Variant
from autograder.files.writing import digest
from autograder.grading.notebook.pictures import without_picture_data
from autograder.render.checklist import checklist_data
from autograder.render.lessons import WrittenLessons, lesson_cells, write_lessons
from autograder.render.pages import template_text

SETUP = """\
#@title Setup: run this cell first
import base64, json, math, zlib

import matplotlib.pyplot as plt
import numpy as np

_UAT = json.loads(zlib.decompress(base64.b64decode("{packed}")))
exec(_UAT["unpack"], _UAT)
uat = _UAT["unpack"](_UAT["code"])
uat.load(**_UAT["data"])"""

ID = """\
STUDENT_ID = ""  # your course login, between the quotes; on JupyterHub, leave it empty to use that login
uat.start(STUDENT_ID)"""

# Marking tells these lines from an essay by their text, so students' notebooks rely on each of them.
ESSAY = """\
**Answer {number}**

*Replace this line with your answer to {number}.*

*Double-click this cell to write {number}. Then press Shift+Enter, and save the notebook.*"""


def notebook_cells(
    title: str,
    problems: Sequence[Problem],
    pools: Mapping[str, Sequence[Variant]],
    issued_to: str = "",
    lessons: WrittenLessons | None = None,
) -> list[Cell]:
    """Text that is the same for the whole pool is printed in place. The rest is packed into the setup cell.

    A notebook `issued_to` one student is an exam, so it has no lessons and asks for no id.
    """
    lessons = WrittenLessons() if issued_to else lessons or write_lessons(problems)
    body = list(lessons.opening)
    packed = {}
    for problem in problems:
        texts = [personal_text(problem, variant) for variant in pools[problem.id]]
        fixed = {name: text for name, text in texts[0].items() if all(each[name] == text for each in texts)}
        packed[problem.id] = [
            {"numbers": variant.public(), "text": {name: each[name] for name in each if name not in fixed}}
            for variant, each in zip(pools[problem.id], texts, strict=True)
        ]
        body += _problem_cells(problem, fixed, lessons)
    context = {"title": title, "problems": problems, "issued_to": issued_to, "in_minutes": in_minutes}
    limits = [problem.call_seconds(code.name) for problem in problems for code in problem.code_blanks]
    context["usual_seconds"] = min(limits, default=0)
    welcome = Cell("uat-welcome", "markdown", "text", fill(template_text("welcome.md"), context))
    after_setup = [
        Cell("uat-id", "code", "id", "uat.start()" if issued_to else ID),
        *body,
        Cell("uat-farewell", "markdown", "text", fill(template_text("farewell.md"), context)),
        Cell("uat-checklist", "code", "checklist", "uat.checklist()"),
    ]
    setup = Cell("uat-setup", "code", "setup", _setup(problems, packed, issued_to, after_setup, lessons))
    return [welcome, setup, *after_setup]


def by_question(cells: Sequence[Cell], questions: Mapping[str, str]) -> list[Cell]:
    """The cells of an exam: each problem ends in one grade cell, and its parts have none."""
    regrouped = []
    for problem, group in groupby(cells, lambda cell: cell.problem):
        own = list(group)
        regrouped += [replace(cell, points=None, commented=False) for cell in own]
        if problem:
            row, points = questions[problem], round(sum(cell.points or 0 for cell in own), 6)
            regrouped.append(total_cell(row, points, problem))
    return regrouped


def total_cell(row: str, points: float, problem: str = "") -> Cell:
    return Cell(row, "code", "total", f"# The marks for {row} are recorded here.", problem, "", points, True)


def personal_text(problem: Problem, variant: Variant) -> dict[str, str]:
    """The Markdown of "A" (the numbers) and of "A.1", "A.2", … (the questions)."""
    questions = [question_text(problem, part, variant) for part in problem.parts]
    numbers = f"### Your numbers for {problem.id}\n\n{numbers_text(problem, variant)}"
    return {problem.id: numbers} | {each.number: _question(each) for each in questions}


def shared_options(question: QuestionText) -> dict[str, str]:
    """The options to list only once, since each of the question's several blanks has just these."""
    lists = [prompt.options for prompt in question.prompts]
    return lists[0] if len(lists) > 1 and all(each == lists[0] for each in lists) else {}


def _question(question: QuestionText) -> str:
    lines = [f"### {question.number} {question.title} ({in_points(question.points)})", "", question.text, ""]
    if shared := shared_options(question):
        lines += [f"- **({letter})** {text}" for letter, text in shared.items()]
        lines += ["", "Answer for each:", ""]
    for prompt in question.prompts:
        lines.append(f"- `{prompt.blank.name}`: {prompt.label} *({prompt.demand})*")
        if not shared:
            lines += [f"    - **({letter})** {text}" for letter, text in prompt.options.items()]
    return "\n".join(lines).strip()


def _problem_cells(problem: Problem, fixed: dict[str, str], lessons: WrittenLessons) -> Iterator[Cell]:
    id = problem.id
    lesson = lessons.introductions.get(id, "")
    size = f"{in_points(problem.points)}, about {in_minutes(problem.minutes)}"
    heading = f"---\n\n## Problem {id}: {problem.title} ({size})"
    introduction = f"{heading}\n\n{lesson}\n\n{fixed.get(id, '')}".strip()
    yield from lesson_cells(f"{id}--lesson", introduction, id)
    yield Cell(f"{id}--numbers", "code", "numbers", f'{numbers_name(id)} = uat.numbers("{id}")', id)
    for part in problem.parts:
        row, number = problem.row_of(part), problem.number_of(part)
        yield from lessons.before.get(row, ())
        if number in fixed:
            yield Cell(f"{row}-ask", "markdown", "question", fixed[number], id, part.name)
        else:
            yield Cell(f"{row}-ask", "code", "question", f'uat.ask("{number}")', id, part.name)
        yield from lessons.hints.get(row, ())
        if part.is_essay:
            starter = ESSAY.format(number=number)
            yield Cell(row, "markdown", "essay", starter, id, part.name, part.points, commented=True)
            yield Cell(f"{row}-check", "code", "essay-check", f'uat.check_essay("{number}")', id, part.name)
        else:
            starter = answer_source(problem, part, {})
            yield Cell(f"{row}-answer", "code", "answer", starter, id, part.name, commented=True)
            yield Cell(row, "code", "check", _self_checks(problem, part), id, part.name, part.points)
        if picture := _code(problem, f"picture {part.name}"):
            yield Cell(f"{row}-plot", "code", "picture", picture, id, part.name)


def answer_source(problem: Problem, part: Part, written: Mapping[str, str]) -> str:
    """An answer cell. `written` holds code for some blanks, and the others get their starters."""
    source = answer_marker(problem.number_of(part))
    functions = [code.name for code in part.code_blanks]
    for index, blank in enumerate(part.blanks):
        gap = "\n\n\n" if index and blank.name in functions else "\n"
        source += gap + written.get(blank.name, blank.starter(is_first=not index))
    return source


def _self_checks(problem: Problem, part: Part) -> str:
    short = [f'"{blank.name}"' for blank in part.short_blanks]
    checks = [f"uat.check_form({', '.join(short)})"] if short else []
    for code in part.code_blanks:
        body = _code(problem, f"self-check {code.name}") or f"assert callable({code.name})"
        checks.append(f'with uat.self_check("{code.name}"):\n{indent(body, "    ")}')
    return "\n".join(checks)


def _code(problem: Problem, section: str) -> str:
    text = fill(problem.folder.sections.get(section, ""), tools(problem))
    return re.sub(r"^```.*\n?", "", text, flags=re.MULTILINE).strip()


def _setup(
    problems: Sequence[Problem],
    pools: dict[str, Any],
    issued_to: str,
    cells: Sequence[Cell],
    lessons: WrittenLessons,
) -> str:
    contents = {
        "unpack": inspect.getsource(unpack),
        "code": public_sources(problems),
        # By this, marking tells one build from another. Pictures differ between machines.
        "wording": digest([without_picture_data(cell.source) for cell in cells]),
        "data": {
            "pools": pools,
            "blanks": answer_forms(problems),
            "issued_to": issued_to,
            "figures": lessons.figures,
            "checklist": checklist_data(problems, cells),
        },
    }
    return SETUP.format(packed=base64.b64encode(zlib.compress(json.dumps(contents).encode(), 9)).decode())
