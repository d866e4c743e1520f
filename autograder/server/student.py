"""A student's pages."""

from flask import Blueprint

from autograder.server.access import for_students
from autograder.server.pages import page

routes = Blueprint("student", __name__, url_prefix="/assignments")


@routes.get("/")
@for_students
def assignments() -> str:
    return page("layout.html")
