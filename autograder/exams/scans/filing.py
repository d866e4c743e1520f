"""Filing a page that has been read among the others of its copy, which may already have that page."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from autograder.exams.scans.awarding import SURE
from autograder.exams.scans.files import Grey
from autograder.exams.scans.readings import UNREADABLE, Reading
from autograder.exams.scans.scripts import note_if_unused
from autograder.exams.scans.store import ReadPage, ScannedPage, ScanStore
from autograder.exams.scans.writing import has_same_writing

SHARED = "Several students sat this copy, so a person must say whose page this is."


def file_page(store: ScanStore, read: ReadPage) -> ScannedPage:
    """Store a new page. Nothing that a person has decided is changed."""
    page = read.page
    with store.gradebook.transaction():
        if page.state == "placed":
            page = _among_others(store, read)
        elif page.state == "unplaced" and not page.copy:
            page = _with_guess(store, page)
        store.add(page, read.readings)
        if page.layout:
            note_if_unused(store, page.copy)
    return page


def picture_of(path: Path) -> Grey:
    with Image.open(path) as picture:
        return np.asarray(picture)


def _among_others(store: ScanStore, read: ReadPage) -> ScannedPage:
    page, others = read.page, [each for each in store.pages(read.page.copy) if each.layout]
    if any(each.student for each in others):
        return replace(page, state="disputed", note=SHARED)
    rivals = [
        each
        for each in others
        if each.number == page.number and each.state in ("placed", "disputed", "blank")
    ]
    for rival in rivals:
        if _agree(read.readings, store.readings(rival)) and has_same_writing(
            picture_of(store.picture(page)), picture_of(store.picture(rival))
        ):
            return replace(page, state="repeated", note=f"It is the same sheet as {rival.source}.")
    if not rivals:
        return page
    for rival in rivals:
        if rival.state != "disputed" and not rival.decided_by:
            store.update(replace(rival, state="disputed", note=_differs_from(page)))
    return replace(page, state="disputed", note=_differs_from(rivals[0]))


def _differs_from(other: ScannedPage) -> str:
    return f"{other.source} has the same code, but its writing looks different."


def _agree(new: dict[str, Reading], old: dict[str, Reading]) -> bool:
    """Whether no box is surely read two ways, and the new scan shows no answer that the old one lost."""

    def is_sure(reading: Reading) -> bool:
        return reading.confidence >= SURE and not reading.doubt

    def differs(now: Reading, before: Reading) -> bool:
        is_found = not before.entry and now.entry != UNREADABLE
        return now.entry != before.entry and is_sure(before) and (is_sure(now) or is_found)

    return new.keys() == old.keys() and not any(differs(new[label], old[label]) for label in new)


def _with_guess(store: ScanStore, page: ScannedPage) -> ScannedPage:
    """Paper without a code most likely belongs with the page before it, whose student then waits for it."""
    digest = page.id.partition("-")[0]
    for place in (page.place - 1, page.place - 2):  # a blank back may lie between
        before = store.find(f"{digest}-{place}")
        if before and before.copy:
            after = (
                f"page {before.number} of {before.copy}" if before.number else f"other paper of {before.copy}"
            )
            return replace(page, copy=before.copy, note=f"{page.note} It was scanned after {after}.")
    return page
