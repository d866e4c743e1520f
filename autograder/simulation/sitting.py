"""A simulated class sits a paper exam: what each student writes, their pages, and the files of scans."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, TiffImagePlugin

from autograder.exams.copies import Copy, Exam
from autograder.exams.scans.awarding import is_right
from autograder.exams.scans.contact_sheets import Decision
from autograder.exams.scans.layout import NONE, ChoiceBox, EssayBox, NumberBox
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.review import ScannedBox
from autograder.files.writing import make_folder, write_file
from autograder.render.paper import Box, boxes
from autograder.simulation.filling import USUAL, WritingHabits, fill_in
from autograder.simulation.hand import Hand
from autograder.simulation.scanning import Device, Grey, Handling, encoded, scanned

FINEST_DRAWING = 300  # dots per inch. A finer scan shows no more of a pen's stroke
ESSAY = "A simulated student's proof, which fills a few lines of the space. " * 4


class Sitting:
    def __init__(self, exam: Exam) -> None:
        self.exam, self.layouts = exam, Layouts(exam)

    def answers(self, copy: Copy, share_right: float, rng: np.random.Generator) -> dict[str, str]:
        """What the student writes in each box, by its label."""
        layout = self.layouts.latest(copy.code)
        assert layout
        entries = {essay.label: ESSAY for page in layout.pages for essay in page.essays}
        printed = {
            box.label: box for page in layout.pages for box in page.boxes if not isinstance(box, EssayBox)
        }
        for box in boxes(self.exam.handout(copy, "paper")):
            answer = _right if rng.random() < share_right else _wrong
            entries[box.label] = answer(box, printed[box.label], rng)
        return entries

    def sheets(
        self, copy: Copy, entries: Mapping[str, str], hand: Hand, dpi: int, habits: WritingHabits = USUAL
    ) -> Iterator[Grey]:
        """The copy's pages, filled in."""
        layout = self.layouts.latest(copy.code)
        assert layout
        with closing(pypdfium2.PdfDocument(self.exam.folder / "papers" / f"{copy.label}.pdf")) as paper:
            for printed in layout.pages:
                sheet = paper[printed.number - 1].render(dpi / 72, grayscale=True).to_numpy().copy()
                fill_in(sheet, dpi / 72, printed.boxes, entries, hand, habits)
                yield sheet


def drawing_dpi(device: Device) -> int:
    return min(device.dpi, FINEST_DRAWING)


def scan(
    sheets: Iterable[tuple[Grey, Handling]], device: Device, stem: Path, rng: np.random.Generator
) -> list[tuple[Path, int]]:
    """Scan sheets that were drawn at `drawing_dpi`. Returns the file of each, and its place there."""
    make_folder(stem.parent)
    path, places = stem.with_name(f"{stem.name}.{device.format}"), []
    pictures = ((scanned(sheet, drawing_dpi(device), device, how, rng), how) for sheet, how in sheets)
    if device.format == "pdf":
        with closing(pypdfium2.PdfDocument.new()) as pdf:
            for place, (picture, _) in enumerate(pictures, 1):
                _add_page(pdf, picture, device)
                places.append((path, place))
            pdf.save(path)
    elif device.format == "tif":
        with TiffImagePlugin.AppendingTiffWriter(path, new=True) as tiff:
            for place, (picture, _) in enumerate(pictures, 1):
                Image.fromarray(picture > 127).save(tiff, "TIFF", compression="group4")
                tiff.newFrame()
                places.append((path, place))
    else:
        for number, (picture, how) in enumerate(pictures, 1):
            places.append((path.with_stem(f"{stem.name}-{number:03}"), 1))
            write_file(places[-1][0], encoded(picture, device, how.turns))
    return places


def as_written(boxes: Iterable[ScannedBox], written: Mapping[str, Mapping[str, str]]) -> list[Decision]:
    """The decisions of a reviewer who makes no mistakes. `written` has each copy's entries, by its code."""
    return [Decision(*box.place, box.version, written[box.page.copy][box.place.label]) for box in boxes]


def _add_page(pdf: pypdfium2.PdfDocument, picture: Grey, device: Device) -> None:
    height, width = (side * 72 / device.dpi for side in picture.shape)
    image, page = pypdfium2.PdfImage.new(pdf), pdf.new_page(width, height)
    image.load_jpeg(io.BytesIO(encoded(picture, device)), inline=True)
    image.set_matrix(pypdfium2.PdfMatrix().scale(width, height))
    page.insert_obj(image)
    page.gen_content()


def _right(box: Box, printed: NumberBox | ChoiceBox, rng: np.random.Generator) -> str:
    key = box.blank.key_for(box.variant)
    if isinstance(printed, ChoiceBox):
        return key or NONE
    # Most students leave the last cell empty, where the tolerance lets them.
    shorter = _written(key, max(len(printed.decimals) - 1, 0))
    if rng.random() < 0.7 and is_right(box.blank, box.variant, shorter):
        return shorter
    return _written(key, len(printed.decimals))


def _wrong(box: Box, printed: NumberBox | ChoiceBox, rng: np.random.Generator) -> str:
    """A tenth are blank. A third of the other numbers differ from a right one in only a digit or the sign."""
    if rng.random() < 0.1:
        return ""
    while True:
        right = _right(box, printed, rng)
        if isinstance(printed, ChoiceBox):
            letters = [letter for letter in printed.bubbles if letter != NONE]
            picked = rng.choice(letters, rng.integers(len(letters) + 1) if printed.multiple else 1, False)
            entry = "".join(sorted(picked)) or NONE
        elif (chance := rng.random()) < 0.08:
            entry = right[1:] if right.startswith("-") else f"-{right}"
        elif chance < 0.33:
            place = rng.choice([place for place, character in enumerate(right) if character.isdigit()])
            entry = f"{right[:place]}{rng.integers(10)}{right[place + 1 :]}"
        else:
            value = float(right) * rng.uniform(0.2, 2) + rng.normal(0, 1)
            entry = _written(value, max(len(printed.decimals) - 1, 0))
        if not is_right(box.blank, box.variant, entry):
            return entry


def _written(value: float, decimals: int) -> str:
    text = f"{round(value, decimals) + 0.0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
