"""A student's session in JupyterLab, from a first error to a notebook that is ready to hand in."""

from damage import add, cell, source, write
from playwright.sync_api import expect

ENDLESS = "print('started', flush=True)\nimport time\ntime.sleep(600)"


def test_errors_leave_every_question_and_the_last_cell_follows_the_work(lab, page, built_with_t):
    notebook = built_with_t.solved("ann")
    right = source(cell(notebook, "T-pick-answer"))
    write(notebook, "T-pick-answer", "t_pick = a")
    write(notebook, "T-why", "**Answer T.5**")
    add(notebook, "a cell of my own, which is not Python")
    write(notebook, "T-sums-answer", f"{source(cell(notebook, 'T-sums-answer'))}\n{ENDLESS}")
    opened = lab.open(page, notebook)

    opened.command("notebook:run-all-cells", wait=False)
    opened.output("T-sums-answer").get_by_text("started").wait_for()
    opened.command("notebook:interrupt-kernel")
    opened.wait_for_cells()
    personal = [
        each for each in notebook["cells"] if "uat.ask(" in source(each) or "uat.numbers(" in source(each)
    ]
    expect(page.get_by_text("For the id ann")).to_have_count(len(personal))
    expect(opened.output("T-pick-answer")).to_contain_text("NameError")
    last = opened.output("uat-checklist")
    expect(last).to_contain_text("A letter needs quotes")
    expect(last).to_contain_text("T.5 essay: not answered yet")

    opened.write("T-pick-answer", right)
    opened.write("T-why", "Both leave one over.")
    opened.run("T-pick-answer")
    opened.run("uat-checklist")
    expect(last).to_contain_text("T.2: the code that was run is not in the saved notebook")
    opened.save()
    opened.run("uat-checklist")
    expect(last).to_contain_text("Everything is answered")

    opened.write("T-pick-answer", "t_pick = ...")
    opened.run("T-pick-answer")
    opened.run("uat-checklist")
    expect(last).to_contain_text("t_pick: not answered yet")
