"""`uat check --deep`, on an author's own problem."""

import re

import pytest

from autograder.authoring.mutation import mutants
from autograder.grading.checks.calls import Call

FILES = {
    "problem.py": """
from autograder.bank import Code, Part, Problem, Variant
problem = Problem("Distance", lambda rng: Variant(n=rng.randrange(99)), [Part("code", "Code", [Code("gap")])],
                  min_variants=5, cpu_seconds=0.5)
""",
    "text.md": "<!-- lesson -->\nA.\n<!-- numbers -->\n<< n >>\n<!-- question code -->\nWrite `gap(a, b)`.\n",
    "solutions.py": '''# %% gap: solution
def gap(a, b):
    """The distance between two numbers."""
    while a > b:
        a, b = b, a
    return b - a
''',
}
START = "from autograder.bank import check, require_close\n"
WITH_INPUTS = '''
@check("gap", inputs=lambda draw: (draw.number(-9, 9), draw.number(-9, 9)))
def test_gap(student, case):
    """It is right."""
    require_close(student(*case), abs(case[0] - case[1]))
'''
RARELY_REVERSED = '''
@check("gap")
def test_gap(student, rng):
    """It is right."""
    a, b = (5, 1) if rng.random() < 0.04 else (rng.random(), 1 + rng.random())
    require_close(student(a, b), abs(a - b))
'''


def checked(course, checks, *options, ok, files=None):
    (course.root / "problems/Gap").mkdir(parents=True, exist_ok=True)
    for name, text in (FILES | {"checks.py": START + checks} | (files or {})).items():
        (course.root / "problems/Gap" / name).write_text(text)
    return course.uat("check", "Gap", "--draws", 1, "-j", 1, *options, ok=ok)


def test_good_checks_catch_every_change_that_is_wrong(course):
    found = re.search(r"of (\d+) changed .* catches (\d+)", checked(course, WITH_INPUTS, "--deep", ok=True))
    assert int(found[1]) >= int(found[2]) > 10


def test_a_weak_check_without_inputs_is_shown_up(course):
    said = checked(course, RARELY_REVERSED, "--deep", ok=False)
    assert "✓ Gap" in said, "the plain check sees nothing"
    assert "is wrong but passes marking if `a > b` on line 3 becomes `False`.\n    gap(5, 1)" in said
    assert "It should return 4" in said


def test_a_slip_in_the_options_is_named(course):
    assert "Did you mean 'gap'" in checked(course, WITH_INPUTS, "--deep", "--function", "gaps", ok=False)
    assert "need --deep" in checked(course, WITH_INPUTS, "--changes", 3, ok=False)


@pytest.mark.parametrize(
    "changed",
    [
        "return abs(x) * 2 - y if x < 0 else 0.5",
        "return abs(x) * 3 + y if x < 0 else 0.5",
        "return abs(x) * 2 + y if x <= 0 else 0.5",
        "return abs(x) * 2 + y if x < 0 else 0.25",
        "return abs(x) * 2 if x < 0 else 0.5",
        "return x * 2 + y if x < 0 else 0.5",
        "y = 7\n    return abs(x) * 2 + y if x < 0 else 0.5",
        "return 9\n    return abs(x) * 2 + y if x < 0 else 0.5",
    ],
)
def test_each_kind_of_change_is_made(changed):
    source = "def f(x, y):\n    return abs(x) * 2 + y if x < 0 else 0.5"
    sources = [each.source for each in mutants("f", source, [Call((-1, 7), 9)])]
    assert f"def f(x, y):\n    {changed}" in sources and source not in sources


def test_a_change_that_ends_its_process_costs_only_itself(course):
    exits = "    import os\n    if a is None:\n        os._exit(1)\n    while a > b"
    files = {"solutions.py": FILES["solutions.py"].replace("    while a > b", exits)}
    assert "marking catches" in checked(course, WITH_INPUTS, "--deep", ok=True, files=files)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("(draw.number(-9, 9), draw.number(-9, 9)))", "draw.number(-9, 9))", "must be a tuple"),
        ("draw.number(-9, 9)))", "draw.count(9, 1)))", r"from 9 to 1 is empty \(checks.py, line 3\)"),
        ("draw.number(-9, 9)))", "__import__('random').random()))", "every random value from `draw`"),
        ("inputs=lambda", "own=(1, 2), inputs=lambda", "must be functions"),
        (", inputs=lambda draw: (draw.number(-9, 9), draw.number(-9, 9))", "", "needs inputs="),
    ],
)
def test_a_slip_in_the_inputs_is_named(course, old, new, complaint):
    assert re.search(complaint, checked(course, WITH_INPUTS.replace(old, new), ok=False))
