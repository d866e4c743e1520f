"""An exam's scanned pages, where staff place those that could not be read and say who sat which copy."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import get_args

from flask import Blueprint, Response, abort, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from autograder.assignments.class_grading import mark_scans_in
from autograder.errors import UatError
from autograder.exams.scans.account import Account
from autograder.exams.scans.extra import require_scan_libraries
from autograder.exams.scans.placing import Placing
from autograder.exams.scans.store import ScannedPage, State
from autograder.server.access import for_staff
from autograder.server.context import live, person, require_built
from autograder.server.pages import page

routes = Blueprint("scans", __name__, url_prefix="/staff/scans/<name>")
GALLERY_SIZE = 60


@contextmanager
def _scans(name: str) -> Iterator[Placing]:
    require_built(name)
    with live.reading(name) as batch:
        if not batch.handouts.exam:
            abort(404)
        yield Placing(batch.handouts.exam, batch.records.gradebook, person().id)


@contextmanager
def _changing(name: str) -> Iterator[Placing]:
    """The marks follow the change at once."""
    require_built(name)
    with live.editing(name) as batch, _scans(name) as placing:
        yield placing
        live.changed(mark_scans_in(batch))


def _page(placing: Placing, id: str) -> ScannedPage:
    """In a form, it has the version that the person saw."""
    found = placing.store.find(id) or abort(404)
    return replace(found, version=request.form.get("version", -1, int)) if request.method == "POST" else found


@routes.get("")
@for_staff
def overview(name: str) -> str:
    with _scans(name) as placing:
        account, students = Account(placing.exam, placing.store), placing.gradebook.students()
    return page(
        "scans/overview.html", name=name, title=placing.exam.title, account=account, students=students
    )


@routes.get("/pages")
@for_staff
def gallery(name: str) -> str:
    state, start = request.args.get("state"), max(request.args.get("start", 0, int), 0)
    known: list[State] = [each for each in get_args(State) if each == state] or abort(404)
    with _scans(name) as placing:
        pages = placing.store.in_state(known[0])
    shown = pages[start:][:GALLERY_SIZE]
    return page(
        "scans/gallery.html",
        name=name,
        title=placing.exam.title,
        state=state,
        pages=shown,
        start=start,
        total=len(pages),
    )


@routes.get("/pages/<id>")
@for_staff
def one_page(name: str, id: str) -> ResponseReturnValue:
    with _scans(name) as placing:
        scanned = _page(placing, id)
        if not placing.is_loose(scanned):
            return redirect(url_for(".one_copy", name=name, code=scanned.copy))
        students, incomplete = placing.gradebook.students(), Account(placing.exam, placing.store).incomplete
    return page(
        "scans/page.html",
        name=name,
        title=placing.exam.title,
        scanned=scanned,
        students=students,
        incomplete=incomplete,
    )


@routes.get("/pictures/<id>.jpg")
@for_staff
def picture(name: str, id: str) -> Response:
    """With ?identity, only the part of a cover that has the student's name."""
    with _scans(name) as placing:
        scanned = _page(placing, id)
    if "identity" not in request.args:
        return send_file(placing.store.picture(scanned))
    layout, content = placing.scripts.layouts.get(scanned.copy, scanned.layout) or abort(404), io.BytesIO()
    placing.store.crop(scanned, layout.identity.grown(8)).save(content, "JPEG")
    return Response(content.getvalue(), mimetype="image/jpeg")


