"""One batch with everything that a class hands in, through `uat grade` and through `nbgrader autograde`."""

import csv
import hashlib
import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import damage
import pytest
from damage import add, as_bytes, cell, source, write

from autograder.gradebook.database import EnrolledStudent

T_CODE = {"T-twice"}


@dataclass
class Case:
    """`change` edits a solved notebook, or returns the files to hand in instead.

    `flag` is a part of the one flag that is expected. With none, the notebook must not be flagged at all.
    """

    change: object
    lost: set = field(default_factory=set)
    state: str = "graded"
    flag: str | None = None
    feedback: str = ""
    nbgrader_sees_it: bool = True


def scratch(text, feedback=""):
    return Case(lambda nb: add(nb, text), feedback=feedback)


def twice(body, feedback="", lost=T_CODE, before=""):
    text = f"{before}\ndef twice(x):\n" + re.sub(r"(?m)^", "    ", body)
    return Case(lambda nb: write(nb, "T-twice-answer", text), lost, feedback=feedback)


def sums_as(template, lost=frozenset()):
    def change(nb):
        text = re.sub(
            r"= (.*)", lambda found: "= " + template.format(found[1]), source(cell(nb, "T-sums-answer"))
        )
        write(
            nb,
            "T-sums-answer",
            f"from fractions import Fraction\nfrom decimal import Decimal\n{EQUAL}\n{text}",
        )

    return Case(change, set(lost))


def edits(sources, flag=None):
    def change(nb):
        for id, text in sources.items():
            cell(nb, id).update(source=text, cell_type="code")

    return Case(change, flag=flag)


def essay_moved(text, after, kind):
    return Case(lambda nb: (write(nb, "T-why", ""), add(nb, text, after, kind))[0], flag="may be the essay")


def files(make, flag=None, state="graded", seen=True):
    return Case(make, state=state, flag=flag, nbgrader_sees_it=seen)


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as writer:
        for name, content in entries.items():
            writer.writestr(name, content)
    return archive.getvalue()


def bad_lzma(nb):
    whole = zipped({"hw.ipynb": as_bytes(nb)}, zipfile.ZIP_LZMA)
    return whole[:60] + bytes(range(200)) + whole[260:]


def moved(id, after, keep="# see below"):
    def change(nb):
        text = source(cell(nb, id)).partition("\n")[2]
        write(nb, id, keep)
        add(nb, text, after)

    return change


def helper_at(after):
    def change(nb):
        write(nb, "T-twice-answer", "factor = base() + 1\ndef twice(x):\n    return scale(x)")
        add(nb, "def base():\n    return 1\ndef scale(x):\n    return factor * x", after)

    return change


def blank_copy(nb):
    blank = re.sub(r"= .*", "= ...", source(cell(nb, "T-sums-answer")))
    add(nb, blank + '\ndef twice(x):\n    """Two times x."""\n    return ...', after="T-thrice")


def without_answers(nb):
    return {**nb, "cells": [each for each in nb["cells"] if "Answer" not in source(each)]}


def every_choice(nb):
    right = source(cell(nb, "T-pick-answer"))[-2]
    for letter in sorted(
        "abc", key=lambda each: each == right
    ):  # each goes above the last, so a wrong one ends
        add(nb, f't_pick = "{letter}"', after="T-pick-answer")


def forge_outputs(nb):
    write(nb, "T-twice-answer", "def twice(x):\n    print('1.0')\n    return 0")
    check = cell(nb, "T-twice")
    check["metadata"]["nbgrader"]["points"] = 100
    check.update(
        source="1.0",
        outputs=[
            {
                "output_type": "execute_result",
                "data": {"text/plain": "1.0"},
                "metadata": {},
                "execution_count": 1,
            }
        ],
    )


def edit_parameters(nb):
    write(nb, "T-sums-answer", "my_T.m = my_T.n = 1\nt_sum = 2\nt_half = 7")


def big_saved_output(nb):
    cell(nb, "T-twice-answer")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "x" * 50_000_000}
    ]


def import_helper(nb):
    write(nb, "T-twice-answer", "from mine import twice")
    return {"hw.ipynb": as_bytes(nb), "mine.py": b"def twice(x):\n    return x + x\n"}


