"""Runs at the start of an ordinary Python kernel, and logs each file that the sandbox is about to refuse.

A notebook may catch the error and carry on with a wrong value, so its outputs need not show a refusal.
This file is copied to the kernel, which cannot import our package.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any


def watch(folder: str) -> None:
    scratch = Path(folder)
    rules = json.loads((scratch / "rules.json").read_text())
    hidden, readable, writable = (
        tuple(f"{path}/" for path in rules[kind]) for kind in ("hidden", "readable", "writable")
    )
    log = os.open(scratch / "refused.txt", os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.mkdir") or isinstance(arguments[0], int):
            return
        try:
            path = os.path.realpath(os.fsdecode(arguments[0]))
        except (OSError, ValueError):
            return
        inside = f"{path}/".startswith
        if inside((*writable, "/proc/")) or "__pycache__" in path:
            return
        is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR) if event == "open" else not Path(path).exists()
        if is_write or (inside(hidden) and not inside(readable) and Path(path).is_file()):
            os.write(log, os.fsencode(f"{path}\n"))

    sys.addaudithook(audit)
