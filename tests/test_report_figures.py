"""Each figure on the report's page, against a separate and simple calculation."""

import csv
import shutil
import statistics
from collections import defaultdict
from random import Random

import pytest
from bs4 import BeautifulSoup
from kit import ROOT, SMALL, CourseFixture, issue

from autograder.bank import Array, Number, Part
from autograder.bank.marker import BlankVerdict
from autograder.exams.copies import Exam
from autograder.exams.sheet_writing import Sheets
from autograder.files.spreadsheets import write_csv
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.render.notebook import answered, right_answers
from autograder.render.pages import _environment
from autograder.report.class_results import ClassResults, _wrong_verdicts
from autograder.report.fairness import _Study

EXAM = '[exams.quiz]\nquestions = [{ problem = "A", points = 12 }]\n'
POINTS = {"T.1": 2, "T.2": 1, "T.3": 1, "T.4": 1, "T.5": 2}
STUDENTS = [f"s{number:02}" for number in range(24)]
ESSAY = "T.5"


def report(course, name="hw"):
    course.uat("report", name)
    return BeautifulSoup((course.root / f"reports/{name}.html").read_text("utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text().split())


def section(page, id):
    return words(page.find(id=id).parent)


def row(page, number):
    """Points, students, share earned, share left blank, and discrimination."""
    return [words(cell) for cell in page.find(id=number)("td")][1:]


def short(number):
    return f"{round(number, 2):g}"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The course, each student's marks (None for an essay that waits), and the parts that they left blank."""
    course = CourseFixture.new(
        tmp_path_factory.mktemp("figures") / "course", SMALL.replace('"A"', '"T"') + EXAM
    )
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    handout, rng = course.handout(), Random(3)
    (problem,) = handout.problems
    marks, blanks = defaultdict(dict), defaultdict(set)
    for student in STUDENTS:
        variant, weakness = handout.variants(student)["T"], rng.random()
        written = right_answers(problem, variant)
        for part in problem.parts:
            number = problem.number_of(part)
            marks[student][number] = None if part.is_essay else POINTS[number]
            if number != "T.2" and rng.random() < weakness / 2:
                marks[student][number] = 0
                blanks[student].add(number)
                for blank in part.blanks:
                    del written[blank.name]
        if "t_sum" in written and rng.random() < weakness:
            written["t_sum"], marks[student]["T.1"] = f"t_sum = {variant.m * variant.n}", 1
        course.submit(student, answered(handout, student, written))
    course.submit("empty", answered(handout, "empty", {}))
    # None of these has a score, so none may move a figure.
    theirs = right_answers(problem, handout.variants("s00")["T"])
    course.submit("other", answered(handout, "s00", theirs))
    own = right_answers(problem, handout.variants("undecided")["T"])
    notebook = answered(handout, "undecided", own | {"t_sum": "import not_here\nt_sum = not_here.total"})
    next(cell for cell in notebook["cells"] if cell["id"] == "T-sums-answer")["execution_count"] = 5
    course.submit("undecided", notebook)
    course.submit("cut", "{")
    course.enrol("absent")
    course.uat("grade", "hw")
    course.submit("new", answered(handout, "new", {}))
    return course, marks, blanks


def assert_true_of(page, marks, blanks):
    waiting = [student for student in STUDENTS if marks[student][ESSAY] is None]
    counted = [number for number in POINTS if number != ESSAY or not waiting]
    earned = {}
    for number, points in POINTS.items():
        scores = [marks[student][number] for student in STUDENTS]
        blank = f"{sum(number in blanks[student] for student in STUDENTS) / 24:.0%}"
        if number in counted:
            earned[number] = sum(scores) / 24 / points
            rest = [sum(marks[student][each] for each in counted if each != number) for student in STUDENTS]
            correlation = f"{statistics.correlation(scores, rest):.2f}" if len(set(scores)) > 1 else "–"
            assert row(page, number) == [str(points), "24", f"{earned[number]:.0%}", blank, correlation]
        else:
            done = [
                marks[each][number] for each in STUDENTS if each not in waiting and number not in blanks[each]
            ]
            so_far = (
                f" The {len(done)} marked so far earned {sum(done) / len(done) / points:.0%}." if done else ""
            )
            unknown = f"Not known yet, with {len(waiting)} to mark.{so_far}"
            assert row(page, number) == [str(points), "24", unknown, blank, "–"]

    worst = sorted((number for number in earned if earned[number] < 0.8), key=earned.get)[:3]
    assert [link.text for link in page.select("#weakest a")] == worst
    assert (f"Not ranked until marked: {ESSAY}." in section(page, "teach")) == bool(waiting)

    most = sum(POINTS[number] for number in counted)
    totals = [0, *(sum(marks[student][number] for number in counted) for student in STUDENTS)]
    low, median, high = map(short, statistics.quantiles(totals, method="inclusive"))
    assert (
        f"{'Without the essays, the' if waiting else 'The'} median is {median} of {most} and the mean "
        f"{short(statistics.mean(totals))}. The middle half has {low} to {high}. "
        "These are the scores of 25 graded students, including 1 who answered nothing"
    ) in section(page, "scores")
    tenths = [min(int(10 * total / most), 9) for total in totals]
    assert [int(bar.text or 0) for bar in page.select(".bars div")] == list(map(tenths.count, range(10)))


def test_the_figures_are_true_at_each_stage_of_marking(graded, tmp_path):
    course, marks, blanks = graded
    course, marks = course.copy(tmp_path / "course"), {id: dict(own) for id, own in marks.items()}
    blanks = {student: set(blanks[student]) for student in STUDENTS}

    def mark(student, number, points):
        course.uat("mark", "hw", student, number, points)
        marks[student][number] = points

    page = report(course)
    assert_true_of(page, marks, blanks)
    assert words(page.find(id="states")) == (
        "30 students: 25 graded, 2 held, 1 missing, 1 unreadable, 1 ungraded."
    )
    mistaken = [student for student in STUDENTS if marks[student]["T.1"] == 1]
    assert f"A product. {len(mistaken)} of 24 students ({len(mistaken) / 24:.0%}), in T.1." in section(
        page, "teach"
    )
    assert "of the 24 graded students who answered anything" in section(page, "teach")

    writers = [student for student in STUDENTS if marks[student][ESSAY] is None]
    for student in writers[:5]:
        mark(student, ESSAY, 1.5)
    mark(mistaken[0], "T.1", 2)
    found_elsewhere = next(student for student in STUDENTS if "T.3" in blanks[student])
    mark(found_elsewhere, "T.3", 0.5)
    blanks[found_elsewhere].remove("T.3")
    page = report(course)
    assert_true_of(page, marks, blanks)
    assert f"A product. {len(mistaken) - 1} of 24" in section(page, "teach")

    for index, student in enumerate(writers[5:]):
        mark(student, ESSAY, index % 2)
    page = report(course)
    assert_true_of(page, marks, blanks)
    assert ESSAY in words(page.find(id="weakest"))


def test_marking_some_essays_does_not_move_the_test_of_fairness(graded, tmp_path):
    course = graded[0].copy(tmp_path / "course")
    writers = [student for student in STUDENTS if graded[1][student][ESSAY] is None]

    def compared():
        with Gradebook(course.loaded) as gradebook:
            study = _Study("T", ClassResults(Records(gradebook, "hw")))
        return study.points, list(study.outcomes), study.shares.tolist()

    before = compared()
    assert before[0] == 5 and before[1][0] == "the parts that everyone has a mark for"
    course.uat("mark", "hw", writers[0], ESSAY, 2)
    assert compared() == before
    for student in writers[1:]:
        course.uat("mark", "hw", student, ESSAY, 2)
    points, outcomes, _ = compared()
    assert (points, outcomes[0], outcomes[-1]) == (7, "the whole problem", "T.5 Why")


def test_only_none_is_0_percent_and_only_all_is_100():
    percent = _environment().get_template("report/macros.html").module.percent
    shares = 0, 1 / 400, 1 / 100, 99 / 100, 399 / 400, 1
    assert list(map(percent, shares)) == ["0%", "under 1%", "1%", "99%", "over 99%", "100%"]


def test_an_exam_on_paper_and_in_notebooks(graded, tmp_path):
    """Twelve sit papers, of whom three skip the last part. One of the two with notebooks makes a mistake."""
    course = graded[0].copy(tmp_path / "course")
    exam = Exam(course.loaded, "quiz")
    Sheets(exam).write(issue(exam, STUDENTS[:14])[:12])
    with (exam.folder / "keys.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    last = list(rows[0])[-1]
    for each in rows[:3]:
        each[last] = "-"
    rows[3][last] = "42 or so"
    write_csv(course.root / "answers.csv", list(rows[0]), rows)
    course.uat("exam", "mark", "quiz", "answers.csv", ok=False)
    overflows = {"sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"}
    for student, changes in (("s12", {}), ("s13", overflows)):
        handout = course.handout("quiz", student)
        written = right_answers(handout.problems[0], handout.variants(student)["A"]) | changes
        course.submit(student, answered(handout, student, written), "quiz")
    course.uat("grade", "quiz")
    in_notebooks, on_paper = handout.problems[0], exam.problem("A", 12, "paper")
    recall, points = f"A.{len(in_notebooks.parts)}", on_paper.parts[-1].points
    assert len(on_paper.parts) < len(in_notebooks.parts) and points > in_notebooks.parts[-1].points

    page = report(course, "quiz")
    numbers = [each["id"] for each in page.select("tr[id]")]
    assert numbers == [f"A.{number + 1}" for number in range(len(in_notebooks.parts))]
    spread = f"{in_notebooks.parts[-1].points:g} to {points:g}"
    assert row(page, recall)[:4] == [spread, "13", f"{10 / 13:.0%}", f"{3 / 13:.0%}"]
    assert "overflows. 1 of 2 students (50%)" in section(page, "teach")
    people = section(page, "people")
    assert "s03: Q1 could not be decided." in people and "42 or so" in people
    assert "uat mark quiz s03 Q1 POINTS" in people and "uat exam mark quiz SHEET" in people

    assert "No paper or notebook is marked 15 students:" in people

    course.uat("mark", "quiz", "s03", "Q1", 1)
    page = report(course, "quiz")
    assert row(page, recall)[1:4] == ["14", f"{10 / 13:.0%}", f"{3 / 14:.0%}"]
    assert "A hand mark on a question" in section(page, "parts")
    assert "s03" not in section(page, "people") and "42 or so" in section(page, "notes")
    totals = [12 - points] * 3 + [1] + [12] * 9 + [course.status("quiz")["s13"]["score"]]
    assert f"median is 12 of 12 and the mean {short(statistics.mean(totals))}." in section(page, "scores")


def test_a_mistake_in_several_boxes_of_an_array_is_not_also_unexplained():
    array = Array("w", "$w$", lambda v: [1, 2], shape=2)
    part = Part("weights", "Weights", [array, Number("b", "$b$", lambda v: 3)])
    first, second = (box.name for box in array.boxes)
    verdicts = [BlankVerdict(name, 1, "wrong") for name in (first, second, "b")]
    verdicts[0].mistakes = ["sign"]
    assert [verdict.mistakes for verdict in _wrong_verdicts(part, verdicts)] == [["sign"], ["sign"], []]
