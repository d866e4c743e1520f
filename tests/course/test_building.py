"""`uat build` skips only what is up to date, and writes the same with any number of processes."""

import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from unittest import mock

import pytest
from kit import ROOT, SMALL, CourseFixture
from nbgrader.api import get_alembic_version

from autograder.assignments import building, last_build, working_ahead
from autograder.bank.address import ProblemAddress
from autograder.course.hooks import find_scripts
from autograder.errors import UatError

BUILT, SKIPPED = "Built release/hw/hw.ipynb: ", "release/hw/hw.ipynb is up to date: "
OUTPUTS = [*(f"{step}/hw/hw.ipynb" for step in ("source", "release", "solutions")), ".uat/pools/hw.json"]


def new_course(root):
    course = CourseFixture.new(root, SMALL.replace('["A"]', '["T"]\ndue = "2999-01-01 12:00"'))
    shutil.copytree(ROOT / "tests/sample_problems", root / "problems")
    return course


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("built") / "course")
    assert BUILT in course.uat("build")
    return course


@pytest.fixture
def executors(monkeypatch):
    """The process pools that are started."""
    started = []

    def executor(*arguments):
        started.append(ProcessPoolExecutor(*arguments))
        return started[-1]

    monkeypatch.setattr(working_ahead, "ProcessPoolExecutor", executor)
    return started


@pytest.fixture
def any_work_is_long(monkeypatch):
    monkeypatch.setattr(working_ahead, "WORTH_SAVING_SECONDS", 0)


def outputs(course):
    return [(course.root / path).read_bytes() for path in OUTPUTS]


def append(course, path, text):
    (course.root / path).parent.mkdir(exist_ok=True)
    with (course.root / path).open("a") as file:
        file.write(text)


def test_an_unchanged_assignment_is_not_written_again(course):
    def times():
        return [(course.root / path).stat().st_mtime_ns for path in OUTPUTS]

    written, before = outputs(course), times()
    assert SKIPPED in course.uat("build")
    assert times() == before
    for option in ("--force", "--redraw"):
        assert BUILT in course.uat("build", option)
        assert outputs(course) == written


@pytest.mark.parametrize(
    "path",
    [
        *("course.toml", ".uat/secret", "problems/_shared/data.csv", "problems/T/data.csv"),
        *(f"problems/T/{name}" for name in ("problem.py", "text.md", "checks.py", "solutions.py")),
    ],
)
def test_a_changed_input_is_built(course, path):
    append(course, path, "\n# more\n")
    assert BUILT in course.uat("build")
    assert SKIPPED in course.uat("build")


@pytest.mark.parametrize("path", [*OUTPUTS, ".uat/built/hw.json"])
@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_deleted_or_edited_output_is_made_again(course, path, is_deleted):
    written = outputs(course)
    if is_deleted:
        (course.root / path).unlink()
    else:
        append(course, path, " " if "pools" in path else "damage")
    assert BUILT in course.uat("build")
    assert outputs(course) == written


@pytest.mark.parametrize("edit", ["", "UPDATE grade_cells SET max_score = 99", "DELETE FROM assignment"])
def test_a_deleted_or_edited_gradebook_is_made_again(course, edit):
    points = "SELECT c.name, max_score FROM assignment a, notebook n, base_cell c, grade_cells p "
    points += "WHERE a.id = n.assignment_id AND n.id = c.notebook_id AND c.id = p.id ORDER BY 1"
    before = course.sql(points)
    if edit:
        course.sql(edit)
    else:
        (course.root / "gradebook.db").unlink()
    assert BUILT in course.uat("build")
    assert course.sql(points) == before != []


