"""The interactive figures in a course's own problem: building, JupyterLab, static views and marking."""

import copy
import json
import shutil
import threading

import nbformat
import pytest
from damage import add, cell, index, new_cell, source, write
from kit import ROOT, SMALL, CourseFixture
from lab import PANEL, PATIENCE_MS
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from autograder.authoring.preview_server import PreviewServer
from autograder.render.cells import notebook_cells
from autograder.render.notebook import display, notebook_text
from autograder.render.play import FIGURES, figures_of

pytestmark = pytest.mark.slow

TEXT = "problems/T/text.md"
LESSONS = """<< play("bump") >>
The lesson goes on.
<!-- opening -->
<< play("step") >>
<!-- lesson twice -->
<< play("staircase") >>
<!-- lesson why -->
<< play("rounds") >>
<!-- numbers -->"""
STEP, BUMP, STAIRCASE, ROUNDS = "uat-opening-1", "T--lesson-1", "T-twice-lesson-1", "T-why-lesson-1"


@pytest.fixture(scope="module")
def built_with_figures(tmp_path_factory):
    """T gets its figures after a first build, from which a student has handed in."""
    root = tmp_path_factory.mktemp("figures") / "course"
    course = CourseFixture.new(root, SMALL.replace('["A"]', '["T"]'))
    shutil.copytree(ROOT / "tests/sample_problems", root / "problems")
    course.uat("build")
    course.submit("early", course.solved("early"))
    course.edit(TEXT, "<!-- numbers -->", LESSONS)
    course.uat("build")
    return course


@pytest.fixture
def course(built_with_figures, tmp_path):
    return built_with_figures.copy(tmp_path / "course")


def released(course):
    return json.loads((course.root / "release/hw/hw.ipynb").read_text())


def with_outputs(course, notebook):
    """The notebook as it is saved after its figures have run."""
    figures = figures_of(course.handout().cells)
    for id, name in zip((STEP, BUMP, STAIRCASE, ROUNDS), FIGURES, strict=True):
        cell(notebook, id)["outputs"] = [display({"text/html": figures[name]})]
    return notebook


def expect_showing(page, stills, figures):
    expect(page.locator("img[src^='data:image/png']:visible")).to_have_count(stills, timeout=PATIENCE_MS)
    expect(page.get_by_role("figure")).to_have_count(figures, timeout=PATIENCE_MS)


def test_in_jupyterlab_each_figure_is_either_still_or_live(course, lab, page):
    notebook = lab.open(page, released(course))
    expect_showing(page, stills=4, figures=0)
    notebook.run_all()
    expect_showing(page, stills=0, figures=4)

    # JupyterLab has its own uses for these keys. Only the last is left to it, and runs the cell again.
    step, rounds = notebook.output(STEP), notebook.output(ROUNDS)
    step.get_by_label("Center").click()
    for key in ("End", "ArrowDown", "ArrowLeft", "Shift+Tab", "ArrowUp"):
        page.keyboard.press(key)
    expect(step.get_by_role("status")).to_contain_text("σ(20(x − 0.8))")
    rounds.get_by_role("button", name="Next").click()
    page.keyboard.press("Enter")
    page.keyboard.press("Space")
    expect(rounds.get_by_role("figure")).to_contain_text("Round 1, step 4")
    page.keyboard.press("Shift+Enter")
    expect(rounds.get_by_role("figure")).to_contain_text("Round 1, step 1", timeout=PATIENCE_MS)
    notebook.wait_for_cells()
    expect_showing(page, stills=0, figures=4)

    saved = notebook.save()
    assert len(json.dumps(saved)) < 1_000_000
    notebook.command("notebook:clear-all-cell-outputs")
    expect_showing(page, stills=4, figures=0)

    # JupyterLab has not signed a notebook with other contents, so it does not trust it.
    write(saved, "T-pick-answer", "t_pick = 'a'")
    notebook.path.write_text(json.dumps(saved))
    page.evaluate(f"async () => {{ await {PANEL}.context.revert() }}")
    expect(page.get_by_text("The picture below is a still one")).to_have_count(4, timeout=PATIENCE_MS)
    expect_showing(page, stills=4, figures=0)
    assert "customElements" not in page.locator(".jp-Notebook").inner_text()


