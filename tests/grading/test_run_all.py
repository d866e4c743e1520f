"""A notebook earns what it had when each problem ended, and a person marks what only we cannot run."""

import base64
import copy
import io
from dataclasses import dataclass, field

import pytest
from damage import add, as_bytes, cell, index, source, write
from PIL import Image

from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records

BURN = "import time\ndef burn(seconds):\n    end = time.process_time() + seconds\n"
BURN += "    while time.process_time() < end: pass\n"
CATCHES_OVERFLOW = """
np.seterr(over="raise")
def sigmoid(z):
    try:
        return 1 / (1 + np.exp(-z))
    except FloatingPointError:
        return (1 + np.tanh(z / 2)) / 2
"""
PASSED = "✓ twice: passes this self-check. Marking tries other inputs too.\n"


def picture(colour):
    content = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(content, format="png")
    return content.getvalue()


def encoded(colour):
    return base64.b64encode(picture(colour)).decode()


@dataclass
class Case:
    cells: dict = field(default_factory=dict)  # new sources, by id
    added: dict = field(default_factory=dict)  # new cells, by the id of the one before
    files: dict = field(default_factory=dict)
    outputs: dict | None = None  # with these, the notebook is saved as one whose cells have all been run
    lost: set = field(default_factory=set)
    held: set = field(default_factory=set)
    flag: str | None = None
    essay: str = ""


def twice(body, before="", **more):
    return Case({"T-twice-answer": f"{before}\ndef twice(x):\n    return {body}"}, **more)


def said(text):
    return [{"output_type": "stream", "name": "stdout", "text": text}]


def raised(name):
    return [{"output_type": "error", "ename": name, "evalue": "", "traceback": []}]


