"""Moodle XML: a category for each place in the quiz, and in it a cloze question for each variant."""

import math
import re
from fractions import Fraction
from functools import partial

from markupsafe import Markup

from autograder.render.pages import render_page
from autograder.render.plain_formulas import plain_html
from autograder.render.quiz import QuizBlank, QuizQuestion, Slot, lms_html

MOST_WEIGHT = 10_000  # of one question; Moodle stores marks under 100,000


def moodle_xml(name: str, slots: list[Slot]) -> str:
    helpers = {"html": _html, "cdata": _cdata, "gap": _gap, "weights": _weights}
    return render_page("moodle.xml", name=name, slots=slots, **helpers)


def _cdata(markup: str) -> Markup:
    """Wrap markup in CDATA. If it were escaped, Moodle would drop each space between two entities."""
    return Markup(f"<![CDATA[{str(markup).replace(']]>', ']]]]><![CDATA[>')}]]>")


def _html(markdown: str, inline: bool = False) -> Markup:
    """Render Markdown, and escape whatever Moodle would take for the start of a gap."""
    return Markup(re.sub(r"\{(?=\d*:|#)", "&#123;", lms_html(markdown, inline)))


def _weights(question: QuizQuestion) -> dict[str, int]:
    """Returns a whole weight for each gap. Moodle scales them to the question's mark."""
    points = {
        entry.box.name: Fraction(entry.prompt.points).limit_denominator(10_000)
        for part in question.parts
        for entry in part.entries
    }
    scale = math.lcm(*(each.denominator for each in points.values()))
    unit = Fraction(math.gcd(*(int(each * scale) for each in points.values())), scale)
    unit = max(unit, Fraction(sum(points.values()), MOST_WEIGHT))
    return {name: max(round(each / unit), 1) for name, each in points.items()}


def _gap(entry: QuizBlank, weight: int) -> Markup:
    if entry.box.widget == "number":
        # Moodle takes the first answer that fits, so the key leads.
        kind, answers = "NUMERICAL", _right_numbers(entry)
        answers += [
            f"%0%{value}:{entry.box.tolerance}#{_quoted(plain_html(hint))}"
            for value, hint in entry.hints.items()
        ]
    else:
        kind = "MULTICHOICE" if entry.box.widget == "several" else "MULTICHOICE_V"
        # The hint for a box or a menu appears in a pop-up, which MathJax never typesets.
        hint_html = plain_html if entry.box.widget == "several" else partial(lms_html, inline=True)
        answers = [
            ("=" if option.right else "%0%")
            + _quoted(lms_html(option.text, inline=True))
            + (f"#{_quoted(hint_html(option.hint))}" if option.hint else "")
            for option in entry.menu
        ]
    return Markup(f"{{{weight}:{kind}:{'~'.join(answers)}}}")


def _right_numbers(entry: QuizBlank) -> list[str]:
    """The right answers of a gap: first a rounded key, which Moodle shows, and then the exact one."""
    decimals = 1 - math.floor(math.log10(entry.box.tolerance)) if entry.box.tolerance else 0
    shown = round(entry.key, decimals) + 0.0 if entry.box.tolerance else entry.key
    rounded = [f"={shown:.14g}:0"] if shown != entry.key else []
    return [*rounded, f"={entry.key:.14g}:{entry.box.tolerance}"]


def _quoted(markup: str) -> str:
    """Inside a gap, Moodle decodes entities once and then drops the backslash from `\\}` and `\\#`."""
    text = re.sub(r"~|\\$", lambda sign: f"&#{ord(sign[0])};", str(markup))
    return text.replace("&", "&amp;").replace("#", r"\#").replace("}", r"\}")
