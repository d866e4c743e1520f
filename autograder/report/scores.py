"""The score distribution, and the difficulty and discrimination of each part."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from autograder.bank.problem import Part, Problem
from autograder.report.class_results import Answer, ClassResults, StudentResults

FEWEST_TO_CORRELATE = 10
BARS = 10
WEAK = 0.8  # a part on which the class earned less than this share may need teaching again
MOST_WEAK_PARTS = 3


@dataclass(frozen=True)
class Distribution:
    most: float
    with_essays: bool
    counts: list[int]
    quartiles: list[float]
    mean: float


@dataclass(frozen=True)
class PartScores:
    problem: Problem
    part: Part
    points: tuple[float, float]  # the least and the most: an exam's papers and notebooks may differ
    students: int
    blank: float
    waiting: int  # answers that a person has still to mark
    marked: int  # answers that are not blank and have a mark
    marked_earned: float | None  # their mean share of the points
    earned: float | None  # the mean share over everyone, blanks included; None while any answer waits
    discrimination: float | None


def distribution(class_results: ClassResults) -> Distribution | None:
    """Without the essays until every one has a mark, so that the marked students are not ahead."""
    final = not class_results.waiting
    pairs = [
        (each.score, each.most) if final else (each.score_without_essays, each.most_without_essays)
        for each in class_results.graded
    ]
    if not (most := max((own for _, own in pairs), default=0)):
        return None
    scores = np.array([score * most / own if own else 0 for score, own in pairs])
    bars = np.clip((BARS * scores / most + 1e-9).astype(int), 0, BARS - 1)
    quartiles = np.percentile(scores, [25, 50, 75]).tolist()
    return Distribution(most, final, np.bincount(bars, minlength=BARS).tolist(), quartiles, scores.mean())


def part_scores(class_results: ClassResults) -> list[PartScores]:
    """In the order of the assignment."""
    answers: dict[tuple[str, str], dict[StudentResults, Answer]] = defaultdict(dict)
    for student in class_results.active:
        for work, answer in student.answers:
            if answer.part.points:
                answers[work.problem.id, answer.part.name][student] = answer
    in_order = [(id, part) for id, parts in class_results.handouts.parts.items() for part in parts]
    return [_summary(class_results, id, answers[id, part]) for id, part in in_order if (id, part) in answers]


def weakest(parts: list[PartScores]) -> list[PartScores]:
    """The parts that may need teaching again, the worst first. One that waits for marks is not ranked."""
    weak = [each for each in parts if each.earned is not None and each.earned < WEAK - 1e-9]
    return sorted(weak, key=lambda each: each.earned or 0)[:MOST_WEAK_PARTS]


def _summary(class_results: ClassResults, id: str, answers: dict[StudentResults, Answer]) -> PartScores:
    part = next(iter(answers.values())).part
    points = [answer.part.points for answer in answers.values()]
    marks = {
        student: (each.score, each.part.points) for student, each in answers.items() if each.score is not None
    }
    shares = {student: score / most for student, (score, most) in marks.items()}
    written = [share for student, share in shares.items() if not answers[student].blank]
    waiting = class_results.waiting[id, part.name]
    return PartScores(
        class_results.problems[id],
        part,
        points=(min(points), max(points)),
        students=len(answers),
        blank=fmean(answer.blank for answer in answers.values()),
        waiting=waiting,
        marked=len(written),
        marked_earned=fmean(written) if written else None,
        earned=fmean(shares.values()) if shares and not waiting else None,
        discrimination=None if waiting else _discrimination(class_results, marks),
    )


def _discrimination(
    class_results: ClassResults, marks: dict[StudentResults, tuple[float, float]]
) -> float | None:
    if len(marks) < FEWEST_TO_CORRELATE:
        return None
    table = [(*mark, *class_results.totals[student]) for student, mark in marks.items()]
    score, points, total, most = np.array(table, dtype=float).T
    share, rest = score / points, (total - score) / np.maximum(most - points, 1e-9)
    return float(np.corrcoef(share, rest)[0, 1]) if min(share.std(), rest.std()) > 1e-6 else None
