"""Pairs of students who share more rare things than chance explains.

Evidence comes in strands, such as one function or one problem's numbers. In each strand a pair is ranked
among all the class's pairs. Students who work alone rank high in one strand or another, but seldom in
several.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

MOST_SHARERS = 40  # what more students than this have is common knowledge
CLASSMATES_PER_SHARER = 4  # and so is what more than a quarter of them have
STEP = 0.1  # of surprise, in nats

Pair = tuple[int, int]
# The students who have a thing, and those of them for whom it is odd. A pair needs one of the latter.
Shared = tuple[list[int], list[int]]
Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Strand:
    all_pairs: int
    pairs: NDArray[np.int64]  # each as first * students + second, in order
    surprises: NDArray[np.int64]  # in steps: minus the log of the share of all pairs that are as alike


@dataclass(frozen=True)
class Coincidence:
    expected: float  # how many pairs this alike a class would have if everyone worked alone
    strands: list[str]  # the most surprising first


def holders(things: Iterable[Iterable[Thing]]) -> dict[Thing, list[int]]:
    """Who has each thing, given what each student has."""
    found = defaultdict(list)
    for student, own in enumerate(things):
        for thing in own:
            found[thing].append(student)
    return found


class Coincidences:
    def __init__(self, students: int) -> None:
        self.students = students
        self.strands: dict[str, Strand] = {}

    def add(self, name: str, among: int, shared: Iterable[Shared]) -> None:
        """`among` students have something in this strand, and a thing is rare or common among them."""
        most_sharers = min(MOST_SHARERS, among // CLASSMATES_PER_SHARER)
        likeness: dict[int, float] = defaultdict(float)
        for sharers, odd_in in shared:
            if 2 <= len(sharers) <= most_sharers:
                weight, odd = math.log(among / len(sharers)), set(odd_in)
                for first, second in combinations(sharers, 2):
                    if first in odd or second in odd:
                        likeness[first * self.students + second] += weight
        if likeness:
            pairs = sorted(likeness)
            alike = np.round([likeness[pair] for pair in pairs], 6)
            as_alike = len(alike) - np.searchsorted(np.sort(alike), alike)
            all_pairs = math.comb(among, 2)
            surprises = (np.log(all_pairs / as_alike) / STEP).astype(np.int64)
            self.strands[name] = Strand(all_pairs, np.array(pairs), surprises)

    def beyond_chance(self, most_expected: float, also: Iterable[Pair] = ()) -> dict[Pair, Coincidence]:
        strands, chosen = self.strands.values(), {first * self.students + second for first, second in also}
        none = np.zeros(0, np.int64)
        in_any_strand = np.concatenate([none, *(each.pairs for each in strands)])
        pairs, place = np.unique(in_any_strand, return_inverse=True)
        sums = np.bincount(place, np.concatenate([none, *(each.surprises for each in strands)])).astype(int)
        expected = self._expected()
        chosen.update(pairs[expected[sums] <= most_expected].tolist())
        found = {}
        for pair in chosen:
            surprises = self._surprises(pair)
            names = [name for name, _ in surprises.most_common()]
            found[divmod(pair, self.students)] = Coincidence(float(expected[surprises.total()]), names)
        return found

    def _expected(self) -> NDArray[np.float64]:
        """For each summed surprise, how many pairs would reach it if the strands were independent."""
        chances = np.ones(1)
        for strand in self.strands.values():
            counts = np.bincount(strand.surprises)
            counts[0] += strand.all_pairs - len(strand.pairs)
            chances = np.convolve(chances, counts / strand.all_pairs)
        return math.comb(self.students, 2) * np.cumsum(chances[::-1])[::-1]

    def _surprises(self, pair: int) -> Counter[str]:
        found: Counter[str] = Counter()
        for name, strand in self.strands.items():
            place = np.searchsorted(strand.pairs, pair)
            if place < len(strand.pairs) and strand.pairs[place] == pair:
                found[name] = int(strand.surprises[place])
        return found
