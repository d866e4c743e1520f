"""The page on which staff answer requests for a second look."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.assignments.answering import answer_request, marks_version
from autograder.assignments.hand_marking import StaleMark
from autograder.errors import UatError
from autograder.gradebook.hand_marks import read_points
from autograder.gradebook.regrade_requests import LONGEST_TEXT, Requests
from autograder.server.access import for_staff
from autograder.server.context import live, person, require_built
from autograder.server.live import Busy
from autograder.server.pages import page
from autograder.server.staff.paging import Paging

routes = Blueprint("answering", __name__, url_prefix="/staff/assignments/<name>/requests")
REQUESTS = 10  # on a page


@routes.get("/")
@for_staff
def listed(name: str) -> str:
    require_built(name)
    return _page(name, is_answered="answered" in request.args)


@routes.route("/<int(max=1000000000):id>", methods=["GET", "POST"])
@for_staff
def one(name: str, id: int) -> ResponseReturnValue:
    require_built(name)
    if request.method != "POST":
        return _page(name, only=id)
    form = request.form
    try:
        score = read_points(form.get("score"))
        with live.editing(name) as batch:
            asked = Requests(batch.records).get(id) or abort(404)
            members = answer_request(
                batch, asked, form.get("answer", ""), score, person().id, form.get("version", "")
            )
    except UatError as error:
        code = 409 if isinstance(error, StaleMark) else 503 if isinstance(error, Busy) else 400
        return _page(name, only=id, refusal=str(error)), code
    live.changed(members)
    flash(f"{asked.student} has your answer on {asked.label}.")
    return redirect(url_for(".listed", name=name, page=request.args.get("page", type=int)), 303)


def _page(name: str, is_answered: bool = False, only: int | None = None, refusal: str = "") -> str:
    with live.reading(name) as batch:
        requests, cards = Requests(batch.records), []
        counts = {answered: requests.count(answered) for answered in (False, True)}
        paging = Paging(counts[is_answered], REQUESTS)
        if only is None:
            shown = requests.listed(is_answered, paging.start, REQUESTS)
        else:
            shown = [requests.get(only) or abort(404)]
        for each in shown:
            status = batch.class_status.of(each.student)
            cards.append((each, status, marks_version(batch, status, each)))
    return page(
        "staff/requests.html",
        name=name,
        cards=cards,
        counts=counts,
        is_answered=is_answered,
        is_alone=only is not None,
        paging=paging,
        refusal=refusal,
        longest=LONGEST_TEXT,
    )
