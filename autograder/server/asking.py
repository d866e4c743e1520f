"""The page on which a student asks for a second look at one part, and reads the answers."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.gradebook.regrade_requests import LONGEST_TEXT, RequestRefused, Requests
from autograder.gradebook.returns import Returns
from autograder.server.access import for_students
from autograder.server.context import live, person, require_built
from autograder.server.pages import page

routes = Blueprint("requests", __name__, url_prefix="/assignments")


@routes.route("/<name>/requests", methods=["GET", "POST"])
@for_students
def ask(name: str) -> ResponseReturnValue:
    require_built(name)
    row, reason, refusal = request.values.get("part", ""), request.form.get("reason", ""), ""
    with live.reading(name) as batch:
        status, requests = batch.class_status.of(person().id), Requests(batch.records)
        is_returned, earlier = Returns(batch.records).covers(status), requests.of(status)
        if not (is_returned or earlier or batch.records.gradebook.is_released(name) or status.record):
            abort(404)  # students do not know of it yet
        labels = batch.handouts.given_to(status.owner, status.record).handout.labels if is_returned else {}
        if request.method == "POST":
            try:
                requests.ask(status, row, labels.get(row, row), reason)
            except RequestRefused as error:
                refusal = str(error)
            else:
                flash("Your request has been sent. The answer will appear on this page.")
                return redirect(url_for(".ask", name=name), 303)
        obstacle = requests.obstacle(status)
        offered = [] if obstacle else requests.rows_to_ask_about(status)
    html = page(
        "requests/ask.html",
        name=name,
        requests=earlier,
        parts=[(each, label, status.marks.rows[each]) for each, label in labels.items() if each in offered],
        obstacle=obstacle,
        is_returned=is_returned,
        is_shared=len(status.decision.members) > 1,
        refusal=refusal,
        chosen=row,
        reason=reason,
        longest=LONGEST_TEXT,
    )
    return html, 400 if refusal else 200
