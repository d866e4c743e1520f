"""The result of one attempt, as the gradebook stores it."""

import json
import zlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec

from autograder.bank.blanks.base import Medium
from autograder.bank.results import PartResult, Result, Work
from autograder.gradebook.database import Gradebook

# The first has the result whose marks are in nbgrader's rows, and the second those of the other attempts.
Table = Literal["uat_result", "uat_other_result"]
PLAIN_COLUMNS = ("medium", "copy", "submission_digest", "data_digest", "grader_digest")


@dataclass
class Record:
    """An attempt's result, and what it was computed from."""

    result: Result
    medium: Medium = "notebook"
    copy: str = ""  # the code of the exam's copy; empty for homework
    submission_digest: str = ""  # of the attempt's notebooks and code
    data_digest: str = ""  # of its other files; empty in a result that release 0.3 or earlier stored
    grader_digest: str = ""  # of the checks, pools, aliases and rulings
    questions: dict[str, str] = field(default_factory=dict)  # in an exam, each problem's row
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each row's answer

    @property
    def files(self) -> tuple[str, str]:
        """What tells this attempt from the student's others."""
        return (self.submission_digest, self.data_digest) if self.medium == "notebook" else ("", self.copy)

    @property
    def rows(self) -> dict[str, list[PartResult]]:
        """The parts in each row of the gradebook."""
        rows = defaultdict(list)
        for part in self.result.parts:
            rows[self.questions.get(part.problem, part.id)].append(part)
        return dict(rows)

    def with_rows(self, questions: dict[str, str]) -> "Record":
        """The record as it is stored, once the rows of an exam's questions are known."""
        record = replace(self, questions=questions)
        record.answers = {row: "".join(part.digest for part in own) for row, own in record.rows.items()}
        return record


def read_records(gradebook: Gradebook, table: Table, name: str, student: str) -> list[Record]:
    """The results come without the student's work, which is large."""
    columns = ", ".join(("summary", "questions", "answers", *PLAIN_COLUMNS))
    rows = gradebook.sql(f"SELECT {columns} FROM {table} WHERE assignment = ? AND student = ?", name, student)
    return [
        Record(
            msgspec.json.decode(row["summary"], type=Result),
            questions=json.loads(row["questions"]),
            answers=json.loads(row["answers"]),
            **{column: row[column] for column in PLAIN_COLUMNS},
        )
        for row in rows
    ]


def write_record(gradebook: Gradebook, table: Table, name: str, student: str, record: Record) -> None:
    values = {column: getattr(record, column) for column in PLAIN_COLUMNS} | {
        "assignment": name,
        "student": student,
        "questions": json.dumps(record.questions),
        "answers": json.dumps(record.answers),
        "summary": msgspec.json.encode(replace(record.result, work=[])),
        "work": zlib.compress(msgspec.json.encode(record.result.work), 1),
    }
    places = ", ".join("?" * len(values))
    gradebook.sql(f"INSERT OR REPLACE INTO {table} ({', '.join(values)}) VALUES ({places})", *values.values())


def unpacked_work(stored: bytes) -> list[Work]:
    return msgspec.json.decode(zlib.decompress(stored), type=list[Work])
