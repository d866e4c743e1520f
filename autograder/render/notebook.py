"""Notebook files, written as plain JSON because importing nbformat takes seconds."""

import json
import re
from collections.abc import Mapping
from typing import Any

from autograder.bank.handout import Cell, Handout
from autograder.bank.problem import Problem
from autograder.bank.questions import staff_text
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.render.cells import answer_source, personal_text

FORMAT = 1
PYTHON = {"display_name": "Python 3", "language": "python", "name": "python3"}
# nbgrader copies the source's kernel into the gradebook. Should our config ever fail to load, stock
# autograding looks for this kernel, finds none, and stops before it runs anything unconfined.
NO_KERNEL = {**PYTHON, "name": "uat-grades-this-mend-nbgrader_config.py"}

Json = dict[str, Any]


def cell_json(cell: Cell, source: str | None = None, outputs: list[Json] | None = None) -> Json:
    metadata: Json = {
        "uat": {"role": cell.role, "problem": cell.problem, "part": cell.part},
        "deletable": False,
    }
    if cell.earlier:
        metadata["uat"]["earlier"] = list(cell.earlier)
    if cell.earlier_lines:
        metadata["uat"]["earlier_lines"] = list(cell.earlier_lines)
    # nbgrader's Validate looks only at graded cells, so the checklist is one, worth nothing.
    worth = 0 if cell.role == "checklist" else cell.points
    is_solution, is_graded = cell.commented, worth is not None
    if cell.role not in ("id", "answer", "essay"):
        metadata["editable"] = False
    if is_solution or is_graded:
        flags = {"grade": is_graded, "solution": is_solution, "locked": not is_solution, "task": False}
        points = {"points": worth} if is_graded else {}
        metadata["nbgrader"] = {"grade_id": cell.id, "schema_version": 3, **flags, **points}
    if cell.role == "setup":
        metadata |= {"jupyter": {"source_hidden": True}, "cellView": "form"}
    return plain_cell(cell.id, cell.kind, cell.source if source is None else source, outputs, metadata)


def plain_cell(
    id: str, kind: str, source: str, outputs: list[Json] | None = None, metadata: Json | None = None
) -> Json:
    code = {"execution_count": None, "outputs": outputs or []} if kind == "code" else {}
    return {
        "cell_type": kind,
        "id": id,
        "metadata": metadata or {},
        "source": source.splitlines(True),
        **code,
    }


def notebook_json(handout: Handout, cells: list[Json] | None = None, kernel: Json = PYTHON) -> Json:
    issued = {"issued_to": handout.issued_to} if handout.issued_to else {}
    return {
        "cells": [cell_json(cell) for cell in handout.cells] if cells is None else cells,
        "metadata": {
            "kernelspec": kernel,
            "language_info": {"name": "python"},
            "uat": {"assignment": handout.name, "format": FORMAT, "pools": handout.pool_digests, **issued},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def source_notebook(handout: Handout) -> Json:
    """The notebook as source/ and the gradebook hold it."""
    notebook = notebook_json(handout, kernel=NO_KERNEL)
    for cell, written in zip(handout.cells, notebook["cells"], strict=True):
        if cell.role == "checklist":  # it has no row in the gradebook
            del written["metadata"]["nbgrader"]
    return notebook


def notebook_text(notebook: Json) -> str:
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def read_cells(text: bytes) -> list[Cell]:
    """The cells of a notebook that we wrote."""
    notebook = json.loads(text)
    if notebook["metadata"]["uat"]["format"] > FORMAT:
        raise UatError("This notebook was built by a newer uatkit. Upgrade uatkit to use it.")
    return [
        Cell(
            cell["id"],
            cell["cell_type"],
            source="".join(cell["source"]),
            points=cell["metadata"].get("nbgrader", {}).get("points"),
            commented=cell["metadata"].get("nbgrader", {}).get("solution", False),
            **cell["metadata"]["uat"],
        )
        for cell in notebook["cells"]
    ]


def right_answers(problem: Problem, variant: Variant) -> dict[str, str]:
    """Returns, for each blank, code that answers it rightly, or an essay's model answer."""
    written = {blank.name: blank.as_code(blank.key_for(variant)) for blank in problem.short_blanks}
    for code in problem.code_blanks:
        # A course may leave out the part that asks for a function which this one calls.
        called = problem.folder.called_by(code.name, code.solutions.reference)
        unasked = [called[name] for name in reversed(called) if name not in written]
        written[code.name] = "\n\n\n".join([*unasked, code.solutions.reference])
    for part in problem.parts:
        if part.is_essay:
            written[part.blanks[0].name] = staff_text(problem, f"worked {part.name}", variant)
    return written


def answered(handout: Handout, student: str, written: Mapping[str, str], worked: bool = False) -> Json:
    """The student's notebook with these blanks filled in. `worked` shows its questions and the working."""
    problems, variants = {problem.id: problem for problem in handout.problems}, handout.variants(student)
    cells = []
    for cell in handout.cells:
        if cell.role == "id":
            cells.append(cell_json(cell, _with_id(cell.source, student)))
        elif cell.role in ("answer", "essay"):
            problem = problems[cell.problem]
            part = next(part for part in problem.parts if part.name == cell.part)
            if part.is_essay:
                heading, _, starter = cell.source.partition("\n\n")
                cells.append(cell_json(cell, f"{heading}\n\n{written.get(part.blanks[0].name, starter)}"))
                continue
            cells.append(cell_json(cell, answer_source(problem, part, written)))
            if worked and (steps := staff_text(problem, f"worked {part.name}", variants[problem.id])):
                cells.append(
                    plain_cell(f"{problem.row_of(part)}-worked", "markdown", f"**Working.** {steps}")
                )
        elif worked and (name := asked_by(cell)):
            text = personal_text(problems[cell.problem], variants[cell.problem])[name]
            cells.append(cell_json(cell, outputs=[display({"text/markdown": text})]))
        else:
            cells.append(cell_json(cell))
    return notebook_json(handout, cells)


def with_id(notebook: Json, student: str) -> Json:
    """A released notebook with the student's id typed in."""
    for cell in notebook["cells"]:
        if cell["metadata"].get("uat", {}).get("role") == "id":
            cell["source"] = _with_id("".join(cell["source"]), student).splitlines(keepends=True)
    return notebook


def _with_id(source: str, student: str) -> str:
    return source.replace('""', json.dumps(student, ensure_ascii=False), 1)


def solved(handout: Handout, student: str, worked: bool = False) -> Json:
    variants = handout.variants(student)
    written: dict[str, str] = {}
    for problem in handout.problems:
        written |= right_answers(problem, variants[problem.id])
    return answered(handout, student, written, worked)


def asked_by(cell: Cell) -> str:
    """The name of the personal text that a cell displays, such as A.2, or "" if it displays none."""
    found = cell.kind == "code" and cell.role in ("numbers", "question") and re.search(r'"(.+)"', cell.source)
    return found[1] if found else ""


def display(data: Json) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": {}}
