"""What the LMS and this course know of each other: addresses, and the key with which we sign."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from jwcrypto.jwk import JWK
from pylti1p3.registration import Registration

from autograder.course.address import server_url
from autograder.course.folder import Course
from autograder.course.settings import LtiSettings
from autograder.errors import UatError
from autograder.files.writing import read_versioned, write_versioned

FORMAT = 1
CANVAS_FIELDS = "login=$Canvas.user.loginId\nsections=$com.instructure.User.sectionNames"
EXAMPLE = """\
[lti]
platform_id = "https://moodle.example.edu"
client_id = "…"
keyset_url = "https://moodle.example.edu/mod/lti/certs.php"
token_url = "https://moodle.example.edu/mod/lti/token.php"
authentication_url = "https://moodle.example.edu/mod/lti/auth.php\""""


def lti_settings(course: Course) -> LtiSettings:
    if not (settings := course.settings.lti):
        raise UatError("course.toml has no [lti] table yet. `uat lti` shows how to set one up.")
    for key in ("platform_id", "client_id"):
        if not getattr(settings, key):
            complaint = f"In course.toml, lti.{key} is empty. Copy it from the tool's details in the LMS."
            raise course.settings_file.refusal(complaint, "lti", key)
    for key in ("keyset_url", "token_url", "authentication_url"):
        if not secure_origin(getattr(settings, key)):
            complaint = (
                f"In course.toml, lti.{key} must be a whole address that starts with https://. Copy it from "
                "the tool's details in the LMS."
            )
            raise course.settings_file.refusal(complaint, "lti", key)
    return settings


def secure_origin(url: str) -> str:
    """The scheme, host and port. It is "" unless the address is encrypted or is on this machine."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or {"https": 443, "http": 80}.get(parts.scheme)
        if not host or parts.username or any(letter.isspace() or letter == "\\" for letter in url):
            return ""
        is_secure = parts.scheme == "https" or (
            parts.scheme == "http" and (host == "localhost" or ip_address(host).is_loopback)
        )
    except ValueError:
        return ""
    return f"{parts.scheme}://{host}:{port}" if is_secure else ""


def launch_url(course: Course) -> str:
    return f"{server_url(course)}/lti/launch"


def for_administrator(course: Course) -> dict[str, str]:
    """What the LMS asks about a new tool, under Moodle's names for it."""
    return {
        "Tool URL": launch_url(course),
        "Redirection URI": launch_url(course),
        "Initiate login URL": f"{server_url(course)}/lti/login",
        "Public keyset": f"{server_url(course)}/lti/keys",
    }


def public_key(course: Course) -> str:
    return _tool_key(course).export_to_pem().decode()


def public_keyset(course: Course) -> dict[str, object]:
    return {"keys": [Registration.get_jwk(public_key(course))]}


def registration(course: Course) -> Registration:
    """The settings as the library takes them. `signing_registration` adds our key."""
    settings = lti_settings(course)
    return (
        Registration()
        .set_issuer(settings.platform_id)
        .set_client_id(settings.client_id)
        .set_key_set_url(settings.keyset_url)
        .set_auth_token_url(settings.token_url)
        .set_auth_audience(settings.token_audience)
    )


def signing_registration(course: Course) -> Registration:
    key = _tool_key(course)
    private = key.export_to_pem(private_key=True, password=None).decode()
    return registration(course).set_tool_private_key(private).set_tool_public_key(public_key(course))


def _tool_key(course: Course) -> JWK:
    path = course.private / "lti-key.json"
    with course.lock_file(".lti-key"):
        if not path.exists():
            write_versioned(path, FORMAT, key=JWK.generate(kty="RSA", size=2048).export(as_dict=True))
        return JWK(**read_versioned(path, FORMAT)["key"])
