"""Shared paragraphs, and the helper modules that a course gives its students."""

import base64
import json
import re
import shutil
import zipfile
import zlib
from collections import Counter

import pytest
from kit import ROOT, CourseFixture

from autograder.bank.finding import BUILT_IN, Bank
from autograder.bank.public import public_sources
from autograder.bank.text import fill
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.gradebook.database import EnrolledStudent
from autograder.integrations.gradescope.bundle import decode_spec

SETTINGS = """
course.pool_size = 5
assignments.hw.problems = ["T"]
exams.lab.questions = [{ problem = "T", points = 5 }]
"""
PROBLEM, TEXT = "problems/T/problem.py", "problems/T/text.md"
HELPER, PRIVATE, PARAGRAPH = (f"problems/_shared/{name}" for name in ("adding.py", "answers.py", "add.md"))


@pytest.fixture(scope="module")
def sharing(tmp_path_factory):
    """T takes a paragraph, a public module and a private one from _shared/. `lab` has been issued."""
    course = CourseFixture.new(tmp_path_factory.mktemp("sharing") / "course", SETTINGS)
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    (course.root / "problems/_shared").mkdir()
    for path, text in {
        HELPER: "def plus(x, y):\n    return x + y\n",
        PRIVATE: "from .adding import plus\n\n\ndef doubled(x):  # SECRET\n    return plus(x, x)\n",
        PARAGRAPH: "Add << m >> and << n >>.\n",
        "problems/_shared/unused.py": "",
    }.items():
        (course.root / path).write_text(text)
    course.edit(TEXT, "Add << m >> and << n >>.", '<% include "add.md" %>')
    course.edit(PROBLEM, "cpu_seconds", 'public=["adding.py"], cpu_seconds')
    course.edit("problems/T/checks.py", "2 * x", "doubled(x)")
    course.edit("problems/T/checks.py", "require_close\n", "require_close\nfrom .answers import doubled\n")
    course.edit("problems/T/solutions.py", "return total", "return uat.plus(x, x)")
    course.enrol(EnrolledStudent("ann", email="ann@example.edu"))
    course.uat("build")
    course.uat("exam", "build", "lab", "--format", "notebook", "--spares", 0)
    return course


@pytest.fixture
def course(sharing, tmp_path):
    return sharing.copy(tmp_path / "course")


def frozen(course):
    return Exam(course.loaded, "lab").problems["T"]


def test_no_paragraph_of_the_built_in_problems_is_written_twice():
    lines = [line for path in BUILT_IN.glob("*/*.md") for line in path.read_text().splitlines()]
    assert [line for line, times in Counter(lines).items() if times > 1 and len(line) > 130] == []
    bank = Bank()
    assert r"\sigma(w_j x + \text{bias}_j)$. You may return" in bank["B"].folder.sections["question rising"]
    assert (
        r"\sigma(w_j x + \text{bias}_j)$. To try one, `uat.roughly(net)(x)`"
        in (bank["G"].folder.sections["question square"])
    )
    assert re.search(r'\\rho\(w_j.*roughly\(net, "relu"\)', bank["H"].folder.sections["question hat"])


def test_a_comment_never_reaches_students():
    assert fill("Add them.<# the answer is 7 #>", {}) == "Add them."


def test_students_get_the_named_module_and_no_other(sharing):
    cells = json.loads((sharing.root / "release/hw/hw.ipynb").read_text())["cells"]
    setup = "".join(next(cell["source"] for cell in cells if cell["id"] == "uat-setup"))
    packed = zlib.decompress(base64.b64decode(re.search(r'b64decode\("(.*?)"', setup)[1])).decode()
    assert set(json.loads(packed)["code"]) - set(public_sources([])) == {"adding"}
    assert "SECRET" not in packed
    names = {}
    exec(setup, names)
    assert names["uat"].plus(2, 3) == 5


def test_a_private_file_with_the_name_of_one_of_ours_is_not_sent(course):
    (course.root / "problems/T/targets.py").write_text("# SECRET")
    course.edit(PROBLEM, '"adding.py"', '"targets"')
    sources = public_sources([course.loaded.bank["T"]])
    assert "class Target" in sources["targets"] and "SECRET" not in str(sources)


def test_an_edit_to_a_shared_file_redoes_the_marks(course):
    course.submit("ann", course.solved("ann"))
    course.uat("grade", "hw", "--jobs", 1)
    assert course.status()["ann"]["problems"] == {"T": 5}
    course.edit(PRIVATE, "plus(x, x)", "plus(x, 1)")
    course.uat("grade", "hw", "--jobs", 1)
    assert course.status()["ann"]["problems"] == {"T": 4}


