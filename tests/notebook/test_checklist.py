"""A student's notebook in a real kernel: errors, self-checks, and the last cell's list."""

import json
import os
from random import Random

import damage
import pytest
from damage import add, cell, source, write
from jupyter import printed
from student_kernel import last_list, listed

from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.render.notebook import answered, right_answers

pytestmark = pytest.mark.slow

READY = "✓ Everything is answered."
QUIZ = '\n[exams.quiz]\nquestions = [{ problem = "T", points = 5 }]\n'


@pytest.fixture(scope="module")
def handout(built_with_t):
    return built_with_t.handout()


def solution(handout, student="ann"):
    variants = handout.variants(student)
    return {
        name: text
        for problem in handout.problems
        for name, text in right_answers(problem, variants[problem.id]).items()
    }


def notebook_with(handout, without=(), student="ann", **written):
    answers = {name: text for name, text in solution(handout).items() if name not in without}
    return answered(handout, student, answers | written)


def test_a_complete_notebook_is_ready(handout, kernel, tmp_path):
    ran = kernel.run_all(notebook_with(handout), tmp_path)
    assert last_list(ran).startswith(READY)
    assert "hw.ipynb as it was last saved" in last_list(ran)
    assert printed(cell(ran, "T-why-check")).startswith("● T.5: 7 words")


def test_a_blank_notebook_with_no_id_is_calm_and_lists_everything(handout, kernel, tmp_path):
    ran = kernel.run_all(answered(handout, "", {}), tmp_path)
    outputs = [output for each in ran["cells"] for output in each.get("outputs", [])]
    assert [each for each in outputs if "ename" in each or each.get("name") == "stderr"] == []
    assert printed(cell(ran, "T-sums-ask")).startswith(
        "Question T.1 appears here once you have typed your id"
    )
    assert "Double-click" in printed(cell(ran, "T-why-check"))
    assert printed(cell(ran, "T-thrice")) == "○ thrice: not answered yet.\n"
    names = {blank.name for problem in handout.problems for blank in problem.blanks} - {"t_why"}
    assert listed(last_list(ran)) == dict.fromkeys([*names, "essay"], "○")
    assert "○ Your id" in last_list(ran)


def test_run_all_carries_on_past_every_kind_of_error(handout, kernel, tmp_path):
    notebook = notebook_with(handout, t_pick="t_pick = a", twice="def twice(x:\n    return 2 * x")
    errors = [
        *("1 / 0", "import sys; sys.exit(1)", "exit()", "raise KeyboardInterrupt", "%nothing", "if 1:\nx"),
        "class Unprintable:\n    def __repr__(self): raise OSError\nUnprintable()",
        "import asyncio\nawait asyncio.sleep(None)",
        source(cell(notebook, "uat-setup")) + "\nuat.start('ann')\nunknown",
    ]
    for text in errors:
        add(notebook, text, after="uat-id")
    ran = kernel.run_all(notebook, tmp_path)
    shown = {output.get("ename") for each in ran["cells"] for output in each.get("outputs", [])}
    assert shown >= {"NameError", "SyntaxError", "SystemExit", "KeyboardInterrupt", "OSError", "TypeError"}
    assert "For the id" in printed(cell(ran, "A-solve-ask"))
    assert "A letter needs quotes" in printed(cell(ran, "T-pick"))
    assert listed(last_list(ran)) == {"t_pick": "✗", "twice": "✗"}


@pytest.mark.parametrize(
    ("name", "text", "row", "expected"),
    [
        (
            "twice",
            "def twice(x):\n    y = np.abs(x)\n    return ...",
            "T-twice",
            "still has the line `return ...`",
        ),
        ("twice", "def twice(x):\n    k = ...\n    return k * x", "T-twice", "○ twice: not answered yet."),
        ("twice", "def twice(x):\n    raise NotImplementedError", "T-twice", "○ twice: not answered yet."),
        ("thrice", "def thrice(x):\n    pass", "T-thrice", "○ thrice: not answered yet."),
        ("t_sum", "t_sum = [..., ...]", "T-sums", "○ t_sum: not answered yet."),
        ("t_half", "t_half = ... / 2", "T-sums", "○ t_half: not answered yet."),
        ("twice", "def twice(x):\n    return np.array([x])[...] * 3", "T-twice", "✗ twice: it gives [12.0]"),
        ("t_sum", "t_sum = 'many'", "T-sums", "✗ t_sum: you gave something that is not a number."),
    ],
)
def test_leftovers_are_unanswered_and_slips_are_not(handout, kernel, tmp_path, name, text, row, expected):
    ran = kernel.run_all(notebook_with(handout, **{name: text}), tmp_path)
    assert expected in printed(cell(ran, row))
    assert "ellipsis" not in printed(cell(ran, row)) + last_list(ran)
    assert listed(last_list(ran)) == {name: "✗" if "✗" in expected else "○"}


def test_a_function_that_calls_an_unanswered_one_says_so(handout, kernel, tmp_path):
    calling = "def soft_step(x, w, center):\n    return sigmoid(w * (x - center))"
    found = kernel.checklist(notebook_with(handout, without=["sigmoid"], soft_step=calling), tmp_path)
    assert "soft_step: it uses sigmoid, which is not answered yet." in found


