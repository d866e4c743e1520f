"""Plain data into a PDF: pandoc turns its Markdown into Typst, and Typst sets the pages."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import typst

from autograder.errors import UatError
from autograder.render.pages import TEMPLATES
from autograder.render.typst_markup import typst_markup

_thread = threading.local()


class MissingGlyph(UatError):
    pass


@dataclass(frozen=True)
class Markdown:
    """Text to typeset. A plain string in a document is printed exactly as it is."""

    text: str


def typst_sources(template: str, documents: Sequence[Any]) -> list[str]:
    """Returns the Typst source of each document. Starting pandoc is slow, so pass many at once."""
    sources: list[list[str | Markdown]] = [[f'#import "/{template}": *\n#main('] for _ in documents]
    for document, pieces in zip(documents, sources, strict=True):
        _write_literal(document, pieces.append)
    markup = typst_markup(
        {each.text: None for pieces in sources for each in pieces if type(each) is Markdown}
    )
    return [
        "".join([each if isinstance(each, str) else f"[{markup[each.text]}]" for each in pieces]) + ")"
        for pieces in sources
    ]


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


def _write_literal(value: Any, write: Callable[[str | Markdown], None]) -> None:
    """Write a value as Typst code. Its Markdown is passed on as it is, to be converted all at once."""
    if isinstance(value, str):
        write('"' + " ".join(value.split()).replace("\\", "\\\\").replace('"', '\\"') + '"')
    elif isinstance(value, (list, tuple)):
        write("(")
        for item in value:
            _write_literal(item, write)
            write(", ")
        write(")")
    elif isinstance(value, dict):
        write("(")
        for key, item in value.items():
            write(f"{key}: ")
            _write_literal(item, write)
            write(", ")
        write(")")
    elif isinstance(value, Markdown):
        write(value if value.text else "none")
    else:
        write(str(value).lower())  # a number, True, False or None
