"""A course's real server on a free loopback port, and people who use it."""

import html
import re
import threading
import time
from contextlib import chdir, contextmanager

import requests

from autograder.assignments.sign_in_links import link_for
from autograder.gradebook.links import Person
from autograder.render.notebook import notebook_text
from autograder.server.access import TOKEN_HEADER
from autograder.server.running import Server


class Visitor(requests.Session):
    """A browser without scripts. Paths are relative to the server, and writes carry the form's token."""

    def __init__(self, url, link=None, verify=True):
        super().__init__()
        self.url, self.trust_env, self.verify = url, False, verify
        if link:
            self._take_token(self.get(link))
            self._take_token(self.post(link))

    def request(self, method, url, **options):
        return super().request(method, url if "://" in url else self.url + url, timeout=60, **options)

    def _take_token(self, response):
        self.headers[TOKEN_HEADER] = re.search(r'name="form_token" value="(\w+)"', response.text)[1]


class Served:
    def __init__(self, server):
        self.server, self.app, self.live = server, server.app, server.live
        self.url = f"http://127.0.0.1:{server.port}"

    def link(self, name, staff=False):
        with self.live.gradebook() as gradebook:
            return link_for(gradebook, Person(name, staff))

    def stranger(self):
        return Visitor(self.url)

    def student(self, id):
        return Visitor(self.url, self.link(id))

    def staff(self, name="ta1"):
        return Visitor(self.url, self.link(name, staff=True))

    def sign_in(self, page, name, staff=False):
        """Sign a real browser's page in."""
        page.goto(self.link(name, staff))
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(lambda url: "/link/" not in url)
        return page


@contextmanager
def serving(course, jobs=1):
    server = Server(course.loaded, port=0, jobs=jobs)
    thread = threading.Thread(target=server.run, daemon=True)
    with chdir(course.root):  # as the server does
        thread.start()
        try:
            yield Served(server)
        finally:
            server.stop()
            thread.join(30)


def eventually(condition, seconds=120):
    """Wait for work in the background. Returns the condition's first true value."""
    limit = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < limit, "It did not happen."
        time.sleep(0.05)
    return value


def hand_in(visitor, notebook, name="hw", file="mine.ipynb"):
    """Upload a notebook (JSON or bytes). Returns the response, which is the receipt if all went well."""
    content = notebook_text(notebook).encode() if isinstance(notebook, dict) else notebook
    return visitor.post(f"/assignments/{name}/", files={"file": (file, content)})


def words(response):
    """What a page says, on one line."""
    body = re.sub(r"(?s)<(style|script)\b.*?</\1>|<[^>]+>", " ", response.text)
    return re.sub(r" ([.,])", r"\1", " ".join(html.unescape(body).split()))


def settled(course):
    """Wait until the server has graded all that it has received."""
    eventually(lambda: not any((course.root / ".uat/inbox").glob("*")))
