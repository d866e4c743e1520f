"""The same assignment and submissions, set up for stock nbgrader and for Otter."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

from timing import timed

from autograder.bank import Code
from autograder.render.notebook import cell_json, notebook_json, notebook_text

HIDDEN = """
### BEGIN HIDDEN TESTS
import peer_checks
peer_checks.score({name!r}, {row!r}, globals())
### END HIDDEN TESTS"""

OTTER_TEST = """
from otter.test_files import test_case
import peer_checks
OK_FORMAT, name, earned = False, {row!r}, []
"""
OTTER_CASE = """
@test_case(points={points})
def test_{index}(env):
    earned[:] = earned or peer_checks.earned({name!r}, name, env)
    assert earned[{index}]
"""
OTTER_RUN = """
import json, sys
from otter.api import grade_submission
totals = {}
for path in sys.argv[1:]:
    totals[path.split("/")[-3]] = grade_submission(path, "autograder.zip", quiet=True).total
json.dump(totals, open("totals.json", "w"))
"""


def environment(course):
    """The peers are spared BLAS's idle threads. uatkit has to see to that itself."""
    own = {"UAT_BENCH_COURSE": str(course), "PYTHONPATH": str(Path(__file__).parent)}
    return own | {"OPENBLAS_NUM_THREADS": "1"}


def stock(course, handout, students, folder, processes=1, seconds=300, may_fail=False):
    """Autograde, feedback and export. Each process has its own course, so none waits for the database."""
    name = handout.name
    hidden = {
        cell.id: cell.source + HIDDEN.format(name=name, row=cell.id)
        for cell in handout.cells
        if cell.role == "check"
    }
    source = notebook_json(handout, [cell_json(cell, hidden.get(cell.id)) for cell in handout.cells])
    roots = [folder / str(number) for number in range(processes)]
    for number, root in enumerate(roots):
        (root / "source" / name).mkdir(parents=True)
        (root / "source" / name / f"{name}.ipynb").write_text(notebook_text(source))
        (root / "nbgrader_config.py").write_text(f"c.Execute.timeout = {seconds}")
        timed([f"nbgrader generate_assignment {name}"], root)
        for student in students[number::processes]:
            shutil.copytree(course / "submitted" / student / name, root / "submitted" / student / name)
    then = ";" if may_fail else "&&"
    steps = f"nbgrader autograde {name} {then} nbgrader generate_feedback {name} && nbgrader export"
    cost = timed([f"cd {root} && {steps}" for root in roots], folder, environment(course))
    rows = [row for root in roots for row in csv.DictReader((root / "grades.csv").read_text().splitlines())]
    return cost, {row["student_id"]: float(row["raw_score"]) for row in rows}


def install_otter(folder):
    """Its Python, or None where it does not install."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [folder / "bin/pip", "install", "--quiet", "otter-grader", Path(__file__).parents[1]]
    return None if subprocess.run(install, capture_output=True).returncode else folder / "bin/python"


def otter(python, course, handout, students, folder):
    """Scores only, in one process and without Docker: Otter writes no feedback page here."""
    (folder / "tests").mkdir(parents=True)
    for problem in handout.problems:
        for part in problem.parts:
            row = problem.row_of(part)
            cases = [
                each.points
                for blank in part.blanks
                for each in (problem.folder.checks_of(blank.name) if isinstance(blank, Code) else [blank])
            ]
            tests = [
                OTTER_CASE.format(points=points, index=index, name=handout.name)
                for index, points in enumerate(cases)
            ]
            (folder / "tests" / f"{row}.py").write_text(OTTER_TEST.format(row=row) + "".join(tests))
    (folder / "run.py").write_text(OTTER_RUN)
    own = {**environment(course), "PATH": f"{python.parent}:/usr/bin:/bin"}
    timed(["otter generate"], folder, own)
    notebooks = " ".join(
        str(course / "submitted" / id / handout.name / f"{handout.name}.ipynb") for id in students
    )
    cost = timed([f"{python} run.py {notebooks}"], folder, own)
    return cost, json.loads((folder / "totals.json").read_text())
