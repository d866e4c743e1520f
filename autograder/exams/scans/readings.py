"""What the reader makes of one box."""

from dataclasses import dataclass, field

PIXELS_PER_POINT = 2  # of the aligned pages that are read: 144 dots per inch
UNREADABLE = "?"  # the entry where the reader has no guess, so that a person must type one


@dataclass(frozen=True)
class Reading:
    entry: str  # as a TA would type it on the answer sheet, and empty for an empty box
    confidence: float  # the chance that the entry is what the student wrote
    doubt: str = ""  # why a person must look, whatever the entry earns
    others: dict[str, float] = field(default_factory=dict)  # the next likeliest entries, and their chances
