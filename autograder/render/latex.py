"""LaTeX as JupyterLab's MathJax takes it, rewritten into the part of it that math-core sets rightly."""

import re
from collections.abc import Callable
from itertools import accumulate

from PIL import ImageColor

from autograder.render.macros import COMMAND, GROUP, Macros, expand_macros

# math-core's parser is recursive, and a formula that overflowed its stack would end our process.
MOST_COMMANDS, DEEPEST_GROUP = 1000, 50

# What stands for each command that math-core lacks.
SUBSTITUTES = {
    "": "nonumber notag allowbreak nobreak goodbreak badbreak hfill hfil Tiny tiny scriptsize footnotesize "
    "SMALL Small small normalsize large Large LARGE huge Huge HUGE break nonscript mit oldstyle",
    "{#1}": "smash mathclap mathllap mathrlap crampedclap vcenter mathnormal symnormal "
    "symit mathmbox mathmakebox crampedllap crampedrlap",
    "{#2}": "href class style cssId data",
    r"\text{#1}": "mbox hbox textnormal textup clap llap rlap makebox textclap textllap textrlap ref",
    r"\text{(#1)}": "eqref",
    r"\fbox{#1}": "framebox",
    r"\fbox{#2}": "colorbox",
    r"\fbox{#3}": "fcolorbox",
    r"\cancel{#2}^{#1}": "cancelto",
    r"{\color{#1}#2}": "textcolor",
    r"\boldsymbol{#1}": "pmb mathbfit symbfit",
    r"\mathbf{#1}": "mathbfup symbfup",
    r"\mathrm{#1}": "mathup symup symrm",
    r"\mathbb{#1}": "mathds mathbbm symbb",
    r"\mathcal{#1}": "symcal",
    r"\mathscr{#1}": "symscr",
    r"\mathfrak{#1}": "symfrak",
    r"\mathsf{#1}": "symsf mathsfup symsfup",
    r"\mathtt{#1}": "symtt",
    r"|#1\rangle\langle#2|": "ketbra Ketbra",
    r"\begin{gathered}#1\\#2\end{gathered}": "splitfrac splitdfrac",
    r"\mathop{\underrightarrow{\lim}}": "varinjlim",
    r"\mathop{\underleftarrow{\lim}}": "varprojlim",
    r"\oint": "ointop",
    r"\{": "textbraceleft",
    r"\}": "textbraceright",
    r"\_": "textunderscore",
    r"\$": "textdollar",
    r"\begin{subarray}{c}#1\end{subarray}": "substack crampedsubstack",
    r"\begin{matrix}#1\end{matrix}": "matrix array",
    r"\begin{pmatrix}#1\end{pmatrix}": "pmatrix",
    r"\begin{aligned}#1\end{aligned}": "eqalign",
    r"\begin{gathered}#1\end{gathered}": "displaylines",
    r"\mathbin{\overset{#1}{#2}}": "stackbin",
    r"\mathop{\overline{\lim}}": "varlimsup",
    r"\mathop{\underline{\lim}}": "varliminf",
    r"\\": "cr newline",
    r"\not": "centernot",
    r"\mathstrut": "strut",
    r"\ldots": "dotsc dotso",
    r"\cdots": "dotsb dotsm dotsi",
    r"\cdot": "centerdot",
    r"\setminus": "smallsetminus",
    r"\sim": "thicksim",
    r"\approx": "thickapprox",
    r"\propto": "varpropto",
    r"\mid": "shortmid",
    r"\nmid": "nshortmid",
    r"\parallel": "shortparallel",
    r"\nparallel": "nshortparallel",
    r"\smile": "smallsmile",
    r"\frown": "smallfrown",
    r"\int": "intop smallint",
    r"\xrightarrow": "xlongrightarrow",
    r"\xleftarrow": "xlongleftarrow",
    r"\xRightarrow": "xLongrightarrow",
    r"\xLeftarrow": "xLongleftarrow",
    r"\mathrel{:}": "vcentercolon",
    r"\mkern2mu{:}\mkern6mu": "colon",
    r"\text{°C}": "celsius textcelsius",
    r"\text{µ}": "micro",
    r"\text{Ω}": "ohm",
    r"\text{‰}": "perthousand",
    r"\text{Å}": "AA",
    r"\text{TeX}": "TeX",
    r"\text{LaTeX}": "LaTeX",
}
MISSING_COMMANDS: Macros = {
    rf"\{name}": (max(map(int, re.findall(r"#(\d)", body)), default=0), body)
    for body, names in SUBSTITUTES.items()
    for name in names.split()
}
# Each of these follows \text, as in \textdegree, and may stand in a formula or in its text.
TEXT_SYMBOLS = (
    "degree° muµ ohmΩ perthousand‰ asciitilde∼ asteriskcentered∗ bar| bardbl‖ bullet• dagger† daggerdbl‡ "
    "ellipsis… emdash— endash– greater> less< paragraph¶ periodcentered· quotedblleft“ quotedblright” "
    "quoteleft‘ quoteright’ section§ visiblespace␣ cent¢ euro€ sterling£ yen¥ copyright© registered® "
    "trademark™ numero№ langle⟨ rangle⟩ div÷ times× pm± minus− lnot¬ onehalf½ onequarter¼ threequarters¾ "
    "onesuperior¹ twosuperior² threesuperior³ leftarrow← rightarrow→ uparrow↑ downarrow↓"
)
MISSING_COMMANDS |= {rf"\text{each[:-1]}": (0, each[-1]) for each in TEXT_SYMBOLS.split()}

ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([a-zA-Z]+)\*?\}(\s*\[[tbclr]\])?(\s*\{(?:\d|[lcr|: ]+)\})?")
MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix")
CASES = ("cases", "dcases", "rcases", "drcases")
ALIGNED = ("align", "aligned", "alignat", "alignedat", "flalign", "split")
CENTRED = ("gather", "gathered", "multline", "multlined")
# What stands for each environment's beginning and end. JupyterLab numbers no equation by itself.
ENVIRONMENTS = {
    **{name: (rf"\begin{{{name}}}", rf"\end{{{name}}}") for name in (*MATRICES, *CASES, "array", "subarray")},
    **dict.fromkeys(ALIGNED, (r"\begin{aligned}", r"\end{aligned}")),
    **dict.fromkeys(CENTRED, (r"\begin{gathered}", r"\end{gathered}")),
    **dict.fromkeys(("equation", "displaymath", "math"), (" ", " ")),
    "eqnarray": (r"\begin{darray}{rcl}", r"\end{darray}"),
    "smallmatrix": (r"{\scriptstyle\begin{matrix}", r"\end{matrix}}"),
    "psmallmatrix": (r"{\scriptstyle\begin{pmatrix}", r"\end{pmatrix}}"),
    "bsmallmatrix": (r"{\scriptstyle\begin{bmatrix}", r"\end{bmatrix}}"),
}
DELIMITER_SIZE = r"\\(?:left|right|middle|[bB]igg?[lrm]?)\s*"
REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?<!\\)%", r"\\%"),  # 50% would hide the rest of its line
    (r"\\\\\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]", r"\\\\"),  # the gap after a row
    (r"\\(?:label|require|vspace)\s*\{[^{}]*\}|@\{\}", ""),
    (rf"\\tag\*\s*({GROUP})", r"\\qquad\\text\1"),
    (rf"\\tag\s*({GROUP})", r"\\qquad\\text{(\1)}"),
    (r"\\bbox\s*(\[[^]]*\])?", r"\\boxed "),
    (r"\\(?:center)?not\s*\\implies(?![a-zA-Z])", r"\\nRightarrow "),
    (r"\\(?:center)?not\s*\\iff(?![a-zA-Z])", r"\\nLeftrightarrow "),
    (r"\\smash\s*\[[tb]\]", r"\\smash "),
    (r"\\up(?!arrow|downarrow|harpoon|uparrows|lus|silon)([a-z]+)", r"\\mathrm{\\\1}"),  # \upalpha
    (r"\\Up(?!arrow|downarrow|silon)([a-z])([a-z]+)", lambda found: rf"\{found[1].upper()}{found[2]}"),
    (r"\\enclose\s*\{[a-z ,]*(?:box|circle)\}(\s*\[[^]]*\])?", r"\\boxed "),
    (r"\\hspace\*", r"\\hspace"),
    (r"\\mathop\s*\{\s*\\rm(?![a-zA-Z])", r"\\operatorname*{"),
    (rf"\\mathop\s*({GROUP})\s*\\limits(?![a-zA-Z])", r"\\operatorname*\1"),
    (r"\\text\s*\{\s*\\(bf|it|rm|tt|sf)(?![a-zA-Z])\s*", r"\\text\1{"),
    (r"\\text\s*\{\s*(\\color\s*\{[^{}]*\})([^{}]*)\}", r"{\1\\text{\2}}"),
    (r"\\text\s*\{\s*(\\textcolor\s*\{[^{}]*\})\s*(\{[^{}]*\})\}", r"\1{\\text\2}"),
    (rf"({DELIMITER_SIZE})\{{\s*(\\[a-zA-Z]+|\\.|[^{{}}\\])\s*\}}", r"\1\2 "),  # \big{(}
    (rf"({DELIMITER_SIZE})(?:<|\\lt(?![a-zA-Z]))", r"\1\\langle "),
    (rf"({DELIMITER_SIZE})(?:>|\\gt(?![a-zA-Z]))", r"\1\\rangle "),
]
# Characters that math-core takes only by name.
SYMBOLS = {
    "√": "surd",
    "∅": "emptyset",
    "∠": "angle",
    "∴": "therefore",
    "∵": "because",
    "⊤": "top",
    "⊥": "bot",
}
TEXT_OR_SYMBOL = re.compile(rf"(\\(?:text(?:rm|bf|it|tt|sf)?|emph|fbox))\s*({GROUP})|[{''.join(SYMBOLS)}]")
SIGN_IN_TEXT = re.compile(r"\\([_&#%${}])|([_&#^])")
TEXT_ESCAPES = {"^": r"\textasciicircum{}", **{sign: rf"\{sign}{{}}" for sign in "_&#%${}"}}


