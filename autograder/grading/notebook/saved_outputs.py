"""What a notebook's saved outputs say about the student's own run. They are never marked."""

import builtins
import re
from dataclasses import dataclass, field

SHOWN_ID = re.compile(r"^Numbers for (\S{1,200})$", re.MULTILINE)
HUB_ID = re.compile(r"^Your JupyterHub login is (\S{1,200})\.", re.MULTILINE)
EARLIER_IDS = re.compile(r"^.*You used (.{1,1000}) before\.", re.MULTILINE)
BLOCK_ID = re.compile(r"^\*For the id\* `(\S{1,200})`", re.MULTILINE)
PASSED = re.compile(r"^✓ (\w+): passes", re.MULTILINE)


@dataclass(frozen=True)
class CellRun:
    """How a cell ended when the student last ran it."""

    was_run: bool = False
    error: str = ""  # the name of the exception, if there was one

    def got_past(self, our_error: str) -> bool:
        """Whether the student's run got past a statement that raises `our_error` for us."""
        if not self.error:
            return self.was_run
        theirs, ours = getattr(builtins, self.error, None), getattr(builtins, our_error, None)
        # After a syntax error or an interrupt, nothing is known about how far the cell got.
        if not isinstance(theirs, type) or issubclass(theirs, SyntaxError | KeyboardInterrupt):
            return False
        return ours in (SyntaxError, ModuleNotFoundError, ImportError, AttributeError) and theirs is not ours


@dataclass
class SavedOutputs:
    shown_id: str = ""  # whose numbers the id cell last announced
    hub_id: str = ""
    names_its_source: bool = False  # notebooks of release 0.1.0 do not say where their id came from
    earlier_ids: list[str] = field(default_factory=list)  # whose questions were shown before, or still are
    passed: dict[str, str] = field(default_factory=dict)  # by function, the cell whose self-check passed

    def read(self, source: str, printed: str, displayed: str) -> None:
        """Take in one cell's outputs."""
        self.passed |= dict.fromkeys(PASSED.findall(printed), source)
        self.earlier_ids += BLOCK_ID.findall(displayed)
        if "uat.start(" in source and (shown := SHOWN_ID.search(printed)):
            self.shown_id = shown[1]
            self.names_its_source = "Each id has its own questions" in printed
            self.hub_id = "".join(HUB_ID.findall(printed)[:1])
            for listed in EARLIER_IDS.findall(printed):
                self.earlier_ids += listed.split(" and ")
