"""The top of the report, its links, and its look, for a class in which much has gone wrong."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from browsers import DESKTOP, PHONE, accessibility_faults, overflow, printed_text
from kit import ROOT, SMALL, CourseFixture

from autograder.bank.results import Result
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.render.notebook import answered, right_answers
from autograder.report import flags
from autograder.report import page as report_page
from autograder.report.class_results import ClassResults

pytestmark = pytest.mark.slow

SETTINGS = SMALL.replace('["A"]', '["T"]\ndue = "2027-02-01 23:59"') + "[late]\npercent_per_day = 10\n"
LATE = [f"late{number}" for number in range(9)]
AWKWARD = "a-long-id-" + "w" * 50 + " #1"


def hand_in(course, student, typed_id=None, ran=None, file=None, sent=None, **changes):
    """`ran` is a cell that is saved as if it had run without an error."""
    handout, typed_id = course.handout(), typed_id or student
    written = right_answers(handout.problems[0], handout.variants(typed_id)["T"]) | changes
    notebook = answered(handout, typed_id, written)
    for cell in notebook["cells"]:
        if cell["id"] == ran:
            cell["execution_count"] = 5
    course.submit(student, notebook, file=file, sent=sent)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    course = CourseFixture.new(tmp_path_factory.mktemp("troubled") / "course", SETTINGS)
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    course.enrol("absent")
    for student in LATE:
        hand_in(course, student, sent="2027-02-02 12:00:00 UTC")
    hand_in(course, "renamed", file="mine.ipynb")
    variant = course.handout().variants(AWKWARD)["T"]
    hand_in(course, AWKWARD, t_sum=f"t_sum = {variant.m * variant.n}", thrice="def thrice(x):\n    return x")
    hand_in(course, "borrower", typed_id="late0")
    hand_in(course, "undecided", ran="T-sums-answer", t_sum="import not_here\nt_sum = not_here.total")
    hand_in(course, "package", twice="import not_here\ndef twice(x):\n    return not_here.twice(x)")
    hand_in(course, "clock", sent="yesterday")
    hand_in(course, "changed")
    hand_in(course, "fault")
    course.submit("cut", "{")
    course.submit("empty", answered(course.handout(), "empty", {}))
    course.uat("grade", "hw")
    course.uat("mark", "hw", "changed", "T.5", 1)
    hand_in(course, "changed", t_why="I have thought again.")
    course.uat("grade", "hw")
    with Gradebook(course.loaded) as gradebook:
        records = Records(gradebook, "hw")
        failed = replace(records.record("fault"), result=Result("error", ["The disk is full."]))
        records.save("fault", failed)
    hand_in(course, "new")
    course.submit("stray", "{}", name="HW")
    course.uat("report", "hw")
    return course


def show(page, course, path="reports/hw.html"):
    page.goto((course.root / path).as_uri())


def tasks(page):
    """The text of each task, by its heading."""
    texts = [" ".join(text.split()) for text in page.locator(".task").all_text_contents()]
    titles = [title.partition(" (")[0] for title in page.locator(".task h3").all_text_contents()]
    return dict(zip(titles, texts, strict=True))


def test_it_leads_with_who_needs_a_person_and_why_and_what_next(troubled, page):
    show(page, troubled)
    expected = {
        "Grading failed": ["fault: The disk is full.", "uat grade hw"],
        "The submission cannot be read": ["cut: hw.ipynb", "Ask for the notebook again"],
        "Held for using another id": ["borrower: ", "'late0'", "uat decide hw borrower --accept"],
        "Held until a part is marked by hand": [
            "undecided: T.1 ",
            "not_here",
            "uat mark hw undecided T.1",
        ],
        "Not graded yet": ["new: ", "uat grade hw"],
        "Work or settings that are not counted": ["submitted/stray/HW"],
        "A hand mark may be out of date": ["changed: T.5 was given 1 by hand", "uat mark hw changed T.5"],
        "The score may be wrong": ["package: ", "not_here", "uat formgrader hw"],
        "The time of handing in is in doubt": ["clock: timestamp.txt is unreadable"],
        "The notebook holds no answers": ["empty: ", "Ask whether"],
        "Unusually similar work": ["borrower, late0: 1 pair has"],
        "Essays to mark": ["16 students: T.5 waits for a mark.", "uat formgrader hw"],
    }
    found = tasks(page)
    assert page.locator("h2").first.inner_text() == "Who needs a person"
    assert list(found) == list(expected)
    for title, phrases in expected.items():
        assert [phrase for phrase in phrases if phrase not in found[title]] == [], found[title]
    assert "penalty is" not in str(found) and "mine.ipynb" not in str(found)
    assert page.locator("h2").last.inner_text() == "Notes that need no action"
    assert page.locator("#notes ~ details summary").all_inner_texts() == [
        "Nothing handed in (1 student)",
        "Handed in late (9 students)",
        "Notes from the grader (1 student)",
    ]


def test_a_task_goes_once_its_next_step_is_taken(troubled, page, tmp_path):
    course = troubled.copy(tmp_path / "course")
    show(page, course)
    commands = [
        each
        for each in page.locator(".command").all_text_contents()
        if re.match("uat (mark|decide|collect)", each)
    ]
    assert len(commands) == 4
    for command in commands:
        course.uat(*shlex.split(command.replace("POINTS", "1").replace("DATE TIME", "2027-02-01 12:00"))[1:])
    before = tasks(page)
    course.uat("report", "hw")
    show(page, course)
    assert before.keys() - tasks(page).keys() == {
        "Held for using another id",
        "Held until a part is marked by hand",
        "A hand mark may be out of date",
        "The time of handing in is in doubt",
    }
    assert "undecided" not in tasks(page)["The score may be wrong"]


def test_each_phrase_that_sorts_flags_is_still_in_use():
    """If a flag were reworded, the report would ask for a person where none is needed."""
    files = [path for path in (ROOT / "autograder").rglob("*.py") if path.parent.name != "report"]
    source = re.sub(r'"\s+f?"', "", "".join(path.read_text() for path in files))
    phrases = flags.EMPTY, *flags.OTHER_NUMBERS, *flags.RESTATED, *flags.ROUTINE
    phrases += (*flags.BETTER, *flags.OTHER_ANSWER, *flags.BEFORE_CORRECTION)
    assert [phrase for phrase in phrases if phrase not in source] == []


def test_a_students_own_words_do_not_make_a_flag_routine():
    assert flags.has_phrase("The notebook uses the id 'ann', which a TA refused.", flags.ROUTINE)
    assert not flags.has_phrase(
        "The notebook uses the id 'x', which a TA 'y'. It may be a copy.", flags.ROUTINE
    )


def test_links_go_to_the_part_and_never_to_nothing(troubled, page, tmp_path):
    course = troubled.copy(tmp_path / "course")
    shutil.rmtree(course.root / "feedback/late1")
    course.uat("report", "hw", "--out", "../elsewhere.html")
    show(page, course, "../elsewhere.html")
    links = page.eval_on_selector_all("a", "links => links.map(link => [link.textContent, link.href])")
    places = {}
    for text, address in links:
        path, place = unquote(urlsplit(address).path), unquote(urlsplit(address).fragment)
        target = Path(path).read_text("utf-8")
        assert not place or f'id="{place}"' in target, address
        places.setdefault(text, set()).add(place)
    assert places[AWKWARD] == {"T.1", "T.4", "T.5"} and places["changed"] == {"T.5"}
    assert places["package"] == {"T.3", "T.5"}
    assert not places.keys() & {"late1", "cut", "undecided", "new", "absent"}
    assert "late1" in page.text_content("body")


def test_parts_keep_their_order_past_nine(tmp_path, page):
    course = CourseFixture.new(tmp_path / "course", SMALL.replace('"A"', '"C2"').replace("20", "2"))
    course.uat("build")
    handout = course.handout()
    problem, variant = handout.problems[0], handout.variants("ann")["C2"]
    wrong = [(blank, blank.wrong_answers(variant)) for blank in problem.short_blanks]
    name = next(
        name for name, each in problem.mistakes.items() if each.title == "One unit taken to be enough"
    )
    written = {blank.name: blank.as_code(own[name]) for blank, own in wrong if name in own}
    course.submit("ann", answered(handout, "ann", written))
    course.uat("grade", "hw")
    course.uat("report", "hw")
    show(page, course)
    numbers = [int(each) for each in re.findall(r"C2\.(\d+)", page.inner_text("ol li"))]
    assert numbers == sorted(numbers) and numbers[0] < 10 <= numbers[-1]


def test_with_400_students_the_top_is_short_and_print_has_every_id(troubled, page, tmp_path):
    """Each student is repeated under new ids, and each unreadable file has a cause of its own."""
    with Gradebook(troubled.loaded) as gradebook:
        results = ClassResults(Records(gradebook, "hw"))
        results.students = [
            replace(
                student,
                enrolled=replace(student.enrolled, id=f"{student.id[:9]}x{copy}x"),
                flags=[f"File {copy} is cut off."] if student.id == "cut" else student.flags,
                fingerprints={},
            )
            for student in results.students
            for copy in range(19)
        ]
        (path := tmp_path / "large.html").write_text(report_page._page(results, path), "utf-8")
    page.set_viewport_size(DESKTOP)
    page.goto(path.as_uri())
    assert len(results.students) >= 399 and len(tasks(page)) >= 11
    assert page.locator("section").first.bounding_box()["height"] < 2 * DESKTOP["height"]
    assert "cutx18x" not in page.inner_text("body")
    printed = printed_text(page).replace(" ", "")
    assert [student.id for student in results.students if student.id not in printed] == []


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("name", ["Chromium", "Firefox"])
def test_it_fits_a_phone_and_is_accessible(troubled, browsers, name, theme):
    page = browsers.page(name, theme)
    show(page, troubled)
    page.eval_on_selector_all("details", "all => all.forEach(each => { each.open = true })")
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert overflow(page) == 0
    page.set_viewport_size(DESKTOP if theme == "light" else PHONE)
    assert accessibility_faults(page) == []
    assert page.eval_on_selector(".ticks span", "tick => parseFloat(getComputedStyle(tick).fontSize)") >= 12
    red = page.evaluate("parseInt(getComputedStyle(document.documentElement).backgroundColor.slice(4))")
    assert (red < 128) == (theme == "dark")
    browsers.close_pages()
