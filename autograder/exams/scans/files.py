"""Opening the files that scanners and phones write, one grey page at a time."""

import io
import math
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pypdfium2.raw import (
    FPDF_ERR_PASSWORD,
    FPDF_ERR_SECURITY,
    FPDF_PAGEOBJ_IMAGE,
    FPDFPage_CountObjects,
    FPDFPage_GetAnnotCount,
)

from autograder.errors import UatError

Grey = NDArray[np.uint8]

PICTURE_FORMATS = ("JPEG", "PNG", "TIFF")
USUAL_SIDE = 1640  # pixels along a page that is read quickly, which is about 150 dots per inch
FINE_SIDE = 3280  # for a second try
MOST_PIXELS = 120_000_000  # A3 at 600 dots per inch has 70 million
MOST_PAGES = 20_000
PDF_MARGIN = 1.15  # rendering a PDF blurs its pictures unless it has pixels to spare
# What Pillow's decoders and PDFium raise. Pillow only warns of a TIFF that is cut short.
DAMAGE = (OSError, EOFError, ValueError, SyntaxError, TypeError, KeyError, struct.error, UserWarning)
TOO_LARGE = f"has over {MOST_PIXELS // 10**6} million pixels. Scan at 300 dpi"


class BadScan(UatError):
    """A file or one of its pages cannot be opened. The message goes after its name."""


class PdfFile:
    def __init__(self, path: Path) -> None:
        try:
            self.document = pypdfium2.PdfDocument(path)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
                raise BadScan("is encrypted. Save a copy without a password") from None
            raise BadScan("is damaged or cut short. Copy or scan it again") from None
        self.pages = len(self.document)

    def page(self, place: int, side: int) -> Grey:
        with _damage_named(), closing(self.document[place - 1]) as page:
            pictures = list(page.get_objects([FPDF_PAGEOBJ_IMAGE]))
            if any(math.prod(picture.get_px_size()) > MOST_PIXELS for picture in pictures):
                raise BadScan(TOO_LARGE)
            if side == USUAL_SIDE and _is_one_jpeg(page, pictures):
                with Image.open(io.BytesIO(pictures[0].get_data()), formats=["JPEG"]) as image:
                    return _grey(image, side)
            with closing(page.render(PDF_MARGIN * side / max(page.get_size()), grayscale=True)) as bitmap:
                grey = bitmap.to_numpy().copy()
            if grey.min() == grey.max():  # PDFium leaves out a picture that it cannot decode
                for picture in pictures:
                    picture.get_bitmap().close()
            return grey

    def close(self) -> None:
        self.document.close()


class PictureFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _damage_named(), ExitStack() as opened:
            # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles one that is sideways.
            self.image = Image.open(opened.enter_context(path.open("rb")), formats=PICTURE_FORMATS)
            self.pages = 1  # a phone's JPEG may have more frames, which are previews or maps of depth
            if self.image.format == "TIFF":
                warnings.simplefilter("error", UserWarning)
                self.pages = self.image.n_frames  # type: ignore[attr-defined]
            self._opened = opened.pop_all()

    def page(self, place: int, side: int) -> Grey:
        with _damage_named():
            if self.image.format == "TIFF":
                self.image.seek(place - 1)
                return _grey(self.image, side)
            with Image.open(self.path, formats=PICTURE_FORMATS) as image:  # a JPEG's draft cannot be undone
                return _grey(image, side)

    def close(self) -> None:
        self.image.close()
        self._opened.close()


def open_scan(path: Path) -> PdfFile | PictureFile:
    """The file's contents tell its kind, whatever its name. Pages are numbered from 1."""
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise BadScan("is empty. Copy or scan it again")
    if start[4:8] == b"ftyp":
        raise BadScan("is a HEIC photo or a video. Export the photos as JPEG")
    scan = PdfFile(path) if b"%PDF-" in start else PictureFile(path)
    if scan.pages > MOST_PAGES:
        scan.close()
        raise BadScan(f"has over {MOST_PAGES:,} pages. Split it")
    return scan


def files_in(path: Path) -> Iterator[Path]:
    """The file itself, or all those under a folder but for the hidden ones that a desktop leaves there."""
    if not path.is_dir():
        yield path
        return
    seen = set()
    for folder, folders, names in os.walk(path, onerror=_raise, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = sorted(
            name for name in folders if _is_shown(name) and Path(folder, name).resolve() not in seen
        )
        yield from (Path(folder, name) for name in sorted(names) if _is_shown(name))


def _raise(error: OSError) -> None:
    raise error


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name.casefold() not in ("thumbs.db", "desktop.ini", "__macosx")


def _grey(image: Image.Image, side: int) -> Grey:
    """Shrunk by a whole factor, to no less than `side` pixels along its longer side."""
    if math.prod(image.size) > MOST_PIXELS:
        raise BadScan(TOO_LARGE)
    if image.mode in ("I", "F"):  # nothing says which number is white, so a page could be taken for blank
        raise BadScan("has 32-bit pixels. Save it with 8 or 16 bits")
    factor = _factor(image, side)
    image.draft("L", (max(image.width // factor, 1), max(image.height // factor, 1)))
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("L").reduce(_factor(image, side)))


def _factor(image: Image.Image, side: int) -> int:
    return max(max(image.size) // side, 1)


def _is_one_jpeg(page: pypdfium2.PdfPage, pictures: list[pypdfium2.PdfImage]) -> bool:
    """Most scanners write such pages. Decoding the JPEG at a smaller size is quicker than rendering."""
    if len(pictures) != 1 or FPDFPage_CountObjects(page) != 1 or FPDFPage_GetAnnotCount(page):
        return False
    matrix = pictures[0].get_matrix()
    is_upright = matrix.a > 0 and matrix.d > 0 and not page.get_rotation()
    return is_upright and pictures[0].get_filters() == ["DCTDecode"]


@contextmanager
def _damage_named() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except Image.DecompressionBombError:
            raise BadScan(TOO_LARGE) from None
        except UnidentifiedImageError:
            raise BadScan("is damaged, or is not a PDF, TIFF, JPEG or PNG") from None
        except (*DAMAGE, pypdfium2.PdfiumError):
            raise BadScan("is damaged or cut short. Copy or scan it again") from None
