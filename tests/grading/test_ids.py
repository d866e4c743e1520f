"""A student always knows whose numbers they have, and a hub's own logins cost nobody a mark."""

import pytest
from damage import add, cell, write
from jupyter import printed, run_all

from autograder.gradebook.database import EnrolledStudent

WARNING = "THE QUESTIONS HAVE CHANGED"


def typing(notebook, id):
    write(notebook, "uat-id", f'STUDENT_ID = "{id}"\nuat.start(STUDENT_ID)')
    return notebook


def states(course):
    course.uat("grade", "hw")
    return {id: (each["state"], each["auto_score"]) for id, each in course.status().items()}


def test_correcting_the_id_after_a_restart(course, tmp_path):
    first = run_all(course.solved("anm"), tmp_path / "home")
    assert WARNING not in printed(cell(first, "uat-id"))
    for block in ("A--numbers", "A-values-ask"):
        assert printed(cell(first, block)).endswith("`anm`")
    corrected = run_all(typing(first, "ann"), tmp_path / "home")
    assert f"{WARNING}. You used anm before." in printed(cell(corrected, "uat-id"))
    course.submit("ann", corrected)
    assert states(course) == {"ann": ("held", None)}
    course.uat("decide", "hw", "ann", "--accept")
    assert states(course) == {"ann": ("graded", 12)}

    redone = course.solved("ann")
    cell(redone, "uat-id")["outputs"] = cell(corrected, "uat-id")["outputs"]
    course.sql("DELETE FROM uat_ruling")
    course.submit("ann", redone)
    assert states(course) == {"ann": ("graded", 12)}
    assert course.status()["ann"]["flags"] == []


def test_changing_the_id_replaces_the_questions_on_screen(course, tmp_path):
    notebook = course.solved("anm")
    add(notebook, 'uat.start("ann")\nprint(vars(my_A))', after="uat-checklist")
    ran = run_all(notebook, tmp_path / "home")
    assert printed(cell(ran, "A--numbers")).endswith("`ann`")
    assert WARNING in printed(ran["cells"][-1])
    assert str(course.handout().variants("ann")["A"].public()) in printed(ran["cells"][-1])


def test_answers_for_an_id_that_left_no_trace_are_flagged(course):
    course.submit("ann", typing(course.solved("anm"), "ann"))
    course.uat("grade", "hw")
    assert "may have changed their id" in course.status()["ann"]["flags"][0]


def test_an_id_is_read_as_python_reads_it(course):
    course.enrol(EnrolledStudent("lee", other_ids={"login": "CAMPUS\\lee"}), "o'neil")
    course.submit("lee", course.solved("CAMPUS\\lee"))
    course.submit("o'neil", course.solved("o'neil"))
    assert set(states(course).values()) == {("graded", 12)}
    assert [each["flags"] for each in course.status().values()] == [[], []]


@pytest.fixture(scope="module")
def on_a_hub(built, tmp_path_factory):
    """Right notebooks of the hub's user x7k2, who is ann on the roster, by what they typed."""
    home = tmp_path_factory.mktemp("hub")
    return {
        typed: run_all(typing(built.solved(typed or "x7k2"), typed), home / typed, JUPYTERHUB_USER="x7k2")
        for typed in ("", "ann")
    }


@pytest.mark.parametrize("folder", ["ann", "x7k2"], ids=["through an LMS", "through the exchange"])
@pytest.mark.parametrize("typed", ["", "ann"])
def test_a_hub_with_logins_of_its_own(course, on_a_hub, typed, folder):
    assert f"Numbers for {typed or 'x7k2'}\n" in printed(cell(on_a_hub[typed], "uat-id"))
    course.submit(folder, on_a_hub[typed])
    assert states(course) == {folder: ("graded", 12)}
    assert course.status()[folder]["flags"] == []


def test_a_notebook_of_the_first_release_that_ignored_the_typed_id(course):
    notebook = typing(course.solved("x7k2"), "ann")
    cell(notebook, "uat-id")["outputs"] = [{"output_type": "stream", "text": "Numbers for x7k2\n"}]
    course.submit("ann", notebook)
    assert states(course) == {"ann": ("graded", 12)}


@pytest.mark.parametrize(("owner", "state"), [("x7k2", ("graded", 12)), ("ann", ("held", None))])
def test_a_copy_of_a_classmates_hub_notebook_is_held(course, on_a_hub, owner, state):
    course.submit(owner, on_a_hub[""])
    course.submit("eve", on_a_hub[""])
    assert states(course) == {owner: state, "eve": ("held", None)}
    course.uat("decide", "hw", "eve", "--refuse")
    after = states(course)
    assert after[owner] == ("graded", 12)
    assert after["eve"][1] < 8
