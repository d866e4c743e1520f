"""The report, on simulated classes that go through real grading."""

import csv
import re
from random import Random

import pytest
from kit import CourseFixture, issue

from autograder.bank.results import Work
from autograder.exams.copies import Exam
from autograder.exams.sheet_writing import Sheets
from autograder.files.spreadsheets import write_csv
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.render.notebook import answered, right_answers
from autograder.report.class_results import ClassResults
from autograder.report.copying import copying
from autograder.report.failures import named_mistakes, unexplained_failures
from autograder.report.fairness import fairness
from autograder.report.fingerprints import COMMENTS, NAMES, fingerprints_of
from autograder.report.scores import distribution, part_scores
from autograder.simulation.code_variation import renamed
from autograder.simulation.students import Habits, simulated_answers, simulated_notebook

pytestmark = pytest.mark.slow

PLANTED = """
[course]
pool_size = 300

[assignments.hw]
problems = {problems}
"""
# Who copied from whom, and how.
COPIES = {
    ("s011", "s012"): "everything",
    ("s101", "s102"): "code",
    ("s151", "s152"): "renamed code",
    ("s201", "s202"): "renamed code",
    ("s301", "s302"): "numbers",
}
MARKUP = "</pre><script>window.ran = 1</script>"
ROUNDABOUT = """
def bump_failure(f, a, b, M, w, eps):
    best, worst, width = a, -1.0, (b - a) / M
    for i in range(1001):
        x, total = a + i * (b - a) / 1000, 0.0
        for k in range(M):
            rise = 1 / (1 + np.exp(-w * (x - a - k * width)))
            fall = 1 / (1 + np.exp(-w * (x - a - (k + 1) * width)))
            total += f(a + (k + 0.5) * width) * (rise - fall)
        if abs(total - f(x)) > worst:
            best, worst = x, abs(total - f(x))
    return best
"""


def results_of(course, name="hw"):
    with Gradebook(course.loaded) as gradebook:
        return ClassResults(Records(gradebook, name))


def own_work(handout, student, rng):
    """Root targets are hard in E, and a third of the class writes a sigmoid that overflows."""
    weakness, variants, written = rng.betavariate(1.2, 4), handout.variants(student), {}
    for problem in handout.problems:
        is_hard = problem.id == "E" and variants["E"].family == "root"
        habits = Habits("", weakness / 2 + 0.2 * is_hard, blanks=weakness / 8, slips=weakness / 5)
        written |= simulated_answers(problem, variants[problem.id], habits, rng)
    if rng.random() < 1 / 3:
        written["sigmoid"] = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
    return written


def copied(source, how, rng):
    code = {name: text for name, text in source.items() if "def " in text}
    return {
        "everything": source,
        "code": code,
        "renamed code": {name: renamed(text, rng) for name, text in code.items()},
        "numbers": {name: text for name, text in source.items() if name not in code},
    }[how]


def planted_class(root, seed=0, problems=("A", "D", "E"), size=400):
    course = CourseFixture.new(root, PLANTED.format(problems=list(problems)))
    course.uat("build")
    handout, rng = course.handout(), Random(seed)
    work = {f"s{number:03}": own_work(handout, f"s{number:03}", rng) for number in range(size)}
    first = handout.problems[0]
    right = right_answers(first, handout.variants("s301")[first.id])
    work["s301"] |= {blank.name: right[blank.name] for blank in first.short_blanks}  # worth copying
    work["s011"] = {name: f"{text}  # {MARKUP}" for name, text in work["s011"].items()}
    for (source, copier), how in COPIES.items():
        work[copier] |= copied(work[source], how, rng)
    for student, written in work.items():
        course.submit(student, answered(handout, student, written))
    course.uat("grade", "hw")
    return course


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return planted_class(tmp_path_factory.mktemp("planted") / "course")


