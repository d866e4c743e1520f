"""Plain nbgrader commands, as processes of their own."""

import csv
import json
from types import SimpleNamespace

import nbformat
import py_landlock
import pytest
from damage import add
from kit import ROOT, CourseFixture
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.apps.api import NbGraderAPI

from autograder.integrations.nbgrader.app import configured_app, use_exchange
from autograder.integrations.nbgrader.ordinary import ConfinedExecute
from autograder.render.notebook import notebook_text
from autograder.simulation.students import KINDS, simulated_notebook

pytestmark = pytest.mark.slow

FLAGGED = """
SELECT student_id FROM submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id
WHERE flagged"""


def test_the_whole_cycle(course, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c = get_config()\nc.Exchange.root = '{course.root}/exchange'\nc.Exchange.cache = '{home}/cache'\n"
        "c.CourseDirectory.course_id = 'uat'\nc.CourseDirectory.student_id = 'ann'\n"
    )
    built = (course.root / "release/hw/hw.ipynb").read_text()
    course.run("nbgrader", "generate_assignment", "hw", "--force")
    course.run("nbgrader", "release_assignment", "hw")
    course.run("nbgrader", "fetch_assignment", "hw", cwd=home)
    assert (home / "hw/hw.ipynb").read_text() == built
    assert "a_left: not answered yet" in course.run("nbgrader", "validate", "hw/hw.ipynb", cwd=home)
    (home / "hw/hw.ipynb").write_text(notebook_text(simulated_notebook(course.handout(), "ann", KINDS[1])))
    course.run("nbgrader", "submit", "hw", cwd=home)
    (next(course.root.glob("exchange/uat/inbound/*")) / "stolen.html").symlink_to(course.root / ".uat/secret")
    course.submit("bob", course.solved("bob"))  # not through the exchange
    course.run("nbgrader", "collect", "hw")
    assert not list(course.root.rglob("submitted/**/stolen.html"))
    by_uat = course.copy(tmp_path / "by-uat")
    by_uat.uat("grade", "hw")
    for command in ("autograde", "generate_feedback"):
        course.run("nbgrader", command, "hw", "--force")
    assert "bob did not submit through the exchange" in course.run("nbgrader", "release_feedback", "hw")
    course.run("nbgrader", "fetch_feedback", "hw", cwd=home)
    course.run("nbgrader", "export")

    assert course.rows() == by_uat.rows()
    assert next(home.glob("hw/feedback/*/hw.html")).read_text() == by_uat.feedback("ann")
    nbformat.validate(nbformat.read(course.root / "autograded/ann/hw/hw.ipynb", 4))
    scores = {
        row["student_id"]: float(row["score"])
        for row in csv.DictReader((course.root / "grades.csv").read_text("utf-8-sig").splitlines())
    }
    assert scores == {student: row["score"] for student, row in by_uat.status().items()}
    assert 0 < scores["ann"] < scores["bob"] == 12
    secret = (course.root / ".uat/secret").read_bytes()
    assert not [
        path
        for path in course.root.glob("exchange/**/*")
        if path.is_file() and not path.is_symlink() and secret in path.read_bytes()
    ]


def test_a_broken_config_runs_nothing(course, tmp_path):
    notebook = course.solved("ann")
    add(notebook, f"open({str(tmp_path / 'ran')!r}, 'w')", after="A-values")
    course.submit("bob", notebook)
    del notebook["cells"][-1]  # nbgrader stops at the last cell, which it does not know, before the kernel
    course.submit("ann", notebook)
    course.edit("nbgrader_config.py", "import configure", "import misspelt")
    assert "mend-nbgrader_config.py" in course.run("nbgrader", "autograde", "hw", ok=False)
    assert not (tmp_path / "ran").exists()
    assert {row["state"] for row in course.status().values()} == {"ungraded"}
    assert "does not load" in course.run("uat", "release", "hw", ok=False)


def test_a_sites_own_exchange_is_kept(course, tmp_path):
    course.edit("course.toml", 'exchange = "exchange"', "")
    (tmp_path / "nbgrader_config.json").write_text(json.dumps({"Exchange": {"root": str(tmp_path / "site")}}))
    course.run("uat", "release", "hw", env={"JUPYTER_CONFIG_DIR": str(tmp_path)})
    assert (tmp_path / "site/uat/outbound/hw/hw.ipynb").exists()


def ordinary_cell(source, id, points=None):
    graded = (
        {"grade": True, "points": points, "locked": True} if points else {"grade": False, "locked": False}
    )
    return new_code_cell(
        source, metadata={"nbgrader": {"grade_id": id, "solution": not points, "schema_version": 3, **graded}}
    )


