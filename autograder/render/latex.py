"""LaTeX as MathJax takes it, rewritten into the part of it that latex2mathml sets rightly."""

import re

LONGEST_FORMULA = 10_000
MOST_EXPANSIONS = 500

Macros = dict[str, tuple[int, str]]  # the number of arguments and the body, by command


def _group(depth: int) -> str:
    """A pattern for braces and their contents, with groups nested this deep."""
    nested = f"|{_group(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\]|\\[\s\S]{nested})*+\}}"


GROUP = _group(6)
ARGUMENT = re.compile(rf"\s*({GROUP}|\\[a-zA-Z]+|\S)")
DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|def|DeclareMathOperator)\*?\s*\{?(?P<name>\\[a-zA-Z]+)\}?\s*"
    rf"(?:\[(?P<count>\d)\]|(?:#(?P<last>\d))*)\s*(?P<body>{GROUP})"
)
ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([a-zA-Z]+)\*?\}(\s*\[[tbc]\])?(\s*\{(?:\d|[lcr| ]+)\})?")
MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "smallmatrix", "cases")
ALIGNED = ("align", "aligned", "alignat", "alignedat", "flalign", "split")
CENTRED = ("gather", "gathered", "multline", "multlined")
# What stands for each environment's beginning and end. The empty group keeps a first entry such as {c}
# or [0, 1] from being read as the columns' alignment.
ENVIRONMENTS = {
    **{name: (rf"\begin{{{name}}}{{}}", rf"\end{{{name}}}") for name in MATRICES},
    **dict.fromkeys(ALIGNED, (r"\begin{align*}{}", r"\end{align*}")),
    **dict.fromkeys(CENTRED, (r"\begin{array}{c}", r"\end{array}")),
    **dict.fromkeys(("array", "subarray"), (r"\begin{array}", r"\end{array}")),
    **dict.fromkeys(("equation", "displaymath", "math"), ("", "")),
    "eqnarray": (r"\begin{array}{rcl}", r"\end{array}"),
    "dcases": (r"\begin{cases}{}", r"\end{cases}"),
    "rcases": (r"\left.\begin{array}{ll}", r"\end{array}\right\}"),
}
REWRITES = [
    (r"(?<!\\)%", r"\\%"),  # 50% would hide the rest of its line
    (r"\\\\\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]", r"\\\\"),  # the gap after a row
    (r"\\(?:label|color)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b", ""),
    (r"\\tag\b", r"\\qquad\\tag"),  # else "x (1)" would read as a value of x
    (r"\\not\s*=", r"\\neq "),
    (r"\\(?:implies|iff)\b", r"\\;\g<0>\\;"),
    (r"\\(math(?:bb|cal|bf|frak|scr))\s+([a-zA-Z])", r"\\\1{\2}"),
]


def expand_macros(latex: str, macros: Macros) -> str:
    """Add the formula's definitions to `macros`, and expand them all. Raises ValueError if one runs away."""

    def define(found: re.Match[str]) -> str:
        is_operator = found["how"] == "DeclareMathOperator"
        body = rf"\operatorname{found['body']}" if is_operator else found["body"][1:-1]
        macros[found["name"]] = int(found["count"] or found["last"] or 0), body
        return ""

    latex = DEFINITION.sub(define, latex)
    for _ in range(MOST_EXPANSIONS):
        if len(latex) > LONGEST_FORMULA:
            break
        use = next((each for each in re.finditer(r"\\(?:[a-zA-Z]+|.)", latex) if each[0] in macros), None)
        if not use:
            return latex
        (count, body), end = macros[use[0]], use.end()
        for number in range(1, count + 1):
            if not (argument := ARGUMENT.match(latex, end)):
                raise ValueError(f"{use[0]} lacks an argument")
            body, end = body.replace(f"#{number}", argument[1])[:LONGEST_FORMULA], argument.end()
        latex = f"{latex[: use.start()]} {body} {latex[end:]}"
    raise ValueError("The formula is too long")


def simplified(latex: str) -> str:
    """Rewrite a formula for latex2mathml. Raises ValueError if it holds something that cannot be set."""
    latex = expand_macros(latex, {})
    if re.search(r"\\(def|newcommand|newenvironment|DeclareMathOperator)\b", latex):
        raise ValueError("A definition could not be read")
    for pattern, replacement in REWRITES:
        latex = re.sub(pattern, replacement, latex)
    latex = re.sub(rf"(\\text(?:rm|bf|it)?|\\mbox)\s*({GROUP})", _text_with_formulas, latex)
    return ENVIRONMENT.sub(_environment, latex)


def _text_with_formulas(found: re.Match[str]) -> str:
    r"""\text{if $x > 0$} becomes \text{if }x > 0."""
    pieces = re.split(r"(?<!\\)\$|\\[()]", found[2][1:-1])
    words = [re.sub(r"\\([%&#_$])", r"\1", piece) for piece in pieces]
    text = "".join(
        pieces[index] if index % 2 else rf"{found[1]}{{{words[index]}}}"
        for index in range(len(pieces))
        if pieces[index]
    )
    return f"{{{text}}}"


def _environment(found: re.Match[str]) -> str:
    side, name, position, argument = found.groups("")
    if name not in ENVIRONMENTS:
        raise ValueError(f"There is no environment {name}")
    opening, closing = ENVIRONMENTS[name]
    # In braces, so that a power after a matrix applies to the whole of it.
    if side == "end":
        return f"{closing}}}{position}{argument}"
    return f"{{{opening}" + ("" if name.startswith(("alignat", "alignedat")) else argument)
