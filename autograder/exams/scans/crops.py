"""Pictures of scanned boxes for staff to read."""

import io

from PIL import Image, ImageOps

from autograder.exams.scans.layout import Rect
from autograder.exams.scans.store import ScannedPage, ScanStore

MARGIN = 4  # points shown around a box's area
CORRECTION = 10  # points
DARKER = 1.7  # a gamma that brings out faint pencil


def with_correction(area: Rect) -> Rect:
    """A box's area down to the next box's cells, since a large hand writes a correction that low."""
    return area._replace(height=area.height + CORRECTION)


def crop_for_review(store: ScanStore, page: ScannedPage, area: Rect) -> bytes:
    """A JPEG of the box, on white paper whatever the lighting was."""
    crop = ImageOps.autocontrast(store.crop(page, area.grown(MARGIN)).convert("L"), cutoff=(0, 30))
    file = io.BytesIO()
    Image.eval(crop, lambda grey: round(255 * (grey / 255) ** DARKER)).save(file, "JPEG", quality=85)
    return file.getvalue()