@pytest.fixture
def ordinary(course):
    cells = [
        ordinary_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "answer"),
        ordinary_cell(
            "import matplotlib.pyplot, subprocess\nassert x == 1\n_ = subprocess.run('true', check=True)",
            "right",
            2,
        ),
        ordinary_cell("### BEGIN HIDDEN TESTS\nassert x == 2\n### END HIDDEN TESTS", "wrong", 3),
        ordinary_cell(
            "import tempfile\ntempfile.TemporaryFile()\nfloat(open('half.txt').read())", "partial", 1
        ),
        ordinary_cell(
            "for name in ('data/n.txt', 'n.csv', 'source/plain/half.txt'):\n"
            "    assert open('../../../' + name).read()\n_ = open('../../../data/cache', 'w')",
            "data",
            5,
        ),
    ]
    (course.root / "source/plain").mkdir()
    (course.root / "source/plain/half.txt").write_text("0.5")
    (course.root / "data").mkdir()
    for name in ("data/n.txt", "n.csv"):
        (course.root / name).write_text("5")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), course.root / "source/plain/p.ipynb")
    course.run("nbgrader", "generate_assignment", "plain")
    return course


def test_an_ordinary_assignment_scores_as_under_stock_but_reads_nothing_of_ours(ordinary, tmp_path):
    targets = [
        ordinary.root / ".uat/secret",
        ordinary.root / "solutions/hw/hw.ipynb",
        ROOT / "autograder/problems/A/checks.py",
        ordinary.root / "submitted/bob/plain/p.ipynb",
        ordinary.root / "marks/old.csv",
        ordinary.root / "gradebook.db",
    ]
    ordinary.enrol("bob")
    (ordinary.root / "marks").mkdir()
    (ordinary.root / "marks/old.csv").write_text("bob,3")
    notebook = json.loads((ordinary.root / "release/plain/p.ipynb").read_text())
    notebook["cells"][0]["source"] = "x = 1"
    ordinary.submit("bob", notebook, "plain", "p.ipynb")
    notebook["cells"][0]["source"] = (
        f"x = 1\nfor path in {[*map(str, targets), 'link.txt']}:\n"
        "    try: print('READ' * bool(open(path, 'rb').read()))\n    except OSError: print('REFUSED')"
    )
    ordinary.submit("ann", notebook, "plain", "p.ipynb").with_name("link.txt").symlink_to(targets[0])
    stock = ordinary.copy(tmp_path / "stock")
    (stock.root / "nbgrader_config.py").write_text("")
    printed = {}
    for course in (ordinary, stock):
        course.run("nbgrader", "autograde", "plain")
        outputs = nbformat.read(course.root / "autograded/ann/plain/p.ipynb", 4).cells[0].outputs
        printed[course] = "".join(output.text for output in outputs).split()
    assert (printed[ordinary], printed[stock]) == (["REFUSED"] * 7, ["READ"] * 7)
    assert ordinary.rows() == stock.rows()
    assert [row[2] for row in ordinary.rows()] == [5, 0.5, 2, 0] * 2
    assert ordinary.sql(FLAGGED) == [("ann",)]
    assert ".uat/secret" in nbformat.read(ordinary.root / "autograded/ann/plain/p.ipynb", 4).cells[-1].source
    ordinary.run("nbgrader", "generate_feedback", "plain")
    assert "assert" in (ordinary.root / "feedback/ann/plain/p.html").read_text()
    ordinary.run("nbgrader", "export", "--assignment", "plain")
    ann, bob = sorted((ordinary.root / "grades.csv").read_text().splitlines()[1:])
    assert ann.endswith(",ann,,,,7.5,0.0,7.5,11.0,,It is flagged. Open it in the formgrader.")
    assert bob.endswith(",bob,,,,7.5,0.0,7.5,11.0,,")


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_an_ordinary_notebook_runs_as_under_stock_where_there_is_no_sandbox(course, platform, monkeypatch):
    def refuse():
        raise py_landlock.LandlockDisabledError

    monkeypatch.setattr(py_landlock, "get_abi_version", refuse)
    monkeypatch.setattr("autograder.integrations.nbgrader.landlock.sys", SimpleNamespace(platform=platform))
    notebook = new_notebook(cells=[new_code_cell("6 * 7")])
    ConfinedExecute(kernel_name="python3").preprocess(notebook, {"uat_course": str(course.root)})
    assert notebook.cells[0].outputs[0].data["text/plain"] == "42"


def put_in_exchange(course, student, time):
    """A submission whose notebook holds its time."""
    inbound = course.root / f"exchange/uat/inbound/{student}+hw+{time}:00.0 UTC+x"
    inbound.mkdir()
    (inbound / "hw.ipynb").write_text(time)
    (inbound / "timestamp.txt").write_text(f"{time}:00.0 UTC")


def texts(course, pattern):
    return [path.read_text() for path in sorted(course.root.glob(pattern))]


