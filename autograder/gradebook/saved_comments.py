"""The comments that markers have written on each part, to be used again."""

from autograder.gradebook.records import Records

MOST_OFFERED = 40
ONE = "assignment = ? AND part = ? AND text = ?"
USE = """
INSERT INTO uat_saved_comment VALUES (?, ?, ?, 1)
ON CONFLICT (assignment, part, text) DO UPDATE SET uses = uses + 1"""
MOST_USED = """
SELECT text FROM (
    SELECT rowid AS first, text FROM uat_saved_comment WHERE assignment = ? AND part = ?
    ORDER BY uses DESC, rowid DESC LIMIT ?)
ORDER BY first"""


def saved_comments(records: Records, part: str) -> list[str]:
    """Those that are used most, oldest first so that each keeps its place in the list."""
    return [text for (text,) in records.sql(MOST_USED, records.name, part, MOST_OFFERED)]


def note_comment(records: Records, part: str, before: str, after: str) -> None:
    """Each line counts by itself, since a comment may be put together from several. Unused ones go."""
    old, new = _lines(before), _lines(after)
    for line in (each for each in new if each not in old):
        records.sql(USE, records.name, part, line)
    for line in (each for each in old if each not in new):
        records.sql(f"UPDATE uat_saved_comment SET uses = uses - 1 WHERE {ONE}", records.name, part, line)
        records.sql(f"DELETE FROM uat_saved_comment WHERE {ONE} AND uses < 1", records.name, part, line)


def _lines(comment: str) -> list[str]:
    """A comment with a block of code or a displayed formula stays whole."""
    lines = [comment] if any(sign in comment for sign in ("```", "$$", "\n  ")) else comment.splitlines()
    return list(dict.fromkeys(filter(None, map(str.strip, lines))))
