"""The checkout's own course: its committed notebooks are current, give nothing away, and work alone."""

import base64
import importlib.metadata
import json
import re
import sys
import zlib

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec
from kit import ROOT, CourseFixture
from nbclient import NotebookClient
from packaging.requirements import Requirement

from autograder.bank.questions import staff_text
from autograder.course.scaffold import STARTER
from autograder.render.cells import personal_text
from autograder.render.notebook import answered, notebook_text

pytestmark = pytest.mark.slow

NAMES = ["scenarios", "challenges", "extensions"]
PACKED = re.compile(r'b64decode\(\\?"([^"\\]+)\\?"\)')


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    course = CourseFixture.new(
        tmp_path_factory.mktemp("sample") / "course", (ROOT / "course.toml").read_text()
    )
    course.uat("build")
    return course


def unpacked(text):
    return json.loads(zlib.decompress(base64.b64decode(PACKED.search(text)[1])))


def comparable(path):
    """Compressed bytes and pictures depend on the versions of zlib and matplotlib."""
    text = path.read_text()
    contents = unpacked(text)
    contents["data"]["figures"] = list(contents["data"]["figures"])
    return re.sub(r"base64,[\w+/=]+", "", PACKED.sub("", text)).splitlines(), contents


def test_the_sample_is_the_starter_course_with_a_fixed_seed():
    ours = re.sub(r"(?m)^(# This checkout|sample_seed).*\n", "", (ROOT / "course.toml").read_text())
    assert ours == (STARTER / "course.toml").read_text()
    assert (ROOT / "nbgrader_config.py").read_text() == (STARTER / "nbgrader_config.py").read_text()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("folder", ["source", "release", "solutions"])
def test_committed_notebooks_are_current(sample, folder, name):
    path = f"{folder}/{name}/{name}.ipynb"
    current = comparable(ROOT / path) == comparable(sample.root / path)
    assert current, f"{path} is out of date. Run `uat build --redraw` in the checkout."


@pytest.mark.parametrize("name", NAMES)
def test_the_release_gives_nothing_away(sample, name):
    handout = sample.handout(name)
    (path,) = (sample.root / "release" / name).iterdir()
    nbformat.validate(nbformat.read(path, 4))
    contents = unpacked(path.read_text())
    tools = {"activations", "network", "bounds", "certify", "levels"} if name != "scenarios" else set()
    checklist = {"answer_status", "run_log", "saved_notebook", "final_checklist"}
    assert set(contents["code"]) <= {"reading", "student_api", "sketch", "targets", *checklist, *tools}
    pools = contents["data"]["pools"]
    assert not [
        key for pool in pools.values() for each in pool for key in each["numbers"] if key.startswith("_")
    ]
    texts = [text for pool in pools.values() for text in pool[0]["text"].values()]
    everything = "\n".join([*(cell.source for cell in handout.cells), *contents["code"].values(), *texts])
    assert (sample.root / ".uat/secret").read_text() not in everything
    for problem in handout.problems:
        assert not [check.test for check in problem.folder.checks if check.test in everything]
        for solutions in problem.folder.solutions.values():
            body = solutions.reference.rpartition('"""')[2].strip()
            assert body not in everything
        for part in problem.parts:
            for kind in ("worked", "rubric"):
                text = staff_text(problem, f"{kind} {part.name}", handout.pools[problem.id][0])
                assert not text or text not in everything


@pytest.mark.parametrize("name", NAMES)
def test_most_points_are_autograded(sample, name):
    parts = [part for problem in sample.handout(name).problems for part in problem.parts]
    assert sum(part.points for part in parts if part.is_essay) <= 0.15 * sum(part.points for part in parts)


@pytest.fixture(scope="module")
def bare_site(tmp_path_factory):
    """A site folder with a kernel, numpy and matplotlib, what they require, and nothing else."""
    site, waiting, seen = tmp_path_factory.mktemp("site"), ["ipykernel", "numpy", "matplotlib"], set()
    while waiting:
        package = importlib.metadata.distribution(waiting.pop())
        if package.name not in seen:
            seen.add(package.name)
            needs = map(Requirement, package.requires or [])
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
            for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(package.locate_file(top))
    return site


def run_all(notebook, site, folder, **environment):
    class Bare(KernelManager):
        command = (sys.executable, "-S", "-m", "ipykernel_launcher", "-f", "{connection_file}")
        kernel_spec = KernelSpec(
            argv=command, env={"PYTHONPATH": str(site), **environment}, language="python"
        )

    node = nbformat.reads(notebook_text(notebook), 4)
    node.cells.append(
        nbformat.v4.new_code_cell("import importlib.util\nassert not importlib.util.find_spec('uatkit')")
    )
    NotebookClient(node, kernel_manager_class=Bare, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in node.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert [output.ename for output in outputs if "ename" in output] == []
    printed = "".join(output.get("text", "") for output in outputs)
    return printed, [output.data for output in outputs if "data" in output]


@pytest.mark.parametrize("name", NAMES)
def test_a_solved_notebook_runs_alone(sample, bare_site, tmp_path, name):
    printed, shown = run_all(sample.solved(" Ann ", name), bare_site, tmp_path)
    assert printed.startswith("Numbers for ann\n")
    assert not re.search("[✗○]|The picture appears", printed)
    handout = sample.handout(name)
    assert sum("image/png" in each for each in shown) >= sum(cell.role == "picture" for cell in handout.cells)
    first = handout.problems[0]
    own = personal_text(first, handout.variants("ann")[first.id])[first.id]
    assert f"{own}\n\n*For the id* `ann`" in [each.get("text/markdown") for each in shown]


@pytest.mark.parametrize("name", NAMES)
def test_a_blank_notebook_runs_to_the_end_calmly(sample, bare_site, tmp_path, name):
    blank = answered(sample.handout(name), "", {})
    printed, _ = run_all(blank, bare_site, tmp_path, JUPYTERHUB_USER="Bob")
    assert printed.startswith("Numbers for bob\n")
    assert "not answered yet" in printed
    assert not re.search("[✗✓●]", printed)


def test_without_an_id_it_asks_for_one(sample, bare_site, tmp_path):
    printed, shown = run_all(answered(sample.handout("scenarios"), "", {}), bare_site, tmp_path, USER="ann")
    assert printed.startswith("Type your id")
    assert not [each for each in shown if "text/markdown" in each]
