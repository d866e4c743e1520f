"""Staff and students as separate Unix accounts. The named ones, but for `cy`, have the same primary group."""

import os
import shutil
import subprocess
import sys

import pytest
from kit import CourseFixture
from machine import ACCOUNTS, CLASS, STAFF, Machine

from autograder.render.notebook import notebook_text

SECRETS = [
    ".uat/secret",
    "solutions/hw/hw.ipynb",
    "source/hw/hw.ipynb",
    "gradebook.db",
    "course.toml",
    "problems/Z/checks.py",
    "exams/midterm/keys.csv",
    "reports/hw.html",
    "grades.csv",
    "submitted/ann/hw/timestamp.txt",
    "autograded/ann/hw/hw.ipynb",
    "feedback/ann/hw/hw.html",
    "gradebook.db-journal",
]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    if os.geteuid() or subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("Separate accounts need root, and a mount namespace.")
    machine = Machine(tmp_path_factory.mktemp("machine"))
    yield machine
    machine.close()


class SharedCourse(CourseFixture):
    def __init__(self, machine, built, name, group, mode):
        """With the modes that a copy made under umask 022 has."""
        self.machine, self.root = machine, built.copy(machine.folder / name / "course").root
        subprocess.run(["chown", "-R", f"{ACCOUNTS['prof'][0]}:{group}", self.root], check=True)
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", self.root], check=True)
        self.root.chmod(mode)

    def staff(self, account, command, **options):
        return self.machine.run(account, self.root, *command.split(), **options)

    def student(self, account, *words, **options):
        home = self.root.with_name(account)
        home.mkdir(mode=0o777, exist_ok=True)
        home.chmod(0o777)
        (home / "nbgrader_config.py").write_text(
            f"c = get_config()\nc.CourseDirectory.course_id = 'uat'\nc.Exchange.cache = 'cache'\n"
            f"c.Exchange.root = {str(self.root / 'exchange')!r}"
        )
        return self.machine.run(account, home, "nbgrader", *words, **options)

    def hand_in(self, account, text, student=None, file="hw.ipynb"):
        folder = self.root.with_name(account) / "hw"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        folder.chmod(0o777)
        (folder / file).write_text(text)
        self.student(account, "submit", "hw", "--student", student or account, umask=0o077)

    def readable_by(self, account, paths=SECRETS):
        script = 'for path; do if test -r "$path"; then echo "$path"; fi; done'
        found = self.machine.run(
            account, "/", "sh", "-c", script, "sh", *(self.root / each for each in paths)
        )
        return [os.path.relpath(path, self.root) for path in found.splitlines()]

    def collected(self):
        return {path.parts[-3]: path.read_text() for path in self.root.glob("submitted/*/hw/hw.ipynb")}


@pytest.fixture
def share(machine, built, tmp_path):
    return lambda group=STAFF, mode=0o2775: SharedCourse(machine, built, tmp_path.name, group, mode)


def test_two_tas_take_turns_from_release_to_fetched_feedback(share, built):
    course = share(mode=0o2700)
    course.staff("prof", "uat release hw", umask=0o077)
    course.staff("ta", "nbgrader release_assignment hw --force", umask=0o077)
    course.student("cy", "fetch_assignment", "hw")
    assert course.root.with_name("cy").joinpath("hw/hw.ipynb").exists()
    course.hand_in("ann", "a first try")
    next(course.root.glob("exchange/uat/inbound/ann+*")).chmod(0o555)
    course.staff("prof", "nbgrader collect hw", umask=0o077)
    course.hand_in("ann", notebook_text(built.solved("ann")), file="hw (1).ipynb")
    course.hand_in("cy", notebook_text(built.solved("cy")))
    course.staff("ta", "uat collect hw", umask=0o077)
    course.staff("prof", "nbgrader autograde hw", umask=0o077)
    course.staff("ta", "uat mark hw ann A.1 0 --comment Seen")
    course.staff("ta", "nbgrader generate_feedback hw --force", umask=0o077)
    for account in ("prof", "ta"):
        assert "feedback for 2 students" in course.staff(account, "uat return hw", umask=0o077)
    course.student("ann", "fetch_feedback", "hw")
    (page,) = course.root.with_name("ann").glob("hw/feedback/*/hw (1).html")
    assert "Seen" in page.read_text()

    write = "import sqlite3; c = sqlite3.connect('gradebook.db'); c.execute('DELETE FROM grade')"
    stat = "import os; journal = os.stat('gradebook.db-journal'); print(oct(journal.st_mode), journal.st_gid)"
    journal = course.machine.run("ta", course.root, sys.executable, "-c", f"{write}; {stat}", umask=0)
    assert journal.split() == ["0o100660", str(STAFF)]
    for command in ("nbgrader export", "uat report hw", "uat new-problem Z"):
        assert "permissions" not in course.staff("ta", command, umask=0)
    course.staff("prof", "uat solution hw --student ann --out ../ann/solved.ipynb", umask=0)
    made = [path for path in SECRETS if (course.root / path).exists()]
    assert set(SECRETS) - set(made) == {"exams/midterm/keys.csv", "gradebook.db-journal"}
    assert course.readable_by("prof") == course.readable_by("ta") == made
    unlisted = ["../ann/solved.ipynb", "exchange/uat/inbound", "exchange/uat/feedback"]
    assert course.readable_by("bob", made + unlisted) == course.readable_by("cy", made + unlisted) == []
    assert "not permitted" in course.staff("bob", "mv exchange/uat exchange/old", ok=False)


