import math
import re

import pytest
from kit import CourseFixture

from autograder.bank.finding import Bank

SETTINGS = """
[exams.final]
title = "Final <b>"
questions = ["A"]
"""


@pytest.fixture
def course(tmp_path):
    return CourseFixture.new(tmp_path / "course", SETTINGS)


def build(course, *options):
    course.uat("exam", "build", "final", "--format", "html", *options)
    return course.root / "exams/final/practice.html"


def visit(page, path):
    """Open the page, and return a list that gathers its errors and its requests for anything else."""
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
    page.goto(path.as_uri())
    return trouble


def first_value(page):
    """Of problem A, from the numbers on the screen."""
    text = "".join(page.locator("#A .variant").text_content().split()).replace("−", "-")
    w, center, x = map(float, re.search(r"isw=([\d.]+)anditscenteris(.+?)\.T.*?s\((.+?)\)", text).groups())
    return 1 / (1 + math.exp(-w * (x - center)))


def test_a_student_practises_by_keyboard_alone(course, page):
    trouble = visit(page, build(course, "--copies", 3))
    assert page.locator("h1").inner_text() == "Practice: Final <b>"
    verdict = page.locator("[role=status]").first

    def answer(text):
        page.keyboard.press("Control+a")
        page.keyboard.type(text)
        assert verdict.inner_text() == ""
        page.keyboard.press("Enter")
        return verdict.inner_text()

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    values = []
    for _ in range(3):
        tab_to("input")
        values.append(value := first_value(page))
        assert answer(f"{value + 0.0009:.6f}".replace(".", ",")) == "✓ Right."
        assert answer(f"{value + 0.0011:.6f}").startswith("✗")
        assert "The mirror image" in answer(f"{1 - value:.4f}")
        assert "not a number" in answer("about half")
        assert "1.250 or 1250" in answer("1,250")
        assert f"{value:.6g}" not in page.locator("form").first.inner_text()
        tab_to("summary")
        page.keyboard.press("Enter")
        assert f"{value:.6g}" in page.locator("form").first.inner_text()
        tab_to(".again")
        page.keyboard.press("Enter")
    assert len(set(values)) == 3
    assert trouble == []


def test_every_problem_fits_a_phone_and_checks_its_choices(course, page):
    course.edit("course.toml", 'questions = ["A"]', f"questions = {list(Bank().paths)}")
    page.set_viewport_size({"width": 360, "height": 700})
    trouble = visit(page, build(course, "--copies", 1))
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("code.latex").count() == 0
    for kind in ("one", "several"):
        entry = page.locator(f"[data-kind={kind}]").first
        check, key = entry.locator("xpath=../button"), entry.get_attribute("data-key")
        for box in entry.locator("input").all():
            if box.get_attribute("value") in key:
                box.check()
        check.click()
        assert entry.locator("[role=status]").inner_text() == "✓ Right."
        entry.locator("input" if kind == "several" else "input:not(:checked)").first.click()
        check.click()
        assert entry.locator("[role=status]").inner_text().startswith("✗")
    assert trouble == []


def test_it_leaves_out_code_and_fixed_answers(course):
    text = build(course).read_text()
    assert set(re.findall(r"<h3>(.*?)</h3>", text)) == {
        "Two values",
        "Center and bias",
        "From a height back to x",
    }
    assert "def " not in text and "twice as steep" not in text
    course.edit("course.toml", "questions", 'parts.A = ["recall", "sigmoid"]\nquestions')
    assert "would give it away" in course.uat("exam", "build", "final", "--format", "html", ok=False)


def test_it_has_its_own_list_of_problems(course):
    course.edit("course.toml", "questions", 'practice = ["d", "B", "D"]\nquestions')
    assert re.findall(r'<section id="(\w+)"', build(course).read_text()) == ["D", "B"]
    course.edit("course.toml", '"d"', '"Z9"')
    assert "no problem 'Z9'" in course.uat("exam", "build", "final", "--format", "html", ok=False)


def test_it_never_shows_an_issued_variant(course):
    def keys(text, pattern):
        values = [round(float(value), 9) for value in re.findall(pattern, text)]
        return set(zip(*[iter(values)] * 6, strict=True))  # problem A asks for six numbers

    practice = keys(build(course, "--copies", 200).read_text(), r'data-key="([-\d.e]+)"')
    course.uat("exam", "build", "final", "--format", "moodle", "--copies", 200)
    quiz = keys((course.root / "exams/final/final-moodle.xml").read_text(), r"NUMERICAL:=([-\d.e]+)")
    assert len(practice) == len(quiz) == 200 and not practice & quiz
