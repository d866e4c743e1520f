"""The files that staff read or download: attempts, feedback, the report, the zip and exports."""

import io
from pathlib import Path

from flask import Blueprint, Response, abort, send_file

from autograder.assignments.outputs import is_current
from autograder.files.writing import zipped
from autograder.gradebook.attempts import read_within_limits, stored_attempt
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.server.access import for_staff
from autograder.server.context import live, require_built
from autograder.server.pages import inert_page
from autograder.server.staff.services import status_named, task_named

routes = Blueprint("downloads", __name__, url_prefix="/staff")


def zip_path(name: str) -> Path:
    return live.root / "returns" / f"{name}.zip"


def report_path(name: str) -> Path:
    return live.root / "reports" / f"{name}.html"


def feedback_pages(records: AnyRecords, status: Status) -> list[str]:
    """The notebooks that have one. An ordinary assignment's are written when it is returned."""
    if status.state != "graded":
        return []
    if isinstance(records, Records):
        return [records.name]
    folder = records.course.folder("feedback", status.student.id, records.name)
    return [each for each in records.notebooks if (folder / f"{each}.html").is_file()]


@routes.get("/assignments/<name>/students/<student>/attempts/<int:number>")
@for_staff
def attempt(name: str, student: str, number: int) -> Response:
    require_built(name, ours=False)
    with live.statuses(name) as class_status:
        candidates = status_named(class_status, student).decision.candidates
    chosen = dict(enumerate(candidates, 1)).get(number)
    if not chosen or not chosen.attempt.folder or chosen.attempt.folder.is_symlink():
        abort(404, "There are no files of that attempt.")
    try:
        entries = read_within_limits(stored_attempt(chosen.attempt.folder).files)
        files = {path: entry.read() for path, entry in entries.items()}
    except OSError as error:
        abort(400, f"The attempt cannot be downloaded: {error}.")
    stem = f"{name}-{chosen.attempt.owner}-attempt-{number}"
    if [Path(path).suffix for path in files] == [".ipynb"]:
        return _attachment(f"{stem}.ipynb", *files.values())
    return _attachment(f"{stem}.zip", zipped(files))


# This address and the report's lie as their files do, so that the report's links to feedback work here too.
@routes.get("/feedback/<student>/<name>/<notebook>.html")
@for_staff
def feedback(student: str, name: str, notebook: str) -> Response:
    require_built(name, ours=False)
    with live.statuses(name) as class_status:
        status, records = status_named(class_status, student), class_status.records
        if notebook not in feedback_pages(records, status):
            abort(404, status.why_no_feedback or "There is no such feedback.")
        is_stale = isinstance(records, Records) and not is_current(records, status)
    if is_stale:
        with live.editing(name) as batch:
            batch.refresh(status.student.id)
    return inert_page(
        (live.course.folder("feedback", status.student.id, name) / f"{notebook}.html").read_bytes()
    )


@routes.get("/reports/<name>.html")
@for_staff
def report(name: str) -> Response:
    require_built(name)
    if not report_path(name).is_file():
        abort(404, "The report has not been written yet.")
    return inert_page(report_path(name).read_bytes())


@routes.get("/returns/<name>.zip")
@for_staff
def returned_zip(name: str) -> Response:
    require_built(name, ours=False)
    if not zip_path(name).is_file():
        abort(404, "No feedback has been returned in a zip.")
    return send_file(zip_path(name), as_attachment=True, download_name=f"{name}-feedback.zip")


@routes.get("/tasks/<id>/file")
@for_staff
def exported(id: str) -> Response:
    outcome = task_named(id).outcome
    if not outcome or not outcome.file:
        abort(404)
    return _attachment(*outcome.file)


def _attachment(name: str, content: bytes) -> Response:
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)
