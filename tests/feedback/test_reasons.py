"""Every cross has a reason, and the reason is true."""

import html
import re
import shutil
from dataclasses import replace

import pytest
from damage import add, write
from kit import ROOT, SMALL, CourseFixture

from autograder.bank.blanks.number import Number
from autograder.bank.marker import BlankVerdict
from autograder.bank.results import PartResult
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.integrations.gradescope.results import outcome_of
from autograder.render.lines import Explainer
from autograder.render.notebook import answered
from autograder.render.paper import boxes

SUM = "t_sum = my_T.m + my_T.n\n"
NO_TWICE = "def twice(x):\n    return ..."
THRICE = "def thrice(x):\n    return twice(x) + x"
UNANSWERED, WRONG = "twice (T.3), which is unanswered", "twice (T.3), which was marked wrong"

# The answer cells that are changed, the part to read, what it must say, and what it must not.
CASES = {
    "number": ({"sums": SUM + "t_half = 1234.5"}, "T.1", "not within ±0.001 of the right value", "uses"),
    "follows": ({"sums": SUM + "t_sum += 1\nt_half = t_sum / 2"}, "T.1", "follows correctly", "uses"),
    "refused": ({"sums": "t_sum = 9000\nt_half = 4500"}, "T.1", "but earns no marks", "uses"),
    "unreadable": ({"sums": SUM + "t_half = 'half'"}, "T.1", "not a number", "not within"),
    "choice": ({"pick": "t_pick = 'abc'.replace(RIGHT, '')[0]"}, "T.2", "not the right option", "within"),
    "unquoted": ({"pick": "t_pick = a"}, "T.2", "name 'a' is not defined", "unanswered"),
    "nothing": ({"pick": "t_pick = print('a')"}, "T.2", "t_pick has no value", "Nothing in"),
    "untouched": ({"pick": "t_pick = ..."}, "T.2", "Not answered", "your code"),
    "misspelt": ({"twice": "def twise(x):\n    return 2 * x"}, "T.3", "a value to twice", "✗"),
    "syntax": ({"twice": "def twice(x)\n    return 2 * x"}, "T.3", "SyntaxError", "Not answered"),
    "loop": ({"twice": "def twice(x):\n    while True: pass"}, "T.3", "more than 0.5 seconds", "raised"),
    "crash": ({"twice": "import os\ndef twice(x):\n    os._exit(1)"}, "T.3", "crashed", "raised"),
    "no_helper": ({"twice": NO_TWICE, "thrice": THRICE}, "T.4", UNANSWERED, "not defined"),
    "no_helper_behind_own": (
        {
            "twice": NO_TWICE,
            "thrice": "def thrice(x):\n    return go(x) + x\ndef go(x):\n    return twice(x)",
        },
        "T.4",
        UNANSWERED,
        "not defined",
    ),
    "no_helper_in_cell": (
        {"twice": NO_TWICE, "thrice": "two = twice(1)\ndef thrice(x):\n    return two * x + x"},
        "T.4",
        "twice (T.3) is unanswered",
        "'twice' is not defined",
    ),
    "wrong_helper": ({"twice": "def twice(x):\n    return x", "thrice": THRICE}, "T.4", WRONG, "unanswered"),
    "broken_helper": ({"twice": "def twice(x)\n    return x", "thrice": THRICE}, "T.4", WRONG, "unanswered"),
    "right_helper": ({"thrice": "def thrice(x):\n    return twice(x)"}, "T.4", "not the right ones", "uses"),
    "unused_helper": ({"twice": NO_TWICE, "thrice": "def thrice(x):\n    return x"}, "T.4", "✗", "twice"),
    "no_number": (
        {"sums": "t_sum = ...\nt_half = t_sum / 2"},
        "T.1",
        "t_sum (T.1), which is unanswered",
        "within",
    ),
    "earlier_error": (
        {"sums": SUM + "t_half = t_sum / 2\nk = 1 / 0", "pick": "t_pick = 'abc'[k]"},
        "T.2",
        "did not finish. ZeroDivisionError: division by zero, in: k = 1 / 0",
        "unanswered",
    ),
    "earlier_error_in_call": (
        {"twice": "k = 2 / 0\ndef twice(x):\n    return k * x"},
        "T.3",
        "did not finish. ZeroDivisionError",
        "unanswered",
    ),
    "mended_error": ({"sums": SUM + "k = 1 / 0\nk = 999\nt_half = k"}, "T.1", "not within", "relies on"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = CourseFixture.new(tmp_path_factory.mktemp("reasons") / "course", SMALL.replace('"A"', '"T"'))
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    handout = course.handout()
    choice = handout.problems[0].short_blanks[-1]
    for student, (cells, *_) in CASES.items():
        notebook = course.solved(student)
        right = repr(choice.key_for(handout.variants(student)["T"]))
        for part, source in cells.items():
            write(notebook, f"T-{part}-answer", source.replace("RIGHT", right))
        course.submit(student, notebook)
    course.submit("empty", answered(handout, "empty", {}))
    course.submit("one_answer", answered(handout, "one_answer", {"t_sum": "t_sum = 1"}))
    elsewhere = answered(handout, "elsewhere", {})
    add(elsewhere, "For T.5: the two remainders make a pair.", kind="markdown")
    course.submit("elsewhere", elsewhere)
    course.uat("grade", "hw")
    return course


def result_of(course, student):
    with Gradebook(course.loaded) as gradebook:
        return Records(gradebook, "hw").record(student).result


def section(course, student, number):
    markup = re.search(rf'(?s)<section[^>]* id="{number}">(.*?)</section>', course.feedback(student))[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def on_gradescope(course, student, number):
    tests = outcome_of(course.handout(), result_of(course, student), "visible").results["tests"]
    return next(test["output"] for test in tests if test["name"].startswith(number)).replace("`", "")


@pytest.mark.parametrize("student", CASES)
def test_the_reason_says_what_happened(course, student):
    _, number, said, not_said = CASES[student]
    for text in (section(course, student, number), on_gradescope(course, student, number)):
        assert said in text and not_said not in text


def test_the_formgrader_has_the_same_reasons(course):
    assert "of the right value" in (course.root / "autograded/number/hw/hw.ipynb").read_text()


def test_no_cross_is_bare(course):
    crosses = [
        cross
        for student in CASES
        for cross in re.findall(r'(?s)<li class="wrong">.*?</li>', course.feedback(student))
    ]
    assert len(crosses) > 15
    assert all(re.search(r'<div class="error">[A-Z]', cross) for cross in crosses)


def test_only_an_empty_notebook_is_called_empty(course):
    assert "holds no answers" in course.feedback("empty").partition("What to mend")[0]
    assert "holds no answers" in on_gradescope(course, "empty", "Submission")
    for student in ("one_answer", "elsewhere"):
        assert "holds no answers" not in course.feedback(student) + on_gradescope(
            course, student, "Submission"
        )


def test_an_essay_that_may_be_elsewhere_is_not_called_unanswered(course):
    assert "Not answered" in section(course, "empty", "T.5")
    assert "Not answered" not in section(course, "elsewhere", "T.5")


def test_an_earlier_releases_result_gains_reasons(course):
    handout, result = course.handout(), result_of(course, "no_helper")
    problem = handout.problems[0]
    stored = {
        "sums": [BlankVerdict("t_sum", 1, "wrong", given="7"), BlankVerdict("t_half", 1, "right", given="8")],
        "twice": [BlankVerdict("twice", 1, "blank")],
        "thrice": [
            BlankVerdict("thrice", 0.5, "wrong", reason="Your code uses twice, which is not defined."),
            BlankVerdict("thrice", 0.5, "wrong"),
        ],
    }
    parts = [PartResult.of(problem, part, stored.get(part.name, [])) for part in problem.parts]
    explainer = Explainer(handout, replace(result, parts=parts))
    assert [line.reason for part in problem.parts for line in explainer.lines(problem, part)] == [
        "This is not within ±0.001 of the right value.",
        "",
        "",
        "Your code uses `twice` (T.3), which is unanswered.",
        "Its result does not pass this check.",
    ]


def test_on_paper_an_earlier_answer_is_called_by_its_box(course):
    handout, result = course.handout(), result_of(course, "follows")
    explainer = Explainer(handout, result, {box.blank.name: box.label for box in boxes(handout)})
    _, line = explainer.lines(handout.problems[0], handout.problems[0].parts[0])
    assert "follows correctly from your answer Q1.1," in line.reason


def test_a_function_behind_a_wrong_helper_is_folded_below_that_cause(course):
    shown, _, folded = section(course, "wrong_helper", "T.4").partition("How it fails")
    assert WRONG in shown and "not the right ones" in folded and "return twice(x) + x" in folded
    assert "How it fails" not in section(course, "right_helper", "T.4")


def test_a_count_is_asked_for_exactly():
    count = Number("n", "n", lambda v: 3, tolerance=0)
    assert "exactly" in count.why_wrong("4") and "whole number" in count.why_wrong("3.5")
    assert "2.999999996" in count.unshown_fault(2.999999996)  # which is stored as 3
    assert not count.unshown_fault(4.0) and not count.unshown_fault(3.5)
