"""QTI 1.2 for Canvas. Its numerical questions have one box, so each blank is a question that stands alone."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

from autograder.errors import UatError
from autograder.render.pages import render_page
from autograder.render.quiz import QuizBlank, QuizPart, QuizQuestion, Slot, lms_html

DECIMALS = 4  # Canvas rounds what a student types to this many

Item = tuple[QuizQuestion, QuizPart, QuizBlank]


@dataclass(frozen=True)
class QuestionGroup:
    """A group of items, of which Canvas gives each student one."""

    name: str
    points: float
    items: list[Item]


def canvas_files(
    ident: str, title: str, instructions: str, minutes: int | None, slots: list[Slot]
) -> dict[str, str]:
    groups = [group for slot in slots for group in _groups(slot)]
    quiz = {"ident": ident, "title": title, "minutes": minutes, "html": lms_html}
    total = sum(slot.points for slot in slots)
    return {
        "imsmanifest.xml": render_page("canvas/manifest.xml", ident=ident),
        f"{ident}/{ident}.xml": render_page("canvas/items.xml", **quiz, groups=groups, bounds=_bounds),
        f"{ident}/assessment_meta.xml": render_page(
            "canvas/settings.xml", **quiz, instructions=instructions, total=total
        ),
    }


def _groups(slot: Slot) -> list[QuestionGroup]:
    """A group for each blank. Several problems share as many equal groups as the shortest has blanks."""
    problems = [_items_by_blank(pool) for pool in slot.pools]
    count = min(map(len, problems))
    members: list[list[Item]] = [[] for _ in range(count)]
    for blanks in problems:
        for index, items in enumerate(blanks):
            members[index * count // len(blanks)] += items
    weights = [items[0][2].prompt.points if len(problems) == 1 else slot.points / count for items in members]
    edges = [round(edge, 2) for edge in accumulate(weights, initial=0)]  # so that the total is kept
    return [
        QuestionGroup(f"{slot.row}.{index + 1}", after - before, members[index])
        for index, (before, after) in enumerate(pairwise(edges))
    ]


def _items_by_blank(pool: list[QuizQuestion]) -> list[list[Item]]:
    by_variant = [[(each, part, entry) for part in each.parts for entry in part.entries] for each in pool]
    return list(map(list, zip(*by_variant, strict=True)))


def _bounds(entry: QuizBlank) -> tuple[float, float]:
    """The least and greatest entry to accept, so that Canvas's rounding never spoils a right answer."""
    if entry.box.tolerance < 10**-DECIMALS:
        raise UatError(
            f"{entry.prompt.blank.name} is asked {entry.prompt.demand}, but Canvas keeps only {DECIMALS} "
            "decimals of an answer. Leave its part out with `parts` in course.toml."
        )
    low, high = (round(entry.key + sign * entry.box.tolerance, 10) for sign in (-1, 1))
    return min(low, round(low - 1e-10, DECIMALS)), max(high, round(high + 1e-10, DECIMALS))
