"""Evidence of copying, for a person to weigh."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.reading import is_within, plain_id
from autograder.report.class_results import ClassResults, ProblemWork, StudentResults
from autograder.report.coincidences import CLASSMATES_PER_SHARER, Coincidences, Pair, holders
from autograder.report.fingerprints import COMMENTS, NAMES

MOST_EXPECTED = 0.05  # pairs listed by chance, in a class where everyone works alone
LONG_PASSAGE = 25  # pieces of syntax tree, about seven dense lines
MOST_VARIANTS_FITTED = 8
FEWEST_WRONG = 2  # one slip often gives the numbers of a neighbouring variant

Entries = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Fit:
    """A student's numbers are wrong for their own variant, and all right for these classmates'."""

    student: StudentResults
    problem: str
    classmates: list[StudentResults]


@dataclass(frozen=True)
class Suspicion:
    first: StudentResults
    second: StudentResults
    expected: float
    parts: list[str]  # the rows of the parts with rare code in common, the most alike first
    long_passage: bool
    numbers: list[str]  # the problems in which they have a wrong number in common
    wording: list[str]
    fits: list[Fit]
    uses_id: StudentResults | None  # the one whose notebook has the other's id


@dataclass(frozen=True)
class Copying:
    pairs: list[Suspicion]
    other_fits: list[Fit]  # those that no listed pair accounts for
    compared: bool  # whether the class is large enough to tell rare from common


def copying(class_results: ClassResults) -> Copying:
    students = [student for student in class_results.students if student.problems and not student.is_repeat]
    coincidences = Coincidences(len(students))
    long_passages = _compare_code(students, coincidences)
    fits = [fit for id in class_results.problem_ids for fit in _compare_numbers(id, students, coincidences)]
    fits_of = defaultdict(list)
    for fit in fits:
        for classmate in fit.classmates:
            fits_of[frozenset((fit.student, classmate))].append(fit)
    borrowed_ids = dict(_borrowed_ids(students))
    telling = [*long_passages, *borrowed_ids, *_repeated_fits(fits, students)]
    pairs = []
    for pair, found in coincidences.beyond_chance(MOST_EXPECTED, telling).items():
        first, second = students[pair[0]], students[pair[1]]
        numbers = [name for name in class_results.problem_ids if name in found.strands]
        wording = [name for name in (NAMES, COMMENTS) if name in found.strands]
        parts = [name for name in found.strands if name not in numbers + wording]
        is_long, shared = pair in long_passages, fits_of[frozenset((first, second))]
        uses_id = borrowed_ids.get(pair)
        pairs.append(
            Suspicion(first, second, found.expected, parts, is_long, numbers, wording, shared, uses_id)
        )
    listed = {(fit.student, fit.problem) for pair in pairs for fit in pair.fits}
    return Copying(
        sorted(pairs, key=lambda each: (each.expected, each.first.id, each.second.id)),
        [fit for fit in fits if (fit.student, fit.problem) not in listed],
        len(students) >= 2 * CLASSMATES_PER_SHARER,
    )


def _compare_code(students: list[StudentResults], coincidences: Coincidences) -> set[Pair]:
    """Adds a strand for each part. Returns the pairs with a long passage that hardly anyone else has."""
    long_passages = set()
    for place in sorted({place for student in students for place in student.fingerprints}):
        writers = sum(bool(student.fingerprints.get(place)) for student in students)
        groups = holders(student.fingerprints.get(place, ()) for student in students).values()
        coincidences.add(place, writers, ((group, group) for group in groups))
        few = (group for group in groups if len(group) <= min(3, writers // 10))
        shared = Counter(pair for group in few for pair in combinations(group, 2))
        long_passages |= {pair for pair, pieces in shared.items() if pieces >= LONG_PASSAGE}
    return long_passages


def _compare_numbers(id: str, students: list[StudentResults], coincidences: Coincidences) -> list[Fit]:
    """Adds a strand for the problem: a wrong number, with no named cause, that a classmate gave as well."""
    works = {index: student.problems[id] for index, student in enumerate(students) if id in student.problems}
    blanks = {blank.name: blank for each in works.values() for blank in each.problem.boxes}
    numbers = [blank for blank in blanks.values() if blank.is_numeric]
    given: list[list[Entries]] = [[] for _ in students]
    wrong_in: dict[Entries, list[int]] = defaultdict(list)
    suspects = []
    for index, work in works.items():
        values = _values(work, numbers)
        wrong = values.keys() & {verdict.blank for verdict in work.unexplained}
        entries = [(name, round(value, 3)) for name, value in values.items()]
        # Numbers that are common one by one may be rare together.
        given[index] += [thing for size in (1, 2, 3) for thing in combinations(entries, size)]
        for thing in given[index]:
            if all(name in wrong for name, _ in thing):
                wrong_in[thing].append(index)
        if len(wrong) >= FEWEST_WRONG and work.fits != []:
            suspects.append(index)
    fits = dict(_fits(suspects, works, numbers))
    givers = holders(given)
    shared = [(givers[thing], odd_in) for thing, odd_in in wrong_in.items()]
    shared += [(sorted([index, *owners]), [index]) for index, owners in fits.items()]
    coincidences.add(id, len(works), shared)
    return [Fit(students[index], id, [students[each] for each in owners]) for index, owners in fits.items()]


def _values(work: ProblemWork, numbers: list[AnswerBox]) -> dict[str, float]:
    return {blank.name: float(work.given[blank.name]) for blank in numbers if blank.name in work.given}


def _fits(
    suspects: list[int], works: dict[int, ProblemWork], numbers: list[AnswerBox]
) -> Iterator[tuple[int, list[int]]]:
    """Each suspect with the classmates whose keys they gave, unless that is true of many."""
    if not suspects:
        return
    variants = {id(work.variant): work.variant for work in works.values()}
    rows = {key: [blank.key_for(variant) for blank in numbers] for key, variant in variants.items()}
    keys = np.array([rows[id(work.variant)] for work in works.values()])
    indexes, tolerances = np.array(list(works)), np.array([blank.tolerance for blank in numbers])
    for index in suspects:
        values = _values(works[index], numbers)
        given = np.array([values.get(blank.name, np.nan) for blank in numbers])
        fits = is_within(given, keys, tolerances) | np.isnan(given)
        owners = [each for each in indexes[fits.all(axis=1)].tolist() if each != index]
        if owners and len({id(works[each].variant) for each in owners}) <= MOST_VARIANTS_FITTED:
            yield index, owners


def _repeated_fits(fits: list[Fit], students: list[StudentResults]) -> Iterator[Pair]:
    """Where a student's numbers fit one classmate in several problems, and more often than anyone else."""
    places = {student: index for index, student in enumerate(students)}
    fitted: dict[int, Counter[int]] = defaultdict(Counter)
    for fit in fits:
        fitted[places[fit.student]].update(places[classmate] for classmate in fit.classmates)
    for index, counts in fitted.items():
        (owner, most), *others = counts.most_common(2)
        if most > max((count for _, count in others), default=1):
            yield min(index, owner), max(index, owner)


def _borrowed_ids(students: list[StudentResults]) -> Iterator[tuple[Pair, StudentResults]]:
    owners = {
        id: index
        for index, student in enumerate(students)
        for id in (*student.enrolled.plain_ids, *map(plain_id, student.partners))
    }
    for index, student in enumerate(students):
        if (owner := owners.get(student.other_id, index)) != index:
            yield (min(index, owner), max(index, owner)), student
