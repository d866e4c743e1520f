"""Running a script among private mounts, which end with it and which nothing else on the machine sees."""

import os
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from kit import ROOT

NOBODY = 65534


def with_private_mounts(script, cwd):
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("This test needs to make a mount namespace.")
    return subprocess.run([*unshare, "sh", "-ec", script], cwd=cwd, capture_output=True, text=True)


def as_ordinary_user(command, folder):
    """Root runs it as nobody."""
    if os.geteuid():
        return subprocess.run(["sh", "-ec", command], cwd=folder, capture_output=True, text=True)
    lines = [f"chown -R {NOBODY} .", *way_through(folder), "mkdir -m 777 /mnt/home", "export HOME=/mnt/home"]
    lines += [f"exec setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups sh -ec {shlex.quote(command)}"]
    return with_private_mounts("\n".join(lines), folder)


def way_through(folder):
    """Shell lines after which any account can reach Python, this checkout and the folder."""
    needed = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT, folder)})
    closed = {up for path in needed for up in path.parents if not up.stat().st_mode & stat.S_IXOTH}
    hidden = [shlex.quote(str(path)) for path in needed if closed & set(path.parents)]
    lines = ["mount -t tmpfs none /mnt"]
    lines += [f"mkdir /mnt/{number}; mount --bind {path} /mnt/{number}" for number, path in enumerate(hidden)]
    lines += [
        f"mount -t tmpfs -o mode=755 none {shlex.quote(str(up))}"
        for up in closed
        if not closed & set(up.parents)
    ]
    lines += [f"mkdir -p {path}; mount --bind /mnt/{number} {path}" for number, path in enumerate(hidden)]
    return [*lines, f"cd {shlex.quote(str(folder))}"]
