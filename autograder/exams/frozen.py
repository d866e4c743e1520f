"""An exam's own copies of its problems, which keep its questions as they were issued.

The course's problem takes the place of the copy only while it asks the very same questions. So a mended key
or check reaches the exam, and no other edit does.
"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Self

from autograder.bank.finding import Bank
from autograder.bank.folder import folder_digest, load_problem
from autograder.bank.problem import Problem
from autograder.bank.public import helper_sources
from autograder.bank.questions import staff_text
from autograder.bank.variant import Redraw, Variant
from autograder.errors import UatError
from autograder.files.writing import write_file
from autograder.render.figures import figure

DRAWS_COMPARED = 50


@dataclass(frozen=True)
class Outline:
    """What an exam's record holds of one problem."""

    parts: dict[str, float]  # those that the exam asks, with their points before scaling
    blanks: str  # a digest of the blanks' names, kinds and options, in order
    wording: str  # a digest of what students read, and of the points of each blank and check
    files: str  # a digest of the exam's copy, as we last wrote it
    is_built_in: bool  # whether that copy came from the package, and not from the course's problems/

    @classmethod
    def of(cls, problem: Problem) -> Self:
        parts = {part.name: part.points for part in problem.parts}
        blanks, wording = _blanks_digest(problem), _wording_digest(problem)
        return cls(parts, blanks, wording, problem.folder.digest, problem.folder.is_built_in)

    def select(self, problem: Problem) -> Problem | None:
        """The exam's parts of a version of the problem, or None if its blanks are not the exam's."""
        if not self.parts.keys() <= {part.name for part in problem.with_exam_parts().parts}:
            return None
        selected = problem.only(self.parts)
        return selected if _blanks_digest(selected) == self.blanks else None


@dataclass
class FrozenProblem:
    """The version of a problem that an exam uses."""

    problem: Problem
    outline: Outline
    path: Path  # of the exam's copy
    edited: bool = False  # whether staff have edited that copy
    outdated: bool = False  # whether the course's problem has changes that the exam does not take
    reworded: bool = False  # whether a later uatkit has changed it instead, and left its keys alone
    mended_keys: Sequence[str] = ()  # the blanks whose keys differ from those of the exam's copy

    @classmethod
    def load(cls, outline: Outline, path: Path, bank: Bank, issued: Sequence[Variant]) -> Self:
        """`issued` holds the variants that students have."""
        current = _course_version(outline, bank, path.name)
        current_files = current.folder.digest if current else ""
        own_files = folder_digest(path) if path.is_dir() else outline.files
        if current and current_files == own_files:
            return cls(current, outline, path)
        is_ours = current is not None and current.folder.is_built_in  # so staff have not changed it
        if own_files != outline.files:
            own = _load_copy(outline, path)
            _try_keys(own, issued)
            is_outdated = current_files != outline.files and not is_ours
            return cls(own, outline, path, edited=True, outdated=is_outdated)
        asks_the_same = current is not None and _wording_digest(current) == outline.wording
        try:
            own = _load_copy(outline, path)
        except UatError:  # it is lost, or it imports what a newer uatkit no longer has
            if not current or not asks_the_same:
                raise
            return cls(current, outline, path)
        if current and asks_the_same and _can_replace(own, current, issued):
            return cls(current, outline, path, mended_keys=_changed_keys(own, current, issued))
        if current and is_ours and _has_same_keys(own, current, issued[:DRAWS_COMPARED]):
            return cls(own, outline, path, reworded=True)
        return cls(own, outline, path, outdated=True)

    @property
    def is_saved(self) -> bool:
        return self.edited or self.problem.folder.digest == self.outline.files == folder_digest(self.path)

    def save(self) -> None:
        """Copy the version in use into the exam's folder, so that a mend outlasts later edits."""
        if self.is_saved:
            return
        draft = self.path.with_name(f".{self.path.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        folder = self.problem.folder
        for name, content in folder.files.items():
            write_file(draft / name, content)
        shutil.rmtree(self.path, ignore_errors=True)
        draft.rename(self.path)
        self.outline = replace(self.outline, files=folder.digest, is_built_in=folder.is_built_in)


def _course_version(outline: Outline, bank: Bank, id: str) -> Problem | None:
    """The problem as the course has it now, or None if it is deleted, half edited or has other blanks."""
    try:
        problem = bank[id]
    except UatError:
        return None
    is_deleted = problem.folder.is_built_in and not outline.is_built_in
    return None if is_deleted else outline.select(problem)


def _load_copy(outline: Outline, path: Path) -> Problem:
    if not path.is_dir():
        raise UatError(f"{path} is missing, and the problem has changed since. Restore it from a backup.")
    if not (problem := outline.select(load_problem(path))):
        raise UatError(
            f"{path} no longer has the parts, blanks and options that were issued. Undo that edit. Its keys, "
            "tolerances and checks may be mended."
        )
    return problem


def _try_keys(problem: Problem, issued: Sequence[Variant]) -> None:
    for variant in issued:
        for blank in problem.short_blanks:
            try:
                blank.key_for(variant)
                blank.wrong_answers(variant)
            except Exception as error:
                raise UatError(
                    f"In {problem.folder.path}, the key or a mistake of {blank.name} fails "
                    f"({type(error).__name__}: {error}). Mend it."
                ) from error


def _can_replace(own: Problem, current: Problem, issued: Sequence[Variant]) -> bool:
    """The same words can still ask something else, if draw() or a figure gives the numbers a new meaning."""
    try:
        _try_keys(current, issued)
        for variant in issued[:1]:
            for part in current.parts:
                staff_text(current, f"worked {part.name}", variant)
            if figure(current, variant) != figure(own, variant):
                return False
        return all(_draw(current, seed) == _draw(own, seed) for seed in range(DRAWS_COMPARED))
    except Exception:  # an author's code may fail in any way on numbers that it was not written for
        return False


def _draw(problem: Problem, seed: int) -> Variant | None:
    try:
        return problem.draw(Random(seed))
    except Redraw:
        return None


def _has_same_keys(own: Problem, current: Problem, issued: Sequence[Variant]) -> bool:
    try:
        return not _changed_keys(own, current, issued)
    except Exception:  # the new keys may need numbers that the old draws lack
        return False


def _changed_keys(own: Problem, current: Problem, issued: Sequence[Variant]) -> list[str]:
    return [
        new.name
        for old, new in zip(own.boxes, current.boxes, strict=True)
        if not all(new.accepts(old.key_for(variant), new.key_for(variant)) for variant in issued)
    ]


def _blanks_digest(problem: Problem) -> str:
    parts = [
        [part.name, part.suits_paper, *(each.structure() for each in part.blanks)] for part in problem.parts
    ]
    return _digest(parts)


def _wording_digest(problem: Problem) -> str:
    """A digest of the templates, not of their output, so that no release's rendering can change it."""
    questions = [
        [
            problem.folder.sections[f"question {part.name}"].split(),
            *(blank.wording() for blank in part.blanks),
        ]
        for part in problem.parts
    ]
    given = (
        problem.folder.sections["numbers"].split(),
        sorted(problem.public),
        float(problem.statement_seconds),
    )
    # Students' notebooks hold the helper modules as they were issued, so those count as wording.
    return _digest([*given, questions, *helper_sources(problem).values()])


def _digest(facts: object) -> str:
    return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
