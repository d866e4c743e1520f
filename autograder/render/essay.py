"""A student's Markdown as inert HTML, with all that JupyterLab would show of it.

As in JupyterLab, formulas are lifted out before the Markdown is read, so that a line of one which starts
with + or = is not taken for a list or a heading. Pictures are lifted out too, because they are large.
"""

import html
import re
from collections import Counter, defaultdict
from hashlib import sha256

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from autograder.render.formulas import as_typed, formula_html, with_punctuation_tied
from autograder.render.macros import LONGEST_FORMULA, Macros, expand_macros
from autograder.render.markup import with_scrolling_tables

IN_PARAGRAPH = r"(?!\n[ \t>]*\n)"
LIFTED = re.compile(
    rf"""
      (?P<picture>data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+)
    | ^[ \t>]*(?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}})[\s\S]*?(?:^[ \t>]*(?P=fence)|\Z)
    | (?P<ticks>`+)(?!`)(?:{IN_PARAGRAPH}[\s\S])*?(?<!`)(?P=ticks)(?!`)
    | \$\$(?P<dollars>(?:\\[\s\S]|{IN_PARAGRAPH}[^\\])+?|[ ]*\n[^$]+\n[ ]*)\$\$
    | \$(?!\d[^$]*(?:\$\d|\s\$[\w\\]))  # not a price, as in $5 or $6
      (?P<dollar>(?:\\text\{{[^{{}}]*\}}|\\[\s\S]|{IN_PARAGRAPH}[^$\\])++)\$
    | (?P<slashes>\\\\?)\[(?P<brackets>(?:(?!(?P=slashes)\[\D)(?>\\\\|[\s\S]))+?)(?P=slashes)\]
    | (?P<slash>\\\\?)\((?P<parentheses>(?:(?!(?P=slash)\(){IN_PARAGRAPH}[\s\S])+?)(?P=slash)\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}[\s\S]{{0,{LONGEST_FORMULA}}}?\\end\{{(?P=name)\}})
    | \\[\\$`]
    """,
    re.VERBOSE | re.MULTILINE,
)
DISPLAYED = ("dollars", "brackets", "environment")

TAG = re.compile(r"""<(/?)(\w+)((?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))*)\s*/?>""")
ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
KEPT_TAGS = "b i u s em strong del ins mark small sub sup code kbd pre ul ol li h1 h2 h3 h4 table tr th td"
BLOCK_TAGS = "p div center blockquote details summary"
PAIRED_TAGS = {
    **{name: (f"<{name}>", f"</{name}>") for name in KEPT_TAGS.split()},
    # A span can neither close nor hide a part of the page around the essay.
    **dict.fromkeys(BLOCK_TAGS.split(), ('<span class="block">', "</span>")),
    **dict.fromkeys(("span", "font", "thead", "tbody"), ("", "")),
}


def essay_html(markdown: str) -> Markup:
    return Markup(f'<div class="essay">{with_scrolling_tables(_Essay(markdown).html())}</div>')


