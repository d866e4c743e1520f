"""Pictures as other programs store them."""

from contextlib import closing

import numpy as np
import pytest
from PIL import ExifTags, Image

from autograder.exams.scans.files import USUAL_SIDE, BadScan, open_scan

GREY = np.random.default_rng(0).choice(np.array([0, 255], np.uint8), (60, 40))
DEEP = GREY.astype(np.uint16) * 257


def opened(path):
    with closing(open_scan(path)) as scan:
        return scan.page(1, USUAL_SIDE)


@pytest.mark.parametrize(
    "picture, options",
    [
        (Image.fromarray(DEEP), {}),
        (Image.fromarray(GREY).convert("CMYK"), {}),
        (Image.fromarray(GREY).convert("1"), {"compression": "group4"}),
        (Image.fromarray(np.rot90(GREY)), {"tiffinfo": {ExifTags.Base.Orientation: 6}}),
    ],
    ids=["16 bits", "CMYK", "G4", "tagged as sideways"],
)
def test_each_kind_of_tiff_gives_the_same_page(tmp_path, picture, options):
    picture.save(tmp_path / "SCAN.TIF", **options)
    assert np.array_equal(opened(tmp_path / "SCAN.TIF"), GREY)


@pytest.mark.parametrize("kind", [np.int32, np.float32])
def test_32_bit_pixels_are_refused_and_not_taken_for_a_blank_page(tmp_path, kind):
    Image.fromarray(DEEP.astype(kind)).save(tmp_path / "scan.tif")
    with pytest.raises(BadScan, match="32-bit"):
        opened(tmp_path / "scan.tif")
