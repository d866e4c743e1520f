import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from kit import ROOT, CourseFixture
from packaging.requirements import Requirement

from autograder.bank.results import PartResult, Result
from autograder.gradebook.database import EnrolledStudent
from autograder.grading.sandbox.confine import NOBODY
from autograder.integrations.gradescope.results import outcome_of
from autograder.render.notebook import answered, notebook_text, right_answers
from autograder.simulation.students import KINDS, simulated_notebook

pytestmark = pytest.mark.slow

SETTINGS = """
[course]
pool_size = 20

[assignments.hw]
problems = ["A", "T"]

[exams.lab]
questions = ["A"]
"""
PYTHON = "python{}.{}".format(*sys.version_info)
ROSTER = [
    EnrolledStudent("s1", "Simulated", "Surname", "S1@Example.edu", {"number": "0012345"}),
    EnrolledStudent("s2"),
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = CourseFixture.new(tmp_path_factory.mktemp("gradescope") / "course", SETTINGS)
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    course.enrol(*ROSTER)
    return course


def pack(course, *options, name="hw"):
    course.uat("gradescope", name, "--out", "bundle.zip", *options)
    return zipfile.ZipFile(course.root / "bundle.zip")


def copy_libraries(requirements, site):
    """What setup.sh would install, and nothing more, from this environment and so with no network.

    Links would not do, since the checkout may be in a folder that is closed to the user nobody.
    """
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            installed = metadata.distribution(requirement.name)
            for name in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    subprocess.run(["cp", "-RLp", installed.locate_file(name), site], check=True)
            copy_libraries(installed.requires or [], site)


class Container:
    """Gradescope's folders, as its documentation lays them out."""

    def __init__(self, root):
        self.root, self.venv = root, Path(f"{root}-python/venv")
        self.site = self.venv / "lib" / PYTHON / "site-packages"

    def upload(self, archive):
        shutil.rmtree(self.root, ignore_errors=True)
        archive.extractall(self.root / "source")
        script = Path(shutil.copy(self.root / "source/run_autograder", self.root))
        script.chmod(archive.getinfo("run_autograder").external_attr >> 16 & 0o777)

    def grade(self, notebook, email="s1@example.edu", **files):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        files["hw.ipynb"] = notebook if isinstance(notebook, str) else notebook_text(notebook)
        for name, text in files.items():
            (self.root / "submission" / name).write_text(text)
        users = [{"email": each, "id": 1, "name": "Simulated"} for each in email.split()]
        (self.root / "submission_metadata.json").write_text(json.dumps({"users": users}))
        environment = {"AUTOGRADER_ROOT": str(self.root), "PATH": os.defpath, "HOME": str(self.venv.parent)}
        printed = subprocess.check_output(["./run_autograder"], cwd=self.root, env=environment, text=True)
        return json.loads((self.root / "results/results.json").read_text()) | {"stdout": printed}


@pytest.fixture(scope="module")
def image(course):
    if os.geteuid():
        pytest.skip("Gradescope's autograder runs as root, and so must this test.")
    if not (python := shutil.which(PYTHON, path="/usr/bin:/usr/local/bin")):
        pytest.skip(f"This needs a system {PYTHON}.")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        Path(folder).chmod(0o755)
        container = Container(Path(folder) / "autograder")
        subprocess.run([python, "-m", "venv", "--without-pip", container.venv], check=True, umask=0o022)
        copy_libraries(pack(course).read("requirements.txt").decode().split(), container.site)
        subprocess.run(["chmod", "-R", "a+rX", container.site], check=True)
        yield container


@pytest.fixture
def container(image, course):
    image.upload(pack(course, "--domain", "example.edu"))
    return image


def seen(outcome, *visibilities):
    tests = [test for test in outcome["tests"] if test["visibility"] in visibilities]
    return "\n".join(f"{test['name']}: {test['output']}" for test in tests)


def for_staff(outcome):
    """A hidden test would hide the student's total for good, so what is for staff has to be printed."""
    assert not seen(outcome, "hidden") and outcome["stdout_visibility"] == "hidden"
    return outcome["stdout"]


def without_a_container(handout, result):
    outcome = outcome_of(handout, result, "visible")
    return outcome.results | {"stdout": outcome.for_staff}


def assert_not_graded(outcome, cause):
    assert outcome["score"] == -1 and not any("score" in test for test in outcome["tests"])
    assert "NOT GRADED" in seen(outcome, "visible") and cause in seen(outcome, "visible")


def test_it_gives_the_scores_of_uat_grade_and_hides_them(course, container):
    notebooks = {
        "s1": course.solved("0012345"),
        "s2": simulated_notebook(course.handout(), "s2", KINDS[2]),
    }
    for student, notebook in notebooks.items():
        course.submit(student, notebook)
    course.uat("grade", "hw", "--jobs", 1)
    status = course.status()
    assert 0 < status["s2"]["auto_score"] < status["s1"]["auto_score"] == status["s1"]["auto_max"]
    for student, notebook in notebooks.items():
        outcome = container.grade(notebook, f"{student}@example.edu")
        scored = [test for test in outcome["tests"] if "score" in test]
        assert outcome["score"] == status[student]["auto_score"]
        assert sum(test["max_score"] for test in scored) == status[student]["auto_max"]
        for id, points in status[student]["problems"].items():
            assert sum(test["score"] for test in scored if test["tags"] == [id]) == pytest.approx(points)
        assert seen(outcome, "visible") == "Submission: Your notebook was read." and not outcome["output"]
        assert {test["visibility"] for test in scored} == {outcome["visibility"]} == {"after_published"}
        assert "Rubric" in for_staff(outcome) and "Rubric" not in seen(outcome, "after_published")
    assert "✗" in seen(outcome, "after_published")


def test_student_code_runs_as_nobody_and_cannot_read_the_bundle(course, container):
    private = ["autograder/problems/A/checks.py", "uatkit/steps.py", "briefs/0.json", "course.json"]
    paths = [container.root / "source" / name for name in private]
    paths.append(container.root / "submission_metadata.json")
    handout = course.handout()
    written = right_answers(handout.problems[0], handout.variants("s1")["A"])
    written["a_left"] = f"""
import os, statistics, helper
open("helper.py", "w").close()
def refused(path):
    try:
        open(path)
    except PermissionError:
        return 1
    return 0
a_left = os.getuid() * 10 + sum(map(refused, {list(map(str, paths))}))
"""
    outcome = container.grade(answered(handout, "s1", written), **{"helper.py": "x = 1"})
    assert all(path.exists() for path in paths)
    assert f"You gave {NOBODY}{len(paths)}." in seen(outcome, "after_published")


def test_it_refuses_to_grade_if_the_checks_are_open_or_the_libraries_closed(course, container):
    script = (container.root / "run_autograder").read_text()
    (container.root / "run_autograder").write_text(script.replace("chmod 700", "chmod 755"))
    outcome = container.grade(course.solved("s1"))
    assert_not_graded(outcome, "not set up")
    assert "student code could read" in for_staff(outcome)
    (container.root / "run_autograder").write_text(script)
    container.venv.chmod(0o700)
    try:
        outcome = container.grade(course.solved("s1"))
    finally:
        container.venv.chmod(0o755)
    assert_not_graded(outcome, "not set up")
    assert "student code could not read" in for_staff(outcome)


def test_held_work_has_no_score_and_does_not_say_so_early(course, container):
    outcome = container.grade(course.solved("s2"))
    assert outcome["score"] == -1 and not any("score" in test for test in outcome["tests"])
    assert "NOT GRADED" in seen(outcome, "after_published")
    assert "on that id's numbers" in for_staff(outcome)
    assert "'s2', which is not yours" in seen(outcome, "visible") and "held" not in seen(outcome, "visible")


def test_a_group_is_marked_on_the_numbers_of_any_member(course, container):
    notebook = course.solved("s2")
    alone, together = (container.grade(notebook, f"s1@example.edu{more}") for more in ("", " s2@example.edu"))
    assert (alone["score"], together["score"]) == (-1, course.status()["s1"]["auto_max"])


def test_unreadable_unknown_and_failed_work_is_never_a_zero(course, container):
    solved = notebook_text(course.solved("s1"))
    assert_not_graded(container.grade(solved[:500]), "cut off or damaged")
    assert_not_graded(container.grade(solved, "s1@elsewhere.edu"), "no student with the email")
    assert_not_graded(container.grade(solved, "s1@example.edu s9@example.edu"), "the email 's9@example.edu'")
    (container.root / "source/briefs/0.json").write_text("damaged")
    assert_not_graded(container.grade(solved), "failed or ran out of time")


def test_an_exam_is_graded_on_the_students_own_copy(course, container):
    course.uat("exam", "build", "lab", "--format", "notebook")
    container.upload(pack(course, "--domain", "@example.edu", "--show", "visible", name="lab"))
    outcome = container.grade(course.solved("s2", "lab"), "s2@example.edu")
    assert outcome["score"] == 10 and "Two values" in seen(outcome, "visible")


def test_faults_and_undecided_parts_have_no_score(course):
    handout = course.handout()
    outcome = without_a_container(handout, Result("error", ["a check raised"]))
    assert_not_graded(outcome, "no fault of yours")
    assert "a check raised" not in seen(outcome, "visible")
    parts = [PartResult(each.id, part.name, 1, 1.0) for each in handout.problems for part in each.parts]
    parts[3].score = None
    outcome = without_a_container(handout, Result("graded", numbers_for="s1", parts=parts))
    assert_not_graded(outcome, "held")
    assert "A-sigmoid could not be decided" in for_staff(outcome)


def test_a_note_for_staff_leaves_the_total_in_view(course):
    handout = course.handout()
    parts = [PartResult(each.id, part.name, 1, 1.0) for each in handout.problems for part in each.parts]
    outcome = without_a_container(handout, Result("graded", ["a flag"], numbers_for="s1", parts=parts))
    assert (
        outcome["score"] > 0 and "a flag" in for_staff(outcome) and "a flag" not in seen(outcome, "visible")
    )


def test_the_bundle_has_our_source_but_no_secret_names_or_marks(course):
    archive = pack(course, "--require", "mpmath")
    names = archive.namelist()
    assert {
        "setup.sh",
        "run_autograder",
        "uatkit/__init__.py",
        "autograder/grading/workers/process.py",
    } <= set(names)
    requirements = archive.read("requirements.txt").decode()
    assert f"mpmath=={metadata.version('mpmath')}" in requirements and "uatkit" not in requirements
    everything = b"".join(map(archive.read, names))
    for private in ((course.root / ".uat/secret").read_bytes(), b"SQLite format", b"Surname"):
        assert private not in everything
    assert os.fsencode(course.root) not in everything


def test_roster_troubles_are_named(course, tmp_path):
    course = course.copy(tmp_path / "course")
    command = "gradescope", "hw", "--out", "bundle.zip"
    assert "having no email on the roster: s2" in course.uat(*command)
    assert "'no-such-thing' is not installed" in course.uat(*command, "--require", "no-such-thing", ok=False)
    course.enrol(EnrolledStudent("s3", email="s1@example.edu"))
    assert "s1 and s3 share the email" in course.uat(*command, ok=False)
