"""A vector or matrix answer earns the same in a notebook, on paper, in a quiz and in practice."""

import csv
import subprocess

import lms_readers
import numpy as np
import pytest
from damage import cell, write
from jupyter import printed, run_all
from kit import CourseFixture

from autograder.exams.copies import Exam
from autograder.files.spreadsheets import write_csv

SETTINGS = """
[course]
pool_size = 20

[assignments.hw]
problems = ["V"]

[exams.quiz]
questions = [{ problem = "V", points = 10 }]
"""
PROBLEM = """
import numpy as np
from autograder.bank import Array, Follow, Mistake, Number, Part, Problem, Variant

def draw(rng):
    return Variant(x=[rng.randint(1, 30) for _ in range(3)], y=[rng.randint(2, 30), -rng.randint(2, 30)])

def shares(v):
    return np.array(v.x) / sum(v.x)

largest = {"largest": lambda v: np.array(v.x) / max(v.x)}
share = Array("v_share", "$p$", shares, shape=3, points=3, wrong=largest)
outer = Array(
    "v_outer", r"$y\\,p^T$", lambda v: np.outer(v.y, shares(v)), shape=(2, 3), points=6,
    follows=Follow("v_share", lambda v, p: np.outer(v.y, p)),
    wrong={"sign": lambda v: np.outer(np.abs(v.y), shares(v))},
)
top = Number("v_top", "the largest", lambda v: max(shares(v)), follows=Follow("v_share", lambda v, p: max(p)))
mistakes = {"largest": Mistake("The largest", "Use the sum."), "sign": Mistake("A lost sign", "Keep it.")}
parts = [Part("shares", "Shares", [share, top]), Part("outer", "Outer", [outer])]
problem = Problem("Shares", draw, parts, mistakes)
"""
TEXT = """<!-- lesson -->
Shares add up to one.
<!-- numbers -->
You have $x = << x >>$ and $y = << y >>$.
<!-- question shares -->
Divide $x$ by its sum to get $p$.
<!-- question outer -->
Form the outer product.
<!-- worked shares -->
It is $<< key.v_share.round(4).tolist() >>$.
"""


def new_course(root, problem=PROBLEM):
    course = CourseFixture.new(root, SETTINGS)
    (root / "problems/V").mkdir(parents=True)
    (root / "problems/V/problem.py").write_text(problem)
    (root / "problems/V/text.md").write_text(TEXT)
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("array") / "course")
    course.uat("build")
    return course


P = "p = np.array(my_V.x) / sum(my_V.x)\n"
OUTER = "np.outer(my_V.y, v_share)"
# The vector, the matrix, the score, and a part of the feedback.
NOTEBOOKS = {
    "arrays": ("p", OUTER, 10, "entry 3"),
    "lists": ("tuple(p.round(4).tolist())", "[[y * x for x in p] for y in my_V.y]", 10, "row 2, column 3"),
    "column": ("p[:, None]", f"np.matrix({OUTER})", 10, ""),
    "fractions": ("[f'{x}/{sum(my_V.x)}' for x in my_V.x]", "np.outer(my_V.y, p)", 10, ""),
    "one_slip": ("p + [0, 0.002, 0]", OUTER, 9, "follows correctly from your v_share"),
    "unfinished": ("[p[0], ..., ...]", "np.outer(my_V.y, p)", 8, "Not answered"),
    "named_mistake": ("p", f"abs({OUTER})", 7, "A lost sign"),
    "transposed": ("p", f"{OUTER}.T", 4, "the shape (3, 2), where the question asks for a 2 × 3 matrix"),
    "flattened": ("p", f"{OUTER}.ravel()", 4, "the shape (6,)"),
    "ragged": ("p", "[[1, 2, 3], [4]]", 4, "the shape (2,)"),
    "one_number": ("p[0]", "np.outer(my_V.y, p)", 7, "something other than a list or an array"),
    "zeros": ("[0, 0, 0]", OUTER, 1, ""),
    "nan": ("p", f"{OUTER} * np.nan", 4, "not a finite number"),
}


def notebook_of(course, name):
    share, outer, _, _ = NOTEBOOKS[name]
    notebook = course.solved(name)
    write(notebook, "V-shares-answer", f"{P}v_share = {share}\nv_top = p.max()")
    write(notebook, "V-outer-answer", f"v_outer = {outer}")
    return notebook