class _Essay:
    def __init__(self, markdown: str) -> None:
        self.mark = f"uat{sha256(markdown.encode(errors='replace')).hexdigest()[:12]}"  # so not in the text
        self.placeholder = re.compile(rf"{self.mark}n(\d+)n")
        self.lifted: list[re.Match[str]] = []
        self.text = LIFTED.sub(self._lift, re.sub(r"\r\n?", "\n", markdown))
        self.macros: Macros = {}
        self.read_tags: list[str] = []

    def html(self) -> str:
        tokens = _READER.parse(self.text)
        inline = [child for token in tokens for child in token.children or []]
        self._make_tags_inert([token for token in inline if token.type == "html_inline"])
        self._make_links_inert(inline)
        for token in inline:
            if token.type == "text":
                _set_html(token, self._with_formulas(token.content))
            elif token.type == "image":
                _set_html(token, self._picture(str(token.attrs["src"]), token.content))
        page = _READER.renderer.render(tokens, _READER.options, {})
        shown = self.placeholder.sub(lambda found: html.escape(self._as_typed(found)), page)
        if self._has_lost_words(shown):
            typed = html.escape(self.placeholder.sub(self._as_typed, self.text))
            shown += f"<p><em>Some of it does not show above. As it was typed:</em></p><pre>{typed}</pre>"
        return shown

    def _lift(self, found: re.Match[str]) -> str:
        if not found["picture"] and not _formula_in(found):
            return found[0]
        self.lifted.append(found)
        return f"{self.mark}n{len(self.lifted) - 1}n"

    def _as_typed(self, placeholder: re.Match[str]) -> str:
        found = self.lifted[int(placeholder[1])]
        return "data:…" if found["picture"] else found[0]

    def _with_formulas(self, text: str) -> str:
        return with_punctuation_tied(self.placeholder.sub(self._formula, html.escape(text, quote=False)))

    def _formula(self, placeholder: re.Match[str]) -> str:
        found = self.lifted[int(placeholder[1])]
        if found["picture"]:
            return self._picture(placeholder[0], "")
        latex = _formula_in(found)
        line = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
        if line.lstrip().startswith(">"):
            latex = re.sub(r"\n[ \t]*(> ?)+", "\n", latex)
        block = any(map(found.group, DISPLAYED))
        try:
            expanded = expand_macros(latex, self.macros)
        except ValueError:
            return as_typed(latex, block)
        return formula_html(expanded, block) if expanded.strip() else ""

    def _picture(self, address: str, description: str) -> str:
        description = html.escape(description)
        placeholder = self.placeholder.fullmatch(address)
        if placeholder and (data := self.lifted[int(placeholder[1])]["picture"]):
            return f'<img alt="{description}" src="{data}">'
        name = f" “{description}”" if description else ""
        return f"<em>[A picture{name} at <code>{html.escape(address[:500])}</code>, which is not loaded]</em>"

    def _make_tags_inert(self, tokens: list[Token]) -> None:
        """Simple tags lose their attributes. Any other, or one with no partner as in a<b>c, stays as text."""
        opened: dict[str, list[Token]] = defaultdict(list)
        for token in tokens:
            token.markup, token.content = token.content, self._with_formulas(token.content)
            if not (tag := TAG.fullmatch(token.markup)):
                continue
            name, is_closing = tag[2].lower(), bool(tag[1])
            attributes = {key.lower(): "".join(value) for key, *value in ATTRIBUTE.findall(tag[3])}
            if name in ("br", "hr"):
                self._read_tag(token, f"<{name}>")
            elif name == "img" and "src" in attributes:
                self._read_tag(token, self._picture(attributes["src"], attributes.get("alt", "")))
            elif name in PAIRED_TAGS and not is_closing:
                opened[name].append(token)
            elif opened[name]:
                self._read_tag(opened[name].pop(), PAIRED_TAGS[name][0])
                self._read_tag(token, PAIRED_TAGS[name][1])

    def _read_tag(self, token: Token, inert: str) -> None:
        token.content = inert
        self.read_tags.append(token.markup)

    def _make_links_inert(self, inline: list[Token]) -> None:
        """A link to anything but the web is shown as its text and its address."""
        address = ""
        for token in inline:
            if token.type == "link_open" and not re.match("https?://", str(token.attrs["href"])):
                address = f" ({html.escape(str(token.attrs['href']))})"
                _set_html(token, "")
            elif token.type == "link_close" and address:
                _set_html(token, address)
                address = ""

    def _has_lost_words(self, shown: str) -> bool:
        """Markdown drops some text, such as a cell too many in a table or a line like "[1]: Cybenko"."""
        markup = rf"{self.placeholder.pattern}|&#?\w+;|^[ \t>*+-]*\d+[.)]\s|(```|~~~)\w+"
        typed = _words(re.sub(markup, " ", self.text, flags=re.MULTILINE)) - _words(" ".join(self.read_tags))
        return bool(typed - _words(re.sub(r'src="data:[^"]*"', "", shown)))


def _formula_in(found: re.Match[str]) -> str:
    latex = next(filter(None, map(found.group, (*DISPLAYED, "dollar", "parentheses"))), "")
    # JupyterLab shows \[0, 1\] and \[2\] as they would be without the backslashes.
    is_escaped = found["slashes"] == "\\" and re.fullmatch(r"[\w ,.-]*", latex)
    return "" if is_escaped or not latex.strip() else latex


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[A-Za-z0-9]+", text))


def _set_html(token: Token, content: str) -> None:
    token.type, token.content, token.children = "html_inline", content, None


_READER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
