"""Where a collected attempt came from. The receipt lies in its folder, so they move together."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.errors import UatError
from autograder.files.writing import write_file

FORMAT = 1
# nbgrader's exchange needs these beside the feedback, to find whose it is.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
RECEIPT = ".collected.json"  # grading passes over hidden files, and collecting never copies one

Recency = tuple[float, int, float]  # by which later attempts sort last


@dataclass(frozen=True)
class Receipt:
    system: str = ""  # empty for plain files
    account: str = ""  # the system's number or name for the sender
    prefix: str = ""  # of the system's file names, by which it knows whom feedback is for
    serial: int = 0  # Canvas's attachment id, which grows with time
    late: bool = False
    saved: float = 0  # when its newest file was written
    digest: str = ""
    time: str = ""  # of submission, as the system wrote it; staff may have set another since
    changed: float = 0  # when it last changed in the exchange, if that was well after the time that it states
    chosen: float = 0  # when staff made this the attempt that counts
    chosen_over: Recency = (0, 0, 0)  # that of the latest attempt that the student's partners had then
    void: str = ""  # why it cannot count, such as "it is a draft"
    members: tuple[tuple[str, str], ...] = ()  # for a group's work, each member's id and their own prefix
    format: int = FORMAT


def recency(sent: datetime | None, receipt: Receipt) -> Recency:
    return sent.timestamp() if sent else 0, receipt.serial, receipt.saved


def read_receipt(folder: Path) -> Receipt:
    """The receipt is empty if collecting had nothing to note, as with most work from the exchange."""
    path = folder / RECEIPT
    if path.is_symlink() or not path.is_file():
        return Receipt()
    try:
        with path.open("rb") as file:
            receipt = msgspec.json.decode(file.read(10_000), type=Receipt)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return Receipt()
    if receipt.format > FORMAT:
        raise UatError(f"{path} was written by a newer uatkit. Upgrade uatkit to use it.")
    return receipt


def write_receipt(folder: Path, receipt: Receipt) -> None:
    write_file(folder / RECEIPT, msgspec.json.encode(receipt))