def simplified(latex: str) -> str:
    """Rewrite a formula for math-core. Raises ValueError if it holds something that cannot be set."""
    latex = expand_macros(latex, {})
    if re.search(r"\\([gex]?def|let|futurelet|\w*(?:new|provide)(?:command|environment))(?![a-zA-Z])", latex):
        raise ValueError("A definition could not be read")
    latex = re.sub(r"\\verb([^a-zA-Z\s])([^\\{}$]*?)\1", r"\\texttt{\2}", latex)
    latex = re.sub(r"\\unicode\s*\{x([\da-fA-F]{3,4})\}", lambda found: chr(int(found[1], 16)), latex)
    latex = re.sub(rf"\\cases\s*({GROUP})", _plain_tex_cases, latex)
    for pattern, replacement in REWRITES:
        latex = re.sub(pattern, replacement, latex)
    latex = expand_macros(latex, dict(MISSING_COMMANDS))
    latex = re.sub(r"\\color\s*\{([^{}]*)\}", _colour, latex)
    latex = ENVIRONMENT.sub(_environment, _with_plain_text(latex))
    _check_size(latex)
    return _with_lines(latex)


def _plain_tex_cases(found: re.Match[str]) -> str:
    r"""In \cases{1 & if $x$}, the second column is text."""
    rows = re.sub(r"(?s)&\s*(?!\s|\\text)(.*?)(?=\\cr(?![a-zA-Z])|\\\\|$)", r"&\\text{\1}", found[1][1:-1])
    return rf"\begin{{cases}}{rows}\end{{cases}}"


