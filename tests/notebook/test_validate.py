"""`nbgrader validate`, run in a student's own folder with no configuration."""

import json

import pytest
from damage import cell, index, source, write

SUCCESS = "Success! Your notebook passes all the tests."
# It would outlast Validate's 30 seconds. To spare the wait, it winds our own timer forward.
SLOW = """def twice(x):
    import signal, time
    np.exp(1e4)
    assert 0 < signal.setitimer(signal.ITIMER_REAL, 0.01)[0] < 30
    time.sleep(40)
    return 2 * x"""


@pytest.fixture(scope="module")
def course(built_with_t, tmp_path_factory):
    """T alone, with a minute for each call."""
    course = built_with_t.copy(tmp_path_factory.mktemp("validate") / "course")
    course.edit("course.toml", '["T", "A"]', '["T"]')
    course.edit("problems/T/problem.py", "cpu_seconds=0.5", "cpu_seconds=60")
    course.uat("build")
    return course


def validate(course, notebook, folder):
    (folder / "mine.ipynb").write_text(json.dumps(notebook))
    return course.run("nbgrader", "validate", "mine.ipynb", cwd=folder, env={"HOME": str(folder)})


def test_a_complete_notebook_passes_even_if_it_warns_or_is_slow(course, tmp_path):
    notebook = course.solved("ann")
    write(notebook, "T-twice-answer", SLOW)
    output = validate(course, notebook, tmp_path)
    assert SUCCESS in output
    assert "Timeout" not in output


def test_it_lists_what_the_last_cell_lists(course, tmp_path):
    notebook = course.solved("")
    write(notebook, "T-why", "**Answer T.5**")
    write(notebook, "T-twice-answer", SLOW)
    failed = {"output_type": "stream", "name": "stdout", "text": "✗ twice: it gives 9.\n"}
    cell(notebook, "T-twice")["outputs"] = [failed]
    output = validate(course, notebook, tmp_path)
    assert "VALIDATION FAILED ON 1 CELL" in output
    for line in ("○ Your id", "○ T.5 essay: not answered yet.", "✗ T.3 twice: it gives 9."):
        assert line in output
    assert "t_sum" not in output


def test_without_the_last_cell_the_self_checks_fail_it(course, tmp_path):
    notebook = course.solved("ann")
    del notebook["cells"][index(notebook, "uat-checklist")]
    write(notebook, "T-sums-answer", source(cell(notebook, "T-sums-answer")) + "\nt_sum = ...")
    assert "t_sum: not answered yet" in validate(course, notebook, tmp_path)


def test_the_last_cell_has_no_row_in_the_gradebook(course):
    assert ("T-why",) in (cells := course.sql("SELECT name FROM base_cell"))
    assert ("uat-checklist",) not in cells
