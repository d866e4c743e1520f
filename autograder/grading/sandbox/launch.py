"""Starts an ordinary kernel that can read everything but a course's secrets and this package.

Usage: launch SCRATCH CONNECTION_FILE COMMAND...
SCRATCH/rules.json lists the paths that are `hidden`, and those that are `readable` or `writable` in any case.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from py_landlock import AccessFs, Landlock, PathError

from autograder.grading.sandbox import confine

DEVICES = ("null", "zero", "full", "random", "urandom", "shm", "pts", "ptmx", "tty", "dri", "kfd", "nvidia*")
READ = AccessFs.READ_FILE | AccessFs.EXECUTE
WRITE_FILE = READ | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.IOCTL_DEV
WRITE_FOLDER = AccessFs(sum(AccessFs)) & ~(AccessFs.MAKE_BLOCK | AccessFs.MAKE_CHAR)
TRIES = 20  # another program may delete a file after it is listed, and before it gets its rule


def main() -> None:
    scratch, connection = (Path(name).resolve() for name in sys.argv[1:3])
    given = json.loads((scratch / "rules.json").read_text())
    hidden, readable, writable = (set(map(Path, given[kind])) for kind in ("hidden", "readable", "writable"))
    temporary, checkout = Path(tempfile.gettempdir()).resolve(), Path(__file__).resolve().parents[3]
    python = Path(sys.prefix).resolve()
    hidden |= {*confine.our_files(), *temporary.glob("uat-*"), Path("/dev")}
    if (checkout / "pyproject.toml").exists():  # its history, tests and solutions hold answers too
        hidden.add(checkout)
    readable = {piece for root in (python, *readable) for piece in confine.around(root, hidden)}
    # Code that could change Python, or a secret, would be trusted the next time.
    writable = {
        folder
        for folder in (*writable, temporary, Path("/tmp"), Path("/var/tmp"))
        if not any(path.is_relative_to(folder) or folder.is_relative_to(path) for path in (*hidden, python))
    }
    writable |= {Path.cwd(), scratch, connection}
    writable |= {device for name in DEVICES for device in Path("/dev").glob(name)}

    applied = {"hidden": hidden, "readable": readable, "writable": writable}
    (scratch / "rules.json").write_text(json.dumps({kind: list(map(str, applied[kind])) for kind in applied}))
    _move_settings_to(scratch)
    for tries_left in reversed(range(TRIES)):
        try:
            _restrict(hidden, readable, writable)
            break
        except (PathError, FileNotFoundError):
            if not tries_left:
                raise
    confine.drop_capabilities()
    os.execvp(sys.argv[3], sys.argv[3:])


def _restrict(hidden: set[Path], readable: set[Path], writable: set[Path]) -> None:
    rules = Landlock(strict=False).allow_all_network()
    rules.add_path_rule("/", access=AccessFs.READ_DIR)
    rules.add_path_rule(*filter(Path.exists, (*confine.around(Path("/"), hidden), *readable)), access=READ)
    for path in filter(Path.exists, writable):
        rules.add_path_rule(path, access=WRITE_FOLDER if path.is_dir() else WRITE_FILE)
    rules.apply()


def _move_settings_to(scratch: Path) -> None:
    """Give libraries a folder for their settings, or they would warn, which nbgrader counts as a failure."""

    def folder(variable: str, default: str | Path) -> Path:
        return Path(os.environ.get(variable, default)).expanduser()

    profile = folder("IPYTHONDIR", "~/.ipython") / "profile_default"
    cache, own_cache = folder("XDG_CACHE_HOME", "~/.cache"), scratch / "cache"
    startup = scratch / "profile_default" / "startup"
    startup.mkdir(parents=True)
    for files, place in (
        (cache.glob("matplotlib/fontlist*.json"), scratch),
        (folder("MPLCONFIGDIR", "~/.config/matplotlib").glob("matplotlibrc"), scratch),
        (profile.glob("*_config.*"), startup.parent),
        (profile.glob("startup/*.*"), startup),
    ):
        for file in files:
            shutil.copy(file, place)
    own_cache.mkdir()
    for entry in cache.glob("*"):  # data sets and models that were downloaded beforehand
        if entry.name not in ("matplotlib", "fontconfig"):
            (own_cache / entry.name).symlink_to(entry)
    watcher = Path(__file__).with_name("refusals.py")
    shutil.copy(watcher, scratch)
    # run_path keeps the watcher's names out of the notebook's.
    call = f"__import__('runpy').run_path({str(scratch / watcher.name)!r})['watch']({str(scratch)!r})"
    (startup / "00-refusals.py").write_text(call)
    os.environ.update(dict.fromkeys(("TMPDIR", "IPYTHONDIR", "MPLCONFIGDIR"), str(scratch)))
    os.environ["XDG_CACHE_HOME"] = str(own_cache)


if __name__ == "__main__":
    main()