# No Python accepts this, so it stands for whatever a newer one than the grader's does.
NEWER_SYNTAX = "def twice(x):\n    return x ** ** 2"
TWICE = {"T-twice"}
SUMS = "t_sum = my_T.m + my_T.n\nt_half = t_sum / 2"
CASES = {
    "clean": Case(outputs={"T-twice": said(PASSED)}),
    "our_name_in_a_line": twice("MY_UAT * x  # as _UAT does", "MY_UAT = 2"),
    "pylab": twice("2 * exp(0) * x", "%pylab inline", added={"A-recall": "exp = None"}),
    "seterr_after_the_last_problem": Case(added={"uat-farewell": "np.seterr(all='raise')"}),
    "seterr_in_a_later_problem": twice("2 * x + np.exp(-x)", added={"A-recall": "np.seterr(all='raise')"}),
    "class_attribute": twice("C.k * x", "class C:\n    k = 2", added={"A-values": "C.k = 5"}),
    "wrong_until_later": twice("C.k * x", "class C:\n    k = 5", added={"A-values": "C.k = 2"}, lost=TWICE),
    "helper_mended_in_its_problem": twice("k * x", "k = 5", added={"T-thrice": "k = 2"}),
    "timeit_sets_nothing": Case(added={"T-sums": "%%timeit\nt_sum = 1"}),
    "switched_off_by_a_magic": Case(added={"T-sums": "%%script false\n# Answer T.1\nt_sum = 1"}),
    "reset": twice("k * x", "k = 2", added={"T-twice": "%reset -f"}),
    "our_calls_leave_no_trace": Case(
        {
            "T-twice-answer": "calls = []\ndef twice(x):\n    calls.append(x)\n    return 2 * x",
            "T-thrice-answer": "def thrice(x):\n    return (2 + len(calls)) * x",
        }
    ),
    "helper_set_to_none": twice("2 * x if cap is None else cap", "cap = None", added={"A-values": "cap = 5"}),
    "helper_that_may_be_undefined": twice(
        "2 * x if 'cap' not in globals() else cap", added={"A-values": "cap = 5"}
    ),
    "never_reached": Case(
        added={"T-sums": "raise SystemExit  # an old attempt\nt_sum = 1"}, flag="set t_sum"
    ),
    "never_parsed": Case(added={"T-twice": "My old attempt was:\ntwice = abs"}, flag="set twice"),
    "corrected_after_an_error": twice(
        "x", added={"T-twice": "1 / 0\ntwice = lambda x: 2 * x"}, held=TWICE, flag="set twice"
    ),
    "silenced_output": Case(
        {"T-sums-ask": "my_T.m + my_T.n", "T-sums-answer": "t_sum = _\nt_half = t_sum / 2"},
        added={"T-sums-ask": "3.0;"},
    ),
    "await": twice("k * x", "async def two():\n    return 2\nk = await two()"),
    "autoreload": Case(
        {
            "T-sums-ask": "%load_ext autoreload\n%autoreload 2\nfrom mine import twice",
            "T-pick-ask": "%%writefile mine.py\ndef twice(x):\n    return 2 * x",
            "T-twice-answer": "pass",
        },
        files={"mine.py": "def twice(x):\n    return x"},
    ),
    "looking_ahead": twice("k * x", "k = 1\nuat.ask('A.1')\nuat.ask(\"A.2\")\nk = 2"),
    "text_file": twice("x * int(open('k.txt').read())", files={"k.txt": "2"}),
    "package": twice("helpers.k * x", "from lib import helpers", files={"lib/helpers.py": "k = 2"}),
    "huge_file_that_nothing_reads": Case(files={"film.mp4": bytes(65 * 2**20)}),
    # Time
    "every_call_takes_most_of_its_time": Case(
        {
            "T-sums-answer": f"{BURN}t_sum = my_T.m + my_T.n\nt_half = t_sum / 2\n" + "burn(0.3)\n" * 11,
            "T-twice-answer": "def twice(x):\n    burn(0.3)\n    return 2 * x",
        }
    ),
    "replays_are_free": Case(
        {
            "T-sums-answer": f"{BURN}t_sum = burn(0.35) or my_T.m + my_T.n\nt_half = t_sum / 2",
            "T-twice-answer": "def twice(x):\n    while True: pass\n" + "twice(1)\n" * 4,
            "T-thrice-answer": "k = burn(0.35) or 3\nthrice = lambda x: k * x",
        },
        lost=TWICE,
    ),
    # It ran for the student
    "newer_python": Case({"T-twice-answer": NEWER_SYNTAX}, outputs={}, held=TWICE, flag="SyntaxError"),
    "its_own_syntax_error": Case(
        {"T-twice-answer": NEWER_SYNTAX}, outputs={"T-twice-answer": raised("SyntaxError")}, lost=TWICE
    ),
    "syntax_error_never_run": Case({"T-twice-answer": NEWER_SYNTAX}, lost=TWICE),
    "older_numpy_in_a_function": twice(
        "np.float_(2 * x)", outputs={"T-twice": said(PASSED)}, held=TWICE, flag="self-check passed"
    ),
    "older_numpy_with_no_outputs": twice("np.float_(2 * x)", lost=TWICE, flag="another version"),
    "older_numpy_in_a_number": Case(
        {"T-sums-answer": "total = np.float_(my_T.m + my_T.n)\nt_sum = total\nt_half = t_sum / 2"},
        outputs={},
        held={"T-sums"},
        flag="np.float_",
    ),
    "file_not_handed_in": twice(
        "k * x", "k = int(open('k.txt').read())", outputs={}, held=TWICE, flag="k.txt"
    ),
    "wrong_after_passing_its_self_check": twice("8", outputs={"T-twice": said(PASSED)}, lost=TWICE),
    "unrelated_failure": twice("3 * x", "import absent", outputs={}, lost=TWICE),
    "import_in_try": twice(
        "double(x)",
        "try:\n    from absent import double\nexcept ImportError:\n    pass",
        lost=TWICE,
        flag="missing package",
    ),
    "import_in_try_that_ran": twice(
        "double(x)",
        "try:\n    from absent import double\nexcept ImportError:\n    double = abs",
        outputs={},
        held=TWICE,
        flag="No module named 'absent'",
    ),
    "import_in_try_not_needed": twice(
        "2 * x", "try:\n    import absent\nexcept ImportError:\n    pass", outputs={}
    ),
    "import_in_try_that_changes_nothing": twice(
        "k * x", "try:\n    import absent\nexcept ImportError:\n    k = 3", outputs={}, lost=TWICE
    ),
    "import_in_try_under_another_name": twice(
        "ab(x)",
        "try:\n    import absent as ab\nexcept ImportError:\n    ab = abs",
        outputs={},
        held=TWICE,
        flag="No module named 'absent'",
    ),
    "spoilt_after_its_self_check": Case(
        added={"T-thrice": "twice = 17"}, outputs={"T-twice": said(PASSED)}, lost=TWICE, flag="Several cells"
    ),
    # The cell of numbers gives them afresh, wherever it stands
    "numbers_changed_before_their_cell": Case({"T-sums-answer": SUMS}, added={"T--lesson": "my_T.m += 1"}),
    "numbers_changed_after_their_cell": Case(
        {"T-sums-answer": SUMS.replace("/ 2", "/ 3")}, added={"T--numbers": "my_T.m += 1"}, lost={"T-sums"}
    ),
    "numbers_fetched_again": Case(
        {"T-sums-answer": SUMS}, added={"T--numbers": "my_T.m += 1", "T-sums-ask": 'my_T = uat.numbers("T")'}
    ),
    # An answer given again outside its problem
    "old_copy_at_the_end": Case(added={"uat-farewell": "# Answer T.3\ntwice = abs"}, flag="sets twice again"),
    "corrected_at_the_end": twice(
        "x",
        added={"uat-farewell": "# Answer T.3\ntwice = lambda x: 2 * x"},
        held=TWICE,
        flag="sets twice again",
    ),
    # Pictures
    "attachment": Case({"T-why": "![p](attachment:my%20proof%20(1).png)"}, essay=encoded("red")),
    "picture_beside": Case(
        {"T-why": '<img src="p.png" width=300>'}, files={"p.png": picture("blue")}, essay=encoded("blue")
    ),
    "picture_inside": Case({"T-why": f"![p](data:image/png;base64,{encoded('tan')})"}, essay=encoded("tan")),
}


