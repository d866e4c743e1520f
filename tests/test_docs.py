"""The manual says what the product does."""

import os
import re
import subprocess

import pytest
from kit import ROOT, SCRIPTS, CourseFixture

from autograder.cli import main
from autograder.files import archives
from autograder.gradebook.database import EnrolledStudent
from autograder.grading import limits

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_guides_commands_run(tmp_path):
    script = "".join(
        block for page in ("instructors.md", "tas.md", "authors.md") for block in blocks(page, "sh")
    )
    environment = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    status = CourseFixture(tmp_path / "my-course").status("scenarios")
    assert (status["sim1"]["score"], status["sim2"]["state"]) == (
        status["sim1"]["max_score"] - 0.5,
        "missing",
    )


def test_the_settings_example_builds(course):
    (course.root / "course.toml").write_text(blocks("settings.md", "toml")[0])
    assert "18 points" in course.uat("build")
    course.enrol(EnrolledStudent("sim1", section="B"))
    assert course.status("week1")["sim1"]["state"] == "missing"


def test_every_command_is_in_the_reference():
    assert set(re.findall(r"`uat ([a-z-]+)", (ROOT / "docs/settings.md").read_text())) == set(main.commands)


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("| one file, also once unzipped | {} MB |", archives.FILE_BYTES // limits.MB),
        ("| the submission | {} MB,", limits.SUBMISSION_BYTES // limits.MB),
        ("MB, {} files |\n| the notebook", limits.FILES),
        ("| the notebook | {} cells,", limits.CELLS),
        ("cells, {} statements,", limits.STATEMENTS),
        ("statements, {} MB of the student's", limits.SOURCE_BYTES // limits.MB),
        ("smallest first, up to {} MB", limits.BESIDE_BYTES // limits.MB),
        ("up to {} MB of pictures", limits.PICTURE_BYTES // limits.MB),
        ("| memory | {} MB |", limits.MEMORY_BYTES // limits.MB),
        ("| scratch folder | {} MB", limits.SCRATCH_BYTES // limits.MB),
        ("MB and {} files, besides", limits.SCRATCH_FILES),
        ("After {} stops", limits.STOPS),
        ("or {} minutes of CPU time", limits.NOTEBOOK_SECONDS // 60),
        ("no answer in {} seconds", limits.WALL_SECONDS),
        ("cut at {} characters", limits.OUTPUT_CHARACTERS),
        ("and {} figures", limits.FIGURES),
    ],
)
def test_the_stated_limits_are_the_real_ones(words, limit):
    page = (ROOT / "docs/sandbox.md").read_text()
    assert words.format(f"{limit:,}").replace("\n", " ") in " ".join(page.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", page.read_text())
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
