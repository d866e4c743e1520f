"""Contact sheets, on which staff confirm or correct what was read on scanned papers."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from autograder.assignments.class_grading import mark_scans_in
from autograder.exams.scans import contact_sheets
from autograder.exams.scans.contact_sheets import SHEET_SIZE, Decision, Refusal, SheetRefused
from autograder.exams.scans.crops import crop_for_review, with_correction
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.review import Review, ScannedBox
from autograder.server.access import for_staff
from autograder.server.context import live, person, require_built
from autograder.server.live import Busy
from autograder.server.pages import page

routes = Blueprint("review", __name__, url_prefix="/staff/scans/<name>/review")


@contextmanager
def _review(name: str) -> Iterator[Review]:
    require_built(name)
    with live.reading(name) as batch:
        if not batch.handouts.exam:
            abort(404)
        yield Review(batch.handouts.exam, batch.records.gradebook)


@routes.get("")
@for_staff
def sheet(name: str) -> str:
    """The next sheet, or else an earlier one by its number, or the boxes of one copy."""
    number, copy = request.args.get("sheet", 0, type=int), request.args.get("copy", "").strip().upper()
    if not 0 <= number < 2**31:
        abort(404)
    upcoming = None
    with _review(name) as review:
        if copy:
            boxes = contact_sheets.whole_copy(review, copy)
        elif number:
            boxes = contact_sheets.earlier_sheet(review, number)
        else:
            upcoming = contact_sheets.next_sheet(review, person().id, "take_over" in request.args)
            boxes = upcoming.boxes
        previous = review.confirmations.last_sheet(person().id, number or None)
        has_scans = bool(boxes or review.store.placed())
    layouts = Layouts(review.exam)
    return page(
        "review/sheet.html",
        name=name,
        title=review.exam.title,
        cards=[_card(review, layouts, box) for box in boxes],
        upcoming=upcoming,
        sheets_left=upcoming and -(-upcoming.left // SHEET_SIZE),
        copy=copy,
        previous=previous,
        sample=review.sample,
        has_scans=has_scans,
    )


@routes.post("")
@for_staff
def confirm(name: str) -> ResponseReturnValue:
    try:
        decisions = msgspec.json.decode(request.data, type=list[Decision])
    except msgspec.DecodeError:
        abort(400, "This is not a contact sheet. Reload the page.")
    try:
        with _review(name) as review:
            contact_sheets.confirm(review, decisions, person().id)
    except SheetRefused as refused:
        boxes = [place._asdict() | _explained(refusal) for place, refusal in refused.refusals.items()]
        is_stale = any(refusal.current for refusal in refused.refusals.values())
        return {"error": str(refused), "boxes": boxes}, 409 if is_stale else 400
    try:
        with live.editing(name) as batch:
            changed = mark_scans_in(batch)
    except Busy as busy:
        raise Busy(f"This sheet is saved, but it does not count in the marks yet. {busy}") from None
    live.changed(changed)
    return {"saved": len(decisions)}


def _card(review: Review, layouts: Layouts, box: ScannedBox) -> dict[str, Any]:
    layout = layouts.get(box.page.copy, box.page.layout)
    assert layout
    area = next(each.area for sheet in layout.pages for each in sheet.boxes if each.label == box.place.label)
    blank, shown = box.box.blank, with_correction(area) if box.reading.doubt else area
    return {
        "box": box,
        "crop": b64encode(crop_for_review(review.store, box.page, shown)).decode(),
        "caution": contact_sheets.caution(box),
        "key": f"{blank.printed(blank.key_for(box.box.variant))} ({blank.demand})",
        "points": _points(box),
        "outline": [
            100 * length / side for length, side in zip(area, (layout.width, layout.height) * 2, strict=True)
        ],
    }


def _explained(refusal: Refusal) -> dict[str, Any]:
    box = refusal.current
    current = box and {"entry": box.entry, "points": _points(box), "version": box.version}
    return {"message": refusal.message, "current": current}


def _points(box: ScannedBox) -> str:
    points = box.confirmation.points if box.confirmation else None
    return "" if points is None else f"{points:g}"
