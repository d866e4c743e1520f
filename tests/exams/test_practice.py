import math
import re

import pytest
from browsers import PHONE, accessibility_faults, overflow, printed_text
from kit import CourseFixture
from playwright.sync_api import expect

from autograder.bank.finding import Bank
from autograder.bank.reading import number_from_text

pytestmark = pytest.mark.slow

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
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url))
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


@pytest.fixture(scope="module")
def every_problem(tmp_path_factory):
    settings = SETTINGS.replace('["A"]', str(list(Bank().paths)))
    return build(CourseFixture.new(tmp_path_factory.mktemp("all") / "course", settings), "--copies", 1)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A page with numbers, single choices and tick boxes."""
    settings = SETTINGS.replace('["A"]', '["A", "B", "X3"]\nparts.B = ["values"]\nparts.X3 = ["beyond"]')
    return build(CourseFixture.new(tmp_path_factory.mktemp("small") / "course", settings), "--copies", 3)


def check(entry):
    entry.locator("xpath=ancestor::form/button").click()
    return entry.locator("[role=status]").inner_text()


def tick_the_key(entry):
    for value in entry.get_attribute("data-key") or ["none"]:
        entry.locator(f"[value={value}]").check()


def do_some_work(page):
    """Leaves a right answer, a named mistake, an unchecked answer, ticked boxes and an open solution."""
    numbers = page.locator("#A [data-kind=number]")
    numbers.nth(0).locator("input").fill(f"{100 * first_value(page):.3f}%")
    numbers.nth(1).locator("input").fill(
        numbers.nth(1).locator("template").first.get_attribute("data-answer")
    )
    assert check(numbers.nth(0)) == "✓ Right."
    assert numbers.nth(1).locator(".hint").count()
    numbers.nth(2).locator("input").fill("<b>1/")
    tick_the_key(several := page.locator("[data-kind=several]").first)
    assert check(several) == "✓ Right."
    page.locator("#A summary").first.click()


def on_screen(page):
    page.evaluate("new Promise(done => setTimeout(done))")  # Opening a solution is reported a moment later.
    return page.evaluate(
        """[...document.querySelectorAll("section")].map(section => [
            section.innerText,
            [...section.querySelectorAll("input")].map(input => [input.value, input.checked])
        ])"""
    )


def test_work_outlasts_a_reload_and_a_closed_tab(small, any_page):
    tab = any_page.context.browser.new_context().new_page()
    tab.goto(small.as_uri())
    tab.locator("#A .again").click()
    untouched = on_screen(tab)
    tab.reload()
    assert on_screen(tab) == untouched
    do_some_work(tab)
    worked = on_screen(tab)
    assert worked != untouched
    tab.reload()
    assert on_screen(tab) == worked
    reopened = tab.context.new_page()
    tab.close()
    reopened.goto(small.as_uri())
    assert on_screen(reopened) == worked
    assert reopened.locator(".saved").is_visible() and reopened.locator(".unsaved").is_hidden()
    reopened.locator("#A .again").click()
    assert "Set 3 of 3" in reopened.locator("#A").inner_text()
    assert reopened.locator("#A input").first.input_value() == ""


def test_two_tabs_of_one_page_keep_each_others_work(small, browser):
    context = browser.new_context()
    tabs = [context.new_page(), context.new_page()]
    for tab in tabs:
        tab.goto(small.as_uri())
    tabs[0].locator("summary").first.click()
    tabs[0].locator("input").nth(0).press_sequentially(typed := "0.123456789" * 3)
    expect(tabs[1].locator("input").nth(0)).to_have_value(typed)
    tabs[1].locator("input").nth(1).fill("2")
    tabs[1].reload()
    assert [tabs[1].locator("input").nth(index).input_value() for index in (0, 1)] == [typed, "2"]
    context.close()


def test_answers_come_back_only_under_their_own_numbers(course, tmp_path, page):
    def typed(path):
        page.goto(path.as_uri())
        return page.locator("input").first.input_value()

    other = CourseFixture.new(tmp_path / "other", SETTINGS)
    (other.root / ".uat/secret").write_text("another secret, and so other numbers")
    ours, theirs = build(course, "--copies", 2), build(other)
    assert typed(ours) == ""
    page.locator("input").first.fill("1")
    value = first_value(page)
    assert typed(theirs) == ""
    page.locator("input").first.fill("2")
    assert typed(build(course, "--copies", 5)) == "1"  # More sets leave the earlier ones as they were.
    assert first_value(page) == value
    assert typed(theirs) == "2"
    (course.root / ".uat/secret").write_text("a third secret, and so new numbers")
    assert typed(build(course, "--copies", 5)) == ""


REFUSALS = {
    "blocked": "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('') } })",
    "full": "for (let n = 2 ** 23; n >= 1; n /= 2) try { localStorage[n] = 'x'.repeat(n) } catch {}",
}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_without_storage_it_says_so_and_outlasts_a_reload(small, page, refusal):
    page.add_init_script(REFUSALS[refusal])
    trouble = visit(page, small)
    assert page.locator(".unsaved").is_visible() and page.locator(".saved").is_hidden()
    do_some_work(page)
    page.locator("nav a").last.click()
    worked = on_screen(page)
    page.reload()
    assert on_screen(page) == worked
    assert trouble == []


def test_none_of_these_must_be_ticked(small, page):
    visit(page, small)
    entry = page.locator("[data-kind=several]").first
    entry.evaluate("entry => entry.dataset.key = ''")  # No built-in key is empty.
    assert check(entry) == "Not answered yet."
    entry.locator("[value=a]").check()
    assert check(entry).startswith("✗")
    entry.get_by_label("None of these").check()
    assert check(entry) == "✓ Right."
    entry.locator("[value=b]").check()
    assert [box.get_attribute("value") for box in entry.locator(":checked").all()] == ["b"]


def test_it_checks_a_single_choice(small, page):
    visit(page, small)
    entry = page.locator("[data-kind=one]").first
    assert check(entry) == "Not answered yet."
    tick_the_key(entry)
    assert check(entry) == "✓ Right."
    entry.locator("input:not(:checked)").first.check()
    assert check(entry).startswith("✗")


def test_it_reads_the_digits_of_other_scripts_as_paper_does(small, page):
    visit(page, small)
    texts = ["١٢.٥%", "३/४", "-۰,۹", "𝟗𝟘"]
    assert page.evaluate("texts => texts.map(readNumber)", texts) == list(map(number_from_text, texts))


def test_every_problem_fits_a_phone(every_problem, any_page):
    any_page.set_viewport_size(PHONE)
    any_page.goto(every_problem.as_uri())
    any_page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert overflow(any_page) == 0
    assert any_page.locator("code.latex").count() == 0
    cut_off = """[...document.querySelectorAll("math *")].filter(each => {
        const edge = each.closest("form, section").getBoundingClientRect();
        return each.getBoundingClientRect().right > edge.right;
    }).map(each => each.closest("math").textContent)"""
    assert set(any_page.evaluate(cut_off)) == set()


def faults_after_some_work(page, path):
    page.set_viewport_size(PHONE)
    page.goto(path.as_uri())
    do_some_work(page)
    return accessibility_faults(page)


def test_it_is_accessible(small, any_page):
    assert faults_after_some_work(any_page, small) == []


def test_it_is_accessible_in_the_dark(small, dark_page):
    assert faults_after_some_work(dark_page, small) == []


def test_print_holds_the_answers_and_every_solution(small, page):
    visit(page, small)
    page.locator("input").first.fill("0.4242")
    text = printed_text(page)
    assert "0.4242" in text and "New numbers" not in text
    assert text.count("→") >= page.locator(".answers li").count() > 0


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
