"""A figure keeps its keys from a page that takes them before they reach it, as Notebook 7 does."""

from autograder.render.play import figure_named
from autograder.render.play.browser import figure_html

TAKE_KEYS = """
<script>
  taken = [];
  document.addEventListener("keydown", event => { taken.push(event.key); event.preventDefault() }, true);
</script>"""


def test_an_arrow_moves_the_slider_and_other_keys_reach_the_page(page):
    page.set_content(f"{TAKE_KEYS}<input id=other>{figure_html(figure_named('step'))}")
    for key in ("ArrowRight", "Shift+Enter"):
        page.get_by_label("Center").press(key)
    page.locator("#other").press("ArrowLeft")
    assert page.get_by_role("status").inner_text().endswith("σ(15(x − 0.55)).")
    assert page.evaluate("taken") == ["Shift", "Enter", "ArrowLeft"]
