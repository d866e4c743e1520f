"""An exam's scanned pages: their pictures in exams/NAME/scanned-pages/, and their gradebook rows."""

from collections import Counter
from dataclasses import astuple, dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from PIL import Image

from autograder.errors import UatError
from autograder.exams.scans.layout import Rect
from autograder.exams.scans.readings import PIXELS_PER_POINT, Reading
from autograder.gradebook.database import Gradebook

FOLDER = "scanned-pages"  # staff are likely to put their own files in one called scans

State = Literal[
    "placed",  # a page of a script. Only these are marked
    "extra",  # other paper that a person has added to a script
    "repeated",  # another scan of a sheet that is placed
    "disputed",  # another scan has the same code but other writing, so a person must say whose each is
    "unplaced",  # it has writing, and a person must say what it is
    "foreign",  # from another exam, or from an earlier draw of this one
    "blank",
    "discarded",  # by a person
]


class StaleChange(UatError):
    """Someone else changed it first."""


@dataclass(frozen=True)
class ScannedPage:
    id: str  # the digest of its file and its place there, so a new scan of the sheet has another
    file: str  # the name of the file that it came in
    place: int  # in that file, from 1
    state: State
    copy: str = ""  # of an unplaced page, only a guess
    layout: str = ""  # the id of the copy's layout. Only a page that has one is aligned
    number: int = 0  # as printed on the page
    student: str = ""  # set only where several students sat one copy. `ScanStore.owners` has the others
    note: str = ""  # for staff: why it is not placed
    has_writing: bool = False
    decided_by: str = ""  # empty while its state is the machine's
    version: int = 0

    @property
    def source(self) -> str:
        return f"{self.file}, page {self.place}"


class ReadPage(NamedTuple):
    page: ScannedPage
    readings: dict[str, Reading]  # by label


COLUMNS = ", ".join(field.name for field in fields(ScannedPage))