def test_collecting_a_second_attempt_keeps_the_first(course):
    course.uat("release", "hw")
    for time in ("2027-01-01 10:00", "2027-01-01 11:00"):
        put_in_exchange(course, "ann", time)
        course.uat("collect", "hw")
    course.uat("collect", "hw")
    assert texts(course, "submitted/ann/hw/hw.ipynb") == ["2027-01-01 11:00"]
    assert texts(course, "attempts/ann/hw/*/hw.ipynb") == ["2027-01-01 10:00"]


def test_a_stray_in_the_exchange_stops_nobody(course):
    course.uat("release", "hw")
    for student in ("ann", ".."):
        put_in_exchange(course, student, "2027-01-01 10:00")
    (course.root / "exchange/uat/inbound/bob+hw+yesterday+x").mkdir()
    assert course.uat("collect", "hw").count("is not collected") == 2
    assert course.loaded.submitters("hw") == ["ann"]
    assert not (course.root / "hw").exists()


@pytest.mark.parametrize("collected_before", [False, True])
def test_before_duedate_takes_each_students_last_attempt_on_time(course, collected_before):
    course.edit("course.toml", '["A"]', '["A"]\ndue = "2027-01-01 07:00"')  # noon in UTC
    course.uat("release", "hw")
    course.enrol("bob")
    course.uat("extend", "hw", "bob", "--days", 1)
    early, on_time, next_day, last = (
        f"2027-01-0{time}" for time in ("1 09:00", "1 12:00", "2 11:00", "3 11:00")
    )
    for student, times in {
        "ann": (early, on_time, last),
        "bob": (early, next_day, last),
        "cy": (next_day, last),
    }.items():
        for time in times:
            put_in_exchange(course, student, time)
    if collected_before:
        course.uat("collect", "hw")
    for _ in range(2):
        use_exchange(course.loaded, "Collect", "hw", before_duedate=True)
    assert texts(course, "submitted/*/hw/hw.ipynb") == [on_time, next_day, last]
    assert texts(course, "attempts/*/hw/*/hw.ipynb").count(last) == (2 if collected_before else 0)
    course.edit("course.toml", "due = ", 'late.count = "best"\ndue = ')
    assert ("cannot count" in course.uat("status", "hw", "--student", "ann")) == collected_before


def test_feedback_that_cannot_be_fetched_goes_in_the_zip(course):
    course.uat("release", "hw")
    for student, file in (("ann", "hw.ipynb"), ("bob", "work/hw.ipynb")):
        course.submit(student, course.solved(student), file=file, sent="2027-01-01 10:00:00.0 UTC")
        (course.root / f"submitted/{student}/hw/submission_secret.txt").write_text(student)
    course.uat("grade", "hw", "--jobs", 1)
    output = course.uat("return", "hw")
    assert "The exchange has feedback for 1 student." in output
    assert "returns/hw.zip for 1 student" in output


def test_a_course_works_whatever_signs_its_path_has(tmp_path):
    course = CourseFixture.new(tmp_path / "why? 100%41 #1 [a]*" / "course")
    course.uat("build")
    course.uat("release", "hw")
    put_in_exchange(course, "ann", "2027-01-01 10:00")
    (upload,) = course.root.glob("exchange/uat/inbound/*")
    (upload / "hw.ipynb").write_text(notebook_text(course.solved("ann")))
    (upload / "submission_secret.txt").write_text("secret")
    for command in ("collect", "grade", "return"):
        course.uat(command, "hw")
    assert texts(course, "exchange/uat/feedback/*") == [course.feedback("ann")]
    assert list(tmp_path.iterdir()) == [course.root.parent]

    moved = course.copy(tmp_path / "why? 100%41 #1 *")  # nbgrader's own searches cannot pass a bracket
    moved.run("nbgrader", "autograde", "hw", "--force")
    assert moved.status()["ann"]["score"] == 12
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("nbgrader_config.py", "c = get_config()\nc.CourseDirectory.course_id = 'math' + ' 101'"),
        ("nbgrader_config.py", "c.Exchange.course_id = 'math 101'"),
        ("site/nbgrader_config.json", '{"CourseDirectory": {"course_id": "math 101"}}'),
    ],
)
def test_an_existing_course_keeps_its_id(tmp_path, monkeypatch, file, text):
    for folder in ("site", "source"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "site"))
    (tmp_path / file).write_text(text)
    course = CourseFixture(tmp_path)
    course.uat("init", ".")
    assert course.loaded.settings.course.id == configured_app(course.loaded).coursedir.course_id == "math 101"


def test_a_new_course_can_be_released_from_the_formgrader(course):
    app = configured_app(course.loaded)
    api = NbGraderAPI(app.coursedir, parent=app)
    assert api.get_assignment("hw")["releaseable"]
    assert api.release_assignment("hw")["success"]
    assert api.get_assignment("hw")["status"] == "released"
