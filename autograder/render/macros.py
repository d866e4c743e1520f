"""LaTeX's macros: reading their definitions, and expanding them."""

import re

LONGEST_FORMULA = 10_000
MOST_EXPANSIONS = 500
SEAM = "\0"  # marks where one text was put into another

Macros = dict[str, tuple[int, str]]  # the number of arguments and the body, by command


def _group(depth: int) -> str:
    """A pattern for braces and their contents, with groups nested this deep."""
    nested = f"|{_group(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\]|\\[\s\S]{nested})*+\}}"


GROUP = _group(6)
COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)")
ARGUMENT = re.compile(rf"\s*(?:({GROUP})|(\\[a-zA-Z]+|\\.|[^\s{{}}]))")
DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|def|DeclareMathOperator)(?P<star>\*?)\s*\{?(?P<name>\\[a-zA-Z]+)\}?\s*"
    rf"(?:\[(?P<count>\d)\]|(?:#(?P<last>\d))*)\s*(?P<body>{GROUP})"
)
SYNONYM = re.compile(r"\\let\s*(\\[a-zA-Z]+)\s*=?\s*(\\[a-zA-Z]+)")


def expand_macros(latex: str, macros: Macros) -> str:
    """Add the formula's definitions to `macros`, and expand them all. Raises ValueError if one runs away."""

    def define(found: re.Match[str]) -> str:
        is_operator = found["how"] == "DeclareMathOperator"
        body = rf"\operatorname{found['star']}{found['body']}" if is_operator else found["body"][1:-1]
        macros[found["name"]] = int(found["count"] or found["last"] or 0), body
        return ""

    latex = DEFINITION.sub(define, SYNONYM.sub(r"\\def\1{\2}", latex))
    start = 0
    for _ in range(MOST_EXPANSIONS):
        if len(latex) > LONGEST_FORMULA:
            break
        if not (use := next((each for each in COMMAND.finditer(latex, start) if each[0] in macros), None)):
            return latex
        (count, body), start, end = macros[use[0]], use.start(), use.end()
        for number in range(1, count + 1):
            if not (argument := ARGUMENT.match(latex, end)):
                raise ValueError(f"{use[0]} lacks an argument")
            value = argument[2] or argument[1][1:-1]
            body, end = body.replace(f"#{number}", f"{SEAM}{value}{SEAM}")[:LONGEST_FORMULA], argument.end()
        latex = _without_seams(f"{latex[:start]}{SEAM}{body}{SEAM}{latex[end:]}")
    raise ValueError("The formula is too long")


def _without_seams(latex: str) -> str:
    """A seam after a command becomes a space, so that the next letter is not read as part of its name."""
    return re.sub(rf"(\\[a-zA-Z]+){SEAM}", r"\1 ", latex).replace(SEAM, "")
