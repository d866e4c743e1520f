"""No restore and no edit moves an issued exam, and a mended key or check still reaches it."""

import csv
import json
import shutil
import zipfile

import pytest
from kit import ROOT, CourseFixture

from autograder.bank import finding, folder
from autograder.exams.copies import Exam
from autograder.exams.sheet_writing import Sheets
from autograder.files.spreadsheets import write_csv

SETTINGS = """
[exams.quiz]
questions = [{ problem = "T", points = 6 }, { problem = "A", points = 7 }]

[exams.lab]
questions = [{ problem = "T", points = 5 }]
"""
PROBLEM, TEXT, CHECKS = (f"problems/T/{name}" for name in ("problem.py", "text.md", "checks.py"))
MEND = PROBLEM, "lambda v: (v.m + v.n) / 2", "lambda v: (v.m + v.n) / 4"
UNFOLLOW = PROBLEM, "lambda v, s: s / 2", "lambda v, s: None"


def issue(course, *students):
    """As `uat exam build`, without the typesetting. Returns each student's right answers."""
    course.enrol(*students)
    exam = Exam(course.loaded, "quiz")
    copies = exam.draw(students)
    exam.register()
    Sheets(exam).write(copies)
    with (exam.folder / "keys.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def sat(tmp_path_factory):
    """Three perfect papers, typed but not marked, and one perfect notebook, handed in but not graded."""
    course = CourseFixture.new(tmp_path_factory.mktemp("sat") / "course", SETTINGS)
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.enrol()
    shutil.copy(course.root / "gradebook.db", course.root / "before-the-exam.db")
    issue(course, "sim2", "sim3")
    rows = issue(course, "sim1", "sim2", "sim3")
    write_csv(course.root / "sheet.csv", list(rows[0]), rows)
    course.uat("exam", "build", "lab", "--format", "notebook", "--spares", 1)
    course.submit("sim1", course.solved("sim1", "lab"), "lab")
    return course


@pytest.fixture
def course(sat, tmp_path):
    return sat.copy(tmp_path / "course")


def mark(course, ok=True):
    return course.uat("exam", "mark", "quiz", "sheet.csv", ok=ok)


def scores(course, name="quiz"):
    return [row["score"] for row in course.status(name).values() if row["state"] != "missing"]


def test_the_secret_and_the_gradebook_are_enough_to_restore_an_exam(course):
    keys = (course.root / "exams/quiz/keys.csv").read_text()
    course.uat("exam", "build", "quiz", "--format", "moodle", "--copies", 2)
    quiz = (course.root / "exams/quiz/quiz-moodle.xml").read_text()
    shutil.rmtree(course.root / "exams")
    course.edit(PROBLEM, "m=rng.randint(3, 90)", "m=rng.randint(100, 900)")
    course.uat("exam", "build", "quiz", "--jobs", 1)
    course.uat("exam", "build", "quiz", "--format", "moodle")
    assert (course.root / "exams/quiz/keys.csv").read_text() == keys
    assert (course.root / "exams/quiz/quiz-moodle.xml").read_text() == quiz
    mark(course)
    assert scores(course) == [13, 13, 13]


def forget(course):
    shutil.rmtree(course.root / "exams")
    shutil.rmtree(course.root / ".uat/exams")


def test_an_exam_whose_record_is_lost_is_not_drawn_again_unasked(course):
    forget(course)
    for said in (mark(course, ok=False), course.uat("exam", "build", "quiz", ok=False)):
        assert "issued.json is missing" in said
    assert scores(course) == []


def test_a_backup_from_before_the_exam_draws_the_same_copies_in_any_order(course):
    forget(course)
    shutil.copy(course.root / "before-the-exam.db", course.root / "gradebook.db")
    issue(course, "sim0", "sim1", "sim2", "sim3")
    mark(course)
    assert scores(course) == [13, 13, 13]


@pytest.mark.parametrize(
    "edit",
    [(PROBLEM, "m=rng.randint(3, 90)", "m=rng.randint(4, 90)"), (TEXT, "Add <<", "Subtract <<")],
)
def test_copies_with_other_numbers_or_questions_never_get_the_old_codes(course, edit):
    forget(course)
    shutil.copy(course.root / "before-the-exam.db", course.root / "gradebook.db")
    course.edit(*edit)
    issue(course, "sim1", "sim2", "sim3")
    assert mark(course, ok=False).count("no copy has the code") == 3
    assert scores(course) == []


def test_a_record_whose_numbers_are_not_those_of_its_codes_is_refused(course):
    path = course.root / "exams/quiz/issued.json"
    record = json.loads(path.read_text())
    first, second, _ = record["copies"]
    first[2], second[2] = second[2], first[2]
    path.write_text(json.dumps(record))
    assert f"issued as copy {first[0]}" in mark(course, ok=False)


NEW_PART = 'Part("more", "More", [Choice("t_more", "Odd?", {"y": "yes", "n": "no"}, "y")]),'
EDITS = {
    "a part added": [
        (PROBLEM, "parts = [", f"parts = [{NEW_PART}"),
        (TEXT, "<!-- question pick", "<!-- question more -->\nWell?\n<!-- question pick"),
    ],
    "a part removed": [(PROBLEM, "problem = Problem(", "del parts[1]\nproblem = Problem(")],
    "a part renamed": [(PROBLEM, '"sums"', '"adding"'), (TEXT, "question sums", "question adding")],
    "the parts reordered": [(PROBLEM, "problem = Problem(", "parts.reverse()\nproblem = Problem(")],
    "a blank repriced": [(PROBLEM, '"5"}, "two"', '"5"}, "two", points=9')],
    "a check repriced": [(CHECKS, '@check("twice")', '@check("twice", points=9)')],
    "an option added": [(PROBLEM, '"five": "5"', '"five": "5", "nine": "9"')],
    "the options reworded": [
        (PROBLEM, '"2", "three": "3", "five": "5"}, "two"', '"7", "three": "4", "five": "5"}, "three"')
    ],
    "another question": [(PROBLEM, '"half of it"', '"a quarter of it"'), MEND, UNFOLLOW],
    "another task": [(TEXT, "Write `twice(x)`", "Write `twice(x)`, twice over"), (CHECKS, "2 * x", "4 * x")],
    "a tighter tolerance": [(PROBLEM, '"half of it",', '"half of it", tolerance=1e-9, key=')],
    "a draw with other meanings": [
        (PROBLEM, "m=rng.randint(3, 90)", "m=2 * rng.randint(3, 45)"),
        MEND,
        UNFOLLOW,
    ],
    "a key on a new number": [(PROBLEM, "(v.m + v.n) / 2", "v.half")],
    "a syntax error": [(PROBLEM, "parts = [", "parts = [[")],
    "the exam redescribed": [("course.toml", '"T", points = 6', '"B", points = 1')],
}


@pytest.fixture(scope="module")
def slipped(sat, tmp_path_factory):
    """Marked papers, one of which loses a box, so that a change of weights would show."""
    course = sat.copy(tmp_path_factory.mktemp("slipped") / "course")
    with (course.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    rows[1] |= {"Q1.3": "wrong"}
    rows[2] |= {"Q1.2": float(rows[2]["Q1.2"]) + 0.0005}
    write_csv(course.root / "sheet.csv", list(rows[0]), rows)
    mark(course)
    course.uat("grade", "lab", "--jobs", 1)
    return course


def require_unmoved(course, before):
    mark(course)
    assert scores(course) == [13, 11, 13]
    course.uat("return", "quiz")
    with zipfile.ZipFile(course.root / "returns/quiz.zip") as returned:
        assert returned.read("sim2/quiz-feedback.html").decode() == before.feedback("sim2", "quiz")
    assert course.solved("sim1", "lab") == before.solved("sim1", "lab")


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_to_a_problem_neither_stops_nor_shifts_an_exam(slipped, tmp_path, edit):
    course = slipped.copy(tmp_path / "course")
    for change in EDITS[edit]:
        course.edit(*change)
    require_unmoved(course, slipped)


def test_a_deleted_problem_and_a_release_that_changes_a_built_in_one(slipped, tmp_path, monkeypatch):
    course, release = slipped.copy(tmp_path / "course"), CourseFixture(tmp_path / "release")
    shutil.rmtree(course.root / "problems/T")
    shutil.copytree(finding.BUILT_IN / "A", release.root / "A")
    release.edit("A/problem.py", '"a_bias"', '"a_offset"')
    shutil.copytree(finding.BUILT_IN / "_shared", release.root / "_shared")
    monkeypatch.setattr(finding, "BUILT_IN", release.root)
    monkeypatch.setattr(folder, "BUILT_IN", release.root)
    assert "edit exams/quiz/problems/A/" in mark(course)
    require_unmoved(course, slipped)
    course.uat("grade", "lab", "--force", "--jobs", 1)
    assert scores(course, "lab") == [5]
    assert "3 graded students" in course.uat("report", "quiz")
    course.enrol("sim0")
    assert "Wrote 4 papers" in course.uat("exam", "build", "quiz", "--jobs", 1)


def test_a_release_that_only_rewords_a_built_in_problem_is_not_mentioned_in_marking(
    course, tmp_path, monkeypatch
):
    release = CourseFixture(tmp_path / "release")
    for id in ("A", "_shared"):
        shutil.copytree(finding.BUILT_IN / id, release.root / id)
    release.edit("A/text.md", "<!-- question forms -->", "<!-- question forms -->\nRead this with care.")
    monkeypatch.setattr(finding, "BUILT_IN", release.root)
    monkeypatch.setattr(folder, "BUILT_IN", release.root)
    assert "has changed" not in mark(course) and scores(course) == [13, 13, 13]
    assert "has revised A since" in course.uat("exam", "build", "quiz", "--jobs", 1)
    release.edit("A/problem.py", "lambda v: bias_of(v.w, v.center)", "lambda v: bias_of(v.w, v.center) + 100")
    assert "Problem A has changed" in mark(course) and scores(course) == [13, 13, 13]


def test_a_mended_key_reaches_the_papers_and_outlasts_later_edits(course):
    assert "mended" not in mark(course)
    for change in (MEND, UNFOLLOW):
        course.edit(*change)
    assert "mended key of t_half" in mark(course)
    assert scores(course) == [11, 11, 11]
    shutil.rmtree(course.root / "problems")
    shutil.rmtree(course.root / "exams")
    mark(course)
    assert scores(course) == [11, 11, 11]


def test_a_mended_key_reaches_papers_and_questions_that_are_not_on_the_sheet(slipped, tmp_path):
    course = slipped.copy(tmp_path / "course")
    with (course.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    write_csv(course.root / "sheet.csv", list(first), [first | {"Q1.1": "", "Q1.2": "", "Q1.3": ""}])
    assert "mended" not in mark(course)
    changes = [MEND, UNFOLLOW, (PROBLEM, '"5"}, "two"', '"5"}, "five"')]
    for change in changes:
        course.edit(*change)
    assert "3 of the papers" in mark(course)
    assert scores(course) == [9, 9, 9]
    for path, old, new in changes:
        course.edit(path, new, old)
    mark(course)
    assert scores(course) == [13, 11, 13]


def test_answers_with_more_digits_than_are_stored_keep_their_marks(course):
    course.edit(PROBLEM, "lambda v: (v.m + v.n) / 2", "lambda v: 12345678 + v.m / 1000")
    with (course.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    mine = Exam(course.loaded, "quiz").copy(rows[0]["copy"]).questions[0].variant
    for row in (rows[0] | {"Q1.2": 12345678 + mine.m / 1000}, rows[1]):
        write_csv(course.root / "sheet.csv", list(row), [row])
        mark(course)
    assert scores(course) == [13, 13]  # the second follows from the sum


def test_a_mended_check_reaches_a_regrade_and_a_dry_run_keeps_nothing(course):
    course.uat("grade", "lab", "--jobs", 1)
    course.edit(CHECKS, "2 * x", "4 * x")
    assert "sim1: 5 → 4" in course.uat("grade", "lab", "--dry-run", "--jobs", 1)
    assert "2 * x" in (course.root / f"exams/lab/{CHECKS}").read_text()
    course.uat("grade", "lab", "--jobs", 1)
    assert scores(course, "lab") == [4]


def test_once_a_problem_has_moved_on_a_key_is_mended_in_the_exams_own_copy(course):
    for change in EDITS["a part renamed"]:
        course.edit(*change)
    assert "edit exams/quiz/problems/T/" in mark(course)
    for path, old, new in (MEND, UNFOLLOW):
        course.edit(f"exams/quiz/{path}", old, new)
    for _ in range(2):
        mark(course)
        assert scores(course) == [11, 11, 11]
    course.edit(f"exams/quiz/{PROBLEM}", '"t_half"', '"t_quarter"')
    assert "no longer has the parts, blanks and options" in mark(course, ok=False)


def test_a_copy_that_a_newer_library_cannot_load_gives_way_to_the_same_questions(course, monkeypatch):
    monkeypatch.delattr("autograder.bank.Follow")
    course.edit(PROBLEM, "Essay, Follow, ", "Essay, ")
    course.edit(PROBLEM, "def draw", "from autograder.bank.blanks.base import Follow\n\n\ndef draw")
    mark(course)
    assert scores(course) == [13, 13, 13]


def test_a_quiz_is_frozen_too_until_a_redraw(course):
    course.edit("course.toml", "[exams.lab]", '[exams.online]\nquestions = ["T"]\n[exams.lab]')

    def built(*options):
        course.uat("exam", "build", "online", "--format", "moodle", "--copies", 2, *options)
        return (course.root / "exams/online/online-moodle.xml").read_text()

    before = built()
    course.edit(*EDITS["an option added"][0])
    course.edit(TEXT, "Add <<", "Sum <<")
    assert built() == before
    assert "Sum " in built("--redraw")


def test_a_first_build_that_fails_freezes_nothing(course):
    course.edit("course.toml", "[exams.lab]", '[exams.final]\nquestions = ["T"]\n[exams.lab]')
    course.edit(TEXT, "Add << m", "Add << typo")
    assert "typo" in course.uat("exam", "build", "final", "--copies", 1, ok=False)
    course.edit(TEXT, "Add << typo", "Add << m")
    assert "Wrote 1 paper" in course.uat("exam", "build", "final", "--copies", 1)


def test_a_listed_part_that_cannot_be_asked_is_not_left_out_in_silence(course):
    final = '[exams.final]\nquestions = ["T"]\nparts.t = ["sums", "twice", "why"]\n'
    course.edit("course.toml", "[exams.lab]", f"{final}[exams.lab]")
    build = "exam", "build", "final", "--copies", 1, "--format"
    said = course.uat(*build, "notebook")
    assert "T.why, which a notebook exam cannot ask" in said and "T.twice" not in said
    assert "T.twice, which a quiz exam cannot ask" in course.uat(*build, "moodle")


def test_deleting_the_courses_version_of_a_built_in_problem_keeps_its_mend(course):
    shutil.copytree(finding.BUILT_IN / "A", course.root / "problems/A")
    course.edit(
        "problems/A/problem.py", "lambda v: bias_of(v.w, v.center)", "lambda v: bias_of(v.w, v.center) + 100"
    )
    mark(course)
    mended = scores(course)
    assert max(mended) < 13
    shutil.rmtree(course.root / "problems/A")
    mark(course)
    assert scores(course) == mended


def test_a_slip_in_the_exams_own_copy_gets_a_sentence(course):
    mark(course)
    course.edit("exams/quiz/problems/T/problem.py", "(v.m + v.n) / 2", "(v.m + v.nn) / 2")
    assert "the key or a mistake of t_half fails" in mark(course, ok=False)
    assert scores(course) == [13, 13, 13]


def test_a_mended_follow_through_rule_reaches_papers_from_earlier_sheets(course):
    with (course.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        first, second, _ = csv.DictReader(file)
    lost_signs = {box: -float(first[box]) for box in ("Q1.1", "Q1.2")}
    write_csv(course.root / "sheet.csv", list(first), [first | lost_signs])
    course.edit(*UNFOLLOW)
    mark(course)
    assert scores(course) == [9]
    course.edit(UNFOLLOW[0], UNFOLLOW[2], UNFOLLOW[1])
    write_csv(course.root / "sheet.csv", list(second), [second])
    mark(course)
    assert scores(course) == [11, 13]


def test_a_notebook_from_before_a_redraw_is_not_marked_on_the_new_numbers(course):
    old = json.loads((course.root / "submitted/sim1/lab/lab.ipynb").read_text()) | {"metadata": {}}
    shutil.rmtree(course.root / "submitted")
    course.uat("exam", "build", "lab", "--format", "notebook", "--redraw")
    course.submit("sim1", old, "lab")
    course.submit("sim2", course.solved("sim2", "lab"), "lab")
    course.uat("grade", "lab", "--jobs", 1)
    status = course.status("lab")
    assert (status["sim1"]["state"], status["sim2"]["score"]) == ("unreadable", 5)
    assert "another build" in status["sim1"]["flags"][0]