def test_it_finds_what_was_planted_in_a_class_of_400(planted, page):
    marks = planted.sql("SELECT * FROM grade")
    planted.uat("report", "hw")
    assert planted.sql("SELECT * FROM grade") == marks

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((planted.root / "reports/hw.html").as_uri())
    assert len(requests) == 1
    assert page.locator("h2").first.inner_text() == "Who needs a person"
    top = page.locator("section").first.inner_text()
    assert "with family = root" in top and "Unusually similar work" in top
    assert "The textbook formula overflows" in page.locator("ol li").first.inner_text()
    assert page.locator("#fairness + table code").all_inner_texts() == ["family = root"]
    pairs = {tuple(text.split(" and ")) for text in page.locator(".pair strong").all_inner_texts()}
    assert pairs >= COPIES.keys() and len(pairs - COPIES.keys()) <= 2
    assert re.search(r"gave in \w are right for .*s(011|301)", page.inner_text("body"))
    assert MARKUP in page.text_content(".sides") and page.locator("script").count() == 0
    page.locator(".pair a", has_text="s011").first.click()
    assert "Feedback for s011" in page.inner_text("body")

    # With the variants dealt afresh, nothing is unfair, and only chance can raise an alarm.
    class_results, rng, alarms = results_of(planted), Random(1), 0
    for _ in range(10):
        works = [results.problems["E"] for results in class_results.students]
        for work, variant in zip(works, rng.sample([each.variant for each in works], 400), strict=True):
            work.variant = variant
        alarms += bool(fairness(class_results).hard)
    assert alarms <= 2


def test_one_long_passage_is_enough(planted):
    """Two students share a single function, under other names."""
    class_results, problems = results_of(planted), planted.handout().problems
    for results, source in zip(
        class_results.students, (ROUNDABOUT, renamed(ROUNDABOUT, Random(0))), strict=False
    ):
        results.fingerprints |= fingerprints_of([Work("E-failure-answer", "code", source)], problems)
    found = [(each.first, each.second) for each in copying(class_results).pairs if each.long_passage]
    assert found == [tuple(class_results.students[:2])]


def submit(course, student, typed_id=None, **changes):
    handout = course.handout()
    written = right_answers(handout.problems[0], handout.variants(typed_id or student)["A"]) | changes
    course.submit(student, answered(handout, typed_id or student, written))


def test_figures_match_a_class_worked_by_hand(course):
    """Of twelve, four miss both the bias and the recall, and three others double z."""
    handout = course.handout()
    blanks = {blank.name: blank for blank in handout.problems[0].blanks}
    for number in range(12):
        variant, answers = handout.variants(f"s{number}")["A"], {}
        if number < 4:
            answers = {"a_bias": blanks["a_bias"].wrong_answers(variant)["sign"], "a_recall": "..."}
        elif number < 7:
            answers = {"a_z": 2 * blanks["a_z"].key(variant)}
        submit(course, f"s{number}", **{name: blanks[name].as_code(value) for name, value in answers.items()})
    course.submit("empty", answered(handout, "empty", {}))
    course.uat("grade", "hw")
    class_results = results_of(course)

    scores = distribution(class_results)
    assert (sum(scores.counts), scores.counts[0], scores.counts[-1]) == (13, 1, 8)
    assert scores.quartiles == [scores.most - 2, scores.most - 1, scores.most]
    parts = {each.part.name: each for each in part_scores(class_results)}
    assert (parts["forms"].students, parts["forms"].earned) == (12, pytest.approx(20 / 24))
    assert parts["recall"].blank == pytest.approx(4 / 12)
    assert parts["recall"].discrimination == pytest.approx((5 / 14) ** 0.5)
    assert parts["values"].discrimination is None
    assert [(each.mistake.title, len(each.students)) for each in named_mistakes(class_results)] == [
        ("A lost minus sign", 4)
    ]
    (failure,) = unexplained_failures(class_results)
    assert (failure.blank, {each.text: n for each, n in failure.symptoms.items()}) == (
        "a_z",
        {"2 times the key": 3},
    )
    assert copying(class_results).pairs == []  # though all of them wrote the same code

    course.uat("mark", "hw", "s0", "A.recall", "1")
    assert part_scores(results_of(course))[-1].earned == pytest.approx(9 / 12)


