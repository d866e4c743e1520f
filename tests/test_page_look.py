"""What every page gets from page.html, in Chromium and Firefox on a machine with no maths font."""

import io
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from browsers import DESKTOP, PHONE, accessibility_faults, overflow, printed_text
from PIL import Image

from autograder.render.pages import _environment
from uatkit.sketch import Sketch

pytestmark = pytest.mark.slow

SUM = " + ".join(rf"{n}.25\,\sigma({n}x - 1)" for n in range(1, 14)) + " + 777"
MATRIX = rf"\begin{{pmatrix}} {' & '.join(str(1000 + n) for n in range(24))} & 888 \end{{pmatrix}}"
WORDS = r"\text{" + "for every continuous function " * 6 + "999}"
LONG_FORMULAS = "\n\n".join(
    f"Inline ${latex}$.\n\n$${latex}$$\n\n- In a list, ${latex}$" for latex in (SUM, MATRIX, WORDS)
)
COLOURED_TEXT = "".join(
    f'<p style="color: var(--{ink}); background: var(--{ground})">Words</p>'
    for ink in ("text", "quiet", "link", "right", "wrong")
    for ground in ("paper", "panel", "hint", "note")
)


@pytest.fixture(scope="module", autouse=True)
def no_maths_font(tmp_path_factory):
    """The browsers see one font, which has no MATH table."""
    folder = tmp_path_factory.mktemp("fonts")
    (folder / "text.ttf").symlink_to(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf"))
    (folder / "conf").write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{folder}</cachedir></fontconfig>")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FONTCONFIG_FILE", str(folder / "conf"))
        yield


def page_html(body, **context):
    blocks = "{% block title %}Test{% endblock %}{% block body %}" + body + "{% endblock %}"
    return _environment().from_string('{% extends "page.html" %}' + blocks).render(context)


@pytest.fixture
def show(tmp_path):
    def show(page, body, size=PHONE, **context):
        (tmp_path / "page.html").write_text(page_html(body, **context), "utf-8")
        page.set_viewport_size(size)
        page.goto((tmp_path / "page.html").as_uri())
        page.evaluate("document.fonts.ready.then(() => true)")

    return show


def boxes(page, selector):
    script = "each => [...document.querySelectorAll(each)].map(one => one.getBoundingClientRect().toJSON())"
    return page.evaluate(script, selector)


def colour_at_corner(page, selector):
    picture = Image.open(io.BytesIO(page.locator(selector).screenshot()))
    return picture.convert("RGB").getpixel((10, 10))


def test_brackets_and_operators_grow_with_the_pages_own_font(any_page, show):
    tall = r"\begin{matrix} 1 \\ 2 \\ 3 \\ 4 \end{matrix}"
    show(any_page, "{{ text | markdown }}", text=rf"$$\left( {tall} \right)$$ $$\sum$$ and $\sum$")

    def growth():
        (table,), (bracket, _, displayed, inline) = boxes(any_page, "mtable"), boxes(any_page, "mo")
        return bracket["height"] > 0.85 * table["height"], displayed["height"] > 1.2 * inline["height"]

    assert growth() == (True, True)
    any_page.evaluate("document.querySelector('#math-font').remove()")
    assert growth() != (True, True)


