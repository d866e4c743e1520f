"""What a student reads about a function that fails, through the real grader."""

import html
import re
import shutil

import pytest
from damage import cell, write
from kit import ROOT, SMALL, CourseFixture

from autograder.bank.finding import Bank

CHECKS = '''
from autograder.bank import check, require_close


def numbers(draw):
    return (draw.number(-9000, 9000),)


@check("twice", inputs=numbers, edges=[(777.25,)])
def test_twice(student, case):
    """It doubles."""
    (x,) = case
    assert student(x) == 2 * x, f"Twice {x} is {2 * x}."


@check("thrice", points=0.5, inputs=numbers)
def test_thrice(student, case):
    """It triples."""
    require_close(student(*case), 3 * case[0])


@check("thrice", points=0.5, inputs=numbers)
def test_again(student, case):
    """It still triples."""
    require_close(student(*case), 3 * case[0])
'''
RECORDER = (
    "seen = []\ndef twice(x):\n    seen.append(x)\n    open('log', 'a').write(f'{x} ')\n    return 2 * x"
)
PUBLIC_SPY = "def thrice(x):\n    twice(x)\n    "
ANSWERS = {
    "right": {},
    "negative": {"twice": "def twice(x):\n    return 2 * abs(x)"},
    "crash": {"twice": "def twice(x):\n    y = {0: 0}\n    return y[x]"},
    "markup": {"twice": "def twice(x):\n    raise ValueError('<script>alert(1)</script>')"},
    "edge": {"twice": "def twice(x):\n    return 0 if x == 777.25 else 2 * x"},
    "loop": {"thrice": "def thrice(x):\n    while True:\n        pass"},
    "tired": {"twice": "seen = []\ndef twice(x):\n    seen.append(x)\n    return x * (2 + (len(seen) > 9))"},
    "default": {"twice": "def twice(x, out=[]):\n    out.append(2 * x)\n    return sum(out[-2:])"},
    "singular": {"twice": "def twice(x):\n    return np.linalg.inv([[0.0]])"},
    "raises": {"twice": RECORDER, "thrice": PUBLIC_SPY + "raise ValueError(seen[::-1])"},
    "returns": {"twice": RECORDER, "thrice": PUBLIC_SPY + "return seen[::-1]"},
    "reads": {"twice": RECORDER, "thrice": PUBLIC_SPY + "return open('log').read()"},
}


def graded(root, secret):
    course = CourseFixture.new(root, SMALL.replace('["A"]', '["T"]'))
    shutil.copytree(ROOT / "tests/sample_problems", root / "problems")
    (root / "problems/T/checks.py").write_text(CHECKS)
    (root / ".uat/secret").write_text(secret)
    course.uat("build")
    for student, answers in ANSWERS.items():
        notebook = course.solved(student)
        for name, source in answers.items():
            write(notebook, f"T-{name}-answer", source)
        course.submit(student, notebook)
    course.uat("grade", "hw", "-j", 1)
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return graded(
        tmp_path_factory.mktemp("counterexamples") / "course", "one secret, long enough to be taken"
    )


def shown(course, student):
    """Each call and result on the feedback page."""
    return list(
        map(html.unescape, re.findall(r'(?s)<pre class="call">(.*?)</pre>', course.feedback(student)))
    )


def test_the_simplest_failing_call_is_shown_with_its_result_and_what_was_required(course):
    assert shown(course, "right") == []
    call, result = shown(course, "negative")
    assert re.fullmatch(r"twice\(-1(\.0)?\)", call) and float(result) == 2
    assert re.search(r"Twice -1(\.0)? is -2", course.feedback("negative"))
    pasted = {}
    exec(f"{ANSWERS['negative']['twice']}\nresult = {call}", pasted)
    assert repr(pasted["result"]) == result


def test_an_exception_comes_with_its_own_message_and_line(course):
    assert shown(course, "crash") == ["twice(1.0)"]
    assert "KeyError: 1.0, in: return y[x]" in course.feedback("crash")


def test_a_librarys_exception_keeps_its_name(course):
    assert "LinAlgError: Singular matrix" in course.feedback("singular")


def test_a_call_that_fails_only_after_others_says_so(course):
    for student, keeps_state in (("tired", True), ("default", True), ("raises", False), ("negative", False)):
        assert ("only after other calls" in course.feedback(student)) == keeps_state


def test_a_generator_that_fails_in_the_search_costs_only_the_counterexample(course, tmp_path):
    course = course.copy(tmp_path / "course")
    rare = "x = draw.number(-9000, 9000)\n    return (x + 0 / (x + 1),)"
    course.edit("problems/T/checks.py", "return (draw.number(-9000, 9000),)", rare)
    course.uat("grade", "hw", "--student", "negative")
    assert "It fails on one of the hidden inputs" in course.feedback("negative")


def test_a_message_stays_text(course):
    assert "ValueError: &lt;script&gt;" in course.feedback("markup")
    assert "<script>alert" not in course.feedback("markup")


def test_an_edge_is_shown_where_nothing_else_fails(course):
    assert shown(course, "edge") == ["twice(777.25)", "0"]


def test_an_endless_loop_is_shown_once(course):
    assert shown(course, "loop") == ["thrice(0.0)"]
    assert course.feedback("loop").count("perhaps in an endless loop") == 1
    assert "It fails on the same call as above." in course.feedback("loop")


def test_nothing_that_a_function_records_in_marking_is_shown(course, tmp_path):
    checks = Bank(course.root / "problems")["T"].folder.checks
    seed = course.loaded.seed("hidden inputs", "hw")
    hidden = {repr(x) for (x,) in checks[0].cases.for_marking(seed, None) if x % 1}
    assert len(hidden) >= 3
    for student in ("raises", "returns", "reads", "tired"):
        assert shown(course, student), "a public call is shown"
        assert not any(number in course.feedback(student) for number in hidden)
    other = graded(tmp_path / "other", "another secret, long enough to be taken")
    assert all(shown(other, student) == shown(course, student) for student in ANSWERS)


def test_staff_see_the_call_too(course):
    assert "Try: twice(-1" in (course.root / "autograded/negative/hw/hw.ipynb").read_text()


@pytest.mark.parametrize(("their_check", "is_held"), [("twice(4), 8", False), ("twice(-4), -8", True)])
def test_an_older_self_check_that_passed_is_judged_as_it_was(course, tmp_path, their_check, is_held):
    """Only a self-check that passed for the student and fails for us shows that the machines differ."""
    course = course.copy(tmp_path / "course")
    notebook = course.solved("earlier")
    course.edit("problems/T/text.md", "uat.expect(twice(4), 8)", "uat.expect(twice(-1), -2)")
    course.uat("build")
    write(notebook, "T-twice-answer", ANSWERS["negative"]["twice"])
    passed = {"output_type": "stream", "name": "stdout", "text": "✓ twice: passes this self-check.\n"}
    source = f'with uat.self_check("twice"):\n    uat.expect({their_check})'
    cell(notebook, "T-twice").update(source=source, outputs=[passed])
    course.submit("earlier", notebook)
    assert ("self-check passed" in course.uat("grade", "hw", "--student", "earlier")) == is_held