def test_answers_are_judged_where_marking_takes_them(handout, kernel, tmp_path):
    notebook = notebook_with(handout, t_half="t_half = 'many'")
    add(notebook, "t_sum = ...", after="T-pick")
    add(notebook, "twice = t_pick = 'a later use'\nt_half = 1", after="A-values")
    assert listed(kernel.checklist(notebook, tmp_path)) == {"t_half": "✗"}


def test_answers_that_are_not_saved_are_not_ready(handout, kernel, tmp_path):
    (tmp_path / "hw.ipynb").write_text(json.dumps(notebook_with(handout, without=["twice", "a_z"])))
    found = kernel.checklist(notebook_with(handout), tmp_path, saved=False)
    assert found.startswith("Still to do: ✗ T.3, A.3: the code that was run is not in the saved notebook.")


def test_without_its_file_it_says_that_the_essays_were_not_checked(handout, kernel, tmp_path):
    (tmp_path / "other.ipynb").write_text('{"cells": [{"cell_type": "code", "source": "1"}]}')
    (tmp_path / "damaged.ipynb").write_text('{"cells": [')
    ran = kernel.run_all(notebook_with(handout), tmp_path, saved=False)
    assert READY not in last_list(ran)
    assert "cannot be read from here. The essays were not checked, so check them yourself: T.5" in last_list(
        ran
    )
    assert "cannot be read" in printed(cell(ran, "T-why-check"))


def test_it_reads_its_own_file_among_copies(handout, kernel, tmp_path):
    (tmp_path / "copy.ipynb").write_text(json.dumps(notebook_with(handout)))
    (tmp_path / "fresh.ipynb").write_text(json.dumps(answered(handout, "", {})))
    notebook = notebook_with(handout, without=["t_why"])
    assert listed(kernel.checklist(notebook, tmp_path, session=str(tmp_path / "hw.ipynb"))) == {"essay": "○"}
    assert "copy.ipynb and hw.ipynb have the same code" in kernel.checklist(notebook, tmp_path)


def test_an_exam_has_the_list_too(t_course, kernel, tmp_path):
    t_course.edit("course.toml", "[assignments.hw]", f"{QUIZ}[assignments.hw]")
    t_course.enrol("ann")
    t_course.uat("exam", "build", "quiz", "--format", "notebook")
    notebook = t_course.solved("ann", "quiz")
    assert kernel.checklist(notebook, tmp_path / "home").startswith(READY)
    write(notebook, "T-pick-answer", "t_pick = ...")
    assert listed(kernel.checklist(notebook, tmp_path / "home")) == {"t_pick": "○"}


# The others reorder or remove the cells that the list needs in order to run at all.
DAMAGE = [
    *(damage.duplicate, damage.split, damage.retype, damage.strip_metadata, damage.strip_ids),
    *(damage.old_schema, damage.colab, damage.vs_code),
]
ESSAYS = [
    lambda notebook: write(notebook, "T-why", "Both leave one over."),
    lambda notebook: write(notebook, "T-why", source(cell(notebook, "T-why")) + "\nBoth leave one over."),
    lambda notebook: add(notebook, "Both leave one over.", "T-why-check", "markdown"),
    lambda notebook: write(notebook, "T-why", "**Answer T.5**\n\n"),
    lambda notebook: write(notebook, "T-why", ""),
    lambda notebook: None,
]


def test_the_list_agrees_with_the_grader(t_course, kernel, tmp_path):
    """UAT_NOTEBOOKS=500 tries more than the usual sample."""
    handout, lists, with_split_cells = t_course.handout(), {}, set()
    for seed in range(int(os.environ.get("UAT_NOTEBOOKS", len(DAMAGE)))):
        rng, student = Random(seed), f"sim{seed}"
        written = solution(handout, student)
        left_out = ["t_why", *rng.sample(sorted(written), rng.choice([0, 0, 1, 4]))]
        notebook = answered(handout, student, {name: written[name] for name in written.keys() - left_out})
        rng.choice(ESSAYS)(notebook)
        for harm in dict.fromkeys([DAMAGE[seed % len(DAMAGE)], rng.choice(DAMAGE)]):
            harm(notebook, rng)
            with_split_cells |= {student} if harm is damage.split else set()
        t_course.submit(student, ran := kernel.run_all(notebook, tmp_path / student))
        lists[student] = last_list(ran)
    t_course.submit("whole", ran := kernel.run_all(t_course.solved("whole"), tmp_path / "whole"))
    lists["whole"] = last_list(ran)
    t_course.uat("grade", "hw")
    with Gradebook(t_course.loaded) as gradebook:
        results = {student: Records(gradebook, "hw").record(student).result for student in lists}
    essay_scores = {student: score for student, row, score, *_ in t_course.rows() if row == "T-why"}
    for student, found in lists.items():
        verdicts = [each for part in results[student].parts for each in part.verdicts]
        blank = {each.blank for each in verdicts if each.outcome == "blank"}
        blank |= {"essay"} if essay_scores[student] == 0 else set()
        unanswered = {name for name in listed(found) if f"{name}: not answered yet" in found}
        if student in with_split_cells:  # marking joins the halves of a function, which a kernel cannot
            unanswered -= {code.name for problem in handout.problems for code in problem.code_blanks}
        assert unanswered <= blank <= listed(found).keys(), (student, found)
        assert found.startswith(READY) == (not listed(found)), (student, found)
    assert {found.startswith(READY) for found in lists.values()} == {True, False}
