"""The layouts of every paper that has been built of an exam. None is dropped, since it may be in print."""

from functools import lru_cache

import msgspec

from autograder.exams.copies import Exam
from autograder.exams.scans.layout import Layout


class Layouts:
    def __init__(self, exam: Exam) -> None:
        self._record = exam.record
        stored = exam.record.read_layouts()
        self._ids: dict[str, list[str]] = stored.get("copies", {})  # by the copy's code, the latest last
        self._texts: dict[str, str] = stored.get("layouts", {})  # by id. Each is decoded only when it is used

    def __getstate__(self) -> dict[str, object]:
        """A worker process gets the layouts, but not the course."""
        return vars(self) | {"_record": None}

    def get(self, copy: str, id: str) -> Layout | None:
        """The layout that a page's code names, if that copy was ever built with it."""
        return _decoded(self._texts[id]) if id in self._ids.get(copy, ()) else None

    def latest(self, copy: str) -> Layout | None:
        """It is None for a copy that was built only by a release whose papers had no codes."""
        return self.get(copy, self.latest_id(copy))

    def latest_id(self, copy: str) -> str:
        return self._ids[copy][-1] if copy in self._ids else ""

    def add(self, copy: str, layout: Layout) -> None:
        id = layout.id
        self._ids[copy] = [*(each for each in self._ids.get(copy, ()) if each != id), id]
        self._texts[id] = msgspec.json.encode(layout).decode()

    def save(self) -> None:
        self._record.write_layouts(self._ids, self._texts)


@lru_cache(maxsize=128)
def _decoded(text: str) -> Layout:
    """Many copies of an exam have the same layout."""
    return msgspec.json.decode(text, type=Layout)
