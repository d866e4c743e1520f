"""The files in a zip or a folder. No link is followed, and nothing is read past the limits."""

import lzma
import os
import re
import stat
import struct
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from autograder.errors import UatError

MB = 2**20
FILE_BYTES = 100 * MB
MOST_ENTRIES = 100_000
MOST_BYTES = 8192 * MB
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.DOTALL)

UTF8_NAME, ENCRYPTED = 0x800, 0x1  # among a zip member's flags
# What zipfile lets through from a damaged archive. bzip2 raises a plain OSError.
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, OSError, EOFError, ValueError)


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
        return f"is over the limit of {FILE_BYTES // MB} MB for a file" if self.size > FILE_BYTES else ""

    @property
    def is_clutter(self) -> bool:
        return ".." not in self.parts and any(map(CLUTTER.fullmatch, self.parts))


@contextmanager
def open_download(path: Path) -> Iterator[list[FileEntry]]:
    if path.is_dir():
        yield _within_limits(path, folder_entries(path))
    elif path.suffix.lower() == ".ipynb":
        yield [file_entry(path.resolve(), path.name)]
    else:
        with path.open("rb") as file:
            try:
                archive = zipfile.ZipFile(file)
            except (*DAMAGE, NotImplementedError):
                raise UatError(f"{path} is not a zip, or was cut off. Download it again.") from None
            members = (member for member in archive.infolist() if not member.filename.endswith(("/", "\\")))
            yield _within_limits(path, (_in_zip(archive, member) for member in members))


def folder_entries(folder: Path) -> Iterator[FileEntry]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        for path in (Path(parent, name) for name in (*files, *folders)):
            if path.is_symlink() or not path.is_dir():
                yield file_entry(path, path.relative_to(folder).as_posix())


def file_entry(path: Path, name: str) -> FileEntry:
    facts, valid_name = path.lstat(), name.encode(errors="replace").decode()
    return FileEntry(valid_name, facts.st_size, facts.st_mtime, stat.S_ISREG(facts.st_mode), path.read_bytes)


def _in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> FileEntry:
    is_file = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)
    saved = time.mktime((*member.date_time, 0, 0, -1))
    name = member.filename
    if not member.flag_bits & UTF8_NAME:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return FileEntry(name, member.file_size, saved, is_file, partial(_unpack, archive, member))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & ENCRYPTED:
        raise OSError("the zip has a password; unpack it and collect the folder")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # never more than it declared
    except NotImplementedError as error:
        raise OSError(
            "the zip is packed in a way that Python cannot read; unpack it and collect the folder"
        ) from error
    except DAMAGE as error:
        raise OSError(f"the zip is damaged ({error}); download it again") from error


def _within_limits(path: Path, found: Iterator[FileEntry]) -> list[FileEntry]:
    entries = list(islice(found, MOST_ENTRIES + 1))
    if len(entries) > MOST_ENTRIES or sum(entry.size for entry in entries) > MOST_BYTES:
        raise UatError(
            f"{path} is over the limit of {MOST_ENTRIES:,} files or {MOST_BYTES // MB // 1024} GB unpacked, "
            "so nothing was collected. Download it a section at a time."
        )
    return sorted(entries, key=lambda entry: entry.path)