class ScanStore:
    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.gradebook, self.name, self.sql = gradebook, name, gradebook.sql
        self.folder = gradebook.course.root / "exams" / name / FOLDER

    def pages(self, copy: str | None = None) -> list[ScannedPage]:
        """Every page, or those of one copy, by copy and number."""
        return self._pages("1") if copy is None else self._pages("copy = ?", copy)

    def copies(self) -> list[str]:
        query = "SELECT DISTINCT copy FROM uat_scan_page WHERE assignment = ? AND copy != '' ORDER BY copy"
        return [copy for (copy,) in self.sql(query, self.name)]

    def counts(self) -> Counter[str]:
        """How many pages are in each state."""
        query = "SELECT state, count(*) FROM uat_scan_page WHERE assignment = ? GROUP BY state"
        return Counter(dict(map(tuple, self.sql(query, self.name))))

    def in_state(self, state: State) -> list[ScannedPage]:
        return self._pages("state = ?", state)

    def placed(self, copy: str | None = None) -> list[ScannedPage]:
        """The pages that are marked."""
        return [page for page in self.pages(copy) if page.state == "placed"]

    def extra(self, copy: str, student: str) -> list[ScannedPage]:
        """The other paper in the script of a student who sat this copy."""
        return [page for page in self.pages(copy) if page.state == "extra" and page.student in ("", student)]

    def page(self, id: str) -> ScannedPage:
        if not (page := self.find(id)):
            raise UatError(f"{self.name} has no scanned page {id[:40]}.")
        return page

    def find(self, id: str) -> ScannedPage | None:
        return next(iter(self._pages("id = ?", id)), None)

    def readings(self, page: ScannedPage) -> dict[str, Reading]:
        """By label. An essay's entry is "written", or "blank" if its space is surely empty."""
        query = "SELECT readings FROM uat_scan_page WHERE assignment = ? AND id = ?"
        return msgspec.json.decode(self.sql(query, self.name, page.id)[0][0], type=dict[str, Reading])

    def picture(self, page: ScannedPage) -> Path:
        """A grey JPEG. That of an aligned page has PIXELS_PER_POINT pixels to each point of its layout."""
        return picture_path(self.folder, page.id, page.layout, page.number)

    def crop(self, page: ScannedPage, area: Rect) -> Image.Image:
        left, top, width, height = (round(length * PIXELS_PER_POINT) for length in area)
        with Image.open(self.picture(page)) as picture:
            return picture.crop((left, top, left + width, top + height))

    def add(self, page: ScannedPage, readings: dict[str, Reading]) -> None:
        """The page's picture is written first, so that no stored page lacks one."""
        values = self.name, *astuple(page), msgspec.json.encode(readings)
        slots = ", ".join("?" * len(values))
        with self.gradebook.transaction():
            self.sql(f"INSERT INTO uat_scan_page (assignment, {COLUMNS}, readings) VALUES ({slots})", *values)
            self.needs_marking(page.copy)

    def update(self, page: ScannedPage, readings: dict[str, Reading] | None = None) -> ScannedPage:
        """Store a changed page, unless someone has changed it since its `version` was read."""
        with self.gradebook.transaction():
            before = self.page(page.id)
            if before.version != page.version:
                raise StaleChange(f"{before.decided_by or 'A new scan'} has changed this page meanwhile.")
            kept = self.readings(before) if readings is None else readings
            self.sql("DELETE FROM uat_scan_page WHERE assignment = ? AND id = ?", self.name, page.id)
            self.add(page := replace(page, version=page.version + 1), kept)
            self.needs_marking(before.copy)
        return page

    def owners(self) -> dict[str, str]:
        """By copy, the student whom a person has named as having sat it."""
        query = "SELECT copy, student FROM uat_scan_owner WHERE assignment = ?"
        return dict(map(tuple, self.sql(query, self.name)))

    def shared_with(self, student: str) -> set[str]:
        """The photocopied copies of which some pages are the student's."""
        query = "SELECT copy FROM uat_scan_page WHERE assignment = ? AND student = ? AND state = 'placed'"
        return {copy for (copy,) in self.sql(query, self.name, student)}

    def set_owner(self, copy: str, student: str) -> None:
        self.sql("INSERT OR REPLACE INTO uat_scan_owner VALUES (?, ?, ?)", self.name, copy, student)
        self.needs_marking(copy)

    def lost(self, copy: str, student: str) -> set[int]:
        """The numbers of the pages that a person has said to do without."""
        query = "SELECT number FROM uat_scan_lost WHERE assignment = ? AND copy = ? AND student = ?"
        return {number for (number,) in self.sql(query, self.name, copy, student)}

    def set_lost(self, copy: str, student: str, number: int) -> None:
        self.sql("INSERT OR IGNORE INTO uat_scan_lost VALUES (?, ?, ?, ?)", self.name, copy, student, number)
        self.needs_marking(copy)

    def typed_labels(self, page: ScannedPage) -> set[str]:
        """The boxes of this page's script that an answer sheet has settled, which need no review."""
        query = (
            "SELECT label FROM uat_typed_entry WHERE assignment = ? AND copy = ? AND entry != '' "
            "AND ? IN ('', student)"
        )
        return {label for (label,) in self.sql(query, self.name, page.copy, page.student)}

    def needs_marking(self, copy: str) -> None:
        """Call this in the transaction that changes what the copy's marks come from."""
        if copy:
            self.sql("INSERT OR IGNORE INTO uat_scan_unmarked VALUES (?, ?)", self.name, copy)

    def unmarked(self) -> list[str]:
        query = "SELECT copy FROM uat_scan_unmarked WHERE assignment = ? ORDER BY copy"
        return [copy for (copy,) in self.sql(query, self.name)]

    def note_marked(self, copy: str) -> None:
        self.sql("DELETE FROM uat_scan_unmarked WHERE assignment = ? AND copy = ?", self.name, copy)

    def log(self, subject: str, change: str, staff: str) -> None:
        """Keep who changed a page or a copy, and when. `change` says what it replaced."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.sql("INSERT INTO uat_scan_log VALUES (?, ?, ?, ?, ?)", self.name, subject, change, staff, now)

    def _pages(self, condition: str, *values: str) -> list[ScannedPage]:
        rows = self.sql(
            f"SELECT {COLUMNS} FROM uat_scan_page WHERE assignment = ? AND {condition} "
            "ORDER BY copy, number, file, place, id",
            self.name,
            *values,
        )
        return [msgspec.convert(dict(row), ScannedPage, strict=False) for row in rows]


def picture_path(folder: Path, id: str, layout: str = "", number: int = 0) -> Path:
    """A page that a person places gets a second picture, so that the one as scanned is never lost."""
    return folder / (f"{id}-{layout}-{number}.jpg" if layout else f"{id}.jpg")
