"""Drawing the questions and numbers of an exam's new copies."""

from collections.abc import Callable
from random import Random

from autograder.bank.drawing import identity, variants
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.exams.questions import Group, Question, rows_of

MOST_TRIES = 100  # at a copy that is unlike the others


class Drawer:
    """Draws copies that differ from each other, and share a problem's numbers only once those run out."""

    def __init__(
        self, groups: list[Group], problems: dict[str, Problem], issued: dict[str, list[Question]]
    ) -> None:
        """`issued` has the questions of the existing copies, by code."""
        self._groups, self._problems = groups, problems
        self._codes = set(issued)
        self._contents = set(map(_contents, issued.values()))
        self._used: dict[str, dict[str, Variant]] = {id: {} for id in problems}
        for questions in issued.values():
            for question in questions:
                self._used[question.problem][identity(question.variant)] = question.variant
        self._run_out: set[str] = set()

    def draw(self, seed: str, shuffle: bool, code_of: Callable[[list[Question]], str]) -> list[Question]:
        rng = Random(seed)
        for _ in range(MOST_TRIES):
            ids: list[str] = []
            for group in self._groups:
                ids += sorted(rng.sample(group.problems, group.pick), key=group.problems.index)
            rows = zip(rows_of(self._groups).items(), ids, strict=True)
            questions = [Question(row, id, points, self._variant(id, rng)) for (row, points), id in rows]
            if shuffle:
                rng.shuffle(questions)
            code = code_of(questions)
            if _contents(questions) not in self._contents and code not in self._codes:
                self._contents.add(_contents(questions))
                self._codes.add(code)
                return questions
        raise UatError("The exam has run out of different copies. Add a problem, or widen one's draw().")

    def _variant(self, id: str, rng: Random) -> Variant:
        used = self._used[id]
        if id not in self._run_out:
            for variant in variants(self._problems[id], str(rng.getrandbits(256)), "exam"):
                if identity(variant) not in used:
                    used[identity(variant)] = variant
                    return variant
            self._run_out.add(id)
        return rng.choice(list(used.values()))


def _contents(questions: list[Question]) -> frozenset[tuple[str, str]]:
    return frozenset((question.problem, identity(question.variant)) for question in questions)
