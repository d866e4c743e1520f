"""Which scanned boxes are settled, and which wait for a person.

A random sample of the boxes that the reader settles is shown to staff too. If they find too many of those
mismarked, the reader is not to be trusted on this class's writing or scanner, and every box waits.
"""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from autograder.exams.copies import Exam
from autograder.exams.scans.awarding import for_marking, needs_person, suggestion
from autograder.exams.scans.confirmations import Confirmation, Confirmations, Place
from autograder.exams.scans.readings import Reading
from autograder.exams.scans.store import ScannedPage, ScanStore
from autograder.gradebook.database import Gradebook
from autograder.render.paper import Box, boxes

SAMPLE_SIZE = 300  # drawn from all of an exam's boxes, so about 200 of them are ones that the reader settles
LARGEST_SAMPLE = 0.2  # as a share of a small class's boxes
MOST_MISMARKED = 0.001  # as a share of the sample


@dataclass(frozen=True)
class Settled:
    entry: str
    points: float | None = None  # part marks on the exam's scale, which replace what the entry earns
    by: str = ""  # empty for the reader


@dataclass(frozen=True)
class Sample:
    checked: int
    mismarked: int
    sheets: list[int]  # on which the mismarked boxes were confirmed

    @property
    def has_failed(self) -> bool:
        return self.mismarked > MOST_MISMARKED * self.checked


@dataclass(frozen=True)
class ScannedBox:
    page: ScannedPage
    place: Place
    box: Box
    reading: Reading
    confirmation: Confirmation | None

    @cached_property
    def needs_person(self) -> bool:
        return needs_person(self.box.blank, self.box.variant, self.reading)

    @property
    def entry(self) -> str:
        """What a contact sheet shows in the box."""
        if self.confirmation:
            return self.confirmation.entry
        return suggestion(self.box.blank, self.box.variant, self.reading)

    @property
    def version(self) -> int:
        return (self.confirmation and self.confirmation.id) or 0

    @property
    def worth(self) -> float:
        """Its points on the exam's scale."""
        blank = self.box.blank
        part = next(part for part in self.box.problem.parts if blank.name in (box.name for box in part.boxes))
        return round(part.scaled(blank.points), 6)


class Review:
    def __init__(self, exam: Exam, gradebook: Gradebook) -> None:
        self.exam, self.gradebook = exam, gradebook
        self.store = ScanStore(gradebook, exam.name)
        self.confirmations = Confirmations(gradebook, exam.name)
        self.sample = self.count_sample()
        self._boxes: dict[str, dict[str, Box]] = {}
        self._seed = exam.course.seed("review sample", exam.name)

    def settled(self, page: ScannedPage) -> dict[str, Settled]:
        """By label, the numbers and choices of this page that can be marked. The others wait for a person."""
        settled = {}
        for each in self.boxes_on(page):
            entry = for_marking((each.confirmation or each.reading).entry)
            if confirmation := each.confirmation:
                settled[each.place.label] = Settled(entry, confirmation.points, confirmation.staff)
            elif not each.needs_person and not self.sample.has_failed:
                settled[each.place.label] = Settled(entry)
        return settled

    def to_review(self) -> list[ScannedBox]:
        """The boxes that staff have yet to see, with the sample among them."""
        unseen = []
        for page in self.store.placed():
            typed = self.store.typed_labels(page)
            unseen += [
                each
                for each in self.boxes_on(page)
                if not each.confirmation and each.place.label not in typed
            ]
        return [
            each for each in unseen if self.sample.has_failed or each.needs_person or self.is_sampled(each)
        ]

    def boxes_on(self, page: ScannedPage) -> list[ScannedBox]:
        asked, picture = self._boxes_of(page.copy), self.store.picture(page).stem
        confirmed = self.confirmations.current(picture)
        return [
            ScannedBox(page, place := Place(picture, label), asked[label], reading, confirmed.get(place))
            for label, reading in self.store.readings(page).items()
            if label in asked
        ]

    def is_sampled(self, box: ScannedBox) -> bool:
        """The draw depends on the box and the course's secret alone, so it is the same whoever asks."""
        return (
            not box.needs_person
            and Random(f"{self._seed}/{'/'.join(box.place)}").random() < self._sampled_share
        )

    def count_sample(self) -> Sample:
        sampled = self.confirmations.sampled()
        sheets = [each.sheet for each in sampled if each.was_mismarked]
        return Sample(len(sampled), len(sheets), sorted(set(sheets)))

    @cached_property
    def _sampled_share(self) -> float:
        boxes_in_all = len(self.exam.copies) * len(self._boxes_of(self.exam.copies[0].code))
        return min(LARGEST_SAMPLE, SAMPLE_SIZE / max(boxes_in_all, 1))

    def _boxes_of(self, code: str) -> dict[str, Box]:
        if code not in self._boxes:
            handout = self.exam.handout(self.exam.copy(code), "paper")
            self._boxes[code] = {box.label: box for box in boxes(handout)}
        return self._boxes[code]
