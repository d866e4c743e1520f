"""A notebook that was released before its lessons were reworded is marked as it was."""

import shutil

from damage import cell, index, source, write

from autograder.render.notebook import answered

OLD_STARTER = "**Answer T.5**\n\n*Replace this line with your answer to T.5.*"


def test_old_wording_is_not_taken_for_an_essay_even_with_no_record_of_it(t_course):
    old = answered(t_course.handout(), "ann", {"t_sum": "t_sum = 0"})
    write(old, "T-why", OLD_STARTER)
    for id in ("T-why-check", "uat-checklist"):
        del old["cells"][index(old, id)]
    t_course.edit("problems/T/text.md", "Addition joins two numbers into one", "A sum joins two numbers")
    t_course.edit("problems/T/text.md", "twice(4), 8", "twice(5), 10")
    shutil.rmtree(t_course.root / "source")
    t_course.uat("build")
    t_course.submit("ann", old)
    in_a_lesson = answered(t_course.handout(), "bob", {"t_sum": "t_sum = 0"})
    write(in_a_lesson, "T--lesson", source(cell(in_a_lesson, "T--lesson")) + "\n\nBoth leave one over.")
    t_course.submit("bob", in_a_lesson)
    t_course.uat("grade", "hw")
    status = t_course.status()
    assert (status["ann"]["flags"], status["ann"]["score"]) == ([], 0)
    assert "twice(4)" not in (t_course.root / "autograded/ann/hw/hw.ipynb").read_text()
    assert "text elsewhere may be the essay" in " ".join(status["bob"]["flags"])