def test_every_letter_comes_from_the_pages_own_font(page, show):
    latex = r"x h \alpha \Gamma \mathbb{R} \mathbb{E} \mathcal{N} \mathfrak{g} \mathbf{w} \sqrt{y} \oplus f'"
    show(page, "{{ text | markdown }}", text=f"${latex}$")
    session = page.context.new_cdp_session(page)
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    session.send("CSS.enable")
    nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo"})["nodeIds"]
    used = [session.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"] for node in nodes]
    assert [[font["isCustomFont"] for font in fonts] for fonts in used] == [[True]] * 13


def test_a_page_carries_only_as_much_font_as_it_needs():
    texts = "x", "$x$", r"$\mathfrak{g}$"
    plain, usual, rare = (page_html("{{ text | markdown }}", text=text) for text in texts)
    assert [each.count("@font-face") for each in (plain, usual, rare)] == [0, 1, 2]
    assert len(usual) - len(plain) < 70_000


@pytest.mark.parametrize(
    ("latex", "spaced"),
    [(r"\sin x", True), (r"\log_2 x", True), (r"a \overset{?}{=} x", True), ("a x", False), ("= -x", False)],
)
def test_the_space_before_a_letter_is_as_in_print(any_page, show, latex, spaced):
    show(any_page, "{{ text | markdown }}", text=f"${latex}$")
    invisible = "[lspace^='0.16']"  # the operator between a function's name and its argument
    *before, letter = boxes(any_page, f"mi, mn, mo:not({invisible})")
    assert (letter["left"] - max(box["right"] for box in before) > 2) == spaced


def test_a_sign_keeps_its_spaces_where_a_line_may_break(any_page, show):
    show(any_page, "{{ text | markdown }}", DESKTOP, text=r"$\text{bias} = 100000 + 200000 + 300000$")
    word, number, *_ = boxes(any_page, "mtext, mn")
    assert any_page.locator("math").count() > 1
    assert number["left"] - word["right"] > 20  # the sign is 13 px wide, and each space 5 px


def test_long_formulas_wrap_or_scroll_on_a_phone(any_page, show):
    show(any_page, "{{ text | essay }}", text=LONG_FORMULAS)
    assert overflow(any_page) == 0
    assert any_page.locator(".wide").count() == any_page.locator(".wide mtable").count() == 3
    assert not accessibility_faults(any_page)
    any_page.keyboard.press("Tab")
    assert any_page.locator(".wide:focus").evaluate("box => (box.scrollLeft = 50, box.scrollLeft)") == 50


@pytest.mark.parametrize("reader", ["markdown", "essay"])
def test_in_a_narrow_column_a_short_formula_stays_whole_with_its_comma(any_page, show, reader):
    table = "|" + " continuous |" * 9 + "\n" + "|-" * 9 + "|"
    body = f'<div style="width: 1em">{{{{ text | {reader} }}}}</div>{{{{ table | {reader} }}}}'
    show(any_page, body, text="$f(x) + g(x)$,", table=table)
    assert boxes(any_page, "p")[0]["height"] < 40
    assert overflow(any_page) == 0 and any_page.locator("table[tabindex='0']").count() == 1


def test_print_has_the_ends_of_long_formulas_and_what_is_folded(dark_page, show):
    body = "<details><summary>More</summary><details>{{ text | essay }}</details></details>"
    show(dark_page, body, text=LONG_FORMULAS)
    printed = printed_text(dark_page)
    assert [printed.count(end) for end in ("777", "888", "999")] == [3, 3, 3]


def test_print_is_light_and_a_wide_formula_fits_the_paper(page, show):
    show(page, "{{ text | essay }}", {"width": 672, "height": 900}, text=LONG_FORMULAS)
    page.emulate_media(media="print", color_scheme="dark")
    assert max(box["right"] for box in boxes(page, "math")) <= 672
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(255, 255, 255)"


def test_the_light_theme_has_enough_contrast(any_page, show):
    show(any_page, COLOURED_TEXT + "<button>Check</button>")
    assert not accessibility_faults(any_page)


def test_the_dark_theme_has_enough_contrast_and_a_figure_keeps_its_white_ground(dark_page, show):
    clear = "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'/>"
    image = f'<img alt="A figure" src="data:image/svg+xml,{clear}">'
    show(dark_page, f"{COLOURED_TEXT}<button>Check</button>{image}")
    assert not accessibility_faults(dark_page)
    assert max(colour_at_corner(dark_page, "body")) < 40
    assert colour_at_corner(dark_page, "img") == (255, 255, 255)


def awkward_plots():
    wordy = Sketch("A long title, which says what the network and the target are, and where they differ " * 2)
    for number in range(7):
        wordy.curve(np.sin, number, number + 5, "a long label for one of many curves " * (number % 3 + 1))
    tiny, narrow, single = Sketch(), Sketch("W" * 80), Sketch()
    tiny.points([-3.5e-7, 3.5e-7], [-2.5e12, 1e12], "points")
    narrow.level(1e6, 1000.0001, 1000.0007)
    single.points([1], [1])
    return [wordy, tiny, narrow, single, Sketch()]


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_plots_labels_are_legible_whole_and_apart(any_page, show, size):
    show(any_page, "{% for each in plots %}{{ each | svg }}{% endfor %}", size, plots=awkward_plots())
    assert overflow(any_page) == 0
    sizes = any_page.evaluate("""[...document.querySelectorAll(".plot :is(text, span, figcaption)")].map(
        each => parseFloat(getComputedStyle(each).fontSize) * (each.getScreenCTM?.().a ?? 1))""")
    assert min(sizes) >= 11
    labels = boxes(any_page, ".plot :is(text, span, figcaption)")
    assert all(label["left"] >= 0 and label["right"] <= size["width"] for label in labels)
    for index, one in enumerate(labels):
        for other in labels[:index]:
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            assert across <= 0 or down <= 4, (one, other)  # Firefox pads the box of a text
    narrow = any_page.locator(".plot").nth(2).locator("text").all_text_contents()
    assert len(set(narrow)) == len(narrow) > 4
