"""Checking that a launch comes from the LMS, is for this tool, and answers this browser's own request.

The library checks the issuer, client id, signature, expiry and message. It would accept one launch any
number of times, so the state and the nonce are checked here.
"""

import hmac
import secrets
import threading
import time
from collections.abc import Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

import jwt
import msgspec
from pylti1p3.contrib.flask import FlaskMessageLaunch, FlaskRequest
from pylti1p3.exception import LtiException
from pylti1p3.registration import Registration
from pylti1p3.tool_config import ToolConfAbstract

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.integrations.lti.client import LmsSession, Unavailable
from autograder.integrations.lti.messages import Launch
from autograder.integrations.lti.registration import launch_url, lti_settings, registration

AGAIN = "Go back to the LMS, and open the link again."
KEYSET_SECONDS, REFETCH_SECONDS = 600, 10
FETCH_SECONDS = 5  # other launches wait meanwhile, each in one of the server's threads
# An LMS whose clock is a second ahead would fail the library's check of when the launch was issued.
CHECKS: Any = {"verify_aud": False, "verify_iat": False, "verify_nbf": False}


class Refused(UatError):
    """Nobody is signed in. The message is for the person who tried."""


def begin_login(course: Course, request: Mapping[str, str]) -> tuple[str, str, str]:
    """Returns where to send the browser, the state, and a secret for the browser to keep under that state."""
    settings = lti_settings(course)
    for key, sent, ours in (
        ("platform_id", request.get("iss", ""), settings.platform_id),
        ("client_id", request.get("client_id", settings.client_id), settings.client_id),
    ):
        if sent != ours:
            raise Refused(
                f"This course does not know the LMS that sent you, whose {key} is {sent[:200]!r}. Its staff "
                "should compare that with [lti] in course.toml."
            )
    state, secret = secrets.token_hex(16), secrets.token_hex(32)
    query = {
        **{key: request[key] for key in ("login_hint", "lti_message_hint") if key in request},
        **{"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"},
        **{"client_id": settings.client_id, "redirect_uri": launch_url(course)},
        **{"state": state, "nonce": _nonce(secret)},
    }
    url = settings.authentication_url
    return f"{url}{'&' if '?' in url else '?'}{urlencode(query)}", state, secret


class PlatformKeys:
    """The LMS's public keys. They are fetched again when they are old, or when it signs with a new one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._url, self._fetched, self._missed = "", 0.0, -float("inf")
        self._keys: list[dict[str, Any]] = []

    def with_key(self, url: str, id: object) -> dict[str, Any]:
        with self._lock:
            now = time.monotonic()
            if url != self._url or now > self._fetched + KEYSET_SECONDS:
                self._url, self._keys, self._missed = url, [], -float("inf")
                self._fetched = now
            if not self._has(id) and now > self._missed + REFETCH_SECONDS:
                try:
                    self._keys = _fetch_keys(url)
                finally:
                    if not self._has(id):  # so that made-up ids cannot keep us asking
                        self._missed = time.monotonic()
            if not self._has(id):
                raise Refused(f"The LMS's key for this launch was not found at `keyset_url`. {AGAIN}")
            return {"keys": self._keys}

    def _has(self, id: object) -> bool:
        return any(key.get("kid") == id for key in self._keys)


def verified_launch(course: Course, keys: PlatformKeys, token: str, secret: str) -> Launch:
    """`secret` is what the browser kept under the launch's state. This may call the LMS."""
    settings = lti_settings(course)
    if not secret:
        raise Refused(f"This sign-in is too old, or your browser did not keep its cookie. {AGAIN}")
    try:
        launch = msgspec.convert(jwt.decode(token, options={"verify_signature": False}), Launch)
        if not hmac.compare_digest(launch.nonce.encode(), _nonce(secret).encode()):
            raise Refused(f"This sign-in was begun in another browser. {AGAIN}")
        keyset: Any = keys.with_key(settings.keyset_url, jwt.get_unverified_header(token).get("kid"))
        request = FlaskRequest({}, {}, {"id_token": token}, request_is_secure=True)
        known = _OneLms(registration(course).set_key_set(keyset))  # type: ignore[abstract]
        message = FlaskMessageLaunch(request, known)
        message.set_auto_validation(False).set_jwt_verify_options(CHECKS).validate_jwt_format()
        message.validate_registration().validate_jwt_signature().validate_message()
    except (LtiException, jwt.PyJWTError, msgspec.ValidationError, IndexError) as error:
        raise Refused(f"The LMS's message was not accepted ({str(error).rstrip('.')}). {AGAIN}") from None
    is_shared = isinstance(launch.aud, list) and len(launch.aud) > 1
    if (launch.azp or is_shared) and launch.azp != settings.client_id:
        raise Refused("The LMS's message was meant for another tool.")
    if launch.message_type != "LtiResourceLinkRequest" or launch.context.id == "":
        raise Refused("This tool opens only from an ordinary link inside a course of the LMS.")
    return launch


def spend_nonce(gradebook: Gradebook, launch: Launch) -> None:
    """A launch works once. Its nonce is kept until well after the launch has expired."""
    with gradebook.transaction():
        gradebook.sql("DELETE FROM uat_lti_nonce WHERE expires < ?", time.time() - 3600)
        insert = "INSERT OR IGNORE INTO uat_lti_nonce VALUES (?, ?) RETURNING 1"
        if not gradebook.sql(insert, launch.nonce, launch.exp):
            raise Refused(f"This sign-in has been used already. {AGAIN}")


class _OneLms(ToolConfAbstract):
    """The library asks for nothing more, since a launch's deployment is checked together with its course."""

    def __init__(self, ours: Registration) -> None:
        self._ours = ours

    def find_registration_by_issuer(self, iss: str, *_: Any, **__: Any) -> Any:
        return self._ours if iss == self._ours.get_issuer() else None


def _nonce(secret: str) -> str:
    """Someone who reads a launch learns its nonce, but not the secret that the browser must show with it."""
    return sha256(secret.encode()).hexdigest()


class _Keyset(msgspec.Struct):
    keys: list[dict[str, Any]]


def _fetch_keys(url: str) -> list[dict[str, Any]]:
    with LmsSession([url], FETCH_SECONDS) as session:
        try:
            return msgspec.json.decode(session.get(url).content, type=_Keyset).keys
        except msgspec.MsgspecError:
            raise Unavailable(f"There is no set of keys at {url}. Check `keyset_url`.") from None
