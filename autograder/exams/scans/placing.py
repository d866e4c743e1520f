"""What a person decides about scans: what a page is, and who sat a copy.

The caller holds the exam's lock, and marks the scans afterwards. Each change names what the person saw.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from autograder.bank.reading import plain_id
from autograder.course.folder import spelled
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.exams.scans.readings import Reading
from autograder.exams.scans.scripts import Scripts, note_if_unused
from autograder.exams.scans.store import ReadPage, ScannedPage, ScanStore, StaleChange, State, picture_path
from autograder.gradebook.database import Gradebook


class Placing:
    def __init__(self, exam: Exam, gradebook: Gradebook, staff: str) -> None:
        self.exam, self.gradebook, self.staff = exam, gradebook, staff
        self.store = ScanStore(gradebook, exam.name)

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self.exam, self.store)

    def pages_of(self, copy: str) -> list[ScannedPage]:
        """Those that `share_out` settles. An unplaced page is only guessed to be the copy's."""
        return [page for page in self.store.pages(copy) if page.state != "unplaced"]

    def layout_of(self, copy: str) -> str:
        """The id of the layout of the copy's placed pages, if it has any."""
        return next((page.layout for page in self.store.placed(copy)), "")

    def is_loose(self, page: ScannedPage) -> bool:
        """Whether a person may say what it is, since no code on it did."""
        return picture_path(self.store.folder, page.id).exists()

    def copy_named(self, typed: str) -> str:
        """The code of the copy that is meant, by that code or by its student."""
        if (code := typed.strip().upper()) in self.scripts.copies:
            return code
        students = self.gradebook.students().values()
        if any(plain_id(typed) in student.plain_ids for student in students):
            student = self.gradebook.student(typed)
            own = self.scripts.copies_of(student) or [
                code for code in self.scripts.copies if self.scripts.owner(code) == student
            ]
            if len(own) != 1:
                raise UatError(
                    f"{student} does not have exactly one copy. Type the code that is printed on the page."
                )
            return own[0]
        return spelled(code[:40], list(self.scripts.copies), "There is no student or copy")

    def place(self, read: ReadPage) -> ScannedPage:
        """Store a page that `reread` has read as the page that a person says it is."""
        page = read.page
        with self.gradebook.transaction():
            others = [each for each in self.store.pages(page.copy) if each.id != page.id]
            is_shared = any(each.student for each in others)
            if is_shared or any(
                each.number == page.number and each.state in ("placed", "disputed") for each in others
            ):
                page = replace(
                    page, state="disputed", note="The copy has other scans, so a person must say which count."
                )
            return self._change(page, read.readings)

    def attach(self, page: ScannedPage, copy: str) -> ScannedPage:
        """Add loose paper, or the back of a sheet, to a script. Markers of its essays then see it."""
        is_shared = any(each.student for each in self.store.pages(copy))
        self._require_loose(page)
        state: State = "disputed" if is_shared else "extra"
        return self._change(
            replace(page, state=state, copy=copy, layout="", number=0, student="", note=""), {}
        )

    def discard(self, page: ScannedPage) -> ScannedPage:
        """It stays stored, and can be placed later."""
        copy = "" if page.state == "unplaced" else page.copy
        return self._change(replace(page, state="discarded", copy=copy, student="", note=""))

    def name(self, copy: str, typed: str, seen: str) -> str:
        """Say who sat a copy. `seen` is whom the person saw it filed under."""
        student = self.gradebook.student(typed)
        with self.gradebook.transaction():
            if (before := self.scripts.owner(copy)) != seen:
                raise StaleChange(f"Copy {copy} has been filed under {before} meanwhile.")
            if any(page.student for page in self.store.pages(copy)):
                raise UatError(f"Several students sat copy {copy}. Say whose each page is instead.")
            self._set_owner(copy, student)
        return student

    def share_out(self, copy: str, students: Mapping[str, str], versions: Mapping[str, int]) -> None:
        """Say whose each of a copy's pages is, by the page's id. One with no student does not count."""
        with self.gradebook.transaction():
            pages = self.pages_of(copy)
            if {page.id: page.version for page in pages} != versions:
                raise StaleChange(f"The scans of copy {copy} have changed meanwhile. Look at them again.")
            whose = {
                page.id: self.gradebook.student(typed) for page in pages if (typed := students.get(page.id))
            }
            claims = Counter(
                (whose[page.id], page.number) for page in pages if page.id in whose and page.layout
            )
            for (student, number), times in claims.items():
                if times > 1:
                    raise UatError(f"{student} would have page {number} twice. Choose one scan of it.")
            sitters = set(whose.values())
            for page in pages:
                if page.id in whose:
                    state: State = "placed" if page.layout else "extra"
                    student = whose[page.id] if len(sitters) > 1 else ""
                    self._change(replace(page, state=state, student=student, note=""))
                elif page.state not in ("repeated", "discarded"):
                    self.discard(page)
            if len(sitters) == 1:
                self._set_owner(copy, sitters.pop())

    def do_without(self, copy: str, student: str, number: int) -> None:
        """Mark a script without a lost page. Its boxes count as blank until it is typed or found."""
        with self.gradebook.transaction():
            if not any(each.student == student and number in each.missing for each in self.scripts.of(copy)):
                raise StaleChange(f"Page {number} of copy {copy} is no longer missing.")
            self.store.set_lost(copy, student, number)
            self.store.log(copy, f"page {number} of {student} is lost", self.staff)

    def _set_owner(self, copy: str, student: str) -> None:
        before = self.scripts.owner(copy)
        self.scripts.typed.move(copy, before, student)
        self.store.set_owner(copy, student)
        self._mark_again(before)
        self.scripts.owners[copy] = student
        self.store.log(copy, f"sat by {student}, and not {before or 'nobody'}", self.staff)
        note_if_unused(self.store, copy)

    def _mark_again(self, student: str) -> None:
        """A student who has lost a copy may be left with one, which can now be marked."""
        for copy in self.scripts.copies_of(student) if student else []:
            self.store.needs_marking(copy)

    def _require_loose(self, page: ScannedPage) -> None:
        if not self.is_loose(page):
            raise UatError(
                f"This is page {page.number} of copy {page.copy}. Settle it with that copy's other pages."
            )

    def _change(self, page: ScannedPage, readings: dict[str, Reading] | None = None) -> ScannedPage:
        with self.gradebook.transaction():
            before = self.store.page(page.id)
            page = self.store.update(replace(page, decided_by=self.staff), readings)
            self.store.log(page.id, f"{_described(page)}, and not {_described(before)}", self.staff)
            if before.state == "placed":
                self._mark_again(before.student or self.scripts.owner(before.copy))
            if page.state == "placed" and before.state == "unplaced":
                note_if_unused(self.store, page.copy)
        return page


def _described(page: ScannedPage) -> str:
    return " ".join(filter(None, (page.state, page.copy, str(page.number or ""), page.student)))
