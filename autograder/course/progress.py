"""How long work tells a person what is going on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progress:
    track: Callable[[Iterable[Any], int, str], Iterable[Any]]  # takes items, their number and a label
    warn: Callable[[Iterable[str]], None]
    tell: Callable[[str], None] = lambda news: None  # what matters only while the work goes on


SILENT = Progress(track=lambda items, total, label: items, warn=lambda notes: None)
