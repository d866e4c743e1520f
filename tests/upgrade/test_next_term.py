"""`uat init DIR --from OLD`. The old course is one that release 0.1.0 made, in mid-term."""

import json
import tomllib
from datetime import date

import pytest
from kit import CourseFixture

from autograder.course.lasting_settings import lasting_settings, with_course_key
from autograder.course.scaffold import STARTER

BEFORE = '''\
# Our settings.
[course]
title = """Steps
[students.x]
"""  # two lines
# This makes the numbers public.
Sample-Seed = "sample"

# Has a letter from the office.
[students."j.smith"]
extra_days = 2  # for the whole term

# The first week.
[assignments.hw]
problems = [
    "A",  # sim7 found a slip in this one.
    "B",  # our favourite
]
due = "2026-10-01 23:59"  # a Thursday
# Was ill.
extensions.sim1 = "2026-10-03"
# extensions.sim2 = "2026-10-04"

[assignments.hw.due_by_section]
B = 2026-10-02

[exams]
quiz = { questions = [{ problem = "A" }], due = 2026-11-01, extensions = { sim3 = 2026-11-02 } }

[nbgrader.lab.EXTENSIONS]
sim4 = "2026-10-03"
# Was away.
'''
AFTER = '''\
# Our settings.
[course]
title = """Steps
[students.x]
"""  # two lines

# The first week.
[assignments.hw]
problems = [
    "A",
    "B",  # our favourite
]
# due = "2026-10-01 23:59"  # a Thursday

# [assignments.hw.due_by_section]
# B = 2026-10-02

[exams]
quiz.questions = [{ problem = "A" }]
# quiz.due = "2026-11-01"

'''


def contents(root):
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


def start(old, ok=True):
    """The new course, and what the command said. It changes nothing in the old one."""
    before, root = contents(old.root), old.root.parent / "next/year"
    said = old.uat("init", root, "--from", old.root, ok=ok)
    assert contents(old.root) == before
    return CourseFixture(root), said


def test_settings_keep_their_comments_and_lose_their_students_and_dates():
    assert lasting_settings(BEFORE, {"sim7"}, []) == AFTER
    starter = (STARTER / "course.toml").read_text()
    assert lasting_settings(starter, {"sim1"}, starter.splitlines(keepends=True)) == starter


@pytest.mark.parametrize(
    "course", ['[Course]\n"ID" = "a"\ntitle = "T"', '[course]\ntitle = "T"', 'course = { title = "T" }', ""]
)
def test_a_key_of_the_course_is_set_however_its_table_is_written(course):
    changed = tomllib.loads(with_course_key(f"{course}\n[late]\nmax_days = 1\n", "id", 'b"').lower())
    assert changed == {"course": {"id": 'b"'} | ({"title": "t"} if course else {}), "late": {"max_days": 1}}


def test_the_next_term_has_the_same_problems_with_new_numbers_and_no_students(old):
    old.edit("course.toml", "[late]", "[students.sim1]\nextra_days = 1\n\n[late]")
    for path in ("source/ps1/ps1.ipynb", "source/ps1/data/points.csv", "slides/one.txt"):
        (old.root / path).parent.mkdir(parents=True, exist_ok=True)
        (old.root / path).write_text('{"metadata": {}}')
    (old.root / "source/ps1/course").symlink_to(old.root)
    (old.root / "source/withdrawn").mkdir()
    (old.root / "source/withdrawn/withdrawn.ipynb").write_bytes(
        (old.root / "source/hw/hw.ipynb").read_bytes()
    )
    new, said = start(old)
    files = {path.relative_to(new.root).as_posix(): path for path in new.root.rglob("*") if path.is_file()}
    assert {name for name in files if not name.endswith(".lock")} == {
        *("course.toml", "nbgrader_config.py", ".gitignore", ".uat/secret"),
        *("source/ps1/ps1.ipynb", "source/ps1/data/points.csv"),
        *(f"problems/T/{path.name}" for path in old.root.glob("problems/T/*")),
    }
    assert not [name for name, path in files.items() if b"sim1" in path.read_bytes()]
    assert files["nbgrader_config.py"].read_bytes() == (old.root / "nbgrader_config.py").read_bytes()
    assert not any((new.root / name).stat().st_mode & 0o077 for name in ("problems", "source", "course.toml"))
    for words in ("problems/, source/ps1/", "due dates of hw", "generate_assignment` for ps1", "slides/"):
        assert words in said
    assert new.loaded.settings.course.id == "uat"

    assert "has passed" not in new.uat("build")
    pools = [json.loads((each.root / ".uat/pools/hw.json").read_text())["problems"] for each in (old, new)]
    assert pools[0].keys() == pools[1].keys() and pools[0]["A"] != pools[1]["A"]
    assert new.status("hw") == {}
    new.edit("course.toml", '# due = "2026', 'due = "2020')
    assert "The due date of hw has passed" in new.uat("build")


