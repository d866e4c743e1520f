"""`uat check` on the whole bank, and what an author or an instructor meets."""

import re

import numpy as np
import pytest
from pypdf import PdfReader

from autograder.bank.finding import Bank
from autograder.bank.text import fill
from autograder.course.settings import read_settings
from autograder.errors import UatError


@pytest.mark.parametrize("id", Bank().paths)
@pytest.mark.slow
def test_each_built_in_problem_passes_its_check(built, id):
    said = built.uat("check", id, "--draws", 1, "--jobs", 1)
    assert said.startswith(f"✓ {id}: ")
    assert "  - " not in said, "no advice: its self-checks fail every mistake, and nothing can be guessed"
    assert "Not tested" not in said
    assert Bank()[id].min_variants >= (1000 if len(id) == 1 else 200)


def test_text_shows_arrays():
    values = {"p": np.array([0.5, 2 / 3]), "M": [[1.0, 2], [3, -4]]}
    assert fill("<< p.round(2) >> << p | digits(3) >>", values) == "[0.5, 0.67] [0.5, 0.667]"
    assert fill("<< p | matrix(2) >>", values) == r"\begin{pmatrix} 0.5 \\ 0.67 \end{pmatrix}"
    assert fill("<< M | matrix >>", values) == r"\begin{pmatrix} 1 & 2 \\ 3 & -4 \end{pmatrix}"


@pytest.fixture
def author(course):
    course.uat("new-problem", "Slope")
    return course


def test_a_new_problem_is_short_and_appears_everywhere(author):
    files = list((author.root / "problems/Slope").iterdir())
    assert sum(len(file.read_text().splitlines()) for file in files) < 60
    assert "2 mistakes lose marks and are named" in author.uat("check", "Slope")
    author.edit("course.toml", '["A"]', '["A", "Slope"]\n[exams.quiz]\nquestions = [{ problem = "Slope" }]')
    author.uat("build")
    for folder in ("release", "solutions"):
        assert "The steepest point" in (author.root / folder / "hw/hw.ipynb").read_text()
    author.submit("ann", author.solved("ann"))
    author.uat("grade", "hw")
    assert author.status()["ann"]["problems"] == {"A": 12, "Slope": 3}
    for format in ("pdf", "moodle"):
        author.uat("exam", "build", "quiz", "--copies", 2, "--format", format)
    paper = next(author.root.glob("exams/quiz/papers/*.pdf"))
    assert "steep" in PdfReader(paper).pages[0].extract_text() + PdfReader(paper).pages[-1].extract_text()
    assert "How steep is" in next(author.root.glob("exams/quiz/*.xml")).read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        (
            "solutions.py",
            "alpha * w / 4",
            "alpha * w / 5",
            'the solution: slope_steepest is marked wrong.*on the draw {"alpha',
        ),
        (
            "solutions.py",
            "return alpha / 4",
            "return alpha * w / 4",
            "the mistake 'chain' in slope_steepest: it earns full marks",
        ),
        ("problem.py", "v.alpha * v.w / 2", "v.alpha * v.w / 4", "the mistake 'half' gives the right answer"),
        (
            "problem.py",
            "v.alpha / 4",
            "v.alpha / (v.w - 2)",
            'on the draw {"alpha": .*"w": 2.0}. ZeroDivisionError',
        ),
        ("problem.py", "2, 9", "2, 2", r"only \d+ distinct variants"),
        ("problem.py", '"chain": Mistake', '"chian": Mistake', "'chain' is used but not listed"),
        ("text.md", "<< w >>", "<< omega >>", "on the draw.*'omega' is undefined"),
        ("text.md", "How steep", "<< key.slope_slope >> How steep", "'key' is undefined"),
        ("text.md", "question code", "question cod", "no <!-- question code --> section"),
    ],
)
def test_check_says_what_is_wrong_and_where(author, file, old, new, complaint):
    author.edit(f"problems/Slope/{file}", old, new)
    assert re.search(complaint, author.uat("check", "Slope", "--draws", 1, "--jobs", 1, ok=False), re.DOTALL)


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("problem.py", "cpu_seconds", 'public=["netwrk"], cpu_seconds', "Did you mean 'network'"),
        ("problem.py", "cpu_seconds", 'public="network", cpu_seconds', "`public` must be a list"),
        ("problem.py", "cpu_seconds", 'withheld=["step"], cpu_seconds', "Did you mean 'steps'"),
        ("problem.py", "cpu_seconds", 'withheld=["sketch"], cpu_seconds', "its own notebook carries"),
        ("problem.py", 'Follow("t_sum"', 'Follow("t_smu"', "Did you mean 't_sum'"),
        ("problem.py", "lambda v, s: s / 2", "lambda v: v / 2", "takes 1 positional argument"),
        ("problem.py", '"5"}, "two"', '"5"}, "a"', "no option named 'a'"),
        ("problem.py", '"5"}, "two"', '"5"}, ["two", "five"]', "multiple=True"),
        ("problem.py", '"5"}, "two"', '"5"}, lambda v: None', "must be one option"),
        ("problem.py", "lambda v: v.m + v.n", "7", "must be a function"),
        ("problem.py", "return Variant(", "return dict(", "must return a Variant"),
        ("problem.py", "problem = P", "mine = P", "must end with `problem ="),
        ("problem.py", '[Code("twice")]', 'Code("twice")', "needs a list of one or more blanks"),
        ("problem.py", 'Code("twice")', "Code(twice)", "not defined (problem.py, line 26)"),
        ("problem.py", '[Essay("t_why")]', '[Essay("t_why"), Essay("t_how")]', "a part of its own"),
        ("problem.py", 'Part("thrice"', 'Part("twice"', "two parts are called twice"),
        ("problem.py", '"t_pick"', '"lambda"', "cannot be called lambda"),
        ("solutions.py", "total = x", "total = = x", "line 3 of the solution of twice"),
        ("text.md", "twice(4), 8", "twice(4), << .5 >>", "in the line: uat.expect(twice(4), << .5 >>)"),
        ("text.md", "Addition joins", "<< oops >>", "'oops' is undefined"),
    ],
)
def test_an_authors_slip_gets_a_sentence(t_course, file, old, new, complaint):
    t_course.edit("problems/T/problem.py", "0.5)", "0.5, min_variants=3)")
    t_course.edit(f"problems/T/{file}", old, new)
    assert complaint in t_course.uat("check", "T", "--draws", 1, "--jobs", 1, ok=False)


