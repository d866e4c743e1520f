"""nbgrader's formgrader, in a Jupyter server of its own that only this machine can reach."""

import os
import secrets
from collections.abc import Callable
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp

from autograder.course.folder import Course
from autograder.gradebook.database import Gradebook
from autograder.gradebook.opening import records_of
from autograder.integrations.nbgrader.app import configured_app
from autograder.integrations.nbgrader.formgrader.handlers import OWN_SITE_ONLY

EXTENSIONS = ("nbgrader.server_extensions.formgrader", "autograder.integrations.nbgrader.formgrader")
POLICY = f"{OWN_SITE_ONLY}; frame-ancestors 'self'"


def serve(
    course: Course, name: str | None, port: int, open_browser: bool, announce: Callable[[str], None]
) -> None:
    """Run until stopped. Once it answers, `announce` gets the address of the assignment's submissions."""
    with Gradebook(course) as gradebook:
        name = records_of(gradebook, course.any_name(name)).name if name else None  # refuses an unbuilt one
    configured_app(course)  # the formgrader itself would carry on with a broken config
    os.chdir(course.root)  # nbgrader reads its config from the working folder, at each request
    settings = {
        "IdentityProvider.token": secrets.token_hex(24),
        "IdentityProvider.cookie_options": {"path": "/"},  # else it would cover only the first page opened
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.root_dir": course.root,
        "ServerApp.default_url": _first_page(course, name),
        "ServerApp.open_browser": open_browser,
        "ServerApp.tornado_settings": {"headers": {"Content-Security-Policy": POLICY}},
        "ServerApp.reraise_server_extension_failures": True,
        "ServerApp.allow_root": True,
        "ServerApp.answer_yes": True,
        "ServerApp.log_level": "ERROR",
    }
    # Without the notebook editor, "Open live notebook" cannot run a student's code unconfined.
    server = ServerApp(jpserver_extensions=dict.fromkeys(EXTENSIONS, True))
    # As arguments, the settings outrank the user's own Jupyter config.
    server.initialize([f"--{key}={value}" for key, value in settings.items()], find_extensions=False)
    server.io_loop.add_callback(lambda: announce(_address(server)))
    server.start()


def _first_page(course: Course, name: str | None) -> str:
    """An ordinary assignment may have several notebooks, so it opens at the list of them."""
    if not name:
        return "/formgrader"
    return (
        f"/formgrader/gradebook/{name}/{name}"
        if name in course.names
        else f"/formgrader/gradebook/{quote(name)}"
    )


def _address(server: ServerApp) -> str:
    return f"{server.connection_url.rstrip('/')}{server.default_url}?token={server.identity_provider.token}"
