"""Starting and stopping the server, with its work in the background."""

import logging
import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from filelock import Timeout
from waitress import create_server

from autograder.course.address import note_port, public_url, server_url
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.server.app import create_app
from autograder.server.arrival_time import TimingChannel
from autograder.server.background import Service
from autograder.server.exchange import ExchangeService
from autograder.server.live import LiveCourse
from autograder.server.lti_service import LmsService
from autograder.server.receiving import Receiving
from autograder.server.staff.tallies import Tallies
from autograder.server.staff.tasks import Tasks

THREADS = 32
CONNECTIONS = 900  # under the usual limit of 1,024 open files


def services(live: LiveCourse, jobs: int) -> dict[str, Service]:
    """Routes find these in `current_app.extensions`, under these names."""
    receiving = Receiving(live, jobs)
    return {
        "receiving": receiving,
        "exchange": ExchangeService(live, receiving),
        "lti": LmsService(live),
        "tallies": Tallies(live),
        "tasks": Tasks(live, jobs),
    }


class Server:
    def __init__(self, course: Course, host: str = "", port: int | None = None, jobs: int = 1) -> None:
        """Takes the port at once. With port 0, the system chooses a free one."""
        settings, url = course.settings.server, public_url(course)
        host, port = host or settings.host, settings.port if port is None else port
        if not url and not _is_loopback(host):
            raise UatError(
                f"On {host}, sign-in links and marks would cross the network unencrypted. Put the server "
                "behind an https proxy, and give the proxy's address as `url` under [server] in course.toml."
            )
        self.live = LiveCourse(course)
        self._only_one = course.lock_file(".server")
        try:
            self._only_one.acquire(timeout=0)
        except Timeout:
            raise UatError(f"This course is already being served, at {server_url(course)}.") from None
        self.app = create_app(self.live)
        self._services = services(self.live, jobs)
        self.app.extensions.update(self._services)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._http = create_server(
                self.app,
                host="127.0.0.1" if host == "localhost" else host,
                port=port,
                threads=THREADS,
                connection_limit=CONNECTIONS,
                asyncore_use_poll=True,
                max_request_body_size=self.app.config["MAX_CONTENT_LENGTH"],
                url_scheme="https" if url else "http",
                url_prefix=urlsplit(url).path,
                ident="uatkit",
            )
        except (OSError, ValueError) as error:
            self._only_one.release()
            raise UatError(
                f"The server cannot listen on {host}:{port} ({error}). Try another --port."
            ) from None
        self._http.channel_class = TimingChannel
        self.port = int(self._http.effective_port)
        note_port(course, self.port)
        self.url = server_url(course)

    def run(self) -> None:
        """Returns after Ctrl-C, or after `stop`."""
        os.chdir(self.live.root)  # nbgrader reads its config from the working folder
        for service in self._services.values():
            service.start()
        try:
            self._http.run()
        finally:
            for service in reversed(self._services.values()):
                service.stop()
            self._http.task_dispatcher.shutdown()
            self.live.close()
            self._only_one.release()

    def stop(self) -> None:
        """Stop from another thread."""

        def interrupt() -> None:
            for channel in list(self._http._map.values()):
                channel.close()

        self._http.trigger.pull_trigger(interrupt)


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
