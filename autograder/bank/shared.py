"""Paragraphs and modules that several problems share.

A shared file is looked for in the problem's folder first. So a folder that holds all of a problem's files is
a whole copy of it, which is what an exam keeps and a worker is sent.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from autograder.errors import UatError, nearest

SHARED = "_shared"  # the folder beside the problems; no problem's id starts with an underscore
MAIN_FILES = ("problem.py", "text.md", "checks.py", "solutions.py")

INCLUDE = re.compile(r"<%\s*include\b(.*?)%>")
IF_OPTION = re.compile(r"<% if option\.(\w+) %>(.*?)(?:<% else %>(.*?))?<% endif %>", re.DOTALL)


def file_text(files: Mapping[str, bytes], name: str) -> str:
    try:
        return files[name].decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise UatError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None


def with_shared_files(own: Mapping[str, bytes], shared: Mapping[str, bytes]) -> dict[str, bytes]:
    """A problem's own files, and each shared file that they use, directly or through another."""
    files = dict(own)
    unread = list(files)
    while unread:
        user = unread.pop()
        for name in shared.keys() - files.keys() - set(MAIN_FILES):
            if _mentions(user, files[user], name):
                files[name] = shared[name]
                unread.append(name)
    return {name: files[name] for name in sorted(files, key=Path)}  # as a copy's folder would list them


def _mentions(user: str, content: bytes, name: str) -> bool:
    """Whether the file `user` includes the paragraph `name`, or names the module `name`."""
    text = content.decode(errors="replace")
    if user.endswith(".md") and name.endswith(".md"):
        return any(_include_words(tag)[0] == name for tag in INCLUDE.finditer(text))
    if user.endswith(".py") and name.endswith(".py"):
        return bool(re.search(rf"\b{re.escape(Path(name).stem)}\b", text))
    return False


def _include_words(tag: re.Match[str]) -> list[str]:
    """The file's name, then the options."""
    return [word.strip("\"'") for word in re.findall(r"\".*?\"|'.*?'|\S+", tag[1])] or [""]


def with_includes(files: Mapping[str, bytes], name: str, includers: tuple[str, ...] = ()) -> str:
    """A Markdown file's text, with each `<% include "FILE" OPTION… %>` replaced by that file's text."""

    def paragraph(tag: re.Match[str]) -> str:
        included, *options = _include_words(tag)
        if included not in files or not included.endswith(".md"):
            raise UatError(
                f"{name} includes '{included}', but there is no such Markdown file in the problem's folder "
                f"or in problems/{SHARED}/."
            )
        if included in (*includers, name):
            raise UatError(f"{included} includes itself, through {name}. Take that include out.")
        text = with_includes(files, included, (*includers, name))
        known = sorted({choice[1] for choice in IF_OPTION.finditer(text)})
        for option in options:
            if option not in known:
                raise UatError(f"{included} has no option '{option}'. {nearest(option, known)}")
        return IF_OPTION.sub(
            lambda choice: choice[2] if choice[1] in options else choice[3] or "", text
        ).strip()

    return INCLUDE.sub(paragraph, file_text(files, name))
