"""The migration of our tables from format 1, on the gradebook that release 0.1.0 wrote."""

import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from autograder.exams.copies import Exam
from autograder.gradebook import schema
from autograder.gradebook.database import Gradebook

COPIES = "SELECT student, medium, copy FROM uat_result WHERE assignment = ? ORDER BY student"
NOTEBOOKS = "SELECT * FROM uat_result WHERE assignment != 'midterm' ORDER BY assignment, student"
FEEDBACK_DIGEST = 4  # the column's place; feedback is written again after an upgrade


def raw(course, query):
    """Read without migrating."""
    with closing(sqlite3.connect(course.root / "gradebook.db")) as connection:
        return connection.execute(query).fetchall()


def dump(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as connection:
        return list(connection.iterdump())


def codes(course, name):
    return {copy.student or "spare": copy.code for copy in Exam(course.loaded, name).copies}


def test_each_result_gets_its_medium_and_copy(old):
    stored = {name: old.sql(COPIES, name) for name in ("hw", "midterm", "lab")}
    papers, notebooks = codes(old, "midterm"), codes(old, "lab")
    sat = {"sim1": "sim1", "sim2": "sim2", "sim3": "spare"}
    assert stored["midterm"] == [(id, "paper", papers[copy]) for id, copy in sat.items()]
    sat = {"sim1": "sim1", "sim2": "sim2", "sim3": "sim4", "sim5": "spare"}
    assert stored["lab"] == [(id, "notebook", notebooks[copy]) for id, copy in sat.items()]
    assert {row[1:] for row in stored["hw"]} == {("notebook", "")}
    digests = "SELECT DISTINCT submission_digest, grader_digest FROM uat_result WHERE medium = 'paper'"
    assert old.sql(digests) == [("", "")]


def test_marks_and_digests_are_untouched_and_the_tables_are_those_of_a_new_course(old, built):
    marks = [raw(old, f"SELECT * FROM {table}") for table in ("grade", "comment")]
    results = raw(old, NOTEBOOKS)
    for before, after in zip(results, old.sql(NOTEBOOKS), strict=True):
        assert after[: len(before)] == (*before[:FEEDBACK_DIGEST], "", *before[FEEDBACK_DIGEST + 1 :])
    assert [old.sql(f"SELECT * FROM {table}") for table in ("grade", "comment")] == marks
    for query in ("PRAGMA table_info(uat_result)", "SELECT * FROM uat_format"):
        assert old.sql(query) == built.sql(query)


def test_an_interrupted_migration_changes_nothing(old, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = dump(old)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(schema, "_store_notebook_copies", interrupt)
        Gradebook(old.loaded)
    assert dump(old) == before
    assert old.sql("SELECT * FROM uat_format") == [(schema.FORMAT,)]


def test_several_people_can_open_it_at_once(old, tmp_path, monkeypatch):
    alone = old.copy(tmp_path / "alone").sql("SELECT * FROM uat_result")
    together, transaction = threading.Barrier(4, timeout=60), Gradebook.transaction

    def once_all_have_seen_format_1(gradebook):
        together.wait()
        return transaction(gradebook)

    monkeypatch.setattr(Gradebook, "transaction", once_all_have_seen_format_1)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(old.sql, ["SELECT * FROM uat_result"] * 4)) == [alone] * 4


def test_a_copy_that_the_migration_cannot_tell_is_found_from_the_notebook(old, tmp_path):
    shutil.move(old.root / "exams", tmp_path / "exams")
    assert {copy for *_, copy in old.sql(COPIES, "lab")} == {""}
    shutil.move(tmp_path / "exams", old.root / "exams")
    assert old.handout("lab", "sim3").issued_to == "sim4"
    old.uat("grade", "lab", "--student", "sim3", "--jobs", 1)
    assert ("sim3", "notebook", codes(old, "lab")["sim4"]) in old.sql(COPIES, "lab")
