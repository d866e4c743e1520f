"""Finding a helper or an answer further down, for a notebook whose cells were not run from top to bottom."""

from collections.abc import Collection, Iterable

from autograder.grading.notebook.program import Dependencies, Step

MOST_LOANS = 200


class Lender:
    def __init__(self, steps: list[Step], so_far: Dependencies, answers: Collection[str]) -> None:
        """`so_far` grows as the run goes on. No step is lent once it has been run."""
        self._so_far = so_far
        self._steps = [step for step in steps if step.kind in ("code", "prose") and not step.statement.error]
        self._all = Dependencies(self._steps)
        self._behind_answers = set(self._all.behind(answers, with_changes=True)[0])
        self._lent: set[tuple[str, bool]] = set()

    def matters(self, step: Step) -> bool:
        return step in self._behind_answers and not step.is_closing

    def has_answer(self, name: str) -> bool:
        return bool(self._givers(name))

    def could_supply(self, names: Iterable[str], wanted_by: Step | None) -> list[str]:
        """Of these names and all that they rely on, those that a later code cell gives."""
        return sorted(
            name
            for name in self._so_far.behind(names)[1]
            if any(step.kind == "code" and step is not wanted_by for step in self._givers(name))
        )

    def lend(self, name: str, as_answer: bool) -> list[Step]:
        """Returns the statements that give a name: from the last such cell for an answer, else the first."""
        givers = self._givers(name)
        givers = [step for step in givers if step.kind == "code"] or givers
        if not givers or (name, as_answer) in self._lent or len(self._lent) >= MOST_LOANS:
            return []
        self._lent.add((name, as_answer))  # so that two helpers that use each other do not borrow for ever
        work = givers[-1 if as_answer else 0].work
        cell = [step for step in self._steps if step.work == work and not step.statement.clears & {name}]
        return Dependencies(cell).behind([name], with_changes=True)[0]

    def _givers(self, name: str) -> list[Step]:
        done = set(self._so_far.setters.get(name, ()))
        setters = self._all.setters.get(name, ())
        return [step for step in setters if step not in done and name not in step.statement.clears]
