"""Our own tables in nbgrader's gradebook, and their migration from earlier formats."""

import json
import sqlite3
from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.errors import UatError

FORMAT = 3
FORMAT_2_TABLES = """
CREATE TABLE uat_format (version INTEGER PRIMARY KEY);
CREATE TABLE uat_release (assignment TEXT PRIMARY KEY);
CREATE TABLE uat_due (assignment TEXT PRIMARY KEY, copied TEXT);
CREATE TABLE uat_alias (student TEXT, kind TEXT, value TEXT, PRIMARY KEY (student, kind));
CREATE TABLE uat_extension (assignment TEXT, student TEXT, until TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE uat_ruling (
    assignment TEXT, student TEXT, id TEXT, accepted INTEGER, PRIMARY KEY (assignment, student, id));
CREATE TABLE uat_result (
    assignment TEXT, student TEXT, submission_digest TEXT, grader_digest TEXT, feedback_digest TEXT,
    answers TEXT, summary BLOB, work BLOB, medium TEXT DEFAULT 'notebook', copy TEXT DEFAULT '',
    PRIMARY KEY (assignment, student));
CREATE INDEX uat_grades_by_notebook ON grade (notebook_id);
CREATE INDEX uat_comments_by_notebook ON comment (notebook_id);
CREATE INDEX uat_notebooks_by_submission ON submitted_notebook (assignment_id)"""
FROM_FORMAT_1 = """
ALTER TABLE uat_result RENAME COLUMN handed TO submission_digest;
ALTER TABLE uat_result RENAME COLUMN basis TO grader_digest;
ALTER TABLE uat_result RENAME COLUMN shown TO feedback_digest;
ALTER TABLE uat_result ADD COLUMN medium TEXT DEFAULT 'notebook';
ALTER TABLE uat_result ADD COLUMN copy TEXT DEFAULT '';
UPDATE uat_result SET medium = 'paper', copy = grader_digest, submission_digest = '', grader_digest = ''
    WHERE submission_digest = 'paper'"""
FROM_FORMAT_2 = Path(__file__).with_name("format_3")  # a file of statements for each subject


def stored_format(connection: sqlite3.Connection) -> int:
    """The version of our tables, or 0 in a gradebook that only nbgrader has used."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'uat_format'").fetchall():
        return 0
    version = connection.execute("SELECT max(version) FROM uat_format").fetchone()[0]
    if version > FORMAT:
        raise UatError("The gradebook was written by a newer uatkit. Upgrade uatkit to use it.")
    return version


def upgrade(connection: sqlite3.Connection, course_root: Path) -> None:
    """Create or migrate our tables. The caller holds the write lock, in one transaction."""
    version = stored_format(connection)
    if version == FORMAT:  # a colleague did it while we waited for the lock
        return
    if version == 0:
        _run(connection, FORMAT_2_TABLES)
    elif version == 1:
        _run(connection, FROM_FORMAT_1)
        for issued in course_root.glob("exams/*/issued.json"):
            _store_notebook_copies(connection, issued)
    for script in sorted(FROM_FORMAT_2.glob("*.sql")):
        _run(connection, script.read_text("utf-8"))
    connection.execute("DELETE FROM uat_format")
    connection.execute("INSERT INTO uat_format VALUES (?)", [FORMAT])


def _run(connection: sqlite3.Connection, statements: str) -> None:
    """`executescript` would commit the caller's transaction."""
    for statement in statements.split(";"):
        connection.execute(statement)


def _store_notebook_copies(connection: sqlite3.Connection, issued: Path) -> None:
    """Format 1 did not store which copy an exam's notebook was graded on, but the ids in its result tell."""
    try:
        copies = json.loads(issued.read_bytes())["copies"]
        codes = {plain_id(student or code): code for code, student, _ in copies}
    except (OSError, ValueError, KeyError, TypeError):  # the exam's own commands report this
        return
    query = "SELECT rowid, student, summary FROM uat_result WHERE assignment = ? AND medium = 'notebook'"
    for rowid, student, summary in connection.execute(query, [issued.parent.name]).fetchall():
        result = json.loads(summary)
        ids = [result["numbers_for"], plain_id(student), result["other_id"]]
        code = next((codes[id] for id in ids if id in codes), "")
        connection.execute("UPDATE uat_result SET copy = ? WHERE rowid = ?", [code, rowid])