def _colour(found: re.Match[str]) -> str:
    """MathJax takes any colour of CSS, and ignores other names."""
    try:
        red, green, blue, *_ = ImageColor.getrgb(found[1].strip())
    except ValueError:
        return " "
    return rf"\color[RGB]{{{red},{green},{blue}}}"


def _with_plain_text(latex: str) -> str:
    return TEXT_OR_SYMBOL.sub(
        lambda found: _text_with_formulas(found) if found[1] else rf"\{SYMBOLS[found[0]]} ", latex
    )


def _text_with_formulas(found: re.Match[str]) -> str:
    r"""\text{if $x > 0$} becomes \text{if }x > 0."""
    pieces = re.split(r"(?<!\\)\$|\\[()]", found[2][1:-1])
    texts = (SIGN_IN_TEXT.sub(lambda sign: TEXT_ESCAPES[sign[1] or sign[2]], text) for text in pieces[::2])
    pieces[::2] = [text and rf"{found[1]}{{{text}}}" for text in texts]
    pieces[1::2] = map(_with_plain_text, pieces[1::2])
    return f"{{{''.join(pieces)}}}"


def _environment(found: re.Match[str]) -> str:
    side, name, position, argument = found.groups("")
    if name not in ENVIRONMENTS:
        raise ValueError(f"There is no environment {name}")
    opening, closing = ENVIRONMENTS[name]
    if side == "end":
        return closing + position + argument
    return opening + ("" if name in ("alignat", "alignedat") else argument)


def _check_size(latex: str) -> None:
    bare, commands = COMMAND.subn("", latex)
    depths = accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", bare))
    if commands > MOST_COMMANDS or max(depths, default=0) > DEEPEST_GROUP:
        raise ValueError("The formula is too long")


def _with_lines(latex: str) -> str:
    r"""math-core runs lines together unless each \\ stands directly in a table."""
    latex = re.sub(r"(?<!\\)\\\\\s*(?=\\end(?![a-zA-Z])|$)", "", latex)
    around: list[str] = []
    has_lines = False
    for token in re.findall(rf"{COMMAND.pattern}|[{{}}]", latex):
        if token in (r"\begin", r"\left", "{"):
            around.append(token)
        elif token in (r"\end", r"\right", "}"):
            del around[-1:]
        elif token == r"\\" and not around:
            has_lines = True
        elif token == r"\\" and around[-1] != r"\begin":
            raise ValueError("A line ends inside a group")
    return rf"\begin{{gathered}}{latex}\end{{gathered}}" if has_lines else latex
