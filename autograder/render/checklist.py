"""What the setup cell carries for the notebook's last cell: the answers asked for, and where they stand."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from autograder.bank.answer_status import Answer
from autograder.bank.handout import Cell
from autograder.bank.problem import Problem
from autograder.bank.saved_notebook import Landmark, landmark_line


def checklist_data(problems: Sequence[Problem], cells: Sequence[Cell]) -> dict[str, list[dict[str, Any]]]:
    parts = [(problem, part) for problem in problems for part in problem.parts]
    answers = [
        Answer(
            blank.name, problem.number_of(part), problem.id, blank.is_essay, problem.call_seconds(blank.name)
        )
        for problem, part in parts
        for blank in part.blanks
    ]
    essays = {(problem.id, part.name): problem.number_of(part) for problem, part in parts if part.is_essay}
    landmarks = [_landmark(cell, essays.get((cell.problem, cell.part), "")) for cell in cells]
    return {"answers": list(map(asdict, answers)), "landmarks": list(map(asdict, landmarks))}


def _landmark(cell: Cell, essay: str) -> Landmark:
    starter = cell.source.split("\n") if cell.role == "essay" else []
    return Landmark(cell.id, landmark_line(cell.source), cell.problem, essay, starter)
