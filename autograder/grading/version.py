"""Which grading code this is. Marks are redone when it changes, and a cluster must have the same."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

import uatkit
from autograder.bank.folder import BUILT_IN, folder_digest
from autograder.files.writing import digest


@cache
def engine_digest() -> str:
    engine = Path(__file__).parents[1]
    folders = Path(uatkit.__file__).parent, engine / "bank", engine / "files", engine / "grading"
    return digest(list(map(folder_digest, folders)))


@cache
def package_version() -> str:
    """The number, and a digest that tells two checkouts with the same number apart."""
    return f"{version('uatkit')}+{engine_digest()[:6]}{folder_digest(BUILT_IN)[:6]}"
