"""The notebook in autograded/, which staff read in the formgrader. Students' text in it is inert."""

from collections import defaultdict
from collections.abc import Iterator

from autograder.bank.handout import Cell, Handout
from autograder.bank.problem import Problem
from autograder.bank.questions import staff_text
from autograder.bank.results import Output, PartResult, Result, Work
from autograder.bank.rubric import rubric_text
from autograder.bank.variant import Variant
from autograder.render.cells import personal_text
from autograder.render.essay import essay_html
from autograder.render.lines import Explainer
from autograder.render.markup import to_html
from autograder.render.notebook import Json, asked_by, cell_json, display, notebook_json, plain_cell
from autograder.render.svg import to_svg


def graded_notebook(handout: Handout, result: Result) -> Json:
    variants = handout.variants(result.numbers_for)
    problems = {problem.id: problem for problem in handout.problems}
    texts = {id: personal_text(problem, variants[id]) for id, problem in problems.items()}
    parts = {part.id: part for part in result.parts}
    explainer = Explainer(handout, result)
    work = defaultdict(list)
    for piece in result.work:
        work[piece.at].append(piece)
    notes = "\n".join([f"Numbers for {result.numbers_for}", *result.flags])
    cells = [plain_cell("uat-notes", "code", "# From the grader", [_stream(notes)])]
    for cell in handout.cells:
        own = work[cell.id]
        if cell.role == "answer":
            code = [piece for piece in own if piece.kind == "code"]
            source = "\n\n".join(piece.source for piece in code)
            cells.append(cell_json(cell, source, [_output(each) for piece in code for each in piece.outputs]))
            own = [piece for piece in own if piece.kind != "code"]
        elif cell.role == "essay":
            written = "\n\n".join(piece.source for piece in own) or "*Nothing is written in this cell.*"
            cells += [
                cell_json(cell, _sealed(essay_html(written))),
                _rubric(cell, problems[cell.problem], variants[cell.problem]),
            ]
            own = []
        elif cell.role == "check":
            cells.append(
                cell_json(cell, outputs=_verdicts(parts[cell.id], problems[cell.problem], explainer))
            )
        elif cell.role == "picture":
            drawn = [_output(each) for piece in own if piece.kind == "picture" for each in piece.outputs]
            cells.append(cell_json(cell, outputs=drawn))
            own = [piece for piece in own if piece.kind != "picture"]
        elif name := asked_by(cell):
            cells.append(cell_json(cell, outputs=[display({"text/markdown": texts[cell.problem][name]})]))
        elif cell.role in ("question", "total"):
            cells.append(cell_json(cell))
        elif cell.id == f"{cell.problem}--lesson":
            cells.append(cell_json(cell, f"## Problem {cell.problem}: {problems[cell.problem].title}"))
        cells += _extra_cells(own, len(cells))
    return notebook_json(handout, cells)


def _extra_cells(work: list[Work], first: int) -> Iterator[Json]:
    for number, piece in enumerate(work, first):
        if piece.kind == "prose":
            yield plain_cell(f"own-{number}", "markdown", _sealed(essay_html(piece.source)))
        else:
            yield plain_cell(f"own-{number}", "code", piece.source, list(map(_output, piece.outputs)))


def typeset(notebook: Json) -> None:
    """Turn the maths of a graded notebook's questions into MathML, which needs no network."""
    for cell in notebook["cells"]:
        if cell["metadata"].get("uat", {}).get("role") not in ("text", "numbers", "question"):
            continue
        texts = [each["data"]["text/markdown"] for each in cell.pop("outputs", [])] or [cell["source"]]
        cell.pop("execution_count", None)
        cell.update(cell_type="markdown", source=_inert("\n\n".join(texts)))


def _inert(markdown: str, style: str = "") -> str:
    return _sealed(to_html(markdown), style)


def _sealed(html: str, style: str = "") -> str:
    """Returns HTML as one line, so that no later Markdown or MathJax pass finds anything to interpret."""
    line = str(html).replace("\n", "&#10;").replace("\r", "&#10;")
    # nbconvert cuts "files/" from the start of a link, which would arm files/javascript:….
    line = line.replace("files/", "files&#47;")
    return f'<div class="tex2jax_ignore mathjax_ignore {style}">{line}</div>'


def _rubric(cell: Cell, problem: Problem, variant: Variant) -> Json:
    part = next(each for each in problem.parts if each.name == cell.part)
    rubric, model = rubric_text(problem, part, variant), staff_text(problem, f"worked {part.name}", variant)
    text = f"**Rubric (staff only)**\n\n{rubric}\n\n**Model answer (staff only)**\n\n{model}"
    return plain_cell(f"{cell.id}-rubric", "markdown", _inert(text, "staff-only"))


def _verdicts(part: PartResult, problem: Problem, explainer: Explainer) -> list[Json]:
    asked = next(each for each in problem.parts if each.name == part.part)
    lines = [line.as_text() for line in explainer.lines(problem, asked)]
    # nbgrader gives full marks to anything but one plain float, so an undecided part shows 0.0 here.
    score = {"text/plain": repr(float(part.score or 0))}
    return [
        _stream("\n".join(lines)),
        {**display(score), "output_type": "execute_result", "execution_count": None},
    ]


def _output(output: Output) -> Json:
    if output.sketch:
        return display({"text/html": _sealed(to_svg(output.sketch))})
    return display({"image/png": output.text}) if output.kind == "image" else _stream(output.text)


def _stream(text: str) -> Json:
    return {"output_type": "stream", "name": "stdout", "text": text.rstrip("\n") + "\n"}