@pytest.mark.parametrize("set_in", ["course.toml", "nbgrader_config.py"])
def test_the_old_submissions_in_a_shared_exchange_are_not_collected(old, set_in):
    exchange, id = old.root.parent / "shared", "uat"
    if set_in == "course.toml":
        old.edit("course.toml", 'exchange = "exchange"', f'exchange = "{exchange}"')
    else:
        id = "math-2020"
        with (old.root / set_in).open("a") as config:
            config.write(f'c.Exchange.root = "{exchange}"\nc.CourseDirectory.course_id = "{id}"\n')
            config.write('c.CourseDirectory.db_students = [\n    {"id": "sim1"},\n]\n')
    upload = exchange / id / "inbound/sim1+hw+2026-10-01 10:00:00.000000 UTC+x"
    upload.mkdir(parents=True)
    (upload / "hw.ipynb").write_bytes((old.root / "submitted/sim1/hw/hw.ipynb").read_bytes())
    new, said = start(old)
    new_id = f"{id.removesuffix('-2020')}-{date.today().year}"
    assert f"id is now {new_id}" in said and "sim1" not in (new.root / "nbgrader_config.py").read_text()
    new.uat("build")
    assert f"as course {new_id}" in new.uat("release", "hw")
    new.uat("collect", "hw")
    assert not new.loaded.submitters("hw")
    old.uat("init", new.root.with_name("another"), "--from", new.root)
    assert f'id = "{new_id}-2"' in (new.root.with_name("another") / "course.toml").read_text()


def test_an_id_that_the_config_works_out_is_left_to_the_instructor(old):
    with (old.root / "nbgrader_config.py").open("a") as config:
        config.write('c.Exchange.root = "../shared"\nif True:\n    c.CourseDirectory.course_id = "math"\n')
    assert "still gives the course the id math" in start(old)[1]


def test_an_exchange_in_the_old_course_is_not_used(old):
    old.edit("course.toml", 'exchange = "exchange"', f'exchange = "{old.root}/exchange"')
    assert start(old)[0].loaded.settings.course.exchange == "exchange"


def test_a_refusal_leaves_nothing_behind(old):
    (old.root.parent / "link").symlink_to(old.root)
    before = contents(old.root.parent)
    for root, source, cause in (
        (".", ".", "already a course"),
        ("next", ".", "lies inside"),
        ("../link/next", ".", "lies inside"),
        ("..", ".", "already holds files"),
        ("../next", "problems", "is not a course"),
    ):
        assert cause in old.uat("init", root, "--from", source, ok=False)
    assert contents(old.root.parent) == before
    for file, text, cause in (("nbgrader_config.py", "c = (", "Mend it"), ("course.toml", "a = 1", "line 1")):
        (old.root / file).write_text(text)
        assert cause in start(old, ok=False)[1]
        assert not (old.root.parent / "next").exists()
