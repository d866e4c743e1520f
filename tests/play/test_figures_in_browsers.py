"""The interactive figures on a bare page, in Chromium and Firefox."""

from functools import cache

import pytest
from browsers import PHONE, accessibility_faults, overflow

from autograder.render.play import FIGURES, figure_named
from autograder.render.play.browser import figure_html

pytestmark = pytest.mark.slow

JUPYTERLAB_DARK = "background: #111; color: #fff"
SMALLEST_LABEL = "texts => Math.min(...texts.map(text => text.getBoundingClientRect().height))"


@cache
def page_of(*names):
    figures = "".join(figure_html(figure_named(name)) for name in names)
    head = '<meta name="viewport" content="width=device-width"><title>Figures</title>'
    return f'<!DOCTYPE html><html lang="en">{head}<main>{figures}</main>'


def drawing(figure):
    return figure.locator(".drawing path").evaluate_all("paths => paths.map(path => path.getAttribute('d'))")


def test_the_figures_work_on_a_phone_in_both_themes(any_page):
    page, troubles = any_page, []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: troubles.append(request))
    page.set_viewport_size(PHONE)
    page.set_content(page_of(*FIGURES, "step"))
    step, bump, staircase, rounds, other_step = page.get_by_role("figure").all()

    for figure in (step, bump, staircase, rounds):
        for slider in figure.get_by_role("slider").all():
            before = drawing(figure), figure.inner_text()
            slider.press("ArrowRight")
            assert drawing(figure) != before[0] and figure.inner_text() != before[1]
        sentence = figure.get_by_role("status").bounding_box()
        assert sentence["y"] + sentence["height"] - figure.bounding_box()["y"] < 0.8 * PHONE["height"]
    assert step.get_by_role("status").inner_text().endswith("σ(20(x − 0.55)).")
    assert other_step.get_by_role("status").inner_text().endswith("σ(15(x − 0.5)).")
    assert bump.get_by_role("status").inner_text() == "The bump is the step at 0.35 minus the step at 0.75."
    assert staircase.get_by_label("Cells M").get_attribute("aria-valuetext") == "10"

    # JupyterLab may take a cell off the page while it is out of view.
    page.evaluate(
        "() => { const main = document.querySelector('main'); main.remove(); document.body.append(main) }"
    )
    step.get_by_label("Center").press("ArrowRight")
    assert step.get_by_role("status").inner_text().endswith("σ(20(x − 0.6)).")

    assert overflow(page) == 0
    assert page.locator(".drawing text").evaluate_all(SMALLEST_LABEL) >= 12
    assert accessibility_faults(page) == []
    page.evaluate("style => { document.documentElement.style = style }", JUPYTERLAB_DARK)
    assert accessibility_faults(page) == []
    assert troubles == []


def test_the_buttons_step_through_the_rounds_and_stay_where_they_are(any_page):
    page = any_page
    page.set_viewport_size(PHONE)
    page.set_content(page_of("rounds"))
    back, forward = (page.get_by_role("button", name=name) for name in ("Back", "Next"))
    said, place = page.get_by_role("status"), forward.bounding_box()
    back.press("Enter")
    assert "E = 1." in said.inner_text() and back.get_attribute("aria-disabled") == "true"
    for _ in range(6):
        forward.press("Enter")
        assert forward.bounding_box() == place
    assert "E = 0.659." in said.inner_text() and "Round 2, step 1" in page.get_by_role("figure").inner_text()
    back.click()
    assert "from 1 to 0.659" in said.inner_text()
    page.get_by_role("slider").press("End")
    forward.press("Enter")
    assert "to 0.0838" in said.inner_text() and forward.get_attribute("aria-disabled") == "true"


def test_a_finger_moves_a_slider(browser):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.set_content(page_of("step"))
        page.get_by_label("Steepness w").tap(position={"x": 2, "y": 4})
        assert "σ(1(x" in page.get_by_role("status").inner_text()
