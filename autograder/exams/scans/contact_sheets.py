"""Contact sheets: a screenful of scanned boxes, which a member of staff confirms or corrects together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.bank.reading import plain_signs
from autograder.errors import UatError, counted
from autograder.exams.entries import LEFT_BLANK, WRONG, read_entry
from autograder.exams.scans.awarding import for_marking, is_right, may_be_misread
from autograder.exams.scans.confirmations import Confirmation, Place
from autograder.exams.scans.layout import label_order
from autograder.exams.scans.readings import UNREADABLE
from autograder.exams.scans.review import Review, ScannedBox

SHEET_SIZE = 36
LONGEST_ENTRY = 60
MISREAD = "Check the digits, sign and point."


@dataclass(frozen=True)
class Decision:
    """What a member of staff says that a box holds."""

    picture: str
    label: str
    version: int  # of the box, as they saw it
    entry: str
    points: str = ""  # part marks, as typed


@dataclass(frozen=True)
class Refusal:
    message: str
    current: ScannedBox | None = None  # if someone else has confirmed the box meanwhile


class SheetRefused(UatError):
    def __init__(self, refusals: dict[Place, Refusal]) -> None:
        super().__init__(
            f"Nothing on this sheet is saved yet. See the {counted(len(refusals), 'note')} in red."
        )
        self.refusals = refusals


@dataclass(frozen=True)
class NextSheet:
    boxes: list[ScannedBox]
    left: int  # boxes to review, on this sheet and everyone else's too
    others: list[str]  # the staff who have some of those open


def next_sheet(review: Review, staff: str, take_over: bool = False) -> NextSheet:
    """The next boxes that nobody else has open, question by question. They are kept for `staff` a while."""
    left = sorted(review.to_review(), key=_order)
    with review.gradebook.transaction():
        claimed = review.confirmations.claimed_by_others(staff)
        boxes = [each for each in left if take_over or each.place not in claimed][:SHEET_SIZE]
        review.confirmations.claim(staff, [each.place for each in boxes])
    return NextSheet(
        boxes, len(left), sorted({claimed[each.place] for each in left if each.place in claimed})
    )


def earlier_sheet(review: Review, number: int) -> list[ScannedBox]:
    return sorted(_boxes_at(review, review.confirmations.on_sheet(number)).values(), key=_order)


def whole_copy(review: Review, code: str) -> list[ScannedBox]:
    """Every scanned number and choice of one copy, for a student who asks about their marks."""
    return sorted((each for page in review.store.placed(code) for each in review.boxes_on(page)), key=_order)


def caution(box: ScannedBox) -> str:
    """Why a box must be looked at by itself, and not confirmed with the rest of its sheet."""
    if box.confirmation:
        return ""
    if box.entry != box.reading.entry:  # or a person would take the key for what the reader saw
        return f"{box.reading.doubt} It was read as {box.reading.entry}. Which is it?".strip()
    return box.reading.doubt or (
        MISREAD if may_be_misread(box.box.blank, box.box.variant, box.reading) else ""
    )


def confirm(review: Review, decisions: Sequence[Decision], staff: str) -> None:
    """Store all of the decisions or none, and note which copies must be marked again."""
    with review.gradebook.transaction():
        by_place = {Place(each.picture, each.label): each for each in decisions}
        boxes, sheet = _boxes_at(review, list(by_place)), review.confirmations.last_sheet() + 1
        had_failed, refusals = review.count_sample().has_failed, {}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        for place, decision in by_place.items():
            if not (box := boxes.get(place)):
                refusals[place] = Refusal("This page has been replaced or moved. Reload to go on without it.")
                continue
            try:
                entry, points = _entry(box, decision.entry), _points(box, decision.points)
            except ValueError as error:
                refusals[place] = Refusal(str(error))
                continue
            before = box.confirmation
            if before and (before.entry, before.points) == (entry, points):
                continue
            if before and decision.version != box.version:
                yours = f"'{entry or 'blank'}'" + (
                    "" if points is None else f" with {counted(points, 'point')}"
                )
                message = f"{before.staff} has saved what is now shown. Your {yours} was not saved."
                refusals[place] = Refusal(message, box)
                continue
            blank, variant = box.box.blank, box.box.variant
            differs = is_right(blank, variant, entry) != is_right(blank, variant, box.reading.entry)
            is_sampled = before.is_sampled if before else review.is_sampled(box)
            review.confirmations.add(
                place, Confirmation(entry, points, staff, now, sheet, is_sampled, is_sampled and differs)
            )
            review.store.needs_marking(box.page.copy)
        if refusals:
            raise SheetRefused(refusals)
        review.sample = review.count_sample()
        if review.sample.has_failed != had_failed:
            for copy in {page.copy for page in review.store.placed()}:
                review.store.needs_marking(copy)


def _order(box: ScannedBox) -> tuple[list[int], str]:
    return label_order(box.place.label), box.place.picture


def _boxes_at(review: Review, places: Sequence[Place]) -> dict[Place, ScannedBox]:
    """Those of the boxes whose pages are still placed."""
    wanted, pictures = set(places), {place.picture for place in places}
    pages = [page for page in review.store.placed() if review.store.picture(page).stem in pictures]
    return {each.place: each for page in pages for each in review.boxes_on(page) if each.place in wanted}


def _entry(box: ScannedBox, typed: str) -> str:
    entry = plain_signs(typed)
    if entry in LEFT_BLANK:
        return ""
    if entry == UNREADABLE or len(entry) > LONGEST_ENTRY:
        raise ValueError(f"Type what the student wrote, '-' if it is blank, or '{WRONG}' if it is no answer.")
    if box.box.blank.is_numeric and entry.count(",") == 1 and "." not in entry:
        entry = _without_comma(box, entry)
    if entry != WRONG:
        try:
            read_entry(box.box.blank, for_marking(entry))
        except ValueError as error:
            raise ValueError(f"'{entry}' {error}.") from None
    return entry


def _without_comma(box: ScannedBox, entry: str) -> str:
    """A comma is a decimal mark. Beside the cells it may part thousands, so we ask if that earns marks."""
    decimal, whole = entry.replace(",", "."), entry.replace(",", "")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", entry) and is_right(box.box.blank, box.box.variant, whole):
        raise ValueError(f"'{entry}' could be {decimal} or {whole}. Type one of those.")
    return decimal


def _points(box: ScannedBox, typed: str) -> float | None:
    if not typed.strip():
        return None
    try:
        points = float(typed.replace(",", "."))
    except ValueError:
        points = -1
    if not 0 <= points <= max(box.worth, round(box.worth, 2)):  # staff are shown two decimals
        raise ValueError(f"Part marks must be a number from 0 to {round(box.worth, 2):g}.")
    return min(points, box.worth)
