"""`uat new-problem ID --from PROBLEM`."""

import re

import pytest

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.public import public_sources
from autograder.bank.questions import staff_text
from autograder.course.folder import require_distinct_names

LONGEST_ID = "Eighteen_letters_1"


@pytest.mark.parametrize("id", Bank().paths)
def test_a_copy_differs_only_in_its_names(course, id):
    course.uat("new-problem", LONGEST_ID, "--from", id)
    bank = course.loaded.bank
    original, copy = bank[id], bank[LONGEST_ID]
    require_distinct_names([original, copy])
    assert public_sources([original, copy]) == public_sources([original])
    names = {new.name: old.name for old, new in zip(original.blanks, copy.blanks, strict=True)}

    def restored(text):
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text).replace(LONGEST_ID, id)

    assert {restored(name): restored(text) for name, text in copy.folder.sections.items()} == (
        original.folder.sections
    )
    code = [text for name, text in copy.folder.sections.items() if name.startswith(("self-check", "picture"))]
    code = re.sub(r"<<.*?>>|<%.*?%>", "", "\n".join([*code, copy.folder.files["solutions.py"].decode()]))
    assert not set(re.findall(r"(?<![.\w])\w+", code)) & {*names.values(), f"my_{id}"}
    (variant,) = draw_pool(original, "test", 1)
    variant._orders |= {new: variant._orders[old] for new, old in names.items() if old in variant._orders}
    for part in copy.parts:
        worked = f"worked {part.name}"
        assert restored(staff_text(copy, worked, variant)) == staff_text(original, worked, variant)


def test_a_copy_is_marked_beside_its_original(t_course):
    t_course.uat("new-problem", "Sums", "--from", "T")
    t_course.uat("new-problem", "Steps", "--from", "a")
    assert (t_course.root / "problems/Steps/your_step.md").exists()
    t_course.edit("course.toml", '["T", "A"]', '["T", "Sums", "A", "Steps"]')
    t_course.uat("build")
    t_course.submit("ann", t_course.solved("ann"))
    t_course.uat("grade", "hw", "--jobs", 1)
    assert t_course.status()["ann"]["problems"] == {"T": 5, "Sums": 5, "A": 12, "Steps": 12}


def test_a_copy_with_the_same_id_replaces_the_built_in_problem(course):
    for id, original in (("B", "A"), ("a", "A")):
        assert "already a problem" in course.uat("new-problem", id, "--from", original, ok=False)
    assert "no problem 'Z9'" in course.uat("new-problem", "Mine", "--from", "Z9", ok=False)
    assert not list(course.root.glob("problems/*"))
    course.uat("new-problem", "A", "--from", "A")
    assert course.loaded.bank["A"].folder.digest == Bank()["A"].folder.digest
    course.edit("problems/A/problem.py", "Reading one", "Our own")
    assert "already a problem" in course.uat("new-problem", "A", "--from", "A", ok=False)
    assert "A: Our own soft step" in course.uat("problems", "A")
