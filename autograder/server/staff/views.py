"""The pages that show the class: every assignment, one assignment, and one student."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from flask import Blueprint, abort, current_app, request

from autograder.errors import UatError
from autograder.gradebook import explanation
from autograder.gradebook.database import Gradebook
from autograder.gradebook.opening import built_names
from autograder.gradebook.regrade_requests import Requests
from autograder.gradebook.returns import Returns
from autograder.integrations.lti.grade_report import grade_reports
from autograder.integrations.lti.roster import roster_report
from autograder.server.access import for_staff
from autograder.server.context import live, require_built
from autograder.server.pages import page
from autograder.server.staff import filters
from autograder.server.staff.adjusting import versions
from autograder.server.staff.downloads import feedback_pages, report_path, zip_path
from autograder.server.staff.paging import Paging
from autograder.server.staff.services import known_status, status_named, tallies, tasks
from autograder.server.staff.tallies import PATIENCE, Counts, Tally
from autograder.server.staff.work import can_release

routes = Blueprint("staff", __name__, url_prefix="/staff")
ROWS = 50


@dataclass
class Listed:
    """An assignment on the overview."""

    name: str
    is_built: bool
    is_released: bool = False
    can_release: bool = False
    requests: int = 0
    tally: Tally | None = None
    counts: Counts | None = None
    fault: str = ""


@routes.get("/")
@for_staff
def overview() -> str:
    with live.gradebook() as gradebook:
        built, lms_trouble = built_names(gradebook), _has_lms_trouble(gradebook)
        listed = [Listed(name, name in built, gradebook.is_released(name)) for name in live.course.all_names]
    until = time.monotonic() + PATIENCE
    for each in (each for each in listed if each.is_built):
        each.can_release = can_release(live.course, each.name)
        try:
            tallies.catch_up(each.name, until)
            with live.gradebook():
                if tally := tallies.started(each.name):
                    each.tally, each.counts = tally, tally.counts()
                    each.requests = Requests(tally.records).count()
        except (UatError, OSError) as error:
            each.fault = str(error)
    return page(
        "staff/overview.html",
        assignments=listed,
        tasks=tasks.all(),
        labels=filters.FILTERS,
        lms_trouble=lms_trouble,
        stuck=list(current_app.extensions["receiving"].faults.values()),
        exchange_fault=current_app.extensions["exchange"].fault,
    )


@routes.get("/assignments/<name>/")
@for_staff
def assignment(name: str) -> str:
    require_built(name, ours=False)
    search, section, chosen = (request.args.get(key, "")[:200] for key in ("search", "section", "show"))
    chosen = chosen if chosen in filters.FILTERS else ""
    tallies.catch_up(name)
    with live.gradebook():
        ids = tallies.of(name).matching(search, section, chosen)
    paging, rows = Paging(len(ids), ROWS), []
    ids = ids[paging.start : paging.end]
    for start in range(0, len(ids), 10):  # others can have the gradebook in between
        with live.statuses(name) as class_status:
            for status in map(class_status.of, ids[start : start + 10]):
                summary = tallies.of(name).note(status)
                if not chosen or chosen in summary.filters:
                    rows.append((status, summary.filters, filters.flags_of(status)))
    with live.statuses(name) as class_status:
        tally, records = tallies.of(name), class_status.records
        counts, whole, requests = tally.counts(section), tally.counts(), Requests(records)
        asked = requests.count(), requests.count(answered=True)
        is_released = records.gradebook.is_released(name)
    return page(
        "staff/assignment.html",
        name=name,
        listed=Listed(name, True, is_released, can_release(live.course, name), asked[0], tally, whole),
        has_requests=any(asked),
        counts=counts,
        rows=rows,
        paging=paging,
        query={"search": search or None, "section": section or None, "show": chosen or None},
        labels=filters.FILTERS,
        state_of=filters.state_of,
        tasks=[task for task in tasks.all() if task.name == name],
        zip_written=_written(zip_path(name)),
        report_written=_written(report_path(name)),
    )


@routes.get("/assignments/<name>/students/<student>/")
@for_staff
def student(name: str, student: str) -> str:
    require_built(name, ours=False)
    with live.statuses(name) as class_status:
        status, records = status_named(class_status, student), class_status.records
        reasons = filters.without_commands(list(explanation.reasons(class_status, status)))
        requests, found = Requests(records).of(status), filters.filters_of(status, Returns(records))
        seen, pages = versions(class_status, status), feedback_pages(records, status)
        is_dropped, labels = status.student.id not in class_status.ids, {}
        if name in live.course.names and status.record and status.record.result.parts:
            with live.reading(name) as batch:
                labels = batch.handouts.given_to(status.owner, status.record).handout.labels
    return page(
        "staff/student.html",
        name=name,
        status=status,
        state=filters.state_of(status),
        outcome=explanation.outcome(status),
        reasons=reasons,
        flags=filters.flags_of(status),
        requests=requests,
        found=found,
        is_dropped=is_dropped,
        versions=seen,
        feedback_pages=pages,
        parts=labels,
        essays=records.essays,
        labels=filters.FILTERS,
    )


@routes.get("/students/<student>/")
@for_staff
def term(student: str) -> str:
    with live.gradebook() as gradebook:
        names = built_names(gradebook)
    rows = []
    for name in names:
        with live.statuses(name) as class_status:
            if status := known_status(class_status, student):
                found = filters.filters_of(status, Returns(class_status.records))
                rows.append((name, status, found, filters.flags_of(status)))
    if not rows:
        abort(404, "There is no such student.")
    with live.statuses(names[0]) as class_status:
        slip_days = class_status.term.slip_days_left(rows[0][1].student.id)
    return page(
        "staff/term.html",
        student=rows[0][1].student,
        rows=rows,
        slip_days=slip_days,
        labels=filters.FILTERS,
        state_of=filters.state_of,
    )


def _has_lms_trouble(gradebook: Gradebook) -> bool:
    roster = roster_report(gradebook)
    grades = grade_reports(gradebook)
    return bool(roster.doubts.count or roster.retry.error) or any(
        each.failures.count or each.retry.error for each in grades.values()
    )


def _written(path: Path) -> datetime | None:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.is_file() else None
