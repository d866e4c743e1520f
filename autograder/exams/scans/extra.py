"""The libraries that read scans are an optional extra."""

from importlib.util import find_spec

from autograder.errors import UatError

MODULES = ("cv2", "pypdfium2", "zxingcpp")


def has_scan_libraries() -> bool:
    return all(map(find_spec, MODULES))


def require_scan_libraries() -> None:
    if not has_scan_libraries():
        raise UatError(
            'Reading scans needs more libraries. In the uatkit checkout, run: pip install ".[scans]"'
        )
