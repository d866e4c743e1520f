import pytest
from kit import issue

from autograder.assignments.pools import stored_pools
from autograder.bank.drawing import identity
from autograder.errors import UatError
from autograder.exams.copies import Exam

EXAM = """
[exams.quiz]
shuffle = true
questions = [{ problem = "A", points = 7 }, { pick = 2, of = ["B", "C", "D"], points = 10 }]
"""
CLASS = [f"sim{number}" for number in range(400)]


@pytest.fixture
def course(course):
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    return course


def facts(copy):
    return copy.code, [(each.row, each.problem, vars(each.variant)) for each in copy.questions]


def test_400_copies_differ_have_equal_points_and_avoid_the_homework(course):
    exam = Exam(course.loaded, "quiz")
    copies = issue(exam, CLASS)
    numbers = [identity(question.variant) for copy in copies for question in copy.questions]
    assert len(set(numbers)) == 1200
    assert len({copy.code for copy in copies}) == 400
    assert not set(numbers) & set(map(identity, stored_pools(course.loaded, "hw")["A"]))
    assert len({tuple(question.problem for question in copy.questions) for copy in copies}) == 18
    for copy in copies:
        for medium in ("paper", "notebook"):
            problems = [exam.problem(each.problem, each.points, medium) for each in copy.questions]
            assert sum(problem.points for problem in problems) == 27


def test_copies_stay_put_when_a_student_is_added(course):
    before = issue(Exam(course.loaded, "quiz"), ["sim2", "sim3"], anonymous=1)
    after = issue(Exam(course.loaded, "quiz"), ["sim1", "SIM2", "sim3"], anonymous=2)
    assert list(map(facts, after[1:4])) == list(map(facts, before))
    assert len({copy.code for copy in after}) == 5


def test_copies_come_from_the_secret(course, tmp_path):
    same, other = course.copy(tmp_path / "same"), course.copy(tmp_path / "other")
    (other.root / ".uat/secret").write_text("another secret")
    ours, again, theirs = (
        facts(issue(Exam(each.loaded, "quiz"), ["sim1"])[0]) for each in (course, same, other)
    )
    assert ours == again != theirs


def test_an_edited_exam_needs_a_redraw_which_changes_codes_and_clears_old_files(course):
    course.uat("exam", "build", "quiz", "--copies", 1)
    (old,) = Exam(course.loaded, "quiz").copies
    course.edit("course.toml", "points = 7", "points = 8")
    assert "--redraw" in course.uat("exam", "build", "quiz", "--copies", 1, ok=False)
    course.uat("exam", "build", "quiz", "--copies", 1, "--redraw", "--format", "notebook")
    (new,) = Exam(course.loaded, "quiz").copies
    assert new.code != old.code
    assert not list(course.root.glob("exams/**/*.pdf"))
    assert course.sql("SELECT max_score FROM grade_cells JOIN base_cell USING (id) WHERE name = 'Q1'") == [
        (8,)
    ]


def test_without_a_roster_or_copies_the_message_says_what_to_do(course):
    said = course.uat("exam", "build", "quiz", ok=False)
    assert "uat roster" in said and "--copies" in said
    assert not (course.root / "exams").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("pick = 2", "pick = 4", "picks 4 of only 3"),
        ('"B", "C"', '"A", "C"', "already has"),
        ('"B", "C"', '"Z9", "C"', "no problem 'Z9'"),
        ('problem = "A", ', "", "needs either"),
    ],
)
def test_a_faulty_exam_is_explained(course, old, new, cause):
    course.edit("course.toml", old, new)
    with pytest.raises(UatError, match=cause):
        Exam(course.loaded, "quiz")


@pytest.mark.parametrize("form", ["moodle", "canvas", "html"])
def test_the_command_writes_quizzes_without_a_roster(course, form):
    said = course.uat("exam", "build", "quiz", "--format", form, "--copies", 2)
    assert (course.root / said.partition("Wrote ")[2].rstrip(".\n")).stat().st_size > 1000
