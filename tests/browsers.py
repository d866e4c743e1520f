"""Headless Chromium and Firefox as fixtures, and what tests ask of a page in either."""

import io
import shutil

import pytest
from pypdf import PdfReader

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
PROGRAMS = {"Chromium": ("chromium", "chromium-browser"), "Firefox": ("firefox-esr", "firefox")}
# Playwright cannot switch the theme of a stock Firefox, so each theme gets a Firefox of its own.
FIREFOX_THEMES = {"dark": 0, "light": 1}
EACH_BROWSER = ["Chromium", pytest.param("Firefox", marks=pytest.mark.slow)]


class Browsers:
    """Starts each browser when a test first asks for it."""

    def __init__(self):
        self._playwright, self._started = None, {}

    def get(self, name, theme="light"):
        key = name, theme if name == "Firefox" else ""
        if key not in self._started:
            self._started[key] = self._start(name, theme)
        return self._started[key]

    def page(self, name, theme="light"):
        return self.get(name, theme).new_page(color_scheme=theme)

    def _start(self, name, theme):
        if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
            pytest.skip(f"This browser test needs {name} on PATH.")
        from playwright.sync_api import sync_playwright

        self._playwright = self._playwright or sync_playwright().start()
        if name == "Chromium":
            return self._playwright.chromium.launch(executable_path=program)
        preferences = {"layout.css.prefers-color-scheme.content-override": FIREFOX_THEMES[theme]}
        return self._playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences
        )

    def close_pages(self):
        for browser in self._started.values():
            for context in browser.contexts:
                context.close()

    def stop(self):
        for browser in self._started.values():
            browser.close()
        if self._playwright:
            self._playwright.stop()


@pytest.fixture(scope="module")
def browsers():
    """While a browser is open, Playwright's event loop runs in this thread."""
    started = Browsers()
    yield started
    started.stop()


@pytest.fixture(scope="module")
def browser(browsers):
    return browsers.get("Chromium")


@pytest.fixture
def page(browsers):
    yield browsers.page("Chromium")
    browsers.close_pages()


@pytest.fixture(params=EACH_BROWSER)
def any_page(request, browsers):
    """The test runs once in each browser."""
    yield browsers.page(request.param)
    browsers.close_pages()


@pytest.fixture(params=EACH_BROWSER)
def dark_page(request, browsers):
    """The test runs once in each browser, for a reader who prefers a dark theme."""
    yield browsers.page(request.param, "dark")
    browsers.close_pages()


def accessibility_faults(page, within="html"):
    """The serious and critical findings of axe-core, each with the first element that has it."""
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page, context=within).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [f"{each['id']}: {each['nodes'][0]['html'][:200]}" for each in serious]


def overflow(page):
    """How many pixels the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def printed_text(page):
    """The words on the printed page."""
    return " ".join(" ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages).split())