@pytest.fixture(scope="module")
def graded(built_with_t, tmp_path_factory):
    course = built_with_t.copy(tmp_path_factory.mktemp("run-all") / "course")
    for name, case in CASES.items():
        notebook = course.solved(name)
        for id, text in case.cells.items():
            write(notebook, id, text)
        for id, text in case.added.items():
            add(notebook, text, after=id)
        cell(notebook, "T-why")["attachments"] = {"my proof (1).png": {"image/png": encoded("red")}}
        for each in notebook["cells"] if case.outputs is not None else []:
            if each["cell_type"] == "code":
                each.update(execution_count=1, outputs=case.outputs.get(each.get("id"), []))
        for file, content in {"hw.ipynb": as_bytes(notebook), **case.files}.items():
            course.submit(name, content, file=file)
    course.uat("grade", "hw")
    course.standings, course.marks = course.status(), course.rows()
    return course


@pytest.mark.parametrize("name", CASES)
def test_each_gets_its_right_score(graded, name):
    case, standing = CASES[name], graded.standings[name]
    scores = {row: score for who, row, score, most, _ in graded.marks if who == name and score != most}
    assert scores == {"T-why": None} | dict.fromkeys(case.lost, 0) | dict.fromkeys(case.held)
    assert standing["state"] == ("held" if case.held else "graded")
    flags = [flag for flag in standing["flags"] if "wait for hand marks" not in flag]
    assert case.flag in " ".join(flags) if case.flag else not flags, flags
    if case.essay:
        assert f'src="data:image/png;base64,{case.essay}"' in graded.feedback(name)
        assert case.essay in (graded.root / "autograded" / name / "hw/hw.ipynb").read_text()


