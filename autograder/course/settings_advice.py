"""The sentences that say what is wrong with a setting, and what to write instead."""

import json
import re
from typing import Any

from msgspec import inspect

Where = tuple[str | int, ...]  # the keys that lead to a setting; a number is a place in a list, from 0
WHOLE_DAYS = "A part of a day counts as a day, so write a whole number of days alone"
EXAMPLES = {
    "percent_per_day": "Write the number alone: percent_per_day = 10 takes 10% for each day.",
    "grace_minutes": "Write the number of minutes alone, as in grace_minutes = 5.",
    "max_days": f"{WHOLE_DAYS}, as in max_days = 3. For no limit, leave it out.",
    "slip_days": f"{WHOLE_DAYS}, as in slip_days = 4.",
    "extra_days": "Write the number of days alone, as in extra_days = 2.",
    "tries": "Write how often a student may see results before the deadline, as in tries = 3.",
    "minutes": "Write the number of minutes alone, as in minutes = 75.",
    "count": 'With count = "best", the attempt that earns most after its penalty counts.',
    "due": 'Write a date in quotes, as in due = "2027-02-01 23:59".',
    "due_by_section": 'Give each section a line, as in due_by_section.B = "2027-02-03 23:59".',
    "extensions": 'Give each student a line, as in extensions.sim1 = "2027-02-03 23:59".',
}
KEY_WITH_A_NAME = r"\s*(\[?)\s*(students|extensions|due_by_section)\.([^\"'=\]]*?)(\.extra_days)?\s*[=\]]"


def dotted(where: Where) -> str:
    """The keys as they would be typed. Places in a list are counted from 1."""
    text = ""
    for key in where:
        if isinstance(key, int):
            text += f"[{key + 1}]"
        else:
            text += "." + (
                key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)
            )
    return text.removeprefix(".")


def syntax_advice(line: str, cause: str) -> str:
    key, _, value = (side.strip() for side in line.partition("="))
    named = re.match(KEY_WITH_A_NAME, line, re.IGNORECASE)
    if re.search(r"[^\S \t]", line):
        return "The line holds a special space, as pasted text can. Type it again."
    if "overwrite" in cause or "twice" in cause or "Duplicate" in cause:
        return "That is set earlier too. Keep one."
    if re.search("[“”‘’]", line):
        return 'Text needs "straight quotes".'
    if re.match(r" *\[(assignments|exams)\.[^\]]*\w \w", line, re.IGNORECASE):
        return "A name cannot hold a space. Use one such as week-2, and put the words in its `title`."
    if named and not re.fullmatch(r"[A-Za-z0-9_.-]*", named[3]):
        quoted = dotted((named[2], named[3])) + (named[4] or "")
        return f"A name with such signs needs quotes: {f'[{quoted}]' if named[1] else quoted}."
    if re.search(r"[^\x00-\x7f]|@", key) and value:
        return f"A name with such signs needs quotes: {dotted((key,))}."
    if re.match(r"\d+,\d", value):
        return "Write decimals with a point."
    if "\\" in value:
        return "Put text that has a backslash in 'single quotes'."
    if line.count("{") > line.count("}"):
        return "What stands between { and } must be on one line."
    if key.startswith("[") and "]" not in key:
        return "End the heading with ]."
    if (words := re.fullmatch(r"([^\W\d][\w/ ]*?)\s*(#.*)?", value)) and not key.lower().endswith("_days"):
        return f'Text needs quotes: {key} = "{words[1]}".'
    if "Unclosed" in cause or value.count("[") > value.count("]"):
        return "Put a comma after each entry of a list, and close every bracket."
    if examples := [EXAMPLES[each] for each in key.lower().split(".") if each in EXAMPLES]:
        return examples[0]
    return 'A setting is key = value, text needs "straight quotes", and a remark starts with #.'


def quotes_advice(where: Where, value: Any, is_heading: bool, keys: frozenset[str] = frozenset()) -> str:
    """For a name that TOML has split at its dots. `value` holds the rest of it, then the table's keys."""
    *table, name = where
    while isinstance(value, dict) and value and next(iter(value)).lower() not in keys:
        rest, value = next(iter(value.items()))
        name = f"{name}.{rest}"
    quoted = dotted((*table, name))
    return f"A name with a dot needs quotes: {f'[{quoted}]' if is_heading else quoted}."


def found(value: Any) -> str:
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, list):
        return "a list" if value else "empty"
    return repr(value[:100]) if isinstance(value, str) else str(value).lower()


def expected(kind: inspect.Type, where: Where) -> str:
    match kind:
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType(values):
            return " or ".join(f'"{each}"' for each in values)
        case inspect.IntType() | inspect.FloatType():
            limits = {"at least": kind.ge, "above": kind.gt, "at most": kind.le}
            bounds = " and ".join(f"{words} {limit}" for words, limit in limits.items() if limit is not None)
            number = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            return f"{number} that is {bounds}" if bounds else number
        case inspect.StrType() if kind.pattern:
            return "a folder's name, with no slash and no dot at its start"
        case inspect.StrType():
            return "text in quotes"
        case inspect.ListType(inspect.DataclassType()):
            return 'a list, such as [{ problem = "A", points = 10 }]'
        case inspect.ListType():
            return 'a list of names, such as ["A", "B"]'
        case inspect.DataclassType() if isinstance(where[-1], int):
            return 'a question, such as { problem = "A", points = 10 }'
        case inspect.DataclassType():
            return f"a table, headed [{dotted(where)}], with keys such as {kind.fields[0].name}"
    return f"a table with an entry for each name, written as {dotted(where)}.NAME"
