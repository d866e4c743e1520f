"""Answering a request for a second look, with or without a new mark."""

from autograder.assignments.answers import find_answer
from autograder.assignments.batch import Batch
from autograder.assignments.hand_marking import StaleMark, set_mark
from autograder.gradebook.regrade_requests import Request, Requests, written
from autograder.gradebook.status import Status


def marks_version(batch: Batch, status: Status, request: Request) -> str:
    """The version of the answer that the request is about. It is empty if there is none to mark now."""
    has_answer = status.record and status.record.result.parts and request.row in status.marks.rows
    return find_answer(batch, status.student.id, request.row).version if has_answer else ""


def answer_request(
    batch: Batch, request: Request, text: str, score: float | None, marker: str, version: str
) -> list[str]:
    """With None for `score`, the mark stays. Returns the student and their partners.

    The caller holds the assignment's lock, and has read the request under it.
    """
    if request.answered:
        raise StaleMark(f"{request.marker} has answered this request since you opened the page.")
    status = batch.class_status.of(request.student)
    if version != marks_version(batch, status, request):
        raise StaleMark(
            "The work or its mark has changed since you opened the page. Check it, and send again."
        )
    written(text, "answer")  # before the mark, whose feedback page no transaction takes back
    with batch.records.gradebook.transaction():
        if score is not None:
            set_mark(batch, status.student.id, request.row, score, marker=marker, version=version)
            status = batch.class_status.of(request.student)
        mark = status.marks.rows.get(request.row)
        Requests(batch.records).answer(request.id, text, marker, mark.score if mark else None)
    return status.decision.members
