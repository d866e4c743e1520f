"""Serving a preview on this machine alone. The page holds keys, so its address cannot be guessed."""

import multiprocessing
import secrets
import signal
import threading
import time
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from autograder.authoring.preview import preview_views
from autograder.bank.folder import BUILT_IN, folder_digest
from autograder.bank.shared import SHARED
from autograder.errors import UatError
from autograder.render.pages import render_page
from autograder.render.play.browser import figure_script

LONGEST_SECONDS = 60
MOST_DRAWS = 999


class PreviewServer(ThreadingHTTPServer):
    """The problem is run in another process, which is ended if an author's code does not finish."""

    def __init__(self, problems: Path, id: str, port: int) -> None:
        self.problems, self.id = problems, id
        self.secret = secrets.token_urlsafe(24)
        self.one_time_secret: str | None = None
        self._pool: Pool | None = None
        self._rendering = threading.Lock()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise UatError(f"Port {port} cannot be used ({error.strerror}). Leave out --port.") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/{self.secret}/"

    def open_browser(self, draw: int) -> None:
        """Other accounts can read a browser's command line, so it gets an address that works only once."""
        self.one_time_secret = secrets.token_urlsafe(24)
        address = f"http://127.0.0.1:{self.server_port}/{self.one_time_secret}/?draw={draw}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def version(self) -> str:
        """Changes whenever a file that the problem may use does."""
        folders = [home / name for home in (self.problems, BUILT_IN) for name in (self.id, SHARED)]
        try:
            return "".join(folder_digest(folder)[:16] for folder in folders)
        except OSError:  # an editor is replacing a file
            return ""

    def page(self, draw: int) -> str:
        version = self.version()
        try:
            with self._rendering:
                views = self._views(draw)
        except (UatError, OSError) as fault:
            views = {"fault": str(fault)}
        nonce = secrets.token_urlsafe()
        return render_page(
            "preview.html",
            id=self.id,
            draw=draw,
            version=version,
            nonce=nonce,
            figure_script=figure_script(),
            **views,
        )

    def server_close(self) -> None:
        super().server_close()
        self._stop_rendering()

    def _views(self, draw: int) -> dict[str, Any]:
        if not self._pool:
            ignore_ctrl_c = signal.SIGINT, signal.SIG_IGN
            self._pool = multiprocessing.get_context("spawn").Pool(1, signal.signal, ignore_ctrl_c)
        version, deadline = self.version(), time.monotonic() + LONGEST_SECONDS
        views = self._pool.apply_async(preview_views, (self.problems, self.id, draw))
        while time.monotonic() < deadline:
            with suppress(multiprocessing.TimeoutError):
                return views.get(timeout=3)
            if self.version() != version:  # the edit may have mended an endless loop
                self._stop_rendering()
                return self._views(draw)
        self._stop_rendering()
        raise UatError(f"Problem {self.id} did not finish in {LONGEST_SECONDS} seconds. Is a loop endless?")

    def _stop_rendering(self) -> None:
        if self._pool:
            self._pool.terminate()
        self._pool = None


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        address, server = urlsplit(self.path), self.server
        secret, _, name = address.path.removeprefix("/").partition("/")
        draw = parse_qs(address.query).get("draw", ["1"])[0]
        if server.one_time_secret and _same(secret, server.one_time_secret):
            server.one_time_secret = None
            self._send(HTTPStatus.SEE_OTHER, "", Location=f"{server.url}?{address.query}")
        elif not _same(secret, server.secret):
            self._send(HTTPStatus.NOT_FOUND, "Open the address that uat preview printed.")
        elif name == "version":
            self._send(HTTPStatus.OK, server.version())
        elif name or draw not in map(str, range(1, MOST_DRAWS + 1)):
            self._send(HTTPStatus.NOT_FOUND, f"There is no such page. Draws go from 1 to {MOST_DRAWS}.")
        else:
            self._send(HTTPStatus.OK, server.page(int(draw)))

    def log_message(self, format: str, *args: object) -> None:
        """The page asks for the version twice a second, so requests are not logged."""

    def _send(self, status: HTTPStatus, text: str, **headers: str) -> None:
        headers |= {
            "Content-Type": "text/html; charset=utf-8",
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",
        }
        with suppress(ConnectionError):  # the tab was closed
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode(errors="replace"))


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
