"""The settings that last from one term to the next. They are edited as text, so that comments stay."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from autograder.course.settings_advice import dotted
from autograder.course.settings_file import plain_key

Keys = tuple[str, ...]
SCHEDULES = ("assignments", "exams", "nbgrader")
SETS_STUDENTS = r"\s*#[#\s]*\[?(\S+\.)?(students|extensions|sample_seed)\s*[.=\]]"


@dataclass(frozen=True)
class Statement:
    """A heading, a key with its value, or a line with neither."""

    text: str
    table: Keys  # that it stands in or, for a heading, that it starts

    @property
    def is_heading(self) -> bool:
        return self.text.lstrip().startswith("[")

    @property
    def data(self) -> dict[str, Any]:
        return tomllib.loads(self.text)


def lasting_settings(text: str, students: Collection[str], examples: Collection[str]) -> str:
    """Without what is about students or the sample's seed, and with the due dates turned into comments.

    A comment goes too if it stands on or above a line that goes, or has one of these ids in it. Lines that
    are among the starter's `examples` say nothing of anyone, so they stay.
    """
    kept: list[str] = []
    comments: list[str] = []  # those just above the statement
    for statement in _statements(text):
        if statement.text in examples and not statement.data:
            comments.append(statement.text)
            continue
        if not statement.data and statement.text.strip():
            if not re.match(SETS_STUDENTS, statement.text, re.IGNORECASE):
                comments.append(statement.text)
            continue
        if not statement.data and not _is_personal(statement.table):
            kept += [*comments, statement.text]
        elif statement.data and not any(_is_personal(keys) for keys, _ in _settings(statement)):
            kept += [*comments, _without_dates(statement)]
        else:
            kept += [*(each for each in comments if each in examples), _without_dates(statement)]
        comments = []
    if not _is_personal(statement.table):
        kept += comments
    return "".join(each if each in examples else _without_comments_on(students, each) for each in kept)


def with_course_key(text: str, key: str, value: str) -> str:
    """The settings, with this key of [course] set to this text."""
    statements, wanted = list(_statements(text)), ("course", key)
    texts, setting = [each.text for each in statements], f"{key} = {_written(value)}"
    for place, statement in enumerate(statements):
        settings = dict(_settings(statement))
        if spelled := next((keys for keys in settings if tuple(map(plain_key, keys)) == wanted), None):
            texts[place] = _rewritten(statement, settings | {spelled: value})
            return "".join(texts)
    for place, statement in enumerate(statements):
        if statement.is_heading and tuple(map(plain_key, statement.table)) == ("course",):
            texts[place] += f"{setting}\n"
            return "".join(texts)
        if not statement.table and plain_key(table := next(iter(statement.data), "")) == "course":
            texts[place] = _rewritten(statement, dict(_settings(statement)) | {(table, key): value})
            return "".join(texts)
    return f"{text}\n[course]\n{setting}\n"


def _statements(text: str) -> Iterator[Statement]:
    pending = ""
    table: Keys = ()
    for line in text.removesuffix("\n").split("\n"):
        pending += f"{line}\n"
        with suppress(tomllib.TOMLDecodeError):  # a string or an array goes on in the next line
            data = tomllib.loads(pending)
            if pending.lstrip().startswith("["):
                ((table, _),) = _leaves(data, ())
            yield Statement(pending, table)
            pending = ""


def _settings(statement: Statement) -> list[tuple[Keys, Any]]:
    """What it sets, each by its full keys. An inline table sets several things."""
    if statement.is_heading or not statement.data:
        return [(statement.table, {})]
    return list(_leaves(statement.data, statement.table))


def _leaves(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, (*keys, key))
    else:
        yield keys, value


def _is_personal(keys: Keys) -> bool:
    match list(map(plain_key, keys)):
        case ["students", *_] | ["course", "sample_seed"]:
            return True
        case [table, _, "extensions", *_]:
            return table in SCHEDULES
    return False


def _is_due_date(keys: Keys) -> bool:
    return (
        len(keys) > 2 and plain_key(keys[0]) in SCHEDULES and plain_key(keys[2]) in ("due", "due_by_section")
    )


def _without_dates(statement: Statement) -> str:
    """Extensions and all else that is personal are left out, and due dates become comments."""
    settings = dict(_settings(statement))
    dates = {keys: value for keys, value in settings.items() if _is_due_date(keys)}
    lasting = {
        keys: value for keys, value in settings.items() if keys not in dates and not _is_personal(keys)
    }
    if len(lasting) == len(settings) or (dates and not statement.data):
        return statement.text
    if len(dates) == len(settings):
        return _as_comment(statement.text)
    return _rewritten(statement, lasting) + _as_comment(_rewritten(statement, dates))


def _as_comment(text: str) -> str:
    return re.sub(r"(?m)^(?=.)", "# ", text)


def _rewritten(statement: Statement, settings: Mapping[Keys, Any]) -> str:
    """Lines that make these settings in the statement's place."""
    depth = len(statement.table)
    return "".join(f"{dotted(keys[depth:])} = {_written(value)}\n" for keys, value in settings.items())


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{dotted((key,))} = {_written(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_written, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _without_comments_on(students: Collection[str], text: str) -> str:
    for sign in reversed(list(re.finditer(r"[ \t]*#(?=(.*))", text))):
        words = {word.strip(".-") for word in re.findall(r"[\w.@+-]+", sign[1].casefold())}
        if not words.isdisjoint(students):
            shorter = text[: sign.start()] + text[sign.end() :].removeprefix(sign[1])
            with suppress(tomllib.TOMLDecodeError):  # the sign is inside a string
                if tomllib.loads(shorter) == tomllib.loads(text):
                    text = shorter if shorter.strip() else ""
    return text