def test_a_class_of_none_then_one_then_some_who_need_a_person(course, page):
    def report():
        course.uat("report", "hw")
        page.goto((course.root / "reports/hw.html").as_uri())
        return page.inner_text("body")

    assert "no graded answers yet" in report()
    submit(course, "ann")
    course.uat("grade", "hw")
    text = report()
    assert "Nobody does." in text and "Nothing stands out" in text and text.count("too few students") == 2

    course.enrol("absent")
    submit(course, "bob", typed_id="ann")
    course.submit("cut", "{")
    course.uat("grade", "hw")
    submit(course, "new")
    assert "The notebook of bob uses the other's id." in report()
    assert page.locator(".task .student").all_inner_texts() == ["cut", "bob", "new", "ann", "bob"]
    assert page.locator("#notes ~ details .student").all_text_contents() == ["absent"]


def test_fingerprints_ignore_names_layout_and_the_starter(built):
    problems = built.handout().problems

    def fingerprints(source):
        found = fingerprints_of([Work("cell", "code", source)], problems)
        return {place: set(each) for place, each in found.items() if each and place not in (NAMES, COMMENTS)}

    original = fingerprints("def f(x, w):\n    z = w * (x - 1)\n    return np.exp(-z) / (1 + z)")
    disguised = '%time 1\ndef g(a, b):\n  "Mine."\n  k = b*((a-1))  # mine\n\n  return np.exp(-k)/(1+k)'
    assert original and fingerprints(disguised) == original
    assert fingerprints("def f(x, w):\n    z = w * (x - 1)\n    return np.log(-z) / (1 + z)") != original
    assert fingerprints(problems[0].folder.solutions["unit_through"].starter) == {}
    assert fingerprints("def f(:") == fingerprints("def f():\n    return " + "1 + " * 2000 + "1") == {}


EXAM = """
[exams.quiz]
questions = [{ problem = "A" }, { problem = "D" }, { pick = 1, of = ["B", "E"] }]
"""


def test_an_exam_sat_on_paper_and_in_notebooks(tmp_path):
    """One student on paper has a neighbour's answers, and the three with notebooks make known mistakes."""
    course = CourseFixture.new(tmp_path / "course", EXAM)
    course.enrol(*(students := [f"s{number:02}" for number in range(24)]))
    exam = Exam(course.loaded, "quiz")
    Sheets(exam).write(issue(exam, students)[:21])
    with (exam.folder / "keys.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    rows[1] |= {label: key for label, key in rows[0].items() if label.startswith(("Q1", "Q2"))}
    write_csv(course.root / "answers.csv", list(rows[0]), rows)
    course.uat("exam", "mark", "quiz", "answers.csv")
    for student in students[21:]:
        course.submit(
            student, simulated_notebook(course.handout("quiz", student), student, Habits("", 1)), "quiz"
        )
    course.uat("grade", "quiz")

    assert "24 graded students" in course.uat("report", "quiz", "--out", "quiz.html")
    class_results = results_of(course, "quiz")
    sat = {(each.problem.id, each.part.name): each.students for each in part_scores(class_results)}
    assert (sat["A", "values"], sat["A", "sigmoid"], sat["B", "recall"] + sat["E", "recall"]) == (24, 3, 24)
    assert {results.id for each in named_mistakes(class_results) for results in each.students} >= {
        *students[21:]
    }
    (pair,) = copying(class_results).pairs
    assert (pair.first.id, pair.second.id) == ("s00", "s01")
    assert [fit.problem for fit in pair.fits] == ["A", "D"]
