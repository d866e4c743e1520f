"""Which of a check's inputs serve for marking, for counterexamples and for the deep run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice, tee
from random import Random

from autograder.bank.inputs import Case, Choices, Drawn, Generator, replay, stream
from autograder.bank.variant import Variant

NUDGE = 1e-4  # the largest share of its size by which the course's secret moves a number
PUBLIC_FACTOR = 12  # a search for a counterexample tries this many times the sample
DEEP_FACTOR = 100


@dataclass(frozen=True, eq=False)
class Cases:
    """The inputs of one check."""

    generator: Generator
    samples: int
    edges: Sequence[Case]
    own: Callable[[Variant], Case] | None

    def for_marking(self, seed: str, variant: Variant | None) -> list[Case]:
        return [*(each.case for each in self._simplest), *self.stated(variant), *_sample(self, seed)]

    def stated(self, variant: Variant | None) -> list[Case]:
        """The student's own case and the edges. No secret goes into them."""
        return [self.own(variant), *self.edges] if self.own and variant else list(self.edges)

    @property
    def public(self) -> Iterator[Drawn]:
        """Each is drawn when it is first needed, and then kept for the next student."""
        return tee(self._public)[1]

    @cached_property
    def deep(self) -> list[Case]:
        return [each.case for each in islice(stream(self.generator, "deep"), DEEP_FACTOR * self.samples)]

    @cached_property
    def _public(self) -> Iterator[Drawn]:
        drawn = islice(stream(self.generator, "public"), PUBLIC_FACTOR * self.samples)
        return tee(chain(self._simplest, drawn))[0]

    @cached_property
    def _simplest(self) -> list[Drawn]:
        return [drawn] if (drawn := replay(self.generator, [])) else []


@lru_cache(maxsize=1000)
def _sample(cases: Cases, seed: str) -> list[Case]:
    """Every course gets the same draws, and its secret only nudges those that lie inside their ranges.

    So no table of known answers can pass, and only a borderline function can be judged two ways.
    """
    rng, sample = Random(seed), []
    for drawn in islice(stream(cases.generator, "marking"), cases.samples):
        nudged = replay(cases.generator, _nudged(drawn.choices, rng)) if drawn.style == "inside" else None
        sample.append((nudged or drawn).case)
    return sample


def _nudged(choices: Choices, rng: Random) -> Choices:
    def moved(choice: object) -> object:
        if isinstance(choice, list):
            return _nudged(choice, rng)
        return choice * (1 + rng.uniform(-NUDGE, NUDGE)) if isinstance(choice, float) else choice

    return list(map(moved, choices))
