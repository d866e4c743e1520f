"""Where people reach the course's server."""

from urllib.parse import urlsplit

from autograder.course.folder import Course
from autograder.files.writing import read_versioned, write_versioned

FORMAT = 1


def public_url(course: Course) -> str:
    """The address that course.toml gives to the server's proxy, with no slash at its end, or ""."""
    url = course.settings.server.url.rstrip("/")
    try:
        parts = urlsplit(url)
        is_plain = parts.port != 0 and not (parts.query or parts.fragment or parts.username or " " in url)
    except ValueError:
        is_plain = False
    if url and not (is_plain and parts.scheme == "https" and parts.hostname):
        raise course.settings_file.refusal(
            "In course.toml, server.url must be the https address of the server's proxy, as in "
            'url = "https://uat.example.edu". To use the server on this machine alone, leave it out.',
            "server",
            "url",
        )
    return url


def server_url(course: Course) -> str:
    """The public address or, without one, the address on this machine at which the server last ran."""
    port = read_versioned(course.private / "server.json", FORMAT).get("port", course.settings.server.port)
    return public_url(course) or f"http://127.0.0.1:{port}"


def note_port(course: Course, port: int) -> None:
    write_versioned(course.private / "server.json", FORMAT, port=port)
