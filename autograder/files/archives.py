"""The files in a zip or a folder. No link is followed, and nothing is read past the limits."""

import lzma
import os
import re
import stat
import struct
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from autograder.errors import UatError

MB = 2**20
FILE_BYTES = 100 * MB
TOO_LARGE = f"is over the limit of {FILE_BYTES // MB} MB for a file"
MOST_ENTRIES = 100_000
MOST_BYTES = 8192 * MB
CLUTTER = re.compile(r"(^|/)(\.|__MACOSX|__pycache__)")
# Collecting leaves these out too. Grading cannot, since they are in the digests of stored results.
WINDOWS_FILES = re.compile(r"(^|/)(Thumbs\.db|desktop\.ini)$")

UTF8_NAME, ENCRYPTED = 0x800, 0x1  # among a zip member's flags
# What zipfile lets through from a damaged archive. bzip2 raises a plain OSError.
DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, struct.error, OSError, EOFError, ValueError, OverflowError)


class ZipError(OSError):
    """A zip, or a file in it, cannot be read. `cause` says why, without the advice for staff."""

    def __init__(self, cause: str, advice: str = "unpack it and collect the folder") -> None:
        super().__init__(f"{cause}; {advice}")
        self.cause = cause


@dataclass(frozen=True)
class FileEntry:
    path: str
    size: int
    saved: float  # when the file was last written, which is not when it was handed in
    is_file: bool
    read: Callable[[], bytes]

    @property
    def parts(self) -> list[str]:
        return [part for part in self.path.replace("\\", "/").split("/") if part not in ("", ".")]

    @property
    def fault(self) -> str:
        """Why it cannot be collected, if it cannot."""
        if not self.is_file:
            return "is a link or a special file, which is never followed"
        if not self.parts or ".." in self.parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", self.path):
            return "has a path that leads out of its folder"
        return TOO_LARGE if self.size > FILE_BYTES else ""

    @property
    def is_clutter(self) -> bool:
        path = "/".join(self.parts)
        return ".." not in self.parts and bool(CLUTTER.search(path) or WINDOWS_FILES.search(path))


@contextmanager
def open_download(path: Path) -> Iterator[list[FileEntry]]:
    """The files of a folder, a zip or a lone notebook, sorted by path."""
    if path.is_dir():
        yield _within_limits(path, folder_entries(path))
    elif path.suffix.lower() == ".ipynb":
        yield [file_entry(path.resolve(), path.name)]
    else:
        with path.open("rb") as file:
            try:
                entries = zip_entries(file)
            except ZipError:
                raise UatError(f"{path} is not a zip, or was cut off. Download it again.") from None
            yield _within_limits(path, entries)


def folder_entries(
    folder: Path, enter: Callable[[str], bool] = lambda path: True, prefix: str = ""
) -> Iterator[FileEntry]:
    """Depth first, in order of name. A subfolder is opened only if `enter` accepts its path, like "a/b/"."""
    for found in sorted(os.scandir(folder), key=lambda found: found.name):
        path = prefix + found.name
        if not found.is_dir(follow_symlinks=False):
            yield file_entry(folder / found.name, path)
        elif enter(f"{path}/"):
            yield from folder_entries(folder / found.name, enter, f"{path}/")


def file_entry(path: Path, name: str) -> FileEntry:
    facts = path.lstat()
    valid_name = name.encode(errors="replace").decode()
    return FileEntry(valid_name, facts.st_size, facts.st_mtime, stat.S_ISREG(facts.st_mode), path.read_bytes)


def zip_entries(file: BinaryIO) -> Iterator[FileEntry]:
    """In the zip's own order. Opening the zip and reading an entry can each raise ZipError."""
    with _zip_errors():
        archive = ZipFile(file)
    members = (member for member in archive.infolist() if not member.filename.endswith(("/", "\\")))
    return (_zip_entry(archive, member) for member in members)


def _zip_entry(archive: ZipFile, member: ZipInfo) -> FileEntry:
    def read() -> bytes:
        if member.flag_bits & ENCRYPTED:
            raise ZipError("the zip has a password")
        with _zip_errors(), archive.open(member) as file:
            return file.read(member.file_size + 1)  # never more than it declared

    is_file = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)
    saved = time.mktime((*member.date_time, 0, 0, -1))
    name = member.filename
    if not member.flag_bits & UTF8_NAME:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return FileEntry(name, member.file_size, saved, is_file, read)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ZipError("the zip is packed in a way that Python cannot read") from error
    except DAMAGE as error:
        raise ZipError(f"the zip is damaged: {error}", "download it again") from error


def _within_limits(path: Path, found: Iterator[FileEntry]) -> list[FileEntry]:
    entries = list(islice(found, MOST_ENTRIES + 1))
    if len(entries) > MOST_ENTRIES or sum(entry.size for entry in entries) > MOST_BYTES:
        raise UatError(
            f"{path} is over the limit of {MOST_ENTRIES:,} files or {MOST_BYTES // MB // 1024} GB unpacked, "
            "so nothing was collected. Download it a section at a time."
        )
    return sorted(entries, key=lambda entry: entry.path)