def test_a_notebook_exported_as_html(course, browser):
    notebook = nbformat.reads(notebook_text(with_outputs(course, released(course))), 4)
    no_libraries = {"mathjax_url": "", "require_js_url": "", "mermaid_js_url": ""}
    exported, _ = HTMLExporter(**no_libraries).from_notebook_node(notebook)
    for runs_scripts, stills, figures in ((True, 0, 4), (False, 4, 0)):
        with browser.new_context(java_script_enabled=runs_scripts, offline=True) as context:
            page = context.new_page()
            page.set_content(exported)
            expect_showing(page, stills, figures)


def test_the_preview_shows_them_and_follows_an_edit(course, page):
    with PreviewServer(course.root / "problems", "T", 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            page.goto(server.url, timeout=PATIENCE_MS)
            expect_showing(page, stills=0, figures=4)
            course.edit(TEXT, '<< play("bump") >>', "")
            expect(page.get_by_role("figure")).to_have_count(3, timeout=PATIENCE_MS)
            page.get_by_label("Center").press("End")
            expect(page.get_by_role("figure").first).to_contain_text("σ(15(x − 0.9))")
        finally:
            server.shutdown()


def test_a_preview_saved_as_a_file_has_the_still_pictures(course):
    course.uat("preview", "T", "--out", "t.html")
    saved = (course.root / "t.html").read_text()
    assert saved.count('src="data:image/png') == 4 and "<script" not in saved and "data-figure" not in saved


def test_an_unknown_name_is_refused_with_the_choices(course):
    course.edit(TEXT, 'play("bump")', 'play("bumps")')
    said = course.uat("build", ok=False)
    assert "no figure called 'bumps'. The choices are: step, bump, staircase, rounds" in said


def test_an_exam_has_none(course):
    handout = course.handout()
    for issued_to, count in (("", 4), ("ann", 0)):
        cells = notebook_cells("Title", handout.problems, handout.pools, issued_to)
        assert len(figures_of(cells)) == sum("data:image" in each.source for each in cells) == count


def moved(notebook):
    """The essay is in a new cell, just after a figure from another part."""
    figure = notebook["cells"].pop(index(notebook, STEP))
    at = index(notebook, "T-why")
    essay, notebook["cells"][at]["source"] = source(notebook["cells"][at]).partition("\n\n")[2], ""
    notebook["cells"][at + 1 : at + 1] = [figure, new_cell(essay, "markdown")]


def copied(notebook):
    notebook["cells"].append(copy.deepcopy(cell(notebook, BUMP)))
    add(notebook, source(cell(notebook, ROUNDS)))
    write(
        notebook,
        "T-sums-answer",
        f"{source(cell(notebook, STEP))}\n{source(cell(notebook, 'T-sums-answer'))}",
    )


def edited(notebook):
    write(notebook, STEP, "for name in ('bump', 'wave'):\n    uat.interactive_figure(name)")
    write(notebook, BUMP, "uat.interactive_figure('bump', w=3)")
    write(notebook, STAIRCASE, "uat.interactive_figure(")
    cell(notebook, ROUNDS)["cell_type"] = "markdown"


def deleted(notebook):
    for id in (STEP, BUMP, STAIRCASE, ROUNDS):
        del notebook["cells"][index(notebook, id)]


def test_marking_ignores_them(course):
    changes = {change.__name__: change for change in (moved, copied, edited, deleted)}
    changes |= {"ran": lambda _: None, "wrong": lambda notebook: write(notebook, "T-pick-answer", "")}
    for student, change in changes.items():
        notebook = with_outputs(course, course.solved(student))
        change(notebook)
        course.submit(student, notebook)
    course.uat("grade", "hw")
    status = course.status()
    assert set(status) == {"early", *changes}
    for student, row in status.items():
        assert row["flags"] == ["2 points wait for hand marks."], student
    lost = {
        (student, row)
        for student, row, score, most, by_hand in course.rows()
        if score != most and not by_hand
    }
    assert lost == {("wrong", "T-pick")}
    for student in status:
        shown = course.feedback(student) + (course.root / f"autograded/{student}/hw/hw.ipynb").read_text()
        assert "data-figure" not in shown and "customElements" not in shown
        assert ("interactive_figure" in shown) == (student == "edited")
