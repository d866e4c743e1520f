"""What scanners and phones do to a sheet of paper."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Grey = NDArray[np.uint8]

LETTER = (8.5, 11)  # inches
SHRUNK = 0.91  # A4 on Letter, within a printer's margins
EXIF_ORIENTATION = 0x0112
TURNED_BACK = {0: 1, 1: 6, 2: 3, 3: 8}  # the EXIF orientation that undoes so many quarter turns


@dataclass(frozen=True)
class Device:
    name: str
    dpi: int
    format: str  # pdf, tif, jpg or png
    is_black_and_white: bool = False
    is_phone: bool = False
    shrinks: bool = False


@dataclass(frozen=True)
class Handling:
    """How one sheet went through."""

    turns: int = 0  # quarter turns
    skew: float = 0  # degrees
    torn_corner: int | None = None  # clockwise from the top left


OFFICE = Device("grey, 300 dpi", 300, "pdf")
DRAFT = Device("grey, 150 dpi", 150, "pdf")
SHRINKING = Device("A4 on Letter, 200 dpi", 200, "png", shrinks=True)
FAX = Device("black and white, 200 dpi", 200, "tif", is_black_and_white=True)
FINE = Device("black and white, 600 dpi", 600, "tif", is_black_and_white=True)
PHONE = Device("phone", 200, "jpg", is_phone=True)
DEVICES = (OFFICE, DRAFT, SHRINKING, FAX, FINE, PHONE)


def careless(rng: np.random.Generator, tears: float = 0.05) -> Handling:
    """A third of the sheets are turned, the skew is up to 5°, and a share of them have a corner torn off."""
    turns = int(rng.choice(4, p=[0.67, 0.06, 0.21, 0.06]))
    return Handling(turns, rng.uniform(-5, 5), int(rng.integers(4)) if rng.random() < tears else None)


def scanned(sheet: Grey, dpi: float, device: Device, handling: Handling, rng: np.random.Generator) -> Grey:
    """The device's picture of a sheet, which is given as a perfect picture at `dpi`."""
    height, width = sheet.shape
    inches = np.array([width, height]) / dpi
    background = int(rng.integers(50, 150)) if device.is_phone else int(rng.choice([255, 255, 30]))
    sheet = cv2.convertScaleAbs(sheet, alpha=rng.uniform(0.85, 0.9), beta=rng.uniform(15, 25))
    if handling.torn_corner is not None:
        _tear(sheet, handling.torn_corner, dpi, background, rng)
    # A feeder scans a little more than the sheet, so that a skewed one may just lose its corners.
    frame = np.array([10.5, 14]) if device.is_phone else np.array(LETTER) if device.shrinks else inches + 0.25
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * inches / 2 * (SHRUNK if device.shrinks else 1)
    angle = np.radians(handling.skew)
    corners = corners @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    corners += rng.uniform(-0.45, 0.45, (4, 2)) if device.is_phone else rng.uniform(-0.05, 0.05, 2)
    matrix = cv2.getPerspectiveTransform(
        np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32),
        ((corners + frame / 2) * device.dpi).astype(np.float32),
    )
    sheet = cv2.GaussianBlur(sheet, (0, 0), dpi / device.dpi * (0.8 if device.is_phone else 0.5))
    size = tuple(int(side) for side in frame * device.dpi)
    picture = cv2.warpPerspective(sheet, matrix, size, borderValue=background)
    if device.is_phone:
        picture = _in_uneven_light(_curled(picture, device.dpi, rng), rng)
    picture = _with_noise(picture, 5 if device.is_phone else 3, rng)
    if device.is_black_and_white:
        picture = cv2.threshold(picture, rng.uniform(160, 190), 255, cv2.THRESH_BINARY)[1]
    return np.ascontiguousarray(np.rot90(picture, handling.turns))


def encoded(picture: Grey, device: Device, turns: int = 0) -> bytes:
    """A JPEG, or a PNG for a device that writes those. A phone notes how it was held, and turns no pixels."""
    content, exif = io.BytesIO(), Image.Exif()
    if device.format == "png":
        Image.fromarray(picture).save(content, "PNG", compress_level=1)
    elif device.is_phone:
        exif[EXIF_ORIENTATION] = TURNED_BACK[turns]
        Image.fromarray(picture).convert("RGB").save(content, "JPEG", quality=85, exif=exif)
    else:
        Image.fromarray(picture).save(content, "JPEG", quality=70)
    return content.getvalue()


def _tear(sheet: Grey, corner: int, dpi: float, background: int, rng: np.random.Generator) -> None:
    across, down = rng.uniform(1, 2.6, 2) * dpi
    steps = np.linspace(0, 1, 12)
    edge = np.column_stack([across * steps, down * (1 - steps)]) + rng.normal(0, dpi / 25, (12, 2))
    piece = np.vstack([[-dpi, down], edge, [across, -dpi], [-dpi, -dpi]])
    if corner in (1, 2):
        piece[:, 0] = sheet.shape[1] - piece[:, 0]
    if corner in (2, 3):
        piece[:, 1] = sheet.shape[0] - piece[:, 1]
    cv2.fillPoly(sheet, [piece.astype(np.int32)], background)


def _curled(picture: Grey, dpi: float, rng: np.random.Generator) -> Grey:
    """Paper on a desk is not quite flat, which moves its print by up to about half a millimetre."""
    height, width = picture.shape
    shifts = cv2.resize(rng.normal(0, dpi / 100, (3, 3, 2)).astype(np.float32), (width, height))
    shifts[..., 0] += np.arange(width, dtype=np.float32)
    shifts[..., 1] += np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(picture, shifts, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _in_uneven_light(picture: Grey, rng: np.random.Generator) -> Grey:
    """A lamp to one side, and the soft shadow of the phone."""
    light = cv2.resize(rng.uniform(170, 255, (2, 2)).astype(np.uint8), (60, 80))
    shadow = np.full_like(light, 255)
    cv2.circle(shadow, (int(rng.integers(60)), int(rng.integers(50, 80))), int(rng.integers(10, 25)), 175, -1)
    light = cv2.multiply(light, cv2.GaussianBlur(shadow, (0, 0), 1.5), scale=1 / 255)
    return cv2.multiply(picture, cv2.resize(light, picture.shape[::-1]), scale=1 / 255)


def _with_noise(picture: Grey, spread: float, rng: np.random.Generator) -> Grey:
    """The sensor's grain, and specks of dust."""
    height, width = picture.shape
    grain = np.tile(rng.normal(0, spread, (251, 257)).astype(np.int8), (height // 251 + 1, width // 257 + 1))
    picture = cv2.add(picture, grain[:height, :width], dtype=cv2.CV_8U)
    for x, y in rng.integers((width, height), size=(25, 2)).tolist():
        cv2.circle(picture, (x, y), round(width / 1500), 90, -1)
    return picture
