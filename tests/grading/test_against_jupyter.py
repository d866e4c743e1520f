"""The same notebooks go through a real kernel and through the grader, and the answers must agree.

UAT_NOTEBOOKS=500 tries more than the usual sample.
"""

import json
import math
import os
from random import Random

import pytest
from damage import index, new_cell
from habits import with_habits
from jupyter import printed, run_all
from student_kernel import last_list, listed

from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records

SEEDS = range(int(os.environ.get("UAT_NOTEBOOKS", 10)))
NUMBERS = {"T": ["t_sum", "t_half"], "A": ["a_left", "a_right", "a_bias", "a_center"]}
# For each function: the cell of its self-check, and an expression that is true if it is right.
FUNCTIONS = {
    "T": {
        "twice": ("T-twice", "-1e-6 < twice(1234.5) - 2469 < 1e-6"),
        "thrice": ("T-thrice", "-1e-6 < thrice(1234.5) - 3703.5 < 1e-6"),
    },
    "A": {
        "sigmoid": ("A-sigmoid", "-1e-9 < sigmoid(2.0) - 0.8807970779778823 < 1e-9 > sigmoid(-1000.0)"),
        "soft_step": ("A-step", "-1e-9 < soft_step(3.0, 2.0, 2.0) - 0.8807970779778823 < 1e-9"),
    },
}
PROBE = """\
def _probe(expression):
    try:
        return float(eval(expression))
    except Exception as error:
        return type(error).__name__
print(json.dumps({{name: _probe(expression) for name, expression in {expressions!r}.items()}}))"""


def with_probes(notebook):
    """Adds cells that print the answers where each problem ends, and each function at two earlier places."""
    cells = list(notebook["cells"])

    def add(before, expressions):
        probe = new_cell(PROBE.format(expressions=expressions)) | {"metadata": {"probe": True}}
        cells.insert(index({"cells": cells}, before), probe)

    ids = [cell["id"] for cell in cells if "id" in cell]
    for problem, end in (("T", "A--lesson"), ("A", "uat-farewell")):
        for name, (row, test) in FUNCTIONS[problem].items():
            next_part = next(id for id in ids[ids.index(row) :] if id.endswith("-ask"))
            add(row, {f"{name} at its self-check": test})
            add(next_part, {f"{name} after its part": test})
        functions = {name: test for name, (_, test) in FUNCTIONS[problem].items()}
        add(end, {name: name for name in NUMBERS[problem]} | functions)
    return {**notebook, "cells": cells}


@pytest.fixture(scope="module")
def both(built_with_t, tmp_path_factory):
    """For each seed: the kernel's answers, whether every cell ran, the last cell's list, and our verdicts."""
    course = built_with_t.copy(tmp_path_factory.mktemp("habits") / "course")
    in_jupyter = {}
    for seed in SEEDS:
        student, home = f"sim{seed}", course.root.with_name(f"home{seed}")
        notebook = course.solved(student)
        for name, text in with_habits(notebook, Random(seed)).items():
            course.submit(student, text, file=name)
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        home.mkdir(exist_ok=True)
        (home / "hw.ipynb").write_text(json.dumps(with_probes(notebook)))
        ran = run_all(with_probes(notebook), home)
        probes = [json.loads(printed(cell)) for cell in ran["cells"] if cell["metadata"].get("probe")]
        ran["cells"] = [cell for cell in ran["cells"] if not cell["metadata"].get("probe")]
        errors = {output.get("ename") for cell in ran["cells"] for output in cell.get("outputs", [])}
        answers = {name: value for probe in probes for name, value in probe.items()}
        in_jupyter[seed] = answers, errors <= {None, "ZeroDivisionError"}, last_list(ran)
        course.submit(student, ran)
    course.uat("grade", "hw")
    with Gradebook(course.loaded) as gradebook:
        results = {seed: Records(gradebook, "hw").record(f"sim{seed}").result for seed in SEEDS}
    return {
        seed: (*in_jupyter[seed], [verdict for part in results[seed].parts for verdict in part.verdicts])
        for seed in SEEDS
    }


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_the_answers_agree(both, seed):
    """Where Jupyter has no answer at all, the grader may do better, by finding a helper further down."""
    answers, every_cell_ran, _, verdicts = both[seed]
    assert [each for each in verdicts if each.outcome == "undecided"] == []
    for name in (*NUMBERS["T"], *NUMBERS["A"]):
        (verdict,) = [each for each in verdicts if each.blank == name]
        if isinstance(answers[name], float):
            assert math.isclose(float(verdict.given or "nan"), answers[name], rel_tol=1e-7), verdict
    for name in (*FUNCTIONS["T"], *FUNCTIONS["A"]):
        is_right = all(each.outcome == "right" for each in verdicts if each.blank == name)
        was_right = 1 in (answers[f"{name} at its self-check"], answers[f"{name} after its part"])
        if answers[name] == 1:
            assert is_right, name
        elif every_cell_ran and answers[name] != "NameError" and not was_right:
            assert not is_right, name


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_the_last_cell_calls_nothing_unanswered_that_marking_finds(both, seed):
    *_, checklist, verdicts = both[seed]
    blank = {each.blank for each in verdicts if each.outcome == "blank"}
    unanswered = {name for name, sign in listed(checklist).items() if sign == "○"}
    assert unanswered <= blank <= listed(checklist).keys(), checklist
    assert "as it was last saved" in checklist
    assert "is not in the saved notebook" not in checklist


@pytest.mark.slow
def test_the_notebooks_hold_right_and_wrong_answers(both):
    """Or agreeing would prove little."""
    outcomes = [verdict.outcome for *_, verdicts in both.values() for verdict in verdicts]
    assert outcomes.count("wrong") >= len(SEEDS) / 5
    assert sum(every_cell_ran for _, every_cell_ran, *_ in both.values()) >= len(SEEDS) / 2