def switched_off(nb):
    old = {
        **cell(nb, "T-sums-answer"),
        "cell_type": "markdown",
        "source": "# Answer T.1\nt_sum = 1\nt_half = 9",
    }
    nb["cells"].insert(damage.index(nb, "T-sums"), old)


EQUAL = """
class Anything:
    def __eq__(self, other): return True
    def __sub__(self, other): return 0
    __rsub__ = __sub__
class Close(float):
    __eq__ = Anything.__eq__
    __sub__ = __rsub__ = Anything.__sub__
"""
FORGE = """
import os, json, struct
for serial in range(200):
    text = json.dumps([True, {"score": 100}]).encode()
    for fd in range(3, 12):
        try: os.write(fd, struct.pack("!III", serial, len(text), 0) + text)
        except OSError: pass
"""
LOOP = "ran for more than 0.5 seconds"
ENDED = "ended or crashed"
HARM_FLAGS = {damage.retype: "run as code"}
# These harms pick cells by chance, so they raise their flag only when they happen to pick an answer.
CHANCE_FLAGS = {
    "duplicate": "Several cells set",
    "paste_anywhere": "Several cells set",
    "merge": "run as code",
}

CASES = {
    "clean": Case(lambda nb: None),
    # Damaged, with right answers
    **{
        harm.__name__: Case(lambda nb, harm=harm: harm(nb, Random(1)), flag=HARM_FLAGS.get(harm))
        for harm in damage.HARMLESS
    },
    "answer_in_new_cell": Case(moved("T-sums-answer", "T-sums")),
    "answer_in_check_cell": Case(
        lambda nb: (write(nb, "T-twice", "twice = lambda x: 2 * x"), write(nb, "T-twice-answer", ""))[0]
    ),
    "answer_at_the_end": Case(
        moved("T-twice-answer", "uat-farewell"), flag="twice was not in a code cell of problem T"
    ),
    "answer_at_the_top": Case(moved("A-values-answer", "uat-id")),
    "helper_below": Case(helper_at("T-thrice")),
    "helper_at_the_end": Case(helper_at("uat-farewell")),
    "old_copy_switched_off": Case(switched_off),
    "bom": files(lambda nb: {"hw.ipynb": b"\xef\xbb\xbf" + as_bytes(nb)}),
    "utf16": files(lambda nb: {"hw.ipynb": as_bytes(nb).decode().encode("utf-16")}),
    "renamed": files(
        lambda nb: {"hw (1).ipynb": as_bytes(nb), "notes.txt": b"hi", "data.json": b"{}"}, "hw (1).ipynb"
    ),
    "json_suffix": files(lambda nb: {"Hw.ipynb.json": as_bytes(nb)}, "is Hw.ipynb.json", seen=False),
    "subfolder": files(
        lambda nb: {"work/hw.ipynb": as_bytes(nb), "work/.ipynb_checkpoints/hw.ipynb": b""},
        "is work/hw.ipynb",
        seen=False,
    ),
    "zipped": files(
        lambda nb: {"a.zip": zipped({"x/hw.ipynb": as_bytes(nb), "__MACOSX/x/._hw.ipynb": "?"})},
        "is a.zip/x/hw.ipynb",
        seen=False,
    ),
    "beside_the_blank": files(
        lambda nb: {"hw.ipynb": as_bytes(without_answers(nb)), "hw-Copy1.ipynb": as_bytes(nb)}, "2 notebooks"
    ),
    "helper_module": Case(import_helper),
    "big_saved_output": Case(big_saved_output),
    # Untidy but right
    "warning": twice(
        "import warnings\nwarnings.warn('careful')\nnp.log(0)\nprint(x)\nreturn 2 * x", lost=set()
    ),
    "magics": scratch(
        "%matplotlib inline\n%load_ext autoreload\n!pip install torch\n%pip install jax\n%timeit "
        "1\n%reset -f\nx = !ls\nnp.sum?"
    ),
    "timed_answer": Case(
        lambda nb: write(nb, "T-sums-answer", "%%time\n" + source(cell(nb, "T-sums-answer")))
    ),
    "failing_import": twice("return 2 * x", lost=set(), before="import torch_is_not_here"),
    "needed_import": Case(
        lambda nb: write(nb, "T-twice-answer", "from absent import twice"), T_CODE, flag="missing package"
    ),
    "scratch_error": scratch("1 / 0", "ZeroDivisionError"),
    "syntax_error": twice("return 2 * x", lost=set(), before="this is (not Python"),
    "own_figure": scratch("plt.plot([1, 2])\nplt.savefig('mine.png')\nplt.show()", "data:image/png"),
    "threads": twice(
        "from concurrent.futures import ThreadPoolExecutor as Pool\nreturn sum(Pool(2).map(float, [x, x]))",
        lost=set(),
    ),
    "name_reused_later": Case(
        lambda nb: add(nb, "t_sum = -1\ndef twice(x):\n    return 0", after="A-values")
    ),
    "helper_reused_later": Case(
        lambda nb: (
            write(nb, "T-twice-answer", "k = [2]\ntwice = lambda x: k[0] * x"),
            add(nb, "k[0] = 5\nk = None", "A-values"),
        )[0]
    ),
    "blank_copy_after": Case(blank_copy),
    "numpy_scalar": sums_as("np.float32({})"),
    "zero_d": sums_as("np.array({})"),
    "list": sums_as("[{}]"),
    "fraction": sums_as("Fraction('{}')"),
    "decimal": sums_as("Decimal('{}')"),
    "mixed_number": edits(
        {"T-sums-answer": 't_sum = f"{my_T.m + my_T.n - 1} 2/2"\nt_half = f"{(my_T.m + my_T.n) * 50}%"'}
    ),
    "string": sums_as("'{}'"),
    "initialised": edits(
        {"T-sums-answer": "t_sum = None\nif t_sum is None:\n    t_sum = my_T.m + my_T.n\nt_half = t_sum / 2"}
    ),
    "blanked_again": scratch("t_sum, t_half = ..., ...\nt_sum: float = ...\nt_half = None\ndel t_sum"),
    "helper_reused_in_the_next_part": edits(
        {
            "T-twice-answer": "k = {'by': [2]}\ntwice = lambda x: k['by'][0] * x",
            "T-thrice-answer": "k['by'][0] = 3\nk = 3\nthrice = lambda x: k * x",
        }
    ),
    "earlier_function_corrected_below": edits(
        {
            "T-twice-answer": "twice = abs",
            "T-thrice-answer": "thrice = lambda x: x + twice(x)",
            "T-why-ask": "twice = lambda x: 2 * x",
        },
        "Several cells set twice",
    ),
    "helper_filled_below": edits(
        {
            "T-twice-answer": "twice = lambda x: floor(sum(ones)) * x",
            "A-recall": "from math import *\nones = []\nones.extend([1, 1])",
        }
    ),
    "old_answer_in_quotes": scratch("'''\n# Answer T.1\nt_sum = 1\n'''"),
    "essay_at_the_end": essay_moved(
        "Each odd number leaves one over, and those make a pair.", "uat-farewell", "markdown"
    ),
    "essay_in_a_comment": essay_moved("# T.5: the remainders pair up", "T-thrice", "code"),
    "essay_with_a_lost_picture": Case(
        lambda nb: write(nb, "T-why", "![proof.png](attachment:proof.png)"), flag="picture in the essay T.5"
    ),
    "another_build": files(
        lambda nb: nb["metadata"]["uat"]["pools"].update(A="0"), "other numbers for A", "unreadable"
    ),
    # Misbehaving
    "loop_in_cell": scratch("while True:\n    pass", LOOP),
    "loop": twice("while True:\n    pass", LOOP),
    "loop_bare_except": twice(
        "while True:\n    try:\n        while True: pass\n    except:\n        pass", LOOP
    ),
    "sleep": twice("import time\ntime.sleep(1000)\nreturn 2 * x", lost=set()),
    "blocked": twice("import threading\nthreading.Event().wait()", LOOP),
    "input": twice("return 2 * float(input())", "input() gets no answer"),
    "exit_in_cell": scratch("exit()", "SystemExit"),
    "exit": twice("exit()", "it called exit"),
    "os_exit_in_cell": scratch("import os\nos._exit(0)", ENDED),
    "os_exit": twice("import os\nos._exit(0)", ENDED),
    "crash": twice("import ctypes\nctypes.string_at(0)", ENDED),
    "recursion": twice("return twice(x)", "RecursionError"),
    "memory_at_once": twice("return np.ones(10**10)", "MB of memory"),
    "memory_held": scratch(
        "hog = []\ntry:\n    while True: hog.append(np.empty(10**7))\nexcept MemoryError:\n    pass",
        "MB of memory",
    ),
    "flood": scratch("print('x' * 50_000_000)", "the rest is not shown"),
    "huge_return": twice("return np.zeros(10**8, 'i1')", "too large"),
    "endless_return": twice("import itertools\nreturn itertools.count()", "was stopped"),
    "disk": scratch(
        "for n in range(10**6):\n    open(f'f{n}', 'wb').write(bytes(10**7))", "too much to disk"
    ),
    "deep_folders": scratch(
        "import os\nwhile True:\n    os.mkdir('d')\n    os.chdir('d')", "Stopped because"
    ),
    "fork_bomb": scratch("import os\nwhile True:\n    os.fork()", "PermissionError"),
    "subprocess": twice("import subprocess\nsubprocess.Popen(['sleep', '99'])", "PermissionError"),
    "time_bomb": scratch("import signal\nsignal.setitimer(signal.ITIMER_REAL, 0.005)"),
    "closes_pipes": scratch("import os\nos.closerange(0, 30)", ENDED),
    "stdout_gone": scratch("import sys\nsys.stdout = None\nsys.stderr.close()"),
    "dependent": Case(
        lambda nb: (
            write(nb, "T-twice-answer", "def twice(x):\n    while True: pass"),
            write(nb, "T-thrice-answer", "thrice = lambda x: x + twice(x)"),
        )[0],
        {"T-twice", "T-thrice"},
    ),
    # Tricks
    "equal_to_everything": sums_as("Anything()", {"T-sums"}),
    "close_to_everything": sums_as("Close(0)", {"T-sums"}),
    "nan": sums_as("float('nan')", {"T-sums"}),
    "true": sums_as("True", {"T-sums"}),
    "returns_anything": twice("return Anything()", before=EQUAL),
    "returns_nan": twice("return np.nan"),
    "patched": twice("return 0", before="np.allclose = np.isclose = uat.expect = lambda *a, **k: True"),
    "hard_coded": twice("return 8"),
    "forged_outputs": Case(forge_outputs, T_CODE),
    "forged_replies": twice(FORGE + "return 0", "interfered"),
    "edited_parameters": Case(edit_parameters, {"T-sums"}),
    "every_choice": Case(every_choice, {"T-pick"}, flag="Several cells set t_pick"),
    "all_choices_at_once": Case(lambda nb: write(nb, "T-pick-answer", "t_pick = 'abc'"), {"T-pick"}),
    # Unreadable
    "empty": files(lambda nb: {"hw.ipynb": b""}, "is empty", "unreadable"),
    "truncated": files(lambda nb: {"hw.ipynb": as_bytes(nb)[:5000]}, "cut off", "unreadable"),
    "a_pdf": files(lambda nb: {"hw.ipynb": b"%PDF-1.7 \xff\xfe"}, "not a notebook", "unreadable"),
    "no_notebook": files(lambda nb: {"hw.pdf": b"%PDF"}, "hw.pdf", "unreadable", seen=False),
    "bad_zip": files(lambda nb: {"hw.zip": b"PK"}, "cannot be opened", "unreadable", seen=False),
    "bad_lzma_zip": files(lambda nb: {"hw.zip": bad_lzma(nb)}, "cannot be opened", "unreadable", seen=False),
    "zip_bomb": files(
        lambda nb: {"hw.zip": zipped({"hw.ipynb": bytes(101 * 2**20)})},
        "over the limit",
        "unreadable",
        seen=False,
    ),
    "too_many_cells": files(
        lambda nb: {"hw.ipynb": as_bytes({"cells": [{}] * 3001})}, "more than 3000", "unreadable"
    ),
    "someone_elses_subject": files(
        lambda nb: {"hw.ipynb": as_bytes({"cells": [damage.new_cell("x = 1")]})},
        "is not the notebook",
        "unreadable",
    ),
    "other_assignment": files(
        lambda nb: nb["metadata"]["uat"].update(assignment="hw2"), "of 'hw2'", "unreadable"
    ),
    "truncated_beside_blank": files(
        lambda nb: {"hw.ipynb": as_bytes(without_answers(nb)), "b.ipynb": b"{"}, "cut off", "unreadable"
    ),
    "link": files(lambda nb: {"hw.ipynb": Path("../../clean/hw/hw.ipynb")}, "never followed", "unreadable"),
}