@pytest.mark.parametrize(
    ("group", "mode", "command", "colleague"),
    [
        (STAFF, 0o2775, "uat status hw", True),
        (STAFF, 0o775, "nbgrader db student list", True),
        (CLASS, 0o775, "uat status hw", False),
        (CLASS, 0o2775, "nbgrader db student list", False),
    ],
    ids=["setgid", "chgrp", "primary group", "students in the group"],
)
def test_any_command_closes_an_existing_course(share, group, mode, command, colleague):
    course = share(group, mode)
    course.enrol("ann", "bob", "cy", "ta")
    for path in (course.root / each for each in SECRETS if not (course.root / each).exists()):
        course.staff("prof", f"mkdir -p {path.parent}")
        course.staff("prof", f"touch {path}")
    (course.root / "grades.csv").write_text("id,score\nann,3\n")
    course.staff("prof", "mkdir -p data exchange/uat/inbound")
    course.staff("prof", "chmod 777 exchange")
    course.staff("prof", "chmod -R g+w release")
    (course.root / "data/n.txt").write_text("5")
    (course.root / "iris.csv").write_text("length,width\n1,2\n")
    assert course.readable_by("bob") == SECRETS

    output = course.staff("prof", command)
    assert ("Students are in the group class" in output) == ((group, mode) == (CLASS, 0o2775))
    kept = [path for path in SECRETS if (course.root / path).exists()]
    assert course.readable_by("bob") == course.readable_by("cy") == []
    assert course.readable_by("ta") == (kept if colleague else [])
    assert course.readable_by("bob", ["data/n.txt", "iris.csv"]) == ["data/n.txt", "iris.csv"]
    course.staff("bob", "touch planted.py", ok=False)
    course.staff("bob", "touch release/hw/hw.ipynb", ok=False)
    assert "closed to your account" in course.staff("bob", "uat status hw", ok=False)
    course.staff("bob", "mv exchange/uat exchange/old", ok=False)
    course.staff("ta", "uat extend hw ann --until 2030-01-01", ok=colleague)


def test_work_under_anothers_name_never_replaces_theirs(share):
    course = share()
    course.staff("prof", "uat release hw")
    course.hand_in("eve", "forged", student="dee")  # she comes first, and neither account has a name
    course.staff("ta", "uat collect hw")
    for account in ("ann", "bob", "dee", "eve"):
        course.hand_in(account, f"by {account}")
    for student in ("ann", "ANN", "cy"):
        course.hand_in("bob", "forged", student=student)
    course.hand_in("eve", "forged", student="dee")
    course.hand_in("ta", "by ta for bob", student="bob")
    output = course.staff("prof", "uat collect hw")
    assert course.collected() == {"ann": "by ann", "bob": "by ta for bob", "dee": "by dee", "eve": "by eve"}
    assert "The account bob submitted work as ann" in output
    assert "The account uid 61041 submitted work as dee" in course.staff("ta", "nbgrader collect hw --update")

    subprocess.run(["chown", "-R", str(ACCOUNTS["prof"][0]), course.root], check=True)  # as a restore does
    course.staff("prof", "uat collect hw")
    assert course.collected()["ann"] == "by ann"

    (upload,) = course.root.glob("exchange/uat/inbound/cy+*")
    assert f'uat collect hw --student cy "{upload}"' in output
    course.enrol("cy")
    course.machine.run("ta", course.root, "uat", "collect", "hw", "--student", "cy", upload)
    course.staff("prof", "uat collect hw")
    assert course.collected()["cy"] == "forged"


def test_a_nameless_account_keeps_its_work_once_the_exchange_is_cleared(share):
    course = share()
    course.staff("prof", "uat release hw")
    course.hand_in("dee", "by dee")
    course.staff("prof", "uat collect hw")
    shutil.rmtree(next(course.root.glob("exchange/uat/inbound/dee+*")))
    for student in ("eve", "dee", "fay"):
        course.hand_in("eve", "by eve", student=student)
    course.hand_in("ann", "by ann")
    output = course.staff("ta", "uat collect hw")
    assert course.collected()["dee"] == "by dee"
    assert "uid 61041 submitted work as dee, so it is not collected" in output
    assert "uid 61041 submitted as eve and fay" in output


def test_a_class_may_share_one_account(share):
    course = share(CLASS, 0o700)
    course.staff("prof", "uat release hw", umask=0o077)
    for text, student in (("first", "ann"), ("only", "x7k2"), ("second", "ann")):
        course.hand_in("jovyan", text, student=student)
    assert "The account" not in course.staff("prof", "uat collect hw")
    assert course.collected() == {"ann": "second", "x7k2": "only"}
    assert course.readable_by("jovyan") == []


def test_work_that_a_ta_cannot_read_is_named(share):
    course = share()
    course.staff("prof", "uat release hw")
    course.staff("prof", "mkdir -m 2770 submitted")
    course.staff("prof", "mkdir -p submitted/ann/hw", umask=0o077)
    for command in ("uat grade hw", "uat export --out grades.csv", "nbgrader autograde hw"):
        output = course.staff("ta", command, ok=False)
        assert "submitted/ann" in output
        assert "Ask the owner, prof," in output
    course.staff("prof", "uat status hw")
    assert "1 ungraded" in course.staff("ta", "uat status hw")

    course.hand_in("bob", "readable")
    course.staff("ta", "uat collect hw")
    course.hand_in("bob", "closed")
    max(course.root.glob("exchange/uat/inbound/bob+*/hw.ipynb")).chmod(0o600)
    assert "The submission of bob is not collected" in course.staff("ta", "uat collect hw")
    assert course.collected() == {"bob": "readable"}
