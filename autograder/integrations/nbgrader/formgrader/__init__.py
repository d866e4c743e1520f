"""A Jupyter server extension that answers for nbgrader's formgrader in a uatkit course.

Installing uatkit enables it (jupyter-config/uatkit.json), so it serves a hub's formgrader as well as
`uat formgrader`. In any other course it passes every request on.
"""

import re
from pathlib import Path
from typing import Any

from tornado.httputil import HTTPServerRequest
from tornado.routing import PathMatches, Router, Rule

from autograder.course.hooks import gradebook_url, is_configured


class CourseRouter(Router):
    def __init__(self, application: Any, prefix: str) -> None:
        self.application, self.prefix = application, prefix

    def find_handler(self, request: HTTPServerRequest, **_: Any) -> Any:
        # A formgrader can move from course to course, so this is asked at each request.
        formgrader = self.application.settings.get("nbgrader_formgrader")
        if not formgrader or not _is_in_our_course(formgrader):
            return None
        # Imported here, so that students' servers never load it.
        from autograder.integrations.nbgrader.formgrader.handlers import ROUTES

        for pattern, handler in ROUTES:
            if (arguments := PathMatches(self.prefix + pattern).match(request)) is not None:
                return self.application.get_handler_delegate(request, handler, **arguments)
        return None


def _is_in_our_course(formgrader: Any) -> bool:
    folders = formgrader.coursedir
    return is_configured(formgrader.config) and folders.db_url == gradebook_url(Path(folders.root))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    prefix = re.escape(server.base_url.rstrip("/"))
    rule = Rule(PathMatches(f"{prefix}/formgrader/.*"), CourseRouter(server.web_app, prefix))
    server.web_app.default_router.rules.insert(0, rule)  # ahead of nbgrader's, whichever is loaded first
