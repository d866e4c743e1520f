"""The machine's own limits. A student's code that meets one has not failed, so it is our error."""

import os
import tempfile
from pathlib import Path

from autograder.grading import limits

# What a child needs, by the option of `ulimit`, to have what the guide promises and room for Python.
NEEDED = {
    "-v": ("RLIMIT_AS", 2 * limits.MEMORY_BYTES),
    "-d": ("RLIMIT_DATA", 2 * limits.MEMORY_BYTES),
    "-f": ("RLIMIT_FSIZE", limits.SCRATCH_BYTES + limits.MB),
    "-s": ("RLIMIT_STACK", 4 * limits.MB),
}
EXHAUSTED = ("No space left on device", "Disk quota exceeded", "files in system", "can't start new thread")


class MachineFault(Exception):
    """The message completes "Grading failed through no fault of the student: …"."""


def require_generous_limits() -> None:
    import resource  # which Windows lacks

    for option, (kind, needed) in NEEDED.items():
        if 0 <= resource.getrlimit(getattr(resource, kind))[0] < needed:
            raise MachineFault(f"`ulimit {option}` is too low. Raise it to {needed // 1024} or more")


def require_free_space(folder: Path) -> None:
    disk = os.statvfs(folder)
    if disk.f_bavail * disk.f_frsize < limits.MB or (disk.f_files and disk.f_favail < 10):
        raise MachineFault(
            f"the disk of {tempfile.gettempdir()} is full. Make room, or set TMPDIR to another"
        )


def require_not_exhausted(error_message: str) -> None:
    for sign in EXHAUSTED:
        if sign in error_message:
            raise MachineFault(f"the machine ran short ({sign})")
