"""`uat preview`, in a real browser."""

import base64
import http.client
import re
import threading
from contextlib import closing
from queue import Queue
from urllib.parse import urlsplit

import pytest

from autograder.authoring.preview import preview_views
from autograder.authoring.preview_server import PreviewServer
from autograder.bank.drawing import use_of
from autograder.bank.variant import Variant

TEXT, PROBLEM = "problems/T/text.md", "problems/T/problem.py"


@pytest.fixture
def server(t_course):
    with PreviewServer(t_course.root / "problems", "T", 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def get(server, path):
    with closing(http.client.HTTPConnection(*server.server_address)) as connection:
        connection.request("GET", path)
        return connection.getresponse()


def test_the_page_follows_edits_and_recovers_from_slips(t_course, server, page):
    from playwright.sync_api import expect

    def shows(text):
        expect(page.locator("main")).to_contain_text(text, timeout=60_000, use_inner_text=True)

    def numbers():
        return re.search(r"Add (\d+) and (\d+)", page.locator("#notebook").text_content()).groups()

    answered = []
    page.on("response", lambda response: answered.append(response.url))
    page.goto(server.url)
    shows("Addition joins")
    shows('def twice(x):\n    """Two times x."""\n    return ...')
    assert "RUBRIC" not in page.locator("main").inner_text()
    first = numbers()
    page.get_by_role("button", name="Another draw").click()
    expect(page.get_by_role("status")).to_have_text("Problem T, draw 2", timeout=60_000)
    assert numbers() != first and page.url.endswith("?draw=2")

    page.get_by_text("Solutions", exact=True).click()
    shows(f"t_sum = {sum(map(int, numbers()))}")
    paper = page.locator("#paper img").first.get_attribute("src")
    t_course.edit(TEXT, "Choose the even", "Choose << oops >> even")
    shows("'oops' is undefined")
    (t_course.root / "problems/_shared").mkdir()
    (t_course.root / "problems/_shared/word.md").write_text("<script>document.body.remove()</script> an")
    t_course.edit(TEXT, "<< oops >>", '<% include "word.md" %>')
    shows("RUBRIC")  # the chosen view is kept
    (t_course.root / "problems/_shared/word.md").write_text("the only")
    shows("Choose the only even")
    page.get_by_text("Paper", exact=True).click()
    sheet = page.locator("#paper img").first
    expect(sheet).to_be_visible()
    assert sheet.get_attribute("src") != paper and sheet.evaluate("image => image.naturalWidth") > 500

    t_course.edit(PROBLEM, "    return Variant(", "    while True: pass\n    return Variant(")
    expect(page.get_by_role("status")).to_have_text("Updating…")
    t_course.edit(PROBLEM, "while True: pass", "1 / 0")
    shows("ZeroDivisionError")
    assert all(url.startswith((server.url, "data:")) for url in answered)


def test_only_the_secret_address_answers(server, monkeypatch):
    assert server.server_address[0] == "127.0.0.1"
    assert get(server, f"/{server.secret}/version").status == 200
    for path in (
        "/",
        "/version",
        "//version",
        "/None/",
        f"/{server.secret[:-1]}/",
        f"/{server.secret}/?draw=0",
    ):
        assert get(server, path).status == 404
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    server.open_browser(1)
    path = urlsplit(opened.get(timeout=10)).path
    assert server.secret not in path
    assert get(server, path).getheader("Location").startswith(server.url)
    assert get(server, path).status == 404


def test_a_port_that_is_taken_gets_a_sentence(t_course, server):
    assert "cannot be used" in t_course.uat(
        "preview", "T", "--no-browser", "--port", server.server_port, ok=False
    )


def test_no_draw_that_is_shown_can_be_issued(t_course):
    t_course.edit(PROBLEM, "    ),\n    Part(\n", "        paper=False,\n    ),\n    Part(\n")
    t_course.edit(PROBLEM, '"two")],\n', '"two")],\n        paper=False,\n')
    t_course.edit(PROBLEM, '[Essay("t_why")]', '[Essay("t_why")], paper=False')
    shown = set()
    for draw in range(1, 9):
        views = preview_views(t_course.root / "problems", "T", draw)
        text = " ".join(block.text for block in views["notebook"])
        shown.add(tuple(map(int, re.search(r"Add (\d+) and (\d+)", text).groups())))
    assert views["paper"] == []
    assert len(shown) == 8
    assert {use_of(Variant(m=m, n=n)) for m, n in shown} == {"practice"}


def test_a_still_copy(t_course):
    t_course.uat("preview", "t", "--out", "t.html")
    copy = t_course.root / "t.html"
    assert "<script" not in copy.read_text() and not copy.stat().st_mode & 0o007
    sheets = re.findall(r'alt="The key.*?base64,(.*?)"', copy.read_text())
    assert base64.b64decode(sheets[0]).startswith(b"<svg")
    t_course.edit(TEXT, "Addition joins", "<< oops >>")
    assert "'oops' is undefined" in t_course.uat("preview", "T", "--out", "t.html", ok=False)
    assert "Addition joins" in copy.read_text()
