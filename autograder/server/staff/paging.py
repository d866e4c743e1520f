"""One page of a long list."""

import math
from dataclasses import dataclass

from flask import request


@dataclass(frozen=True)
class Paging:
    total: int
    size: int

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def number(self) -> int:
        """The page that was asked for, or the nearest that there is."""
        return min(max(1, request.args.get("page", 1, type=int)), self.last)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)
