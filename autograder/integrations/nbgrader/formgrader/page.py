"""The marking page: nbgrader's own, with our typesetting and our boxes."""

from functools import lru_cache
from html import escape
from typing import Any

from jinja2 import FileSystemLoader
from nbconvert.exporters import HTMLExporter

from autograder.course.folder import Course
from autograder.gradebook.database import Gradebook
from autograder.gradebook.hand_marks import read_boxes
from autograder.render.graded import typeset
from autograder.render.math_font import math_font_css
from autograder.render.pages import TEMPLATES, template_text


class MarkingPage(HTMLExporter):
    course: Course

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        for key in ("student", "first_name", "last_name", "notebook_path"):  # the stock page escapes none
            resources[key] = escape(resources[key] or "")
        # In the page itself, so that the marks are those of the work that it shows.
        with Gradebook(self.course) as gradebook:
            resources["grades"] = read_boxes(gradebook, "grade", resources["submission_id"])
            resources["comments"] = read_boxes(gradebook, "comment", resources["submission_id"])
        if "uat" in nb.metadata:
            typeset(nb)  # here, which spares grading the cost of the maths
        resources["math_font"] = math_font_css("".join(cell.source for cell in nb.cells))
        return super().from_notebook_node(nb, resources, **options)


@lru_cache(maxsize=1)
def marking_page(stock: HTMLExporter) -> MarkingPage:
    """With the settings of the formgrader's own exporter. It is kept, as its templates are slow to load."""
    return MarkingPage(
        config=stock.config,
        raw_template=template_text("formgrade.html"),
        extra_loaders=[FileSystemLoader(TEMPLATES)],
    )