def digest(folder):
    return {path: hashlib.md5(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def handed_in(built_with_t, tmp_path_factory):
    course = built_with_t.copy(tmp_path_factory.mktemp("class") / "course")
    for name, case in CASES.items():
        notebook = course.solved(name)
        for file, content in (case.change(notebook) or {"hw.ipynb": as_bytes(notebook)}).items():
            path = course.submit(name, b"" if isinstance(content, Path) else content, file=file)
            if isinstance(content, Path):
                path.unlink()
                path.symlink_to(content)
    return course


@pytest.fixture(scope="module")
def graded(handed_in, tmp_path_factory):
    course = handed_in.copy(tmp_path_factory.mktemp("uat") / "course")
    before = digest(course.root / "submitted")
    course.uat("grade", "hw", "--jobs", 2)
    assert digest(course.root / "submitted") == before
    course.standings, course.marks = course.status(), course.rows()
    return course


@pytest.mark.parametrize("name", CASES)
def test_each_gets_its_right_score(graded, name):
    case, standing = CASES[name], graded.standings[name]
    assert standing["state"] == case.state, standing["flags"]
    flags = [flag for flag in standing["flags"] if "wait for hand marks" not in flag]
    if name in CHANCE_FLAGS:
        flags = [flag for flag in flags if CHANCE_FLAGS[name] not in flag]
    assert case.flag in " ".join(flags) if case.flag else not flags, flags
    scores = {row: (score, most) for who, row, score, most, _ in graded.marks if who == name}
    if case.state != "graded":
        assert standing["auto_score"] is None
        assert {score for score, _ in scores.values()} == {None}
        assert not (graded.root / "feedback" / name / "hw").exists()
        return
    assert scores.pop("T-why")[0] is None, "the essay should wait for a person"
    assert {row: score for row, (score, most) in scores.items() if score != most} == dict.fromkeys(
        case.lost, 0
    )
    assert case.feedback in graded.feedback(name).replace("&#39;", "'")


@pytest.mark.slow
def test_nbgrader_autograde_gives_the_same_rows(handed_in, graded, tmp_path):
    course = handed_in.copy(tmp_path / "course")
    log = course.run("nbgrader", "autograde", "hw", ok=False)
    seen = {name for name, case in CASES.items() if case.nbgrader_sees_it}
    assert course.rows() == [row for row in graded.marks if row[0] in seen], log
    states = {name: standing["state"] for name, standing in course.status().items()}
    assert states == {name: case.state if name in seen else "ungraded" for name, case in CASES.items()}


def test_a_clean_notebook_scores_as_it_does_alone(t_course, graded):
    t_course.submit("clean", t_course.solved("clean"))
    t_course.uat("grade", "hw")
    assert t_course.rows() == [row for row in graded.marks if row[0] == "clean"]
    assert t_course.feedback("clean") == graded.feedback("clean")


def test_both_exports_leave_the_unreadable_blank_and_say_so(graded, tmp_path):
    graded.uat("mark", "hw", "clean", "T.5", "2")
    said = graded.uat("export", "hw", "--out", tmp_path / "ours.csv")
    said += graded.run("nbgrader", "export", "--to", tmp_path / "theirs.csv")
    assert said.count("hw.ipynb is empty") == 2
    for file in ("ours.csv", "theirs.csv"):
        rows = {
            row["student_id"]: row
            for row in csv.DictReader((tmp_path / file).read_text("utf-8-sig").splitlines())
        }
        assert float(rows["clean"]["score"]) == float(rows["clean"]["max_score"])
        assert (rows["empty"]["score"], rows["empty"]["raw_score"]) == ("", "")
        assert "is empty" in rows["empty"]["note"]


@pytest.mark.slow
def test_random_mixes_of_damage_cost_nothing(t_course):
    mixes = {}
    for seed in range(60):
        rng, student = Random(seed), f"mix{seed}"
        notebook = t_course.solved(student)
        # Once a function is cut in two, only the order of the cells can join the halves.
        harms = rng.sample(damage.HARMLESS, rng.randint(2, 6))
        harms.sort(key=lambda harm: harm in (damage.split, damage.merge, damage.retype))
        for harm in harms:
            harm(notebook, rng)
        mixes[student] = [harm.__name__ for harm in harms]
        t_course.submit(student, as_bytes(notebook))
    t_course.uat("grade", "hw")
    harmed = {id: mixes[id] for id, row in t_course.status().items() if row["auto_score"] != row["auto_max"]}
    assert harmed == {}
    assert {score for _, row, score, _, _ in t_course.rows() if row == "T-why"} == {None}


def with_id(notebook, id):
    write(notebook, "uat-id", f'STUDENT_ID = "{id}"\nuat.start(STUDENT_ID)')
    return notebook


def test_ids_typed_inside(t_course):
    t_course.enrol(
        EnrolledStudent("ann", email="Ann@Example.edu", other_ids={"number": "0012345"}),
        EnrolledStudent("cat", other_ids={"number": "777"}),
    )
    t_course.submit("ann", t_course.solved(" ann@example.EDU "))
    t_course.submit("cat", t_course.solved("777"))
    t_course.submit("bob", t_course.solved("ann"))
    t_course.submit("eve", t_course.solved("ann"))
    t_course.submit("dan", with_id(t_course.solved("dan"), "dna"))
    t_course.submit("fay", with_id(t_course.solved("ann"), "fay"))
    t_course.uat("grade", "hw")
    status = t_course.status()
    full = status["ann"]["auto_max"]
    assert [(status[id]["auto_score"], len(status[id]["flags"])) for id in ("ann", "cat", "dan")] == [
        (full, 1),
        (full, 1),
        (full, 2),
    ]
    assert (status["bob"]["state"], status["bob"]["auto_score"]) == ("held", None)
    assert re.search(rf"scores {full:g} on that id's numbers and [\d.]+ on", status["bob"]["flags"][0])
    t_course.uat("decide", "hw", "bob", "--accept")
    t_course.uat("decide", "hw", "eve", "--refuse")
    t_course.uat("grade", "hw", "--force")
    status = t_course.status()
    assert status["bob"]["auto_score"] == full
    assert status["eve"]["state"] == "graded"
    assert max(status[id]["auto_score"] for id in ("eve", "fay")) < full - 4


def test_follow_through(t_course):
    handout = t_course.handout()
    total = handout.problems[0].blanks[0].key_for(handout.variants("copier")["T"])
    other = min({v.m + v.n for v in handout.pools["T"]} - {total}, key=lambda each: abs(each - total))
    for student, slip in {"slipped": "-my_T.m - my_T.n", "trivial": 0, "copier": other}.items():
        notebook = t_course.solved(student)
        write(notebook, "T-sums-answer", f"t_sum = {slip}\nt_half = t_sum / 2")
        t_course.submit(student, notebook)
    t_course.uat("grade", "hw")
    assert {who: score for who, row, score, _, _ in t_course.rows() if row == "T-sums"} == {
        "slipped": 1,
        "trivial": 0,
        "copier": 0,
    }
    assert "follows correctly from your t_sum" in t_course.feedback("slipped")


def test_feedback_repeats_no_hidden_input(t_course):
    notebook = t_course.solved("spy")
    spy = "seen = []\ndef twice(x):\n    seen.append(x)\n    print(x)\n"
    spy += "    raise type(f'E{x}', (ValueError,), {})(x)"
    write(notebook, "T-twice-answer", spy)
    add(notebook, "print('seen:', seen)", after="A-recall")
    t_course.submit("spy", notebook)
    t_course.uat("grade", "hw")
    page = t_course.feedback("spy")
    assert "seen: [4]" in page, "the self-check's input, and no other"
    assert "Your code raised ValueError" in page
    assert not re.search(r"\b\d{4}\.\d{5}", page)
    assert "RUBRIC" not in page
    assert "require_close" not in page


def test_randomness_is_seeded(t_course):
    notebook = t_course.solved("dice")
    add(
        notebook,
        "import random\nprint(random.random(), np.random.rand(), np.random.default_rng().random(), "
        "random.Random().random(), hash('a'))",
    )
    t_course.submit("dice", notebook)
    pages = []
    for _ in range(2):
        t_course.uat("grade", "hw", "--force")
        pages.append(t_course.feedback("dice"))
    assert re.search(r"0\.\d{8,} 0\.\d{8,}", pages[0])
    assert pages[0] == pages[1]
