"""The staff's view of the class."""

from flask import Blueprint

from autograder.server.access import for_staff
from autograder.server.pages import page

routes = Blueprint("staff", __name__, url_prefix="/staff")


@routes.get("/")
@for_staff
def overview() -> str:
    return page("layout.html")