@pytest.mark.parametrize("form", ["pdf", "notebook", "moodle", "html"])
def test_broken_text_gets_a_sentence_in_every_format_of_an_exam(t_course, form):
    t_course.edit("course.toml", "[assignments.hw]", '[exams.quiz]\nquestions = ["T"]\n[assignments.hw]')
    t_course.edit("problems/T/text.md", "Add << m >>", "Add << m | nosuch >>")
    said = t_course.uat("exam", "build", "quiz", "--copies", 1, "--format", form, ok=False)
    assert "No filter named 'nosuch'" in said and "uat check" in said


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("A/text.md", "replaces the whole built-in problem A, but it has no problem.py"),
        ("A/A/problem.py", "has no problem.py"),
        ("a/text.md", "does not replace the built-in problem A"),
        ("A.md", "does not replace the built-in problem A"),
    ],
)
def test_part_of_a_problem_is_not_ignored_in_silence(course, path, complaint):
    (course.root / "problems/figures").mkdir(parents=True)
    (course.root / "problems/figures/plot.png").touch()
    assert "A: Reading one soft step" in course.uat("problems")
    (course.root / "problems" / path).parent.mkdir(parents=True, exist_ok=True)
    (course.root / "problems" / path).write_text("<!-- lesson -->\nMy own words.")
    assert complaint in course.uat("build", ok=False)
    assert "B: " in course.uat("problems", "B")


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ('[assignments."Homework 2.2"]\nproblems = ["A"]', "as in [assignments.homework-2-2], and put"),
        ('[assignments.Homework 2.2]\nproblems = ["A"]', "A name cannot hold a space"),
        ('[assignments.hw2.2]\nproblems = ["A"]', 'needs quotes: [assignments."hw2.2"]'),
        ('[exams."../up"]\nquestions = ["A"]', "the name '../up' cannot be used"),
        ('[assignments.hw]\ntitle = "Week 1"', "[assignments.hw] needs problems, which is a list"),
        ("[assignments.hw]\nproblems = []", "assignments.hw.problems is empty"),
        (
            '[[assignments.hw]]\nproblems = ["A"]',
            "is a list, but it must be a table, headed [assignments.hw]",
        ),
        (
            "[course]\npool_size = 0",
            "is 0, but it must be a whole number that is at least 1 and at most 5000",
        ),
        ('[course]\nid = "a/b"', "with no slash"),
        ('[exams.x]\nquestions = ["A", { problem = "B", points = "ten" }]', "questions[2].points is 'ten'"),
        ('[exams.x]\nquestions = ["A"]\nshuffle = "yes"', "true or false"),
        ('[assignments.hw]\nproblems = "A"\npoints = { A = 1, "A.x" = 2 }', "assignments.hw.points.A.NAME"),
    ],
)
def test_a_setting_that_does_not_fit_gets_a_sentence(tmp_path, setting, complaint):
    (tmp_path / "course.toml").write_text(setting)
    with pytest.raises(UatError, match=re.escape(complaint)):
        read_settings(tmp_path / "course.toml")


