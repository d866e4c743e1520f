"""Makes course-0.1.0.tar.xz: a simulated course in mid-term, and the marks that its own release gave.

Run it with the Python of a checkout of that release, as `python make_course.py CHECKOUT ARCHIVE`. The archive
is never made again with newer code, since it stands for what users have stored.
"""

import csv
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

checkout, archive = (Path(each).resolve() for each in sys.argv[1:])
sys.path.insert(0, str(checkout / "tests"))

from autograder.course.exams.copies import Exam  # noqa: E402
from autograder.course.simulation import KINDS, simulated_notebook  # noqa: E402
from kit import Desk  # noqa: E402

SETTINGS = """format = 1

[course]
pool_size = 8
timezone = "America/New_York"
exchange = "exchange"

[late]
percent_per_day = 10

[assignments.hw]
problems = ["T", "A"]
points.A.values = 3
due = "2026-10-01 23:59"

[exams.midterm]
shuffle = true
questions = [{ problem = "A" }, { problem = "T", points = 6 }, { pick = 1, of = ["B", "D"] }]

[exams.lab]
parts.A = ["values", "solve", "sigmoid"]
questions = [{ problem = "A", points = 12 }, { problem = "T", points = 5 }]
"""
STUDENTS = ["sim1", "sim2", "sim3", "sim4"]
RIGHT, PARTLY_RIGHT, MISTAKEN = KINDS[:3]
LEFT_OUT = (".lock", "__pycache__", ".pdf", ".zip")  # to keep the archive small
KEPT = "keys/sim1.pdf"


def homework(desk):
    desk.uat("build")
    for student, habits in zip(STUDENTS, (RIGHT, PARTLY_RIGHT, MISTAKEN, RIGHT), strict=True):
        notebook = simulated_notebook(desk.edition(), student, habits)
        essay = next(cell for cell in notebook["cells"] if cell["id"] == "T-why")
        essay["source"] = "**Answer T.5**\n\nEach leaves 1, and $1 + 1 = 2$."
        day = 3 if student in ("sim2", "sim3") else 1
        desk.submit(student, notebook, sent=f"2026-10-0{day} 12:00:00.000000 UTC")
    desk.uat("grade", "hw", "--jobs", 1)
    desk.uat("extend", "hw", "sim3", "--days", 2)
    desk.uat("mark", "hw", "sim1", "T-why", 2, "--comment", "Well argued.")
    desk.uat("mark", "hw", "sim2", "T-why", 1.5)
    desk.uat("mark", "hw", "sim3", "T-why", 1)
    desk.uat("mark", "hw", "sim3", "A-sigmoid", 1.5, "--comment", "Nearly there.")
    desk.uat("mark", "hw", "sim3", "A-values", 2)


def paper_exam(desk):
    """The sheet of sim4 is typed, but not yet marked."""
    desk.uat("exam", "build", "midterm", "--spares", 1)
    desk.uat("exam", "build", "midterm", "--format", "moodle", "--copies", 2)
    with (desk.root / "exams/midterm/keys.csv").open(encoding="utf-8-sig") as file:
        first, second, _, fourth, spare = csv.DictReader(file)
    marked = [first, second | {"Q1.1": "12345.5", "Q2.2": "-"}, spare | {"student": "sim3", "Q3.1": "wrong"}]
    for name, rows in (("room1.csv", marked), ("room2.csv", [fourth])):
        with (desk.root / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, first)
            writer.writeheader()
            writer.writerows(rows)
    desk.uat("exam", "mark", "midterm", "room1.csv")
    desk.uat("mark", "midterm", "sim2", "Q1", 9.5, "--comment", "A slip of the pen.")


def notebook_exam(desk):
    """sim3 was handed the copy of sim4, and sim5, who enrolled later, the one without a name."""
    desk.uat("exam", "build", "lab", "--format", "notebook", "--spares", 1)
    desk.enrol("sim5")
    spare = Exam(desk.course, "lab").copies[-1].code
    sat = ("sim1", "sim1", RIGHT), ("sim2", "sim2", MISTAKEN), ("sim3", "sim4", RIGHT), ("sim5", spare, RIGHT)
    for student, copy, habits in sat:
        desk.submit(student, simulated_notebook(desk.edition("lab", copy), copy, habits), "lab")
    desk.uat("grade", "lab", "--jobs", 1)
    desk.uat("decide", "lab", "sim3", "--accept")
    desk.uat("mark", "lab", "sim2", "Q1", 7)


def anonymous(entry):
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry if entry.name.endswith(KEPT) or not entry.name.endswith(LEFT_OUT) else None


with tempfile.TemporaryDirectory() as folder:
    desk = Desk.new(Path(folder) / "course", SETTINGS)
    shutil.copytree(checkout / "tests/sample_problems", desk.root / "problems")
    desk.enrol(*STUDENTS)
    homework(desk)
    paper_exam(desk)
    notebook_exam(desk)
    marks = {name: desk.status(name) for name in ("hw", "midterm", "lab")}
    (desk.root / "marks.json").write_text(json.dumps(marks, indent=1))
    with tarfile.open(archive, "w:xz", preset=9) as packed:
        packed.add(desk.root, "course", filter=anonymous)
