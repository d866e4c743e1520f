"""The rubrics that an assignment is marked by.

A part's rubric is copied from its problem when it is first used or edited. So a later edit of text.md, or a
new release, moves no mark.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from autograder.bank.rubric import RubricItem
from autograder.gradebook.mark_log import Change, MarkLog
from autograder.gradebook.marks import Mark, Ticks, read_ticks
from autograder.gradebook.records import Records

IN_ROWS = """
SELECT s.student_id, t.score, t.ticks, g.id FROM base_cell c
JOIN notebook b ON b.id = c.notebook_id JOIN assignment a ON a.id = b.assignment_id
JOIN grade g ON g.cell_id = c.id JOIN uat_ticks t ON t.grade = g.id AND t.score = g.manual_score
JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment s ON s.id = n.assignment_id
WHERE a.name = ? AND c.name = ?"""
ASIDE = """
SELECT student, manual, ticks, rowid FROM uat_other_mark
WHERE assignment = ? AND row = ? AND ticks IS NOT NULL AND manual IS NOT NULL"""
IN_EXAMS = """
SELECT student, score, ticks, rowid FROM uat_box_mark
WHERE assignment = ? AND problem || '-' || part = ? AND ticks IS NOT NULL"""
# Each place where a mark with ticks may be: how to find them, and how to change one's score.
STORES = {
    IN_ROWS: (
        "UPDATE grade SET manual_score = ? WHERE id = ?",
        "UPDATE uat_ticks SET score = ? WHERE grade = ?",
    ),
    ASIDE: ("UPDATE uat_other_mark SET manual = ? WHERE rowid = ?",),
    IN_EXAMS: ("UPDATE uat_box_mark SET score = ? WHERE rowid = ?",),
}
QUESTION_OF = """
SELECT json_extract(questions, '$.' || ?) FROM uat_result WHERE assignment = ? AND student = ?"""


def score_of(ticks: Ticks, items: Sequence[RubricItem]) -> float:
    """The one rule for a rubric's mark. It is never below 0 or above the part's points."""
    share = sum(item.share for item in items if item.id in ticks.items and not item.is_removed)
    return min(max(round(share * ticks.out_of + ticks.adjustment, 6), 0.0), ticks.out_of)


class Rubrics:
    """A `part` is an id, such as C2-proof."""

    def __init__(self, records: Records) -> None:
        self.records, self.name, self.sql = records, records.name, records.sql

    def stored(self, part: str) -> list[RubricItem] | None:
        rows = self.sql("SELECT items FROM uat_rubric WHERE assignment = ? AND part = ?", self.name, part)
        return msgspec.json.decode(rows[0]["items"], type=list[RubricItem]) if rows else None

    def store(self, part: str, items: Sequence[RubricItem]) -> None:
        stored = msgspec.json.encode(items).decode()
        self.sql("INSERT OR REPLACE INTO uat_rubric VALUES (?, ?, ?)", self.name, part, stored)

    def mark_again(self, part: str, items: Sequence[RubricItem], marker: str) -> set[str]:
        """Score each answer's ticks by these items, in every attempt. Returns whose marks moved."""
        log, moved = MarkLog(self.records.gradebook, self.name), set()
        for student, before, ticks, place, updates in self._marks(part):
            score = min(score_of(ticks, items), self.records.points.get(part, ticks.out_of))
            if score != before:
                for update in updates:
                    self.sql(update, score, place)
                old = Mark(manual=before, ticks=ticks)
                change = Change(part, "", marker, "rubric", old, replace(old, manual=score))
                log.add(student, self._row(student, part), change)
                moved.add(student)
        return moved

    def _marks(self, part: str) -> Iterator[tuple[str, float, Ticks, object, tuple[str, ...]]]:
        for query, updates in STORES.items():
            for student, score, stored, place in self.sql(query, self.name, part):
                ticks = read_ticks(stored)
                assert ticks
                yield student, score, ticks, place, updates

    def _row(self, student: str, part: str) -> str:
        questions = self.sql(QUESTION_OF, part.partition("-")[0], self.name, student)
        return (questions and questions[0][0]) or part
