"""A student's pages. Each finds the work from who is signed in, and never from anything in the request."""

import io
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, abort, current_app, flash, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from autograder.assignments.lookup import worked_solution
from autograder.assignments.outputs import is_current, output_path
from autograder.assignments.own_work import OwnWork, exam_notebook, homework_notebook
from autograder.errors import UatError
from autograder.exams.papers import PaperBuilder
from autograder.gradebook.arrivals import Arrival, Arrivals
from autograder.gradebook.opening import built_names, records_of
from autograder.grading.limits import MB, UPLOAD_BYTES
from autograder.server.access import for_students
from autograder.server.context import live, person, require_built
from autograder.server.pages import inert_page, page

routes = Blueprint("student", __name__, url_prefix="/assignments")
RECEIPT_SECONDS = 3  # after this, the receipt is shown while its file is still being read
TOO_LARGE = (
    f"This file was not taken, since it is over the limit of {UPLOAD_BYTES // MB} MB. Clear the notebook's "
    "largest outputs or pictures, save it, and hand it in again."
)
SAME_FILE = "This is the same file as the last one, which stands. If you changed the notebook, save it first."
LATE_COPY = (
    "You have handed in this same file before, so it keeps its earlier time. If you changed the notebook, "
    "save it first."
)
NOT_STORED = "The server could not store your file, so it is not handed in. Send it to the staff now."
_handing_in: dict[str, threading.Lock] = defaultdict(threading.Lock)  # by student
_typesetting = threading.Lock()


@routes.get("/")
@for_students
def assignments() -> str:
    with live.gradebook() as gradebook:
        names = built_names(gradebook)
    listed = [work for work in map(_own_work, names) if work.is_listed]
    return page("student/assignments.html", listed=listed)


@routes.get("/<name>/")
@for_students
def assignment(name: str) -> str:
    work = _listed_work(name)
    pages = sorted(_feedback_pages(work)) if work.is_returned and not work.is_ours else []
    return page("student/assignment.html", work=work, pages=pages, limit=UPLOAD_BYTES, too_large=TOO_LARGE)


@routes.get("/<name>/notebook")
@for_students
def notebook(name: str) -> ResponseReturnValue:
    work = _listed_work(name)
    if not (work.is_ours and work.is_released):
        abort(404)
    if name in live.course.settings.assignments:
        return _download(homework_notebook(live.course, work), f"{name}.ipynb")
    with live.reading(name) as batch:
        content = exam_notebook(batch.handouts, work.student)
    if not content:
        abort(404, "No notebook of this exam has been made for you. Tell the course's staff.")
    return _download(content, f"{name}.ipynb")


@routes.post("/<name>/")
@for_students
def hand_in(name: str) -> ResponseReturnValue:
    receiving, upload = current_app.extensions["receiving"], request.files.get("file")
    with _handing_in[person().id]:
        work = _listed_work(name)
        if work.why_closed:
            abort(409, f"This file was not taken. {work.why_closed}")
        if not upload or not upload.filename:
            abort(400, "No file came. Go back, choose your notebook, and press Hand in again.")
        if len(content := upload.read()) > UPLOAD_BYTES:
            abort(413, TOO_LARGE)
        arrival = Arrival.of_upload(name, work.student, g.arrived, upload.filename, content)
        if earlier := work.repeated_by(arrival):
            flash(SAME_FILE)
            return redirect(url_for(".receipt", name=name, id=earlier.id), 303)
        if work.is_late_copy(arrival):
            flash(LATE_COPY)
            return redirect(url_for(".assignment", name=name), 303)
        if refusal := work.rate_refusal(g.arrived):
            abort(429, refusal)
        try:
            receiving.receive(arrival, content)
        except OSError as error:
            current_app.logger.error("Work of %s for %s could not be stored: %s", work.student, name, error)
            abort(507, NOT_STORED)
    receiving.wait_for_receipt(arrival, RECEIPT_SECONDS)
    return redirect(url_for(".receipt", name=name, id=arrival.id), 303)


