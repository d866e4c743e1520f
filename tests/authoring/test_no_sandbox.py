"""`uat check` where there is no sandbox, on the problem that the authors' guide builds."""

import re
import subprocess
import sys

import pytest
from kit import ROOT

NOT_LINUX = """
import sys, types
from autograder.cli import main
from autograder.grading.workers import pool
pool.sys = types.SimpleNamespace(platform="win32")
for name in ("py_landlock", "pyseccomp", "resource", "autograder.grading.sandbox.confine"):
    sys.modules[name] = None
if __name__ == "__main__":
    main()
"""
SLIPS = {
    "Unequal": (
        "solutions.py",
        "np.prod(",
        "np.sum(",
        "'also right' number 1 of unequal_box_tiles: .* wrong",
    ),
    "Endless": (
        "solutions.py",
        "    return np.prod",
        "    while True: pass\n    return np.prod",
        "ran for more",
    ),
    "Lenient": ("solutions.py", "(width) + ", "(width) * ", "earns full marks"),
    "Example": ("text.md", "2), 6)", "2), 7)", "a cell fails: ✗ example_box_tiles"),
    "Crash": ("checks.py", "math.ceil", "math.ciel", "AttributeError"),
}


@pytest.fixture
def author(course):
    guide = (ROOT / "docs/authors.md").read_text()
    folder = course.root / "problems/Rectangle"
    folder.mkdir(parents=True)
    for name in ("problem.py", "text.md", "checks.py", "solutions.py"):
        block = re.search(rf"## {name}\n\n(`+)\w+\n(.*?)^\1$", guide, re.DOTALL | re.MULTILINE)
        (folder / name).write_text(block[2])
    course.edit("problems/Rectangle/problem.py", "mistakes)", "mistakes, cpu_seconds=0.25, min_variants=20)")
    return course


def test_on_another_system_the_authors_code_is_still_marked(author, tmp_path):
    for id, (file, old, new, _) in SLIPS.items():
        author.uat("new-problem", id, "--from", "Rectangle")
        author.edit(f"problems/{id}/{file}", old, new)
    script = tmp_path / "not_linux.py"  # a file, so that the processes which it starts read it too
    script.write_text(NOT_LINUX)
    command = [sys.executable, script, "check", "Rectangle", "A", *SLIPS, "--draws", "1", "--jobs", "2"]
    done = subprocess.run(command, cwd=author.root, capture_output=True, text=True)
    assert f"above in {', '.join(SLIPS)}." in done.stderr, done.stdout + done.stderr
    assert done.stderr.count("Not tested: the limits on time and memory") == 1
    assert re.search("✓ Rectangle: .*\n(  - .*\n)*✓ A: .* 12 mistakes", done.stdout)
    reports = re.split(r"(?m)^✗ \w+: \d+ faults?$", done.stdout)[1:]
    for report, (*_, complaint) in zip(reports, SLIPS.values(), strict=True):
        assert re.search(complaint, report)


def test_without_landlock_the_whole_grader_runs_unconfined(author, monkeypatch):
    (author.root / "py_landlock.py").write_text("raise OSError('Landlock is not enabled')")
    monkeypatch.setenv("PYTHONPATH", str(author.root))
    said = author.uat("check", "Rectangle", "--draws", 1, "--jobs", 1)
    assert "✓ Rectangle" in said and "The sandbox does not start here" in said