@pytest.mark.parametrize(("in_place", "pasted", "score"), [("{key}", "1", 2), ("1", "{key}", None)])
def test_a_question_and_answer_pasted_into_a_later_problem(t_course, in_place, pasted, score):
    notebook = t_course.solved("ann")
    marker, key, half = source(cell(notebook, "T-sums-answer")).split("\n")
    copies = copy.deepcopy([cell(notebook, "T-sums-ask"), cell(notebook, "T-sums-answer")])
    for each, value in ((cell(notebook, "T-sums-answer"), in_place), (copies[1], pasted)):
        each["source"] = f"{marker}\nt_sum = {value.format(key=key.split()[-1])}\n{half}"
    after = index(notebook, "A-values") + 1
    notebook["cells"][after:after] = copies
    t_course.submit("ann", notebook)
    t_course.uat("grade", "hw")
    assert [got for _, row, got, _, _ in t_course.rows() if row == "T-sums"] == [score]


def test_a_function_may_catch_the_overflow_that_it_asks_numpy_to_raise(course):
    notebook = course.solved("ann")
    write(notebook, "A-sigmoid-answer", CATCHES_OVERFLOW)
    course.submit("ann", notebook)
    course.uat("grade", "hw")
    assert course.status()["ann"]["score"] == 12


def test_a_person_can_settle_a_held_part(graded, tmp_path):
    course = graded.copy(tmp_path / "course")
    course.uat("mark", "hw", "older_numpy_in_a_function", "T.3", "1")
    standing = course.status()["older_numpy_in_a_function"]
    assert (standing["state"], standing["auto_score"]) == ("graded", standing["auto_max"])


def test_a_changed_data_file_is_graded_again(graded, tmp_path):
    course = graded.copy(tmp_path / "course")
    course.submit("text_file", "3", file="k.txt")
    assert "1 run now" in course.uat("grade", "hw", "--student", "text_file")
    assert ("text_file", "T-twice", 0, 1, 0) in course.rows()


PARAMETRIZED = '''
import pytest
from autograder.bank import check

@check("twice", points=1)
@pytest.mark.parametrize("x", [1, -2, pytest.param(3, marks=pytest.mark.skip)])
def test_twice(student, x):
    """It doubles."""
    assert student(x) == pytest.approx(2 * x), "It does not."

@pytest.mark.parametrize("x", [1, 2])
@check("thrice")
def test_thrice(student, x):
    """It triples."""
    if student(x) != 3 * x:
        pytest.fail("It does not triple.")
'''


def test_a_parametrized_check_needs_every_case(t_course):
    (t_course.root / "problems/T/checks.py").write_text(PARAMETRIZED)
    t_course.submit("right", t_course.solved("right"))
    wrong = t_course.solved("wrong")
    write(wrong, "T-twice-answer", "twice = lambda x: 2 * abs(x)")
    write(wrong, "T-thrice-answer", "thrice = lambda x: 3")
    t_course.submit("wrong", wrong)
    t_course.uat("grade", "hw")
    assert {id: each["auto_score"] for id, each in t_course.status().items()} == {"right": 17, "wrong": 15}
    with Gradebook(t_course.loaded) as gradebook:
        parts = Records(gradebook, "hw").record("wrong").result.parts
    assert [part.verdicts[0].reason for part in parts[2:4]] == ["It does not.", "It does not triple."]


DRAWS = '''
from autograder.bank import check

@check("twice")
def test_twice(student):
    """It draws a line."""
    (axes,) = student.figure(2)
    assert len(axes["lines"]) == 1

@check("thrice")
def test_thrice(student):
    """It runs."""
    student(1)
'''


def test_a_figure_counts_once_it_has_been_displayed(t_course):
    (t_course.root / "problems/T/checks.py").write_text(DRAWS)
    for student, shown in {"displayed": "display(plt.gcf())", "unseen": "pass"}.items():
        notebook = t_course.solved(student)
        write(
            notebook, "T-twice-answer", f"def twice(x):\n    plt.plot([0, x])\n    {shown}\n    plt.close()"
        )
        t_course.submit(student, notebook)
    t_course.uat("grade", "hw")
    assert [score for _, row, score, _, _ in t_course.rows() if row == "T-twice"] == [1, 0]
