"""Storing files, so that an interruption leaves either the old one or the new one."""

import io
import json
import os
import re
import stat
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from autograder.errors import UatError

PRIVATE, PUBLIC = 0o660, 0o666


def write_file(path: Path, content: str | bytes, mode: int = PRIVATE, durable: bool = False) -> None:
    """Only a PUBLIC file follows the umask. A PRIVATE one is open to a group only in a shared folder.

    A `durable` one is on the disk when this returns.
    """
    make_folder(path.parent, mode)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(0o666 if mode == PUBLIC else 0o600, exist_ok=False)
        _share_like_parent(draft)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if durable:
            flush_to_disk(draft)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if durable:
        flush_to_disk(*path.parents[:2])


def flush_to_disk(*paths: Path) -> None:
    """A new file's name is on the disk only once its folder has been flushed too."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path, mode: int = PRIVATE) -> None:
    """Make the folder and its parents. `mode` is that of the files that it will hold."""
    if not folder.is_dir():
        make_folder(folder.parent, mode)
        folder.mkdir(0o777 if mode == PUBLIC else 0o700, exist_ok=True)
        _share_like_parent(folder)


def _share_like_parent(path: Path) -> None:
    shared = stat.S_ISGID | stat.S_IWGRP
    if path.parent.stat().st_mode & shared == shared:
        mode = stat.S_IMODE(path.stat().st_mode)
        with suppress(PermissionError):  # a colleague made it at the same moment
            path.chmod(mode | (mode & stat.S_IRWXU) >> 3)


def zipped(files: Mapping[str, str | bytes], executable: Collection[str] = ()) -> bytes:
    """A zip with no times in it, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the modes would be ignored
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """One of our JSON files. It is empty if the file has not been written yet."""
    try:
        stored = json.loads(path.read_bytes())
        version = stored["format"]
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        raise UatError(f"{path} is damaged. Restore it from a backup.") from None
    if version > newest:
        raise UatError(f"{path} was written by a newer uatkit. Upgrade uatkit to use it.")
    return stored


def write_versioned(path: Path, format: int, **contents: Any) -> None:
    write_file(path, json.dumps({"format": format, **contents}, default=vars))


def digest(facts: object) -> str:
    """A digest of plain data. Digests are stored, so this must never change."""
    return sha256(repr(facts).encode()).hexdigest()


def is_usable_id(student: str) -> bool:
    """Whether it is safe as a folder's name and in nbgrader's glob patterns."""
    return bool(re.fullmatch(r"\w[\w.@+' -]{0,99}(?<![. ])", student))
