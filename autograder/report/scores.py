"""The score distribution, and the difficulty and discrimination of each part."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from autograder.bank.problem import Part, Problem
from autograder.report.class_results import Answer, ClassResults, StudentResults

FEWEST_TO_CORRELATE = 10
BARS = 20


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
    students: int
    earned: float  # the mean share of the part's points
    blank: float
    discrimination: float | None


def distribution(class_results: ClassResults) -> Distribution | None:
    """Of autograded points until every essay has a mark, so that the marked students are not ahead."""
    records, graded = class_results.records, class_results.graded
    final = not any(student.waiting for student in graded)
    most = records.max_score if final else records.auto_max
    if not graded or not most:
        return None
    scores = np.array([student.score if final else student.auto_score for student in graded], dtype=float)
    bars = np.clip((BARS * scores / most + 1e-9).astype(int), 0, BARS - 1)
    quartiles = np.percentile(scores, [25, 50, 75]).tolist()
    return Distribution(most, final, np.bincount(bars, minlength=BARS).tolist(), quartiles, scores.mean())


def part_scores(class_results: ClassResults) -> list[PartScores]:
    answers: dict[tuple[str, str], list[tuple[StudentResults, Answer]]] = defaultdict(list)
    for student in class_results.active:
        for id, work in student.problems.items():
            for answer in work.answers:
                if answer.score is not None and answer.part.points:
                    answers[id, answer.part.name].append((student, answer))
    in_order = [(id, part) for id, parts in class_results.handouts.parts.items() for part in parts]
    return [_summary(id, answers[id, part]) for id, part in in_order if (id, part) in answers]


def _summary(id: str, answers: list[tuple[StudentResults, Answer]]) -> PartScores:
    table = [(answer.score, answer.part.points, answer.blank, *student.totals) for student, answer in answers]
    score, points, blank, total, most = np.array(table, dtype=float).T
    share, rest = score / points, (total - score) / np.maximum(most - points, 1e-9)
    varies = len(answers) >= FEWEST_TO_CORRELATE and min(share.std(), rest.std()) > 1e-6
    student, answer = answers[0]
    correlation = float(np.corrcoef(share, rest)[0, 1]) if varies else None
    return PartScores(
        student.problems[id].problem, answer.part, len(answers), share.mean(), blank.mean(), correlation
    )
