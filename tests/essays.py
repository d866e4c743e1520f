"""A course with one number and one essay, and essays as students write them."""

import base64
import io

from kit import CourseFixture
from PIL import Image, ImageDraw

from autograder.render.notebook import answered, right_answers

SETTINGS = """
[course]
pool_size = 10

[assignments.hw]
problems = ["Q"]
"""
PROBLEM = """
from autograder.bank import Essay, Number, Part, Problem, Variant, between

slope = Number("q_slope", "$s'(0)$", lambda v: v.w / 4)
parts = [Part("slope", "The slope", [slope]), Part("why", "In words", [Essay("q_why", points=3)])]
problem = Problem("Steepness", lambda rng: Variant(w=between(rng, 11.01, 99, 0.1)), parts)
"""
TEXT = r"""<!-- lesson -->
Steps have slopes.
<!-- numbers -->
Let $s(x) = \sigma(<< w >>x)$, where $\sigma(z) = \frac{1}{1 + e^{-z}}$.
<!-- question slope -->
How steep is $\sigma(<< w >>x)$ at its center?
<!-- question why -->
Why is $s$ steepest at $x = 0$?
<!-- rubric why -->
One point for naming the parabola.
<!-- worked why -->
The product $\sigma(1 - \sigma)$ peaks halfway up.
"""


def essay_course(root):
    course = CourseFixture.new(root, SETTINGS)
    folder = course.root / "problems/Q"
    folder.mkdir(parents=True)
    (folder / "problem.py").write_text(PROBLEM)
    (folder / "text.md").write_text(TEXT)
    course.uat("build")
    return course


def hand_in(course, student, essay, code="", typed_id=None):
    handout = course.handout()
    written = right_answers(handout.problems[0], handout.variants(student)["Q"]) | {"q_why": essay}
    written["q_slope"] += f"\n{code}"
    course.submit(student, answered(handout, typed_id or student, written))


def picture(kind="png", size=(2400, 600)):
    """The data address of a picture that is wider than any page."""
    image, file = Image.new("RGB", size, "ivory"), io.BytesIO()
    ImageDraw.Draw(image).line((0, 0, *size), "navy", 9)
    image.save(file, kind)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
