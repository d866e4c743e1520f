"""A marker's comment as inert HTML. It is typed in a plain box, so only code and formulas are interpreted.

Every other character is shown as it was typed, the stars of a*b*c and the signs of a list included.
"""

import re
from collections.abc import Iterator
from textwrap import dedent

from markupsafe import Markup, escape

from autograder.render.formulas import formula_html

ITEM = r"[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+"
FENCE = r"[ \t]*(?:`{3,}[^`\n]*$|~{3,})"
BLOCK = re.compile(
    rf"""
      ^[ \t]*(?P<fence>`{{3,}}|~{{3,}})[ ]*[\w+-]*[ ]*\n
      (?P<fenced>[\s\S]*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)
    | (?:\A|(?<=\n\n))(?P<indented>(?:^(?!{FENCE})(?:[ ]{{4}}|\t).*\n*)+)
    | (?P<formula>^[ \t]*\$\$[^$`]+\$\$[ \t]*$)  # whose lines may start like items
    | (?P<items>(?:^{ITEM}.*\n?(?:^(?!{ITEM}|{FENCE})[ \t]+\S.*\n?)*)+)
    """,
    re.VERBOSE | re.MULTILINE,
)
SPAN = re.compile(
    r"""
      (?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)
    | (?<![\\$])\$\$(?P<displayed>[^$`]*[^$`\s][^$`]*+)\$\$
    | (?<![\\$\w])\$
      (?!\d[\d.,]*\s+[A-Za-z]{2})  # not a price, as in $5 or 6$
      (?P<formula>
          (?![\s,.;:)])[^$`\n]+(?<![\s\\(])  # with no space inside either sign
        | (?=[^$\n]*[\\^_=])[ ][^$`\n]+[ ]  # or inside both, where it is plainly mathematics
      )
      \$(?=(?:th|s)?(?!\w))
    """,
    re.VERBOSE,
)
CODE_NAME = re.compile(r"`([\w.]+)`")


def comment_html(comment: str) -> Markup:
    text = re.sub(r"\r\n?", "\n", comment)
    return Markup("").join(_blocks(text))


def with_code_names(sentence: str) -> Markup:
    """One of the grader's sentences, with each `name` set as code. It may quote a student's code."""
    return Markup(CODE_NAME.sub(r"<code>\1</code>", str(escape(sentence))))


def _blocks(text: str) -> Iterator[Markup]:
    end = 0
    for found in BLOCK.finditer(text):
        yield _paragraph(text[end : found.start()])
        end = found.end()
        if found["formula"]:
            yield _paragraph(found[0])
        elif found["items"]:
            items = re.split(rf"\n(?={ITEM})", found["items"].rstrip("\n"))
            yield Markup("<ul>{}</ul>").format(Markup("").join(map(_item, items)))
        else:
            code = found["indented"] or dedent(found["fenced"])
            yield Markup("<pre><code>{}</code></pre>").format(code.rstrip())
    yield _paragraph(text[end:])


def _paragraph(text: str) -> Markup:
    return Markup("<p>{}</p>").format(_spans(text.strip("\n"))) if text.strip() else Markup()


def _item(text: str) -> Markup:
    return Markup("<li>{}</li>").format(_spans(text))


def _spans(text: str) -> Markup:
    html, end = Markup(), 0
    for found in SPAN.finditer(text):
        html += text[end : found.start()]
        end = found.end()
        if found["code"]:
            html += Markup("<code>{}</code>").format(found["code"])
        else:
            html += Markup(formula_html(found["displayed"] or found["formula"], bool(found["displayed"])))
    return html + text[end:]