def test_in_notebooks(course):
    for name in NOTEBOOKS:
        course.submit(name, notebook_of(course, name))
    course.uat("grade", "hw", "--jobs", 1)
    assert {name: row["score"] for name, row in course.status().items()} == {
        name: score for name, (_, _, score, _) in NOTEBOOKS.items()
    }
    for name, (_, _, _, words) in NOTEBOOKS.items():
        assert words in course.feedback(name), name
    assert course.feedback("named_mistake").count("A lost sign") == 1
    course.uat("report", "hw")
    assert "A lost sign" in (course.root / "reports/hw.html").read_text()


def test_the_self_check_reads_it_as_marking_does(course, tmp_path):
    ran = run_all(notebook_of(course, "transposed"), tmp_path)
    assert "● v_share: read as [0." in printed(cell(ran, "V-shares"))
    assert "✗ v_outer: you gave the shape (3, 2)" in printed(cell(ran, "V-outer"))


def test_uat_check_tries_its_mistakes(course):
    assert "2 mistakes lose marks and are named" in course.uat("check", "V", "--draws", 1, "--jobs", 1)


def test_on_paper(course):
    course.enrol("right", "slip", "sign")
    course.uat("exam", "build", "quiz", "--jobs", 1)
    paper = subprocess.check_output(
        ["pdftotext", course.root / "exams/quiz/papers/right.pdf", "-"], text=True
    )
    assert all(f"Q1.{number}" in paper for number in range(1, 11))
    with (course.root / "exams/quiz/keys.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    variant = (
        next(copy for copy in Exam(course.loaded, "quiz").copies if copy.student == "slip")
        .questions[0]
        .variant
    )
    rows["slip"] |= {"Q1.1": "1 1/2", "Q1.5": 1.5 * variant.y[0], "Q1.8": 1.5 * variant.y[1]}
    rows["sign"] |= {box: rows["sign"][box].lstrip("-") for box in ("Q1.8", "Q1.9", "Q1.10")}
    write_csv(course.root / "sheet.csv", list(rows["right"]), rows.values())
    course.uat("exam", "mark", "quiz", "sheet.csv")
    status = course.status("quiz")
    assert [status[id]["score"] for id in ("right", "slip", "sign")] == [10, 9, 7]
    assert "A lost sign" in course.feedback("sign", "quiz")


def keys_of(variant):
    shares = np.array(variant.x) / sum(variant.x)
    return [*shares, shares.max(), *np.outer(variant.y, shares).flat]


def test_in_quizzes(course):
    for form in ("moodle", "canvas"):
        course.uat("exam", "build", "quiz", "--format", form, "--copies", 1)
    (variant,) = Exam(course.loaded, "quiz").record.quiz_pools()["V"]
    ((question,),) = lms_readers.read_moodle(course.root / "exams/quiz/quiz-moodle.xml").values()
    _, groups = lms_readers.read_canvas(course.root / "exams/quiz/quiz-canvas.zip")
    for key, gap, (_, points, (item,)) in zip(keys_of(variant), question.gaps, groups, strict=True):
        assert (gap.weight, gap.mark(key + 0.0009)[0], gap.mark(key + 0.002)[0]) == (1, 1, 0)
        assert (points, item.is_right(key + 0.0009), item.is_right(key + 0.002)) == (1, True, False)
    assert "A lost sign" in question.gaps[-1].mark(-keys_of(variant)[-1])[1]


def test_in_practice(course, page):
    course.uat("exam", "build", "quiz", "--format", "html", "--copies", 1)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((course.root / "exams/quiz/practice.html").as_uri())
    form = page.locator("form").last
    for entry in form.locator(".entry").all():
        entry.locator("input").fill(f"{abs(float(entry.get_attribute('data-key'))):.4f}")
    form.locator("button").click()
    assert [text[0] for text in form.locator("[role=status]").all_inner_texts()] == list("✓✓✓✗✗✗")
    assert form.inner_text().count("A lost sign") == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("shape=3", "shape=4", "has the shape (3,), not (4,)"),
        ("shape=3", "shape=(1, 2, 3)", "must be a length"),
        ("shape=3", "shape='3'", "must be a length"),
        ("shape=3", "shape=1", "one number is a Number"),
        ("shape=3, ", "", "shape"),
    ],
)
def test_an_authors_slip_gets_a_sentence(tmp_path, old, new, words):
    assert words in new_course(tmp_path / "course", PROBLEM.replace(old, new)).uat("build", ok=False)
