"""The pages of marking by question. Scripts in static/marking fetch the answers from marking_api.py."""

from itertools import groupby

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.assignments.answer_view import view_of
from autograder.assignments.answers import find_answer
from autograder.assignments.batch import Batch
from autograder.assignments.marking_queue import PartProgress, progress, pseudonym_of
from autograder.assignments.rubric_editing import ItemEdit, StaleRubric, edit_rubric, rubric_of
from autograder.bank.problem import Part, Problem
from autograder.errors import UatError, counted
from autograder.files.writing import is_usable_id
from autograder.gradebook.claims import Claims
from autograder.gradebook.queue import State, having
from autograder.server.access import for_staff
from autograder.server.context import live, person, require_built
from autograder.server.live import Busy
from autograder.server.marking_turns import caught_up, in_turns
from autograder.server.pages import page
from autograder.server.staff.services import tallies

routes = Blueprint("marking", __name__, url_prefix="/staff/marking/<name>")
PAGE_LENGTH = 100


@routes.get("/")
@for_staff
def overview(name: str) -> str:
    require_built(name)
    tallies.catch_up(name)
    with caught_up(name) as batch:
        is_counting = bool(tallies.of(name).pending)
        parts = progress(batch)
        to_mark = [each for each in parts if (each.part.is_essay and each.marked) or each.waiting]
        markers = {each.id: sorted(set(Claims(batch.records, each.id).holders())) for each in to_mark}
    problems = [(problem, list(own)) for problem, own in groupby(parts, lambda each: each.problem)]
    return page(
        "marking/overview.html",
        name=name,
        to_mark=to_mark,
        markers=markers,
        problems=problems,
        is_counting=is_counting,
    )


@routes.get("/parts/<part>/")
@for_staff
def answers(name: str, part: str) -> str:
    """The queue of a part. With `answer` it starts at that one, and with `only` or `named` it stays there."""
    require_built(name)
    back = request.args.get("back", "")
    is_ours = back.startswith("/") and not back.startswith(("//", "/\\")) and back.isprintable()
    with live.reading(name) as batch:
        if "answer" not in request.args:
            _progress_of(batch, part)
    return page("marking/answers.html", name=name, part=part, state=_state(), back=back if is_ours else "")


@routes.get("/students/<student>/<part>")
@for_staff
def named(name: str, student: str, part: str) -> ResponseReturnValue:
    require_built(name)
    if not is_usable_id(student):
        abort(404)
    with live.reading(name) as batch:
        key, pseudonym = find_answer(batch, student, part).target.key, pseudonym_of(batch, student)
    back = request.args.get("back")
    return redirect(url_for(".answers", name=name, part=key, answer=pseudonym, named=1, back=back))


@routes.get("/parts/<part>/list")
@for_staff
def answer_list(name: str, part: str) -> str:
    require_built(name)
    with caught_up(name) as batch:
        shown, state = _progress_of(batch, part), _state()
        id = request.args.get("item", type=int)
        item = next(
            (each for each in rubric_of(batch, shown.problem, shown.part).items if each.id == id), None
        )
        entries = batch.queue.entries(
            having(part, item.id if item else None), state, request.args.get("after", ""), PAGE_LENGTH + 1
        )
    last = entries[PAGE_LENGTH - 1].pseudonym if len(entries) > PAGE_LENGTH else ""
    return page(
        "marking/list.html",
        name=name,
        shown=shown,
        item=item,
        state=state,
        entries=entries[:PAGE_LENGTH],
        last=last,
    )


@routes.get("/parts/<part>/rubric")
@for_staff
def rubric(name: str, part: str) -> str:
    require_built(name)
    return _rubric_page(name, part)


@routes.post("/parts/<part>/rubric")
@for_staff
def save_rubric(name: str, part: str) -> ResponseReturnValue:
    require_built(name)
    form = request.form
    typed = zip(*map(form.getlist, ("id", "points", "text", "for_students")), strict=False)
    edits = [
        ItemEdit(
            int(id[:9]) if id.isdecimal() else None, points, text, for_students, id in form.getlist("removed")
        )
        for id, points, text, for_students in typed
        if f"{id}{points}{text}{for_students}".strip()
    ]
    try:
        moved = _edit_rubric(name, part, edits, form["version"])
    except UatError as error:
        status = 409 if isinstance(error, StaleRubric) else 503 if isinstance(error, Busy) else 400
        return _rubric_page(name, part, error, edits), status
    flash(f"The rubric is saved. It changed the marks of {counted(len(moved), 'student')}.")
    return redirect(_after_rubric(name, part), 303)


def _edit_rubric(name: str, part: str, edits: list[ItemEdit], version: str) -> set[str]:
    """Returns whose marks moved, with their partners."""
    with live.locked(name):
        with live.reading(name) as batch:
            owners = edit_rubric(batch, *_asked(batch, part), edits, marker=person().id, version=version)
            moved = {member for owner in owners for member in batch.groups.members(owner)}
            live.changed(moved)
        in_turns(name, owners, Batch.settle)
    return moved


def _rubric_page(
    name: str, part: str, error: UatError | None = None, edits: list[ItemEdit] | None = None
) -> str:
    with caught_up(name) as batch:
        problem, asked = _asked(batch, part)
        current = rubric_of(batch, problem, asked)
        uses = {item.id: batch.queue.count(having(part, item.id), "marked") for item in current.items}
    stored = [
        ItemEdit(
            item.id, f"{round(item.share * asked.points, 2):g}", item.text, item.for_students, item.is_removed
        )
        for item in current.items
    ]
    is_stale = isinstance(error, StaleRubric)
    return page(
        "marking/rubric.html",
        name=name,
        problem=problem,
        part=asked,
        rubric=current,
        items=stored if edits is None or is_stale else edits,
        refused=[each for each in edits or [] if each not in stored] if is_stale else [],
        version=request.form["version"] if error and not is_stale else current.version,
        uses=uses,
        error=error,
        back=_after_rubric(name, part),
    )


def _after_rubric(name: str, part: str) -> str:
    """The editor's address holds that of the answer from which it was opened."""
    if "answer" not in request.args:
        return url_for(".overview", name=name)
    return f"{url_for('.answers', name=name, part=part)}?{request.query_string.decode(errors='replace')}"


def _asked(batch: Batch, part: str) -> tuple[Problem, Part]:
    """On the scale of the answer that the marker came from, since an exam's parts vary with its medium."""
    shown = _progress_of(batch, part)
    problem = shown.problem
    if pseudonym := request.args.get("answer"):
        problem = view_of(batch, find_answer(batch, batch.queue.student(pseudonym), part)).problem
    return problem, next(each for each in problem.parts if each.name == shown.part.name)


def _progress_of(batch: Batch, part: str) -> PartProgress:
    return next(iter(progress(batch, only=part)), None) or abort(404)


def _state() -> State:
    states: dict[str, State] = {"marked": "marked", "lost": "lost"}
    return states.get(request.args.get("state", ""), "waiting")
