"""Whether this machine can confine an ordinary kernel. Asking does not import nbgrader."""

import sys


def has_sandbox() -> bool:
    if sys.platform != "linux":
        return False
    from py_landlock import LandlockError, get_abi_version

    try:
        get_abi_version()
    except (LandlockError, OSError):
        return False
    return True
