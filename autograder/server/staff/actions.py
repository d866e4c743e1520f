"""The pages that start long work, and the page that follows it."""

import math
from datetime import UTC, datetime
from functools import partial

from flask import Blueprint, abort, current_app, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from autograder.errors import UatError
from autograder.integrations.lms.exporting import ExportOptions
from autograder.server.access import for_staff
from autograder.server.context import live, person, require_built
from autograder.server.pages import page
from autograder.server.staff import work
from autograder.server.staff.services import tallies, task_named, tasks
from autograder.server.staff.tasks import Task, Work

routes = Blueprint("actions", __name__, url_prefix="/staff")


@routes.route("/assignments/<name>/release", methods=["GET", "POST"])
@for_staff
def release(name: str) -> ResponseReturnValue:
    require_built(name)
    if not work.can_release(live.course, name):
        raise UatError(
            f"{name} has only papers. For notebooks, run `uat exam build {name} --format notebook`."
        )
    if request.method == "POST":
        return _begin("Release", name, partial(work.release, name))
    with live.statuses(name) as class_status:
        due, is_released = class_status.deadlines.due, class_status.records.gradebook.is_released(name)
    return page("staff/release.html", name=name, due=due, is_released=is_released)


@routes.post("/assignments/<name>/collect")
@for_staff
def collect(name: str) -> ResponseReturnValue:
    require_built(name, ours=False)
    return _begin("Collect from the exchange", name, partial(work.collect, name))


@routes.post("/retry")
@for_staff
def retry() -> ResponseReturnValue:
    current_app.extensions["receiving"].retry()
    flash("The work is being tried again. Reload this page in a moment.")
    return redirect(url_for("staff.overview"), 303)


@routes.post("/assignments/<name>/grade")
@for_staff
def grade(name: str) -> ResponseReturnValue:
    require_built(name, ours=False)
    return _begin("Grade what has changed", name, partial(work.grade, name, tasks.jobs))


@routes.route("/assignments/<name>/return", methods=["GET", "POST"])
@for_staff
def hand_back(name: str) -> ResponseReturnValue:
    require_built(name, ours=False)
    if request.method == "POST":
        solutions = "solutions" in request.form
        title = "Return feedback and solutions" if solutions else "Return feedback"
        return _begin(title, name, partial(work.hand_back, name, solutions))
    tallies.catch_up(name)
    with live.statuses(name) as class_status:
        counts, first = (tally := tallies.of(name)).counts(), class_status.deadlines.earliest
    has_passed = first is not None and first < datetime.now(UTC)
    return page(
        "staff/return.html", name=name, tally=tally, counts=counts, first_deadline_has_passed=has_passed
    )


@routes.post("/assignments/<name>/report")
@for_staff
def report(name: str) -> ResponseReturnValue:
    require_built(name)
    return _begin("Write the class report", name, partial(work.report, name))


@routes.route("/export", methods=["GET", "POST"], defaults={"name": ""})
@routes.route("/assignments/<name>/export", methods=["GET", "POST"])
@for_staff
def export(name: str) -> ResponseReturnValue:
    if name:
        require_built(name, ours=False)
    if request.method != "POST":
        return page("staff/export.html", name=name)
    if (suffix := request.form.get("format")) in ("csv", "xlsx"):
        return _begin(f"Export grades as a .{suffix} file", name, partial(work.table, name, suffix))
    if not (upload := request.files.get("file")):
        raise UatError("Choose the file that you exported from the LMS.")
    stem, _, ending = (upload.filename or "").rpartition(".")
    file = f"{secure_filename(stem)[:100] or 'grades'}.{secure_filename(ending)[:10] or 'csv'}", upload.read()
    return _begin(f"Export grades into {file[0]}", name, partial(work.lms_file, name, file, _options(name)))


@routes.get("/tasks/<id>")
@for_staff
def task(id: str) -> str:
    return page("staff/task.html", task=task_named(id))


def _options(name: str) -> ExportOptions:
    form, scale = request.form, "scale" in request.form
    out_of = form.get("out_of", type=float)
    if form.get("out_of") and not (scale and out_of and 0 < out_of < math.inf):
        abort(400, "The column's maximum is a number above 0, and is used only for scaling.")
    column = form.get("column", "").strip() if name else ""
    return ExportOptions(form.get("id_column", "").strip(), column, scale, out_of)


def _begin(title: str, name: str, what: Work) -> ResponseReturnValue:
    started = tasks.begin(Task(title, name, person().id), what)
    return redirect(url_for(".task", id=started.id), 303)
