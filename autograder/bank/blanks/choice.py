"""A choice among named options, which each variant letters in its own order."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from string import ascii_lowercase
from typing import Any

from autograder.bank.blanks.base import AnswerBox, Blank
from autograder.bank.reading import read_letters, show_answer
from autograder.bank.text import fill
from autograder.bank.variant import Variant, require
from autograder.errors import nearest

Picked = str | Collection[str]


@dataclass(frozen=True)
class Choice(AnswerBox):
    """With `multiple`, the whole set must be right. An answer is its letters, in order."""

    options: Mapping[str, str]
    key: Picked | Callable[[Variant], Picked]
    _: KW_ONLY
    multiple: bool = False
    shuffle: bool = True

    @property
    def demand(self) -> str:
        return "every letter that applies, or none" if self.multiple else "one letter"

    @property
    def form(self) -> tuple[Any, ...]:
        return "letters", len(self.options), self.multiple

    @property
    def widget(self) -> str:
        return "several" if self.multiple else "one"

    def order(self, variant: Variant) -> list[str]:
        return variant._orders[self.name]

    def letters(self, picked: Picked | Callable[[Variant], Picked | None], variant: Variant) -> str | None:
        names = picked(variant) if callable(picked) else picked
        if names is None:
            return None
        order = self.order(variant)
        names = [names] if isinstance(names, str) else names
        return "".join(sorted(ascii_lowercase[order.index(name)] for name in names))

    def options_for(self, variant: Variant) -> dict[str, str]:
        context = variant.public()
        texts = [fill(self.options[name], context) for name in self.order(variant)]
        return dict(zip(ascii_lowercase, texts, strict=False))

    def key_for(self, variant: Variant) -> str | None:
        return self.letters(self.key, variant)

    def wrong_answers(self, variant: Variant) -> dict[str, str]:
        answers = {name: self.letters(picked, variant) for name, picked in self.wrong.items()}
        return {name: letters for name, letters in answers.items() if letters is not None}

    def read(self, value: Any) -> str:
        return read_letters(value, len(self.options), self.multiple)

    def accepts(self, given: str, expected: str) -> bool:
        return given == expected

    def starter(self, is_first: bool) -> str:
        example = '"ac" or "none"' if self.multiple else '"a"'
        return f"{self.name} = ...  # in quotes, like {example}" if is_first else super().starter(is_first)

    def as_code(self, answer: str) -> str:
        return f'{self.name} = "{answer or "none"}"'

    def printed(self, answer: str) -> str:
        return show_answer(answer)

    def symptom(self, given: str, variant: Variant) -> tuple[str, str]:
        chosen = [text for letter, text in self.options_for(variant).items() if letter in given.split(", ")]
        return "Chose:", " and ".join(sorted(chosen)) or "none"

    def varies(self, pool: Sequence[Variant]) -> bool:
        keys = [self.key(variant) if callable(self.key) else self.key for variant in pool]
        return (
            len({self.letters(key, pool[0]) for key in keys}) > 1
        )  # one order, since shuffling is no change

    def arrange(self, variant: Variant, ordered: Callable[[tuple[str, ...], bool], list[str]]) -> None:
        variant._orders[self.name] = ordered(tuple(self.options), self.shuffle)

    def fits(self, stored: Variant) -> bool:
        return set(stored._orders.get(self.name, ())) == set(self.options)

    def require_fair(self, variant: Variant) -> None:
        key = self.key_for(variant)
        if key is None or (len(key) != 1 and not self.multiple):
            raise ValueError(f"the key of {self.name} must be one option or, with multiple=True, a list")
        for mistake, letters in self.wrong_answers(variant).items():
            require(letters != key, f"the mistake '{mistake}' gives the right answer to {self.name}")

    def structure(self) -> list[Any]:
        return [*super().structure(), sorted(self.options), self.multiple]

    def wording(self) -> list[Any]:
        return [self.label, float(self.points), dict(self.options)]

    def argument_faults(self) -> Iterator[str]:
        yield from super().argument_faults()
        options = self.options
        if not isinstance(options, Mapping) or not all(
            isinstance(x, str) for x in (*options, *options.values())
        ):
            yield f'the options of {self.name} must map names to text, as in {{"up": "It rises."}}'
        if self.follows:
            yield f"{self.name} is a Choice, which cannot follow an earlier answer"

    def faults(self, others: Sequence[Blank]) -> Iterator[str]:
        yield from super().faults(others)
        options = list(self.options)
        if len(options) > len(ascii_lowercase):
            yield f"{self.name} has more options than there are letters"
        for picked in (self.key, *self.wrong.values()):
            if picked is None or callable(picked):
                continue
            names = [picked] if isinstance(picked, str) or not isinstance(picked, Iterable) else list(picked)
            for name in names:
                if name not in options:
                    yield f"{self.name} has no option named {name!r} ({nearest(str(name), options)})"
            if picked is self.key and len(names) != 1 and not self.multiple:
                yield f"the key of {self.name} is not one option, so it needs multiple=True"
