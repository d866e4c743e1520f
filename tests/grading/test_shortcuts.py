"""What a worker keeps from one student for the next never changes a result."""

import shutil

import numpy as np
import pytest
from damage import write
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import ROOT, SMALL, CourseFixture

from autograder.grading.sandbox import wire

CHECKS = '''
import pytest

from autograder.bank import Wrong, check, require_close


def numbers(draw):
    return (draw.number(1, 9000),)


@check("twice", inputs=numbers, edges=[(2,), (2,), (3,)], own=lambda v: (v.m,), samples=3)
def test_one_call(student, case{more}):
    """It doubles."""
    require_close(student(*case), 2 * case[0])
    assert not student.overflowed


@check("twice", inputs=numbers, samples=3)
def test_two_calls(student, case{more}):
    """It doubles its own result."""
    require_close(student(-student(*case)), -4 * case[0])


@check("thrice", inputs=numbers, samples=3)
def test_refusal(student, case{more}):
    """It refuses a negative number."""
    with pytest.raises(Wrong):
        student(-case[0])


@check("thrice", inputs=numbers, samples=3)
@pytest.mark.skip
def test_skipped(student, case{more}):
    """Its author has switched this off."""
    raise Wrong("Nobody passes.")
'''
REFUSES = "def thrice(x):\n    assert x > 0\n    return 3 * x"
# Each is graded after a right one whose first replies are the same, byte for byte.
TWICE = {
    "a_right": ("2 * x", [True, True]),
    "b_right_again": ("x * 2", [True, True]),
    "c_second_call": ("2 * abs(x)", [True, False]),
    "d_one_edge": ("2 * x + (x == 3)", [False, True]),
    "e_overflow": ("2 * x + 0 * int(np.exp(1e4) > 0)", [False, True]),
    "f_crash_midway": ("2 * x if x != 2 else __import__('os')._exit(0)", [False, True]),
    "g_right_after": ("x + x", [True, True]),
}


def course_with(root, checks):
    course = CourseFixture.new(root, SMALL.replace('["A"]', '["T"]'))
    shutil.copytree(ROOT / "tests/sample_problems", root / "problems")
    (root / "problems/T/checks.py").write_text(checks)
    (root / ".uat/secret").write_text("one secret, long enough to be taken")
    course.uat("build")
    return course


def results(root, more):
    course = course_with(root, CHECKS.format(more=more))
    for student, (value, _) in TWICE.items():
        notebook = course.solved(student)
        write(notebook, "T-twice-answer", f"def twice(x):\n    return {value}")
        write(notebook, "T-thrice-answer", REFUSES)
        course.submit(student, notebook)
    course.uat("grade", "hw")
    return {student: course.result(student) for student in TWICE}


def outcomes(result, function):
    verdicts = [each for part in result.parts for each in part.verdicts if each.blank == function]
    return [each.outcome == "right" for each in verdicts]


def test_results_are_those_of_checks_that_take_no_shortcut(tmp_path):
    quick = results(tmp_path / "quick", more="")
    assert {id: outcomes(quick[id], "twice") for id in TWICE} == {id: TWICE[id][1] for id in TWICE}
    assert all(outcomes(result, "thrice") == [True, True] for result in quick.values())
    assert quick == results(tmp_path / "in_full", more=", v")


WITH_FIXTURE = '''
import pytest

from autograder.bank import check, require_close

WANTED = {{"factor": 2}}
{}

@check("twice", inputs=lambda draw: (draw.number(-9000, 9000) + 9001,), samples=1)
def test_twice(student, case):
    """It multiplies."""
    require_close(student(*case), WANTED["factor"] * case[0])


@check("thrice")
def test_thrice(student):
    """It is there."""
'''
WRAPS = "@pytest.fixture\ndef student(student):\n    return lambda x: -student(-x)"
SETS = "@pytest.fixture(autouse=True)\ndef factor(v):\n    WANTED['factor'] = v.m"


@pytest.mark.parametrize(
    ("fixture", "right", "wrong"),
    [(WRAPS, "2 * x", "2 * abs(x)"), (SETS, "my_T.m * x", "{first} * x")],
    ids=["wraps the student", "reads the student's numbers"],
)
def test_no_shortcut_passes_by_an_authors_own_fixture(tmp_path, fixture, right, wrong):
    course = course_with(tmp_path / "course", WITH_FIXTURE.format(fixture))
    first = course.handout().variants("a")["T"].m
    for student, value in (("a", right), ("b", wrong.format(first=first))):
        notebook = course.solved(student)
        write(notebook, "T-twice-answer", f"def twice(x):\n    return {value}")
        course.submit(student, notebook)
    course.uat("grade", "hw")
    assert [outcomes(course.result(student), "twice") for student in "ab"] == [[True], [False]]


KEYS = st.sampled_from(["is", "items", "w", 1, 2.5])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**80), 2**80) | st.floats(allow_nan=False) | st.text() | KEYS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=12,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(VALUES)
def test_plain_data_reaches_the_child_unchanged(value):
    assert repr(wire.unpack(wire.pack(value), {})) == repr(value)


def test_too_many_values_are_refused_however_they_are_nested():
    third = [0.5] * (wire.MAX_VALUES // 3 + 1)
    assert len(wire.unpack(wire.pack([third, third]))) == 2
    for value in ([third] * 3, {"a": third, "b": third, "c": tuple(third)}, np.array(third * 3, object)):
        with pytest.raises(wire.TooLarge):
            wire.pack(value)
