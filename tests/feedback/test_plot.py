"""A function that is marked on its plot has that plot in its feedback."""

import html
import re

from damage import write
from kit import SMALL, CourseFixture

DRAW = """def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    figure = {figure}
    axes = figure.subplots()
    axes.{plot}(eps, built, "o", eps, trained, "s")
    axes.set(xlabel="eps", ylabel="neurons")
    axes.legend(["constructed", "trained"])
    {end}"""
# The function, its score, and how many plots the page shows.
ANSWERS = {
    "right": (DRAW.format(figure="plt.figure()", plot="loglog", end="plt.show()"), 2, 1),
    "returned": (DRAW.format(figure="plt.Figure()", plot="loglog", end="return figure"), 2, 1),
    "semilog": (DRAW.format(figure="plt.figure()", plot="semilogx", end=""), 0, 1),
    "nothing": ("def plot_comparison(table):\n    print(table)", 0, 0),
}


def test_the_marked_plot_is_shown(tmp_path):
    course = CourseFixture.new(tmp_path / "course", SMALL.replace('["A"]', '["C4"]\nparts.C4 = ["plot"]'))
    course.uat("build")
    for student, (source, _, _) in ANSWERS.items():
        notebook = course.solved(student)
        write(notebook, "C4-plot-answer", source)
        course.submit(student, notebook)
    course.uat("grade", "hw")
    found = {id: (row["score"], course.feedback(id).count("<img")) for id, row in course.status().items()}
    assert found == {student: (score, plots) for student, (_, score, plots) in ANSWERS.items()}
    page = html.unescape(course.feedback("semilog"))
    failing_call = re.search(r'<pre class="call">(.*?)</pre>', page)[1]
    assert f"for the call <code>{failing_call}</code>" in page