@pytest.mark.parametrize("path", ["autograder/render/templates/welcome.md", "uatkit/plots.py"])
def test_a_change_to_uatkit_is_built(course, tmp_path, monkeypatch, path):
    monkeypatch.setattr(last_build, "_software_digest", last_build._software_digest.__wrapped__)
    package = getattr(last_build, path.split("/")[0])
    copy = tmp_path / package.__name__
    shutil.copytree(ROOT / package.__name__, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(package, "__file__", str(copy / "__init__.py"))
    assert SKIPPED in course.uat("build")
    append(CourseFixture(tmp_path), path, "\n")
    assert BUILT in course.uat("build")


def test_a_skipped_build_says_that_the_due_date_has_since_passed(course, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(3000, 1, 1, tzinfo=UTC)

    note = "The due date of hw has passed"
    assert note not in course.uat("build")
    monkeypatch.setattr(building, "datetime", Later)
    said = course.uat("build")
    assert SKIPPED in said and note in said
    course.sql("INSERT INTO uat_release VALUES ('hw')")
    assert note not in course.uat("build")


def test_a_skipped_build_still_says_that_a_problem_draws_other_numbers(course):
    note = "T would now draw other numbers"
    course.edit("problems/T/problem.py", "m=rng.randint(3, 90)", "m=rng.randint(100, 190)")
    assert note in course.uat("build")
    said = course.uat("build")
    assert SKIPPED in said and note in said and "--redraw" in said
    course.uat("build", "--redraw")
    assert note not in course.uat("build")


def test_lessons_are_written_again_only_when_they_may_differ(course):
    def writes_lessons(*options):
        with mock.patch.object(building, "lessons_of", wraps=building.lessons_of) as lessons_of:
            assert BUILT in course.uat("build", *options)
        return lessons_of.called

    course.edit("course.toml", '["T"]', '["T", "A"]')
    assert writes_lessons()
    append(course, "course.toml", "points.T.pick = 7\n")
    assert not writes_lessons()
    written = outputs(course)
    assert writes_lessons("--force") and outputs(course) == written
    course.edit(".uat/built/hw.lessons", "Addition joins", "Damage joins")
    assert writes_lessons("--redraw")
    append(course, "course.toml", 'parts.T = ["pick"]\n')
    assert writes_lessons()
    course.edit("problems/T/text.md", "Addition joins", "Adding joins")
    assert writes_lessons() and b"Adding joins" in outputs(course)[0]


def test_a_build_that_failed_is_not_skipped(course):
    course.edit("problems/T/text.md", "Add << m >>", "Add << missing >>")
    assert course.uat("build", ok=False) == course.uat("build", ok=False)


def test_a_small_build_starts_no_process(course, executors):
    assert BUILT in course.uat("build", "--redraw", "--jobs", 2)
    assert not executors


def test_other_processes_write_the_same(built, tmp_path, executors, any_work_is_long):
    course = new_course(tmp_path / "course")
    log = tmp_path / "processes"
    note_process = f"import os, pathlib; pathlib.Path({str(log)!r}).write_text(str(os.getpid()))"
    course.edit("problems/T/problem.py", "def draw(rng):", f"def draw(rng):\n    {note_process}")
    (course.root / "pickle.py").write_text("raise SystemExit")  # the working folder's files are not imported
    environment = dict(os.environ)
    course.uat("build", "--jobs", 2)
    assert len(executors) == 1 and int(log.read_text()) != os.getpid()
    assert outputs(course) == outputs(built)
    assert os.environ == environment and not multiprocessing.active_children()


def test_a_fault_in_draw_reads_the_same_from_another_process(course, executors, any_work_is_long):
    course.edit("problems/T/problem.py", "def draw(rng):", "def draw(rng):\n    1 / 0")
    said = course.uat("build", "--jobs", 2, ok=False)
    assert executors and said == course.uat("build", "--jobs", 1, ok=False)
    assert said == "Error: Problem T fails in draw(). ZeroDivisionError: division by zero\n"


def test_a_build_outlives_its_processes(course, executors, any_work_is_long):
    written = outputs(course)
    crash = f"def draw(rng):\n    import os\n    os.getpid() == {os.getpid()} or os._exit(1)"
    course.edit("problems/T/problem.py", "def draw(rng):", crash)
    course.uat("build", "--redraw", "--jobs", 2)
    assert executors and outputs(course) == written


def test_a_system_that_starts_no_process_builds(course, monkeypatch, any_work_is_long):
    def refuse(*arguments):
        raise NotImplementedError("This system has no semaphores.")

    monkeypatch.setattr(working_ahead, "ProcessPoolExecutor", refuse)
    assert BUILT in course.uat("build", "--redraw", "--jobs", 2)


def test_a_problem_that_is_edited_during_a_build_is_refused(course):
    address = ProblemAddress.of(course.loaded.bank["T"].only({"pick": 3}))
    assert address.load().points == 3
    append(course, "problems/T/text.md", "More.\n")
    with pytest.raises(UatError, match="was edited while it was in use"):
        address.load()


@pytest.mark.slow
def test_the_gradebook_has_the_version_that_nbgrader_would_give_it(built):
    find_scripts()
    assert built.sql("SELECT version_num FROM alembic_version") == [(get_alembic_version(),)]
