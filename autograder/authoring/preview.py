"""The page of `uat preview`: one draw of a problem in the notebook, on paper, in the key and solved."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typst

from autograder.authoring.validate import WHERE_TO_LOOK, check_helpers, check_text, sample_handout
from autograder.bank.drawing import draw_pool
from autograder.bank.faults import rendering
from autograder.bank.finding import Bank
from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.rubric import rubric_text
from autograder.bank.variant import Variant
from autograder.exams.questions import suits
from autograder.render.cells import personal_text
from autograder.render.lessons import OPENING_ID
from autograder.render.notebook import Json, notebook_json, solved
from autograder.render.pages import TEMPLATES, render_page
from autograder.render.paper import Cover, paper_and_key
from autograder.render.play import figure_name, figure_named
from autograder.render.play.browser import figure_element
from autograder.render.typeset import to_pdf, typst_sources

DETAILS = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """A notebook cell, or a piece of one."""

    kind: str  # markdown, code, or play for the HTML of an interactive figure
    text: str
    summary: str = ""  # set where the text is folded away under this line


def preview_views(problems: Path, id: str, draw: int) -> dict[str, Any]:
    """What preview.html shows of a problem's draw, counting from 1."""
    with rendering(f"problem {id}", WHERE_TO_LOOK):
        problem = Bank(problems)[id].with_exam_parts()
        # Practice variants are never issued, in homework or in exams.
        pool = draw_pool(problem, "preview", draw, "practice")
        variant = pool[(draw - 1) % len(pool)]
        check_text(problem, variant)
        check_helpers(problem)
        return _notebook_views(problem, variant) | _paper_views(problem, variant)


def still_page(problems: Path, id: str, draw: int) -> str:
    """A page with no script, to keep as a file."""
    return render_page("preview.html", id=id, draw=draw, nonce="", **preview_views(problems, id, draw))


def _notebook_views(problem: Problem, variant: Variant) -> dict[str, Any]:
    handout = sample_handout(problem, [variant])
    # These cells are the same in every notebook.
    frame = {cell.id for cell in handout.cells if not cell.problem and not cell.id.startswith(OPENING_ID)}
    not_answers = {cell.id for cell in handout.cells if cell.role not in ("question", "answer", "essay")}
    solutions = [Block("markdown", personal_text(problem, variant)[problem.id])]
    solutions += _blocks(solved(handout, "preview", worked=True), left_out=not_answers)
    for part in problem.parts:
        if rubric := rubric_text(problem, part, variant):
            solutions.append(Block("markdown", f"### Rubric for {problem.number_of(part)}\n\n{rubric}"))
    return {"notebook": _blocks(notebook_json(handout), left_out=frame), "solutions": solutions}


def _blocks(notebook: Json, left_out: set[str]) -> list[Block]:
    blocks = []
    for cell in notebook["cells"]:
        if cell["id"] in left_out:
            continue
        source = "".join(cell["source"]).removeprefix("---\n")
        if cell["metadata"].get("uat", {}).get("role") == "play":
            blocks.append(Block("play", figure_element(figure_named(figure_name(source)))))
            continue
        if cell["cell_type"] == "code":
            blocks.append(Block("code", source))
            continue
        first, *rest = DETAILS.split(source)
        blocks.append(Block("markdown", first))
        for summary, folded, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            blocks += [Block("markdown", folded, summary), Block("markdown", after)]
    return blocks


def _paper_views(problem: Problem, variant: Variant) -> dict[str, Any]:
    """The pages as SVG in base64, without the paper's cover."""
    parts = {part.name: None for part in problem.parts if suits(part, "paper")}
    if not parts:
        return {"paper": [], "key": []}
    exam = Handout(
        "preview", "Preview", [problem.only(parts)], {problem.id: [variant]}, [], questions={problem.id: "Q1"}
    )
    cover = Cover(course="", code="PREVIEW", student="", name="", minutes=None, instructions="", size="a4")
    paper, key = typst_sources("exam.typ", paper_and_key(exam, cover))
    return {"paper": _svg_pages(paper)[1:], "key": _svg_pages(key)}


def _svg_pages(source: str) -> list[str]:
    to_pdf(source)  # which refuses what a real paper would, such as a letter that no font has
    pages: Any = typst.Compiler(root=TEMPLATES).compile(source.encode(), format="svg")
    return [base64.b64encode(page).decode() for page in (pages if isinstance(pages, list) else [pages])]
