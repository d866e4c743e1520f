"""Syncing with the LMS in the background."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from flask import current_app

from autograder.course.progress import SILENT, Progress
from autograder.integrations.lti.launch import PlatformKeys
from autograder.integrations.lti.sync import LmsSync
from autograder.server.background import Repeating
from autograder.server.live import Busy, LiveCourse

SECONDS = 30


class LmsService(Repeating):
    def __init__(self, live: LiveCourse) -> None:
        super().__init__("Syncing with the LMS", self._sync, SECONDS)
        self.keys, self._lms = PlatformKeys(), LmsSync(live)
        live.listeners.append(self._lms.note_change)
        self._asked = self._answered = 0
        self._doing = ""

    @property
    def activity(self) -> str:
        """What is going on, for staff, or ""."""
        return self._doing or ("Syncing with the LMS" if self._asked > self._answered else "")

    def sync_now(self) -> None:
        self._asked += 1
        self.wake()

    def _sync(self) -> None:
        asked = self._asked
        try:
            with suppress(Busy):  # `uat lti sync` is doing the same
                if self._lms.is_connected():
                    self._lms.run(asked > self._answered, Progress(self._track, SILENT.warn))
        finally:
            self._answered, self._doing = asked, ""

    def _track(self, items: Iterable[Any], total: int, label: str) -> Iterator[Any]:
        for done, item in enumerate(items):
            if self.is_stopping:
                return
            self._doing = f"{label}: {done} of {total}"
            yield item


def lms_service() -> LmsService:
    return current_app.extensions["lti"]
