"""An essay's `rubric` section. It is itemised if a line starts "Students see:", and otherwise free text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.bank.problem import Part, Problem
from autograder.bank.questions import filled_for_staff, in_points
from autograder.bank.variant import Variant

MOST_ITEMS = 30
FOR_STUDENTS = re.compile(r"^[ \t]*students see:", re.MULTILINE | re.IGNORECASE)
BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) (.*(?:\n[ \t]+\S.*)*)\n?", re.MULTILINE)
ITEM = re.compile(r"([-−+]?(?:\d+\.?\d*|\.\d+)) points?:\s(.*)", re.DOTALL)


@dataclass(frozen=True)
class RubricItem:
    id: int
    share: float  # of the part's points, so that it follows them; below 0 for a deduction
    text: str  # Markdown, for staff
    for_students: str
    is_template: bool = False  # whether `text` is the author's, and so may use a variant's values
    is_removed: bool = False

    def text_for(self, problem: Problem, variant: Variant) -> str:
        return filled_for_staff(problem, self.text, variant) if self.is_template else self.text


def authors_items(problem: Problem, part: Part) -> list[RubricItem]:
    """A rubric in free text has none."""
    items = []
    for id, bullet in enumerate(_bullets(problem, part), 1):
        found = ITEM.fullmatch(bullet)
        assert found, "A problem with such a rubric does not load."
        text, for_students = (" ".join(each.split()) for each in FOR_STUDENTS.split(found[2]))
        share = float(found[1].replace("−", "-")) / part.natural_points
        items.append(RubricItem(id, share, text, for_students, is_template=True))
    return items


def guidance(problem: Problem, part: Part, variant: Variant) -> str:
    """All of the section but its items."""
    section = _section(problem, part)
    return filled_for_staff(problem, BULLET.sub("", section) if _bullets(problem, part) else section, variant)


def rubric_text(problem: Problem, part: Part, variant: Variant) -> str:
    """The author's whole rubric as Markdown, with its items on the scale that the course gives the part."""
    lines = [
        f"- {in_points(item.share * part.points)}: {item.text_for(problem, variant)}"
        for item in authors_items(problem, part)
    ]
    return "\n".join([*lines, "", guidance(problem, part, variant)]).strip()


def rubric_faults(problem: Problem, part: Part) -> Iterator[str]:
    """Yields a part of a sentence for each slip in an itemised rubric."""
    section, name = _section(problem, part), f"the rubric of {part.name}"
    if not FOR_STUDENTS.search(section):
        return
    bullets, faults = _bullets(problem, part), []
    if FOR_STUDENTS.search(BULLET.sub("", section)):
        faults.append(f'in {name}, each "Students see:" must be indented, just under its item')
    if "<%" in section:
        faults.append(f"{name} has items, which must be the same for everyone, so it cannot use <% %>")
    if len(bullets) > MOST_ITEMS:
        faults.append(f"{name} has more than {MOST_ITEMS} items")
    for number, bullet in enumerate(bullets, 1):
        found = ITEM.fullmatch(bullet)
        texts = FOR_STUDENTS.split(found[2]) if found else []
        if not found:
            faults.append(f'item {number} of {name} must start like "- 1 point: " or "- 0.5 points: "')
        elif len(texts) != 2 or not all(map(str.strip, texts)):
            faults.append(f'item {number} of {name} needs words for staff, then one line "Students see: …"')
        elif "<<" in texts[1]:
            faults.append(f"what students see of item {number} of {name} cannot use << >>")
    yield from faults
    if not faults and part.natural_points > 0:
        total = sum(max(item.share, 0) for item in authors_items(problem, part)) * part.natural_points
        if abs(total - part.natural_points) > 1e-6:
            yield f"the items of {name} add up to {total:g}, but the part is worth {part.natural_points:g}"


def _section(problem: Problem, part: Part) -> str:
    return problem.folder.sections.get(f"rubric {part.name}", "")


def _bullets(problem: Problem, part: Part) -> list[str]:
    section = _section(problem, part)
    return BULLET.findall(section) if FOR_STUDENTS.search(section) else []
