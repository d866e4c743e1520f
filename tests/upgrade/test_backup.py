"""`uat backup`, on a course in mid-term, and a restore on another path."""

import os
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
from kit import CourseFixture

NAMES = ["hw", "midterm", "lab"]


def restored(archive, root):
    shutil.unpack_archive(archive, root)
    return CourseFixture(root)


def names(archive):
    with zipfile.ZipFile(archive) as saved:
        return set(saved.namelist())


def test_a_restore_on_another_path_has_every_mark_and_carries_on(old, tmp_path):
    (old.root / "data").mkdir()
    (old.root / "data/n.txt").write_text("7")
    before = {name: old.status(name) for name in NAMES}
    old.uat("backup", "--out", tmp_path / "safe/term.zip")
    shutil.rmtree(old.root)
    new = restored(tmp_path / "safe/term.zip", tmp_path / "another place")
    new.uat("build")
    assert {name: new.status(name) for name in NAMES} == before
    assert (new.root / "data/n.txt").read_text() == "7"
    assert "1 run now" in new.uat("grade", "hw", "--student", "sim3", "--force", "--jobs", 1)
    assert new.status()["sim3"] == before["hw"]["sim3"]
    new.uat("exam", "mark", "midterm", "room2.csv")
    assert new.status("midterm")["sim4"]["score"] == 26


def test_it_is_closed_to_other_accounts_whatever_the_umask(old):
    umask = os.umask(0)
    try:
        old.uat("backup", "--out", "../term.zip")
    finally:
        os.umask(umask)
    assert stat.S_IMODE((old.root.parent / "term.zip").stat().st_mode) == 0o600


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_it_has_the_marks_that_are_saved_and_none_that_are_half_saved(old, tmp_path, journal):
    with closing(sqlite3.connect(old.root / "gradebook.db", isolation_level=None)) as marker:
        marker.execute(f"PRAGMA journal_mode = {journal}")
        marker.execute("UPDATE grade SET manual_score = 0.5 WHERE manual_score = 1.5")
        marker.execute("BEGIN IMMEDIATE")
        marker.execute("UPDATE grade SET manual_score = 0")
        old.uat("backup", "--out", "term.zip")
    new = restored(old.root / "term.zip", tmp_path / "new")
    assert [path.name for path in new.root.glob("gradebook*")] == ["gradebook.db"]
    assert [row["score"] for row in new.status().values()] == [20, 13.2, 11.5, None, None]


def test_it_leaves_out_earlier_backups_and_environments_and_replaces_only_a_backup(old):
    (old.root / "env").mkdir()
    (old.root / "env/pyvenv.cfg").touch()
    zipfile.ZipFile(old.root / "download.zip", "w").close()
    for name in ("monday.zip", "tuesday.zip", "tuesday.zip"):
        old.uat("backup", "--out", name)
    saved = names(old.root / "tuesday.zip")
    assert saved == names(old.root / "monday.zip")
    assert "download.zip" in saved and "env/pyvenv.cfg" not in saved
    assert "is not a backup" in old.uat("backup", "--out", "download.zip", ok=False)
    assert "must end in .zip" in old.uat("backup", "--out", "gradebook.db", ok=False)


def test_it_follows_the_staffs_links_and_not_the_students(old, tmp_path):
    for name in ("problems", "submitted", "gradebook.db"):
        (old.root / name).symlink_to((old.root / name).rename(tmp_path / name))
    work = old.root / "submitted/sim2/hw"
    (work / "mine.ipynb").symlink_to(old.root / "solutions/hw/hw.ipynb")
    (work / os.fsdecode(b"caf\xe9.txt")).write_text("notes")
    os.mkfifo(work / "pipe")
    said = old.uat("backup", "--out", "term.zip")
    assert "submitted/sim2/hw/mine.ipynb is left out" in said and said.count("left out") == 2
    saved = names(old.root / "term.zip")
    assert {"gradebook.db", "problems/T/problem.py", r"submitted/sim2/hw/caf\xe9.txt"} <= saved
    assert "submitted/sim2/hw/mine.ipynb" not in saved


def test_a_backup_that_fails_leaves_the_last_one_whole(old):
    old.uat("backup", "--out", "term.zip")
    good, files = (old.root / "term.zip").read_bytes(), set(old.root.iterdir())
    (old.root / "gradebook.db").write_text("not a database, " * 100)
    assert "not a database" in old.uat("backup", "--out", "term.zip", ok=False)
    assert (old.root / "term.zip").read_bytes() == good
    assert set(old.root.iterdir()) == files


def overwrite_a_page(path):
    content = bytearray(path.read_bytes())
    content[-8192:-4096] = b"\xff" * 4096
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        (".uat", shutil.rmtree, "secret"),
        (".uat/secret", lambda path: path.write_text(""), "secret"),
        (".uat/pools", shutil.rmtree, "hw.json is missing"),
        (".uat/pools/hw.json", lambda path: path.write_text(""), "hw.json is damaged"),
        ("exams/lab/issued.json", os.remove, "issued.json is missing"),
        ("gradebook.db", os.remove, "gradebook.db is missing"),
        ("gradebook.db", lambda path: path.write_text(""), "gradebook.db is damaged"),
        ("gradebook.db", overwrite_a_page, "gradebook.db is damaged"),
    ],
)
def test_a_course_that_could_not_be_restored_is_not_backed_up(old, name, damage, cause):
    old.uat("backup", "--out", "term.zip")
    good = (old.root / "term.zip").read_bytes()
    damage(old.root / name)
    for out in ("term.zip", "new.zip"):
        assert cause in old.uat("backup", "--out", out, ok=False)
    assert (old.root / "term.zip").read_bytes() == good
    assert not (old.root / "new.zip").exists()


def test_a_backup_is_not_replaced_by_one_that_lacks_its_numbers(old):
    old.uat("backup", "--out", "term.zip")
    (old.root / "exams/midterm/quiz.json").unlink()
    assert "holds exams/midterm/quiz.json" in old.uat("backup", "--out", "term.zip", ok=False)
    old.uat("backup", "--out", "new.zip")
