"""No restore and no edit moves an issued exam, and a mended key or check still reaches it."""

import csv
import json
import shutil
import zipfile

import pytest
from kit import ROOT, Desk

from autograder.bank import finding
from autograder.course.exams.copies import Exam
from autograder.course.exams.sheets import Sheets
from autograder.course.export import write_csv

SETTINGS = """
[exams.quiz]
questions = [{ problem = "T", points = 6 }, { problem = "A", points = 7 }]

[exams.lab]
questions = [{ problem = "T", points = 5 }]
"""
PROBLEM, TEXT, CHECKS = (f"problems/T/{name}" for name in ("problem.py", "text.md", "checks.py"))
MEND = PROBLEM, "lambda v: (v.m + v.n) / 2", "lambda v: (v.m + v.n) / 4"
UNFOLLOW = PROBLEM, "lambda v, s: s / 2", "lambda v, s: None"


def issue(desk, *students):
    """As `uat exam build`, without the typesetting. Returns each student's right answers."""
    desk.enrol(*students)
    exam = Exam(desk.course, "quiz")
    Sheets(exam).write(exam.issue(students))
    with (exam.folder / "keys.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def sat(tmp_path_factory):
    """Three perfect papers, typed but not marked, and one perfect notebook, handed in but not graded."""
    desk = Desk.new(tmp_path_factory.mktemp("sat") / "course", SETTINGS)
    shutil.copytree(ROOT / "tests/sample_problems", desk.root / "problems")
    desk.enrol()
    shutil.copy(desk.root / "gradebook.db", desk.root / "before-the-exam.db")
    issue(desk, "sim2", "sim3")
    rows = issue(desk, "sim1", "sim2", "sim3")
    write_csv(desk.root / "sheet.csv", list(rows[0]), rows)
    desk.uat("exam", "build", "lab", "--format", "notebook", "--spares", 1)
    desk.submit("sim1", desk.solved("sim1", "lab"), "lab")
    return desk


@pytest.fixture
def desk(sat, tmp_path):
    return sat.copy(tmp_path / "course")


def mark(desk, ok=True):
    return desk.uat("exam", "mark", "quiz", "sheet.csv", ok=ok)


def scores(desk, name="quiz"):
    return [row["score"] for row in desk.status(name).values() if row["state"] != "missing"]


def test_the_secret_and_the_gradebook_are_enough_to_restore_an_exam(desk):
    keys = (desk.root / "exams/quiz/keys.csv").read_text()
    desk.uat("exam", "build", "quiz", "--format", "moodle", "--copies", 2)
    quiz = (desk.root / "exams/quiz/quiz-moodle.xml").read_text()
    shutil.rmtree(desk.root / "exams")
    desk.edit(PROBLEM, "m=rng.randint(3, 90)", "m=rng.randint(100, 900)")
    desk.uat("exam", "build", "quiz", "--jobs", 1)
    desk.uat("exam", "build", "quiz", "--format", "moodle")
    assert (desk.root / "exams/quiz/keys.csv").read_text() == keys
    assert (desk.root / "exams/quiz/quiz-moodle.xml").read_text() == quiz
    mark(desk)
    assert scores(desk) == [13, 13, 13]


def forget(desk):
    shutil.rmtree(desk.root / "exams")
    shutil.rmtree(desk.root / ".uat/exams")


def test_an_exam_whose_record_is_lost_is_not_drawn_again_unasked(desk):
    forget(desk)
    for said in (mark(desk, ok=False), desk.uat("exam", "build", "quiz", ok=False)):
        assert "issued.json is missing" in said
    assert scores(desk) == []


def test_a_backup_from_before_the_exam_draws_the_same_copies_in_any_order(desk):
    forget(desk)
    shutil.copy(desk.root / "before-the-exam.db", desk.root / "gradebook.db")
    issue(desk, "sim0", "sim1", "sim2", "sim3")
    mark(desk)
    assert scores(desk) == [13, 13, 13]


@pytest.mark.parametrize(
    "edit",
    [(PROBLEM, "m=rng.randint(3, 90)", "m=rng.randint(4, 90)"), (TEXT, "Add <<", "Subtract <<")],
)
def test_copies_with_other_numbers_or_questions_never_get_the_old_codes(desk, edit):
    forget(desk)
    shutil.copy(desk.root / "before-the-exam.db", desk.root / "gradebook.db")
    desk.edit(*edit)
    issue(desk, "sim1", "sim2", "sim3")
    assert mark(desk, ok=False).count("no copy has the code") == 3
    assert scores(desk) == []


def test_a_record_whose_numbers_are_not_those_of_its_codes_is_refused(desk):
    path = desk.root / "exams/quiz/issued.json"
    record = json.loads(path.read_text())
    first, second, _ = record["copies"]
    first[2], second[2] = second[2], first[2]
    path.write_text(json.dumps(record))
    assert f"issued as copy {first[0]}" in mark(desk, ok=False)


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
    desk = sat.copy(tmp_path_factory.mktemp("slipped") / "course")
    with (desk.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    rows[1] |= {"Q1.3": "wrong"}
    rows[2] |= {"Q1.2": float(rows[2]["Q1.2"]) + 0.0005}
    write_csv(desk.root / "sheet.csv", list(rows[0]), rows)
    mark(desk)
    desk.uat("grade", "lab", "--jobs", 1)
    return desk


def require_unmoved(desk, before):
    mark(desk)
    assert scores(desk) == [13, 11, 13]
    desk.uat("return", "quiz")
    with zipfile.ZipFile(desk.root / "returns/quiz.zip") as returned:
        assert returned.read("sim2/quiz-feedback.html").decode() == before.feedback("sim2", "quiz")
    assert desk.solved("sim1", "lab") == before.solved("sim1", "lab")


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_to_a_problem_neither_stops_nor_shifts_an_exam(slipped, tmp_path, edit):
    desk = slipped.copy(tmp_path / "course")
    for change in EDITS[edit]:
        desk.edit(*change)
    require_unmoved(desk, slipped)


def test_a_deleted_problem_and_a_release_that_changes_a_built_in_one(slipped, tmp_path, monkeypatch):
    desk, release = slipped.copy(tmp_path / "course"), Desk(tmp_path / "release")
    shutil.rmtree(desk.root / "problems/T")
    shutil.copytree(finding.BUILT_IN / "A", release.root / "A")
    release.edit("A/problem.py", '"a_bias"', '"a_offset"')
    monkeypatch.setattr(finding, "BUILT_IN", release.root)
    assert "edit exams/quiz/problems/A/" in mark(desk)
    require_unmoved(desk, slipped)
    desk.uat("grade", "lab", "--force", "--jobs", 1)
    assert scores(desk, "lab") == [5]
    assert "3 graded students" in desk.uat("report", "quiz")
    desk.enrol("sim0")
    assert "Wrote 4 papers" in desk.uat("exam", "build", "quiz", "--jobs", 1)


def test_a_mended_key_reaches_the_papers_and_outlasts_later_edits(desk):
    assert "mended" not in mark(desk)
    for change in (MEND, UNFOLLOW):
        desk.edit(*change)
    assert "mended key of t_half" in mark(desk)
    assert scores(desk) == [11, 11, 11]
    shutil.rmtree(desk.root / "problems")
    shutil.rmtree(desk.root / "exams")
    mark(desk)
    assert scores(desk) == [11, 11, 11]


def test_a_mended_key_reaches_papers_and_questions_that_are_not_on_the_sheet(slipped, tmp_path):
    desk = slipped.copy(tmp_path / "course")
    with (desk.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    write_csv(desk.root / "sheet.csv", list(first), [first | {"Q1.1": "", "Q1.2": "", "Q1.3": ""}])
    assert "mended" not in mark(desk)
    changes = [MEND, UNFOLLOW, (PROBLEM, '"5"}, "two"', '"5"}, "five"')]
    for change in changes:
        desk.edit(*change)
    assert "3 of the papers" in mark(desk)
    assert scores(desk) == [9, 9, 9]
    for path, old, new in changes:
        desk.edit(path, new, old)
    mark(desk)
    assert scores(desk) == [13, 11, 13]


def test_answers_with_more_digits_than_are_stored_keep_their_marks(desk):
    desk.edit(PROBLEM, "lambda v: (v.m + v.n) / 2", "lambda v: 12345678 + v.m / 1000")
    with (desk.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    mine = Exam(desk.course, "quiz").copy(rows[0]["copy"]).questions[0].variant
    for row in (rows[0] | {"Q1.2": 12345678 + mine.m / 1000}, rows[1]):
        write_csv(desk.root / "sheet.csv", list(row), [row])
        mark(desk)
    assert scores(desk) == [13, 13]  # the second follows from the sum


def test_a_mended_check_reaches_a_regrade_and_a_dry_run_keeps_nothing(desk):
    desk.uat("grade", "lab", "--jobs", 1)
    desk.edit(CHECKS, "2 * x", "4 * x")
    assert "sim1: 5 → 4" in desk.uat("grade", "lab", "--dry-run", "--jobs", 1)
    assert "2 * x" in (desk.root / f"exams/lab/{CHECKS}").read_text()
    desk.uat("grade", "lab", "--jobs", 1)
    assert scores(desk, "lab") == [4]


def test_once_a_problem_has_moved_on_a_key_is_mended_in_the_exams_own_copy(desk):
    for change in EDITS["a part renamed"]:
        desk.edit(*change)
    assert "edit exams/quiz/problems/T/" in mark(desk)
    for path, old, new in (MEND, UNFOLLOW):
        desk.edit(f"exams/quiz/{path}", old, new)
    for _ in range(2):
        mark(desk)
        assert scores(desk) == [11, 11, 11]
    desk.edit(f"exams/quiz/{PROBLEM}", '"t_half"', '"t_quarter"')
    assert "no longer has the parts, blanks and options" in mark(desk, ok=False)


def test_a_copy_that_a_newer_library_cannot_load_gives_way_to_the_same_questions(desk, monkeypatch):
    monkeypatch.delattr("autograder.bank.Follow")
    desk.edit(PROBLEM, "Essay, Follow, ", "Essay, ")
    desk.edit(PROBLEM, "def draw", "from autograder.bank.blanks import Follow\n\n\ndef draw")
    mark(desk)
    assert scores(desk) == [13, 13, 13]


def test_a_quiz_is_frozen_too_until_a_redraw(desk):
    desk.edit("course.toml", "[exams.lab]", '[exams.online]\nquestions = ["T"]\n[exams.lab]')

    def built(*options):
        desk.uat("exam", "build", "online", "--format", "moodle", "--copies", 2, *options)
        return (desk.root / "exams/online/online-moodle.xml").read_text()

    before = built()
    desk.edit(*EDITS["an option added"][0])
    desk.edit(TEXT, "Add <<", "Sum <<")
    assert built() == before
    assert "Sum " in built("--redraw")


def test_a_first_build_that_fails_freezes_nothing(desk):
    desk.edit("course.toml", "[exams.lab]", '[exams.final]\nquestions = ["T"]\n[exams.lab]')
    desk.edit(TEXT, "Add << m", "Add << typo")
    assert "typo" in desk.uat("exam", "build", "final", "--copies", 1, ok=False)
    desk.edit(TEXT, "Add << typo", "Add << m")
    assert "Wrote 1 paper" in desk.uat("exam", "build", "final", "--copies", 1)


def test_a_listed_part_that_cannot_be_asked_is_not_left_out_in_silence(desk):
    final = '[exams.final]\nquestions = ["T"]\nparts.t = ["sums", "twice", "why"]\n'
    desk.edit("course.toml", "[exams.lab]", f"{final}[exams.lab]")
    build = "exam", "build", "final", "--copies", 1, "--format"
    assert "lists T.why in `parts`, but that is an essay" in desk.uat(*build, "notebook", ok=False)
    desk.edit("course.toml", ', "why"', "")
    assert "T.twice" not in desk.uat(*build, "notebook")
    assert "T.twice, which a paper exam cannot ask" in desk.uat(*build, "moodle")
