"""What the staff's routes share: the two services, and the student or task that an address names."""

from typing import cast

from flask import abort, current_app
from werkzeug.local import LocalProxy

from autograder.gradebook.status import AssignmentStatus, Status
from autograder.server.staff.tallies import Tallies
from autograder.server.staff.tasks import Task, Tasks

tallies = cast(Tallies, LocalProxy(lambda: current_app.extensions["tallies"]))
tasks = cast(Tasks, LocalProxy(lambda: current_app.extensions["tasks"]))


def known_status(class_status: AssignmentStatus, student: str) -> Status | None:
    student = class_status.spelling(student)
    return (
        class_status.of(student) if student in class_status.students or student in class_status.ids else None
    )


def status_named(class_status: AssignmentStatus, student: str) -> Status:
    return known_status(class_status, student) or abort(404, "There is no such student.")


def task_named(id: str) -> Task:
    gone = "The server remembers only the latest work since it started. Run this again if you need it."
    return next((task for task in tasks.all() if task.id == id), None) or abort(404, gone)
