"""Our own text is never taken for an essay, whichever build it is from and however its cells are damaged."""

import json

import pytest
from damage import cell, index, source, strip_ids, strip_metadata, write

from autograder.grading.notebook.cell_matching import ReleasedCells
from autograder.grading.notebook.notebook_file import read_notebook
from autograder.grading.notebook.rebuild import Rebuilder
from autograder.grading.notebook.workspace import Workspace

ESSAY = "Both leave one over."


@pytest.fixture(scope="module")
def reworded(built_with_t, tmp_path_factory):
    course = built_with_t.copy(tmp_path_factory.mktemp("reworded") / "course")
    course.edit("problems/T/text.md", "Addition joins two numbers into one", "A sum joins two numbers")
    course.edit("problems/T/text.md", "Why is a sum", "Explain. Why is a sum")
    course.edit("problems/T/text.md", "twice(4), 8", "twice(5), 10")
    course.uat("build")
    return course.handout()


def rebuilt(handout, notebook):
    read = read_notebook("hw.ipynb", json.dumps(notebook).encode())
    return Rebuilder(handout, ReleasedCells(handout), read, Workspace()).rebuild()


def merge_into(notebook, id, other):
    first, second = sorted((id, other), key=lambda each: index(notebook, each))
    write(notebook, id, f"{source(cell(notebook, first))}\n\n{source(cell(notebook, second))}")
    del notebook["cells"][index(notebook, other)]


@pytest.mark.parametrize("essay", ["", ESSAY])
@pytest.mark.parametrize(
    "merged",
    [(), ("T--lesson", "T--numbers"), ("T-why", "T-why-check"), ("T-why-ask", "T-thrice")],
    ids=str,
)
def test_an_earlier_build_without_its_ids(built_with_t, reworded, merged, essay):
    notebook = built_with_t.solved("ann")
    write(notebook, "T-why", f"**Answer T.5**\n\n{essay}")
    if merged:
        merge_into(notebook, *merged)
    strip_ids(notebook, None)
    strip_metadata(notebook, None)
    program = rebuilt(reworded, notebook)
    assert program.flags == []
    assert ESSAY in program.essays["T-why"] if essay else program.essays["T-why"] == ""
    assert not any("twice(4)" in work.source for work in program.work)


def test_an_essay_in_an_earlier_lesson_is_found_after_the_setup_cell_is_edited(built_with_t, reworded):
    notebook = built_with_t.solved("ann")
    write(notebook, "T-why", "**Answer T.5**")
    for id, added in (("uat-setup", "import math"), ("T--lesson", ESSAY)):
        write(notebook, id, f"{source(cell(notebook, id))}\n\n{added}")
    assert ESSAY in rebuilt(reworded, notebook).essays["T-why"]