@routes.get("/<name>/receipts/<id>")
@for_students
def receipt(name: str, id: str) -> ResponseReturnValue:
    if request.accept_mimetypes.best == "application/json":
        require_built(name)
        # A page asks often, and just when the server is busiest, so no status is worked out for it.
        own = [each for each in Arrivals(live.course).of(name, [person().id]) if each.id == id]
        return {"state": _state(own[0] if own else _arrival(_listed_work(name), id))}
    work = _listed_work(name)
    arrival = _arrival(work, id)
    return page(
        "student/receipt.html",
        work=work,
        arrival=arrival,
        is_waiting=not arrival.is_done,
        state=_state(arrival),
    )


@routes.get("/<name>/receipts/<id>/results")
@for_students
def results(name: str, id: str) -> ResponseReturnValue:
    if not (arrival := _arrival(_listed_work(name), id)).try_number:
        abort(404)
    return inert_page(Arrivals(live.course).results_path(arrival).read_bytes())


@routes.get("/<name>/receipts/<id>/file")
@for_students
def handed_in(name: str, id: str) -> ResponseReturnValue:
    work = _listed_work(name)
    path = work.file_of(_arrival(work, id)) or abort(404)
    return _download(path.read_bytes(), path.name)


@routes.get("/<name>/feedback")
@for_students
def feedback(name: str) -> ResponseReturnValue:
    work = _returned_work(name)
    if not work.is_ours:
        return inert_page(
            (_feedback_pages(work).get(request.args.get("page", "")) or abort(404)).read_bytes()
        )
    assert work.status
    with live.reading(name) as batch, suppress(FileNotFoundError):
        if is_current(batch.records, work.status):
            return inert_page(output_path(batch.records, "feedback", work.student).read_bytes())
    with live.editing(name) as batch:
        batch.refresh(work.student)
        _returned_work(name)  # another attempt may have come to count meanwhile
        return inert_page(output_path(batch.records, "feedback", work.student).read_bytes())


@routes.get("/<name>/solution")
@for_students
def solution(name: str) -> ResponseReturnValue:
    work = _returned_work(name)
    if not (work.has_solution and work.status and (record := work.status.record)):
        abort(404)
    with live.reading(name) as batch:
        if record.medium == "notebook":
            solved = worked_solution(batch.handouts, work.status.owner)
            return _download(solved.encode(), f"{name}-solution.ipynb")
        exam = batch.handouts.exam
        assert exam
        builder, copy = PaperBuilder(exam), exam.copy(record.copy)
    with _typesetting:  # it takes seconds, for which nobody else should wait
        (key,) = builder.keys([copy])
    return _download(key, f"{name}-solution.pdf")


def _own_work(name: str) -> OwnWork:
    with live.gradebook() as gradebook:
        with suppress(UatError), live.statuses(name) as class_status:
            return OwnWork.of(class_status.records, class_status, person().id, g.arrived)
        return OwnWork.of(records_of(gradebook, name), None, person().id, g.arrived)


def _listed_work(name: str) -> OwnWork:
    require_built(name, ours=False)
    work = _own_work(name)
    return work if work.is_listed else abort(404)


def _returned_work(name: str) -> OwnWork:
    work = _listed_work(name)
    return work if work.is_returned else abort(404, "Your feedback has not been returned yet.")


def _arrival(work: OwnWork, id: str) -> Arrival:
    return next((each for each in work.arrivals if each.id == id), None) or abort(404)


def _state(arrival: Arrival) -> str:
    """The receipt has more to show when this changes."""
    return (
        "done"
        if arrival.is_done
        else "filed"
        if arrival.is_filed
        else "read"
        if arrival.inspection
        else "new"
    )


def _feedback_pages(work: OwnWork) -> dict[str, Path]:
    """Those of an ordinary assignment. nbgrader copies a student's own files beside them."""
    with live.statuses(work.name) as class_status:
        notebooks = getattr(class_status.records, "notebooks", ())
    folder = live.course.folder("feedback", work.student, work.name)
    paths = {each: folder / f"{each}.html" for each in notebooks}
    return {each: path for each, path in paths.items() if path.is_file() and not path.is_symlink()}


def _download(content: bytes, name: str) -> ResponseReturnValue:
    response = send_file(io.BytesIO(content), "application/octet-stream", True, name)
    response.headers["Cache-Control"] = "no-store"
    return response
