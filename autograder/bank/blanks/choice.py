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
Picker = Picked | Callable[[Variant], Picked | None]


@dataclass(frozen=True)
class Choice(AnswerBox):
    """With `multiple`, the whole set must be right. An answer is its letters, in order.

    A variant is asked with the options that it stored when it was drawn, so an author may add more later.
    Options in `retired` are kept only for the variants that already have them.
    """

    options: Mapping[str, str]
    key: Picked | Callable[[Variant], Picked]
    _: KW_ONLY
    multiple: bool = False
    shuffle: bool = True
    retired: Collection[str] = ()

    @property
    def offered(self) -> tuple[str, ...]:
        """The options that a new variant gets."""
        return tuple(name for name in self.options if name not in self.retired)

    @property
    def demand(self) -> str:
        return "every letter that applies, or none" if self.multiple else "one letter"

    @property
    def form(self) -> tuple[Any, ...]:
        return "letters", len(self.offered), self.multiple

    @property
    def widget(self) -> str:
        return "several" if self.multiple else "one"

    def order(self, variant: Variant) -> list[str]:
        return variant._orders[self.name]

    def names(self, picked: Picker, variant: Variant) -> frozenset[str] | None:
        """The options that a key or a mistake picks, whether or not this variant has them."""
        names = picked(variant) if callable(picked) else picked
        if names is None:
            return None
        names = frozenset([names] if isinstance(names, str) else names)
        for name in names.difference(self.options):
            raise ValueError(f"{self.name} has no option named {name!r}")
        return names

    def letters(self, picked: Picker, variant: Variant) -> str | None:
        """The letters of the picked options that this variant has, or None if that leaves no answer."""
        names = self.names(picked, variant)
        if names is None:
            return None
        lettered = zip(ascii_lowercase, self.order(variant), strict=False)
        letters = "".join(letter for letter, name in lettered if name in names)
        return letters if letters or self.multiple else None

    def options_for(self, variant: Variant) -> dict[str, str]:
        context = variant.public()
        texts = [fill(self.options[name], context) for name in self.order(variant)]
        return dict(zip(ascii_lowercase, texts, strict=False))

    def key_for(self, variant: Variant) -> str | None:
        key = self.letters(self.key, variant)
        if key is None and self.names(self.key, variant):
            raise ValueError(f"the key of {self.name} is not among the options of this variant")
        return key

    def wrong_answers(self, variant: Variant) -> dict[str, str]:
        key, answers = self.key_for(variant), {}
        for mistake, picked in self.wrong.items():
            letters = self.letters(picked, variant)
            # A mistake cannot be made on a variant that lacks the only options which it gets wrong.
            cannot_be_made = letters == key and self.names(picked, variant) != self.names(self.key, variant)
            if letters is not None and not cannot_be_made:
                answers[mistake] = letters
        return answers

    def read(self, value: Any) -> str:
        return read_letters(value, len(self.offered), self.multiple)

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
        options, letters = self.options_for(variant), [] if given == "none" else given.split(", ")
        if not set(letters) <= options.keys():
            return "Chose a letter that was not offered", ""
        return "Chose:", " and ".join(sorted(options[letter] for letter in letters)) or "none"

    def why_wrong(self, given: str) -> str:
        if self.multiple:
            return "This is not the right set. It must hold every option that applies, and no other."
        return "This is not the right option."

    def varies(self, pool: Sequence[Variant]) -> bool:
        return len({self.names(self.key, variant) for variant in pool}) > 1  # shuffling is no change

    def arrange(self, variant: Variant, ordered: Callable[[tuple[str, ...], bool], list[str]]) -> None:
        variant._orders[self.name] = ordered(self.offered, self.shuffle)

    def fits(self, stored: Variant) -> bool:
        order = stored._orders.get(self.name, ())
        if not 0 < len(order) <= len(self.offered) or not set(order) <= set(self.options):
            return False
        try:
            self.key_for(stored)
        except (ValueError, AttributeError):  # the key is a later option, or needs a later value
            return False
        return True

    def require_fair(self, variant: Variant) -> None:
        key = self.key_for(variant)
        if key is None or (len(key) != 1 and not self.multiple):
            raise ValueError(f"the key of {self.name} must be one option or, with multiple=True, a list")
        for mistake, letters in self.wrong_answers(variant).items():
            require(letters != key, f"the mistake '{mistake}' gives the right answer to {self.name}")

    def structure(self) -> list[Any]:
        return [*super().structure(), sorted(self.options), self.multiple]

    def wording(self) -> list[Any]:
        return [self.label, float(self.points), dict(self.options), *sorted(self.retired)]

    def argument_faults(self) -> Iterator[str]:
        yield from super().argument_faults()
        options = self.options
        if not isinstance(options, Mapping) or not all(
            isinstance(x, str) for x in (*options, *options.values())
        ):
            yield f'the options of {self.name} must map names to text, as in {{"up": "It rises."}}'
        if isinstance(self.retired, str) or not isinstance(self.retired, Collection):
            yield f"`retired` of {self.name} must be a list of the names of options"
        if self.follows:
            yield f"{self.name} is a Choice, which cannot follow an earlier answer"

    def faults(self, others: Sequence[Blank]) -> Iterator[str]:
        yield from super().faults(others)
        options = list(self.options)
        if len(options) > len(ascii_lowercase):
            yield f"{self.name} has more options than there are letters"
        for picked in (self.key, *self.wrong.values(), list(self.retired)):
            if picked is None or callable(picked):
                continue
            names = [picked] if isinstance(picked, str) or not isinstance(picked, Iterable) else list(picked)
            for name in names:
                if name not in options:
                    yield f"{self.name} has no option named {name!r} ({nearest(str(name), options)})"
            if picked is self.key and len(names) != 1 and not self.multiple:
                yield f"the key of {self.name} is not one option, so it needs multiple=True"
