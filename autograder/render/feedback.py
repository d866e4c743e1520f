"""A student's feedback page. It shows their own work and verdicts, and no key, check or words for staff."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from markupsafe import Markup, escape

from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.questions import numbers_text, question_text
from autograder.bank.reading import plain_id
from autograder.bank.results import PartResult, Result, Work
from autograder.bank.rubric import RubricItem
from autograder.bank.variant import Variant
from autograder.gradebook.marks import Mark, Marks
from autograder.render.comments import comment_html, with_code_names
from autograder.render.lines import NO_ANSWERS, Explainer, FeedbackLine
from autograder.render.markup import to_html
from autograder.render.pages import render_page
from autograder.render.paper import boxes, essays
from autograder.render.scanned_pages import PageMark, PagePicture

ROUNDING = 1e-4  # points


@dataclass
class MarkedPart:
    number: str
    title: str
    text: str
    mark: Mark
    found: PartResult
    lines: list[FeedbackLine]
    work: list[Work]
    lost_helpers: list[str]  # for a function that may fail only because of another answer
    is_lost: bool
    is_waiting: bool
    rubric: list[RubricItem]  # where it was marked by one

    @property
    def score(self) -> Markup:
        """It is empty if the part's question was marked as a whole, or if a try withholds all of it."""
        if (self.mark.score is None and not self.is_waiting) or self.found.is_withheld:
            return Markup()
        return _score(self.mark.score, self.mark.points)


@dataclass
class MarkedProblem:
    id: str
    title: str
    numbers: str
    work: list[Work]  # which belongs to no part
    parts: list[MarkedPart]
    mark: Mark | None  # in an exam, where the gradebook has one row for the whole question

    @cached_property
    def marks(self) -> list[Mark]:
        return [self.mark] if self.mark else [part.mark for part in self.parts]

    @cached_property
    def score(self) -> float:
        return sum(mark.score or 0 for mark in self.marks)

    @cached_property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def waiting(self) -> float:
        return sum(mark.points for mark in self.marks if mark.score is None)

    @cached_property
    def lost_parts(self) -> list[MarkedPart]:
        return [part for part in self.parts if part.is_lost]

    @property
    def is_lost_by_hand(self) -> bool:
        """Whether a marker gave an exam's question less than full marks, which its parts cannot explain."""
        mark = self.mark
        return mark is not None and mark.manual not in (None, mark.auto) and _falls_short(mark)


def feedback_page(
    handout: Handout,
    student: str,
    result: Result,
    marks: Marks,
    scans: Sequence[PagePicture] = (),
    template: str = "feedback.html",
    **more: object,
) -> str:
    is_paper = not handout.cells
    box_labels = {box.blank.name: box.label for box in boxes(handout)} if is_paper else None
    reader = _ResultReader(handout, result, marks, Explainer(handout, result, box_labels))
    variants = handout.variants(result.numbers_for)
    problems = [reader.problem(problem, variants[problem.id]) for problem in handout.problems]
    essay_labels = {each.problem.row_of(each.part): each.label for each in essays(handout) if is_paper}
    return render_page(
        template,
        title=handout.title,
        student=student,
        other_id="" if result.numbers_for == plain_id(student) else result.numbers_for,
        marks=marks,
        is_paper=is_paper,
        box_labels=box_labels,
        no_answers=NO_ANSWERS if result.has_no_answers else "",
        opening_work=[
            each for each in reader.work["", ""] if any(out.kind == "error" for out in each.outputs)
        ],
        problems=problems,
        essay_labels=essay_labels,
        scans=scans,
        scanned={label for page in scans for label in page.areas},
        page_marks=dict(_page_marks(problems, (box_labels or {}) | essay_labels)) if scans else {},
        score=_score,
        error_text=reader.explainer.error_text,
        comment_html=comment_html,
        with_code_names=with_code_names,
        **more,
    )


class _ResultReader:
    """Puts a result, its marks and the questions together."""

    def __init__(self, handout: Handout, result: Result, marks: Marks, explainer: Explainer) -> None:
        self.handout, self.marks, self.explainer = handout, marks, explainer
        self.found = {part.id: part for part in result.parts}
        cells = {cell.id: cell for cell in handout.cells}
        self.work: dict[tuple[str, str], list[Work]] = defaultdict(list)
        for piece in result.work:
            self.work[cells[piece.at].problem, cells[piece.at].part].append(piece)

    def problem(self, problem: Problem, variant: Variant) -> MarkedProblem:
        question = self.marks.rows.get(self.handout.questions.get(problem.id, ""))
        parts = []
        for part in problem.parts:
            asked, found = question_text(problem, part, variant), self.found[problem.row_of(part)]
            if question:  # its note, if it has one, speaks for all of its parts
                mark = Mark(found.score, points=found.points, note="" if question.note else found.note)
                if given := question.parts.get(found.id):
                    mark.comment, mark.ticks = given.comment, given.ticks
            else:
                mark = self.marks.rows[found.id]
            row = question or mark
            parts.append(
                MarkedPart(
                    asked.number,
                    asked.title,
                    asked.text,
                    mark,
                    found,
                    lines=self.explainer.lines(problem, part, asked.prompts),
                    work=self.work[problem.id, part.name],
                    lost_helpers=self.explainer.lost_helpers(problem, part) if part.code_blanks else [],
                    is_lost=_falls_short(mark) and (row.score is None or _falls_short(row)),
                    is_waiting=mark.score is None and row.score is None and row.points > 0,
                    rubric=self.marks.rubrics.get(found.id, []) if mark.ticks else [],
                )
            )
        numbers = numbers_text(problem, variant)
        return MarkedProblem(problem.id, problem.title, numbers, self.work[problem.id, ""], parts, question)


def _page_marks(problems: list[MarkedProblem], labels: dict[str, str]) -> Iterator[tuple[str, PageMark]]:
    """What is drawn beside each box and essay. `labels` has those of boxes by name, and of essays by id."""
    for problem in problems:
        is_marked_whole = bool(problem.mark and problem.mark.manual is not None)
        for part in problem.parts:
            found = part.found
            if found.essay and found.score is not None and not is_marked_whole:
                outcome = "wrong" if _falls_short(part.mark) else "right"
                text = f"{round(found.score, 2):g}/{round(found.points, 2):g}"
                yield labels[found.id], PageMark(outcome, text, part.number, [])
            # Where staff have set a score, that of a box may no longer be what counts.
            is_changed = is_marked_whole or bool(found.note)
            for line in part.lines:
                outcome = "right" if line.verdict.outcome in ("right", "follows") else "wrong"
                text = f"{line.sign} {round(line.score, 2):g}/{round(line.points, 2):g}"
                hints = [
                    Markup("<strong>{}.</strong> {}").format(
                        to_html(each.title, inline=True), to_html(each.hint, inline=True)
                    )
                    for each in line.mistakes
                ] or ([escape(line.reason)] if line.reason else [])
                if is_changed:
                    outcome, text = "other", f"{line.sign} *"
                yield labels[line.verdict.blank], PageMark(outcome, text, part.number, hints)


@lru_cache(maxsize=1000)
def _score(earned: float | None, points: float) -> Markup:
    """A page has hundreds of these, which would be slow as a macro."""
    shown = "to be marked" if earned is None else f"{round(earned, 2):g}"
    return Markup(f'<span class="score">{shown} / {round(points, 2):g}</span>')


def _falls_short(mark: Mark) -> bool:
    """Whether it has a score below its maximum. Extra credit mends nothing, so it does not count."""
    return mark.score is not None and mark.score - mark.extra < mark.points - ROUNDING
