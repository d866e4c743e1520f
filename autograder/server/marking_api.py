"""What the marking page's scripts ask for, in JSON. No reply names a student unless that is asked for."""

import time
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

import msgspec
from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from autograder.assignments.answer_view import view_of
from autograder.assignments.answers import find_answer
from autograder.assignments.batch import Batch
from autograder.assignments.hand_marking import StaleMark, change_to_undo, set_mark, undo_mark
from autograder.assignments.marking_queue import Taken, claim, next_answer
from autograder.assignments.rubric_editing import Selection, StaleRubric
from autograder.errors import UatError
from autograder.gradebook.claims import Claims
from autograder.gradebook.hand_marks import read_points
from autograder.gradebook.queue import State, having
from autograder.gradebook.saved_comments import saved_comments
from autograder.render.comments import with_code_names
from autograder.render.math_font import math_font_css
from autograder.server.access import for_staff
from autograder.server.context import live, person, require_built
from autograder.server.marking_turns import caught_up
from autograder.server.pages import page

routes = Blueprint("marking_api", __name__, url_prefix="/staff/marking/<name>/parts/<part>")
Body = TypeVar("Body")
Json = dict[str, Any]
Pseudonyms = Annotated[list[str], msgspec.Meta(max_length=1000)]


@dataclass
class Next:
    state: State = "waiting"
    item: int | None = None  # to go through only the answers that have this rubric item
    after: str = ""
    but: Pseudonyms = field(default_factory=list)  # those that the page already has


@dataclass
class Open:
    named: bool = False
    take_over: bool = False


@dataclass
class Save:
    version: str
    rubric: str = ""  # its version
    items: list[int] | None = None
    points: str = ""  # as typed
    comment: str | None = None
    clear: bool = False


@dataclass
class Undo:
    version: str


@dataclass
class Holding:
    keep: Pseudonyms = field(default_factory=list)
    release: Pseudonyms = field(default_factory=list)
    as_of: float = 0  # the time of the last reply that the page had


@routes.post("/next")
@for_staff
def following(name: str, part: str) -> Json:
    sent = _body(name, Next)
    with caught_up(name) as batch:
        pseudonym = next_answer(batch, having(part, sent.item), sent.state, person().id, sent.after, sent.but)
        return _shared(batch, part) | {"card": pseudonym and _card(batch, part, pseudonym)}


@routes.post("/answers/<pseudonym>/open")
@for_staff
def open_answer(name: str, part: str, pseudonym: str) -> Json:
    sent, taken = _body(name, Open), ""
    with live.reading(name) as batch:
        batch.queue.look_again(batch.queue.student(pseudonym))
        try:
            claim(batch, part, pseudonym, person().id, sent.take_over)
        except Taken as error:
            taken = str(error)
        return _shared(batch, part) | {"card": _card(batch, part, pseudonym, sent.named) | {"taken": taken}}


@routes.post("/answers/<pseudonym>/mark")
@for_staff
def mark(name: str, part: str, pseudonym: str) -> Json:
    sent, marker = _body(name, Save), person().id
    score = read_points(sent.points)
    if sent.clear == (score is not None or sent.items is not None):
        raise UatError("Choose rubric items or type the points. An answer is never given 0 by default.")
    selection = None if sent.items is None else Selection(sent.items, sent.rubric)
    with live.editing(name) as batch:
        student = batch.queue.student(pseudonym)
        claim(batch, part, pseudonym, marker)
        marked = set_mark(
            batch,
            student,
            part,
            score,
            sent.comment,
            marker=marker,
            version=sent.version,
            selection=selection,
        )
        return _saved(batch, part, pseudonym, marked.version)


@routes.post("/answers/<pseudonym>/undo")
@for_staff
def undo(name: str, part: str, pseudonym: str) -> Json:
    sent = _body(name, Undo)
    with live.editing(name) as batch:
        marked = undo_mark(
            batch, batch.queue.student(pseudonym), part, marker=person().id, version=sent.version
        )
        reply = _saved(batch, part, pseudonym, marked.version)
        claim(batch, part, pseudonym, person().id, take_over=True)  # before anyone else can be handed it
        return reply


@routes.post("/claims")
@for_staff
def renew(name: str, part: str) -> Json:
    """Replies with why the marker no longer has each answer that they have lost."""
    sent, lost = _body(name, Holding), {}
    with caught_up(name) as batch, batch.records.gradebook.transaction():
        for pseudonym in sent.release:
            Claims(batch.records, part).give_up(pseudonym, person().id, sent.as_of)
        for pseudonym in sent.keep:
            try:
                claim(batch, part, pseudonym, person().id)
            except Taken as error:
                lost[pseudonym] = str(error)
            if batch.queue.state(pseudonym, part) != "waiting":
                lost[pseudonym] = "This answer is no longer waiting for a mark."
        return _shared(batch, part) | {"lost": lost}


@routes.errorhandler(StaleMark)
@routes.errorhandler(StaleRubric)
@routes.errorhandler(Taken)
def refuse(error: UatError) -> ResponseReturnValue:
    return {"error": str(error), "is_rubric": isinstance(error, StaleRubric)}, 409


def _body(name: str, kind: type[Body]) -> Body:
    require_built(name)
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        abort(400, f"The request could not be read: {error}")


def _saved(batch: Batch, part: str, pseudonym: str, version: str) -> Json:
    Claims(batch.records, part).end(pseudonym)
    live.changed(batch.groups.members(batch.queue.student(pseudonym)))
    return _shared(batch, part) | {"version": version}


def _shared(batch: Batch, part: str) -> Json:
    """What every reply brings up to date."""
    return {
        "time": time.time(),
        "waiting": batch.queue.count(part, "waiting"),
        "marked": batch.queue.count(part, "marked"),
        "others": sorted(set(Claims(batch.records, part).holders()) - {person().id}),
        "comments": saved_comments(batch.records, part),
    }


def _card(batch: Batch, part: str, pseudonym: str, named: bool = False) -> Json:
    view = view_of(batch, answer := find_answer(batch, batch.queue.student(pseudonym), part))
    given, ticks, members = answer.given, answer.given.ticks, answer.status.decision.members
    html = page(
        "marking/card.html",
        name=batch.records.name,
        view=view,
        pseudonym=pseudonym,
        students=[batch.class_status.of(id).student for id in members] if named else [],
        can_undo=bool(change_to_undo(answer)),
        error_text=view.explainer.error_text,
        with_code_names=with_code_names,
    )
    font = math_font_css(html)
    # Points that the items account for are left for the page to add up.
    is_typed = given.manual is not None and (not ticks or ticks.adjustment)
    in_use = {item.id for item in view.rubric.in_use}
    return {
        "pseudonym": pseudonym,
        "title": view.title,
        "html": html,
        "font": font if font != math_font_css("<math>x</math>") else "",  # the page has the common one
        "version": answer.version,
        "rubric": view.rubric.version,
        "points": answer.points,
        "is_waiting": batch.queue.state(pseudonym, part) == "waiting",
        "needs_review": given.needs_review,
        "has_hand_mark": given.manual is not None,
        "given": {
            "items": [id for id in ticks.items if id in in_use] if ticks and in_use else None,
            "points": f"{round(view.scaled_mark, 2):g}" if is_typed or (ticks and not in_use) else "",
            "comment": given.comment,
        },
    }