EVERY_SETTING = """
format = 1
course.id = "CS 101"
course.title = "Networks"
course.pool_size = 5
late.percent_per_day = 2.5
assignments."hw2.2".problems = ["A"]
assignments."hw2.2".parts.A = ["values"]
assignments."hw2.2".points.A.values = 4
assignments."hw2.2".late = { grace_minutes = 5 }
assignments."hw2.2".extensions = {}
exams.quiz.questions = [{ pick = 1, of = ["B"], points = 5 }]
exams.quiz.minutes = 5
exams.quiz.shuffle = true
"""
ODD_VALUES = ['"x y/"', '""', "-1", "2.5", "nan", "1e99", "9" * 30, "true", "2027-01-01", "[]", "[[1]]", "{}"]


def test_no_value_of_any_setting_gets_a_librarys_message(tmp_path):
    path = tmp_path / "course.toml"
    path.write_text(EVERY_SETTING)
    assert read_settings(path).assignments["hw2.2"].points == {"A": {"values": 4}}
    refusals = []
    for line in EVERY_SETTING.strip().splitlines():
        for value in ODD_VALUES:
            path.write_text(EVERY_SETTING.replace(line, f"{line.partition(' = ')[0]} = {value}"))
            try:
                read_settings(path)
            except UatError as refusal:
                refusals.append(str(refusal))
    assert len(refusals) > 100
    assert [said for said in refusals if not re.search("but it must be|newer uatkit", said)] == []


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ('problms = ["A"]', "Did you mean 'problems'"),
        ('problems = ["A"]\nparts.A = ["valus"]', "Did you mean 'values'"),
        ('problems = ["A"]\npoints.B.values = 2', "has no problem 'B'"),
        ('problems = ["A", "A"]', "twice"),
        ('problems = ["A", "C3"]', "would do a task of problem A"),
    ],
)
def test_a_slip_in_course_toml_is_named(course, setting, complaint):
    course.edit("course.toml", 'problems = ["A"]', setting)
    assert complaint in course.uat("build", ok=False)


def test_chosen_parts_and_points(course):
    course.edit("course.toml", '["A"]', '["a"]\nparts.A = ["values", "step"]\npoints.A.values = 5')
    assert "6 points" in course.uat("build")
    course.submit("ann", course.solved("ann"))
    course.uat("grade", "hw")
    assert [row[1:4] for row in course.rows()] == [("A-step", 1, 1), ("A-values", 5, 5)]


def test_commands_other_than_grading_import_nothing_linux_only(course):
    """As on macOS or Windows, where these modules do not exist."""
    (course.root / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(dict.fromkeys(['py_landlock', 'pyseccomp', "
        "'autograder.grading.sandbox']))"
    )
    course.edit(
        "course.toml", '["A"]', '["A"]\npoints.A.values = 5\n[exams.quiz]\nquestions = [{ problem = "A" }]'
    )
    for command in (
        "build",
        "exam build quiz --copies 1",
        "status hw",
        "report hw",
        "export --out grades.csv",
    ):
        assert "Traceback" not in course.run("uat", *command.split(), env={"PYTHONPATH": str(course.root)})


def test_help_imports_nothing_heavy(course):
    imported = course.run("uat", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert not re.search(r"\| +(numpy|nbgrader|nbformat|jinja2)$", imported, re.MULTILINE)