@routes.post("/pages/<id>")
@for_staff
def settle_page(name: str, id: str) -> ResponseReturnValue:
    action = request.form.get("action")
    with _scans(name) as placing:
        scanned = _page(placing, id)
        code = "" if action == "discard" else placing.copy_named(request.form.get("copy", ""))
        layout = placing.layout_of(code)
    if action == "place":
        require_scan_libraries()
        from autograder.exams.scans.rereading import reread

        read, is_aligned = reread(placing.exam, scanned, code, request.form.get("number", 0, int), layout)
        with _changing(name) as placing:
            scanned = placing.place(read)
        flash(f"{scanned.source}, is now page {scanned.number} of copy {code}.")
        if not is_aligned:
            flash(
                "It could not be lined up with that page. If it is that page, type its boxes in review.",
                "error",
            )
    elif action == "attach":
        with _changing(name) as placing:
            scanned = placing.attach(scanned, code)
        flash(f"{scanned.source}, is added to the script of copy {code}.")
    elif action == "discard":
        with _changing(name) as placing:
            placing.discard(scanned)
        flash(f"{scanned.source}, is discarded. It is kept, and you can still place it.")
    else:
        abort(400, "Choose what to do with the page.")
    if scanned.state == "disputed" and action != "discard":
        return redirect(url_for(".one_copy", name=name, code=code))
    with _scans(name) as placing:
        left = placing.store.in_state("unplaced")
    return redirect(
        url_for(".one_page", name=name, id=left[0].id) if left else url_for(".overview", name=name)
    )


@routes.get("/copies")
@for_staff
def find_copy(name: str) -> ResponseReturnValue:
    with _scans(name) as placing:
        return redirect(
            url_for(".one_copy", name=name, code=placing.copy_named(request.args.get("copy", "")))
        )


@routes.get("/copies/<code>")
@for_staff
def one_copy(name: str, code: str) -> str:
    with _scans(name) as placing:
        if code not in placing.scripts.copies:
            abort(404)
        pages = sorted(placing.pages_of(code), key=lambda each: (each.file, each.place))
        owner, scripts = placing.scripts.owner(code), placing.scripts.of(code)
        students, loose = placing.gradebook.students(), {each.id for each in pages if placing.is_loose(each)}
    sitters = sorted({each.student for each in pages} - {""}) or [owner]
    most = max(Counter(each.number for each in pages if each.layout).values(), default=0)
    return page(
        "scans/copy.html",
        name=name,
        title=placing.exam.title,
        code=code,
        pages=pages,
        loose=loose,
        owner=owner,
        scripts=scripts,
        students=students,
        sitters=sitters + [""] * (max(most, 2) - len(sitters)),
        is_shared=any(each.student or each.state == "disputed" for each in pages),
    )


@routes.post("/copies/<code>/owner")
@for_staff
def name_copy(name: str, code: str) -> ResponseReturnValue:
    with _changing(name) as placing:
        code = placing.copy_named(code)
        student = placing.name(code, request.form.get("student", ""), request.form.get("seen", ""))
    flash(f"Copy {code} now counts for {student}.")
    return redirect(url_for(".overview", name=name))


@routes.post("/copies/<code>/pages")
@for_staff
def share_out(name: str, code: str) -> ResponseReturnValue:
    form = request.form
    versions = {id: form.get(f"version-{id}", -1, int) for id in form.getlist("page")}
    chosen = {id: choice for id in versions if (choice := form.get(f"whose-{id}"))}
    students = {id: form.get(f"student-{choice}", "").strip() for id, choice in chosen.items()}
    if unnamed := [chosen[id] for id, student in students.items() if not student]:
        raise UatError(
            f"Some pages are given to student {unnamed[0][:3]}. Go back, and type that student's id."
        )
    with _changing(name) as placing:
        placing.share_out(code := placing.copy_named(code), students, versions)
    flash(f"The pages of copy {code} are settled.")
    return redirect(url_for(".overview", name=name))


@routes.post("/copies/<code>/lost")
@for_staff
def do_without(name: str, code: str) -> ResponseReturnValue:
    number = request.form.get("number", 0, int)
    with _changing(name) as placing:
        placing.do_without(code := placing.copy_named(code), request.form.get("student", ""), number)
    flash(f"Copy {code} is marked without page {number}. If you scan that page later, it will count.")
    return redirect(url_for(".one_copy", name=name, code=code))