def test_an_exam_is_marked_without_the_courses_problems(course):
    course.submit("ann", course.solved("ann", "lab"), "lab")
    shutil.rmtree(course.root / "problems")
    shutil.rmtree(course.root / "exams")
    course.uat("grade", "lab", "--jobs", 1)
    assert course.status("lab")["ann"]["score"] == 5


def test_a_bundle_carries_what_the_problem_uses(course, tmp_path):
    """Its spec is also all that a Dask worker is sent."""
    course.uat("gradescope", "hw", "--out", "bundle.zip")
    with zipfile.ZipFile(course.root / "bundle.zip") as bundle:
        assert "autograder/problems/_shared/network.md" in bundle.namelist()
        (name,) = [name for name in bundle.namelist() if name.endswith("/0.json")]
        spec = decode_spec(bundle.read(name))
    assert "T/unused.py" not in spec.own_files
    assert (
        spec.handout(tmp_path / "worker").problems[0].folder.digest == course.loaded.bank["T"].folder.digest
    )


@pytest.mark.parametrize(
    ("edit", "is_taken"),
    [
        ((TEXT, '<% include "add.md" %>', "Add << m >> and << n >>."), True),
        ((PRIVATE, "plus(x, x)", "2 * x"), True),
        ((PARAGRAPH, "Add", "Multiply"), False),
        ((HELPER, "x + y", "x - y"), False),
    ],
)
def test_an_issued_exam_takes_only_edits_that_students_cannot_see(course, edit, is_taken):
    issued = frozen(course).problem.folder.digest
    course.edit(*edit)
    edited = course.loaded.bank["T"].folder.digest
    assert edited != issued
    assert frozen(course).outdated != is_taken
    assert frozen(course).problem.folder.digest == (edited if is_taken else issued)


def test_files_from_windows_read_the_same(course):
    before = course.loaded.bank["T"]
    for path in (TEXT, PARAGRAPH, HELPER):
        (course.root / path).write_text((course.root / path).read_text(), "utf-8-sig", newline="\r\n")
    after = course.loaded.bank["T"]
    assert (after.folder.sections, public_sources([after])) == (
        before.folder.sections,
        public_sources([before]),
    )


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        (TEXT, "add.md", "ad.md", "includes 'ad.md', but there is no such"),
        (TEXT, "add.md", "../../course.toml", "no such Markdown file"),
        (TEXT, "add.md", "solutions.py", "no such Markdown file"),
        (TEXT, '"add.md"', '"network.md" rleu', "Did you mean 'relu'"),
        (PARAGRAPH, "Add", '<% include "add.md" %>', "includes itself"),
        (PROBLEM, '"adding.py"', '"adding"', "Did you mean 'adding.py'"),
        (PROBLEM, '"adding.py"', '"solutions.py"', "students never get that file"),
        (PROBLEM, '"adding.py"', '"answers.py"', "imports adding.py, which students do not get"),
        (PROBLEM, "public=", 'withheld=["adding.py"], public=', "withholds adding.py"),
        (HELPER, "def plus", "import uatkit.steps\ndef plus", "the import on line 1 of adding.py"),
        (HELPER, "return x", "from uatkit import sigmoid\n    return x", "the import on line 2"),
        (HELPER, "return x", "from uatkit.steps import step\n    return x", "imports uatkit.steps"),
        (HELPER, "def plus", "def expect(): ...\ndef plus", "uat.expect comes from student_api.py"),
        (HELPER, "def plus", "open(__file__).close()\ndef plus", "fails in a notebook"),
        (HELPER, "def plus", "1 / 0\ndef plus", "(adding.py, line 1)"),
    ],
)
def test_a_slip_gets_a_sentence(course, path, old, new, complaint):
    course.edit(PROBLEM, "0.5)", "0.5, min_variants=3)")
    course.edit(path, old, new)
    assert complaint in course.uat("check", "T", ok=False)


def test_two_helpers_of_one_name_must_be_the_same(course):
    course.uat("new-problem", "U", "--from", "T")
    assert "adding" in public_sources([course.loaded.bank[id] for id in "TU"])
    (course.root / "problems/U/adding.py").write_text("def plus(x, y):\n    return y + x\n")
    with pytest.raises(UatError, match=r"different files called adding\.py"):
        public_sources([course.loaded.bank[id] for id in "TU"])
