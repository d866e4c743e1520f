"""Plain data into a PDF: pandoc turns its Markdown into Typst, and Typst sets the pages."""

import re
import subprocess
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import typst

from autograder.errors import UatError
from autograder.render.pages import TEMPLATES

DIALECT = "commonmark+tex_math_dollars+pipe_tables"
SEPARATOR = "UATSEPARATOR"
# pandoc drops anything that looks like an HTML tag, stretches \big( as a letter, and pads |x| and -bias/w.
TAG_OUTSIDE_MATHS = re.compile(r"(\$\$.+?\$\$|\$.+?\$|`.+?`)|<(?=[A-Za-z/!?])", re.DOTALL)
SIZED_BRACKET = re.compile(r"\\[Bb]igg?[lr]?\b")
STRAY_SPACE = re.compile(r' (?=\\\|)|(?<=\\\|) |(?<=[-/]) (?=upright\(")|(?<="\)) (?=\\/)')

_thread = threading.local()


class MissingGlyph(UatError):
    pass


@dataclass(frozen=True)
class Markdown:
    """Text to typeset. A plain string in a document is printed exactly as it is."""

    text: str


def typst_sources(template: str, documents: Sequence[Any]) -> list[str]:
    """Returns the Typst source of each document. Starting pandoc is slow, so pass many at once."""
    texts = list(dict.fromkeys(_markdown_in(documents)))
    markup = dict(zip(texts, _convert(texts), strict=True))
    return [f'#import "/{template}": *\n#main({_literal(document, markup)})' for document in documents]


def to_pdf(source: str) -> bytes:
    """Compile Typst source. Threads that call this run on separate cores."""
    if not hasattr(_thread, "compiler"):
        _thread.compiler = typst.Compiler(root=TEMPLATES, font_paths=_fonts())
    try:
        # PDF/A makes a missing glyph an error, and a fixed time makes the bytes repeat.
        return _thread.compiler.compile(
            source.encode(), root=TEMPLATES, pdf_standards="a-2b", pdf_tags=False, timestamp=0
        )
    except typst.TypstError as error:
        if missing := re.search(r'the text `"(.+)"` (could not be displayed|contains)', error.message):
            raise MissingGlyph(
                f"No font here can print '{missing[1]}'. Install one that can, such as a Noto font, "
                "and build again."
            ) from None
        raise UatError(f"Typst cannot set the text of a problem or exam. {error.diagnostic}") from None


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _markdown_in(value: Any) -> Iterator[str]:
    if isinstance(value, Markdown):
        yield value.text
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _markdown_in(item)


def _convert(texts: Sequence[str]) -> list[str]:
    def prepared(text: str) -> str:
        return TAG_OUTSIDE_MATHS.sub(lambda found: found[1] or r"\<", SIZED_BRACKET.sub("", text))

    pandoc = str(files("pypandoc") / "files" / "pandoc")  # its own, whatever else is on PATH
    done = subprocess.run(
        [pandoc, "--from", DIALECT, "--to", "typst", "--wrap=none", "--fail-if-warnings"],
        input="".join(f"{prepared(text)}\n\n{SEPARATOR}\n\n" for text in texts),
        capture_output=True,
        encoding="utf-8",
    )
    converted = done.stdout.split(SEPARATOR)[:-1]
    if done.returncode or len(converted) != len(texts):
        raise UatError(f"Mend the Markdown or LaTeX that cannot be typeset: {done.stderr[:400].strip()}")
    return [STRAY_SPACE.sub("", text.strip()) for text in converted]


def _literal(value: Any, markup: dict[str, str]) -> str:
    match value:
        case Markdown(text):
            return f"[{markup[text]}]" if text else "none"
        case str():
            return '"' + " ".join(value.split()).replace("\\", "\\\\").replace('"', '\\"') + '"'
        case dict():
            return "(" + ", ".join(f"{key}: {_literal(item, markup)}" for key, item in value.items()) + ")"
        case list() | tuple():
            return "(" + "".join(f"{_literal(item, markup)}, " for item in value) + ")"
    return str(value).lower()  # a number, True, False or None
